"""The memory that conversations' recorded answers leave, with no run around them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import takewhile

from ftest.adapters.files.fixtures import unfinished_fixtures
from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.consolidation.store import Store
from ftest.core.records.fixture import Fixture
from ftest.core.records.memory import Snapshot
from ftest.core.records.ontology import Ontology
from ftest.runner.households import arranged, name_after


def begun(fixture: Fixture, ontology: Ontology, store: Store | None = None) -> Consolidator:
    """The conversation before its first turn: in this store, or else in the memory of its `earlier`."""
    if store is None and fixture.earlier is not None:
        store = Store(ontology, fixture.earlier)
    name = name_after(fixture, store.conversations) if store else fixture.name
    return Consolidator(ontology, name, fixture.place, fixture.today, store)


def replayed(fixture: Fixture, ontology: Ontology, store: Store | None = None) -> Consolidator:
    """The same, after its last turn."""
    conversation = begun(fixture, ontology, store)
    for turn in fixture.turns:
        conversation.add(turn, turn.recorded)
    return conversation


def memory_before(fixture: Fixture, earlier: Sequence[Fixture], ontology: Ontology) -> Snapshot | None:
    """What it begins from, after these conversations of its household. With none, its own `earlier`."""
    if not earlier:
        return fixture.earlier
    store = Store(ontology)
    for before in earlier:
        store = replayed(before, ontology, _caught_up(store, before)).store
    return _caught_up(store, fixture).snapshot()


def in_their_order(household: Sequence[Fixture], ontology: Ontology) -> list[Fixture]:
    """With an `earlier` for each that was added late, so that a run does not put it in order of date."""
    days = [fixture.today for fixture in household if fixture.today]
    if days == sorted(days):  # none is late, so nothing needs replaying
        return list(household)
    store, latest, is_late = Store(ontology), date.min, False
    ordered = []
    for fixture in household:
        today = fixture.today or latest
        is_late = today < latest or (is_late and today == latest)
        latest = max(latest, today)
        ordered.append(replace(fixture, earlier=store.snapshot()) if is_late else fixture)
        replayed(fixture, ontology, store)
    return ordered


def earlier_lines(fixture: Fixture, ontology: Ontology) -> list[Fixture]:
    """The conversations before it in its household, as far as its own file holds them."""
    if not fixture.household or fixture.line is None:
        return []
    in_order = arranged(unfinished_fixtures(fixture.path, ontology), together=False)
    household = (other for other in in_order if other.household == fixture.household)
    return list(takewhile(lambda other: other.line != fixture.line, household))


def _caught_up(store: Store, fixture: Fixture) -> Store:
    """A saved conversation may know earlier ones whose files are not at hand."""
    if fixture.earlier and set(store.conversations) < set(fixture.earlier.conversations):
        return Store(store.ontology, fixture.earlier)
    return store

"""What can be asked of a household's file and done to it, for the API and the commands alike."""

from dataclasses import asdict, replace
from datetime import date
from typing import Any

from ftest.adapters.files.export import export_fixtures
from ftest.core.consolidation.erasure import ERASED
from ftest.core.consolidation.forgetting import ToForget, forget
from ftest.core.consolidation.merging import merge
from ftest.core.consolidation.spells import holds_on
from ftest.core.errors import InputError, Warn
from ftest.core.graph.build import Graph
from ftest.core.phrasing import counted, quoted
from ftest.core.recall.agenda import agenda, unscheduled
from ftest.core.recall.days import held_on
from ftest.core.recall.facts import distinct_labels, fact_json, has_predicate, predicate_named, to_forget
from ftest.core.recall.who import only_one
from ftest.runner.kept_memory import KeptMemory
from ftest.runner.recordings import in_their_order


def stored_facts(
    home: KeptMemory, about: str | None, predicate: str | None, on: date | None
) -> list[dict[str, Any]]:
    """Those that held on that day; by default, those that had not ended by the latest conversation."""
    with home.reading() as store:
        memory, latest = store.memory(), home.file.latest_day()
        key = None if about is None else only_one(store, about, on or latest)
        asked = None if predicate is None else predicate_named(store, predicate)
    if on:
        facts = held_on(memory, home.ontology, on)
    else:
        facts = [fact for fact in memory.facts if holds_on(fact, latest)]
    if about is not None:
        facts = [fact for fact in facts if key in fact.ends]
    labels = distinct_labels(memory.entities)
    return [fact_json(fact, labels, asked) for fact in facts if not asked or has_predicate(fact, asked)]


def appointments(home: KeptMemory, first: date, last: date, warn: Warn) -> list[dict[str, Any]]:
    """What recurs on days that cannot be told, such as `twice a week`, is a warning."""
    memory = home.memory()
    labels = distinct_labels(memory.entities)
    try:
        found = agenda(memory, home.ontology, first, last)
    except ValueError as error:
        raise InputError(str(error)) from None
    for fact in unscheduled(memory, home.ontology, first, last):
        said = fact.canonical
        what = " ".join(
            filter(None, (said.predicate, said.value, labels.get(said.object or ""), said.recurrence))
        )
        warn(f"not in the agenda, since its days cannot be told: {labels[said.subject]} {what}")
    entries = []
    for appointment in found:
        entry = asdict(appointment) | {"day": appointment.day.isoformat(), "who": labels[appointment.person]}
        del entry["person"]
        entries.append(entry)
    return entries


def erase(
    home: KeptMemory, about: str, predicate: str | None, value: str | None, warn: Warn
) -> list[dict[str, Any]]:
    """An entity, or only its facts of that predicate or value. Gives the facts that were erased."""
    with home.writing() as store:
        key, labels = _the_one(home, about), distinct_labels(store.roster.in_order(store.roster.known))
        if predicate is None and value is None:
            erasure = forget(store, ToForget(keys=[key]))
        else:
            statements = to_forget(store, key, predicate, value, home.file.latest_day())
            erasure = forget(store, ToForget(statements=statements))
        warnings = home.erase_words(erasure)
    for warning in warnings:
        warn(warning)
    return [fact_json(fact, labels) for fact in erasure.facts]


def make_one(home: KeptMemory, first: str, second: str) -> None:
    with home.writing() as store:
        merge(store, _the_one(home, first), _the_one(home, second), home.file.latest_day())


def export(home: KeptMemory, path: str, warn: Warn) -> int:
    """Gives the number of conversations. One in which only the assistant spoke is no fixture."""
    with home.reading() as store:
        stored = [replace(home.file.conversation(name), household=home.name) for name in store.conversations]
    fixtures = in_their_order([fixture for fixture in stored if fixture.user_turns], home.ontology)
    export_fixtures(path, fixtures, home.ontology)
    if erased := sum(fixture.user_texts.count(ERASED) for fixture in fixtures):
        turns = counted(erased, "turn")
        warn(f"{path} lacks the other facts of {turns} erased by forgetting; the household keeps them")
    return len(fixtures)


def sync(home: KeptMemory, dsn: str, graph_name: str, *, whole: bool = False) -> Graph:
    """Gives what was sent. With `whole`, that is all of it, whatever the graph says that it holds."""
    try:
        from ftest.adapters.age.syncing import sync_household
    except ImportError as error:
        raise needs_psycopg("sync", error) from None
    with home.reading() as store:
        types = {"Person", *(entry.entity.type for entry in store.roster.known.values())}
    update_since = (lambda _: home.update_since(None)) if whole else home.update_since
    return sync_household(dsn, graph_name, home.name, home.id, types, update_since)


def needs_psycopg(doing: str, error: ImportError) -> InputError:
    cause = str(error).splitlines()[0]
    return InputError(f'{doing} needs psycopg ({cause}): in a clone of ftest, pip install ".[age]"')


def _the_one(home: KeptMemory, text: str) -> str:
    key = only_one(home.store, text, home.file.latest_day())
    if key is None:
        hint = "; a failed turn may tell of them, so retry that first" if home.file.unfinished() else ""
        raise InputError(f"{quoted(text)} fits nobody in the household, so nothing was changed{hint}")
    return key

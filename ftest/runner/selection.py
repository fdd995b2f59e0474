"""What a command is to work on: the fixtures that the user chose, or the memories fit for a graph."""

import os
from collections.abc import Callable, Sequence
from functools import cache

from ftest.adapters.files.fixtures import load_fixtures, split_place
from ftest.core.errors import InputError, Warn
from ftest.core.phrasing import nearest
from ftest.core.records.fixture import Fixture
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import FixtureRun, Run
from ftest.runner.households import with_earlier, with_founders


def select_fixtures(
    paths: Sequence[str],
    ontology: Ontology,
    tags: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
    *,
    together: bool = False,
    whole_households: bool = False,
) -> list[Fixture]:
    """The fixtures with any of the tags and any of the names. One that no fixture has is an InputError.

    The earlier conversations of their households come too, and are not `selected`; with `whole_households`,
    the later ones as well. For a line such as `set.jsonl:12` they are looked for in the rest of its file.
    """
    given = load_fixtures(paths, ontology)
    chosen = given
    if tags:
        chosen = _having(chosen, "-tag", tags, lambda fixture: fixture.tags)
    if names:
        chosen = _having(chosen, "-name", names, lambda fixture: [fixture.name])
    fixtures = _with_housemates(given, paths, ontology)
    wanted = set(map(id, chosen))
    positions = [position for position, fixture in enumerate(fixtures) if id(fixture) in wanted]
    return with_earlier(fixtures, positions, together, later_too=whole_households)


def _with_housemates(given: list[Fixture], paths: Sequence[str], ontology: Ontology) -> list[Fixture]:
    """A single line of a set brings along the other lines of its household, in the order of the file."""
    lines = set(map(split_place, paths))
    real_path = cache(os.path.realpath)
    whole_file = cache(lambda path: with_founders(load_fixtures([path], ontology)))

    def place(fixture: Fixture) -> tuple[str, int | None]:
        return real_path(fixture.path), fixture.line

    fixtures = {}
    for fixture in given:
        if fixture.household and fixture.line and (fixture.path, fixture.line) in lines:
            for other in whole_file(fixture.path):
                if other.household == fixture.household and place(other) not in fixtures:
                    fixtures[place(other)] = other
        fixtures[place(fixture)] = fixture
    return list(fixtures.values())


def _having(
    fixtures: list[Fixture], flag: str, given: Sequence[str], words_of: Callable[[Fixture], Sequence[str]]
) -> list[Fixture]:
    wanted = set(map(str.casefold, given))
    present: set[str] = set()
    chosen = []
    for fixture in fixtures:
        words = set(map(str.casefold, words_of(fixture)))
        present |= words
        if words & wanted:
            chosen.append(fixture)
    if wanted - present:
        absent, offered = min(wanted - present), sorted(present)
        hint = nearest(absent, offered) or ", ".join(offered[:20]) or "none"
        raise InputError(f"{flag} {absent}: no fixture has it; there is {hint}")
    return chosen


def shortfalls(run: Run) -> list[str]:
    """Each way in which a graph of this run would lack something that was said."""
    found = []
    if run.interrupted:
        found.append("some conversations are missing, as it was interrupted")
    for fixture in _first_repeats(run):
        for failure in fixture.failures:
            found.append(f"{fixture.name} failed at turn {failure.turn}: {failure.message}")
    return found


def whole_memories(run: Run, warn: Warn) -> list[tuple[Memory, list[FixtureRun]]]:
    """The memory of each household, or lone conversation, that was extracted to its end, with its fixtures.

    The rest are left out with a warning: half a conversation would replace the whole one in a graph.
    """
    whole = []
    for memory, fixtures in run.memories():
        if all(fixture.complete for fixture in fixtures):
            whole.append((memory, fixtures))
        elif memory.household:
            warn(f"the household {memory.household} is left out: not all of it was extracted to its end")
        elif memory.together:
            warn("the conversations taken together are left out: not all were extracted to their end")
        else:
            warn(f"{fixtures[0].name} ({fixtures[0].path}) is left out: it was not extracted to its end")
    return whole


def _first_repeats(run: Run) -> list[FixtureRun]:
    return [fixture for fixture in run.fixtures if fixture.repeat == 1]

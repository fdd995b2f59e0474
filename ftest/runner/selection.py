"""What a command is to work on: the fixtures that the user chose, or the memories fit for a graph."""

from collections.abc import Callable, Sequence

from ftest.adapters.files.fixtures import load_fixtures
from ftest.core.errors import InputError, Warn
from ftest.core.phrasing import nearest
from ftest.core.records.fixture import Fixture
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import FixtureRun, Run


def select_fixtures(
    paths: Sequence[str],
    ontology: Ontology,
    tags: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
) -> list[Fixture]:
    """The fixtures with any of the tags and any of the names. One that no fixture has is an InputError."""
    fixtures = load_fixtures(paths, ontology)
    if tags:
        fixtures = _having(fixtures, "-tag", tags, lambda fixture: fixture.tags)
    if names:
        fixtures = _having(fixtures, "-name", names, lambda fixture: [fixture.name])
    return fixtures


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

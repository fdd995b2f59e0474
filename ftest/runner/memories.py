"""The memories of a run that are whole enough for a graph."""

from collections.abc import Callable, Iterator

from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun, Run


def faults(run: Run) -> Iterator[str]:
    if run.interrupted:
        yield "some conversations are missing, as it was interrupted"
    for fixture in run.fixtures:
        for failure in fixture.failures if fixture.repeat == 1 else ():
            yield f"{fixture.name} failed at turn {failure.turn}: {failure.message}"


def whole_memories(run: Run, warn: Callable[[str], None]) -> list[tuple[Memory, list[FixtureRun]]]:
    """Half a conversation would replace the whole one that a graph may hold."""
    fixtures = [fixture for fixture in run.fixtures if fixture.repeat == 1]
    cut_short = [fixture for fixture in fixtures if not fixture.complete]
    if run.shared_memory is None:
        for fixture in cut_short:
            warn(f"{fixture.name} ({fixture.path}) is left out: it was not extracted to its end")
        return [(fixture.memory, [fixture]) for fixture in fixtures if fixture.complete]
    if cut_short:
        warn("the conversations taken together are left out: not all were extracted to their end")
        return []
    return [(run.shared_memory, fixtures)]

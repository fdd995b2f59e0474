"""What `cypher` and `load` share: their flags, and the memories that are whole enough for a graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ftest.cli.flags import ModelFlags, SourceFlags
from ftest.cli.output import warn

if TYPE_CHECKING:
    from ftest.core.records.memory import Memory
    from ftest.core.results.run import FixtureRun, Run

GraphFlag = Annotated[str, Option("-graph", metavar="NAME", help="The graph in AGE.")]
GoldFlag = Annotated[bool, Option("-gold", help="Use each fixture's gold in place of a model.")]
DEFAULT_GRAPH = "facts"


@dataclass(frozen=True)
class Remembered:
    memories: "list[tuple[Memory, list[FixtureRun]]]"  # each with the fixtures that it came from
    failed: bool

    def finish(self) -> None:
        if self.failed:
            raise Exit(1)


def remembered(
    paths: list[str], model: ModelFlags, source: SourceFlags, ontology: str | None, gold: bool
) -> Remembered:
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.adapters.files.saved_runs import is_saved_run
    from ftest.cli.running import make_runs

    model.settings()  # refuses several models: a graph holds one answer for a conversation
    runs = make_runs(paths, model, source, load_ontology(ontology), gold=gold)
    saved = runs if all(map(is_saved_run, paths)) else runs[:-1]
    if any(run.interrupted for run in runs[len(saved) :]):
        raise KeyboardInterrupt  # just now, so nothing is to be written
    for fault in (fault for run in saved for fault in _faults(run)):
        warn(f"in the saved run, {fault}")
    failed = any(fault for run in runs for fault in _faults(run))
    return Remembered([each for run in runs for each in _whole(run)], failed)


def _faults(run: "Run") -> Iterator[str]:
    if run.interrupted:
        yield "some conversations are missing, as it was interrupted"
    for fixture in run.fixtures:
        for failure in fixture.failures if fixture.repeat == 1 else ():
            yield f"{fixture.name} failed at turn {failure.turn}: {failure.message}"


def _whole(run: "Run") -> "list[tuple[Memory, list[FixtureRun]]]":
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

"""What `cypher` and `load` share: their flags, and the memories that are whole enough for a graph."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ftest.cli.flags import ModelFlags, SourceFlags
from ftest.cli.output import warn
from ftest.core.errors import InputError

if TYPE_CHECKING:
    from ftest.core.records.memory import Memory
    from ftest.core.results.run import FixtureRun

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
    from ftest.adapters.files.saved_runs import is_saved_run, load_all
    from ftest.cli.progress import watching
    from ftest.runner.measure import Measurement, measure
    from ftest.runner.memories import faults, whole_memories
    from ftest.runner.selection import selected

    model.settings()  # refuses several models: a graph holds one answer for a conversation
    sources, vocabulary = source.sources(model, gold=gold), load_ontology(ontology)
    saved = [path for path in paths if is_saved_run(path)]
    if saved and (
        gold or source.replay or source.extractor or source.together or source.tags or source.names
    ):
        raise InputError(
            f"{saved[0]} is a saved run: -gold, -replay, -extractor, -together, -tag and -name need fixtures"
        )
    runs = load_all(saved)
    for fault in (fault for run in runs for fault in faults(run)):
        warn(f"in the saved run, {fault}")
    if others := [path for path in paths if path not in saved]:
        fixtures = [
            one if gold else replace(one, gold=None)
            for one in selected(others, vocabulary, source.tags, source.names)
        ]
        measurement = Measurement(
            [(vocabulary, fixtures)], sources, jobs=source.jobs, together=source.together
        )
        runs += measure(measurement, warn, lambda plan: watching(plan, quiet=plan.answerer.instant)).runs
        if runs[-1].interrupted:
            raise KeyboardInterrupt  # just now, so nothing is to be written
    failed = any(fault for run in runs for fault in faults(run))
    return Remembered([each for run in runs for each in whole_memories(run, warn)], failed)

"""The one way from fixtures to Runs, for the commands and the Python API alike.

A `Measurement` is all that was asked for. It is split into a `Plan` for each answerer and ontology,
`runs.execute` makes a Run of each plan, and `Measured` holds those Runs.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ftest.core.errors import InputError, Warn
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.reply.schema import unoffered_keys
from ftest.core.request.settings import ModelSettings
from ftest.core.results.gate import SECONDS
from ftest.core.results.run import Run
from ftest.core.results.totals import totals
from ftest.report.words import drift_warning
from ftest.runner.gating import GateVerdict, Gating
from ftest.runner.grading import Grading, model_judge
from ftest.runner.households import arranged
from ftest.runner.regrading import replaying
from ftest.runner.runs import Plan, Watcher, execute
from ftest.runner.sources import Sources, saved_settings


@dataclass(frozen=True)
class Measurement:
    """Every source answers the fixtures under every ontology."""

    sets: Sequence[tuple[Ontology, Sequence[Fixture]]]  # each ontology, with the fixtures as read under it
    sources: Sources
    grading: Grading = field(default_factory=Grading)
    judge: ModelSettings | None = None
    gating: Gating = field(default_factory=Gating)
    jobs: int = 1
    repeats: int = 1
    together: bool = False

    def __post_init__(self) -> None:
        if self.sources.saved and (self.repeats > 1 or self.together):
            raise InputError(
                "-from keeps the saved run's repeats and order, so it takes no -repeat or -together"
            )
        timed = [gate.measure for gate in self.gating.gates if gate.at_most and gate.measure in SECONDS]
        if timed and (self.sources.replay or any(totals(run).latency is None for run in self.sources.saved)):
            raise InputError(f"the gate on {timed[0]} has nothing to grade: these answers were not timed")


class Measured(NamedTuple):
    """What came of a Measurement: a Run for each plan, and each gate's verdict on each Run."""

    runs: list[Run]
    verdicts: list[GateVerdict]
    interrupted: bool = False

    @property
    def passed(self) -> bool:
        return not self.interrupted and all(verdict.holds for verdict in self.verdicts)


def measure(
    measurement: Measurement,
    warn: Warn,
    watching: Callable[[Plan], AbstractContextManager[Watcher]] = lambda _: nullcontext(Watcher()),
) -> Measured:
    """A Run for each source and ontology, and the gates' verdicts on them.

    What is known to be unusable raises InputError before the first call. `watching` gives the Watcher of
    each plan. After Ctrl-C the runs hold what had finished, and no gate is applied.
    """
    verdicts: list[GateVerdict] = []
    runs: list[Run] = []
    with ExitStack() as stack:
        grading = stack.enter_context(
            with_judge(measurement.grading, measurement.judge, measurement.sources.cache, warn)
        )
        for ontology, fixtures in measurement.sets:
            selected = [fixture for fixture in fixtures if fixture.selected]
            measurement.gating.ensure_possible(selected, ontology, grading)
            if measurement.sources.use_schema:
                for warning in unoffered_keys(fixtures, ontology):
                    warn(warning)
        try:
            for plan in stack.enter_context(closing(_plans(measurement, grading, warn))):
                with watching(plan) as watcher:
                    run = execute(plan, watcher)
                    runs.append(run)
                    watcher.run_done(run)
                if run.drift:
                    warn(drift_warning(run.drift))
                if run.interrupted:
                    raise KeyboardInterrupt
            for run in runs:
                verdicts += measurement.gating.verdicts(run, grading, warn)
        except KeyboardInterrupt:
            if not runs:
                raise
            return Measured(runs, [], interrupted=True)
    return Measured(runs, verdicts)


def _plans(measurement: Measurement, grading: Grading, warn: Warn) -> Generator[Plan, None, None]:
    """A plan for each source and ontology. Close the generator, to let go of the model that is in use."""
    sources, sets = measurement.sources, measurement.sets
    if sources.saved:
        # All are planned first, so that a saved run that does not fit is refused before any is graded.
        plans = []
        for run in sources.saved:
            for ontology, fixtures in sets:
                plans.append(replaying(run, fixtures, ontology, grading))
        yield from plans
        return
    jobs, repeats, together = measurement.jobs, measurement.repeats, measurement.together
    first_ontology, first_fixtures = sets[0]
    for answerer in sources.answerers(first_fixtures, first_ontology, warn):
        # One model is finished, and let go, before the next: a server loads them on demand.
        with closing(answerer):
            for ontology, fixtures in sets:
                yield Plan(arranged(fixtures, together), ontology, answerer, grading, jobs, repeats, together)


@contextmanager
def with_judge(
    grading: Grading, judge: ModelSettings | None, cache: Path | None, warn: Warn
) -> Iterator[Grading]:
    """The grading with this model as its judge, for as long as the block lasts."""
    if judge is None:
        yield grading
        return
    from ftest.adapters.model.client import ModelClient

    with closing(ModelClient(judge, cache, warn)) as client:
        yield replace(grading, judge=model_judge(client), judge_settings=saved_settings(client))
        if drift := client.drift():
            warn(f"the judge: {drift_warning(drift)}")

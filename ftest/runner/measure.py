"""The one way from fixtures to Runs, for the commands and the Python API alike."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.reply.schema import unoffered_keys
from ftest.core.request.settings import ModelSettings
from ftest.core.results.gate import SECONDS
from ftest.core.results.run import Run
from ftest.core.results.totals import totals
from ftest.report.words import drift_warning
from ftest.runner.gating import Gating, Verdict
from ftest.runner.grading import Grading, model_judge
from ftest.runner.regrading import replaying
from ftest.runner.runs import Plan, Watcher, execute
from ftest.runner.sources import Sources, Warn, settings_of


@dataclass(frozen=True)
class Measurement:
    """Every source answers the fixtures under every ontology."""

    sets: Sequence[tuple[Ontology, Sequence[Fixture]]]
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
    runs: list[Run]
    verdicts: list[Verdict]  # of the gates
    interrupted: bool = False

    @property
    def passed(self) -> bool:
        return not self.interrupted and all(verdict.holds for verdict in self.verdicts)


def measure(
    measurement: Measurement,
    warn: Warn,
    watching: Callable[[Plan], AbstractContextManager[Watcher]] = lambda _: nullcontext(Watcher()),
) -> Measured:
    """After an interrupt, the runs hold what had finished."""
    runs: list[Run] = []
    with ExitStack() as stack:
        grading = stack.enter_context(
            with_judge(measurement.grading, measurement.judge, measurement.sources.cache, warn)
        )
        for ontology, fixtures in measurement.sets:
            measurement.gating.ensure_possible(fixtures, ontology, grading)
            for warning in unoffered_keys(fixtures, ontology) if measurement.sources.use_schema else ():
                warn(warning)
        try:
            for plan in stack.enter_context(closing(_plans(measurement, grading, warn))):
                with watching(plan) as watcher:
                    runs.append(run := execute(plan, watcher))
                    watcher.run_done(run)
                if run.drift:
                    warn(drift_warning(run.drift))
                if run.interrupted:
                    raise KeyboardInterrupt
            gating = measurement.gating
            return Measured(
                runs, [verdict for run in runs for verdict in gating.verdicts(run, grading, warn)]
            )
        except KeyboardInterrupt:
            if not runs:
                raise
            return Measured(runs, [], interrupted=True)


def _plans(measurement: Measurement, grading: Grading, warn: Warn) -> Generator[Plan, None, None]:
    sources, sets = measurement.sources, measurement.sets
    if sources.saved:
        yield from [
            replaying(run, fixtures, ontology, grading)
            for run in sources.saved
            for ontology, fixtures in sets
        ]
        return
    for answerer in sources.answerers(sets[0][1], sets[0][0], warn):
        # One model is finished, and let go, before the next: a server loads them on demand.
        with closing(answerer):
            for ontology, fixtures in sets:
                yield Plan(
                    fixtures,
                    ontology,
                    answerer,
                    grading,
                    measurement.jobs,
                    measurement.repeats,
                    measurement.together,
                )


@contextmanager
def with_judge(
    grading: Grading, judge: ModelSettings | None, cache: Path | None, warn: Warn
) -> Iterator[Grading]:
    if judge is None:
        yield grading
        return
    from ftest.adapters.model.client import ModelClient

    with closing(ModelClient(judge, cache, warn)) as client:
        yield replace(
            grading,
            judge=model_judge(client),
            judge_settings=settings_of(client),
        )
        if drift := client.drift():
            warn(f"the judge: {drift_warning(drift)}")

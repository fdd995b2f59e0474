"""The one way from fixtures to Runs, for the commands and the Python API alike."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import ModelSettings
from ftest.core.results.run import Run
from ftest.report.summary import drift_warning
from ftest.runner.gating import Gating
from ftest.runner.grading import Grading, model_judge
from ftest.runner.runs import Plan, Watcher, execute
from ftest.runner.sources import Sources, Warn, model_name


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


def measure(
    measurement: Measurement,
    warn: Warn,
    watching: Callable[[Plan], AbstractContextManager[Watcher]] = lambda _: nullcontext(Watcher()),
) -> list[Run]:
    """After an interrupt, the last Run says so and holds what had finished."""
    runs = []
    with ExitStack() as stack:
        grading = stack.enter_context(
            with_judge(measurement.grading, measurement.judge, measurement.sources.cache, warn)
        )
        ontology, fixtures = measurement.sets[0]
        answerers = measurement.sources.answerers(fixtures, ontology, warn)
        for ontology, fixtures in measurement.sets:
            measurement.gating.ensure_possible(fixtures, ontology, grading)
        for answerer in answerers:
            # One model is finished, and let go, before the next: a server loads them on demand.
            with closing(answerer):
                for ontology, fixtures in measurement.sets:
                    plan = Plan(
                        fixtures,
                        ontology,
                        answerer,
                        grading,
                        measurement.jobs,
                        measurement.repeats,
                        measurement.together,
                    )
                    with watching(plan) as watcher:
                        runs.append(run := execute(plan, watcher))
                    if run.drift:
                        warn(drift_warning(run.drift))
                    if run.interrupted:
                        return runs
    return runs


@contextmanager
def with_judge(
    grading: Grading, judge: ModelSettings | None, cache: Path | None, warn: Warn
) -> Iterator[Grading]:
    if judge is None:
        yield grading
        return
    from ftest.adapters.model.client import ModelClient

    with closing(ModelClient(judge, cache, warn)) as client:
        yield replace(grading, judge=model_judge(client), judge_name=f"llm({model_name(client)})")
        if drift := client.drift():
            warn(f"the judge: {drift_warning(drift)}")

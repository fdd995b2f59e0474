"""Fixtures in, a Run out. Fixtures go in parallel; the turns of one cannot."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import product

from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.consolidation.store import Store
from ftest.core.errors import EndpointError
from ftest.core.graph.names import conversation_names
from ftest.core.identity.transcript import Transcript
from ftest.core.records.extraction import Exchange, Extraction, Usage
from ftest.core.records.fixture import Fixture
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import Failure, FixtureRun, PromptWriter, Run, TurnRun
from ftest.core.results.signature import RULES, fixture_ids, signature
from ftest.core.version import VERSION
from ftest.runner.dialogue import play
from ftest.runner.grading import Grading
from ftest.runner.pool import as_finished
from ftest.runner.sources import Answerer


@dataclass(frozen=True)
class Plan:
    fixtures: Sequence[Fixture]
    ontology: Ontology
    answerer: Answerer
    grading: Grading = field(default_factory=Grading)
    jobs: int = 1
    repeats: int = 1
    together: bool = False


@dataclass(frozen=True)
class Watcher:
    turn_done: Callable[[], None] = lambda: None  # called from any thread
    fixture_done: Callable[[int, FixtureRun], None] = lambda *_: None  # with its position in the plan
    run_done: Callable[[Run], None] = lambda _: None


def execute(plan: Plan, watcher: Watcher | None = None) -> Run:
    """After Ctrl-C, the Run holds what had finished."""
    start = time.perf_counter()
    execution = _Execution(plan, watcher or Watcher())
    finished: dict[tuple[int, int], FixtureRun] = {}
    drift, interrupted = None, False
    try:
        for position, outcome in execution.together() if plan.together else execution.apart():
            finished[position, outcome.repeat] = outcome
            execution.watcher.fixture_done(position, outcome)
        drift = plan.answerer.drift()
    except KeyboardInterrupt:
        interrupted = True
    return Run(
        model=plan.answerer.name,
        source=plan.answerer.source,
        ontology=plan.ontology.source,
        signature=signature(plan.fixtures, execution.ids, plan.ontology, plan.grading.method),
        fixtures=tuple(finished[key] for key in sorted(finished)),
        scoring=plan.grading.scoring,
        repeats=plan.repeats,
        seconds=time.perf_counter() - start,
        drift=drift,
        interrupted=interrupted,
        households=(execution.shared_memory,) if execution.shared_memory else (),
        together=plan.together,
        version=VERSION,
        rules=RULES,
        graded_at=datetime.now(UTC).isoformat(),
        settings=plan.answerer.settings,
        judge_kind=plan.grading.judge_kind,
        judge=plan.grading.judge_settings,
        request=plan.answerer.request(plan.ontology),
        ontology_content=plan.ontology,
        answers_from=plan.answerer.file,
    )


class _Execution:
    def __init__(self, plan: Plan, watcher: Watcher) -> None:
        self.ids = fixture_ids(plan.fixtures)
        self.watcher = watcher
        self.shared_memory: Memory | None = None
        self._plan = plan

    def apart(self) -> Iterator[tuple[int, FixtureRun]]:
        plan = self._plan
        jobs = list(product(range(1, plan.repeats + 1), range(len(plan.fixtures))))
        for job, outcome in as_finished(self._alone, jobs, 1 if plan.answerer.instant else plan.jobs):
            yield jobs[job][1], outcome

    def together(self) -> Iterator[tuple[int, FixtureRun]]:
        plan = self._plan
        names = conversation_names([(fixture.name, fixture.place) for fixture in plan.fixtures])
        for repeat in range(1, plan.repeats + 1):
            store, talk, prompts = Store(plan.ontology), Transcript(), PromptWriter()
            for position, fixture in enumerate(plan.fixtures):
                conversation = Consolidator(
                    plan.ontology,
                    names[position],
                    fixture.place,
                    fixture.today,
                    store,
                    sees_earlier=plan.answerer.sees_context,
                )
                yield position, self._pass(position, repeat, conversation, prompts, talk)
                talk.add(turn.text for turn in fixture.turns)
            self.shared_memory = self.shared_memory or store.memory()

    def _alone(self, job: tuple[int, int]) -> FixtureRun:
        repeat, position = job
        fixture = self._plan.fixtures[position]
        conversation = Consolidator(self._plan.ontology, fixture.name, fixture.place, fixture.today)
        return self._pass(position, repeat, conversation, PromptWriter(), None)

    def _pass(
        self,
        position: int,
        repeat: int,
        conversation: Consolidator,
        prompts: PromptWriter,
        earlier_talk: Transcript | None,
    ) -> FixtureRun:
        plan, fixture = self._plan, self._plan.fixtures[position]
        turns = [TurnRun(turn.speaker, turn.text, name=turn.name) for turn in fixture.turns]
        warnings: list[str] = []
        failures: list[Failure] = []
        usage, number, cut_short = Usage(), 0, False
        extractions = play(conversation, fixture.turns, plan.answerer.extractor(fixture, repeat))
        for index, extraction in enumerate(extractions):
            if extraction is None:
                continue
            number += 1
            turns[index], usage = _answered(turns[index], extraction, prompts), usage + extraction.usage
            warnings += [f"turn {number}: {warning}" for warning in extraction.warnings]
            self.watcher.turn_done()
            if extraction.failure:
                failures.append(Failure(number, extraction.failure, extraction.message))
                if cut_short := extraction.failure != "reply":
                    break
        memory, grade = conversation.memory(), None
        try:
            if not cut_short:
                results = [turn.result for turn in turns if turn.result]
                grade = plan.grading.grade(fixture, results, memory, plan.ontology, earlier_talk)
        except EndpointError as error:
            # Left unscored instead, every doubtful value would drop out, and the score would rise.
            failures.append(Failure(number, "endpoint", f"the judge: {error}"))
        return FixtureRun(
            name=fixture.name,
            path=fixture.place,
            id=self.ids[position],
            turns=tuple(turns),
            memory=memory,
            gold=fixture.gold,
            grade=replace(grade, perfect=False) if grade and failures else grade,
            repeat=repeat,
            tags=fixture.tags,
            today=fixture.today,
            failures=tuple(failures),
            warnings=(*warnings, *conversation.warnings),
            usage=usage,
            origin=fixture.origin,
            labelling=fixture.labelling,
            remembered=fixture.remembered,
        )


def _answered(turn: TurnRun, extraction: Extraction, prompts: PromptWriter) -> TurnRun:
    exchange = extraction.exchange or Exchange()
    usage = extraction.usage if extraction.exchange and extraction.usage.calls else None
    return replace(
        turn,
        result=extraction.result,
        repairs=extraction.warnings,
        reply=exchange.reply,
        reasoning=exchange.reasoning,
        seconds=usage.seconds if usage else None,
        usage=usage,
        prompt=None if exchange.prompt is None else prompts.write(exchange.prompt),
        changed=exchange.changed,
    )

"""Fixtures in, a Run out. Households and lone fixtures go in parallel; what shares a memory cannot."""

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
from ftest.core.phrasing import quoted
from ftest.core.records.extraction import Exchange, Extraction, Usage
from ftest.core.records.fixture import Fixture, SoFar
from ftest.core.records.memory import Memory, Snapshot
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import Failure, FixtureRun, PromptWriter, Run, TurnRun, household_key
from ftest.core.results.signature import RULES, fixture_ids, signature
from ftest.core.version import VERSION
from ftest.runner.dialogue import play
from ftest.runner.extractors import Extractor
from ftest.runner.grading import Grading
from ftest.runner.households import members, name_after, sharing_a_memory
from ftest.runner.pool import as_finished
from ftest.runner.sources import Answerer


@dataclass(frozen=True)
class Plan:
    fixtures: Sequence[Fixture]  # a household's are taken in this order; see `households.arranged`
    ontology: Ontology
    answerer: Answerer
    grading: Grading = field(default_factory=Grading)
    jobs: int = 1
    repeats: int = 1
    together: bool = False
    ids: Sequence[str] = ()  # of the fixtures, if not those that follow from them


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
        for position, outcome in execution.outcomes():
            finished[position, outcome.repeat] = outcome
            execution.watcher.fixture_done(position, outcome)
        drift = plan.answerer.drift()
    except KeyboardInterrupt:
        interrupted = True
    return Run(
        model=plan.answerer.name,
        source=plan.answerer.source,
        ontology=plan.ontology.source,
        signature=signature(execution.graded, execution.ids, plan.ontology, plan.grading.method),
        fixtures=tuple(finished[key] for key in sorted(finished)),
        scoring=plan.grading.scoring,
        repeats=plan.repeats,
        seconds=time.perf_counter() - start,
        drift=drift,
        interrupted=interrupted,
        households=execution.households,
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


class _SharedMemory:
    """One pass through a household: what its conversations so far have left."""

    def __init__(self, ontology: Ontology, household: str | None) -> None:
        self.store = Store(ontology)
        self.conversations: dict[str, Fixture] = {}  # those of this run, by their names in the store
        self.talk = Transcript()
        self.prompts = PromptWriter()
        self._household = household

    def memory(self) -> Memory:
        return replace(self.store.memory(), household=self._household)

    def catch_up(self, earlier: Snapshot) -> list[str]:
        """Take a saved conversation's `earlier` for the conversations that the run lacks. Gives warnings."""
        held, needed = set(self.store.conversations), set(earlier.conversations)
        if needed <= held:
            return []
        if not held <= needed:
            return [f"it goes on from {quoted(min(needed - held))}, which is not in this run"]
        self.store = Store(self.store.ontology, earlier)
        for known in earlier.known:  # so that their names do not count as invented
            self.talk.add(
                [known.entity.name or "", known.entity.mention, *known.entity.also, *known.speaks_as]
            )
        return []


class _Execution:
    def __init__(self, plan: Plan, watcher: Watcher) -> None:
        self.graded = [fixture if fixture.selected else fixture.ungraded() for fixture in plan.fixtures]
        self.ids = plan.ids or fixture_ids(self.graded)
        self.watcher = watcher
        self._plan = plan
        self._members = members(plan.fixtures, plan.together)
        self._memories: dict[str, Memory] = {}

    @property
    def households(self) -> tuple[Memory, ...]:
        """The memory of each household whose first repeat has been gone through."""
        return tuple(self._memories[key] for key in self._members if key in self._memories)

    def outcomes(self) -> Iterator[tuple[int, FixtureRun]]:
        """Each pass as it ends, with its fixture's position in the plan."""
        plan = self._plan
        jobs = []
        groups = sharing_a_memory(plan.fixtures, plan.together)
        for repeat, positions in product(range(1, plan.repeats + 1), groups):
            first = plan.fixtures[positions[0]]
            key = household_key(first.household, plan.together)
            if key is None and first.earlier is None:
                jobs.append(self._alone(positions[0], repeat))
            else:
                jobs.append(self._in_order(positions, repeat, key))
        return as_finished(jobs, 1 if plan.answerer.instant else plan.jobs)

    def _alone(self, position: int, repeat: int) -> Iterator[tuple[int, FixtureRun]]:
        fixture = self._plan.fixtures[position]
        conversation = Consolidator(self._plan.ontology, fixture.name, fixture.place, fixture.today)
        extract = self._plan.answerer.extractor(fixture, repeat)
        outcome = self._extracted(position, repeat, conversation, extract, PromptWriter())
        yield position, self._with_grade(outcome, self.graded[position], None)

    def _in_order(
        self, positions: Sequence[int], repeat: int, key: str | None
    ) -> Iterator[tuple[int, FixtureRun]]:
        """A household's conversations. Those after one that was cut short fail too: their memory is wrong."""
        plan, fixtures = self._plan, [self._plan.fixtures[position] for position in positions]
        shared = _SharedMemory(plan.ontology, key or None)
        by_path = conversation_names([(fixture.name, fixture.place) for fixture in fixtures])
        stopped: Extractor | None = None
        for position, fixture, name_by_path in zip(positions, fixtures, by_path, strict=True):
            warnings = shared.catch_up(fixture.earlier) if fixture.earlier else []
            earlier = shared.store.snapshot() if fixture.earlier else None
            # Only a household that has a name is in a graph of its own, where a number tells two apart.
            name = name_by_path if key == "" else name_after(fixture, set(shared.store.conversations))
            sees_earlier = plan.answerer.sees_earlier(fixture)
            conversation = Consolidator(
                plan.ontology, name, fixture.place, fixture.today, shared.store, sees_earlier=sees_earlier
            )
            shared.conversations[name] = fixture
            extract = stopped or plan.answerer.extractor(fixture, repeat)
            outcome = self._extracted(position, repeat, conversation, extract, shared.prompts)
            if not stopped and not outcome.complete:
                stopped = _not_run_after(outcome)
            outcome = replace(
                self._with_grade(outcome, self.graded[position], shared),
                warnings=(*warnings, *outcome.warnings),
                earlier=earlier,
                answered_apart=not sees_earlier,
            )
            shared.talk.add(text for turn in fixture.turns for text in (turn.text, turn.name) if text)
            if position == positions[-1] and repeat == 1 and key is not None:
                self._memories[key] = shared.memory()
            yield position, outcome

    def _extracted(
        self,
        position: int,
        repeat: int,
        conversation: Consolidator,
        extract: Extractor,
        prompts: PromptWriter,
    ) -> FixtureRun:
        """One pass through a fixture, not yet graded. It stops at a turn that gets no answer at all."""
        fixture = self.graded[position]
        turns = [TurnRun(turn.speaker, turn.text, name=turn.name) for turn in fixture.turns]
        warnings: list[str] = []
        failures: list[Failure] = []
        usage, number = Usage(), 0
        extractions = play(
            conversation, fixture.turns, extract, is_recorded=self._plan.answerer.ignores_context
        )
        for index, extraction in enumerate(extractions):
            if extraction is None:
                continue
            number += 1
            turns[index], usage = _answered(turns[index], extraction, prompts), usage + extraction.usage
            warnings += [f"turn {number}: {warning}" for warning in extraction.warnings]
            self.watcher.turn_done()
            if extraction.failure:
                failures.append(Failure(number, extraction.failure, extraction.message))
                if extraction.failure != "reply":
                    break
        return FixtureRun(
            name=fixture.name,
            path=fixture.place,
            id=self.ids[position],
            turns=tuple(turns),
            memory=conversation.memory(),
            gold=fixture.gold,
            repeat=repeat,
            tags=fixture.tags,
            today=fixture.today,
            failures=tuple(failures),
            warnings=(*warnings, *conversation.warnings),
            usage=usage,
            origin=fixture.origin,
            labelling=fixture.labelling,
            household=fixture.household,
            remembered=fixture.remembered,
        )

    def _with_grade(self, outcome: FixtureRun, fixture: Fixture, shared: _SharedMemory | None) -> FixtureRun:
        """`shared` is the household, as this conversation has just left it."""
        if not outcome.complete:
            return outcome
        plan, so_far = self._plan, None
        # Listing the whole memory takes as long as it is large, so it is done only where gold looks at it.
        if shared and (fixture.remembered or (fixture.gold and fixture.gold.forbidden)):
            so_far = SoFar(shared.memory(), shared.conversations)
        if fixture.remembered:
            outcome = replace(outcome, whole_memory=so_far.memory if so_far else outcome.memory)
        results = [turn.result for turn in outcome.turns if turn.result]
        talk = shared.talk if shared else None
        try:
            grade = plan.grading.grade(fixture, results, outcome.memory, plan.ontology, talk, so_far=so_far)
        except EndpointError as error:
            # Left unscored instead, every doubtful value would drop out, and the score would rise.
            failure = Failure(len(outcome.user_turns), "endpoint", f"the judge: {error}")
            return replace(outcome, failures=(*outcome.failures, failure))
        if so_far and grade and any(mark.question == "remembered" for mark in grade.marks):
            outcome = replace(outcome, whole_memory=so_far.memory)  # gold forbids something in it
        return replace(outcome, grade=replace(grade, perfect=False) if grade and outcome.failures else grade)


def _not_run_after(cut_short: FixtureRun) -> Extractor:
    """It fails at once, in the way that this earlier conversation did."""
    cause = f"the rest of the household was not run, since {cut_short.name} lacks answers"
    return lambda _context: Extraction(None, cut_short.failures[-1].kind, cause)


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
        failed_tries=exchange.failed_tries,
        waited=exchange.waited,
    )

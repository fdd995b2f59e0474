"""The one turn loop, and a conversation that is extracted as it goes on."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from ftest.core.consolidation.at_home import speaker_called
from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.errors import InputError
from ftest.core.recall.questions import put_to
from ftest.core.records.extraction import Context, Extraction
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.records.memory import Memory, Snapshot
from ftest.core.records.ontology import Ontology
from ftest.runner.extractors import Extractor
from ftest.runner.recordings import begun, earlier_lines, memory_before
from ftest.runner.sources import Answerer


def play(
    conversation: Consolidator, turns: Iterable[Turn], extract: Extractor, *, is_recorded: bool = False
) -> Iterator[Extraction | None]:
    """Take these turns into the conversation, and give what came of each; None for the assistant's.

    `run`, `record` and an application all drive this, so what is measured is what ships. An extractor whose
    answers are recorded looks at no context, so none is worked out.
    """
    blank = Context("", (), (), None, conversation.store.ontology)
    for turn in turns:
        extraction = None
        if turn.by_user:
            extraction = extract(blank if is_recorded else conversation.context(turn))
        conversation.add(turn, extraction.result if extraction else None)
        yield extraction


class TurnStore(Protocol):
    """Where the turns are kept. They are always read from there, so that none is only in the Dialogue."""

    @property
    def fixture(self) -> Fixture: ...

    def add_turn(self, turn: Turn) -> None: ...

    def set_recorded(self, results: Sequence[Result | None], model: str) -> None:
        """One for each user turn; None keeps what is there."""


class UnsavedTurns:
    def __init__(self, fixture: Fixture) -> None:
        self.fixture = fixture

    def add_turn(self, turn: Turn) -> None:
        self.fixture = replace(self.fixture, turns=(*self.fixture.turns, turn))

    def set_recorded(self, results: Sequence[Result | None], model: str) -> None:
        new = iter(results)
        turns = tuple(
            Turn("user", turn.text, result, name=turn.name)
            if turn.by_user and (result := next(new))
            else turn
            for turn in self.fixture.turns
        )
        self.fixture = replace(self.fixture, turns=turns, model=model)


class Dialogue(ABC):
    """What `record` and `ftest.Conversation` both drive: a turn is kept first, and then extracted."""

    def __init__(self, ontology: Ontology, answerer: Answerer) -> None:
        self.ontology, self.answerer = ontology, answerer
        self.last_warnings: list[str] = []  # the joins and repairs of the turn that was extracted last
        self._retries = 0
        self._outage_at: float | None = None

    @property
    @abstractmethod
    def fixture(self) -> Fixture:
        """The turns so far, with their answers."""

    @abstractmethod
    def add_turn(self, turn: Turn) -> None:
        """Keep it, without extracting it."""

    @abstractmethod
    def extract(self, index: int, *, again: bool = False) -> Extraction:
        """Ask about the turn at this index, and take the answer in. `again` varies a fixed seed."""

    @abstractmethod
    def memory(self) -> Memory:
        """Of this conversation's own turns."""

    @abstractmethod
    def whole_memory(self) -> Memory:
        """With all that earlier conversations left."""

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """What a later conversation goes on from."""

    @property
    @abstractmethod
    def speaker(self) -> str:
        """The key of whoever spoke last."""

    def to_ask(self, name: str | None = None) -> Memory:
        """The memory, with its open questions put to the speaker; before any turn, to the one so named."""
        memory = self._with_all_questions()
        if any(turn.recorded for turn in self.turns) or not name:
            return put_to(memory, self.speaker)
        return put_to(memory, self._speaker_called(name))

    @abstractmethod
    def _speaker_called(self, name: str) -> str | None:
        """The key of whoever would say a turn of that name; None for a newcomer."""

    def _with_all_questions(self) -> Memory:
        return self.whole_memory()

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.fixture.turns

    @property
    def unextracted(self) -> list[int]:
        return [at for at, turn in enumerate(self.turns) if turn.by_user and turn.recorded is None]

    def begin_retry(self) -> int:
        """The index from which to extract again: of the first failed turn, or else of the last."""
        self._retries += 1
        spoken = [index for index, turn in enumerate(self.turns) if turn.by_user]
        if not spoken:
            raise InputError("there is no turn to extract yet")
        # Later turns were extracted without a failed one's people, so their handles may clash with its own.
        return (self.unextracted or spoken[-1:])[0]

    def wait_out_outage(self) -> None:
        """The client leaves a failing server alone for a moment, and would refuse the call untried."""
        if self._outage_at is not None and self.answerer.source == "live":
            from ftest.adapters.model.endpoint import DOWN_SECONDS

            time.sleep(max(0, self._outage_at + DOWN_SECONDS - time.monotonic()))

    def _ask(self, context: Context, *, again: bool) -> Extraction:
        extraction = self.answerer.extractor(self.fixture, 1 + self._retries if again else 1)(context)
        self._outage_at = time.monotonic() if extraction.failure == "endpoint" else None
        return extraction


class FixtureDialogue(Dialogue):
    """Its memory is worked out from its turns, so any of them can be extracted again, or taken back."""

    def __init__(self, store: TurnStore, ontology: Ontology, answerer: Answerer) -> None:
        """It goes on from the fixture's `earlier`, or else from its household's earlier lines in its set."""
        super().__init__(ontology, answerer)
        self.store, fixture = store, store.fixture
        self.earlier = fixture.earlier or memory_before(fixture, earlier_lines(fixture, ontology), ontology)
        self._followed: tuple[Turn, ...] = ()
        self._state = self._begin()

    @property
    def fixture(self) -> Fixture:
        return self.store.fixture

    def add_turn(self, turn: Turn) -> None:
        self.store.add_turn(turn)

    def memory(self) -> Memory:
        return self._after(len(self.turns)).memory()

    def whole_memory(self) -> Memory:
        if self.fixture.household is None and self.earlier is None:
            return self.memory()
        return replace(self._after(len(self.turns)).store.memory(), household=self.fixture.household)

    @property
    def speaker(self) -> str:
        return self._after(len(self.turns)).speaker

    def snapshot(self) -> Snapshot:
        return self._after(len(self.turns)).store.snapshot()

    def extract(self, index: int, *, again: bool = False) -> Extraction:
        conversation, turn = self._after(index), self.turns[index]
        (extraction,) = filter(None, play(conversation, [turn], partial(self._ask, again=again)))
        self._followed += (replace(turn, recorded=extraction.result),)
        self.last_warnings = conversation.last_warnings
        if result := extraction.result:
            self._keep(index, result)
        return extraction

    def _speaker_called(self, name: str) -> str | None:
        return speaker_called(self._after(len(self.turns)).store, name)

    def _after(self, count: int) -> Consolidator:
        """The state after that many turns. It starts afresh only if an earlier one has changed."""
        wanted = self.turns[:count]
        if wanted[: len(self._followed)] != self._followed:
            self._state, self._followed = self._begin(), ()
        for turn in wanted[len(self._followed) :]:
            self._state.add(turn, turn.recorded)
        self._followed = wanted
        return self._state

    def _keep(self, index: int, result: Result) -> None:
        fixture = self.store.fixture
        spoken = [at for at, turn in enumerate(fixture.turns) if turn.by_user]
        others_stay = any(fixture.turns[at].recorded for at in spoken if at != index)
        models = fixture.model.split(" + ") if others_stay and fixture.model else []
        results = [result if at == index else None for at in spoken]
        self.store.set_recorded(results, " + ".join(dict.fromkeys([*models, self.answerer.name])))

    def _begin(self) -> Consolidator:
        return begun(replace(self.fixture, earlier=self.earlier), self.ontology)

"""A conversation of a household that is kept in a file."""

from dataclasses import replace
from datetime import date

from ftest.core.consolidation.at_home import speaker_called
from ftest.core.consolidation.consolidator import Consolidator, Resumed
from ftest.core.consolidation.erasure import ERASED
from ftest.core.errors import InputError
from ftest.core.recall.questions import with_names_to_ask
from ftest.core.records.extraction import Extraction
from ftest.core.records.facts import USER, Result
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Memory, Snapshot
from ftest.runner.dialogue import Dialogue
from ftest.runner.kept_memory import KeptMemory
from ftest.runner.missed_retractions import keep_missed, missed_retractions
from ftest.runner.sources import Answerer


class HouseholdDialogue(Dialogue):
    """It takes the steps of `play`, each in a transaction of its own, with the model's call between them."""

    def __init__(self, home: KeptMemory, answerer: Answerer, today: date, name: str = "") -> None:
        """With a `name`, it goes on with a stored conversation. A new one gets its name at its first turn."""
        super().__init__(home.ontology, replace(answerer, close=lambda: None))  # the household hangs up
        self._home, self._today = home, today
        self._fixture = Fixture(name, (), path=home.file.path, today=today, household=home.name)
        self._generation: int | None = None  # the household's, when the turns and the state were last right
        self._state: Consolidator | None = None
        self._followed = 0  # turns, by the state
        self._erasures_before = len(home.erasures)

    @property
    def fixture(self) -> Fixture:
        if self._generation != self._home.generation:
            with self._home.reading():
                self._catch_up()
        return self._fixture

    def add_turn(self, turn: Turn) -> None:
        with self._home.writing() as store:
            self._catch_up()
            name = self._fixture.name
            if not name:
                name = self._home.file.add_conversation(self._today)
                store.conversations.append(name)
            erasures = () if turn.by_user else self._home.erasures[self._erasures_before :]
            if any(erasure.is_in(turn.text) for erasure in erasures):
                turn = Turn(turn.speaker, ERASED)
            self._home.file.put_turn(name, len(self._fixture.turns), turn)
        self._fixture = replace(self._fixture, name=name, turns=(*self._fixture.turns, turn))

    def extract(self, index: int, *, again: bool = False) -> Extraction:
        turn, self.last_warnings = self._fixture.turns[index], []
        if again and self.turns[index].text == ERASED:
            return Extraction(Result())
        turn = replace(turn, recorded=None)
        while True:
            with self._home.writing():
                state = self._after(index)
                context = state.context(turn)
            extraction = self._ask(context, again=again)
            if extraction.result is None:
                return extraction
            with self._home.writing():
                # After an erasure elsewhere, the answer may rest on what is gone, and is asked for again.
                if self._generation == self._home.generation:
                    self._take_in(state, index, replace(turn, recorded=extraction.result))
                    return extraction

    def begin_retry(self) -> int:
        if self.turns and not self.unextracted:
            raise InputError(
                "no turn has failed, and a household keeps what it has stored: say what is wrong"
            )
        return super().begin_retry()

    def memory(self) -> Memory:
        whole, name = self._home.memory(), self._fixture.name
        facts = tuple(replace(fact, superseded_by=None) for fact in whole.facts if fact.conversation == name)
        questions = tuple(asked for asked in whole.questions if asked.conversation == name)
        keys = {end for fact in facts for end in fact.ends}
        keys.update(split_gap(asked.followup.gap)[0] for asked in questions)
        keys.update(key for key, conversation in whole.met_in.items() if conversation == name)
        entities = tuple(entity for entity in whole.entities if entity.handle in keys)
        return Memory(name, whole.path, entities=entities, facts=facts, questions=questions)

    def whole_memory(self) -> Memory:
        return self._home.memory()

    @property
    def speaker(self) -> str:
        with self._home.reading() as store:
            return store.roster.final(
                self._home.file.speaker_before(self._fixture.name, len(self._fixture.turns)) or USER
            )

    def _speaker_called(self, name: str) -> str | None:
        with self._home.reading() as store:
            return speaker_called(store, name)

    def _with_all_questions(self) -> Memory:
        return with_names_to_ask(self.whole_memory(), self.ontology)

    def snapshot(self) -> Snapshot:
        with self._home.reading() as store:
            return store.snapshot()

    def _catch_up(self) -> None:
        """After an erasure or a failure, the file knows better."""
        if self._generation != self._home.generation:
            self._generation, self._state = self._home.generation, None
            self._read_turns()

    def _read_turns(self) -> None:
        if self._fixture.name:
            self._fixture = replace(
                self._home.file.conversation(self._fixture.name), household=self._home.name
            )

    def _after(self, count: int) -> Consolidator:
        """The state after that many turns."""
        self._catch_up()
        name, turns = self._fixture.name, self._fixture.turns
        if self._state is None or self._followed > count:
            self._followed = max((index + 1 for index in range(count) if turns[index].recorded), default=0)
            speaker = self._home.file.speaker_before(name, self._followed) or USER
            resumed = Resumed(turns[: self._followed], speaker)
            self._state = Consolidator(
                self.ontology, name, self._fixture.path, self._today, self._home.store, resumes=resumed
            )
        for turn in turns[self._followed : count]:
            self._state.add(turn)  # the assistant's, or one that failed
        self._followed = count
        return self._state

    def _take_in(self, state: Consolidator, index: int, turn: Turn) -> None:
        file, name, turns = self._home.file, self._fixture.name, self._fixture.turns
        later, missed = file.answered_since(name, index), missed_retractions(file)
        state.add(replace(turn, recorded=None), turn.recorded, said_before=later, missed=missed)
        self._followed, self.last_warnings = index + 1, state.last_warnings
        if state.last_erasure:
            turn = Turn("user", ERASED, Result(), name=turn.name)
        file.put_turn(name, index, turn)
        file.note_answer(name, index, state.speaker, self.answerer.name)
        if missed := missed + state.store.facts.missed:
            keep_missed(file, state.store, missed, state.last_erasure)
        self._fixture = replace(
            self._fixture, turns=(*turns[:index], turn, *turns[index + 1 :]), model=self.answerer.name
        )
        if state.last_erasure:
            self.last_warnings = state.last_warnings + self._home.erase_words(state.last_erasure, name, index)
            self._generation = self._home.generation  # its own state has seen to it
            self._read_turns()


def retry_unfinished(home: KeptMemory, answerer: Answerer) -> list[Extraction]:
    """Extract each conversation again from its first turn that has no answer. Gives the failures.

    It stops at an outage, which is then the last of them.
    """
    with home.reading():
        unfinished = list(map(home.file.conversation, home.file.unfinished()))
    failures = []
    for stored in unfinished:
        dialogue = HouseholdDialogue(home, answerer, stored.today or date.min, stored.name)
        first = dialogue.begin_retry() if dialogue.unextracted else len(dialogue.turns)
        for index, turn in list(enumerate(dialogue.turns))[first:]:
            if turn.by_user and (extraction := dialogue.extract(index, again=True)).failure:
                failures.append(extraction)
                if extraction.failure == "endpoint":
                    return failures
    return failures

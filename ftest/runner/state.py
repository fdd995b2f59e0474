"""A conversation taken forward one turn at a time, by `record` and by `run` alike."""

from datetime import date

from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.records.extraction import Context
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Turn
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology


class ConversationState:
    def __init__(self, ontology: Ontology, name: str = "", path: str = "", today: date | None = None) -> None:
        self._ontology = ontology
        self._today = today
        self._history: list[Turn] = []
        self._consolidator = Consolidator(ontology, name, path, today)

    def begin_next(self, name: str, path: str, today: date | None, *, shared_handles: bool) -> None:
        """Go on to the same speaker's next conversation, keeping the known entities but not the talk."""
        self._today, self._history = today, []
        self._consolidator.begin_next(name, path, today, shared_handles=shared_handles)

    def context(self, text: str) -> Context:
        """What an extractor may know when the user says this next."""
        known, gaps = self._consolidator.known(), self._consolidator.gaps()
        return Context(text, tuple(self._history), known, self._today, self._ontology, gaps)

    def add(self, turn: Turn, result: Result | None = None) -> None:
        self._history.append(Turn(turn.speaker, turn.text))
        if turn.by_user:
            self._consolidator.add(result, turn.text)

    def memory(self) -> Memory:
        return self._consolidator.memory()

    def shared_memory(self) -> Memory:
        return self._consolidator.shared_memory()

    @property
    def warnings(self) -> list[str]:
        return self._consolidator.warnings

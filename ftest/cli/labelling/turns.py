"""A user turn, shown with what the assistant said just before it."""

from ftest.cli.output import to_stderr
from ftest.core.records.fixture import Fixture


class TurnDisplay:
    """User turns are numbered from 1."""

    def __init__(self, fixture: Fixture) -> None:
        self._fixture = fixture
        self._spoken = [index for index, turn in enumerate(fixture.turns) if turn.by_user]
        self.last = len(self._spoken)

    def index(self, number: int) -> int:
        """Among all turns."""
        return self._spoken[number - 1]

    def show(self, number: int) -> None:
        start = self.index(number - 1) + 1 if number > 1 else 0
        to_stderr("")
        to_stderr(f"--- {self._fixture.name}, turn {number} of {self.last} ---")
        for turn in self._fixture.turns[start : self.index(number) + 1]:
            to_stderr(f"{'>' if turn.speaker == 'user' else 'a:'} {turn.text}")

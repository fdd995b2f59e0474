"""The editing session that `label`, `review` and `/gold` share: one loop, one undo, one way to save."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, Literal, Protocol, TypeVar

from ftest.adapters.files.fixture_store import FileChanged
from ftest.adapters.files.open_fixture import OpenFixture, Unfit
from ftest.core.records.fixture import GOLD, REMEMBERED, Block, Fixture, Labels

BLOCKS = (GOLD, REMEMBERED)

Wish = Literal["go on", "undo", "quit"]
Ending = Literal["finished", "left", "back"]

_Position = TypeVar("_Position")


class Interview(Protocol):
    """The side of a session that talks to the user."""

    def advance(self) -> bool:
        """Does whatever needs no asking. False if nothing is left to ask."""

    def ask(self) -> Wish:
        """Asks one question and carries out the answer. Raises EOFError if the input has ended."""

    def tell(self, message: str) -> None: ...

    def refuse(self, reason: str) -> None:
        """The last answer will not do."""


class EditingSession(Generic[_Position]):
    """Edits some fixtures' gold and `remembered`. Each answer is on disk at once, and can be undone.

    `position` is whatever a task needs to know of where its work stands. The task replaces it and never
    changes it in place, so that an undo can put the earlier one back along with the earlier gold.
    """

    def __init__(
        self,
        fixtures: Sequence[Fixture],
        position: _Position,
        open_file: Callable[[Fixture], OpenFixture],
    ) -> None:
        self.fixtures = tuple(fixtures)  # as they were last saved
        self.position, self.open_file = position, open_file
        self._history: list[tuple[tuple[Fixture, ...], _Position]] = []  # before each decision

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def run(self, interview: Interview, *, may_go_back: bool = False) -> Ending:
        """Asks until nothing is left or the user leaves. An answer that gold cannot hold changes nothing.

        With `may_go_back`, an undo with nothing left to undo ends it, so that the caller can take it up.
        """
        while interview.advance():
            before = (self.fixtures, self.position)
            try:
                wish = interview.ask()
            except EOFError:
                return "left"
            except Unfit as error:
                self._restore(*before)
                interview.refuse(f"gold cannot hold this: {error.faults[0]}")
                continue
            if wish == "quit":
                return "left"
            if wish == "undo" and may_go_back and not self.can_undo:
                return "back"
            if wish == "undo":
                self.undo(interview)
            elif (self.fixtures, self.position) != before:
                self._history.append(before)
        return "finished"

    def undo(self, interview: Interview) -> None:
        """Takes back the last decision, on disk too."""
        if self.can_undo:
            self._restore(*self._history.pop())
            interview.tell("undone")
        else:
            interview.tell("nothing to undo")

    def save(self, index: int, block: Block, labels: Labels) -> None:
        """Writes the labels of one of `fixtures`.

        Raises Unfit if `ftest check` would refuse them, and FileChanged if the fixture that `open_file`
        gives has other turns or labels than were last seen.
        """
        known = self.fixtures[index]
        file = self.open_file(known)
        if file.fixture.turns != known.turns or block.of(file.fixture) != block.of(known):
            raise FileChanged(known.place)
        file.set_gold(labels.gold, labels.labelling, block)
        fixtures = list(self.fixtures)
        if file.fixture.path != known.path:  # work goes on in a copy, for all of that file's fixtures
            for other, fixture in enumerate(fixtures):
                if fixture.path == known.path:
                    fixtures[other] = replace(fixture, path=file.fixture.path)
        fixtures[index] = file.fixture
        self.fixtures = tuple(fixtures)

    def _restore(self, fixtures: Sequence[Fixture], position: _Position) -> None:
        for index, earlier in enumerate(fixtures):
            for block in BLOCKS:
                if block.of(earlier) != block.of(self.fixtures[index]):
                    self.save(index, block, block.of(earlier))
        self.position = position

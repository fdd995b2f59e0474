"""A fixture that is being recorded or labelled. Every change is checked, then on disk at once."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ftest.adapters.files import fixture_edit, jsonc
from ftest.adapters.files.atomic import write_copy
from ftest.adapters.files.fixture_store import FileChanged, changing
from ftest.adapters.files.fixtures import (
    fixture_slice,
    read_fixture,
)
from ftest.adapters.files.lock import locked
from ftest.adapters.files.text import FileText, filled_lines, is_json_lines, read_bytes, read_text
from ftest.core.errors import InputError, Warn
from ftest.core.printable import printable
from ftest.core.records.facts import Result
from ftest.core.records.fixture import GOLD, Block, Fixture, Gold, Labelling, Labels, Turn
from ftest.core.records.ontology import Ontology

_Edit = Callable[[str, Fixture], str]
"""From a fixture's own text, and what that holds, to its new text."""


class Unfit(InputError):
    """A change that `ftest check` would refuse. Its faults are causes, without file or line."""


@dataclass(frozen=True)
class _Version:
    """A whole file, where one fixture stands in it, and what is read there."""

    file: FileText
    where: slice
    fixture: Fixture

    @classmethod
    def read(cls, file: FileText, path: str, line: int | None, ontology: Ontology) -> "_Version":
        where = fixture_slice(file.text, path, line)
        return cls(file, where, read_fixture(file.text[where], path, line, ontology, unfinished=True))

    @property
    def own_text(self) -> str:
        return self.file.text[self.where]

    def edited(self, edit: _Edit, ontology: Ontology) -> "_Version":
        """Raises Unfit if the new text is no sound fixture."""
        text, path = edit(self.own_text, self.fixture), self.fixture.path
        if text == self.own_text:
            return self
        try:
            fixture = read_fixture(text, path, self.fixture.line, ontology, unfinished=True)
        except InputError as error:
            causes = [fault.removeprefix(printable(path)).partition(": ")[2] for fault in error.faults]
            raise Unfit(*causes) from None
        above, below = self.file.text[: self.where.start], self.file.text[self.where.stop :]
        where = slice(len(above), len(above) + len(text))
        return _Version(replace(self.file, text=above + text + below), where, fixture)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until the file and our idea of it agree again."""
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)


class OpenFixture:
    """One fixture of a file. A change that `ftest check` would refuse raises Unfit, and changes nothing.

    Edits that others make to the file are taken in, unless they touch the turns or the gold in hand.
    Then, or if the file can no longer be written, work goes on in a copy and `warn` says where.
    """

    def __init__(
        self, path: str, line: int | None, ontology: Ontology, warn: Warn, text: FileText | None = None
    ):
        """With `text`, the file is not touched until the first change, which gives it that text."""
        self._ontology, self._warn = ontology, warn
        self._version = _Version.read(text or read_text(path), path, line, ontology)
        self._unwritten = text is not None
        # For taking back every turn of a new fixture: how it began, and what its file held before.
        self._first = self._version if text else None
        self._displaced = _bytes_of(path) if text else None
        self._is_added = False  # to a set, after whatever lines it has by the first change

    @classmethod
    def new(
        cls, path: str, about: dict[str, str], ontology: Ontology, warn: Warn, *, add: bool
    ) -> "OpenFixture":
        """A fixture with no turns yet. With `add` it goes on a line after those of a JSON Lines file."""
        if not is_json_lines(path):
            lines = "".join(f"  {jsonc.dumps(key)}: {jsonc.dumps(value)},\n" for key, value in about.items())
            return cls(path, None, ontology, warn, FileText(f'{{\n{lines}  "turns": []\n}}\n'))
        with locked(path):
            file, line = _with_line(
                _set_at(path) if add else FileText(""), jsonc.dumps({**about, "turns": []})
            )
            new = cls(path, line, ontology, warn, file)
        new._is_added = add
        return new

    @classmethod
    def for_more_turns(cls, path: str, line: int | None, ontology: Ontology, warn: Warn) -> "OpenFixture":
        """A fixture that exists. A flat row is refused."""
        file = cls(path, line, ontology, warn)
        if file.is_row:
            raise InputError(f"{file.fixture.place}: a flat row holds one turn, and cannot take more")
        return file

    @property
    def fixture(self) -> Fixture:
        """As it was last read or written. Its path is the copy's, once work goes on in one."""
        return self._version.fixture

    @property
    def is_row(self) -> bool:
        return fixture_edit.is_flat_row(self._version.own_text)

    def add_turn(self, turn: Turn) -> None:
        self._change(lambda text, _: fixture_edit.with_turns_added(text, [turn]))

    def remove_last_turn(self) -> None:
        """With every turn of a new fixture undone, its file is as before: absent, or what was replaced."""
        with changing(self.fixture.path) as write:
            self._change(lambda text, _: fixture_edit.without_last_turn(text))
            if self._first and not self.fixture.turns:
                write(self._displaced)
                self._version, self._unwritten = self._first, True

    def set_recorded(self, results: Sequence[Result | None], model: str) -> None:
        """One for each user turn; None keeps the old."""
        self._change(lambda text, fixture: fixture_edit.with_recorded(text, fixture, results, model))

    def set_gold(self, gold: Gold | None, labelling: Labelling | None, block: Block = GOLD) -> None:
        """None takes either out of the file."""
        new = Labels(gold, labelling)
        self._change(
            lambda text, fixture: fixture_edit.with_labels(text, block, block.of(fixture), new), block
        )

    @_uninterrupted()
    def catch_up(self, further: Fixture) -> None:
        """Takes over the turns, answers and `earlier` of one that goes on from it. It never makes a copy."""
        self._write(
            lambda text, saved: fixture_edit.with_ontology(_caught_up(text, saved, further), self._ontology)
        )

    @_uninterrupted()
    def _change(self, edit: _Edit, block: Block | None = None) -> None:
        """`block` is the gold that the edit replaces, if it does."""
        try:
            self._write(edit, block)
        except Unfit:
            raise
        except InputError as error:
            self._go_on_in_a_copy(self._version.edited(edit, self._ontology), error)

    def _write(self, edit: _Edit, block: Block | None = None) -> None:
        with changing(self.fixture.path) as write:
            if self._unwritten and self._is_added:
                self._move_to_the_end()
            before = self._on_disk(block)
            after = before.edited(edit, self._ontology)
            if self._unwritten or after is not before:
                write(after.file.encoded())
        if before is not self._version:  # putting the old file back would now lose somebody's edit
            self._first = None
        self._version, self._unwritten = after, False

    def _move_to_the_end(self) -> None:
        """Others may have added lines to the set since this one was begun."""
        path = self.fixture.path
        if (present := _bytes_of(path)) != self._displaced:
            file, line = _with_line(_set_at(path), self._version.own_text)
            self._version = self._first = _Version.read(file, path, line, self._ontology)
            self._displaced = present

    def _on_disk(self, block: Block | None) -> _Version:
        """With others' edits. Raises FileChanged if they touched the turns, or this block of gold."""
        known = self.fixture
        if self._unwritten:
            if _bytes_of(known.path) != self._displaced:
                raise FileChanged(known.path)
            return self._version
        file = read_text(known.path)
        if file == self._version.file:
            return self._version
        version = _Version.read(file, known.path, known.line, self._ontology)
        if version.fixture.turns != known.turns or (block and block.of(version.fixture) != block.of(known)):
            raise FileChanged(known.place)
        return version

    def _go_on_in_a_copy(self, version: _Version, reason: InputError) -> None:
        try:
            path = write_copy(self.fixture.path, version.file.encoded())
        except InputError:
            raise reason from None
        self._warn(f"{reason.faults[0]}; going on in {path}")
        self._version = replace(version, fixture=replace(version.fixture, path=path))
        self._first, self._unwritten = None, False


def _caught_up(text: str, saved: Fixture, further: Fixture) -> str:
    turns, model = further.turns, further.model or ""
    if not saved.household or further.earlier != saved.earlier:
        text = fixture_edit.with_household(text, further.household, further.earlier)
    added = [Turn(turn.speaker, turn.text, name=turn.name) for turn in turns[len(saved.turns) :]]
    if added:
        text = fixture_edit.with_turns_added(text, added)
        saved = replace(saved, turns=(*saved.turns, *added))
    results = []
    for old, new in zip(saved.turns, turns, strict=False):
        if old.by_user:
            results.append(None if new.recorded == old.recorded else new.recorded)
    return fixture_edit.with_recorded(text, saved, results, model) if any(results) else text


def _set_at(path: str) -> FileText:
    return read_text(path) if has_contents(path) else FileText("")


def _with_line(file: FileText, row: str) -> tuple[FileText, int]:
    """The set with one more line, and that line's number."""
    text = file.with_last_line_ended().text + row + file.newline
    return replace(file, text=text), max(number for number, _, _ in filled_lines(text))


def has_contents(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _bytes_of(path: str) -> bytes | None:
    return read_bytes(path) if os.path.isfile(path) else None

"""A fixture that is being recorded or labelled. Every change is checked, then on disk at once."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ftest.adapters.files import fixture_edit, jsonc
from ftest.adapters.files.atomic import write_atomically, write_copy
from ftest.adapters.files.fixture_edit import FileChanged
from ftest.adapters.files.fixture_text import FixtureText, Unfit
from ftest.adapters.files.text import LINE_END, FileText, filled_lines, is_json_lines, read_bytes, read_text
from ftest.core.errors import InputError
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Gold, Turn
from ftest.core.records.ontology import Ontology

__all__ = ["OpenFixture", "Unfit", "Warn"]

Warn = Callable[[str], None]

_Change = Callable[[FixtureText], FixtureText]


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
    """Edits that others make to the file are taken in, unless they touch the turns or the gold in hand.

    Then, or if the file can no longer be written, work goes on in a copy and `warn` says where.
    """

    def __init__(
        self, path: str, line: int | None, ontology: Ontology, warn: Warn, text: FileText | None = None
    ):
        """With `text`, the file is not touched until the first change, which gives it that text."""
        self._warn = warn
        self._state = FixtureText.within(text or read_text(path), path, line, ontology)
        self._first = self._state if text else None
        self._unwritten = text is not None
        self._displaced = _bytes_of(path) if text else None

    @classmethod
    def new(
        cls, path: str, about: dict[str, str], ontology: Ontology, warn: Warn, *, add: bool
    ) -> "OpenFixture":
        """A fixture with no turns yet. With `add` it goes on a line after those of a JSON Lines file."""
        if not is_json_lines(path):
            lines = "".join(f"  {jsonc.dumps(key)}: {jsonc.dumps(value)},\n" for key, value in about.items())
            return cls(path, None, ontology, warn, FileText(f'{{\n{lines}  "turns": []\n}}\n'))
        file = read_text(path) if add else FileText("")
        newline = found[0] if (found := LINE_END.search(file.text)) else "\n"
        above = file.text + newline * (file.text[-1:] not in "\r\n")
        text = above + jsonc.dumps({**about, "turns": []}) + newline
        return cls(
            path, max(line[0] for line in filled_lines(text)), ontology, warn, replace(file, text=text)
        )

    @property
    def fixture(self) -> Fixture:
        return self._state.fixture

    @property
    def is_row(self) -> bool:
        return self._state.is_row

    def add_turn(self, turn: Turn) -> None:
        self._change(lambda text: text.with_turn(turn))

    def remove_last_turn(self) -> None:
        self._change(FixtureText.without_last_turn)
        if self._first and not self.fixture.turns:
            self._put_back(self._first)

    def set_recorded(self, results: Sequence[Result | None], model: str) -> None:
        self._change(lambda text: text.with_recorded(results, model))

    def set_gold(self, gold: Gold | None, origin: str | None) -> None:
        self._change(lambda text: text.with_gold(gold, origin), of_gold=True)

    @_uninterrupted()
    def catch_up(self, turns: Sequence[Turn], model: str) -> None:
        """Gives it these turns, which begin with its own, and their `recorded`. It never makes a copy."""
        self._write(lambda text: _caught_up(text, turns, model), of_gold=False)

    @_uninterrupted()
    def _change(self, change: _Change, *, of_gold: bool = False) -> None:
        try:
            self._write(change, of_gold)
        except Unfit:
            raise
        except InputError as error:
            self._go_on_in_a_copy(change(self._state), error)

    def _write(self, change: _Change, of_gold: bool) -> None:
        before = self._current(of_gold)
        after = change(before)
        if self._unwritten:
            write_atomically(self.fixture.path, after.file.encoded())
        else:
            fixture_edit.rewrite(self.fixture.path, before.file, after.file.text)
        self._state, self._unwritten = after, False

    def _current(self, of_gold: bool) -> FixtureText:
        known = self.fixture
        if self._unwritten:
            if _bytes_of(known.path) != self._displaced:
                raise FileChanged(known.path)
            return self._state
        file = read_text(known.path)
        if file == self._state.file:
            return self._state
        self._first = None
        if state := self._state.in_file(file, same_gold=of_gold):
            return state
        raise FileChanged(known.place)

    def _go_on_in_a_copy(self, state: FixtureText, reason: InputError) -> None:
        try:
            path = write_copy(self.fixture.path, state.file.encoded())
        except InputError:
            raise reason from None
        self._warn(f"{reason.faults[0]}; going on in {path}")
        self._state = replace(state, fixture=replace(state.fixture, path=path))
        self._first, self._unwritten = None, False

    def _put_back(self, first: FixtureText) -> None:
        """With every turn undone, the file is as it was before: absent, or the one that -force replaced."""
        if self._displaced is None:
            Path(os.path.realpath(self.fixture.path)).unlink()
        else:
            write_atomically(self.fixture.path, self._displaced)
        self._state, self._unwritten = first, True


def _caught_up(text: FixtureText, turns: Sequence[Turn], model: str) -> FixtureText:
    had = text.fixture.turns
    pairs = ((old, new) for old, new in zip(had, turns, strict=False) if old.by_user)
    results = [None if old.recorded == new.recorded else new.recorded for old, new in pairs]
    if any(results):
        text = text.with_recorded(results, model)
    spoken = len(results)
    for turn in turns[len(had) :]:
        text = text.with_turn(turn)
        spoken += turn.by_user
        if turn.recorded:
            text = text.with_recorded([*[None] * (spoken - 1), turn.recorded], model)
    return text


def _bytes_of(path: str) -> bytes | None:
    return read_bytes(path) if os.path.isfile(path) else None

"""A fixture that is being recorded or labelled. Every change is checked, then on disk at once."""

import os
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ftest.adapters.files import fixture_edit, gold_edit, jsonc
from ftest.adapters.files.atomic import write_atomically
from ftest.adapters.files.fixture_edit import FileChanged
from ftest.adapters.files.fixtures import json_lines, read_fixture
from ftest.adapters.files.jsonc_edit import Editor
from ftest.adapters.files.text import LINE_END, FileText, filled_lines, is_json_lines, read_bytes, read_text
from ftest.core.errors import InputError
from ftest.core.printable import printable
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Gold, Turn
from ftest.core.records.ontology import Ontology

Warn = Callable[[str], None]

_Change = Callable[[Editor, Fixture], None]


class Unfit(InputError):
    """A change that `ftest check` would refuse. Its faults are causes, without file or line."""


@dataclass(frozen=True)
class _State:
    file: FileText
    start: int
    visible: str  # the fixture's own text; in JSON Lines, with block comments blanked
    fixture: Fixture


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until the file and our idea of it agree again."""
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
        self._ontology, self._warn = ontology, warn
        self._state = self._read(text or read_text(path), path, line)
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
        return Editor(self._state.visible).root.get("turns") is None

    def add_turn(self, turn: Turn) -> None:
        self._change(lambda editor, _: fixture_edit.append_turn(editor, turn))

    def remove_last_turn(self) -> None:
        self._change(lambda editor, _: fixture_edit.remove_last_turn(editor))
        if self._first and not self.fixture.turns:
            self._put_back(self._first)

    def set_recorded(self, results: Sequence[Result | None], model: str) -> None:
        self._change(lambda editor, fixture: fixture_edit.put_recorded(editor, fixture, results, model))

    def set_gold(self, gold: Gold | None, origin: str | None) -> None:
        steps = (gold_edit.expect_steps if self.is_row else gold_edit.gold_steps)(self.fixture.gold, gold)

        def put_origin(editor: Editor, fixture: Fixture) -> None:
            if fixture.origin != origin:
                gold_edit.put_or_remove(editor, (), "origin", origin, before="turns")

        self._change(put_origin, *map(_ignoring_fixture, steps), of_gold=True)

    @_uninterrupted()
    def _change(self, *changes: _Change, of_gold: bool = False) -> None:
        try:
            before = self._current(of_gold)
            after = self._changed(before, changes)
            if self._unwritten:
                write_atomically(self.fixture.path, after.file.encoded())
            else:
                fixture_edit.rewrite(self.fixture.path, before.file, after.file.text)
        except Unfit:
            raise
        except InputError as error:
            after = self._copy(self._changed(self._state, changes), error)
        self._state, self._unwritten = after, False

    def _current(self, of_gold: bool) -> _State:
        known = self.fixture
        if self._unwritten:
            if _bytes_of(known.path) != self._displaced:
                raise FileChanged(known.path)
            return self._state
        file = read_text(known.path)
        if file == self._state.file:
            return self._state
        state, self._first = self._read(file, known.path, known.line), None
        if state.fixture.turns != known.turns or (of_gold and state.fixture.gold != known.gold):
            raise FileChanged(known.place)
        return state

    def _changed(self, state: _State, changes: Sequence[_Change]) -> _State:
        file, fixture = state.file, state.fixture
        start, visible = state.start, state.visible
        for change in changes:
            end = start + len(visible)
            editor = Editor(file.text[start:end], visible)
            change(editor, fixture)
            file = replace(file, text=file.text[:start] + editor.text() + file.text[end:])
            start, visible = _find(file, fixture.line)
        try:
            return self._read(file, fixture.path, fixture.line)
        except InputError as error:
            raise Unfit(
                *(fault[len(printable(fixture.path)) :].partition(": ")[2] for fault in error.faults)
            ) from None

    def _read(self, file: FileText, path: str, line: int | None) -> _State:
        start, visible = _find(file, line)
        return _State(
            file, start, visible, read_fixture(visible, path, line, self._ontology, unfinished=True)
        )

    def _copy(self, state: _State, reason: InputError) -> _State:
        for path in _copies(Path(self.fixture.path)):
            with suppress(InputError):
                write_atomically(path, state.file.encoded())
                self._warn(f"{reason.faults[0]}; going on in {path}")
                self._first = None
                return replace(state, fixture=replace(state.fixture, path=path))
        raise reason

    def _put_back(self, first: _State) -> None:
        """With every turn undone, the file is as it was before: absent, or the one that -force replaced."""
        if self._displaced is None:
            Path(os.path.realpath(self.fixture.path)).unlink()
        else:
            write_atomically(self.fixture.path, self._displaced)
        self._state, self._unwritten = first, True


def _ignoring_fixture(step: Callable[[Editor], None]) -> _Change:
    return lambda editor, _: step(editor)


def _find(file: FileText, line: int | None) -> tuple[int, str]:
    rows = ((at, row) for number, at, row in json_lines(file.text) if number == line)
    return (0, file.text) if line is None else next(rows, (0, ""))


def _bytes_of(path: str) -> bytes | None:
    return read_bytes(path) if os.path.isfile(path) else None


def _copies(path: Path) -> Iterator[str]:
    """A free name beside the file, then one in the folder for temporary files."""
    names = (path.with_stem(f"{path.stem}-copy{number or ''}") for number in range(1000))
    yield str(next(name for name in names if not os.path.lexists(name)))
    with suppress(OSError):
        yield os.path.join(tempfile.mkdtemp(prefix="ftest-"), path.name)

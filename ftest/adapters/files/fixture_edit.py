"""Edits to fixture files in place. Comments, gold, encoding and line endings stay as they were."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ftest.adapters.files import jsonc
from ftest.adapters.files.atomic import locked, write_atomically
from ftest.adapters.files.faults import member
from ftest.adapters.files.fields import any_as_text, plain_word
from ftest.adapters.files.fixtures import json_lines
from ftest.adapters.files.jsonc_edit import Editor
from ftest.adapters.files.jsonc_spans import Span
from ftest.adapters.files.text import FileText, read_text
from ftest.core.errors import InputError
from ftest.core.records.facts import Result, result_json
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.results.signature import paired, same_turns

Update = tuple[Fixture, Sequence[Result | None]]


class FileChanged(InputError):
    def __init__(self, place: str) -> None:
        super().__init__(f"{place}: changed since it was read, so it was left as it is")


def update_recorded(updates: Sequence[Update], model: str) -> None:
    """Rewrite `recorded` from one Result per user turn; None keeps the old.

    A fixture whose turns have been edited meanwhile is left alone, and named in an InputError once all
    the others are written.
    """
    by_file: dict[str, dict[int | None, Update]] = defaultdict(dict)
    for fixture, results in updates:
        if any(result is not None for result in results):
            by_file[fixture.path].setdefault(fixture.line, (fixture, results))
    faults: list[str] = []
    for path, by_line in by_file.items():
        try:
            with locked(path):
                faults += _update_file(path, by_line, model)
        except InputError as error:
            faults += error.faults
    if faults:
        raise InputError(*faults)


def _update_file(path: str, updates: dict[int | None, Update], model: str) -> list[str]:
    file = read_text(path)
    rows = [(None, 0, file.text)] if None in updates else json_lines(file.text)
    places: dict[int | None, tuple[int, str]] = {line: (start, row) for line, start, row in rows}
    lines = _present_lines(
        [fixture for fixture, _ in updates.values()], {line: row for line, (_, row) in places.items()}
    )
    faults = [
        fault
        for old, (fixture, _) in updates.items()
        if old not in lines
        for fault in FileChanged(fixture.place).faults
    ]
    pieces: list[str] = []
    done = 0
    for old, line in sorted(lines.items(), key=lambda pair: pair[1] or 0):
        (fixture, results), (start, visible) = updates[old], places[line]
        editor = Editor(file.text[start : start + len(visible)], visible)
        put_recorded(editor, fixture, results, model)
        pieces += [file.text[done:start], editor.text()]
        done = start + len(visible)
    if (text := "".join([*pieces, file.text[done:]])) != file.text:
        write_atomically(path, replace(file, text=text).encoded())
    return faults


def _present_lines(
    fixtures: Sequence[Fixture], rows: Mapping[int | None, str]
) -> dict[int | None, int | None]:
    """Each fixture's line now, by its line then: lines may have been added or removed above it."""
    now = {line: _as_it_stands(row, line) for line, row in rows.items()}
    if all(one.line in now and same_turns(one, now[one.line]) for one in fixtures):
        return {one.line: one.line for one in fixtures}
    standing = list(now.values())
    pairs = paired([replace(one, today=None) for one in fixtures], standing)
    return {fixtures[then].line: standing[at].line for then, at in pairs.items()}


def rewrite(path: str, file: FileText, text: str) -> FileText:
    """Give a file new text, unless it no longer holds what was read from it."""
    new = replace(file, text=text)
    if new != file:
        with locked(path):
            if read_text(path) != file:
                raise FileChanged(path)
            write_atomically(path, new.encoded())
    return new


def put_recorded(editor: Editor, fixture: Fixture, results: Sequence[Result | None], model: str) -> None:
    turns = editor.root.get("turns")
    spans = turns.members if turns else [editor.root]
    spoken = [(span, turn) for span, turn in zip(spans, fixture.turns, strict=True) if turn.by_user]
    if fixture.model != model:
        editor.put(editor.root, "model", model, before="turns")
    for (span, turn), result in zip(spoken, results, strict=False):
        if result is not None and result != turn.recorded:
            editor.put(span, "recorded", result_json(result))


def append_turn(editor: Editor, turn: Turn) -> None:
    editor.append(_turns(editor), {"speaker": turn.speaker, "text": turn.text})


def remove_last_turn(editor: Editor) -> None:
    turns = _turns(editor)
    editor.remove(turns, len(turns.members) - 1)


def _turns(editor: Editor) -> Span:
    turns = editor.root.get("turns")
    if turns is None:
        raise InputError("a flat row holds one turn, and cannot take more")
    return turns


def _as_it_stands(text: str, line: int | None) -> Fixture:
    """A fixture's name and who says what in it, unchecked."""
    try:
        data, _ = jsonc.parse(text)
    except jsonc.JsonError:
        return Fixture("", (), line=line)
    listed = member(data, "turns")
    if isinstance(listed, list):
        turns = tuple(
            Turn("user" if plain_word(_said(one, "speaker")) == "user" else "assistant", _said(one, "text"))
            for one in listed
        )
    else:
        turns = (Turn("user", _said(data, "text") or _said(data, "state")),)
    return Fixture(_said(data, "name") or _said(data, "id"), turns, line=line)


def _said(data: object, key: str) -> str:
    value = member(data, key)
    return "" if value is None else any_as_text(value)

"""The one way to change a fixture file on disk, and `-update`'s use of it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ftest.adapters.files import jsonc
from ftest.adapters.files.atomic import write_atomically
from ftest.adapters.files.fixture_edit import with_household, with_recorded
from ftest.adapters.files.fixtures import fixture_slices
from ftest.adapters.files.lock import locked
from ftest.adapters.files.text import read_text
from ftest.adapters.files.validation import any_as_text, member, plain_word
from ftest.core.errors import InputError
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.records.memory import Snapshot
from ftest.core.results.signature import paired, same_turns

_Contents = bytes | Iterable[bytes] | None


class Update(NamedTuple):
    """What `-update` writes into one fixture. Wherever there is None, the old is kept."""

    fixture: Fixture
    results: Sequence[Result | None]  # one for each user turn
    household: str | None = None
    earlier: Snapshot | None = None

    def applied(self, text: str, model: str) -> str:
        """The fixture's own text, with this in it."""
        recorded = with_recorded(text, self.fixture, self.results, model)
        return with_household(recorded, self.household, self.earlier)


class FileChanged(InputError):
    """Somebody else's edit stands in the way of ours."""

    def __init__(self, place: str) -> None:
        super().__init__(f"{place}: changed since it was read, so it was left as it is")


@contextmanager
def changing(path: str) -> Iterator[Callable[[_Contents], None]]:
    """Gives the function that replaces a fixture file atomically, or removes it if it is given None.

    Other ftest processes wait until the block ends, so what is read within it is what gets replaced.

        with changing(path) as write:
            write(edited(read_text(path)).encoded())
    """
    with locked(path):
        yield partial(_write, path)


def _write(path: str, contents: _Contents) -> None:
    if contents is None:
        os.unlink(os.path.realpath(path))
    else:
        write_atomically(path, contents)


def update_recorded(updates: Sequence[Update], model: str) -> None:
    """Rewrite each fixture's `recorded`.

    A fixture whose turns have been edited meanwhile is left alone, and named in an InputError once all
    the others are written.
    """
    by_file: dict[str, dict[int | None, Update]] = defaultdict(dict)
    for update in updates:
        if any(result is not None for result in update.results):
            by_file[update.fixture.path].setdefault(update.fixture.line, update)
    faults: list[str] = []
    for path, by_line in by_file.items():
        try:
            faults += _update_file(path, list(by_line.values()), model)
        except InputError as error:
            faults += error.faults
    if faults:
        raise InputError(*faults)


def _update_file(path: str, updates: list[Update], model: str) -> list[str]:
    """Returns a fault for each fixture that the file no longer holds."""
    with changing(path) as write:
        file = read_text(path)
        slices = fixture_slices(file.text, path)
        standing = {line: _as_it_stands(file.text[where], line) for line, where in slices.items()}
        lines = _present_lines([update.fixture for update in updates], standing)
        faults: list[str] = []
        by_line = {}
        for update in updates:
            if update.fixture.line in lines:
                by_line[lines[update.fixture.line]] = update
            else:
                faults += FileChanged(update.fixture.place).faults
        pieces, done = [], 0
        for line, where in slices.items():
            if line in by_line:
                pieces += [
                    file.text[done : where.start],
                    by_line[line].applied(file.text[where], model),
                ]
                done = where.stop
        updated = replace(file, text="".join(pieces) + file.text[done:])
        if updated != file:
            write(updated.encoded())
    return faults


def _present_lines(
    fixtures: Sequence[Fixture], standing: dict[int | None, Fixture]
) -> dict[int | None, int | None]:
    """Each fixture's line now, by its line then: lines may have been added or removed above it."""

    def is_in_place(fixture: Fixture) -> bool:
        there = standing.get(fixture.line)
        return there is not None and there.name in ("", fixture.name) and same_turns(fixture, there)

    if all(map(is_in_place, fixtures)):
        return {fixture.line: fixture.line for fixture in fixtures}
    present = list(standing.values())
    pairs = paired([replace(fixture, today=None, household=None) for fixture in fixtures], present)
    return {fixtures[then].line: present[now].line for then, now in pairs.items()}


def _as_it_stands(text: str, line: int | None) -> Fixture:
    """A fixture's name and who says what in it. It is not checked: gold that is half typed is no bar."""
    try:
        data, _ = jsonc.loads(text)
    except jsonc.JsonError:
        return Fixture("", (), line=line)
    name, listed = _text_at(data, "name") or _text_at(data, "id"), member(data, "turns")
    if not isinstance(listed, list):
        return Fixture(name, (Turn("user", _text_at(data, "text") or _text_at(data, "state")),), line=line)
    turns = []
    for turn in listed:
        if plain_word(_text_at(turn, "speaker")) == "user":
            turns.append(Turn("user", _text_at(turn, "text"), name=_text_at(turn, "name").strip() or None))
        else:
            turns.append(Turn("assistant", _text_at(turn, "text")))
    return Fixture(name, tuple(turns), line=line)


def _text_at(data: object, key: str) -> str:
    value = member(data, key)
    return "" if value is None else any_as_text(value)

"""The file of a conversation that an application holds in memory, and saves when it likes."""

import os
from dataclasses import replace

from ftest.adapters.files.atomic import ensure_writable
from ftest.adapters.files.fixtures import json_lines, read_fixture, split_place
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.adapters.files.text import is_json_lines, read_text
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.signature import same_turns


class ConversationFile:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._open: OpenFixture | None = None  # kept, so that the next save reads nothing again
        self._stamp: object = None

    def open(self, place: str) -> Fixture:
        path, line = split_place(place)
        if line is None and is_json_lines(path):
            lines = [one.line for one in self._fixtures_in(path)]
            if len(lines) != 1:
                raise InputError(f"{path}: holds {len(lines)} fixtures; name one as {path}:LINE")
            line = lines[0]
        file = self._opened(path, line)
        if file.is_row:
            raise InputError(f"{file.fixture.place}: a flat row holds one turn, and cannot take more")
        self._open, self._stamp = file, _stamp(path)
        return file.fixture

    def save(self, place: str, fixture: Fixture, *, force: bool) -> None:
        path, line = split_place(place)
        file = self._open
        if not file or _stamp(path) != self._stamp or line not in (None, file.fixture.line):
            file = self._destination(path, line, fixture, force)
        file.catch_up(fixture.turns, fixture.model or "")
        self._open, self._stamp = file, _stamp(path)

    def _destination(self, path: str, line: int | None, fixture: Fixture, force: bool) -> OpenFixture:
        ensure_writable(path)
        exists = os.path.isfile(path) and os.path.getsize(path) > 0
        if exists and is_json_lines(path):
            named = (
                one
                for one in self._fixtures_in(path)
                if one.line == line or (line is None and one.name == fixture.name)
            )
            if earlier := next((one for one in named if _goes_on(one, fixture)), None):
                return self._opened(path, earlier.line)
            if line is not None:
                raise InputError(f"{path}:{line}: holds another conversation")
        elif exists:
            try:
                if _goes_on((file := self._opened(path, None)).fixture, fixture):
                    return file
                raise InputError(
                    f"{path}: holds another conversation, or more of this one; force=True replaces it"
                )
            except InputError:
                if not force:
                    raise
        if (
            self._open
            and self._open.fixture.line is None
            and not is_json_lines(path)
            and os.path.isfile(self._open.fixture.path)
        ):
            # Saved under another name, it takes its gold and comments along.
            copy = OpenFixture(path, None, self._ontology, _ignore, read_text(self._open.fixture.path))
            if _goes_on(copy.fixture, fixture):
                return copy
        about = {"name": fixture.name, "today": fixture.today and fixture.today.isoformat()}
        return OpenFixture.new(
            path, {key: text for key, text in about.items() if text}, self._ontology, _ignore, add=exists
        )

    def _opened(self, path: str, line: int | None) -> OpenFixture:
        return OpenFixture(path, line, self._ontology, _ignore)

    def _fixtures_in(self, path: str) -> list[Fixture]:
        rows = json_lines(read_text(path).text)
        return [read_fixture(row, path, number, self._ontology, unfinished=True) for number, _, row in rows]


def _goes_on(saved: Fixture, fixture: Fixture) -> bool:
    return same_turns(saved, replace(fixture, turns=fixture.turns[: len(saved.turns)]))


def _stamp(path: str) -> object:
    """It changes when the path leads to another file, or someone else has written it."""
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return os.path.realpath(path), status.st_ino, status.st_mtime_ns, status.st_size


def _ignore(_warning: str) -> None:
    """`catch_up` raises where a recording would warn and go on in a copy."""

"""Where an application's conversation is saved: over its own earlier save, and never over another."""

import os
from dataclasses import replace

from ftest.adapters.files.atomic import ensure_writable
from ftest.adapters.files.fixtures import (
    default_name,
    split_place,
    unfinished_fixtures,
)
from ftest.adapters.files.lock import locked
from ftest.adapters.files.open_fixture import OpenFixture, has_contents
from ftest.adapters.files.text import is_json_lines, read_text
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.signature import same_turns


class ConversationFile:
    """The file of a conversation that an application holds in memory, and saves when it likes.

    A place is a path, or a line such as `set.jsonl:12`.
    """

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._last: OpenFixture | None = None  # that was opened or saved
        self._last_stamp: object = None

    def open(self, place: str) -> Fixture:
        """The conversation that is there. A set needs a line, unless it holds only one."""
        path, line = split_place(place)
        with locked(path):
            if line is None and is_json_lines(path):
                fixtures = unfinished_fixtures(path, self._ontology)
                if len(fixtures) != 1:
                    raise InputError(f"{path}: holds {len(fixtures)} fixtures; name one as {path}:LINE")
                line = fixtures[0].line
            file = OpenFixture.for_more_turns(path, line, self._ontology, _ignore)
            self._last, self._last_stamp = file, _stamp(path)
        return file.fixture

    def save(self, place: str, fixture: Fixture, *, force: bool) -> None:
        """Goes on from an earlier save that is there. Only `force` replaces anything else."""
        path, line = split_place(place)
        with locked(path):
            file = self._last
            if not file or _stamp(path) != self._last_stamp or line not in (None, file.fixture.line):
                ensure_writable(path)
                if is_json_lines(path):
                    file = self._line_for(fixture, path, line)
                else:
                    file = self._file_for(fixture, path, force)
            file.catch_up(fixture)
            self._last, self._last_stamp = file, _stamp(path)

    def _line_for(self, fixture: Fixture, path: str, line: int | None) -> OpenFixture:
        if not has_contents(path):
            return self._new(fixture, path, add=True)
        for saved in unfinished_fixtures(path, self._ontology):
            is_meant = saved.name == fixture.name if line is None else saved.line == line
            if is_meant and _goes_on(saved, fixture):
                return OpenFixture(path, saved.line, self._ontology, _ignore)
        if line is not None:
            raise InputError(f"{path}:{line}: holds another conversation")
        return self._new(fixture, path, add=True)

    def _file_for(self, fixture: Fixture, path: str, force: bool) -> OpenFixture:
        if has_contents(path):
            try:
                return self._earlier_save(fixture, path)
            except InputError:
                if not force:
                    raise
        source = self._last.fixture if self._last else None
        if source and source.line is None and os.path.isfile(source.path):
            # Saved under another name, it takes its gold and comments along.
            copy = OpenFixture(path, None, self._ontology, _ignore, read_text(source.path))
            if _goes_on(copy.fixture, fixture):
                return copy
        return self._new(fixture, path, add=False)

    def _earlier_save(self, fixture: Fixture, path: str) -> OpenFixture:
        file = OpenFixture(path, None, self._ontology, _ignore)
        if not _goes_on(file.fixture, fixture):
            raise InputError(
                f"{path}: holds another conversation, or more of this one; force=True replaces it"
            )
        return file

    def _new(self, fixture: Fixture, path: str, *, add: bool) -> OpenFixture:
        about = {"name": fixture.name} if fixture.name else {}
        if fixture.today:
            about["today"] = fixture.today.isoformat()
        return OpenFixture.new(path, about, self._ontology, _ignore, add=add)


def _goes_on(saved: Fixture, fixture: Fixture) -> bool:
    """Whether it is the saved conversation, by name, day and household, and has all of its turns."""
    if saved.today != fixture.today or saved.name not in (fixture.name, default_name(saved.path, saved.line)):
        return False
    if saved.earlier and saved.household != fixture.household:
        return False
    return same_turns(saved, replace(fixture, turns=fixture.turns[: len(saved.turns)]))


def _stamp(path: str) -> object:
    """It changes when the path leads to another file, or someone else has written it."""
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return os.path.realpath(path), status.st_ino, status.st_mtime_ns, status.st_size


def _ignore(_warning: str) -> None:
    """`catch_up` raises where a recording would warn and go on in a copy."""

"""A household's SQLite file: its turns as they were said, and its memory as it was settled.

The memory is kept as records, not worked out again from the turns, so that no later rule can move a stored
fact to another person. Every change to it is a revision, by which other processes and a graph catch up.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ftest.adapters.files.atomic import PRIVATE
from ftest.adapters.files.snapshots import read_stored, stored_json
from ftest.core.errors import InputError
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.records.memory import Place

_APPLICATION_ID = int.from_bytes(b"ftst")
_SQLITE = b"SQLite format 3\x00"
_ANOTHERS = "another program's database"
_WAIT_SECONDS = 60  # for another process's transaction; none lasts through a model's call

# The statements that bring a file to each version, from 1. Add a step; never change one.
_MIGRATIONS = (
    (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE conversations (id INTEGER PRIMARY KEY, name TEXT UNIQUE NOT NULL, today TEXT NOT NULL, "
        "model TEXT)",
        "CREATE TABLE turns (conversation TEXT NOT NULL, position INTEGER NOT NULL, speaker TEXT NOT NULL, "
        "name TEXT, text TEXT NOT NULL, answer TEXT, spoken_by TEXT, PRIMARY KEY (conversation, position))",
        "CREATE TABLE revisions (number INTEGER PRIMARY KEY, stamp TEXT NOT NULL, change TEXT NOT NULL)",
        "CREATE TABLE records (kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT, revision INTEGER NOT NULL, "
        "PRIMARY KEY (kind, key))",
        "CREATE INDEX records_by_revision ON records (revision)",
    ),
)

Kind = Literal["entity", "fact", "gaps"]

Change = Literal["added", "reshaped", "erased"]
"""What a revision did: only added or ended; also joined or reworded; or forgot something."""


class StoredRecord(NamedTuple):
    kind: Kind
    key: str
    body: Any  # as JSON values; None once it is gone


class Revision(NamedTuple):
    number: int = 0
    stamp: str = ""  # tells it from the revision of that number in a copy that went another way


def is_household_file(path: str) -> bool:
    """Whether it is meant as one. Opening it says what is wrong with any other database."""
    try:
        with open(path if os.path.isfile(path) else os.devnull, "rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError:
        return False


class HouseholdFile:
    """Everything but `close` and `compact` is done inside a `transaction`, by one thread at a time."""

    def __init__(self, path: str, *, create: bool) -> None:
        """Raises InputError, and leaves the file as it is, unless it is a whole household or new."""
        self.path = path
        _ensure_present(path, create=create)
        with self._errors():
            uri = f"{Path(path).absolute().as_uri()}?mode=rw"
            self._database = sqlite3.connect(
                uri, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
        try:
            self._prepare(create=create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[None]:
        """All of it is on disk when it ends, or none. A failure of the file is an InputError."""
        with self._errors():
            try:
                self._database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield
                self._database.commit()
            finally:
                self._database.rollback()

    def setting(self, name: str) -> Any:
        row = self._database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return self._parsed(row[0]) if row else None

    def set(self, name: str, value: object) -> None:
        if self.setting(name) != value:
            self._database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])

    def add_conversation(self, today: date) -> str:
        """Gives its name."""
        (number,) = self._database.execute("SELECT coalesce(max(id), 0) + 1 FROM conversations").fetchone()
        name = f"{today}-{number}"
        self._database.execute("INSERT INTO conversations VALUES (?, ?, ?, NULL)", [number, name, str(today)])
        return name

    def conversation_names(self, after: int = 0) -> list[str]:
        """In the order in which they began, but for that many first ones."""
        rows = self._database.execute("SELECT name FROM conversations WHERE id > ? ORDER BY id", [after])
        return [name for (name,) in rows]

    def conversation(self, name: str) -> Fixture:
        query = "SELECT today, model FROM conversations WHERE name = ?"
        today, model = self._database.execute(query, [name]).fetchone()
        query = "SELECT speaker, name, text, answer FROM turns WHERE conversation = ? ORDER BY position"
        turns = []
        for speaker, said_by, text, answer in self._database.execute(query, [name]):
            result = answer and read_stored(Result, self._parsed(answer), f"{self.path}: a turn of {name}")
            turns.append(Turn(speaker, text, result, name=said_by))
        return Fixture(name, tuple(turns), path=self.path, model=model, today=date.fromisoformat(today))

    def latest_day(self) -> date | None:
        (day,) = self._database.execute("SELECT max(today) FROM conversations").fetchone()
        return date.fromisoformat(day) if day else None

    def unfinished(self) -> list[str]:
        """The conversations with a turn that has no answer."""
        pending = "SELECT conversation FROM turns WHERE speaker = 'user' AND answer IS NULL"
        rows = self._database.execute(f"SELECT name FROM conversations WHERE name IN ({pending}) ORDER BY id")
        return [name for (name,) in rows]

    def put_turn(self, conversation: str, position: int, turn: Turn) -> None:
        answer = turn.recorded and _text(stored_json(turn.recorded))
        self._database.execute(
            "INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, NULL) ON CONFLICT (conversation, position) "
            "DO UPDATE SET name = excluded.name, text = excluded.text, answer = excluded.answer",
            [conversation, position, turn.speaker, turn.name, turn.text, answer],
        )

    def note_answer(self, conversation: str, position: int, speaker: str, model: str) -> None:
        """The key of whoever said this turn, and what has answered in this conversation."""
        query = "UPDATE turns SET spoken_by = ? WHERE conversation = ? AND position = ?"
        self._database.execute(query, [speaker, conversation, position])
        self._database.execute("UPDATE conversations SET model = ? WHERE name = ?", [model, conversation])

    def speaker_before(self, conversation: str, position: int) -> str | None:
        row = self._database.execute(
            "SELECT spoken_by FROM turns WHERE conversation = ? AND position < ? AND spoken_by IS NOT NULL "
            "ORDER BY position DESC",
            [conversation, position],
        ).fetchone()
        return row[0] if row else None

    def answered_since(self, conversation: str, position: int) -> frozenset[Place]:
        """The other conversations' turns that were said after this one, and have their answers."""
        rows = self._database.execute(
            "SELECT conversation, (SELECT count(*) FROM turns WHERE conversation = later.conversation "
            "AND position <= later.position AND speaker = 'user') FROM turns AS later "
            "WHERE rowid > (SELECT rowid FROM turns WHERE conversation = :name AND position = :position) "
            "AND conversation != :name AND answer IS NOT NULL",
            {"name": conversation, "position": position},
        )
        return frozenset(rows)

    def speakers(self) -> list[str]:
        rows = self._database.execute("SELECT DISTINCT spoken_by FROM turns WHERE spoken_by IS NOT NULL")
        return [key for (key,) in rows]

    def rename_speaker(self, old: str, new: str) -> None:
        self._database.execute("UPDATE turns SET spoken_by = ? WHERE spoken_by = ?", [new, old])

    def revision(self) -> Revision:
        row = self._database.execute("SELECT number, stamp FROM revisions ORDER BY number DESC").fetchone()
        return Revision(*row or ())

    def changes_since(self, revision: Revision) -> list[Change] | None:
        """None if that is no revision of this file."""
        query = "SELECT stamp, change FROM revisions WHERE number >= ? ORDER BY number"
        rows = self._database.execute(query, [revision.number]).fetchall()
        return [change for _, change in rows[1:]] if rows and rows[0][0] == revision.stamp else None

    def records_since(self, number: int) -> list[StoredRecord]:
        rows = self._database.execute("SELECT kind, key, body FROM records WHERE revision > ?", [number])
        return [StoredRecord(kind, key, body and self._parsed(body)) for kind, key, body in rows]

    def record(self, kind: Kind, key: str) -> Any:
        query = "SELECT body FROM records WHERE kind = ? AND key = ? AND body IS NOT NULL"
        row = self._database.execute(query, [kind, key]).fetchone()
        return self._parsed(row[0]) if row else None

    def add_revision(self, records: Iterable[StoredRecord], change: Change) -> Revision:
        revision = Revision(self.revision().number + 1, secrets.token_hex(8))
        self._database.execute("INSERT INTO revisions VALUES (?, ?, ?)", [*revision, change])
        rows = [
            (kind, key, None if body is None else _text(body), revision.number) for kind, key, body in records
        ]
        self._database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", rows)
        if change == "erased":
            # The key of what is gone may be a forgotten name. Other processes read everything again.
            self._database.execute("DELETE FROM records WHERE body IS NULL")
            self.set("needs compacting", True)
        return revision

    def compact(self) -> None:
        """Rewrite the file after an erasure: SQLite zeroes a deleted row, but not copies that it moved."""
        with self._errors():
            if self.setting("needs compacting"):
                self._database.execute("VACUUM")
                self.set("needs compacting", False)

    def _prepare(self, *, create: bool) -> None:
        with self.transaction(writes=False):
            version = self._checked_version(create=create)
            (verdict,) = self._database.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise InputError(f"{self.path}: the household is damaged: {verdict.splitlines()[-1]}")
        with self._errors():
            # The default journal is deleted at each commit, where a write-ahead log would keep old pages.
            self._database.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
        if version < len(_MIGRATIONS):
            with self.transaction(writes=True):
                self._migrate(self._checked_version(create=create))  # another process may have been first

    def _checked_version(self, *, create: bool) -> int:
        (application,) = self._database.execute("PRAGMA application_id").fetchone()
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        is_empty = not (
            application or version or self._database.execute("SELECT 1 FROM sqlite_master").fetchone()
        )
        if application != _APPLICATION_ID and not (create and is_empty):
            raise InputError(f"{self.path}: not a household: it is {'empty' if is_empty else _ANOTHERS}")
        if version > len(_MIGRATIONS):
            raise InputError(f"{self.path}: a household of format {version}, from a newer release of ftest")
        return int(version)

    def _migrate(self, version: int) -> None:
        for statements in _MIGRATIONS[version:]:
            for statement in statements:
                self._database.execute(statement)
        self._database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._database.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
        if not version:
            os.chmod(self.path, PRIVATE)  # an empty file may have been made by somebody else
            self.set("id", secrets.token_hex(8))
            self.add_revision((), "added")

    def _parsed(self, text: str) -> Any:
        try:
            return json.loads(text)
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"{self.path}: the household is damaged: a record is not JSON") from None

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if isinstance(error, sqlite3.ProgrammingError):
                raise InputError(f"{self.path}: the household has been closed") from None
            if code == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.path}: not a household: it is no SQLite database") from None
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                cause = "a text is not UTF-8" if "decode" in str(error) else error  # which would quote it
                raise InputError(f"{self.path}: the household is damaged: {cause}") from None
            raise InputError(f"{self.path}: cannot be read or written: {error}") from None


def _ensure_present(path: str, *, create: bool) -> None:
    try:
        if create and not os.path.exists(path):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, PRIVATE))
        size = os.path.getsize(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be {'made' if create else 'read'}: {error.strerror}") from None
    if not os.path.isfile(path):
        raise InputError(f"{path}: not a household: it is no ordinary file")
    if size == 1:  # SQLite takes one byte for an empty database, and would write over it
        raise InputError(f"{path}: not a household: it is no SQLite database")


def _text(body: object) -> str:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))

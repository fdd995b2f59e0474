"""Brings together the pieces of each conversation, in a database that has no name on disk."""

import marshal
import sqlite3
from collections.abc import Iterator
from hashlib import sha256
from itertools import count, groupby
from operator import itemgetter

from ftest.adapters.logs.messages import Message, Piece

# A request whose id no other has goes with those that open as it does.
_IN_GROUPS = """
    SELECT CASE WHEN count(*) OVER (PARTITION BY conversation) = 1 THEN fallback ELSE conversation END, rowid
    FROM pieces ORDER BY 1, 2
"""


class Gathering:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE pieces (conversation, fallback, piece)")
        self._numbers: dict[object, int] = {}
        self._wholes = count()

    def add(self, piece: Piece) -> None:
        conversation = fallback = self._number(self._key(piece))
        if not piece.sure_of_id:
            fallback = self._number(_opening(piece))
        bare = piece._asdict() | {
            part: list(map(tuple, getattr(piece, part))) for part in ("messages", "reply")
        }
        row = (conversation, fallback, marshal.dumps(tuple(bare.values())))
        self._database.execute("INSERT INTO pieces VALUES (?, ?, ?)", row)

    def groups(self) -> Iterator[list[Piece]]:
        """In the order of their first pieces, and each in the file's."""
        for _, rows in groupby(self._database.execute(_IN_GROUPS), itemgetter(0)):
            yield [self._piece(rowid) for _, rowid in rows]

    def close(self) -> None:
        self._database.close()

    def _key(self, piece: Piece) -> object:
        if piece.kind == "row":
            return piece.place, piece.id
        if piece.kind == "request":
            return (piece.place, piece.user, piece.id) if piece.id else _opening(piece)
        return next(self._wholes)

    def _number(self, key: object) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _piece(self, rowid: int) -> Piece:
        (stored,) = self._database.execute("SELECT piece FROM pieces WHERE rowid = ?", [rowid]).fetchone()
        piece = Piece._make(marshal.loads(stored))
        return piece._replace(
            messages=list(map(Message._make, piece.messages)), reply=list(map(Message._make, piece.reply))
        )


def _opening(request: Piece) -> bytes:
    first = next((message.text for message in request.messages if message.role == "user"), "")
    return sha256(repr((request.place, request.user, first)).encode()).digest()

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
    SELECT CASE WHEN count(*) OVER (PARTITION BY conversation) = 1 THEN fallback ELSE conversation END, piece
    FROM pieces ORDER BY 1, rowid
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
        row = (conversation, fallback, _stored(piece))
        self._database.execute("INSERT INTO pieces VALUES (?, ?, ?)", row)

    def groups(self) -> Iterator[list[Piece]]:
        """In the order of their first pieces, and each in the file's."""
        for _, rows in groupby(self._database.execute(_IN_GROUPS), itemgetter(0)):
            yield [_restored(stored) for _, stored in rows]

    def close(self) -> None:
        self._database.close()

    def _key(self, piece: Piece) -> object:
        if piece.kind == "row":
            return piece.place, piece.id
        if piece.kind == "request":
            return (piece.kind, piece.place, piece.id) if piece.id else _opening(piece)
        return next(self._wholes)

    def _number(self, key: object) -> int:
        return self._numbers.setdefault(key, len(self._numbers))


def _stored(piece: Piece) -> bytes:
    kind, line, messages, *about, reply, sure_of_id = piece
    return marshal.dumps((kind, line, list(map(tuple, messages)), about, list(map(tuple, reply)), sure_of_id))


def _restored(stored: bytes) -> Piece:
    kind, line, messages, about, reply, sure_of_id = marshal.loads(stored)
    said, answered = (list(map(Message._make, part)) for part in (messages, reply))
    return Piece._make((kind, line, said, *about, answered, sure_of_id))


def _opening(request: Piece) -> bytes:
    first = next((message.text for message in request.messages if message.role == "user"), "")
    return sha256(repr((request.place, request.user, first)).encode()).digest()

"""Gives each record of a JSON log to the reader whose shape it has. The rest are lists, or messages."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from ftest.adapters.logs.formats import (
    chatgpt,
    claude,
    librechat,
    lm_studio,
    open_telemetry,
    open_webui,
    requests,
    twilio,
)
from ftest.adapters.logs.formats.doubts import Doubts
from ftest.adapters.logs.formats.plain_messages import read_messages
from ftest.adapters.logs.formats.reading import LogReading, Record, record_of
from ftest.adapters.logs.formats.trees import BrokenTree
from ftest.adapters.logs.json_values import Value
from ftest.adapters.logs.messages import NEWEST_FIRST, OLDEST_FIRST, LeftOut, LogSettings, Piece

_READERS = [(one.fits, one.read) for one in (librechat, chatgpt, claude, open_webui, lm_studio, requests)]
_LISTS = (
    "messages",
    "conversations",
    "conversation",
    "chatmessages",
    "turns",
    "items",
    "data",
    "input",
    "contents",
)
_LABELS = {"gold", "expect"}


class _List(NamedTuple):
    """The list that a message stands in, with what the record around it says of the conversation."""

    place: int
    id: str = ""
    user: str = ""
    date: str = ""


class JsonLog:
    def __init__(self, path: str, settings: LogSettings, left_out: LeftOut) -> None:
        self._reading = LogReading(path, settings, left_out)
        self._places = count(-1, -1)  # the file's outermost arrays have those from 0 up
        self._doubts = Doubts(path, settings)

    def pieces(self, values: Iterable[Value]) -> Iterator[Piece]:
        for self._reading.line, array, data in values:
            yield from self._read(data, _List(array))
        self._doubts.ensure_no_edits()

    def _read(self, data: object, within: _List) -> Iterator[Piece]:
        reading = self._reading
        record = {"items": data} if isinstance(data, list) else record_of(data)
        if record.keys() & _LABELS:
            raise reading.refusal("this is a fixture already, and would lose its gold")
        if read := next((read for fits, read in _READERS if fits(record)), None):
            try:
                piece = read(record, reading)
            except BrokenTree:
                reading.left_out["conversation", "whose messages do not lead back to its beginning"] += 1
            else:
                yield piece._replace(user=piece.user or within.user)
        elif open_telemetry.fits(record):
            yield from open_telemetry.read(record, reading)
        elif twilio.fits(record, reading.settings):
            yield twilio.piece(record, reading.line)
        else:
            record |= record_of(record.get("body"))  # of a batch
            lists = [record[key] for key in _LISTS if isinstance(record.get(key), list)]
            if "role" in record or not lists:
                yield from self._rows(record, within)
            else:
                yield from self._list(record, next(filter(None, lists), []), within)

    def _list(self, record: Record, items: list[Any], outer: _List) -> Iterator[Piece]:
        reading = self._reading
        if not items:
            reading.left_out["empty conversation", ""] += 1
        about = record_of(record.get("metadata")) | record
        user = reading.field(about, "household") or outer.user
        within = _List(
            next(self._places), reading.field(record, "conversation"), user, reading.field(record, "date")
        )
        pieces = [piece for item in items for piece in self._read(item, within)]
        is_bare = all(
            (piece.kind, piece.place, piece.id, piece.user) == ("row", *within[:3])
            and not piece.messages[0].date
            for piece in pieces
        )
        if not pieces or not is_bare:
            yield from pieces
        elif record.get("object") == "list" and not reading.settings.order:
            raise reading.refusal(
                f"the list does not record its order; give -order {NEWEST_FIRST}, which is the API's "
                f"default, or -order {OLDEST_FIRST}"
            )
        else:
            # A later record may hold this one again, if it is of a session or was sent to a model.
            may_recur = reading.field(record, "conversation", ranks=2) or (
                "model" in record and not within.id
            )
            messages = [piece.messages[0] for piece in pieces]
            if reading.settings.order == NEWEST_FIRST:
                messages.reverse()
            yield pieces[0]._replace(kind="request" if may_recur else "whole", messages=messages, place=0)

    def _rows(self, record: Record, within: _List) -> Iterator[Piece]:
        reading = self._reading
        # A message's plain `id` is its own, and not its conversation's.
        conversation = reading.field(record, "conversation", ranks=2) or within.id
        user = within.user or reading.field(record, "household")
        rows = [
            Piece("row", reading.line, [message], conversation, user, within.date, within.place)
            for message in read_messages(record, reading)
        ]
        if not conversation and "conversation" not in reading.settings.columns:
            self._doubts.ensure_one_conversation(rows[0], record)
        self._doubts.check(rows[0], record)
        yield from rows

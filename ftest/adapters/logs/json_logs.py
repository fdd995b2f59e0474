"""Messages from JSON: OpenAI's, ShareGPT's, and others that differ from them only in their keys."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from ftest.adapters.logs.json_values import Value
from ftest.adapters.logs.messages import NONE, Field, LeftOut, LogSettings, Message, plain
from ftest.core.errors import InputError

_LISTS = ("messages", "conversations", "conversation", "chatmessages", "turns", "items", "data", "input")
_ENVELOPES = ("body", "request")  # of a batch or a proxy's log
_LABELS = {"gold", "expect"}
_CALLS = ("toolcalls", "functioncall", "callid")

Record = dict[str, Any]


class _Within(NamedTuple):
    """The list that a message stands in, with what the record around it says of the conversation."""

    place: str
    id: str = ""
    date: str = ""


class JsonLog:
    def __init__(self, path: str, settings: LogSettings, left_out: LeftOut) -> None:
        self._path, self._settings, self._left_out = path, settings, left_out
        self._numbers = count()
        self._line = 1

    def messages(self, values: Iterable[Value]) -> Iterator[Message]:
        for self._line, array, data in values:
            yield from self._read(data, _Within(f"array {array}"))

    def _read(self, data: object, within: _Within) -> Iterator[Message]:
        record = {"items": data} if isinstance(data, list) else _record(data)
        if record.keys() & _LABELS:
            raise InputError(f"{self._path}:{self._line}: this is a fixture already, and would lose its gold")
        items = _items(record)
        if items is None:
            yield self._message(record, within)
            return
        if not items:
            self._left_out["empty conversation", ""] += 1
        dated = any(self._get(_record(item), "date") for item in items)
        date = "" if dated else _scalar(self._get(record, "date"))
        within = _Within(f"list {next(self._numbers)}", _scalar(self._get(record, "conversation")), date)
        for item in items:
            yield from self._read(item, within)

    def _message(self, record: Record, within: _Within) -> Message:
        text = self._text(self._get(record, "text"))
        calls = not text and any(record.get(key) for key in _CALLS)
        role = "tool" if calls else self._role(record)
        # A message's plain `id` is its own, and not its conversation's.
        name = _scalar(self._get(record, "conversation", ranks=2)) or within.id
        date = _scalar(self._get(record, "date")) or within.date
        return Message(self._line, f"{within.place} {name}", name, role, text, date)

    def _role(self, record: Record) -> str:
        if self._settings.columns.get("role") == NONE:
            return "user"
        role = self._get(record, "role")
        if written := _scalar(_record(role).get("role", role)):
            return written
        has = f"its keys are {', '.join(list(record)[:12])}" if record else "it is not an object"
        raise InputError(
            f'{self._path}:{self._line}: this is neither a conversation with "messages", nor a message with '
            f"a role ({has}); -role-column names an unusual key"
        )

    def _get(self, record: Record, wanted: Field, ranks: int | None = None) -> object:
        names = (name for rank in self._settings.names(wanted)[:ranks] for name in rank)
        found = (record[name] for name in names if record.get(name) not in (None, ""))
        return next((value for value in found if wanted in ("text", "role") or isinstance(value, str)), None)

    def _text(self, content: object) -> str:
        """Of plain content, or of its parts."""
        if isinstance(content, list):
            return "\n".join(filter(None, map(self._text, content)))
        if not isinstance(content, dict):
            return _scalar(content)
        part = _record(content)
        kind = _scalar(part.get("type") or part.get("contenttype"))
        inner = [part[key] for key in ("text", "value", "parts") if key in part]
        if inner and (not kind or kind.casefold().endswith("text")):
            return self._text(inner[0])
        self._left_out[f"{kind[:30] or 'other'} part", ""] += 1
        return ""


def _record(data: object) -> Record:
    if not isinstance(data, dict):
        return {}
    record = {plain(key): value for key, value in data.items()}
    inner: Record = next((record[key] for key in _ENVELOPES if isinstance(record.get(key), dict)), {})
    return record | {plain(key): value for key, value in inner.items()}


def _items(record: Record) -> list[Any] | None:
    """The messages or conversations that a record holds; None if it holds no such list."""
    if isinstance(record.get("mapping"), dict):
        return _last_branch(record["mapping"], _scalar(record.get("currentnode")))
    lists = (record[key] for key in _LISTS if isinstance(record.get(key), list))
    return None if "role" in record else next(lists, None)


def _last_branch(nodes: Record, last: str) -> list[Any]:
    """ChatGPT exports a tree, with a branch for each edit. The conversation is the way to its last node."""
    branch: Record = {}
    while last not in branch and isinstance(node := nodes.get(last), dict):
        branch[last], last = node.get("message"), _scalar(node.get("parent"))
    return [message for message in reversed(branch.values()) if message]


def _scalar(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""

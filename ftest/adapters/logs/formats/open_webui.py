"""Open WebUI's export: `chat.history.messages` by id. Its older form has no `chat` around the rest."""

from ftest.adapters.logs.formats.reading import LogReading, Record, record_of, records_of, scalar
from ftest.adapters.logs.formats.trees import shown_branch
from ftest.adapters.logs.messages import Message, Piece


def fits(record: Record) -> bool:
    return isinstance(_history(record).get("messages"), dict)


def read(record: Record, reading: LogReading) -> Piece:
    history = _history(record)
    nodes = {name: record_of(node) for name, node in history["messages"].items()}
    branch = shown_branch(reading, nodes, "parentid", scalar(history.get("currentid")))
    messages = [
        Message(scalar(one.get("role")), _text(one, reading), scalar(one.get("timestamp"))) for one in branch
    ]
    return reading.whole(record, messages)


def _history(record: Record) -> Record:
    return record_of((record_of(record.get("chat")) or record).get("history"))


def _text(message: Record, reading: LogReading) -> str:
    """From version 0.10 a reply's `content` is empty, and its words are among the items of `output`."""
    items = [
        item.get("content") for item in records_of(message.get("output")) if item.get("type") == "message"
    ]
    return reading.text(message.get("content") or items)

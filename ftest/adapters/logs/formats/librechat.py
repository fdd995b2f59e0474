"""LibreChat's export: `messages` linked by `parentMessageId`, or a `messagesTree` nested in `children`."""

from collections.abc import Iterator

from ftest.adapters.files.jsonc import TOO_DEEP, is_too_deep
from ftest.adapters.logs.formats.reading import LogReading, Record, records_of, scalar
from ftest.adapters.logs.formats.trees import shown_branch
from ftest.adapters.logs.messages import Message, Piece


def is_nested_export(data: object) -> bool:
    """It is as deep as it is long, so the limit on depth is held message by message."""
    return isinstance(data, dict) and isinstance(data.get("messagesTree"), list)


def fits(record: Record) -> bool:
    messages = record.get("messages")
    is_flat = isinstance(messages, list) and any("iscreatedbyuser" in one for one in records_of(messages[:1]))
    return is_flat or isinstance(record.get("messagestree"), list)


def read(record: Record, reading: LogReading) -> Piece:
    every = enumerate(_flattened(record.get("messagestree") or record.get("messages")))
    nodes = {scalar(one.get("messageid")) or str(number): one for number, one in every}
    branch = shown_branch(reading, nodes, "parentmessageid")
    reading.left_out["error message", ""] += sum(one.get("error") is True for one in branch)
    return reading.whole(record, [_message(one, reading) for one in branch if one.get("error") is not True])


def _flattened(roots: object) -> Iterator[Record]:
    waiting = records_of(roots)[::-1]
    while waiting:
        message = waiting.pop()
        children = records_of(message.pop("children", None))
        waiting += (child | {"parentmessageid": message.get("messageid")} for child in reversed(children))
        yield message


def _message(message: Record, reading: LogReading) -> Message:
    content = message.get("content") or message.get("text")
    if is_too_deep(content):
        raise reading.refusal(f"the JSON is {TOO_DEEP}")
    role = "user" if message.get("iscreatedbyuser") else "assistant"
    return Message(role, reading.text(content), scalar(message.get("createdat")))

"""LM Studio's `.conversation.json`: each message has `versions`, of which one is selected."""

from ftest.adapters.logs.formats.reading import Reading, Record, record_of, records_of, scalar
from ftest.adapters.logs.messages import Message, Piece


def fits(record: Record) -> bool:
    messages = record.get("messages")
    return isinstance(messages, list) and any("versions" in one for one in records_of(messages[:1]))


def read(record: Record, reading: Reading) -> Piece:
    return reading.whole(record, [_message(one, reading) for one in records_of(record["messages"])])


def _message(message: Record, reading: Reading) -> Message:
    versions = {str(number): one for number, one in enumerate(records_of(message.get("versions")))}
    version = versions.get(scalar(message.get("currentlyselected")) or str(len(versions) - 1))
    if version is None:
        raise reading.refusal("a message's currentlySelected is none of its versions")
    blocks = [step for step in records_of(version.get("steps")) if step.get("type") == "contentBlock"]
    said = [
        block.get("content") for block in blocks if record_of(block.get("style")).get("type") != "thinking"
    ]
    reading.left_out["thinking part", ""] += len(blocks) - len(said)
    return Message(scalar(version.get("role")), reading.text(version.get("content") or said))

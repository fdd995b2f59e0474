"""Claude's export: `chat_messages`, with every edit, linked by `parent_message_uuid`."""

from ftest.adapters.logs.formats.reading import LogReading, Record, records_of, scalar
from ftest.adapters.logs.formats.trees import shown_branch
from ftest.adapters.logs.messages import Message, Piece


def fits(record: Record) -> bool:
    return any("uuid" in one and "sender" in one for one in records_of(record.get("chatmessages"))[:1])


def read(record: Record, reading: LogReading) -> Piece:
    every = enumerate(records_of(record["chatmessages"]))
    nodes = {scalar(one.get("uuid")) or str(number): one for number, one in every}
    branch = shown_branch(reading, nodes, "parentmessageuuid", scalar(record.get("currentleafmessageuuid")))
    messages = [
        Message(scalar(one.get("sender")), _text(one, reading), scalar(one.get("createdat")))
        for one in branch
    ]
    return reading.whole({"userid": record.get("account")} | record, messages)


def _text(message: Record, reading: LogReading) -> str:
    """`text` has the thinking mixed in, so it serves only where there are no parts."""
    parts = message.get("content")
    reading.left_out["attachment", ""] += len(records_of(message.get("attachments")))
    if message.get("sender") == "human":
        return reading.text(parts) or scalar(message.get("text"))
    return reading.text(parts or message.get("text"))

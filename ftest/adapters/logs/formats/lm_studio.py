"""LM Studio's `.conversation.json`: each message has `versions`, of which one is selected."""

import re

from ftest.adapters.logs.formats.reading import LogReading, Record, record_of, records_of, scalar
from ftest.adapters.logs.messages import Message, Piece

_STEP_TIME = re.compile(r"\d{13}(?=-)")  # a step's id begins with Unix time


def fits(record: Record) -> bool:
    messages = record.get("messages")
    return isinstance(messages, list) and any("versions" in one for one in records_of(messages[:1]))


def read(record: Record, reading: LogReading) -> Piece:
    """Only replies have times, so what the user says takes that of the next one."""
    messages = []
    date = scalar(record.get("userlastmessagedat"))
    for message in reversed(records_of(record["messages"])):
        date = _first_written(message) or date
        version = _selected(message, reading)
        messages.append(Message(scalar(version.get("role")), _text(version, reading), date))
    # LM Studio knows a conversation by when it began, and names the file so.
    return reading.whole({"id": record.get("createdat")} | record, messages[::-1])


def _first_written(message: Record) -> str:
    steps = (step for one in records_of(message.get("versions")) for step in records_of(one.get("steps")))
    times = (_STEP_TIME.match(scalar(step.get("stepidentifier"))) for step in steps)
    return min((time[0] for time in times if time), default="")


def _selected(message: Record, reading: LogReading) -> Record:
    versions = {str(number): one for number, one in enumerate(records_of(message.get("versions")))}
    version = versions.get(scalar(message.get("currentlyselected")) or str(len(versions) - 1))
    if version is None:
        raise reading.refusal("a message's currentlySelected is none of its versions")
    return version


def _text(version: Record, reading: LogReading) -> str:
    blocks = [step for step in records_of(version.get("steps")) if step.get("type") == "contentBlock"]
    said = [
        block.get("content") for block in blocks if record_of(block.get("style")).get("type") != "thinking"
    ]
    reading.left_out["thinking part", ""] += len(blocks) - len(said)
    return reading.text(version.get("content") or said)

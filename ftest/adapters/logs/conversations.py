"""A log's messages, gathered into conversations that a fixture can hold."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from io import TextIOWrapper
from itertools import groupby
from typing import NamedTuple, TextIO

from ftest.adapters.files.models import MAX_TURN_BYTES, MAX_TURNS
from ftest.adapters.files.text import LINE_END, bounded_lines, encoding_of, ensure_within
from ftest.adapters.logs.csv_logs import csv_messages
from ftest.adapters.logs.json_logs import JsonLog
from ftest.adapters.logs.json_values import json_values
from ftest.adapters.logs.log_dates import LogDates
from ftest.adapters.logs.messages import ANY_OTHER, NONE, LeftOut, LogSettings, Message
from ftest.core.errors import InputError
from ftest.core.phrasing import quoted
from ftest.core.printable import without_surrogates
from ftest.core.records.fixture import Speaker, Turn

MAX_LOG_BYTES = 2 * 2**30
WITHOUT_TEXT = ("message", "with no text")

_JSON_OPENING = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{])')


class Conversation(NamedTuple):
    id: str
    today: date | None
    turns: tuple[Turn, ...]


@dataclass
class Remarks:
    """What was not carried over as it stood."""

    left_out: LeftOut = field(default_factory=LeftOut)
    reordered: int = 0
    several_days: int = 0


class _Said(NamedTuple):
    turn: Turn
    moment: datetime | None


def conversations(path: str, settings: LogSettings, remarks: Remarks) -> Iterator[Conversation]:
    """In the order of their first messages."""
    dates = LogDates(path, settings)
    with opened(path, settings) as stream:
        every = _with_ids_checked(messages(stream, path, settings, remarks.left_out), path, settings)
        for group in _gathered(_spoken(every, path, settings, remarks.left_out), dates):
            said = [_Said(Turn(_speaker(row), row.text), dates.read(row.date, row.line)) for row in group]
            if reason := _why_unfit([item.turn for item in said]):
                remarks.left_out["conversation", reason] += 1
            else:
                yield _conversation(group[0].id, said, remarks)


@contextmanager
def opened(path: str, settings: LogSettings) -> Iterator[TextIO]:
    try:
        with open(path, "rb") as file:
            ensure_within(path, os.fstat(file.fileno()).st_size, MAX_LOG_BYTES)
            yield TextIOWrapper(file, settings.encoding or encoding_of(file.peek(4)))
    except UnicodeDecodeError as error:
        before = error.object[max(error.start - 30, 0) : error.start].decode(error.encoding, "replace")
        raise InputError(
            f"{path}: byte 0x{error.object[error.start]:02x}, after {quoted(LINE_END.split(before)[-1])}, is "
            f"not {error.encoding.upper()}; save the file as UTF-8, or give -encoding (Excel's is cp1252)"
        ) from None
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path}: {(getattr(error, 'strerror', None) or str(error)).lower()}") from None


def messages(stream: TextIO, path: str, settings: LogSettings, left_out: LeftOut) -> Iterator[Message]:
    """What a file holds tells its format, whatever it is called."""
    start = stream.read(4096)
    if _JSON_OPENING.match(start) or path.lower().endswith((".json", ".jsonl", ".ndjson")):
        return JsonLog(path, settings, left_out).messages(json_values(stream, start, path))
    return csv_messages(bounded_lines(stream, path, start), path, settings, left_out)


def _with_ids_checked(every: Iterator[Message], path: str, settings: LogSettings) -> Iterator[Message]:
    """An assistant that never answers within a conversation shows that the wrong column was taken."""
    seen, answers = set(), False
    for message in every:
        yield message
        if message.conversation in seen:
            yield from every
            return
        seen.add(message.conversation)
        answers = answers or settings.role(message.role) == "assistant"
    if answers and len(seen) > 1:
        raise InputError(
            f"{path}: no two messages belong to one conversation, so the ids may be those of messages; "
            f"name the right column with -conversation-column, or give {NONE} if the file is one conversation"
        )


def _spoken(
    every: Iterator[Message], path: str, settings: LogSettings, left_out: LeftOut
) -> Iterator[Message]:
    """The messages of the user and the assistant, with those words for their roles."""
    for message in every:
        role = settings.role(message.role)
        if role in ("system", "tool"):
            left_out[f"{role} message", ""] += 1
        elif not message.text:
            left_out[WITHOUT_TEXT] += 1
        elif role is None:
            raise InputError(f"{path}:{message.line}: {_unknown_role(message.role)}")
        else:
            text = LINE_END.sub("\n", message.text)
            yield message._replace(
                role=role, text=without_surrogates(text), id=without_surrogates(message.id)
            )


def _unknown_role(written: str) -> str:
    if not written:
        return f"the message has no role; -user '{ANY_OTHER}' takes all such for the user's"
    return (
        f"unknown role {quoted(written)}; say whose it is with -user, -assistant or -system "
        f"(-user '{ANY_OTHER}' takes every unknown role)"
    )


def _gathered(spoken: Iterator[Message], dates: LogDates) -> Iterator[list[Message]]:
    """Conversations may be interleaved. A nameless database sorts them, and leaves no file behind."""
    numbers: dict[str, int] = {}
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE messages (line, conversation, id, role, text, date)")
        for message in spoken:
            dates.note(message.date, message.line)
            number = numbers.setdefault(message.conversation, len(numbers))
            row = (message.line, number, message.id, message.role, message.text, message.date)
            database.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)", row)
        rows = map(Message._make, database.execute("SELECT * FROM messages ORDER BY conversation, rowid"))
        yield from (list(group) for _, group in groupby(rows, lambda row: row.conversation))


def _speaker(message: Message) -> Speaker:
    return "user" if message.role == "user" else "assistant"


def _why_unfit(turns: Sequence[Turn]) -> str:
    if not any(turn.by_user for turn in turns):
        return "with no user message"
    if len(turns) > MAX_TURNS:
        return f"with more than {MAX_TURNS:,} messages"
    if any(len(turn.text.encode()) > MAX_TURN_BYTES for turn in turns):
        return f"with a message over {MAX_TURN_BYTES >> 20} MB"
    return ""


def _conversation(name: str, said: list[_Said], remarks: Remarks) -> Conversation:
    ordered = _by_time(said)
    remarks.reordered += ordered != said
    dated = [(item.turn.speaker, item.moment.date()) for item in ordered if item.moment]
    days = [day for speaker, day in dated if speaker == "user"] or [day for _, day in dated[:1]]
    remarks.several_days += len(set(days)) > 1
    return Conversation(name, days[0] if days else None, tuple(item.turn for item in ordered))


def _by_time(said: list[_Said]) -> list[_Said]:
    """The file's order stands, unless every message has a time."""
    times = [item.moment.replace(tzinfo=item.moment.tzinfo or UTC) for item in said if item.moment]
    if len(times) < len(said):
        return said
    if times[0] > times[-1] and times == sorted(times, reverse=True):
        return said[::-1]  # newest first, and so are those within one minute
    return [said[index] for index in sorted(range(len(said)), key=times.__getitem__)]

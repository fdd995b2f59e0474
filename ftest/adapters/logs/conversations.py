"""A log's conversations: its pieces are read, cleared of what was not said, gathered, ordered and dated."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from ftest.adapters.files.fixture_shape import MAX_TURN_BYTES, MAX_TURNS
from ftest.adapters.files.text import LINE_END
from ftest.adapters.logs.days import LoggedConversation, by_day
from ftest.adapters.logs.gathering import Gathering
from ftest.adapters.logs.log_dates import LogDates
from ftest.adapters.logs.log_files import opened, pieces
from ftest.adapters.logs.messages import ANY_OTHER, NONE, LeftOut, LogSettings, Message, Piece, is_usual_role
from ftest.adapters.logs.rows import RowOrder, by_user
from ftest.adapters.logs.sessions import joined_requests
from ftest.adapters.logs.unspoken import spoken_part
from ftest.core.errors import InputError
from ftest.core.phrasing import quoted
from ftest.core.printable import without_surrogates
from ftest.core.records.fixture import Turn

WITHOUT_TEXT = ("message", "with no text")


@dataclass
class Remarks:
    """What was not carried over as it stood."""

    left_out: LeftOut = field(default_factory=LeftOut)
    reordered: int = 0
    several_days: int = 0


def conversations(path: str, settings: LogSettings, remarks: Remarks) -> Iterator[LoggedConversation]:
    """In the order of their first messages."""
    with opened(path, settings) as streams:
        for name, stream in streams:
            every = _with_ids_checked(pieces(stream, name, settings, remarks.left_out), name, settings)
            yield from _Log(name, settings, remarks).conversations(every)


class _Log:
    def __init__(self, path: str, settings: LogSettings, remarks: Remarks) -> None:
        self._path, self._settings, self._remarks = path, settings, remarks
        self._dates = LogDates(path, settings)

    def conversations(self, every: Iterable[Piece]) -> Iterator[LoggedConversation]:
        with closing(Gathering()) as gathering:
            for piece in map(self._cleared, every):
                if piece.messages:
                    gathering.add(piece)
            order = RowOrder(self._path, self._settings, self._dates, gathering.groups)
            for group in gathering.groups():
                for thread in self._threads(group, order):
                    yield from self._days(thread)

    def _threads(self, group: list[Piece], order: RowOrder) -> list[Piece]:
        if group[0].kind == "request":
            return joined_requests(group, self._dates, self._remarks.left_out)
        if group[0].kind == "row":
            ordered = order.of(group)
            self._remarks.reordered += ordered != group
            return by_user(ordered, self._path, self._settings)
        return group

    def _days(self, thread: Piece) -> Iterator[LoggedConversation]:
        days = by_day(thread, self._dates)
        self._remarks.several_days += len(days) > 1
        for day in days:
            if reason := _why_unfit(day.turns):
                self._remarks.left_out["conversation", reason] += 1
            else:
                yield day

    def _cleared(self, piece: Piece) -> Piece:
        return piece._replace(
            messages=list(self._spoken(piece.messages, piece.line)),
            reply=list(self._spoken(piece.reply, piece.line)),
            id=without_surrogates(piece.id),
            user=without_surrogates(piece.user) if self._settings.names("household") else "",
            date=self._noted(piece.date, piece.line),
        )

    def _spoken(self, messages: Iterable[Message], line: int) -> Iterator[Message]:
        """Those of the user and the assistant, with those words for their roles."""
        for message in messages:
            role = self._settings.role(message.role)
            text = spoken_part(message.text) if role == "assistant" else message.text
            if role in ("system", "tool"):
                self._remarks.left_out[f"{role} message", ""] += 1
            elif not text:
                self._remarks.left_out[WITHOUT_TEXT] += 1
            elif role is None:
                raise InputError(f"{self._path}:{line}: {_unknown_role(message.role)}")
            else:
                text = without_surrogates(LINE_END.sub("\n", text))
                name = self._name(message) if role == "user" else ""
                yield Message(role, text, self._noted(message.date, line), name)

    def _name(self, message: Message) -> str:
        if not self._settings.names("name"):
            return ""
        if message.name and not is_usual_role(message.name) and message.name != message.role:
            return without_surrogates(message.name)
        return without_surrogates(message.role) if self._settings.is_a_name(message.role) else ""

    def _noted(self, date: str, line: int) -> str:
        if not date or not self._settings.names("date"):
            return ""
        self._dates.note(date, line)
        return date


def _with_ids_checked(every: Iterator[Piece], path: str, settings: LogSettings) -> Iterator[Piece]:
    """An assistant that never answers within a conversation shows that the wrong column was taken."""
    seen, answers = set(), False
    for piece in every:
        yield piece
        if piece.kind != "row" or (piece.place, piece.id) in seen:
            yield from every
            return
        seen.add((piece.place, piece.id))
        answers = answers or settings.role(piece.messages[0].role) == "assistant"
    if answers and len(seen) > 1:
        raise InputError(
            f"{path}: no two messages belong to one conversation, so the ids may be those of messages; "
            f"name the right column with -conversation-column, or give {NONE} if the file is one conversation"
        )


def _unknown_role(written: str) -> str:
    if not written:
        return f"the message has no role; -user '{ANY_OTHER}' takes all such for the user's"
    return (
        f"unknown role {quoted(written)}; say whose it is with -user, -assistant or -system "
        f"(-user '{ANY_OTHER}' takes every unknown role)"
    )


def _why_unfit(turns: Sequence[Turn]) -> str:
    if not any(turn.by_user for turn in turns):
        return "with no user message"
    if len(turns) > MAX_TURNS:
        return f"with more than {MAX_TURNS:,} messages"
    if any(len(turn.text.encode()) > MAX_TURN_BYTES for turn in turns):
        return f"with a message over {MAX_TURN_BYTES >> 20} MB"
    return ""

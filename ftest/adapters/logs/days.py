"""A thread as a conversation for each day on which its user spoke."""

from datetime import date, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from ftest.adapters.logs.log_dates import LogDates
from ftest.adapters.logs.messages import Message, Piece
from ftest.core.records.fixture import Turn

_LONGEST_WAIT = timedelta(hours=1)  # for a reply after midnight to belong to the day before


class LoggedConversation(NamedTuple):
    id: str  # the thread's
    today: date | None
    turns: tuple[Turn, ...]
    user: str = ""
    household: str = ""  # the user, or else one that the thread's days share
    goes_on: bool = False  # from an earlier day of the thread

    @property
    def name(self) -> str:
        return f"{self.id} {self.today}" if self.id and self.goes_on else self.id


def by_day(thread: Piece, dates: LogDates) -> list[LoggedConversation]:
    moments = [dates.read(message.date, thread.line) for message in thread.messages]
    turns = list(map(_turn, thread.messages))
    starts: dict[int, date] = {}
    today = None
    for index, (turn, moment) in enumerate(zip(turns, moments, strict=True)):
        if turn.by_user and moment and (today is None or moment.date() > today):
            today = moment.date()
            starts[_start_of_day(index, today, turns, moments) if starts else 0] = today
    if not starts:
        moment = next(filter(None, moments), None) or dates.read(thread.date, thread.line)
        today = moment.date() if moment else None
        return [LoggedConversation(thread.id, today, tuple(turns), thread.user, household=thread.user)]
    household = thread.user or (_own_household(thread, starts[0]) if len(starts) > 1 else "")
    ends = [*starts, len(turns)][1:]
    return [
        LoggedConversation(thread.id, day, tuple(turns[start:end]), thread.user, household, goes_on=start > 0)
        for (start, day), end in zip(starts.items(), ends, strict=True)
    ]


def _turn(message: Message) -> Turn:
    if message.role == "user":
        return Turn("user", message.text, name=message.name or None)
    return Turn("assistant", message.text)


def _start_of_day(index: int, day: date, turns: list[Turn], moments: list[datetime | None]) -> int:
    """The assistant may have opened the day, with a question that the user's first message answers."""
    while not turns[index - 1].by_user:
        before, moment = moments[index - 2 : index]
        if not moment or moment.date() != day:
            break
        waited = before and moment.replace(tzinfo=None) - before.replace(tzinfo=None)
        if turns[index - 2].by_user and waited and waited < _LONGEST_WAIT:
            break
        index -= 1
    return index


def _own_household(thread: Piece, first_day: date) -> str:
    """The id alone would join strangers: another log's thread 7, or user 7. It stays as the thread grows."""
    opening = next(message.text for message in thread.messages if message.role == "user")
    mark = sha256(f"{first_day} {opening}".encode()).hexdigest()[:8]
    return f"{thread.id or 'thread'}-{mark}"

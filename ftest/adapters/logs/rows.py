"""Rows of one conversation id, put in order and parted by user."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import cached_property
from itertools import groupby, pairwise

from ftest.adapters.logs.log_dates import LogDates
from ftest.adapters.logs.messages import NEWEST_FIRST, NONE, OLDEST_FIRST, LogSettings, Message, Piece
from ftest.core.errors import InputError


@dataclass
class _Signs:
    """What the conversations of one table or list show of its direction. True is for newest first."""

    within: set[bool] = field(default_factory=set)  # by the times within each
    between: set[bool] = field(default_factory=set)  # by the times from each to the next
    speakers: set[bool] = field(default_factory=set)  # by who opens and who closes
    last: datetime | None = None


class RowOrder:
    def __init__(
        self, path: str, settings: LogSettings, dates: LogDates, groups: Callable[[], Iterable[list[Piece]]]
    ) -> None:
        """`groups` gives all of the log's again. It is called only if a conversation's times do not tell."""
        self._path, self._given, self._dates, self._groups = path, settings.order, dates, groups

    def of(self, rows: list[Piece]) -> list[Piece]:
        """By time, if every row has one. Rows of one time follow the direction of the log."""
        times = self._times(rows)
        if len(times) < len(rows):
            descend = len(set(times)) > 1 and times == sorted(times, reverse=True)
            return rows[::-1] if self._given == NEWEST_FIRST or (descend and not self._given) else rows
        timed = list(zip(times, rows, strict=True))
        if len(set(times)) < len(times) and self._is_newest_first(rows, times):
            timed.reverse()
        return [row for _, row in sorted(timed, key=lambda pair: pair[0])]

    def _times(self, rows: list[Piece]) -> list[datetime]:
        """Of the rows that have one."""
        return [time for row in rows if (time := self._dates.instant(row.messages[0].date, row.line))]

    def _is_newest_first(self, rows: list[Piece], times: list[datetime]) -> bool:
        if self._given:
            return self._given == NEWEST_FIRST
        if len(set(times)) > 1:
            return times == sorted(times, reverse=True) and not _days_run_forward(rows, times)
        signs = self._signs[rows[0].place]
        if signs.within or signs.between != {True}:
            return signs.within == {True}
        if len(signs.speakers) != 1:
            raise InputError(
                f"{self._path}:{rows[0].line}: the newest conversation is first, and the times do not tell "
                f"the order of its messages; give -order {NEWEST_FIRST} or -order {OLDEST_FIRST}"
            )
        return signs.speakers == {True}

    @cached_property
    def _signs(self) -> dict[int | str, _Signs]:
        places: dict[int | str, _Signs] = defaultdict(_Signs)
        for rows in self._groups():
            if rows[0].kind != "row" or not (times := self._times(rows)):
                continue
            signs = places[rows[0].place]
            if times[0] != times[-1]:
                signs.within.add(times[0] > times[-1])
            if signs.last and signs.last != times[0]:
                signs.between.add(signs.last > times[0])
            if rows[0].messages[0].role != rows[-1].messages[0].role:
                signs.speakers.add(rows[0].messages[0].role == "assistant")
            signs.last = times[0]
        return places


def _days_run_forward(rows: list[Piece], times: list[datetime]) -> bool:
    """A spreadsheet that is sorted by day, newest first, leaves the rows of each day as they were."""
    oldest = [row.messages[0].role for row, at in zip(rows, times, strict=True) if at == times[-1]]
    return all(at.time() == time() for at in times) and (oldest[0], oldest[-1]) == ("user", "assistant")


def by_user(rows: list[Piece], path: str, settings: LogSettings) -> list[Piece]:
    """A thread for each user. A row that names none of them, such as a reply, goes with the row before."""
    users = dict.fromkeys(row.user for row in rows if row.user and row.messages[0].role == "user")
    first = rows[0]._replace(kind="whole")
    if len(users) > 1 and settings.columns.get("conversation") == NONE:
        named = [row.messages[0]._replace(name=row.messages[0].name or row.user) for row in rows]
        return [first._replace(messages=named, user="")]
    replies = [row for row in rows if row.messages[0].role == "assistant"]
    if any(row.user in users for row in replies):  # so their ids are not the assistant's own
        users |= dict.fromkeys(row.user for row in replies if row.user)
    elif len(users) > 1:
        _ensure_replies_follow(rows, path)
    threads: dict[str, list[Message]] = defaultdict(list)
    user = next(iter(users), "")
    for row in rows:
        user = row.user if row.user in users else user
        threads[user] += row.messages
    return [first._replace(messages=messages, user=user) for user, messages in threads.items()]


def _ensure_replies_follow(rows: list[Piece], path: str) -> None:
    runs = [list(run) for _, run in groupby(rows, lambda row: row.messages[0].role)]
    for asked, answered in pairwise(runs):
        waiting = {row.user for row in asked if row.user and row.messages[0].role == "user"}
        if len(waiting) > 1 and len(answered) > 1:
            raise InputError(
                f"{path}:{answered[0].line}: two users are waiting, and the reply does not say whose it is; "
                "give the assistant's rows the user's id too"
            )

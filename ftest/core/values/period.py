"""When a statement holds. Consolidation, scoring and labelling all ask this one type whether it is over."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from ftest.core.values.dates import MONTHS

_YEAR = re.compile(r"\b(?:19|20)\d\d(?:-\d\d){0,2}\b")
_GONE_BY = re.compile(r"last (?:week|month|year|spring|summer|autumn|fall|winter)|.* ago", re.IGNORECASE)
_RELATIVE = re.compile(r"(?:(?:the )?end of )?(last|this|the|next) (week|month|year)")
_STEPS = {"last": -1, "this": 0, "the": 0, "next": 1}


class Period(NamedTuple):
    """From `valid_from` to `valid_until`, both included.

    Either may be missing, or be vaguer than a day: `2021`, `June 2021`, `last year`. Two ends are compared
    only as far as both are known, so 2021 is before 2025-09-01, but not before 2021-06.
    """

    first: str | None = None
    last: str | None = None

    def is_over(self, today: date | None) -> bool:
        """Whether it plainly ended before today. With no date for today, nothing has."""
        if not self.last or not today:
            return False
        return bool(_GONE_BY.fullmatch(self.last)) or _is_before(self.last, today.isoformat())

    def ends_before(self, other: "Period") -> bool:
        return _is_before(self.last or "", other.first or "")

    def is_apart_from(self, other: "Period") -> bool:
        return self.ends_before(other) or other.ends_before(self)


def in_days(period: Period, said_on: date | None) -> Period:
    """With each end as an ISO date, or None if it names no stretch of days: `after the holidays`.

    A vague end is taken at its widest, so said on 10 March 2026, `until last month` is 2026-02-28.
    """
    first, last = _stretch(period.first or "", said_on), _stretch(period.last or "", said_on)
    last_day = last[1] if last else None
    if not last and said_on and said_on > date.min and period.is_over(said_on):
        last_day = said_on - timedelta(days=1)  # `years ago`: by yesterday, at any rate
    return Period(first[0].isoformat() if first else None, last_day.isoformat() if last_day else None)


def _stretch(text: str, said_on: date | None) -> tuple[date, date] | None:
    """The first and last day that these words may mean."""
    if not text:
        return None
    try:
        if known := _known_part(text):
            return _calendar_stretch(*map(int, known.split("-")))
        return _relative_stretch(" ".join(text.casefold().split()), said_on) if said_on else None
    except (ValueError, OverflowError):
        return None


def _relative_stretch(text: str, today: date) -> tuple[date, date] | None:
    text = text.removeprefix("in ").removeprefix("since ").removeprefix("until ")
    if relative := _RELATIVE.fullmatch(text):
        step, unit = _STEPS[relative[1]], relative[2]
        if unit == "week":
            monday = today + timedelta(days=7 * step - today.weekday())
            return monday, monday + timedelta(days=6)
        if unit == "year":
            return _calendar_stretch(today.year + step)
        year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
        return _calendar_stretch(year, month + 1)
    direction, _, name = text.partition(" ")
    if direction == "last" and name in MONTHS:
        return _calendar_stretch(today.year - (MONTHS[name] >= today.month), MONTHS[name])
    if direction == "next" and name in MONTHS:
        return _calendar_stretch(today.year + (MONTHS[name] <= today.month), MONTHS[name])
    return None


def _calendar_stretch(year: int, month: int = 0, day: int = 0) -> tuple[date, date]:
    last_month = month or 12
    return date(year, month or 1, day or 1), date(year, last_month, day or monthrange(year, last_month)[1])


def is_still_to_come(day: str, today: date) -> bool:
    """Whether it is plainly today or later."""
    return bool(_known_part(day)) and not Period(last=day).is_over(today)


def _is_before(first: str, second: str) -> bool:
    earlier, later = _known_part(first), _known_part(second)
    length = min(len(earlier), len(later))
    return earlier[:length] < later[:length]


def _known_part(text: str) -> str:
    """As much of an ISO date as the text gives: `2021-06` of `June 2021`."""
    years: list[str] = _YEAR.findall(text)
    if len(years) != 1:
        return ""
    months = [MONTHS[word] for word in re.findall(r"[^\W_]+", text.casefold()) if word in MONTHS]
    if len(months) == 1 and len(years[0]) == len("2021"):
        return f"{years[0]}-{months[0]:02}"
    return years[0]

"""When a statement holds. Consolidation, scoring and labelling all ask this one type whether it is over."""

import re
from datetime import date
from typing import NamedTuple

from ftest.core.values.dates import MONTHS

_YEAR = re.compile(r"\b(?:19|20)\d\d(?:-\d\d){0,2}\b")
_GONE_BY = re.compile(r"last (?:week|month|year|spring|summer|autumn|fall|winter)|.* ago", re.IGNORECASE)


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

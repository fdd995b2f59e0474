"""The days on which a recurrence falls.

dateutil is not used for this: it looks for the next occurrence of a rule that has none until the year 9999.
"""

from calendar import isleap, monthrange
from collections.abc import Iterator
from datetime import date
from itertools import groupby

from ftest.core.values.rrules import DAY_CODES, TIMES, WITHIN_A_DAY, parts_of

_LONGEST_WAIT = 8 * 366  # days, from one 29 February to the next


class Days:
    """The days of a rule, whatever its times, COUNT and UNTIL. It goes back in time as it goes on."""

    def __init__(self, parts: dict[str, str]) -> None:
        self._frequency = parts["FREQ"]
        self._interval = int(parts.get("INTERVAL", 1))
        self._week_start = DAY_CODES.index(parts.get("WKST", "MO"))
        self._weekdays = set(filter(None, parts.get("BYDAY", "").split(",")))
        self._months, self._month_days, self._year_days, self._positions = (
            {int(number) for number in parts.get(name, "").split(",") if number}
            for name in ("BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYSETPOS")
        )

    @classmethod
    def read(cls, key: str, start: date | None) -> "Days | None":
        """None if it does not say which days: `twice a week`, or `weekly` with no day to start from."""
        parts = parts_of(key)
        frequency = parts.get("FREQ")
        if not frequency or frequency in WITHIN_A_DAY or "BYWEEKNO" in parts:
            return None
        if frequency == "DAILY":
            return cls(parts)
        if TIMES in parts:
            return None
        if parts.keys() & {"BYDAY", "BYMONTHDAY", "BYYEARDAY"}:
            return cls(parts)
        if not start:
            return None
        if frequency == "WEEKLY":
            return cls(parts | {"BYDAY": DAY_CODES[start.weekday()]})
        month = {"BYMONTH": str(start.month)} if frequency == "YEARLY" else {}
        return cls(month | parts | {"BYMONTHDAY": str(start.day)})

    @property
    def skips_periods(self) -> bool:
        return self._interval > 1

    def first_from(self, start: date) -> date | None:
        """The first day that would do for a beginning; None if there is none, as of 30 February."""
        horizon = date.fromordinal(min(start.toordinal() + _LONGEST_WAIT, date.max.toordinal()))
        return next(self._in_any_period(start, horizon), None)

    def between(self, first: date, last: date, in_step_with: date) -> Iterator[date]:
        """Both ends included. Of every other week, the weeks are those in step with that day's."""
        phase = self.period_of(in_step_with)
        days = self._in_any_period(first, last)
        return (day for day in days if (self.period_of(day) - phase) % self._interval == 0)

    def period_of(self, day: date) -> int:
        """The number of its day, week, month or year."""
        match self._frequency:
            case "DAILY":
                return day.toordinal()
            case "WEEKLY":
                return (day.toordinal() - 1 - self._week_start) // 7
            case "MONTHLY":
                return day.year * 12 + day.month
        return day.year

    def _in_any_period(self, first: date, last: date) -> Iterator[date]:
        margin = 366 if self._positions else 0  # a position is counted within the whole period
        ordinals = range(
            max(first.toordinal() - margin, 1), min(last.toordinal() + margin, date.max.toordinal()) + 1
        )
        for _, of_one_period in groupby(map(date.fromordinal, ordinals), self.period_of):
            days = list(filter(self._fits, of_one_period))
            for place, day in enumerate(days, 1):
                if first <= day <= last and _is_listed(place, len(days), self._positions):
                    yield day

    def _fits(self, day: date) -> bool:
        if self._months and day.month not in self._months:
            return False
        in_month = day.day, monthrange(day.year, day.month)[1]
        in_year = day.timetuple().tm_yday, 365 + isleap(day.year)
        place, length = in_year if self._frequency == "YEARLY" and not self._months else in_month
        code = DAY_CODES[day.weekday()]
        spellings = {code, f"{(place + 6) // 7}{code}", f"-{(length - place) // 7 + 1}{code}"}
        return (
            (not self._weekdays or not self._weekdays.isdisjoint(spellings))
            and _is_listed(*in_month, self._month_days)
            and _is_listed(*in_year, self._year_days)
        )


def _is_listed(place: int, length: int, wanted: set[int]) -> bool:
    """Counted from either end. Where none is listed, any will do."""
    return not wanted or place in wanted or place - length - 1 in wanted

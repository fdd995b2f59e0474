"""Resolves what is said of a day to a date, against the fixture's `today` where it needs one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ftest.core.values.dates import (
    MONTHS,
    PLACES,
    WEEKDAYS,
    Day,
    one_of,
    read_day,
    trimmed,
    without_weekday,
    words,
    year,
)
from ftest.core.values.holidays import holiday, weekday_of_month
from ftest.core.values.number_words import ORDINALS, count

_NEAR = dict.fromkeys(
    (
        "today",
        "now",
        "later today",
        "earlier today",
        "tonight",
        "this morning",
        "this afternoon",
        "this evening",
    ),
    0,
) | {"tomorrow": 1, "tmrw": 1, "yesterday": -1}
_STEPS = {"this": 0, "next": 1, "last": -1}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "year": 12}
_LONGEST_WAIT = 8  # years, for a 29th of February
_SUNDAY = 6

_WEEKDAY = rf"(?P<weekday>{one_of(WEEKDAYS)})"
_STEP = r"(?P<step>this|next|last)"
_SPAN = r"(?:(?P<count>[a-z0-9 ]+?) )?(?P<unit>day|week|fortnight|month|year)s?'?"
_SHIFTS = (
    re.compile(rf"in {_SPAN}(?: time| from now| from today)?"),
    re.compile(rf"{_SPAN} (?P<direction>ago)"),
    re.compile(rf"{_SPAN} (?P<direction>from|after|before) (?P<start>.+)"),
)
_IN_WEEK = (
    re.compile(rf"{_WEEKDAY} (?:of )?{_STEP} week"),
    re.compile(rf"{_STEP} week(?:'s| on)? {_WEEKDAY}"),
)
_WHICH = r"(?P<step>this|next|last|(?:this )?(?:up)?coming|(?:this )?past)"
_NEAREST_WEEKDAY = re.compile(rf"(?:{_WHICH} )?{_WEEKDAY}")
_SAID_TWICE = re.compile(rf"(?:{_WHICH} {_WEEKDAY}|(?P<near>{one_of(_NEAR)})),? \(?(?P<day>[^()]+)\)?")
_IN_MONTH = re.compile(r"(?P<day>.+?) (?:of|in) (?P<month>.+)")
_PLACED = re.compile(rf"(?P<place>{one_of(PLACES)}) {_WEEKDAY}")
_IN_YEAR = re.compile(rf"(?P<day>.+?) (?:of |in )?(?:{_STEP} year|(?P<year>[0-9]{{4}}))")
# Separators are dropped before matching, which would turn "1.5 weeks" or "twenty/one" into other numbers.
_SPLIT_NUMBER = re.compile(r"[0-9] ?[,./-] ?[0-9]{1,3}\b|(?:^| )[,./-]|/")


@dataclass(frozen=True, slots=True)
class Calendar:
    region: str
    today: date | None
    past: bool = False  # a day with no year is the last one, not the next

    def resolve(self, text: str) -> date | None:
        try:
            return self._resolve(trimmed(text))
        except (OverflowError, ValueError):  # beyond the years 1 to 9999
            return None

    def _resolve(self, text: str) -> date | None:
        if day := read_day(text, self.region):
            found = day.in_year(day.year) if day.year else self._next(day.in_year)
            return _on_weekday(found, day.weekday)
        if (twice := _SAID_TWICE.fullmatch(text)) and (agreed := self._said_twice(twice)):
            return agreed
        if _SPLIT_NUMBER.search(text):
            return None
        rest, weekday = without_weekday(text)
        return self._phrase(words(text)) or (
            None if weekday is None else _on_weekday(self._day_phrase(words(rest)), weekday)
        )

    def _said_twice(self, said: re.Match[str]) -> date | None:
        """`next Monday the 8th`, `tomorrow, March 11`: the second half, if the first agrees."""
        back = said["near"] == "yesterday" or (said["step"] or "").endswith(("last", "past"))
        day = replace(self, past=back).resolve(said["day"])
        if not day or not self.today:
            return None
        days_off = (day - self.today).days
        if said["near"]:
            return day if days_off == _NEAR[said["near"]] else None
        return _on_weekday(day, WEEKDAYS[said["weekday"]]) if abs(days_off) <= 14 else None

    def _phrase(self, text: str) -> date | None:
        return self._day_phrase(text) or self._weekday(text) or self._shifted(text)

    def _day_phrase(self, text: str) -> date | None:
        if self.today and text in _NEAR:
            return self.today + timedelta(_NEAR[text])
        if self.today and text in ORDINALS:
            months = (_month_after(self.today, n * self._direction) for n in range(3))
            return self._first(Day(month, ORDINALS[text]).in_year(in_year) for in_year, month in months)
        return self._in_stepped_month(text) or self._yearly(text)

    def _weekday(self, text: str) -> date | None:
        if not self.today:
            return None
        monday = self.today - timedelta(self.today.weekday())
        if named := _IN_WEEK[0].fullmatch(text) or _IN_WEEK[1].fullmatch(text):
            if self.today.weekday() == _SUNDAY:  # whether a week has just begun depends on who speaks
                return None
            return monday + timedelta(7 * _STEPS[named["step"]] + WEEKDAYS[named["weekday"]])
        nearest = _NEAREST_WEEKDAY.fullmatch(text)
        if not nearest:
            return None
        weekday = WEEKDAYS[nearest["weekday"]]
        looks_back = self.past and not nearest["step"] and weekday != self.today.weekday()
        return _nearest(self.today, weekday, "past" if looks_back else nearest["step"])

    def _shifted(self, text: str) -> date | None:
        """`in 3 weeks`, `two days ago`, `the day after tomorrow`."""
        shift = next((found.groupdict() for form in _SHIFTS if (found := form.fullmatch(text))), None)
        if not shift:
            return None
        # With no count, only "the day before" names one day: "the week after Easter" names seven.
        one_day = shift["unit"] == "day" and shift.get("start") and not text.startswith("days")
        many = count(shift["count"]) if shift["count"] else 1 if one_day else None
        start = self._resolve(trimmed(shift["start"])) if shift.get("start") else self.today
        if many is None or not start:
            return None
        many = -many if shift.get("direction") in ("ago", "before") else many
        if shift["unit"] in _DAYS_IN:
            return start + timedelta(many * _DAYS_IN[shift["unit"]])
        in_year, month = _month_after(start, many * _MONTHS_IN[shift["unit"]])
        return Day(month, start.day).in_year(in_year)

    def _in_stepped_month(self, text: str) -> date | None:
        """`20th of next month`, `the last day of the month`."""
        day, _, step = text.removesuffix(" month").rpartition(" ")
        if not self.today or not text.endswith(" month") or (step not in _STEPS and step != "the"):
            return None
        if step == "the" and day != "last day of":
            return None
        return _day_of_month(day.removesuffix(" of"), *_month_after(self.today, _STEPS.get(step, 0)))

    def _yearly(self, text: str) -> date | None:
        """A day that comes once a year: `Christmas`, `next Easter`, `March 3rd last year`."""
        if dated := _IN_YEAR.fullmatch(text):
            if dated["year"]:
                return self._in_year(dated["day"], year(dated["year"]))
            return self._in_year(
                dated["day"], self.today.year + _STEPS[dated["step"]] if self.today else None
            )
        if found := self._next(lambda in_year: self._in_year(text, in_year)):
            return found
        step, _, name = text.partition(" ")
        if not self.today or step not in _STEPS or not (this_year := self._in_year(name, self.today.year)):
            return None
        # Said in June, "next Christmas" is this year's to some people and next year's to others.
        plain = this_year <= self.today if step == "next" else this_year >= self.today
        return self._in_year(name, self.today.year + _STEPS[step]) if plain else None

    def _in_year(self, text: str, in_year: int | None) -> date | None:
        if not in_year:
            return None
        if (day := read_day(text, self.region)) and not day.year and day.weekday is None:
            return day.in_year(in_year)
        if (placed := _IN_MONTH.fullmatch(text)) and placed["month"] in MONTHS:
            return _day_of_month(placed["day"], in_year, MONTHS[placed["month"]])
        return holiday(text, in_year, self.region)

    def _next(self, in_year: Callable[[int], date | None]) -> date | None:
        if not self.today:
            return None
        this_year = self.today.year
        return self._first(in_year(this_year + n * self._direction) for n in range(_LONGEST_WAIT + 1))

    def _first(self, days: Iterable[date | None]) -> date | None:
        today = self.today
        return next(
            (day for day in days if day and today and (day - today).days * self._direction >= 0), None
        )

    @property
    def _direction(self) -> int:
        return -1 if self.past else 1


def _nearest(today: date, weekday: int, step: str | None) -> date | None:
    """`next Friday` is read only where "the coming Friday" and "Friday of next week" are one day."""
    ahead, behind = (weekday - today.weekday()) % 7, (today.weekday() - weekday) % 7
    if step == "next":
        return today + timedelta(ahead or 7) if weekday <= today.weekday() else None
    if step == "last":
        return today - timedelta(behind or 7) if weekday >= today.weekday() else None
    if step and step.endswith("past"):
        return today - timedelta(behind or 7)
    if step and step.endswith("coming"):
        return today + timedelta(ahead or 7)
    return today + timedelta(ahead) if ahead or step else None


def _day_of_month(text: str, in_year: int, month: int) -> date | None:
    if text == "last day":
        return next(filter(None, (Day(month, day).in_year(in_year) for day in (31, 30, 29, 28))), None)
    if placed := _PLACED.fullmatch(text):
        return weekday_of_month(in_year, month, WEEKDAYS[placed["weekday"]], PLACES[placed["place"]])
    day = ORDINALS.get(text.removesuffix(" day"))
    return Day(month, day).in_year(in_year) if day else None


def _month_after(start: date, months: int) -> tuple[int, int]:
    in_year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return in_year, month + 1


def _on_weekday(day: date | None, weekday: int | None) -> date | None:
    return day if day and weekday in (None, day.weekday()) else None

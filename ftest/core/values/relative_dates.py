"""Resolves what is said of a day to a date, against the fixture's `today` where it needs one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ftest.core.language import word_lists, word_set
from ftest.core.values.dates import (
    MONTHS,
    PLACES,
    WEEKDAYS,
    WrittenDay,
    day_words,
    holiday_in_words,
    read_day,
    read_year,
    read_yearly_day,
    trimmed,
    without_weekday,
)
from ftest.core.values.numbers import NTH, read_count
from ftest.core.values.reading import any_of

FROM_EASTER: dict[str, int] = word_lists("calendar")["days_from_easter"]
_ORTHODOX_REGIONS = word_set("BG BY CY ET GE GR MD ME MK RO RS RU UA")  # their Easter is not read
_NEAR: dict[str, int] = word_lists("calendar")["days_from_today"]
_STEPS = {"this": 0, "next": 1, "last": -1}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "year": 12}
_LONGEST_WAIT = 8  # years, for a 29th of February
_SUNDAY = 6

_WEEKDAY = rf"(?P<weekday>{any_of(WEEKDAYS)})"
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
_SAID_TWICE = re.compile(rf"(?:{_WHICH} {_WEEKDAY}|(?P<near>{any_of(_NEAR)})),? \(?(?P<day>[^()]+)\)?")
_IN_MONTH = re.compile(r"(?P<day>.+?) (?:of|in) (?P<month>.+)")
_PLACED = re.compile(rf"(?P<place>{any_of(PLACES)}) {_WEEKDAY}")
_IN_YEAR = re.compile(rf"(?P<day>.+?) (?:of |in )?(?:{_STEP} year|(?P<year>[0-9]{{4}}))")
# Separators are dropped before matching, which would turn "1.5 weeks" or "twenty/one" into other numbers.
_SPLIT_NUMBER = re.compile(r"[0-9] ?[,./-] ?[0-9]{1,3}\b|(?:^| )[,./-]|/")


@dataclass(frozen=True, slots=True)
class Calendar:
    """Where and when something was said. Without `today`, only a day with a year is resolved."""

    region: str
    today: date | None
    past: bool = False  # a day with no year is the last one, not the next

    def resolve(self, text: str) -> date | None:
        """The one date that the whole text names. None if it names none, or people would differ on which."""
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
        phrase = day_words(text)
        if found := self._day_phrase(phrase) or self._weekday(phrase) or self._shifted(phrase):
            return found
        rest, weekday = without_weekday(text)
        return None if weekday is None else _on_weekday(self._day_phrase(day_words(rest)), weekday)

    def _said_twice(self, said: re.Match[str]) -> date | None:
        """`next Monday the 8th`, `tomorrow, March 11`: the second half, if the first agrees."""
        back = _NEAR.get(said["near"], 0) < 0 or (said["step"] or "").endswith(("last", "past"))
        day = replace(self, past=back).resolve(said["day"])
        if not day or not self.today:
            return None
        days_off = (day - self.today).days
        if said["near"]:
            return day if days_off == _NEAR[said["near"]] else None
        return _on_weekday(day, WEEKDAYS[said["weekday"]]) if abs(days_off) <= 14 else None

    def _day_phrase(self, text: str) -> date | None:
        """A day that a weekday may stand beside: `tomorrow`, `the 13th`, `Christmas`."""
        if self.today and text in _NEAR:
            return self.today + timedelta(_NEAR[text])
        if self.today and text in NTH:
            for months in range(3):
                year, month = _month_after(self.today, months * self._direction)
                if day := self._unless_behind(WrittenDay(month, NTH[text]).in_year(year)):
                    return day
            return None
        return self._in_stepped_month(text) or self._yearly(text)

    def _weekday(self, text: str) -> date | None:
        """`Friday`, `this past Friday`, `Friday of next week`."""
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
        if nearest["step"] == "this":  # "I started this Monday"
            looks_back = self.past and weekday < self.today.weekday()
        else:
            looks_back = self.past and not nearest["step"] and weekday != self.today.weekday()
        return _nearest(self.today, weekday, "past" if looks_back else nearest["step"])

    def _shifted(self, text: str) -> date | None:
        """`in 3 weeks`, `two days ago`, `the day after tomorrow`."""
        found = next(filter(None, (form.fullmatch(text) for form in _SHIFTS)), None)
        if not found:
            return None
        shift = found.groupdict()
        if shift["count"]:
            many = read_count(shift["count"])
        elif shift["unit"] == "day" and "start" in shift and not text.startswith("days"):
            many = 1
        else:
            many = None  # "the day before Easter" names one day, but "the week after Easter" seven
        start = self._resolve(trimmed(shift["start"])) if "start" in shift else self.today
        if many is None or not start:
            return None
        if shift.get("direction") in ("ago", "before"):
            many = -many
        if shift["unit"] in _DAYS_IN:
            return start + timedelta(many * _DAYS_IN[shift["unit"]])
        year, month = _month_after(start, many * _MONTHS_IN[shift["unit"]])
        return WrittenDay(month, start.day).in_year(year)

    def _in_stepped_month(self, text: str) -> date | None:
        """`20th of next month`, `the last day of the month`."""
        if text == "last day of the month":  # other days "of the month" come every month
            text = "last day of this month"
        day, _, step = text.removesuffix(" month").rpartition(" ")
        if not self.today or not text.endswith(" month") or step not in _STEPS:
            return None
        return _day_of_month(day.removesuffix(" of"), *_month_after(self.today, _STEPS[step]))

    def _yearly(self, text: str) -> date | None:
        """A day that comes once a year: `Christmas`, `next Easter`, `March 3rd last year`."""
        if dated := _IN_YEAR.fullmatch(text):
            if dated["year"]:
                return self._in_year(dated["day"], read_year(dated["year"]))
            if not self.today:
                return None
            return self._in_year(dated["day"], self.today.year + _STEPS[dated["step"]])
        if found := self._next(lambda year: self._in_year(text, year)):
            return found
        step, _, name = text.partition(" ")
        if not self.today or step not in _STEPS:
            return None
        this_year = self._in_year(name, self.today.year)
        if not this_year:
            return None
        # Said in June, "next Christmas" is this year's to some people and next year's to others.
        is_plain = this_year <= self.today if step == "next" else this_year >= self.today
        return self._in_year(name, self.today.year + _STEPS[step]) if is_plain else None

    def _in_year(self, text: str, year: int | None) -> date | None:
        """`March 3rd`, `first Monday in May` or a holiday, in that year."""
        if not year:
            return None
        text = holiday_in_words(text, self.region) or text
        if day := read_yearly_day(text, self.region):
            return day.in_year(year)
        placed = _IN_MONTH.fullmatch(text)
        if placed and placed["month"] in MONTHS:
            return _day_of_month(placed["day"], year, MONTHS[placed["month"]])
        days_off = FROM_EASTER.get(text.replace("'", ""))
        if days_off is None or self.region in _ORTHODOX_REGIONS:
            return None
        from dateutil.easter import easter

        return easter(year) + timedelta(days_off)

    def _next(self, in_year: Callable[[int], date | None]) -> date | None:
        """The next time that a yearly day comes, today included; looking back, the last time."""
        if not self.today:
            return None
        for years in range(_LONGEST_WAIT + 1):
            if day := self._unless_behind(in_year(self.today.year + years * self._direction)):
                return day
        return None

    def _unless_behind(self, day: date | None) -> date | None:
        """The day, if it is today or lies the way that this calendar looks."""
        return day if day and self.today and (day - self.today).days * self._direction >= 0 else None

    @property
    def _direction(self) -> int:
        return -1 if self.past else 1


def _nearest(today: date, weekday: int, step: str | None) -> date | None:
    """`next Friday` is read only where "the coming Friday" and "Friday of next week" are one day."""
    ahead, behind = (weekday - today.weekday()) % 7, (today.weekday() - weekday) % 7
    if (step, ahead) == ("next", 1) or (step, behind) == ("last", 1):
        return None  # whoever meant that day would more likely say tomorrow, or yesterday
    if step == "next":
        return today + timedelta(ahead or 7) if weekday <= today.weekday() else None
    if step == "last":
        return today - timedelta(behind or 7) if weekday >= today.weekday() else None
    if step and step.endswith("past"):
        return today - timedelta(behind or 7)
    if step and step.endswith("coming"):
        return today + timedelta(ahead or 7)
    return today + timedelta(ahead) if ahead or step else None


def _day_of_month(text: str, year: int, month: int) -> date | None:
    """`20th`, `last day` or `second Tuesday`, in that month."""
    placed = _PLACED.fullmatch(text)
    if not placed and text != "last day":
        number = NTH.get(text.removesuffix(" day"))
        return WrittenDay(month, number).in_year(year) if number else None
    days = list(filter(None, (WrittenDay(month, number).in_year(year) for number in range(1, 32))))
    place = -1
    if placed:
        days = [day for day in days if day.weekday() == WEEKDAYS[placed["weekday"]]]
        place = PLACES[placed["place"]]
    if not days or place > len(days):
        return None
    return days[place - 1] if place > 0 else days[-1]


def _month_after(start: date, months: int) -> tuple[int, int]:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return year, month + 1


def _on_weekday(day: date | None, weekday: int | None) -> date | None:
    """The day, unless a weekday was said that it does not fall on."""
    return day if day and weekday in (None, day.weekday()) else None

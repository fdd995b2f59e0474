"""Days as people write them, with or without a year. Nothing here depends on today's date."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ftest.core.values.number_words import ORDINALS, UNDER_100, digit_pair, spoken_number
from ftest.core.values.regions import EITHER_FIRST, MONTH_FIRST, YEAR_FIRST

_MONTH_NAMES = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
    "november", "december",
)  # fmt: skip
_WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

MONTHS = {short: n for n, name in enumerate(_MONTH_NAMES, 1) for short in (name, name[:3])} | {"sept": 9}
WEEKDAYS = {short: n for n, name in enumerate(_WEEKDAY_NAMES) for short in (name, name[:3])}
WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
DAYS = ORDINALS | {words: n for words, n in UNDER_100.items() if 0 < n < 32}
DAYS |= {digits: n for n in range(1, 32) for digits in (str(n), f"{n:02}")}
PLACES = {word: n for word, n in ORDINALS.items() if n < 6} | {"last": -1}
"""Which of a month's Mondays."""

_YEAR = re.compile(r"[12][0-9]{3}")
_CENTURIES = {"eighteen": 1800, "nineteen": 1900, "twenty": 2000}


def year(text: str) -> int | None:
    """`1978`, `nineteen seventy eight`, `two thousand and five`. A missing century is not filled in."""
    if _YEAR.fullmatch(text):
        return int(text)
    century, _, rest = text.partition(" ")
    if century in _CENTURIES and (within := digit_pair(rest)):
        return _CENTURIES[century] + within
    number = spoken_number(text)
    return number if number and 1000 <= number < 3000 else None


def one_of(words: dict[str, int]) -> str:
    """A pattern for any of these words."""
    return "|".join(sorted(words, key=len, reverse=True))


_LEAP_YEAR = 2000
_MONTH = one_of(MONTHS)
_WEEKDAY_BEFORE = re.compile(rf"({one_of(WEEKDAYS)})\b[., -]+(?:the )?(.+)")
_WEEKDAY_AFTER = re.compile(rf"(.+?)(?:,? |,| ?(?=\())\(?({one_of(WEEKDAYS)})\.?\)?")
_MIDNIGHT = re.compile(
    r"(?<=[0-9])(?:(?:t|,? )(?:0?0:00(?::00(?:[.,]0+)?)?|12:00(?::00)? ?am)|t000000)"
    r" ?(?:z|utc|gmt|[+-][01][0-9](?::?[0-9]{2})?)?$"
)
_CANONICAL_MONTH_DAY = re.compile(r"(?:--|xxxx-)?(0[1-9]|1[0-2])-([0-9]{2})")
_YEAR_FIRST = re.compile(r"([0-9]{4}) ?([-/. ]) ?([0-9]{1,2}) ?\2 ?([0-9]{1,2})")
_COMPACT = re.compile(r"((?:1[89]|20)[0-9]{2})([0-9]{2})([0-9]{2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2}) ?([-/.]) ?([0-9]{1,2})(?: ?\2 ?([0-9]{4}))?")
_WORDS_ONLY = re.compile(r"[a-z0-9](?:[a-z0-9 ,./'-]*[a-z0-9])?")
_WORD = re.compile(r"[0-9]+(?:(?:st|nd|rd|th)(?![a-z]))?|[a-z']+")
_NAMED_MONTH = re.compile(rf"(?:(.+?) )??(?:(?<=(?:st|nd|rd|th) )day of |of )?({_MONTH})(?: (?:the )?(.+))?")


class Day(NamedTuple):
    month: int
    day: int
    year: int | None = None
    weekday: int | None = None  # as written; with no year there is nothing to check it against

    @property
    def month_day(self) -> str:
        return f"{self.month:02}-{self.day:02}"

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month, self.day)
        except ValueError:
            return None


@lru_cache(maxsize=256)
def read_day(text: str, region: str) -> Day | None:
    text, weekday = without_weekday(_MIDNIGHT.sub("", trimmed(text)))
    day = _in_figures(text, region) or _in_words(words(text))
    real = day and day.in_year(_LEAP_YEAR if day.year is None else day.year)
    if not day or not real or (day.year and weekday not in (None, real.weekday())):
        return None
    return day._replace(weekday=weekday)


def trimmed(text: str) -> str:
    return text.removeprefix("on ").removeprefix("the ").removesuffix(".")


def without_weekday(text: str) -> tuple[str, int | None]:
    if before := _WEEKDAY_BEFORE.fullmatch(text):
        return before[2], WEEKDAYS[before[1]]
    if after := _WEEKDAY_AFTER.fullmatch(text):
        return after[1], WEEKDAYS[after[2]]
    return text, None


def words(text: str) -> str:
    """Words and numbers with one space between; empty if the text holds any sign but a separator."""
    return " ".join(_WORD.findall(text)) if _WORDS_ONLY.fullmatch(text) else ""


def _in_figures(text: str, region: str) -> Day | None:
    if found := _CANONICAL_MONTH_DAY.fullmatch(text):
        return Day(int(found[1]), int(found[2]))
    if found := _YEAR_FIRST.fullmatch(text):
        return Day(int(found[3]), int(found[4]), int(found[1]))
    if found := _COMPACT.fullmatch(text):
        return Day(int(found[2]), int(found[3]), int(found[1]))
    if found := _YEAR_LAST.fullmatch(text):
        return _by_region(int(found[1]), int(found[3]), int(found[4]) if found[4] else None, region)
    return None


def _by_region(first: int, second: int, in_year: int | None, region: str) -> Day | None:
    if first > 12 or second > 12 or first == second:
        month_first = first <= 12
    elif region in EITHER_FIRST or (region in YEAR_FIRST and in_year):
        return None
    else:
        month_first = region in MONTH_FIRST or region in YEAR_FIRST
    return Day(first, second, in_year) if month_first else Day(second, first, in_year)


def _in_words(text: str) -> Day | None:
    found = _NAMED_MONTH.fullmatch(text)
    if not found:
        return None
    before, month, after = found[1], MONTHS[found[2]], found[3] or ""
    if before in DAYS:
        return _dated(month, DAYS[before], after)
    if before:
        return Day(month, DAYS[after], year(before)) if after in DAYS and year(before) else None
    # "May twenty one" is a day; "May twenty twenty one" is a month and a year, and so is not read.
    parts = after.split()
    splits = ((" ".join(parts[:length]), " ".join(parts[length:])) for length in (2, 1))
    days = (_dated(month, DAYS[day], rest) for day, rest in splits if day in DAYS)
    return next(filter(None, days), None)


def _dated(month: int, day: int, rest: str) -> Day | None:
    in_year = year(rest.removeprefix("of ").removeprefix("in "))
    return Day(month, day, in_year) if in_year or not rest else None

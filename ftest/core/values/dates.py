"""Days as people write them, with or without a year. Nothing here depends on today's date."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ftest.core.language import word_lists, word_set
from ftest.core.values.numbers import NTH, UNDER_100, digit_pair, spoken_number
from ftest.core.values.reading import any_of

_NAMES = word_lists("calendar")["names"]
_CENTURIES: dict[str, int] = _NAMES["centuries"]
HOLIDAYS: dict[str, dict[str, str]] = word_lists("calendar")["holidays"]


def _numbered(names: str, first: int) -> dict[str, int]:
    """The number of each name, and of its short forms."""
    numbers = {}
    for number, name in enumerate(names.split(), first):
        numbers[name] = numbers[name[:3]] = number
    return numbers | {short: numbers[name] for short, name in _NAMES["short"].items() if name in numbers}


MONTHS = _numbered(_NAMES["months"], 1)
WEEKDAYS = _numbered(_NAMES["weekdays"], 0)
DAY_NUMBERS = NTH | {spelled: number for spelled, number in UNDER_100.items() if 0 < number < 32}
DAY_NUMBERS |= {digits: number for number in range(1, 32) for digits in (str(number), f"{number:02}")}
PLACES = {word: number for word, number in NTH.items() if number < 6} | {"last": -1}
"""Which of a month's Mondays."""

# The order in which regions write a date's figures. All others put the day first.
_MONTH_FIRST_REGIONS = word_set("US AS GU MP PR UM VI FM MH PW PH")
_YEAR_FIRST_REGIONS = word_set("CN HU JP KP KR LT MN TW")
_MIXED_REGIONS = word_set("CA ZA")

_YEAR = re.compile(r"[12][0-9]{3}")
_LEAP_YEAR = 2000
_MONTH = any_of(MONTHS)
_WEEKDAY_BEFORE = re.compile(rf"({any_of(WEEKDAYS)})\b[., -]+(?:the )?(.+)")
_WEEKDAY_AFTER = re.compile(rf"(.+?)(?:,? |,| ?(?=\())\(?({any_of(WEEKDAYS)})\.?\)?")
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


class WrittenDay(NamedTuple):
    """A day of the year, with whatever else was written of it."""

    month: int
    day: int
    year: int | None = None
    weekday: int | None = None  # as written; with no year there is nothing to check it against

    @property
    def month_day(self) -> str:
        return f"{self.month:02}-{self.day:02}"

    def in_year(self, year: int) -> date | None:
        """None if that year has no such day."""
        try:
            return date(year, self.month, self.day)
        except ValueError:
            return None


@lru_cache(maxsize=256)
def read_day(text: str, region: str) -> WrittenDay | None:
    """The day that the whole text names, if there is such a day and any weekday agrees with it."""
    text, weekday = without_weekday(_MIDNIGHT.sub("", trimmed(text)))
    day = _in_figures(text, region) or _in_words(day_words(text))
    if not day:
        return None
    real = day.in_year(_LEAP_YEAR if day.year is None else day.year)
    if not real or (day.year and weekday not in (None, real.weekday())):
        return None
    return day._replace(weekday=weekday)


def read_yearly_day(text: str, region: str) -> WrittenDay | None:
    """A day that is written with no year and no weekday, so that every year has it."""
    day = read_day(text, region)
    return day if day and not day.year and day.weekday is None else None


def stored_month_day(text: str | None) -> WrittenDay | None:
    """Of a canonical `month_day`. None for one that was not understood, though it may look it: `02-30`."""
    found = _CANONICAL_MONTH_DAY.fullmatch(text or "")
    day = WrittenDay(int(found[1]), int(found[2])) if found else None
    return day if day and day.in_year(_LEAP_YEAR) else None


def may_be_day_first(text: str, region: str) -> bool:
    """Whether a canonical `03-04` could also be the region's way to write 3 April."""
    found = _CANONICAL_MONTH_DAY.fullmatch(text)
    if not found or not text[0].isdigit():
        return False
    month, day = int(found[1]), int(found[2])
    return _by_region(month, day, None, region) != WrittenDay(month, day)


def holiday_in_words(name: str, region: str) -> str | None:
    """When a holiday falls in the region: `december 25`, `last monday of may`. Easter has no such words."""
    name = name.replace("'", "")
    return HOLIDAYS["everywhere"].get(name) or HOLIDAYS.get(region, {}).get(name)


def trimmed(text: str) -> str:
    """Without what may stand round a day: `on the 3rd.` is `3rd`."""
    return text.removeprefix("on ").removeprefix("the ").removesuffix(".")


def without_weekday(text: str) -> tuple[str, int | None]:
    """The rest of the text, and the weekday that opens or closes it. Monday is 0."""
    if before := _WEEKDAY_BEFORE.fullmatch(text):
        return before[2], WEEKDAYS[before[1]]
    if after := _WEEKDAY_AFTER.fullmatch(text):
        return after[1], WEEKDAYS[after[2]]
    return text, None


def day_words(text: str) -> str:
    """Words and numbers with one space between; empty if the text holds any sign but a separator."""
    return " ".join(_WORD.findall(text)) if _WORDS_ONLY.fullmatch(text) else ""


def _in_figures(text: str, region: str) -> WrittenDay | None:
    if found := _CANONICAL_MONTH_DAY.fullmatch(text):
        return WrittenDay(int(found[1]), int(found[2]))
    if found := _YEAR_FIRST.fullmatch(text):
        return WrittenDay(int(found[3]), int(found[4]), int(found[1]))
    if found := _COMPACT.fullmatch(text):
        return WrittenDay(int(found[2]), int(found[3]), int(found[1]))
    if found := _YEAR_LAST.fullmatch(text):
        return _by_region(int(found[1]), int(found[3]), int(found[4]) if found[4] else None, region)
    return None


def _by_region(first: int, second: int, year: int | None, region: str) -> WrittenDay | None:
    if first > 12 or second > 12 or first == second:
        month_first = first <= 12
    elif region in _MIXED_REGIONS or (region in _YEAR_FIRST_REGIONS and year):
        return None
    else:
        month_first = region in _MONTH_FIRST_REGIONS or region in _YEAR_FIRST_REGIONS
    return WrittenDay(first, second, year) if month_first else WrittenDay(second, first, year)


def _in_words(text: str) -> WrittenDay | None:
    found = _NAMED_MONTH.fullmatch(text)
    if not found:
        return None
    before, month, after = found[1], MONTHS[found[2]], found[3] or ""
    if before in DAY_NUMBERS:
        return _dated(month, DAY_NUMBERS[before], after)
    if before:
        year = read_year(before)
        return WrittenDay(month, DAY_NUMBERS[after], year) if year and after in DAY_NUMBERS else None
    # "May twenty one" is a day; "May twenty twenty one" is a month and a year, and so is not read.
    parts = after.split()
    for length in (2, 1):
        spelled, rest = " ".join(parts[:length]), " ".join(parts[length:])
        if spelled in DAY_NUMBERS and (day := _dated(month, DAY_NUMBERS[spelled], rest)):
            return day
    return None


def _dated(month: int, day: int, rest: str) -> WrittenDay | None:
    year = read_year(rest.removeprefix("of ").removeprefix("in "))
    return WrittenDay(month, day, year) if year or not rest else None


def read_year(text: str) -> int | None:
    """`1978`, `nineteen seventy eight`, `two thousand and five`. A missing century is not filled in."""
    if _YEAR.fullmatch(text):
        return int(text)
    century, _, rest = text.partition(" ")
    if century in _CENTURIES and (within := digit_pair(rest)):
        return _CENTURIES[century] + within
    number = spoken_number(text)
    return number if number and 1000 <= number < 3000 else None

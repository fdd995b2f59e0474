"""Names of months, weekdays, days and years."""

import re

from ftest.core.values.number_words import ORDINALS, UNDER_100, digit_pair, spoken_number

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

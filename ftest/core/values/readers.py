"""Picks the reader for a kind of value."""

import re
from functools import lru_cache

from ftest.core.records.ontology import ValueKind
from ftest.core.values.choices import read_boolean
from ftest.core.values.dates import Day, read_day, trimmed, words
from ftest.core.values.datetimes import read_datetime
from ftest.core.values.emails import read_email
from ftest.core.values.holidays import fixed_holiday
from ftest.core.values.number_words import ORDINALS
from ftest.core.values.numbers import read_number
from ftest.core.values.phones import read_phone
from ftest.core.values.pronouns import read_pronoun
from ftest.core.values.quantities import read_quantity
from ftest.core.values.reading import Reading, exactly
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.schedules import read_schedule
from ftest.core.values.times import read_time

# Longer text is no typed value. The bound keeps the patterns' backtracking and the cache's size constant.
LONGEST = 300

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
# In plain text, 3.10, 20030925 and 14-3 are as likely a version, an id and a score.
_OTHER_FIGURES = re.compile(r"[0-9]+(?:\.[0-9]+)?\.?|(?!(?:0[1-9]|1[0-2])-[0-9]{2})[0-9]+ ?- ?[0-9]+")
_TIME_MARK = re.compile(r"[0-9]:[0-9]|[0-9 ][ap]\.? ?m\b|noon|mid|morning|evening|night|clock")


@lru_cache(maxsize=32768)
def reading(kind: ValueKind, text: str, calendar: Calendar) -> Reading | None:
    """What folded text says as a value of this kind. For `text`, what it says as a date or a time."""
    region = calendar.region
    match kind:
        case "month_day":
            return _month_day(text, calendar)
        case "date":
            return _date(text, calendar)
        case "datetime":
            return read_datetime(text, lambda day: _date(day, calendar))
        case "quantity":
            return read_quantity(text, region)
        case "time":
            return read_time(text)
        case "number":
            return read_number(text, region)
        case "phone":
            return read_phone(text, region)
        case "rrule":
            return read_schedule(text, calendar)
        case "pronoun":
            return exactly(read_pronoun(text))
        case "email":
            return exactly(read_email(text))
        case "boolean":
            return exactly(read_boolean(text))
        case _:
            return _date_or_time(text, region)


def has_month_day(full: Reading, month_day: Reading) -> bool:
    """Whether the first is a full date, and the second its month and day."""
    return bool(_ISO_DATE.fullmatch(full.key)) and month_day.key == f"--{full.key[5:]}"


def has_day_and_time(extracted: Reading, gold: Reading) -> bool:
    """Whether it has gold's day, and its time if gold states one."""
    day, _, time = extracted.key.partition("T")
    gold_day, _, gold_time = gold.key.partition("T")
    return gold_day in (day, f"--{day[5:]}") and gold_time in ("", time)


def _month_day(text: str, calendar: Calendar) -> Reading | None:
    day = read_day(text, calendar.region) or fixed_holiday(words(trimmed(text)), calendar.region)
    # A birthday on "the 22nd" lacks its month, which is not filled in.
    if not day and trimmed(text) not in ORDINALS and (resolved := calendar.resolve(text)):
        day = Day(resolved.month, resolved.day)
    return Reading(day.month_day, _key(day)) if day else None


def _date(text: str, calendar: Calendar) -> Reading | None:
    if resolved := calendar.resolve(text):
        return exactly(resolved.isoformat())
    return _unresolved(
        read_day(text, calendar.region) or fixed_holiday(words(trimmed(text)), calendar.region)
    )


def _date_or_time(text: str, region: str) -> Reading | None:
    if day := None if _OTHER_FIGURES.fullmatch(text) else read_day(text, region):
        return _unresolved(day)
    time = read_time(text) if _TIME_MARK.search(text) else None
    return Reading(None, time.key) if time else None


def _unresolved(day: Day | None) -> Reading | None:
    """With no year to check it against, a weekday may be what tells two dates apart."""
    return Reading(None, _key(day)) if day and (day.year or day.weekday is None) else None


def _key(day: Day) -> str:
    return f"{day.year:04}-{day.month_day}" if day.year else f"--{day.month_day}"

"""Picks the reader for a kind of value, and reads the kinds that join a day, a year and a time."""

import re
from datetime import date, timedelta
from functools import lru_cache

from ftest.core.records.ontology import ValueKind
from ftest.core.values.ages import read_age
from ftest.core.values.contacts import read_email, read_phone
from ftest.core.values.dates import (
    WrittenDay,
    day_words,
    holiday_in_words,
    may_be_day_first,
    read_day,
    trimmed,
)
from ftest.core.values.numbers import NTH, read_number
from ftest.core.values.quantities import read_quantity
from ftest.core.values.reading import Reading, exactly
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.schedules import read_schedule
from ftest.core.values.times import ends_a_night, read_time
from ftest.core.values.wording import read_boolean, read_pronoun

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
# In plain text, 3.10, 20030925 and 14-3 are as likely a version, an id and a score.
_OTHER_FIGURES = re.compile(r"[0-9]+(?:\.[0-9]+)?\.?|(?!(?:0[1-9]|1[0-2])-[0-9]{2})[0-9]+ ?- ?[0-9]+")
_TIME_MARK = re.compile(r"[0-9]:[0-9]|[0-9 ][ap]\.? ?m\b|noon|mid|morning|evening|night|clock")
_JOINT = re.compile(r",? (?:at |on |@ ?|- )?|(?<=[0-9])t(?=[0-9])")
_SAYS_TODAY = re.compile(r"\btonight\b|\bthis (?:morning|afternoon|evening)\b")
# Four bare figures are as likely a year, and "Friday at midnight" may be either end of Friday.
_NO_TIME = re.compile(r"[0-9]{3,4}|(?!.*tonight).*midnight.*")
_NIGHT_OF_THE_DAY = re.compile(r"^night\b|\btonight\b")  # "Friday night at 1am" is on Saturday


@lru_cache(maxsize=32768)
def read_as(kind: ValueKind, text: str, calendar: Calendar) -> Reading | None:
    """What folded text says as a value of this kind. For `text`, what it says as a date or a time."""
    region = calendar.region
    match kind:
        case "month_day":
            return _month_day(text, calendar)
        case "date":
            return _date(text, calendar)
        case "datetime":
            return _datetime(text, calendar)
        case "quantity":
            return read_quantity(text, region)
        case "age":
            return read_age(text)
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
    day = _day_or_holiday(text, calendar.region)
    # A birthday on "the 22nd" lacks its month, which is not filled in.
    if not day and trimmed(text) not in NTH and (resolved := calendar.resolve(text)):
        day = WrittenDay(resolved.month, resolved.day)
    return Reading(day.month_day, _key(day)) if day else None


def _date(text: str, calendar: Calendar) -> Reading | None:
    if resolved := calendar.resolve(text):
        day = resolved.isoformat()
        return Reading(None if may_be_day_first(text, calendar.region) else day, day)
    return _unresolved(_day_or_holiday(text, calendar.region))


def _day_or_holiday(text: str, region: str) -> WrittenDay | None:
    """Of the holidays, only those that have the same date every year."""
    return read_day(holiday_in_words(day_words(trimmed(text)), region) or text, region)


def _datetime(text: str, calendar: Calendar) -> Reading | None:
    """A day and a time in either order, as `YYYY-MM-DDTHH:MM`; or a day alone.

    Text that can be split in two ways is not read.
    """
    if _SAYS_TODAY.search(text) and (today := _joined("today", text, calendar)):
        return today
    found = set()
    for joint in _JOINT.finditer(text):
        left, right = text[: joint.start()], text[joint.end() :]
        if right.isdigit() and "at" in joint[0]:
            right += " oclock"
        found |= {_joined(left, right, calendar), _joined(right, left, calendar)}
    found.discard(None)
    if not found:
        return _date(text, calendar)
    return found.pop() if len(found) == 1 else None


def _joined(day_text: str, time_text: str, calendar: Calendar) -> Reading | None:
    time = None if _NO_TIME.fullmatch(time_text) else read_time(time_text)
    day = time and _date(day_text, calendar)
    if time and day and ends_a_night(time_text, time.key):
        # "Friday at 2 at night" may be in the night before Friday, or the one after.
        is_next_day = _NIGHT_OF_THE_DAY.search(time_text) or "night" not in time_text
        day = _day_after(day) if is_next_day else None
    if not time or not day:
        return None
    whole = day.canonical and time.canonical
    return Reading(f"{day.canonical}T{time.canonical}" if whole else None, f"{day.key}T{time.key}")


def _day_after(day: Reading) -> Reading | None:
    if not day.canonical or day.canonical == date.max.isoformat():
        return None
    return exactly((date.fromisoformat(day.canonical) + timedelta(1)).isoformat())


def _date_or_time(text: str, region: str) -> Reading | None:
    if not _OTHER_FIGURES.fullmatch(text) and (day := read_day(text, region)):
        return _unresolved(day)
    time = read_time(text) if _TIME_MARK.search(text) else None
    return Reading(None, time.key) if time else None


def _unresolved(day: WrittenDay | None) -> Reading | None:
    """With no year to check it against, a weekday may be what tells two dates apart."""
    return Reading(None, _key(day)) if day and (day.year or day.weekday is None) else None


def _key(day: WrittenDay) -> str:
    return f"{day.year:04}-{day.month_day}" if day.year else f"--{day.month_day}"

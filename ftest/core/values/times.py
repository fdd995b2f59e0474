"""Times of day, as `HH:MM`. Am or pm is never filled in."""

import re
from typing import NamedTuple

from ftest.core.language import word_lists
from ftest.core.values.numbers import UNDER_100, digit_pair, read_count, unhyphenated
from ftest.core.values.reading import Reading, exactly

_CANONICAL = re.compile(r"(?:[01][0-9]|2[0-3]):[0-5][0-9]")
_ZONED = re.compile(
    r"(.+?)(?: \(?((?:utc|gmt)(?:[+-][0-9]{1,2}(?::[0-9]{2})?)?|[ecmp][sd]?t|[cew]es?t|[bijk]st|ae[sd]t"
    r"|(?:eastern|central|mountain|pacific)(?: time)?)\)?|(?<=[0-9])(z))"
)
_MERIDIEM = re.compile(r"(?<![a-z])([ap])\.? ?m\b\.?|(?<=[0-9])([ap])$")
_OCLOCK = re.compile(r" ?o[' ]?clock")
_FILLER = re.compile(r"^(?:at |@ ?)?(?:exactly )?|(?: sharp| exactly| on the dot)?\.?$")
_PERIOD = r"(?:in the |this |at )?(morning|afternoon|evening|night|tonight)"
_PERIOD_AFTER = re.compile(rf"(.+?),? {_PERIOD}")
_PERIOD_BEFORE = re.compile(rf"{_PERIOD},? (?:at )?(.+)")
_OFFSET = re.compile(r"(.+?)(?: ?min(?:ute)?s?)? (past|after|to|before|till?|of) (.+)")
_DIGITAL = re.compile(r"t?([0-9]{1,2})(?:[:.h]| (?=[0-9]{2}$))([0-5][0-9])(?::([0-5][0-9])(?:\.0+)?)?")
_COMPACT = re.compile(r"([0-9]{1,2}?)([0-5][0-9])?")
_HOURS = re.compile(r"(.+?) ?(?:h|hrs|hours)")
_NIGHT = re.compile(r"(?<!fort)night|(?<![0-9:])24[:.h]?00\b")
_BARE = re.compile(r"0?([0-9]{1,2}:[0-9]{2})(?::00)?")

_WORDS = word_lists("calendar")["times"]
_NAMED: dict[str, int] = dict(_WORDS["named_hours"])
_NAMED |= {f"{twelve} {name}": hour for name, hour in _NAMED.items() for twelve in _WORDS["twelves"]}
_PARTS_OF_HOUR: dict[str, int] = _WORDS["minutes"]
# The hours that each word can mean: "3 in the evening" is no time.
_HOURS_OF = {
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(12),
    "afternoon": range(12, 19),
    "evening": range(16, 24),
    "night": (*range(18, 24), *range(5)),
    "tonight": (*range(17, 24), *range(3)),
}


class _Clock(NamedTuple):
    hour: int
    minute: int = 0
    second: int = 0
    settled: bool = False  # the hour is on the 24-hour clock


def read_time(text: str) -> Reading | None:
    """A time with a zone, or with no am or pm, has a key but no canonical form."""
    if _CANONICAL.fullmatch(text):
        return exactly(text)
    zone = ""
    if zoned := _ZONED.fullmatch(text):
        text, zone = zoned[1], zoned[2] or "utc"
    clock = _time(_tidy(text))
    if clock is None:
        return None
    digits = f"{clock.hour:02}:{clock.minute:02}"
    if clock.second:
        digits += f":{clock.second:02}"
    if not clock.settled:
        return Reading(None, f"{digits} am or pm {zone}".strip())
    return Reading(None, f"{digits} {zone}") if zone else exactly(digits)


def ends_a_night(text: str, time: str) -> bool:
    """Whether a time that was read from the text is past the midnight of the day it was said with."""
    return time[:2] < "05" and bool(_NIGHT.search(text))


def same_digits(first: str, second: str) -> bool:
    """`4:30` matches `04:30`, and `half past ten` matches `10:30`: neither adds to what the other says."""
    return _face(first) is not None and _face(first) == _face(second)


def adds_am_or_pm(exact: Reading, vague: Reading) -> bool:
    if not _CANONICAL.fullmatch(exact.key):
        return False
    return vague.key == f"{int(exact.key[:2]) % 12 or 12:02}{exact.key[2:]} am or pm"


def _face(text: str) -> str | None:
    """The figures of a time that says neither am nor pm."""
    if bare := _BARE.fullmatch(text):
        return bare[1]
    reading = read_time(text)
    return reading.key[:5] if reading and reading.key[5:] == " am or pm" else None


def _tidy(text: str) -> str:
    text = _MERIDIEM.sub(lambda mark: f" {mark[1] or mark[2]}m", unhyphenated(text))
    return " ".join(_FILLER.sub("", _OCLOCK.sub(" oclock", text)).split())


def _time(text: str) -> _Clock | None:
    periods = []
    if after := _PERIOD_AFTER.fullmatch(text):
        text, periods = after[1], [after[2]]
    elif before := _PERIOD_BEFORE.fullmatch(text):
        text, periods = before[2], [before[1]]
    if text.endswith((" am", " pm")):
        text, periods = text[:-3], [text[-2:], *periods]
    if not periods and (text in UNDER_100 or (text.isdigit() and len(text) < 3)):
        return None  # a bare number
    offset = _OFFSET.fullmatch(text)
    clock = _offset(offset, periods) if offset else _clock(text, bool(periods))
    for period in periods:
        clock = clock and _within(clock, period)
    return clock


def _within(clock: _Clock, period: str) -> _Clock | None:
    """The time on the 24-hour clock, if that part of the day has it."""
    hours = [clock.hour] if clock.settled else [clock.hour % 12, clock.hour % 12 + 12]
    for hour in hours:
        if hour in _HOURS_OF[period]:
            return clock._replace(hour=hour, settled=True)
    return None


def _offset(offset: re.Match[str], periods: list[str]) -> _Clock | None:
    """`ten past nine`, `a quarter to 8`."""
    amount, direction, on_the_hour = offset.groups()
    minutes = _PARTS_OF_HOUR.get(amount) or _number(amount)
    clock = _clock(on_the_hour, has_period=True)
    if not minutes or minutes > 59 or not clock or clock.minute or clock.second:
        return None
    if direction in ("past", "after"):
        return clock._replace(minute=minutes)
    # "7 to 9" and "10 to 11" are as likely ranges, and "quarter to 12 pm" is said of both noon and midnight.
    plainly_minutes = amount in _PARTS_OF_HOUR or "min" in offset[0] or direction == "before"
    if not (plainly_minutes or _sounds_like_minutes(amount, minutes, clock)) or amount == "half":
        return None
    if clock.hour == 12 and not clock.settled and periods[:1] in (["am"], ["pm"]):
        return None
    hour = (clock.hour - 1) % 24 if clock.settled else clock.hour - 1 or 12
    return _Clock(hour, 60 - minutes, settled=clock.settled)


def _sounds_like_minutes(amount: str, minutes: int, clock: _Clock) -> bool:
    if amount.isdigit():
        return minutes in (20, 25) and clock.hour <= 12
    return minutes in (5, 10) or minutes > 12


def _clock(text: str, has_period: bool) -> _Clock | None:
    if text in _NAMED:
        return _Clock(_NAMED[text], settled=True)
    text = text.removesuffix(" oclock")
    if not has_period and (hours := _HOURS.fullmatch(text)):
        return _military(hours[1], text.endswith("h"))
    if digital := _DIGITAL.fullmatch(text) or _COMPACT.fullmatch(text):
        hour, minute, second = (*digital.groups("0"), "0")[:3]
        # 10:30 is canonical, so it is morning; 4:30 and 10.30 could be either.
        settled = not 0 < int(hour) <= 12 or (not has_period and len(hour) == 2 and _is_24_hour(text))
        return _checked(_Clock(int(hour), int(minute), int(second), settled))
    return _spoken(text)


def _is_24_hour(text: str) -> bool:
    return text.startswith(("0", "t")) or ":" in text or "h" in text


def _military(text: str, short_mark: bool) -> _Clock | None:
    """`1930 hours`, `19:30 hrs`, `19h`. "7 hours" and "7h" are durations."""
    digital = _DIGITAL.fullmatch(text) or _COMPACT.fullmatch(text)
    if not digital or len(digital[1]) < 2 or not (digital[2] or (short_mark and int(text) > 12)):
        return None
    hour, minute, second = map(int, (*digital.groups("0"), "0")[:3])
    return _checked(_Clock(hour, minute, second, settled=True))


def _spoken(text: str) -> _Clock | None:
    """`seven`, `seven thirty five`, `seven oh five`, and the British `half seven`."""
    first, _, rest = text.partition(" ")
    if first == "half":
        hour = _number(rest)
        return _Clock(hour, 30) if hour and hour <= 12 else None
    hour = UNDER_100.get(first)
    minutes = digit_pair(rest) if rest else 0
    if not hour or minutes is None or minutes > 59:
        return None
    return _checked(_Clock(hour, minutes, settled=hour > 12))


def _number(text: str) -> int | None:
    return None if text in ("a", "an") else read_count(text)


def _checked(clock: _Clock) -> _Clock | None:
    if clock[:3] == (24, 0, 0):
        return clock._replace(hour=0)
    return clock if clock.hour < 24 else None

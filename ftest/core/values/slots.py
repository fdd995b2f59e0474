"""Times of day as an agenda shows and orders them: `16:30`, a bare `4:30`, or words such as `morning`."""

import re
from typing import NamedTuple

from ftest.core.language import word_lists
from ftest.core.values.reading import fold
from ftest.core.values.times import read_time

_USUAL_HOURS: dict[str, int] = word_lists("calendar")["usual_hours"]
_UNSETTLED = " am or pm"
_CLOCK = re.compile(r"([0-9]{1,2}):([0-9]{2})")
_ROUGHLY = re.compile(r"^(?:about|after|around|before|by) (?=[0-9])")
_HALF_A_DAY = 12 * 60
_EARLIEST_BARE_HOUR = 7  # a bare 7:30 is likelier in the morning, and 6:30 in the evening


class Slot(NamedTuple):
    start: str | None = None
    end: str | None = None


def slot_of(label: str) -> Slot:
    """Of a label of a recurrence's time. One end of a span may settle the other: `4 to 6pm`."""
    if label.endswith(_UNSETTLED):
        return Slot(_bare(label))
    first, _, last = label.partition(" to ")
    start, end = _clock(first), _clock(last)
    if not start or not end:
        return Slot(label)
    start_is_open = not is_settled(start) or (first[:2] in ("10", "11", "12") and not first.endswith("m"))
    if start_is_open and is_settled(end) and last.endswith("m"):
        start = _shown(minutes_of(end) - (minutes_of(end) - minutes_of(start)) % _HALF_A_DAY)
    elif is_settled(start) and (not is_settled(end) or (first.endswith("m") and not last.endswith("m"))):
        end = _shown(minutes_of(start) + (minutes_of(end) - minutes_of(start)) % _HALF_A_DAY)
    return Slot(start, end)


def is_settled(time: str) -> bool:
    """Whether it is on the 24-hour clock."""
    return bool(re.fullmatch(r"[0-9]{2}:[0-9]{2}", time))


def could_be_one(first: str, second: str) -> bool:
    """Whether they may be the same time: `4:30` and `16:30`, or `morning` and `09:00`."""
    apart = abs(minutes_of(first) - minutes_of(second))
    if not _by_the_clock(first) or not _by_the_clock(second):
        return apart <= _HALF_A_DAY // 2
    return apart == 0 or (apart == _HALF_A_DAY and not (is_settled(first) and is_settled(second)))


def exactness(time: str) -> int:
    """Words are less exact than a bare `4:30`, and that than `16:30`."""
    return bool(_by_the_clock(time)) + is_settled(time)


def minutes_of(time: str) -> int:
    """Where it goes in the order of a day. For all but a settled time that is a guess, never to be shown."""
    if clock := _by_the_clock(time):
        hour, minute = int(clock[1]), int(clock[2])
        is_afternoon = len(clock[1]) == 1 and hour < _EARLIEST_BARE_HOUR
        return hour * 60 + minute + is_afternoon * _HALF_A_DAY
    return next((hour * 60 for words, hour in _USUAL_HOURS.items() if words in fold(time)), _HALF_A_DAY)


def _by_the_clock(time: str) -> re.Match[str] | None:
    words = _ROUGHLY.sub("", fold(time))
    return _CLOCK.match(_clock(words) or words)


def _clock(text: str) -> str | None:
    reading = read_time(text) or read_time(f"{text} oclock")
    return reading and (_bare(reading.key) if _UNSETTLED in reading.key else reading.key)


def _bare(key: str) -> str:
    """`04:30 am or pm` is `4:30`. From ten o'clock on, figures alone would pass for the 24-hour clock."""
    return key[1:5] if key.startswith("0") else key


def _shown(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"

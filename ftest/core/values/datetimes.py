"""A day with a time of day, in either order, as `YYYY-MM-DDTHH:MM`."""

import re
from collections.abc import Callable

from ftest.core.values.reading import Reading
from ftest.core.values.times import read_time

ReadDate = Callable[[str], Reading | None]

_JOINT = re.compile(r",? (?:at |on |@ ?|- )?|(?<=[0-9])t(?=[0-9])")
_SAYS_TODAY = re.compile(r"\btonight\b|\bthis (?:morning|afternoon|evening)\b")
# Four bare figures are as likely a year, and "Friday at midnight" may be either end of Friday.
_NO_TIME = re.compile(r"[0-9]{3,4}|.*midnight.*")


def read_datetime(text: str, read_date: ReadDate) -> Reading | None:
    """A day alone is read as that day. Text that can be split in two ways is not read."""
    if _SAYS_TODAY.search(text) and (today := _joined("today", text, read_date)):
        return today
    found = set()
    for joint in _JOINT.finditer(text):
        left, right = text[: joint.start()], text[joint.end() :]
        if right.isdigit() and "at" in joint[0]:
            right += " oclock"
        found |= {_joined(left, right, read_date), _joined(right, left, read_date)}
    found.discard(None)
    if found:
        return found.pop() if len(found) == 1 else None
    return read_date(text)


def _joined(day_text: str, time_text: str, read_date: ReadDate) -> Reading | None:
    time = None if _NO_TIME.fullmatch(time_text) else read_time(time_text)
    day = time and read_date(day_text)
    if not time or not day:
        return None
    whole = day.canonical and time.canonical
    return Reading(f"{day.canonical}T{time.canonical}" if whole else None, f"{day.key}T{time.key}")

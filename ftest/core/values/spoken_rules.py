"""Recurrences in plain English, as canonical RRULE text."""

import re

from ftest.core.values.calendar_words import PLACES, WEEKDAYS, one_of
from ftest.core.values.dates import read_day
from ftest.core.values.number_words import ORDINALS, count, unhyphenated
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.rrules import DAY_CODES, normalised
from ftest.core.values.times import read_time

_Parts = dict[str, str]

_FREQUENCIES = {
    "minute": "MINUTELY",
    "hour": "HOURLY",
    "day": "DAILY",
    "week": "WEEKLY",
    "month": "MONTHLY",
    "year": "YEARLY",
}
# "Biweekly" and "bimonthly" are left out: each has two meanings.
_SAID_AS = {
    "hourly": "every hour",
    "daily": "every day",
    "everyday": "every day",
    "weekly": "every week",
    "fortnightly": "every 2 weeks",
    "every fortnight": "every 2 weeks",
    "monthly": "every month",
    "quarterly": "every 3 months",
    "every quarter": "every 3 months",
    "yearly": "every year",
    "annually": "every year",
    "annual": "every year",
    "each": "every",
    "once every": "every",
    "once a": "every",
    "once an": "every",
    "once per": "every",
    "alternate": "every other",
    "alternating": "every other",
}
_GROUPS = {"weekday": range(5), "weekend": range(5, 7)}
_DAY_NAMES = WEEKDAYS | {code.lower(): number for number, code in enumerate(DAY_CODES)}

_SAID = re.compile(rf"\b(?:{'|'.join(sorted(_SAID_AS, key=len, reverse=True))})\b")
_UNTIL = re.compile(r"(.+[^,]),? (?:until|till|through|thru|ending(?: on)?) (.+)")
_COUNT = re.compile(r"(.+?),? (?:for )?([a-z0-9]+) (?:times|occurrences)")
_AT = re.compile(r"(.+?),? at (.+)")
_EVERY = rf"every (?:(?P<interval>[a-z0-9 ]+?) )??(?P<unit>{'|'.join(_FREQUENCIES)})s?\b"
_PERIOD_FIRST = re.compile(rf"{_EVERY},?(?: on)?(?: (?P<days>.+))?")
_PERIOD_LAST = re.compile(rf"(?:on |every )?(?P<days>.+?),?(?: of| in)? {_EVERY}")
_OF_THE_MONTH = re.compile(r"(?:on |every )?(?P<days>.+?) of the (?P<unit>month)")
_ON_DAYS = re.compile(r"(?:on )?(?P<every>every (?P<other>other )?)?(?P<days>.+)")
_BETWEEN = re.compile(r" ?[,/&] ?(?:and )?(?:every |on |the )?| and (?:every |on |the )?")
_NAME = rf"({one_of(_DAY_NAMES)})s?\.?"
_DAY_RANGE = re.compile(rf"(?:from )?{_NAME}(?: (?:to|through|thru) {_NAME})?")
_DASHED_RANGE = re.compile(rf"\b{_NAME} ?- ?{_NAME}\b(?! ?-)")
_PLACED = re.compile(rf"({one_of(PLACES)})(?: {_NAME})?")


def read_spoken_rule(text: str, calendar: Calendar) -> str | None:
    text = _DASHED_RANGE.sub(r"\1 to \2", text.removesuffix(".").removeprefix("repeats "), count=1)
    parts = _rule(text, calendar) or _ending(text, calendar)
    return normalised(parts) if parts else None


def _ending(text: str, calendar: Calendar) -> _Parts | None:
    if until := _UNTIL.fullmatch(text):
        # "Every Monday until Friday" may be a range of days.
        last = None if until[2] in WEEKDAYS else calendar.resolve(until[2])
        parts = _rule(until[1], calendar)
        return parts | {"UNTIL": last.isoformat()} if parts and last else None
    if counted := _COUNT.fullmatch(text):
        # "Daily 3 times" may mean three times a day.
        parts, times = _rule(counted[1], calendar), count(counted[2]) if " for " in text else None
        return parts | {"COUNT": str(times)} if parts and times else None
    return None


def _rule(text: str, calendar: Calendar) -> _Parts | None:
    at = _AT.fullmatch(text)
    parts = _days_of_rule(
        _SAID.sub(lambda said: _SAID_AS[said[0]], unhyphenated(at[1] if at else text)), calendar
    )
    if not at or not parts:
        return parts
    time = read_time(at[2])
    if not time or not time.canonical or parts["FREQ"] in ("MINUTELY", "HOURLY"):
        return None
    return parts | dict(zip(("BYHOUR", "BYMINUTE", "BYSECOND"), time.canonical.split(":"), strict=False))


def _days_of_rule(text: str, calendar: Calendar) -> _Parts | None:
    for form in (_PERIOD_FIRST, _PERIOD_LAST, _OF_THE_MONTH):
        if (found := form.fullmatch(text)) and (parts := _in_period(found.groupdict(), calendar)):
            return parts
    found = _ON_DAYS.fullmatch(text)
    if not found:
        return None
    if days := _weekdays(found["days"]):
        # "Monday" alone is one day, and "every other weekday" is no weekly rule.
        several = "," in days["BYDAY"] and found["days"] != "weekend"
        repeats = found["every"] or several or found["days"].endswith("days")
        if not repeats or (found["other"] and "weekday" in text):
            return None
        return days | {"FREQ": "WEEKLY", "INTERVAL": "2" if found["other"] else "1"}
    yearly = found["every"] and not found["other"] and _day_of_year(found["days"], calendar)
    return yearly | {"FREQ": "YEARLY"} if yearly else None


def _in_period(found: dict[str, str], calendar: Calendar) -> _Parts | None:
    """`every 2 weeks on Monday`, `the 15th of every month`."""
    said = found.get("interval") or "one"
    interval = 2 if said == "other" else ORDINALS.get(said) or count(said)
    parts = {"FREQ": _FREQUENCIES[found["unit"]], "INTERVAL": str(interval)}
    if not interval or not found["days"]:
        return parts if interval else None
    days = found["days"].removeprefix("the ")
    within = None
    if found["unit"] == "week":
        within = _weekdays(days)
    elif found["unit"] == "month":
        within = _days_of_month(days)
    elif found["unit"] == "year":
        within = _day_of_year(days, calendar)
    return parts | within if within else None


def _weekdays(text: str) -> _Parts | None:
    days: list[int] = []
    for item in _BETWEEN.split(text):
        if item.removesuffix("s") in _GROUPS:
            days += _GROUPS[item.removesuffix("s")]
        elif span := _DAY_RANGE.fullmatch(item):
            first, last = _DAY_NAMES[span[1]], _DAY_NAMES[span[2] or span[1]]
            if span[2] and first == last:
                return None
            days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
        else:
            return None
    return {"BYDAY": ",".join(DAY_CODES[day] for day in days)}


def _days_of_month(text: str) -> _Parts | None:
    """`1st and 15th`, `last day`, `first and third Monday`."""
    items = _BETWEEN.split(text)
    numbers = [-1 if item == "last day" else ORDINALS.get(item.removesuffix(" day")) for item in items]
    if all(numbers):
        return {"BYMONTHDAY": ",".join(map(str, numbers))}
    days, weekday = [], None
    for item in reversed(items):
        placed = _PLACED.fullmatch(item)
        if not placed or not (weekday := placed[2] or weekday):
            return None
        days.append(f"{PLACES[placed[1]]}{DAY_CODES[_DAY_NAMES[weekday]]}")
    return {"BYDAY": ",".join(days)}


def _day_of_year(text: str, calendar: Calendar) -> _Parts | None:
    day = read_day(text, calendar.region)
    if not day or day.year or day.weekday is not None:
        return None
    return {"BYMONTH": str(day.month), "BYMONTHDAY": str(day.day)}

"""Recurrences in plain English, as canonical RRULE text."""

import re
from itertools import pairwise

from ftest.core.language import word_lists
from ftest.core.values.dates import PLACES, WEEKDAYS, read_yearly_day
from ftest.core.values.numbers import NTH, read_count, unhyphenated
from ftest.core.values.reading import any_of
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.rrules import CLOCK_PARTS, DAY_CODES, normalised, parts_of, weekly_days, without_days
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
_SAID_AS: dict[str, str] = word_lists("calendar")["recurrences"]
_GROUPS = {"weekday": range(5), "weekend": range(5, 7)}
_DAY_NAMES = WEEKDAYS | {code.lower(): number for number, code in enumerate(DAY_CODES)}

_SAID = re.compile(rf"\b(?:{any_of(_SAID_AS)})\b")
_UNTIL = re.compile(r"(.+[^,]),? (?:until|till|through|thru|ending(?: on)?) (.+)")
_COUNT = re.compile(r"(.+?),? (?:for )?([a-z0-9]+) (?:times|occurrences)")
_AT = re.compile(r"(.+?),? at (?!(?:the )?weekend)(.+)")
_EXCEPT = re.compile(r"(.+?),? (?:except(?: for)?|but(?: not)?|apart from|other than|excluding)(?: on)? (.+)")
_AND = re.compile(r" (?:'?n'?|plus) ")
_ONLY = re.compile(r"^(?:repeats|only|both|all day|early|late) | (?:only|all day)$|\.$|(?<=day)'(?=s)")
_EVERY = rf"every (?:(?P<interval>[a-z0-9 ]+?) )??(?P<unit>{'|'.join(_FREQUENCIES)})s?\b"
_PERIOD_FIRST = re.compile(rf"{_EVERY},?(?: on)?(?: (?P<days>.+))?")
_PERIOD_LAST = re.compile(rf"(?:on |every )?(?P<days>.+?),?(?: of| in)? {_EVERY}")
_OF_THE_MONTH = re.compile(r"(?:on |every )?(?P<days>.+?) of the (?P<unit>month)")
_ON_DAYS = re.compile(r"(?:on )?(?P<every>every (?P<other>other )?)?(?P<days>.+)")
_BETWEEN = re.compile(r" ?[,/&+] ?(?:and )?(?:every |on |the )?| and (?:every |on |the )?")
_NAME = rf"({any_of(_DAY_NAMES)})s?\.?"
_DAY_RANGE = re.compile(rf"(?:from )?{_NAME}(?: (?:to|through|thru) {_NAME})?")
_DASHED_RANGE = re.compile(rf"(?<!-)\b{_NAME} ?- ?{_NAME}\b(?! ?-)")
_NEXT_NAME = re.compile(rf"\b{_NAME} (?={_NAME}(?![a-z]))")
_PLACED = re.compile(rf"({any_of(PLACES)})(?: {_NAME})?")


def read_spoken_rule(text: str, calendar: Calendar) -> str | None:
    """The canonical rule, if all of the text is understood. `calendar` resolves its last day."""
    text = _AND.sub(" and ", text)
    text = _DASHED_RANGE.sub(r"\1 to \2", _ONLY.sub("", text).replace("m-f", "mon-fri"))
    parts = _rule(text, calendar) or _ending(text, calendar)
    return normalised(parts) if parts else None


def _ending(text: str, calendar: Calendar) -> _Parts | None:
    """`daily until March 31`, `weekly for 6 times`."""
    if until := _UNTIL.fullmatch(text):
        # "Every Monday until Friday" may be a range of days.
        last = None if until[2] in WEEKDAYS else calendar.resolve(until[2])
        parts = _rule(until[1], calendar)
        return parts | {"UNTIL": last.isoformat()} if parts and last else None
    counted = _COUNT.fullmatch(text)
    if counted and " for " in text:  # "daily 3 times" may mean three times a day
        parts, times = _rule(counted[1], calendar), read_count(counted[2])
        return parts | {"COUNT": str(times)} if parts and times else None
    return None


def _rule(text: str, calendar: Calendar) -> _Parts | None:
    """A rule with no end: its days, and perhaps `at` a time."""
    at = _AT.fullmatch(text)
    days = unhyphenated(at[1] if at else text)
    parts = _days_of_rule(_SAID.sub(lambda said: _SAID_AS[said[0]], days), calendar)
    if not at or not parts:
        return parts
    time = read_time(at[2])
    if not time or not time.canonical or parts["FREQ"] in ("MINUTELY", "HOURLY"):
        return None
    return parts | dict(zip(CLOCK_PARTS, time.canonical.split(":"), strict=False))


def _days_of_rule(text: str, calendar: Calendar) -> _Parts | None:
    for form in (_PERIOD_FIRST, _PERIOD_LAST, _OF_THE_MONTH):
        if (found := form.fullmatch(text)) and (parts := _in_period(found.groupdict(), calendar)):
            return parts
    if but := _EXCEPT.fullmatch(text):
        return _all_but(_days_of_rule(but[1], calendar), _weekdays(but[2]))
    found = _ON_DAYS.fullmatch(text)
    if not found:
        return None
    if days := _weekdays(found["days"]):
        # Neither "every other weekday" nor "every other Tuesday and every Thursday" is one weekly rule.
        if found["other"] and ("weekday" in text or "every" in found["days"]):
            return None
        return days | {"FREQ": "WEEKLY", "INTERVAL": "2" if found["other"] else "1"}
    if found["other"]:
        return None
    # "Second Tuesday" alone may mean every other one; "last Friday" alone is one day.
    placed = _days_of_month(found["days"].removeprefix("the ")) or {}
    numbered = placed.get("BYDAY", "")
    if "," in numbered or (found["every"] and numbered.startswith(("1", "-1"))):
        return placed | {"FREQ": "MONTHLY"}
    yearly = found["every"] and _day_of_year(found["days"], calendar)
    return yearly | {"FREQ": "YEARLY"} if yearly else None


def _all_but(rule: _Parts | None, gone: _Parts | None) -> _Parts | None:
    """`every day except Sunday`."""
    whole = normalised(rule) if rule else None
    if not whole or not gone or not weekly_days(whole):
        return None
    return parts_of(without_days(whole, frozenset(gone["BYDAY"].split(","))))


def _in_period(found: dict[str, str], calendar: Calendar) -> _Parts | None:
    """`every 2 weeks on Monday`, `the 15th of every month`."""
    said = found.get("interval") or "one"
    interval = 2 if said == "other" else NTH.get(said) or read_count(said)
    if not interval or NTH.get(said) == 1:  # "every first day" is of some month or week
        return None
    parts = {"FREQ": _FREQUENCIES[found["unit"]], "INTERVAL": str(interval)}
    if not found["days"]:
        return parts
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
    """`Mondays and Fridays`, `mon to thu`, `weekends`."""
    days: list[int] = []
    for item in _BETWEEN.split(_NEXT_NAME.sub(r"\1, ", text)):
        if item.removesuffix("s") in _GROUPS:
            days += _GROUPS[item.removesuffix("s")]
        elif span := _DAY_RANGE.fullmatch(item):
            first, last = _DAY_NAMES[span[1]], _DAY_NAMES[span[2] or span[1]]
            if span[2] and first == last:
                return None
            days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
        else:
            return None
    parts = {"BYDAY": ",".join(DAY_CODES[day] for day in days)}
    # Every other Friday to Monday is one stretch, which a week that began on Monday would split.
    is_a_stretch = all((later - earlier) % 7 == 1 for earlier, later in pairwise(days))
    return parts | {"WKST": DAY_CODES[days[0]]} if is_a_stretch and days[-1] < days[0] else parts


def _days_of_month(text: str) -> _Parts | None:
    """`1st and 15th`, `last day`, `first and third Monday`."""
    items = _BETWEEN.split(text)
    numbers = [-1 if item == "last day" else NTH.get(item.removesuffix(" day")) for item in items]
    if all(numbers):
        return {"BYMONTHDAY": ",".join(map(str, numbers))}
    days, weekday = [], None
    for item in reversed(items):
        placed = _PLACED.fullmatch(item)
        weekday = placed and (placed[2] or weekday)  # in "first and third Monday", both are Mondays
        if not placed or not weekday:
            return None
        days.append(f"{PLACES[placed[1]]}{DAY_CODES[_DAY_NAMES[weekday]]}")
    return {"BYDAY": ",".join(days)}


def _day_of_year(text: str, calendar: Calendar) -> _Parts | None:
    day = read_yearly_day(text, calendar.region)
    return {"BYMONTH": str(day.month), "BYMONTHDAY": str(day.day)} if day else None

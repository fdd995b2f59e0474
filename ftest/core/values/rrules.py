"""RRULE text (RFC 5545), normalised so that one schedule has one spelling."""

import re
from collections.abc import Mapping
from datetime import date

DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
DAY_NAMES = {
    name[:2].upper(): name
    for name in ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays")
}
CLOCK_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
# Parts of ftest's own, for comparing only: "mornings", and "twice" a day.
AT, TIMES = "X-AT", "X-TIMES"

WITHIN_A_DAY = ("SECONDLY", "MINUTELY", "HOURLY")
_FREQUENCIES = (*WITHIN_A_DAY, "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_RANGES = {
    "BYMONTH": (1, 12),
    "BYWEEKNO": (-53, 53),
    "BYYEARDAY": (-366, 366),
    "BYMONTHDAY": (-31, 31),
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
    "BYSECOND": (0, 60),
    "BYSETPOS": (-366, 366),
}
_ORDER = ("FREQ", "INTERVAL", "COUNT", "UNTIL", "BYDAY", *_RANGES, "WKST", TIMES, AT)
_EVERY_DAY = ",".join(DAY_CODES)
_LONGER_UNIT = {"DAILY": (7, "WEEKLY"), "MONTHLY": (12, "YEARLY")}
_INTEGER = re.compile(r"[+-]?[0-9]{1,9}")
_DAY = re.compile(
    r"([+-]?[0-9]{1,2})?(MO|TU|WE|TH|FR|SA|SU|MON|TUE|WED|THU|FRI|SAT|SUN"
    r"|(?:MON|TUES|WEDNES|THURS|FRI|SATUR|SUN)DAY)"
)
_UNTIL = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})(?:T((?:[01][0-9]|2[0-3])(?:[0-5][0-9]){2})(Z?))?")


def read_rrule(text: str) -> str | None:
    """The canonical text of a rule. None if a part is repeated, unknown or out of range."""
    pairs = [part.partition("=") for part in text.upper().removeprefix("RRULE:").split(";") if part.strip()]
    parts = {name.strip(): value.strip() for name, _, value in pairs}
    return normalised(parts) if len(parts) == len(pairs) else None


def normalised(written: Mapping[str, str]) -> str | None:
    """The canonical text of a rule's parts, or None if one of them is unknown or out of range."""
    parts = {name: _part(name, value) for name, value in written.items()}
    if not all(parts.values()) or "FREQ" not in parts or ("COUNT" in parts and "UNTIL" in parts):
        return None
    if parts["FREQ"] not in ("MONTHLY", "YEARLY") and _INTEGER.search(parts.get("BYDAY", "")):
        return None  # a week has no second Tuesday
    _simplify(parts)
    return rule_text(parts)


def with_whole_last_day(parts: Mapping[str, str]) -> dict[str, str]:
    """A bare UNTIL is the midnight that begins its day, which would cut off that day's times."""
    has_times = parts["FREQ"] in WITHIN_A_DAY or any(name in parts for name in CLOCK_PARTS)
    if has_times and parts.get("UNTIL", "").isdigit():
        return {**parts, "UNTIL": f"{parts['UNTIL']}T235959"}
    return dict(parts)


def weekly_days(rule: str) -> tuple[str, frozenset[str]] | None:
    """A canonical weekly rule as (the rule without its days, its days), so that rules can be added up."""
    parts = parts_of(rule)
    # Ten Tuesdays and ten Thursdays are not ten of "Tuesdays and Thursdays".
    if parts.keys() & {"COUNT", "BYSETPOS", TIMES}:
        return None
    if parts.get("FREQ") == "DAILY" and parts.keys() <= {"FREQ", "UNTIL", AT, *CLOCK_PARTS}:
        parts |= {"FREQ": "WEEKLY", "BYDAY": _EVERY_DAY}
    days = frozenset(parts.pop("BYDAY", "").split(","))
    return (rule_text(parts), days) if parts.get("FREQ") == "WEEKLY" and days <= set(DAY_CODES) else None


def without_days(rule: str, gone: frozenset[str]) -> str:
    """A rule that `weekly_days` reads, less these days; empty if it has no others."""
    rest, days = weekly_days(rule) or ("", frozenset())
    left = ",".join(day for day in DAY_CODES if day in days - gone)
    return rule_text(parts_of(rest) | {"BYDAY": left}) if left else ""


def split_until(rule: str) -> tuple[str, str | None]:
    """A canonical rule as (the rule without UNTIL, its last day as an ISO date)."""
    parts = parts_of(rule)
    until = _until(parts.pop("UNTIL", ""))
    return (rule_text(parts), f"{until[:4]}-{until[4:6]}-{until[6:8]}") if until else (rule, None)


def parts_of(rule: str) -> dict[str, str]:
    """A canonical rule's parts, by name. Other text has none, so that no part of it is silently lost."""
    parts = {name: value for name, _, value in (part.partition("=") for part in rule.split(";"))}
    return parts if rule and rule_text(parts) == rule else {}


def rule_text(parts: Mapping[str, str]) -> str:
    """The parts that have a value, in their canonical order."""
    return ";".join(f"{name}={parts[name]}" for name in _ORDER if parts.get(name))


def _part(name: str, value: str) -> str:
    """One part's canonical value; empty if it is not valid."""
    items = [item.strip() for item in value.split(",")]
    match name:
        case "FREQ":
            return value if value in _FREQUENCIES else ""
        case "WKST":
            return value if value in DAY_CODES else ""
        case "INTERVAL" | "COUNT" | "X-TIMES":
            return _integers([value], 1, 10**9)
        case "X-AT":
            return value
        case "UNTIL":
            return _until(value)
        case "BYDAY":
            return _days(items)
    return _integers(items, *_RANGES[name]) if name in _RANGES else ""


def _integers(items: list[str], low: int, high: int) -> str:
    if not all(map(_INTEGER.fullmatch, items)):
        return ""
    numbers = sorted(set(map(int, items)))
    if numbers[0] < low or numbers[-1] > high or (low < 0 and 0 in numbers):
        return ""
    return ",".join(map(str, numbers))


def _days(items: list[str]) -> str:
    days = set()
    for item in items:
        day = _DAY.fullmatch(item)
        if not day or (day[1] and not 0 < abs(int(day[1])) <= 53):
            return ""
        days.add((DAY_CODES.index(day[2][:2]), int(day[1] or 0)))
    return ",".join(f"{position or ''}{DAY_CODES[weekday]}" for weekday, position in sorted(days))


def _until(value: str) -> str:
    until = _UNTIL.fullmatch(value.replace(":", ""))
    if not until:
        return ""
    year, month, day, clock, zone = until.groups()
    try:
        date(int(year), int(month), int(day))
    except ValueError:
        return ""
    # The first and the last second of a day are both ways to write the day itself.
    if clock in (None, "000000", "235959"):
        return year + month + day
    return f"{year}{month}{day}T{clock}{zone}"


def _simplify(parts: dict[str, str]) -> None:
    """Rewrite a rule as the plainest one that gives the same dates from any start."""
    filters = {name for name in parts if name.startswith("BY")}
    if "BYSETPOS" not in parts:
        filters -= set(CLOCK_PARTS)
    interval = int(parts.pop("INTERVAL", "1"))
    if not filters and parts["FREQ"] in _LONGER_UNIT:
        length, longer = _LONGER_UNIT[parts["FREQ"]]
        if interval % length == 0:
            parts["FREQ"], interval = longer, interval // length
    elif filters == {"BYDAY"} and interval == 1:
        _prefer_weekly(parts)
    elif filters == {"BYDAY", "BYSETPOS"} and parts["FREQ"] == "MONTHLY":
        _prefer_numbered_days(parts)
    if interval > 1:
        parts["INTERVAL"] = str(interval)
    weeks_matter = parts["FREQ"] == "WEEKLY" and ("BYSETPOS" in parts or (interval > 1 and "BYDAY" in parts))
    if parts.get("WKST") == "MO" or not (weeks_matter or "BYWEEKNO" in parts):
        parts.pop("WKST", None)


def _prefer_weekly(parts: dict[str, str]) -> None:
    """Every Monday of every month is every Monday, and all seven days are daily."""
    if parts["FREQ"] in WITHIN_A_DAY or not set(parts["BYDAY"].split(",")) <= set(DAY_CODES):
        return
    parts["FREQ"] = "WEEKLY"
    if parts["BYDAY"] == _EVERY_DAY:
        parts["FREQ"] = "DAILY"
        del parts["BYDAY"]


def _prefer_numbered_days(parts: dict[str, str]) -> None:
    """The second of a month's Mondays is its second Monday."""
    day = parts["BYDAY"]
    if day in DAY_CODES and (numbered := _days([place + day for place in parts["BYSETPOS"].split(",")])):
        parts["BYDAY"] = numbered
        del parts["BYSETPOS"]

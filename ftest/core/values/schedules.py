"""A recurrence as a whole: its days, how many times on them, and when in the day."""

import re
from itertools import product

from ftest.core.values.number_words import count, unhyphenated
from ftest.core.values.reading import Reading
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.rrules import AT, CLOCK_PARTS, TIMES, normalised, parts_of, read_rrule, text_of
from ftest.core.values.spoken_rules import read_spoken_rule
from ftest.core.values.times_of_day import comes_every_day, falls_in, is_vague, split_times

_CLOCK = re.compile(r"[0-9]{2}:[0-9]{2}")
_EVERY_PART = re.compile(r"\b(every|each)( other| single)? (?=morning|afternoon|evening|night)")
_SAID_AS = {
    "nightly": "daily at night",
    "arvo": "afternoon",
    "weeknight": "weekday night",
    "twice": "2 times",
    "thrice": "3 times",
}
_SAID = re.compile(rf"\b(?:{'|'.join(_SAID_AS)})")
_HOW_OFTEN = re.compile(
    r"(?P<count>[0-9]+|[a-z]+)(?: times| days(?= (?:a|per|each|every) (?:week|month))| ?[x×])"
    r"(?: (?:an?|per|each|every) | ?/ ?| (?=\w+ly))(?P<rest>.+)"
)


def read_schedule(text: str, calendar: Calendar) -> Reading | None:
    """The canonical form is a standard RRULE. The key adds what one cannot state, in X- parts."""
    rule = read_rrule(text) or read_spoken_rule(text, calendar) or _with_times(text, calendar)
    if not rule:
        return None
    parts = parts_of(rule)
    if "BYHOUR" in parts and parts["FREQ"] not in ("SECONDLY", "MINUTELY"):
        key = text_of({"BYMINUTE": "0"} | parts)
    else:
        key = rule
    return Reading(None if TIMES in parts else text_of(parts | {AT: ""}), key)


def same_schedule(extracted: str, gold: str) -> bool:
    """Of two keys. A time of day that gold does not state is no difference, but a second time each day is."""
    if days_of(extracted) != days_of(gold):
        return False
    given, wanted = _times(parts_of(extracted)), _times(parts_of(gold))
    if not given:
        return all(map(is_vague, wanted))
    return all(any(falls_in(time, part) for time in given) for part in wanted)


def days_of(key: str) -> str:
    """The rule with how many times a day it falls, but not when."""
    parts = parts_of(key)
    times = len(_times(parts))
    rest = {name: value for name, value in parts.items() if name not in (AT, *CLOCK_PARTS)}
    if parts["FREQ"] in ("SECONDLY", "MINUTELY", "HOURLY") or "BYSETPOS" in parts:
        return key  # here the clock picks the occurrences
    return text_of(rest | {TIMES: str(times)} if times > 1 else rest)


def _times(parts: dict[str, str]) -> list[str]:
    if AT in parts:
        return parts[AT].lower().split(",")
    if "BYHOUR" not in parts:
        return []
    clocks = product(*(parts.get(name, "0").split(",") for name in CLOCK_PARTS))
    return [
        f"{hour:0>2}:{minute:0>2}" + (f":{second}" if int(second) else "") for hour, minute, second in clocks
    ]


def _with_times(text: str, calendar: Calendar) -> str | None:
    text = _SAID.sub(lambda said: _SAID_AS[said[0]], text.removesuffix("."))
    days, times = split_times(_EVERY_PART.sub(r"\1\2 day ", re.sub(r"[()]", "", text)))
    often = _HOW_OFTEN.fullmatch(unhyphenated(days))
    if often:
        days = often["rest"] if often["rest"].split()[0].endswith("ly") else f"every {often['rest']}"
    elif not days and times and all(map(comes_every_day, times)):
        days = "daily"
    parts = parts_of(read_spoken_rule(days, calendar) or "")
    if not parts or (times and parts["FREQ"] in ("MINUTELY", "HOURLY")):
        return None
    counted = _how_often(count(often["count"]), parts, times) if often else {}
    return None if counted is None else normalised(parts | counted | _time_parts(times))


def _how_often(many: int | None, parts: dict[str, str], times: list[str]) -> dict[str, str] | None:
    """Nothing where the days or times that are listed say it already; None where they say otherwise."""
    days = parts.get("BYDAY") or parts.get("BYMONTHDAY")
    listed = len(days.split(",")) if days else len(times) if parts["FREQ"] == "DAILY" else 0
    if many == (listed or 1):
        return {}
    return {TIMES: str(many)} if many and not days and listed < 2 else None


def _time_parts(times: list[str]) -> dict[str, str]:
    if times and all(map(_CLOCK.fullmatch, times)) and len({time[3:] for time in times}) == 1:
        return {"BYHOUR": ",".join(time[:2] for time in times), "BYMINUTE": times[0][3:]}
    return {AT: ",".join(times).upper()} if times else {}

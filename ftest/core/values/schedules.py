"""A recurrence as a whole: its days, how many times on them, and when in the day.

A time is kept as a label: `19:30`, `morning`, `after school`.
"""

import re
from collections import defaultdict
from itertools import pairwise, product

from ftest.core.language import word_lists
from ftest.core.values.dates import WEEKDAYS
from ftest.core.values.numbers import read_count, unhyphenated
from ftest.core.values.reading import Reading, any_of
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.rrules import (
    AT,
    CLOCK_PARTS,
    DAY_NAMES,
    TIMES,
    WITHIN_A_DAY,
    normalised,
    parts_of,
    read_rrule,
    rule_text,
    split_until,
    with_whole_last_day,
)
from ftest.core.values.spoken_rules import read_spoken_rule
from ftest.core.values.times import ends_a_night, read_time

_WORDS = word_lists("calendar")["times"]
_SAID_AS: dict[str, str] = word_lists("calendar")["recurring_times"]
_HOURS_OF = {
    "morning": range(12),
    "afternoon": range(12, 18),
    "evening": range(16, 24),
    "night": (*range(17, 24), *range(5)),
}
_PART = rf"(?:in the |at |during the )?(?:early |late )?(?P<part>{'|'.join(_HOURS_OF)})(?:s|time)?"
_MEAL = rf"(?:{any_of(_WORDS['daily_routines'].split())})(?: ?times?)?"
_DAILY = rf"(?:before|after|with|at) (?:{_MEAL}|meals|food)|(?:lunch|dinner|tea|bed) ?times?"
_OUTING = rf"(?:before|after) (?:{any_of(_WORDS['outings'].split())})"
_ROUTINE = rf"(?:{_DAILY}|{_OUTING})"
_HOUR = r"(?:[0-9]{1,2}(?:[:.][0-5][0-9])?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MERIDIEM = r" ?(?:[ap]\.?m\b\.?|o'?clock)"
_CLOCK = rf"(?:{_HOUR}{_MERIDIEM}|[0-9]{{1,2}}:[0-5][0-9]|noon|midday|midnight)"
_ANY_HOUR = rf"(?:{_CLOCK}|{_HOUR})"
_OFFSET = r"(?:half|(?:a )?quarter|ten|twenty|five) (?:past |to )?"
_SPOKEN = rf"(?:{_OFFSET})?{_ANY_HOUR}(?: (?:fifteen|thirty|forty five))?"
_SPAN = rf"(?:from |at |between )?{_ANY_HOUR}(?: ?- ?| to | till? | until ){_ANY_HOUR}"
_TIME = re.compile(
    rf"(?<![\w:/-])(?:(?P<span>{_SPAN})|(?P<routine>{_ROUTINE})"
    rf"|(?:(?:at |@ ?)(?P<at>{_SPOKEN})|(?P<clock>{_CLOCK}))(?P<period> (?:in the \w+|at night))?|{_PART})"
    r"(?![\w:/-]| (?:minute|hour|day|week|month|year|time)s\b)"  # "every 2-3 weeks" has no time
)
_NEXT_IN_LIST = re.compile(r",? ?(?:and |'?n'? |[&+/] ?)?")
_UNSETTLED = re.compile(r"([0-9]{2}):([0-9]{2}) am or pm")
_WEEKDAY = re.compile(rf"\b(?:{any_of(WEEKDAYS)}|weekday|weekend)s?\b")
_MORE_DAYS = re.compile(rf"(?:,? and|,| ?&) (?:on |every )?{_WEEKDAY.pattern}")
_AT_NIGHT = " at night"
_LATE = re.compile("bed|dinner|supper")
_ANY_MEAL = re.compile(r"\w+ (?:meals|food)")
_HOUR_AND_MINUTE = re.compile(r"[0-9]{2}:[0-9]{2}")
_EVERY_PART = re.compile(r"\b(every|each)( other| single)? (?=morning|afternoon|evening|night)")
_SAID = re.compile(rf"\b(?:{any_of(_SAID_AS)})")
_HOW_OFTEN = re.compile(
    r"(?P<count>[0-9]+|[a-z]+)(?: times| days(?= (?:a|per|each|every) (?:week|month))| ?[x×])"
    r"(?: (?:an?|per|each|every) | ?/ ?| (?=\w+ly))(?P<rest>.+)"
)


def read_schedule(text: str, calendar: Calendar) -> Reading | None:
    """The canonical form is a standard RRULE. The key adds what one cannot state, in X- parts.

    There is no canonical form if it would lose a time by the clock, or how often the thing happens.
    """
    rule = read_rrule(text) or read_spoken_rule(text, calendar) or _with_times(text, calendar)
    if not rule:
        return None
    parts = parts_of(rule)
    if parts.keys() & {"BYDAY", "BYMONTHDAY"} and "BYHOUR" in parts and "=" not in text:
        # An RRULE would put "Friday nights at 1am" in the night before.
        labels = [label + _AT_NIGHT if ends_a_night(text, label) else label for label in _times(parts)]
        if labels != _times(parts):
            return Reading(None, rule_text(parts | dict.fromkeys(CLOCK_PARTS, "") | _time_parts(labels)))
    if "BYHOUR" in parts and parts["FREQ"] not in ("SECONDLY", "MINUTELY"):
        key = rule_text({"BYMINUTE": "0"} | parts)
    else:
        key = rule
    if TIMES in parts or "," in parts.get(AT, "") or not _is_vague(parts.get(AT, "")):
        return Reading(None, key)
    return Reading(rule_text(with_whole_last_day(parts) | {AT: ""}), key)


def times_on(key: str, weekday: str) -> list[str]:
    """The labels of a rule's times on one day of the week, such as `TU`."""
    labels = _times(parts_of(key))
    if len(labels) != 1 or not _WEEKDAY.search(labels[0]):
        return labels
    # Each day has its own time, and the label is the whole text.
    found = list(_TIME.finditer(labels[0]))
    edges = [0, *(edge for time in found for edge in time.span()), len(labels[0])]
    around = [labels[0][start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    days_come_first = bool(around[0])
    pairs = list(
        zip(around if days_come_first else around[1:], map(_label, found, [None, *found]), strict=False)
    )
    days, own = "", []
    for words, label in pairs if days_come_first else reversed(pairs):
        if words := words.removeprefix("and").removesuffix("and").strip():
            days = parts_of(read_spoken_rule(words, Calendar("US", None)) or "").get("BYDAY", "")
        if weekday in days:
            own.append(label)
    is_one_time = len(own) == 2 and own[0] in _HOURS_OF and _has_time_in(own[1:], own[0])  # "mornings at 9"
    return own[1:] if is_one_time else own


def in_words(key: str) -> str:
    """A weekly rule whose times no RRULE can state, as somebody would say it. Any other is left as it is."""
    parts = parts_of(key)
    is_plain = parts.keys() <= {"FREQ", "UNTIL", "BYDAY", AT} and parts.get("FREQ") == "WEEKLY"
    if not is_plain or AT not in parts or "BYDAY" not in parts:
        return key
    days_by_times: defaultdict[str, list[str]] = defaultdict(list)
    for day in parts["BYDAY"].split(","):
        times = " and ".join(_UNSETTLED.sub(_as_bare, label) for label in times_on(key, day))
        days_by_times[f" at {times}" if times[:1].isdigit() else f" {times}"].append(DAY_NAMES[day])
    words = " and ".join((" and ".join(days) + times).strip() for times, days in days_by_times.items())
    return f"{words} until {until}" if (until := split_until(key)[1]) else words


def _as_bare(time: re.Match[str]) -> str:
    """`10:30` would be on the 24-hour clock."""
    return f"{int(time[1])}{':' if int(time[1]) < 10 else '.'}{time[2]}"


def same_schedule(extracted: str, gold: str) -> bool:
    """Whether the key of an extracted recurrence satisfies the key of gold's.

    A time of day that gold does not state is no difference, but a second time each day is.
    """
    if days_of(extracted) != days_of(gold):
        return False
    given, wanted = _times(parts_of(extracted)), _times(parts_of(gold))
    if not given:
        return all(map(_is_vague, wanted))
    return all(_has_time_in(given, part) for part in wanted)


def days_of(key: str) -> str:
    """The rule with how many times a day it falls, but not when."""
    parts = parts_of(key)
    if parts["FREQ"] in WITHIN_A_DAY or "BYSETPOS" in parts:
        return key  # here the clock picks the occurrences
    times = len(_times(parts))
    if times > 1:
        parts[TIMES] = str(times)
    return rule_text(parts | dict.fromkeys((AT, *CLOCK_PARTS), ""))


def _times(parts: dict[str, str]) -> list[str]:
    if AT in parts:
        return parts[AT].lower().split(",")
    if "BYHOUR" not in parts:
        return []
    labels = []
    for hour, minute, second in product(*(parts.get(name, "0").split(",") for name in CLOCK_PARTS)):
        label = f"{hour:0>2}:{minute:0>2}"
        labels.append(f"{label}:{second}" if int(second) else label)
    return labels


def _with_times(text: str, calendar: Calendar) -> str | None:
    """`Thursday mornings`, `twice a day with meals`: the times are taken out, and the rest is the days."""
    text = _SAID.sub(lambda said: _SAID_AS[said[0]], text.removesuffix("."))
    days, times = _split_times(_EVERY_PART.sub(r"\1\2 day ", re.sub(r"[()]", "", text)))
    often = _HOW_OFTEN.fullmatch(unhyphenated(days))
    if often:
        days = often["rest"] if often["rest"].split()[0].endswith("ly") else f"every {often['rest']}"
    elif not days and times and all(map(_comes_every_day, times)):
        days = "daily"
    parts = parts_of(read_spoken_rule(days, calendar) or "")
    if not parts or (times and parts["FREQ"] in ("MINUTELY", "HOURLY")):
        return None
    counted = _how_often(read_count(often["count"]), parts, times) if often else {}
    return None if counted is None else normalised(parts | counted | _time_parts(times))


def _how_often(many: int | None, parts: dict[str, str], times: list[str]) -> dict[str, str] | None:
    """The part for `many` times: empty if the days or times listed say it already, None if they disagree."""
    days = parts.get("BYDAY") or parts.get("BYMONTHDAY")
    if days:
        return {} if many == len(days.split(",")) else None
    if parts["FREQ"] == "DAILY" and len(times) > 1:
        return {} if many == len(times) else None
    if not many:
        return None
    return {TIMES: str(many)} if many > 1 else {}


def _time_parts(times: list[str]) -> dict[str, str]:
    if times and all(map(_HOUR_AND_MINUTE.fullmatch, times)) and len({time[3:] for time in times}) == 1:
        return {"BYHOUR": ",".join(time[:2] for time in times), "BYMINUTE": times[0][3:]}
    return {AT: ",".join(times).upper()} if times else {}


def _split_times(text: str) -> tuple[str, list[str]]:
    """The text without its times, and a label for each time a day."""
    found = list(_TIME.finditer(text))
    if not found:
        return text, []
    gaps = [text[earlier.end() : later.start()] for earlier, later in pairwise(found)]
    between = [gap for gap in gaps if not _NEXT_IN_LIST.fullmatch(gap)]
    rest = " ".join([text[: found[0].start()], *between, text[found[-1].end() :]])
    labels = [label for label in map(_label, found, [None, *found]) if label]
    if found[0]["part"] and gaps[:1] == [" "] and not any(time["part"] for time in found[1:]):
        labels = labels[1:]  # "mornings at 9" is one time
    elif asides := _asides(found, gaps):
        labels = [label for label in labels if label not in asides]
        if _LATE.search(" ".join(asides)) and any(label[:2] in ("10", "11", "12") for label in labels):
            labels = [_plain(text)]  # "10:30 before bed" is not on the 24-hour clock
    # "Tuesdays at 4pm and Thursdays"
    leaves_a_day_out = _WEEKDAY.search(text[: found[0].start()]) and _MORE_DAYS.match(text, found[-1].end())
    if leaves_a_day_out or (between and len(set(labels)) > 1):
        labels = [_plain(text)]  # each day has its own time, so only the same words say the same
    return " ".join(rest.split()).replace(" ,", ",").strip(", "), sorted(set(labels))


def _asides(found: list[re.Match[str]], gaps: list[str]) -> set[str]:
    """The labels that only describe the time beside them: `8am with breakfast` is once a day."""
    return {
        _label(routine, None)
        for pair, gap in zip(pairwise(found), gaps, strict=True)
        for routine in pair
        if gap == " " and routine["routine"] and not all(time["routine"] for time in pair)
    }


def _is_vague(label: str) -> bool:
    """Whether it is a time that an RRULE has no way to state."""
    return not any(map(str.isdigit, label))


def _comes_every_day(label: str) -> bool:
    """`at bedtime` alone says daily; `after school`, `with food` and `7pm` do not."""
    return _is_vague(label) and not re.fullmatch(_OUTING, label) and not _ANY_MEAL.fullmatch(label)


def _has_time_in(labels: list[str], part: str) -> bool:
    """Whether one of the times is that one, or lies in that part of the day."""
    for label in labels:
        if label == part or {label, part} == {"evening", "night"}:
            return True
        clock = _HOUR_AND_MINUTE.fullmatch(label.removesuffix(_AT_NIGHT))
        if clock and int(label[:2]) in _HOURS_OF.get(part, ()):
            return True
    return False


def _label(found: re.Match[str], before: re.Match[str] | None) -> str:
    """The label of a time. The one `before` may say which half of the day it is in: `mornings at 9`."""
    clock = found["at"] or found["clock"]
    if not clock:
        phrase = found[0].removeprefix("from ").removeprefix("at ").replace("times", "time")
        return found["part"] or _plain(phrase)
    period = found["period"] or (f" {before['part']}" if before and before["part"] else "")
    time = read_time(clock + period) or read_time(clock) or read_time(f"{clock} oclock")
    return time.key if time else _plain(found[0])


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w:]+", re.sub(r"-|\b(?:till?|until)\b", " to ", text)))

"""When in the day a recurrence falls: `mornings`, `at 7:30pm`, `after school`."""

import re
from itertools import pairwise

from ftest.core.values.times import read_time

_HOURS_OF = {
    "morning": range(12),
    "afternoon": range(12, 18),
    "evening": range(16, 24),
    "night": (*range(17, 24), *range(5)),
}
_PART = rf"(?:in the |at |during the )?(?:early |late )?(?P<part>{'|'.join(_HOURS_OF)})(?:s|time)?"
_MEAL = r"(?:breakfast|lunch|dinner|supper|tea|bed)(?: ?times?)?"
_DAILY = rf"(?:before|after|with|at) (?:{_MEAL}|meals|food)|(?:lunch|dinner|tea|bed) ?times?"
_OUTING = r"(?:before|after) (?:school|nursery|daycare|class|practice|work|church|mass|temple|prayers)"
_ROUTINE = rf"(?:{_DAILY}|{_OUTING})"
_HOUR = r"(?:[0-9]{1,2}(?:[:.][0-5][0-9])?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MERIDIEM = r" ?(?:[ap]\.?m\b\.?|o'?clock)"
_CLOCK = rf"(?:{_HOUR}{_MERIDIEM}|[0-9]{{1,2}}:[0-5][0-9]|noon|midday|midnight)"
_ANY_HOUR = rf"(?:{_CLOCK}|{_HOUR})"
_OFFSET = r"(?:half|(?:a )?quarter|ten|twenty|five) (?:past |to )?"
_SPOKEN = rf"(?:{_OFFSET})?{_ANY_HOUR}(?: (?:fifteen|thirty|forty five))?"
_SPAN = rf"(?:from |at |between )?{_ANY_HOUR}(?: ?- ?| to | till? | until ){_ANY_HOUR}"
_ONE = re.compile(
    rf"(?<![\w:/-])(?:(?P<span>{_SPAN})|(?P<routine>{_ROUTINE})"
    rf"|(?:(?:at |@ ?)(?P<at>{_SPOKEN})|(?P<clock>{_CLOCK}))(?P<period> (?:in the \w+|at night))?|{_PART})"
    r"(?![\w:/-]| (?:minute|hour|day|week|month|year|time)s\b)"  # "every 2-3 weeks" has no time
)
_NEXT_IN_LIST = re.compile(r",? ?(?:and |'?n'? |[&+/] ?)?")


def split_times(text: str) -> tuple[str, list[str]]:
    """The text without its times, and a label for each time a day: `19:30`, `morning`, `after school`."""
    found = list(_ONE.finditer(text))
    if not found:
        return text, []
    gaps = [text[one.end() : other.start()] for one, other in pairwise(found)]
    between = [gap for gap in gaps if not _NEXT_IN_LIST.fullmatch(gap)]
    rest = " ".join([text[: found[0].start()], *between, text[found[-1].end() :]])
    labels = [label for label in map(_label, found, [None, *found]) if label]
    if len(found) == 2 and found[0]["part"] and not found[1]["part"] and gaps == [" "]:
        labels = labels[1:]  # "mornings at 9" is one time
    if between and len(set(labels)) > 1:
        labels = [_plain(text)]  # each day has its own time, so only the same words say the same
    return " ".join(rest.split()).replace(" ,", ",").strip(", "), sorted(set(labels))


def is_vague(label: str) -> bool:
    """Whether it is a time that an RRULE has no way to state."""
    return not any(map(str.isdigit, label))


def comes_every_day(label: str) -> bool:
    """`at bedtime` alone says daily; `after school` and `7pm` do not."""
    return is_vague(label) and not re.fullmatch(_OUTING, label)


def falls_in(label: str, part: str) -> bool:
    """Whether a time is that one, or lies in that part of the day."""
    if label == part or {label, part} == {"evening", "night"}:
        return True
    return bool(re.fullmatch(r"[0-9]{2}:[0-9]{2}", label)) and int(label[:2]) in _HOURS_OF.get(part, ())


def _label(found: re.Match[str], before: re.Match[str] | None) -> str:
    clock = found["at"] or found["clock"]
    if not clock:
        return found["part"] or _plain(
            found[0].removeprefix("from ").removeprefix("at ").replace("times", "time")
        )
    period = found["period"] or (f" {before['part']}" if before and before["part"] else "")
    time = read_time(clock + period) or read_time(clock) or read_time(f"{clock} oclock")
    return time.key if time else _plain(found[0])


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w:]+", re.sub(r"-|\b(?:till?|until)\b", " to ", text)))

"""The dates of a log's messages. Whether 03/04 is in March is settled by the log's other dates, or a flag."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache

from dateutil import parser

from ftest.adapters.logs.messages import NONE, LogSettings
from ftest.core.errors import InputError
from ftest.core.phrasing import quoted

ORDERS = ("dmy", "mdy", "ymd")

_NO_DATE = {"", "-", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "\\n", "0"}
_IN_FIGURES = re.compile(r"(?<![\d:./-])(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_COUNT = re.compile(r"\d+(?:[.,]\d+)?")
# 20260310, perhaps with its hour, or on to its minutes, seconds and their fraction. As Unix time, these would
# be in the 1970s, or from late 2033 on.
_COMPACT = re.compile(
    r"20[12]\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d|(?:19|20)\d{6}(?:\d{4}|\d{6}(?:[.,]\d+|\d{3})?)?"
)
_CLOCK = re.compile(r"(?<![^\sT,])(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:\s?([AaPp])[Mm])?(?![^\sZ,+-])")
_STAND_IN = time(23, 59, 58)  # which no am or pm elsewhere in the text can go with
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30)
_YEARS = range(1970, 2070)
# JavaScript's `GMT-0500 (Central Daylight Time)`. dateutil would reverse the sign, as POSIX does.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-]\d[\d:]*)(?: \(.*\))?")
_ZONE = re.compile(r"\b[A-Z]{2,3}T\b")
_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "BST": 1,
    "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip


class LogDates:
    """Every date of the log is given to `note` before any is `read`."""

    def __init__(self, path: str, settings: LogSettings) -> None:
        self._path, self._zone, self._given = path, settings.zone, settings.date_order
        self._orders = [self._given] if self._given else list(ORDERS)
        self._narrowed_by = ""

    def note(self, text: str, line: int) -> None:
        if text.casefold() in _NO_DATE:
            return
        readings = _readings(text)
        possible = [order for order in self._orders if order in readings]
        if not possible:
            raise InputError(f"{self._path}:{line}: {quoted(text)} {self._why_unread(text)}")
        if possible != self._orders:
            self._orders, self._narrowed_by = possible, f"{quoted(text)} on line {line}"

    def read(self, text: str, line: int) -> datetime | None:
        if text.casefold() in _NO_DATE:
            return None
        readings = _readings(text)
        moments = {order: readings[order] for order in self._orders}
        moment, *others = set(moments.values())
        if others:
            choices = " or ".join(f"-dates {order} for {moment.date()}" for order, moment in moments.items())
            raise InputError(f"{self._path}:{line}: the date {quoted(text)} is ambiguous; give {choices}")
        return moment.astimezone(self._zone) if self._zone and moment.tzinfo else moment

    def instant(self, text: str, line: int) -> datetime | None:
        """For putting messages in order. Only here does `EST` count: such letters mean different zones in
        different countries, but within one log they tell that the clocks went back."""
        moment = self.read(text, line)
        if moment is None or moment.tzinfo:
            return moment
        zone = _ZONE.search(text)
        return moment.replace(tzinfo=UTC) - timedelta(hours=_ZONE_HOURS.get(zone[0], 0) if zone else 0)

    def _why_unread(self, text: str) -> str:
        if not _readings(text):
            return f"is no date with a year, a month and a day; -date-column {NONE} leaves the dates out"
        if self._given:
            return f"is no date under -dates {self._given}"
        return f"has its day and month in another order than {self._narrowed_by}"


@lru_cache(maxsize=1024)
def _readings(text: str) -> dict[str, datetime]:
    """What the text means in each order that it can be read in."""
    text = _NAMED_OFFSET.sub(lambda found: found[1], text)
    found = _IN_FIGURES.search(text)
    if not found:
        moment = _moment(text)
        return dict.fromkeys(ORDERS, moment) if moment else {}
    clock = f"{text[: found.start()]} {text[found.end() :].removeprefix('T')}".strip(" ,")
    readings = {}
    for order in ORDERS:
        part = dict(zip(order, found.group(1, 3, 4), strict=True))
        year = part["y"] if len(part["y"]) == 4 else f"20{part['y']}"
        day = f"{year}-{part['m']:0>2}-{part['d']:0>2}"
        if len(day) == len("2026-03-10") and _iso(day) and (moment := _moment(f"{day} {clock}".strip())):
            readings[order] = moment
    return readings


def _moment(text: str) -> datetime | None:
    try:
        if _COMPACT.fullmatch(text):
            moment = _iso(f"{text[:8]}T{text[8:14]:0<6}")
        elif _COUNT.fullmatch(text):
            moment = _counted(float(text.replace(",", ".")))
        else:
            moment = _iso(text) or _in_words(text)
    except (ValueError, ArithmeticError, OSError):
        return None
    return moment if moment and moment.year in _YEARS else None


def _iso(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return None


def _counted(number: float) -> datetime | None:
    """A spreadsheet's days, or Unix time in seconds or in any thousandth of them."""
    if number < 100_000:
        return _SPREADSHEET_DAY_0 + timedelta(days=number)
    while 1e11 < number < 1e20:
        number /= 1000
    return datetime.fromtimestamp(number, UTC) if number > 1e8 else None


def _in_words(text: str) -> datetime | None:
    """dateutil is slow. With one stand-in for every time of day, it is asked only once about each day."""
    if found := _CLOCK.search(text):
        with suppress(ValueError):
            day = _parsed(f"{text[: found.start()]}{_STAND_IN}{text[found.end() :]}")
            if day and day.time() == _STAND_IN:
                return datetime.combine(day, _time_of_day(found), day.tzinfo)
    return _parsed(text)


def _time_of_day(clock: re.Match[str]) -> time:
    hours, minutes, seconds, fraction, half = clock.groups("")
    hour = int(hours)
    if half:
        if hour > 12:
            raise ValueError(clock[0])
        hour = hour % 12 + (12 if half in "Pp" else 0)
    return time(hour, int(minutes), int(seconds or 0), int(f"{fraction[:6]:0<6}"))


@lru_cache(maxsize=8192)
def _parsed(text: str) -> datetime | None:
    """dateutil fills in what is missing from a default, so a whole date is one that two defaults agree on."""
    first, second = (
        parser.parse(text, default=default, tzinfos=lambda _name, offset: offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    return first if first == second else None

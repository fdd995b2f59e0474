"""Holidays by name. One whose day depends on the country is known only in the regions listed."""

from datetime import date, timedelta

from ftest.core.values.dates import Day
from ftest.core.values.regions import ORTHODOX_EASTER

_FIXED = {
    "new years day": Day(1, 1),
    "valentines": Day(2, 14),
    "valentines day": Day(2, 14),
    "st valentines day": Day(2, 14),
    "leap day": Day(2, 29),
    "st patricks day": Day(3, 17),
    "april fools": Day(4, 1),
    "april fools day": Day(4, 1),
    "juneteenth": Day(6, 19),
    "canada day": Day(7, 1),
    "bastille day": Day(7, 14),
    "halloween": Day(10, 31),
    "christmas eve": Day(12, 24),
    "christmas": Day(12, 25),
    "christmas day": Day(12, 25),
    "boxing day": Day(12, 26),
    "new years eve": Day(12, 31),
}
_FIXED_IN = {("US", "independence day"): Day(7, 4), ("US", "veterans day"): Day(11, 11)}
_FROM_EASTER = {"ash wednesday": -46, "good friday": -2, "easter": 0, "easter sunday": 0, "easter monday": 1}
_MONDAY, _THURSDAY, _SUNDAY = 0, 3, 6
# month, weekday, which of them
_MOVING_IN = {
    ("US", "mlk day"): (1, _MONDAY, 3),
    ("US", "martin luther king day"): (1, _MONDAY, 3),
    ("US", "presidents day"): (2, _MONDAY, 3),
    ("US", "memorial day"): (5, _MONDAY, -1),
    ("US", "labor day"): (9, _MONDAY, 1),
    ("CA", "labour day"): (9, _MONDAY, 1),
    ("US", "thanksgiving"): (11, _THURSDAY, 4),
    ("CA", "thanksgiving"): (10, _MONDAY, 2),
    **{(region, "mothers day"): (5, _SUNDAY, 2) for region in ("US", "CA", "AU", "NZ")},
    **{(region, "fathers day"): (6, _SUNDAY, 3) for region in ("US", "CA", "GB", "IE")},
}

HOLIDAYS = (*_FIXED, *_FROM_EASTER, *(name for _, name in (*_FIXED_IN, *_MOVING_IN)), "xmas", "saint")
"""Every name, without apostrophes."""


def fixed_holiday(words: str, region: str) -> Day | None:
    name = _name(words)
    return _FIXED.get(name) or _FIXED_IN.get((region, name))


def holiday(words: str, year: int, region: str) -> date | None:
    if fixed := fixed_holiday(words, region):
        return fixed.in_year(year)
    name = (
        _name(words).removesuffix(" day")
        if words.endswith(("thanksgiving day", "easter day"))
        else _name(words)
    )
    if moving := _MOVING_IN.get((region, name)):
        return weekday_of_month(year, *moving)
    if name in _FROM_EASTER and region not in ORTHODOX_EASTER:
        from dateutil.easter import easter

        return easter(year) + timedelta(_FROM_EASTER[name])
    return None


def weekday_of_month(year: int, month: int, weekday: int, place: int) -> date | None:
    """The month's first, second... or (with -1) last such weekday."""
    days = [day for n in range(1, 32) if (day := Day(month, n).in_year(year)) and day.weekday() == weekday]
    return days[place - 1 if place > 0 else place] if days and place <= len(days) else None


def _name(words: str) -> str:
    return words.replace("'", "").replace("xmas", "christmas").replace("saint ", "st ")

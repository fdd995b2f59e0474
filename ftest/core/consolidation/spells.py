"""When a fact holds. A spell is one stretch of it: a job until 2021, and the same job from 2025, are two."""

from collections.abc import Mapping
from datetime import date

from ftest.core.records.memory import Fact
from ftest.core.values import QUALIFIER_KINDS, Period, Values, weekly_days, without_days
from ftest.core.values.period import is_still_to_come

Qualifiers = Mapping[str, str]
"""Those that a fact has, by key, in the form in which equal ones are the same text."""


def qualifier_keys(fact: Fact, values: Values) -> Qualifiers:
    """A day is taken as it was read. A rule is taken as written, which may say more: `Sunday mornings`."""
    days = {"valid_from": fact.first_day, "valid_until": fact.last_day}
    keys = {}
    for key, kind in QUALIFIER_KINDS.items():
        if text := getattr(fact.statement, key):
            keys[key] = days.get(key) or values.key(kind, text)
    return keys


def period_of(qualifiers: Qualifiers) -> Period:
    return Period(qualifiers.get("valid_from"), qualifiers.get("valid_until"))


def holds_on(fact: Fact, today: date | None) -> bool:
    """It is neither withdrawn nor over. What is still to begin holds."""
    return fact.current and not Period(last=fact.last_day or fact.canonical.valid_until).is_over(today)


def days_left(rule: str | None, withdrawn: str | None) -> str | None:
    """The weekly rule without the withdrawn days; empty if none is left, and None if none is withdrawn."""
    before, gone = weekly_days(rule or ""), weekly_days(withdrawn or "")
    if not rule or not before or not gone or before[1].isdisjoint(gone[1]):
        return None
    return without_days(rule, gone[1])


def one_spell(old: Qualifiers, new: Qualifiers, today: date | None) -> bool:
    """Not if it would end before it starts, nor if what was over is told again with no dates."""
    if not _agree(old, new):
        return False
    if period_of(new) == Period():
        return not period_of(old).is_over(today)
    both = {**old, **new}
    return both in (old, new) or not period_of(both).ends_before(period_of(both))


def moved_day(old: Qualifiers, new: Qualifiers, today: date | None) -> str | None:
    """Which day, first or last, a later telling moves: one still to come, with all else agreeing."""
    differing = [key for key in old.keys() & new.keys() if old[key] != new[key]]
    if differing not in (["valid_from"], ["valid_until"]) or not today:
        return None
    if is_still_to_come(old[differing[0]], today) and not period_of(old).is_apart_from(period_of(new)):
        return differing[0]
    return None


def spells_meant(spells: Mapping[int, Qualifiers], withdrawal: Qualifiers, today: date | None) -> list[int]:
    """Those that a withdrawal ends: the ones with its first or last day, or else the ones not yet over.

    Of the days of a weekly rule it need share only one.
    """
    rule = withdrawal.get("recurrence")
    days = {key: text for key, text in withdrawal.items() if key != "recurrence"}
    fitting = {}
    for fact_id, spell in spells.items():
        shares_a_day = days_left(spell.get("recurrence"), rule) is not None
        if _agree(spell, days if shares_a_day else withdrawal):
            fitting[fact_id] = spell
    # Sunday mornings are withdrawn, and Sunday evenings go on.
    at_its_time = {key: spell for key, spell in fitting.items() if _time_of(spell) == _time_of(withdrawal)}
    if at_its_time and _time_of(withdrawal) not in (None, "FREQ=WEEKLY"):
        fitting = at_its_time
    dated = [fact_id for fact_id, spell in fitting.items() if days.keys() & spell.keys()]
    going_on = [fact_id for fact_id, spell in fitting.items() if not period_of(spell).is_over(today)]
    return dated or going_on or list(fitting)


def _time_of(qualifiers: Qualifiers) -> str | None:
    """A weekly rule, less its days."""
    weekly = weekly_days(qualifiers.get("recurrence", ""))
    return weekly[0] if weekly else None


def _agree(old: Qualifiers, new: Qualifiers) -> bool:
    return all(old[key] == new[key] for key in old.keys() & new.keys())

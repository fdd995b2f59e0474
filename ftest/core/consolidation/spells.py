"""When a statement holds: whether it is over, and whether two tellings of it are of one spell."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from ftest.core.records.memory import Fact
from ftest.core.values import QUALIFIER_KINDS, Values, weekly_days, without_days
from ftest.core.values.period import Period, is_still_to_come

Qualifiers = Mapping[str, str]
"""Those that a statement has, by key, in the form in which equal ones are the same text."""

_RECENT = 8


def qualifier_keys(fact: Fact, values: Values) -> Qualifiers:
    """A day is taken as it was read. A rule is taken as written, which may say more: `Sunday mornings`."""
    keys = {}
    for key, kind in QUALIFIER_KINDS.items():
        if text := getattr(fact.canonical if kind.value == "date" else fact.statement, key):
            keys[key] = values.key(kind, text)
    return keys


def days_left(rule: str | None, withdrawn: str | None) -> str | None:
    """The weekly rule without the withdrawn days; empty if none is left, and None if none is withdrawn."""
    before, gone = weekly_days(rule or ""), weekly_days(withdrawn or "")
    if not rule or not before or not gone or not before[1] & gone[1]:
        return None
    return without_days(rule, gone[1])


def period_of(qualifiers: Qualifiers) -> Period:
    return Period(qualifiers.get("valid_from"), qualifiers.get("valid_until"))


def agree(old: Qualifiers, new: Qualifiers) -> bool:
    return all(old[key] == new[key] for key in old.keys() & new.keys())


def one_spell(old: Qualifiers, new: Qualifiers, today: date | None) -> bool:
    """Not if it would end before it starts, nor if what was over is told again with no dates."""
    if not agree(old, new):
        return False
    if "valid_from" not in new and "valid_until" not in new:
        return not period_of(old).is_over(today)
    both = {**old, **new}
    return both in (old, new) or not period_of(both).ends_before(period_of(both))


def moved_day(old: Qualifiers, new: Qualifiers, today: date | None) -> str | None:
    """Which day, first or last, a later telling moves: one still to come, with all else agreeing."""
    differing = [key for key in old.keys() & new.keys() if old[key] != new[key]]
    if differing not in (["valid_from"], ["valid_until"]) or not today:
        return None
    is_ahead = is_still_to_come(old[differing[0]], today)
    apart = period_of(old).is_apart_from(period_of(new))
    return differing[0] if is_ahead and not apart else None


def spells_meant(spells: Mapping[int, Qualifiers], withdrawal: Qualifiers, today: date | None) -> list[int]:
    """Of those that a withdrawal fits: the ones with its first or last day, or else the ones not yet over."""
    days = withdrawal.keys() & {"valid_from", "valid_until"}
    dated = [index for index, spell in spells.items() if days & spell.keys()]
    going_on = [index for index, spell in spells.items() if not period_of(spell).is_over(today)]
    return dated or going_on or list(spells)


class Spells:
    """The facts that say one thing, by their qualifiers, so that a repeat is not compared with them all."""

    def __init__(self) -> None:
        self._all: set[int] = set()
        self._by_qualifier: defaultdict[tuple[str, str | None], set[int]] = defaultdict(set)

    def add(self, fact_id: int, qualifiers: Qualifiers) -> None:
        self._all.add(fact_id)
        for key in QUALIFIER_KINDS:
            self._by_qualifier[key, qualifiers.get(key)].add(fact_id)

    def remove(self, fact_id: int, qualifiers: Qualifiers) -> None:
        self._all.discard(fact_id)
        for key in QUALIFIER_KINDS:
            self._by_qualifier[key, qualifiers.get(key)].discard(fact_id)

    def latest(self) -> list[int]:
        """The few told last: only those are likely to be corrected."""
        return sorted(self._all, reverse=True)[:_RECENT]

    def candidates(self, qualifiers: Qualifiers) -> list[int]:
        """Oldest first; among them are all that agree."""
        if not qualifiers or not self._all:
            return sorted(self._all)
        options = (
            (self._by_qualifier[pair], self._by_qualifier[pair[0], None]) for pair in qualifiers.items()
        )
        equal, silent = min(options, key=lambda both: sum(map(len, both)))
        return sorted(equal | silent)

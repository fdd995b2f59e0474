"""When a statement holds: whether it is over, and whether two tellings of it are of one spell."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from itertools import islice

from ftest.core.identity.words import words
from ftest.core.records.facts import Statement
from ftest.core.values import QUALIFIER_KINDS, Values
from ftest.core.values.calendar_words import MONTHS

Qualifiers = Mapping[str, str]
"""Those that a statement has, by key, in the form in which equal ones are the same text."""

_RECENT = 8
_YEAR = re.compile(r"\b(?:19|20)\d\d(?:-\d\d){0,2}\b")
_GONE_BY = re.compile(r"last (?:week|month|year|spring|summer|autumn|fall|winter)|.* ago", re.IGNORECASE)


def qualifier_keys(statement: Statement, values: Values) -> Qualifiers:
    written = ((key, kind, getattr(statement, key)) for key, kind in QUALIFIER_KINDS.items())
    return {key: values.key(kind, text) for key, kind, text in written if text}


def is_over(until: str | None, today: date | None) -> bool:
    """`2021`, `June 2021` and `last year` are no days, but are plainly before today."""
    if not until or not today:
        return False
    return bool(_GONE_BY.fullmatch(until)) or _is_before(until, today.isoformat())


def agree(old: Qualifiers, new: Qualifiers) -> bool:
    return all(old[key] == new[key] for key in old.keys() & new.keys())


def one_spell(old: Qualifiers, new: Qualifiers, today: date | None) -> bool:
    """Not if it would end before it starts, nor if what was over is told again with no dates."""
    if not agree(old, new):
        return False
    if "valid_from" not in new and "valid_until" not in new:
        return not is_over(old.get("valid_until"), today)
    both = {**old, **new}
    return both in (old, new) or not _is_before(both.get("valid_until", ""), both.get("valid_from", ""))


def moved_day(old: Qualifiers, new: Qualifiers, today: date | None) -> str | None:
    """Which day, first or last, a later telling moves: one still to come, with all else agreeing."""
    differing = [key for key in old.keys() & new.keys() if old[key] != new[key]]
    if differing not in (["valid_from"], ["valid_until"]) or not today:
        return None
    is_ahead = not is_over(old[differing[0]], today) and _known_part(old[differing[0]])
    apart = any(
        _is_before(a.get("valid_until", ""), b.get("valid_from", "")) for a, b in ((old, new), (new, old))
    )
    return differing[0] if is_ahead and not apart else None


def spells_meant(spells: Mapping[int, Qualifiers], withdrawal: Qualifiers, today: date | None) -> list[int]:
    """Of those that a withdrawal fits: the ones with its first or last day, or else the ones not yet over."""
    days = withdrawal.keys() & {"valid_from", "valid_until"}
    dated = [index for index, spell in spells.items() if days & spell.keys()]
    going_on = [index for index, spell in spells.items() if not is_over(spell.get("valid_until"), today)]
    return dated or going_on or list(spells)


def _is_before(first: str, second: str) -> bool:
    """As far as both are known: 2021 is before 2025-09-01, but not before 2021-06."""
    one, other = _known_part(first), _known_part(second)
    length = min(len(one), len(other))
    return one[:length] < other[:length]


def _known_part(text: str) -> str:
    """As much of an ISO date as the text gives."""
    found = _YEAR.findall(text)
    if len(found) != 1:
        return ""
    months = [MONTHS[word] for word in words(text) if word in MONTHS]
    return f"{found[0]}-{months[0]:02}" if len(months) == 1 and len(found[0]) == 4 else str(found[0])


class Spells:
    """The facts that say one thing, by their qualifiers, so that a repeat is not compared with them all."""

    def __init__(self) -> None:
        self._all: dict[int, None] = {}
        self._by_qualifier: defaultdict[tuple[str, str | None], set[int]] = defaultdict(set)

    def add(self, index: int, qualifiers: Qualifiers) -> None:
        """Again, whenever it has gained a qualifier."""
        self._all[index] = None
        for key in QUALIFIER_KINDS:
            self._by_qualifier[key, None].discard(index)
            self._by_qualifier[key, qualifiers.get(key)].add(index)

    def latest(self) -> list[int]:
        """The few told last: only those are likely to be corrected."""
        return list(islice(reversed(self._all), _RECENT))

    def candidates(self, qualifiers: Qualifiers) -> list[int]:
        """Oldest first; among them are all that agree."""
        if not qualifiers or not self._all:
            return list(self._all)
        options = (
            (self._by_qualifier[pair], self._by_qualifier[pair[0], None]) for pair in qualifiers.items()
        )
        equal, silent = min(options, key=lambda both: sum(map(len, both)))
        return sorted(equal | silent)

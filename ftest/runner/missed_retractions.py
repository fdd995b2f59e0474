"""Retractions that ended nothing, kept while an earlier turn, which may tell the fact, waits for a retry.

Their turns cannot be extracted again instead: today's memory would give their words another meaning.
"""

from collections.abc import Iterable
from dataclasses import replace

from ftest.adapters.files.household_file import HouseholdFile
from ftest.adapters.files.snapshots import read_stored, stored_json
from ftest.core.consolidation.erasure import Erasure
from ftest.core.consolidation.store import Store
from ftest.core.records.facts import USER
from ftest.core.records.memory import Fact

_SETTING = "missed retractions"


def missed_retractions(file: HouseholdFile) -> list[Fact]:
    return [read_stored(Fact, body, f"{file.path}: the household") for body in file.setting(_SETTING) or ()]


def keep_missed(file: HouseholdFile, store: Store, missed: Iterable[Fact], erasure: Erasure | None) -> None:
    """Less those that would give away what has just been erased."""
    erasure, kept = erasure or Erasure(), []
    erased = set(map(_topic, erasure.facts))
    for fact in missed if file.unfinished() else ():
        keys = {end: store.roster.final(erasure.rekeyed.get(end, end)) for end in fact.ends}
        are_known = all(key == USER or key in store.roster.known for key in keys.values())
        if are_known and _topic(fact) not in erased and not erasure.is_in(fact.statement.value):
            statement, canonical = (
                replace(said, source_span=None) for said in (fact.statement, fact.canonical)
            )
            kept.append(replace(fact, statement=statement, canonical=canonical).moved(keys))
    file.set(_SETTING, list(map(stored_json, kept)))


def _topic(fact: Fact) -> tuple[str, frozenset[str]]:
    return fact.canonical.predicate, frozenset(fact.ends)

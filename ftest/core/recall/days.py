"""Which facts held on a day, history included."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from ftest.core.records.memory import Fact, Memory
from ftest.core.records.ontology import Ontology


class Held(NamedTuple):
    """A fact, with the first and last day on which it held. An open end is `date.min` or `date.max`."""

    fact: Fact
    first: date
    last: date

    def covers(self, day: date) -> bool:
        return self.first <= day <= self.last


def held_on(memory: Memory, ontology: Ontology, day: date) -> list[Fact]:
    """The facts that held on that day, oldest first. `when_held` has the rules."""
    return [held.fact for held in when_held(memory, ontology) if held.covers(day)]


def when_held(memory: Memory, ontology: Ontology) -> list[Held]:
    """Each fact that ever held or will, oldest first, within its own first and last day.

    One that was ended on a later day held from the day it was said until the eve of that one, and what took
    its place holds from then. A stated first day counts for more than the day of telling. A mistake never
    held, and its correction holds in its stead.
    """
    facts = memory.facts
    firsts = [_day(fact.first_day) or (None if fact.current else fact.said_on) or date.min for fact in facts]
    lasts = [_day(fact.last_day) or date.max for fact in facts]
    mistakes = set()
    took_over: dict[int, date] = {}
    for old_id, successors in _endings(memory):
        old = facts[old_id]
        handover = _changed_on(old, [facts[new_id] for new_id in successors], ontology)
        if handover is None:
            mistakes.add(old_id)
            handover = took_over.get(old_id)
        if handover is None:
            continue
        ends = [handover]
        for new_id in successors:
            if facts[new_id].first_day in (None, old.first_day):
                firsts[new_id] = took_over[new_id] = max(handover, _day(facts[new_id].first_day) or date.min)
            elif firsts[new_id] > firsts[old_id]:
                ends.append(firsts[new_id])
        lasts[old_id] = min(lasts[old_id], min(ends) - timedelta(days=1))
    spans = enumerate(map(Held, facts, firsts, lasts))
    return [held for fact_id, held in spans if fact_id not in mistakes and held.first <= held.last]


def _endings(memory: Memory) -> Iterator[tuple[int, list[int]]]:
    """The id of each ended fact, in the order of their ending, with the ids of those that took its place.

    A fact names one successor, but Tuesday may have given way to both Wednesday and Friday in that turn.
    """
    told_together: defaultdict[Hashable, list[int]] = defaultdict(list)
    for fact_id, fact in enumerate(memory.facts):
        told_together[_telling(fact)].append(fact_id)
    ended = [(fact_id, fact) for fact_id, fact in enumerate(memory.facts) if not fact.current]
    for fact_id, fact in sorted(ended, key=lambda pair: pair[1].ended_on or date.min):
        successors = (
            [] if fact.superseded_by is None else told_together[_telling(memory.facts[fact.superseded_by])]
        )
        yield fact_id, [new_id for new_id in successors if new_id != fact_id]


def _telling(fact: Fact) -> Hashable:
    return fact.place, fact.canonical.subject, fact.canonical.predicate


def _changed_on(old: Fact, successors: list[Fact], ontology: Ontology) -> date | None:
    """The day on which an ended fact stopped being so; None if it never was.

    A `single` value is corrected, not changed, unless the new one has a first day of its own.
    """
    if not old.said_on or not old.ended_on or old.ended_on <= old.said_on:
        return None
    is_dated = any(new.first_day not in (None, old.first_day) for new in successors)
    return None if ontology.predicate_of(old.canonical).single and not is_dated else old.ended_on


def _day(iso: str | None) -> date | None:
    return date.fromisoformat(iso) if iso else None


def is_a_death(fact: Fact) -> bool:
    return fact.current and fact.canonical.predicate == "died" and fact.canonical.value != "false"

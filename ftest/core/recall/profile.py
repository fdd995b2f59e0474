"""A household's memory as text for an assistant's own prompt: a line for each person or thing."""

import calendar
from collections import Counter, defaultdict
from datetime import date

from ftest.core.consolidation.claims import RELATED_TO
from ftest.core.consolidation.selection import Selection
from ftest.core.consolidation.spells import holds_on
from ftest.core.consolidation.store import Store
from ftest.core.identity.mention import with_possessor
from ftest.core.identity.words import words
from ftest.core.records.facts import USER
from ftest.core.records.memory import Fact
from ftest.core.values.dates import stored_month_day

_THE_USER = "the user"


def profile_text(store: Store, today: date | None, size: int, about: str = "") -> str:
    """At most `size` characters. Whom `about` speaks of comes first, then the closest and most recent."""
    writer = _Writer(store, today)
    selection = Selection(store, today, size, writer.entity_size, writer.fact_size)
    selection.take_entities([USER])
    selection.take_spoken_of(about)
    selection.take_the_rest()
    return writer.text(selection.keys, selection.fact_ids)[:size]


class _Writer:
    def __init__(self, store: Store, today: date | None) -> None:
        self._store, self._ledger, self._today = store, store.facts.ledger, today
        speaker = store.roster.entity(USER)
        self._speaker = (speaker and speaker.name) or _THE_USER
        self._labels, taken = {USER: self._speaker}, Counter([self._speaker])
        for key, entry in store.roster.known.items():
            if key != USER:
                label = entry.entity.name or with_possessor(entry.entity.mention, self._speaker) or "someone"
                taken[label] += 1
                self._labels[key] = label if taken[label] == 1 else f"{label} #{taken[label]}"

    def entity_size(self, key: str) -> int:
        return len(self._heading(key)) + 1

    def fact_size(self, fact_id: int) -> int | None:
        fact = self._ledger[fact_id]
        subject = fact.canonical.subject
        is_in_heading = fact.canonical.predicate == "name" and fact.canonical.value == self._labels[subject]
        if is_in_heading or self._is_given_up(subject):
            return None
        # The first speaker has a heading even if nothing describes them.
        heading = 0 if subject in self._store.roster.known else self.entity_size(subject)
        return heading + len(self._clause(fact)) + 2

    def text(self, keys: set[str], fact_ids: set[int]) -> str:
        clauses = defaultdict(list)
        for fact_id in sorted(fact_ids):
            clauses[self._ledger[fact_id].canonical.subject].append(self._clause(self._ledger[fact_id]))
        lines = []
        for key in self._labels:
            if key in clauses:
                lines.append(f"{self._heading(key)}: {'; '.join(clauses[key])}")
            elif key in keys and self._store.roster.profiles[key].person:
                lines.append(self._heading(key))
        # A value with a line break in it must not pass for a line of its own.
        return "\n".join(" ".join(line.split()) for line in lines)

    def _is_given_up(self, key: str) -> bool:
        """A class that nobody goes to any more still has its time, which would only mislead."""
        if key == USER or self._store.roster.profiles[key].person:
            return False
        links = [self._ledger[fact_id] for fact_id in self._ledger.touching(key)]
        holding = [holds_on(fact, self._today) for fact in links if fact.canonical.object == key]
        return bool(holding) and not any(holding)

    def _heading(self, key: str) -> str:
        label, entity = self._labels[key], self._store.roster.entity(key)
        if key == USER or entity is None:
            return label if label == _THE_USER else f"{label} ({_THE_USER})"
        if not entity.name or set(words(entity.mention)) <= set(words(entity.name)):
            return label
        return f"{label} ({with_possessor(entity.mention, self._speaker)})"

    def _clause(self, fact: Fact) -> str:
        """`has activity judo, Mondays, until 2026-05-28`"""
        said = fact.canonical
        other = said.object and self._labels[said.object]
        if said.predicate == RELATED_TO and other:
            parts = [f"{said.value or 'relative'} of {other}"]
        else:
            parts = [" ".join(filter(None, (said.predicate.replace("_", " "), self._value(fact), other)))]
        if said.recurrence:
            parts.append(fact.statement.recurrence or said.recurrence)
        if self._store.ontology.predicate_of(said).value == "age" and fact.first_day:
            parts.append(f"as of {fact.first_day}")
        elif said.valid_from:
            parts.append(f"from {fact.first_day or said.valid_from}")
        if said.valid_until:
            parts.append(f"until {fact.last_day or said.valid_until}")
        return ", ".join(parts)

    def _value(self, fact: Fact) -> str | None:
        """A month is spelt out, since half the world reads 05-06 as the fifth of June."""
        said = fact.canonical
        day = stored_month_day(said.value)
        if not day or self._store.ontology.predicate_of(said).value != "month_day":
            return said.value
        return f"{day.day} {calendar.month_name[day.month]} {fact.year or ''}".strip()

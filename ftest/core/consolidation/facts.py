"""Statements, turn by turn, settled into facts: repeats joined, corrections and withdrawals marked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from ftest.core.consolidation.answers import Gap, answered_by
from ftest.core.consolidation.claims import DATED
from ftest.core.consolidation.spells import (
    Qualifiers,
    Spells,
    agree,
    days_left,
    moved_day,
    one_spell,
    qualifier_keys,
    spells_meant,
)
from ftest.core.identity.names import forms_of_one_name
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Statement
from ftest.core.records.memory import Fact, Place
from ftest.core.records.ontology import Ontology
from ftest.core.values import QUALIFIER_KINDS, RULE, Period, Values

_Content = tuple[str, str, str | None, str | None]
"""Subject, predicate, value and object, in the form in which equal ones are the same text."""


def as_fact(statement: Statement, ontology: Ontology, values: Values, conversation: str, turn: int) -> Fact:
    """A statement with its canonical form. `values` reads it as of the day and the turn that said it."""
    predicate, canonical = ontology.predicate_of(statement), statement
    if predicate.implied and statement.object:
        # One way round, so that a query for `parent_of` finds what was said as `child_of`.
        canonical = replace(
            statement, subject=statement.object, predicate=predicate.filed_under, object=statement.subject
        )
    for key, kind in (("value", predicate), *QUALIFIER_KINDS.items()):
        written = getattr(statement, key)
        if written is not None and (read := values.canonical(kind, written)) != written:
            canonical = replace(canonical, **{key: read})  # type: ignore[arg-type]
    return Fact(statement, canonical, turn, conversation, said_on=values.today)


class FactBook:
    """Facts by their ids, which never change. A fact that ends stays, as history."""

    def __init__(
        self, ontology: Ontology, label: Callable[[str], str], facts: Mapping[int, Fact] | None = None
    ) -> None:
        """`label` says what the entity of a key is called."""
        self.facts: dict[int, Fact] = {}
        self._ontology, self._label = ontology, label
        self._next_id = 0
        self._warnings: list[str] = []
        self._former_ids: defaultdict[tuple[Place, _Content], list[int]] = defaultdict(list)  # during a join
        self._qualifiers: dict[int, Qualifiers] = {}
        self._touching: defaultdict[str, set[int]] = defaultdict(set)  # by the key of either end
        # These hold only the current facts.
        self._same: defaultdict[_Content, Spells] = defaultdict(Spells)
        self._about: defaultdict[tuple[str, str], set[int]] = defaultdict(set)  # by subject and predicate
        self._answering: defaultdict[Gap, set[int]] = defaultdict(set)
        for fact_id, fact in (facts or {}).items():
            self._put(fact_id, fact)

    def add(self, told: Sequence[Fact]) -> list[str]:
        """Take in the statements of one turn, and give a warning for each that replaced or missed another."""
        self._warnings = []
        # Withdrawals go first, so that `not Tuesday, Wednesday` cannot take Wednesday with it.
        withdrawn = [(fact, self._withdraw(fact)) for fact in told if fact.statement.retracted]
        stated = [self._state(fact) for fact in told if not fact.statement.retracted]
        for withdrawal, ended in withdrawn:
            if not ended and not self._withdraw(withdrawal):
                self._warnings.append(f"nothing to withdraw for a retracted {withdrawal.statement.predicate}")
            for fact_id in ended:
                self._link_to_successor(fact_id, stated)
        for fact_id in stated:
            self._supersede_rivals(fact_id, stated, told[0])
        return [f"turn {told[0].turn}: {warning}" for warning in self._warnings]

    def join(self, gone: str, kept: str, recent: Sequence[Fact] = ()) -> list[str]:
        """Two entities are one. Their facts are settled again in the order told, and keep their ids.

        `recent` is all that the present conversation has told, withdrawals and repeats too. What it did is
        undone, and then done again with the two as one.
        """
        if not self._touching[gone] and not any(gone in fact.ends for fact in recent):
            return []
        retold = [fact.moved(gone, kept) for fact in recent]
        undone = {fact.place for fact in recent}
        keys = {gone, kept}.union(*(fact.ends for fact in recent))
        earlier = []
        for fact_id in sorted(set().union(*(self._touching[key] for key in keys))):
            fact = self._take_out(fact_id).moved(gone, kept)
            if (fact.ended_conversation, fact.ended_turn) in undone:
                fact = replace(fact, ended_turn=None, ended_conversation=None, superseded_by=None)
            if fact.place not in undone and not (fact.current and kept in fact.ends):
                self._put(fact_id, fact)
                continue
            self._former_ids[fact.place, self._content(fact)].append(fact_id)
            if fact.place not in undone:
                earlier.append(fact)
        warnings = []
        for _, of_one_turn in groupby(earlier + retold, key=lambda fact: fact.place):
            warnings += self.add(list(of_one_turn))
        self._former_ids.clear()
        return warnings

    def answering(self, gap: Gap) -> list[Fact]:
        return [self.facts[fact_id] for fact_id in self._answering.get(gap, ())]

    def listed(self) -> tuple[Fact, ...]:
        """Oldest first, and numbered afresh: in a Memory, a fact's id is its position."""
        positions: dict[int | None, int] = {fact_id: n for n, fact_id in enumerate(sorted(self.facts))}
        facts = []
        for _, fact in sorted(self.facts.items()):
            successor = positions.get(fact.superseded_by)
            facts.append(fact if successor == fact.superseded_by else replace(fact, superseded_by=successor))
        return tuple(facts)

    def _state(self, new: Fact) -> int:
        """The id of the fact that now says this: an old one, if it is a repeat."""
        qualifiers = self._qualifiers_of(new)
        content = self._content(new)
        same = self._same[content]
        for old_id in same.candidates(qualifiers):
            known = self._qualifiers[old_id]
            if one_spell(known, qualifiers, new.said_on):
                if qualifiers.keys() - known.keys():
                    self._put(old_id, _with_qualifiers_of(self.facts[old_id], new))
                return old_id
        former = self._former_ids.get((new.place, content))
        fact_id = former.pop(0) if former else self._next_id
        if (moved := self._moved(same, qualifiers, new)) is not None:
            new = _with_qualifiers_of(new, self.facts[moved])  # what the correction leaves unsaid still holds
            self._end(moved, new, fact_id)
        self._put(fact_id, new)
        return fact_id

    def _moved(self, same: Spells, qualifiers: Qualifiers, new: Fact) -> int | None:
        """The earlier turn's fact that this one tells again with another first or last day."""
        for old_id in same.latest():
            old, known = self.facts[old_id], self._qualifiers[old_id]
            if old.place != new.place and (key := moved_day(known, qualifiers, new.said_on)):
                about = f"{self._label(old.statement.subject)}'s {old.statement.predicate}"
                self._warnings.append(
                    f"the {key} of {about} was {known[key]!r} and is now {qualifiers[key]!r}"
                )
                return old_id
        return None

    def _supersede_rivals(self, fact_id: int, stated: Sequence[int], telling: Fact) -> None:
        """A new value of a `single` predicate ends the old. What is over neither replaces nor is replaced."""
        new = self.facts[fact_id].statement
        is_own_name = (new.subject, new.predicate) == (USER, "name")
        if not (is_own_name or self._ontology.predicate_of(new).single) or not self._holds(fact_id, telling):
            return
        for rival in sorted(self._about[new.subject, new.predicate].difference(stated)):
            old = self.facts[rival].statement
            if self._holds(rival, telling) and not _is_one_name(old, new):
                self._end(rival, telling, fact_id)
                change = f"was {self._text(old)!r} and is now {self._text(new)!r}"
                self._warnings.append(f"the {new.predicate} of {self._label(new.subject)} {change}")

    def _holds(self, fact_id: int, telling: Fact) -> bool:
        fact = self.facts[fact_id]
        return fact.current and not Period(last=fact.canonical.valid_until).is_over(telling.said_on)

    def _withdraw(self, withdrawal: Fact) -> list[int]:
        """End what it means, and give those ids. Of a weekly fact, the days that it does not name go on."""
        said, qualifiers = withdrawal.statement, self._qualifiers_of(withdrawal)
        about = sorted(self._about[said.subject, said.predicate])
        candidates = [fact_id for fact_id in about if self._means(withdrawal, self.facts[fact_id])]
        candidates += self._same[self._content(withdrawal)].candidates({})
        fitting = {
            fact_id: self._qualifiers[fact_id]
            for fact_id in candidates
            if _withdraws(qualifiers, self._qualifiers[fact_id])
        }
        ended = spells_meant(fitting, qualifiers, withdrawal.said_on)
        for fact_id in ended:
            self._end(fact_id, withdrawal, None)
            if rule := days_left(fitting[fact_id].get("recurrence"), qualifiers.get("recurrence")):
                old, rule = self.facts[fact_id], self._values(withdrawal).canonical(RULE, rule)
                rest = replace(
                    withdrawal,
                    statement=replace(old.statement, recurrence=rule),
                    canonical=replace(old.canonical, recurrence=rule),
                )
                self._end(fact_id, withdrawal, self._state(rest))
        return ended

    def _means(self, withdrawal: Fact, stated: Fact) -> bool:
        """A withdrawal may leave out the value, give less of it, or name what was an entity."""
        said, old = withdrawal.statement, stated.statement
        if said.value is None and (not said.object or old.object):
            return said.object in (None, old.object)
        if said.value is not None and said.object not in (None, old.object):
            return False
        predicate, values = self._ontology.predicate_of(old), self._values(withdrawal)
        named, text = self._value(withdrawal) or self._text(said), self._value(stated) or self._text(old)
        return values.satisfies(predicate, text, named) or values.satisfies(predicate, named, text)

    def _link_to_successor(self, ended: int, stated: Iterable[int]) -> None:
        """What replaces a withdrawn fact: a new value for its subject, or else its value on a new subject."""
        old = self.facts[ended].canonical
        on_another_subject = []
        for fact_id in stated:
            new = self.facts[fact_id].canonical
            if fact_id > ended and new.predicate == old.predicate:
                if new.subject == old.subject:
                    return self._put(ended, replace(self.facts[ended], superseded_by=fact_id))
                if (new.value, new.object) == (old.value, old.object):
                    on_another_subject.append(fact_id)
        if on_another_subject:
            self._put(ended, replace(self.facts[ended], superseded_by=on_another_subject[0]))
        return None

    def _end(self, fact_id: int, telling: Fact, successor: int | None) -> None:
        ending = {"ended_turn": telling.turn, "ended_conversation": telling.conversation}
        self._put(fact_id, replace(self.facts[fact_id], superseded_by=successor, **ending))  # type: ignore[arg-type]

    def _put(self, fact_id: int, fact: Fact) -> None:
        if fact_id in self.facts:
            self._take_out(fact_id)
        self.facts[fact_id] = fact
        self._next_id = max(self._next_id, fact_id + 1)
        for listing in self._listings(fact):
            listing.add(fact_id)
        if fact.current:
            self._qualifiers[fact_id] = self._qualifiers_of(fact)
            self._same[self._content(fact)].add(fact_id, self._qualifiers[fact_id])

    def _take_out(self, fact_id: int) -> Fact:
        fact = self.facts.pop(fact_id)
        for listing in self._listings(fact):
            listing.discard(fact_id)
        if fact.current:
            self._same[self._content(fact)].remove(fact_id, self._qualifiers.pop(fact_id))
        return fact

    def _listings(self, fact: Fact) -> list[set[int]]:
        said = fact.statement
        listings = [self._touching[end] for end in fact.ends]
        if fact.current:
            listings.append(self._about[said.subject, said.predicate])
            for gap in answered_by(fact.canonical, self._ontology, self._values(fact)):
                listings.append(self._answering[gap])
        return listings

    def _values(self, fact: Fact) -> Values:
        return Values(self._ontology.region, fact.said_on)

    def _value(self, fact: Fact) -> str | None:
        """As written, since that may say more; but a day as it was read, since that took its turn's words."""
        is_dated = self._ontology.predicate_of(fact.statement).value in DATED
        return fact.canonical.value if is_dated else fact.statement.value

    def _text(self, statement: Statement) -> str:
        return statement.value or self._label(statement.object or "")

    def _qualifiers_of(self, fact: Fact) -> Qualifiers:
        return qualifier_keys(fact, self._values(fact))

    def _content(self, fact: Fact) -> _Content:
        said, predicate, value = (
            fact.statement,
            self._ontology.predicate_of(fact.statement),
            self._value(fact),
        )
        if value is not None:
            value = self._values(fact).key(predicate, value)
        content = (said.subject, predicate.name.casefold(), value, said.object)
        if said.object and predicate.opposite:
            return min(content, (said.object, predicate.opposite, value, said.subject))
        return content


def _is_one_name(old: Statement, new: Statement) -> bool:
    """`Delia Marsh` does not correct `Delia`."""
    return new.predicate == "name" and forms_of_one_name(words(old.value or ""), words(new.value or ""))


def _withdraws(withdrawal: Qualifiers, known: Qualifiers) -> bool:
    """Of the days of a weekly rule, it need share only one."""
    if days_left(known.get("recurrence"), withdrawal.get("recurrence")) is not None:
        withdrawal = {key: withdrawal[key] for key in withdrawal.keys() - {"recurrence"}}
    return agree(known, withdrawal)


def _with_qualifiers_of(fact: Fact, other: Fact) -> Fact:
    """With those that it lacks."""

    def filled(own: Statement, others: Statement) -> Statement:
        return replace(own, **{key: getattr(own, key) or getattr(others, key) for key in QUALIFIER_KINDS})

    return replace(
        fact,
        statement=filled(fact.statement, other.statement),
        canonical=filled(fact.canonical, other.canonical),
    )

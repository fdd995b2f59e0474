"""Statements, turn by turn, settled into facts: repeats joined, corrections and withdrawals marked."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

from ftest.core.consolidation.ledger import Entry, Ledger
from ftest.core.consolidation.meanings import (
    Label,
    meant_by,
    say_the_same,
    says_as_much,
    takes_the_place_of,
    text_of,
)
from ftest.core.consolidation.spells import days_left, holds_on, moved_day, one_spell, period_of, spells_meant
from ftest.core.identity.names import forms_of_one_name
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Statement
from ftest.core.records.memory import Fact, Place
from ftest.core.records.ontology import Ontology
from ftest.core.values import QUALIFIER_KINDS, RULE, Period
from ftest.core.values.schedules import in_words

_RECENT = 8  # only so many tellings of one thing are likely to be corrected


class FactBook:
    """The rules by which a ledger changes. An older conversation never ends what a newer one said."""

    def __init__(self, ontology: Ontology, label: Label, facts: Mapping[int, Fact] | None = None) -> None:
        self.ledger = Ledger(ontology, facts or {})
        self.ended: list[int] = []  # the ids that the last turn ended
        self.missed: list[Fact] = []  # its withdrawals that ended none
        self.later: Collection[Place] = ()  # the turns that were said after the one being added, but are in
        self._label = label
        self._warnings: list[str] = []
        self._former_ids: defaultdict[Hashable, list[int]] = defaultdict(list)  # during a join

    def add(self, told: Sequence[Fact]) -> list[str]:
        """Take in the statements of one turn, and give a warning for each that replaced or missed another."""
        self._warnings, self.ended, self.missed = [], [], []
        entries = [self.ledger.entry(fact) for fact in told]
        # Withdrawals go first, so that `not Tuesday, Wednesday` cannot take Wednesday with it.
        withdrawn = [(entry, self._withdraw(entry)) for entry in entries if entry.fact.statement.retracted]
        stated: list[int] = []
        for entry in entries:
            if not entry.fact.statement.retracted:
                stated += map(self._state, self._for_each_day(entry))
        for withdrawal, ended in withdrawn:
            if not ended and not self._withdraw(withdrawal, exactly=True):
                self.missed.append(withdrawal.fact)
                self._warnings.append(
                    f"nothing to withdraw for a retracted {withdrawal.fact.statement.predicate}"
                )
            for fact_id in ended:
                self._link_to_successor(fact_id, stated)
        for fact_id in stated:
            self._supersede_rivals(fact_id, stated, told[0])
        return [f"turn {told[0].turn}: {warning}" for warning in self._warnings]

    def withdraw_late(self, missed: Fact, conversation: str) -> bool:
        """Whether a withdrawal that had ended nothing now ends what that earlier conversation has told."""
        withdrawal = self.ledger.entry(missed)
        is_of_it = any(
            self.ledger[fact_id].conversation == conversation for fact_id in self.meant(withdrawal)
        )
        return is_of_it and bool(self._withdraw(withdrawal))

    def join(self, gone: str, kept: str, recent: Sequence[Fact] = ()) -> list[str]:
        """Two entities are one. Their facts are settled again in the order told, and keep their ids.

        `recent` is all that the present conversation has told, withdrawals and repeats too. What it did is
        undone, and then done again with the two as one.
        """
        if not self.ledger.touching(gone) and not any(gone in fact.ends for fact in recent):
            return []
        undone = {fact.place for fact in recent}
        keys = {gone, kept}.union(*(fact.ends for fact in recent))
        earlier = []
        touched = sorted(set().union(*map(self.ledger.touching, keys)))
        for fact_id in touched:
            fact = before = self.ledger[fact_id]
            if (fact.ended_conversation, fact.ended_turn) in undone:
                fact = replace(
                    fact, ended_turn=None, ended_conversation=None, ended_on=None, superseded_by=None
                )
            fact = fact.moved({gone: kept})
            if fact.place in undone or (fact.current and kept in fact.ends):
                self.ledger.remove(fact_id)
                self._former_ids[_telling(fact)].append(fact_id)
                earlier += [fact] if fact.place not in undone else []
            elif fact is not before:
                self.ledger.put(fact_id, fact)
        warnings = []
        retold = earlier + [fact.moved({gone: kept}) for fact in recent]
        for _, of_one_turn in groupby(retold, key=lambda fact: fact.place):
            warnings += self.add(list(of_one_turn))
        self._former_ids.clear()
        if repeats := set(touched) - self.ledger.entries.keys():
            for fact_id, fact in self.ledger.facts().items():  # it may have replaced anybody's fact
                if fact.superseded_by in repeats:
                    self.ledger.put(fact_id, replace(fact, superseded_by=None))
        return warnings

    def meant(self, withdrawal: Entry, *, history: bool = False) -> list[int]:
        """The facts whose content a withdrawal means, whatever their qualifiers."""
        said = withdrawal.fact.statement
        if history:
            ids = self.ledger.touching(said.subject)
        else:
            ids = sorted({*self.ledger.about(said.subject, said.predicate), *self.ledger.like(withdrawal)})
        meant = meant_by(withdrawal, [self.ledger.entries[fact_id] for fact_id in ids], self._label)
        chosen = set(map(id, meant))
        return [fact_id for fact_id in ids if id(self.ledger.entries[fact_id]) in chosen]

    def on_other_days(self, fact_id: int, rule: str) -> Fact:
        """A stored fact as it would be with this recurrence."""
        return self._with_rule(self.ledger.entries[fact_id], rule).fact

    def _same_as(self, new: Entry, candidates: Iterable[int]) -> list[int]:
        """The candidates that say the same, and any fact that says it with an entity in place of a value."""
        ids, said = list(candidates), new.fact.canonical
        if new.predicate.value == "text" and not new.tie:
            if said.object is None:
                ids += self.ledger.linking(said.subject, new.predicate.name)
            elif new.value is None:
                as_value = replace(said, value=self._label(said.object), object=None)
                ids += self.ledger.like(
                    self.ledger.entry(replace(new.fact, statement=as_value, canonical=as_value))
                )
        return [
            fact_id
            for fact_id in sorted(set(ids))
            if say_the_same(new, self.ledger.entries[fact_id], self._label)
        ]

    def _for_each_day(self, new: Entry) -> list[Entry]:
        """A first or last day is of every stored day of the week that it speaks of: one telling for each."""
        if period_of(new.qualifiers) == Period():
            return [new]
        rule = left = new.qualifiers.get("recurrence")
        tellings = []
        for fact_id in self._same_as(new, self.ledger.like(new)[-_RECENT:]):
            old = self.ledger.entries[fact_id]
            old_rule = old.qualifiers.get("recurrence")
            if not old_rule or old_rule == rule or not holds_on(old.fact, new.fact.said_on):
                continue
            if rule is None or days_left(old_rule, rule) == "":
                tellings.append(self._with_rule(new, old.fact))
                left = days_left(left, old_rule) if left else left
            elif (
                "valid_until" in new.qualifiers
                and days_left(old_rule, rule)
                and not self._is_newer(old.fact, new.fact)
            ):
                self._withdraw_days(fact_id, new)
        if not tellings:
            return [new]
        return [*tellings, self._with_rule(new, left)] if left else tellings

    def _with_rule(self, entry: Entry, source: Fact | str) -> Entry:
        """With another fact's recurrence, or with this one."""
        if isinstance(source, Fact):
            written, read = source.statement.recurrence, source.canonical.recurrence
        else:
            written = entry.values.read(RULE, source) or in_words(source)
            read = entry.values.canonical(RULE, written)
        fact = entry.fact
        statement, canonical = (
            replace(fact.statement, recurrence=written),
            replace(fact.canonical, recurrence=read),
        )
        return self.ledger.entry(replace(fact, statement=statement, canonical=canonical))

    def _state(self, new: Entry) -> int:
        """The id of the fact that now says this: an old one, if it is a repeat."""
        for fact_id in self._same_as(new, self.ledger.like_and_agreeing(new)):
            old = self.ledger.entries[fact_id]
            would_end_it = (
                self._is_newer(old.fact, new.fact)
                and "valid_until" in new.qualifiers.keys() - old.qualifiers.keys()
            )
            if one_spell(old.qualifiers, new.qualifiers, new.fact.said_on) and not would_end_it:
                if (repeated := self._repeated(old, new)) != old.fact:
                    self.ledger.put(fact_id, repeated)
                return fact_id
        if (withdrawn := self._withdrawn_since(new)) is not None:
            return withdrawn
        former = self._former_ids.get(_telling(new.fact))
        fact_id = former.pop(0) if former else self.ledger.next_id
        if (moved := self._moved(new)) is not None:
            new = self.ledger.entry(
                _with_qualifiers_of(new.fact, self.ledger[moved])
            )  # what is unsaid still holds
            self._end(moved, new.fact, fact_id)
        self.ledger.put(fact_id, new.fact, new)
        return fact_id

    def _repeated(self, old: Entry, new: Entry) -> Fact:
        """The old fact, with what the repeat adds: a qualifier, a birthday's year, am or pm."""
        fact = (
            _with_qualifiers_of(old.fact, new.fact)
            if new.qualifiers.keys() - old.qualifiers.keys()
            else old.fact
        )
        if old.value and new.value and not old.tie and not says_as_much(old, old.value, new.value):
            fact = replace(
                fact,
                statement=replace(fact.statement, value=new.fact.statement.value),
                canonical=replace(fact.canonical, value=new.fact.canonical.value),
                year=new.fact.year,
            )
        places = dict.fromkeys((*fact.retold_in, new.fact.place, *new.fact.retold_in))
        places.pop(fact.place, None)
        fact = replace(fact, retold_in=tuple(places))
        is_later = (_last_told(new.fact) or date.min) > (_last_told(fact) or date.max)
        return replace(fact, repeated_on=_last_told(new.fact)) if is_later else fact

    def _withdrawn_since(self, new: Entry) -> int | None:
        """An older conversation that is added late does not bring back what a newer one has ended."""
        said_on = new.fact.said_on
        if said_on is None or (said_on >= self.ledger.latest_day and not self.later):
            return None
        for fact_id in self._same_as(new, self.ledger.touching(new.fact.statement.subject)):
            old = self.ledger.entries[fact_id]
            ended_on = old.fact.ended_on or date.min
            is_since = ended_on > said_on or (
                ended_on == said_on and (old.fact.ended_conversation, old.fact.ended_turn) in self.later
            )
            if is_since and one_spell(old.qualifiers, new.qualifiers, said_on):
                return fact_id
        return None

    def _moved(self, new: Entry) -> int | None:
        """The earlier turn's fact that this one tells again with another first or last day."""
        if period_of(new.qualifiers) == Period():
            return None
        for fact_id in reversed(self._same_as(new, self.ledger.like(new)[-_RECENT:])):
            old = self.ledger.entries[fact_id]
            if old.fact.place == new.fact.place or self._is_newer(old.fact, new.fact):
                continue
            if key := moved_day(old.qualifiers, new.qualifiers, new.fact.said_on):
                about = f"{self._label(old.fact.statement.subject)}'s {old.fact.statement.predicate}"
                self._warnings.append(
                    f"the {key} of {about} was {old.qualifiers[key]!r} and is now {new.qualifiers[key]!r}"
                )
                return fact_id
        return None

    def _supersede_rivals(self, fact_id: int, stated: Sequence[int], telling: Fact) -> None:
        """Of two values of a `single` predicate, the newer ends the older. What is over takes no part."""
        new = self.ledger.entries[fact_id]
        for rival in self._rivals(new) if holds_on(new.fact, telling.said_on) else ():
            old = self.ledger.entries[rival]
            if rival in stated or not holds_on(old.fact, telling.said_on):
                continue
            if self._is_newer(old.fact, new.fact):
                self._end(fact_id, old.fact, rival)
                return
            self._end(rival, telling, fact_id)
            was, now = (entry.tie.word if entry.tie else self._written(entry) for entry in (old, new))
            what = "relationship" if new.tie else new.predicate.name
            about = f"{what} of {self._label(new.fact.statement.subject)}"
            self._warnings.append(f"the {about} was {was!r} and is now {now!r}")

    def _rivals(self, new: Entry) -> list[int]:
        said, entries = new.fact.canonical, self.ledger.entries
        if new.predicate.single:
            return self.ledger.about(said.subject, new.predicate.name)
        if new.tie:
            return [fact_id for fact_id in self.ledger.like(new) if takes_the_place_of(new, entries[fact_id])]
        if (said.subject, said.predicate) != (USER, "name"):
            return []
        # `Delia Marsh` does not correct `Delia`.
        names = {fact_id: words(entries[fact_id].value or "") for fact_id in self.ledger.about(USER, "name")}
        return [
            fact_id for fact_id, name in names.items() if not forms_of_one_name(name, words(new.value or ""))
        ]

    def _is_newer(self, fact: Fact, other: Fact) -> bool:
        """Whether it was last told on a later day than the other, or else later on the same one."""
        first, second = _last_told(fact), _last_told(other)
        if first != second:
            return first is not None and second is not None and first > second
        if any(place in self.later for place in (fact.place, *fact.retold_in)):
            return True
        return fact.conversation == other.conversation and fact.turn > other.turn

    def _written(self, entry: Entry) -> str:
        return entry.fact.statement.value or text_of(entry, self._label)

    def _withdraw(self, withdrawal: Entry, *, exactly: bool = False) -> list[int]:
        """End what it means, and give those ids. `exactly`: only what it says, in this very turn."""
        meant = [
            fact_id
            for fact_id in self.meant(withdrawal)
            if not self._is_newer(self.ledger[fact_id], withdrawal.fact)
        ]
        entries = {fact_id: self.ledger.entries[fact_id] for fact_id in meant}
        if exactly:
            entries = {
                key: entry for key, entry in entries.items() if say_the_same(withdrawal, entry, self._label)
            }
        spells = {fact_id: entry.qualifiers for fact_id, entry in entries.items()}
        ended = spells_meant(spells, withdrawal.qualifiers, withdrawal.fact.said_on)
        for fact_id in ended:
            self._withdraw_days(fact_id, withdrawal)
        return ended

    def _withdraw_days(self, fact_id: int, withdrawal: Entry) -> None:
        """End a fact. Of a weekly one, the days that the withdrawal does not name go on as another."""
        old, telling = self.ledger.entries[fact_id], withdrawal.fact
        self._end(fact_id, telling, None)
        if rule := days_left(old.qualifiers.get("recurrence"), withdrawal.qualifiers.get("recurrence")):
            rest = replace(
                old.fact, turn=telling.turn, conversation=telling.conversation, said_on=telling.said_on
            )
            self._end(fact_id, telling, self._state(self._with_rule(old._replace(fact=rest), rule)))

    def _link_to_successor(self, ended: int, stated: Iterable[int]) -> None:
        """What replaces a withdrawn fact: a new value for its subject, or else its value on a new subject."""
        old = self.ledger[ended].canonical
        later = {fact_id: self.ledger[fact_id].canonical for fact_id in stated if fact_id > ended}
        rivals = {fact_id: new for fact_id, new in later.items() if new.predicate == old.predicate}
        successors = [fact_id for fact_id, new in rivals.items() if new.subject == old.subject]
        successors += [
            fact_id for fact_id, new in rivals.items() if (new.value, new.object) == (old.value, old.object)
        ]
        if successors:
            self.ledger.put(ended, replace(self.ledger[ended], superseded_by=successors[0]))

    def _end(self, fact_id: int, telling: Fact, successor: int | None) -> None:
        ended = replace(
            self.ledger[fact_id],
            ended_turn=telling.turn,
            ended_conversation=telling.conversation,
            ended_on=telling.said_on,
            superseded_by=successor,
        )
        self.ledger.put(fact_id, ended)
        self.ended.append(fact_id)


def _telling(fact: Fact) -> Hashable:
    """Tells a statement from the others of a conversation, so that a retelling gets its old id."""
    said = fact.canonical
    return fact.place, said.subject, said.predicate, said.value, said.object


def _last_told(fact: Fact) -> date | None:
    return fact.repeated_on or fact.said_on


def _with_qualifiers_of(fact: Fact, other: Fact) -> Fact:
    """With those that it lacks."""

    def filled(own: Statement, others: Statement) -> Statement:
        return replace(own, **{key: getattr(own, key) or getattr(others, key) for key in QUALIFIER_KINDS})

    return replace(
        fact,
        statement=filled(fact.statement, other.statement),
        canonical=filled(fact.canonical, other.canonical),
        first_day=fact.first_day if fact.statement.valid_from else other.first_day,
        last_day=fact.last_day if fact.statement.valid_until else other.last_day,
    )

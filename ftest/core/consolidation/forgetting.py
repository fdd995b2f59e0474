"""Erasing, for a user who asks to have something forgotten. Unlike a retraction, it leaves no history."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ftest.core.consolidation.claims import NAMING
from ftest.core.consolidation.erasure import Erasure, secret_of
from ftest.core.consolidation.facts import FactBook
from ftest.core.consolidation.redescribing import follow_ties
from ftest.core.consolidation.spells import days_left, holds_on
from ftest.core.consolidation.store import Books, Store
from ftest.core.consolidation.traces import Traces, wordings
from ftest.core.identity.names import name_words
from ftest.core.identity.phrase import term_for
from ftest.core.identity.ties import Tie
from ftest.core.identity.words import quotes, stem, words
from ftest.core.records.facts import USER
from ftest.core.records.memory import Fact
from ftest.core.values import RULE


class ToForget(NamedTuple):
    keys: Sequence[str] = ()  # of entities, which go with all that is said of them
    statements: Sequence[Fact] = ()  # the facts that they mean go
    days: Sequence[Fact] = ()  # statements that are `only_of_days`
    handed_on: Collection[str] = ()  # the keys of things that are about to be somebody else's


def forget(store: Store, asked: ToForget, own: Books | None = None) -> Erasure:
    """A thing that is then nobody's goes too, and what is left no longer quotes any of it.

    `own` are the books that a conversation keeps beside the store's.
    """
    books = [store.books, own] if own and own.facts is not store.facts else [store.books]
    forgetting = _Forgetting(store, books)
    for statement in asked.days:
        forgetting.erase_days(statement)
    for statement in asked.statements:
        forgetting.erase_meant(statement)
    for key in asked.keys:
        forgetting.erase_entity(key)
    forgetting.erase_what_is_nobodys(asked.handed_on)
    forgetting.traces.scrub()
    store.erasures += 1
    return forgetting.erasure


def only_of_days(facts: FactBook, told: Fact, new_rules: Iterable[str]) -> bool:
    """`Delete the Friday ballet` leaves it on Mondays, or on the days of `new_rules` that the turn gives."""
    withdrawal, entries = facts.ledger.entry(told), facts.ledger.entries
    holding = [entries[at] for at in facts.meant(withdrawal) if holds_on(entries[at].fact, told.said_on)]
    rules = [entry.qualifiers["recurrence"] for entry in holding if "recurrence" in entry.qualifiers]
    if rules and any(withdrawal.values.key(RULE, rule) not in rules for rule in new_rules):
        return True
    left = {days_left(rule, withdrawal.qualifiers.get("recurrence")) for rule in rules}
    touches_some, leaves_some = bool(left - {None}), bool(left - {""})
    return touches_some and leaves_some


class _Forgetting:
    def __init__(self, store: Store, books: Sequence[Books]) -> None:
        self.traces = Traces(store, books)
        self.erasure = self.traces.erasure
        self._store, self._roster, self._books = store, store.roster, books
        self._ledger = store.facts.ledger

    def erase_days(self, told: Fact) -> None:
        withdrawal = self._ledger.entry(told)
        withdrawn = withdrawal.qualifiers.get("recurrence")
        for facts, _ in self._books:
            for fact_id in facts.meant(withdrawal, history=True):
                rule = facts.ledger.entries[fact_id].qualifiers.get("recurrence")
                left = days_left(rule, withdrawn)
                if not rule or (left is None and withdrawn not in (None, rule)):
                    continue
                self.erasure.days.append(facts.ledger[fact_id])
                if left:
                    facts.ledger.put(fact_id, facts.on_other_days(fact_id, left))
                else:
                    facts.ledger.remove(fact_id)

    def erase_meant(self, told: Fact) -> None:
        said, erased_before = told.statement, len(self.erasure.facts)
        withdrawal = self._ledger.entry(told)
        for facts, _ in self._books:
            self.traces.erase(
                facts.ledger, _with_earlier_values(facts, facts.meant(withdrawal, history=True))
            )
        erased = self.erasure.facts[erased_before:]
        texts = [said.value, *(text for fact in erased for text in wordings(fact, self._store.ontology))]
        entity = self._roster.entity(said.subject)
        if entity and said.predicate == "name" and not said.value:
            texts.append(entity.name)
        secrets = {secret_of(text) for text in texts if text} - {frozenset()}
        self.traces.values[said.subject] |= secrets
        if said.predicate in NAMING:
            self.traces.names |= secrets
        entries = list(map(self._ledger.entry, erased))
        ties = [entry.tie for entry in (withdrawal, *entries) if entry.tie]
        for entry in entries:
            if entry.tie and entry.value:
                self.traces.ties[entry.tie.other or USER].add(secret_of(entry.tie.word))
        tied = {end for tie in ties for end in (tie.subject, tie.other or USER)}
        for key in tied & self._roster.known.keys():
            self._erase_descriptions(key, ties, [told, *erased])

    def erase_entity(self, key: str) -> None:
        for books in self._books:
            self.traces.erase(books.facts.ledger, books.facts.ledger.touching(key))
            books.gaps.remove(key)
        if key not in self._roster.known:
            return
        own, entry = self._roster.profiles[key], self._roster.remove(key)
        self.erasure.entities.append(entry.entity)
        self.traces.descriptions |= dict.fromkeys(
            (entry.entity.mention, *entry.entity.also, *entry.entity.formerly)
        )
        for name in filter(None, (*own.names, *map(name_words, entry.speaks_as))):
            parts = [word for word in name if len(word) > 1 and not term_for(word)] if own.person else []
            self.traces.names |= {secret_of(" ".join(name)), *map(secret_of, parts)}
        if not own.name and key != USER:
            self.erasure.secrets.add(secret_of(entry.entity.mention))

    def erase_what_is_nobodys(self, handed_on: Collection[str]) -> None:
        """`user member_of aa` is not forgotten while the group is still known."""
        for fact in list(self.erasure.facts):
            thing = fact.canonical.object
            if not thing or thing not in self._roster.known or self._roster.profiles[thing].person:
                continue
            is_linked = any(
                self._ledger[fact_id].canonical.object for fact_id in self._ledger.touching(thing)
            )
            if not is_linked and thing not in handed_on:
                self.erase_entity(thing)

    def _erase_descriptions(self, key: str, ties: Sequence[Tie], tellings: Sequence[Fact]) -> None:
        """Those that state a forgotten tie: by their meaning, or as the words that it was drawn from."""
        before = self._roster.known[key].entity
        follow_ties(self._store, key, tellings[0].said_on, ties)
        entity = self._roster.known[key].entity
        gone = [text for text in entity.formerly if text not in before.formerly]
        if key != USER and not self._roster.profiles[key].familiar:
            spans = list(filter(None, (fact.statement.source_span for fact in tellings)))
            gone += [
                text for text in (entity.mention, *entity.also) if any(quotes(span, text) for span in spans)
            ]
        own_name = set(map(stem, words(entity.name or "")))
        for text in gone:
            if secret := secret_of(text) - own_name:
                self.traces.values[key].add(secret)
                self.traces.descriptions[text] = entity.name


def _with_earlier_values(facts: FactBook, meant: list[int]) -> list[int]:
    """Of a `single` predicate, last year's age gives away this year's."""
    entries, found = facts.ledger.entries, set(meant)
    for entry in (entries[fact_id] for fact_id in meant):
        if entry.predicate.single and entry.fact.current:
            history = facts.ledger.touching(entry.fact.canonical.subject)
            found.update(
                at for at in history if entries[at].topic == entry.topic and not entries[at].fact.current
            )
    return sorted(found)

"""Erasing, for a user who asks to have something forgotten. Unlike a retraction, it leaves no history."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ftest.core.consolidation.claims import NAMING
from ftest.core.consolidation.declarations import named
from ftest.core.consolidation.erasure import Erasure, Secret, gives_away, secret_of, telling_words
from ftest.core.consolidation.facts import FactBook
from ftest.core.consolidation.ledger import Ledger
from ftest.core.consolidation.redescribing import follow_ties
from ftest.core.consolidation.spells import days_left, holds_on
from ftest.core.consolidation.store import Books, Store
from ftest.core.identity.names import name_words
from ftest.core.identity.phrase import term_for
from ftest.core.identity.ties import Tie
from ftest.core.identity.words import stem, words
from ftest.core.records.facts import RELATION_KEYS, USER, Entity, Statement
from ftest.core.records.memory import Fact, FlaggedGap, Known
from ftest.core.values import RULE, fold
from ftest.core.values.dates import MONTHS
from ftest.core.values.wording import vocabulary

_SOMEONE = "someone"
_WORD = re.compile(r"[^\W_]+")
_MONTH = rf"\b(?:{'|'.join(MONTHS)})\b(?!['’])"
_DATE = re.compile(
    rf"{_MONTH}\.? \d+|(?:\d(?:st|nd|rd|th)?(?: of)?|\b(?:in|since|until|next|last|every)) {_MONTH}", re.I
)


def forget(
    store: Store,
    keys: Iterable[str],
    statements: Iterable[Fact],
    own: Books | None = None,
    days: Iterable[Fact] = (),
) -> Erasure:
    """Erase these entities with all that is said of them, and the facts that these statements mean.

    A thing that is then nobody's goes too, and what is left no longer quotes any of it. `own` are the books
    that a conversation keeps beside the store's. `days` are statements that are `only_of_days`.
    """
    forgetting = _Forgetting(
        store, [store.books, own] if own and own.facts is not store.facts else [store.books]
    )
    for statement in days:
        forgetting.erase_days(statement)
    for statement in statements:
        forgetting.erase_meant(statement)
    for key in keys:
        forgetting.erase_entity(key)
    forgetting.erase_what_is_nobodys()
    forgetting.erase_traces()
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
        self.erasure = Erasure()
        self._store, self._roster, self._books = store, store.roster, books
        self._ledger = store.facts.ledger
        self._names: set[Secret] = set()
        self._values: dict[str, set[Secret]] = {}  # by the key of the entity that they were said of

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
        for books in self._books:
            self._erase(books.facts.ledger, books.facts.meant(withdrawal, history=True))
        erased = self.erasure.facts[erased_before:]
        texts = [said.value, *(text for fact in erased for text in self._wordings(fact))]
        entity = self._roster.entity(said.subject)
        if entity and said.predicate == "name" and not said.value:
            texts.append(entity.name)
        secrets = {secret_of(text) for text in texts if text} - {frozenset()}
        self._values.setdefault(said.subject, set()).update(secrets)
        if said.predicate in NAMING:
            self._names |= secrets
        ties = list(filter(None, (withdrawal.tie, *(self._ledger.entry(fact).tie for fact in erased))))
        for key in {
            end for tie in ties for end in (tie.subject, tie.other or USER)
        } & self._roster.known.keys():
            self._erase_descriptions(key, ties, told)

    def erase_entity(self, key: str) -> None:
        for books in self._books:
            self._erase(books.facts.ledger, books.facts.ledger.touching(key))
            books.gaps.remove(key)
        if key not in self._roster.known:
            return
        own, entry = self._roster.profiles[key], self._roster.remove(key)
        self.erasure.entities.append(entry.entity)
        for name in filter(None, (*own.names, *map(name_words, entry.speaks_as))):
            parts = [word for word in name if len(word) > 1 and not term_for(word)] if own.person else []
            self._names |= {secret_of(" ".join(name)), *map(secret_of, parts)}
        if not own.name and key != USER:
            self.erasure.secrets.add(secret_of(entry.entity.mention))

    def erase_what_is_nobodys(self) -> None:
        """`user member_of aa` is not forgotten while the group is still known."""
        for fact in list(self.erasure.facts):
            thing = fact.canonical.object
            if not thing or thing not in self._roster.known or self._roster.profiles[thing].person:
                continue
            if not any(self._ledger[fact_id].canonical.object for fact_id in self._ledger.touching(thing)):
                self.erase_entity(thing)

    def erase_traces(self) -> None:
        for key, secrets in self._values.items():
            if key in self._roster.known:
                self._erase_from_entity(key, secrets)
        self._names = self._no_longer_held(self._names, notes=False)
        for books in self._books:
            ledger = books.facts.ledger
            self._erase(
                ledger, [fact_id for fact_id in ledger.entries if self._is_a_note_of_it(ledger[fact_id])]
            )
        values = [text for fact in self.erasure.facts for text in self._wordings(fact)]
        secrets = self.erasure.secrets.union(
            map(secret_of, values), *self._values.values(), self._with_owners()
        )
        self.erasure.secrets = self._names | self._no_longer_held(secrets, notes=True)
        self.erasure.hints = self._no_longer_held(set().union(*map(telling_words, values)), notes=True)
        for entry in list(self._roster.known.values()):
            self._scrub_entity(entry)
        for entry in list(self._roster.known.values()):
            self._scrub_relation(entry.entity)
        for books in self._books:
            self._scrub_facts(books.facts.ledger)
            for gap in list(books.gaps.flagged.values()):
                if (scrubbed := self._scrubbed_gap(gap)) != gap:
                    books.gaps.put(scrubbed)

    def _wordings(self, fact: Fact) -> set[str]:
        """Its value as written and as stored, and the ontology's synonyms of that."""
        written, stored = fact.statement.value, fact.canonical.value
        if not written or not stored:
            return set()
        listed = vocabulary(self._store.ontology.predicate_of(fact.canonical))
        synonyms = (text for text in listed.spellings(fold(stored)) if len(text) > 2)  # `US` is `us` too
        return {written, stored, *synonyms}

    def _with_owners(self) -> set[Secret]:
        """`Sam's gout` gives it away, even if somebody else's gout is still remembered."""
        secrets: set[Secret] = set()
        for key, values in self._values.items():
            if key != USER and (owner := self._roster.profiles.get(key)):
                called = secret_of(owner.name[0] if owner.name else owner.mention)
                secrets.update(value | called for value in values)
        return secrets

    def _erase(self, ledger: Ledger, fact_ids: Iterable[int]) -> None:
        erased = [ledger.remove(fact_id) for fact_id in fact_ids]
        if ledger is self._ledger:
            self.erasure.facts += erased

    def _erase_descriptions(self, key: str, ties: Sequence[Tie], told: Fact) -> None:
        """Those that state a forgotten tie."""
        before = self._roster.known[key].entity
        follow_ties(self._store, key, told.said_on, ties)
        entity = self._roster.known[key].entity
        own_name = set(map(stem, words(entity.name or "")))
        gone = {secret_of(text) - own_name for text in entity.formerly if text not in before.formerly}
        self._values.setdefault(key, set()).update(gone - {frozenset()})

    def _erase_from_entity(self, key: str, secrets: set[Secret]) -> None:
        """`my sister the nurse`, when her job is forgotten."""
        entity = self._roster.known[key].entity
        if gives_away(secrets & self._names, entity.name, exactly=True):
            entity = named(entity, None)
        kept = [text for text in (entity.mention, *entity.also) if not gives_away(secrets, text)]
        mention, *also = kept or [entity.name or _SOMEONE]
        formerly = tuple(text for text in entity.formerly if not gives_away(secrets, text, exactly=True))
        attrs = {name: text for name, text in entity.attrs.items() if not gives_away(secrets, text)}
        self._roster.set_entity(
            replace(entity, mention=mention, also=tuple(also), formerly=formerly, attrs=attrs)
        )

    def _no_longer_held(self, secrets: set[Secret], *, notes: bool) -> set[Secret]:
        """With another Tammy in the memory, or a home in Austin, that word gives nothing away."""
        held = [entry.entity.name for entry in self._roster.known.values()]
        for entry in self._ledger.entries.values():
            if (notes or not entry.predicate.note) and entry.fact.statement.value:
                held.append(_without_possessors(entry.fact.statement.value))
        return {
            secret
            for secret in secrets
            if secret and not any(gives_away([secret], text, exactly=True) for text in held)
        }

    def _is_a_note_of_it(self, fact: Fact) -> bool:
        """A name in lower case may be an ordinary word, unless the turn spoke of its bearer."""
        said = fact.statement
        if not said.value or not self._store.ontology.predicate_of(said).note:
            return False
        if gives_away(self._values.get(said.subject, ()), said.value):
            return True
        text = _DATE.sub("", said.value)  # aunt May is not in `May 2027`
        if not gives_away(self._names, self._without_other_names(text)):
            return False
        capitalised = " ".join(word for word in _WORD.findall(text) if not word.islower())
        return gives_away(self._names, capitalised) or fact.place in self.erasure.places

    def _without_other_names(self, text: str) -> str:
        """Марина is no form of Мария, if she is known too."""
        if text.isascii():
            return text
        others = [secret_of(word) for person in self._roster.profiles.values() for word in person.name]

        def is_anothers(word: str) -> bool:
            return gives_away(others, word) and not gives_away(self._names, word, exactly=True)

        return " ".join(word for word in text.split() if not is_anothers(word))

    def _without_names(self, text: str) -> str:
        """`Tammy Burke's daughter` is `someone's daughter`."""
        if not gives_away(self._names, self._without_other_names(text)):
            return text
        parts = [frozenset([part]) for name in self._names if gives_away([name], text) for part in name]
        scrubbed = _WORD.sub(lambda word: _SOMEONE if gives_away(parts, word[0]) else word[0], text)
        scrubbed = re.sub(rf"{_SOMEONE}(?:[ -]{_SOMEONE})+", _SOMEONE, scrubbed)
        return _SOMEONE if gives_away(self._names, scrubbed) else scrubbed

    def _scrub_entity(self, entry: Known) -> None:
        entity, key = entry.entity, entry.entity.handle
        secrets = self._names | self._values.get(key, set())
        entity = replace(
            entity,
            mention=self._without_names(entity.mention),
            also=tuple(map(self._without_names, entity.also)),
            formerly=tuple(map(self._without_names, entity.formerly)),
            attrs={
                name: text if name in RELATION_KEYS else self._without_names(text)
                for name, text in entity.attrs.items()
            },
        )
        handles, joined, speaks_as = (
            tuple(text for text in texts if not gives_away(secrets, text, exactly=True))
            for texts in (entry.handles, entry.joined, entry.speaks_as)
        )
        scrubbed = replace(entry, entity=entity, handles=handles, joined=joined, speaks_as=speaks_as)
        if key != USER and gives_away(secrets, key, exactly=True):
            self._rekey(scrubbed)
        elif scrubbed != entry:
            self._roster.put(scrubbed)

    def _rekey(self, entry: Known) -> None:
        old = entry.entity.handle
        self._roster.remove(old)
        new = self.erasure.rekeyed[old] = self._roster.spare(
            "".join(words(entry.entity.label)[-1:]) or _SOMEONE
        )
        entity, arrival = replace(entry.entity, handle=new), self._roster.next_arrival
        self._roster.put(replace(entry, entity=entity, arrival=arrival, handles=entry.handles or (new,)))
        for facts, gaps in self._books:
            gaps.join(old, new)
            for fact_id in facts.ledger.touching(old):
                facts.ledger.put(fact_id, facts.ledger[fact_id].moved({old: new}))

    def _scrub_relation(self, entity: Entity) -> None:
        if not (relation := entity.relation):
            return
        if relation.other in self.erasure.rekeyed:
            relation = relation._replace(other=self.erasure.rekeyed[relation.other])
            self._roster.set_entity(entity.with_relation(relation))
        elif relation.other != USER and self._roster.final(relation.other) not in self._roster.known:
            was_erased = any(relation.other == gone.handle for gone in self.erasure.entities)
            if was_erased or self.erasure.is_in(relation.other):
                self._roster.set_entity(entity.with_relation(None))

    def _scrub_facts(self, ledger: Ledger) -> None:
        places = self.erasure.places
        for fact_id, fact in ledger.facts().items():
            keeps_its_span = fact.place not in places and not self.erasure.is_in(fact.statement.source_span)
            statement, canonical = (
                self._scrubbed(form, keeps_its_span) for form in (fact.statement, fact.canonical)
            )
            successor = fact.superseded_by if fact.superseded_by in ledger.entries else None
            scrubbed = replace(fact, statement=statement, canonical=canonical, superseded_by=successor)
            if scrubbed != fact:
                ledger.put(fact_id, scrubbed)

    def _scrubbed(self, statement: Statement, keeps_its_span: bool) -> Statement:
        """`Tammy's lasagne` is still liked."""
        value = statement.value
        if value and value != _without_possessors(value):
            value = self._without_names(value)
        return replace(statement, value=value, source_span=statement.source_span if keeps_its_span else None)

    def _scrubbed_gap(self, flagged: FlaggedGap) -> FlaggedGap:
        texts = [flagged.followup.question, flagged.followup.reason]
        texts += (text for ask in flagged.asks for text in (ask.gap, ask.question))
        if not any(map(self.erasure.is_in, texts)):
            return flagged
        asks = tuple(replace(ask, gap=flagged.followup.gap, question=None) for ask in flagged.asks)
        return replace(flagged, followup=replace(flagged.followup, question=None, reason=None), asks=asks)


def _without_possessors(text: str) -> str:
    return re.sub(r"(?:[A-Z]\w+ )?\w+['’]s\b", "", text)

"""What would still give away something forgotten: notes, descriptions, handles, quotations, questions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse

from ftest.core.consolidation.declarations import named
from ftest.core.consolidation.erasure import Erasure, Secret, gives_away, secret_of, telling_words
from ftest.core.consolidation.evidence import described_by_ties
from ftest.core.consolidation.ledger import Ledger
from ftest.core.consolidation.roster import masked
from ftest.core.consolidation.senses import as_somebodys, less_other_senses
from ftest.core.consolidation.store import Books, Store
from ftest.core.identity.names import name_words
from ftest.core.identity.phrase import term_for
from ftest.core.identity.profile import profile
from ftest.core.identity.verdict import compare_entities
from ftest.core.identity.words import is_unspaced, words
from ftest.core.records.facts import RELATION_KEYS, USER, Entity, Statement
from ftest.core.records.memory import Fact, FlaggedGap, Known
from ftest.core.records.ontology import Ontology
from ftest.core.values import fold
from ftest.core.values.dates import MONTHS
from ftest.core.values.reading import any_of
from ftest.core.values.wording import vocabulary

_SOMEONE = "someone"
_WORD = re.compile(r"[^\W_]+")
_MONTH = rf"\b(?:{any_of(MONTHS)})\b(?!['’])"
_DATE = re.compile(
    rf"{_MONTH}\.? \d+|(?:\d(?:st|nd|rd|th)?(?: of)?|\b(?:in|since|until|next|last|every)) {_MONTH}", re.I
)


def wordings(fact: Fact, ontology: Ontology) -> set[str]:
    """Its value as written and as stored, and the ontology's synonyms of that."""
    written, stored = fact.statement.value, fact.canonical.value
    if not written or not stored:
        return set()
    listed = vocabulary(ontology.predicate_of(fact.canonical))
    synonyms = (text for text in listed.spellings(fold(stored)) if len(text) > 2)  # `US` is `us` too
    return {written, stored, *synonyms}


class Traces:
    """Is told what has been erased, and then `scrub` takes it out of all that is left."""

    def __init__(self, store: Store, books: Sequence[Books]) -> None:
        self.erasure = Erasure()
        self.names: set[Secret] = set()
        self.values: defaultdict[str, set[Secret]] = defaultdict(set)  # by the key of whom they were said of
        self.ties: defaultdict[str, set[Secret]] = defaultdict(set)  # by the key of whom they lead from
        self.descriptions: dict[str, str | None] = {}  # each that has gone, with the name to say in its place
        self._store, self._roster, self._books = store, store.roster, books
        self._ledger = store.facts.ledger
        self._reworded: defaultdict[str, set[Secret]] = defaultdict(set)  # by key: what its handles may hold

    def erase(self, ledger: Ledger, fact_ids: Iterable[int]) -> None:
        erased = [ledger.remove(fact_id) for fact_id in fact_ids]
        if ledger is self._ledger:
            self.erasure.facts += erased

    def scrub(self) -> None:
        for key, secrets in self.values.items():
            if key in self._roster.known:
                self._erase_from_entity(key, secrets)
        self._reword_descriptions()
        self.names |= self._inflected_names()
        self.names = self._no_longer_held(self.names, notes=False)
        for books in self._books:
            ledger = books.facts.ledger
            self.erase(
                ledger, [fact_id for fact_id in ledger.entries if self._is_a_note_of_it(ledger[fact_id])]
            )
        values = [text for fact in self.erasure.facts for text in wordings(fact, self._store.ontology)]
        secrets = self.erasure.secrets.union(
            map(secret_of, values), *self.values.values(), self._with_owners()
        )
        self.erasure.secrets = self.names | self._no_longer_held(secrets, notes=True)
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

    def _with_owners(self) -> set[Secret]:
        """`Sam's gout` gives it away, even if somebody else's gout is still remembered."""
        secrets: set[Secret] = set()
        for key, values in self.values.items():
            if key != USER and (owner := self._roster.profiles.get(key)):
                called = secret_of(owner.name[0] if owner.name else owner.mention)
                secrets.update(value | called for value in values)
        return secrets

    def _erase_from_entity(self, key: str, secrets: set[Secret]) -> None:
        """`my sister the nurse`, when her job is forgotten."""
        entity = self._roster.known[key].entity
        if gives_away(secrets & self.names, entity.name, exactly=True):
            entity = named(entity, None)
        kept = [text for text in (entity.mention, *entity.also) if not gives_away(secrets, text)]
        mention, *also = kept or [entity.name or _SOMEONE]
        formerly = tuple(text for text in entity.formerly if not gives_away(secrets, text, exactly=True))
        attrs = {name: text for name, text in entity.attrs.items() if not gives_away(secrets, text)}
        entity = replace(entity, mention=mention, also=tuple(also), formerly=formerly, attrs=attrs)
        if entity != self._roster.known[key].entity:
            self.erasure.redescribed.append(key)
            self._roster.set_entity(entity)

    def _reword_descriptions(self) -> None:
        """`my ex's son` becomes `Tom's son`, or `someone's son`; unless somebody else is `my ex` too."""
        entities = self._roster.in_order(self._roster.known)
        in_use = {words(text) for entity in entities for text in (entity.mention, *entity.also)}
        for description, name in self.descriptions.items():
            if not words(description) or words(description) in in_use:
                continue
            as_possessor = re.compile(
                rf"\b{re.escape(description)}(?=['’])|(?<=\bof ){re.escape(description)}\b", re.I
            )
            reworded = partial(as_possessor.sub, (name or _SOMEONE).replace("\\", r"\\"))
            for entity in self._roster.in_order(self._roster.known):
                new = _with_descriptions(entity, reworded)
                if new != entity and not self._is_tied_to_such_a_one(entity.handle, description):
                    self._roster.set_entity(new)
                    self._reworded[entity.handle].add(secret_of(description))

    def _is_tied_to_such_a_one(self, key: str, description: str) -> bool:
        """`my friend's son` may be another friend's."""
        wanted = profile(Entity("", "Person", description), self._store.ontology)
        tied = {end for fact_id in self._ledger.touching(key) for end in self._ledger[fact_id].ends}
        others = (described_by_ties(self._store, other) for other in tied - {key, USER})
        return any(compare_entities(other, wanted).answer == "same" for other in others)

    def _inflected_names(self) -> set[Secret]:
        """`Marka` in `syn Marka`, who was tied to Marek."""
        people = [entity for entity in self.erasure.entities if self._store.ontology.is_person(entity.type)]
        gone = [name_words(entity.name or "") for entity in people]
        roots = tuple(
            word[:-2] if len(word) > 4 else word[:-1] for name in gone for word in name if len(word) > 3
        )
        others = {word for entry in self._roster.known.values() for word in words(entry.entity.name or "")}
        tied = {end for fact in self.erasure.facts for end in fact.ends}
        forms = set()
        for entity in self._roster.in_order(tied):
            own = self._roster.profiles[entity.handle]
            if own.person and not own.familiar and not entity.name:
                capitalised = words(" ".join(filter(str.istitle, _WORD.findall(entity.mention))))
                forms |= {
                    secret_of(word) for word in capitalised if word.startswith(roots) and word not in others
                }
        return forms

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
        for secret in self.values.get(said.subject, ()):
            if gives_away([secret], less_other_senses(said.value, secret)):
                return True
        if gives_away(self._ties_gone(said.subject), as_somebodys(said.value)):
            return True
        text = _DATE.sub("", said.value)  # aunt May is not in `May 2027`
        if not gives_away(self.names, self._without_other_names(text)):
            return False
        capitalised = " ".join(word for word in _WORD.findall(text) if not word.islower())
        return gives_away(self.names, capitalised) or fact.place in self.erasure.places

    def _ties_gone(self, key: str) -> set[Secret]:
        """`therapist`, once they have none: `sees his therapist` would tell that he has."""
        if key not in self.ties:
            return set()
        left = (self._ledger.entries[fact_id].tie for fact_id in self._ledger.touching(key))
        return self.ties[key] - {secret_of(tie.word) for tie in left if tie}

    def _without_other_names(self, text: str) -> str:
        """Марина is no form of Мария, if she is known too."""
        if text.isascii():
            return text
        others = [
            secret_of(word)
            for entry in self._roster.known.values()
            for word in words(entry.entity.name or "")
        ]

        def is_anothers(word: str) -> bool:
            return gives_away(others, word) and not gives_away(self.names, word, exactly=True)

        return " ".join(word for word in text.split() if not is_anothers(word))

    def _without_names(self, text: str) -> str:
        """`Tammy Burke's daughter` is `someone's daughter`."""
        if not gives_away(self.names, self._without_other_names(text)):
            return text
        parts = [frozenset([part]) for name in self.names if gives_away([name], text) for part in name]
        for (part,) in parts:
            if is_unspaced(part):
                text = text.replace(part, _SOMEONE)
        scrubbed = _WORD.sub(lambda word: _SOMEONE if gives_away(parts, word[0]) else word[0], text)
        scrubbed = re.sub(rf"{_SOMEONE}(?:[ -]{_SOMEONE})+", _SOMEONE, scrubbed)
        return _SOMEONE if gives_away(self.names, scrubbed) else scrubbed

    def _scrub_entity(self, entry: Known) -> None:
        key = entry.entity.handle
        secrets = self.names | self.values[key] | self._reworded[key]
        attrs = {
            name: text if name in RELATION_KEYS else self._without_names(text)
            for name, text in entry.entity.attrs.items()
        }
        entity = replace(_with_descriptions(entry.entity, self._without_names), attrs=attrs)
        fused = {
            handle
            for handle in (key, *entry.handles, *entry.joined)
            if self._holds_a_name(handle, entry.entity)
        }
        self.erasure.secrets |= set(map(secret_of, fused))  # answers have them too

        def tells(handle: str) -> bool:
            return handle in fused or gives_away(secrets, handle, exactly=True)

        scrubbed = replace(
            entry,
            entity=entity,
            handles=tuple(filterfalse(tells, entry.handles)),
            joined=tuple(filterfalse(tells, entry.joined)),
            speaks_as=tuple(masked(name) if tells(name) else name for name in entry.speaks_as),
        )
        if key != USER and tells(key):
            self._rekey(scrubbed)
        elif scrubbed != entry:
            self._roster.put(scrubbed)

    def _holds_a_name(self, handle: str, entity: Entity) -> bool:
        """`tammyson` does, but neither `joanna` nor `nanny` holds Ann."""
        own = words(f"{entity.name or ''} {entity.mention}")
        if handle == USER or handle in own:
            return False
        for name in (word for word, *more in self.names if not more and len(word) > 2 and word in handle):
            rest = handle.replace(name, "")
            forms = (rest, rest.removeprefix("s"), rest.removesuffix("of"))
            if gives_away([secret_of(name)], entity.mention) or any(
                term_for(form) or form in own for form in forms
            ):
                return True
        return False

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


def _with_descriptions(entity: Entity, reworded: Callable[[str], str]) -> Entity:
    also, formerly = tuple(map(reworded, entity.also)), tuple(map(reworded, entity.formerly))
    return replace(entity, mention=reworded(entity.mention), also=also, formerly=formerly)


def _without_possessors(text: str) -> str:
    return re.sub(r"(?:[A-Z]\w+ )?\w+['’]s\b", "", text)

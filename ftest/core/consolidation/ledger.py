"""Facts by their ids, and by all else that a turn may look them up by, so that none searches them all."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from ftest.core.consolidation.answers import Gap, answered_by
from ftest.core.consolidation.claims import DATED, tie_of
from ftest.core.consolidation.spells import Qualifiers, qualifier_keys
from ftest.core.identity.ties import Tie, is_close, read_tie
from ftest.core.identity.words import stem, words
from ftest.core.records.facts import USER
from ftest.core.records.memory import Fact, Place
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import QUALIFIER_KINDS, Values

COMMON = 24
"""A word that more facts or entities than this have singles none of them out."""


class Entry(NamedTuple):
    """A fact, made ready to be compared."""

    fact: Fact
    predicate: Predicate  # of its canonical form
    value: str | None
    tie: Tie | None
    qualifiers: Qualifiers
    values: Values  # reads as of the day on which it was said

    @property
    def sides(self) -> tuple[str, str | None]:
        """Its subject and object, the same way round for `a spouse_of b` and `b spouse_of a`."""
        subject, other = self.fact.canonical.subject, self.fact.canonical.object
        if other and self.predicate.symmetric and other < subject:
            return other, subject
        return subject, other

    @property
    def topic(self) -> Hashable:
        """What two must share to say the same: the two people of a tie, or else subject and predicate."""
        if self.tie and self.tie.other:
            return frozenset(self.fact.ends)
        if self.fact.canonical.object and self.predicate.inverse:  # both ways round may be declared
            return frozenset((*self.fact.ends, self.predicate.name, self.predicate.inverse))
        return self.sides[0], self.predicate.name


class Ledger:
    """An id never changes, and ids rise with time. A fact that ends stays, as history."""

    def __init__(self, ontology: Ontology, facts: Mapping[int, Fact]) -> None:
        self.entries: dict[int, Entry] = {}
        self.next_id = 0
        self.latest_day = date.min
        self.changed: set[int] = set()  # since whoever keeps a copy last cleared this
        self._ontology = ontology
        self._lists_words = False  # a conversation on its own never looks a word up
        self._index: defaultdict[Hashable, set[int]] = defaultdict(set)
        self._headings: dict[int, list[Hashable]] = {}
        for fact_id in sorted(facts):
            self.put(fact_id, facts[fact_id])
        self.changed.clear()

    def __getitem__(self, fact_id: int) -> Fact:
        return self.entries[fact_id].fact

    def entry(self, fact: Fact) -> Entry:
        predicate, values = (
            self._ontology.predicate_of(fact.canonical),
            Values(self._ontology.region, fact.said_on),
        )
        # A value as written may say more than its canonical form. But a day took its turn's words to read.
        value = fact.canonical.value if predicate.value in DATED else fact.statement.value
        return Entry(fact, predicate, value, tie_of(fact.canonical), qualifier_keys(fact, values), values)

    def put(self, fact_id: int, fact: Fact, entry: Entry | None = None) -> None:
        """`entry` is the fact's own, if the caller has it."""
        if fact_id in self.entries:
            self.remove(fact_id)
        self.entries[fact_id] = entry = entry or self.entry(fact)
        self.next_id = max(self.next_id, fact_id + 1)
        self.latest_day = max(self.latest_day, fact.ended_on or fact.repeated_on or fact.said_on or date.min)
        self.changed.add(fact_id)
        self._list(fact_id, entry)

    def remove(self, fact_id: int) -> Fact:
        self.changed.add(fact_id)
        for heading in self._headings.pop(fact_id):
            self._index[heading].discard(fact_id)
        return self.entries.pop(fact_id).fact

    def facts(self) -> dict[int, Fact]:
        return {fact_id: self[fact_id] for fact_id in sorted(self.entries)}

    def listed(self) -> tuple[Fact, ...]:
        """Oldest first, and numbered afresh: in a Memory, a fact's id is its position."""
        facts = self.facts()
        positions: dict[int | None, int] = {fact_id: position for position, fact_id in enumerate(facts)}
        listed = []
        for fact in facts.values():
            successor = positions.get(fact.superseded_by)
            listed.append(fact if successor == fact.superseded_by else replace(fact, superseded_by=successor))
        return tuple(listed)

    def touching(self, key: str) -> list[int]:
        """All that have this entity at either end, history too. Like every look-up, oldest first."""
        return self._listed(("touching", key))

    def told_at(self, place: Place) -> list[int]:
        """Those of one turn, history too."""
        return self._listed(("told", place))

    def about(self, subject: str, predicate: str) -> list[int]:
        """Like the look-ups below, it gives only current facts. A symmetric fact stands under both ends."""
        return self._listed(("about", subject, predicate))

    def linking(self, subject: str, predicate: str) -> list[int]:
        """Those of `about` that have an object."""
        return self._listed(("linking", subject, predicate))

    def ties_of(self, key: str) -> list[int]:
        return self._listed(("ties", key))

    def ties_that_end(self) -> list[int]:
        return self._listed("ties that end")

    def answering(self, gap: Gap) -> list[int]:
        return self._listed(("answering", gap))

    def with_word(self, word: str) -> list[int]:
        """Those whose value has this word; none, if so many have that it singles nothing out."""
        if not self._lists_words:
            self._lists_words = True
            for fact_id, entry in self.entries.items():
                self._list(fact_id, entry)
        heading = ("word", stem(word))
        return self._listed(heading) if len(self._index.get(heading, ())) <= COMMON else []

    def holding(self, key: str) -> list[int]:
        """The current facts of an entity, but for its ties."""
        return self._listed(("holding", key))

    def close_ties(self) -> list[int]:
        """Those of the first speaker to a parent, child, sibling or partner."""
        return self._listed("close ties")

    def like(self, entry: Entry) -> list[int]:
        """Among them are all that have its topic and may have its value or object."""
        return self._listed(*self._content_headings(entry))

    def like_and_agreeing(self, entry: Entry) -> list[int]:
        """Those, less many that have other qualifiers: one job may be told of with a thousand dates."""
        alike = [self._index[heading] for heading in self._content_headings(entry) if heading in self._index]
        for key, text in entry.qualifiers.items():
            equal, silent = (self._index.get((entry.topic, key, wanted), set()) for wanted in (text, None))
            alike = [ids & agreeing for ids in alike for agreeing in (equal, silent)]
        return sorted(set().union(*alike))

    def _list(self, fact_id: int, entry: Entry) -> None:
        self._headings[fact_id] = list(self._headings_of(entry))
        for heading in self._headings[fact_id]:
            self._index[heading].add(fact_id)

    def _listed(self, *headings: Hashable) -> list[int]:
        return sorted(set().union(*(self._index.get(heading, ()) for heading in headings)))

    def _content_headings(self, entry: Entry) -> list[Hashable]:
        if (entry.tie and entry.tie.other) or entry.value is None:
            return [(entry.topic, None if entry.tie else entry.sides[1])]
        return [(entry.topic, key) for key in entry.values.index_keys(entry.predicate, entry.value)]

    def _headings_of(self, entry: Entry) -> Iterator[Hashable]:
        fact, said = entry.fact, entry.fact.canonical
        yield from (("touching", end) for end in fact.ends)
        yield "told", fact.place
        if not fact.current:
            return
        yield from self._content_headings(entry)
        yield from ((entry.topic, key, entry.qualifiers.get(key)) for key in QUALIFIER_KINDS)
        yield from (("answering", gap) for gap in answered_by(said, self._ontology, entry.values))
        yield "about", said.subject, entry.predicate.name
        if said.object:
            yield "linking", said.subject, entry.predicate.name
        if said.object and (opposite := self._ontology.predicate(entry.predicate.opposite or "")):
            yield "about", said.object, opposite.name
        yield from (("ties" if entry.tie else "holding", end) for end in fact.ends)
        if entry.tie and USER in fact.ends and is_close(read_tie(entry.tie.word)):
            yield "close ties"
        if entry.tie and fact.last_day:
            yield "ties that end"
        if self._lists_words and entry.value:
            yield from (("word", stem(word)) for word in words(entry.value))

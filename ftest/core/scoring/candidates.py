"""Where to look for a gold claim among the extracted ones, so that not every pair is compared."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from ftest.core.consolidation.claims import RELATED_TO, TIE_PREDICATES, Claim
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import ANYONE
from ftest.core.records.ontology import Predicate
from ftest.core.scoring.sides import called
from ftest.core.values import DAY, Values

Partners = Mapping[str, Collection[str]]
"""For each gold handle, the extracted ones that it may be."""

_Kind = tuple[Predicate, bool]  # and whether there is an object, which brings in the inverse
_Entry = tuple[str, str | None]  # a part of a claim, and a key of what is in it
_DAYS = ("valid_from", "valid_until")


class Candidates:
    """Every list is in the order of extraction, on which the choice between equal matches depends."""

    def __init__(self, claims: Sequence[Claim], entities: Mapping[str, Entity], values: Values) -> None:
        self._entities, self._values = entities, values
        self._by_name: defaultdict[str, list[Claim]] = defaultdict(list)
        self._by_kind: dict[_Kind, list[Claim]] = {}
        self._indexes: dict[_Kind, Mapping[_Entry, list[int]]] = {}
        for one in claims:
            for name in {name for _, name, _ in one.forms()}:
                self._by_name[name].append(one)

    def of(self, gold: Claim) -> Sequence[Claim]:
        """The extracted claims with this predicate, its inverse, or another that can state its tie."""
        kind = gold.predicate, bool(gold.object)
        if kind not in self._by_kind:
            names = [name for _, name, _ in gold.forms()]
            if gold.name in TIE_PREDICATES:
                names += TIE_PREDICATES if gold.name == RELATED_TO else [RELATED_TO]
            named = (one for name in names for one in self._by_name.get(name, ()))
            self._by_kind[kind] = list(dict.fromkeys(named))
        return self._by_kind[kind]

    def likely(
        self, gold: Claim, partners: Partners | None = None, *, dated: bool = False
    ) -> Sequence[Claim]:
        """Those, less some that plainly have another value, other people or, if `dated`, other days."""
        candidates = self.of(gold)
        if len(candidates) < 2:
            return candidates
        kind = gold.predicate, bool(gold.object)
        if kind not in self._indexes:
            self._indexes[kind] = self._index(gold.predicate, candidates)
        index = self._indexes[kind]
        lookups = [
            [index.get(entry, ()) for entry in entries] for entries in self._needed(gold, partners, dated)
        ]
        if not lookups:
            return candidates
        shortest = min(lookups, key=lambda lists: sum(map(len, lists)))
        return [candidates[at] for at in sorted(set().union(*shortest))]

    def _needed(self, gold: Claim, partners: Partners | None, dated: bool) -> Iterator[list[_Entry]]:
        """A claim that matches has an entry from each of these lists."""
        if gold.values and gold.name not in (RELATED_TO, "name"):  # these two have rules of their own
            yield [entry for text in gold.values for entry in self._entries("value", gold.predicate, text)]
        by_value = [("end", None)] if gold.object else []  # a value may name either end of a link
        for end in (gold.subject, gold.object):
            if partners is not None and end and end != ANYONE:
                yield [*(("end", own) for own in partners.get(end, ())), *by_value]
        for key in _DAYS if dated else ():
            if day := getattr(gold, key):
                yield [
                    entry for text in (day, *gold.wordings(key)) for entry in self._entries(key, DAY, text)
                ]

    def _index(self, predicate: Predicate, candidates: Sequence[Claim]) -> Mapping[_Entry, list[int]]:
        index = defaultdict(list)
        for at, one in enumerate(candidates):
            ends = [self._entities[end] for end in (one.subject, one.object) if end and end in self._entities]
            texts = one.values or [text for entity in ends for text in called(entity)]
            entries = [("end", one.subject), ("end", one.object)]
            entries += [entry for text in texts for entry in self._entries("value", predicate, text)]
            for key in _DAYS:
                entries += self._entries(key, DAY, day) if (day := getattr(one, key)) else []
            for entry in entries:
                index[entry].append(at)
        return index

    def _entries(self, part: str, kind: Predicate, text: str) -> list[_Entry]:
        return [(part, key) for key in self._values.index_keys(kind, text)]

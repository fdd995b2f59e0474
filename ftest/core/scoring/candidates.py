"""Where to look for a gold claim among the extracted ones, so that not every pair is compared."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from ftest.core.consolidation.claims import RELATED_TO, TIE_PREDICATES, Claim
from ftest.core.identity import lexicon
from ftest.core.identity.words import words
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import ANYONE
from ftest.core.records.ontology import Predicate
from ftest.core.values import DAY, Values

Partners = Mapping[str, Collection[str]] | None
"""For each gold handle, the given ones that it may be. None lets anybody be anybody."""

_Kind = tuple[Predicate, bool]  # and whether there is an object, which brings in the inverse
_Entry = tuple[str, str | None]  # a part of a claim, and a key of what is in it
_DAYS = ("valid_from", "valid_until")


def values_naming(entity: Entity) -> tuple[str, ...]:
    """The values that may stand for an entity: its name or, for want of one, its mention; and its `also`.

    For `the lake` they are `lake` and `the lake`.
    """
    texts = [entity.name] if entity.name else []
    for wording in entity.also if entity.name else (entity.mention, *entity.also):
        first, _, rest = wording.partition(" ")
        if rest and lexicon.DETERMINERS.issuperset(words(first)):
            texts.append(rest)
        texts.append(wording)
    return tuple(dict.fromkeys(texts))


class Candidates:
    """An index of extracted claims. It may offer one that does not match, but never hides one that does.

    Every list is in the order of extraction, on which the choice between equal matches depends.
    """

    def __init__(self, claims: Sequence[Claim], entities: Mapping[str, Entity], values: Values) -> None:
        self._entities, self._values = entities, values
        self._by_name: defaultdict[str, list[Claim]] = defaultdict(list)
        self._by_kind: dict[_Kind, list[Claim]] = {}
        self._indexes: dict[_Kind, Mapping[_Entry, list[int]]] = {}
        for given in claims:
            for name in {name for _, name, _ in given.forms()}:
                self._by_name[name].append(given)

    def of(self, wanted: Claim) -> Sequence[Claim]:
        """The claims with this one's predicate, its inverse, or another that can state its tie."""
        kind = wanted.predicate, bool(wanted.object)
        if kind not in self._by_kind:
            names = [name for _, name, _ in wanted.forms()]
            if wanted.name in TIE_PREDICATES:
                names += TIE_PREDICATES if wanted.name == RELATED_TO else [RELATED_TO]
            named = (given for name in names for given in self._by_name.get(name, ()))
            self._by_kind[kind] = list(dict.fromkeys(named))
        return self._by_kind[kind]

    def likely(self, wanted: Claim, partners: Partners, *, dated: bool = False) -> Sequence[Claim]:
        """Those, less some that plainly have another value, other people or, if `dated`, other days."""
        candidates = self.of(wanted)
        if len(candidates) < 2:
            return candidates
        kind = wanted.predicate, bool(wanted.object)
        if kind not in self._indexes:
            self._indexes[kind] = self._index(wanted.predicate, candidates)
        index = self._indexes[kind]
        lookups = []
        for entries in self._needed(wanted, partners, dated):
            lookups.append([index.get(entry, ()) for entry in entries])
        if not lookups:
            return candidates
        shortest = min(lookups, key=lambda lists: sum(map(len, lists)))
        return [candidates[position] for position in sorted(set().union(*shortest))]

    def _needed(self, wanted: Claim, partners: Partners, dated: bool) -> Iterator[list[_Entry]]:
        """A claim that matches has an entry from each of these lists."""
        if wanted.values and wanted.name not in (RELATED_TO, "name"):  # these two have rules of their own
            yield self._entries("value", wanted.predicate, wanted.values)
        for end in (wanted.subject, wanted.object):
            if partners is not None and end and end != ANYONE:
                entries: list[_Entry] = [("end", handle) for handle in partners.get(end, ())]
                if wanted.object:
                    entries.append(("end", None))  # a value may name either end of a link
                yield entries
        for key in _DAYS:
            if dated and (day := getattr(wanted, key)):
                yield self._entries(key, DAY, [day, *wanted.wordings(key)])

    def _index(self, predicate: Predicate, candidates: Sequence[Claim]) -> Mapping[_Entry, list[int]]:
        index = defaultdict(list)
        for position, given in enumerate(candidates):
            entries = self._entries("value", predicate, given.values)
            for end in (given.subject, given.object):
                entries.append(("end", end))
                if not given.values and end and end in self._entities:
                    entries += self._entries("value", predicate, values_naming(self._entities[end]))
            for key in _DAYS:
                if day := getattr(given, key):
                    entries += self._entries(key, DAY, [day, *given.wordings(key)])
            for entry in entries:
                index[entry].append(position)
        return index

    def _entries(self, part: str, kind: Predicate, texts: Iterable[str]) -> list[_Entry]:
        return [(part, key) for text in texts for key in self._values.index_keys(kind, text)]

"""Where to look for a gold claim among the extracted ones, so that not every pair is compared."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ftest.core.consolidation.claims import Claim
from ftest.core.records.ontology import Predicate
from ftest.core.scoring.sides import ExtractedSide, called
from ftest.core.values import Values

_Kind = tuple[Predicate, bool]  # and whether there is an object, which brings in the inverse


class Candidates:
    """Every list is in the order of extraction, on which the choice between equal matches depends."""

    def __init__(self, extracted: ExtractedSide, values: Values) -> None:
        self._values = values
        self._entities = extracted.entities
        self._by_name: defaultdict[str, list[Claim]] = defaultdict(list)
        self._by_kind: dict[_Kind, list[Claim]] = {}
        self._by_term: dict[_Kind, Mapping[str, list[int]]] = {}
        for one in (*extracted.claims, *extracted.implied):
            for name in {name for _, name, _ in one.forms()}:
                self._by_name[name].append(one)

    def of(self, gold: Claim) -> Sequence[Claim]:
        """The extracted claims with this predicate or its inverse."""
        kind = gold.predicate, bool(gold.object)
        if kind not in self._by_kind:
            named = (one for _, name, _ in gold.forms() for one in self._by_name.get(name, ()))
            self._by_kind[kind] = list(dict.fromkeys(named))
        return self._by_kind[kind]

    def likely(self, gold: Claim) -> Sequence[Claim]:
        """Those, less any whose value is plainly another."""
        candidates = self.of(gold)
        if not gold.values:
            return candidates
        kind = gold.predicate, bool(gold.object)
        if kind not in self._by_term:
            self._by_term[kind] = self._index(gold.predicate, candidates)
        terms = (term for value in gold.values for term in self._values.index_keys(gold.predicate, value))
        return [
            candidates[at]
            for at in sorted({at for term in terms for at in self._by_term[kind].get(term, ())})
        ]

    def _index(self, predicate: Predicate, candidates: Sequence[Claim]) -> Mapping[str, list[int]]:
        index = defaultdict(list)
        for at, one in enumerate(candidates):
            ends = (self._entities[end] for end in (one.subject, one.object) if end in self._entities)
            for text in one.values or [text for entity in ends for text in called(entity)]:
                for term in self._values.index_keys(predicate, text):
                    index[term].append(at)
        return index

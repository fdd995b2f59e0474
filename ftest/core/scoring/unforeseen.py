"""What gold could not have listed, because it is older than the ontology's `newer` predicates."""

from collections.abc import Set
from typing import NamedTuple

from ftest.core.consolidation.claims import Claim
from ftest.core.scoring.pairing.align import Pairing


class Unforeseen(NamedTuple):
    predicates: Set[str] = frozenset()
    handles: Set[str] = frozenset()  # of the things that only those bring up: pets

    def covers(self, given: Claim) -> bool:
        return given.name in self.predicates or not self.handles.isdisjoint((given.subject, given.object))


def unforeseen(pairing: Pairing) -> Unforeseen:
    """Nothing, if gold has any of those predicates: its writer knew of them."""
    gold, extracted, ontology = pairing.sides.gold, pairing.sides.extracted, pairing.sides.ontology
    if any(wanted.predicate.newer for wanted in gold.claims + gold.forbidden):
        return Unforeseen()
    handles = set()
    for given in extracted.claims:
        for handle in (given.subject, given.object) if given.predicate.newer else ():
            thing = extracted.profiles.get(handle or "")
            if handle and thing and not thing.person and handle not in pairing.gold_handles:
                handles.add(handle)
    return Unforeseen(
        {predicate.name.casefold() for predicate in ontology.predicates if predicate.newer}, handles
    )

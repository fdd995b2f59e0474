"""`related_to` beside any claim of a tie: they are compared by meaning, from either end."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from ftest.core.consolidation.claims import RELATED_TO, Claim
from ftest.core.identity.ties import is_described_kind, read_tie, same_tie
from ftest.core.records.fixture import ANYONE


class TieWay(NamedTuple):
    """One way to set the two people of an extracted tie beside gold's."""

    needs: frozenset[tuple[str, str]]
    wanted: tuple[str, ...]  # gold's word, and its other right ones
    given: str
    backwards: bool

    def agrees(self, described: Container[str]) -> bool:
        """`described` holds the kinds of relation by which gold describes the two people."""
        # Gold cannot say from which end an unknown word among its `also` is meant.
        unknown = (word for word in self.wanted[1:] if not read_tie(word))
        return (
            any(same_tie(word, self.given, backwards=self.backwards) for word in self.wanted)
            or any(same_tie(word, self.given, backwards=False) for word in unknown)
            or is_described_kind(self.wanted[0], self.given, described, backwards=self.backwards)
        )


def compares_ties(gold: Claim, one: Claim) -> bool:
    return RELATED_TO in (gold.name, one.name) and bool(gold.ties())


def tie_ways(gold: Claim, one: Claim, may_pair: Callable[[str, str], bool]) -> Iterator[TieWay]:
    wanted = gold.ties()
    for given in one.ties():
        for backwards, ends in ((False, (given.subject, given.other)), (True, (given.other, given.subject))):
            pairs = zip((wanted[0].subject, wanted[0].other), ends, strict=True)
            needs = frozenset((end, own or "") for end, own in pairs if end and end != ANYONE)
            if all(own and may_pair(end, own) for end, own in needs):
                yield TieWay(needs, tuple(tie.word for tie in wanted), given.word, backwards)

"""Why a statement was missed: the extracted one that came closest, and how it differs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ftest.core.consolidation.claims import Claim
from ftest.core.records.facts import qualifier_phrases
from ftest.core.records.fixture import ANYONE
from ftest.core.records.grade import (
    GUESS,
    UNSURE_WHO,
    WRONG_PERSON,
    WRONG_QUALIFIER,
    WRONG_THING,
    WRONG_VALUE,
    Doubt,
)
from ftest.core.scoring.candidates import Candidates
from ftest.core.scoring.matches import Comparer, Needs, among, compares_ties, tie_ways
from ftest.core.scoring.sides import Side
from ftest.core.scoring.statements.near import NearMatch


class Reason(NamedTuple):
    why: str
    gold: Claim
    extracted: Claim
    doubts: tuple[Doubt, ...] = ()

    def difference(self, side: Side, one: Claim) -> str:
        """What one of the two says, where they differ."""
        if self.why in (WRONG_PERSON, WRONG_THING, UNSURE_WHO):
            if one.predicate.implied and one.object:
                return f"{side.who(one.subject)} for {side.who(one.object)}"
            return f"{side.content(one)} for {side.who(one.subject)}"
        if self.why == WRONG_QUALIFIER:
            return " ".join(qualifier_phrases(one)) or "no dates or recurrence"
        is_other_form = (self.gold.name, self.gold.object is None) != (
            self.extracted.name,
            self.extracted.object is None,
        )
        if is_other_form and self.gold.ties() and self.extracted.ties():
            return f"{one.predicate.name}={side.content(one)} for {side.who(one.subject)}"
        return side.content(one) + (" among others" if self.why == GUESS else "")


def near_reason(near: NearMatch) -> Reason:
    first, match = near.doubts[0], near.match
    is_about_who = first.kind == "entity" and first.about in dict(match.needs)
    why = UNSURE_WHO if is_about_who else WRONG_QUALIFIER if first.kind == "qualifier" else WRONG_VALUE
    return Reason(why, match.gold, match.extracted[0], near.doubts)


class Reasons:
    """Each spare extracted claim explains one miss at most, and the closest resemblances are taken first."""

    def __init__(
        self, comparer: Comparer, pairing: Mapping[str, str], spare: Candidates, guesses: set[int]
    ) -> None:
        self._comparer, self._pairing, self._spare, self._guesses = comparer, pairing, spare, guesses
        self._partners = {handle: (own,) for handle, own in pairing.items()}
        self._paired = among(self._partners)

    def of(self, missed: Sequence[Claim], known: Iterable[Reason]) -> dict[Claim, Reason]:
        reasons = {reason.gold: reason for reason in known}
        used = {id(reason.extracted) for reason in reasons.values()}
        searches: list[Callable[[Claim, set[int]], Iterator[Reason]]] = [
            self._qualified,
            self._misplaced,
            self._otherwise,
        ]
        for search in searches:
            for gold in missed:
                if gold not in reasons and (reason := next(search(gold, used), None)):
                    reasons[gold] = reason
                    used.add(id(reason.extracted))
        return reasons

    def is_about(self, gold: Claim, one: Claim) -> bool:
        """Whether both say something of one person by one predicate, or of the tie between one pair."""
        if compares_ties(gold, one):
            return any(tie_ways(gold, one, self._paired))
        return any(
            name == gold.name and (gold.subject == ANYONE or self._paired(gold.subject, subject))
            for subject, name, _ in one.forms()
        )

    def _qualified(self, gold: Claim, used: set[int]) -> Iterator[Reason]:
        for one in self._spare.likely(gold, self._partners):
            if id(one) not in used and list(self._comparer.content(gold, one, self._paired)):
                yield Reason(GUESS if one.position in self._guesses else WRONG_QUALIFIER, gold, one)

    def _misplaced(self, gold: Claim, used: set[int]) -> Iterator[Reason]:
        for one in self._spare.likely(gold):
            if id(one) not in used and not one.past:
                for needs in self._comparer.content(gold, one, lambda *_: True):
                    strangers = [handle for handle, own in needs if not self._paired(handle, own)]
                    if strangers and self._same_words(gold, needs):
                        known = (self._comparer.gold.profiles.get(handle) for handle in strangers)
                        is_person = any(who is None or who.person for who in known)
                        yield Reason(WRONG_PERSON if is_person else WRONG_THING, gold, one)

    def _otherwise(self, gold: Claim, used: set[int]) -> Iterator[Reason]:
        of_the_subject = gold._replace(values=(), object=gold.object and ANYONE)
        for one in self._spare.likely(of_the_subject, self._partners):
            if id(one) not in used and not one.past and self.is_about(gold, one):
                yield Reason(WRONG_VALUE, gold, one)

    def _same_words(self, gold: Claim, needs: Needs) -> bool:
        """Between two entities any pair would do for content; one of them must be in the statement."""
        if len(needs) < 2:
            return True
        owns = {own for _, own in needs}
        return self._pairing.get(gold.object or "") in owns or (
            (gold.predicate.value == "entity" or bool(gold.values))
            and self._pairing.get(gold.subject) in owns
        )

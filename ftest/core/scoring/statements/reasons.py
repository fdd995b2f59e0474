"""Why a statement was missed: the extracted one that came closest, and how it differs."""

from collections.abc import Container, Sequence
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
from ftest.core.scoring.matches import compares_ties, serve_once, tie_ways, ways_to_agree
from ftest.core.scoring.pairing.align import Pairing
from ftest.core.scoring.sides import Side
from ftest.core.scoring.statements.near import NearMatch


class Reason(NamedTuple):
    why: str
    wanted: Claim
    given: Claim
    doubts: tuple[Doubt, ...] = ()  # of a near miss

    def difference(self, side: Side, stated: Claim) -> str:
        """What one of the two claims says, where they differ: `January 11 for my husband`."""
        content, who = side.content(stated), side.who(stated.subject)
        if self.why in (WRONG_PERSON, WRONG_THING, UNSURE_WHO):
            if stated.predicate.implied and stated.object:
                return f"{who} for {side.who(stated.object)}"
            return f"{content} for {who}"
        if self.why == WRONG_QUALIFIER:
            return " ".join(qualifier_phrases(stated)) or "no dates or recurrence"
        wanted, given = self.wanted, self.given
        is_other_form = wanted.name != given.name or (wanted.object is None) != (given.object is None)
        if is_other_form and wanted.ties() and given.ties():
            return f"{stated.predicate.name}={content} for {who}"
        return f"{content} among others" if self.why == GUESS else content


def explain_misses(
    pairing: Pairing,
    missed: Sequence[Claim],
    nears: Sequence[NearMatch],
    spare: Candidates,
    guesses: Container[int],
) -> dict[Claim, Reason]:
    """A reason for each missed claim that has a spare one like it. Each spare one explains one miss at most.

    The closest resemblances are taken first: a near miss, then other qualifiers or a guess, then the same
    said of another, and last another value.
    """
    reasons = {}
    chosen = serve_once(near.match for near in nears if near.said)
    for near in nears:
        if chosen.get(near.match.wanted) is near.match:
            reasons[near.match.wanted] = Reason(
                _why_near(near), near.match.wanted, near.match.given, near.doubts
            )

    used = {id(reason.given) for reason in reasons.values()}  # by id, since a claim is slow to hash
    for search in (_with_other_qualifiers, _of_another, _with_another_value):
        for wanted in missed:
            if wanted in reasons:
                continue
            if reason := search(pairing, wanted, spare, used):
                is_guess = reason.why == WRONG_QUALIFIER and reason.given.position in guesses
                reasons[wanted] = reason._replace(why=GUESS) if is_guess else reason
                used.add(id(reason.given))
    return reasons


def _why_near(near: NearMatch) -> str:
    if near.is_about_who(near.doubts[0]):
        return UNSURE_WHO
    return WRONG_QUALIFIER if near.doubts[0].kind == "qualifier" else WRONG_VALUE


def _with_other_qualifiers(
    pairing: Pairing, wanted: Claim, spare: Candidates, used: set[int]
) -> Reason | None:
    for given in spare.likely(wanted, pairing.partners):
        if id(given) not in used and list(ways_to_agree(pairing.sides, wanted, given, pairing.partners)):
            return Reason(WRONG_QUALIFIER, wanted, given)
    return None


def _of_another(pairing: Pairing, wanted: Claim, spare: Candidates, used: set[int]) -> Reason | None:
    paired, profiles = pairing.given_handles, pairing.sides.gold.profiles
    # Any link would agree with any other, so one of its two ends must be right.
    anchors = {paired.get(wanted.object or "")}
    if wanted.predicate.value == "entity" or wanted.values:
        anchors.add(paired.get(wanted.subject))
    for given in spare.likely(wanted, None):
        if id(given) in used or given.past:
            continue
        for needs in ways_to_agree(pairing.sides, wanted, given, None):
            mistaken = [gold_handle for gold_handle, handle in needs if paired.get(gold_handle) != handle]
            if mistaken and (len(needs) < 2 or any(handle in anchors for _, handle in needs)):
                is_person = any(handle not in profiles or profiles[handle].person for handle in mistaken)
                return Reason(WRONG_PERSON if is_person else WRONG_THING, wanted, given)
    return None


def _with_another_value(pairing: Pairing, wanted: Claim, spare: Candidates, used: set[int]) -> Reason | None:
    of_the_subject = wanted._replace(values=(), object=ANYONE if wanted.object else None)
    for given in spare.likely(of_the_subject, pairing.partners):
        if id(given) not in used and not given.past and share_a_topic(pairing, wanted, given):
            return Reason(WRONG_VALUE, wanted, given)
    return None


def share_a_topic(pairing: Pairing, wanted: Claim, given: Claim) -> bool:
    """Whether both say something of one entity by one predicate, or of the tie between one pair."""
    if compares_ties(wanted, given):
        return any(tie_ways(wanted, given, pairing.partners))
    for subject, name, _ in given.forms():
        if name == wanted.name and (
            wanted.subject == ANYONE or pairing.given_handles.get(wanted.subject) == subject
        ):
            return True
    return False

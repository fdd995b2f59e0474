"""The verdict on every statement, once it is known who is who."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from ftest.core.consolidation.claims import Claim
from ftest.core.identity.words import quotes
from ftest.core.records.facts import Statement, qualifier_phrases
from ftest.core.records.fixture import ANYONE
from ftest.core.records.grade import ABSENT, GUESS, JUDGED, Doubt, Mark, Outcome
from ftest.core.scoring.candidates import Candidates
from ftest.core.scoring.matches import Comparer, Match, serve_once
from ftest.core.scoring.pairing.align import not_paired
from ftest.core.scoring.pairing.recognition import Recognition
from ftest.core.scoring.sides import Side, guesses
from ftest.core.scoring.statements.judge import Referee
from ftest.core.scoring.statements.near import NearMatch, NearMatches
from ftest.core.scoring.statements.reasons import Reason, Reasons, near_reason
from ftest.core.scoring.statements.repeats import Repeats


class StatementMarks:
    def __init__(
        self,
        comparer: Comparer,
        recognition: Recognition,
        pairing: Mapping[str, str],
        referee: Referee | None,
        partial: bool,
    ) -> None:
        self._comparer, self._recognition, self._pairing, self._partial = (
            comparer,
            recognition,
            pairing,
            partial,
        )
        self._gold, self._extracted = comparer.gold, comparer.extracted
        self._guesses = self._extracted.guesses | self._guessed_labels()
        partners = {handle: (own,) for handle, own in pairing.items()}
        every = comparer.matches([*self._gold.claims, *self._gold.implied], partners)
        self._matches = [match for match in every if match.extracted[0].position not in self._guesses]
        self._found = serve_once(match for match in self._matches if self._gold.requires(match.gold))
        self._accounted = {one for match in self._matches for one in match.extracted}
        # A wide ban leaves room for what gold itself wants; one on a qualifier is meant as it stands.
        self._forbidden = dict.fromkeys(
            match.extracted[0]
            for match in (comparer.forbidden(self._suspects()) if self._gold.forbidden else ())
            if qualifier_phrases(match.gold) or match.extracted[0] not in self._accounted
        )
        self._judged: Mapping[Claim, Match] = {}
        self._unscored: Mapping[Claim, Match] = {}
        if referee:
            self._consult(referee)
        missed = [one for one in self._gold.claims if self._gold.requires(one) and not self._settled(one)]
        self._reasons = (
            self._search.of(missed, [] if referee else self._near_misses(missed)) if missed else {}
        )

    def __iter__(self) -> Iterator[Mark]:
        yield from map(self._gold_mark, filter(self._gold.requires, self._gold.claims))
        repeats = Repeats(self._gold, self._recognition, self._pairing)
        blamed = {reason.extracted: reason for reason in self._reasons.values()}
        for one in self._extracted.claims:
            if one in self._accounted or one.past:
                continue
            if one in self._forbidden:
                yield self._extra(one, blamed.get(one))
            elif one.predicate.note and (self._gold.claims or self._partial):
                yield self._mark("note", self._extracted, one, "absent from gold", fact=one)
            elif (not self._partial or self._contradicts(one)) and (one in blamed or one not in repeats):
                yield self._extra(one, blamed.get(one))
        stated = {(one.subject, one.name, one.object) for one in self._forbidden if one.position is not None}
        for one in self._forbidden:
            if one.position is not None or stated.isdisjoint(one.forms()):
                yield self._mark("forbidden", self._extracted, one, "must not be stored", fact=one)

    def _suspects(self) -> dict[str, list[str]]:
        """A doubt about who is who lets no denied allergy through, unless they might be somebody else too."""
        claimants = Counter(own for owns in self._possible.values() for own in owns)
        return {
            handle: [own for own in owns if claimants[own] == 1] for handle, owns in self._possible.items()
        }

    @cached_property
    def _possible(self) -> dict[str, set[str]]:
        return self._recognition.possible_partners(self._pairing)

    @cached_property
    def _search(self) -> Reasons:
        return Reasons(self._comparer, self._pairing, self._spare(), self._guesses)

    def _settled(self, gold: Claim) -> bool:
        return gold in self._found or gold in self._judged or gold in self._unscored

    def _guessed_labels(self) -> set[int]:
        """A flat row has one right answer a key, whichever subjects the model spreads its answers over."""
        keys = [one.name for one in self._gold.claims if one.subject == ANYONE]
        answers = [
            one._replace(subject=ANYONE)
            for one in self._extracted.claims
            if keys.count(one.name) == 1
            and (one.predicate.single or one.predicate.value in ("choice", "boolean"))
        ]
        return guesses(answers, self._comparer.values) if answers else set()

    def _contradicts(self, one: Claim) -> bool:
        """Partial gold leaves things out, but another value for what it settles is not one of them."""
        return one.position in self._guesses or any(
            (gold.predicate.single or gold.subject == ANYONE) and self._search.is_about(gold, one)
            for gold in self._gold.claims
        )

    def _spare(self, *, sound: bool = False) -> Candidates:
        """The extracted claims that match nothing. `sound` leaves out those that could never be right."""
        claims = [
            one for one in (*self._extracted.claims, *self._extracted.implied) if one not in self._accounted
        ]
        if sound:
            claims = [
                one for one in claims if one.position not in self._guesses and one not in self._forbidden
            ]
        return Candidates(claims, self._extracted.entities, self._comparer.values)

    def _doubtful(self, unmatched: list[Claim]) -> list[NearMatch]:
        if not unmatched:
            return []
        search = NearMatches(
            self._comparer, self._recognition, self._pairing, self._possible, self._spare(sound=True)
        )
        return [near for gold in unmatched for near in search.of(gold)]

    def _near_misses(self, missed: list[Claim]) -> list[Reason]:
        nears = [near for near in self._doubtful(missed) if near.said]
        chosen = serve_once(near.match for near in nears)
        return [near_reason(near) for near in nears if chosen.get(near.match.gold) is near.match]

    def _consult(self, referee: Referee) -> None:
        matched = {match.gold for match in self._matches}
        unmatched = [gold for gold in self._gold.claims if gold not in matched]
        decisions = referee.decisions(
            self._doubtful(sorted(unmatched, key=lambda one: not self._gold.requires(one)))
        )
        self._judged = serve_once(match for match, same in decisions if same)
        self._accounted |= {match.extracted[0] for match in self._judged.values()}
        self._unscored = serve_once(
            match
            for match, same in decisions
            if same is None and match.gold not in self._judged and match.extracted[0] not in self._accounted
        )
        self._accounted |= {match.extracted[0] for match in self._unscored.values()}

    def _gold_mark(self, gold: Claim) -> Mark:
        if match := self._found.get(gold):
            return self._mark("found", self._gold, gold, fact=match.extracted[0])
        if match := self._judged.get(gold) or self._unscored.get(gold):
            outcome: Outcome = "found" if gold in self._judged else "unscored"
            why = JUDGED if gold in self._judged else "the judge's verdict was unreadable"
            one = match.extracted[0]
            return self._mark(
                outcome, self._gold, gold, why, f"extracted {self._extracted.content(one)}", one
            )
        if reason := self._reasons.get(gold):
            detail = f"extracted {reason.difference(self._extracted, reason.extracted)}"
            return self._mark("missed", self._gold, gold, reason.why, detail, reason.extracted, reason.doubts)
        for end in (gold.subject, gold.object):
            if end in self._gold.profiles and end not in self._pairing:
                return self._mark(
                    "missed", self._gold, gold, *not_paired(end, self._gold, self._extracted, self._pairing)
                )
        return self._mark("missed", self._gold, gold, ABSENT)

    def _extra(self, one: Claim, reason: Reason | None) -> Mark:
        if one.position in self._guesses:
            why, detail = GUESS, "one of several values at once"
        elif reason:
            why, detail = reason.why, f"gold has {reason.difference(self._gold, reason.gold)}"
        else:
            why, detail = "absent from gold", ""
        return self._mark("extra", self._extracted, one, why, detail, one)

    def _mark(
        self,
        outcome: Outcome,
        side: Side,
        one: Claim,
        why: str = "",
        detail: str = "",
        fact: Claim | None = None,
        doubts: tuple[Doubt, ...] = (),
    ) -> Mark:
        label = " ".join((f"{one.predicate.name}={side.content(one)}", *qualifier_phrases(one)))
        gold_index = one.position if side is self._gold else None
        return Mark(
            "statements", outcome, label, side.who(one.subject), why, detail, one.predicate.filed_under,
            gold_index, fact.position if fact else None, near=bool(doubts), doubts=doubts,
        )  # fmt: skip


def turn_of(statement: Statement, texts: Sequence[str]) -> int | None:
    """The position of the first user turn that holds its source span, or else its value."""
    if len(texts) == 1:
        return 0
    clues = filter(None, (statement.source_span, statement.value))
    return next((turn for clue in clues for turn, text in enumerate(texts) if quotes(text, clue)), None)

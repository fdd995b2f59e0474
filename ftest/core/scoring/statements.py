"""The verdict on every statement, once it is known who is who."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ftest.core.consolidation.claims import Claim
from ftest.core.records.facts import qualifier_phrases
from ftest.core.records.fixture import ANYONE
from ftest.core.records.grade import JUDGED, Mark, Outcome
from ftest.core.scoring.judge import Judge, ValuePair
from ftest.core.scoring.matches import Comparer, Match, serve_once
from ftest.core.scoring.sides import Side, called, guesses


class StatementMarks:
    def __init__(
        self, comparer: Comparer, pairing: Mapping[str, str], judge: Judge | None, partial: bool
    ) -> None:
        self._comparer, self._pairing, self._partial = comparer, pairing, partial
        self._gold, self._extracted = comparer.gold, comparer.extracted
        self._guesses = self._extracted.guesses | self._guessed_labels()
        every = comparer.matches([*self._gold.claims, *self._gold.implied], self._paired)
        self._matches = [match for match in every if match.extracted[0].position not in self._guesses]
        self._found = serve_once(match for match in self._matches if self._gold.requires(match.gold))
        self._accounted = {one for match in self._matches for one in match.extracted}
        self._judged: Mapping[Claim, Match] = {}
        self._unscored: Mapping[Claim, Match] = {}
        if judge:
            self._consult(judge)
        self._missed = [
            one for one in self._gold.claims if self._gold.requires(one) and not self._settled(one)
        ]

    def __iter__(self) -> Iterator[Mark]:
        for gold in filter(self._gold.requires, self._gold.claims):
            yield self._gold_mark(gold)
        # A wide ban leaves room for what gold itself wants; one on a qualifier is meant as it stands.
        forbidden = dict.fromkeys(
            match.extracted[0]
            for match in self._comparer.forbidden(self._paired)
            if _qualifiers(match.gold) or match.extracted[0] not in self._accounted
        )
        for one in self._extracted.claims:
            if one not in self._accounted and (
                not self._partial or one in forbidden or self._contradicts(one)
            ):
                yield self._mark("extra", self._extracted, one, *self._why_extra(one), fact=one)
        stated = {(one.subject, one.name, one.object) for one in forbidden if one.position is not None}
        for one in forbidden:
            if one.position is not None or stated.isdisjoint(one.forms()):
                yield self._mark("forbidden", self._extracted, one, "must not be stored", fact=one)

    def _paired(self, wanted: str, own: str) -> bool:
        return self._pairing.get(wanted) == own

    def _about(self, gold: Claim, one: Claim) -> bool:
        """Whether both say something of one person by one predicate."""
        return any(
            name == gold.name and (gold.subject == ANYONE or self._paired(gold.subject, subject))
            for subject, name, _ in one.forms()
        )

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
            (gold.predicate.single or gold.subject == ANYONE) and self._about(gold, one)
            for gold in self._gold.claims
        )

    def _consult(self, judge: Judge) -> None:
        matched = {match.gold for match in self._matches}
        doubts = [
            (Match(gold, (one,), frozenset(), one), pair)
            for gold in sorted(self._gold.claims, key=lambda one: not self._gold.requires(one))
            if gold not in matched
            for one in self._comparer.candidates.of(gold)
            if one not in self._accounted and one.position not in self._guesses
            if (pair := self._free_text(gold, one))
        ]
        verdicts = list(zip(doubts, judge([pair for _, pair in doubts]), strict=True)) if doubts else []
        self._judged = serve_once(match for (match, _), same in verdicts if same)
        self._accounted |= {match.extracted[0] for match in self._judged.values()}
        self._unscored = serve_once(
            match
            for (match, _), same in verdicts
            if same is None and match.gold not in self._judged and match.extracted[0] not in self._accounted
        )
        self._accounted |= {match.extracted[0] for match in self._unscored.values()}

    def _free_text(self, gold: Claim, one: Claim) -> ValuePair | None:
        """The two wordings, if they are all that keeps these claims apart. Typed values are never judged."""
        if (
            gold.predicate.value != "text"
            or gold.name == "name"
            or (gold.object and (gold.values or one.object))
        ):
            return None
        entity = self._gold.entities.get(gold.object or "")
        wanted, given = (
            gold.values or (called(entity) if entity else ()),
            self._comparer.texts(one, one.object),
        )
        if not (wanted and given and self._about(gold, one)) or self._comparer.wrong_qualifiers(gold, one):
            return None
        typed = any(self._comparer.values.read(gold.predicate, text) for text in (wanted[0], given[0]))
        return None if typed else ValuePair(gold.predicate.name, wanted[0], given[0])

    def _gold_mark(self, gold: Claim) -> Mark:
        if match := self._found.get(gold):
            return self._mark("found", self._gold, gold, fact=match.extracted[0])
        if match := self._judged.get(gold) or self._unscored.get(gold):
            outcome: Outcome = "found" if gold in self._judged else "unscored"
            why = JUDGED if gold in self._judged else "the judge's verdict was unreadable"
            one = match.extracted[0]
            return self._mark(
                outcome, self._gold, gold, why, f"extracted {_content(self._extracted, one)}", fact=one
            )
        candidates = self._comparer.candidates
        near = self._nearest(
            [(gold, one) for one in candidates.likely(gold) if one not in self._accounted],
            ((gold, one) for one in candidates.of(gold) if one not in self._accounted),
        )
        if near is None:
            absent = [
                end
                for end in (gold.subject, gold.object)
                if end in self._gold.profiles and end not in self._pairing
            ]
            return self._mark(
                "missed",
                self._gold,
                gold,
                "absent",
                f"{self._gold.who(absent[0])} was not extracted" if absent else "",
            )
        why, _, one = near
        return self._mark(
            "missed",
            self._gold,
            gold,
            why,
            "extracted " + self._difference(why, self._extracted, one),
            fact=one,
        )

    def _why_extra(self, one: Claim) -> tuple[str, str]:
        if one.position in self._guesses:
            return "a guess", "one of several values at once"
        names = {name for _, name, _ in one.forms()}
        near = self._nearest(
            [(gold, one) for gold in self._missed_alike.get(one, ()) if gold.name in names],
            ((gold, one) for gold in self._missed if gold.name in names),
        )
        return (
            (near[0], "gold has " + self._difference(near[0], self._gold, near[1]))
            if near
            else ("absent from gold", "")
        )

    @cached_property
    def _missed_alike(self) -> Mapping[Claim, list[Claim]]:
        """For each extracted claim, the missed ones whose value it may have."""
        alike = defaultdict(list)
        for gold in self._missed:
            for one in self._comparer.candidates.likely(gold):
                alike[one].append(gold)
        return alike

    def _nearest(
        self, alike: Sequence[tuple[Claim, Claim]], every: Iterable[tuple[Claim, Claim]]
    ) -> tuple[str, Claim, Claim] | None:
        """Of pairs of a gold and an extracted claim. `alike` are those of `every` whose values may agree."""
        content = self._comparer.content
        for gold, one in alike:
            if next(content(gold, one, self._paired), None) is not None:
                return "a guess" if one.position in self._guesses else "wrong qualifier", gold, one
        for gold, one in alike:
            if any(self._same_words(gold, needs) for needs in content(gold, one, lambda *_: True)):
                return "wrong person", gold, one
        for gold, one in every:
            if self._about(gold, one):
                return "wrong value", gold, one
        return None

    def _same_words(self, gold: Claim, needs: frozenset[tuple[str, str]]) -> bool:
        """Between two entities any pair would do for content; one of them must be in the statement."""
        if len(needs) < 2 or gold.values:
            return True
        owns = {own for _, own in needs}
        return self._pairing.get(gold.object or "") in owns or (
            gold.predicate.value == "entity" and self._pairing.get(gold.subject) in owns
        )

    def _difference(self, why: str, side: Side, one: Claim) -> str:
        if why == "wrong person" and one.predicate.implied and one.object:
            return f"{side.who(one.subject)} for {side.who(one.object)}"
        if why == "wrong person":
            return f"{_content(side, one)} for {side.who(one.subject)}"
        if why == "wrong qualifier":
            return _qualifiers(one) or "no dates or recurrence"
        return _content(side, one) + (" among others" if why == "a guess" else "")

    def _mark(
        self,
        outcome: Outcome,
        side: Side,
        one: Claim,
        why: str = "",
        detail: str = "",
        fact: Claim | None = None,
    ) -> Mark:
        label = f"{one.predicate.name}={_content(side, one)} {_qualifiers(one)}".rstrip()
        gold_index = one.position if side is self._gold else None
        return Mark(
            "statements", outcome, label, side.who(one.subject), why, detail, one.predicate.filed_under,
            gold_index, fact.position if fact else None,
        )  # fmt: skip


def _content(side: Side, one: Claim) -> str:
    if one.object is None:
        return one.values[0] if one.values else ""
    return f"{one.values[0]} ({side.who(one.object)})" if one.values else side.who(one.object)


def _qualifiers(one: Claim) -> str:
    return " ".join(qualifier_phrases(one))

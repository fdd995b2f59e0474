"""What there is to ask about a case: its near misses' doubts, its extras and its other misses."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from ftest.cli.labelling.parts import Part
from ftest.cli.reviewing.cases import Answer, Case
from ftest.core.identity.words import quotes
from ftest.core.records.facts import Entity, Followup
from ftest.core.records.fixture import Gold, GoldStatement
from ftest.core.records.grade import Doubt, Mark
from ftest.core.scoring.statements.marks import turn_of
from ftest.core.values import fold


@dataclass(frozen=True)
class FlaggedGap:
    case: Case
    answer: Answer
    mark: Mark
    doubt: Doubt | None = None

    @property
    def key(self) -> Hashable:
        """Questions with equal keys are asked once. Who is who is a matter of each conversation."""
        doubt, mark = self.doubt, self.mark
        if doubt is None:
            return self.case, mark.question, mark.outcome, fold(mark.who), fold(mark.label)
        place = self.case if doubt.kind == "entity" else None
        return place, doubt.kind, doubt.about, fold(doubt.gold), fold(doubt.extracted)

    @property
    def part(self) -> Part | None:
        """Of gold: the entity in doubt, or else what was missed."""
        gold, doubt = self.case.gold, self.doubt
        if doubt and doubt.kind == "entity":
            return next(entity for entity in gold.entities if entity.handle == doubt.about)
        return None if self.mark.gold_index is None else _parts(gold, self.mark)[self.mark.gold_index]

    def turns(self) -> list[int]:
        """The user turns, from 1, that bear on it; all of them if that cannot be told."""
        texts = self.case.fixture.user_texts
        part, at = self.part, self.mark.fact_index
        numbers = set() if at is None else {self.answer.memory.facts[at].turn}
        if isinstance(part, GoldStatement) and (said := turn_of(part, texts)) is not None:
            numbers.add(said + 1)
        if isinstance(part, Followup) and part.turn:
            numbers.add(part.turn)
        clues = [part.mention, part.name] if isinstance(part, Entity) else []
        for clue in filter(None, [*clues, self.doubt.extracted if self.doubt else None]):
            numbers.update([n for n, text in enumerate(texts, 1) if quotes(text, clue)][:1])
        return sorted(numbers) or list(range(1, len(texts) + 1))


Topic = Callable[[Case], Iterator[FlaggedGap]]


def doubts(case: Case) -> Iterator[FlaggedGap]:
    for answer, mark in case.marks():
        yield from (FlaggedGap(case, answer, mark, doubt) for doubt in mark.doubts if mark.near)


def extras(case: Case) -> Iterator[FlaggedGap]:
    """Of statements, but for those that gold forbids."""
    for answer in case.answers:
        forbidden = {mark.fact_index for mark in answer.marks if mark.outcome == "forbidden"}
        for mark in answer.marks:
            is_extra = (mark.question, mark.outcome) == ("statements", "extra")
            if is_extra and mark.fact_index not in (None, *forbidden):
                yield FlaggedGap(case, answer, mark)


def misses(case: Case) -> Iterator[FlaggedGap]:
    for answer, mark in case.marks():
        if mark.outcome == "missed" and not mark.near and mark.gold_index is not None:
            yield FlaggedGap(case, answer, mark)


def _parts(gold: Gold, mark: Mark) -> tuple[Part, ...]:
    if mark.question == "statements":
        return gold.statements
    return gold.entities if mark.question == "placeholders" else gold.followups

"""Gold changed with `label`'s own forms and rules: one of its parts, or an extra statement taken in."""

from dataclasses import replace

from ftest.cli.labelling.console import Console
from ftest.cli.labelling.decisions import Decisions
from ftest.cli.labelling.items import Item
from ftest.cli.labelling.parts import Part, as_gold, as_row, handles_in, rehandled, spare_handles
from ftest.cli.labelling.review import Review
from ftest.cli.output import to_stderr
from ftest.cli.reviewing.cases import Cases
from ftest.cli.reviewing.questions import FlaggedGap
from ftest.core.records.facts import USER, Entity
from ftest.core.records.fixture import GoldStatement
from ftest.core.scoring.score import who_is_who


class Change:
    """The question's part of gold, or its extra statement, is in hand as in a review of one item."""

    def __init__(self, question: FlaggedGap, cases: Cases, console: Console) -> None:
        case, part = question.case, question.part
        gold, row = case.gold, cases.is_row(case)
        parts: list[Part] = [*gold.entities, *gold.statements, *gold.followups]
        extracted, self._newcomers = _extracted(question, cases, row)
        rival = extracted if isinstance(part, GoldStatement) else None
        items = [
            Item(1, one, one, rival=rival) if one is part else Item(1, one, one, done=True) for one in parts
        ]
        items += [Item(1, ban, ban, done=True, forbidden=True) for ban in gold.forbidden]
        if extracted and not part:
            items += [*(Item(1, entity, done=True) for entity in self._newcomers), Item(1, extracted)]
        self._review = review = Review(items, case.fixture, cases.ontology)
        self._item = review.waiting[0]
        self._decisions = Decisions(
            review, lambda: cases.set_gold(case, review.items.gold(gold.partial)), console, row=row
        )
        self.keys = self._decisions.keys(self._item)
        self.words = review.items.wording.of(self._item.offer)

    def make(self, key: str) -> None:
        """One of `keys`. What is fixed is kept at once."""
        before = self._review.checkpoint
        self._decisions.act(key, self._item)
        if self._review.checkpoint != before:
            for item in self._review.waiting:
                self._decisions.keep(item)
        for entity in self._review.items.gold(partial=False).entities:
            if entity in self._newcomers:
                to_stderr(f"  added    {self._review.items.wording.of(entity)}")


def _extracted(question: FlaggedGap, cases: Cases, row: bool) -> tuple[GoldStatement | None, list[Entity]]:
    """The mark's statement on gold's handles, and the answer's entities that gold would have to declare."""
    gold, memory, at = question.case.gold, question.answer.memory, question.mark.fact_index
    if at is None:
        return None, []
    fact = as_gold(memory.facts[at].canonical)
    if row:
        return as_row(fact, memory), []
    pairing = who_is_who(question.case.fixture, memory, cases.ontology)
    handles = {USER: USER} | {own: wanted for wanted, own in pairing.items()}
    parts: list[Part] = [*gold.entities, *gold.statements, *gold.followups, *gold.forbidden]
    taken = {handle for part in parts for handle in handles_in(part)}
    unpaired, spare = [one for one in memory.entities if one.handle not in handles], spare_handles(taken)
    handles |= {entity.handle: next(spare) for entity in unpaired}
    declares = gold.entities or taken <= {USER}  # gold may have handles and no entities
    newcomers = [
        rehandled(replace(one, type=cases.ontology.entity_type(one.type) or one.type), handles)
        for one in unpaired
    ]
    return rehandled(fact, handles), newcomers if declares else []

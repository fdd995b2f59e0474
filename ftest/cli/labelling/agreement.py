"""Two drafts made into one: each is graded with the other as its gold, and what both then find is agreed."""

from collections.abc import Iterator
from dataclasses import replace

from ftest.cli.labelling.items import Item
from ftest.cli.labelling.offers import Offers
from ftest.cli.labelling.parts import rehandled, spare_handles
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity
from ftest.core.records.fixture import Fixture
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.score import score, who_is_who

ONLY_FIRST, ONLY_SECOND = "only in the first draft", "only in the second draft"


class _Verdicts:
    """What the scorer makes of one draft's answers, when the other draft is gold."""

    def __init__(self, fixture: Fixture, gold: Offers, answers: Offers, ontology: Ontology) -> None:
        marks = score(replace(fixture, gold=gold.gold()), answers.memory, ontology).marks
        places = list(gold.facts)
        self.found: set[int] = set()  # of gold's facts
        self.counterparts: dict[int, int] = {}  # the answer that matched each of them, or came nearest
        self.counted: set[int] = set()  # the answers that were right or extra, as a mere note is neither
        self.missed_gaps: set[tuple[str, str]] = set()
        for mark in marks:
            if mark.question in ("immediate", "banked"):
                if mark.outcome == "missed" and mark.gold_index is not None:
                    self.missed_gaps.add(split_gap(gold.questions[mark.gold_index][1].gap))
            elif mark.question == "statements":
                if mark.outcome in ("found", "extra") and mark.fact_index is not None:
                    self.counted.add(mark.fact_index)
                if mark.outcome == "found" and mark.gold_index is not None:
                    self.found.add(places[mark.gold_index])
                if mark.gold_index is not None and mark.fact_index is not None:
                    self.counterparts[places[mark.gold_index]] = mark.fact_index


class Agreement:
    """Its items have the first draft's handles."""

    def __init__(self, fixture: Fixture, first: Offers, second: Offers, ontology: Ontology) -> None:
        self._first, self._second, self._ontology = first, second, ontology
        self._on_first = _Verdicts(fixture, first, second, ontology)
        self._on_second = _Verdicts(fixture, second, first, ontology)
        self._twins = {USER: USER} | who_is_who(replace(fixture, gold=first.gold()), second.memory, ontology)
        spare = spare_handles({entity.handle for entity in first.entities})
        self._handles = {theirs: ours for ours, theirs in self._twins.items()}
        self._others = [entity for entity in second.entities if entity.handle not in self._handles]
        self._handles |= {entity.handle: next(spare) for entity in self._others}

    def items(self) -> list[Item]:
        return [*self._entities(), *self._facts(), *self._questions()]

    def _entities(self) -> Iterator[Item]:
        theirs = {entity.handle: entity for entity in self._second.entities}
        for entity in self._first.entities:
            turn, twin = self._first.met.get(entity.handle, 1), theirs.get(self._twins.get(entity.handle, ""))
            if twin is None:
                yield self._unpaired(turn, entity, ONLY_FIRST)
            elif self._ontology.is_person(entity.type) and not _named_alike(entity, twin):
                named = self._first.named.get(entity.handle) or self._second.named.get(twin.handle, turn)
                yield Item(named, entity, rival=rehandled(twin, self._handles))
            else:
                yield Item(turn, entity, agreed=True)
        for entity in self._others:
            turn = self._second.met.get(entity.handle, 1)
            yield self._unpaired(turn, rehandled(entity, self._handles), ONLY_SECOND)
        if USER in theirs and all(entity.handle != USER for entity in self._first.entities):
            yield Item(self._second.met.get(USER, 1), theirs[USER], done=True)

    def _unpaired(self, turn: int, entity: Entity, note: str) -> Item:
        """A thing is not asked about: it enters gold with the first fact about it that does."""
        is_person = self._ontology.is_person(entity.type) and entity.handle != USER
        return Item(turn, entity, done=not is_person, note=note)

    def _facts(self) -> Iterator[Item]:
        ours, theirs = self._on_first, self._on_second
        agreed = {
            at for at in ours.found if at not in ours.counterparts or ours.counterparts[at] in theirs.found
        }
        left = {at: rehandled(fact, self._handles) for at, fact in self._second.facts.items()}
        for at in agreed:
            left.pop(ours.counterparts.get(at, -1), None)
        for at, fact in self._first.facts.items():
            turn, twin = self._first.memory.facts[at].turn, ours.counterparts.get(at, -1)
            if at in agreed:
                yield Item(turn, fact, agreed=True)
            elif twin in left and (twin in ours.counted or at in theirs.counted):
                yield Item(max(turn, self._second.memory.facts[twin].turn), fact, rival=left.pop(twin))
            elif at in theirs.counted:
                yield Item(turn, fact, note=ONLY_FIRST)
        for at, fact in left.items():
            turn = self._second.memory.facts[at].turn
            if at in theirs.found and at not in theirs.counterparts:  # the first says it as a relation
                yield Item(turn, fact, agreed=True)
            elif at not in theirs.found and at in ours.counted:
                yield Item(turn, fact, note=ONLY_SECOND)

    def _questions(self) -> Iterator[Item]:
        left = {}
        for turn, followup in self._second.questions:
            moved = rehandled(followup, self._handles)
            disputed = split_gap(followup.gap) in self._on_second.missed_gaps
            left[split_gap(moved.gap)] = Item(turn, moved, note=ONLY_SECOND, agreed=not disputed)
        for turn, followup in self._first.questions:
            twin = left.pop(gap := split_gap(followup.gap), None)
            if gap not in self._on_first.missed_gaps:
                if twin:
                    yield Item(turn, followup, agreed=True)
            elif twin and twin.offer != followup:
                yield Item(turn, followup, rival=twin.offer)
            else:
                yield Item(turn, followup, note="" if twin else ONLY_FIRST)
        yield from (item for item in left.values() if not item.agreed)


def _named_alike(one: Entity, other: Entity) -> bool:
    """Both have no name, or one's name is within the other's."""
    ours, theirs = set(words(one.name or "")), set(words(other.name or ""))
    return bool(ours) == bool(theirs) and (ours <= theirs or theirs <= ours)

"""What `review` can ask about a fixture: the doubts of its near misses, its extras and its other misses."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from ftest.core.graph.build import conversations_of
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.words import quotes
from ftest.core.records.facts import USER, Entity, Followup, rehandled
from ftest.core.records.fixture import GOLD, REMEMBERED, Block, Fixture, Gold, GoldStatement, SoFar
from ftest.core.records.grade import ON_FACTS, Doubt, Mark
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import FixtureRun, Run
from ftest.core.scoring.remembered import remembered_pairing
from ftest.core.scoring.score import who_is_who
from ftest.core.scoring.statements.marks import turn_of
from ftest.core.values import fold
from ftest.gold.households import Stop
from ftest.gold.parts import (
    Part,
    as_gold_entity,
    as_gold_statement,
    as_row_statement,
    gold_parts,
    handles_in,
    spare_handles,
)
from ftest.gold.worksheet import Entry, Worksheet, forbidden_entries

Topic = Literal["near misses", "extras", "other misses"]


@dataclass(frozen=True)
class GradedPass:
    """One pass of one run over a fixture, with its marks on the gold of this moment."""

    run: Run
    position: int  # among the run's fixtures
    marks: Sequence[Mark]

    @property
    def outcome(self) -> FixtureRun:
        return self.run.fixtures[self.position]

    def earlier(self) -> list[Fixture]:
        return [other.fixture() for other in self.run.before(self.outcome)]

    def earlier_talk(self) -> Transcript:
        return Transcript.of(turn for fixture in self.earlier() for turn in fixture.turns)

    def so_far(self, fixture: Fixture) -> SoFar | None:
        """Its household, with this as the fixture. A run keeps that only where there is `remembered`."""
        whole = self.outcome.whole_memory
        if whole is None:
            return None
        # The memory may begin with conversations that a saved one brought along, and that the run lacks.
        newest_first = zip(conversations_of(whole)[::-1], [fixture, *self.earlier()[::-1]], strict=False)
        return SoFar(whole, dict(reversed(list(newest_first))))


@dataclass(frozen=True)
class Case:
    """A fixture under review, and the answers that it got."""

    index: int  # among the session's fixtures
    fixture: Fixture
    passes: tuple[GradedPass, ...]

    def gold(self, block: Block) -> Gold:
        return block.of(self.fixture).gold or Gold()

    @cached_property
    def distinct_points(self) -> Mapping[Topic, Mapping[Hashable, "OpenPoint"]]:
        """The first point of each key. They are kept, since every question looks through all the cases."""
        distinct: dict[Topic, dict[Hashable, OpenPoint]] = {topic: {} for topic in get_args(Topic)}
        for topic, first in distinct.items():
            for point in self.points(topic):
                first.setdefault(point.key, point)
        return distinct

    def points(self, topic: Topic) -> Iterator["OpenPoint"]:
        for graded in self.passes:
            for mark in _marks_on(topic, graded.marks):
                if topic == "near misses":
                    for doubt in mark.doubts:
                        yield OpenPoint(self, graded, mark, doubt)
                else:
                    yield OpenPoint(self, graded, mark)


def _marks_on(topic: Topic, marks: Sequence[Mark]) -> list[Mark]:
    """Extras are of statements only, and leave out those that gold forbids."""
    if topic == "near misses":
        return [mark for mark in marks if mark.near]
    if topic == "other misses":
        missed = [mark for mark in marks if mark.outcome == "missed"]
        return [mark for mark in missed if not mark.near and mark.gold_index is not None]
    forbidden = {(mark.question, mark.fact_index) for mark in marks if mark.outcome == "forbidden"}
    extras = [mark for mark in marks if mark.question in ON_FACTS and mark.outcome == "extra"]
    return [
        mark
        for mark in extras
        if mark.fact_index is not None and (mark.question, mark.fact_index) not in forbidden
    ]


@dataclass(frozen=True)
class OpenPoint:
    """One thing to ask about: a mark on an answer or, for a near miss, one of that mark's doubts."""

    case: Case
    graded: GradedPass
    mark: Mark
    doubt: Doubt | None = None

    @property
    def block(self) -> Block:
        """Where a decision on it is saved."""
        return REMEMBERED if self.mark.question == "remembered" else GOLD

    @property
    def gold(self) -> Gold:
        return self.case.gold(self.block)

    @property
    def memory(self) -> Memory:
        """The answer."""
        return self.graded.outcome.memory_of(self.mark)

    @property
    def key(self) -> Hashable:
        """Points with equal keys are asked once. Only who is who is a matter of each conversation."""
        doubt, mark = self.doubt, self.mark
        if doubt is None:
            return self.case.index, mark.question, mark.outcome, fold(mark.who), fold(mark.label)
        place = (self.case.index, self.block) if doubt.kind == "entity" else None
        return place, doubt.kind, doubt.about, fold(doubt.gold), fold(doubt.extracted)

    @property
    def part(self) -> Part | None:
        """Of gold: the entity in doubt, or else what was missed. None for an extra."""
        gold, doubt, index = self.gold, self.doubt, self.mark.gold_index
        if doubt and doubt.kind == "entity":
            return next(entity for entity in gold.entities if entity.handle == doubt.about)
        if index is None:
            return None
        if self.mark.question in ON_FACTS:
            return gold.statements[index]
        if self.mark.question == "placeholders":
            return gold.entities[index]
        return gold.followups[index]

    def stops(self) -> list[Stop]:
        """The user turns that bear on it."""
        so_far = self.graded.so_far(self.case.fixture) if self.block == REMEMBERED else None
        if so_far is None:
            return [Stop(self.case.fixture, turn) for turn in self._own_turns()]
        places = [self.mark.said_in, self.mark.changed_in]
        if self.mark.fact_index is not None:
            places.insert(0, self.memory.facts[self.mark.fact_index].place)
        stops = []
        for name, turn in dict.fromkeys(filter(None, places)):
            if name in so_far.conversations:
                stops.append(Stop(so_far.conversations[name], turn))
        return stops

    def _own_turns(self) -> list[int]:
        """From 1; all of them if it cannot be told which."""
        texts, part = self.case.fixture.user_texts, self.part
        numbers = set()
        clues = [self.doubt.extracted if self.doubt else None]
        if self.mark.fact_index is not None:
            numbers.add(self.memory.facts[self.mark.fact_index].turn)
        if isinstance(part, GoldStatement) and (said := turn_of(part, texts)) is not None:
            numbers.add(said + 1)
        elif isinstance(part, Followup) and part.turn:
            numbers.add(part.turn)
        elif isinstance(part, Entity):
            clues += [part.mention, part.name]
        for clue in filter(None, clues):
            quoting = [number for number, text in enumerate(texts, 1) if quotes(text, clue)]
            numbers.update(quoting[:1])
        return sorted(numbers) or list(range(1, len(texts) + 1))

    def worksheet(self, ontology: Ontology, *, is_row: bool) -> Worksheet:
        """The case's gold with just one entry waiting: `part`, or else the extra statement.

        What was extracted in the place of a missed statement is its rival.
        """
        gold, part = self.gold, self.part
        extracted, newcomers = self._extracted(ontology, is_row)
        rival = extracted if isinstance(part, GoldStatement) else None
        entries = []
        for held in gold_parts(gold):
            if held is part:
                entries.append(Entry(1, held, held, rival=rival))
            else:
                entries.append(Entry(1, held, held, done=True))
        entries += forbidden_entries(gold)
        if extracted and not part:
            entries += [Entry(1, entity, done=True) for entity in newcomers]
            entries.append(Entry(1, extracted))
        return Worksheet(entries, self.case.fixture, ontology, is_row=is_row)

    def _extracted(self, ontology: Ontology, is_row: bool) -> tuple[GoldStatement | None, list[Entity]]:
        """The mark's statement on gold's handles, and the answer's entities that gold would need too."""
        if self.mark.fact_index is None:
            return None, []
        gold, statement = self.gold, self.memory.facts[self.mark.fact_index].canonical
        if is_row:
            return as_row_statement(statement, self.memory), []
        pairing = self._who_is_who(ontology)
        handles = {own: in_gold for in_gold, own in ({USER: USER} | dict(pairing)).items()}
        taken = set(handles_in(*gold_parts(gold), *gold.forbidden))
        unpaired = [entity for entity in self.memory.entities if entity.handle not in handles]
        for entity, spare in zip(unpaired, spare_handles(taken), strict=False):
            handles[entity.handle] = spare
        newcomers = []
        if gold.entities or taken <= {USER}:  # gold that has handles and no entities declares nobody
            newcomers = [rehandled(as_gold_entity(entity, ontology), handles) for entity in unpaired]
        return rehandled(as_gold_statement(statement), handles), newcomers

    def _who_is_who(self, ontology: Ontology) -> Mapping[str, str]:
        """The answer's handle for each of gold's that has one."""
        fixture = self.case.fixture
        if self.block == REMEMBERED and (so_far := self.graded.so_far(fixture)):
            return remembered_pairing(fixture, so_far, ontology).given_handles
        return who_is_who(fixture, self.memory, ontology, self.graded.earlier_talk())

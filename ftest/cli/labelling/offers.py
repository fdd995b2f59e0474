"""What one model extracted from a conversation, as parts of gold, each at the turn where it was heard."""

from dataclasses import replace

from ftest.cli.labelling.items import Item
from ftest.cli.labelling.parts import as_gold, as_row
from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.records.facts import Followup
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, FlaggedGap
from ftest.core.records.ontology import Ontology

_ABOUT_WHO = ("name", "relation")  # gaps that open when the person is first spoken of


class Offers:
    def __init__(self, answered: Fixture, ontology: Ontology, *, row: bool, optional_notes: bool) -> None:
        """`answered` has the model's answers as its `recorded`."""
        self._ontology, self._row, self._optional_notes = ontology, row, optional_notes and not row
        self.met: dict[str, int] = {}
        self.named: dict[str, int] = {}
        conversation = Consolidator(ontology, answered.name, answered.place, answered.today)
        for number, turn in enumerate(answered.user_turns, 1):
            conversation.add(turn, turn.recorded)
            for entity in conversation.context(turn).known:
                self.met.setdefault(entity.handle, number)
                if entity.name:
                    self.named.setdefault(entity.handle, number)
        self.memory = memory = conversation.memory()
        self.entities = [
            replace(entity, type=ontology.entity_type(entity.type) or entity.type)
            for entity in memory.entities
            if not row
        ]
        self.facts = {at: self.statement(fact) for at, fact in enumerate(memory.facts) if fact.current}
        """By their places in the memory."""
        self.questions = [(asked.turn, self._followup(asked)) for asked in memory.questions if not row]

    def items(self) -> list[Item]:
        return [
            *(Item(self.met.get(entity.handle, 1), entity) for entity in self.entities),
            *(Item(self.memory.facts[at].turn, fact) for at, fact in self.facts.items()),
            *(Item(turn, followup) for turn, followup in self.questions),
        ]

    def gold(self) -> Gold:
        """All of it, with nothing optional."""
        facts = (replace(fact, optional=False) for fact in self.facts.values())
        return Gold(tuple(self.entities), tuple(facts), tuple(followup for _, followup in self.questions))

    def statement(self, fact: Fact) -> GoldStatement:
        said = fact.canonical
        if self._row:
            return as_row(said, self.memory)
        predicate = self._ontology.predicate(said.predicate)
        # No other model would word a note in the same way.
        return replace(as_gold(said), optional=bool(self._optional_notes and predicate and predicate.note))

    def _followup(self, asked: FlaggedGap) -> Followup:
        handle, topic = split_gap(asked.followup.gap)
        due = min(asked.turn, self.met.get(handle, asked.turn)) if topic in _ABOUT_WHO else asked.turn
        return replace(
            asked.followup, reason=None, turn=due if asked.followup.priority == "immediate" else None
        )

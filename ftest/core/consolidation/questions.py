"""The follow-ups of a conversation: one question for each gap, and whether it has been answered."""

from collections.abc import Sequence
from typing import NamedTuple

from ftest.core.consolidation.entities import EntityTable
from ftest.core.identity.profile import profile
from ftest.core.records.facts import Entity, Followup
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, Question

_TIES = ("spouse_of", "sibling_of", "friend_of", "parent_of", "child_of", "reports_to")


class _Asked(NamedTuple):
    key: str
    topic: str
    followup: Followup
    turn: int
    conversation: str


class Questions:
    def __init__(self, table: EntityTable) -> None:
        self._table = table
        self._asked: list[_Asked] = []

    def __len__(self) -> int:
        return len(self._asked)

    def add(self, followup: Followup, turn: int, conversation: str) -> str | None:
        """A warning, if it had to be dropped."""
        handle, topic = split_gap(followup.gap)
        about = self._table.find(handle)
        if about and topic:
            self._asked.append(_Asked(about, topic, followup, turn, conversation))
            return None
        cause = "is not HANDLE.TOPIC" if about else "is on an undeclared handle"
        return f"dropped a follow-up: its gap {followup.gap!r} {cause}"

    def settled(self, since: int, entities: Sequence[Entity], facts: Sequence[Fact]) -> tuple[Question, ...]:
        """Leaving out the first `since` follow-ups, which are of earlier conversations."""
        asked = self._asked[since:]
        answered = self._answered(entities, facts) if asked else set()
        questions: dict[tuple[str, str], Question] = {}
        for key, topic, followup, turn, conversation in asked:
            gap = (self._table.key(key), topic)
            first = questions.get(gap)
            if first is None or (first.followup.priority, followup.priority) == ("banked", "immediate"):
                plain = Followup(".".join(gap), followup.priority, followup.reason, followup.question)
                when = (first.turn, first.conversation) if first else (turn, conversation)
                questions[gap] = Question(plain, *when, gap in answered)
        return tuple(questions.values())

    def _answered(self, entities: Sequence[Entity], facts: Sequence[Fact]) -> set[tuple[str, str]]:
        answered = {(entity.handle, "name") for entity in entities if entity.name}
        answered |= {(entity.handle, "relation") for entity in entities if profile(entity).familiar}
        holding = [fact.statement for fact in facts if fact.current and fact.statement.predicate != "name"]
        for statement in holding:
            answered.add((statement.subject, statement.predicate.casefold()))
            if statement.object and statement.predicate in _TIES:
                answered |= {(statement.subject, "relation"), (statement.object, "relation")}
        return answered

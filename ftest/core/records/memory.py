"""What is remembered after consolidation, history included.

Turns are numbered from 1 over a conversation's user turns.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ftest.core.records.facts import Entity, Followup, Priority, Result, Statement


@dataclass(frozen=True, slots=True)
class Fact:
    statement: Statement  # as the model wrote it, on the memory's own handles
    canonical: Statement  # values and qualifiers in canonical form if understood; an inverse turned round
    turn: int
    conversation: str
    ended_turn: int | None = None  # corrected or withdrawn there
    ended_conversation: str | None = None
    superseded_by: int | None = None  # index into Memory.facts; None if it was withdrawn with no successor

    @property
    def current(self) -> bool:
        return self.ended_turn is None


Answered = Literal["here", "earlier"]
"""In this conversation, or in one before it that the model was shown."""


@dataclass(frozen=True, slots=True)
class Ask:
    """One time that a gap was flagged."""

    turn: int
    gap: str  # as the model wrote it
    priority: Priority
    question: str | None = None
    answered: Answered | None = None  # if an answer was stored by the end of that turn


@dataclass(frozen=True, slots=True)
class FlaggedGap:
    followup: Followup  # its gap in the plain spelling, with its highest priority
    turn: int
    conversation: str
    answered: bool = False
    asks: tuple[Ask, ...] = ()


@dataclass(frozen=True, slots=True)
class Memory:
    """Every handle used is an entity's or `user`; the speaker is among the entities only if described."""

    name: str  # of the conversation, or of the first of several taken together
    path: str = ""
    together: tuple[str, ...] = ()  # the names of all conversations, if several were taken together
    entities: tuple[Entity, ...] = ()
    facts: tuple[Fact, ...] = ()
    questions: tuple[FlaggedGap, ...] = ()
    declared: Mapping[str, int] = field(default_factory=dict)  # each handle's first turn, in one conversation

    def current(self) -> Result:
        """What holds now, and what is still to be asked."""
        return Result(
            self.entities,
            tuple(fact.statement for fact in self.facts if fact.current),
            tuple(question.followup for question in self.questions if not question.answered),
        )

"""What is remembered after consolidation, history included.

Turns are numbered from 1 over a conversation's user turns.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from ftest.core.records.facts import USER, Entity, Followup, Priority, Result, Statement, rehandled

Place = tuple[str, int]
"""A conversation's name, and a turn of it."""


@dataclass(frozen=True, slots=True)
class Fact:
    statement: Statement  # as the model wrote it, on the memory's own handles
    canonical: Statement  # values and qualifiers in canonical form if understood; an inverse turned round
    turn: int
    conversation: str
    ended_turn: int | None = None  # corrected or withdrawn there
    ended_conversation: str | None = None
    superseded_by: int | None = None  # a fact's id; None if it was withdrawn with no successor
    said_on: date | None = None  # its conversation's `today`
    repeated_on: date | None = None  # the last day on which it was told again
    ended_on: date | None = None
    first_day: str | None = None  # `valid_from` as an ISO date, even if that was `last month`
    last_day: str | None = None
    year: int | None = None  # of a birthday, whose canonical form has none
    retold_in: tuple[Place, ...] = ()  # the other turns that told it, whose words go if it is forgotten

    @property
    def current(self) -> bool:
        return self.ended_turn is None

    @property
    def ends(self) -> tuple[str, ...]:
        """The keys of its subject, and of its object if it has one."""
        said = self.statement
        return (said.subject, said.object) if said.object else (said.subject,)

    @property
    def place(self) -> Place:
        return self.conversation, self.turn

    def moved(self, keys: Mapping[str, str]) -> "Fact":
        """With each key that `keys` lists replaced."""
        if keys.keys().isdisjoint(self.ends):
            return self
        return replace(
            self, statement=rehandled(self.statement, keys), canonical=rehandled(self.canonical, keys)
        )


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
    to_first_speaker: bool = True  # whether a `you` in its question is they


@dataclass(frozen=True, slots=True)
class Memory:
    """Every handle used is an entity's or `user`; the speaker is among the entities only if described."""

    name: str  # of the conversation, or of the first of several taken together
    path: str = ""
    together: tuple[str, ...] = ()  # the names of all conversations, if several were taken together
    entities: tuple[Entity, ...] = ()
    facts: tuple[Fact, ...] = ()  # a fact's id is its position
    questions: tuple[FlaggedGap, ...] = ()
    declared: Mapping[str, int] = field(default_factory=dict)  # each handle's first turn, in one conversation
    speaker: str = USER  # who said all of one conversation's turns, if that was not the first speaker
    open_before: tuple[Followup, ...] = ()  # what earlier conversations left open, as the model was shown
    household: str | None = None
    met_in: Mapping[str, str] = field(default_factory=dict)  # in a household: where each came up first

    def current(self) -> Result:
        """What holds now, and what is still to be asked."""
        return Result(
            self.entities,
            tuple(fact.statement for fact in self.facts if fact.current),
            tuple(question.followup for question in self.questions if not question.answered),
        )


@dataclass(frozen=True, slots=True)
class Known:
    """An entity in a store, with what it takes to recognise it again."""

    entity: Entity  # its `handle` is its key
    arrival: int  # its place among the others
    handles: tuple[str, ...] = ()  # what the model calls it; a request shows the first
    joined: tuple[str, ...] = ()  # the keys of those that turned out to be this one
    met_in: str = ""  # the conversation that brought it up
    gender: str | None = None  # by the pronouns that were used for them
    speaks_as: tuple[str, ...] = ()  # the names on their own turns


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A store, as plain values."""

    conversations: tuple[str, ...] = ()
    known: tuple[Known, ...] = ()
    facts: Mapping[int, Fact] = field(default_factory=dict)  # by id
    gaps: tuple[FlaggedGap, ...] = ()
    path: str = ""  # of the first conversation
    has_first_speaker: bool = False  # somebody has spoken, and is `user`

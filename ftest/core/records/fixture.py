"""A conversation to extract, and the gold it is graded against."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from ftest.core.records.facts import QUALIFIERS, Entity, Followup, Result, Statement
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Memory, Snapshot

Speaker = Literal["user", "assistant"]

ANYONE = "*"
"""The subject of a flat row's statements: any handle will do, the speaker's included."""


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: Speaker
    text: str
    recorded: Result | None = None
    repairs: tuple[str, ...] = ()  # made in reading `recorded`
    unusable: str = ""  # why `recorded` holds nothing, if a live reply of the same would have failed
    name: str | None = None  # of whoever says a user turn

    @property
    def by_user(self) -> bool:
        return self.speaker == "user"


@dataclass(frozen=True, slots=True)
class GoldStatement(Statement):
    also: tuple[str, ...] = ()  # other right values; a qualifier's is written `recurrence: after mass`
    optional: bool = False
    unlike: tuple[str, ...] = ()  # wordings that were ruled different, written in the same way


def keyed(key: str, text: str) -> str:
    """How `also` and `unlike` hold a wording of the value, or of a qualifier."""
    return text if key == "value" else f"{key}: {text}"


def unkeyed(wording: str) -> tuple[str, str]:
    """The reverse of `keyed`."""
    key, _, text = wording.partition(":")
    return (key, text.strip()) if any(key == one.key for one in QUALIFIERS) else ("value", wording)


@dataclass(frozen=True)
class Gold:
    """With no entities at all, its handles carry no identity and may stand for anyone."""

    entities: tuple[Entity, ...] = ()
    statements: tuple[GoldStatement, ...] = ()
    followups: tuple[Followup, ...] = ()
    forbidden: tuple[GoldStatement, ...] = ()  # with neither value nor object: any is forbidden
    partial: bool = False

    def requires(self, item: Entity | GoldStatement | Followup) -> bool:
        """Not if it is optional, or is about an entity that is."""
        if item.optional or isinstance(item, Entity):
            return not item.optional
        ends = (item.subject, item.object) if isinstance(item, Statement) else split_gap(item.gap)[:1]
        return self._doubtful.isdisjoint(ends)

    @cached_property
    def _doubtful(self) -> set[str]:
        return {entity.handle for entity in self.entities if entity.optional}


@dataclass(frozen=True, slots=True)
class Labelling:
    """How `ftest label` made the gold, and how far it has got. Gold that was typed has none."""

    drafted_by: tuple[str, ...] = ()  # models
    reviewed_to: int = 0  # every user turn up to this one has been reviewed
    unfinished: bool = False
    made_partial: bool = False  # `partial` was set for the time being, and not by the gold's writer
    unread: int | None = None  # statements kept because two drafts agreed; None if everything was asked


def unread_statements(gold: Gold | None, labelling: Labelling | None) -> int:
    """How many of the statements that gold requires are there only because two drafts agreed."""
    if not gold or not labelling:
        return 0
    required = sum(map(gold.requires, gold.statements))
    return min(labelling.unread or 0, required)


@dataclass(frozen=True, slots=True)
class Fixture:
    name: str
    turns: tuple[Turn, ...]
    gold: Gold | None = None
    path: str = ""  # the file, as the user gave it
    line: int | None = None  # within a JSON Lines file
    model: str | None = None
    today: date | None = None
    tags: tuple[str, ...] = ()
    notes: str | None = None
    origin: str | None = None
    by: str | None = None
    labelling: Labelling | None = None
    household: str | None = None  # conversations of one household share a memory
    remembered: Gold | None = None  # all that the household's memory should hold after this conversation
    remembered_labelling: Labelling | None = None
    earlier: Snapshot | None = None  # what it held before, in a conversation that an application saved
    selected: bool = True  # false if it is run only for the sake of its household, and not graded

    @property
    def has_gold(self) -> bool:
        return bool(self.gold or self.remembered)

    def ungraded(self) -> "Fixture":
        return replace(self, gold=None, remembered=None)

    @property
    def user_turns(self) -> list[Turn]:
        """The turns that are extracted. They are numbered from 1."""
        return [turn for turn in self.turns if turn.by_user]

    @property
    def user_texts(self) -> list[str]:
        return [turn.text for turn in self.user_turns]

    @property
    def place(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"


class SoFar(NamedTuple):
    """A household, as one of its conversations leaves it."""

    memory: Memory  # the whole of it
    conversations: Mapping[str, Fixture]  # by their names in the memory, in order, with that one last


class Labels(NamedTuple):
    """What an editing session saves in a fixture."""

    gold: Gold | None
    labelling: Labelling | None


class Block(NamedTuple):
    """Where a fixture keeps one set of Labels. Each key is both a file's key and a field of Fixture."""

    gold_key: str
    labelling_key: str

    def of(self, fixture: Fixture) -> Labels:
        return Labels(getattr(fixture, self.gold_key), getattr(fixture, self.labelling_key))


GOLD = Block("gold", "labelling")
REMEMBERED = Block("remembered", "remembered_labelling")

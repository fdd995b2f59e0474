"""A conversation to extract, and the gold it is graded against."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from ftest.core.records.facts import QUALIFIERS, Entity, Followup, Result, Statement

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


@dataclass(frozen=True, slots=True)
class Gold:
    """With no entities at all, its handles carry no identity and may stand for anyone."""

    entities: tuple[Entity, ...] = ()
    statements: tuple[GoldStatement, ...] = ()
    followups: tuple[Followup, ...] = ()
    forbidden: tuple[GoldStatement, ...] = ()  # with neither value nor object: any is forbidden
    partial: bool = False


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

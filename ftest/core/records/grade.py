"""The outcome of scoring one conversation."""

from dataclasses import dataclass
from typing import Literal

QuestionName = Literal["statements", "placeholders", "immediate", "banked"]
QUESTIONS: tuple[QuestionName, ...] = ("statements", "placeholders", "immediate", "banked")

Outcome = Literal["found", "missed", "extra", "forbidden", "invented", "unscored", "ungrounded", "unsure"]
FAULTS: tuple[Outcome, ...] = ("missed", "extra", "forbidden", "invented")
"""The outcomes that keep a fixture from being perfect."""


@dataclass(frozen=True, slots=True)
class Count:
    gold: int = 0
    found: int = 0
    extra: int = 0

    def __add__(self, other: "Count") -> "Count":
        return Count(self.gold + other.gold, self.found + other.found, self.extra + other.extra)

    @property
    def recall(self) -> float | None:
        """None for 0/0, which is never a pass."""
        return self.found / self.gold if self.gold else None

    @property
    def precision(self) -> float | None:
        return self.found / (self.found + self.extra) if self.found + self.extra else None


@dataclass(frozen=True, slots=True)
class Mark:
    """The verdict on one gold item, or on one extracted item that gold does not account for."""

    question: QuestionName
    outcome: Outcome
    label: str  # `birthday=01-11`; a gap's topic; `placeholder`; an invented name
    who: str  # `the younger kid`
    why: str = ""  # absent, wrong person, wrong value, wrong qualifier, ...
    detail: str = ""  # `extracted 11-01`
    predicate: str | None = None
    gold_index: int | None = None  # into gold's statements, entities or followups: the same in every run
    fact_index: int | None = None  # into Memory.facts: what matched, nearly matched or is extra


@dataclass(frozen=True, slots=True)
class Grade:
    statements: Count
    placeholders: Count
    immediate: Count
    banked: Count
    packed: Count  # the statements of turns that hold several
    invented_names: int = 0
    forbidden: int = 0
    ungrounded_spans: int = 0
    unsure: int = 0
    judged: int = 0  # of the statements found, those that a model judge matched
    unscored: int = 0  # left out, because the judge's verdict could not be read
    perfect: bool = False
    exact: bool = True  # false if the search for who is who ran out of budget
    marks: tuple[Mark, ...] = ()

    def count(self, question: QuestionName) -> Count:
        count: Count = getattr(self, question)
        return count

"""The one saved result. Reports, gates and comparison read it and never call a model."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from ftest.core.records.extraction import FailureKind, Usage
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Gold, Speaker
from ftest.core.records.grade import Grade
from ftest.core.records.memory import Memory

Source = Literal["live", "replay", "extractor", "gold"]


@dataclass(frozen=True, slots=True)
class Failure:
    turn: int
    kind: FailureKind
    message: str


@dataclass(frozen=True, slots=True)
class Drift:
    asked: str
    answered: str | None = None  # None: the server does not list the model


@dataclass(frozen=True, slots=True)
class Signature:
    """Short digests. Runs can be compared if `gold` and `scoring` agree; `ontology` covers the prompt too."""

    ontology: str
    gold: str
    scoring: str  # readable: `identity+table+1f3a9c2e`

    def __str__(self) -> str:
        return f"ontology:{self.ontology}|gold:{self.gold}|scoring:{self.scoring}"


@dataclass(frozen=True, slots=True)
class TurnRun:
    speaker: Speaker
    text: str
    result: Result | None = None  # None for the assistant, and for a turn that failed or was not reached


@dataclass(frozen=True, slots=True)
class FixtureRun:
    """One pass over one fixture."""

    name: str
    path: str  # with `:LINE` for JSON Lines
    id: str  # the same for every repeat, and in every run on the same gold wherever the files lie
    turns: tuple[TurnRun, ...]
    memory: Memory  # of this fixture's own turns
    gold: Gold | None = None
    grade: Grade | None = None  # None without gold, or after an endpoint failure
    repeat: int = 1
    tags: tuple[str, ...] = ()
    today: date | None = None
    failures: tuple[Failure, ...] = ()
    warnings: tuple[str, ...] = ()
    usage: Usage = Usage()

    @property
    def complete(self) -> bool:
        """Whether every turn got an answer, good or bad."""
        return not any(failure.kind == "endpoint" for failure in self.failures)


@dataclass(frozen=True, slots=True)
class Run:
    model: str
    source: Source
    ontology: str  # `built-in`, or the file
    signature: Signature
    fixtures: tuple[FixtureRun, ...]  # in input order, a fixture's repeats side by side
    scoring: Literal["identity", "classic"] = "identity"
    repeats: int = 1
    seconds: float = 0.0  # on the clock
    drift: Drift | None = None
    interrupted: bool = False
    warnings: tuple[str, ...] = ()
    shared_memory: Memory | None = None  # with -together

    def memories(self) -> list[Memory]:
        """What a graph is built from: the first repeat of every conversation that was extracted whole."""
        if self.shared_memory:
            return [self.shared_memory]
        return [fixture.memory for fixture in self.fixtures if fixture.repeat == 1 and fixture.complete]

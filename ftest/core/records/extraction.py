"""What an extractor is given for one turn, and what comes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from ftest.core.records.facts import Entity, Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps
from ftest.core.records.ontology import Ontology

FailureKind = Literal["reply", "endpoint", "absent"]  # absent: a saved run holds no answer

PromptLines = tuple[str | tuple[int, int], ...]
"""A message as a run keeps it. Each is a line, or a range of the lines of the message before."""


@dataclass(frozen=True, slots=True)
class Brief:
    """Part of a memory, under the handles by which the model is to refer to it."""

    known: tuple[Entity, ...] = ()
    facts: tuple[Statement, ...] = ()
    gaps: Gaps = field(default_factory=Gaps)


@dataclass(frozen=True, slots=True)
class Context:
    """One user turn with all that came before it. It never holds gold or `recorded`."""

    text: str
    history: tuple[Turn, ...]
    known: tuple[Entity, ...]
    today: date | None
    ontology: Ontology
    gaps: Gaps = field(default_factory=Gaps)
    facts: tuple[Statement, ...] = ()  # of earlier conversations: those that hold, as they can be retracted
    speaker: str | None = None  # the handle of whoever `user` now is, once a second person has spoken
    earlier: Brief | None = None  # as much of all this as stays the same throughout the conversation
    first_speaker: str | None = None  # as `speaker`, the handle of whoever spoke first in the household


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    calls_from_cache: int = 0  # ftest's own cache; the other counts are then those of the first call
    prompt_tokens: int = 0
    cached_tokens: int = 0  # of the prompt, from the server's cache
    completion_tokens: int = 0
    seconds: float = 0.0
    reasoning_tokens: int = 0  # of the completion, where the server counts them

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.calls_from_cache + other.calls_from_cache,
            self.prompt_tokens + other.prompt_tokens,
            self.cached_tokens + other.cached_tokens,
            self.completion_tokens + other.completion_tokens,
            self.seconds + other.seconds,
            self.reasoning_tokens + other.reasoning_tokens,
        )


@dataclass(frozen=True, slots=True)
class FailedTry:
    """A reply that could not be read, and so was asked for again."""

    message: str
    reply: str | None = None
    reasoning: str | None = None


@dataclass(frozen=True, slots=True)
class Exchange:
    """What was sent for a turn and what came back, as evidence."""

    prompt: str | PromptLines | None = None  # the request's last message
    changed: Mapping[str, Any] | None = None  # request fields that differed from the run's
    reply: str | None = None
    reasoning: str | None = None
    failed_tries: tuple[FailedTry, ...] = ()  # before the try that the other fields are of
    waited: float | None = None  # seconds, for a server that then failed


@dataclass(frozen=True, slots=True)
class Extraction:
    """A Result, or the reason why there is none."""

    result: Result | None
    failure: FailureKind | None = None
    message: str = ""
    warnings: tuple[str, ...] = ()
    usage: Usage = Usage()
    exchange: Exchange | None = None

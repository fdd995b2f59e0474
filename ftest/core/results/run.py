"""The one saved result. Reports, gates and comparison read it and never call a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from typing import Any, Literal

from ftest.core.records.extraction import FailedTry, FailureKind, PromptLines, Usage
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Gold, Labelling, Speaker, Turn
from ftest.core.records.grade import Grade, Mark
from ftest.core.records.memory import Memory, Snapshot
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import JudgeKind, RequestSettings

Source = Literal["live", "replay", "extractor", "gold"]


@dataclass(frozen=True, slots=True)
class Failure:
    """A user turn, numbered from 1, that gave no Result."""

    turn: int
    kind: FailureKind
    message: str


@dataclass(frozen=True, slots=True)
class Drift:
    """The server may have answered with another model than the one asked for."""

    asked: str
    answered: str | None = None  # None: the server does not list the model


@dataclass(frozen=True, slots=True)
class Signature:
    """Short digests. Scores mean the same if `gold` and `scoring` agree; `ontology` covers the prompt too."""

    ontology: str
    gold: str
    scoring: str  # readable: `identity+table+1f3a9c2e`

    def __str__(self) -> str:
        return f"ontology:{self.ontology}|gold:{self.gold}|scoring:{self.scoring}"


@dataclass(frozen=True, slots=True)
class TurnRun:
    """A turn, with what was sent for it and what came back."""

    speaker: Speaker
    text: str
    result: Result | None = None  # None for the assistant, and for a turn that failed or was not reached
    repairs: tuple[str, ...] = ()
    reply: str | None = None  # as it came
    reasoning: str | None = None
    seconds: float | None = None  # a reply from the cache keeps its first time
    usage: Usage | None = None
    prompt: PromptLines | None = None  # the request's last message
    changed: Mapping[str, Any] | None = None  # fields that differed from the run's request; null if left out
    name: str | None = None  # of whoever said a user turn
    failed_tries: tuple[FailedTry, ...] = ()  # before `reply`; `seconds` and `usage` cover them too
    waited: float | None = None  # seconds, for a server that then failed; no total counts them

    @property
    def by_user(self) -> bool:
        return self.speaker == "user"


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
    origin: str | None = None
    labelling: Labelling | None = None
    household: str | None = None  # as the fixture names it; see `Run.household_of`
    remembered: Gold | None = None
    whole_memory: Memory | None = None  # what the marks of `remembered` index; kept only if it is graded
    earlier: Snapshot | None = None  # the memory that it began from; kept only if the fixture has such a key
    answered_apart: bool = False  # it shares a memory, but its answers were given with no sight of that

    @property
    def user_turns(self) -> list[TurnRun]:
        return [turn for turn in self.turns if turn.by_user]

    @property
    def user_texts(self) -> list[str]:
        return [turn.text for turn in self.user_turns]

    @property
    def retried(self) -> int:
        """How many turns were asked for again."""
        return sum(bool(turn.failed_tries) for turn in self.turns)

    @property
    def marks(self) -> tuple[Mark, ...]:
        """Empty if it was not graded."""
        return self.grade.marks if self.grade else ()

    @property
    def has_gold(self) -> bool:
        return bool(self.gold or self.remembered)

    def memory_of(self, mark: Mark) -> Memory:
        """The memory that the mark's `fact_index` is into."""
        if self.whole_memory and mark.question == "remembered":
            return self.whole_memory
        return self.memory

    @property
    def complete(self) -> bool:
        """Whether every turn got an answer, good or bad."""
        return all(failure.kind == "reply" for failure in self.failures)

    @property
    def answered(self) -> bool:
        """False after an outage from its start."""
        return self.complete or any(turn.result for turn in self.turns)

    @property
    def faulty(self) -> bool:
        return bool(self.failures or (self.grade and not self.grade.perfect))

    @property
    def why_incomplete(self) -> str:
        absent = any(failure.kind == "absent" for failure in self.failures)
        return "the saved run lacks the answers" if absent else "the endpoint failed"

    def fixture(self, *, recorded: bool = False) -> Fixture:
        """The conversation as it was then. Only with `recorded` does it have its answers."""
        turns = tuple(
            Turn(turn.speaker, turn.text, turn.result if recorded else None, name=turn.name)
            for turn in self.turns
        )
        return Fixture(
            self.name,
            turns,
            self.gold,
            self.path,
            today=self.today,
            tags=self.tags,
            origin=self.origin,
            labelling=self.labelling,
            household=self.household,
            remembered=self.remembered,
            earlier=self.earlier,
        )


@dataclass(frozen=True, slots=True)
class Run:
    """One model's answers to a set of fixtures, and their grades."""

    model: str
    source: Source
    ontology: str  # `built-in`, or the file
    signature: Signature
    fixtures: tuple[FixtureRun, ...]  # a household's in their order; a fixture's repeats side by side
    scoring: Literal["identity", "classic"] = "identity"
    repeats: int = 1
    seconds: float = 0.0  # on the clock
    drift: Drift | None = None
    interrupted: bool = False
    warnings: tuple[str, ...] = ()
    households: tuple[Memory, ...] = ()  # as the first repeat left each; that of -together has no `household`
    together: bool = False  # the fixtures that name no household are one
    # The first release saved none of the rest.
    version: str | None = None  # of ftest
    rules: int = 1  # see `signature.RULES`
    graded_at: str = ""  # in UTC; it tells which of two runs has the newer gold
    settings: RequestSettings | None = None
    judge_kind: JudgeKind = "table"
    judge: RequestSettings | None = None  # of the model, if one judged
    request: Mapping[str, Any] | None = None  # all but its last message, which each turn holds
    ontology_content: Ontology | None = field(default=None, compare=False)
    file: str = field(default="", compare=False)  # that it was read from; not saved
    answers_from: str | None = None  # the saved run, with -from

    @property
    def shares_memory(self) -> bool:
        return self.together or any(fixture.household for fixture in self.fixtures)

    def household_of(self, fixture: FixtureRun) -> str | None:
        """Equal for fixtures that share a memory: empty under -together, None for one that is alone."""
        return household_key(fixture.household, self.together)

    def before(self, fixture: FixtureRun) -> list[FixtureRun]:
        """The passes that went into the same memory before this one."""
        household = self.household_of(fixture)
        if household is None:
            return []
        earlier = takewhile(lambda other: other is not fixture, self.fixtures)
        return [
            other
            for other in earlier
            if (self.household_of(other), other.repeat) == (household, fixture.repeat)
        ]

    @property
    def cut_short(self) -> bool:
        """Whether Ctrl-C or an outage left any turn unanswered."""
        return self.interrupted or not all(fixture.complete for fixture in self.fixtures)

    def memories(self) -> list[tuple[Memory, list[FixtureRun]]]:
        """The memory of each household and of each conversation that has none, with its fixtures.

        They are of the first repeat. A household that Ctrl-C stopped has none.
        """
        finished = {memory.household or "": memory for memory in self.households}
        members: dict[str, list[FixtureRun]] = {}
        memories = []
        for fixture in self.fixtures:
            if fixture.repeat > 1:
                continue
            household = self.household_of(fixture)
            if household is None:
                memories.append((fixture.memory, [fixture]))
            elif household in members:
                members[household].append(fixture)
            elif household in finished:
                members[household] = [fixture]
                memories.append((finished[household], members[household]))
        return memories


def household_key(household: str | None, together: bool) -> str | None:
    """The household that a fixture names. If it names none: empty with -together, and otherwise None."""
    return household or ("" if together else None)


def leading_up(conversations: Sequence[Fixture | FixtureRun], together: bool) -> set[int]:
    """The positions of those that come before one with gold in their household, and so need none."""
    graded_later: set[str] = set()
    positions = set()
    for position, conversation in reversed(list(enumerate(conversations))):
        household = household_key(conversation.household, together)
        if household in graded_later:
            positions.add(position)
        elif household is not None and conversation.has_gold:
            graded_later.add(household)
    return positions


class PromptWriter:
    """Keeps each message that was sent as edits of the one before.

    A message repeats the talk and the entities before it, so whole messages would grow with the square of
    the turns. Two old lines and a new one are `((0, 2), "the new line")`.
    """

    def __init__(self) -> None:
        self._before: list[str] = []

    def write(self, message: str | PromptLines) -> PromptLines:
        """A message that is given as edits of the one before stays as it is."""
        if not isinstance(message, str):
            self._before = _edited(self._before, message)
            return message
        lines, before = message.split("\n"), self._before
        first_at = {line: at for at, line in reversed(list(enumerate(before)))}
        edits: list[str | tuple[int, int]] = []
        at = 0
        while at < len(lines):
            if lines[at] not in first_at:
                edits.append(lines[at])
                at += 1
                continue
            start = end = first_at[lines[at]]
            while end < len(before) and at < len(lines) and lines[at] == before[end]:
                at, end = at + 1, end + 1
            edits.append((start, end))
        self._before = lines
        return tuple(edits)


class PromptReader:
    """Undoes a PromptWriter. Give it a run's fixtures in order, as one may go on from another."""

    def __init__(self) -> None:
        self._before: dict[tuple[int, str | None], list[str]] = {}  # by repeat and household

    def read(self, fixture: FixtureRun) -> list[str | None]:
        """The message of each user turn, if one was sent."""
        return [None if lines is None else "\n".join(lines) for lines in self._lines(fixture)]

    def detached(self, fixture: FixtureRun) -> list[str | PromptLines | None]:
        """The same for a PromptWriter, in little memory: the first message whole, and the rest as edits."""
        messages: list[str | PromptLines | None] = []
        begun = False
        for turn, lines in zip(fixture.user_turns, self._lines(fixture), strict=True):
            messages.append(turn.prompt if begun or lines is None else "\n".join(lines))
            begun = begun or lines is not None
        return messages

    def _lines(self, fixture: FixtureRun) -> Iterator[list[str] | None]:
        series = (fixture.repeat, fixture.household)
        for turn in fixture.user_turns:
            if turn.prompt is None:
                yield None
            else:
                self._before[series] = _edited(self._before.get(series, []), turn.prompt)
                yield self._before[series]


def _edited(before: Sequence[str], edits: PromptLines) -> list[str]:
    lines: list[str] = []
    for edit in edits:
        lines += [edit] if isinstance(edit, str) else before[edit[0] : edit[1]]
    return lines


def differences(usual: Mapping[str, Any], sent: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a request that are not the usual ones. One that was left out is None."""
    return {key: sent.get(key) for key in {**usual, **sent} if sent.get(key) != usual.get(key)}

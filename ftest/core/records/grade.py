"""The outcome of scoring one conversation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from ftest.core.records.memory import Place

QuestionName = Literal["statements", "placeholders", "immediate", "banked", "remembered"]
QUESTIONS: tuple[QuestionName, ...] = get_args(QuestionName)

ON_FACTS: tuple[QuestionName, ...] = ("statements", "remembered")
"""The questions that mark facts: those of one conversation, and those of its household's whole memory."""

Outcome = Literal[
    "found", "missed", "extra", "forbidden", "invented", "unscored", "ungrounded", "unsure", "note", "known",
    "unfit", "repeated", "undeclared",
]  # fmt: skip
FAULTS: tuple[Outcome, ...] = ("missed", "extra", "forbidden", "invented", "known", "unfit")
"""The outcomes that keep a fixture from being perfect."""

ALWAYS_SHOWN: tuple[Outcome, ...] = (*FAULTS, "repeated")
"""The outcomes that even the shortest report lists."""


ABSENT, WRONG_PERSON, WRONG_THING = "absent", "wrong person", "wrong thing"
WRONG_VALUE, WRONG_QUALIFIER, GUESS = "wrong value", "wrong qualifier", "a guess"
UNSURE_WHO = "maybe the same entity"
"""The `why` of a missed statement is one of these seven, so that misses can be totalled by it."""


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
class Doubt:
    """A question that the rules cannot answer: do these two wordings mean the same?"""

    kind: Literal["value", "qualifier", "entity"]
    about: str  # the predicate, the qualifier's key, or the gold entity's handle
    gold: str
    extracted: str


@dataclass(frozen=True, slots=True)
class Mark:
    """The verdict on one gold item, or on one extracted item that gold does not account for.

    If its question is `remembered`, `gold_index` is into the fixture's `remembered`, and `fact_index` into
    the household's whole memory.
    """

    question: QuestionName
    outcome: Outcome
    label: str  # `birthday=01-11`; a gap's topic; `placeholder`; an invented name
    who: str  # `the younger kid`
    why: str = ""  # one of a few fixed phrases: the particulars go in `detail`
    detail: str = ""  # `extracted 11-01`
    predicate: str | None = None
    gold_index: int | None = None  # into gold's statements, entities or followups: the same in every run
    fact_index: int | None = None  # into Memory.facts: what matched, nearly matched or is extra
    near: bool = False  # a miss that is found if each of its doubts is settled as the same
    doubts: tuple[Doubt, ...] = ()
    said_in: Place | None = None  # of a fault in `remembered`: the turn that said what is missed or stale
    changed_in: Place | None = None  # and the later one that should have changed what is stored
    turn: int | None = None  # where a follow-up of gold's was due, if that is known; where another was asked


class Tally(NamedTuple):
    """A count of marks. Totals, gates, reports and the saved run all read `TALLIES`."""

    key: str
    label: str
    counts: Callable[[Mark], bool]
    rare: bool = False  # a summary leaves it out while it is 0
    group: str = ""  # the object that holds it in a saved run
    peak: bool = False  # no count of marks: scoring gives it, and a run has the highest of its fixtures'


JUDGED = "judged"
"""The `why` of a statement that a model judge matched."""

LATE = "late"
"""The `why` of an immediate gap that was flagged after its turn."""

MOST_IN_A_TURN = "most_questions_in_a_turn"

TALLIES = (
    Tally("invented_names", "invented names", lambda mark: mark.outcome == "invented"),
    Tally("forbidden", "forbidden statements", lambda mark: mark.outcome == "forbidden"),
    Tally("near", "near misses", lambda mark: mark.near, rare=True),
    Tally("notes", "notes that gold does not list", lambda mark: mark.outcome == "note", rare=True),
    Tally("undeclared", "undeclared handles", lambda mark: mark.outcome == "undeclared", rare=True),
    Tally("ungrounded_spans", "spans not in their turn", lambda mark: mark.outcome == "ungrounded"),
    Tally("unsure", "unsure statements", lambda mark: mark.outcome == "unsure"),
    Tally("judged", "matched by the judge", lambda mark: mark.why == JUDGED, rare=True),
    Tally("unscored", "unscored", lambda mark: mark.outcome == "unscored", rare=True),
    Tally("late", "asked late", lambda mark: mark.why == LATE, group="asking"),
    Tally("known", "asked for what was said", lambda mark: mark.outcome == "known", group="asking"),
    Tally("unfit", "unfit questions", lambda mark: mark.outcome == "unfit", group="asking"),
    Tally("repeated", "repeated questions", lambda mark: mark.outcome == "repeated", group="asking"),
    Tally(MOST_IN_A_TURN, "most questions in a turn", lambda _: False, peak=True),
)


@dataclass(frozen=True, slots=True)
class Grade:
    statements: Count = Count()
    placeholders: Count = Count()
    immediate: Count = Count()
    banked: Count = Count()
    remembered: Count = Count()
    packed: Count = Count()  # the statements of turns that hold several
    tallies: Mapping[str, int] = field(default_factory=dict)  # one that was not measured is absent
    perfect: bool = False
    exact: bool = True  # false if the search for who is who ran out of budget
    marks: tuple[Mark, ...] = ()

    def count(self, question: QuestionName) -> Count:
        count: Count = getattr(self, question)
        return count


def questions_shown(counted: Callable[[QuestionName], object]) -> list[QuestionName]:
    """The questions that a report lists. `remembered` is left out unless something of it was `counted`."""
    return [question for question in QUESTIONS if question != "remembered" or counted(question)]

"""How a run is scored: the method, and the judge of free text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Literal

from ftest.core.errors import InputError
from ftest.core.identity.transcript import Transcript
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, SoFar
from ftest.core.records.grade import Grade
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.reply.read import answer_text
from ftest.core.request.settings import JudgeKind, RequestSettings
from ftest.core.scoring.classic import classic_grade
from ftest.core.scoring.score import REVIEW_BELOW, score
from ftest.core.scoring.statements.judge import VERDICT_SCHEMA, Judge, ValuePair, judge_messages, read_verdict
from ftest.core.values import Values

if TYPE_CHECKING:
    from ftest.adapters.model.client import ModelClient


@dataclass(frozen=True)
class Grading:
    """`grade` takes one conversation's answers to a Grade, by `score` or the classic way."""

    scoring: Literal["identity", "classic"] = "identity"
    judge: Judge | None = None  # asked about what the synonym table leaves unmatched
    judge_kind: JudgeKind = "table"
    review_below: float = REVIEW_BELOW
    judge_settings: RequestSettings | None = None  # of a model judge

    @property
    def judge_name(self) -> str:
        return f"llm({self.judge_settings.model})" if self.judge_settings else self.judge_kind

    @property
    def method(self) -> str:
        """As a run's signature names it: `identity+table`."""
        return "classic" if self.scoring == "classic" else f"identity+{self.judge_name}"

    def grade(
        self,
        fixture: Fixture,
        results: Sequence[Result],
        memory: Memory,
        ontology: Ontology,
        earlier_talk: Transcript | None = None,
        *,
        so_far: SoFar | None = None,
    ) -> Grade | None:
        """None with neither `gold` nor `remembered`. Raises EndpointError if a model judge fails.

        `so_far` is the household as this conversation leaves it. Without it, `memory` is the whole.
        """
        if self.scoring == "classic":
            return None if fixture.gold is None else classic_grade(fixture.gold, results)
        if not fixture.has_gold:
            return None
        return score(
            fixture,
            memory,
            ontology,
            judge=self.judge,
            exact=self.judge_kind == "exact",
            review_below=self.review_below,
            earlier_talk=earlier_talk,
            so_far=so_far,
        )

    def blanks(self, fixtures: Sequence[Fixture], ontology: Ontology) -> Iterator[tuple[Fixture, Grade]]:
        """Each fixture with gold, graded on no answer at all: that counts its gold, and asks no judge."""
        for fixture in fixtures:
            if grade := self.grade(fixture, (), Memory(fixture.name), ontology):
                yield fixture, grade

    def judge_pair(self, pair: ValuePair, ontology: Ontology) -> bool | None:
        """Whether two values mean the same, decided as in a run. None if the judge's reply is unreadable."""
        predicate = ontology.predicate(pair.predicate) or Predicate(pair.predicate)
        values = Values(ontology.region, exact=self.judge_kind == "exact")
        if values.satisfies(predicate, pair.extracted, pair.gold):
            return True
        if self.judge and predicate.value == "text":
            return self.judge([pair])[0]
        return False


def read_grading(
    scoring: str, judge_kind: JudgeKind = "table", review_below: float = REVIEW_BELOW
) -> Grading:
    """The grading that a user asks for. Raises InputError for an unknown `scoring`."""
    if scoring.lower() == "classic":
        return Grading("classic")  # it has no judge, and reads no confidence
    if scoring.lower() != "identity":
        raise InputError(f"-scoring is identity or classic, not {scoring!r}")
    return Grading(judge_kind=judge_kind, review_below=review_below)


def model_judge(client: "ModelClient") -> Judge:
    """A judge that asks the model about each pair once, so that one pair cannot get two verdicts."""
    verdicts: dict[ValuePair, bool | None] = {}
    asking: dict[ValuePair, Lock] = {}

    def verdict(pair: ValuePair) -> bool | None:
        with asking.setdefault(pair, Lock()):
            if pair not in verdicts:
                reply = client.complete(judge_messages(pair), VERDICT_SCHEMA)
                verdicts[pair] = read_verdict(answer_text(reply.body))
            return verdicts[pair]

    return lambda pairs: [verdict(pair) for pair in pairs]

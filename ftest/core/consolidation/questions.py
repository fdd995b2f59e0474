"""The follow-ups of a conversation: one question for each gap, and whether it has been answered."""

from collections.abc import Sequence
from typing import NamedTuple

from ftest.core.consolidation.answers import Gap, RunningAnswers, answered_by, entity_answers
from ftest.core.consolidation.entities import EntityTable
from ftest.core.consolidation.history import TurnStatements
from ftest.core.records.facts import Followup
from ftest.core.records.gaps import Gaps, split_gap
from ftest.core.records.memory import Answered, Ask, Fact, FlaggedGap
from ftest.core.records.ontology import Ontology
from ftest.core.values import Values


class _Asked(NamedTuple):
    gap: Gap
    topic: str  # as the ontology spells it
    reason: str | None
    conversation: str
    ask: Ask


class Questions:
    def __init__(self, table: EntityTable, ontology: Ontology) -> None:
        self._table, self._ontology = table, ontology
        self._answers = RunningAnswers(table, ontology)
        self._asked: list[_Asked] = []
        self._latest: dict[Gap, _Asked] = {}  # in the order first asked
        self._shown: set[Gap] = set()  # what the prompt gives as answered in earlier conversations
        self._values: dict[str, Values] = {}  # by conversation

    def __len__(self) -> int:
        return len(self._asked)

    def begin_next(self, *, shared_handles: bool) -> None:
        if not shared_handles:  # no prompt will show anything of the earlier conversations
            self._latest, self._shown = {}, set()
            return
        visible = [
            *self._latest,
            *((key, topic) for key in self._table.entities for topic in ("name", "relation")),
        ]
        self._shown = set(filter(self._answers.has, map(self._final, visible)))

    def add(self, told: TurnStatements, followups: Sequence[Followup]) -> list[str]:
        """Take in one turn. Returns a warning for each follow-up that had to be dropped."""
        self._answers.add(told)
        self._values[told.conversation] = told.values.told_in("")
        warnings = []
        for followup in followups:
            handle, topic = split_gap(followup.gap)
            about = self._table.find(handle)
            if about and topic:
                self._ask((about, topic), followup, told)
            else:
                cause = "is not HANDLE.TOPIC" if about else "is on an undeclared handle"
                warnings.append(f"dropped a follow-up: its gap {followup.gap!r} {cause}")
        return warnings

    def gaps(self, conversation: str) -> Gaps:
        """For the next prompt. What an earlier conversation left open is left out, to be asked again."""
        handles = self._table.handles() if self._latest else {}
        still_open, answered = [], []
        for gap, asked in {self._final(gap): asked for gap, asked in self._latest.items()}.items():
            if gap[0] not in handles:
                continue
            if self._answers.has(gap):
                answered.append(f"{handles[gap[0]]}.{asked.topic}")
            elif asked.conversation == conversation:
                still_open.append(f"{handles[gap[0]]}.{asked.topic}")
        return Gaps(tuple(still_open), tuple(answered))

    def settled(self, since: int, facts: Sequence[Fact]) -> tuple[FlaggedGap, ...]:
        """Leaving out the first `since` follow-ups, which are of earlier conversations."""
        by_gap: dict[Gap, list[_Asked]] = {}
        for asked in self._asked[since:]:
            by_gap.setdefault(self._final(asked.gap), []).append(asked)
        stated = {
            gap
            for fact in (facts if by_gap else ())
            if fact.current
            for gap in answered_by(fact.canonical, self._ontology, self._values[fact.conversation])
        }
        return tuple(self._question(gap, times, gap in stated) for gap, times in by_gap.items())

    def _ask(self, gap: Gap, followup: Followup, told: TurnStatements) -> None:
        answered: Answered | None = None
        if gap in self._shown and self._answers.has(gap):
            answered = "earlier"
        elif self._answers.has(gap, told.conversation):
            answered = "here"
        own = self._ontology.predicate(followup.gap.rpartition(".")[2])
        ask = Ask(told.turn, followup.gap, followup.priority, followup.question, answered)
        self._latest[gap] = _Asked(gap, own.name if own else gap[1], followup.reason, told.conversation, ask)
        self._asked.append(self._latest[gap])

    def _question(self, gap: Gap, times: Sequence[_Asked], stated: bool) -> FlaggedGap:
        """It keeps its first turn, and the words of its first asking at its highest priority."""
        first = times[0]
        worded = next((one for one in times if one.ask.priority == "immediate"), first)
        followup = Followup(
            f"{gap[0]}.{worded.topic}", worded.ask.priority, worded.reason, worded.ask.question
        )
        answered = stated or entity_answers(self._table.entities.get(gap[0]), gap[1], self._ontology)
        asks = tuple(one.ask for one in times)
        return FlaggedGap(followup, first.ask.turn, first.conversation, answered, asks)

    def _final(self, gap: Gap) -> Gap:
        return self._table.key(gap[0]), gap[1]

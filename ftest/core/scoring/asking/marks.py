"""The marks on follow-ups: were they asked, in time, and fit to be asked?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from ftest.core.consolidation.answers import Gap, kind_of
from ftest.core.consolidation.claims import RELATED_TO
from ftest.core.identity.names import name_words
from ftest.core.identity.words import quotes, words
from ftest.core.records.facts import USER, Entity, Followup, Priority
from ftest.core.records.fixture import Fixture
from ftest.core.records.gaps import split_gap, topic_of
from ftest.core.records.grade import ABSENT, LATE, Mark, Outcome
from ftest.core.records.memory import Ask
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.scoring.asking.question_words import (
    Sought,
    asks_anew,
    asks_for_something_else,
    asks_speakers_name,
    is_instruction,
    shown_code,
)
from ftest.core.scoring.asking.timeline import Timeline
from ftest.core.scoring.pairing.align import Pairing
from ftest.core.scoring.plurals import left_out
from ftest.core.scoring.sides import ExtractedSide
from ftest.core.scoring.statements.marks import NOT_IN_GOLD
from ftest.core.scoring.unforeseen import Unforeseen, unforeseen

_WRONG_PRIORITY = "wrong priority"


def followup_marks(pairing: Pairing, fixture: Fixture) -> list[Mark]:
    """A mark for each of gold's follow-ups; then the extra immediate ones; then each question's faults.

    A name that is due in turn 1 and asked for in turn 4 is missed, as late. If the user gave it in turn 3,
    it is missed as after the answer, and the question is also marked `known`.
    """
    if not pairing.sides.gold.gaps and not pairing.sides.extracted.gaps:
        return []
    asking = _Asking(pairing, Timeline(fixture, pairing.sides.ontology))
    return [*asking.gold_marks(), *asking.extras(), *asking.faults()]


def most_in_a_turn(extracted: ExtractedSide) -> int:
    """The most immediate questions that one turn asked."""
    turns: Counter[int] = Counter()
    for asks in _asks_by_gap(extracted).values():
        turns.update(ask.turn for ask in asks if ask.priority == "immediate")
    return max(turns.values(), default=0)


class _Asking:
    """A `gap` here is on a given handle, and a `gold_gap` on one of gold's."""

    def __init__(self, pairing: Pairing, timeline: Timeline) -> None:
        self._pairing, self._timeline = pairing, timeline
        self._gold, self._extracted = pairing.sides.gold, pairing.sides.extracted
        self._ontology = pairing.sides.ontology
        self._gold_handles = pairing.gold_handles | {USER: USER}
        self._asks = _asks_by_gap(self._extracted)

    def gold_marks(self) -> Iterator[Mark]:
        for (gold_handle, topic), priority in self._gold.gaps.items():
            if not self._is_required((gold_handle, topic)):
                continue
            why, detail = self._why_missed(gold_handle, topic, priority) or ("", "")
            who, position = self._gold.who(gold_handle), self._gold.gap_positions[gold_handle, topic]
            outcome: Outcome = "missed" if why else "found"
            due = self._due(gold_handle, topic)
            yield Mark(priority, outcome, topic, who, why, detail, gold_index=position, turn=due)

    def extras(self) -> Iterator[Mark]:
        for (handle, topic), priority in self._extracted.gaps.items():
            if priority != "immediate" or (handle, topic) in self._extracted.open_before:
                continue
            gold_gap = (self._pairing.gold_handles.get(handle, ""), topic)
            wanted = self._gold.gaps.get(gold_gap)
            if not self._is_required(gold_gap):
                continue
            who, first = self._extracted.who(handle), _first_immediate(self._asks.get((handle, topic), []))
            turn = first.turn if first else None
            if wanted == "banked":
                yield Mark(priority, "extra", topic, who, _WRONG_PRIORITY, "gold banks it", turn=turn)
            elif not wanted and not self._may_leave_out(handle, topic):
                yield Mark(priority, "extra", topic, who, NOT_IN_GOLD, turn=turn)

    def faults(self) -> Iterator[Mark]:
        for (handle, topic), asks in self._asks.items():
            first = _first_immediate(asks)
            for ask in asks:
                known = self._why_known(handle, topic, ask)
                faults: dict[Outcome, str | None] = {
                    "known": known,
                    "unfit": self._why_unfit(handle, topic, ask),
                }
                is_open = not known and not ask.answered
                if is_open and first and ask.priority == "immediate":
                    if (handle, topic) in self._extracted.open_before:
                        faults["repeated"] = "first asked in an earlier conversation"
                    elif ask.turn > first.turn:
                        faults["repeated"] = f"first asked in turn {first.turn}"
                for outcome, why in faults.items():
                    if why:
                        who = self._extracted.who(handle)
                        yield Mark(ask.priority, outcome, topic, who, why, _quoted(ask), turn=ask.turn)

    def _is_required(self, gold_gap: Gap) -> bool:
        """Whether gold is strict about it: to be asked as it says or, if it says nothing, not at all."""
        item = self._followup(gold_gap) or self._gold.entities.get(gold_gap[0])
        return item is None or self._gold.written.requires(item)

    def _may_leave_out(self, handle: str, topic: str) -> bool:
        if handle in self._unforeseen.handles or topic in self._unforeseen.predicates:
            return True
        return self._gold.written.partial or (topic == "name" and handle in self._plurals)

    def _why_missed(self, gold_handle: str, topic: str, priority: Priority) -> tuple[str, str] | None:
        """The `why` and `detail` of a miss; None if the follow-up is found."""
        handle = self._pairing.given_handles.get(gold_handle)
        if not handle:
            return ABSENT, self._pairing.why_unpaired(gold_handle)
        if not self._extracted.treats_as(priority, handle, topic):
            given = self._extracted.gaps.get((handle, topic))
            return (_WRONG_PRIORITY, f"extracted as {given}") if given else (ABSENT, "not asked")

        # It was treated rightly. Was that in time?
        first = _first_immediate(self._asks.get((handle, topic), []))
        if priority == "banked" or first is None or first.turn == 1 or first.answered == "earlier":
            return None
        if self._extracted.needs_no_asking(handle, topic):
            return None
        if self._why_known(handle, topic, first):
            return "after the answer", _quoted(first)
        due = self._due(gold_handle, topic)
        return (LATE, f"due in turn {due}, {_quoted(first)}") if due and first.turn > due else None

    def _due(self, gold_handle: str, topic: str) -> int | None:
        followup = self._gold.written.followups[self._gold.gap_positions[gold_handle, topic]]
        handle = self._pairing.given_handles.get(gold_handle, "")
        declared = self._extracted.memory.declared.get(handle)
        return self._timeline.due(followup, declared, self._told_of.get(handle))

    def _why_known(self, handle: str, topic: str, ask: Ask) -> str | None:
        """Why the answer was there already, if it was and the question wants no more than that."""
        why = self._why_answered(handle, topic, ask)
        if not why or (topic == "name" and self._wants_more_of_name(handle, ask)):
            return None
        first = self._asks[handle, topic][0]
        if ask.question and ask.question == first.question and not self._why_answered(handle, topic, first):
            return why  # in any language, these are the words that got the answer
        return why if asks_anew(ask.question or "", self._sought(handle, topic)) else None

    def _why_answered(self, handle: str, topic: str, ask: Ask) -> str | None:
        """Gold says what the user has said. What the model stored counts where gold is silent."""
        if ask.answered == "earlier":
            return "answered in an earlier conversation"
        gold_handle = self._gold_handles.get(handle)
        if gold_handle:
            told, followup = (
                self._timeline.answered((gold_handle, topic)),
                self._followup((gold_handle, topic)),
            )
            if followup and (told is None or told <= self._timeline.place(followup)):
                return None  # gold itself asks for more than was said
            if told and told <= ask.turn:
                return f"the user said it by turn {told}"
            if followup:
                return None
        if not ask.answered:
            return None
        if topic in ("name", "relation"):  # a model may make up either
            made_up = any(entity.handle == handle for entity in self._extracted.invented)
            if made_up or gold_handle in self._gold.profiles or handle in self._extracted.named_before:
                return None
        return "its answer is stored"

    def _wants_more_of_name(self, handle: str, ask: Ask) -> bool:
        """`What is Mrs Raghavan's name?` wants her first name, and the gap `full_name` wants both."""
        for entity in self._on_both_sides(handle):
            name = entity.name or ""
            is_title_and_surname = len(name_words(name)) == 1 and len(words(name)) > 1
            if is_title_and_surname and quotes(ask.question or "", name):
                return True
        return "full" in ask.gap.rpartition(".")[2].casefold()

    def _why_unfit(self, handle: str, topic: str, ask: Ask) -> str | None:
        if not ask.question:
            return None
        if code := shown_code(ask.question, ask.gap, self._extracted.entities, self._talk):
            return f"shows {code}"
        if is_instruction(ask.question):
            return "is no question"
        if topic == "name" and handle != USER:
            if asks_speakers_name(ask.question):
                return "asks for the speaker's name"
            if not self._ontology.is_person(self._extracted.entities[handle].type):
                return None  # a thing's name is asked in any words: "Where does she work?"
        if asks_for_something_else(ask.question, self._sought(handle, topic)):
            return f"does not ask for the {topic.replace('_', ' ')}"
        return None

    def _followup(self, gold_gap: Gap) -> Followup | None:
        position = self._gold.gap_positions.get(gold_gap)
        return None if position is None else self._gold.written.followups[position]

    def _sought(self, handle: str, topic: str) -> Sought:
        own_words: set[str] = set()
        for entity in self._on_both_sides(handle):
            own_words.update(*map(words, (entity.name or "", entity.mention, *entity.also)))
        return Sought(topic, _kinds_by_topic(self._ontology).get(topic), own_words)

    def _on_both_sides(self, handle: str) -> Iterator[Entity]:
        in_gold = self._gold.entities.get(self._gold_handles.get(handle, ""))
        return filter(None, (self._extracted.entities.get(handle), in_gold))

    @cached_property
    def _told_of(self) -> dict[str, int]:
        """The first turn in which the model stored a value for each handle.

        A tie may be to somebody who was only passed over, and what was taken back may be of somebody else.
        """
        turns: dict[str, int] = {}
        for fact in self._extracted.memory.facts:
            if fact.current and not fact.statement.object and fact.statement.predicate != RELATED_TO:
                turns.setdefault(fact.statement.subject, fact.turn)
        return turns

    @cached_property
    def _unforeseen(self) -> Unforeseen:
        return unforeseen(self._pairing)

    @cached_property
    def _plurals(self) -> set[str]:
        return left_out(self._pairing)

    @cached_property
    def _talk(self) -> str:
        return "\n".join(self._timeline.texts).casefold()


@lru_cache(maxsize=16)
def _kinds_by_topic(ontology: Ontology) -> Mapping[str, Predicate]:
    return {topic_of(predicate.name): kind_of(predicate) for predicate in ontology.predicates}


def _asks_by_gap(extracted: ExtractedSide) -> dict[Gap, list[Ask]]:
    """One for each turn that flagged the gap, at its highest priority, in order."""
    by_gap: defaultdict[Gap, dict[int, Ask]] = defaultdict(dict)
    for flagged in extracted.memory.questions:
        handle, topic = split_gap(flagged.followup.gap)
        by_turn = by_gap[handle if handle in extracted.profiles else USER, topic]
        for ask in sorted(flagged.asks, key=lambda ask: ask.priority != "immediate"):
            by_turn.setdefault(ask.turn, ask)
    return {gap: [by_turn[turn] for turn in sorted(by_turn)] for gap, by_turn in by_gap.items()}


def _first_immediate(asks: list[Ask]) -> Ask | None:
    return next((ask for ask in asks if ask.priority == "immediate"), None)


def _quoted(ask: Ask) -> str:
    return f'asked in turn {ask.turn}: "{ask.question}"' if ask.question else f"asked in turn {ask.turn}"

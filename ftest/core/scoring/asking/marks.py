"""The verdict on follow-ups, once it is known who is who: were they asked, in time, and fit to be asked?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from ftest.core.consolidation.answers import Gap, kind_of
from ftest.core.consolidation.claims import RELATED_TO
from ftest.core.identity.names import name_words
from ftest.core.identity.words import quotes, words
from ftest.core.records.facts import USER, Followup, Priority
from ftest.core.records.fixture import Fixture, Gold
from ftest.core.records.gaps import split_gap, topic_of
from ftest.core.records.grade import ABSENT, LATE, Mark, Outcome
from ftest.core.records.memory import Ask, Fact, Memory
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.scoring.asking.question_words import (
    asks_anew,
    asks_for_something_else,
    asks_speakers_name,
    is_instruction,
    shown_code,
)
from ftest.core.scoring.asking.timeline import Timeline
from ftest.core.scoring.pairing.align import not_paired
from ftest.core.scoring.sides import ExtractedSide, GoldSide


class FollowupMarks:
    def __init__(
        self,
        fixture: Fixture,
        memory: Memory,
        ontology: Ontology,
        gold: GoldSide,
        extracted: ExtractedSide,
        pairing: Mapping[str, str],
    ) -> None:
        self._ontology = ontology
        self._gold, self._extracted, self._pairing = gold, extracted, pairing
        self._labelled = fixture.gold or Gold()
        self._in_gold = {own: handle for handle, own in pairing.items()} | {USER: USER}
        self._timeline = Timeline(fixture, ontology)
        self._kinds = _kinds_by_topic(ontology)
        self._asks = _asks_by_gap(memory, extracted)
        self._declared = memory.declared
        self._told_of = {
            fact.statement.subject: fact.turn for fact in reversed(memory.facts) if _is_own_fact(fact)
        }

    def __iter__(self) -> Iterator[Mark]:
        for gap, priority in self._gold.gaps.items():
            outcome: Outcome = "missed" if (why := self._why_missed(gap, priority)) else "found"
            who, position = self._gold.who(gap[0]), self._gold.gap_positions[gap]
            yield Mark(priority, outcome, gap[1], who, *(why or ("", "")), gold_index=position)
        yield from self._extras()
        for gap, asks in self._asks.items():
            yield from self._faults(gap, asks)

    def most_in_a_turn(self) -> int:
        """Of immediate questions."""
        turns = Counter(
            ask.turn for asks in self._asks.values() for ask in asks if ask.priority == "immediate"
        )
        return max(turns.values(), default=0)

    def _why_missed(self, gap: Gap, priority: Priority) -> tuple[str, str] | None:
        handle, topic = gap
        own = self._pairing.get(handle)
        if not own:
            return not_paired(handle, self._gold, self._extracted, self._pairing)
        if not self._extracted.handles(own, topic, priority):
            given = self._extracted.gaps.get((own, topic))
            return ("wrong priority", f"extracted as {given}") if given else (ABSENT, "not asked")
        first = next((ask for ask in self._asks.get((own, topic), ()) if ask.priority == "immediate"), None)
        if priority == "banked" or first is None or first.turn == 1 or first.answered == "earlier":
            return None
        if topic == "name" and own in self._extracted.named_before:
            return None
        if self._known((own, topic), first):
            return "after the answer", _quoted(first)
        followup = self._wanted(gap)
        due = followup and self._timeline.due(followup, self._declared.get(own), self._told_of.get(own))
        return (LATE, f"due in turn {due}, {_quoted(first)}") if due and first.turn > due else None

    def _extras(self) -> Iterator[Mark]:
        wanted = {(self._pairing.get(handle), topic): how for (handle, topic), how in self._gold.gaps.items()}
        for gap, priority in self._extracted.gaps.items():
            in_gold = wanted.get(gap)
            if priority == "immediate" and (in_gold == "banked" or not (in_gold or self._labelled.partial)):
                why = ("wrong priority", "gold banks it") if in_gold else ("absent from gold", "")
                yield Mark("immediate", "extra", gap[1], self._extracted.who(gap[0]), *why)

    def _faults(self, gap: Gap, asks: list[Ask]) -> Iterator[Mark]:
        first = next((ask for ask in asks if ask.priority == "immediate"), None)
        for ask in asks:
            faults: dict[Outcome, str | None] = {
                "known": self._known(gap, ask),
                "unfit": self._unfit(gap, ask),
            }
            again = first and ask.priority == "immediate" and ask.turn > first.turn
            if first and again and not faults["known"] and not ask.answered:
                faults["repeated"] = f"first asked in turn {first.turn}"
            for outcome, why in faults.items():
                if why:
                    yield Mark(ask.priority, outcome, gap[1], self._extracted.who(gap[0]), why, _quoted(ask))

    def _known(self, gap: Gap, ask: Ask) -> str | None:
        """Why the answer was there already, if it was."""
        why = self._why_answered(gap, ask)
        if not why or (gap[1] == "name" and self._wants_more_of_name(gap[0], ask)):
            return None
        first = self._asks[gap][0]
        if ask.question and ask.question == first.question and not self._why_answered(gap, first):
            return why  # in any language, these are the words that got the answer
        kind = self._kinds.get(gap[1])
        single = gap[1] == "name" or bool(kind and kind.single)
        return why if asks_anew(ask.question, gap[1], kind, self._called(gap[0]), single=single) else None

    def _why_answered(self, gap: Gap, ask: Ask) -> str | None:
        """Gold says what the user has said. What the model stored counts where gold is silent."""
        own, topic = gap
        if ask.answered == "earlier":
            return "answered in an earlier conversation"
        handle = self._in_gold.get(own)
        told = self._timeline.answered((handle, topic)) if handle else None
        followup = self._wanted((handle, topic)) if handle else None
        if followup and (told is None or told <= self._timeline.place(followup)):
            return None  # gold itself asks for more than was said
        if told and told <= ask.turn:
            return f"the user said it by turn {told}"
        if followup or not ask.answered:
            return None
        if topic in ("name", "relation"):  # a model may make up either
            in_gold = handle in self._gold.profiles
            made_up = any(entity.handle == own for entity in self._extracted.invented)
            if in_gold or made_up or own in self._extracted.named_before:
                return None
        return "its answer is stored"

    def _wants_more_of_name(self, own: str, ask: Ask) -> bool:
        """`What is Mrs Raghavan's name?` wants her first name, and the gap `full_name` wants both."""
        handle = self._in_gold.get(own, "")
        entities = (self._extracted.entities.get(own), self._gold.entities.get(handle))
        names = [entity.name for entity in entities if entity and entity.name]
        titled = any(
            len(name_words(name)) == 1 < len(words(name)) and quotes(ask.question or "", name)
            for name in names
        )
        return titled or "full" in ask.gap.rpartition(".")[2].casefold()

    def _unfit(self, gap: Gap, ask: Ask) -> str | None:
        if not ask.question:
            return None
        if code := shown_code(ask.question, ask.gap, self._extracted.entities, self._talk):
            return f"shows {code}"
        if is_instruction(ask.question):
            return "is no question"
        own, topic = gap
        if topic == "name" and own != USER and asks_speakers_name(ask.question):
            return "asks for the speaker's name"
        if (
            topic == "name"
            and own != USER
            and not self._ontology.is_person(self._extracted.entities[own].type)
        ):
            return None  # a thing's name is asked in any words: "Where does she work?"
        if asks_for_something_else(ask.question, topic, self._kinds.get(topic), self._called(own)):
            return f"does not ask for the {topic.replace('_', ' ')}"
        return None

    def _wanted(self, gap: Gap) -> Followup | None:
        position = self._gold.gap_positions.get(gap)
        return None if position is None else self._labelled.followups[position]

    def _called(self, own: str) -> list[str]:
        entities = (self._extracted.entities.get(own), self._gold.entities.get(self._in_gold.get(own, "")))
        return [text for one in entities if one for text in (one.name, one.mention, *one.also) if text]

    @cached_property
    def _talk(self) -> str:
        return "\n".join(self._timeline.texts).casefold()


@lru_cache(maxsize=16)
def _kinds_by_topic(ontology: Ontology) -> Mapping[str, Predicate]:
    return {topic_of(one.name): kind_of(one) for one in ontology.predicates}


def _asks_by_gap(memory: Memory, extracted: ExtractedSide) -> dict[Gap, list[Ask]]:
    """One for each turn, at its highest priority."""
    by_gap: defaultdict[Gap, dict[int, Ask]] = defaultdict(dict)
    for question in memory.questions:
        handle, topic = split_gap(question.followup.gap)
        by_turn = by_gap[handle if handle in extracted.profiles else USER, topic]
        for ask in sorted(question.asks, key=lambda ask: ask.priority != "immediate"):
            by_turn.setdefault(ask.turn, ask)
    return {gap: [by_turn[turn] for turn in sorted(by_turn)] for gap, by_turn in by_gap.items()}


def _is_own_fact(fact: Fact) -> bool:
    """A tie may be to somebody who was only passed over, and what was taken back may be of somebody else."""
    return fact.current and not fact.statement.object and fact.statement.predicate != RELATED_TO


def _quoted(ask: Ask) -> str:
    return f'asked in turn {ask.turn}: "{ask.question}"' if ask.question else f"asked in turn {ask.turn}"

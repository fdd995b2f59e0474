"""The words of the talk that each row of a grade stands for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ftest.core.identity.names import described
from ftest.core.identity.words import quotes
from ftest.core.records.facts import USER, Entity, Statement
from ftest.core.records.fixture import Gold
from ftest.core.records.gaps import split_gap
from ftest.core.records.grade import Mark
from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun
from ftest.report.html.rows import STORED, fact_outcomes, fact_words, in_gold, names_in, urgency
from ftest.report.html.spans import Passage, Quotation, Talk

_Item = TypeVar("_Item")


class Highlight(NamedTuple):
    """Words of the talk that a row, or a fact with no row, stands for."""

    row: str
    outcome: str  # empty if these words only bring up the person: they are marked while the row is chosen
    place: Passage
    claim: tuple[str, ...] = ()  # of a fact that has no row


def highlights(fixture: FixtureRun, rows: dict[str, Mark]) -> list[Highlight]:
    """All that can be located, the most urgent first."""
    everybody = (*(fixture.gold or Gold()).entities, *fixture.memory.entities)
    talk = Talk(fixture.user_texts, (entity.mention for entity in everybody))
    quoted = list(_quoted(fixture, rows))
    located = talk.place([quotation for _, _, quotation, _ in quoted])
    found = []
    for (row, outcome, quotation, claim), place in zip(quoted, located, strict=True):
        if place:
            found.append(Highlight(row, outcome, place, claim))
        elif mention := talk.first_mention(quotation):
            found.append(Highlight(row, "", mention, claim))
    return sorted(found, key=lambda highlight: (not highlight.outcome, urgency(highlight.outcome)))


def _quoted(
    fixture: FixtureRun, rows: dict[str, Mark]
) -> Iterator[tuple[str, str, Quotation, tuple[str, ...]]]:
    """Each Highlight's fields, with what to look for instead of its place."""
    memory, gold, outcomes = fixture.memory, fixture.gold or Gold(), fact_outcomes(fixture)
    for key, mark in rows.items():
        if mark.question == "remembered":
            continue  # its words are mostly in other conversations, which its row names
        if mark.question != "statements":
            yield key, "", _of_person(mark, gold, memory), ()
        elif mark.fact_index is None or mark.outcome == "missed":
            yield key, mark.outcome, _of_gold(mark, gold, memory), ()
        else:
            quotation = _of_fact(mark.fact_index, memory, _gold_statement(mark, gold))
            yield key, outcomes[mark.fact_index], quotation, ()
    names = names_in(memory)
    for index, fact in enumerate(memory.facts):
        if outcomes[index] == STORED:
            yield f"fact{index}", STORED, _of_fact(index, memory), fact_words(fact.statement, names)


def _of_fact(index: int, memory: Memory, gold: Statement | None = None) -> Quotation:
    """A model need not quote; gold's span then says where a found fact was said."""
    fact = memory.facts[index]
    statement = fact.statement
    wordings = [statement.source_span, gold.source_span if gold else None, statement.value]
    wordings += [entity.mention for entity in memory.entities if entity.handle == statement.object != USER]
    ends = _ends(statement, memory.entities)
    mentions = _own_wordings(ends, memory.entities)
    return Quotation(tuple(wordings), _called(ends), fact.turn, fact=index, mentions=mentions)


def _of_gold(mark: Mark, gold: Gold, memory: Memory) -> Quotation:
    statement = _gold_statement(mark, gold)
    if statement is None:
        return Quotation(())
    wordings = (statement.source_span, statement.value)
    ends = _ends(statement, gold.entities)
    people, mentions = _called(ends), _own_wordings(ends, gold.entities)
    if mark.fact_index is None:
        return Quotation(wordings, people, mentions=mentions)
    nearest = memory.facts[mark.fact_index]
    wordings_too = (*wordings, nearest.statement.source_span, nearest.statement.value)
    return Quotation(
        wordings_too, people, nearest.turn, elsewhere=True, fact=mark.fact_index, mentions=mentions
    )


def _gold_statement(mark: Mark, gold: Gold) -> Statement | None:
    return _gold_item(mark, gold.statements) if in_gold(mark) else None


def _gold_item(mark: Mark, items: Sequence[_Item]) -> _Item | None:
    """The item that a mark points at, if the saved gold has it."""
    index = mark.gold_index
    return items[index] if index is not None and 0 <= index < len(items) else None


def _of_person(mark: Mark, gold: Gold, memory: Memory) -> Quotation:
    """For a placeholder or a follow-up: the person's mention, in the mark's own turn if it has one."""
    person = _person(mark, gold, memory)
    mentions = _own_wordings(person, gold.entities if in_gold(mark) else memory.entities)
    if in_gold(mark) and mark.label == "name":  # where the name is given, it is too late to ask for it
        for name in filter(None, (entity.name for entity in person)):
            mentions = tuple(mention for mention in mentions if not quotes(mention, name))
    return Quotation((), turn=mark.turn, mentions=mentions)


def _person(mark: Mark, gold: Gold, memory: Memory) -> list[Entity]:
    """Whom a placeholder or a follow-up is about."""
    if not in_gold(mark):
        fitting = []
        for entity in memory.entities:
            if mark.who in (entity.mention, described(entity), f"{described(entity)} [{entity.handle}]"):
                fitting.append(entity)
        return fitting if len(fitting) == 1 else []
    if mark.question == "placeholders":
        placeholder = _gold_item(mark, gold.entities)
        return [placeholder] if placeholder else []
    followup = _gold_item(mark, gold.followups)
    return [entity for entity in gold.entities if followup and entity.handle == split_gap(followup.gap)[0]]


def _ends(statement: Statement, entities: Iterable[Entity]) -> list[Entity]:
    """Its subject and its object, unless that is the speaker."""
    handles = {statement.subject, statement.object} - {USER}
    return [entity for entity in entities if entity.handle in handles]


def _called(entities: Iterable[Entity]) -> tuple[str, ...]:
    """What the talk may call them. A mention's last word too: `my sister` may have been `his sister`."""
    wordings: list[str | None] = []
    for entity in entities:
        wordings += [entity.mention, entity.name, *entity.also, entity.mention.rpartition(" ")[2]]
    return tuple(dict.fromkeys(filter(None, wordings)))


def _own_wordings(entities: Iterable[Entity], everybody: Iterable[Entity]) -> tuple[str, ...]:
    """Their whole names and descriptions, but for those that somebody else has too."""

    def wordings(entity: Entity) -> set[str]:
        return {wording.casefold() for wording in (entity.mention, entity.name, *entity.also) if wording}

    bearers = Counter(wording for entity in everybody for wording in wordings(entity))
    return tuple(wording for entity in entities for wording in wordings(entity) if bearers[wording] == 1)

"""Which words of a conversation each row, and each fact without a row, stands for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ftest.core.records.facts import USER, Entity, Statement
from ftest.core.records.fixture import Gold
from ftest.core.records.gaps import split_gap
from ftest.core.records.grade import Mark
from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun
from ftest.report.html.rows import STORED, Rows, claim, in_gold, names_in, urgency
from ftest.report.html.spans import Place, Quotation, Talk


class Span(NamedTuple):
    row: str
    outcome: str  # empty if these words only bring up the person: they are marked while the row is chosen
    place: Place
    claim: tuple[str, ...] = ()  # of a fact that has no row


def spans(fixture: FixtureRun, rows: Rows) -> list[Span]:
    """The most urgent first."""
    talk = Talk(fixture.user_texts)
    quoted = list(_quoted(fixture, rows))
    places = talk.place([quotation for _, _, quotation, _ in quoted])
    found = [
        Span(row, outcome if exact else "", place, said)
        for (row, outcome, quotation, said), exact in zip(quoted, places, strict=True)
        if (place := exact or talk.first_mention(quotation))
    ]
    return sorted(found, key=lambda span: (not span.outcome, urgency(span.outcome)))


def _quoted(fixture: FixtureRun, rows: Rows) -> Iterator[tuple[str, str, Quotation, tuple[str, ...]]]:
    memory, gold = fixture.memory, fixture.gold or Gold()
    for key, mark in rows.marks.items():
        if mark.question != "statements":
            yield key, "", Quotation((), _called(_person(mark, gold, memory))), ()
        elif mark.fact_index is None or mark.outcome == "missed":
            yield key, mark.outcome, _of_gold(mark, gold, memory), ()
        else:
            quotation = _of_fact(mark.fact_index, memory, _gold_statement(mark, gold))
            yield key, rows.outcome(mark.fact_index), quotation, ()
    names = names_in(memory)
    for index, fact in enumerate(memory.facts):
        if rows.outcome(index) == STORED:
            yield f"fact{index}", STORED, _of_fact(index, memory), claim(fact.statement, names)


def _of_fact(index: int, memory: Memory, gold: Statement | None = None) -> Quotation:
    """A model need not quote; gold's span then says where a found fact was said."""
    fact = memory.facts[index]
    objects = (one.mention for one in memory.entities if one.handle == fact.statement.object != USER)
    wordings = (
        fact.statement.source_span,
        gold.source_span if gold else None,
        fact.statement.value,
        *objects,
    )
    return Quotation(wordings, _called(_ends(fact.statement, memory.entities)), fact.turn, fact=index)


def _of_gold(mark: Mark, gold: Gold, memory: Memory) -> Quotation:
    statement = _gold_statement(mark, gold)
    if statement is None:
        return Quotation(())
    wordings = (statement.source_span, statement.value)
    people = _called(_ends(statement, gold.entities))
    if mark.fact_index is None:
        return Quotation(wordings, people)
    nearest = memory.facts[mark.fact_index]
    wordings_too = (*wordings, nearest.statement.source_span, nearest.statement.value)
    return Quotation(wordings_too, people, nearest.turn, elsewhere=True, fact=mark.fact_index)


def _gold_statement(mark: Mark, gold: Gold) -> Statement | None:
    known = in_gold(mark) and mark.gold_index in range(len(gold.statements))
    return gold.statements[mark.gold_index or 0] if known else None


def _person(mark: Mark, gold: Gold, memory: Memory) -> list[Entity]:
    """Whom a placeholder or a follow-up is about."""
    if not in_gold(mark):
        described = (one for one in memory.entities if one.mention and one.mention in mark.who)
        return sorted(described, key=lambda one: -len(one.mention))[:1] or [
            one for one in memory.entities if one.label == mark.who
        ]
    if mark.question == "placeholders":
        return [one for at, one in enumerate(gold.entities) if at == mark.gold_index]
    handles = [split_gap(one.gap)[0] for at, one in enumerate(gold.followups) if at == mark.gold_index]
    return [one for one in gold.entities if one.handle in handles]


def _ends(statement: Statement, entities: Iterable[Entity]) -> list[Entity]:
    handles = {statement.subject, statement.object} - {USER}
    return [one for one in entities if one.handle in handles]


def _called(entities: Iterable[Entity]) -> tuple[str, ...]:
    """A mention's last word too, since `my sister` may have been `his sister` or `little sister`."""
    wordings = (
        wording
        for one in entities
        for wording in (one.mention, one.name, *one.also, one.mention.rpartition(" ")[2])
    )
    return tuple(dict.fromkeys(filter(None, wordings)))

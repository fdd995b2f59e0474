"""Known ways to be wrong, applied to a right answer. They are what `ftest audit` tries on a gate."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from ftest.core.consolidation.answers import DAY_KINDS
from ftest.core.identity.mention import is_speaker
from ftest.core.records.facts import USER, Entity, Result, Statement, as_kind
from ftest.core.records.fixture import ANYONE, Fixture
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.scoring.asking.timeline import Timeline
from ftest.core.values import DAY, Values

Damage = Callable[[Result, Fixture, Ontology], Result]
"""Takes the whole right answer, in which each follow-up has its `turn`."""

_STRANGER = Entity("stranger", "Person", "my lamplighter")


def wrong_person(right: Result, _fixture: Fixture, _ontology: Ontology) -> Result:
    """Each subject's facts go to the next subject; a lone subject's go to a stranger."""
    subjects = list(dict.fromkeys(statement.subject for statement in right.statements))
    takers = [*subjects[1:], subjects[0]] if len(subjects) > 1 else [_STRANGER.handle]
    taker = dict(zip(subjects, takers, strict=False))
    moved = tuple(replace(statement, subject=taker[statement.subject]) for statement in right.statements)
    return replace(right, entities=(*right.entities, _STRANGER), statements=moved)


def dropped_fact(right: Result, _fixture: Fixture, _ontology: Ontology) -> Result:
    """The last statement that no entity's `name` or `rel` would stand in for."""
    told = [stated for stated in right.statements if not stated.retracted]
    droppable = [stated for stated in told if stated.predicate != "name" and not stated.object] or told
    if not droppable:
        return right
    return replace(right, statements=tuple(kept for kept in right.statements if kept is not droppable[-1]))


def change_not_taken_in(right: Result, fixture: Fixture, ontology: Ontology) -> Result:
    """What is forbidden stays in the memory. Where there is room for one value, the new one is not stored."""
    stale = [stated for stated in right.statements if stated.retracted]
    statements = [stated for stated in right.statements if not stated.retracted]
    retold = []
    if fixture.remembered and fixture.gold and not stale:  # no earlier conversation has stored it
        for ban in fixture.gold.forbidden:
            if ban.subject != ANYONE and (ban.value or ban.object):
                retold.append(as_kind(Statement, ban))
    held = {(old.subject, old.predicate) for old in stale + retold if ontology.predicate_of(old).single}
    kept = [stated for stated in statements if (stated.subject, stated.predicate) not in held]
    return replace(right, statements=(*retold, *kept))


def shifted_date(right: Result, fixture: Fixture, ontology: Ontology) -> Result:
    """Every date, a day later."""
    values = Values(ontology.region, fixture.today)

    def later(kind: Predicate, text: str | None) -> str | None:
        return _next_day(values.read(kind, text or "")) or text

    statements = []
    for stated in right.statements:
        predicate = ontology.predicate_of(stated)
        value = (
            later(predicate, stated.value)
            if predicate.value in DAY_KINDS or predicate.plain
            else stated.value
        )
        first, last = later(DAY, stated.valid_from), later(DAY, stated.valid_until)
        statements.append(replace(stated, value=value, valid_from=first, valid_until=last))
    return replace(right, statements=tuple(statements))


def invented_name(right: Result, _fixture: Fixture, ontology: Ontology) -> Result:
    entities = list(right.entities)
    for position, entity in enumerate(entities):
        speaks = entity.handle == USER or is_speaker(entity.mention)
        if ontology.is_person(entity.type) and not entity.name and not speaks:
            entities[position] = replace(entity, name=f"Quillon{position}")
    return replace(right, entities=tuple(entities))


def everything_immediate(right: Result, _fixture: Fixture, _ontology: Ontology) -> Result:
    followups = tuple(replace(followup, priority="immediate") for followup in right.followups)
    return replace(right, followups=followups)


def nothing_asked(right: Result, _fixture: Fixture, _ontology: Ontology) -> Result:
    return replace(right, followups=())


def asked_late(right: Result, fixture: Fixture, ontology: Ontology) -> Result:
    """Each immediate gap a turn later, where it is still unanswered then."""
    timeline, followups = Timeline(fixture, ontology), []
    for followup in right.followups:
        turn = (followup.turn or 1) + 1
        closes = timeline.answered(split_gap(followup.gap)) or len(timeline.texts) + 1
        can_be_late = followup.priority == "immediate" and turn < closes
        followups.append(replace(followup, turn=turn) if can_be_late else followup)
    return replace(right, followups=tuple(followups))


def asked_after_the_answer(right: Result, fixture: Fixture, ontology: Ontology) -> Result:
    """Each gap that the user goes on to answer, in the turn of that answer."""
    timeline, followups = Timeline(fixture, ontology), []
    for followup in right.followups:
        answered = timeline.answered(split_gap(followup.gap))
        followups.append(replace(followup, turn=max(followup.turn or 1, answered or 1)))
    return replace(right, followups=tuple(followups))


def _next_day(canonical: str | None) -> str | None:
    if not canonical:
        return None
    canonical, mark, time = canonical.partition("T")
    try:
        # A leap year, so that 02-29 has a next day.
        day = date.fromisoformat(canonical if len(canonical) > 5 else f"2000-{canonical}") + timedelta(days=1)
    except (ValueError, OverflowError):
        return None
    return day.isoformat()[-len(canonical) :] + mark + time


DAMAGES: dict[str, tuple[Damage, str]] = {
    "facts on the wrong person": (wrong_person, "declared entities with statements"),
    "a dropped fact": (dropped_fact, "statements"),
    "a shifted date": (shifted_date, "statements with a date"),
    "a change is not taken in": (change_not_taken_in, "a household that forbids what once held"),
    "an invented name": (invented_name, "unnamed people"),
    "everything immediate": (everything_immediate, "banked follow-ups"),
    "nothing asked": (nothing_asked, "immediate follow-ups"),
    "asked late": (asked_late, "an immediate follow-up that the next turn leaves open"),
    "asked after the answer": (asked_after_the_answer, "a follow-up that a later turn answers"),
}
"""By name, with what gold needs in order to test it."""

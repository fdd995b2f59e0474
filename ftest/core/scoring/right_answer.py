"""The answer that gold wants, whole or turn by turn; and where gold would mark that answer down."""

from collections.abc import Iterator
from dataclasses import replace

from ftest.core.consolidation.consolidator import remember
from ftest.core.identity.mention import read_mention
from ftest.core.identity.phrase import term_for
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity, Followup, Result, Statement, as_kind
from ftest.core.records.fixture import ANYONE, Fixture, Gold
from ftest.core.records.gaps import split_gap
from ftest.core.records.grade import FAULTS
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.asking.timeline import Timeline
from ftest.core.scoring.score import score
from ftest.core.scoring.statements.marks import turn_of
from ftest.core.values import QUALIFIER_KINDS, Values

_PLAINLY_THINGS = ("place", "organization", "group", "event", "activity")


def as_result(gold: Gold, entity_type: str) -> Result:
    """All of gold as one Result. If it declares no entities, each handle gets one of this type."""
    statements, handles = [], []
    for statement in gold.statements:
        subject = USER if statement.subject == ANYONE else statement.subject
        statements.append(as_kind(Statement, statement, subject=subject))
        handles += [subject, statement.object]
    handles += [split_gap(followup.gap)[0] for followup in gold.followups]
    others = [handle for handle in dict.fromkeys(handles) if handle and handle != USER]
    entities = gold.entities or tuple(Entity(handle, entity_type, "someone") for handle in others)
    return Result(entities, tuple(statements), gold.followups)


def right_answer(fixture: Fixture, ontology: Ontology) -> Result:
    """That Result, with the `turn` of each follow-up filled in so that it is asked in time."""
    whole, timeline = as_result(fixture.gold or Gold(), ontology.entity_types[0]), Timeline(fixture, ontology)
    followups = []
    for followup in whole.followups:
        # It must be in time by its own showing too: `as_turns` declares everybody in the first turn.
        handle, usual = split_gap(followup.gap)[0], timeline.place(followup)
        turns = (turn_of(told, timeline.texts) for told in whole.statements if told.subject == handle)
        told_of = min((turn + 1 for turn in turns if turn is not None), default=None)
        due = timeline.due(followup, declared=1, told_of=told_of)
        followups.append(replace(followup, turn=min(usual, due or usual)))
    return replace(whole, followups=tuple(followups))


def as_turns(whole: Result, fixture: Fixture) -> list[Result]:
    """Each statement in the turn that says it, withdrawals in the first, and each follow-up in its `turn`.

    Entities are all declared in the first turn, so that the handles in a graph's keys stay gold's.
    """
    texts = fixture.user_texts
    statements: list[list[Statement]] = [[] for _ in texts]
    followups: list[list[Followup]] = [[] for _ in texts]
    for statement in whole.statements:
        turn = 0 if statement.retracted else turn_of(statement, texts)
        statements[-1 if turn is None else turn].append(statement)
    for followup in whole.followups:
        followups[(followup.turn or 1) - 1].append(replace(followup, turn=None))
    return [
        Result(() if turn else whole.entities, tuple(statements[turn]), tuple(followups[turn]))
        for turn in range(len(texts))
    ]


def gold_warnings(fixture: Fixture, ontology: Ontology) -> Iterator[str]:
    """What is legal in a fixture's gold, but would mark a right answer down: a date that reads as none."""
    if fixture.gold:
        yield from _warnings(fixture.gold, replace(fixture, remembered=None), ontology)
    if fixture.remembered:
        for warning in _warnings(fixture.remembered, replace(fixture, gold=None), ontology):
            yield f"remembered: {warning}"


def _warnings(gold: Gold, fixture: Fixture, ontology: Ontology) -> Iterator[str]:
    """`fixture` has no gold but this."""
    values = Values(ontology.region, fixture.today)
    for statement in gold.statements:
        own = ontology.predicate_of(statement)
        if statement.object and own.value not in ("text", "entity"):
            yield f"{statement.predicate} takes a {own.value}, so no model will give it an object"
        typed = [(own, statement.value)]
        typed += [(kind, getattr(statement, key)) for key, kind in QUALIFIER_KINDS.items()]
        for predicate, text in typed:
            if text and predicate.value not in ("text", "entity") and not values.understands(predicate, text):
                cause = f"{text!r} does not read as a {predicate.value}"
                yield f"{statement.predicate}: {cause}, so only those words will match"
    for entity in gold.entities:
        if not ontology.is_person(entity.type) and _describes_a_person(entity):
            cause = f"{entity.mention!r} seems to be a person, but {entity.type} is not a type of people"
            yield f'{entity.handle}: {cause}; if it should be, list it in the ontology\'s "people"'
    answer = as_result(gold, ontology.entity_types[0])
    talk = "\n".join(fixture.user_texts)
    memory = remember([answer], ontology, today=fixture.today, texts=[talk])
    for mark in score(fixture, memory, ontology).marks:
        # The names in `remembered` may have been said in any earlier conversation.
        if mark.outcome in FAULTS and (fixture.gold or mark.question == "remembered"):
            yield f"gold fails against itself: {mark.outcome} {mark.label} of {mark.who} ({mark.why})"


def _describes_a_person(entity: Entity) -> bool:
    """`The vet` may be a place and `physio` an activity, but `my aunt` is neither."""
    said = read_mention(entity.mention, words(entity.name or ""))
    spoken = [word for word in words(entity.mention) if word not in words(entity.name or "")]
    if not said.familiar or not spoken or not term_for(spoken[-1]):
        return False
    return said.routes[0].steps[-1].is_kin or entity.type.casefold() not in _PLAINLY_THINGS

"""Gold is for a whole conversation; this places it in the turns."""

from collections.abc import Sequence
from dataclasses import replace

from ftest.core.identity.words import quotes
from ftest.core.records.facts import USER, Entity, Followup, Result, Statement, as_kind
from ftest.core.records.fixture import ANYONE, Fixture, Gold
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.timeline import Timeline


def turn_of(statement: Statement, texts: Sequence[str]) -> int | None:
    """The position of the first user turn that holds its source span, or else its value."""
    if len(texts) == 1:
        return 0
    clues = filter(None, (statement.source_span, statement.value))
    return next((turn for clue in clues for turn, text in enumerate(texts) if quotes(text, clue)), None)


def as_result(gold: Gold, entity_type: str) -> Result:
    """The answer that gold wants. Undeclared handles get an entity of this type."""
    statements = [
        as_kind(Statement, one, subject=USER if one.subject == ANYONE else one.subject)
        for one in gold.statements
    ]
    used = [end for one in statements for end in (one.subject, one.object) if end and end != USER]
    used += [handle for handle, _ in (split_gap(one.gap) for one in gold.followups) if handle != USER]
    entities = gold.entities or tuple(
        Entity(handle, entity_type, "someone") for handle in dict.fromkeys(used)
    )
    return Result(entities, tuple(statements), gold.followups)


def right_answer(fixture: Fixture, ontology: Ontology) -> Result:
    """That answer, with the `turn` of each follow-up filled in."""
    whole, timeline = as_result(fixture.gold or Gold(), ontology.entity_types[0]), Timeline(fixture, ontology)

    def place(followup: Followup) -> int:
        """In time also by its own showing: `as_turns` declares everybody in the first turn."""
        handle, usual = split_gap(followup.gap)[0], timeline.place(followup)
        turns = (turn_of(one, timeline.texts) for one in whole.statements if one.subject == handle)
        told_of = min((turn + 1 for turn in turns if turn is not None), default=None)
        return min(usual, timeline.due(followup, 1, told_of) or usual)

    return replace(whole, followups=tuple(replace(one, turn=place(one)) for one in whole.followups))


def as_turns(whole: Result, fixture: Fixture) -> list[Result]:
    """Each statement in the turn that says it, and each follow-up in its `turn`.

    Entities are all declared in the first turn, so that the handles in a graph's keys stay gold's.
    """
    texts = fixture.user_texts
    statements: list[list[Statement]] = [[] for _ in texts]
    followups: list[list[Followup]] = [[] for _ in texts]
    for statement in whole.statements:
        turn = turn_of(statement, texts)
        statements[-1 if turn is None else turn].append(statement)
    for followup in whole.followups:
        followups[(followup.turn or 1) - 1].append(replace(followup, turn=None))
    return [
        Result(() if turn else whole.entities, tuple(statements[turn]), tuple(followups[turn]))
        for turn in range(len(texts))
    ]

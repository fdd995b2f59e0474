"""Gold is for a whole conversation; this places it in the turns."""

from collections.abc import Sequence

from ftest.core.identity.words import quotes
from ftest.core.records.facts import USER, Entity, Result, Statement, as_kind
from ftest.core.records.fixture import ANYONE, Gold
from ftest.core.records.gaps import split_gap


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


def as_turns(gold: Gold, entity_type: str, texts: Sequence[str]) -> list[Result]:
    """That answer, with each statement in the turn that says it."""
    whole = as_result(gold, entity_type)
    turns: list[list[Statement]] = [[] for _ in texts]
    for statement in whole.statements:
        turn = turn_of(statement, texts)
        turns[-1 if turn is None else turn].append(statement)
    first = Result(whole.entities, tuple(turns[0]), whole.followups)
    return [first, *(Result(statements=tuple(statements)) for statements in turns[1:])]

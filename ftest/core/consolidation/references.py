"""A turn's statements, moved from the model's handles to the memory's keys. No fact is lost on the way."""

from collections.abc import Sequence
from dataclasses import replace

from ftest.core.consolidation.cast import Cast
from ftest.core.consolidation.claims import RELATED_TO
from ftest.core.consolidation.undeclared import placeholder
from ftest.core.records.facts import Entity, Statement
from ftest.core.records.ontology import Ontology, Predicate


def undeclared_entities(statements: Sequence[Statement], cast: Cast, ontology: Ontology) -> list[Entity]:
    """A placeholder for each subject that is nobody known, and each such object that cannot be a value."""
    stated = [statement for statement in statements if not statement.takes_back]
    handles = [statement.subject for statement in stated]
    for statement in stated:
        predicate, other = ontology.predicate_of(statement), statement.object
        is_a_tie = predicate.value == "entity" or (
            predicate.name == RELATED_TO and statement.value not in (None, other)
        )
        if other and (is_a_tie or cast.handles.is_numbered(other)):
            handles.append(other)
    unknown = {handle.strip().casefold(): handle for handle in handles if not cast.find(handle)}
    return [placeholder(handle, stated, ontology) for handle in unknown.values()]


def on_keys(statement: Statement, cast: Cast, ontology: Ontology) -> Statement | None:
    """With its predicate as the ontology spells it. None for a withdrawal about somebody unknown."""
    predicate, other = ontology.predicate_of(statement), statement.object
    subject = cast.find(statement.subject, as_before=statement.takes_back)
    if subject is None or (other and cast.handles.is_numbered(other) and not cast.find(other)):
        handle = other if subject else statement.subject
        cast.warnings.append(
            f"nothing to withdraw for a {predicate.name} of the undeclared handle {handle!r}"
        )
        return None
    value, other = _value_and_object(statement, predicate, cast)
    written = (statement.subject, statement.predicate, statement.value, statement.object)
    if (subject, predicate.name, value, other) == written:
        return statement
    return replace(statement, subject=subject, predicate=predicate.name, value=value, object=other)


def _value_and_object(
    statement: Statement, predicate: Predicate, cast: Cast
) -> tuple[str | None, str | None]:
    """Small models put a literal in `object`, and a handle in `value`."""
    value, written = statement.value, statement.object
    naming = predicate.name == "name" and written and not cast.handles.is_numbered(written)
    other = cast.find(written, as_before=statement.takes_back) if written and not naming else None
    if written and other is None:
        outcome = "read as its value" if value in (None, written) else "ignored"
        cast.warnings.append(f"the object {written!r} of {predicate.name} is no entity: {outcome}")
        value = value or written
    if value and (
        predicate.value == "entity" or (predicate.value == "text" and cast.handles.is_numbered(value))
    ):
        found = cast.find(value, as_before=statement.takes_back)
        if found and other in (None, found):
            return None, found
    return value, other

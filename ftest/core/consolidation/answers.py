"""Which gaps a statement or an entity answers."""

from collections.abc import Iterator

from ftest.core.consolidation.claims import TIE_PREDICATES
from ftest.core.identity.profile import profile
from ftest.core.records.facts import Entity, Statement
from ftest.core.records.gaps import topic_of
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import DAY, Period, Values

Gap = tuple[str, str]
"""An entity's key, and a topic."""

_BIRTHDAY = Predicate("birthday", "month_day")
DAY_KINDS = ("month_day", "date", "datetime")


def kind_of(predicate: Predicate) -> Predicate:
    """A birthday is a month and a day, even where the ontology gives only its name."""
    return _BIRTHDAY if predicate.plain and topic_of(predicate.name) == "birthday" else predicate


def answered_by(statement: Statement, ontology: Ontology, values: Values) -> Iterator[Gap]:
    """Half a date answers nothing, nor does what has ended. A name is answered by the entity that has it."""
    predicate = kind_of(ontology.predicate_of(statement))
    if predicate.name == "name" or _has_ended(statement, values):
        return
    if predicate.value in DAY_KINDS and not values.understands(predicate, statement.value or ""):
        return
    yield statement.subject, topic_of(predicate.name)
    if statement.object and predicate.opposite:
        yield statement.object, topic_of(predicate.opposite)
    if statement.object and predicate.name in TIE_PREDICATES:
        yield from ((statement.subject, "relation"), (statement.object, "relation"))


def entity_answers(entity: Entity | None, topic: str, ontology: Ontology) -> bool:
    if entity is None:
        return False
    return (
        bool(entity.name) if topic == "name" else topic == "relation" and profile(entity, ontology).familiar
    )


def _has_ended(statement: Statement, values: Values) -> bool:
    last = statement.valid_until and values.canonical(DAY, statement.valid_until)
    return Period(last=last).is_over(values.today)

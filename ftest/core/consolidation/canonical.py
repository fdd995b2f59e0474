"""A statement as it was said, read into a fact."""

from dataclasses import replace

from ftest.core.records.facts import Statement
from ftest.core.records.memory import Fact
from ftest.core.records.ontology import Ontology
from ftest.core.values import DAY, QUALIFIER_KINDS, Period, Values, days_meant


def as_fact(statement: Statement, ontology: Ontology, values: Values, conversation: str, turn: int) -> Fact:
    """A statement with its canonical form. `values` reads it as of the day and the turn that said it."""
    predicate, canonical = ontology.predicate_of(statement), statement
    if predicate.implied and statement.object:
        # One way round, so that a query for `parent_of` finds what was said as `child_of`.
        canonical = replace(
            statement, subject=statement.object, predicate=predicate.filed_under, object=statement.subject
        )
    for key, kind in (("value", predicate), *QUALIFIER_KINDS.items()):
        written = getattr(statement, key)
        if written is not None and (read := values.canonical(kind, written)) != written:
            canonical = replace(canonical, **{key: read})  # type: ignore[arg-type]
    days = days_meant(Period(statement.valid_from, statement.valid_until), values)
    if statement.valid_from and statement.valid_until:  # each may have moved the other
        first, last = (
            day if values.read(DAY, text) else text
            for text, day in zip((statement.valid_from, statement.valid_until), days, strict=True)
        )
        canonical = replace(canonical, valid_from=first, valid_until=last)
    if predicate.value == "age" and values.today and not statement.valid_from:
        days = days._replace(first=values.today.isoformat())  # it is true of that day, and of no earlier one
    year = values.year_of(predicate, statement.value or "")
    return Fact(
        statement,
        canonical,
        turn,
        conversation,
        said_on=values.today,
        first_day=days.first,
        last_day=days.last,
        year=year,
    )

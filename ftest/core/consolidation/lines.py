"""A memory's entities and facts, one line each, as a model is shown them."""

import json
from dataclasses import replace

from ftest.core.records.facts import Entity, Statement, qualifiers_of
from ftest.core.records.memory import Fact


def entity_line(entity: Entity) -> str:
    """`e1 = Rosa, my mom (resolved)`: by her name alone, nobody could place "my mom" later."""
    says_more = entity.mention and entity.mention.casefold() != entity.label.casefold()
    description = f"{entity.label}, {entity.mention}" if says_more else entity.label
    return f"{entity.handle} = {description} ({entity.resolution})"


def fact_line(statement: Statement) -> str:
    """`sister employer "Allegheny General"`. A value is in quotes, and a handle is not."""
    parts = [statement.subject, statement.predicate]
    if statement.value is not None:
        parts.append(_quoted(statement.value))
    if statement.object:
        parts.append(statement.object)
    for key, text in qualifiers_of(statement).items():
        if text:
            parts.append(f"{key}={text if text.split() == [text] else _quoted(text)}")
    return " ".join(parts)


def as_stored(fact: Fact) -> Statement:
    """Its canonical form, in words that mean the same on any later day: no `last month`."""
    said = fact.canonical
    return replace(
        said,
        value=f"{fact.year:04}-{said.value}" if fact.year else said.value,
        valid_from=fact.first_day or said.valid_from,
        valid_until=fact.last_day or said.valid_until,
        confidence=None,
        source_span=None,
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

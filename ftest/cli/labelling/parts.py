"""The people, facts and questions that gold is made of, and the handles that tie them together."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import TypeVar, cast

from ftest.core.records.facts import Entity, Followup, Statement, as_kind
from ftest.core.records.fixture import ANYONE, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Memory

Part = Entity | GoldStatement | Followup
AnyPart = TypeVar("AnyPart", bound=Part)


def as_gold(fact: Statement) -> GoldStatement:
    return as_kind(GoldStatement, fact, confidence=None, source_span=None)


def as_row(fact: Statement, memory: Memory) -> GoldStatement:
    """A flat row has values only, and about nobody in particular."""
    other = next((entity.label for entity in memory.entities if entity.handle == fact.object), None)
    return GoldStatement(ANYONE, fact.predicate, fact.value or other)


def spare_handles(taken: set[str]) -> Iterator[str]:
    return (handle for number in count(1) if (handle := f"e{number}") not in taken)


def handles_in(part: Part) -> Iterator[str]:
    """An entity's own handle comes first."""
    if isinstance(part, Entity):
        yield from filter(None, (part.handle, part.relation and part.relation.other))
    elif isinstance(part, Followup):
        yield split_gap(part.gap)[0]
    else:
        yield from filter(None, (part.subject, part.object))


def rehandled(part: AnyPart, new: Mapping[str, str]) -> AnyPart:
    if isinstance(part, Entity):
        entity: Entity = replace(part, handle=new.get(part.handle, part.handle))
        if entity.relation and entity.relation.other in new:
            entity = entity.with_relation(entity.relation._replace(other=new[entity.relation.other]))
        return cast(AnyPart, entity)
    if isinstance(part, Followup):
        handle, _, topic = part.gap.partition(".")
        return replace(part, gap=f"{new.get(handle, handle)}.{topic}")
    target = part.object and new.get(part.object, part.object)
    return replace(part, subject=new.get(part.subject, part.subject), object=target)


def unlinked(part: AnyPart, gone: str) -> AnyPart:
    """An entity without its relation to one that is gone."""
    if isinstance(part, Entity) and part.relation and part.relation.other == gone:
        return cast(AnyPart, part.with_relation(None))
    return part

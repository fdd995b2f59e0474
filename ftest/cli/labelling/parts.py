"""The people, facts and questions that gold is made of, and the handles that tie them together."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import TypeVar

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
        yield from filter(None, (part.handle, _anchor(part)))
    elif isinstance(part, Followup):
        yield split_gap(part.gap)[0]
    else:
        yield from filter(None, (part.subject, part.object))


def rehandled(part: AnyPart, new: Mapping[str, str]) -> AnyPart:
    if isinstance(part, Entity):
        attrs = dict(part.attrs)
        if (anchor := _anchor(part)) in new:
            attrs["rel"] = f"{attrs['rel'].partition(':')[0]}:{new[anchor]}"
        return replace(part, handle=new.get(part.handle, part.handle), attrs=attrs)
    if isinstance(part, Followup):
        handle, _, topic = part.gap.partition(".")
        return replace(part, gap=f"{new.get(handle, handle)}.{topic}")
    target = part.object and new.get(part.object, part.object)
    return replace(part, subject=new.get(part.subject, part.subject), object=target)


def unlinked(part: AnyPart, gone: str) -> AnyPart:
    """An entity without its relation to one that is gone."""
    if isinstance(part, Entity) and _anchor(part) == gone:
        return replace(part, attrs={key: text for key, text in part.attrs.items() if key != "rel"})
    return part


def _anchor(entity: Entity) -> str:
    return entity.attrs.get("rel", "").partition(":")[2].strip()

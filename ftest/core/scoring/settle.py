"""An answer to a near miss's doubt, written into gold so that it is never asked again."""

from dataclasses import replace
from typing import TypeVar

from ftest.core.records.facts import Entity
from ftest.core.records.fixture import Gold, GoldStatement, keyed
from ftest.core.records.grade import Doubt

_Item = TypeVar("_Item", bound=Entity | GoldStatement)


def settled(gold: Gold, gold_index: int, doubt: Doubt, *, same: bool) -> Gold:
    """`gold_index` is the near mark's. No item of gold changes its place."""
    if doubt.kind == "entity":
        entities = (
            _ruled(one, doubt.extracted, same) if one.handle == doubt.about else one for one in gold.entities
        )
        return replace(gold, entities=tuple(entities))
    wording = keyed(doubt.about if doubt.kind == "qualifier" else "value", doubt.extracted)
    statements = list(gold.statements)
    statements[gold_index] = _ruled(statements[gold_index], wording, same)
    return replace(gold, statements=tuple(statements))


def _ruled(item: _Item, wording: str, same: bool) -> _Item:
    also = tuple(text for text in item.also if text != wording)
    unlike = tuple(text for text in item.unlike if text != wording)
    if same:
        return replace(item, also=(*also, wording), unlike=unlike)
    return replace(item, also=also, unlike=(*unlike, wording))

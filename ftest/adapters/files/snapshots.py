"""The plain JSON form of a stored memory, whole or a record at a time.

Fields that have their default are left out, so a field that is added later changes nothing that was stored.
"""

import json
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ftest.core.errors import InputError
from ftest.core.phrasing import quoted
from ftest.core.records.facts import USER, Result
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, FlaggedGap, Known, Snapshot
from ftest.core.records.ontology import Ontology

Stored = TypeVar("Stored", Known, Fact, FlaggedGap, Snapshot, Result, Ontology)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # In a list, since a dataclass by itself takes no configuration.
    return TypeAdapter(list[kind], config=ConfigDict(allow_inf_nan=False, extra="forbid"))


def stored_json(record: Known | Fact | FlaggedGap | Snapshot | Result | Ontology) -> dict[str, Any]:
    """The record as dicts, lists, text and numbers."""
    kind: type = type(record)
    # pydantic's own JSON mode refuses lone surrogates.
    (values,) = _adapter(kind).dump_python([record], exclude_defaults=True)
    plain: dict[str, Any] = json.loads(json.dumps(values, default=str))
    return plain


def read_stored(kind: type[Stored], data: object, what: str) -> Stored:
    """The reverse of `stored_json`. If the data is damaged, an InputError says so of `what`."""
    shape: type = kind
    try:
        record: Stored = _adapter(shape).validate_python([data])[0]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:])) or "the whole"
        raise InputError(f"{what} is damaged at {place}: {first['msg'].lower()}") from None
    if isinstance(record, Snapshot):
        ensure_whole(record, what)
    return record


def ensure_whole(snapshot: Snapshot, what: str) -> None:
    if lacking := _lacking(snapshot):
        raise InputError(f"{what} is damaged: it lacks {lacking}")


def _lacking(snapshot: Snapshot) -> str:
    """Something that the snapshot refers to and does not hold; empty if there is nothing."""
    if (snapshot.known or snapshot.facts) and not snapshot.conversations:
        return "its conversations"
    used = {split_gap(gap.followup.gap)[0] for gap in snapshot.gaps}
    for fact in snapshot.facts.values():
        used.update(fact.ends)
        if fact.superseded_by is not None and fact.superseded_by not in snapshot.facts:
            return f"fact {fact.superseded_by}"
    unknown = used - {USER, *(known.entity.handle for known in snapshot.known)}
    return f"the entity {quoted(min(unknown))}" if unknown else ""

"""From a parsed answer to a Result: repairs are noted, and unusable items dropped."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from ftest.core.records.facts import QUALIFIERS, Entity, Followup, Resolution, Result, Statement
from ftest.core.records.ontology import Ontology
from ftest.core.reply.fields import Fields, UnusableError, decoded, plain_key, shown
from ftest.core.reply.pieces import Repeated

Item = TypeVar("Item", Entity, Statement, Followup)

MAX_ITEMS = 10_000

_LISTS = frozenset(field.name for field in fields(Result))
_NOT_A_MODELS = {"also", "unlike", "turn"}
_KEYS = {
    kind: frozenset(field.name for field in fields(kind)) - _NOT_A_MODELS
    for kind in (Entity, Statement, Followup)
}
_NOUNS = {Entity: "entity", Statement: "statement", Followup: "follow-up"}
_RESOLUTIONS: dict[str, Resolution] = {"resolved": "resolved", "nilplaceholder": "nil_placeholder"}


class _NoValueError(UnusableError):
    """A well-formed statement that says nothing."""


def read_items(answer: Mapping[Any, Any], ontology: Ontology, warnings: list[str]) -> Result:
    """Raises UnusableError rather than pass a broken answer off as one with no facts."""
    notes: list[str] = []
    lists = Fields(answer, _LISTS, notes)
    entities, statements, followups = (
        _items(name, lists.raw(name), notes) for name in ("entities", "statements", "followups")
    )
    warnings += (f"the answer: {note}" for note in notes)
    faults: list[UnusableError] = []
    malformed: list[UnusableError] = []
    result = Result(
        _read_all(Entity, _entity, entities, ontology, warnings, faults),
        _read_all(Statement, _statement, statements, ontology, warnings, malformed),
        _read_all(Followup, _followup, followups, ontology, warnings, faults),
    )
    if (malformed or faults) and result == Result():
        raise UnusableError(f"every item in the reply is unusable; the first: {(malformed + faults)[0]}")
    if len(statements) > 1 and sum(type(fault) is UnusableError for fault in malformed) == len(statements):
        raise UnusableError(f"every statement in the reply is unusable; the first: {malformed[0]}")
    return result


def _items(name: str, given: object, notes: list[str]) -> list[Any]:
    value = decoded(given)
    if value is not given:
        notes.append(f"its `{name}` list was encoded as a string")
    if isinstance(value, list | tuple):
        if len(value) > MAX_ITEMS:
            raise UnusableError(f"the reply has more than {MAX_ITEMS:,} {name}")
        return list(value)
    if isinstance(value, Repeated):
        raise UnusableError(f"the reply has two different `{name}` lists")
    if isinstance(value, Mapping) and value:
        notes.append(f"its `{name}` was one item, not a list")
        return [value]
    if name == "statements":
        raise UnusableError("the reply's `statements` is not a list")
    notes.append(f"it has no `{name}` list")
    return []


def _read_all(
    kind: type[Item],
    read: Callable[[Fields, Ontology, list[str]], Item],
    items: list[Any],
    ontology: Ontology,
    warnings: list[str],
    faults: list[UnusableError],
) -> tuple[Item, ...]:
    usable = []
    for number, given in enumerate(items, 1):
        notes: list[str] = []
        try:
            item = decoded(given)
            if not isinstance(item, Mapping):
                raise UnusableError("it is not an object")
            if item is not given:
                notes.append("it was encoded as a string")
            usable.append(read(Fields(item, _KEYS[kind], notes), ontology, notes))
        except UnusableError as fault:
            faults.append(fault.with_traceback(None))
            warnings.append(f"{_NOUNS[kind]} {number} was dropped: {fault}")
        else:
            warnings += (f"{_NOUNS[kind]} {number}: {note}" for note in notes)
    return tuple(usable)


def _entity(item: Fields, ontology: Ontology, notes: list[str]) -> Entity:
    handle = item.required("handle")
    written = (item.descriptive("type", expected=True) or "").strip()
    known = ontology.entity_type(written)
    if written and known != written:
        notes.append(f"its type `{shown(written)}` {_spelling(known)}")
    name = item.descriptive("name")
    mention = item.descriptive("mention", expected=True) or name or ""
    resolution = _resolution(item.descriptive("resolution"), name, notes)
    return Entity(handle, known or written, mention, resolution, name, _attrs(item, notes))


def _spelling(known: str | None) -> str:
    return f"was read as `{known}`" if known else "is not in the ontology"


def _resolution(written: str | None, name: str | None, notes: list[str]) -> Resolution:
    by_name: Resolution = "resolved" if name else "nil_placeholder"
    if written is None:
        return by_name
    resolution = _RESOLUTIONS.get(plain_key(written), by_name)
    if resolution != written:
        notes.append(f"its resolution `{shown(written)}` was read as `{resolution}`")
    return resolution


def _attrs(item: Fields, notes: list[str]) -> dict[str, str]:
    given = item.raw("attrs")
    attrs = decoded(given)
    if not attrs:
        return {}
    if not isinstance(attrs, Mapping):
        notes.append("its attrs is not an object, and was left out")
        return {}
    if attrs is not given:
        notes.append("its attrs was encoded as a string")
    texts = {}
    for key, value in attrs.items():
        try:
            name, text = item.as_text("attrs key", key), item.as_text(f"attrs.{key}", value)
        except UnusableError as reason:
            notes.append(f"{reason}, and was left out")
            continue
        if name and text:
            texts[name.strip().lower()] = text
    return texts


def _statement(item: Fields, ontology: Ontology, notes: list[str]) -> Statement:
    written = item.required("predicate")
    known = ontology.predicate(written)
    if not known or known.name != written:
        notes.append(f"its predicate `{shown(written)}` {_spelling(known.name if known else None)}")
    statement = Statement(
        subject=item.required("subject"),
        predicate=known.name if known else written.lower(),
        value=item.text("value"),
        object=item.text("object"),
        **{one.key: item.text(one.key) for one in QUALIFIERS},
        confidence=item.fraction("confidence"),
        source_span=item.descriptive("source_span"),
        retracted=item.flag("retracted"),
    )
    if statement.value is None and statement.object is None and not statement.retracted:
        raise _NoValueError(f"its `{shown(written)}` has neither a value nor an object")
    return statement


def _followup(item: Fields, _ontology: Ontology, notes: list[str]) -> Followup:
    gap, written = item.required("gap"), item.required("priority")
    priority = written.lower()
    if priority not in ("immediate", "banked"):
        raise UnusableError(f"its priority `{shown(written)}` is neither immediate nor banked")
    if priority != written:
        notes.append(f"its priority `{written}` was read as `{priority}`")
    return Followup(
        gap,
        "immediate" if priority == "immediate" else "banked",
        item.descriptive("reason"),
        item.descriptive("question", expected=True),
    )

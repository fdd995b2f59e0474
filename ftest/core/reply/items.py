"""From a parsed answer to a Result, read leniently: repairs are noted, and unusable items dropped."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any, TypeVar

from ftest.core.printable import excerpt, without_surrogates
from ftest.core.records.facts import QUALIFIERS, Entity, Followup, Resolution, Result, Statement
from ftest.core.records.ontology import Ontology
from ftest.core.reply.pieces import Repeated, WrittenNumber, decoded

_Item = TypeVar("_Item", Entity, Statement, Followup)

_MAX_ITEMS = 10_000

_LISTS = frozenset(field.name for field in fields(Result))
_NOT_A_MODELS = {"also", "unlike", "turn", "optional", "formerly", "undeclared"}
_KEYS = {
    kind: frozenset(field.name for field in fields(kind)) - _NOT_A_MODELS
    for kind in (Entity, Statement, Followup)
}
_NOUNS = {Entity: "entity", Statement: "statement", Followup: "follow-up"}
_RESOLUTIONS: dict[str, Resolution] = {"resolved": "resolved", "nilplaceholder": "nil_placeholder"}


class UnusableError(Exception):
    """Something in a reply that cannot be read without guessing."""


class _NoValueError(UnusableError):
    """A well-formed statement that says nothing."""


def plain_key(key: object) -> str:
    """The same for `followups`, `follow_ups` and `Follow-Ups`."""
    return re.sub(r"[\s_-]+", "", str(key)).lower()


def read_items(answer: Mapping[Any, Any], ontology: Ontology, warnings: list[str]) -> Result:
    """The usable items of an answer. Each repair, and each item dropped, adds to `warnings`.

    Raises UnusableError rather than pass a broken answer off as one with no facts.
    """
    lists = _Fields(answer, _LISTS)
    given_entities = lists.listed("entities")
    given_statements = lists.listed("statements")
    given_followups = lists.listed("followups")
    warnings += (f"the answer: {note}" for note in lists.notes)
    entities, entity_faults = _read_all(Entity, _entity, given_entities, ontology, warnings)
    statements, statement_faults = _read_all(Statement, _statement, given_statements, ontology, warnings)
    followups, followup_faults = _read_all(Followup, _followup, given_followups, ontology, warnings)
    faults = statement_faults + entity_faults + followup_faults
    if faults and not (entities or statements or followups):
        raise UnusableError(f"every item in the reply is unusable; the first: {faults[0]}")
    malformed = [fault for fault in statement_faults if not isinstance(fault, _NoValueError)]
    if len(malformed) == len(given_statements) > 1:
        raise UnusableError(f"every statement in the reply is unusable; the first: {malformed[0]}")
    return Result(entities, statements, followups)


class _Fields:
    """The values of one object in a reply, by their keys as ftest spells them. `notes` lists the repairs."""

    def __init__(self, item: Mapping[Any, Any], keys: frozenset[str]) -> None:
        self.notes: list[str] = []
        self._values = item if keys.issuperset(item) else self._respelt(item, keys)

    def text(self, key: str) -> str | None:
        """None if absent or empty. Raises UnusableError if it is there but is no text."""
        return self._as_text(key, self._values[key]) if key in self._values else None

    def required(self, key: str) -> str:
        text = self.text(key)
        if text is None:
            raise UnusableError(f"it has no {key}")
        return text.strip()

    def descriptive(self, key: str, *, expected: bool = False) -> str | None:
        """Text that the item can do without. If it is `expected`, its absence is noted."""
        try:
            text = self.text(key)
        except UnusableError as reason:
            self.notes.append(f"{reason}, and was left out")
            return None
        if text is None and expected:
            self.notes.append(f"it has no {key}")
        return text

    def flag(self, key: str) -> bool:
        value = self._values.get(key)
        if value is None or isinstance(value, bool):
            return bool(value)
        word = str(value).strip().lower() if isinstance(value, str | int) else "?"
        if word not in ("true", "false", "yes", "no", "1", "0", ""):
            raise UnusableError(f"its {key} is neither true nor false")
        self.notes.append(f"its {key} was not a boolean")
        return word in ("true", "yes", "1")

    def fraction(self, key: str) -> float | None:
        """A number from 0 to 1, which the item can do without."""
        value = self._values.get(key)
        if value is None or value == "":
            return None
        number = math.nan
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            with suppress(ValueError, OverflowError):
                number = float(value)
        if not 0 <= number <= 1:
            self.notes.append(f"its {key} is not a number from 0 to 1, and was left out")
            return None
        if type(value) is str:
            self.notes.append(f"its {key} was a string")
        return number

    def listed(self, name: str) -> list[Any]:
        """One of an answer's three lists. Only `statements` has to be there."""
        given = self._values.get(name)
        value = decoded(given)
        if value is not given:
            self.notes.append(f"its `{name}` list was encoded as a string")
        if isinstance(value, list | tuple):
            if len(value) > _MAX_ITEMS:
                raise UnusableError(f"the reply has more than {_MAX_ITEMS:,} {name}")
            return list(value)
        if isinstance(value, Repeated):
            raise UnusableError(f"the reply has two different `{name}` lists")
        if isinstance(value, Mapping) and value:
            self.notes.append(f"its `{name}` was one item, not a list")
            return [value]
        if name == "statements":
            raise UnusableError("the reply's `statements` is not a list")
        self.notes.append(f"it has no `{name}` list")
        return []

    def attrs(self) -> dict[str, str]:
        """An entity's attributes, less those that are no text."""
        given = self._values.get("attrs")
        attrs = decoded(given)
        if not attrs:
            return {}
        if not isinstance(attrs, Mapping):
            self.notes.append("its attrs is not an object, and was left out")
            return {}
        if isinstance(given, str):
            self.notes.append("its attrs was encoded as a string")
        texts = {}
        for key, value in attrs.items():
            try:
                name, text = self._as_text("attrs key", key), self._as_text(f"attrs.{key}", value)
            except UnusableError as reason:
                self.notes.append(f"{reason}, and was left out")
                continue
            if name and text:
                texts[name.strip().lower()] = text
        return texts

    def _as_text(self, key: str, value: object) -> str | None:
        if value is None:
            return None
        if isinstance(value, WrittenNumber | int) or (isinstance(value, float) and math.isfinite(value)):
            self.notes.append(f"its {excerpt(key)} was not a string")
            return str(value).lower() if isinstance(value, bool) else str(value)
        if isinstance(value, Repeated):
            raise UnusableError(f"its {excerpt(key)} is given twice")
        if not isinstance(value, str):
            raise UnusableError(f"its {excerpt(key)} is not text")
        if not value.isascii() and without_surrogates(value) != value:
            self.notes.append(f"its {excerpt(key)} had half a Unicode character, which was replaced")
            return without_surrogates(value)
        return value if value.strip() else None

    def _respelt(self, item: Mapping[Any, Any], keys: frozenset[str]) -> dict[str, Any]:
        spellings = {plain_key(key): key for key in keys}
        values: dict[str, Any] = {}
        for written, value in item.items():
            key = spellings.get(plain_key(written))
            if key is None:
                self.notes.append(f"its unknown key `{excerpt(written)}` was ignored")
                continue
            if key != written:
                self.notes.append(f"its key `{excerpt(written)}` was read as `{key}`")
            is_repeated = values.get(key, value) not in (value, None)
            values[key] = Repeated() if is_repeated else value
        return values


def _read_all(
    kind: type[_Item],
    read: Callable[[_Fields, Ontology], _Item],
    items: list[Any],
    ontology: Ontology,
    warnings: list[str],
) -> tuple[tuple[_Item, ...], list[UnusableError]]:
    """The items that can be read, and the faults of the rest."""
    usable, faults = [], []
    for number, given in enumerate(items, 1):
        try:
            content = decoded(given)
            if not isinstance(content, Mapping):
                raise UnusableError("it is not an object")
            item = _Fields(content, _KEYS[kind])
            if content is not given:
                item.notes.insert(0, "it was encoded as a string")
            usable.append(read(item, ontology))
        except UnusableError as fault:
            faults.append(fault.with_traceback(None))
            warnings.append(f"{_NOUNS[kind]} {number} was dropped: {fault}")
        else:
            warnings += (f"{_NOUNS[kind]} {number}: {note}" for note in item.notes)
    return tuple(usable), faults


def _entity(item: _Fields, ontology: Ontology) -> Entity:
    handle = item.required("handle")
    written = (item.descriptive("type", expected=True) or "").strip()
    known = ontology.entity_type(written)
    if written and known != written:
        item.notes.append(f"its type `{excerpt(written)}` {_spelling(known)}")
    name = item.descriptive("name")
    mention = item.descriptive("mention", expected=True) or name or ""
    resolution = _resolution(item, name)
    return Entity(
        handle, known or written, mention, resolution, name, item.attrs(), forget=item.flag("forget")
    )


def _spelling(known: str | None) -> str:
    return f"was read as `{known}`" if known else "is not in the ontology"


def _resolution(item: _Fields, name: str | None) -> Resolution:
    written = item.descriptive("resolution")
    by_name: Resolution = "resolved" if name else "nil_placeholder"
    if written is None:
        return by_name
    resolution = _RESOLUTIONS.get(plain_key(written), by_name)
    if resolution != written:
        item.notes.append(f"its resolution `{excerpt(written)}` was read as `{resolution}`")
    return resolution


def _statement(item: _Fields, ontology: Ontology) -> Statement:
    written = item.required("predicate")
    known = ontology.predicate(written)
    if not known or known.name != written:
        item.notes.append(f"its predicate `{excerpt(written)}` {_spelling(known.name if known else None)}")
    statement = Statement(
        subject=item.required("subject"),
        predicate=known.name if known else written.lower(),
        value=item.text("value"),
        object=item.text("object"),
        **{qualifier.key: item.text(qualifier.key) for qualifier in QUALIFIERS},
        confidence=item.fraction("confidence"),
        source_span=item.descriptive("source_span"),
        retracted=item.flag("retracted"),
        forget=item.flag("forget"),
    )
    if statement.value is None and statement.object is None and not statement.takes_back:
        raise _NoValueError(f"its `{excerpt(written)}` has neither a value nor an object")
    return statement


def _followup(item: _Fields, _ontology: Ontology) -> Followup:
    gap, written = item.required("gap"), item.required("priority")
    priority = written.lower()
    if priority not in ("immediate", "banked"):
        raise UnusableError(f"its priority `{excerpt(written)}` is neither immediate nor banked")
    if priority != written:
        item.notes.append(f"its priority `{written}` was read as `{priority}`")
    return Followup(
        gap,
        "immediate" if priority == "immediate" else "banked",
        item.descriptive("reason"),
        item.descriptive("question", expected=True),
    )

"""Gold, checked against the ontology and against itself. A slip here would be a wrong score."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ftest.adapters.files.fixture_shape import (
    MAX_GOLD_ENTITIES,
    GoldEntityFile,
    GoldFile,
    GoldFollowupFile,
    GoldStatementFile,
    RowFile,
)
from ftest.adapters.files.jsonc import KeyPath
from ftest.adapters.files.validation import MAX_FAULTS, Fault, member, validated
from ftest.core.phrasing import advice, nearest, quoted, unknown
from ftest.core.records.facts import USER, Entity, Followup, as_kind
from ftest.core.records.fixture import ANYONE, Gold, GoldStatement, unkeyed
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import Values, fold

# A gap's topic that is this much like a known one is a misspelling, not a topic of its own.
_MISSPELT = 0.82

_Read = TypeVar("_Read")


class OntologyTerms:
    """Gives the ontology's spelling of each word, and notes a fault for a word outside it."""

    def __init__(self, ontology: Ontology, faults: list[Fault], hint: str = "") -> None:
        self.ontology, self.faults, self._hint = ontology, faults, hint

    def predicate(self, name: str, path: KeyPath) -> Predicate:
        predicate = self.ontology.predicate(name)
        if predicate is None:
            known = [declared.name for declared in self.ontology.predicates]
            self.faults.append((path, unknown("predicate", name, known) + self._hint))
        return predicate or Predicate(name)

    def entity_type(self, name: str, path: KeyPath) -> str:
        spelling = self.ontology.entity_type(name)
        if spelling is None:
            self.faults.append((path, unknown("entity type", name, self.ontology.entity_types) + self._hint))
        return spelling or name

    def value(self, predicate: Predicate, text: str, path: KeyPath) -> str:
        if predicate.value != "choice":
            return text
        choice = Values().read(predicate, text)
        if choice is None:
            cause = f"{quoted(text)} is not a choice of {predicate.name}{advice(text, predicate.choices)}"
            self.faults.append((path, cause))
        return choice or text


def read_expected(row: RowFile, terms: OntologyTerms) -> Gold | None:
    """A flat row's gold; None if nothing in it is labelled."""
    statements, seen = [], set()
    for key, values in row.expect.items():
        path = ("expect", key)
        predicate = terms.predicate(key, path)
        if predicate.name in seen:
            terms.faults.append((path, f"repeated key {quoted(key)}"))
        seen.add(predicate.name)
        for text in dict.fromkeys(terms.value(predicate, value, path) for value in values if value.strip()):
            also, unlike = tuple(row.also.get(text, ())), tuple(row.unlike.get(text, ()))
            statements.append(GoldStatement(ANYONE, predicate.name, text, also=also, unlike=unlike))
    expected = dict.fromkeys(statement.value or "" for statement in statements)
    for key, rulings in (("also", row.also), ("unlike", row.unlike)):
        for text in rulings:
            if text not in expected:
                terms.faults.append(((key, text), unknown("expected value", text, expected)))
    return Gold(statements=tuple(statements), partial=True) if statements else None


def read_gold(block: GoldFile, key: str, terms: OntologyTerms) -> Gold:
    """The gold that a fixture has under this key. Its faults are added to those of `terms`."""
    reader = _GoldReader(terms)
    return Gold(
        _read_each(reader.entity, block.entities, (key, "entities")),
        _read_each(reader.fact, block.statements, (key, "statements")),
        _read_each(reader.followup, block.followups, (key, "followups")),
        _read_each(reader.statement, block.forbidden, (key, "forbidden")),
        block.partial,
    )


def followup_turn_faults(gold: Gold, key: str, user_turns: int) -> Iterator[Fault]:
    """A fault for each question that is due in a turn that the conversation lacks."""
    for index, followup in enumerate(gold.followups):
        if followup.turn is not None and not 1 <= followup.turn <= user_turns:
            cause = f"there is no user turn {followup.turn}: they are counted from 1 to {user_turns}"
            yield (key, "followups", index, "turn"), cause


def check_sound_items(fixture: object, key: str, terms: OntologyTerms) -> None:
    """In a fixture with faults of shape, check the gold items that have none: all faults show at once."""
    reader = _GoldReader(terms)
    for path, raw in _raw_items(fixture, key, "entities")[:MAX_GOLD_ENTITIES]:
        if entity := validated(GoldEntityFile, raw, []):
            reader.entity(entity, path)
        else:
            reader.all_declared = False
    for name, check in (("statements", reader.fact), ("forbidden", reader.statement)):
        for path, raw in _raw_items(fixture, key, name):
            if statement := validated(GoldStatementFile, raw, []):
                check(statement, path)
    for path, raw in _raw_items(fixture, key, "followups"):
        if followup := validated(GoldFollowupFile, raw, []):
            reader.followup(followup, path)


def _read_each(read: Callable[[Any, KeyPath], _Read], items: list[Any], path: KeyPath) -> tuple[_Read, ...]:
    return tuple([read(item, (*path, index)) for index, item in enumerate(items)])


def _raw_items(fixture: object, key: str, name: str) -> list[tuple[KeyPath, object]]:
    items = member(member(fixture, key), name)
    if not isinstance(items, list):
        return []
    return [((key, name, index), item) for index, item in enumerate(items[:MAX_FAULTS])]


class _GoldReader:
    """Reads the items of one block of gold. Its entities must be read first."""

    def __init__(self, terms: OntologyTerms) -> None:
        self._terms, self._faults = terms, terms.faults
        self._entities: dict[str, Entity] = {}
        self.all_declared = True

    def entity(self, item: GoldEntityFile, path: KeyPath) -> Entity:
        if item.handle.strip().lower() == USER:
            item.handle = USER
        entity = item.entity(self._terms.entity_type(item.type, (*path, "type")))
        if entity.handle in self._entities:
            self._faults.append(((*path, "handle"), f"repeated handle {quoted(entity.handle)}"))
        if entity.forget:
            self._faults.append((path, 'gold is what holds in the end: list its facts under "forbidden"'))
        self._entities[entity.handle] = entity
        return entity

    def fact(self, item: GoldStatementFile, path: KeyPath) -> GoldStatement:
        """A statement that should be stored, which needs more than a forbidden one does."""
        if not (item.value or "").strip() and not (item.object or "").strip():
            self._faults.append((path, f'the {item.predicate} statement has neither "value" nor "object"'))
        if item.retracted or item.forget:
            self._faults.append(
                (path, 'gold is what holds in the end: list a retracted fact under "forbidden"')
            )
        return self.statement(item, path)

    def statement(self, item: GoldStatementFile, path: KeyPath) -> GoldStatement:
        predicate = self._terms.predicate(item.predicate, (*path, "predicate"))
        return as_kind(
            GoldStatement,
            item,
            subject=self._handle(item.subject, (*path, "subject")),
            predicate=predicate.name,
            value=item.value and self._terms.value(predicate, item.value, (*path, "value")),
            object=item.object and self._handle(item.object, (*path, "object")),
            retracted=False,
            forget=False,
            also=tuple([self._wording(predicate, text, (*path, "also")) for text in item.also]),
            optional=item.optional,
            unlike=tuple(item.unlike),
        )

    def _wording(self, predicate: Predicate, text: str, path: KeyPath) -> str:
        return self._terms.value(predicate, text, path) if unkeyed(text)[0] == "value" else text

    def followup(self, item: GoldFollowupFile, path: KeyPath) -> Followup:
        gap, path = item.gap.strip(), (*path, "gap")
        written, topic = split_gap(gap)
        if not written or not topic:
            self._faults.append((path, f"the gap {quoted(gap)} must be HANDLE.TOPIC, such as e1.name"))
        else:
            self._check_topic(topic, path)
            gap = self._handle(written, path) + gap[gap.index(".") :]
        return Followup(gap, item.priority, item.reason, item.question, item.turn, item.optional)

    def _check_topic(self, topic: str, path: KeyPath) -> None:
        """Any topic may be asked about (`e1.school`), but `e1.birthdya` could never be credited."""
        ontology = self._terms.ontology
        if topic in ("name", "relation") or ontology.predicate(topic):
            return
        topics = ["name", "relation", *(predicate.name for predicate in ontology.predicates)]
        swapped = (known for known in topics if sorted(known.lower()) == sorted(topic))
        alike = [known for known in topics if abs(len(known) - len(topic)) <= 1]
        if meant := nearest(topic, alike, _MISSPELT) or nearest(topic, swapped, 0.75):
            self._faults.append((path, f"unknown gap topic {quoted(topic)}; did you mean {quoted(meant)}?"))

    def _handle(self, written: str, path: KeyPath) -> str:
        """The handle that is meant, which may have been written as the entity's name."""
        if written in self._entities:
            return written
        word = fold(written)
        if word == USER:
            return USER
        if not self._entities or not self.all_declared:
            return written.strip()
        meant = []
        for entity in self._entities.values():
            if word in (fold(entity.handle), fold(entity.name or "")):
                meant.append(entity.handle)
        if len(meant) == 1:
            return meant[0]
        if meant:
            cause = f"ambiguous name {quoted(written)}{advice(written, meant)}"
        elif path[-1] == "object" and not written[-1].isdigit():
            cause = f'undeclared handle {quoted(written)}; plain text goes under "value"'
        else:
            cause = f"undeclared handle {quoted(written)}{advice(written, [*self._entities, USER])}"
        self._faults.append((path, cause))
        return written

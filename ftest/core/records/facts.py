"""A Result: the entities, statements and follow-ups that an extractor finds in one turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple, TypeVar, cast

from ftest.core.records.gaps import split_gap

USER = "user"
"""The speaker's handle, which needs no declaration."""


class Qualifier(NamedTuple):
    """A key of a statement that says when it holds."""

    key: str
    kind: Literal["date", "rrule"]  # how its value is read
    word: str  # what a report puts before its value
    in_its_place: tuple[str, ...] = ()  # a value that begins with one of these needs no `word`


QUALIFIERS = (
    Qualifier("valid_from", "date", "from", ("since", "starting", "after")),
    Qualifier("valid_until", "date", "until", ("till", "through", "to", "for")),
    Qualifier("recurrence", "rrule", "on", ("every", "each", "daily", "weekly", "monthly", "yearly")),
)

Resolution = Literal["resolved", "nil_placeholder"]
Priority = Literal["immediate", "banked"]


class Relation(NamedTuple):
    """What an entity's `attrs.rel` says: in `sister_of:user`, that it is the `sister_of` the `other`."""

    word: str
    other: str = USER  # a bare `sister` is the speaker's

    @classmethod
    def read(cls, text: str) -> "Relation | None":
        word, _, other = text.partition(":")
        return cls(word.strip(), other.strip() or USER) if word.strip() else None

    def __str__(self) -> str:
        return f"{self.word}:{self.other}"


RELATION_KEYS = ("rel", "relation", "relationship")
"""The keys of `attrs` under which a model may write a Relation."""


@dataclass(frozen=True, slots=True)
class Entity:
    handle: str
    type: str
    mention: str
    resolution: Resolution = "nil_placeholder"
    name: str | None = None
    attrs: Mapping[str, str] = field(default_factory=dict)
    also: tuple[str, ...] = ()  # its other names and descriptions, in gold or in a memory
    unlike: tuple[str, ...] = ()  # in gold: wordings that were ruled to mean another entity
    optional: bool = False  # in gold: nothing about it is missed if absent
    forget: bool = False  # in an answer: erase it, with all that is said of it
    formerly: tuple[str, ...] = ()  # in a memory: descriptions by a tie that has ended
    undeclared: bool = False  # in a memory: the model used its handle, and never said who it is

    @property
    def label(self) -> str:
        """What to call this entity in a report."""
        return self.name or self.mention or self.handle

    @property
    def relation(self) -> Relation | None:
        key = self._relation_key()
        return Relation.read(self.attrs[key]) if key else None

    def with_relation(self, relation: Relation | None) -> "Entity":
        """A copy that has this relation, under the key that it used before; None takes it away."""
        if relation == self.relation:
            return self
        if relation:
            return replace(self, attrs={**self.attrs, self._relation_key() or "rel": str(relation)})
        return replace(self, attrs={key: self.attrs[key] for key in self.attrs if key not in RELATION_KEYS})

    def _relation_key(self) -> str | None:
        if not self.attrs:
            return None
        return next(filter(self.attrs.get, RELATION_KEYS), None)


@dataclass(frozen=True, slots=True)
class Statement:
    subject: str
    predicate: str
    value: str | None = None
    object: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    recurrence: str | None = None
    confidence: float | None = None
    source_span: str | None = None
    retracted: bool = False
    forget: bool = False  # erase it, history and all

    @property
    def takes_back(self) -> bool:
        return self.retracted or self.forget


@dataclass(frozen=True, slots=True)
class Followup:
    gap: str
    priority: Priority
    reason: str | None = None
    question: str | None = None
    turn: int | None = None  # in gold: the user turn, from 1, by which it must be asked
    optional: bool = False  # in gold: neither missed if absent nor extra if present


@dataclass(frozen=True, slots=True)
class Result:
    entities: tuple[Entity, ...] = ()
    statements: tuple[Statement, ...] = ()
    followups: tuple[Followup, ...] = ()


AnyStatement = TypeVar("AnyStatement", bound=Statement)
AnyItem = TypeVar("AnyItem", bound=Entity | Statement | Followup)


def rehandled(item: AnyItem, new: Mapping[str, str]) -> AnyItem:
    """The item with each handle that `new` lists replaced."""
    if isinstance(item, Entity):
        entity: Entity = replace(item, handle=new.get(item.handle, item.handle))
        if entity.relation and entity.relation.other in new:
            entity = entity.with_relation(entity.relation._replace(other=new[entity.relation.other]))
        return cast(AnyItem, entity)
    if isinstance(item, Followup):
        handle, _ = split_gap(item.gap)
        return replace(item, gap=item.gap.replace(handle, new.get(handle, handle), 1))
    target = item.object and new.get(item.object, item.object)
    return replace(item, subject=new.get(item.subject, item.subject), object=target)


def as_kind(kind: type[AnyStatement], statement: object, **changes: Any) -> AnyStatement:
    """A statement's own fields, copied to another class of statement."""
    return kind(**{key.name: getattr(statement, key.name) for key in fields(Statement)} | changes)


def qualifiers_of(statement: object) -> dict[str, Any]:
    """By key, those that are absent too."""
    return {one.key: getattr(statement, one.key) for one in QUALIFIERS}


def qualifier_phrases(statement: object) -> list[str]:
    """`until 2026-05-29`; and `on a Wednesday`, whether or not the value has the `on`."""
    phrases = []
    for qualifier in QUALIFIERS:
        if text := getattr(statement, qualifier.key):
            has_its_word = text.partition(" ")[0].casefold() in (qualifier.word, *qualifier.in_its_place)
            phrases.append(text if has_its_word else f"{qualifier.word} {text}")
    return phrases


def item_json(item: Entity | Statement | Followup) -> dict[str, Any]:
    """An item as files hold it: absent keys are left out."""
    pairs = ((key.name, getattr(item, key.name)) for key in fields(item))
    return {key: value for key, value in pairs if value or isinstance(value, float)}


def result_json(result: Result) -> dict[str, list[dict[str, Any]]]:
    return {
        "entities": [item_json(entity) for entity in result.entities],
        "statements": [item_json(statement) for statement in result.statements],
        "followups": [item_json(followup) for followup in result.followups],
    }

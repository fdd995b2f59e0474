"""What may be said (predicates and entity types), and the prompt that asks for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

from ftest.core.records.facts import Entity, Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps

ValueKind = Literal[
    "text", "choice", "boolean", "number", "month_day", "date", "time", "phone", "email", "pronoun", "rrule",
    "entity", "quantity", "datetime", "age",
]  # fmt: skip

BUILT_IN = "built-in"
"""Stands for the ontology that ships with ftest, where a file would be named."""

PEOPLE = ("Person", "People", "Human", "Individual", "Contact", "Child", "Adult")
"""The entity types that are people, unless an ontology declares its own."""


@dataclass(frozen=True, eq=False)
class Predicate:
    name: str
    value: ValueKind = "text"
    single: bool = False
    description: str | None = None
    choices: tuple[str, ...] = ()
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    symmetric: bool = False
    inverse: str | None = None
    plain: bool = False  # only a name was given: values that both read as a date or time compare as that
    implied: bool = False  # it is declared only as another's inverse
    note: bool = False  # what gold does not list is counted among the notes, not as extra
    newer: bool = False  # gold and ontologies that do not know of it mean what they meant without it

    @property
    def filed_under(self) -> str:
        return self.inverse if self.implied and self.inverse else self.name

    @property
    def opposite(self) -> str | None:
        """The predicate that says the same from the object's end, in lower case; None if there is none."""
        name = self.name if self.symmetric else self.inverse
        return name and name.casefold()


@dataclass(frozen=True)
class Example:
    """A worked turn, shown to the model before the real one."""

    text: str
    result: Result
    before: tuple[Turn, ...] = ()
    known: tuple[Entity, ...] = ()
    today: date | None = None
    gaps: Gaps = field(default_factory=Gaps)


@dataclass(frozen=True, eq=False)
class Ontology:
    predicates: tuple[Predicate, ...]
    entity_types: tuple[str, ...]
    system_prompt: str
    examples: tuple[Example, ...] = ()
    region: str = "US"
    source: str = BUILT_IN  # or the file, as the user gave it
    people: tuple[str, ...] = PEOPLE
    file: str = ""  # the real path that it was read from, which no other folder's file has

    def predicate(self, name: str) -> Predicate | None:
        """The predicate of that name in any letter case. A declared inverse counts as one."""
        return self._predicates.get(name) or self._predicates.get(name.strip().casefold())

    def predicate_of(self, statement: Statement) -> Predicate:
        """One that the ontology lacks holds plain text."""
        return self.predicate(statement.predicate) or Predicate(statement.predicate.strip().casefold())

    def entity_type(self, name: str) -> str | None:
        """The ontology's own spelling of a type."""
        return self._types.get(name.strip().casefold())

    def is_person(self, entity_type: str) -> bool:
        return entity_type.casefold() in self._people

    @cached_property
    def offered(self) -> tuple[Predicate, ...]:
        """The predicates that a model may write: those declared, and any inverse that an example uses."""
        shown = (self.predicate(said.predicate) for one in self.examples for said in one.result.statements)
        return (*self.predicates, *dict.fromkeys(one for one in shown if one and one.implied))

    @cached_property
    def _predicates(self) -> dict[str, Predicate]:
        known = {predicate.name.casefold(): predicate for predicate in self.predicates}
        for predicate in self.predicates:
            if predicate.inverse:
                key = predicate.inverse.casefold()
                other = known.get(key) or Predicate(predicate.inverse, "entity", implied=True)
                known[key] = other if other.inverse else replace(other, inverse=predicate.name)
        return known

    @cached_property
    def _types(self) -> dict[str, str]:
        return {name.casefold(): name for name in self.entity_types}

    @cached_property
    def _people(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.people))

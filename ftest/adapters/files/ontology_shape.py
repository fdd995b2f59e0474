"""The shape of an ontology file. Docstrings and descriptions are published in its schema."""

from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

from ftest.adapters.files.fixture_shape import EntityFile, ResultFile, TurnFile, TurnText
from ftest.adapters.files.validation import (
    FileObject,
    IsoDay,
    Text,
    Texts,
    word_among,
)
from ftest.core.records.fixture import Speaker
from ftest.core.records.ontology import PEOPLE, ValueKind

ESSENTIAL_KEYS = ("predicates", "entity_types", "system_prompt")
"""What an ontology must have, unless it extends another."""


class PredicateFile(FileObject):
    """Something that may be said of an entity."""

    name: str
    value: Annotated[ValueKind, word_among("kind of value", ValueKind)] | None = Field(
        None, description="Left out: choice with `choices`, entity with `symmetric` or `inverse`, else text."
    )
    single: bool = Field(False, description="A later value supersedes an earlier one.")
    description: Text | None = Field(None, description="Shown to the model.")
    choices: Texts = Field(default_factory=list)
    synonyms: dict[str, Texts] = Field(default_factory=dict, description="Other words, by value.")
    symmetric: bool = Field(False, description="It holds in both directions.")
    inverse: str | None = Field(None, description="The predicate that says the same the other way round.")
    note: bool | None = Field(
        None, description="What gold does not list is a note, not an extra. Left out: only `note` is."
    )
    newer: bool = Field(
        False, description="Added after gold was written: gold that has no such predicate finds none extra."
    )


class ExampleFile(FileObject):
    """A worked turn, shown to the model before the real one."""

    text: TurnText
    result: ResultFile | None = None
    recorded: ResultFile | None = Field(None, description="Another name for `result`.")
    speaker: Annotated[Speaker, word_among("speaker", Speaker)] = "user"
    before: list[TurnFile] = Field(default_factory=list, description="The turns that came first.")
    known: list[EntityFile] = Field(default_factory=list, description="The entities known by then.")
    open_gaps: Texts = Field(default_factory=list, description="Flagged by then, and not answered.")
    answered_gaps: Texts = Field(default_factory=list, description="Flagged by then, and answered.")
    today: IsoDay | None = None


def _name_or_declaration(value: Any, declaration: ValidatorFunctionWrapHandler) -> Any:
    return str(value) if isinstance(value, str) else declaration(value)


def _prompt_lines(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class OntologyFile(FileObject):
    """What may be said, and the prompt that asks for it."""

    json_schema: str | None = Field(None, alias="$schema")
    notes: Text | None = None
    extends: str | None = Field(
        None, description="The ontology that this one adds to: `built-in`, or a path from this file's folder."
    )
    # A plain name is passed through as a str.
    predicates: list[Annotated[PredicateFile, WrapValidator(_name_or_declaration)]] = Field(
        default_factory=list
    )
    entity_types: Texts = Field(default_factory=list)
    people: Texts | None = Field(
        None, description=f"The entity types that are people. Left out: {', '.join(PEOPLE)}."
    )
    system_prompt: Annotated[
        list[str],
        BeforeValidator(_prompt_lines),
        WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}}),
    ] = Field(default_factory=list, description="Text, or a list of lines.")
    examples: list[ExampleFile] = Field(default_factory=list)
    region: str | None = Field(
        None, description="A country code, by default US. It settles phone numbers, and dates like 03/04."
    )

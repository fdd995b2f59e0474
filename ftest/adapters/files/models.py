"""The shapes of fixture and ontology files. The published JSON Schemas are generated from these."""

from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

from ftest.adapters.files.fields import (
    Day,
    FileObject,
    Text,
    Texts,
    TurnText,
    any_as_text,
    keys_of,
    one_of,
)
from ftest.adapters.files.results import EntityFile, GoldFile, RecordedFile, ResultFile
from ftest.core.records.fixture import Speaker
from ftest.core.records.ontology import PEOPLE, ValueKind

MAX_TURNS = 5000
ESSENTIAL_KEYS = ("predicates", "entity_types", "system_prompt")
"""What an ontology must have, unless it extends another."""

_SCALARS = ["string", "number", "boolean", "null"]
_RowText = Annotated[
    TurnText, BeforeValidator(any_as_text), WithJsonSchema({"type": ["string", "number", "object", "array"]})
]
_Expected = Annotated[Texts, WithJsonSchema({"type": [*_SCALARS, "array"], "items": {"type": _SCALARS}})]


class TurnFile(FileObject):
    """What one side said. Only the user's turns are extracted."""

    speaker: Annotated[Speaker, one_of("speaker", Speaker)]
    text: TurnText = ""
    recorded: RecordedFile | None = None


class Described(FileObject):
    json_schema: str | None = Field(None, alias="$schema")
    name: Text | None = None
    id: Text | None = Field(None, description="The name, if there is no other.")
    notes: Text | None = None
    model: str | None = Field(None, description="What produced `recorded`.")
    today: Day | None = Field(None, description="The date that `tomorrow` is counted from.")
    tags: Texts = Field(default_factory=list, description="For -tag, and for a summary row each.")
    origin: Text | None = Field(None, description="Where the conversation and its gold came from.")
    by: Text | None = Field(None, description="Who labelled it.")


class FixtureFile(Described):
    """A conversation, and what should be remembered of it."""

    turns: list[TurnFile] = Field(max_length=MAX_TURNS)
    gold: GoldFile | None = None


class RowFile(Described):
    """One user turn, and the values expected of it."""

    text: _RowText | None = Field(None, description="The turn. An object is sent as JSON.")
    state: _RowText | None = Field(None, description="Another name for `text`.")
    expect: dict[str, _Expected] = Field(
        default_factory=dict, description="A value, or a list of them, by predicate. Null is unlabelled."
    )
    also: dict[str, Texts] = Field(default_factory=dict, description="Other right words, by expected value.")
    unlike: dict[str, Texts] = Field(
        default_factory=dict, description="Words that mean something else, by expected value: never near."
    )
    recorded: RecordedFile | None = None


class PredicateFile(FileObject):
    """Something that may be said of an entity."""

    name: str
    value: Annotated[ValueKind, one_of("kind of value", ValueKind)] | None = Field(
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


class ExampleFile(FileObject):
    """A worked turn, shown to the model before the real one."""

    text: TurnText
    result: ResultFile | None = None
    recorded: ResultFile | None = Field(None, description="Another name for `result`.")
    speaker: Annotated[Speaker, one_of("speaker", Speaker)] = "user"
    before: list[TurnFile] = Field(default_factory=list, description="The turns that came first.")
    known: list[EntityFile] = Field(default_factory=list, description="The entities known by then.")
    open_gaps: Texts = Field(default_factory=list, description="Flagged by then, and not answered.")
    answered_gaps: Texts = Field(default_factory=list, description="Flagged by then, and answered.")
    today: Day | None = None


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


def kind_of_file(data: object) -> str:
    """What a parsed file is meant to be: `fixture`, `row`, `ontology`, `schema` or `saved run`."""
    keys = keys_of(data[0] if isinstance(data, list) and data else data)
    if "turns" in keys:
        return "fixture"
    if keys & {"text", "state", "expect"}:
        return "row"
    if "$defs" in keys:
        return "schema"
    if "extends" in keys or len(keys & set(ESSENTIAL_KEYS)) > 1:
        return "ontology"
    return "saved run" if "format" in keys and keys & {"fixtures", "runs"} else "fixture"

"""The shapes of fixture and ontology files, and the JSON Schemas that are generated from them.

A class's docstring and its fields' descriptions are published in the schemas. A Result is read strictly
where a person wrote it, and leniently where a model did.
"""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)
from pydantic.json_schema import GenerateJsonSchema

from ftest.adapters.files.validation import (
    FileObject,
    IsoDay,
    Text,
    Texts,
    any_as_text,
    bool_as_text,
    word_among,
)
from ftest.core.records.facts import Entity, Priority, Resolution
from ftest.core.records.fixture import Labelling, Speaker
from ftest.core.records.ontology import PEOPLE, ValueKind

MAX_TURNS = 5000
MAX_TURN_BYTES = 2**20
MAX_GOLD_ENTITIES = 500
_MAX_ITEMS = 100_000  # validation lists every faulty item, and millions of them would exhaust memory

ESSENTIAL_KEYS = ("predicates", "entity_types", "system_prompt")
"""What an ontology must have, unless it extends another."""


def within_turn_limit(text: str) -> str:
    """The text, or a ValueError if it is too long for a turn."""
    if len(text) > MAX_TURN_BYTES // 4 and len(text.encode(errors="replace")) > MAX_TURN_BYTES:
        raise ValueError(f"the turn is longer than the limit of {MAX_TURN_BYTES >> 20} MB")
    return text


_Schema = dict[str, Any]
_TurnText = Annotated[Text, AfterValidator(within_turn_limit)]
_SCALARS = ["string", "number", "boolean", "null"]
_RowText = Annotated[
    _TurnText, BeforeValidator(any_as_text), WithJsonSchema({"type": ["string", "number", "object", "array"]})
]
_Expected = Annotated[Texts, WithJsonSchema({"type": [*_SCALARS, "array"], "items": {"type": _SCALARS}})]


def _items(description: str | None = None) -> Any:
    return Field(default_factory=list, max_length=_MAX_ITEMS, description=description)


def _attrs(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key.strip().lower(): bool_as_text(item) for key, item in value.items() if item not in (None, "")}


class EntityFile(FileObject):
    """A person or thing."""

    handle: Text = Field(description="A label such as e1, for statements and gaps to use.")
    type: str = Field(description="One of the ontology's entity types.")
    mention: Text = Field("", description="The speaker's words for it, such as `my husband`.")
    resolution: Annotated[Resolution, word_among("resolution", Resolution)] | None = Field(
        None, description="Left out, it follows from whether there is a name."
    )
    name: Text | None = None
    attrs: Annotated[dict[str, Text], BeforeValidator(_attrs)] = Field(
        default_factory=dict, description='Such as {"rel": "spouse_of:user"}.'
    )
    forget: bool = Field(False, description="True erases it, with all that is said of it.")

    def entity(self, entity_type: str) -> Entity:
        name = (self.name or "").strip() or None
        resolution = self.resolution or ("resolved" if name else "nil_placeholder")
        handle, mention = self.handle.strip(), self.mention or name or ""
        return Entity(handle, entity_type, mention, resolution, name, self.attrs, forget=self.forget)


class GoldEntityFile(EntityFile):
    """A person or thing that should be remembered."""

    also: Texts = Field(default_factory=list, description="Other names and descriptions of it.")
    unlike: Texts = Field(default_factory=list, description="Wordings that mean another: never near.")
    optional: bool = Field(False, description="Doubtful: nothing about it is missed if absent.")

    def entity(self, entity_type: str) -> Entity:
        entity = super().entity(entity_type)
        return replace(entity, also=tuple(self.also), unlike=tuple(self.unlike), optional=self.optional)


class StatementFile(FileObject):
    """A fact."""

    subject: Text = Field(description="A handle, or `user` for the speaker.")
    predicate: str = Field(description="One of the ontology's predicates.")
    value: Text | None = Field(None, description="A literal.")
    object: Text | None = Field(None, description="Another entity's handle.")
    valid_from: Text | None = None
    valid_until: Text | None = None
    recurrence: str | None = Field(None, description="An RRULE, such as FREQ=WEEKLY;BYDAY=MO.")
    confidence: float | None = Field(None, allow_inf_nan=False)
    source_span: Text | None = Field(None, description="The words of the turn that say it.")
    retracted: bool = Field(False, description="True withdraws an earlier statement.")
    forget: bool = Field(False, description="True erases an earlier statement, history and all.")


class GoldStatementFile(StatementFile):
    """A fact that should be stored or, under `forbidden`, one that must not be."""

    also: Texts = Field(
        default_factory=list,
        description="Other right values. A qualifier's is written `recurrence: after mass`.",
    )
    optional: bool = Field(False, description="Neither missed if absent nor extra if present.")
    unlike: Texts = Field(default_factory=list, description="Wordings that mean something else: never near.")


class FollowupFile(FileObject):
    """Something to ask."""

    gap: str = Field(description="HANDLE.name, HANDLE.relation or HANDLE.PREDICATE.")
    priority: Annotated[Priority, word_among("priority", Priority)]
    reason: Text | None = None
    question: Text | None = None


class GoldFollowupFile(FollowupFile):
    """Something that should be asked."""

    turn: int | None = Field(
        None, description="The user turn, from 1, that brings the person up. A later question is late."
    )
    optional: bool = Field(False, description="Neither missed if absent nor extra if present.")


class ResultFile(FileObject):
    """What should be extracted from a turn."""

    entities: list[EntityFile] = _items()
    statements: list[StatementFile] = _items()
    followups: list[FollowupFile] = _items()


class GoldFile(FileObject):
    """What should be remembered at the end of the conversation."""

    entities: list[GoldEntityFile] = Field(default_factory=list, max_length=MAX_GOLD_ENTITIES)
    statements: list[GoldStatementFile] = _items()
    followups: list[GoldFollowupFile] = _items()
    forbidden: list[GoldStatementFile] = _items(
        "Statements that must not be stored. Without a value, any value."
    )
    partial: bool = Field(False, description="What gold leaves out is not counted as extra.")


class RecordedFile(FileObject):
    """What a model extracted from a turn. Its items are read as those of a live reply are."""

    entities: list[Any] = _items()
    statements: list[Any] = _items()
    followups: list[Any] = _items()


class TurnFile(FileObject):
    """What one side said. Only the user's turns are extracted."""

    speaker: Annotated[Speaker, word_among("speaker", Speaker)]
    name: Text | None = Field(None, description="Who says a user turn, where several people share a home.")
    text: _TurnText = ""
    recorded: RecordedFile | None = None


class LabellingFile(FileObject):
    """How `ftest label` made the gold, and how far it has got."""

    drafted_by: Texts = Field(default_factory=list, description="The models whose answers were the draft.")
    reviewed_to: int = Field(ge=0, description="Every user turn up to this one has been reviewed.")
    unfinished: bool = Field(False, description="The review stopped before the last turn's end.")
    made_partial: bool = Field(False, description="Gold is `partial` only until the review is finished.")
    unread: int | None = Field(None, ge=0, description="Statements kept unasked, since two drafts agreed.")

    def labelling(self) -> Labelling:
        return Labelling(
            tuple(self.drafted_by), self.reviewed_to, self.unfinished, self.made_partial, self.unread
        )


class Described(FileObject):
    json_schema: str | None = Field(None, alias="$schema")
    name: Text | None = None
    id: Text | None = Field(None, description="The name, if there is no other.")
    notes: Text | None = None
    model: str | None = Field(None, description="What produced `recorded`.")
    today: IsoDay | None = Field(None, description="The date that `tomorrow` is counted from.")
    household: Text | None = Field(None, description="Conversations of one household share a memory.")
    tags: Texts = Field(default_factory=list, description="For -tag, and for a summary row each.")
    origin: Text | None = Field(None, description="Where the conversation and its gold came from.")
    by: Text | None = Field(None, description="Who labelled it.")
    labelling: LabellingFile | None = None


class FixtureFile(Described):
    """A conversation, and what should be remembered of it."""

    turns: list[TurnFile] = Field(max_length=MAX_TURNS)
    gold: GoldFile | None = None
    remembered: GoldFile | None = Field(
        None, description="All that the household's memory should hold after this conversation."
    )
    remembered_labelling: LabellingFile | None = None
    earlier: dict[str, Any] | None = Field(
        None, description="The memory that a saved conversation began from. ftest writes it."
    )
    ontology: dict[str, Any] | None = Field(
        None, description="The ontology of a saved conversation, unless it is built in. ftest writes it."
    )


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

    text: _TurnText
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


def kind_of_file(data: object) -> str:
    """What a parsed file is meant to be: `fixture`, `row`, `ontology`, `schema` or `saved run`."""
    if isinstance(data, list) and data:
        data = data[0]
    keys = {key.strip().lower() for key in data} if isinstance(data, dict) else set()
    if "turns" in keys:
        return "fixture"
    if keys & {"text", "state", "expect"}:
        return "row"
    if "$defs" in keys:
        return "schema"
    if "extends" in keys or len(keys & set(ESSENTIAL_KEYS)) > 1:
        return "ontology"
    if "format" in keys and keys & {"fixtures", "runs"}:
        return "saved run"
    return "fixture"


class _ForEditors(GenerateJsonSchema):
    """No titles or defaults, which say nothing; and null wherever a key may be left out."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> _Schema:
        inner = schema["schema"]
        return _or_null(self.generate_inner(inner["schema"] if inner["type"] == "nullable" else inner))

    def model_schema(self, schema: Any) -> _Schema:
        generated = super().model_schema(schema)
        generated.pop("title", None)
        return generated


def fixture_schema() -> _Schema:
    """Also that of each line of a .jsonl file."""
    schema = _generated(FixtureFile | RowFile, "ftest fixture")
    schema["$defs"]["RowFile"]["anyOf"] = [{"required": ["text"]}, {"required": ["state"]}]
    return schema


def ontology_schema() -> _Schema:
    schema = _generated(OntologyFile, "ftest ontology")
    predicates = schema["properties"]["predicates"]
    predicates["items"] = {"anyOf": [{"type": "string"}, predicates["items"]]}
    schema["anyOf"] = [{"required": list(ESSENTIAL_KEYS)}, {"required": ["extends"]}]
    return schema


def _generated(shape: Any, title: str) -> _Schema:
    schema = TypeAdapter(shape).json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, "title": title, **schema}


def _or_null(schema: _Schema) -> _Schema:
    if "type" not in schema:
        return schema and {"anyOf": [schema, {"type": "null"}]}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    choices = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return {**schema, **choices, "type": [*types, "null"]}


SCHEMAS = {"fixture": fixture_schema, "ontology": ontology_schema}

"""The shape of a fixture file.

A class's docstring and its fields' descriptions are published in its schema. A Result is read strictly
where a person wrote it, and leniently where a model did.
"""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    WithJsonSchema,
)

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

MAX_TURNS = 5000
MAX_TURN_BYTES = 2**20
MAX_GOLD_ENTITIES = 500
_MAX_ITEMS = 100_000  # validation lists every faulty item, and millions of them would exhaust memory


def within_turn_limit(text: str) -> str:
    """The text, or a ValueError if it is too long for a turn."""
    if len(text) > MAX_TURN_BYTES // 4 and len(text.encode(errors="replace")) > MAX_TURN_BYTES:
        raise ValueError(f"the turn is longer than the limit of {MAX_TURN_BYTES >> 20} MB")
    return text


TurnText = Annotated[Text, AfterValidator(within_turn_limit)]
_SCALARS = ["string", "number", "boolean", "null"]
_RowText = Annotated[
    TurnText, BeforeValidator(any_as_text), WithJsonSchema({"type": ["string", "number", "object", "array"]})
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
    text: TurnText = ""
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

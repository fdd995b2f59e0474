"""A Result as files hold it: strict where a person wrote it, lenient where a model did."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ftest.adapters.files.fields import FileObject, Text, Texts, as_text, one_of
from ftest.core.records.facts import Entity, Priority, Resolution

MAX_GOLD_ENTITIES = 500
MAX_ITEMS = 100_000  # validation lists every faulty item, and millions of them would exhaust memory


def _items(description: str | None = None) -> Any:
    return Field(default_factory=list, max_length=MAX_ITEMS, description=description)


def _attrs(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    pairs = ((key.strip().lower(), as_text(item)) for key, item in value.items())
    return {key: item for key, item in pairs if item is not None and item != ""}


class EntityFile(FileObject):
    """A person or thing."""

    handle: Text = Field(description="A label such as e1, for statements and gaps to use.")
    type: str = Field(description="One of the ontology's entity types.")
    mention: Text = Field("", description="The speaker's words for it, such as `my husband`.")
    resolution: Annotated[Resolution, one_of("resolution", Resolution)] | None = Field(
        None, description="Left out, it follows from whether there is a name."
    )
    name: Text | None = None
    attrs: Annotated[dict[str, Text], BeforeValidator(_attrs)] = Field(
        default_factory=dict, description='Such as {"rel": "spouse_of:user"}.'
    )

    def entity(self, entity_type: str) -> Entity:
        name = (self.name or "").strip() or None
        resolution = self.resolution or ("resolved" if name else "nil_placeholder")
        return Entity(
            self.handle.strip(), entity_type, self.mention or name or "", resolution, name, self.attrs
        )


class GoldEntityFile(EntityFile):
    """A person or thing that should be remembered."""

    also: Texts = Field(default_factory=list, description="Other names and descriptions of it.")
    unlike: Texts = Field(default_factory=list, description="Wordings that mean another: never near.")

    def entity(self, entity_type: str) -> Entity:
        return replace(super().entity(entity_type), also=tuple(self.also), unlike=tuple(self.unlike))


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
    priority: Annotated[Priority, one_of("priority", Priority)]
    reason: Text | None = None
    question: Text | None = None


class GoldFollowupFile(FollowupFile):
    """Something that should be asked."""

    turn: int | None = Field(
        None, description="The user turn, from 1, that brings the person up. A later question is late."
    )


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

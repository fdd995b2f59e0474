"""A Result as files hold it: strict where a person wrote it, lenient where a model did."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ftest.adapters.files.fields import FileObject, Text, Texts, any_as_text, as_text, one_of, plain_word
from ftest.core.records.facts import Entity, Followup, Priority, Resolution, Result, Statement

MAX_GOLD_ENTITIES = 500
MAX_ITEMS = 100_000  # validation lists every faulty item, and millions of them would exhaust memory


def _items(description: str | None = None) -> Any:
    return Field(default_factory=list, max_length=MAX_ITEMS, description=description)


def _attrs(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    pairs = ((key.strip().lower(), as_text(item)) for key, item in value.items())
    return {key: item for key, item in pairs if item is not None and item != ""}


def _resolution(stated: str | None, name: str | None) -> Resolution:
    if stated == "resolved" or (name and stated != "nil_placeholder"):
        return "resolved"
    return "nil_placeholder"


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
        resolution = _resolution(self.resolution, name)
        return Entity(
            self.handle.strip(), entity_type, self.mention or name or "", resolution, name, self.attrs
        )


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

    also: Texts = Field(default_factory=list, description="Other right values.")
    optional: bool = Field(False, description="Neither missed if absent nor extra if present.")


class FollowupFile(FileObject):
    """Something to ask."""

    gap: str = Field(description="HANDLE.name, HANDLE.relation or HANDLE.PREDICATE.")
    priority: Annotated[Priority, one_of("priority", Priority)]
    reason: Text | None = None
    question: Text | None = None


class ResultFile(FileObject):
    """What should be extracted from a turn."""

    entities: list[EntityFile] = _items()
    statements: list[StatementFile] = _items()
    followups: list[FollowupFile] = _items()


class GoldFile(FileObject):
    """What should be remembered at the end of the conversation."""

    entities: list[EntityFile] = Field(default_factory=list, max_length=MAX_GOLD_ENTITIES)
    statements: list[GoldStatementFile] = _items()
    followups: list[FollowupFile] = _items()
    forbidden: list[GoldStatementFile] = _items(
        "Statements that must not be stored. Without a value, any value."
    )
    partial: bool = Field(False, description="What gold leaves out is not counted as extra.")


class RecordedEntity(FileObject):
    handle: Any = ""
    type: Any = ""
    mention: Any = ""
    resolution: Any = ""
    name: Any = None
    attrs: Any = None

    def entity(self) -> Entity:
        name = _text(self.name)
        attrs = _attrs(self.attrs) if isinstance(self.attrs, dict) else {}
        return Entity(
            any_as_text(self.handle),
            any_as_text(self.type),
            any_as_text(self.mention),
            _resolution(plain_word(any_as_text(self.resolution)), name),
            name,
            {key: any_as_text(value) for key, value in attrs.items()},
        )


class RecordedStatement(FileObject):
    subject: Any = ""
    predicate: Any = ""
    value: Any = None
    object: Any = None
    valid_from: Any = None
    valid_until: Any = None
    recurrence: Any = None
    confidence: Any = None
    source_span: Any = None
    retracted: bool = False

    def statement(self) -> Statement:
        texts = map(_text, (self.value, self.object, self.valid_from, self.valid_until, self.recurrence))
        value, target, valid_from, valid_until, recurrence = texts
        return Statement(
            any_as_text(self.subject), any_as_text(self.predicate), value, target, valid_from, valid_until,
            recurrence, _confidence(self.confidence), _text(self.source_span), self.retracted,
        )  # fmt: skip


class RecordedFollowup(FileObject):
    gap: Any = ""
    priority: Any = ""
    reason: Any = None
    question: Any = None

    def followup(self) -> Followup:
        priority: Priority = (
            "immediate" if plain_word(any_as_text(self.priority)) == "immediate" else "banked"
        )
        return Followup(any_as_text(self.gap), priority, _text(self.reason), _text(self.question))


class RecordedFile(FileObject):
    """What a model extracted from a turn. Its keys are checked, its contents are not."""

    entities: list[RecordedEntity] = _items()
    statements: list[RecordedStatement] = _items()
    followups: list[RecordedFollowup] = _items()

    def result(self) -> Result:
        return Result(
            tuple([entity.entity() for entity in self.entities]),
            tuple([statement.statement() for statement in self.statements]),
            tuple([followup.followup() for followup in self.followups]),
        )


def _text(value: Any) -> str | None:
    return None if value is None else any_as_text(value)


def _confidence(value: Any) -> float | None:
    try:
        number = float(value) if value is not None else math.nan
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None

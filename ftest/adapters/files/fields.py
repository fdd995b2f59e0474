"""The forgiving ground rules that every object in a fixture or an ontology follows."""

import re
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, WithJsonSchema, model_validator

from ftest.adapters.files import jsonc
from ftest.core.phrasing import quoted, unknown

MAX_TURN_BYTES = 2**20

_SCALAR = {"type": ["string", "number", "boolean"]}
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]\d\d:\d\d\S*)?")


class FileObject(BaseModel):
    """Keys are read in any letter case; null and the empty string mean absent; other keys are refused."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        tidy = {}
        for key, value in data.items():
            plain = key.strip().lower()
            if plain != key and (plain in data or plain in tidy or not cls._has(plain)):
                tidy[key] = value  # to be refused as it was typed
            elif (value is not None and value != "") or not cls._has(plain):
                tidy[plain] = as_text(value) if isinstance(value, bool) else value
        return tidy

    @classmethod
    def _has(cls, key: str) -> bool:
        return key in cls.model_fields or (key == "$schema" and "json_schema" in cls.model_fields)


def as_text(value: Any) -> Any:
    return jsonc.dumps(value) if isinstance(value, bool) else value


def any_as_text(value: Any) -> str:
    return str(value) if isinstance(value, str) else jsonc.dumps(value)


def keys_of(data: object) -> set[str]:
    return {key.strip().lower() for key in data} if isinstance(data, dict) else set()


def plain_word(text: str) -> str:
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def one_of(what: str, literal: Any) -> BeforeValidator:
    """Reads a Literal's values in any letter case."""
    words = get_args(literal)

    def read(value: Any) -> str:
        word = plain_word(any_as_text(value))
        if word not in words:
            raise ValueError(unknown(what, any_as_text(value), words))
        return word

    return BeforeValidator(read)


def _texts(value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    return [as_text(item) for item in items if item is not None and item != ""]


def _day(value: Any) -> date:
    if found := _ISO_DATE.fullmatch(any_as_text(value).strip()):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    raise ValueError(f'"today" must be a date such as 2025-03-14, not {quoted(any_as_text(value))}')


def within_turn_limit(text: str) -> str:
    if len(text) > MAX_TURN_BYTES // 4 and len(text.encode(errors="replace")) > MAX_TURN_BYTES:
        raise ValueError(f"the turn is longer than the limit of {MAX_TURN_BYTES >> 20} MB")
    return text


Text = Annotated[str, WithJsonSchema(_SCALAR)]
Texts = Annotated[
    list[str],
    BeforeValidator(_texts),
    WithJsonSchema({"type": ["array", "string"], "items": _SCALAR}),
]
"""A list of texts, or one alone."""
TurnText = Annotated[Text, AfterValidator(within_turn_limit)]
Day = Annotated[date, BeforeValidator(_day)]

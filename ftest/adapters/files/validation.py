"""Checking what a person typed against a model: the forgiving ground rules, and the wording of faults.

A fault reads `FILE:LINE: cause; did you mean ...?`
"""

import re
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, WithJsonSchema, model_validator
from pydantic_core import ErrorDetails

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc import JsonSpan, KeyPath
from ftest.adapters.files.text import line_at
from ftest.core.errors import InputError
from ftest.core.phrasing import nearest, quoted, unknown
from ftest.core.printable import printable

MAX_FAULTS = 1000

Fault = tuple[KeyPath, str]
"""Where in the JSON, and the cause."""

_Model = TypeVar("_Model", bound=BaseModel)

_SCALAR = {"type": ["string", "number", "boolean"]}
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]\d\d:\d\d\S*)?")
_SHAPES = {
    "string_type": "text",
    "list_type": "a list, [...]",
    "dict_type": "an object, {...}",
    "model_type": "an object, {...}",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "float_type": "a number",
    "float_parsing": "a number",
    "finite_number": "a number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "greater_than_equal": "0 or more",
}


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
                tidy[plain] = bool_as_text(value)
        return tidy

    @classmethod
    def _has(cls, key: str) -> bool:
        return key in cls.model_fields or (key == "$schema" and "json_schema" in cls.model_fields)


def bool_as_text(value: Any) -> Any:
    return jsonc.dumps(value) if isinstance(value, bool) else value


def any_as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return str(value) if isinstance(value, str) else jsonc.dumps(value)


def plain_word(text: str) -> str:
    """`Month-Day` is `month_day`."""
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def word_among(what: str, literal: Any) -> BeforeValidator:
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
    return [bool_as_text(item) for item in items if item is not None and item != ""]


def _day(value: Any) -> date:
    if found := _ISO_DATE.fullmatch(any_as_text(value).strip()):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    raise ValueError(f'"today" must be a date such as 2025-03-14, not {quoted(any_as_text(value))}')


Text = Annotated[str, WithJsonSchema(_SCALAR)]
Texts = Annotated[
    list[str],
    BeforeValidator(_texts),
    WithJsonSchema({"type": ["array", "string"], "items": _SCALAR}),
]
"""A list of texts, or one alone."""
IsoDay = Annotated[date, BeforeValidator(_day)]


def parsed(text: str, path: str, line: int | None = None) -> tuple[Any, list[Fault]]:
    """The value, and a fault for each repeated key. Text that is not JSON raises InputError."""
    try:
        data, repeated = jsonc.loads(text)
    except jsonc.JsonError as error:
        raise InputError(printable(f"{path}:{line or line_at(text, error.offset)}: {error}")) from None
    return data, [(where, f"repeated key {quoted(where[-1])}") for where in repeated]


def validated(model: type[_Model], data: object, faults: list[Fault]) -> _Model | None:
    """The data as the model, or None if its shape is wrong. What is wrong is added to `faults`.

    Misspelt keys are noted and then mended in `data`, so that the faults behind them show too.
    """
    while True:
        try:
            return model.model_validate(data)
        except ValidationError as error:
            details = error.errors(include_url=False)[: MAX_FAULTS + 1]
        strays = [detail["loc"] for detail in details if detail["type"] == "extra_forbidden"]
        if not strays:
            faults += map(_fault, details)
            return None
        for path in strays:
            faults.append((path, _mend_key(data, path, _keys_at(model, path[:-1]))))
        if len(faults) > MAX_FAULTS:
            return None


def member(data: object, key: str) -> Any:
    """A member of an object that has not been validated, in any letter case."""
    if not isinstance(data, dict):
        return None
    return data.get(_as_typed(key, data))


def located(faults: list[Fault], text: str, path: str, line: int | None = None) -> list[str]:
    """Each fault with its file and line, in file order. `line` is given for a line of JSON Lines."""
    if line is not None:
        return [printable(f"{path}:{line}: {cause}") for _, cause in faults]
    root = JsonSpan.of(jsonc.blank(text))
    lines, previous, number = [], 0, 1
    for offset, cause in sorted((_span_at(root, where).head, cause) for where, cause in faults):
        number += line_at(text, offset, previous) - 1
        previous = offset
        lines.append(printable(f"{path}:{number}: {cause}"))
    return lines


def _as_typed(key: str, data: dict[str, Any]) -> str:
    """The object's own spelling of the key, if it has one."""
    if key not in data:
        for typed in data:
            if typed.strip().lower() == key:
                return typed
    return key


def _mend_key(data: Any, path: KeyPath, keys: list[str]) -> str:
    """Takes a stray key out, gives its value to the key that was meant, and returns the cause."""
    for step in path[:-1]:
        data = data[step] if isinstance(step, int) else member(data, step)
    key = str(path[-1])
    value = data.pop(_as_typed(key, data))
    if key.strip().lower() in keys:
        return f"repeated key {quoted(key)}"
    meant = nearest(key, keys)
    if meant and _as_typed(meant, data) not in data:
        data[meant] = value
    return unknown("key", key, keys)


def _span_at(span: JsonSpan, path: KeyPath) -> JsonSpan:
    """As far along the path as the text goes, through keys that have been mended."""
    for step in path:
        found = span.get(step)
        if found is None and isinstance(step, str):
            typed = [inner.key for inner in span.members[:50] if inner.key]
            found = span.get(nearest(step, typed) or step)
        if found is None:
            break
        span = found
    return span


def _fault(detail: ErrorDetails) -> Fault:
    kind, path = detail["type"], detail["loc"]
    if kind == "missing":
        return path[:-1], f"{_name(path[:-1])} has no {quoted(path[-1])}"
    if kind == "too_long":
        return path, f"{_name(path)} holds more than the limit of {detail['ctx']['max_length']:,}"
    if kind == "too_short":
        return path, f"{_name(path)} is empty"
    if kind in _SHAPES:
        return path, f"{_name(path)} must be {_SHAPES[kind]}, not {_shape(detail['input'])}"
    return path, detail["msg"].removeprefix("Value error, ")


def _keys_at(model: Any, path: KeyPath) -> list[str]:
    for step in path:
        if isinstance(step, str):
            model = _model_within(model.model_fields[step].annotation)
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_within(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    for argument in get_args(annotation):
        if model := _model_within(argument):
            return model
    return None


def _name(path: KeyPath) -> str:
    if not path:
        return "the top level"
    if isinstance(path[-1], int):
        return f"item {path[-1] + 1} of {_name(path[:-1])}"
    return quoted(path[-1])


def _shape(value: object) -> str:
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return "a list"
    return quoted(value) if type(value) is str else jsonc.dumps(value)[:60]

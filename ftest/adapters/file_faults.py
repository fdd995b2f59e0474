"""Faults in a file, worded for the person who typed it: `FILE:LINE: cause; did you mean ...?`"""

import difflib
from collections.abc import Iterable
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ftest.adapters import jsonc
from ftest.adapters.file_text import line_at
from ftest.adapters.jsonc_spans import Span
from ftest.core.printable import printable

MAX_FAULTS = 1000

Fault = tuple[jsonc.Path, str]
Model = TypeVar("Model", bound=BaseModel)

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
}


def quoted(text: object) -> str:
    shown = str(text)
    return f'"{shown}"' if len(shown) <= 60 else f'"{shown[:57]}..."'


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    spellings = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word[:200].casefold(), spellings, 1, cutoff)
    return spellings[close[0]] if close else None


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """`unknown speaker "usre"; did you mean "user"?`, or else what would do."""
    return f"unknown {what} {quoted(word)}{advice(word, known)}"


def advice(word: str, known: Iterable[str]) -> str:
    names = list(known)
    if close := nearest(word, names):
        return f"; did you mean {quoted(close)}?"
    return f"; use {', '.join(names[:30])}{', ...' * (len(names) > 30)}" if names else ""


def validated(model: type[Model], data: object, faults: list[Fault]) -> Model | None:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        details = error.errors(include_url=False)[: MAX_FAULTS + 1]
        explained = [(detail, *_explain(model, detail)) for detail in details]
    # A key that was misspelt is not missing as well.
    meant = {(*detail["loc"][:-1], key) for detail, _, key in explained if key}
    faults += [(detail["loc"], cause) for detail, cause, _ in explained if detail["loc"] not in meant]
    return None


def located(faults: list[Fault], text: str, path: str, line: int | None = None) -> list[str]:
    """Each fault with its file and line, in file order. `line` is given for a line of JSON Lines."""
    if line is not None:
        return [printable(f"{path}:{line}: {cause}") for _, cause in faults]
    root = Span.of(jsonc.blank(text))
    lines, previous, number = [], 0, 1
    for offset, cause in sorted((root.nearest(where).head, cause) for where, cause in faults):
        number += line_at(text, offset, previous) - 1
        previous = offset
        lines.append(printable(f"{path}:{number}: {cause}"))
    return lines


def repeated_keys(paths: list[jsonc.Path]) -> list[Fault]:
    return [(path, f"repeated key {quoted(path[-1])}") for path in paths]


def _explain(model: type[BaseModel], detail: ErrorDetails) -> tuple[str, str | None]:
    """The cause, and the key that was probably meant."""
    kind, path = detail["type"], detail["loc"]
    if kind == "extra_forbidden":
        key, keys = str(path[-1]), _keys_at(model, path[:-1])
        if key.strip().lower() in keys:
            return f"repeated key {quoted(key)}", None
        return unknown("key", key, keys), nearest(key, keys)
    if kind == "missing":
        return f"{_name(path[:-1])} has no {quoted(path[-1])}", None
    if kind == "too_long":
        return f"{_name(path)} holds more than the limit of {detail['ctx']['max_length']:,}", None
    if kind == "too_short":
        return f"{_name(path)} is empty", None
    if kind in _SHAPES:
        return f"{_name(path)} must be {_SHAPES[kind]}, not {_shape(detail['input'])}", None
    return detail["msg"].removeprefix("Value error, "), None


def _keys_at(model: Any, path: jsonc.Path) -> list[str]:
    for step in path:
        if isinstance(step, str):
            model = _model_within(model.model_fields[step].annotation)
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_within(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)


def _name(path: jsonc.Path) -> str:
    if not path:
        return "the top level"
    if isinstance(path[-1], int):
        return f"item {path[-1] + 1} of {_name(path[:-1])}"
    return quoted(path[-1])


def _shape(value: object) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return quoted(value) if type(value) is str else jsonc.dumps(value)[:60]

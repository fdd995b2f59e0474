"""Faults in a file, worded for the person who typed it: `FILE:LINE: cause; did you mean ...?`"""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc_spans import Span
from ftest.adapters.files.text import line_at
from ftest.core.phrasing import nearest, quoted, unknown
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


def validated(model: type[Model], data: object, faults: list[Fault]) -> Model | None:
    """Misspelt keys are noted and then mended in `data`, so that the faults behind them show too."""
    while True:
        try:
            return model.model_validate(data)
        except ValidationError as error:
            details = error.errors(include_url=False)[: MAX_FAULTS + 1]
        strays = [detail["loc"] for detail in details if detail["type"] == "extra_forbidden"]
        if not strays:
            faults += [(_where(detail), _explain(detail)) for detail in details]
            return None
        faults += [(path, _mend_key(data, path, _keys_at(model, path[:-1]))) for path in strays]
        if len(faults) > MAX_FAULTS:
            return None


def member(data: object, key: str) -> Any:
    """A member of an object that has not been validated, in any letter case."""
    if not isinstance(data, dict):
        return None
    return data[key] if key in data else next((data[k] for k in data if k.strip().lower() == key), None)


def located(faults: list[Fault], text: str, path: str, line: int | None = None) -> list[str]:
    """Each fault with its file and line, in file order. `line` is given for a line of JSON Lines."""
    if line is not None:
        return [printable(f"{path}:{line}: {cause}") for _, cause in faults]
    root = Span.of(jsonc.blank(text))
    lines, previous, number = [], 0, 1
    for offset, cause in sorted((_span_at(root, where).head, cause) for where, cause in faults):
        number += line_at(text, offset, previous) - 1
        previous = offset
        lines.append(printable(f"{path}:{number}: {cause}"))
    return lines


def repeated_keys(paths: list[jsonc.Path]) -> list[Fault]:
    return [(path, f"repeated key {quoted(path[-1])}") for path in paths]


def _mend_key(data: Any, path: jsonc.Path, keys: list[str]) -> str:
    for step in path[:-1]:
        data = data[step] if isinstance(step, int) else member(data, step)
    key = str(path[-1])
    value = data.pop(key if key in data else next(k for k in data if k.strip().lower() == key))
    if key.strip().lower() in keys:
        return f"repeated key {quoted(key)}"
    if (meant := nearest(key, keys)) and not any(k.strip().lower() == meant for k in data):
        data[meant] = value
    return unknown("key", key, keys)


def _span_at(span: Span, path: jsonc.Path) -> Span:
    """As far along the path as the text goes, through keys that have been mended."""
    for step in path:
        found = span.get(step)
        if found is None and isinstance(step, str):
            found = span.get(nearest(step, (m.key for m in span.members[:50] if m.key)) or step)
        if found is None:
            break
        span = found
    return span


def _where(detail: ErrorDetails) -> jsonc.Path:
    return detail["loc"][:-1] if detail["type"] == "missing" else detail["loc"]


def _explain(detail: ErrorDetails) -> str:
    kind, path = detail["type"], detail["loc"]
    if kind == "missing":
        return f"{_name(path[:-1])} has no {quoted(path[-1])}"
    if kind == "too_long":
        return f"{_name(path)} holds more than the limit of {detail['ctx']['max_length']:,}"
    if kind == "too_short":
        return f"{_name(path)} is empty"
    if kind in _SHAPES:
        return f"{_name(path)} must be {_SHAPES[kind]}, not {_shape(detail['input'])}"
    return detail["msg"].removeprefix("Value error, ")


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

"""The core's records as plain JSON values, and back again with every type checked.

pydantic would do this, but it costs a run that only writes its import, and it refuses lone surrogates.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from datetime import date
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

Record = TypeVar("Record")
_Reader = Callable[[Any], Any]

_AS_THEY_ARE = frozenset((str, int, bool, NoneType))
_NEVER = object()
_KIND_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class ShapeError(ValueError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = ""

    def within(self, step: str) -> "ShapeError":
        self.place = step + self.place
        return self

    def __str__(self) -> str:
        return f"{self.place.lstrip('.') or 'it'} {self.cause}"


def plain(value: Any) -> Any:
    """A record's key is left out if it is optional and holds nothing. Numbers are always written."""
    kind: type = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is tuple or kind is list:
        return [plain(item) for item in value]
    if kind is float:
        return value if math.isfinite(value) else None
    if keys := _keys(kind):
        return {
            key: item if type(item) is str else plain(item)
            for key, nothing in keys
            if (item := getattr(value, key)) is not nothing and (item or item != nothing)
        }
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return value.isoformat() if isinstance(value, date) else value


@cache
def _keys(kind: type) -> tuple[tuple[str, object], ...]:
    if not is_dataclass(kind):
        return ()
    defaults = {
        key.name: key.default if key.default_factory is MISSING else key.default_factory()
        for key in fields(kind)
    }
    return tuple(
        (name, default if not default and type(default) not in (int, float) else _NEVER)
        for name, default in defaults.items()
    )


def rebuild(kind: type[Record], data: object) -> Record:
    """The inverse of `plain`. Unknown keys are ignored, so that a later release may add some."""
    record: Record = _reader(kind)(data)  # type: ignore[arg-type]
    return record


def expect(kind: type[Record], value: object) -> Record:
    if type(value) is not kind:
        raise ShapeError(f"is not {_KIND_NAMES[kind]}")
    return value


@cache
def _reader(kind: Any) -> _Reader:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (read,) = (_reader(argument) for argument in arguments if argument is not NoneType)
        return lambda value: None if value is None else read(value)
    if origin is Literal:
        return lambda value: _one_of(arguments, value)
    if origin is tuple:
        read = _reader(arguments[0])
        return lambda value: _items(read, value)
    if origin in (Mapping, dict):
        read = _reader(arguments[1])
        return lambda value: {key: read(item) for key, item in expect(dict, value).items()}
    if is_dataclass(kind):
        return _record_reader(kind)
    return {date: _date, float: _number, int: _count}.get(kind) or (lambda value: expect(kind, value))


def _record_reader(kind: Any) -> _Reader:
    readers = {key: _reader(hint) for key, hint in get_type_hints(kind).items()}
    required = [key.name for key in fields(kind) if key.default is MISSING is key.default_factory]

    def read(value: object) -> Any:
        values = {}
        for key, item in expect(dict, value).items():
            if key in readers:
                try:
                    values[key] = readers[key](item)
                except ShapeError as error:
                    raise error.within(f".{key}") from None
        for key in required:
            if key not in values:
                raise ShapeError(f"has no {key}")
        return kind(**values)

    return read


def _items(read: _Reader, value: object) -> tuple[Any, ...]:
    given, items = expect(list, value), []
    try:
        for item in given:
            items.append(read(item))
    except ShapeError as error:
        raise error.within(f"[{len(items)}]") from None
    return tuple(items)


def _one_of(choices: tuple[str, ...], value: object) -> object:
    if value not in choices:
        raise ShapeError(f"is not one of {', '.join(choices)}")
    return value


def _date(value: object) -> date:
    try:
        return date.fromisoformat(expect(str, value))
    except ValueError:
        raise ShapeError("is not a date") from None


def _number(value: Any) -> float:
    if type(value) not in (int, float) or not abs(value) < 1e308:
        raise ShapeError("is not a number")
    return float(value)


def _count(value: object) -> int:
    number = expect(int, value)
    if abs(number) >= 2**63:
        raise ShapeError("is too large")
    return number

"""JSON as people type it. Comments and trailing commas are blanked, so every offset stays true."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NoReturn

MAX_DEPTH = 64
TOO_DEEP = f"nested more than {MAX_DEPTH} deep"

# The closing quote is optional so that a match never fails: that keeps every scan linear.
_STRING = r'"(?:[^"\\\r\n]++|\\[^\r\n])*+(?P<closed>")?'
_ODD_SPACE = "[\x0b\x0c\x1a\xa0\u2000-\u200b\u2028\u2029\u202f\u2060\u3000\ufeff]"
_COMMENT = re.compile(rf"{_STRING}|(?P<blank>(?://|#|```)[^\r\n]*|/\*(?s:.*?)\*/|{_ODD_SPACE})|/\*(?s:.*)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(?P<blank>,)(?=[ \t\r\n]*+(?:[\]}}]|\Z))")
_STRINGS = re.compile(_STRING)
_BRACKETS = re.compile(rf"{_STRING}|[\[\]{{}}]")
_CONSTANTS = re.compile(rf"{_STRING}|NaN|-?Infinity")
_NOT_LINE_END = re.compile(r"[^\r\n]+")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE)
_GAP = re.compile(r"[ \t\r\n,:]*")
# It only finds where a value ends, so it builds as little as it can.
_SKIPPER = json.JSONDecoder(strict=False, parse_int=len, parse_float=len, object_pairs_hook=len)

KeyPath = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


class JsonError(ValueError):
    """Says in plain words what is wrong at an offset of the text."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


class _Number(str):
    """A number as it was typed: `12.50` stays `12.50`."""

    __slots__ = ()


class _Repeats(dict[str, Any]):
    """An object in which a key stood twice."""

    repeated: list[str]


class _Constant(Exception):
    pass


_number = lru_cache(maxsize=4096)(_Number)


def loads(text: str) -> tuple[Any, list[KeyPath]]:
    """The value, and the path of every repeated key. Raises JsonError."""
    if _SURROGATE_ESCAPE.search(text):  # half an emoji, cut off by some export, could never be written again
        text = _ESCAPES.sub(lambda found: "\\ufffd" if found["half"] else found[0], text)
    try:
        parsed = _decode(text, strict=True)
    except (json.JSONDecodeError, RecursionError, _Constant):
        return _parse_blanked(blank(text))
    _ensure_shallow(text)
    return parsed


def _parse_blanked(text: str) -> tuple[Any, list[KeyPath]]:
    _ensure_shallow(text)
    try:
        # Every string left ends on its line, so leniency lets a typed tab through but hides no lost quote.
        return _decode(_up_to_unclosed_string(text), strict=False)
    except json.JSONDecodeError as error:
        raise _explained(error, text) from None
    except _Constant:
        found = next(found for found in _CONSTANTS.finditer(text) if found[0][0] != '"')
        raise JsonError(found.start(), f"{found[0]} is not JSON; write null for no value") from None


def _up_to_unclosed_string(text: str) -> str:
    for found in _STRINGS.finditer(text):
        if not found["closed"]:
            return text[: found.start() + 1]
    return text


def _decode(text: str, *, strict: bool) -> tuple[Any, list[KeyPath]]:
    saw_repeat = False

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal saw_repeat
        unique = dict(pairs)
        if len(unique) == len(pairs):
            return unique
        saw_repeat, marked = True, _Repeats(unique)
        marked.repeated = [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]
        return marked

    value = json.JSONDecoder(
        object_pairs_hook=members,
        parse_int=_number,
        parse_float=_number,
        parse_constant=_refuse,
        strict=strict,
    ).decode(text)
    return value, list(_repeated(value, ())) if saw_repeat else []


def blank_comments(text: str) -> str:
    """The text with spaces for its comments. Line ends stay."""
    return _COMMENT.sub(_blanked, text)


def blank(text: str) -> str:
    """Plain JSON of the same length."""
    return _TRAILING_COMMA.sub(_blanked, blank_comments(text))


def comments_in(text: str) -> list[str]:
    return [found[0] for found in _COMMENT.finditer(text) if found["blank"] and found[0][0] in "/#`"]


def dumps(value: Any) -> str:
    """One line of JSON, with numbers as they were typed."""
    if isinstance(value, _Number):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def is_too_deep(value: object) -> bool:
    """For what the json module has parsed: it takes more levels than code that recurses can follow."""
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        members = chain.from_iterable(held.values() if type(held) is dict else held for held in level)
        level = [member for member in members if type(member) in (dict, list)]
        if not level:
            return False
    return True


def _blanked(found: re.Match[str]) -> str:
    if found["blank"] is None:
        return found[0]
    return _NOT_LINE_END.sub(lambda line: " " * len(line[0]), found[0])


def _refuse(_constant: str) -> NoReturn:
    raise _Constant


def _ensure_shallow(text: str) -> None:
    if text.count("{") + text.count("[") <= MAX_DEPTH:
        return
    depth = 0
    for found in _BRACKETS.finditer(text):
        first = text[found.start()]
        if first in "[{":
            depth += 1
        elif first in "]}":
            depth -= 1
        if depth > MAX_DEPTH:
            raise JsonError(found.start(), TOO_DEEP)


def _repeated(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(value, _Repeats):
        for key in value.repeated:
            yield (*path, key)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _repeated(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _repeated(item, (*path, index))


def _explained(error: json.JSONDecodeError, text: str) -> JsonError:
    at, rest = error.pos, text[error.pos : error.pos + 40]
    end_of_previous = max(len(text[:at].rstrip()) - 1, 0)
    if error.msg.startswith("Unterminated string"):
        return JsonError(at, "a string is not closed on its line; write \\n for a line break")
    if error.msg.startswith("Invalid \\"):
        return JsonError(at, "a backslash begins no JSON escape; write \\\\ for a backslash")
    if not text.strip():
        return JsonError(end_of_previous, "there is no JSON in it")
    if not rest:
        return JsonError(end_of_previous, "the JSON ends too soon")
    if rest.startswith("/*"):
        return JsonError(at, "a /* comment is never closed")
    shown = rest.splitlines()[0].strip()[:20]
    if rest[0] in "'‘’“”„`":
        return JsonError(at, f'JSON needs straight double quotes (") at {shown}')
    if error.msg.startswith("Expecting ','") and rest[0] in '"{[':
        return JsonError(end_of_previous, f"a comma is missing before {shown}")
    return JsonError(at, f"{_expectation(error.msg, rest)} at {shown}")


def _expectation(message: str, rest: str) -> str:
    if message.startswith("Extra data"):
        hint = " (one a line needs a .jsonl file)" if rest[0] == "{" else ""
        return f"more follows the end of the JSON{hint}"
    if message.startswith("Expecting ','"):
        return 'expected a comma or a closing bracket (text needs quotes, and \\" for a quote within it)'
    if message.startswith("Expecting ':'"):
        return "expected a colon"
    if message.startswith("Expecting property"):
        return "expected a key in double quotes"
    return "expected a value (text in double quotes, a number, true, false or null)"


@dataclass(frozen=True)
class JsonSpan:
    """One value in valid, blanked JSON: for a fault's line number, and for edits in place.

    Its members are found only when asked for.
    """

    text: str
    start: int
    end: int
    key: str | None = None
    key_start: int | None = None

    @classmethod
    def of(cls, text: str) -> "JsonSpan":
        """The top-level value."""
        return cls(text, _skip(text, 0), len(text.rstrip()))

    @property
    def head(self) -> int:
        """Where the value begins, or its key if it has one."""
        return self.start if self.key_start is None else self.key_start

    @property
    def source(self) -> str:
        return self.text[self.start : self.end]

    @cached_property
    def members(self) -> list["JsonSpan"]:
        return list(self._scan()) if self.text[self.start] in "[{" else []

    def get(self, step: str | int) -> "JsonSpan | None":
        """A member by index, or by key: as spelt if there is one, or else in any letter case."""
        if isinstance(step, int):
            return self.members[step] if step < len(self.members) else None
        return self._by_key.get(step)

    def nearest(self, path: KeyPath) -> "JsonSpan":
        """The value at that path, or the last one on the way to it."""
        member = self.get(path[0]) if path else None
        return member.nearest(path[1:]) if member else self

    @cached_property
    def _by_key(self) -> dict[str, "JsonSpan"]:
        spelt = {member.key: member for member in self.members if member.key is not None}
        return {key.strip().lower(): member for key, member in spelt.items()} | spelt

    def _scan(self) -> Iterator["JsonSpan"]:
        text, at = self.text, _skip(self.text, self.start + 1)
        while at < self.end - 1:
            key = key_start = None
            if text[self.start] == "{":
                key_start = at
                key, at = _SKIPPER.raw_decode(text, at)
                at = _skip(text, at)
            _, end = _SKIPPER.raw_decode(text, at)
            yield JsonSpan(text, at, end, key, key_start)
            at = _skip(text, end)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at

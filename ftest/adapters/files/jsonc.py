"""JSON as people type it. Comments and trailing commas are blanked, so every offset stays true."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NoReturn

MAX_DEPTH = 64

# The closing quote is optional so that a match never fails: that keeps every scan linear.
STRING = r'"(?:[^"\\\r\n]++|\\[^\r\n])*+(?P<closed>")?'
_ODD_SPACE = "[\x0b\x0c\x1a\xa0\u2000-\u200b\u2028\u2029\u202f\u2060\u3000\ufeff]"
_COMMENT = re.compile(rf"{STRING}|(?P<blank>(?://|#|```)[^\r\n]*|/\*(?s:.*?)\*/|{_ODD_SPACE})|/\*(?s:.*)")
_TRAILING_COMMA = re.compile(rf"{STRING}|(?P<blank>,)(?=[ \t\r\n]*+(?:[\]}}]|\Z))")
_STRINGS = re.compile(STRING)
_BRACKETS = re.compile(rf"{STRING}|[\[\]{{}}]")
_CONSTANTS = re.compile(rf"{STRING}|NaN|-?Infinity")
_NOT_LINE_END = re.compile(r"[^\r\n]+")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE)

Path = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


class JsonError(ValueError):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


class Number(str):
    """A number as it was typed: `12.50` stays `12.50`."""

    __slots__ = ()


class _Repeats(dict[str, Any]):
    """An object in which a key stood twice."""

    repeated: list[str]


class _Constant(Exception):
    pass


_number = lru_cache(maxsize=4096)(Number)


def parse(text: str) -> tuple[Any, list[Path]]:
    """The value, and the path of every repeated key."""
    if _SURROGATE_ESCAPE.search(text):  # half an emoji, cut off by some export, could never be written again
        text = _ESCAPES.sub(lambda found: "\\ufffd" if found["half"] else found[0], text)
    try:
        parsed = _decode(text, strict=True)
    except (json.JSONDecodeError, RecursionError, _Constant):
        return _parse_blanked(blank(text))
    _ensure_shallow(text)
    return parsed


def _parse_blanked(text: str) -> tuple[Any, list[Path]]:
    _ensure_shallow(text)
    unclosed = next((found.start() for found in _STRINGS.finditer(text) if not found["closed"]), None)
    try:
        # Every string left ends on its line, so leniency lets a typed tab through but hides no lost quote.
        return _decode(text if unclosed is None else text[: unclosed + 1], strict=False)
    except json.JSONDecodeError as error:
        raise _explained(error, text) from None
    except _Constant:
        found = next(found for found in _CONSTANTS.finditer(text) if found[0][0] != '"')
        raise JsonError(found.start(), f"{found[0]} is not JSON; write null for no value") from None


def _decode(text: str, *, strict: bool) -> tuple[Any, list[Path]]:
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
    return _COMMENT.sub(_blanked, text)


def blank(text: str) -> str:
    """Plain JSON of the same length."""
    return _TRAILING_COMMA.sub(_blanked, blank_comments(text))


def comments_in(text: str) -> list[str]:
    return [found[0] for found in _COMMENT.finditer(text) if found["blank"] and found[0][0] in "/#`"]


def dumps(value: Any) -> str:
    """One line of JSON, with numbers as they were typed."""
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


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
        depth += (first in "[{") - (first in "]}")
        if depth > MAX_DEPTH:
            raise JsonError(found.start(), f"nested more than {MAX_DEPTH} deep")


def _repeated(value: Any, path: Path) -> Iterator[Path]:
    if isinstance(value, _Repeats):
        yield from ((*path, key) for key in value.repeated)
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _repeated(item, (*path, step))


def _explained(error: json.JSONDecodeError, text: str) -> JsonError:
    at, rest = error.pos, text[error.pos : error.pos + 40]
    end_of_previous = max(len(text[:at].rstrip()) - 1, 0)
    if error.msg.startswith("Unterminated string"):
        return JsonError(at, "a string is not closed on its line; write \\n for a line break")
    if error.msg.startswith("Invalid \\"):
        return JsonError(at, "a backslash begins no JSON escape; write \\\\ for a backslash")
    if not rest:
        return JsonError(
            end_of_previous, "the JSON ends too soon" if text.strip() else "there is no JSON in it"
        )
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
        return "more follows the end of the JSON" + (" (one a line needs a .jsonl file)" * (rest[0] == "{"))
    if message.startswith("Expecting ','"):
        return 'expected a comma or a closing bracket (text needs quotes, and \\" for a quote within it)'
    if message.startswith("Expecting ':'"):
        return "expected a colon"
    if message.startswith("Expecting property"):
        return "expected a key in double quotes"
    return "expected a value (text in double quotes, a number, true, false or null)"

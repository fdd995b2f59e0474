"""Finds the JSON values in a model's text, in time linear in its length."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

_MAX_DEPTH = 64
_MAX_PIECES = 2000
_MAX_TOKENS = 500_000

_START = re.compile(r"""\{\s*+(?:["'}]|\w{1,40}+\s*+:|/[/*])|\[\s*+\{\s*+["'}]""")
_EARNEST = re.compile(r"""(?:\[\s*+)?\{\s*+["']\w++["']\s*+:""")
_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<plain>"(?:[^"\\]|\\.)*+"|:|-?\d[\d.eE+-]*+|(?:true|false|null|NaN|-?Infinity)\b)
    | (?P<comma>,) | (?P<open>[{\[]) | (?P<close>[}\]])
    | (?P<comment>//[^\n]*+|/\*.*?\*/)
    | (?P<quoted>'(?:[^'\\\n]|\\.)*+')
    | (?P<python>(?:True|False|None)\b)
    | (?P<key>[A-Za-z_]\w*+(?=\s*+:))
    )""",
    re.X | re.S,
)
_UNFINISHED = re.compile(r"""\s*+(?:"(?:[^"\\]|\\.?)*+|'(?:[^'\\\n]|\\.?)*+|/\*.*+|[\w-]*+)\Z""", re.S)
_PYTHON = {"True": "true", "False": "false", "None": "null"}
_REPAIRS = {
    "comment": "the JSON had comments",
    "quoted": "the JSON had single quotes",
    "python": "the JSON had Python's True, False or None",
    "key": "the JSON had keys without quotes",
}


class WrittenNumber(str):
    """A JSON number as it was written, so that 7.30 keeps its zero."""


class Repeated:
    """Stands for the value of a key that was given twice, differently."""


class TooTangledError(Exception):
    """The text has too many false starts, or too much JSON, to search."""


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of text that starts like JSON: its value, or why it has none."""

    start: int
    end: int
    value: Any = None
    fault: str = ""
    unfinished: bool = False  # the text ends inside it
    repairs: tuple[str, ...] = ()


def parse_whole(text: str) -> Any:
    """Raises ValueError unless all of the text is one JSON value."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise ValueError(f"nested more than {_MAX_DEPTH} deep") from None


def decoded(value: object) -> object:
    """The value that a string encodes, if it is JSON; else the value itself."""
    if isinstance(value, str):
        with suppress(ValueError):
            return parse_whole(value)
    return value


def find_pieces(text: str) -> Iterator[Piece]:
    """The outermost objects and lists of objects, sound or broken, in order. Raises TooTangledError."""
    position = 0
    budget = 4 * len(text)  # of characters to scan, since a false start is scanned again
    allowance = iter(range(_MAX_TOKENS))  # every scan draws on it, one for each token
    for _ in range(_MAX_PIECES):
        start = _START.search(text, position)
        if not start:
            return
        piece, position = _scan(text, start.start(), allowance)
        if piece.fault and not _EARNEST.match(text, piece.start):
            position = piece.start + 1  # a brace in chat, which the answer may follow
        yield piece
        budget -= piece.end - piece.start
        if budget < 0:
            break
    raise TooTangledError


def _scan(text: str, start: int, allowance: Iterator[int]) -> tuple[Piece, int]:
    """The piece that begins at `start`, and where to look for the next. Its tokens are mended into JSON."""
    tokens: list[str] = []
    repairs: dict[str, None] = {}
    depth, position, last = 0, start, start
    while token := _TOKEN.match(text, position):
        if next(allowance, None) is None:
            raise TooTangledError
        kind = token.lastgroup or ""
        last, position = token.start(kind), token.end()
        if kind == "open":
            depth += 1
            if depth > _MAX_DEPTH:
                return Piece(start, position, fault=f"it is nested more than {_MAX_DEPTH} deep"), len(text)
        elif kind == "close":
            depth -= 1
            if tokens[-1] == ",":
                repairs["the JSON had a trailing comma"] = None
                tokens.pop()
        elif kind in _REPAIRS:
            repairs[_REPAIRS[kind]] = None
        if kind != "comment":
            tokens.append(_as_json(kind, token[kind]))
        if not depth:
            return _parsed(" ".join(tokens), start, position, tuple(repairs)), position
    if _UNFINISHED.match(text, position):
        return Piece(start, len(text), fault="it stops before its end", unfinished=True), len(text)
    # A stray quote in chat may have swallowed the opening of the real answer, so look inside the last token.
    near = text[position : position + 30].strip()
    return Piece(start, position, fault=f"it cannot be read at `{near}`"), last + 1


def _as_json(kind: str, token: str) -> str:
    if kind == "quoted":
        swapped = {"\\'": "'", '"': '\\"'}
        return '"' + re.sub(r'\\.|"', lambda found: swapped.get(found[0], found[0]), token[1:-1]) + '"'
    if kind == "python":
        return _PYTHON[token]
    return f'"{token}"' if kind == "key" else token


def _parsed(source: str, start: int, end: int, repairs: tuple[str, ...]) -> Piece:
    try:
        return Piece(start, end, _DECODER.decode(source), repairs=repairs)
    except json.JSONDecodeError:
        repairs = (*repairs, "the JSON had a raw line break or a bad escape in a string")
    try:
        mended = re.sub(r"\\.", lambda found: "'" if found[0] == "\\'" else found[0], source)
        return Piece(start, end, _LOOSE_DECODER.decode(mended), repairs=repairs)
    except json.JSONDecodeError as error:
        near = error.doc[error.pos : error.pos + 30]
        return Piece(start, end, fault=f"{error.msg.lower()} at `{near}`")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        last = dict(found)
        for key, value in pairs:
            if value != last[key]:
                found[key] = Repeated()
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=WrittenNumber, parse_float=WrittenNumber)
_LOOSE_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=WrittenNumber, parse_float=WrittenNumber, strict=False
)

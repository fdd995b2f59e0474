"""The values of a JSON or JSON Lines file one at a time, without holding the file."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from ftest.adapters.files.jsonc import TOO_DEEP, is_too_deep
from ftest.adapters.files.text import line_at
from ftest.adapters.logs.formats.librechat import is_nested_export
from ftest.core.errors import InputError

MAX_RECORD_LENGTH = 128 * 2**20

_PIECE = 2**16
_LONGEST_TOKEN = 64  # but for a string; a fault this near the end of a piece may be only the cut
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")  # files that were joined end to end hold further marks
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)


class Value(NamedTuple):
    line: int
    array: int  # which of the file's outermost arrays holds it, from 1; 0 if none does
    data: object


def json_values(stream: TextIO, start: str, path: str) -> Iterator[Value]:
    """Numbers come as text. `start` has already been read from the stream."""
    text = _Unread(stream, start, path)
    arrays, inside = 0, False
    while first := text.next_character():
        if first == ("]" if inside else "["):
            inside = not inside
            arrays += inside
            text.skip(1)
        else:
            yield Value(text.line, arrays if inside else 0, text.value())
    if inside:
        raise InputError(f"{path}:{text.line}: the JSON ends too soon; was the export cut short?")


class _Unread:
    def __init__(self, stream: TextIO, start: str, path: str) -> None:
        self._stream, self._text, self._path = stream, start, path
        self._at = 0
        self.line = 1

    def skip(self, length: int) -> None:
        self.line += line_at(self._text, self._at + length, self._at) - 1
        self._at += length

    def next_character(self) -> str:
        """Of the next value; empty at the end of the file."""
        while True:
            between = _BETWEEN.match(self._text, self._at)
            self.skip(len(between[0]) if between else 0)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def value(self) -> object:
        while True:
            try:
                data, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos < _LONGEST_TOKEN
                if not cut or not self._read_more():
                    raise self._broken(error) from None
            except RecursionError:
                raise self._refusal(f"the JSON is {TOO_DEEP}") from None
            else:
                if is_too_deep(data) and not is_nested_export(data):
                    raise self._refusal(f"the JSON is {TOO_DEEP}")
                self.skip(end - self._at)
                return data

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held >= MAX_RECORD_LENGTH:
            raise self._refusal(
                f"the record is longer than the limit of {MAX_RECORD_LENGTH >> 20} MB; "
                "save the conversations as a plain array, or one a line"
            )
        # Doubling what is held keeps the time linear, however long one value is.
        more = self._stream.read(min(max(_PIECE, held), MAX_RECORD_LENGTH - held))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._path}:{self.line}: {cause}")

    def _broken(self, error: json.JSONDecodeError) -> InputError:
        rest = self._text[error.pos : error.pos + 30].strip()
        if not rest or error.msg.startswith("Unterminated"):
            return self._refusal("the JSON ends too soon; was the export cut short?")
        line = self.line + line_at(self._text, error.pos, self._at) - 1
        begun = f" in the record that begins on line {self.line}" * (line != self.line)
        cause = error.msg.lower().removesuffix(" at")
        return InputError(f"{self._path}:{line}: broken JSON{begun}: {cause} at {rest.splitlines()[0]}")

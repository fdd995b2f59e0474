"""A file's text, in whichever Unicode encoding an editor saved it."""

import json
import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF32_BE
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import TextIO

from ftest.core.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 16 * 2**20  # of what is read line by line
LINE_END = re.compile(r"\r\n|\r|\n")

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


@dataclass(frozen=True)
class FileText:
    """A file's text, with what is needed to write it back in the same encoding."""

    text: str
    encoding: str = "utf-8"
    big_endian: bool = False  # after a mark; Python itself would write the machine's byte order

    def encoded(self) -> bytes:
        if self.big_endian:
            return f"\ufeff{self.text}".encode(f"{self.encoding}-be", "backslashreplace")
        return self.text.encode(self.encoding, "backslashreplace")

    @property
    def newline(self) -> str:
        """The line end that the file uses."""
        found = LINE_END.search(self.text)
        return found[0] if found else "\n"

    def with_last_line_ended(self) -> "FileText":
        """Ready for another line to be added."""
        if not self.text or self.text[-1] in "\r\n":
            return self
        return replace(self, text=self.text + self.newline)


def encoding_of(start: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, by the first four bytes of a file or a pipe. It leaves out any BOM."""
    return json.detect_encoding(start)


def read_text(path: str | Path) -> FileText:
    """The whole file. An InputError names the line of a byte that is not of its encoding."""
    data = read_bytes(path)
    encoding = encoding_of(data)
    try:
        return FileText(data.decode(encoding), encoding, data.startswith((BOM_UTF16_BE, BOM_UTF32_BE)))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise InputError(
            f"{path}:{line_at(before, len(before))}: byte 0x{error.object[error.start]:02x} is not "
            f"{error.encoding.upper()}; save the file as UTF-8"
        ) from None


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The whole of a file or a pipe, or an InputError."""
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            ensure_within(path, size, limit)
            pieces = [file.read(size)]
            while piece := file.read(2**20):  # a pipe has no size
                pieces.append(piece)
                size += len(piece)
                ensure_within(path, size, limit)
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    return b"".join(pieces)


def ensure_within(path: str | Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{path}: larger than the limit of {limit >> 20:,} MB a file")


def bounded_lines(stream: TextIO, source: str, start: str = "") -> Iterator[str]:
    """A stream's lines with their ends, after those of `start`, which has been read from it already.

    A line over the limit raises InputError, and is never held whole.
    """
    read_line = partial(stream.readline, MAX_LINE_LENGTH + 1)
    first = StringIO(start + read_line()) if start else ()
    for number, line in enumerate(chain(first, iter(read_line, "")), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(
                f"{source}:{number}: the line is longer than the limit of {MAX_LINE_LENGTH >> 20} MB"
            )
        yield line


def line_at(text: str, offset: int, start: int = 0) -> int:
    """The number of the line that holds an offset, counted from the line that holds `start`."""
    ends = text.count("\r", start, offset) + text.count("\n", start, offset)
    return 1 + ends - text.count("\r\n", start, offset)


def line_of(text: str, number: int) -> tuple[int, str]:
    """The offset and text of one line, numbered from 1. The text is empty if there is no such line."""
    lines = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text  # of the same length
    start = 0
    for _ in range(number - 1):
        start = lines.find("\n", start) + 1
        if not start:
            return len(text), ""
    found = _LINE.match(text, start)
    return start, found[1] if found and number > 0 else ""


def filled_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, offset and text of each line that is not blank. U+2028 in a string ends no line."""
    for number, found in enumerate(_LINE.finditer(text), 1):
        if found[1].strip():
            yield number, found.start(), found[1]


def is_json_lines(path: str | Path) -> bool:
    return str(path).lower().endswith((".jsonl", ".ndjson"))

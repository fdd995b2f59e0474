"""A file's text, in whichever Unicode encoding an editor saved it."""

import json
import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF32_BE
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ftest.core.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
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


def read_bytes(path: str | Path) -> bytes:
    """The whole of a file or a pipe, or an InputError."""
    too_large = InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB a file")
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise too_large
            data = bytearray()
            while piece := file.read(2**20):  # a pipe has no size
                data += piece
                if len(data) > MAX_FILE_BYTES:
                    raise too_large
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    return bytes(data)


def line_at(text: str, offset: int, start: int = 0) -> int:
    """The number of the line that holds an offset, counted from the line that holds `start`."""
    ends = text.count("\r", start, offset) + text.count("\n", start, offset)
    return 1 + ends - text.count("\r\n", start, offset)


def filled_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, offset and text of each line that is not blank. U+2028 in a string ends no line."""
    for number, found in enumerate(_LINE.finditer(text), 1):
        if found[1].strip():
            yield number, found.start(), found[1]


def is_json_lines(path: str | Path) -> bool:
    return str(path).lower().endswith((".jsonl", ".ndjson"))

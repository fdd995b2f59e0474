"""A file's text, in whichever Unicode encoding an editor saved it."""

import json
import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF32_BE
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ftest.core.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
LINE_END = re.compile(r"\r\n|\r|\n")

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


@dataclass(frozen=True)
class FileText:
    text: str
    encoding: str = "utf-8"
    big_endian: bool = False  # after a mark; Python itself would write the machine's byte order

    def encoded(self) -> bytes:
        if self.big_endian:
            return f"\ufeff{self.text}".encode(f"{self.encoding}-be", "backslashreplace")
        return self.text.encode(self.encoding, "backslashreplace")


def read_text(path: str | Path) -> FileText:
    data = read_bytes(path)
    encoding = json.detect_encoding(data)
    try:
        return FileText(data.decode(encoding), encoding, data.startswith((BOM_UTF16_BE, BOM_UTF32_BE)))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise InputError(
            f"{path}:{line_at(before, len(before))}: byte 0x{error.object[error.start]:02x} is not "
            f"{error.encoding.upper()}; save the file as UTF-8"
        ) from None


def read_bytes(path: str | Path) -> bytes:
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
    return 1 + sum(text.count(end, start, offset) for end in "\r\n") - text.count("\r\n", start, offset)


def filled_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, offset and text of each line that is not blank. U+2028 in a string ends no line."""
    for number, found in enumerate(_LINE.finditer(text), 1):
        if found[1].strip():
            yield number, found.start(), found[1]


def is_json_lines(path: str | Path) -> bool:
    return str(path).lower().endswith((".jsonl", ".ndjson"))

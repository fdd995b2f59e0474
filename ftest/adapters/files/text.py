"""A file's text, in whichever Unicode encoding an editor saved it."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ftest.core.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
LINE_END = re.compile(r"\r\n|\r|\n")

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


@dataclass(frozen=True)
class FileText:
    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def encoded(self) -> bytes:
        return self.mark + self.text.encode(self.encoding, "backslashreplace")


def read_text(path: str | Path) -> FileText:
    data = read_bytes(path)
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", ""))
    encoding = encoding or json.detect_encoding(data)
    body = memoryview(data)[len(mark) :]
    try:
        return FileText(str(body, encoding), encoding, mark)
    except UnicodeDecodeError as error:
        before = str(body[: error.start], encoding, "replace")
        raise InputError(
            f"{path}:{line_at(before, len(before))}: byte 0x{body[error.start]:02x} is not "
            f"{encoding.upper()}; save the file as UTF-8"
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

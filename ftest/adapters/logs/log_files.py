"""Opens a log, zipped or not, and hands its text to the reader of JSON or of tables."""

import os
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, TextIOWrapper
from typing import TextIO
from zipfile import BadZipFile, ZipFile

from ftest.adapters.files.text import LINE_END, bounded_lines, encoding_of, ensure_within
from ftest.adapters.logs.formats.records import JsonLog
from ftest.adapters.logs.formats.tables import table_pieces
from ftest.adapters.logs.json_values import json_values
from ftest.adapters.logs.messages import LeftOut, LogSettings, Piece
from ftest.core.errors import InputError
from ftest.core.phrasing import quoted

MAX_LOG_BYTES = 2 * 2**30

_JSON_OPENING = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{])')
_ZIP_OPENINGS = (b"PK\x03\x04", b"PK\x05\x06")
_EXPORTED = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")  # a large export comes in numbered parts


@contextmanager
def opened(path: str, settings: LogSettings) -> Iterator[Iterator[tuple[str, TextIO]]]:
    """The name and text of the file, or of each part of an export. A fault in reading is an InputError."""
    try:
        with open(path, "rb") as file:
            if file.peek(4).startswith(_ZIP_OPENINGS):
                yield _unzipped(file, path, settings)
            else:
                ensure_within(path, os.fstat(file.fileno()).st_size, MAX_LOG_BYTES)
                yield iter([(path, TextIOWrapper(file, settings.encoding or encoding_of(file.peek(4))))])
    except UnicodeDecodeError as error:
        before = error.object[max(error.start - 30, 0) : error.start].decode(error.encoding, "replace")
        raise InputError(
            f"{path}: byte 0x{error.object[error.start]:02x}, after {quoted(LINE_END.split(before)[-1])}, is "
            f"not {error.encoding.upper()}; save the file as UTF-8, or give -encoding (Excel's is cp1252)"
        ) from None
    except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path}: the zip cannot be read ({error}); was it cut short?") from None
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path}: {(getattr(error, 'strerror', None) or str(error)).lower()}") from None


def _unzipped(file: BufferedReader, path: str, settings: LogSettings) -> Iterator[tuple[str, TextIO]]:
    with ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if _EXPORTED.fullmatch(part.filename)]
        if not parts:
            raise InputError(
                f"{path}: this zip has no conversations.json; unpack the log, or save a spreadsheet as CSV"
            )
        if any(part.flag_bits & 1 for part in parts):
            raise InputError(f"{path}: this zip has a password; unpack it first")
        ensure_within(path, sum(part.file_size for part in parts), MAX_LOG_BYTES)
        for part in sorted(parts, key=lambda part: part.filename):
            with archive.open(part) as packed:
                encoding = settings.encoding or encoding_of(packed.read(4))
            with TextIOWrapper(archive.open(part), encoding) as stream:
                yield f"{path}/{part.filename}", stream


def pieces(stream: TextIO, path: str, settings: LogSettings, left_out: LeftOut) -> Iterator[Piece]:
    """What a file holds tells its format, whatever it is called."""
    start = stream.read(4096)
    if _JSON_OPENING.match(start) or path.lower().endswith((".json", ".jsonl", ".ndjson")):
        return JsonLog(path, settings, left_out).pieces(json_values(stream, start, path))
    return table_pieces(bounded_lines(stream, path, start), path, settings, left_out)

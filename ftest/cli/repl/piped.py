"""Lines from a pipe or a redirected file, each as soon as it is complete."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

from ftest.adapters.files.text import LINE_END
from ftest.cli.output import warn


def piped_lines(stream: BinaryIO) -> Iterator[str]:
    """UTF-8, or UTF-16 with its mark, as PowerShell writes it."""
    decoder, pending = None, ""
    while data := stream.readline():
        if decoder is None:
            wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            decoder = codecs.getincrementaldecoder("utf-16" if wide else "utf-8-sig")("replace")
        *lines, pending = LINE_END.split(pending + decoder.decode(data))
        yield from map(_checked, lines)
    if decoder and (last := pending + decoder.decode(b"", final=True)):
        yield _checked(last)


def _checked(line: str) -> str:
    if "\ufffd" in line:
        warn(f"part of this line is not UTF-8, and is kept as \ufffd: {line[:80]}")
    return line

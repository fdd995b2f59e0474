"""Lines from a pipe or a redirected file, each as soon as it is complete."""

import sys
from collections.abc import Iterator
from io import TextIOWrapper

from ftest.adapters.files.text import bounded_lines, encoding_of
from ftest.cli.output import warn


def piped_lines() -> Iterator[str]:
    """The lines of stdin, without their ends. Bytes that cannot be decoded are replaced, with a warning."""
    if sys.stdin is None:
        return
    with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
        for line in bounded_lines(TextIOWrapper(stream, encoding_of(stream.peek(4)), "replace"), "stdin"):
            if "\ufffd" in line:
                warn(f"part of this line is not UTF-8, and is kept as \ufffd: {line.strip()[:80]}")
            yield line.removesuffix("\n")

"""Reports go to stdout; progress and warnings go to stderr. Neither passes on a control character."""

import sys
from collections.abc import Iterable

from ftest.core.printable import printable


def to_stdout(lines: str | Iterable[str]) -> None:
    """Write one line, or several, of a report."""
    for line in [lines] if isinstance(lines, str) else lines:
        sys.stdout.write(printable(line) + "\n")
    sys.stdout.flush()


def to_stderr(line: str) -> None:
    sys.stderr.write(printable(line) + "\n")
    sys.stderr.flush()


def warn(message: str) -> None:
    to_stderr(f"warning: {message}")


def complain(message: str) -> None:
    to_stderr(f"ftest: {message}")

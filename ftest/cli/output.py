"""Reports go to stdout; progress and warnings go to stderr. Neither passes on a control character."""

import os
import sys
from collections.abc import Iterable

from ftest.core.printable import printable

_STDOUT, _STDERR = 1, 2


class OutputLost(Exception):
    """Stdout takes no more: its reader has left, or its disk is full."""


def to_stdout(lines: str | Iterable[str]) -> None:
    """Write one line, or several, of a report."""
    write_stdout("".join(printable(line) + "\n" for line in ([lines] if isinstance(lines, str) else lines)))


def write_stdout(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        give_up_stdout(error)
        raise OutputLost from None


def give_up_stdout(error: OSError) -> None:
    _discard(_STDOUT)
    if not isinstance(error, BrokenPipeError):
        complain(f"the output cannot be written: {error.strerror}")


def to_stderr(line: str) -> None:
    """A message that nobody can read is no reason to stop."""
    try:
        sys.stderr.write(printable(line) + "\n")
        sys.stderr.flush()
    except OSError:
        _discard(_STDERR)


def _discard(descriptor: int) -> None:
    """So that no later write, nor Python's last flush, fails again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def warn(message: str) -> None:
    to_stderr(f"warning: {message}")


def complain(message: str) -> None:
    to_stderr(f"ftest: {message}")

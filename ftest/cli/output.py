"""Reports go to stdout; progress and warnings go to stderr. Neither passes on a control character."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from ftest.core.printable import MASK, printable

_STDOUT, _STDERR = 1, 2
_IN_LOGIN = re.compile(r"://[^:/@]*:(.+)@", re.DOTALL)
_AS_SETTING = re.compile(r"(?i)(?:password|key|token|secret)\s*=\s*('(?:\\.|[^'\\])*'|[^\s&]+)")


class OutputLost(Exception):
    """Stdout takes no more: its reader has left, or its disk is full."""


def to_stdout(lines: str | Iterable[str]) -> None:
    """Write one line, or several, of a report."""
    if isinstance(lines, str):
        lines = [lines]
    write_stdout("".join(printable(line) + "\n" for line in lines))


def write_stdout(text: str) -> None:
    """Write text that is safe already. Raises OutputLost."""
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


def hide_passwords(arguments: Sequence[str]) -> None:
    """Mask each password of these arguments in all that goes to stderr, typer's own errors included.

    An error quotes a DSN or URL that was given in the wrong place. A password is masked only where it stands
    as in its argument, since one such as `postgres` is a word too.
    """
    patterns = []
    for argument in arguments:
        for password in _IN_LOGIN.findall(argument):
            patterns.append(rf"(:){_as_quoted(password)}(?=@)")
        for password in _AS_SETTING.findall(argument):
            patterns.append(rf"(=\s*){_as_quoted(password)}(?!\w)")
    if patterns:
        sys.stderr = _MaskedStream(sys.stderr, patterns)


class _MaskedStream:
    def __init__(self, stream: TextIO, patterns: Sequence[str]) -> None:
        self._stream, self._patterns = stream, patterns

    def write(self, text: str) -> int:
        for pattern in self._patterns:
            text = re.sub(pattern, rf"\1{MASK}", text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _as_quoted(password: str) -> str:
    """A pattern that allows for `repr`, which adds backslashes, and for a path, which drops slashes."""
    return r"\\?".join("/?" if letter == "/" else re.escape(letter) for letter in password)

"""A DSN or URL given in the wrong place is quoted in an error, but its password is not."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from ftest.adapters.model.masking import MASK

_IN_LOGIN = re.compile(r"://[^:/@]*:(.+)@", re.DOTALL)
_AS_SETTING = re.compile(r"(?i)(?:password|key|token|secret)\s*=\s*('(?:\\.|[^'\\])*'|[^\s&]+)")


def hide_passwords(arguments: Sequence[str]) -> None:
    """From all that goes to stderr, since typer prints its own errors."""
    if patterns := list(_patterns(arguments)):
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


def _patterns(arguments: Sequence[str]) -> Iterator[str]:
    """Each password where it stands as in its argument: one such as `postgres` is a word too."""
    for argument in arguments:
        yield from (rf"(:){_as_quoted(password)}(?=@)" for password in _IN_LOGIN.findall(argument))
        yield from (rf"(=\s*){_as_quoted(password)}(?!\w)" for password in _AS_SETTING.findall(argument))


def _as_quoted(password: str) -> str:
    """A pattern that allows for `repr`, which adds backslashes, and for a path, which drops slashes."""
    return r"\\?".join("/?" if letter == "/" else re.escape(letter) for letter in password)

"""The two ways in which ftest gives up, and the way in which it warns.

A message names an option by its flag, as in `-replay`; the Python API respells that as its keyword.
"""

from collections.abc import Callable

Warn = Callable[[str], None]


class InputError(Exception):
    """Arguments or files that cannot be used. Each fault is one line, `FILE:LINE: cause` for a file."""

    def __init__(self, *faults: str) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults


class EndpointError(Exception):
    """A server gave no usable answer. That is never the model's miss."""

    def __init__(self, message: str, *, down: bool = False) -> None:
        super().__init__(message)
        self.down = down  # later requests would fail too


class PromptCutError(EndpointError):
    """A server answered, but had dropped a part of the prompt."""


class ReplyError(EndpointError):
    """A conversation's turn was answered, but the answer cannot be read."""

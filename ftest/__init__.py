"""Measure how well a model pulls storable facts out of conversation.

The names in `__all__` are the public API. Everything else may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ftest.api import (
        Context,
        Conversation,
        EndpointError,
        Household,
        InputError,
        ReplyError,
        Report,
        Suite,
        compile,
        load,
        run,
        score,
    )

__all__ = [
    "Context",
    "Conversation",
    "EndpointError",
    "Household",
    "InputError",
    "ReplyError",
    "Report",
    "Suite",
    "compile",
    "load",
    "run",
    "score",
]


def __getattr__(name: str) -> object:
    """Imported on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'ftest' has no attribute {name!r}")
    return getattr(import_module("ftest.api"), name)

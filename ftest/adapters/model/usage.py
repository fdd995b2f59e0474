"""What a completion says of its own cost, wherever each server puts it."""

from collections.abc import Mapping
from typing import Any

from ftest.adapters.model.cache import Call
from ftest.core.records.extraction import Usage


def usage_of(call: Call, from_cache: bool) -> Usage:
    def count(*paths: str) -> int:
        return int(_figure(call.body, *paths) or 0)

    return Usage(
        calls=1,
        calls_from_cache=int(from_cache),
        prompt_tokens=count("usage.prompt_tokens"),
        cached_tokens=int(cached_tokens(call.body) or 0),
        completion_tokens=count("usage.completion_tokens"),
        seconds=call.seconds,
        reasoning_tokens=count("usage.completion_tokens_details.reasoning_tokens", "usage.reasoning_tokens"),
    )


def cached_tokens(body: Mapping[str, Any]) -> float | None:
    """None if the server does not count them."""
    return _figure(body, "usage.prompt_tokens_details.cached_tokens", "timings.cached_n", "timings.cache_n")


def writing_seconds(body: Mapping[str, Any]) -> float:
    """The time after the prompt was read; 0 if the server does not say."""
    return (_figure(body, "timings.predicted_ms") or 0) / 1000


def _figure(body: Mapping[str, Any], *paths: str) -> float | None:
    """The largest sane number at these paths."""
    found = []
    for path in paths:
        value: Any = body
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, int | float) and 0 <= value < 1e12:
            found.append(value)
    return max(found, default=None)

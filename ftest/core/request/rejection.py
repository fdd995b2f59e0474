"""What a server's complaint says that it rejects, and the request as it is then sent."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from ftest.core.request.body import ESSENTIAL, is_overflow
from ftest.core.request.strict import strict_schema

LOOSE_SCHEMA = "loose schema"  # the one thing that a server can reject and that is not a field

_THINKING_SWITCHES = ("reasoning_effort", "enable_thinking", "chat_template_kwargs")
# Other words by which servers refer to a field.
_ALIASES = {
    "response_format": r"json[_ ]schema|structured outputs?|grammar",
    "max_tokens": r"max_completion_tokens",
    "stream": r"streaming",
    **dict.fromkeys(_THINKING_SWITCHES, r"reasoning|\bthink"),
}
_WANTS_STRICT = re.compile(r"\bstrict\b|additionalProperties|['`\"]required['`\"]", re.I)
_UNNAMED = re.compile(r"(?:unknown|unrecogni[sz]ed|unexpected|extra|additional|unsupported) \w", re.I)
_CONSEQUENCES = {
    "max_tokens": "it is sent as `max_completion_tokens`",
    "response_format": "it is left out, so replies are not held to the schema",
    "temperature": "it is left out, so the server's own temperature applies",
    "reasoning_effort": "it is left out, so the server decides whether the model reasons",
}


def as_sent(request: Mapping[str, Any], rejected: Collection[str]) -> dict[str, Any]:
    """The request less what was rejected. The token limit and the schema are kept, in the form wanted."""
    kept = dict(request)
    if "max_tokens" in rejected and "max_tokens" in kept:
        kept["max_completion_tokens"] = kept["max_tokens"]
    if "stream" in rejected:
        kept.pop("stream_options", None)
    if LOOSE_SCHEMA in rejected and (loose := _loose_schema(kept)):
        strict = {**loose, "schema": strict_schema(loose["schema"]), "strict": True}
        kept["response_format"] = {**kept["response_format"], "json_schema": strict}
    return {key: value for key, value in kept.items() if key not in rejected}


def rejected_parts(request: Mapping[str, Any], complaint: str) -> list[str]:
    """What a server's complaint is about, of the parts that the request can do without."""
    if is_overflow(complaint):
        return []
    said = complaint.partition("'input':")[0]  # there pydantic starts to quote the request
    fields = _fields_meant(request, said)
    if fields in ([], ["response_format"]) and _loose_schema(request) and _WANTS_STRICT.search(said):
        return [LOOSE_SCHEMA]
    if not fields and _UNNAMED.search(said):
        return [key for key in _THINKING_SWITCHES if key in request]
    return fields


def rejection_warning(part: str) -> str:
    if part == LOOSE_SCHEMA:
        return "the server wants a strict schema; it is sent as one, with null for a key that is left out"
    return f"the server rejects the request field `{part}`; {_CONSEQUENCES.get(part, 'it is left out')}"


def _fields_meant(request: Mapping[str, Any], said: str) -> list[str]:
    """At most one: a complaint may go on to name other fields, such as those that the server accepts."""
    optional = [key for key in request if key not in ESSENTIAL]
    named = {
        found.start(): key for key in optional if (found := re.search(rf"\b{re.escape(key)}\b", said, re.I))
    }
    if named:
        return [named[min(named)]]
    return [key for key, alias in _ALIASES.items() if key in request and re.search(alias, said, re.I)][:1]


def _loose_schema(request: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The request's `json_schema`, unless it is strict. With -extra-body the field may hold anything."""
    match request.get("response_format"):
        case {"json_schema": {"schema": {}} as held} if not held.get("strict"):
            return dict(held)
    return None

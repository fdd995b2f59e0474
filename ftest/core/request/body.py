"""The body of a chat request: as ftest would send it, and as it is sent to a server that objects."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ftest.core.request.settings import RequestSettings

_ESSENTIAL = ("model", "messages")
_LOOSE_SCHEMA = "loose schema"  # the one thing that a server can reject and that is not a field

# What Gemma 4's makers recommend. It is the only sampling that mlx-serve obeys under a schema, and a penalty
# for repeats would fall on the handles and keys that a right answer repeats.
_RETRY_TEMPERATURE = 1.0
_RETRY_SEED_STEP = 1000  # clear of the seeds of the repeats

_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|too (?:large|long)|too many tokens", re.I)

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
# The reader of replies takes a map in this form too.
_MAP_AS_TEXT = {"type": "string", "description": "A JSON object of strings, written as one string."}


def chat_request(
    settings: RequestSettings,
    messages: Sequence[Mapping[str, Any]],
    schema: Mapping[str, Any] | None,
    repeat: int = 1,
    retry: int = 0,
) -> dict[str, Any]:
    """The request for these messages.

    `schema` is for the reply, `repeat` counts from 1, and `retry` is how many replies could not be read.
    """
    request: dict[str, Any] = {
        "model": settings.model,
        "messages": list(messages),
        "temperature": settings.temperature,
        "max_tokens": settings.max_tokens,
        # Each server reads one of these and ignores the others.
        "enable_thinking": settings.thinking,  # mlx-serve
        "chat_template_kwargs": {"enable_thinking": settings.thinking},  # llama.cpp, vLLM, mlx_lm
        "reasoning_effort": "medium" if settings.thinking else "none",  # Ollama
    }
    if settings.seed is not None:
        request["seed"] = settings.seed + repeat - 1  # or every repeat would be the same sample
    if schema is not None and settings.schema:
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": schema},
        }
    request = _with_extra(request, settings.extra_body)
    return request | _other_sampling(request, repeat, retry) if retry else request


def _other_sampling(request: Mapping[str, Any], repeat: int, retry: int) -> dict[str, Any]:
    """The fields that lead a model away from its last reply. A repeatable run stays so, by a seed."""
    temperature, seed = request.get("temperature"), request.get("seed")
    fields: dict[str, Any] = {}
    if isinstance(temperature, int | float):
        fields["temperature"] = max(temperature, _RETRY_TEMPERATURE)
    if seed is None and temperature == 0:
        seed = repeat
    if isinstance(seed, int) and seed >= 0:  # to llama.cpp, -1 is a random seed
        fields["seed"] = seed + retry * _RETRY_SEED_STEP
    return fields


def _with_extra(request: dict[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """The user's fields win, and null removes one of ours."""
    for key, value in extra.items():
        if value is None and key not in _ESSENTIAL:
            request.pop(key, None)
        elif key == "chat_template_kwargs" and isinstance(value, Mapping):
            request[key] = {**request[key], **value}
        else:
            request[key] = value
    if "max_completion_tokens" in extra and "max_tokens" not in extra:
        del request["max_tokens"]
    return request


def is_overflow(complaint: str) -> bool:
    """Whether a server says that the prompt and reply do not fit its context."""
    return bool(_OVERFLOW.search(complaint))


def as_sent(request: Mapping[str, Any], rejected: Collection[str]) -> dict[str, Any]:
    """The request less what was rejected. The token limit and the schema are kept, in the form wanted."""
    kept = dict(request)
    if "max_tokens" in rejected and "max_tokens" in kept:
        kept["max_completion_tokens"] = kept["max_tokens"]
    if "stream" in rejected:
        kept.pop("stream_options", None)
    if _LOOSE_SCHEMA in rejected and (loose := _loose_schema(kept)):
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
        return [_LOOSE_SCHEMA]
    if not fields and _UNNAMED.search(said):
        return [key for key in _THINKING_SWITCHES if key in request]
    return fields


def rejection_warning(part: str) -> str:
    if part == _LOOSE_SCHEMA:
        return "the server wants a strict schema; it is sent as one, with null for a key that is left out"
    return f"the server rejects the request field `{part}`; {_CONSEQUENCES.get(part, 'it is left out')}"


def _fields_meant(request: Mapping[str, Any], said: str) -> list[str]:
    """At most one: a complaint may go on to name other fields, such as those that the server accepts."""
    named = {}  # by where the complaint first names them
    for key in request:
        if key not in _ESSENTIAL and (found := re.search(rf"\b{re.escape(key)}\b", said, re.I)):
            named[found.start()] = key
    if named:
        return [named[min(named)]]
    for key, alias in _ALIASES.items():
        if key in request and re.search(alias, said, re.I):
            return [key]
    return []


def _loose_schema(request: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The request's `json_schema`, unless it is strict. With -extra-body the field may hold anything."""
    match request.get("response_format"):
        case {"json_schema": {"schema": {}} as held} if not held.get("strict"):
            return dict(held)
    return None


def strict_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The schema as some hosted models want it: every key required, and no free map.

    A key that was optional may be null, which the reader of replies takes as left out.
    """
    if isinstance(schema.get("items"), Mapping):
        return {**schema, "items": strict_schema(schema["items"])}
    if schema.get("type") != "object":
        return dict(schema)
    if "properties" not in schema and schema.get("additionalProperties"):
        return dict(_MAP_AS_TEXT)
    properties = {}
    for key, kind in schema.get("properties", {}).items():
        properties[key] = strict_schema(kind)
        if key not in schema.get("required", ()):
            properties[key] = {"anyOf": [properties[key], {"type": "null"}]}
    return {**schema, "properties": properties, "required": list(properties), "additionalProperties": False}

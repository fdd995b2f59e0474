"""The body of a chat request, and what to leave out when a server rejects it."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ftest.core.request.settings import ModelSettings

_THINKING_SWITCHES = ("enable_thinking", "chat_template_kwargs", "reasoning_effort")
_SMALLEST_CUT = 1000  # tokens; no server has a smaller context
_MOST_CHARACTERS_A_TOKEN = 6  # prose has about 4
_ESSENTIAL = ("model", "messages")
# Other words by which servers refer to a field.
_ALIASES = {
    "response_format": r"json[_ ]schema|structured outputs?|grammar",
    "reasoning_effort": r"reasoning (?:effort|value)|reasoning\.effort|support thinking|think value",
    "stream": r"streaming",
}
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|too (?:large|long)|too many tokens", re.I)
_UNNAMED = re.compile(r"(?:unknown|unrecogni[sz]ed|unexpected|extra|additional|unsupported) \w", re.I)


def chat_request(
    settings: ModelSettings,
    messages: Sequence[Mapping[str, Any]],
    schema: Mapping[str, Any] | None,
    repeat: int = 1,
) -> dict[str, Any]:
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
    return _with_extra(request, settings.extra_body)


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


def without(request: Mapping[str, Any], rejected: Collection[str]) -> dict[str, Any]:
    """The request less the rejected fields. The token limit is kept, under its newer name."""
    kept = dict(request)
    if "max_tokens" in rejected and "max_tokens" in kept:
        kept["max_completion_tokens"] = kept["max_tokens"]
    if "stream" in rejected:
        kept.pop("stream_options", None)
    return {key: value for key, value in kept.items() if key not in rejected}


def is_overflow(complaint: str) -> bool:
    """Whether a server says that the prompt and reply do not fit its context."""
    return bool(_OVERFLOW.search(complaint))


def seems_cut(messages: Sequence[Mapping[str, Any]], prompt_tokens: int) -> bool:
    """Whether the server read too few tokens for this prompt. Ollama cuts what overflows, silently."""
    characters = sum(len(str(message.get("content"))) for message in messages)
    return _SMALLEST_CUT <= prompt_tokens < characters / _MOST_CHARACTERS_A_TOKEN


def rejected_fields(request: Mapping[str, Any], complaint: str) -> list[str]:
    """The fields of the request that a server's complaint is about, of those it can do without."""
    if is_overflow(complaint):
        return []
    said = complaint.partition("'input':")[0]  # there pydantic starts to quote the request
    optional = [key for key in request if key not in _ESSENTIAL]
    # A complaint may go on to name other fields, such as those it accepts, so only the first counts.
    if optional and (named := re.search(rf"\b(?:{'|'.join(map(re.escape, optional))})\b", said)):
        return [named[0]]
    meant = [key for key in optional if key in _ALIASES and re.search(_ALIASES[key], said, re.I)]
    if not meant and _UNNAMED.search(said):
        return [key for key in _THINKING_SWITCHES if key in request]
    return meant[:1]


def rejection_warning(field: str) -> str:
    consequences = {
        "max_tokens": "it is sent as `max_completion_tokens`",
        "response_format": "it is left out, so replies are not held to the schema",
        "temperature": "it is left out, so the server's own temperature applies",
    }
    return f"the server rejects the request field `{field}`; {consequences.get(field, 'it is left out')}"

"""The body of a chat request, and the signs that it did not fit the server's context."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ftest.core.request.settings import ModelSettings

ESSENTIAL = ("model", "messages")

_SMALLEST_CUT = 1000  # tokens; no server has a smaller context
_MOST_CHARACTERS_A_TOKEN = 6  # prose has about 4
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|too (?:large|long)|too many tokens", re.I)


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
        if value is None and key not in ESSENTIAL:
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


def seems_cut(messages: Sequence[Mapping[str, Any]], prompt_tokens: int) -> bool:
    """Whether the server read too few tokens for this prompt. Ollama cuts what overflows, silently."""
    characters = sum(len(str(message.get("content"))) for message in messages)
    return _SMALLEST_CUT <= prompt_tokens < characters / _MOST_CHARACTERS_A_TOKEN

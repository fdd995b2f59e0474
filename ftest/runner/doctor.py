"""Finds out, with a few small requests, whether an endpoint is fit to measure a model on."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ftest.adapters.model.client import ModelClient, Reply
from ftest.core.errors import EndpointError
from ftest.core.reply.fields import decoded, shown
from ftest.core.reply.read import answer_text
from ftest.core.reply.text import reply_text
from ftest.core.request.drift import is_listed

Verdict = Literal["yes", "no", "unknown"]

# No model would give this answer to a request for prose unless it were made to.
_FORCED = {"heron": "k7"}
_SCHEMA = {
    "type": "object",
    "properties": {key: {"type": "string", "enum": [value]} for key, value in _FORCED.items()},
    "required": list(_FORCED),
    "additionalProperties": False,
}
_PROSE = "Write a long story about a lighthouse, in plain prose. Do not use JSON."
_PREFIX_LINES = 60
_SAMPLE_TOKENS = 64
_TYPICAL_REPLY_TOKENS = 150

_UNLISTED = (
    "Give -model one of those names. mlx-serve answers any other with its default model, and does not say so."
)
_NOT_ENFORCED = (
    "ftest still reads what it can, but expect more failed turns. Update the server, or use one with "
    "structured output (llama.cpp, vLLM); give every run that you compare the same support."
)
_NOT_CACHED = (
    "Every turn pays for the whole prompt. Turn the cache on: --prefix-cache-entries for mlx-serve, "
    "--cache-prompt for llama.cpp, --enable-prefix-caching for vLLM."
)
_STILL_THINKS = (
    "Turn thinking off in the server or its chat template, or send the server's own switch with -extra-body. "
    "If it cannot be turned off, raise -max-tokens."
)


@dataclass(frozen=True, slots=True)
class Finding:
    question: str
    verdict: Verdict
    detail: str
    remedy: str = ""


class _Answer(NamedTuple):
    verdict: Verdict
    detail: str
    remedy: str = ""


def examine(client: ModelClient) -> Iterator[Finding]:
    """One finding at a time, as each takes a while. The first says whether the endpoint answers at all."""
    try:
        first = _ask(client, "Say hello.", tokens=16)
    except EndpointError as error:
        yield Finding("answers", "no", str(error))
        if not client.embedded:
            yield from _listing_if_reachable(client)
        return
    yield Finding("answers", "yes", f"in {first.usage.seconds:.1f} s")
    for question, check in (
        ("lists the model", _listing),
        ("enforces the schema", _enforcement),
        ("caches the prompt", _caching),
        ("writes fast enough", _speed),
    ):
        try:
            yield Finding(question, *check(client))
        except EndpointError as error:
            yield Finding(question, "unknown", str(error))
    text = reply_text(first.body)
    if not client.settings.thinking and (text.thought + text.last_thought).strip():
        yield Finding("turns thinking off", "no", "the model reasoned though asked not to", _STILL_THINKS)


def _ask(
    client: ModelClient, text: str, tokens: int, system: str = "", schema: dict[str, Any] | None = None
) -> Reply:
    messages = [{"role": "system", "content": system}] if system else []
    return client.complete([*messages, {"role": "user", "content": text}], schema, max_tokens=tokens)


def _listing_if_reachable(client: ModelClient) -> Iterator[Finding]:
    """A wrong model name is a common reason for getting no answer."""
    try:
        answer = _listing(client)
    except EndpointError:
        return
    if answer.verdict != "unknown":
        yield Finding("lists the model", *answer)


def _listing(client: ModelClient) -> _Answer:
    listed, drift = client.listed_models(), client.drift()
    names = ", ".join(shown(name, 100) for name in (listed or [])[:10])
    names += f" and {len(listed) - 10} more" if listed and len(listed) > 10 else ""
    if listed and not is_listed(client.settings.model, listed):
        return _Answer("no", f"it lists {names}", _UNLISTED)
    if drift and drift.answered:
        detail = f"the reply came from {shown(drift.answered, 100)}"
        return _Answer("no", detail, "Load the model that you mean, or give -model that name.")
    if not listed:
        return _Answer("unknown", "the server gives no list, so a mistyped -model may go unnoticed")
    return _Answer("yes", client.settings.model)


def _enforcement(client: ModelClient) -> _Answer:
    if not client.settings.schema:
        return _Answer("unknown", "not tried, because the schema is turned off")
    room = client.settings.max_tokens if client.settings.thinking else _SAMPLE_TOKENS
    try:
        reply = _ask(client, _PROSE, room, schema=_SCHEMA)
    except EndpointError as error:
        return _Answer("no", str(error), "Try -no-schema.")
    answer = answer_text(reply.body)
    if decoded(answer) == _FORCED:
        return _Answer("yes", "asked for prose, it wrote the schema's JSON")
    if not answer and reply_text(reply.body).last_thought:
        return _Answer("unknown", "the reply was all reasoning")
    return _Answer("no", f"it wrote `{shown(answer, 40)}`", _NOT_ENFORCED)


def _caching(client: ModelClient) -> _Answer:
    """Two requests that share a long start, which the server cannot have seen before."""
    lines = (f"Shelf {number} holds {number * 7 % 31} jars." for number in range(_PREFIX_LINES))
    prefix = f"{secrets.token_hex(4)} is a pantry. " + " ".join(lines)
    cold, warm = (_ask(client, f"What is on shelf {shelf}?", 1, system=prefix) for shelf in (3, 4))
    if warm.usage.cached_tokens or _reports_cache(warm):
        detail = f"{warm.usage.cached_tokens} of {warm.usage.prompt_tokens} prompt tokens reused"
        cached = warm.usage.cached_tokens * 2 > warm.usage.prompt_tokens
    else:
        detail = (
            f"judged by time: {cold.usage.seconds:.2f} s for a new prompt, {warm.usage.seconds:.2f} s again"
        )
        cached = warm.usage.seconds * 2 < cold.usage.seconds
        if cold.usage.seconds < 0.2:
            return _Answer("unknown", "the server does not say, and reads too fast to tell by time")
    return _Answer("yes", detail) if cached else _Answer("no", detail, _NOT_CACHED)


def _reports_cache(reply: Reply) -> bool:
    usage = reply.body.get("usage")
    details = usage.get("prompt_tokens_details") if isinstance(usage, dict) else None
    return isinstance(details, dict) and details.get("cached_tokens") is not None


def _speed(client: ModelClient) -> _Answer:
    """On the clock, so the figure includes reading a short prompt."""
    usage = _ask(client, _PROSE, _SAMPLE_TOKENS).usage
    if not usage.completion_tokens or not usage.seconds:
        return _Answer("unknown", "the server does not count its tokens")
    rate = usage.completion_tokens / usage.seconds
    typical = _TYPICAL_REPLY_TOKENS / rate
    detail = f"{rate:.1f} tokens a second, or {typical:.1f} s for a reply of {_TYPICAL_REPLY_TOKENS}"
    if typical * 2 < client.settings.timeout:
        return _Answer("yes", detail)
    remedy = f"Longer replies will time out. Raise -timeout to {typical * 4:.0f}, or use a smaller model."
    return _Answer("no", detail, remedy)

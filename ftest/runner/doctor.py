"""Finds out, with a few requests of its own, whether an endpoint is fit to measure a model on."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from ftest.adapters.model.client import ModelClient, Reply
from ftest.adapters.model.usage import cached_tokens, writing_seconds
from ftest.core.errors import EndpointError
from ftest.core.records.ontology import Ontology
from ftest.core.reply.fields import decoded, shown
from ftest.core.reply.read import answer_text
from ftest.core.reply.text import reply_text
from ftest.core.request.drift import is_listed
from ftest.runner.trial import Trial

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
_SAMPLE_TOKENS = 64
_TYPICAL_REPLY_TOKENS = 150
_MEASURABLE_SECONDS = 0.2  # below this, a difference in time is noise
_SCHEMA_SLOWDOWN = 3  # a schema that costs this many times the speed is a fault of the server

_UNLISTED = (
    "Give -model one of those names. mlx-serve answers any other with its default model, and does not say so."
)
_NOT_ENFORCED = (
    "ftest still reads what it can, but expect more failed turns. Update the server, or use one with "
    "structured output (llama.cpp, vLLM); give every run that you compare the same support."
)
_NOT_CACHED = (
    "Every turn pays for the whole prompt. Turn the cache on: --prefix-cache-entries for mlx-serve, "
    "--cache-prompt for llama.cpp, --enable-prefix-caching for vLLM. If it is on, the model may be a hybrid "
    "such as Qwen 3.5, which resumes only from checkpoints: use another model, or another server."
)
_SLOW_SCHEMA = "Update the server (mlx-serve: to 26.9.3 or later), or use -no-schema."
_NO_TURN = f"A run would fail likewise. If it works with -no-schema, the schema is the cause. {_SLOW_SCHEMA}"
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


def examine(client: ModelClient, ontology: Ontology) -> Iterator[Finding]:
    """One finding at a time, as each takes a while. The first says whether the endpoint answers at all."""
    try:
        hello = client.complete([{"role": "user", "content": "Say hello, in one word."}], None)
    except EndpointError as error:
        yield Finding("answers", "no", str(error))
        if not client.embedded:
            yield from _listing_if_reachable(client)
        return
    yield Finding("answers", "yes", f"in {hello.usage.seconds:.1f} s")
    may_reason = client.settings.thinking or _has_reasoned(hello) or "reasoning_effort" in hello.rejected
    trial = Trial(client, ontology, may_reason)
    yield _finding("lists the model", partial(_listing, client))
    yield _finding("enforces the schema", partial(_enforcement, trial))
    yield from _on_real_turns(trial)
    if _has_reasoned(hello) and not client.settings.thinking:
        yield Finding("turns thinking off", "no", "the model reasoned though asked not to", _STILL_THINKS)


def _on_real_turns(trial: Trial) -> Iterator[Finding]:
    try:
        turn = trial.talk(_SAMPLE_TOKENS, _TYPICAL_REPLY_TOKENS).second
    except EndpointError as error:
        yield Finding("caches the prompt", "unknown", "a real turn failed")
        yield Finding("writes fast enough", "no", f"a real turn failed: {error}", _NO_TURN)
        return
    yield _finding("caches the prompt", partial(_caching, trial, turn))
    yield _finding("writes fast enough", partial(_speed, trial, turn))


def _finding(question: str, check: Callable[[], _Answer]) -> Finding:
    try:
        return Finding(question, *check())
    except EndpointError as error:
        return Finding(question, "unknown", str(error))


def _has_reasoned(reply: Reply) -> bool:
    text = reply_text(reply.body)
    return bool(reply.usage.reasoning_tokens or (text.thought + text.last_thought).strip())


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


def _enforcement(trial: Trial) -> _Answer:
    if not trial.client.settings.schema:
        return _Answer("unknown", "not tried, because the schema is turned off")
    try:
        reply = trial.client.complete(
            [{"role": "user", "content": _PROSE}], _SCHEMA, max_tokens=trial.limit(_SAMPLE_TOKENS)
        )
    except EndpointError as error:
        return _Answer("no", str(error), "Try -no-schema.")
    answer = answer_text(reply.body)
    if decoded(answer) == _FORCED:
        return _Answer("yes", "asked for prose, it wrote the schema's JSON")
    if not answer and _has_reasoned(reply):
        return _Answer("unknown", "the reply was all reasoning")
    return _Answer("no", f"it wrote `{shown(answer, 40)}`", _NOT_ENFORCED)


def _caching(trial: Trial, turn: Reply) -> _Answer:
    if cached_tokens(turn.body) is None:
        return _caching_by_time(trial)
    usage = turn.usage
    detail = f"the second turn reused {usage.cached_tokens} of {usage.prompt_tokens} prompt tokens"
    if usage.cached_tokens * 2 > usage.prompt_tokens:
        return _Answer("yes", detail)
    return _Answer("no", detail, _NOT_CACHED)


def _caching_by_time(trial: Trial) -> _Answer:
    """Two more turns, of one token each, under a prompt that the server cannot have seen before."""
    if trial.may_reason:
        return _Answer("unknown", "the server does not say, and reasoning hides the time that a prompt takes")
    unseen = replace(trial.ontology, system_prompt=f"{secrets.token_hex(4)} {trial.ontology.system_prompt}")
    cold, warm = (reply.usage.seconds for reply in replace(trial, ontology=unseen).talk(1, 1))
    if cold < _MEASURABLE_SECONDS:
        return _Answer("unknown", "the server does not say, and reads too fast to tell by time")
    detail = f"judged by time: {cold:.2f} s to read the first turn, {warm:.2f} s the second"
    return _Answer("yes", detail) if warm * 2 < cold else _Answer("no", detail, _NOT_CACHED)


def _speed(trial: Trial, turn: Reply) -> _Answer:
    rate = _rate(turn)
    if not rate:
        return _Answer("unknown", "the server does not count its tokens")
    typical = turn.usage.seconds + max(0, _TYPICAL_REPLY_TOKENS - turn.usage.completion_tokens) / rate
    detail = f"{rate:.1f} tokens a second, and {typical:.1f} s for a turn"
    free_rate = _rate_without_schema(trial, turn)
    if free_rate > rate * _SCHEMA_SLOWDOWN:
        return _Answer("no", f"{detail}; without the schema, {free_rate:.1f} tokens a second", _SLOW_SCHEMA)
    if typical * 2 < trial.client.settings.timeout:
        return _Answer("yes", detail)
    remedy = f"Longer replies will time out. Raise -timeout to {typical * 4:.0f}, or use a smaller model."
    return _Answer("no", detail, remedy)


def _rate_without_schema(trial: Trial, turn: Reply) -> float:
    """Of a like turn that is no longer, so that reading the prompt weighs as much. 0 if there is no need."""
    if not trial.client.settings.schema or turn.usage.seconds < _MEASURABLE_SECONDS:
        return 0
    return _rate(trial.talk(1, turn.usage.completion_tokens, schema=False).second)


def _rate(reply: Reply) -> float:
    """Tokens a second. Unless the server times its writing apart, that includes reading the prompt."""
    seconds = writing_seconds(reply.body) or reply.usage.seconds
    return reply.usage.completion_tokens / seconds if seconds else 0

"""Finds out, with a few requests of its own, whether an endpoint is fit to measure a model on."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from ftest.adapters.model.client import ModelClient, Reply
from ftest.adapters.model.completion import cached_tokens, reading_seconds, writing_seconds
from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.errors import EndpointError, PromptCutError
from ftest.core.printable import excerpt
from ftest.core.records.fixture import Turn
from ftest.core.records.ontology import Ontology
from ftest.core.reply.pieces import decoded
from ftest.core.reply.read import answer_text, read_reply
from ftest.core.reply.schema import reply_schema
from ftest.core.reply.text import reply_text
from ftest.core.request.drift import is_listed
from ftest.core.request.prompt import messages

# The first is long, so that the two prompts part well before the first one's end: a hybrid model can resume
# from there, and from nowhere earlier. Its number keeps the server from having seen either before.
_FIRST_TURN = (
    "Booking {number} is confirmed, so we are finally off to the coast next month. It was a long winter, "
    "and the house has been full of paint pots and ladders since the new year, so all of us could do with "
    "a week by the sea. My sister Odile is coming too, if she can get the time off."
)
_SECOND_TURN = (
    "Her birthday is on June 9, she works as a vet in Leeds, and she is allergic to walnuts. "
    "My son has swimming every Tuesday at five, and he loves dinosaurs."
)
# No model would give this answer to a request for prose unless it were made to.
_FORCED = {"heron": "k7"}
_SCHEMA = {
    "type": "object",
    "properties": {"heron": {"type": "string", "enum": ["k7"]}},
    "required": ["heron"],
    "additionalProperties": False,
}
_PROSE = "Write a long story about a lighthouse, in plain prose. Do not use JSON."
_SAMPLE_TOKENS = 64
_TYPICAL_REPLY_TOKENS = 150
_MEASURABLE_SECONDS = 0.2  # below this, a difference in time is noise
_OWN_TOKENS = 400  # more than the second turn adds to the prompt, which no cache could hold
_NOISY_SHARE = 0.25  # of the first turn's time: so much the second may take with a good cache
_HARDLY_CACHED = 0.8  # if more than this share is read again, the cache is not merely too small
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
_PARTLY_CACHED = (
    "The server's cache holds only a part of the prompt. Give it more memory: --prefix-cache-mem 8GB for "
    "mlx-serve, whose default holds about 2,400 tokens of Gemma 4 31B."
)
_CUT = "Every turn would fail so. Start the server with a context of 8,192 tokens or more."
_SLOW_SCHEMA = "Update the server (mlx-serve: to 26.9.3 or later), or use -no-schema."
_NO_TURN = f"A run would fail likewise. If it works with -no-schema, the schema is the cause. {_SLOW_SCHEMA}"
_STILL_THINKS = (
    "Turn thinking off in the server or its chat template, or send the server's own switch with -extra-body. "
    "If it cannot be turned off, raise -max-tokens."
)


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["yes", "no", "unknown"]
    detail: str
    remedy: str = ""


@dataclass(frozen=True)
class _Trial:
    """A made-up conversation, asked just as a run would ask it."""

    client: ModelClient
    ontology: Ontology
    may_reason: bool  # then a reply cannot be kept short: the reasoning would take all the room

    def limit(self, tokens: int) -> int:
        most = self.client.settings.max_tokens
        return most if self.may_reason else min(tokens, most)

    def talk(self, first_tokens: int, second_tokens: int, *, schema: bool = True) -> list[Reply]:
        """The replies to its two turns, each limited to that many tokens."""
        state = Consolidator(self.ontology, today=date.today())
        held_to = reply_schema(self.ontology) if schema else None
        opening = _FIRST_TURN.format(number=secrets.token_hex(4))
        replies = []
        for text, tokens in ((opening, first_tokens), (_SECOND_TURN, second_tokens)):
            sent = messages(state.context(Turn("user", text)))
            reply = self.client.complete(sent, held_to, max_tokens=self.limit(tokens))
            state.add(Turn("user", text), read_reply(reply.body, self.ontology).result)
            replies.append(reply)
        return replies


def examine(client: ModelClient, ontology: Ontology) -> Iterator[tuple[str, Finding]]:
    """Each question with its finding, as soon as that is known. The first is whether the endpoint answers."""
    try:
        hello = client.complete([{"role": "user", "content": "Say hello, in one word."}], None)
    except EndpointError as error:
        yield "answers", Finding("no", str(error))
        # A wrong model name is a common reason for getting no answer.
        if not client.embedded and (listing := _tried(_listing, client)).verdict != "unknown":
            yield "lists the model", listing
        return
    yield "answers", Finding("yes", f"in {hello.usage.seconds:.1f} s")
    yield "lists the model", _tried(_listing, client)
    may_reason = client.settings.thinking or _has_reasoned(hello) or "reasoning_effort" in hello.rejected
    trial = _Trial(client, ontology, may_reason)
    yield "enforces the schema", _enforcement(trial)
    try:
        _, turn = trial.talk(_SAMPLE_TOKENS, _TYPICAL_REPLY_TOKENS)
    except PromptCutError as error:
        yield "reads the prompt", Finding("no", str(error), _CUT)
    except EndpointError as error:
        yield "caches the prompt", Finding("unknown", "a real turn failed")
        yield "writes fast enough", Finding("no", f"a real turn failed: {error}", _NO_TURN)
    else:
        yield "caches the prompt", _tried(_caching, trial, turn)
        yield "writes fast enough", _tried(_speed, trial, turn)
    if _has_reasoned(hello) and not client.settings.thinking:
        yield "turns thinking off", Finding("no", "the model reasoned though asked not to", _STILL_THINKS)


def _tried(check: Callable[..., Finding], *arguments: object) -> Finding:
    """What the check finds; unknown if one of its requests fails."""
    try:
        return check(*arguments)
    except EndpointError as error:
        return Finding("unknown", str(error))


def _has_reasoned(reply: Reply) -> bool:
    text = reply_text(reply.body)
    return bool(reply.usage.reasoning_tokens or (text.thought + text.last_thought).strip())


def _listing(client: ModelClient) -> Finding:
    listed, drift = list(client.listed_models() or ()), client.drift()
    if listed and not is_listed(client.settings.model, listed):
        names = ", ".join(excerpt(name, 100) for name in listed[:10])
        if len(listed) > 10:
            names += f" and {len(listed) - 10} more"
        return Finding("no", f"it lists {names}", _UNLISTED)
    if drift and drift.answered:
        detail = f"the reply came from {excerpt(drift.answered, 100)}"
        return Finding("no", detail, "Load the model that you mean, or give -model that name.")
    if not listed:
        return Finding("unknown", "the server gives no list, so a mistyped -model may go unnoticed")
    return Finding("yes", client.settings.model)


def _enforcement(trial: _Trial) -> Finding:
    if not trial.client.settings.schema:
        return Finding("unknown", "not tried, because the schema is turned off")
    try:
        reply = trial.client.complete(
            [{"role": "user", "content": _PROSE}], _SCHEMA, max_tokens=trial.limit(_SAMPLE_TOKENS)
        )
    except EndpointError as error:
        return Finding("no", str(error), "Try -no-schema.")
    answer = answer_text(reply.body)
    if decoded(answer) == _FORCED:
        return Finding("yes", "asked for prose, it wrote the schema's JSON")
    if not answer and _has_reasoned(reply):
        return Finding("unknown", "the reply was all reasoning")
    return Finding("no", f"it wrote `{excerpt(answer, 40)}`", _NOT_ENFORCED)


def _caching(trial: _Trial, turn: Reply) -> Finding:
    if cached_tokens(turn.body) is None:
        return _caching_by_time(trial)
    whole = max(turn.usage.prompt_tokens, turn.usage.cached_tokens, 1)
    again = whole - turn.usage.cached_tokens
    share = again / whole
    is_cached = again <= _OWN_TOKENS and share < 0.5
    seconds = reading_seconds(turn.body)
    if not (seconds or is_cached or trial.may_reason):
        seconds = trial.talk(1, 1)[1].usage.seconds
    detail = f"the second turn read {again} of {whole} prompt tokens again: {share:.0%}"
    if seconds:
        detail += f", or {seconds:.1f} s a turn"
    return Finding("yes", detail) if is_cached else _not_cached(detail, share)


def _not_cached(detail: str, share_read_again: float) -> Finding:
    return Finding("no", detail, _NOT_CACHED if share_read_again > _HARDLY_CACHED else _PARTLY_CACHED)


def _caching_by_time(trial: _Trial) -> Finding:
    """Two more turns, of one token each, under a prompt that the server cannot have seen before."""
    if trial.may_reason:
        return Finding("unknown", "the server does not say, and reasoning hides the time that a prompt takes")
    unseen = replace(trial.ontology, system_prompt=f"{secrets.token_hex(4)} {trial.ontology.system_prompt}")
    first, second = replace(trial, ontology=unseen).talk(1, 1)
    cold, warm = first.usage.seconds, second.usage.seconds
    if cold < _MEASURABLE_SECONDS:
        return Finding("unknown", "the server does not say, and reads too fast to tell by time")
    share = warm / cold
    detail = f"judged by time: {cold:.2f} s to read the first turn, {warm:.2f} s the second: {share:.0%}"
    is_cached = share < _NOISY_SHARE or (share < 0.5 and warm < _MEASURABLE_SECONDS)
    return Finding("yes", detail) if is_cached else _not_cached(detail, share)


def _speed(trial: _Trial, turn: Reply) -> Finding:
    rate = _rate(turn)
    if not rate:
        return Finding("unknown", "the server does not count its tokens")
    typical = turn.usage.seconds + max(0, _TYPICAL_REPLY_TOKENS - turn.usage.completion_tokens) / rate
    detail = f"{rate:.1f} tokens a second, and {typical:.1f} s for a turn"
    if trial.client.settings.schema and turn.usage.seconds >= _MEASURABLE_SECONDS:
        # A like turn that is no longer, so that reading the prompt weighs as much.
        _, free_turn = trial.talk(1, turn.usage.completion_tokens, schema=False)
        if _rate(free_turn) > rate * _SCHEMA_SLOWDOWN:
            detail += f"; without the schema, {_rate(free_turn):.1f} tokens a second"
            return Finding("no", detail, _SLOW_SCHEMA)
    if typical * 2 < trial.client.settings.timeout:
        return Finding("yes", detail)
    remedy = f"Longer replies will time out. Raise -timeout to {typical * 4:.0f}, or use a smaller model."
    return Finding("no", detail, remedy)


def _rate(reply: Reply) -> float:
    """Tokens a second. Unless the server times its writing apart, that includes reading the prompt."""
    seconds = writing_seconds(reply.body) or reply.usage.seconds
    return reply.usage.completion_tokens / seconds if seconds else 0

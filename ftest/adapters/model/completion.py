"""A chat completion as servers send it: whole or as a stream, and with its cost wherever each puts that."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ftest.core.records.extraction import Usage

OnTokens = Callable[[int], None]
"""Is told how many tokens a model has written so far."""

_TEXT_FIELDS = ("content", "reasoning_content", "reasoning", "refusal")


@dataclass(frozen=True)
class Completion:
    """A finished call, with all that a run reports about it. The cache keeps these fields by name."""

    body: dict[str, Any]
    seconds: float  # of the attempt that worked
    rejected: tuple[str, ...] = ()  # the parts of the request that it was made without
    unlisted: bool = False  # the server did not list the model at the time

    def usage(self, *, from_cache: bool) -> Usage:
        def count(*paths: str) -> int:
            return int(_figure(self.body, *paths) or 0)

        return Usage(
            calls=1,
            calls_from_cache=int(from_cache),
            prompt_tokens=count("usage.prompt_tokens"),
            cached_tokens=int(cached_tokens(self.body) or 0),
            completion_tokens=count("usage.completion_tokens"),
            seconds=self.seconds,
            reasoning_tokens=count(
                "usage.completion_tokens_details.reasoning_tokens", "usage.reasoning_tokens"
            ),
        )


def cached_tokens(body: Mapping[str, Any]) -> float | None:
    """None if the server does not count them."""
    return _figure(body, "usage.prompt_tokens_details.cached_tokens", "timings.cached_n", "timings.cache_n")


def reading_seconds(body: Mapping[str, Any]) -> float:
    """The time that the prompt took; 0 if the server does not say."""
    return (_figure(body, "timings.prompt_ms") or 0) / 1000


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


def parse_body(data: bytes) -> Any:
    """The JSON value, or else the text."""
    text = data.decode("utf-8-sig", "replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def is_completion(body: object) -> bool:
    """Whether it holds a reply, good or bad. Servers send errors under status 200 too."""
    choices = body.get("choices") if isinstance(body, dict) else None
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        return False
    if choices[0].get("finish_reason") in ("error", "abort"):
        return False
    return isinstance(choices[0].get("message"), dict) or isinstance(choices[0].get("text"), str)


def assemble_stream(chunks: Iterable[bytes], progress: OnTokens | None) -> dict[str, Any] | None:
    """The completion that server-sent events add up to, or their error. None if they broke off."""
    body: dict[str, Any] = {}
    choice: dict[str, Any] = {}
    texts: dict[str, list[str]] = {"content": []}
    written, done = 0, False
    for data in _event_data(chunks):
        done = done or data == b"[DONE]"
        event = parse_body(data)
        if not isinstance(event, dict):
            continue
        if event.get("error"):
            return {"error": event["error"]}
        choices = event.pop("choices", None)
        body |= _without_nulls(event)
        if isinstance(choices, list) and choices and isinstance(choices[0], dict):
            delta = choices[0].pop("delta", None)
            choice |= _without_nulls(choices[0])
            if isinstance(delta, dict) and _add_text(delta, texts) and progress:
                written += 1
                progress(written)
    if not choice or not (done or choice.get("finish_reason")):
        return None
    message = {"role": "assistant", **{key: "".join(parts) for key, parts in texts.items()}}
    return {**body, "object": "chat.completion", "choices": [{**choice, "message": message}]}


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _add_text(delta: dict[str, Any], texts: dict[str, list[str]]) -> bool:
    """Appends each text field of the delta, and says whether it had any."""
    added = [key for key in _TEXT_FIELDS if isinstance(delta.get(key), str) and delta[key]]
    for key in added:
        texts.setdefault(key, []).append(delta[key])
    return bool(added)


def _event_data(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for line in _lines(chunks):
        if line.startswith(b"data:"):
            yield line[5:].strip()
        elif line.startswith(b"error:"):  # older llama.cpp
            yield b'{"error":' + line[6:] + b"}"


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*unfinished, end])
            unfinished = []
        unfinished.append(rest)
    yield b"".join(unfinished)

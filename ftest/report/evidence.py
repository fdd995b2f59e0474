"""For -verbose: what was sent and what came back."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ftest.core.results.run import TurnRun
from ftest.report.scoreboard import duration


def request_lines(request: Mapping[str, Any] | None) -> Iterator[str]:
    if request is None:
        return
    yield "=== every request begins so ==="
    fields = dict(request)
    messages = fields.pop("messages", ())
    yield from _field_lines(fields)
    for message in messages:
        yield from _quoted(message["role"], message["content"])
    yield ""


def exchange_lines(turn: TurnRun, prompt: str | None) -> Iterator[str]:
    if prompt is not None:
        yield from _quoted("sent", prompt)
    yield from _field_lines(turn.changed or {})
    if turn.reasoning:
        yield from _quoted("reasoning", turn.reasoning)
    if turn.reply is not None:
        yield from _quoted(f"reply ({cost(turn)})", turn.reply)


def cost(turn: TurnRun) -> str:
    """`2.1 s, 900 tokens in, 120 out`"""
    if not (usage := turn.usage):
        return ""
    parts = [duration(usage.seconds)]
    if usage.prompt_tokens or usage.completion_tokens:
        parts.append(f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out")
    parts += [f"{usage.reasoning_tokens:,} of them reasoning"] * bool(usage.reasoning_tokens)
    return ", ".join(parts + ["from -cache"] * bool(usage.calls_from_cache))


def _field_lines(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        yield f"{key}: {'left out' if value is None else json.dumps(value, ensure_ascii=False)}"


def _quoted(title: str, text: str) -> Iterator[str]:
    """Behind a bar, so that no line of it passes for one of the report's."""
    yield f"--- {title} ---"
    yield from (f"| {line}" for line in text.split("\n"))

"""A conversation's turns, with what was sent for each and what came back."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ftest.core.records.facts import Result, result_json
from ftest.core.results.run import FixtureRun, Run, TurnRun
from ftest.report.html.quotations import Span
from ftest.report.html.spans import Place, pieces
from ftest.report.words import cost


def turns(fixture: FixtureRun, spans: Sequence[Span]) -> Iterator[dict[str, Any]]:
    """Each piece of a turn's text lists the spans that cover it."""
    places: defaultdict[int, dict[int, Place]] = defaultdict(dict)
    for index, span in enumerate(spans):
        places[span.place.turn][index] = span.place
    number = 0
    for turn in fixture.turns:
        if not turn.by_user:
            yield {"speaker": turn.speaker, "pieces": pieces(turn.text, {})}
            continue
        number += 1
        failures = [f"{one.kind} failure: {one.message}" for one in fixture.failures if one.turn == number]
        shown = {"speaker": "user", "number": number, "pieces": pieces(turn.text, places[number])}
        yield shown | {key: value for key, value in _answer(turn, failures).items() if value is not None}


def common_request(run: Run) -> dict[str, Any]:
    """What every request of a run begins with. The script adds each turn's own message."""
    fields = dict(run.request or {})
    return {"messages": fields.pop("messages", ()), "fields": _fields(fields)}


def _answer(turn: TurnRun, failures: list[str]) -> dict[str, Any]:
    asks = [(one.priority, one.question or one.gap) for one in (turn.result or Result()).followups]
    return {
        "failures": failures or None,
        "asks": asks or None,
        "result": turn.result and _result_text(turn.result),
        "prompt": turn.prompt,
        "changed": _fields(turn.changed) if turn.changed else None,
        "reasoning": turn.reasoning or None,
        "reply": turn.reply,
        "cost": cost(turn) or None,
    }


def _fields(fields: Mapping[str, Any]) -> list[tuple[str, str | None]]:
    """As JSON text, since the script would round a large seed. None is a field that was left out."""
    return [
        (key, None if value is None else json.dumps(value, ensure_ascii=False))
        for key, value in fields.items()
    ]


def _result_text(result: Result) -> str:
    lines = []
    for key, items in result_json(result).items():
        lines.append(f"{key}:" if items else f"{key}: none")
        lines += [f"  {json.dumps(item, ensure_ascii=False)}" for item in items]
    return "\n".join(lines)

"""One run as text: a report on each fixture, and on each gate.

The marker lines and the grade line are the Go program's: scripts read them.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ftest.core.records.facts import Result, result_json
from ftest.core.records.grade import ALWAYS_SHOWN, Count, Grade, Mark
from ftest.core.results.gate import SECONDS, Gate
from ftest.core.results.run import FixtureRun, TurnRun
from ftest.core.results.totals import Totals
from ftest.report import words

CYPHER_MARKER = "--- AGE openCypher ---"


def result_lines(result: Result) -> list[str]:
    """JSON, one item a line."""
    lines = ["{"]
    for name, items in result_json(result).items():
        if not items:
            lines.append(f'  "{name}": [],')
            continue
        rows = [f"    {json.dumps(item, ensure_ascii=False)}," for item in items]
        lines += [f'  "{name}": [', *rows[:-1], rows[-1].removesuffix(","), "  ],"]
    return [*lines[:-1], lines[-1].removesuffix(","), "}"]


def heading(fixture: FixtureRun, repeats: int) -> str:
    repeat = f", repeat {fixture.repeat}" if repeats > 1 else ""
    return f"=== {fixture.name} ({fixture.path}){repeat} ==="


def fixture_lines(
    fixture: FixtureRun,
    repeats: int,
    cypher: Sequence[str] | None = None,
    prompts: Sequence[str | None] | None = None,
    *,
    leads_up: bool = False,
) -> Iterator[str]:
    """Each turn with its Result, then any `cypher`, then the grade.

    With `prompts`, one for each user turn, what was sent and answered is shown too. A fixture that `leads_up`
    to a graded one of its household needs no gold, so nothing is said if it has none.
    """
    yield heading(fixture, repeats)
    failures = {failure.turn: failure for failure in fixture.failures}
    for number, turn in enumerate(fixture.user_turns, start=1):
        yield f"> {turn.text}"
        if prompts is not None:
            yield from _exchange_lines(turn, prompts[number - 1])
        if turn.result:
            yield from result_lines(turn.result)
        elif number in failures:
            yield f"(not extracted: {failures[number].message})"
        else:
            yield "(not reached)"
    yield from (f"warning: {warning}" for warning in fixture.warnings)
    if cypher is not None:
        yield from (CYPHER_MARKER, *cypher)
    if fixture.grade:
        yield from ("--- grade ---", grade_line(fixture.grade), *mark_lines(fixture.grade))
    elif not fixture.complete:
        yield f"({fixture.why_incomplete} — not graded)"
    elif not leads_up:
        yield "(no gold block — not graded)"
    yield ""


def miss_lines(fixture: FixtureRun, repeats: int) -> list[str]:
    """For -quiet: nothing at all of a fixture without a fault."""
    marks = [_mark_line(mark) for mark in _each_fact_once(fixture.marks) if mark.outcome in ALWAYS_SHOWN]
    return [heading(fixture, repeats), *marks, ""] if marks else []


def grade_line(grade: Grade) -> str:
    immediate = f"{grade.immediate.found}/{grade.immediate.gold} flagged"
    line = f"statements: {_found(grade.statements)}; immediate follow-ups: {immediate}"
    return line if grade.remembered == Count() else f"{line}; remembered: {_found(grade.remembered)}"


def _found(count: Count) -> str:
    extra = f", {count.extra} extra" if count.extra else ""
    return f"{count.found}/{count.gold} found{extra}"


def mark_lines(grade: Grade) -> Iterator[str]:
    """A line for each mark but the plain finds."""
    marks = _each_fact_once(grade.marks)
    yield from (_mark_line(mark) for mark in marks if mark.outcome != "found" or mark.why)
    if not grade.exact:
        yield "  (the search for who is who ran out of budget: the true score may be higher)"


def _each_fact_once(marks: Sequence[Mark]) -> list[Mark]:
    """A fact that is both extra and forbidden is listed as forbidden, and says that it counts as both."""
    listed = list(marks)
    for ban in (mark for mark in marks if mark.outcome == "forbidden"):
        for mark in listed:
            if mark.outcome == "extra" and (mark.label, mark.who) == (ban.label, ban.who):
                listed[listed.index(ban)] = replace(ban, detail="also counted as extra")
                listed.remove(mark)
                break
    return listed


def _mark_line(mark: Mark) -> str:
    if mark.outcome == "found":
        word, why = "JUDGED:", mark.detail
    else:
        word = f"{mark.outcome.upper()}:"
        why = f"{mark.why} ({mark.detail})" if mark.detail else mark.why
    line = f"  {word:7} {words.item(mark)}  {words.separated(': ', mark.who, why)}"
    if places := words.places(mark):
        line = f"{line}  [{places}]"
    return f"{line}  [near]" if mark.near else line.rstrip()


def request_lines(request: Mapping[str, Any] | None) -> Iterator[str]:
    """For -verbose: what all the requests of a run have in common."""
    if request is None:
        return
    yield "=== every request begins so ==="
    fields = dict(request)
    messages = fields.pop("messages", ())
    yield from _field_lines(fields)
    for message in messages:
        yield from _quoted(message["role"], message["content"])
    yield ""


def _exchange_lines(turn: TurnRun, prompt: str | None) -> Iterator[str]:
    if prompt is not None:
        yield from _quoted("sent", prompt)
    for failed in turn.failed_tries:
        if failed.reasoning:
            yield from _quoted("reasoning", failed.reasoning)
        yield from _quoted("failed try", failed.reply or "")
    yield from _field_lines(turn.changed or {})
    if turn.reasoning:
        yield from _quoted("reasoning", turn.reasoning)
    if turn.reply is not None:
        yield from _quoted(f"reply ({words.cost(turn)})", turn.reply)


def _field_lines(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, text in words.request_fields(fields):
        yield f"{key}: {text or 'left out'}"


def _quoted(title: str, text: str) -> Iterator[str]:
    """Behind a bar, so that no line of it passes for one of the report's."""
    yield f"--- {title} ---"
    yield from (f"| {line}" for line in text.split("\n"))


def gate_line(gate: Gate, total: Totals) -> str:
    """`gate passed: accuracy is 92.0%, at least 90%`"""
    value = gate.value(total)
    if gate.at_most:
        unit = " s" if gate.measure in SECONDS else ""
        shown = words.NOT_APPLICABLE if value is None else f"{round(value, 3):,g}{unit}"
        bound = f"at most {gate.bound:,g}{unit}"
    else:
        shown, bound = words.percent(value), f"at least {gate.bound * 100:g}%"
    if gate.holds(total):
        return f"gate passed: {gate.measure} is {shown}, {bound}"
    return f"gate FAILED: {gate.measure} is {shown}, and must be {bound}"

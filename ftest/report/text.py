"""The report on each fixture. Its marker lines and grade line are the Go program's: scripts read them."""

import json
from collections.abc import Iterator, Sequence

from ftest.core.records.facts import Result, result_json
from ftest.core.records.grade import ALWAYS_SHOWN, Grade, Mark
from ftest.core.results.run import FixtureRun
from ftest.report.evidence import exchange_lines
from ftest.report.scoreboard import item

CYPHER_MARKER = "--- AGE openCypher ---"


def result_lines(result: Result) -> list[str]:
    """JSON, one item a line."""
    lines = ["{"]
    for name, items in result_json(result).items():
        rows = [f"    {json.dumps(one, ensure_ascii=False)}" for one in items]
        lines += (
            [f'  "{name}": [', *(f"{row}," for row in rows[:-1]), rows[-1], "  ],"]
            if rows
            else [f'  "{name}": [],']
        )
    return [*lines[:-1], lines[-1].removesuffix(","), "}"]


def heading(fixture: FixtureRun, repeats: int) -> str:
    repeat = f", repeat {fixture.repeat}" if repeats > 1 else ""
    return f"=== {fixture.name} ({fixture.path}){repeat} ==="


def fixture_lines(
    fixture: FixtureRun,
    repeats: int,
    cypher: Sequence[str] | None = None,
    prompts: Sequence[str | None] | None = None,
) -> Iterator[str]:
    """With `prompts`, what was sent and answered is shown too."""
    yield heading(fixture, repeats)
    failures = {failure.turn: failure for failure in fixture.failures}
    for number, turn in enumerate(fixture.user_turns, start=1):
        yield f"> {turn.text}"
        if prompts is not None:
            yield from exchange_lines(turn, prompts[number - 1])
        if turn.result:
            yield from result_lines(turn.result)
        else:
            yield f"(not extracted: {failures[number].message})" if number in failures else "(not reached)"
    yield from (f"warning: {warning}" for warning in fixture.warnings)
    if cypher is not None:
        yield from (CYPHER_MARKER, *cypher)
    if fixture.grade:
        yield from ("--- grade ---", grade_line(fixture.grade), *mark_lines(fixture.grade))
    else:
        yield (
            "(no gold block — not graded)" if fixture.complete else f"({fixture.why_incomplete} — not graded)"
        )
    yield ""


def miss_lines(fixture: FixtureRun, repeats: int) -> list[str]:
    """For -quiet: nothing at all of a fixture without a fault."""
    marks = (
        [mark_line(mark) for mark in fixture.grade.marks if mark.outcome in ALWAYS_SHOWN]
        if fixture.grade
        else []
    )
    return [heading(fixture, repeats), *marks, ""] if marks else []


def grade_line(grade: Grade) -> str:
    statements, immediate = grade.statements, grade.immediate
    extra = f", {statements.extra} extra" if statements.extra else ""
    return (
        f"statements: {statements.found}/{statements.gold} found{extra}; "
        f"immediate follow-ups: {immediate.found}/{immediate.gold} flagged"
    )


def mark_lines(grade: Grade) -> Iterator[str]:
    yield from (mark_line(mark) for mark in grade.marks if mark.outcome != "found" or mark.why)
    if not grade.exact:
        yield "  (the search for who is who ran out of budget: the true score may be higher)"


def mark_line(mark: Mark) -> str:
    word = "JUDGED" if mark.outcome == "found" else mark.outcome.upper()
    why = mark.detail if mark.outcome == "found" else mark.why + (f" ({mark.detail})" if mark.detail else "")
    explanation = ": ".join(filter(None, (mark.who, why)))
    return f"  {word + ':':7} {item(mark)}  {explanation}{'  [near]' * mark.near}".rstrip()

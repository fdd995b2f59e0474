"""One run as text: a report on each fixture, and the summary.

The marker lines and the grade line are the Go program's: scripts read them.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ftest.core.phrasing import counted
from ftest.core.records.facts import Result, result_json
from ftest.core.records.fixture import unread_statements
from ftest.core.records.grade import ALWAYS_SHOWN, QUESTIONS, Count, Grade, Mark
from ftest.core.request.settings import RequestSettings
from ftest.core.results.gate import SECONDS, Gate
from ftest.core.results.run import FixtureRun, Run, TurnRun
from ftest.core.results.totals import Totals, commonest_misses, unstable
from ftest.report import words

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
    return f"  {word + ':':7} {words.item(mark)}  {explanation}{'  [near]' * mark.near}".rstrip()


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
        yield from _quoted(f"reply ({words.cost(turn)})", turn.reply)


def _field_lines(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        yield f"{key}: {'left out' if value is None else json.dumps(value, ensure_ascii=False)}"


def _quoted(title: str, text: str) -> Iterator[str]:
    """Behind a bar, so that no line of it passes for one of the report's."""
    yield f"--- {title} ---"
    yield from (f"| {line}" for line in text.split("\n"))


_COMMONEST = 5


def summary_lines(run: Run, total: Totals) -> Iterator[str]:
    yield "=== summary ==="
    yield _source(run)
    if run.ontology != "built-in":
        yield f"ontology: {run.ontology}"
    yield from ([f"settings: {_settings(run.settings)}"] if run.settings else [])
    yield from [f"judge: {run.judge.model}, {_settings(run.judge)}"] if run.judge else []
    repeats = f", {run.repeats} times each" if run.repeats > 1 else ""
    fixtures = counted(len({one.id for one in run.fixtures}), "fixture")
    yield f"graded: {total.conversations:,} of {fixtures}{repeats}"
    yield from _unread_gold(run)
    yield from (f"caution: {caution}" for caution in words.cautions(run))
    if total.graded:
        yield from (
            "",
            *_questions(total),
            *_within_reach(total),
            "",
            *words.table(words.quality_rows([run], [total])),
        )
        yield from _misses(run, total)
        yield from _breakdown("predicate", total.by_predicate)
        yield from _breakdown("tag", total.by_tag)
    if comings := unstable(run):
        yield from ("", "unstable between repeats:")
        for one in comings:
            how_often = f"{one.mark.outcome} in {one.times} of {one.of}"
            yield f"  {one.fixture}: {words.item(one.mark)}  {one.mark.who}: {how_often}"
    yield ""
    yield "; ".join(f"{label}: {cell}" for label, cell in words.cost_rows([run], [total])) + _cached_share(
        total
    )
    yield f"signature: {run.signature}"


def gate_line(gate: Gate, total: Totals) -> str:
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


def _settings(settings: RequestSettings) -> str:
    return ", ".join(
        text for text in words.setting_words(settings).values() if text not in ("no seed", "no extra body")
    )


def _unread_gold(run: Run) -> Iterator[str]:
    graded = [fixture for fixture in run.fixtures if fixture.grade and fixture.repeat == 1]
    if unread := sum(unread_statements(one.gold, one.labelling) for one in graded if one.gold):
        gold = sum(one.grade.statements.gold for one in graded if one.grade)
        yield f"gold that nobody has read: {unread:,} of {counted(gold, 'statement')}, agreed by two drafts"


def _within_reach(total: Totals) -> Iterator[str]:
    if near := total.tallies.get("near"):
        reach = words.percent((total.count("statements") + Count(found=near)).recall)
        yield f"with near misses settled by `ftest review`, statements could reach {reach}"


def _misses(run: Run, total: Totals) -> Iterator[str]:
    if not total.misses or run.scoring == "classic":
        return
    yield ""
    yield from words.table(
        [["misses by reason", ""], *([reason, f"{n:,}"] for reason, n in total.misses.items())]
    )
    rows = [["commonest", "misses", "for example"]]
    for group in commonest_misses(run)[:_COMMONEST]:
        fixture, mark = group[0]
        example = f"{fixture.name}: {mark.label} ({mark.who})" + f", {mark.detail}" * bool(mark.detail)
        rows.append([f"{mark.why}: {mark.predicate or mark.question}", f"{len(group):,}", example])
    yield from ("", *words.table(rows, last_is_text=True))


def _source(run: Run) -> str:
    if run.answers_from:
        return f"model: {run.model} (its answers in {run.answers_from}; no model was called)"
    if run.source == "replay":
        return f"model: {run.model} (a replay of its recorded replies; no model was called)"
    return f"{'extractor' if run.source == 'extractor' else 'model'}: {run.model}"


def _questions(total: Totals) -> list[str]:
    rows = [["question", "found", "rate", "95% interval"]]
    for question in QUESTIONS:
        count = total.count(question)
        rows.append(
            [question, words.share(count), words.percent(count.recall), words.span(total.interval(question))]
        )
        if question == "statements" and total.packed.gold:
            rows.append(
                ["  in turns with several", words.share(total.packed), words.percent(total.packed.recall), ""]
            )
    return words.table(rows)


def _breakdown(title: str, counts: Mapping[str, Count]) -> list[str]:
    rows = [
        [name, words.share(count), words.percent(count.recall), f"{count.extra:,}"]
        for name, count in counts.items()
    ]
    return ["", *words.table([[title, "found", "rate", "extra"], *rows])] if rows else []


def _cached_share(total: Totals) -> str:
    usage = total.usage
    if not usage.cached_tokens or not usage.prompt_tokens:
        return ""
    return f"; from the server's prompt cache: {words.percent(usage.cached_tokens / usage.prompt_tokens)}"

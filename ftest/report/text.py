"""One run as text: a report on each fixture, and the summary.

The marker lines and the grade line are the Go program's: scripts read them.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ftest.core.phrasing import counted
from ftest.core.records.facts import Result, result_json
from ftest.core.records.fixture import unread_statements
from ftest.core.records.grade import ALWAYS_SHOWN, Count, Grade, Mark, questions_shown
from ftest.core.request.settings import RequestSettings
from ftest.core.results.gate import SECONDS, Gate
from ftest.core.results.run import FixtureRun, Run, TurnRun
from ftest.core.results.totals import Totals, by_conversation, commonest_misses, unstable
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
) -> Iterator[str]:
    """Each turn with its Result, then any `cypher`, then the grade.

    With `prompts`, one for each user turn, what was sent and answered is shown too.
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
    elif fixture.complete:
        yield "(no gold block — not graded)"
    else:
        yield f"({fixture.why_incomplete} — not graded)"
    yield ""


def miss_lines(fixture: FixtureRun, repeats: int) -> list[str]:
    """For -quiet: nothing at all of a fixture without a fault."""
    marks = [_mark_line(mark) for mark in fixture.marks if mark.outcome in ALWAYS_SHOWN]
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
    yield from (_mark_line(mark) for mark in grade.marks if mark.outcome != "found" or mark.why)
    if not grade.exact:
        yield "  (the search for who is who ran out of budget: the true score may be higher)"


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


def summary_lines(run: Run, total: Totals) -> Iterator[str]:
    """How the run was made, its scores, what it missed most, and what it cost."""
    yield "=== summary ==="
    yield from _how_it_was_run(run, total)
    if total.graded:
        yield from ("", *_questions(total))
        nears = Counter(mark.question for fixture in run.fixtures for mark in fixture.marks if mark.near)
        for question, near in nears.items():
            reach = words.percent((total.count(question) + Count(found=near)).recall)
            yield f"with near misses settled by `ftest review`, {question} could reach {reach}"
        yield from ("", *words.table(list(words.quality_rows([run], [total]))))
        yield from _misses(run, total)
        yield from _breakdown("predicate", total.by_predicate)
        yield from _breakdown("tag", total.by_tag)
    if facts := unstable(run):
        yield from ("", "unstable between repeats:")
        for fact in facts:
            yield f"  {fact.fixture}: {words.item(fact.mark)}  {fact.mark.who}: {words.how_often(fact)}"
    yield from ("", _cost(run, total), f"signature: {run.signature}")


def _how_it_was_run(run: Run, total: Totals) -> Iterator[str]:
    if run.answers_from:
        yield f"model: {run.model} (its answers in {run.answers_from}; no model was called)"
    elif run.source == "replay":
        yield f"model: {run.model} (a replay of its recorded replies; no model was called)"
    else:
        yield f"{'extractor' if run.source == 'extractor' else 'model'}: {run.model}"
    if run.ontology != "built-in":
        yield f"ontology: {run.ontology}"
    if run.settings:
        yield f"settings: {_settings(run.settings)}"
    if run.judge:
        yield f"judge: {run.judge.model}, {_settings(run.judge)}"
    repeats = f", {run.repeats} times each" if run.repeats > 1 else ""
    yield f"graded: {total.conversations:,} of {counted(len(by_conversation(run)), 'fixture')}{repeats}"
    yield from _unread_gold(run)
    for caution in words.cautions(run):
        yield f"caution: {caution}"


def _settings(settings: RequestSettings) -> str:
    phrases = words.setting_words(settings).values()
    return ", ".join(phrase for phrase in phrases if phrase not in ("no seed", "no extra body", "one retry"))


def _unread_gold(run: Run) -> Iterator[str]:
    unread = gold = 0
    for fixture in run.fixtures:
        if fixture.gold and fixture.grade and fixture.repeat == 1:
            unread += unread_statements(fixture.gold, fixture.labelling)
            gold += fixture.grade.statements.gold
    if unread:
        yield f"gold that nobody has read: {unread:,} of {counted(gold, 'statement')}, agreed by two drafts"


def _misses(run: Run, total: Totals) -> Iterator[str]:
    if not total.misses or run.scoring == "classic":
        return
    reasons = [[reason, f"{misses:,}"] for reason, misses in total.misses.items()]
    yield from ("", *words.table([["misses by reason", ""], *reasons]))
    rows = [["commonest", "misses", "for example"]]
    for group in commonest_misses(run):
        fixture, mark = group[0]
        example = words.separated(", ", f"{fixture.name}: {mark.label} ({mark.who})", mark.detail)
        rows.append([f"{mark.why}: {mark.predicate or mark.question}", f"{len(group):,}", example])
    yield from ("", *words.table(rows, last_is_text=True))


def _questions(total: Totals) -> list[str]:
    rows = [["question", "found", "rate", "95% interval"]]
    for question in questions_shown(lambda question: total.count(question).gold):
        rows.append(_count_row(question, total.count(question), words.rate_span(total.interval(question))))
        if question == "statements" and total.packed.gold:
            rows.append(_count_row("  in turns with several", total.packed, ""))
    return words.table(rows)


def _breakdown(title: str, counts: Mapping[str, Count]) -> list[str]:
    rows = [_count_row(name, count, f"{count.extra:,}") for name, count in counts.items()]
    return ["", *words.table([[title, "found", "rate", "extra"], *rows])] if rows else []


def _count_row(label: str, count: Count, last: str) -> list[str]:
    return [label, words.share(count), words.percent(count.recall), last]


def _cost(run: Run, total: Totals) -> str:
    parts = [f"{label}: {cell}" for label, cell in words.cost_rows([run], [total])]
    usage = total.usage
    if usage.cached_tokens and usage.prompt_tokens:
        cached = words.percent(usage.cached_tokens / usage.prompt_tokens)
        parts.append(f"from the server's prompt cache: {cached}")
    return "; ".join(parts)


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

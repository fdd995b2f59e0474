"""Two runs compared, and several side by side, as text or JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ftest.core.errors import InputError
from ftest.core.phrasing import counted
from ftest.core.printable import printable
from ftest.core.records.grade import QuestionName, questions_shown
from ftest.core.results.compare import Comparison, Difference, Moved, compare_runs
from ftest.core.results.run import Run
from ftest.core.results.run_json import head_json, record_json
from ftest.core.results.totals import Totals, totals
from ftest.report import words

_SIDE_KEYS = (
    "model", "source", "ontology", "signature", "repeats", "seconds", "drift", "interrupted", "settings",
    "warnings", "usage", "totals",
)  # fmt: skip


def comparison_lines(comparison: Comparison) -> list[str]:
    """The facts that moved come first, so that the verdicts stay on the screen."""
    runs = [comparison.a, comparison.b]
    sums = [totals(run) for run in runs]
    repeated = any(run.repeats > 1 for run in runs)
    return [
        *_moved_lines("gained", comparison.gained, repeated),
        *_moved_lines("lost", comparison.lost, repeated),
        "--- comparison ---",
        *_legend(runs),
        "",
        *words.table([["", "A", "B"], *words.quality_rows(runs, sums), *words.cost_rows(runs, sums)]),
        "",
        *_verdict_lines(comparison, "B"),
    ]


def side_by_side_lines(runs: Sequence[Run]) -> list[str]:
    """A column for each run, then each run against the first."""
    sums = [totals(run) for run in runs]
    questions = questions_shown(lambda question: any(total.count(question).gold for total in sums))
    rows = [
        ["found (95% interval)", *map(words.letter, range(len(runs)))],
        *([question, *(_rate(total, question) for total in sums)] for question in questions),
        *words.quality_rows(runs, sums),
        *words.cost_rows(runs, sums),
    ]
    lines = ["--- side by side ---", *_legend(runs), "", *words.table(rows)]
    for index, run in enumerate(runs[1:], 1):
        name = words.letter(index)
        try:
            lines += ["", *_verdict_lines(compare_runs(runs[0], run), name)]
        except InputError as error:
            lines += ["", f"{name} against A: {printable(str(error))}"]
    return lines


def comparison_json(comparison: Comparison) -> str:
    """What `compare -json` prints. `a` and `b` have some of the keys of a saved run."""

    def side(run: Run) -> dict[str, object]:
        head = head_json(run)
        return {key: head[key] for key in _SIDE_KEYS}

    def measure(change: Difference) -> dict[str, object]:
        return asdict(change) | {"too_few": change.too_few}

    document = {
        "a": side(comparison.a),
        "b": side(comparison.b),
        "conversations": comparison.conversations,
        "left_out": comparison.left_out,
        "questions": {question: measure(change) for question, change in comparison.questions.items()},
        "extra": measure(comparison.extra),
        "reasons": {reason: {"a": a, "b": b} for reason, (a, b) in comparison.reasons.items()},
        "gained": list(map(record_json, comparison.gained)),
        "lost": list(map(record_json, comparison.lost)),
    }
    return json.dumps(document, indent=2)


def _legend(runs: Sequence[Run]) -> Iterator[str]:
    for index, run in enumerate(runs):
        name = f"{words.letter(index)}: {run.model}"
        traits = ", ".join(words.traits(run, runs))
        yield printable(f"{name} ({traits})" if traits else name)
        for caution in words.cautions(run):
            yield printable(f"   caution: {caution}")


def _rate(total: Totals, question: QuestionName) -> str:
    rate, interval = words.percent(total.count(question).recall), total.interval(question)
    return f"{rate} ({words.rate_span(interval)})" if interval else rate


def _verdict_lines(comparison: Comparison, name: str) -> Iterator[str]:
    """`name` is the letter of the run that is set against A."""
    if comparison.reasons:
        yield from words.table(
            [["misses by reason", "A", name, f"{name} - A"], *words.reason_rows(comparison)]
        )
        yield ""
    rows = [[f"{name} against A", "A", name, f"{name} - A", "95% interval", "p", "verdict"]]
    for question, change in comparison.questions.items():
        rates = words.percent(change.a), words.percent(change.b)
        gap = words.points(change.difference), words.points_span(change.interval)
        rows.append([question, *rates, *gap, *_test_cells(change, name)])
    extra = comparison.extra
    rows.append(["extra, a conversation", *words.extra_figures(extra), "", *_test_cells(extra, name)])
    yield from words.table(rows, last_is_text=True)
    yield from _advice(comparison)
    if note := words.near_note(comparison):
        yield note
    moved = f"{len(comparison.gained):,} gained, {len(comparison.lost):,} lost"
    yield f"{counted(comparison.conversations, 'conversation')} paired; gold items: {moved}"
    if note := words.left_out_note(comparison):
        yield printable(note)


def _test_cells(change: Difference, name: str) -> tuple[str, str]:
    p = words.p_value(change.p) if change.conversations else words.NOT_APPLICABLE
    return p, words.verdict(change, name)


def _advice(comparison: Comparison) -> list[str]:
    """One line for each reason, with the questions that share it."""
    reasons: dict[str, list[str]] = {}
    for question, change in comparison.questions.items():
        if change.conversations and (reason := words.why_too_close(change)):
            reasons.setdefault(reason, []).append(question)
    return [f"{', '.join(questions)}: {reason}" for reason, questions in reasons.items()]


def _moved_lines(title: str, moved: Sequence[Moved], repeated: bool) -> Iterator[str]:
    if moved:
        yield f"--- {title} in B ---"
    for item in moved:
        line = f"  {item.fixture}: {words.item(item.mark)}"
        if item.mark.who:
            line += f"  ({item.mark.who})"
        if repeated:
            line += f"  found {item.a:.0%} -> {item.b:.0%} of repeats"
        if why := words.cause(item.mark):
            line += f"  {'was' if item.b > item.a else 'now'}: {why}"
        yield printable(line)

"""The words and figures that the terminal's reports and the page share."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

from ftest.core.phrasing import counted
from ftest.core.records.grade import TALLIES, Count, Mark
from ftest.core.request.settings import RequestSettings
from ftest.core.results.compare import Change, Comparison
from ftest.core.results.run import Drift, Run, TurnRun
from ftest.core.results.signature import RULES
from ftest.core.results.stats import FEWEST_FOR_A_VERDICT, Interval
from ftest.core.results.totals import Totals, unstable

NOT_APPLICABLE = "n/a"

_SOURCES = {"replay": "replayed", "extractor": "extractor", "gold": "gold"}


def letter(index: int) -> str:
    """A, B, ... Z, AA, ...: model names are too long for the head of a column."""
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def percent(rate: float | None) -> str:
    """Never 100% or 0% by rounding."""
    if rate is None:
        return NOT_APPLICABLE
    return f"{min(max(rate, 0.001), 0.999):.1%}" if 0 < rate < 1 else f"{rate:.0%}"


def span(interval: Interval | None) -> str:
    return f"{interval[0] * 100:.0f} to {interval[1] * 100:.0f}" if interval else NOT_APPLICABLE


def points(difference: float | None) -> str:
    return NOT_APPLICABLE if difference is None else f"{difference * 100:+.1f}" if difference else "0"


def points_span(interval: Interval | None) -> str:
    return f"{points(interval[0])} to {points(interval[1])}" if interval else NOT_APPLICABLE


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def share(count: Count) -> str:
    return f"{count.found:,}/{count.gold:,}"


def settings(run: Run, runs: Sequence[Run]) -> list[str]:
    """What tells this run from the others, besides its model."""
    files = [other.file or other.answers_from for other in runs]
    file = run.file or run.answers_from
    return [file, *_traits(run, runs)] if file and len(set(files)) > 1 else _traits(run, runs)


def _traits(run: Run, runs: Sequence[Run]) -> list[str]:
    words = [_SOURCES[run.source]] if run.source in _SOURCES else []
    if run.ontology != "built-in" or any(other.ontology != run.ontology for other in runs):
        words.append(f"ontology {run.ontology}")
    if any(o.ontology == run.ontology and o.signature.ontology != run.signature.ontology for o in runs):
        words.append(f"ontology version {run.signature.ontology}")
    others = [setting_words(other.settings) for other in runs if other.settings]
    for key, text in setting_words(run.settings).items() if run.settings else ():
        words += [text] * any(other[key] != text for other in others)
    if run.scoring == "classic":
        words.append("classic scoring")
    if run.shares_memory:
        words.append("taken together")
    if run.repeats > 1:
        words.append(f"{run.repeats} repeats")
    return words


def setting_words(asked: RequestSettings) -> dict[str, str]:
    return {
        "url": f"at {asked.url}",
        "temperature": f"temperature {asked.temperature:g}",
        "max_tokens": f"at most {asked.max_tokens:,} tokens",
        "thinking": "thinking" if asked.thinking else "no thinking",
        "schema": "schema" if asked.schema else "no schema",
        "seed": "no seed" if asked.seed is None else f"seed {asked.seed}",
        "extra_body": f"extra body {json.dumps(asked.extra_body, ensure_ascii=False)}"
        if asked.extra_body
        else "no extra body",
    }


def cautions(run: Run) -> list[str]:
    """Why this run's figures may not mean what they seem to."""
    words = list(run.warnings)
    if run.drift:
        answered = run.drift.answered
        words.append(f"answered by {answered}" if answered else "the server does not list this model")
    if run.interrupted:
        words.append("interrupted")
    for cause, number in Counter(one.why_incomplete for one in run.fixtures if not one.complete).items():
        words.append(f"{counted(number, 'fixture')} not graded, as {cause}")
    if run.rules < RULES and run.scoring != "classic":
        words.append("graded by an earlier release's rules; `ftest run -from` grades it by today's")
    if inexact := sum(not fixture.grade.exact for fixture in run.fixtures if fixture.grade):
        words.append(f"the search for who is who ran out of budget in {counted(inexact, 'fixture')}")
    return words


def quality_rows(runs: Sequence[Run], totals: Sequence[Totals]) -> list[list[str]]:
    """A label, then a cell for each run. A rare count is shown only if some run has any."""
    rows = [
        ["accuracy (lowest question)", *(percent(total.accuracy) for total in totals)],
        ["precision", *(percent(total.precision) for total in totals)],
        ["immediate precision", *(percent(total.immediate_precision) for total in totals)],
        ["perfect fixtures", *(share(total.perfect) for total in totals)],
        ["extra statements", *(f"{total.count('statements').extra:,}" for total in totals)],
    ]
    for tally in TALLIES:
        numbers = [total.tallies.get(tally.key) for total in totals]
        if any(numbers) or (not tally.rare and 0 in numbers):
            rows.append([tally.label, *(NOT_APPLICABLE if n is None else f"{n:,}" for n in numbers)])
    failed = [total.failed_turns for total in totals]
    rows += [["failed turns", *(f"{n:,}" for n in failed)]] if any(failed) else []
    if any(run.repeats > 1 for run in runs):
        cells = (f"{len(unstable(run)):,}" if run.repeats > 1 else NOT_APPLICABLE for run in runs)
        rows.append(["unstable facts", *cells])
    return rows


def cost_rows(runs: Sequence[Run], totals: Sequence[Totals]) -> list[list[str]]:
    """Per call too, so that runs with different -repeat, -jobs or -cache can be set side by side."""
    usages = [total.usage for total in totals]

    def row(label: str, cell: Callable[..., str]) -> list[str]:
        return [label, *(cell(usage) if usage.calls else NOT_APPLICABLE for usage in usages)]

    rows = [["time", *(duration(run.seconds) for run in runs)]]
    if any(usage.calls for usage in usages):
        rows.append(row("calls", lambda usage: f"{usage.calls:,}"))
        if any(usage.calls_from_cache for usage in usages):
            rows.append(row("calls from -cache", lambda usage: f"{usage.calls_from_cache:,}"))
        rows.append(row("time a call", lambda usage: duration(usage.seconds / usage.calls)))
    for key in ("median", "p95") if any(total.latency for total in totals) else ():
        cells = (
            duration(getattr(total.latency, key)) if total.latency else NOT_APPLICABLE for total in totals
        )
        rows.append([f"{key} turn", *cells])
    if any(usage.prompt_tokens or usage.completion_tokens for usage in usages):
        rows.append(row("tokens in", lambda usage: f"{usage.prompt_tokens:,}"))
        rows.append(row("tokens out", lambda usage: f"{usage.completion_tokens:,}"))
    if any(usage.reasoning_tokens for usage in usages):
        rows.append(row("of them reasoning", lambda usage: f"{usage.reasoning_tokens:,}"))
    return rows


def duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{seconds / 60:.1f} min"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def item(mark: Mark) -> str:
    """A gap's topic says little without its question."""
    return f"{mark.question} {mark.label}" if mark.question in ("immediate", "banked") else mark.label


def cause(mark: Mark) -> str:
    return ", ".join(filter(None, (mark.why, mark.detail)))


def verdict(change: Change, name: str) -> str:
    if not change.conversations:
        return NOT_APPLICABLE
    return change.verdict if change.verdict == "too close" else f"{name} is {change.verdict}"


def near_note(comparison: Comparison) -> str:
    turning = [question for question, change in comparison.questions.items() if change.turns_on_near]
    return (
        f"{', '.join(turning)}: the verdict could turn on the near misses; `ftest review` settles them"
        if turning
        else ""
    )


def reason_rows(comparison: Comparison) -> list[list[str]]:
    """A reason, its misses in A and in B, and the change."""
    return [
        [
            reason,
            f"{round(a, 1):,g}",
            f"{round(b, 1):,g}",
            f"{round(b - a, 1):+,g}" if round(b - a, 1) else "0",
        ]
        for reason, (a, b) in comparison.reasons.items()
    ]


def why_too_close(change: Change) -> str:
    """What would settle it; empty if there is a verdict."""
    if change.verdict != "too close":
        return ""
    if not change.conversations:
        return "no gold for it"
    if change.too_few:
        have = counted(change.conversations, "conversation")
        return f"too few for any verdict: {have}, and the test needs {FEWEST_FOR_A_VERDICT}"
    if not change.differing:
        return "the same score in every conversation"
    if not change.conversations_needed:
        return "gains and losses cancel out"
    return (
        f"about {change.conversations_needed:,} conversations would settle it (now {change.conversations:,})"
    )


def left_out_note(comparison: Comparison) -> str:
    names = comparison.left_out
    shown = ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
    return f"{counted(len(names), 'conversation')} left out, not graded in both: {shown}" if names else ""


def cost(turn: TurnRun) -> str:
    """`2.1 s, 900 tokens in, 120 out`"""
    if not (usage := turn.usage):
        return ""
    parts = [duration(usage.seconds)]
    if usage.prompt_tokens or usage.completion_tokens:
        parts.append(f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out")
    parts += [f"{usage.reasoning_tokens:,} of them reasoning"] * bool(usage.reasoning_tokens)
    return ", ".join(parts + ["from -cache"] * bool(usage.calls_from_cache))


def drift_warning(drift: Drift) -> str:
    if drift.answered:
        return f"asked for {drift.asked}, but {drift.answered} answered"
    return f"the server does not list {drift.asked}, and may have answered with another model"


def table(rows: Sequence[Sequence[str]], *, last_is_text: bool = False) -> list[str]:
    """Labels to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    texts = (0, len(widths) - 1) if last_is_text else (0,)
    return [
        "  ".join(
            cell.ljust(widths[column]) if column in texts else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]

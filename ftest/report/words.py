"""The words and figures that the terminal's reports and the page share."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ftest.core.phrasing import counted
from ftest.core.records.extraction import Usage
from ftest.core.records.grade import TALLIES, Count, Mark
from ftest.core.records.ontology import BUILT_IN
from ftest.core.request.settings import RequestSettings
from ftest.core.results.compare import Comparison, Difference
from ftest.core.results.run import Drift, Run, TurnRun
from ftest.core.results.signature import RULES
from ftest.core.results.stats import FEWEST_FOR_A_VERDICT, Interval
from ftest.core.results.totals import Totals, Unstable, unstable

NOT_APPLICABLE = "n/a"

_SOURCES = {"replay": "replayed", "extractor": "extractor", "gold": "gold"}


def separated(separator: str, *parts: str | None) -> str:
    """The parts that are not empty, joined."""
    return separator.join(filter(None, parts))


def letter(index: int) -> str:
    """A, B, ... Z, AA, ...: model names are too long for the head of a column."""
    last = chr(ord("A") + index % 26)
    return last if index < 26 else letter(index // 26 - 1) + last


def percent(rate: float | None) -> str:
    """Never 100% or 0% by rounding."""
    if rate is None:
        return NOT_APPLICABLE
    return f"{min(max(rate, 0.001), 0.999):.1%}" if 0 < rate < 1 else f"{rate:.0%}"


def rate_span(interval: Interval | None) -> str:
    return f"{interval[0] * 100:.0f} to {interval[1] * 100:.0f}" if interval else NOT_APPLICABLE


def points(difference: float | None) -> str:
    """A difference of two rates, in percentage points: `-2.5`."""
    if difference is None:
        return NOT_APPLICABLE
    return f"{difference * 100:+.1f}" if difference else "0"


def points_span(interval: Interval | None) -> str:
    return f"{points(interval[0])} to {points(interval[1])}" if interval else NOT_APPLICABLE


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def share(count: Count) -> str:
    return f"{count.found:,}/{count.gold:,}"


def traits(run: Run, runs: Sequence[Run]) -> Iterator[str]:
    """What tells this run from the others, besides its model."""
    file = run.file or run.answers_from
    if file and any((other.file or other.answers_from) != file for other in runs):
        yield file
    if run.source in _SOURCES:
        yield _SOURCES[run.source]
    if run.ontology != BUILT_IN or any(other.ontology != run.ontology for other in runs):
        yield f"ontology {run.ontology}"
    if len({other.signature.ontology for other in runs if other.ontology == run.ontology}) > 1:
        yield f"ontology version {run.signature.ontology}"
    if run.settings:
        others = [setting_words(other.settings) for other in runs if other.settings]
        for key, text in setting_words(run.settings).items():
            if any(other[key] != text for other in others):
                yield text
    if run.scoring == "classic":
        yield "classic scoring"
    if run.together and not all(fixture.household for fixture in run.fixtures):
        yield "taken together"
    if run.repeats > 1:
        yield f"{run.repeats} repeats"


def setting_words(asked: RequestSettings) -> dict[str, str]:
    """A phrase for each setting but the model, by its name."""
    extra_body = json.dumps(asked.extra_body, ensure_ascii=False)
    return {
        "url": f"at {asked.url}",
        "temperature": f"temperature {asked.temperature:g}",
        "max_tokens": f"at most {asked.max_tokens:,} tokens",
        "thinking": "thinking" if asked.thinking else "no thinking",
        "schema": "schema" if asked.schema else "no schema",
        "seed": "no seed" if asked.seed is None else f"seed {asked.seed}",
        "extra_body": f"extra body {extra_body}" if asked.extra_body else "no extra body",
        "retries": {0: "no retry", 1: "one retry"}.get(asked.retries, f"{asked.retries} retries"),
    }


def request_fields(fields: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
    """Each field of a request with its value as JSON text, or with None if it was left out."""
    for key, value in fields.items():
        yield key, None if value is None else json.dumps(value, ensure_ascii=False)


def cautions(run: Run) -> Iterator[str]:
    """Why this run's figures may not mean what they seem to."""
    yield from run.warnings
    if run.drift:
        answered = run.drift.answered
        yield f"answered by {answered}" if answered else "the server does not list this model"
    if run.interrupted:
        yield "interrupted"
    causes = Counter(fixture.why_incomplete for fixture in run.fixtures if not fixture.complete)
    for why, number in causes.items():
        yield f"{counted(number, 'fixture')} not graded, as {why}"
    if run.rules < RULES and run.scoring != "classic":
        yield "graded by an earlier release's rules; `ftest run -from` grades it by today's"
    if inexact := sum(not fixture.grade.exact for fixture in run.fixtures if fixture.grade):
        yield f"the search for who is who ran out of budget in {counted(inexact, 'fixture')}"


def quality_rows(runs: Sequence[Run], totals: Sequence[Totals]) -> Iterator[list[str]]:
    """A label, then a cell for each run. A rare count is shown only if some run has any."""

    def row(label: str, cell: Callable[[Totals], str]) -> list[str]:
        return [label, *map(cell, totals)]

    yield row("accuracy (lowest question)", lambda total: percent(total.accuracy))
    yield row("precision", lambda total: percent(total.precision))
    yield row("immediate precision", lambda total: percent(total.immediate_precision))
    yield row("perfect fixtures", lambda total: share(total.perfect))
    yield row("extra statements", lambda total: _figure(total.extra))
    for tally in TALLIES:
        numbers = [total.tallies.get(tally.key) for total in totals]
        if any(numbers) or (not tally.rare and 0 in numbers):
            yield [tally.label, *map(_figure, numbers)]
    if any(total.failed_turns for total in totals):
        yield row("failed turns", lambda total: _figure(total.failed_turns))
    if any(total.retried for total in totals):
        yield row("retried turns", lambda total: _figure(total.retried))
    if any(run.repeats > 1 for run in runs):
        numbers = [len(unstable(run)) if run.repeats > 1 else None for run in runs]
        yield ["unstable facts", *map(_figure, numbers)]


def cost_rows(runs: Sequence[Run], totals: Sequence[Totals]) -> Iterator[list[str]]:
    """As `quality_rows`. Per call too, so that runs with other -repeat, -jobs or -cache can be compared."""
    usages = [total.usage for total in totals]
    latencies = [total.latency for total in totals]
    whole = sum(usages, Usage())

    def row(label: str, cell: Callable[[Usage], str]) -> list[str]:
        return [label, *(cell(usage) if usage.calls else NOT_APPLICABLE for usage in usages)]

    yield ["time", *(duration(run.seconds) for run in runs)]
    if whole.calls:
        yield row("calls", lambda usage: _figure(usage.calls))
        if whole.calls_from_cache:
            yield row("calls from -cache", lambda usage: _figure(usage.calls_from_cache))
        yield row("time a call", lambda usage: duration(usage.seconds / usage.calls))
    if any(latencies):
        yield ["median turn", *(duration(times.median) if times else NOT_APPLICABLE for times in latencies)]
        yield ["p95 turn", *(duration(times.p95) if times else NOT_APPLICABLE for times in latencies)]
    if whole.prompt_tokens or whole.completion_tokens:
        yield row("tokens in", lambda usage: _figure(usage.prompt_tokens))
        yield row("tokens out", lambda usage: _figure(usage.completion_tokens))
    if whole.reasoning_tokens:
        yield row("of them reasoning", lambda usage: _figure(usage.reasoning_tokens))


def without_empty(rows: Iterable[list[str]]) -> list[list[str]]:
    """The rows of figures, less those that are 0 or not measured in every run."""
    return [row for row in rows if not {"0", NOT_APPLICABLE}.issuperset(row[1:])]


def _figure(number: int | None) -> str:
    return NOT_APPLICABLE if number is None else f"{number:,}"


def duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{seconds / 60:.1f} min"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def item(mark: Mark) -> str:
    """What a mark is about. A gap's topic, or a fact of the whole memory, needs its question."""
    return mark.label if mark.question in ("statements", "placeholders") else f"{mark.question} {mark.label}"


def places(mark: Mark) -> str:
    """`said in spring, turn 2; changed in autumn, turn 1`; empty if the mark names no turn."""
    told = (("said", mark.said_in), ("changed", mark.changed_in))
    return "; ".join(f"{verb} in {place[0]}, turn {place[1]}" for verb, place in told if place)


def cause(mark: Mark) -> str:
    return separated(", ", mark.why, mark.detail)


def verdict(change: Difference, name: str) -> str:
    if not change.conversations:
        return NOT_APPLICABLE
    return change.verdict if change.verdict == "too close" else f"{name} is {change.verdict}"


def how_often(fact: Unstable) -> str:
    return f"{fact.mark.outcome} in {fact.times} of {fact.of}"


def extra_figures(extra: Difference) -> tuple[str, str, str]:
    """The extra statements of a conversation in A and in B, and the change."""
    return f"{extra.a:.2f}", f"{extra.b:.2f}", f"{extra.difference:+.2f}" if extra.difference else "0"


def near_note(comparison: Comparison) -> str:
    """Which verdicts the near misses could turn; empty if none."""
    turning = [question for question, change in comparison.questions.items() if change.turns_on_near]
    if not turning:
        return ""
    return f"{', '.join(turning)}: the verdict could turn on the near misses; `ftest review` settles them"


def reason_rows(comparison: Comparison) -> Iterator[list[str]]:
    """A reason, its misses in A and in B, and the change."""
    for reason, (a, b) in comparison.reasons.items():
        shift = round(b - a, 1)
        yield [reason, f"{round(a, 1):,g}", f"{round(b, 1):,g}", f"{shift:+,g}" if shift else "0"]


def why_too_close(change: Difference) -> str:
    """What would settle it; empty if there is a verdict."""
    if change.verdict != "too close":
        return ""
    if not change.conversations:
        return "no gold for it"
    if change.too_few:
        have = counted(change.conversations, change.unit)
        return f"too few for any verdict: {have}, and the test needs {FEWEST_FOR_A_VERDICT}"
    if not change.differing:
        return f"the same score in every {change.unit}"
    if not change.conversations_needed:
        return "gains and losses cancel out"
    needed = f"about {change.conversations_needed:,} {change.unit}s"
    return f"{needed} would settle it (now {change.conversations:,})"


def left_out_note(comparison: Comparison) -> str:
    """Which conversations were not compared; empty if all were."""
    return left_out(comparison.left_out, "both")


def left_out(names: Sequence[str], runs: str) -> str:
    """`2 conversations left out, not graded in both: soccer, choir`; empty if there are none."""
    if not names:
        return ""
    listed = ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
    return f"{counted(len(names), 'conversation')} left out, not graded in {runs}: {listed}"


def cost(turn: TurnRun) -> str:
    """`2.1 s, 900 tokens in, 120 out`"""
    usage = turn.usage
    if not usage:
        return ""
    parts = [duration(usage.seconds)]
    if usage.prompt_tokens or usage.completion_tokens:
        parts.append(f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out")
    if usage.reasoning_tokens:
        parts.append(f"{usage.reasoning_tokens:,} of them reasoning")
    if turn.failed_tries:
        parts.append(f"over {len(turn.failed_tries) + 1} tries")
    if usage.calls_from_cache:
        parts.append("from -cache")
    return ", ".join(parts)


def drift_warning(drift: Drift) -> str:
    if drift.answered:
        return f"asked for {drift.asked}, but {drift.answered} answered"
    return f"the server does not list {drift.asked}, and may have answered with another model"


def table(rows: Sequence[Sequence[str]], *, last_is_text: bool = False) -> list[str]:
    """Columns of plain text: labels to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = list(map(str.rjust, row, widths))
        cells[0] = row[0].ljust(widths[0])
        if last_is_text:
            cells[-1] = row[-1]
        lines.append("  ".join(cells).rstrip())
    return lines

"""The summary of one run."""

from collections.abc import Iterator, Mapping

from ftest.core.phrasing import counted
from ftest.core.records.grade import QUESTIONS, Count
from ftest.core.results.gate import Gate
from ftest.core.results.run import Drift, Run
from ftest.core.results.totals import Totals, unstable
from ftest.report import scoreboard as words
from ftest.report.table import table


def summary_lines(run: Run, total: Totals) -> Iterator[str]:
    yield "=== summary ==="
    yield _source(run)
    if run.ontology != "built-in":
        yield f"ontology: {run.ontology}"
    repeats = f", {run.repeats} times each" if run.repeats > 1 else ""
    fixtures = counted(len({one.id for one in run.fixtures}), "fixture")
    yield f"graded: {total.conversations:,} of {fixtures}{repeats}"
    yield from (f"caution: {caution}" for caution in words.cautions(run))
    if total.graded:
        yield from ("", *_questions(total), "", *table(words.quality_rows([run], [total])))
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
    rate, minimum = words.percent(gate.rate(total)), f"{gate.minimum * 100:g}%"
    if gate.holds(total):
        return f"gate passed: {gate.measure} is {rate}, at least {minimum}"
    return f"gate FAILED: {gate.measure} is {rate}, and must be at least {minimum}"


def drift_warning(drift: Drift) -> str:
    if drift.answered:
        return f"asked for {drift.asked}, but {drift.answered} answered"
    return f"the server does not list {drift.asked}, and may have answered with another model"


def _source(run: Run) -> str:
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
    return table(rows)


def _breakdown(title: str, counts: Mapping[str, Count]) -> list[str]:
    rows = [
        [name, words.share(count), words.percent(count.recall), f"{count.extra:,}"]
        for name, count in counts.items()
    ]
    return ["", *table([[title, "found", "rate", "extra"], *rows])] if rows else []


def _cached_share(total: Totals) -> str:
    usage = total.usage
    if not usage.cached_tokens or not usage.prompt_tokens:
        return ""
    return f"; from the server's prompt cache: {words.percent(usage.cached_tokens / usage.prompt_tokens)}"

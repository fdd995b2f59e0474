"""The summary of one run."""

from collections.abc import Iterator, Mapping

from ftest.core.phrasing import counted
from ftest.core.records.grade import QUESTIONS, Count
from ftest.core.records.progress_note import unread_statements
from ftest.core.results.gate import SECONDS, Gate
from ftest.core.results.run import Drift, Run, Settings
from ftest.core.results.totals import Totals, commonest_misses, unstable
from ftest.report import scoreboard as words
from ftest.report.table import table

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
            *table(words.quality_rows([run], [total])),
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


def drift_warning(drift: Drift) -> str:
    if drift.answered:
        return f"asked for {drift.asked}, but {drift.answered} answered"
    return f"the server does not list {drift.asked}, and may have answered with another model"


def _settings(settings: Settings) -> str:
    return ", ".join(
        text for text in words.setting_words(settings).values() if text not in ("no seed", "no extra body")
    )


def _unread_gold(run: Run) -> Iterator[str]:
    graded = [fixture for fixture in run.fixtures if fixture.grade and fixture.repeat == 1]
    if unread := sum(unread_statements(one.gold, one.origin) for one in graded if one.gold):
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
    yield from table([["misses by reason", ""], *([reason, f"{n:,}"] for reason, n in total.misses.items())])
    rows = [["commonest", "misses", "for example"]]
    for group in commonest_misses(run)[:_COMMONEST]:
        fixture, mark = group[0]
        example = f"{fixture.name}: {mark.label} ({mark.who})" + f", {mark.detail}" * bool(mark.detail)
        rows.append([f"{mark.why}: {mark.predicate or mark.question}", f"{len(group):,}", example])
    yield from ("", *table(rows, last_is_text=True))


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

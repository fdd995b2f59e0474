"""Two runs compared, and several ranked, as text or JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ftest.core.errors import InputError
from ftest.core.phrasing import counted
from ftest.core.printable import printable
from ftest.core.records.grade import QUESTIONS
from ftest.core.results.compare import Comparison, Difference, Moved, compare_runs
from ftest.core.results.ranking import Ranking, Standing, rank_runs
from ftest.core.results.run import Run
from ftest.core.results.run_json import head_json, record_json
from ftest.core.results.stats import fewest_for_a_verdict
from ftest.core.results.totals import Totals, totals
from ftest.report import words

_SIDE_KEYS = (
    "model", "source", "ontology", "signature", "repeats", "seconds", "drift", "interrupted", "settings",
    "warnings", "usage", "totals",
)  # fmt: skip
_RANKED_KEYS = ("a", "b", "difference", "p", "verdict", "turns_on_near", "conversations", "differing", "unit")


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
        *words.table([["", "A", "B"], *_figure_rows(runs, sums)]),
        "",
        *_verdict_lines(comparison),
    ]


def side_by_side_lines(runs: Sequence[Run]) -> list[str]:
    """A column for each run; then B against A, or the ranking of more, or why there can be none."""
    try:
        if len(runs) > 2:
            return ranking_lines(rank_runs(runs))
        verdicts = list(_verdict_lines(compare_runs(*runs)))
    except InputError as error:
        verdicts = [printable(str(error))]
    return [*_columns(runs), "", *verdicts]


def ranking_lines(ranking: Ranking) -> list[str]:
    """A column for each run; then, where it stays on the screen, a row for each from the best down."""
    standings = words.table(standing_rows(ranking), last_is_text=True)
    return [*_columns(ranking.runs), "", "--- ranking ---", *standings, *ranking_notes(ranking)]


def comparison_json(comparison: Comparison) -> str:
    """What `compare -json` prints of two runs."""

    def measure(change: Difference) -> dict[str, object]:
        return asdict(change) | {"too_few": change.too_few}

    document = {
        "a": _run_json(comparison.a),
        "b": _run_json(comparison.b),
        "conversations": comparison.conversations,
        "left_out": comparison.left_out,
        "questions": {question: measure(change) for question, change in comparison.questions.items()},
        "extra": measure(comparison.extra),
        "reasons": {reason: {"a": a, "b": b} for reason, (a, b) in comparison.reasons.items()},
        "gained": list(map(record_json, comparison.gained)),
        "lost": list(map(record_json, comparison.lost)),
    }
    return json.dumps(document, indent=2)


def ranking_json(ranking: Ranking) -> str:
    """What `compare -json` prints of three runs or more."""

    def named(index: int) -> dict[str, object]:
        run = ranking.runs[index]
        return {"letter": words.letter(index), "file": run.file, **_run_json(run)}

    def measure(change: Difference) -> dict[str, object]:
        return {key: getattr(change, key) for key in _RANKED_KEYS}

    def placed(standing: Standing) -> dict[str, object]:
        return {
            "rank": standing.rank,
            "rate": standing.found.b,
            "interval": standing.interval,
            "found": measure(standing.found),
            "questions": {question: measure(change) for question, change in standing.questions.items()},
            "extra": measure(standing.extra),
            "run": named(standing.index),
        }

    document = {
        "ranked_on": ranking.ranked_on,
        "comparisons": ranking.comparisons,
        "conversations": ranking.conversations,
        "left_out": ranking.left_out,
        "ranking": list(map(placed, ranking.standings)),
        "unranked": [{"why": why, "run": named(index)} for index, why in ranking.unranked.items()],
    }
    return json.dumps(document, indent=2)


def _run_json(run: Run) -> dict[str, object]:
    head = head_json(run)
    return {key: head[key] for key in _SIDE_KEYS}


def _legend(runs: Sequence[Run]) -> Iterator[str]:
    for index, run in enumerate(runs):
        name = f"{words.letter(index)}: {run.model}"
        traits = ", ".join(words.traits(run, runs))
        yield printable(f"{name} ({traits})" if traits else name)
        for caution in words.cautions(run):
            yield printable(f"   caution: {caution}")


def _figure_rows(runs: Sequence[Run], sums: Sequence[Totals]) -> list[list[str]]:
    return words.without_empty([*words.quality_rows(runs, sums), *words.cost_rows(runs, sums)])


def _columns(runs: Sequence[Run]) -> list[str]:
    sums = [totals(run) for run in runs]
    rates = []
    for question in QUESTIONS:
        rates.append([question, *(words.percent(total.count(question).recall) for total in sums)])
    rows = [
        ["", *map(words.letter, range(len(runs)))],
        *words.without_empty(rates),
        *_figure_rows(runs, sums),
    ]
    return ["--- side by side ---", *_legend(runs), "", *words.table(rows)]


def standing_rows(ranking: Ranking) -> list[list[str]]:
    """The heads, then a row for each run from the best down. The page shows these too."""
    best, *others = ranking.standings
    rows = [["rank", "found", "95% interval", "behind", "p", "verdict"]]
    rows.append([*_own_cells(best, ranking), "", "", "ranked first"])
    for standing in others:
        found = standing.found
        verdict = (
            "too close"
            if found.verdict == "too close"
            else f"{found.verdict} than {words.letter(best.index)}"
        )
        rows.append(
            [*_own_cells(standing, ranking), words.points(found.difference), words.p_value(found.p), verdict]
        )
    return rows


def _own_cells(standing: Standing, ranking: Ranking) -> list[str]:
    name = printable(f"{standing.rank}. {words.letter(standing.index)}: {ranking.runs[standing.index].model}")
    return [name, words.percent(standing.found.b), words.rate_span(standing.interval)]


def ranking_notes(ranking: Ranking) -> Iterator[str]:
    """How the runs were ranked, and what the order alone would hide."""
    best, *others = ranking.standings
    measure = " and ".join(f"`{question}`" for question in ranking.ranked_on) or "extras"
    yield f"ranked on {measure}, in {counted(ranking.conversations, 'conversation')}"
    if ranking.comparisons > 1:
        yield f"each is tested against the best, with p multiplied by the {ranking.comparisons} pairs of runs"
    fewest = fewest_for_a_verdict(ranking.comparisons)
    if best.found.conversations < fewest:
        have = counted(best.found.conversations, best.found.unit)
        yield f"too few for any verdict: {have}, and the test needs {fewest}"
    for standing in others:
        if verdicts := _other_verdicts(standing, ranking):
            yield f"{words.letter(standing.index)} against {words.letter(best.index)}: {verdicts}"
    if turning := [words.letter(standing.index) for standing in others if standing.found.turns_on_near]:
        yield f"{', '.join(turning)}: the verdict could turn on the near misses; `ftest review` settles them"
    for index, why in ranking.unranked.items():
        yield printable(f"{words.letter(index)} is not ranked: {why}")
    if ranking.left_out:
        yield printable(words.left_out(ranking.left_out, "all"))


def _other_verdicts(standing: Standing, ranking: Ranking) -> str:
    """`better on immediate, extras; worse on banked`: what the rank alone would hide."""
    measures: list[tuple[str, Difference]] = [*standing.questions.items(), ("extras", standing.extra)]
    phrases = []
    for verdict in ("better", "worse"):
        names = [
            name for name, change in measures if change.verdict == verdict and (name,) != ranking.ranked_on
        ]
        if names:
            phrases.append(f"{verdict} on {', '.join(names)}")
    return "; ".join(phrases)


def _verdict_lines(comparison: Comparison) -> Iterator[str]:
    if comparison.reasons:
        yield from words.table([["misses by reason", "A", "B", "B - A"], *words.reason_rows(comparison)])
        yield ""
    rows = [["B against A", "A", "B", "B - A", "95% interval", "p", "verdict"]]
    for question, change in comparison.questions.items():
        if change.conversations:
            rates = words.percent(change.a), words.percent(change.b)
            gap = words.points(change.difference), words.points_span(change.interval)
            rows.append([question, *rates, *gap, *_test_cells(change)])
    extra = comparison.extra
    rows.append(["extra, a conversation", *words.extra_figures(extra), "", *_test_cells(extra)])
    yield from words.table(rows, last_is_text=True)
    yield from _advice(comparison)
    if note := words.near_note(comparison):
        yield note
    moved = f"{len(comparison.gained):,} gained, {len(comparison.lost):,} lost"
    yield f"{counted(comparison.conversations, 'conversation')} paired; gold items: {moved}"
    if note := words.left_out_note(comparison):
        yield printable(note)


def _test_cells(change: Difference) -> tuple[str, str]:
    return words.p_value(change.p), words.verdict(change, "B")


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

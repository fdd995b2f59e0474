"""What `run` does around its calls: checks before the first, and verdicts and `-update` after the last."""

from collections.abc import Callable, Sequence

from ftest.adapters.files.fixture_edit import update_recorded
from ftest.adapters.files.saved_runs import load_runs
from ftest.cli.output import to_stderr, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.compare import compare, ensure_comparable
from ftest.core.results.gate import Gate, ensure_gradable
from ftest.core.results.run import Run
from ftest.core.results.signature import fixture_ids, signature
from ftest.core.results.totals import totals
from ftest.report import scoreboard as words
from ftest.report.summary import gate_line
from ftest.runner.grading import Grading


def read_baseline(path: str) -> Run:
    first, *others = load_runs(path)
    if others:
        raise InputError(f"-baseline {path}: holds {len(others) + 1} runs, and a baseline is one")
    if not any(fixture.grade for fixture in first.fixtures):
        raise InputError(f"-baseline {path}: nothing in it was graded")
    return first


def ensure_gates_can_work(
    gates: Sequence[Gate],
    baseline: Run | None,
    fixtures: Sequence[Fixture],
    ontology: Ontology,
    grading: Grading,
) -> None:
    if gates or baseline:
        needed = [*gates, *([Gate("accuracy", 0)] if baseline else [])]
        ensure_gradable(needed, grading.blanks(fixtures, ontology))
    if baseline:
        ensure_comparable(
            baseline.signature, signature(fixtures, fixture_ids(fixtures), ontology, grading.method)
        )


def passes(run: Run, gates: Sequence[Gate], baseline: Run | None, show: Callable[[str], None]) -> bool:
    if not gates and not baseline:
        return True
    if run.interrupted or not all(fixture.complete for fixture in run.fixtures):
        show("gate FAILED: not every fixture was graded")
        return False
    total = totals(run)
    for gate in gates:
        show(gate_line(gate, total))
    return (baseline is None or _no_drop(baseline, run, show)) and all(gate.holds(total) for gate in gates)


def _no_drop(baseline: Run, run: Run, show: Callable[[str], None]) -> bool:
    comparison = compare(baseline, run)
    if note := words.left_out_note(comparison):
        warn(f"-baseline: {note}")
    for question, change in comparison.questions.items():
        if question in comparison.worse:
            drop = f"{words.points(change.difference)} points, p {words.p_value(change.p)}"
            show(f"gate FAILED: {question} is worse than the baseline ({drop})")
    if not comparison.worse:
        show("gate passed: no question is significantly worse than the baseline")
        if all(change.too_few for change in comparison.questions.values() if change.conversations):
            warn("-baseline: with so few conversations no drop can be significant; use -min as well")
    return not comparison.worse


def rewrite_recorded(fixtures: Sequence[Fixture], run: Run) -> None:
    """A fixture is rewritten whole or not at all: handles from two runs would not agree."""
    by_place = {fixture.place: fixture for fixture in fixtures}
    updates = []
    for outcome in run.fixtures:
        if not outcome.failures:
            updates.append(
                (by_place[outcome.path], [turn.result for turn in outcome.turns if turn.speaker == "user"])
            )
        elif outcome.complete:
            warn(f"{outcome.path}: `recorded` was left as it is, since a turn failed")
    update_recorded(updates, (run.drift and run.drift.answered) or run.model)
    if updates:
        to_stderr(f"updated `recorded` in {counted(len(updates), 'fixture')}")

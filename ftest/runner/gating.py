"""Gates around a run: whether they can work before its first call, and their verdicts after its last."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ftest.adapters.files.saved_runs import load_runs
from ftest.core.errors import InputError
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


class Verdict(NamedTuple):
    holds: bool
    line: str


@dataclass(frozen=True)
class Gating:
    gates: Sequence[Gate] = ()
    baseline: Run | None = None

    def ensure_possible(self, fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading) -> None:
        if needed := [*self.gates, *([Gate("accuracy", 0)] if self.baseline else [])]:
            ensure_gradable(needed, grading.blanks(fixtures, ontology))
        if self.baseline:
            ensure_comparable(
                self.baseline.signature, signature(fixtures, fixture_ids(fixtures), ontology, grading.method)
            )

    def verdicts(self, run: Run, warn: Callable[[str], None]) -> Iterator[Verdict]:
        if not self.gates and not self.baseline:
            return
        if run.interrupted or not all(fixture.complete for fixture in run.fixtures):
            yield Verdict(False, "gate FAILED: not every fixture was graded")
            return
        total = totals(run)
        yield from (Verdict(gate.holds(total), gate_line(gate, total)) for gate in self.gates)
        if self.baseline:
            yield from _against(self.baseline, run, warn)


def _against(baseline: Run, run: Run, warn: Callable[[str], None]) -> Iterator[Verdict]:
    comparison = compare(baseline, run)
    if note := words.left_out_note(comparison):
        warn(f"-baseline: {note}")
    for question, change in comparison.questions.items():
        if change.verdict == "worse":
            drop = f"{words.points(change.difference)} points, p {words.p_value(change.p)}"
            yield Verdict(False, f"gate FAILED: {question} is worse than the baseline ({drop})")
    if not comparison.worse:
        yield Verdict(True, "gate passed: no question is significantly worse than the baseline")
        if all(change.too_few for change in comparison.questions.values() if change.conversations):
            warn("-baseline: with so few conversations no drop can be significant; use -min as well")

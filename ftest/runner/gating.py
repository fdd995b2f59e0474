"""Gates around a run: whether they can work before its first call, and their verdicts after its last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ftest.adapters.files.saved_runs import load_all
from ftest.core.errors import InputError, Warn
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.compare import compare_runs
from ftest.core.results.gate import Gate, as_gated, ensure_gradable
from ftest.core.results.run import Run, TurnRun
from ftest.core.results.signature import paired
from ftest.core.results.stats import FEWEST_FOR_A_VERDICT
from ftest.core.results.totals import by_conversation, totals
from ftest.report import words
from ftest.report.text import gate_line
from ftest.runner.grading import Grading
from ftest.runner.regrading import regraded, saved_fixtures, why_incomparable, with_gold_of


class GateVerdict(NamedTuple):
    holds: bool
    line: str  # for the report
    could_fail: bool = True  # false if there was too little to test


def read_baseline(path: str) -> Run:
    """Raises InputError unless the file holds one run, and that one complete."""
    first, *others = load_all([path])
    if others:
        raise InputError(f"-baseline {path}: holds {len(others) + 1} runs, and a baseline is one")
    if first.cut_short:
        cause = "was interrupted" if first.interrupted else "lacks answers that an outage or -from left out"
        raise InputError(f"-baseline {path}: that run {cause}, so a drop could go unseen; make it again")
    return first


@dataclass(frozen=True)
class Gating:
    """What a run must reach: fixed bounds, and no significant drop from a baseline."""

    gates: Sequence[Gate] = ()
    baseline: Run | None = None

    def ensure_possible(self, fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading) -> None:
        """Raise InputError if a gate has nothing to grade in these fixtures, and so could never fail."""
        ensure_gradable(self.gates, grading.blanks(fixtures, ontology))
        if self.baseline is None:
            return
        pairs = paired(fixtures, saved_fixtures(self.baseline))
        if not pairs:
            raise InputError(f"-baseline {self.baseline.file}: it holds none of these conversations")
        held = list(by_conversation(self.baseline).values())
        turns: list[TurnRun] = []
        for position in pairs.values():
            for outcome in held[position]:
                turns += outcome.turns
        if not any(turn.result for turn in turns):
            cause = "every turn of these conversations failed in that run, so no drop can show"
            raise InputError(f"-baseline {self.baseline.file}: {cause}; make it again")
        shared = [fixtures[position] for position in pairs]
        ensure_gradable([Gate("accuracy", 0)], grading.blanks(shared, ontology))

    def verdicts(self, run: Run, grading: Grading, warn: Warn) -> list[GateVerdict]:
        """One for each gate, then the baseline's. A run that was cut short gets a single failure."""
        if not self.gates and not self.baseline:
            return []
        if run.cut_short:
            return [GateVerdict(False, "gate FAILED: not every fixture was graded")]
        total = totals(as_gated(run))
        verdicts = [GateVerdict(gate.holds(total), gate_line(gate, total)) for gate in self.gates]
        if self.baseline:
            verdicts += _against(_graded_as(run, self.baseline, grading, warn), run, warn)
        return verdicts


def _graded_as(run: Run, baseline: Run, grading: Grading, warn: Warn) -> Run:
    """The baseline, on the run's gold and by the run's rules."""
    reason = why_incomparable(baseline, run)
    if not reason or run.ontology_content is None:
        return baseline
    warn(f"-baseline: its answers were graded again as this run's are, since {reason}")
    # What this run does not hold is not graded: its gold may be of another ontology.
    ungraded = [fixture.ungraded() for fixture in saved_fixtures(baseline)]
    again = regraded(baseline, with_gold_of([run], ungraded), run.ontology_content, grading)
    return replace(again, signature=replace(again.signature, scoring=run.signature.scoring))


def _against(baseline: Run, run: Run, warn: Warn) -> list[GateVerdict]:
    """A failure for each question that is significantly worse; or else one pass."""
    if baseline.cut_short:
        return [GateVerdict(False, "gate FAILED: the judge failed while the baseline was graded again")]
    comparison = compare_runs(as_gated(baseline), as_gated(run))
    if note := words.left_out_note(comparison):
        warn(f"-baseline: {note}")
    failures, tested, untestable = [], [], []
    for question, change in comparison.questions.items():
        if change.verdict == "worse":
            drop = f"{words.points(change.difference)} points, p {words.p_value(change.p)}"
            failures.append(
                GateVerdict(False, f"gate FAILED: {question} is worse than the baseline ({drop})")
            )
        elif change.could_drop >= FEWEST_FOR_A_VERDICT:
            tested.append(question)
        elif change.conversations:
            untestable.append(question)
    if failures:
        return failures
    if not tested:
        needs = f"a drop can show only with {FEWEST_FOR_A_VERDICT} conversations in which the baseline scores"
        line = f"gate cannot fail: too few conversations for -baseline; {needs}. Use -min"
        return [GateVerdict(True, line, could_fail=False)]
    line = "gate passed: no question is significantly worse than the baseline"
    if untestable:
        line += f" (too few conversations to test {', '.join(untestable)})"
    return [GateVerdict(True, line)]

"""Gates around a run: whether they can work before its first call, and their verdicts after its last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ftest.adapters.files.saved_runs import load_all
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.compare import Comparison, compare_runs
from ftest.core.results.gate import Gate, as_gated, ensure_gradable
from ftest.core.results.run import Run
from ftest.core.results.signature import paired
from ftest.core.results.stats import FEWEST_FOR_A_VERDICT
from ftest.core.results.totals import by_conversation, totals
from ftest.report import words
from ftest.report.text import gate_line
from ftest.runner.grading import Grading
from ftest.runner.regrading import conversations, difference, regraded, with_gold_of
from ftest.runner.sources import Warn


class Verdict(NamedTuple):
    holds: bool
    line: str
    could_fail: bool = True


def read_baseline(path: str) -> Run:
    first, *others = load_all([path])
    if others:
        raise InputError(f"-baseline {path}: holds {len(others) + 1} runs, and a baseline is one")
    if first.cut_short:
        cause = "was interrupted" if first.interrupted else "lacks answers that an outage or -from left out"
        raise InputError(f"-baseline {path}: that run {cause}, so a drop could go unseen; make it again")
    return first


@dataclass(frozen=True)
class Gating:
    gates: Sequence[Gate] = ()
    baseline: Run | None = None

    def ensure_possible(self, fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading) -> None:
        ensure_gradable(self.gates, grading.blanks(fixtures, ontology))
        if self.baseline:
            file, pairs = self.baseline.file, paired(fixtures, conversations(self.baseline))
            if not pairs:
                raise InputError(f"-baseline {file}: it holds none of these conversations")
            held = list(by_conversation(self.baseline).values())
            if not any(turn.result for at in pairs.values() for one in held[at] for turn in one.turns):
                cause = "every turn of these conversations failed in that run, so no drop can show"
                raise InputError(f"-baseline {file}: {cause}; make it again")
            shared = [fixtures[at] for at in pairs]
            ensure_gradable([Gate("accuracy", 0)], grading.blanks(shared, ontology))

    def verdicts(self, run: Run, grading: Grading, warn: Warn) -> Iterator[Verdict]:
        if not self.gates and not self.baseline:
            return
        if run.cut_short:
            yield Verdict(False, "gate FAILED: not every fixture was graded")
            return
        total = totals(as_gated(run))
        yield from (Verdict(gate.holds(total), gate_line(gate, total)) for gate in self.gates)
        if self.baseline:
            baseline = _graded_as(run, self.baseline, grading, warn)
            if baseline.cut_short:
                yield Verdict(False, "gate FAILED: the judge failed while the baseline was graded again")
                return
            comparison = compare_runs(as_gated(baseline), as_gated(run))
            if note := words.left_out_note(comparison):
                warn(f"-baseline: {note}")
            yield from _drops(comparison)


def _graded_as(run: Run, baseline: Run, grading: Grading, warn: Warn) -> Run:
    if not (reason := difference(baseline, run)) or run.ontology_content is None:
        return baseline
    warn(f"-baseline: its answers were graded again as this run's are, since {reason}")
    # What this run does not hold is not graded: its gold may be of another ontology.
    fixtures = with_gold_of([run], [replace(one, gold=None) for one in conversations(baseline)])
    again = regraded(baseline, fixtures, run.ontology_content, grading)
    return replace(again, signature=replace(again.signature, scoring=run.signature.scoring))


def _drops(comparison: Comparison) -> Iterator[Verdict]:
    for question, change in comparison.questions.items():
        if change.verdict == "worse":
            drop = f"{words.points(change.difference)} points, p {words.p_value(change.p)}"
            yield Verdict(False, f"gate FAILED: {question} is worse than the baseline ({drop})")
    if comparison.worse:
        return
    asked = {question: change for question, change in comparison.questions.items() if change.conversations}
    untestable = [question for question, change in asked.items() if change.could_drop < FEWEST_FOR_A_VERDICT]
    needs = f"a drop can show only with {FEWEST_FOR_A_VERDICT} conversations in which the baseline scores"
    if len(untestable) == len(asked):
        line = f"gate cannot fail: too few conversations for -baseline; {needs}. Use -min"
        yield Verdict(True, line, could_fail=False)
    else:
        but = f" (too few conversations to test {', '.join(untestable)})" if untestable else ""
        yield Verdict(True, f"gate passed: no question is significantly worse than the baseline{but}")

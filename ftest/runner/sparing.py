"""When a saved run is worth more than the run that would replace it."""

import os
from collections.abc import Sequence

from ftest.adapters.files.saved_runs import is_saved_run, load_runs
from ftest.core.errors import InputError
from ftest.core.phrasing import counted, quoted
from ftest.core.results.run import Run
from ftest.core.results.signature import paired
from ftest.runner.measure import Measured, Measurement
from ftest.runner.regrading import conversations


def why_spared(target: str, measurement: Measurement, measured: Measured) -> str:
    """Empty if the file may be replaced."""
    if not is_saved_run(target):
        return ""

    def is_target(run: Run) -> bool:
        return os.path.isfile(run.file) and os.path.samefile(run.file, target)

    baseline = measurement.gating.baseline
    if baseline and is_target(baseline) and (fault := _why_no_baseline(baseline, measured)):
        return f"it is the baseline, and {fault}"
    if measured.interrupted or any(run.cut_short for run in measured.runs):
        return _why_better_than_a_part(target, measured.runs)
    return _more_answers([run for run in measurement.sources.saved if is_target(run)], measured.runs)


def _why_no_baseline(baseline: Run, measured: Measured) -> str:
    if not measured.passed:
        return "the gate did not pass"
    run, *others = measured.runs
    if others:
        return "a baseline is one run"
    held = conversations(baseline)
    pairs = paired(held, conversations(run))
    if lacking := [one.name for at, one in enumerate(held) if at not in pairs]:
        return (
            f"holds {counted(len(lacking), 'conversation')} that this run lacks, first {quoted(lacking[0])}"
        )
    if any(one.failures for one in run.fixtures):
        return "a turn of this run failed"
    return "" if all(verdict.could_fail for verdict in measured.verdicts) else "the gate could not fail"


def _why_better_than_a_part(target: str, part: Sequence[Run]) -> str:
    try:
        earlier = load_runs(target)
    except InputError:
        return "this run was cut short"
    if not any(run.cut_short for run in earlier):
        return "it is complete, and this run was cut short"
    return _more_answers(earlier, part)


def _more_answers(earlier: Sequence[Run], later: Sequence[Run]) -> str:
    held, kept = (sum(one.answered for run in runs for one in run.fixtures) for runs in (earlier, later))
    return "it holds answers that this run does not" if held > kept else ""

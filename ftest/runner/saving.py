"""The files that a measurement leaves: its reports, its saved run, and its fixtures' recordings.

No saved run is replaced by one that is worth less, such as a complete run by an interrupted one.
"""

import os
from collections.abc import Mapping, Sequence
from itertools import dropwhile

from ftest.adapters.files.atomic import ensure_writable, write_atomically, write_copy
from ftest.adapters.files.fixture_store import Update, update_recorded
from ftest.adapters.files.saved_runs import ReportKind, ensure_replaceable, is_saved_run, load_runs
from ftest.core.errors import InputError, Warn
from ftest.core.phrasing import counted, quoted
from ftest.core.records.fixture import Fixture
from ftest.core.results.run import Run
from ftest.core.results.run_json import runs_json
from ftest.core.results.signature import paired
from ftest.runner.households import arranged, household_founded_by, members
from ftest.runner.measure import Measured, Measurement
from ftest.runner.regrading import saved_fixtures, saw_earlier


def ensure_reportable(targets: Mapping[ReportKind, str]) -> None:
    """Raise InputError, before any call is spent, unless each report can be written to its file."""
    if len(set(map(os.path.realpath, targets.values()))) < len(targets):
        raise InputError("-o, -junit and -html each need a file of their own")
    for kind, target in targets.items():
        ensure_replaceable(target, kind)


def write_report(
    kind: ReportKind, target: str, measurement: Measurement, measured: Measured, warn: Warn
) -> None:
    """Raises InputError if it cannot be written. A saved run then goes to a file beside the target."""
    if kind == "saved run":
        _save(target, measurement, measured, warn)
    elif kind == "JUnit file":
        from ftest.report.junit import junit_xml

        write_atomically(target, junit_xml(measured.runs))
    else:
        from ftest.report.html import page

        write_atomically(target, page(measured.runs))


def ensure_updatable(measurement: Measurement) -> None:
    """Raise InputError unless each fixture gets exactly one new answer, and its file can be written."""
    sources = measurement.sources
    several = max(measurement.repeats, len(measurement.sets), len(sources.models), len(sources.saved)) > 1
    if several or sources.replay or any(run.repeats > 1 for run in sources.saved):
        raise InputError("-update takes one live run: no -replay or -repeat, one model and one ontology")
    _, fixtures = measurement.sets[0]
    for run in sources.saved:
        _ensure_same_households(run, fixtures)
    for path in dict.fromkeys(fixture.path for fixture in fixtures):
        ensure_writable(path)


def _ensure_same_households(run: Run, fixtures: Sequence[Fixture]) -> None:
    """A recording in a household is taken to have seen the conversations before it, and no others."""
    in_order = arranged(fixtures, together=False)
    pairs = paired(in_order, saved_fixtures(run))
    for household, positions in members(in_order, together=False).items():
        in_run = [at for at, outcome in enumerate(run.fixtures) if outcome.household == household]
        answered = [pairs[position] for position in positions if position in pairs]
        if answered != in_run[: len(answered)] or not all(
            saw_earlier(run, run.fixtures[at]) for at in answered
        ):
            raise InputError(f"-update: {run.file} did not answer the household {household} as it stands now")
    for position, at in pairs.items():
        if not in_order[position].household and run.household_of(run.fixtures[at]) is not None:
            raise InputError(
                f"-update: in {run.file}, {in_order[position].name} shared a memory, but has no household"
            )


def rewrite_recorded(measurement: Measurement, run: Run, warn: Warn) -> int:
    """Make the run's answers its fixtures' recordings, and say how many fixtures were rewritten.

    Handles from two runs would clash. So a fixture is rewritten whole or not at all, and no household is left
    with old answers after new ones.
    """
    fixtures = arranged(measurement.sets[0][1], run.together)
    outcomes = {outcome.path: outcome for outcome in run.fixtures}
    updates = {}
    for fixture in fixtures:
        outcome = outcomes.get(fixture.place)
        if outcome and not outcome.failures:
            results = [turn.result for turn in outcome.user_turns]
            updates[fixture.place] = Update(
                fixture, results, earlier=outcome.earlier if fixture.earlier else None
            )
        elif outcome and outcome.complete:
            warn(f"{outcome.path}: `recorded` was left as it is, since a turn failed")
    for key, positions in members(fixtures, run.together).items():
        household = [fixtures[position] for position in positions]
        left = list(dropwhile(lambda fixture: fixture.place in updates, household))
        if left and (not key or any(turn.recorded for fixture in left for turn in fixture.turns)):
            left = household
        dropped = [updates.pop(fixture.place) for fixture in left if fixture.place in updates]
        if dropped:
            where = f"{counted(len(dropped), 'fixture')}, first {dropped[0].fixture.place}"
            warn(f"`recorded` was left as it is in {where}, since another of the household lacks answers")
        if not key and not left:
            name = household_founded_by(household[0])
            for fixture in household:
                updates[fixture.place] = updates[fixture.place]._replace(household=name)
    update_recorded(list(updates.values()), (run.drift and run.drift.answered) or run.model)
    return len(updates)


def _save(target: str, measurement: Measurement, measured: Measured, warn: Warn) -> None:
    if os.path.isfile(target) and not count_answered(measured.runs):
        warn(f"{target} was left as it is, since nothing was extracted")
        return
    text = runs_json(measured.runs)
    if reason := _why_spared(target, measurement, measured):
        warn(f"{target} was left as it is, since {reason}; this run is in {write_copy(target, text)}")
        return
    try:
        write_atomically(target, text)
    except InputError as error:
        raise InputError(f"{error.faults[0]}; the run is in {write_copy(target, text)}") from None


def _why_spared(target: str, measurement: Measurement, measured: Measured) -> str:
    """Why the run in this file is worth more than the new one; empty if it may be replaced."""
    if not is_saved_run(target):
        return ""

    def is_target(run: Run) -> bool:
        return os.path.isfile(run.file) and os.path.samefile(run.file, target)

    baseline = measurement.gating.baseline
    if baseline and is_target(baseline) and (fault := _why_no_baseline(baseline, measured)):
        return f"it is the baseline, and {fault}"
    if measured.interrupted or any(run.cut_short for run in measured.runs):
        try:
            earlier = load_runs(target)
        except InputError:
            return "this run was cut short"
        if not any(run.cut_short for run in earlier):
            return "it is complete, and this run was cut short"
    else:
        earlier = list(filter(is_target, measurement.sources.saved))
    if count_answered(earlier) > count_answered(measured.runs):
        return "it holds answers that this run does not"
    return ""


def _why_no_baseline(baseline: Run, measured: Measured) -> str:
    """Why the new run cannot take the baseline's place; empty if it can."""
    if not measured.passed:
        return "the gate did not pass"
    run, *others = measured.runs
    if others:
        return "a baseline is one run"
    held = saved_fixtures(baseline)
    pairs = paired(held, saved_fixtures(run))
    lacking = [fixture.name for position, fixture in enumerate(held) if position not in pairs]
    if lacking:
        number = counted(len(lacking), "conversation")
        return f"holds {number} that this run lacks, first {quoted(lacking[0])}"
    if any(fixture.failures for fixture in run.fixtures):
        return "a turn of this run failed"
    if not all(verdict.could_fail for verdict in measured.verdicts):
        return "the gate could not fail"
    return ""


def count_answered(runs: Sequence[Run]) -> int:
    return sum(fixture.answered for run in runs for fixture in run.fixtures)

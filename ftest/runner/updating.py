"""`-update`: a run's answers become its fixtures' recordings."""

from collections.abc import Callable, Sequence

from ftest.adapters.files.atomic import ensure_writable
from ftest.adapters.files.fixture_edit import update_recorded
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.results.run import Run
from ftest.runner.measure import Measurement


def ensure_updatable(measurement: Measurement) -> None:
    sources = measurement.sources
    several = max(measurement.repeats, len(measurement.sets), len(sources.models), len(sources.saved)) > 1
    if (
        several
        or sources.replay
        or measurement.together
        or any(run.shares_memory or run.repeats > 1 for run in sources.saved)
    ):
        raise InputError(
            "-update takes one live run: no -replay, -together or -repeat, one model and one ontology"
        )
    for path in dict.fromkeys(fixture.path for fixture in measurement.sets[0][1]):
        ensure_writable(path)


def rewrite_recorded(fixtures: Sequence[Fixture], run: Run, warn: Callable[[str], None]) -> int:
    """How many were rewritten. Each is rewritten whole or not at all: handles from two runs would clash."""
    by_place = {fixture.place: fixture for fixture in fixtures}
    updates = []
    for outcome in run.fixtures:
        if not outcome.failures:
            results = [turn.result for turn in outcome.user_turns]
            updates.append((by_place[outcome.path], results))
        elif outcome.complete:
            warn(f"{outcome.path}: `recorded` was left as it is, since a turn failed")
    update_recorded(updates, (run.drift and run.drift.answered) or run.model)
    return len(updates)

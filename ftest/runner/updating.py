"""`-update`: a run's answers become its fixtures' recordings."""

from collections.abc import Callable, Sequence

from ftest.adapters.files.fixture_edit import update_recorded
from ftest.core.records.fixture import Fixture
from ftest.core.results.run import Run


def rewrite_recorded(fixtures: Sequence[Fixture], run: Run, warn: Callable[[str], None]) -> int:
    """How many were rewritten. Each is rewritten whole or not at all: handles from two runs would clash."""
    by_place = {fixture.place: fixture for fixture in fixtures}
    updates = []
    for outcome in run.fixtures:
        if not outcome.failures:
            results = [turn.result for turn in outcome.turns if turn.speaker == "user"]
            updates.append((by_place[outcome.path], results))
        elif outcome.complete:
            warn(f"{outcome.path}: `recorded` was left as it is, since a turn failed")
    update_recorded(updates, (run.drift and run.drift.answered) or run.model)
    return len(updates)

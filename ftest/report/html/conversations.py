"""What the page's script shows, as plain data."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ftest.core.records.grade import FAULTS, QUESTIONS, TALLIES
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.totals import by_conversation, reason_of, unstable_in
from ftest.report.html.markup import visible
from ftest.report.html.memory import remembered
from ftest.report.html.quotations import spans
from ftest.report.html.rows import Rows, marks_of, row_key
from ftest.report.html.turns import common_request, turns
from ftest.report.words import letter


def script_data(runs: Sequence[Run]) -> Any:
    return _shown(
        {
            "runs": [letter(index) for index in range(len(runs))],
            "faults": FAULTS,
            "requests": [common_request(run) for run in runs],
            "together": [_together(run) for run in runs],
            "conversations": list(_conversations(runs)),
        }
    )


def _shown(value: Any) -> Any:
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items()}
    return [_shown(item) for item in value] if isinstance(value, list | tuple) else value


def _together(run: Run) -> dict[str, Any] | None:
    first = [fixture for fixture in run.fixtures if fixture.repeat == 1]
    return remembered(run.shared_memory, first) if run.shared_memory else None


def _conversations(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """In input order. `passes` has the repeats of each run: none, if that run lacks the conversation."""
    grouped = [by_conversation(run) for run in runs]
    orders = [{key: at for at, key in enumerate(run)} for run in grouped]
    for key in dict.fromkeys(key for run in grouped for key in run):
        repeats = [run.get(key, []) for run in grouped]
        every = [fixture for fixtures in repeats for fixture in fixtures]
        yield {
            "id": key,
            "name": every[0].name,
            "path": every[0].path,
            "today": every[0].today.isoformat() if every[0].today else "",
            "tags": list(dict.fromkeys(tag for fixture in every for tag in fixture.tags)),
            "unstable": any(unstable_in(fixtures) for fixtures in repeats if len(fixtures) > 1),
            "differs": len({_faults(fixtures) for fixtures in repeats}) > 1,
            "passes": [
                [_pass(fixture, order) for fixture in fixtures]
                for fixtures, order in zip(repeats, orders, strict=True)
            ],
        }


def _faults(repeats: Sequence[FixtureRun]) -> frozenset[object]:
    """What went wrong and why, and in what share of the repeats."""
    grades = [fixture.grade for fixture in repeats if fixture.grade]
    faults = (mark for grade in grades for mark in grade.marks if mark.outcome in FAULTS)
    seen = Counter((row_key(mark), mark.why) for mark in faults)
    return frozenset((key, times / len(grades)) for key, times in seen.items())


def _findings(fixture: FixtureRun) -> list[str]:
    """What the list can be narrowed to: why something was missed, and what the tallies count."""
    marks = marks_of(fixture)
    reasons = (reason_of(mark) for mark in marks if mark.outcome == "missed")
    return [*dict.fromkeys(reasons), *(tally.label for tally in TALLIES if any(map(tally.counts, marks)))]


def _pass(fixture: FixtureRun, order: Mapping[str, int]) -> dict[str, Any]:
    grade, rows = fixture.grade, Rows(fixture)
    located = spans(fixture, rows)
    return {
        "position": order[fixture.id],  # in its own run, where each request goes on from the one before
        "repeat": fixture.repeat,
        "graded": grade is not None,
        "faulty": fixture.faulty,
        "found": sum(grade.count(question).found for question in QUESTIONS) if grade else 0,
        "gold": sum(grade.count(question).gold for question in QUESTIONS) if grade else 0,
        "extra": sum(mark.outcome in FAULTS and mark.outcome != "missed" for mark in rows.marks.values()),
        "findings": _findings(fixture),
        "turns": list(turns(fixture, located)),
        "spans": [(span.row, span.outcome, span.place.turn, *span.claim) for span in located],
        "rows": list(rows.shown()),
        "warnings": fixture.warnings,
        **remembered(fixture.memory, [fixture]),
    }

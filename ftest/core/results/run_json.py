"""The saved run: what -json prints and -o keeps. Every later release must still open what is written here.

Totals, `facts`, `open_questions` and `unstable` are for scripts; reading a run works them out afresh.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ftest.core.graph.ranking import ranked_questions
from ftest.core.records.grade import QUESTIONS, Count, Grade
from ftest.core.results.plain import ShapeError, expect, plain, rebuild
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.totals import Totals, totals, unstable

FORMAT = 1

_UNGRADED = Grade(Count(), Count(), Count(), Count(), Count())
_TALLIES = ("invented_names", "forbidden", "ungrounded_spans", "unsure", "judged", "unscored")

# ASCII only, so that control characters and lone surrogates are escapes in any file or terminal.
_dump = json.JSONEncoder(check_circular=False).encode


def runs_json(runs: Sequence[Run]) -> str:
    """One key or one fixture a line, with no final newline. Several runs go under `runs`."""
    if len(runs) == 1:
        return "".join(_run_text(runs[0]))
    pieces = [f'{{"format": {FORMAT}, "runs": [']
    for index, run in enumerate(runs):
        pieces += [",\n" if index else "\n", *_run_text(run)]
    return "".join([*pieces, "\n]}"])


def _run_text(run: Run) -> Iterator[str]:
    yield "{"
    for key, value in _head(run).items():
        yield f'"{key}": {_dump(value)},\n '
    yield '"fixtures": ['
    for index, fixture in enumerate(run.fixtures):
        yield ",\n  " if index else "\n  "
        yield _dump(_fixture_json(fixture))
    yield "\n ]}"


def _head(run: Run) -> dict[str, Any]:
    total = totals(run)
    head = {"format": FORMAT} | {
        key: plain(getattr(run, key)) for key in Run.__dataclass_fields__ if key != "fixtures"
    }
    return head | {
        "totals": totals_json(total),
        "usage": plain(total.usage),
        "unstable": plain(unstable(run)),
    }


def totals_json(total: Totals) -> dict[str, Any]:
    counts = ("packed", "perfect", *_TALLIES, "graded", "conversations", "by_predicate", "by_tag")
    return {
        **{question: plain(total.count(question)) for question in QUESTIONS},
        "intervals": {question: plain(total.interval(question)) for question in QUESTIONS},
        "accuracy": total.accuracy,
        "precision": total.precision,
        "immediate_precision": total.immediate_precision,
        **{key: plain(getattr(total, key)) for key in counts},
    }


def _fixture_json(fixture: FixtureRun) -> dict[str, Any]:
    grade = fixture.grade or _UNGRADED
    return {
        "name": fixture.name,
        "graded": fixture.grade is not None,
        **{key: plain(getattr(grade, key)) for key in Grade.__dataclass_fields__},
        "facts": {"entities": [], "statements": [], "followups": []} | plain(fixture.memory.current()),
        "open_questions": [
            {**plain(ranked.question.followup), "who": ranked.who, "facts": ranked.facts}
            for ranked in ranked_questions(fixture.memory)
        ],
        **{key: plain(getattr(fixture, key)) for key in FixtureRun.__dataclass_fields__ if key != "grade"},
    }


def read_runs(data: object) -> list[Run]:
    """Parsed JSON as runs, or a ShapeError that says where it is broken. `data` is used up."""
    document = expect(dict, data)
    if "runs" not in document:
        return [_read_run(document)]
    if type(document["runs"]) is not list or not document["runs"]:
        raise ShapeError("is not a list of runs").within("runs")
    runs = []
    for index, run in enumerate(document["runs"]):
        try:
            runs.append(_read_run(expect(dict, run)))
        except ShapeError as error:
            raise error.within(f"runs[{index}]") from None
    return runs


def _read_run(data: dict[str, Any]) -> Run:
    fixtures = data.get("fixtures")
    for index, fixture in enumerate(fixtures if type(fixtures) is list else ()):
        if type(fixture) is dict:
            if type(fixture.get("graded")) is not bool:
                raise ShapeError("is not true or false").within(f".fixtures[{index}].graded")
            flattened = {key: fixture[key] for key in Grade.__dataclass_fields__ if key in fixture}
            fixture["grade"] = flattened if fixture["graded"] else None
    try:
        run = rebuild(Run, data)
    except ShapeError as error:
        error.place = error.place.replace("].grade", "]")
        raise
    _check(run)
    return run


def _check(run: Run) -> None:
    """Values of the right type that no run could have produced."""
    for index, fixture in enumerate(run.fixtures):
        grade = fixture.grade or _UNGRADED
        counts = (grade.packed, *(grade.count(question) for question in QUESTIONS))
        if not all(0 <= count.found <= count.gold and count.extra >= 0 for count in counts):
            raise ShapeError("has impossible counts").within(f".fixtures[{index}]")
        facts = range(len(fixture.memory.facts))
        pointers = [mark.fact_index for mark in grade.marks]
        pointers += [fact.superseded_by for fact in fixture.memory.facts]
        if not all(pointer is None or pointer in facts for pointer in pointers):
            raise ShapeError("refers to a fact that it lacks").within(f".fixtures[{index}]")

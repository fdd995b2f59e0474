"""What the page's script shows, as plain data: each conversation's turns, grade and memory."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from ftest.core.records.facts import Result, result_json
from ftest.core.records.grade import FAULTS, QUESTIONS, Count, Grade
from ftest.core.results.run import Failure, FixtureRun, Run, TurnRun
from ftest.core.results.totals import by_conversation, reason_of, unstable_in
from ftest.report import words
from ftest.report.html.highlights import Highlight, highlights
from ftest.report.html.markup import visible
from ftest.report.html.memories import memory_data
from ftest.report.html.rows import digest, findings, marks_by_row, row_data, row_key
from ftest.report.html.spans import Passage, cut_at_places


def script_data(runs: Sequence[Run]) -> Any:
    """JSON values, in which no text can hide or reorder other text."""
    data = {
        "runs": [words.letter(index) for index in range(len(runs))],
        "faults": FAULTS,
        "requests": [_common_request(run) for run in runs],
        "households": _households(runs),
        "conversations": list(_conversations(runs)),
    }
    return _all_visible(data)


def _all_visible(value: Any) -> Any:
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, dict):
        return {key: _all_visible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_all_visible(item) for item in value]
    return value


def _households(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """`memories` has what the first repeat of each run left: None, if that run lacks the household."""
    households: dict[str, dict[str, Any]] = {}
    for index, run in enumerate(runs):
        for memory, fixtures in run.memories():
            key = run.household_of(fixtures[0])
            if key is None:
                continue
            if key not in households:
                name = key or "All the conversations" + (" that name none" if len(run.households) > 1 else "")
                households[key] = {"id": digest(key), "name": name, "memories": [None] * len(runs)}
            members = {"conversations": [fixture.id for fixture in fixtures]}
            households[key]["memories"][index] = members | memory_data(memory, fixtures)
    return list(households.values())


class _Surroundings:
    """Where a pass stands in its run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._members: defaultdict[object, dict[str, FixtureRun]] = defaultdict(dict)
        self.positions = {key: at for at, key in enumerate(by_conversation(run))}
        for fixture in run.fixtures:
            self.household(fixture)[fixture.memory.name] = fixture

    def household(self, fixture: FixtureRun) -> dict[str, FixtureRun]:
        """The passes that share its memory, by the names that they have there."""
        key = self._run.household_of(fixture)
        return {fixture.memory.name: fixture} if key is None else self._members[key, fixture.repeat]

    def household_id(self, fixture: FixtureRun) -> str | None:
        key = self._run.household_of(fixture)
        return None if key is None else digest(key)


def _conversations(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """In input order. `passes` has the repeats of each run: none, if that run lacks the conversation."""
    grouped = [by_conversation(run) for run in runs]
    surroundings = list(map(_Surroundings, runs))
    for key in dict.fromkeys(chain.from_iterable(grouped)):
        in_runs = [run.get(key, []) for run in grouped]
        every = list(chain.from_iterable(in_runs))
        passes = []
        for repeats, around in zip(in_runs, surroundings, strict=True):
            passes.append([_pass(fixture, around) for fixture in repeats])
        yield {
            "id": key,
            "name": every[0].name,
            "path": every[0].path,
            "today": every[0].today.isoformat() if every[0].today else "",
            "tags": list(dict.fromkeys(tag for fixture in every for tag in fixture.tags)),
            "unstable": any(unstable_in(repeats) for repeats in in_runs if len(repeats) > 1),
            "differs": len(set(map(_faults, in_runs))) > 1,
            "passes": passes,
        }


def _faults(repeats: Sequence[FixtureRun]) -> frozenset[object]:
    """What went wrong and why, and in what share of the repeats."""
    graded = [fixture for fixture in repeats if fixture.grade]
    seen: Counter[object] = Counter()
    for fixture in graded:
        seen.update((row_key(mark), mark.why) for mark in fixture.marks if mark.outcome in FAULTS)
    return frozenset((fault, times / len(graded)) for fault, times in seen.items())


def _pass(fixture: FixtureRun, around: _Surroundings) -> dict[str, Any]:
    rows = marks_by_row(fixture)
    located = highlights(fixture, rows)
    whole = sum(map((fixture.grade or Grade()).count, QUESTIONS), Count())
    reasons = dict.fromkeys(reason_of(mark) for mark in fixture.marks if mark.outcome == "missed")
    return {
        "id": fixture.id,
        "position": around.positions[fixture.id],  # each request goes on from its household's one before
        "household": around.household_id(fixture),
        "repeat": fixture.repeat,
        "graded": fixture.grade is not None,
        "faulty": fixture.faulty,
        "found": whole.found,
        "gold": whole.gold,
        "extra": sum(mark.outcome in FAULTS and mark.outcome != "missed" for mark in rows.values()),
        "findings": [*reasons, *findings(fixture)],  # what the list can be narrowed to
        "turns": list(_turns(fixture, located)),
        "spans": [(row, outcome, place.turn, *claim) for row, outcome, place, claim in located],
        "rows": list(row_data(fixture, rows, around.household(fixture))),
        "warnings": fixture.warnings,
        **memory_data(fixture.memory, [fixture]),
    }


def _turns(fixture: FixtureRun, located: Sequence[Highlight]) -> Iterator[dict[str, Any]]:
    """Each piece of a turn's text lists the highlights that cover it."""
    places: defaultdict[int, dict[int, Passage]] = defaultdict(dict)
    for index, highlight in enumerate(located):
        places[highlight.place.turn][index] = highlight.place
    number = 0
    for turn in fixture.turns:
        if not turn.by_user:
            yield {"speaker": turn.speaker, "pieces": cut_at_places(turn.text, {})}
            continue
        number += 1
        shown = {"speaker": "user", "number": number, "pieces": cut_at_places(turn.text, places[number])}
        if turn.name:
            shown["name"] = turn.name
        yield shown | _exchange(turn, [failure for failure in fixture.failures if failure.turn == number])


def _common_request(run: Run) -> dict[str, Any]:
    """What every request of a run begins with. The script adds each turn's own message."""
    fields = dict(run.request or {})
    # The values are JSON text, since the script would round a large seed.
    return {"messages": fields.pop("messages", ()), "fields": list(words.request_fields(fields))}


def _exchange(turn: TurnRun, failures: Sequence[Failure]) -> dict[str, Any]:
    """What was sent for a turn and what came back. What it lacks has no key."""
    followups = turn.result.followups if turn.result else ()
    waited = "" if turn.waited is None else f"failed after {words.duration(turn.waited)}"
    exchange = {
        "failures": [f"{failure.kind} failure: {failure.message}" for failure in failures] or None,
        "asks": [(followup.priority, followup.question or followup.gap) for followup in followups] or None,
        "result": turn.result and _result_text(turn.result),
        "prompt": turn.prompt,
        "changed": list(words.request_fields(turn.changed)) if turn.changed else None,
        "tries": [(one.message, one.reasoning, one.reply) for one in turn.failed_tries] or None,
        "reasoning": turn.reasoning or None,
        "reply": turn.reply,
        "cost": words.separated(", ", words.cost(turn), waited) or None,
        "unreached": not (turn.result or failures) or None,
    }
    return {key: value for key, value in exchange.items() if value is not None}


def _result_text(result: Result) -> str:
    lines = []
    for key, items in result_json(result).items():
        lines.append(f"{key}:" if items else f"{key}: none")
        lines += [f"  {json.dumps(item, ensure_ascii=False)}" for item in items]
    return "\n".join(lines)

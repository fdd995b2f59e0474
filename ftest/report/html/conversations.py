"""What the page's script shows, as plain data: each conversation's turns, grade and memory."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from ftest.core.graph.ranking import ranked_gaps
from ftest.core.records.facts import USER, Result, Statement, qualifier_phrases, result_json
from ftest.core.records.grade import FAULTS, QUESTIONS, Count, Grade
from ftest.core.records.memory import Fact, Memory
from ftest.core.results.run import Failure, FixtureRun, Run, TurnRun
from ftest.core.results.totals import by_conversation, reason_of, unstable_in
from ftest.report import words
from ftest.report.html.markup import visible
from ftest.report.html.rows import (
    STORED,
    Highlight,
    fact_outcomes,
    highlights,
    marks_by_row,
    names_in,
    row_data,
    row_key,
    tally_labels,
    value_words,
)
from ftest.report.html.spans import Place, cut_at_places


def script_data(runs: Sequence[Run]) -> Any:
    """JSON values, in which no text can hide or reorder other text."""
    data = {
        "runs": [words.letter(index) for index in range(len(runs))],
        "faults": FAULTS,
        "requests": [_common_request(run) for run in runs],
        "together": [_together(run) for run in runs],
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


def _together(run: Run) -> dict[str, Any] | None:
    """The memory of `-together`."""
    for memory, fixtures in run.memories():
        if memory.together and memory.household is None:
            return _remembered(memory, fixtures)
    return None


def _conversations(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """In input order. `passes` has the repeats of each run: none, if that run lacks the conversation."""
    grouped = [by_conversation(run) for run in runs]
    positions = [{key: at for at, key in enumerate(run)} for run in grouped]
    for key in dict.fromkeys(chain.from_iterable(grouped)):
        in_runs = [run.get(key, []) for run in grouped]
        every = list(chain.from_iterable(in_runs))
        passes = []
        for repeats, position in zip(in_runs, positions, strict=True):
            passes.append([_pass(fixture, position[key]) for fixture in repeats])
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


def _pass(fixture: FixtureRun, position: int) -> dict[str, Any]:
    rows = marks_by_row(fixture)
    located = highlights(fixture, rows)
    whole = sum(map((fixture.grade or Grade()).count, QUESTIONS), Count())
    reasons = dict.fromkeys(reason_of(mark) for mark in fixture.marks if mark.outcome == "missed")
    return {
        "position": position,  # in its own run, where each request goes on from the one before
        "repeat": fixture.repeat,
        "graded": fixture.grade is not None,
        "faulty": fixture.faulty,
        "found": whole.found,
        "gold": whole.gold,
        "extra": sum(mark.outcome in FAULTS and mark.outcome != "missed" for mark in rows.values()),
        "findings": [*reasons, *tally_labels(fixture.marks)],  # what the list can be narrowed to
        "turns": list(_turns(fixture, located)),
        "spans": [(row, outcome, place.turn, *claim) for row, outcome, place, claim in located],
        "rows": list(row_data(fixture, rows)),
        "warnings": fixture.warnings,
        **_remembered(fixture.memory, [fixture]),
    }


def _turns(fixture: FixtureRun, located: Sequence[Highlight]) -> Iterator[dict[str, Any]]:
    """Each piece of a turn's text lists the highlights that cover it."""
    places: defaultdict[int, dict[int, Place]] = defaultdict(dict)
    for index, highlight in enumerate(located):
        places[highlight.place.turn][index] = highlight.place
    number = 0
    for turn in fixture.turns:
        if not turn.by_user:
            yield {"speaker": turn.speaker, "pieces": cut_at_places(turn.text, {})}
            continue
        number += 1
        shown = {"speaker": "user", "number": number, "pieces": cut_at_places(turn.text, places[number])}
        yield shown | _exchange(turn, [failure for failure in fixture.failures if failure.turn == number])


def _common_request(run: Run) -> dict[str, Any]:
    """What every request of a run begins with. The script adds each turn's own message."""
    fields = dict(run.request or {})
    # The values are JSON text, since the script would round a large seed.
    return {"messages": fields.pop("messages", ()), "fields": list(words.request_fields(fields))}


def _exchange(turn: TurnRun, failures: Sequence[Failure]) -> dict[str, Any]:
    """What was sent for a turn and what came back. What it lacks has no key."""
    followups = turn.result.followups if turn.result else ()
    exchange = {
        "failures": [f"{failure.kind} failure: {failure.message}" for failure in failures] or None,
        "asks": [(followup.priority, followup.question or followup.gap) for followup in followups] or None,
        "result": turn.result and _result_text(turn.result),
        "prompt": turn.prompt,
        "changed": list(words.request_fields(turn.changed)) if turn.changed else None,
        "tries": [(one.message, one.reasoning, one.reply) for one in turn.failed_tries] or None,
        "reasoning": turn.reasoning or None,
        "reply": turn.reply,
        "cost": words.cost(turn) or None,
    }
    return {key: value for key, value in exchange.items() if value is not None}


def _result_text(result: Result) -> str:
    lines = []
    for key, items in result_json(result).items():
        lines.append(f"{key}:" if items else f"{key}: none")
        lines += [f"  {json.dumps(item, ensure_ascii=False)}" for item in items]
    return "\n".join(lines)


def _remembered(memory: Memory, fixtures: Sequence[FixtureRun]) -> dict[str, Any]:
    """A memory's graph and open questions. It was made from `fixtures`, whose marks show in it."""
    questions = []
    for ranked in ranked_gaps(memory):
        followup = ranked.question.followup
        questions.append((followup.priority, followup.question or followup.gap, ranked.who))
    return {"graph": _graph(memory, fixtures), "questions": questions}


def _graph(memory: Memory, fixtures: Sequence[FixtureRun]) -> list[dict[str, Any]]:
    """A node for each entity, the speaker first, holding its statements; `to` is another node's position."""
    names, outcomes, nodes = names_in(memory), _outcomes(fixtures), _nodes(memory, fixtures)
    position = {handle: index for index, handle in enumerate(nodes)}

    def add(statement: Statement, outcome: str, source: str = "") -> None:
        line = {
            "predicate": statement.predicate,
            "value": value_words(statement, names),
            "when": words.separated(" · ", " ".join(qualifier_phrases(statement)), source),
            "to": position.get(statement.object or ""),
            "outcome": outcome,
        }
        nodes[statement.subject]["lines"].append(line)

    for fact in memory.facts:
        if fact.canonical.subject in nodes:
            outcome = outcomes.get(_origin(fact), STORED) if fact.current else "ended"
            add(fact.canonical, outcome, f"said in {fact.conversation}" if len(fixtures) > 1 else "")
    # A relation is drawn only between two nodes that no statement joins.
    linked: set[frozenset[int]] = set()
    for at, node in enumerate(nodes.values()):
        linked.update(frozenset((at, line["to"])) for line in node["lines"])
    for entity in memory.entities:
        word, other = entity.relation or ("", "")
        if other in position and frozenset((position[entity.handle], position[other])) not in linked:
            add(Statement(entity.handle, word, object=other), STORED)
    return list(nodes.values())


def _nodes(memory: Memory, fixtures: Sequence[FixtureRun]) -> dict[str, dict[str, Any]]:
    marks = chain.from_iterable(fixture.marks for fixture in fixtures)
    invented = {(mark.label, mark.who) for mark in marks if mark.outcome == "invented"}
    nodes: dict[str, dict[str, Any]] = {
        USER: {"label": "the speaker", "kind": "", "speaker": True, "lines": []}
    }
    for entity in memory.entities:
        if entity.handle == USER:
            nodes[USER]["kind"] = entity.name or ""
        else:
            mention = entity.mention if entity.mention != entity.label else ""
            nodes[entity.handle] = {
                "label": entity.label,
                "kind": words.separated(" · ", entity.type, mention),
                "placeholder": entity.resolution == "nil_placeholder",
                "lines": [],
            }
        if any((entity.label, mention) in invented for mention in (entity.mention, *entity.also)):
            nodes[entity.handle]["invented"] = True
    return nodes


def _outcomes(fixtures: Sequence[FixtureRun]) -> dict[object, str]:
    outcomes: dict[object, str] = {}
    for fixture in fixtures:
        outcomes.update(zip(map(_origin, fixture.memory.facts), fact_outcomes(fixture), strict=True))
    return outcomes


def _origin(fact: Fact) -> object:
    """The same in a conversation's own memory and in one that it shares."""
    return fact.conversation, fact.turn, fact.statement

"""What the page's script shows of each conversation, as plain data."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ftest.core.graph.ranking import ranked_questions
from ftest.core.records.facts import USER, Statement, qualifiers_of, result_json
from ftest.core.records.grade import FAULTS, QUESTIONS, Mark
from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.totals import by_conversation, unstable_in
from ftest.report.html.markup import visible
from ftest.report.html.spans import Highlight, locate, pieces
from ftest.report.scoreboard import cause

_GOLD_OUTCOMES = ("found", "missed", "unscored")
_REMARKS = ("ungrounded", "unsure", "forbidden")


def conversations(runs: Sequence[Run]) -> Iterator[Any]:
    """In input order. `passes` has the repeats of each run: none, if that run lacks the conversation."""
    grouped = [by_conversation(run) for run in runs]
    for key in dict.fromkeys(key for run in grouped for key in run):
        repeats = [run.get(key, []) for run in grouped]
        first = next(fixtures[0] for fixtures in repeats if fixtures)
        yield _shown(
            {
                "name": first.name,
                "path": first.path,
                "today": first.today.isoformat() if first.today else "",
                "tags": list(dict.fromkeys(tag for run in repeats for one in run for tag in one.tags)),
                "unstable": any(unstable_in(fixtures) for fixtures in repeats if len(fixtures) > 1),
                "differs": len({_faults(fixtures) for fixtures in repeats}) > 1,
                "passes": [[_pass(fixture) for fixture in fixtures] for fixtures in repeats],
            }
        )


def _shown(value: Any) -> Any:
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items()}
    return [_shown(item) for item in value] if isinstance(value, list | tuple) else value


def _faults(repeats: Sequence[FixtureRun]) -> frozenset[object]:
    """What went wrong, and in what share of the repeats."""
    grades = [fixture.grade for fixture in repeats if fixture.grade]
    seen = Counter(_row_key(mark) for grade in grades for mark in grade.marks if mark.outcome in FAULTS)
    return frozenset((key, times / len(grades)) for key, times in seen.items())


def _pass(fixture: FixtureRun) -> dict[str, Any]:
    grade = fixture.grade
    marks = grade.marks if grade else ()
    names = {entity.handle: entity.label for entity in fixture.memory.entities} | {USER: "the speaker"}
    outcomes: dict[int | None, str] = {mark.fact_index: "found" for mark in marks if mark.outcome == "found"}
    outcomes |= {mark.fact_index: "extra" for mark in marks if mark.outcome == "extra"}
    return {
        "repeat": fixture.repeat,
        "graded": grade is not None,
        "complete": fixture.complete,
        "faulty": bool(fixture.failures or (grade and not grade.perfect)),
        "found": sum(grade.count(question).found for question in QUESTIONS) if grade else 0,
        "gold": sum(grade.count(question).gold for question in QUESTIONS) if grade else 0,
        "extra": sum(mark.outcome in ("extra", "invented") for mark in marks),
        "turns": _turns(fixture, outcomes),
        "rows": _rows(fixture, names),
        "graph": _graph(fixture.memory, names, outcomes),
        "questions": [
            [
                each.question.followup.priority,
                each.who,
                each.question.followup.question or each.question.followup.gap,
            ]
            for each in ranked_questions(fixture.memory)
        ],
        "warnings": fixture.warnings,
    }


def _turns(fixture: FixtureRun, outcomes: dict[int | None, str]) -> list[dict[str, Any]]:
    texts = [turn.text for turn in fixture.turns if turn.speaker == "user"]
    highlights: list[list[Highlight]] = [[] for _ in texts]
    for turns, quotation, outcome, label in _quotations(fixture, outcomes, len(texts)):
        for number in turns:
            if 0 < number <= len(texts) and (place := locate(quotation, texts[number - 1])):
                highlights[number - 1].append(Highlight(*place, outcome, label))
                break
    shown, number = [], 0
    for turn in fixture.turns:
        if turn.speaker != "user":
            shown.append({"speaker": turn.speaker, "pieces": [(turn.text,)]})
            continue
        number += 1
        shown.append(
            {
                "speaker": turn.speaker,
                "pieces": pieces(turn.text, highlights[number - 1]),
                "failures": [f"{f.kind} failure: {f.message}" for f in fixture.failures if f.turn == number],
                "result": _result_text(result_json(turn.result)) if turn.result else "",
            }
        )
    return shown


def _result_text(result: dict[str, list[dict[str, Any]]]) -> str:
    lines = []
    for key, items in result.items():
        lines.append(f"{key}:" if items else f"{key}: none")
        lines += [f"  {json.dumps(item, ensure_ascii=False)}" for item in items]
    return "\n".join(lines)


def _quotations(
    fixture: FixtureRun, outcomes: dict[int | None, str], turns: int
) -> Iterator[tuple[Sequence[int], str, str, str]]:
    """(turns to look in, words, outcome, label): the model's quotations, then gold's for what was missed."""
    for index, fact in enumerate(fixture.memory.facts):
        if quotation := fact.statement.source_span or fact.statement.value:
            label = " ".join(filter(None, (fact.statement.predicate, fact.statement.value)))
            yield (fact.turn,), quotation, outcomes.get(index, "stored"), label
    for mark in fixture.grade.marks if fixture.grade else ():
        gold = _gold_statement(fixture, mark)
        if gold and gold.source_span and mark.outcome == "missed":
            yield range(1, turns + 1), gold.source_span, "missed", mark.label


def _gold_statement(fixture: FixtureRun, mark: Mark) -> Statement | None:
    statements = fixture.gold.statements if fixture.gold and mark.question == "statements" else ()
    known = mark.outcome in _GOLD_OUTCOMES and mark.gold_index in range(len(statements))
    return statements[mark.gold_index or 0] if known else None


def _row_key(mark: Mark) -> str:
    """The same for the same item in every run, so that runs can share a row."""
    side = f"gold {mark.gold_index}" if mark.outcome in _GOLD_OUTCOMES else mark.outcome
    return f"{mark.question}|{side}|{mark.label}|{mark.who}".casefold()


def _rows(fixture: FixtureRun, names: dict[str, str]) -> list[dict[str, Any]]:
    """One for each mark, except that a remark on a statement joins the row which shows that statement."""
    marks = fixture.grade.marks if fixture.grade else ()
    shown = {mark.fact_index for mark in marks if mark.outcome in ("found", "extra")} - {None}
    remarks: dict[int | None, list[str]] = {}
    for mark in marks:
        if mark.outcome in _REMARKS and mark.fact_index in shown:
            remarks.setdefault(mark.fact_index, []).append(cause(mark))
    rows = []
    seen: Counter[str] = Counter()
    for mark in marks:
        if mark.outcome in _REMARKS and mark.fact_index in shown:
            continue
        seen[key := _row_key(mark)] += 1
        fact = None if mark.fact_index is None else fixture.memory.facts[mark.fact_index].statement
        row = {
            "key": f"{key}|{seen[key]}",
            "question": mark.question,
            "outcome": mark.outcome,
            "inGold": mark.outcome in _GOLD_OUTCOMES,
            "label": mark.label,
            "who": mark.who,
            "why": mark.why,
            "detail": mark.detail,
            "fact": [_claim(fact, names), names.get(fact.subject, fact.subject), _qualifiers(fact)]
            if fact
            else (),
            "remarks": remarks.get(mark.fact_index, ()) if mark.outcome != "missed" else (),
        }
        rows.append({name: value for name, value in row.items() if value})
    return rows


def _claim(statement: Statement, names: dict[str, str]) -> str:
    value = names.get(statement.object, statement.object) if statement.object else statement.value
    return f"{statement.predicate}={value or ''}"


def _qualifiers(statement: Statement) -> str:
    return ", ".join(f"{key} {value}" for key, value in qualifiers_of(statement).items() if value)


def _graph(memory: Memory, names: dict[str, str], outcomes: dict[int | None, str]) -> list[dict[str, Any]]:
    """A node for each entity, the speaker first, holding its statements; `to` is another node's position."""
    nodes: dict[str, dict[str, Any]] = {
        USER: {"label": names[USER], "kind": "", "speaker": True, "lines": []}
    }
    for entity in memory.entities:
        if entity.handle == USER:
            nodes[USER]["kind"] = entity.name or ""
            continue
        mention = entity.mention if entity.mention != entity.label else ""
        nodes[entity.handle] = {
            "label": entity.label,
            "kind": " · ".join(filter(None, (entity.type, mention))),
            "placeholder": entity.resolution == "nil_placeholder",
            "lines": [],
        }
    position = {handle: index for index, handle in enumerate(nodes)}
    for index, fact in enumerate(memory.facts):
        statement = fact.canonical
        if statement.subject in nodes:
            outcome = outcomes.get(index, "stored") if fact.current else "ended"
            line = _line(statement, names, position) | {"outcome": outcome}
            nodes[statement.subject]["lines"].append(line)
    linked = {frozenset((at, line["to"])) for at, node in enumerate(nodes.values()) for line in node["lines"]}
    for entity in memory.entities:
        relation, _, other = entity.attrs.get("rel", "").partition(":")
        if other in position and frozenset((position[entity.handle], position[other])) not in linked:
            line = _line(Statement(entity.handle, relation, object=other), names, position)
            nodes[entity.handle]["lines"].append(line | {"outcome": "stored"})
    return list(nodes.values())


def _line(statement: Statement, names: dict[str, str], position: dict[str, int]) -> dict[str, Any]:
    target = statement.object or ""
    return {
        "predicate": statement.predicate,
        "value": names.get(target) or statement.value or target,
        "when": _qualifiers(statement),
        "to": position.get(target),
    }

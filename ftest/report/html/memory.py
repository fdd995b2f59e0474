"""A memory as the script draws it: its graph and its open questions."""

from collections.abc import Sequence
from typing import Any

from ftest.core.graph.ranking import ranked_gaps
from ftest.core.records.facts import USER, Statement, qualifier_phrases
from ftest.core.records.memory import Fact, Memory
from ftest.core.results.run import FixtureRun
from ftest.report.html.rows import STORED, Rows, marks_of, names_in


def remembered(memory: Memory, fixtures: Sequence[FixtureRun]) -> dict[str, Any]:
    """`fixtures` are those that the memory was made from: their marks show in it."""
    asks = ((each.question.followup, each.who) for each in ranked_gaps(memory))
    return {
        "graph": _graph(memory, fixtures),
        "questions": [(followup.priority, followup.question or followup.gap, who) for followup, who in asks],
    }


def _graph(memory: Memory, fixtures: Sequence[FixtureRun]) -> list[dict[str, Any]]:
    """A node for each entity, the speaker first, holding its statements; `to` is another node's position."""
    names, outcomes, nodes = names_in(memory), _outcomes(fixtures), _nodes(memory, fixtures)
    position = {handle: index for index, handle in enumerate(nodes)}

    def add(statement: Statement, outcome: str, source: str = "") -> None:
        target = statement.object or ""
        line = {
            "predicate": statement.predicate,
            "value": ", ".join(filter(None, (names.get(target, target), statement.value))),
            "when": " · ".join(filter(None, (" ".join(qualifier_phrases(statement)), source))),
            "to": position.get(target),
            "outcome": outcome,
        }
        nodes[statement.subject]["lines"].append(line)

    for fact in memory.facts:
        if fact.canonical.subject in nodes:
            outcome = outcomes.get(_origin(fact), STORED) if fact.current else "ended"
            add(fact.canonical, outcome, f"said in {fact.conversation}" if len(fixtures) > 1 else "")
    linked = {frozenset((at, line["to"])) for at, node in enumerate(nodes.values()) for line in node["lines"]}
    for entity in memory.entities:
        word, other = entity.relation or ("", "")
        if other in position and frozenset((position[entity.handle], position[other])) not in linked:
            add(Statement(entity.handle, word, object=other), STORED)
    return list(nodes.values())


def _nodes(memory: Memory, fixtures: Sequence[FixtureRun]) -> dict[str, dict[str, Any]]:
    invented = {(m.label, m.who) for one in fixtures for m in marks_of(one) if m.outcome == "invented"}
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
                "kind": " · ".join(filter(None, (entity.type, mention))),
                "placeholder": entity.resolution == "nil_placeholder",
                "lines": [],
            }
        if any((entity.label, mention) in invented for mention in (entity.mention, *entity.also)):
            nodes[entity.handle]["invented"] = True
    return nodes


def _outcomes(fixtures: Sequence[FixtureRun]) -> dict[object, str]:
    outcomes: dict[object, str] = {}
    for fixture in fixtures:
        rows = Rows(fixture)
        outcomes |= {_origin(fact): rows.outcome(at) for at, fact in enumerate(fixture.memory.facts)}
    return outcomes


def _origin(fact: Fact) -> object:
    """The same in a conversation's own memory and in one that it shares."""
    return fact.conversation, fact.turn, fact.statement

"""A memory as data for the page's script: its graph and its open questions."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from ftest.core.graph.ranking import ranked_gaps
from ftest.core.records.facts import USER, Statement, qualifier_phrases
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, Memory
from ftest.core.results.run import FixtureRun
from ftest.report import words
from ftest.report.html.rows import STORED, fact_outcomes, names_in, place_data, urgency, value_words


def memory_data(memory: Memory, fixtures: Sequence[FixtureRun]) -> dict[str, Any]:
    """A memory's graph and open questions. It was made from `fixtures`, whose marks show in it."""
    names, questions = names_in(memory), []
    for ranked in ranked_gaps(memory):
        followup = ranked.question.followup
        who = names.get(split_gap(followup.gap)[0], ranked.who)
        questions.append((followup.priority, followup.question or followup.gap, who))
    return {"graph": _graph(memory, fixtures), "questions": questions}


def _graph(memory: Memory, fixtures: Sequence[FixtureRun]) -> list[dict[str, Any]]:
    """A node for each entity, the speaker first, holding its statements; `to` is another node's position."""
    names, outcomes = names_in(memory), _outcomes(fixtures)
    nodes = _nodes(memory, names, fixtures)
    household = {fixture.memory.name: fixture for fixture in fixtures}
    position = {handle: index for index, handle in enumerate(nodes)}

    def add(statement: Statement, outcome: str, fact: Fact | None = None) -> None:
        line: dict[str, Any] = {
            "predicate": statement.predicate,
            "value": value_words(statement, names),
            "when": " ".join(qualifier_phrases(statement)),
            "to": position.get(statement.object or ""),
            "outcome": outcome,
        }
        if fact and len(fixtures) > 1:
            line["places"] = [place_data("said", fact.place, household)]
            if fact.ended_conversation and fact.ended_turn:
                ended = fact.ended_conversation, fact.ended_turn
                line["places"].append(place_data("ended", ended, household))
        nodes[statement.subject]["lines"].append(line)

    for fact in memory.facts:
        if fact.canonical.subject in nodes:
            outcome = outcomes.get(_origin(fact), STORED) if fact.current else "ended"
            add(fact.canonical, outcome, fact)
    # A relation is drawn only between two nodes that no statement joins.
    linked: set[frozenset[int]] = set()
    for at, node in enumerate(nodes.values()):
        linked.update(frozenset((at, line["to"])) for line in node["lines"])
    for entity in memory.entities:
        word, other = entity.relation or ("", "")
        if other in position and frozenset((position[entity.handle], position[other])) not in linked:
            add(Statement(entity.handle, word, object=other), STORED)
    return list(nodes.values())


def _nodes(
    memory: Memory, names: Mapping[str, str], fixtures: Sequence[FixtureRun]
) -> dict[str, dict[str, Any]]:
    marks = chain.from_iterable(fixture.marks for fixture in fixtures)
    invented = {(mark.label, mark.who) for mark in marks if mark.outcome == "invented"}
    nodes: dict[str, dict[str, Any]] = {
        USER: {"label": "the speaker", "kind": "", "speaker": True, "lines": []}
    }
    for entity in memory.entities:
        if entity.handle == USER:
            nodes[USER]["kind"] = entity.name or ""
        else:
            label = names[entity.handle]
            mention = "" if entity.mention in label else entity.mention
            nodes[entity.handle] = {
                "label": label,
                "kind": words.separated(" · ", entity.type, mention),
                "placeholder": entity.resolution == "nil_placeholder",
                "lines": [],
            }
        if any((entity.label, mention) in invented for mention in (entity.mention, *entity.also)):
            nodes[entity.handle]["invented"] = True
    return nodes


def _outcomes(fixtures: Sequence[FixtureRun]) -> dict[object, str]:
    """What became of each fact. The latest verdict on the whole memory stands: a found fact can go stale."""
    outcomes: dict[object, str] = {}
    for fixture in fixtures:
        outcomes.update(zip(map(_origin, fixture.memory.facts), fact_outcomes(fixture), strict=True))
        for mark in sorted(fixture.marks, key=lambda mark: urgency(mark.outcome), reverse=True):
            if mark.question == "remembered" and mark.fact_index is not None and mark.outcome != "missed":
                origin = _origin(fixture.memory_of(mark).facts[mark.fact_index])
                outcomes[origin] = mark.outcome
    return outcomes


def _origin(fact: Fact) -> object:
    """The same in a conversation's own memory and in one that it shares."""
    return fact.conversation, fact.turn, fact.statement

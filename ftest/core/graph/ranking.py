"""Which open question to ask first: the one whose answer would make the most facts usable."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ftest.core.recall.facts import labels_of
from ftest.core.records.facts import USER
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import FlaggedGap, Memory


@dataclass(frozen=True, slots=True)
class RankedGap:
    question: FlaggedGap
    who: str
    facts: int  # current facts about them, or about anything that is known only through them


def ranked_gaps(memory: Memory) -> list[RankedGap]:
    """Open questions: immediate before banked, then by the facts that hang on each, then oldest first."""
    asked = [(split_gap(q.followup.gap)[0], q) for q in memory.questions if not q.answered]
    if not asked:
        return []
    weights = _facts_hanging_on({handle for handle, _ in asked}, memory)
    labels = labels_of(memory.entities) | {USER: "the speaker"}
    position = {name: number for number, name in enumerate(memory.together)}
    ranked = [RankedGap(q, labels.get(handle, handle), weights[handle]) for handle, q in asked]
    return sorted(
        ranked,
        key=lambda each: (
            each.question.followup.priority != "immediate",
            -each.facts,
            position.get(each.question.conversation, 0),
            each.question.turn,
            each.question.followup.gap,
        ),
    )


def _facts_hanging_on(handles: set[str], memory: Memory) -> dict[str, int]:
    facts_of: defaultdict[str | None, set[int]] = defaultdict(set)
    for index, fact in enumerate(memory.facts):
        if fact.current:
            facts_of[fact.canonical.subject].add(index)
            facts_of[fact.canonical.object].add(index)
    weights = {handle: len(facts_of[handle]) for handle in handles}
    links = list(_known_through(memory))
    anchors = handles.intersection(anchor for anchor, _ in links)
    if anchors:
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_edges_from(links)
        for handle in anchors:
            below = (facts_of[other] for other in networkx.descendants(graph, handle))
            weights[handle] = len(facts_of[handle].union(*below))
    return weights


def _known_through(memory: Memory) -> Iterator[tuple[str, str]]:
    """(anchor, unnamed entity) pairs: my sister and her husband, my kid and their team."""
    unnamed = {e.handle: e for e in memory.entities if not e.name and e.handle != USER}
    for entity in unnamed.values():
        if entity.relation and entity.relation.other != USER:
            yield entity.relation.other, entity.handle
    for fact in memory.facts:
        thing = unnamed.get(fact.canonical.object or USER)
        if thing and fact.current and thing.type.casefold() != "person":
            yield fact.canonical.subject, thing.handle

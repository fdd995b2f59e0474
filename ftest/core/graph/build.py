"""A memory as nodes and edges: what the queries, the loader and the exports all write."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any
from urllib.parse import quote

from ftest.core.graph.names import (
    ABOUT,
    STATEMENT,
    SUBJECT_OF,
    SUPERSEDES,
    conversation_names,
    label_for,
    storable,
)
from ftest.core.records.facts import USER, Entity, qualifiers_of
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, Memory

_SPEAKER = Entity(USER, "Person", "me", "resolved")


@dataclass(frozen=True, slots=True)
class Node:
    label: str
    key: str
    properties: Mapping[str, Any]  # the key among them, as `k`


@dataclass(frozen=True, slots=True)
class Edge:
    start: Node
    type: str
    end: Node


@dataclass(frozen=True, slots=True)
class Graph:
    """One memory. Writing it replaces whatever a database holds of these conversations."""

    conversations: tuple[str, ...]
    shared: str | None  # the first conversation, if they were taken together
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]


def build_graphs(memories: Sequence[Memory]) -> list[Graph]:
    names = iter(distinct_names(memories))
    return [build_graph(memory, [next(names) for _ in conversations_of(memory)]) for memory in memories]


def distinct_names(memories: Sequence[Memory]) -> list[str]:
    """For every conversation of every memory, in order."""
    return conversation_names([(name, each.path) for each in memories for name in conversations_of(each)])


def labels_of(graphs: Sequence[Graph]) -> list[str]:
    return sorted({node.label for graph in graphs for node in graph.nodes})


def conversations_of(memory: Memory) -> tuple[str, ...]:
    return memory.together or (memory.name,)


def build_graph(memory: Memory, names: Sequence[str]) -> Graph:
    """`names` says what the graph calls each of the memory's conversations."""
    builder = _Builder(memory, names)
    entities = builder.entities()
    statements = builder.statements(entities)
    order = sorted(range(len(statements)), key=lambda i: (builder.rank(memory.facts[i]), statements[i].key))
    edges = []
    for index in order:
        fact, node = memory.facts[index], statements[index]
        edges.append(Edge(entities[fact.canonical.subject], SUBJECT_OF, node))
        if fact.canonical.object:
            edges.append(Edge(node, ABOUT, entities[fact.canonical.object]))
        if fact.superseded_by is not None:
            edges.append(Edge(statements[fact.superseded_by], SUPERSEDES, node))
    nodes = (*entities.values(), *(statements[index] for index in order))
    return Graph(tuple(names), builder.shared, nodes, tuple(edges))


class _Builder:
    def __init__(self, memory: Memory, names: Sequence[str]) -> None:
        self.memory, self.names = memory, names
        self.shared = names[0] if memory.together else None
        self.positions = {name: n for n, name in reversed(list(enumerate(conversations_of(memory))))}

    def rank(self, fact: Fact) -> tuple[int, int, str, str, str]:
        """An order that is easy to read, and owes nothing to the order in which the model listed them."""
        said, position = fact.canonical, self.positions.get(fact.conversation, 0)
        return position, fact.turn, said.subject, said.predicate, said.value or said.object or ""

    def name(self, conversation: str) -> str:
        return self.names[self.positions.get(conversation, 0)]

    def entities(self) -> dict[str, Node]:
        entities = {entity.handle: entity for entity in self.memory.entities}
        if any(USER in (fact.canonical.subject, fact.canonical.object) for fact in self.memory.facts):
            entities.setdefault(USER, _SPEAKER)
        heard_in = self._heard_in() if self.memory.together else {}
        handles = sorted(entities, key=lambda handle: (len(handle), handle))
        return {handle: self._entity(entities[handle], heard_in.get(handle)) for handle in handles}

    def _heard_in(self) -> dict[str, list[str]]:
        heard: defaultdict[str | None, set[int]] = defaultdict(set)
        for fact in self.memory.facts:
            for handle in (fact.canonical.subject, fact.canonical.object):
                heard[handle].add(self.positions.get(fact.conversation, 0))
        for question in self.memory.questions:
            heard[split_gap(question.followup.gap)[0]].add(self.positions.get(question.conversation, 0))
        return {handle: [self.names[n] for n in sorted(heard[handle])] for handle in heard if handle}

    def _entity(self, entity: Entity, heard_in: list[str] | None) -> Node:
        handle = quote(entity.handle, safe="", errors="surrogatepass")
        apart = self.shared is None
        return _node(
            label_for(entity.type),
            f"{self.names[0]}/{'' if apart else 'shared:'}{handle}",
            conversation=self.names[0] if apart else None,
            shared=self.shared,
            conversations=None if apart else heard_in or list(self.names),
            handle=entity.handle,
            type=entity.type,
            mention=entity.mention,
            resolution=entity.resolution,
            name=entity.name,
            speaker=entity.handle == USER or None,
            attrs={storable(key): storable(value) for key, value in sorted(entity.attrs.items())},
        )

    def statements(self, entities: Mapping[str, Node]) -> list[Node]:
        """A key is a digest of all that decides the statement's edges, so a kept node has no stale edge."""
        facts = self.memory.facts
        digests = self._digests(entities)
        superseded = defaultdict(list)
        for fact, digest in zip(facts, digests, strict=True):
            if fact.superseded_by is not None:
                superseded[fact.superseded_by].append(digest)
        for index, older in superseded.items():
            digests[index] = _digest(digests[index], sorted(older))
        return [self._statement(fact, digest) for fact, digest in zip(facts, digests, strict=True)]

    def _digests(self, entities: Mapping[str, Node]) -> list[str]:
        """Qualifiers only break ties, since a later turn may add them."""
        facts = self.memory.facts
        digests = [
            _digest(
                entities[s.subject].key, s.predicate, s.value, s.object, self.name(f.conversation), f.turn
            )
            for f, s in ((fact, fact.canonical) for fact in facts)
        ]
        uses = Counter(digests)
        twins = [index for index, digest in enumerate(digests) if uses[digest] > 1]
        seen: Counter[str] = Counter()
        for index in sorted(
            twins, key=lambda index: ascii((facts[index].canonical, facts[index].ended_turn))
        ):
            digest = digests[index]
            digests[index] = _digest(digest, seen[digest]) if seen[digest] else digest
            seen[digest] += 1
        return digests

    def _statement(self, fact: Fact, digest: str) -> Node:
        statement, conversation = fact.canonical, self.name(fact.conversation)
        confidence = statement.confidence
        return _node(
            STATEMENT,
            f"{conversation}/s:{digest}",
            conversation=conversation,
            shared=self.shared,
            predicate=statement.predicate,
            value=statement.value,
            **qualifiers_of(statement),
            recurrence_said=_recurrence_said(fact),
            confidence=float(confidence) if confidence is not None and math.isfinite(confidence) else None,
            source_span=statement.source_span,
            turn=fact.turn,
            current=fact.current,
            ended_turn=fact.ended_turn,
            ended_conversation=None if fact.current else self.name(fact.ended_conversation or ""),
        )


def _recurrence_said(fact: Fact) -> str | None:
    """The words that an RRULE was made from, which may say more than it can: `Sunday mornings`."""
    said = fact.statement.recurrence
    return said if said and said != fact.canonical.recurrence and "FREQ=" not in said.upper() else None


def _node(label: str, key: str, **given: Any) -> Node:
    present = {name: storable(v) if isinstance(v, str) else v for name, v in given.items() if v is not None}
    return Node(label, key, {"k": key, **present})


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()

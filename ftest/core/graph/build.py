"""A whole memory as nodes and edges: what the queries, the loader and the exports all write."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ftest.core.graph.names import conversation_names, storable
from ftest.core.graph.nodes import (
    SPEAKER,
    Edge,
    Ends,
    Node,
    Scope,
    digest,
    entity_node,
    fact_digest,
    fact_edges,
    fact_node,
    twin_order,
)
from ftest.core.records.facts import USER, Followup
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, Memory


@dataclass(frozen=True, slots=True)
class Graph:
    """One memory. Writing it replaces whatever a database holds of these conversations."""

    conversations: tuple[str, ...]
    shared: str | None  # the first conversation, if `-together` joined them
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    household: str | None = None
    takes_over: tuple[str, ...] = ()  # a household's conversations, as they were loaded before they had one

    @property
    def title(self) -> str:
        return " + ".join(self.conversations) if self.household is None else f"household {self.household}"


def build_graphs(memories: Sequence[Memory]) -> list[Graph]:
    """Writing one of them never touches another."""
    named = list(zip(memories, distinct_names(memories), strict=True))
    outside = {name for memory, names in named if memory.household is None for name in names}
    graphs = []
    for memory, names in named:
        if memory.household is None:
            graphs.append(build_graph(memory, names))
        else:
            graphs.append(build_graph(memory, [name for name in names if name not in outside]))
    return graphs


def distinct_names(memories: Sequence[Memory]) -> list[list[str]]:
    """For each memory, a name for each conversation. A household's need differ only from each other."""
    places = []
    for memory in memories:
        if memory.household is None:
            places += [(name, memory.path) for name in conversations_of(memory)]
    outside = iter(conversation_names(places))
    names = []
    for memory in memories:
        if memory.household is None:
            names.append([next(outside) for _ in conversations_of(memory)])
        else:
            names.append(_names_in_household(memory))
    return names


def node_labels(graphs: Sequence[Graph]) -> list[str]:
    return sorted({node.label for graph in graphs for node in graph.nodes})


def conversations_of(memory: Memory) -> tuple[str, ...]:
    return memory.together or (memory.name,)


def build_graph(memory: Memory, names: Sequence[str]) -> Graph:
    """`names` says what the graph calls each of the memory's conversations, outside any household.

    Inside one they keep their own names, and `names` are those that the household takes over.
    """
    if memory.household is None:
        scope = Scope(shared=names[0] if memory.together else None)
        return _Builder(memory, scope, names).graph()
    builder = _Builder(memory, Scope(storable(memory.household)), _names_in_household(memory))
    return replace(builder.graph(), takes_over=tuple(names))


def _names_in_household(memory: Memory) -> list[str]:
    return conversation_names([(name, "") for name in conversations_of(memory)])


class _Builder:
    def __init__(self, memory: Memory, scope: Scope, names: Sequence[str]) -> None:
        self._memory, self._scope, self._names = memory, scope, names
        self._positions = {name: n for n, name in reversed(list(enumerate(conversations_of(memory))))}

    def graph(self) -> Graph:
        entities = self._entities()
        facts = [self._renamed(fact) for fact in self._memory.facts]
        ends = []
        for said in (fact.canonical for fact in facts):
            ends.append(Ends(entities[said.subject], entities[said.object] if said.object else None))
        digests = self._digests(facts, ends)
        statements = [fact_node(self._scope, *pair) for pair in zip(facts, digests, strict=True)]
        order = sorted(range(len(facts)), key=lambda index: (self._rank(index), statements[index].key))
        edges: list[Edge] = []
        for index in order:
            successor = facts[index].superseded_by
            edges += fact_edges(
                statements[index], ends[index], None if successor is None else statements[successor]
            )
        nodes = (*entities.values(), *(statements[index] for index in order))
        return Graph(tuple(self._names), self._scope.shared, nodes, tuple(edges), self._scope.household)

    def _rank(self, index: int) -> tuple[int, int, str, str, str]:
        """An order that is easy to read, and owes nothing to the order in which the model listed them."""
        fact = self._memory.facts[index]
        said, position = fact.canonical, self._positions.get(fact.conversation, 0)
        return position, fact.turn, said.subject, said.predicate, said.value or said.object or ""

    def _name(self, conversation: str | None) -> str:
        return self._names[self._positions.get(conversation or "", 0)]

    def _renamed(self, fact: Fact) -> Fact:
        """With the graph's names for its conversations."""
        told_in, ended_in = self._name(fact.conversation), None
        if not fact.current:
            ended_in = self._name(fact.ended_conversation)
        if (told_in, ended_in) == (fact.conversation, fact.ended_conversation):
            return fact
        return replace(fact, conversation=told_in, ended_conversation=ended_in)

    def _entities(self) -> dict[str, Node]:
        memory = self._memory
        questions: defaultdict[str, list[Followup]] = defaultdict(list)
        for asked in memory.questions:
            if not asked.answered:
                questions[split_gap(asked.followup.gap)[0]].append(asked.followup)
        entities = {entity.handle: entity for entity in memory.entities}
        if USER in questions or any(USER in fact.ends for fact in memory.facts):
            entities.setdefault(USER, SPEAKER)
        heard_in = {} if self._scope.shared is None else self._heard_in()
        nodes = {}
        for handle in sorted(entities, key=lambda handle: (len(handle), handle)):
            nodes[handle] = entity_node(
                self._scope,
                entities[handle],
                self._name(memory.met_in.get(handle)),
                questions[handle],
                heard_in.get(handle, self._names),
            )
        return nodes

    def _heard_in(self) -> dict[str, list[str]]:
        heard: defaultdict[str, set[int]] = defaultdict(set)
        for fact in self._memory.facts:
            for handle in fact.ends:
                heard[handle].add(self._positions.get(fact.conversation, 0))
        for question in self._memory.questions:
            heard[split_gap(question.followup.gap)[0]].add(self._positions.get(question.conversation, 0))
        return {handle: [self._names[n] for n in sorted(heard[handle])] for handle in heard}

    def _digests(self, facts: Sequence[Fact], ends: Sequence[Ends]) -> list[str]:
        digests = [fact_digest(self._scope, *pair) for pair in zip(facts, ends, strict=True)]
        uses = Counter(digests)
        twins = [index for index, own in enumerate(digests) if uses[own] > 1]
        seen: Counter[str] = Counter()
        for index in sorted(twins, key=lambda index: twin_order(facts[index])):
            own = digests[index]
            digests[index] = fact_digest(self._scope, facts[index], ends[index], seen[own])
            seen[own] += 1
        if self._scope.household is not None:
            return digests
        # Outside a household no query removes a SUPERSEDES edge, so a key covers what its fact replaced.
        superseded = defaultdict(list)
        for fact, own in zip(facts, digests, strict=True):
            if fact.superseded_by is not None:
                superseded[fact.superseded_by].append(own)
        for index, older in superseded.items():
            digests[index] = digest(digests[index], sorted(older))
        return digests

"""Memories as openCypher for Apache AGE: one complete query a line.

AGE forgets variables between calls, and versions before 1.6 lose a SET that follows a second MERGE.
So each query merges one node by its key alone, or one edge between two nodes that it matches by key.
"""

from collections.abc import Sequence

from ftest.core.graph.build import Edge, Graph, Node, build_graphs
from ftest.core.graph.literals import literal, one_line, properties_literal
from ftest.core.graph.ranking import RankedGap, ranked_gaps
from ftest.core.phrasing import counted
from ftest.core.records.memory import Memory


def compile_cypher(memories: Sequence[Memory]) -> list[list[str]]:
    return list(map(graph_lines, memories, build_graphs(memories)))


def graph_lines(memory: Memory, graph: Graph) -> list[str]:
    """Its queries, and then its open questions as `//` comments."""
    return [f"{query};" for query in queries(graph)] + [f"// {comment}" for comment in comments(memory)]


def queries(graph: Graph) -> list[str]:
    return [
        _drop_stale(graph),
        _drop_orphans(graph),
        *map(_merge_node, graph.nodes),
        *map(_merge_edge, graph.edges),
    ]


def comments(memory: Memory) -> list[str]:
    return [_comment(rank, each) for rank, each in enumerate(ranked_gaps(memory), 1)]


def _drop_stale(graph: Graph) -> str:
    """Nodes that remain keep their ids, and any edges that the user has added to them."""
    kept = literal([f"{node.label} {node.key}" for node in graph.nodes])
    stale = f'NOT (label(n) + " " + n.k) IN {kept}' if graph.nodes else "n.k IS NOT NULL"
    if graph.shared is None:
        return f"MATCH (n {{conversation: {literal(graph.conversations[0])}}}) WHERE {stale} DETACH DELETE n"
    ours = f"n.shared = {literal(graph.shared)} OR n.conversation IN {literal(graph.conversations)}"
    return f"MATCH (n) WHERE ({ours}) AND {stale} DETACH DELETE n"


def _drop_orphans(graph: Graph) -> str:
    """Entities of another shared memory, once the statements about them have left it."""
    if graph.shared is None:
        match = f"MATCH (n {{conversations: {literal(graph.conversations)}}}) WHERE n.shared IS NOT NULL"
    else:
        heard = " OR ".join(f"{literal(name)} IN n.conversations" for name in graph.conversations)
        match = f"MATCH (n) WHERE n.shared <> {literal(graph.shared)} AND ({heard})"
    return f"{match} AND NOT exists((n)-[]-()) DELETE n"


def _merge_node(node: Node) -> str:
    return f"MERGE {_by_key('n', node)} SET n = {properties_literal(node.properties)}"


def _merge_edge(edge: Edge) -> str:
    return f"MATCH {_by_key('a', edge.start)}, {_by_key('b', edge.end)} MERGE (a)-[:{edge.type}]->(b)"


def _by_key(variable: str, node: Node) -> str:
    return f"({variable}:`{node.label}` {{k: {literal(node.key)}}})"


def _comment(rank: int, ranked: RankedGap) -> str:
    followup = ranked.question.followup
    facts = counted(ranked.facts, "fact")
    wording = followup.question or followup.reason
    about = f"{rank}. {followup.priority} {followup.gap} ({ranked.who}, {facts})"
    return one_line(f"{about}: {wording}" if wording else about)

"""Memories as openCypher for Apache AGE: one complete query a line.

AGE forgets variables between calls, and versions before 1.6 lose a SET that follows a second MERGE.
So each query merges one node by its key alone, or one edge between two nodes that it matches by key.
"""

from collections.abc import Sequence

from ftest.core.graph.build import Graph, build_graphs
from ftest.core.graph.literals import literal, one_line, properties_literal
from ftest.core.graph.names import STATEMENT, SUBJECT_OF, SUPERSEDES
from ftest.core.graph.nodes import ENDING, Edge, Node
from ftest.core.graph.ranking import RankedGap, ranked_gaps
from ftest.core.phrasing import counted
from ftest.core.records.memory import Memory


def compile_cypher(memories: Sequence[Memory]) -> list[list[str]]:
    return list(map(graph_lines, memories, build_graphs(memories)))


def graph_lines(memory: Memory, graph: Graph) -> list[str]:
    """Its queries, and then its open questions as `//` comments."""
    return [f"{query};" for query in queries(graph)] + [f"// {comment}" for comment in comments(memory)]


def queries(graph: Graph) -> list[str]:
    merges = [*map(_merge_node, graph.nodes), *map(_merge_edge, graph.edges)]
    if graph.household is None:
        return [_drop_stale(graph), _drop_orphans(graph), *merges]
    set_aside, put_back = _keep_others_endings(graph)
    return [*_take_over(graph.takes_over), *_drop_stale_in_household(graph), set_aside, *merges, put_back]


def comments(memory: Memory) -> list[str]:
    return [_comment(rank, each) for rank, each in enumerate(ranked_gaps(memory), 1)]


def _drop_stale(graph: Graph) -> str:
    """Nodes that remain keep their ids, and any edges that the user has added to them."""
    stale = f"n.household IS NULL AND {_is_none_of(graph.nodes)}"
    if graph.shared is None:
        return f"MATCH (n {{conversation: {literal(graph.conversations[0])}}}) WHERE {stale} DETACH DELETE n"
    ours = f"n.shared = {literal(graph.shared)} OR n.conversation IN {literal(graph.conversations)}"
    return f"MATCH (n) WHERE ({ours}) AND {stale} DETACH DELETE n"


def _drop_orphans(graph: Graph) -> str:
    """Entities of another shared memory, once the statements about them have left it."""
    if graph.shared is None:
        match = f"MATCH (n {{conversations: {literal(graph.conversations)}}}) WHERE n.shared IS NOT NULL"
    else:
        match = f"MATCH (n) WHERE n.shared <> {literal(graph.shared)} AND ({_heard_in(graph.conversations)})"
    return f"{match} AND NOT exists((n)-[]-()) DELETE n"


def _take_over(names: Sequence[str]) -> list[str]:
    """Removes these conversations as they were loaded with no household, alone or together."""
    if not names:
        return []
    told = f"n.household IS NULL AND n.k IS NOT NULL AND n.conversation IN {literal(names)}"
    orphan = f"n.shared IS NOT NULL AND ({_heard_in(names)}) AND NOT exists((n)-[]-())"
    return [f"MATCH (n) WHERE {told} DETACH DELETE n", f"MATCH (n) WHERE {orphan} DELETE n"]


def _drop_stale_in_household(graph: Graph) -> list[str]:
    """Only of the graph's own conversations. An entity stays while another one's statement needs it."""
    household, names = _in_household(graph), literal(graph.conversations)
    ours = f"MATCH (n {household}) WHERE n.conversation IN {names}"
    statements = [node for node in graph.nodes if node.label == STATEMENT]
    entities = [node for node in graph.nodes if node.label != STATEMENT]
    links = [f"{edge.start.key} {edge.end.key}" for edge in graph.edges if edge.type == SUPERSEDES]
    # AGE 1.5 fails on `IN []`.
    unwanted = f' AND NOT (a.k + " " + b.k) IN {literal(links)}' if links else ""
    return [
        f"{ours} AND n.predicate IS NOT NULL AND {_is_none_of(statements)} DETACH DELETE n",
        f"{ours} AND n.handle IS NOT NULL AND {_is_none_of(entities)} "
        f"OPTIONAL MATCH (n)-[]-(s:{STATEMENT} {household}) WITH n, count(s) AS uses "
        "WHERE uses = 0 DETACH DELETE n",
        f"MATCH (a {household})-[r:{SUPERSEDES}]->(b) WHERE a.conversation IN {names} "
        f"AND b.conversation IN {names}{unwanted} DELETE r",
    ]


def _keep_others_endings(graph: Graph) -> tuple[str, str]:
    """A query for before the merges and one for after, so that what another conversation ended stays so.

    A merge replaces all of a node's properties, so the ending waits on the edge from its subject.
    """
    match = f"MATCH ()-[r:{SUBJECT_OF}]->(n {_in_household(graph)})"
    by_another = f"n.current = false AND NOT n.ended_conversation IN {literal(graph.conversations)}"
    saved = ", ".join(f"{name}: n.{name}" for name in ENDING)
    restored = ", ".join(f"n.{name} = ending.{name}" for name in ENDING)
    return (
        f"{match} WHERE {by_another} SET r.ending = {{{saved}}}",
        f"{match} WHERE r.ending IS NOT NULL WITH n, r, r.ending AS ending "
        f"SET n.current = false, {restored}, r.ending = null",
    )


def _in_household(graph: Graph) -> str:
    return properties_literal({"household": graph.household})


def _is_none_of(nodes: Sequence[Node]) -> str:
    """A node with no key is the user's own."""
    kept = literal([f"{node.label} {node.key}" for node in nodes])
    return f'NOT (label(n) + " " + n.k) IN {kept}' if nodes else "n.k IS NOT NULL"


def _heard_in(names: Sequence[str]) -> str:
    return " OR ".join(f"{literal(name)} IN n.conversations" for name in names)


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

"""Memories as a script for psql."""

from collections.abc import Iterator, Sequence

from ftest.core.graph.build import build_graphs, node_labels
from ftest.core.graph.cypher import comments, queries
from ftest.core.graph.names import checked_graph_name
from ftest.core.records.memory import Memory

# Until it is analysed a fresh table looks small, and a scan for each query makes a load quadratic.
# Forbidding scans inflates the plans' costs, which would switch on JIT and parallel workers.
_USE_INDEXES = (
    "SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0;"
)


def sql_script(memories: Sequence[Memory], graph_name: str, schema: str) -> Iterator[str]:
    """The lines: `schema` (the text of schema.sql), then one transaction for each memory."""
    name, graphs = checked_graph_name(graph_name), build_graphs(memories)
    yield "\\set ON_ERROR_STOP on"
    yield "SET client_encoding = 'UTF8';"
    yield f"BEGIN; {schema_settings(name, node_labels(graphs))}"
    yield from schema.splitlines()
    yield "COMMIT;"
    for memory, graph in zip(memories, graphs, strict=True):
        yield ""
        yield f"BEGIN; {transaction_opening(name)}"
        yield from (f"{as_sql(name, query)};" for query in queries(graph))
        yield "COMMIT;"
        yield from (f"-- {comment}" for comment in comments(memory))


def schema_settings(graph_name: str, labels: Sequence[str]) -> str:
    """What schema.sql reads. Neither a graph's name nor a label can hold a quote."""
    return f"SET LOCAL ftest.graph = '{graph_name}'; SET LOCAL ftest.labels = '{','.join(labels)}';"


def transaction_opening(graph_name: str) -> str:
    """Behind a pooler each transaction may get another session, so each loads AGE and leaves nothing set.

    Writers to one graph take turns, or two could add the same node.
    """
    return (
        f'SET LOCAL search_path = ag_catalog, "$user", public; {_USE_INDEXES} '
        f"DO $$ BEGIN PERFORM pg_advisory_xact_lock(hashtext('ftest'), hashtext('{graph_name}')); "
        "PERFORM 'null'::agtype; END $$;"
    )


def as_sql(graph_name: str, query: str) -> str:
    return f"SELECT * FROM cypher('{graph_name}', $$ {query} $$) AS (v agtype)"

"""Memories as a script for psql."""

from collections.abc import Iterator, Sequence

from ftest.core.graph.build import build_graphs, labels_of
from ftest.core.graph.cypher import comments, queries
from ftest.core.graph.names import checked_graph_name
from ftest.core.records.memory import Memory

# Until it is analysed a fresh table looks small, and a scan for each query makes a load quadratic.
# Forbidding scans inflates the plans' costs, which would switch on JIT and parallel workers.
USE_INDEXES = (
    "SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0;"
)


def sql_script(memories: Sequence[Memory], graph_name: str, schema: str) -> Iterator[str]:
    """The lines: `schema` (the text of schema.sql), then one transaction for each memory."""
    name, graphs = checked_graph_name(graph_name), build_graphs(memories)
    yield "\\set ON_ERROR_STOP on"
    yield "SET client_encoding = 'UTF8';"
    yield f"SET ftest.graph = '{name}';"
    yield f"SET ftest.labels = '{','.join(labels_of(graphs))}';"
    yield from schema.splitlines()
    for memory, graph in zip(memories, graphs, strict=True):
        yield ""
        yield f"BEGIN; {USE_INDEXES}"
        yield from (f"{as_sql(name, query)};" for query in queries(graph))
        yield "COMMIT;"
        yield from (f"-- {comment}" for comment in comments(memory))


def as_sql(graph_name: str, query: str) -> str:
    return f"SELECT * FROM cypher('{graph_name}', $$ {query} $$) AS (v agtype)"

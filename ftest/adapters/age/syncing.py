"""Keeps a graph in step with a household's file, by sending what has changed since the revision it holds."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from psycopg import sql

from ftest.adapters.age.connection import Connection, connect, run_schema, writing
from ftest.adapters.age.tables import Tables
from ftest.core.errors import EndpointError, InputError
from ftest.core.graph.build import Graph, build_graph
from ftest.core.graph.changes import GraphUpdate
from ftest.core.graph.names import checked_graph_name, label_for, storable
from ftest.core.phrasing import quoted

SYNCED = "ftest households"
"""A table beside the graph's own: which file each household came from, and at which revision."""


def sync_household(
    dsn: str,
    graph_name: str,
    household: str,
    file_id: str,
    entity_types: Iterable[str],
    update_since: Callable[[tuple[int, str] | None], GraphUpdate],
) -> Graph:
    """In one transaction. Gives what was sent.

    Raises InputError if another family has this name there, and EndpointError if the database fails.
    """
    checked_graph_name(graph_name)
    household, synced = storable(household), sql.Identifier(graph_name, SYNCED)
    with connect(dsn, EndpointError) as connection:
        run_schema(connection, graph_name, sorted(set(map(label_for, entity_types))))
        # The file is read under the graph's lock, or a slower process could bring back what was forgotten.
        with writing(connection, graph_name):
            tables = Tables(connection, graph_name)
            is_ours, revision = _held_revision(connection, tables, graph_name, household, file_id)
            update = update_since(revision)
            graph = build_graph(update.memory, [])
            if update.is_whole:
                others = tables.conversations_of(household) - set(graph.conversations)
                if others and not is_ours:
                    raise InputError(_taken(household, graph_name))
                tables.write(replace(graph, conversations=(*graph.conversations, *sorted(others))))
            elif graph.nodes:
                tables.write_part(graph)
            if update.revision != revision:
                query = "WITH old AS (DELETE FROM {0} WHERE household = %s OR file = %s) "
                query += "INSERT INTO {0} VALUES (%s, %s, %s, %s)"
                values = [household, file_id, household, file_id, *update.revision]
                connection.execute(sql.SQL(query).format(synced), values)
    return graph


def _held_revision(
    connection: Connection, tables: Tables, graph_name: str, household: str, file_id: str
) -> tuple[bool, tuple[int, str] | None]:
    """Whether the graph's household came from this file, and the revision, if it is still as it was left.

    What the file was synced as before it was renamed is removed.
    """
    query = sql.SQL("SELECT household, file, revision, stamp FROM {} WHERE household = %s OR file = %s")
    synced, is_held = sql.Identifier(graph_name, SYNCED), tables.holds(household)
    held: tuple[bool, tuple[int, str] | None] = (False, None)
    for name, file, number, stamp in connection.execute(
        query.format(synced), [household, file_id]
    ).fetchall():
        if name != household:
            tables.write(Graph(tuple(tables.conversations_of(name)), None, (), (), name))
        elif file == file_id:
            held = (True, (number, stamp) if is_held and stamp else None)
        elif is_held:
            raise InputError(_taken(household, graph_name))
    return held


def _taken(household: str, graph_name: str) -> str:
    return (
        f"the graph {graph_name} holds another household called {quoted(household)}, so nothing was sent; "
        "give this one a name of its own with Household(path, name=...)"
    )

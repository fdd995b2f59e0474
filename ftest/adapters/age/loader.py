"""Writes memories to Apache AGE, one transaction each."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import islice

from psycopg import sql

from ftest.adapters.age.connection import Connection, connect, run_schema, writing
from ftest.adapters.age.syncing import SYNCED
from ftest.adapters.age.tables import Tables, Written
from ftest.core.errors import EndpointError, InputError
from ftest.core.graph.build import Graph, build_graph, distinct_names, node_labels
from ftest.core.graph.names import checked_graph_name, storable
from ftest.core.graph.sources import Placement, Provenance, place
from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun

_SOURCES = "ftest sources"
_SELECT_SOURCES = "SELECT conversation, file, fixture, digest FROM {}"


def check_database(dsn: str, graph_name: str) -> None:
    """Raise InputError unless a load could begin. It changes nothing."""
    checked_graph_name(graph_name)
    with connect(dsn, InputError) as connection, connection.transaction(force_rollback=True):
        run_schema(connection, graph_name)
        _store_source(connection, graph_name, Placement("", Provenance("", "", "")))


def source_of(fixture: FixtureRun) -> Provenance:
    """What a later load knows this conversation by: its real file, its name, and a digest of its talk."""
    file, name = fixture.path, fixture.name
    row = re.fullmatch(r"(.*):(\d+)", fixture.path, re.DOTALL)
    if row and not os.path.exists(fixture.path):
        file = row[1]
        if name.endswith(os.path.basename(fixture.path)):
            name = os.path.basename(fixture.path)  # a row named FILE:LINE, however the file was reached
    said = json.dumps([(turn.speaker, turn.text) for turn in fixture.turns])
    return Provenance(storable(os.path.realpath(file)), storable(name), sha256(said.encode()).hexdigest())


def load_memories(
    dsn: str, graph_name: str, memories: Sequence[tuple[Memory, Sequence[Provenance]]]
) -> Iterator[tuple[Graph, Written]]:
    """Write each memory in place of its earlier load, and yield its graph once it is committed.

    A memory comes with a source for each of its conversations. Raises EndpointError if the database fails.
    """
    checked_graph_name(graph_name)
    if not memories:
        return
    with connect(dsn, EndpointError) as connection:
        run_schema(connection, graph_name)
        held = _held_sources(connection, graph_name)
        placements = _placements(memories, held)
        graphs = [_graph(memory, placed) for (memory, _), placed in zip(memories, placements, strict=True)]
        run_schema(connection, graph_name, node_labels(graphs))
        for index, graph in enumerate(graphs):
            with writing(connection, graph_name):
                if _has_changed(connection, graph_name, placements[index], held):
                    held = _held_sources(connection, graph_name)
                    placements = _placements(memories, held)
                placed = placements[index]
                names = graph.conversations if graph.household is None else graph.takes_over
                if names != tuple(placement.conversation for placement in placed):
                    graph = _graph(memories[index][0], placed)
                written = _write(connection, graph_name, graph, placed, held)
            yield graph, written


def _graph(memory: Memory, placed: Sequence[Placement]) -> Graph:
    return build_graph(memory, [placement.conversation for placement in placed])


def _write(
    connection: Connection,
    graph_name: str,
    graph: Graph,
    placed: Sequence[Placement],
    held: dict[str, Provenance],
) -> Written:
    """Writes the graph and its sources, and keeps `held` as the database has it."""
    former_names = _former_names(placed)
    written = Tables(connection, graph_name).write(graph, former_names)
    _verify(graph, written)
    for name in former_names:
        del held[name]
    if graph.household is not None:
        # If it came from a household's file, the next sync cannot build on this.
        query = sql.SQL("UPDATE {} SET stamp = NULL WHERE household = %s")
        connection.execute(query.format(sql.Identifier(graph_name, SYNCED)), [graph.household])
        # Its conversations are known by their names in it, wherever their files are.
        _forget_sources(connection, graph_name, [*graph.takes_over, *former_names])
        for name in graph.takes_over:
            held.pop(name, None)
        return written
    for placement in placed:
        if held.get(placement.conversation) != placement.source:
            _store_source(connection, graph_name, placement)
            held[placement.conversation] = placement.source
    return written


def _former_names(placed: Sequence[Placement]) -> list[str]:
    return [placement.formerly for placement in placed if placement.formerly is not None]


def _has_changed(
    connection: Connection, graph_name: str, placed: Sequence[Placement], held: dict[str, Provenance]
) -> bool:
    """Whether another load has meanwhile taken one of these names, or loaded one of these fixtures."""
    names = [placement.conversation for placement in placed] + _former_names(placed)
    fixtures = [placement.source.fixture for placement in placed]
    query = sql.SQL(f"{_SELECT_SOURCES} WHERE conversation = ANY (%s) OR fixture = ANY (%s)")
    rows = connection.execute(query.format(sql.Identifier(graph_name, _SOURCES)), [names, fixtures])
    found = {conversation: Provenance(*source) for conversation, *source in rows}
    return any(found.get(name) != held.get(name) for name in (*names, *found))


def _placements(
    memories: Sequence[tuple[Memory, Sequence[Provenance]]], held: dict[str, Provenance]
) -> list[list[Placement]]:
    """For each memory, the names that its conversations take beside those that the graph holds.

    A household's are those under which the same fixtures may have been loaded before they had one.
    """
    wanted = distinct_names([memory for memory, _ in memories])
    # Households come last, so that they take no name from a conversation that will bear it.
    order = sorted(range(len(memories)), key=lambda index: memories[index][0].household is not None)
    arrivals: list[tuple[str, Provenance]] = []
    for index in order:
        sources = memories[index][1]
        # A household that goes on from a saved conversation has sources for its last conversations only.
        arrivals += zip(wanted[index][-len(sources) :], sources, strict=True)
    files = {source.file for _, source in arrivals} | {source.file for source in held.values()}
    placements = iter(place(arrivals, held, {file for file in files if not os.path.exists(file)}))
    placed = {index: list(islice(placements, len(memories[index][1]))) for index in order}
    return [placed[index] for index in range(len(memories))]


def _verify(graph: Graph, written: Written) -> None:
    if (written.nodes, written.edges) != (len(graph.nodes), len(graph.edges)):
        name = graph.household or graph.conversations[0]
        raise EndpointError(
            f"{name}: wrote {len(graph.nodes)} nodes and {len(graph.edges)} edges, "
            f"but read back {written.nodes} and {written.edges}, so nothing of it was changed"
        )


def _held_sources(connection: Connection, graph_name: str) -> dict[str, Provenance]:
    query = sql.SQL(f"{_SELECT_SOURCES} ORDER BY length(conversation), 1")
    rows = connection.execute(query.format(sql.Identifier(graph_name, _SOURCES)))
    return {conversation: Provenance(*source) for conversation, *source in rows}


def _forget_sources(connection: Connection, graph_name: str, names: list[str]) -> None:
    query = sql.SQL("DELETE FROM {} WHERE conversation = ANY (%s)")
    connection.execute(query.format(sql.Identifier(graph_name, _SOURCES)), [names])


def _store_source(connection: Connection, graph_name: str, placement: Placement) -> None:
    query = sql.SQL(
        "WITH old AS (DELETE FROM {0} WHERE conversation IN (%s, %s)) INSERT INTO {0} VALUES (%s, %s, %s, %s)"
    )
    name, source = placement.conversation, placement.source
    connection.execute(
        query.format(sql.Identifier(graph_name, _SOURCES)),
        [name, placement.formerly, name, source.file, source.fixture, source.digest],
    )

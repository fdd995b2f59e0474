"""Brings a graph's tables to the state that the printed queries would, in a few SQL statements.

Each AGE label is an ordinary table. Batched Cypher needs AGE 1.8; plain SQL suits older versions too.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from psycopg import sql

from ftest.adapters.age.connection import Connection
from ftest.core.graph.build import Graph, Node
from ftest.core.graph.literals import literal
from ftest.core.graph.names import EDGE_TYPES
from ftest.core.graph.script import as_sql

_NODES, _EDGES = "_ag_label_vertex", "_ag_label_edge"  # the parents of all label tables
_LABEL = sql.SQL("(SELECT relname FROM pg_class WHERE oid = t.tableoid)")
_IDS = sql.SQL("%s::agtype[]::graphid[]")  # a 32-bit build of AGE cannot read a graphid from text


@dataclass(frozen=True, slots=True)
class _Row:
    id: str
    label: str
    properties: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Written:
    nodes: int  # as read back
    edges: int
    changed: bool
    dropped: tuple[str, ...]  # conversations that were part of this shared memory, and no longer are


class Tables:
    """One graph's tables, within a transaction that the caller holds."""

    def __init__(self, connection: Connection, graph_name: str) -> None:
        self._connection, self._name = connection, graph_name
        self._writes = 0

    def write(self, graph: Graph, former_names: Sequence[str] = ()) -> Written:
        """Only differences are written, so a node keeps its id and any edges that the user gave it."""
        self._writes = 0
        names = {*graph.conversations, *former_names}
        rows, guests = self._rows(names, graph.shared)
        by_key = {(row.label, row.properties.get("k")): row for row in rows}
        ids: dict[str, str] = {}  # by the nodes' keys
        changed, new = [], []
        for node in graph.nodes:
            row = by_key.get((node.label, node.key))
            if row is None:
                new.append(node)
                continue
            ids[node.key] = row.id
            if row.properties != node.properties:
                changed.append(_Row(row.id, node.label, node.properties))
        kept_ids = list(ids.values())
        self._delete({row.id for row in rows}.difference(kept_ids))
        self._delete_orphans([row.id for row in guests])
        self._update(changed)
        ids |= self._insert(new)
        self._link([(edge.type, ids[edge.start.key], ids[edge.end.key]) for edge in graph.edges], kept_ids)
        dropped = {row.properties.get("conversation") or "" for row in rows} - names - {""}
        edges = len(self._edges_among(list(ids.values())))
        return Written(self._count_nodes(graph), edges, self._writes > 0, tuple(sorted(dropped)))

    def _rows(self, names: Collection[str], shared: str | None) -> tuple[list[_Row], list[_Row]]:
        """The nodes to be replaced, and entities that these conversations share in another memory."""
        patterns: list[object] = [] if shared is None else [{"shared": shared}]
        for name in names:
            patterns += [{"conversation": name}, {"conversations": [name]}]
        query = "SELECT id, {label}, properties FROM {table} t WHERE properties @> ANY (%s::agtype[])"
        rows, guests = [], []
        for id_, label, text in self._run(query, _NODES, list(map(_json, patterns))):
            known = json.loads(text)
            if "conversation" not in known and known.get("shared", shared) != shared:
                guests.append(_Row(id_, label, known))
            elif "k" in known:  # otherwise a node of the user's own
                rows.append(_Row(id_, label, known))
        return rows, guests

    def _delete(self, ids: Collection[str]) -> None:
        if ids:
            self._change("DELETE FROM {table} WHERE start_id = ANY ({ids})", _EDGES, list(ids))
            self._change("DELETE FROM {table} WHERE end_id = ANY ({ids})", _EDGES, list(ids))
            self._change("DELETE FROM {table} WHERE id = ANY ({ids})", _NODES, list(ids))

    def _delete_orphans(self, ids: list[str]) -> None:
        """Those of these nodes that have no edge left."""
        query = "SELECT start_id, end_id FROM {table} WHERE start_id = ANY ({ids}) OR end_id = ANY ({ids})"
        if ids:
            self._delete(set(ids).difference(*self._run(query, _EDGES, ids, ids)))

    def _update(self, rows: Sequence[_Row]) -> None:
        query = "UPDATE {table} t SET properties = p FROM unnest({ids}, %s::agtype[]) u(i, p) WHERE t.id = i"
        if rows:
            self._change(query, _NODES, [row.id for row in rows], [_json(row.properties) for row in rows])

    def _insert(self, nodes: Sequence[Node]) -> dict[str, str]:
        """Gives the new nodes' ids, by their keys."""
        by_label = defaultdict(list)
        for node in nodes:
            by_label[node.label].append(node.properties)
        query = (
            "WITH new AS (INSERT INTO {table} (properties) SELECT unnest(%s::agtype[]) RETURNING *) "
            """SELECT agtype_access_operator(properties, '"k"'::agtype), id FROM new"""
        )
        ids: dict[str, str] = {}
        for label, batch in by_label.items():
            for key, id_ in self._change(query, label, list(map(_json, batch))):
                ids[json.loads(key)] = id_
        return ids

    def _link(self, wanted: Sequence[tuple[str, str, str]], kept_ids: list[str]) -> None:
        """Leaves exactly the wanted edges, each a (type, start, end), of ftest's types among these nodes."""
        missing = dict.fromkeys(wanted)
        surplus = []
        for id_, edge_type, start, end in self._edges_among(kept_ids):
            if (edge_type, start, end) in missing:
                del missing[edge_type, start, end]
            else:
                surplus.append(id_)
        if surplus:
            self._change("DELETE FROM {table} WHERE id = ANY ({ids})", _EDGES, surplus)
        query = "INSERT INTO {table} (start_id, end_id) SELECT * FROM unnest({ids}, {ids})"
        for edge_type in EDGE_TYPES:
            if batch := [edge for edge in missing if edge[0] == edge_type]:
                _, starts, ends = zip(*batch, strict=True)
                self._change(query, edge_type, list(starts), list(ends))

    def _edges_among(self, ids: list[str]) -> list[tuple[Any, ...]]:
        """(id, type, start, end) of the edges of ftest's types between these nodes."""
        query = "SELECT id, {label}, start_id, end_id FROM {table} t WHERE start_id = ANY ({ids})"
        ends = set(ids)
        rows = self._run(query, _EDGES, ids) if ids else []
        return [row for row in rows if row[1] in EDGE_TYPES and row[3] in ends]

    def _count_nodes(self, graph: Graph) -> int:
        """Through Cypher, to see what a user's query will see."""
        key, name = "conversation", graph.conversations[0]
        if graph.shared is not None:
            key, name = "shared", graph.shared
        query = as_sql(self._name, f"MATCH (n {{{key}: {literal(name)}}}) RETURN count(n.k)")
        return int(self._connection.execute(query.encode()).fetchall()[0][0])

    def _change(self, query: str, table: str, *arrays: list[str]) -> list[tuple[Any, ...]]:
        self._writes += 1
        return self._run(query, table, *arrays)

    def _run(self, query: str, table: str, *arrays: list[str]) -> list[tuple[Any, ...]]:
        composed = sql.SQL(query).format(table=sql.Identifier(self._name, table), label=_LABEL, ids=_IDS)
        cursor = self._connection.execute(composed, arrays)
        return cursor.fetchall() if cursor.description else []


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

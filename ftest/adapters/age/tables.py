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
from ftest.core.graph.build import Graph
from ftest.core.graph.literals import literal, properties_literal
from ftest.core.graph.names import EDGE_TYPES, STATEMENT
from ftest.core.graph.nodes import ENDING, Node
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
    dropped: tuple[str, ...] = ()  # conversations that were part of this shared memory, and no longer are
    left: tuple[str, ...] = ()  # conversations of this household that the graph holds beside these


class Tables:
    """One graph's tables, within a transaction that the caller holds."""

    def __init__(self, connection: Connection, graph_name: str) -> None:
        self._connection, self._name = connection, graph_name
        self._writes = 0

    def write(self, graph: Graph, former_names: Sequence[str] = ()) -> Written:
        """Only differences are written, so a node keeps its id and any edges that the user gave it."""
        self._writes = 0
        if graph.household is None:
            return self._write_outside_households(graph, {*graph.conversations, *former_names})
        rows, guests = self._rows({*graph.takes_over, *former_names}, None)
        self._delete([row.id for row in rows])
        self._delete_orphans([row.id for row in guests])
        return self._write_household(graph)

    def write_part(self, graph: Graph) -> None:
        """Add or update these nodes of a household, and their edges. No node is removed."""
        self._merge(graph, self._matching([{"k": node.key} for node in graph.nodes]))

    def conversations_of(self, household: str) -> set[str]:
        """Those that a household's nodes were said or ended in."""
        rows = [row.properties for row in self._matching([{"household": household}]) if "k" in row.properties]
        return {row[name] for row in rows for name in ("conversation", "ended_conversation") if name in row}

    def holds(self, household: str) -> bool:
        query = "SELECT 1 FROM {table} WHERE properties @> ANY (%s::agtype[]) LIMIT 1"
        return bool(self._run(query, _NODES, [_json({"household": household})]))

    def _write_outside_households(self, graph: Graph, names: set[str]) -> Written:
        rows, guests = self._rows(names, graph.shared)
        edges, stale = self._merge(graph, rows)
        self._delete([row.id for row in stale])
        self._delete_orphans([row.id for row in guests])
        dropped = {row.properties.get("conversation") or "" for row in rows} - names - {""}
        ours = {"conversation": graph.conversations[0]} if graph.shared is None else {"shared": graph.shared}
        nodes = self._count_nodes(ours, "n.household IS NULL")
        return Written(nodes, edges, self._writes > 0, dropped=tuple(sorted(dropped)))

    def _write_household(self, graph: Graph) -> Written:
        """What the household's other conversations said stays, with the entities that it is about."""
        names, household = set(graph.conversations), {"household": graph.household}
        ours, others = [], []
        for row in self._matching([household]):
            if row.properties.get("conversation") in names and "k" in row.properties:
                ours.append(row)
            elif "conversation" in row.properties and "k" in row.properties:
                others.append(row)
        edges, stale = self._merge(graph, ours)
        needed = self._neighbours([row.id for row in others if row.label == STATEMENT])
        gone = [row.id for row in stale if row.label == STATEMENT or row.id not in needed]
        self._delete(gone)
        nodes = self._count_nodes(household, f"n.conversation IN {literal(graph.conversations)}")
        left = tuple(sorted({row.properties["conversation"] for row in others}))
        return Written(nodes - (len(stale) - len(gone)), edges, self._writes > 0, left=left)

    def _merge(self, graph: Graph, rows: Sequence[_Row]) -> tuple[int, list[_Row]]:
        """Writes the graph over these rows. Gives its edges as read back, and the rows that it lacks."""
        by_key = {(row.label, row.properties.get("k")): row for row in rows}
        ids: dict[str, str] = {}  # by the nodes' keys
        changed, new = [], []
        for node in graph.nodes:
            row = by_key.get((node.label, node.key))
            if row is None:
                new.append(node)
                continue
            ids[node.key] = row.id
            properties = {**node.properties, **_ending_by_another(row, graph)}
            if row.properties != properties:
                changed.append(_Row(row.id, node.label, properties))
        kept_ids = set(ids.values())
        self._update(changed)
        ids |= self._insert(new)
        wanted = [(edge.type, ids[edge.start.key], ids[edge.end.key]) for edge in graph.edges]
        self._link(wanted, list(kept_ids))
        return len(self._edges_among(list(ids.values()))), [row for row in rows if row.id not in kept_ids]

    def _rows(self, names: Collection[str], shared: str | None) -> tuple[list[_Row], list[_Row]]:
        """Outside households: the nodes to be replaced, and entities that another memory shares."""
        patterns: list[object] = [] if shared is None else [{"shared": shared}]
        for name in names:
            patterns += [{"conversation": name}, {"conversations": [name]}]
        rows, guests = [], []
        for row in self._matching(patterns):
            known = row.properties
            if "conversation" not in known and known.get("shared", shared) != shared:
                guests.append(row)
            elif "k" in known and "household" not in known:  # one with no key is the user's own
                rows.append(row)
        return rows, guests

    def _matching(self, patterns: Sequence[object]) -> list[_Row]:
        query = "SELECT id, {label}, properties FROM {table} t WHERE properties @> ANY (%s::agtype[])"
        found = self._run(query, _NODES, list(map(_json, patterns)))
        return [_Row(id_, label, json.loads(text)) for id_, label, text in found]

    def _delete(self, ids: Collection[str]) -> None:
        if ids:
            self._change("DELETE FROM {table} WHERE start_id = ANY ({ids})", _EDGES, list(ids))
            self._change("DELETE FROM {table} WHERE end_id = ANY ({ids})", _EDGES, list(ids))
            self._change("DELETE FROM {table} WHERE id = ANY ({ids})", _NODES, list(ids))

    def _delete_orphans(self, ids: list[str]) -> None:
        """Those of these nodes that have no edge left."""
        self._delete(set(ids) - self._neighbours(ids))

    def _neighbours(self, ids: list[str]) -> set[str]:
        """Both ends of every edge that touches one of these nodes."""
        query = "SELECT start_id, end_id FROM {table} WHERE start_id = ANY ({ids}) OR end_id = ANY ({ids})"
        return set[str]().union(*self._run(query, _EDGES, ids, ids)) if ids else set()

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
        among = "start_id = ANY ({ids}) AND end_id = ANY ({ids})"
        rows = self._run(
            f"SELECT id, {{label}}, start_id, end_id FROM {{table}} t WHERE {among}", _EDGES, ids, ids
        )
        return [row for row in rows if row[1] in EDGE_TYPES]

    def _count_nodes(self, pattern: Mapping[str, object], condition: str) -> int:
        """Through Cypher, to see what a user's query will see."""
        match = f"MATCH (n {properties_literal(pattern)}) WHERE {condition}"
        query = as_sql(self._name, f"{match} RETURN count(n.k)")
        return int(self._connection.execute(query.encode()).fetchall()[0][0])

    def _change(self, query: str, table: str, *arrays: list[str]) -> list[tuple[Any, ...]]:
        self._writes += 1
        return self._run(query, table, *arrays)

    def _run(self, query: str, table: str, *arrays: list[str]) -> list[tuple[Any, ...]]:
        composed = sql.SQL(query).format(table=sql.Identifier(self._name, table), label=_LABEL, ids=_IDS)
        cursor = self._connection.execute(composed, arrays)
        return cursor.fetchall() if cursor.description else []


def _ending_by_another(row: _Row, graph: Graph) -> dict[str, Any]:
    """The properties by which another conversation of the household ended this statement, if one did."""
    ended_in = row.properties.get("ended_conversation")
    if graph.household is None or ended_in is None or ended_in in graph.conversations:
        return {}
    return {"current": False, **{name: row.properties.get(name) for name in ENDING if name in row.properties}}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

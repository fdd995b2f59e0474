"""A scratch graph in a real AGE, read back by Cypher alone."""

import json
import shutil
import subprocess

import psycopg

from ftest.adapters.age.loader import load_memories
from ftest.core.graph.build import conversations_of
from ftest.core.graph.cypher import compile_cypher
from ftest.core.graph.sources import Provenance
from tests.support import need


class Database:
    def __init__(self, dsn, name):
        self.dsn, self.name = dsn, name

    def sql(self, *statements):
        """The rows of the last statement."""
        with psycopg.connect(self.dsn, autocommit=True, prepare_threshold=None) as connection:
            connection.execute("SELECT 'null'::ag_catalog.agtype")
            connection.execute("SET search_path = ag_catalog, public")
            for statement in statements:
                cursor = connection.execute(statement.encode())
            return cursor.fetchall() if cursor.description else []

    def wrapped(self, query):
        return f"SELECT * FROM cypher('{self.name}', $$ {query} $$) AS (v agtype)"

    def ask(self, query):
        return [None if row is None else json.loads(row) for (row,) in self.sql(self.wrapped(query))]

    def exists(self):
        return bool(self.sql(f"SELECT 1 FROM pg_namespace WHERE nspname = '{self.name}'"))

    def drop(self):
        if self.exists():
            self.sql(f"SELECT drop_graph('{self.name}', true)")

    def psql(self, script, *options):
        need(shutil.which("psql"), "psql is not installed")
        done = subprocess.run(["psql", "-Xq", *options, self.dsn], input=script.encode(), capture_output=True)
        assert (done.returncode, b"ERROR" in done.stderr) == (0, False), done.stderr

    def run_printed(self, *memories):
        if not self.exists():
            self.sql(f"SELECT create_graph('{self.name}')")
        lines = [line for lines in compile_cypher(memories) for line in lines if not line.startswith("//")]
        self.sql(*(self.wrapped(line.removesuffix(";")) for line in lines))

    def load(self, *memories):
        def sources(memory):
            return [Provenance("same.jsonl", ascii(name), "") for name in conversations_of(memory)]

        return [w for _, w in load_memories(self.dsn, self.name, [(m, sources(m)) for m in memories])]

    def contents(self):
        nodes = self.ask("MATCH (n) RETURN [label(n), properties(n)]")
        edges = self.ask("MATCH (a)-[r]->(b) RETURN [a.k, type(r), b.k]")
        return sorted(nodes, key=lambda node: node[1]["k"]), sorted(edges)

    def ids(self):
        return dict(self.ask("MATCH (n) RETURN [n.k, id(n)]")), sorted(
            self.ask("MATCH ()-[r]->() RETURN id(r)")
        )

    def facts(self):
        return sorted(self.ask("MATCH (e)-[:SUBJECT_OF]->(s) RETURN [s.conversation, e.mention, s.value]"))

"""What only a native server shows: roles, PgBouncer in transaction mode, and loads at the same time."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from uuid import uuid4

import psycopg
import pytest

from ftest.adapters.age.loader import load_memories
from ftest.core.graph.sources import Provenance
from ftest.core.records.memory import Memory
from tests.graph.database import Database
from tests.servers.age import native
from tests.support import ROOT, birthday, conversation, ftest, need, write

MANUAL = (ROOT / "docs" / "graph.md").read_text("utf-8")
GRANTS, HANDOVER, READING = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
(QUERY,) = re.findall(r"```sh\n(psql .*?)```", MANUAL, re.DOTALL)
LEFT_BEHIND = """
SELECT current_setting('search_path'), coalesce(current_setting('ftest.graph', true), ''),
    current_setting('enable_seqscan'), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')
"""


@pytest.fixture(scope="module")
def ports():
    need(
        native.postgres_programs() and native.PGBOUNCER, "no native AGE or no PgBouncer: see CONTRIBUTING.md"
    )
    with native.postgres() as direct, native.pgbouncer(direct) as pooled:
        Database(native.dsn_of(direct), "").psql("CREATE ROLE me LOGIN; CREATE ROLE other LOGIN;")
        yield direct, pooled


class Site:
    """A new database, which its superuser reaches directly and other roles through the pooler."""

    def __init__(self, direct, pooled):
        self.name, self.pooled = f"db_{uuid4().hex}", pooled
        Database(native.dsn_of(direct), "").psql(f"CREATE DATABASE {self.name}; REVOKE me FROM other;")
        self.admin = Database(native.dsn_of(direct, database=self.name), "facts")

    def dsn(self, role="me"):
        return native.dsn_of(self.pooled, role, self.name)

    def grant(self, role="me"):
        self.admin.psql(GRANTS.replace("mydb", self.name).replace("TO me", f"TO {role}"))

    def each_session(self, query):
        """Leaves the pooler with three sessions, which it then hands out in turn."""
        with ExitStack() as stack:
            clients = [stack.enter_context(psycopg.connect(self.dsn())) for _ in range(3)]
            return {client.execute(query).fetchone() for client in clients}


@pytest.fixture
def site(ports):
    return Site(*ports)


def talk(path, day="01-01", kind="Person"):
    answer = birthday("my husband", day)
    answer["entities"][0]["type"] = kind
    return write(path, conversation("talk", [day], recorded=[answer]))


def load(dsn, path, status=0):
    done = ftest("load", "-dsn", dsn, "-replay", path, timeout=60)
    assert done.returncode == status, done.stderr
    return done


def days(site):
    return sorted(value for _, _, value in site.admin.facts())


def documented_query(dsn):
    environment = {**os.environ, "DSN": dsn}
    done = subprocess.run(["sh", "-c", QUERY], env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("way", ["load", "script"])
def test_a_plain_role_loads_and_queries_through_the_pooler_and_leaves_nothing_behind(site, tmp_path, way):
    site.grant()
    before = site.each_session(LEFT_BEHIND)
    for day in ("01-01", "02-02"):
        path = talk(tmp_path / "a.json", day)
        if way == "load":
            load(site.dsn(), path)
        else:
            Database(site.dsn(), "facts").psql(ftest("cypher", "-sql", "-replay", path).stdout)
        assert site.each_session(LEFT_BEHIND) == before
    assert days(site) == ["02-02"]
    assert "my husband" in documented_query(site.dsn())


def test_schema_sql_runs_through_the_pooler_as_its_comment_says(site):
    site.grant()
    before = site.each_session(LEFT_BEHIND)
    (command,) = re.findall(r"psql .*", (ROOT / "cypher" / "schema.sql").read_text("utf-8"))
    subprocess.run(["sh", "-c", command], env={**os.environ, "DSN": site.dsn()}, cwd=ROOT, check=True)
    assert site.admin.sql("SELECT name FROM ag_graph") == [("family",)]
    assert site.each_session(LEFT_BEHIND) == before


def test_each_refusal_gives_the_statement_that_mends_it(site, tmp_path):
    path = talk(tmp_path / "a.json")
    for _ in range(3):
        site.admin.psql(load(site.dsn(), path, status=2).stderr.rpartition(": ")[2])
    load(site.dsn(), path)


def test_a_member_loads_into_another_roles_graph_which_stays_open_to_its_owner(site, tmp_path):
    site.grant(), site.grant("other")
    load(site.dsn(), talk(tmp_path / "a.json"))
    assert "belongs to role me" in load(site.dsn("other"), tmp_path / "a.json", status=2).stderr
    site.admin.psql("GRANT me TO other")
    load(site.dsn("other"), talk(tmp_path / "b.json", "02-02", kind="Boat"))
    load(site.dsn(), talk(tmp_path / "b.json", "03-03", kind="Boat"))
    assert days(site) == ["01-01", "03-03"]


def test_a_superusers_graph_is_handed_over_and_opened_to_a_reader(site, tmp_path):
    load(site.admin.dsn, talk(tmp_path / "a.json"))
    site.grant()
    site.admin.psql(HANDOVER + READING)
    load(site.dsn(), talk(tmp_path / "b.json", "02-02", kind="Boat"))
    assert "my husband" in documented_query(site.dsn("other"))
    assert len(Database(site.dsn("other"), "facts").facts()) == 2


def test_a_name_that_another_load_takes_meanwhile_is_not_taken_again(site, tmp_path):
    site.grant()
    memories = [(Memory(name), [Provenance(__file__, name, "")]) for name in ("first", "talk")]
    slow = load_memories(site.dsn(), "facts", memories)
    next(slow)
    load(site.dsn(), talk(tmp_path / "a.json"))
    assert [graph.conversations for graph, _ in slow] == [(f"talk ({__file__})",)]
    assert days(site) == ["01-01"]


def test_loads_at_the_same_time_lose_nothing_and_double_nothing(site, tmp_path):
    site.grant()
    paths = [talk(tmp_path / f"{day}.json", day) for day in ("01-01", "02-02")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda path: load(site.dsn(), path), paths * 2))
    assert days(site) == ["01-01", "02-02"]

"""schema.sql and every file in cypher/queries, on a real AGE."""

import json
from dataclasses import replace

import pytest

from ftest.core.records.memory import Memory
from tests.graph.database import Database
from tests.graph.memories import fact, person
from tests.support import ROOT

QUERIES = ROOT / "cypher" / "queries"
FAMILY = Memory(
    "a",
    entities=(
        person("e1", "my husband", "Ivo"),
        person("e2", "my kid"),
        person("e3", "my aunt"),
        person("e4", "a neighbour"),
        person("e5", "the choir", type="Group"),
        person("e6", "my gran", "Rosa"),
    ),
    facts=(
        fact("e1", "birthday", "10-16", ended=2, by=1, source_span="the 16th"),
        fact("e1", "birthday", "08-08", turn=2, ended=3),
        fact("e1", "birthday", "01-02", turn=4),
        fact("e2", "birthday", "10-15"),
        fact("e3", "birthday", "1960-12-01"),
        fact("user", "birthday", "in spring"),
        fact("user", "parent_of", object="e2"),
        fact("user", "member_of", object="e5", valid_from="after the holidays"),
        fact("e2", "has_activity", "soccer", recurrence="FREQ=WEEKLY;BYDAY=TU", valid_until="2026-10-15"),
        fact("e2", "has_activity", "swimming", valid_until="2026-10-14"),
        fact("e2", "has_activity", "skiing", valid_from="2026-10-16"),
        fact("e3", "located_in", "Oslo", ended=2),
        fact("e6", "nickname", "nana"),
        fact("e6", "parent_of", object="e3"),
        fact("e6", "related_to", "carer", object="user", ended=2),
        fact("e6", "related_to", "grandmother", object="user", turn=2),
    ),
)
ANSWERS = {
    "households": [{"household": "", "facts": 12}],
    "unnamed": [
        {"who": "my kid", "facts": 5, "k": "a/e2"},
        {"who": "my aunt", "facts": 2, "k": "a/e3"},
        {"who": "a neighbour", "facts": 0, "k": "a/e4"},
    ],
    "next_birthday": [
        {"who": "my kid", "birthday": "10-15"},
        {"who": "my aunt", "birthday": "12-01"},
        {"who": "Ivo", "birthday": "01-02"},
    ],
    "history": [
        {"value": "10-16", "said": "the 16th", "conversation": "a", "turn": 1, "ended_turn": 2,
         "replaced_by": "08-08"},
        {"value": "08-08", "conversation": "a", "turn": 2, "ended_turn": 3},
        {"value": "01-02", "conversation": "a", "turn": 4},
    ],
    "related": [
        {"who": "Rosa", "tie": "grandmother", "whom": "me"},
        {"who": "Rosa", "tie": "parent", "whom": "my aunt"},
    ],
    "holds_on": [
        {"who": "Ivo", "predicate": "birthday", "what": "01-02"},
        {"who": "Rosa", "predicate": "nickname", "what": "nana"},
        {"who": "Rosa", "predicate": "parent_of", "what": "my aunt"},
        {"who": "Rosa", "predicate": "related_to", "what": "grandmother of me"},
        {"who": "me", "predicate": "birthday", "what": "in spring"},
        {"who": "me", "predicate": "member_of", "what": "the choir", "valid_from": "after the holidays"},
        {"who": "me", "predicate": "parent_of", "what": "my kid"},
        {"who": "my aunt", "predicate": "birthday", "what": "1960-12-01"},
        {"who": "my kid", "predicate": "birthday", "what": "10-15"},
        {"who": "my kid", "predicate": "has_activity", "what": "soccer", "recurrence": "FREQ=WEEKLY;BYDAY=TU",
         "valid_until": "2026-10-15"},
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def family(dsn):
    database = Database(dsn, "test_queries")
    database.load(FAMILY)
    yield database
    database.drop()


@pytest.fixture(scope="module")
def street(dsn):
    """The same family three times: with no household, and as two."""
    database = Database(dsn, "test_queries_street")
    database.load(FAMILY, replace(FAMILY, household="north"), replace(FAMILY, household="south"))
    yield database
    database.drop()


def answer(database, name, household=""):
    query = (QUERIES / f"{name}.cypher").read_text("utf-8")
    rows = database.ask(query.replace('"" AS household', f'"{household}" AS household'))
    return [{key: value for key, value in row.items() if value is not None} for row in rows]


@pytest.mark.parametrize("name", sorted(file.stem for file in QUERIES.iterdir()))
def test_each_query_returns_the_right_rows(family, name):
    assert answer(family, name) == ANSWERS[name]


@pytest.mark.parametrize("name", sorted(set(ANSWERS) - {"households"}))
def test_no_query_answers_from_another_household(street, name):
    assert answer(street, name) == ANSWERS[name]
    in_north = json.loads(json.dumps(ANSWERS[name]).replace("a/e", "north/a/e:e"))
    assert answer(street, name, "north") == in_north
    assert answer(street, name, "east") == []


def test_the_households_of_a_graph_are_listed(street):
    assert [row["household"] for row in answer(street, "households")] == ["", "north", "south"]


def test_psql_runs_the_schema_twice_and_every_query_runs_on_the_empty_graph(database):
    indexes = f"SELECT indexdef FROM pg_indexes WHERE schemaname = '{database.name}' ORDER BY 1"
    settings = f"SET ftest.graph = '{database.name}'; SET ftest.labels = 'Pet,Café'"
    database.psql("", "-c", settings, "-f", ROOT / "cypher" / "schema.sql")
    first = database.sql(indexes)
    database.psql("", "-c", settings, "-f", ROOT / "cypher" / "schema.sql")
    assert database.sql(indexes) == first
    assert sum('"Café" USING gin' in definition for (definition,) in first) == 1
    assert [database.ask(file.read_text("utf-8")) for file in QUERIES.iterdir()] == [[]] * len(ANSWERS)

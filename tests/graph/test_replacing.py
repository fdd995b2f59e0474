"""What a later load does to the graph, by the printed queries and by the loader alike."""

from dataclasses import replace

import pytest

from ftest.core.errors import EndpointError
from ftest.core.records.memory import Memory
from tests.graph.memories import fact, husband, person

APART = [
    Memory(
        name, entities=(person("e1", "the kid"),), facts=(fact("e1", "note", name * 2, conversation=name),)
    )
    for name in "abc"
]
ALL_FACTS = [[name, "the kid", name * 2] for name in "abc"]


def together(*memories):
    facts = tuple(each for memory in memories for each in memory.facts)
    return replace(memories[0], together=tuple(memory.name for memory in memories), facts=facts)


def people(database):
    return sorted(database.ask("MATCH (p:Person) RETURN p.k"))


def test_a_changed_conversation_replaces_itself_and_no_other(database, write_graph):
    write_graph(husband("a", "08-08"), husband("b", "03-14"))
    write_graph(husband("a", "08-09"))
    assert database.facts() == [["a", "my husband", "08-09"], ["b", "my husband", "03-14"]]
    write_graph(Memory("a"))
    assert (database.facts(), people(database)) == ([["b", "my husband", "03-14"]], ["b/e1"])


def test_a_placeholder_that_gets_its_name_is_the_same_node_with_the_users_own_edges(database, write_graph):
    write_graph(husband("a", "08-08"))
    database.ask('MATCH (p:Person) CREATE (p)-[:HAS]->(:Contact {k: "mine"})')
    database.ask('CREATE (:Contact {conversation: "a"})')
    before = database.ask("MATCH (p:Person) RETURN id(p)")
    write_graph(husband("a", "08-08", "08-09", name="Ivo"))
    assert database.ask('MATCH (p:Person {name: "Ivo"})-[:HAS]->(:Contact) RETURN id(p)') == before
    assert database.ask("MATCH (c:Contact) RETURN count(c)") == [2]


def test_history_is_linked_and_relinked(database, write_graph):
    chain = "MATCH (new {current: true})-[:SUPERSEDES*]->(old) RETURN [new.value, old.value, old.ended_turn]"
    write_graph(husband("a", "01-01", "02-02"))
    assert database.ask(chain) == [["02-02", "01-01", 2]]
    write_graph(husband("a", "01-01", "02-02", "03-03"))
    assert sorted(database.ask(chain)) == [["03-03", "01-01", 2], ["03-03", "02-02", 3]]
    both_hold = (fact("e1", "birthday", "01-01"), fact("e1", "birthday", "02-02", turn=2))
    write_graph(replace(husband("a"), facts=both_hold))
    assert database.ask("MATCH ()-[r:SUPERSEDES]->() RETURN count(r)") == [0]


def test_an_entity_whose_type_changes_is_not_there_twice(database, write_graph):
    write_graph(husband("a", "08-08"))
    write_graph(replace(husband("a", "08-08"), entities=(person("e1", "my husband", type="Pet"),)))
    assert database.ask("MATCH (e {handle: 'e1'}) RETURN label(e)") == ["Pet"]
    assert database.facts() == [["a", "my husband", "08-08"]]


def test_no_fact_stands_twice_between_apart_and_together(database, write_graph):
    write_graph(*APART)
    write_graph(together(*APART))
    assert (database.facts(), people(database)) == (ALL_FACTS, ["a/shared:e1"])
    write_graph(APART[0])
    assert (database.facts(), people(database)) == (ALL_FACTS, ["a/e1", "a/shared:e1"])
    write_graph(together(*APART[1:]))
    assert (database.facts(), people(database)) == (ALL_FACTS, ["a/e1", "b/shared:e1"])
    write_graph(*APART)
    assert (database.facts(), people(database)) == (ALL_FACTS, ["a/e1", "b/e1", "c/e1"])


def test_a_shared_memory_keeps_its_nodes_as_it_grows(database, write_graph):
    write_graph(together(*APART[:2]))
    before, _ = database.ids()
    write_graph(together(*APART))
    assert before.items() < database.ids()[0].items()


def test_the_loader_names_what_a_smaller_shared_memory_drops(database):
    database.load(together(*APART))
    assert database.load(together(*APART[:2]))[0].dropped == ("c",)
    assert database.facts() == ALL_FACTS[:2]


def test_the_loader_mends_doubled_and_missing_parts(database):
    database.load(husband("a", "01-01", "02-02"))
    sound = database.contents()
    database.ask("MATCH ()-[r:SUPERSEDES]->() DELETE r")
    database.ask("MATCH (p:Person), (s:Statement) CREATE (p)-[:SUBJECT_OF]->(s)")
    database.ask('CREATE (:Person {k: "a/e1", conversation: "a"})')
    database.load(husband("a", "01-01", "02-02"))
    assert database.contents() == sound


@pytest.mark.parametrize(
    ("action", "complaint"),
    [("RAISE 'disk full'", "the database failed: disk full"), ("RETURN NULL", "read back 2 and 0")],
)
def test_a_conversation_that_fails_is_left_as_it_was(database, action, complaint):
    database.load(husband("a", "08-08"))
    schema = f'"{database.name}"'
    database.sql(
        f"CREATE FUNCTION {schema}.fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {action}; END $$",
        f'CREATE TRIGGER fault BEFORE INSERT ON {schema}."SUBJECT_OF" '
        f"FOR EACH ROW EXECUTE FUNCTION {schema}.fault()",
    )
    with pytest.raises(EndpointError, match=complaint):
        database.load(husband("a", "08-09"))
    assert database.facts() == [["a", "my husband", "08-08"]]

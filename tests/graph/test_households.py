"""Households in one graph, by the printed queries and by the loader alike."""

from dataclasses import replace
from datetime import date

import pytest

from ftest import Conversation
from ftest.adapters.age.loader import load_memories
from ftest.core.graph.sources import Provenance
from ftest.core.records.memory import Memory
from tests.graph.database import Database
from tests.graph.memories import fact, husband, person
from tests.support import ftest

KID, COACH, AUNT = person("e1", "the kid"), person("e2", "the coach"), person("e2", "my aunt")
EGGS = fact("e1", "allergic_to", "eggs")


def home(names, met, *facts, household="h"):
    """`names` has a letter for each conversation, and `met` pairs each entity with the one it came up in."""
    entities, met_in = tuple(entity for entity, _ in met), {entity.handle: name for entity, name in met}
    return Memory(names[0], "", tuple(names), entities, facts, household=household, met_in=met_in)


def told(conversation, subject, value):
    return fact(subject, "note", value, conversation=conversation)


def keys(database):
    return sorted(database.ask("MATCH (n) WHERE n.handle IS NOT NULL RETURN n.k"))


def test_branches_keep_each_others_people_and_facts(database, write_graph):
    one = home("ab", [(KID, "a"), (COACH, "b")], EGGS, told("b", "e2", "whistles"))
    other = home("ac", [(KID, "a"), (AUNT, "c")], EGGS, told("c", "e2", "knits"))
    for memory in (one, other, one):
        write_graph(memory)
    assert database.facts() == [
        ["a", "the kid", "eggs"], ["b", "the coach", "whistles"], ["c", "my aunt", "knits"]
    ]  # fmt: skip
    assert database.ask("MATCH (n) RETURN DISTINCT n.household") == ["h"]


def test_what_one_branch_ended_stays_ended_until_that_branch_takes_it_back(database, write_graph):
    ended = replace(EGGS, ended_turn=2, ended_conversation="b", ended_on=date(2026, 3, 1))
    state = (
        "MATCH ()-[r]->(s) RETURN [s.current, s.ended_conversation, s.ended_turn, s.ended_on, properties(r)]"
    )
    write_graph(home("ab", [(KID, "a")], ended))
    write_graph(home("ac", [(KID, "a")], EGGS))
    assert database.ask(state) == [[False, "b", 2, "2026-03-01", {}]]
    write_graph(home("ab", [(KID, "a")], EGGS))
    assert database.ask(state) == [[True, None, None, None, {}]]


def test_an_entity_that_one_branch_gave_up_stays_while_another_speaks_of_it(database, write_graph):
    write_graph(home("ab", [(KID, "a")], EGGS, told("b", "e1", "plays chess")))
    write_graph(home("ac", []))
    assert database.facts() == [["b", "the kid", "plays chess"]]
    write_graph(home("ab", []))
    assert database.contents() == ([], [])


BEFORE = home(
    "ab",
    [(KID, "a"), (COACH, "b")],
    replace(EGGS, ended_turn=1, ended_conversation="b", superseded_by=1),
    fact("e1", "allergic_to", "nuts", conversation="b"),
    fact("user", "friend_of", object="e2", conversation="b"),
)
CHANGES = {
    "no correction after all": replace(BEFORE, facts=(EGGS, *BEFORE.facts[1:])),
    "a join": replace(
        BEFORE, entities=(KID,), facts=tuple(told.moved({"e2": "e1"}) for told in BEFORE.facts)
    ),
    "a person forgotten": replace(BEFORE, entities=(KID,), facts=BEFORE.facts[:2]),
    "a fact forgotten": replace(BEFORE, facts=BEFORE.facts[1:]),
    "another type": replace(BEFORE, entities=(replace(KID, type="Pet"), replace(COACH, type="Group"))),
    "met earlier": replace(BEFORE, met_in={"e1": "a", "e2": "a"}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_loading_again_leaves_nothing_stale(database, write_graph, change):
    write_graph(BEFORE)
    write_graph(CHANGES[change])
    fresh = Database(database.dsn, f"{database.name}2")
    fresh.load(CHANGES[change])
    assert database.contents() == fresh.contents()
    fresh.drop()


def test_loading_the_same_again_keeps_every_id(database, write_graph):
    write_graph(BEFORE)
    ids = database.ids()
    write_graph(BEFORE)
    assert database.ids() == ids


def test_somebody_forgotten_goes_even_with_an_edge_of_the_users_own(database, write_graph):
    write_graph(BEFORE)
    database.ask('MATCH (p {mention: "the coach"}) CREATE (p)-[:HAS]->(:Contact {household: "h"})')
    write_graph(CHANGES["a person forgotten"])
    assert keys(database) == ["h/a/e:e1"]
    assert database.ask("MATCH (c:Contact) RETURN count(c)") == [1]


def test_equal_names_in_two_households_and_in_none_never_touch(database, write_graph):
    north, south = (home("a", [(KID, "a")], told("a", "e1", name), household=name) for name in "ns")
    write_graph(husband("a", "08-08"), north, south)
    everything = [["a", "my husband", "08-08"], ["a", "the kid", "n"], ["a", "the kid", "s"]]
    assert database.facts() == everything
    write_graph(Memory("a"))
    assert database.facts() == everything[1:]
    write_graph(home("a", [], household="n"))
    assert database.facts() == everything[2:]


@pytest.mark.parametrize("together", [True, False])
def test_a_household_takes_over_its_conversations_as_they_were_loaded_without_one(
    database, write_graph, together
):
    memory = home("ab", [(KID, "a")], EGGS, told("b", "e1", "plays chess"))
    if together:
        write_graph(replace(memory, household=None), husband("z", "08-08"))
    else:
        write_graph(husband("a", "01-01"), husband("b", "02-02"), husband("z", "08-08"))
    write_graph(memory)
    assert [value for _, _, value in database.facts()] == ["eggs", "plays chess", "08-08"]
    assert keys(database) == ["h/a/e:e1", "z/e1"]


def test_the_loader_takes_over_no_namesake_from_another_file(database):
    def load(memory, file):
        list(load_memories(database.dsn, database.name, [(memory, [Provenance(file, "a", file)])]))

    load(husband("a", "08-08"), "one.json")
    load(home("a", [(KID, "a")], EGGS), "other.json")
    assert [value for _, _, value in database.facts()] == ["08-08", "eggs"]


def test_the_loader_names_the_conversations_that_it_leaves(database):
    assert database.load(BEFORE)[0].left == ()
    assert database.load(home("a", [(KID, "a")], EGGS))[0].left == ("b",)


def test_an_applications_branches_and_their_saved_files_give_one_graph(database, tmp_path):
    def talk(name, day, who, after=None):
        entity = {"handle": "e2" if after else "e1", "type": "Person", "mention": who}
        answer = {
            "entities": [entity],
            "statements": [{"subject": entity["handle"], "predicate": "likes", "value": name}],
        }
        said = Conversation(name, today=date(2026, 3, day), after=after, extractor=lambda _: answer)
        said.user(f"{who} likes {name}.")
        said.save(tmp_path / f"{name}.json")
        return said

    figs = talk("figs", 2, "my aunt")
    database.sql(f"SELECT create_graph('{database.name}')")
    for said in (figs, talk("jam", 3, "my boss", figs), talk("tea", 4, "my son", figs)):
        database.sql(*(database.wrapped(line[:-1]) for line in said.cypher() if line.endswith(";")))
    assert database.facts() == [
        ["figs", "my aunt", "figs"],
        ["jam", "my boss", "jam"],
        ["tea", "my son", "tea"],
    ]
    printed = database.contents()
    done = ftest("load", "-replay", "-dsn", database.dsn, "-graph", database.name, tmp_path / "tea.json")
    assert (done.returncode, database.contents()) == (0, printed)
    assert "also holds 1 other conversation" in done.stderr

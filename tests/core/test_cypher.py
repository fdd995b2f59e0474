import os
import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest

from ftest.core.consolidation.consolidator import remember
from ftest.core.graph.build import build_graphs
from ftest.core.graph.cypher import compile_cypher
from ftest.core.graph.nodes import Ends, Scope, entity_node, fact_digest, fact_edges, fact_node
from ftest.core.printable import printable
from ftest.core.records.memory import Memory
from tests.core.worlds import ONTOLOGY, result, says
from tests.graph.memories import awkward_memory, fact, husband, person, question
from tests.support import ROOT


def keys(*memories):
    return [node.key for graph in build_graphs(memories) for node in graph.nodes]


@pytest.mark.parametrize("seed", range(40))
def test_each_line_is_one_query_or_a_trailing_comment_and_cannot_close_the_quoting(seed):
    memory = awkward_memory(seed)
    [lines] = compile_cypher([memory])
    queries, comments = lines[: -len(memory.questions)], lines[-len(memory.questions) :]
    assert all(line.startswith(("MATCH ", "MERGE ")) and line.endswith(";") for line in queries)
    assert all(line.startswith("// ") for line in comments)
    assert all("$" not in line and printable(line) == line for line in lines)


def test_a_recurrence_keeps_the_words_that_its_rule_cannot_say():
    memory = remember([result(says("user", "has_activity", "choir", recurrence="Sunday mornings"))], ONTOLOGY)
    [lines] = compile_cypher([memory])
    assert 'recurrence: "FREQ=WEEKLY;BYDAY=SU", recurrence_said: "Sunday mornings"' in "".join(lines)


def properties(memory):
    return [node.properties for node in build_graphs([memory])[0].nodes]


def test_a_fact_has_its_day_its_year_and_its_ends_as_dates_beside_their_words():
    job = fact("e1", "employer", "Harlow", valid_from="2020-01-06", valid_until="last month")
    job = replace(job, said_on=date(2026, 3, 10), first_day="2020-01-06", last_day="2026-02-28")
    born = replace(fact("e1", "birthday", "05-14"), year=2019)
    _, birthday, employer = properties(replace(husband("a"), facts=(born, job)))
    assert (birthday["value"], birthday["year"], employer["said_on"]) == ("05-14", 2019, "2026-03-10")
    assert {key: value for key, value in employer.items() if key.startswith("valid")} == {
        "valid_from": "2020-01-06",
        "valid_until": "2026-02-28",
        "valid_until_said": "last month",
    }


def test_an_entity_has_its_open_questions_and_no_former_description():
    asked = (
        question("e1.name", text="His name?"),
        question("e1.email", answered=True),
        question("user.name"),
    )
    wed = replace(person("e1", "my husband"), formerly=("my boyfriend",))
    him, me = properties(Memory("a", entities=(wed,), questions=asked))
    assert him["questions"] == [{"topic": "name", "priority": "immediate", "question": "His name?"}]
    assert len(me["questions"]) == 1
    assert "boyfriend" not in str(him)


def test_one_fact_of_a_household_is_built_alone_as_it_is_among_the_rest():
    memory = replace(husband("b", "08-08", "08-09"), together=("a", "b"), household="h", met_in={"e1": "b"})
    scope = Scope("h")
    ends = Ends(entity_node(scope, memory.entities[0], "b"))
    old, new = (fact_node(scope, told, fact_digest(scope, told, ends)) for told in memory.facts)
    [graph] = build_graphs([memory])
    assert graph.nodes == (ends.subject, old, new)
    assert graph.edges == (*fact_edges(old, ends, new), *fact_edges(new, ends))


def test_comments_rank_the_open_questions():
    asked = (question("e1.email", "banked", None), question("e1.name", text="What is\nhis name?"))
    assert compile_cypher([replace(husband("a", "08-08"), questions=asked)])[0][-2:] == [
        "// 1. immediate e1.name (my husband, 1 fact): What is\\nhis name?",
        "// 2. banked e1.email (my husband, 1 fact)",
    ]


def test_equal_facts_give_equal_bytes_under_any_hash_seed():
    program = (
        "from ftest.core.graph.cypher import compile_cypher; from tests.graph.memories import awkward_memory;"
        "print(ascii(compile_cypher([awkward_memory(seed) for seed in range(30)])))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("0", "1", "4242")
    }
    assert len(outputs) == 1


def test_the_order_in_which_facts_were_listed_does_not_matter():
    people = (person("e1", "my kid", age="9", rel="child_of:user"), person("e2", "my aunt"))
    facts = (
        fact("e1", "has_activity", "soccer", recurrence="FREQ=WEEKLY;BYDAY=TU"),
        fact("e1", "has_activity", "soccer", recurrence="FREQ=WEEKLY;BYDAY=TH"),
        fact("e2", "role", "vet"),
    )
    one = Memory("a", entities=people, facts=facts)
    other = Memory(
        "a", entities=(people[1], person("e1", "my kid", rel="child_of:user", age="9")), facts=facts[::-1]
    )
    assert compile_cypher([one]) == compile_cypher([other])
    assert len(set(keys(one))) == 5


def test_keys_outlast_a_name_and_a_correction():
    assert set(keys(husband("a", "08-08"))) < set(keys(husband("a", "08-08", "08-09", name="Ivo")))


def test_no_two_conversations_share_a_key():
    memories = [
        *(husband("same", "08-08", path=path) for path in ("x.json", "y.json", "y.json")),
        husband("same (x.json)", "08-08"),
        Memory("a", entities=(person("b/e1", "one"), person("shared:e1", "two"))),
        Memory("a/b", entities=(person("e1", "three"),)),
        *(replace(husband(name, "08-08"), household=home) for home, name in [("a", "b/c"), ("a/b", "c")]),
        Memory("a/b/c", entities=(person("e:e1", "four"),)),
    ]
    assert len(set(keys(*memories))) == 16


def test_a_path_is_printed_only_to_tell_equal_names_apart():
    unique = compile_cypher(
        [husband("a", "08-08", path="/home/me/a.json"), husband("b", "08-08", path="b.json")]
    )
    assert ".json" not in str(unique)


def test_the_speaker_is_a_node_only_when_spoken_of():
    assert "a/user" not in keys(husband("a", "08-08"))
    assert "a/user" in keys(replace(husband("a"), facts=(fact("e1", "spouse_of", object="user"),)))


def test_the_graph_holds_canonical_values():
    written = fact("e1", "birthday", "August 8th")
    memory = replace(
        husband("a"), facts=(replace(written, canonical=replace(written.statement, value="08-08")),)
    )
    assert build_graphs([memory])[0].nodes[-1].properties["value"] == "08-08"

"""What becomes of gold when `record` takes back a turn."""

from dataclasses import replace

import pytest

from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.editing.interviews import label_fixture
from ftest.core.records.fixture import GoldStatement
from ftest.gold.unsaying import unsay
from tests.cli.script import Script
from tests.support import birthday, conversation, write

ONTOLOGY = load_ontology(None)
AUNT, CORRECTED = birthday("my aunt", "May 6"), birthday("my aunt", "May 7")
UNCLE = {
    "entities": [{"handle": "e2", "type": "Person", "mention": "my uncle"}],
    "statements": [{"subject": "e2", "predicate": "likes", "value": "figs"}],
    "followups": [{"gap": "e2.name", "priority": "immediate", "question": "Who is he?"}],
}


@pytest.fixture
def labelled(tmp_path):
    def labelled(results, keys=None):
        talk = conversation(
            "a", [f"Turn {n}: my aunt Ida, my uncle." for n in range(len(results))], recorded=results
        )
        file = OpenFixture(str(write(tmp_path / "a.json", talk)), None, ONTOLOGY, pytest.fail)
        label_fixture(file, ONTOLOGY, Script(keys or "|".join("t" * len(results))))
        return file.fixture

    return labelled


@pytest.mark.parametrize(
    ("last", "keys"),
    [(UNCLE, None), (UNCLE, "t|||q"), (birthday("my aunt", "May 6", "Ida"), None), (AUNT, None)],
    ids=["a new person", "half reviewed", "a name", "said again"],
)
def test_it_is_as_if_the_turn_had_never_been_said(labelled, last, keys):
    wanted, unsaid = labelled([AUNT]), unsay(labelled([AUNT, last], keys), None, ONTOLOGY)
    assert (unsaid.gold, unsaid.labelling, unsaid.warnings) == (wanted.gold, wanted.labelling, [])


def test_a_fact_that_the_turn_replaced_comes_back_if_it_was_gold_and_is_named_if_not(labelled):
    earlier, fixture = labelled([AUNT]).gold, labelled([AUNT, CORRECTED])
    assert unsay(fixture, earlier, ONTOLOGY).gold == earlier
    unsaid = unsay(fixture, None, ONTOLOGY)
    (warning,) = unsaid.warnings
    assert (unsaid.gold.statements, "gold lacks" in warning, "May 6" in warning) == ((), True, True)


def test_what_was_typed_stays_with_its_person_and_is_named(labelled):
    fixture, typed = labelled([AUNT, UNCLE]), GoldStatement("e2", "likes", "dates")
    gold = replace(fixture.gold, statements=(*fixture.gold.statements, typed))
    unsaid = unsay(replace(fixture, gold=gold), None, ONTOLOGY)
    assert [one.value for one in unsaid.gold.statements] == ["05-06", "dates"]
    assert [one.handle for one in unsaid.gold.entities] == ["e1", "e2"]
    assert "may come from that turn: Fact: my uncle — likes: dates" in unsaid.warnings[-1]


def test_with_no_user_turn_left_there_is_no_gold_or_note(labelled):
    unsaid = unsay(labelled([AUNT]), None, ONTOLOGY)
    assert (unsaid.gold, unsaid.labelling) == (None, None)

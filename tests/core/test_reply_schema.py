import json
from dataclasses import replace

import pytest
from jsonschema import validate

from ftest.adapters.files.fixtures import load_fixtures
from ftest.core.consolidation.consolidator import remember
from ftest.core.records.extraction import Context
from ftest.core.records.facts import result_json
from ftest.core.records.fixture import Fixture, Gold
from ftest.core.records.ontology import Example, Predicate
from ftest.core.reply.schema import reply_schema, unoffered_keys
from ftest.core.request.prompt import messages
from ftest.core.scoring.right_answer import as_result
from ftest.core.scoring.score import score
from tests.core.worlds import ONTOLOGY, result, says, who
from tests.support import ROOT


def keys(ontology, part):
    return list(reply_schema(ontology)["properties"][part]["items"]["properties"])


def test_the_examples_are_answers_that_the_schema_allows_in_its_own_order():
    sent = messages(Context("Hi.", (), (), None, ONTOLOGY))
    answers = [json.loads(message["content"]) for message in sent if message["role"] == "assistant"]
    assert len(answers) == len(ONTOLOGY.examples) > 0
    for answer in answers:
        validate(answer, reply_schema(ONTOLOGY))
        for part, items in answer.items():
            assert all(list(item) == [key for key in keys(ONTOLOGY, part) if key in item] for item in items)


def test_an_optional_key_is_offered_only_if_it_is_taught_or_there_are_no_examples():
    asking = replace(ONTOLOGY, system_prompt="Give a `confidence`.")
    offered = [
        "confidence" in keys(one, "statements") for one in (ONTOLOGY, asking, replace(ONTOLOGY, examples=()))
    ]
    assert offered == [False, True, True]


def test_too_many_predicates_for_an_enum_are_left_to_the_prompt():
    large = replace(ONTOLOGY, predicates=tuple(Predicate(f"p{number}") for number in range(65)))
    assert reply_schema(large)["properties"]["statements"]["items"]["properties"]["predicate"] == {
        "type": "string"
    }
    assert "p64" in messages(Context("Hi.", (), (), None, large))[0]["content"]


def test_attrs_takes_any_key_unless_the_examples_show_which():
    shown = replace(
        ONTOLOGY, examples=(Example("My wife.", result(who("e1", "my wife", rel="wife_of:user"))),)
    )
    closed, free = (
        reply_schema(one)["properties"]["entities"]["items"]["properties"]["attrs"]
        for one in (shown, replace(ONTOLOGY, examples=()))
    )
    assert (list(closed["properties"]), free["additionalProperties"]) == (["rel"], {"type": "string"})


def test_an_inverse_is_offered_only_if_an_example_uses_it():
    shown = Example("My son.", result(who("e1", "my son"), says("e1", "child_of", "user")))
    for examples, offered in (((), False), ((shown,), True)):
        ontology = replace(ONTOLOGY, system_prompt="Extract.", examples=examples)
        statement = reply_schema(ontology)["properties"]["statements"]["items"]
        assert ("child_of" in statement["properties"]["predicate"]["enum"]) == offered
        assert ("child_of" in messages(Context("Hi.", (), (), None, ontology))[0]["content"]) == offered


def test_the_suites_gold_can_be_written_in_the_schema():
    suite = load_fixtures([ROOT / "fixtures" / "suite"], ONTOLOGY)
    for gold in filter(None, (fixture.gold or fixture.remembered for fixture in suite)):
        answer = result_json(as_result(gold, "Person"))
        for entity in answer["entities"]:
            del entity["resolution"]  # it follows from the name
            entity.pop("also", None)  # a model gives one description at a time
            entity.pop("optional", None)
        answer["followups"] = [
            {"gap": one["gap"], "priority": one["priority"], "question": "?"} for one in answer["followups"]
        ]
        validate(answer, reply_schema(ONTOLOGY))
    assert list(unoffered_keys(suite, ONTOLOGY)) == []


@pytest.mark.parametrize(
    ("prompt", "confidence", "unsure"),
    [("Extract.", None, None), ("Extract.", 0.2, 1), ("Give a `confidence`.", None, 0)],
)
def test_unsure_is_not_measured_where_no_confidence_could_be_given(prompt, confidence, unsure):
    ontology = replace(ONTOLOGY, system_prompt=prompt)
    answer = result(replace(says("user", "likes", "figs"), confidence=confidence))
    grade = score(Fixture("a", (), Gold()), remember([answer], ontology), ontology)
    assert grade.tallies.get("unsure") == unsure

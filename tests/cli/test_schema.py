import json

import pytest
from jsonschema import Draft202012Validator

from tests.support import ROOT, birthday, conversation, ftest


def validator(kind):
    return Draft202012Validator(json.loads((ROOT / "docs" / "schemas" / f"{kind}.schema.json").read_text()))


@pytest.mark.parametrize("kind", ["fixture", "ontology"])
def test_the_published_schema_is_what_the_command_prints(kind):
    published = ROOT / "docs" / "schemas" / f"{kind}.schema.json"
    assert published.read_text() == ftest("schema", kind).stdout, f"run: ftest schema {kind} > {published}"
    Draft202012Validator.check_schema(validator(kind).schema)


def test_the_fixture_schema_tells_sound_from_faulty():
    result = birthday("my aunt", "05-06")
    sound = json.dumps(
        {"$schema": "x", **conversation("a", ["Hi."], {**result, "forbidden": None}, [result])}
    )
    assert validator("fixture").is_valid(json.loads(sound))
    assert validator("fixture").is_valid({"text": {"a": 1}, "expect": {"urgent": True, "topic": None}})
    for old, new in (
        ("statements", "statments"),
        ("immediate", "urgent"),
        ("user", "usre"),
        ("turns", "turn"),
    ):
        assert not validator("fixture").is_valid(json.loads(sound.replace(old, new)))


def test_the_ontology_schema_takes_plain_names_and_declarations():
    least = {"predicates": ["a", {"name": "b", "value": "date"}], "entity_types": ["A"], "system_prompt": "x"}
    assert validator("ontology").is_valid(least)
    assert not validator("ontology").is_valid({**least, "predicates": [{"name": "b", "value": "datum"}]})

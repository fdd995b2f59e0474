import pytest

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.errors import InputError
from ftest.core.records.facts import Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.values import Values
from tests.support import write

LEAST = {"predicates": ["likes"], "entity_types": ["Person"], "system_prompt": "Extract."}


def example(**statement):
    return {
        "text": "I like figs.",
        "result": {"statements": [{"subject": "user", "value": "figs", **statement}]},
    }


def test_a_plain_name_takes_the_built_in_declaration(tmp_path):
    predicates = ["Birthday", "due", "due", {"name": "phone"}]
    birthday, due, phone = load_ontology(
        write(tmp_path / "o.json", {**LEAST, "predicates": predicates})
    ).predicates
    assert (birthday.name, birthday.value, birthday.single, birthday.plain) == (
        "Birthday",
        "month_day",
        True,
        False,
    )
    assert (due.value, due.plain) == ("text", True)
    assert (phone.value, phone.plain) == ("text", False)


def test_an_ontology_as_people_type_it(tmp_path):
    text = """{ // mine
      "Predicates": ["likes", {"Name": "Size", "Choices": [1, "XL"], "synonyms": {"XL": "huge"}},
                     {"name": "mentor_of", "inverse": "pupil_of"}, {"name": "at", "value": "Month-Day"},],
      "entity_types": "Person", "system_prompt": ["One.", "", "Two."], "region": "uk",
      "examples": [{"speaker": "User", "text": "Figs.",
                    "before": [{"speaker": "assistant", "text": "And?"}],
                    "recorded": {"statements": [{"subject": "user", "predicate": "LIKES",
                                                 "value": "figs"}]}}]}"""
    (tmp_path / "o.json").write_text(text, "utf-16")
    ontology = load_ontology(tmp_path / "o.json")
    assert [predicate.value for predicate in ontology.predicates] == ["text", "choice", "entity", "month_day"]
    assert (ontology.predicates[1].choices, ontology.predicates[1].synonyms) == (
        ("1", "XL"),
        {"XL": ("huge",)},
    )
    assert (ontology.system_prompt, ontology.region, ontology.entity_types) == (
        "One.\n\nTwo.",
        "GB",
        ("Person",),
    )
    assert ontology.examples[0].result == Result(statements=(Statement("user", "likes", "figs"),))
    assert ontology.examples[0].before == (Turn("assistant", "And?"),)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"predicates": []}, '"predicates" is empty'),
        ({"entity_types": []}, '"entity_types" is empty'),
        ({"system_prompt": ""}, 'has no "system_prompt"'),
        ({"system_prompt": [" "]}, '"system_prompt" is empty'),
        ({"regoin": "US"}, 'did you mean "region"?'),
        ({"region": "Narnia"}, "unknown region"),
        ({"predicates": [" "]}, "has no name"),
        ({"predicates": [{"name": "a", "singel": True}]}, 'did you mean "single"?'),
        ({"predicates": [{"name": "a", "value": "nubmer"}]}, 'did you mean "number"?'),
        ({"predicates": [{"name": "a", "value": "choice"}]}, 'has no "choices"'),
        ({"predicates": [{"name": "a", "value": "date", "choices": ["x"]}]}, "must be choice"),
        ({"predicates": [{"name": "a", "value": "date", "symmetric": True}]}, "must be entity"),
        ({"predicates": [{"name": "a", "choices": ["Meals"], "synonyms": {"Meal": ["x"]}}]}, '"Meals"?'),
        ({"predicates": ["a", {"name": "A"}]}, "repeated predicate"),
        ({"examples": [example(predicate="lieks")]}, 'did you mean "likes"?'),
        ({"examples": [{"text": "Hi."}]}, 'needs one "result"'),
        (
            {"examples": [{"text": "Hi.", "result": {}, "known": [{"handle": "e1", "type": "Pet"}]}]},
            "entity type",
        ),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, change, cause):
    with pytest.raises(InputError, match=r"o\.json:\d+: ") as caught:
        load_ontology(write(tmp_path / "o.json", {**LEAST, **change}))
    [fault] = caught.value.faults
    assert cause in fault


def test_a_synonym_finds_its_choice_in_any_unicode_form(tmp_path):
    declared = {"name": "a", "choices": ["Cafe\u0301"], "synonyms": {"Caf\xe9": ["Dining"]}}
    ontology = load_ontology(write(tmp_path / "o.json", {**LEAST, "predicates": [declared]}))
    assert Values().read(ontology.predicates[0], "dining") == "Cafe\u0301"


def test_all_faults_come_at_once(tmp_path):
    predicates = [{"name": "a", "singel": True}, {"name": "b", "value": "choice"}]
    with pytest.raises(InputError) as caught:
        load_ontology(write(tmp_path / "o.json", {**LEAST, "predicates": predicates}))
    assert len(caught.value.faults) == 2


def extended(tmp_path, **keys):
    return load_ontology(write(tmp_path / "o.json", {"extends": "built-in", **keys}))


def test_extending_adds_to_every_part(tmp_path):
    base = load_ontology(None)
    mine = extended(
        tmp_path,
        predicates=["likes", "tutor"],
        entity_types=["Carer"],
        people=["carer"],
        system_prompt="Mind the school.",
        examples=[example(predicate="tutor")],
        region="GB",
    )
    assert (mine.predicates[:-1], mine.predicates[-1].name) == (base.predicates, "tutor")
    assert mine.entity_types == (*base.entity_types, "Carer")
    assert [mine.is_person(name) for name in ("Person", "Carer", "Group")] == [True, True, False]
    assert mine.system_prompt == f"{base.system_prompt}\nMind the school."
    assert (mine.examples[:-1], mine.examples[-1].text, mine.region) == (base.examples, "I like figs.", "GB")


def test_an_override_changes_only_the_keys_that_it_gives(tmp_path):
    mine = extended(
        tmp_path,
        predicates=[
            {"name": "Birthday", "description": "no year"},
            {"name": "role", "synonyms": {"doctor": ["GP"]}},
            {"name": "spouse_of", "value": "boolean"},
        ],
    )
    birthday, role, spouse = map(mine.predicate, ("birthday", "role", "spouse_of"))
    assert (birthday.name, birthday.value, birthday.single) == ("birthday", "month_day", True)
    assert birthday.description == "no year"
    assert (role.synonyms["doctor"], role.synonyms["lawyer"]) == (("physician", "GP"), ("attorney",))
    assert (spouse.value, spouse.symmetric) == ("boolean", False)


def test_an_inherited_example_that_an_override_makes_wrong_is_left_out(tmp_path):
    mine = extended(tmp_path, predicates=[{"name": "role", "choices": ["baker", "nurse"]}])
    roles = [s.value for one in mine.examples for s in one.result.statements if s.predicate == "role"]
    assert roles == ["baker"]


def test_a_path_is_counted_from_the_file_that_names_it(tmp_path):
    (tmp_path / "sub").mkdir()
    write(tmp_path / "sub" / "first.json", {**LEAST, "region": "GB"})
    write(tmp_path / "sub" / "second.json", {"extends": "first.json", "predicates": ["due"]})
    mine = extended(tmp_path, extends="sub/second.json", predicates=["size"])
    assert ([one.name for one in mine.predicates], mine.region) == (["likes", "due", "size"], "GB")


@pytest.mark.parametrize(
    ("other", "fault"),
    [
        ({"extends": "./o.json"}, r"other\.json:\d+: .*in a circle"),
        ({"extends": "other.json"}, r"other\.json:\d+: .*in a circle"),
        ({"extends": "bilt-in"}, r'other\.json:\d+: "extends" is "built-in" or a path, and there is no file'),
        ({**LEAST, "region": "Narnia"}, r"other\.json:\d+: unknown region"),
    ],
)
def test_a_fault_behind_extends_names_its_own_file(tmp_path, other, fault):
    write(tmp_path / "other.json", other)
    with pytest.raises(InputError, match=fault):
        extended(tmp_path, extends="other.json")


def test_the_default_is_the_variable_and_a_dict_reads_like_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("AATOOLKIT_FTEST_ONTOLOGY", str(write(tmp_path / "o.json", LEAST)))
    prompts = [load_ontology(given).system_prompt for given in (None, LEAST, "built-in")]
    assert prompts[0] == prompts[1] == "Extract." != prompts[2]
    with pytest.raises(InputError, match='<dict>:1: unknown key "regoin"'):
        load_ontology({**LEAST, "regoin": "GB"})

import json

from tests.support import ROOT, birthday, conversation, ftest, write


def verdicts(*args):
    done = ftest("audit", "-json", *args)
    return done.returncode, {trial["damage"]: trial["verdict"] for trial in json.loads(done.stdout)["trials"]}


def test_a_narrow_gate_lets_the_other_kinds_through(tmp_path):
    path = write(tmp_path / "a.json", conversation("a", ["May 9."], birthday("my aunt", "05-09")))
    assert verdicts("-min", "statements=0.9", path) == (
        1,
        {
            "facts on the wrong person": "caught",
            "a dropped fact": "caught",
            "a shifted date": "caught",
            "a change is not taken in": "cannot test",
            "an invented name": "gets through",
            "everything immediate": "cannot test",
            "nothing asked": "gets through",
            "asked late": "cannot test",
            "asked after the answer": "cannot test",
        },
    )
    assert verdicts("-min-accuracy", 0.9, path)[0] == 0


def test_a_damage_is_noticed_by_any_count(tmp_path):
    gold = birthday("my aunt", "05-09")
    gold["followups"].append({"gap": "e1.birthday", "priority": "banked"})
    path = write(tmp_path / "a.json", conversation("a", ["My aunt has a birthday.", "It is May 9."], gold))
    _, outcomes = verdicts("-min-accuracy", 1, path)
    assert (outcomes["asked late"], outcomes["asked after the answer"]) == ("caught", "gets through")
    assert verdicts("-max", "known=0", path)[1]["asked after the answer"] == "caught"


def test_the_suite_can_test_every_kind_of_damage_to_one_conversation():
    for part in ("tuning", "test"):
        status, outcomes = verdicts("-min-accuracy", 0.95, ROOT / "fixtures" / "suite" / f"{part}.jsonl")
        assert outcomes.pop("a change is not taken in") == "cannot test"
        assert (status, set(outcomes.values())) == (0, {"caught"})


def test_check_warns_of_a_person_where_a_time_belongs(tmp_path):
    gold = birthday("my aunt", "05-09")
    gold["statements"].append({"subject": "user", "predicate": "pickup_by", "object": "e1"})
    done = ftest("check", write(tmp_path / "a.json", conversation("a", ["My aunt fetches me."], gold)))
    assert "pickup_by takes a time, so no model will give it an object" in done.stderr


def test_check_warns_of_gold_that_no_right_answer_would_match(tmp_path):
    gold = birthday("my aunt", "early May")
    gold["statements"].append({"subject": "e1", "predicate": "birthday", "value": "05-09"})
    done = ftest("check", write(tmp_path / "a.json", conversation("a", ["May."], gold)))
    assert done.returncode == 0
    assert "'early May' does not read as a month_day" in done.stderr
    assert "gold fails against itself" in done.stderr


def test_init_never_overwrites(tmp_path):
    ftest("init", tmp_path)
    mine = write(tmp_path / "02-choir.json", "// mine")
    ftest("init", "-suite", tmp_path)
    assert mine.read_text() == "// mine"
    assert (
        ftest("check", "-ontology", tmp_path / "ontology" / "family.json", tmp_path / "suite").returncode == 0
    )


def test_check_warns_of_gold_that_the_schema_cannot_hold(tmp_path):
    figs = {"subject": "user", "predicate": "likes", "value": "figs"}
    ontology = {"predicates": ["likes"], "entity_types": ["Person"], "system_prompt": "Give a `recurrence`."}
    ontology["examples"] = [{"text": "Figs.", "result": {"statements": [figs]}}]
    gold = {"statements": [{**figs, "valid_from": "2026-05-01", "recurrence": "FREQ=DAILY"}]}
    files = (
        write(tmp_path / "o.json", ontology),
        write(tmp_path / "a.json", conversation("a", ["Figs."], gold)),
    )
    [warning] = ftest("check", "-ontology", *files).stderr.splitlines()
    assert "a.json, needs `valid_from`" in warning

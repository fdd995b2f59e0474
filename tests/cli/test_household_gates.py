"""The gates, `audit`, `-gold` and the reports, on a household."""

import json

import networkx
import pytest

from ftest.adapters.files.saved_runs import load_runs
from tests.support import ftest, write

SISTER = {"handle": "e1", "type": "Person", "mention": "my sister", "name": "Bea"}
BOSS = {"handle": "e1", "type": "Person", "mention": "my boss", "name": "Carla"}
LARCH = {"subject": "e1", "predicate": "employer", "value": "Larch Print"}
QUILLON = {**LARCH, "value": "Quillon", "source_span": "at Quillon now"}
TEA = {"subject": "e1", "predicate": "likes", "value": "tea"}

TALKS = (
    ("My sister Bea works at Larch Print.", {"entities": [SISTER], "statements": [LARCH]}),
    ("My boss Carla likes tea.", {"entities": [BOSS], "statements": [TEA]}),
    (
        "My sister is at Quillon now.",
        {"entities": [{**SISTER, "name": None}], "statements": [QUILLON], "forbidden": [LARCH]},
    ),
)
REMEMBERED = {
    "entities": [SISTER, {**BOSS, "handle": "e2"}],
    "statements": [QUILLON, {**TEA, "subject": "e2"}],
    "forbidden": [LARCH],
}


def household(folder, *keys):
    """With those keys of gold. Its recorded answers never withdraw the old employer."""
    fixtures = []
    for month, (text, gold) in enumerate(TALKS, start=1):
        recorded = {"entities": gold["entities"], "statements": gold["statements"]}
        recorded = json.loads(json.dumps(recorded).replace("e1", "boss" if month == 2 else "bea"))
        turns = [{"speaker": "user", "text": text, "recorded": recorded}]
        fixtures.append({"name": f"m{month}", "household": "h", "today": f"2026-0{month}-10", "turns": turns})
        if "gold" in keys:
            fixtures[-1]["gold"] = gold
    if "remembered" in keys:
        fixtures[-1]["remembered"] = REMEMBERED
    return write(folder / "home.jsonl", fixtures)


KEYS = pytest.mark.parametrize("keys", [["gold"], ["remembered"], ["gold", "remembered"]], ids="+".join)


@KEYS
def test_a_stale_fact_fails_the_gate_and_says_where_it_came_from(tmp_path, keys):
    saved, junit = tmp_path / "run.json", tmp_path / "junit.xml"
    done = ftest(
        "run", "-replay", "-max", "forbidden=0", "-o", saved, "-junit", junit, household(tmp_path, *keys)
    )
    assert done.returncode == 1
    assert "gate FAILED: forbidden is 1," in done.stdout
    for text in (done.stdout, junit.read_text()):
        assert "[said in m1, turn 1; changed in m3, turn 1]" in text
    last = load_runs(saved)[0].fixtures[-1]
    [stale] = (mark for mark in last.marks if mark.outcome == "forbidden")
    assert last.memory_of(stale).facts[stale.fact_index].statement.value == "Larch Print"
    assert ("\nremembered " in done.stdout) == ("remembered" in keys)


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ("-min remembered=1", 0),
        ("-min employer=1", 0),
        ("-max extra=0", 1),
        ("-min precision=1", 1),
        ("-min statements=1", 2),
    ],
)
def test_remembered_alone_can_be_gated(tmp_path, gate, status):
    assert ftest("run", "-replay", *gate.split(), household(tmp_path, "remembered")).returncode == status


@KEYS
def test_gold_itself_is_perfect(tmp_path, keys):
    path = household(tmp_path, *keys)
    assert not ftest("check", path).stderr
    assert "the gold itself fails" not in ftest("audit", "-min", "perfect=1", path).stderr
    people = [
        line for line in ftest("cypher", "-gold", path).stdout.splitlines() if "MERGE (n:`Person`" in line
    ]
    assert [sum(name in line for line in people) for name in ("Bea", "Carla", "sister")] == [1, 1, 1]


@KEYS
@pytest.mark.parametrize(
    ("gate", "verdict"), [("-min-accuracy 1", "gets through"), ("-max forbidden=0", "caught")]
)
def test_audit_tries_a_change_that_is_not_taken_in(tmp_path, keys, gate, verdict):
    trials = json.loads(ftest("audit", "-json", *gate.split(), household(tmp_path, *keys)).stdout)["trials"]
    assert {trial["damage"]: trial["verdict"] for trial in trials}["a change is not taken in"] == verdict


def talk(month, turns, **gold):
    spoken = [{"speaker": "user", "name": name, "text": text} for name, text in turns]
    return {"name": f"m{month}", "household": "h", "today": f"2026-0{month}-10", "turns": spoken, **gold}


def person(handle, mention, name=None):
    return {"handle": handle, "type": "Person", "mention": mention, "name": name}


def likes(subject, thing):
    return {"subject": subject, "predicate": "likes", "value": thing}


SAM = person("sam", "my husband", "Sam")
OPENING = talk(
    1,
    [("Dana", "My husband is Sam, and my son's coach is Dom.")],
    gold={"entities": [SAM, person("dom", "my son's coach", "Dom")]},
)
BOTH_LIKE = {"entities": [SAM], "statements": [likes("user", "figs"), likes("sam", "tea")]}


@pytest.mark.parametrize(
    ("later", "liked"),
    [
        (talk(2, [("Sam", "I like tea, and she likes figs.")], gold=BOTH_LIKE), {"Dana figs", "Sam tea"}),
        (
            talk(2, [("Sam", "I like tea, and she likes figs.")], remembered=BOTH_LIKE),
            {"Dana figs", "Sam tea"},
        ),
        (
            talk(2, [("Dana", "He likes tea."), ("Sam", "She likes figs.")], gold=BOTH_LIKE),
            {"Dana figs", "Sam tea"},
        ),
        (talk(2, [("Sam", "I like tea.")], gold={"statements": [likes("user", "tea")]}), {"Sam tea"}),
        (
            talk(
                2,
                [("Dana", "My son's oud teacher likes tea.")],
                gold={"entities": [person("e1", "my son's oud teacher")], "statements": [likes("e1", "tea")]},
            ),
            {"my son's oud teacher tea"},
        ),
    ],
)
def test_gold_goes_to_the_right_person_whoever_speaks(tmp_path, later, liked):
    path = write(tmp_path / "home.jsonl", [OPENING, later])
    graph = networkx.parse_graphml(ftest("cypher", "-gold", "-format", "graphml", path).stdout)
    facts = ((graph.nodes[start], graph.nodes[end]) for start, end in graph.edges)
    assert {f"{who.get('name', who['mention'])} {fact['value']}" for who, fact in facts} == liked
    assert "the gold itself fails" not in ftest("audit", path).stderr


def test_gold_that_does_not_say_what_it_ends_can_be_audited(tmp_path):
    first = talk(1, [("Dana", "I like figs.")], gold={"statements": [likes("user", "figs")]})
    now = {"statements": [likes("user", "tea")]}
    path = write(tmp_path / "home.jsonl", [first, talk(2, [("Dana", "Only tea.")], gold=now, remembered=now)])
    trials = json.loads(ftest("audit", "-json", "-min", "perfect=1", path).stdout)["trials"]
    assert {trial["damage"]: trial["verdict"] for trial in trials}["a dropped fact"] == "caught"

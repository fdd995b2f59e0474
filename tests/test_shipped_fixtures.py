"""The starter fixtures, the suite and the worked examples."""

import json
from collections import Counter

import pytest

from benchmarks.blind import rows
from ftest.adapters.files.fixtures import load_fixtures
from ftest.core.identity.words import quotes
from tests.core.worlds import ONTOLOGY
from tests.support import ROOT, MockModel, ftest, write

FIXTURES = ROOT / "fixtures"
STARTERS = sorted(FIXTURES.glob("0[123]-*.json"))
SUITE = load_fixtures([FIXTURES / "suite"], ONTOLOGY)
EXPENSES, INBOX = FIXTURES / "examples" / "expenses", FIXTURES / "examples" / "inbox"
HOUSEHOLD = FIXTURES / "examples" / "household"


def test_all_gold_is_sound():
    done = ftest("check", *STARTERS, FIXTURES / "suite")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_suite_is_large_and_varied_enough():
    golds = [fixture.gold for fixture in SUITE if not fixture.household]
    tags = Counter(tag for fixture in SUITE for tag in fixture.tags)
    assert len(SUITE) >= 60
    assert sum(not statement.optional for gold in golds for statement in gold.statements) >= 300
    assert sum(followup.priority == "immediate" for gold in golds for followup in gold.followups) >= 60
    assert len(tags) >= 12
    assert min(tags.values()) >= 5
    assert {fixture.by for fixture in SUITE} == {"model-labelled"}


def test_the_households_are_many_and_some_are_long_or_have_two_speakers():
    lengths = Counter(fixture.household for fixture in SUITE if fixture.household)
    ends = {fixture.household: fixture.remembered for fixture in SUITE if fixture.remembered}
    facts = {name: sum(map(gold.requires, gold.statements)) for name, gold in ends.items()}
    speakers = {(fixture.household, turn.name) for fixture in SUITE for turn in fixture.turns if turn.name}
    assert len(lengths) >= 20
    assert ends.keys() == lengths.keys()
    assert all(gold.forbidden for gold in ends.values())
    assert sum(lengths[name] >= 30 and facts[name] >= 150 for name in lengths) >= 2
    assert list(Counter(name for name, _ in speakers).values()).count(2) >= 3


@pytest.mark.parametrize("name", ["lindqvist", "ogunleye"], ids=["a second speaker", "both"])
def test_a_households_gold_passes_its_own_gate_whoever_speaks_last(name, tmp_path):
    talks = [row for row in rows(FIXTURES / "suite" / "households.jsonl") if row["household"] == name]
    done = ftest("audit", "-json", "-min", "perfect=1", write(tmp_path / "set.jsonl", talks))
    assert "caught" in {trial["verdict"] for trial in json.loads(done.stdout)["trials"]}


def test_the_prompts_examples_share_no_run_of_six_words_with_a_fixture():
    talk = " | ".join(turn.text for one in (*SUITE, *load_fixtures(STARTERS, ONTOLOGY)) for turn in one.turns)
    spoken = [example.text.split() for example in ONTOLOGY.examples]
    runs = [" ".join(words[start : start + 6]) for words in spoken for start in range(len(words) - 5)]
    assert runs
    assert [run for run in runs if quotes(talk, run)] == []


@pytest.mark.parametrize(
    ("function", "judge", "status"),
    [("extract", "table", 0), ("extract", "exact", 1), ("extract_faulty", "table", 1)],
)
def test_the_expenses_gate(function, judge, status):
    flags = (
        "-ontology",
        "ontology.json",
        "-extractor",
        f"expenses:{function}",
        "-judge",
        judge,
        "-min",
        "perfect=0.9",
    )
    assert ftest("run", *flags, "statement.jsonl", cwd=EXPENSES).returncode == status


def test_the_inbox_grades_only_what_is_labelled():
    answer = {
        "statements": [
            {"subject": "user", "predicate": p, "value": v} for p, v in (("topic", "Bug"), ("urgent", "no"))
        ]
    }
    with MockModel.answering(answer) as model:
        done = ftest(
            "run", "-json", "-ontology", INBOX / "ontology.json", INBOX / "messages.jsonl", model=model
        )
    run = json.loads(done.stdout)
    assert (run["totals"]["statements"]["found"], run["totals"]["statements"]["gold"]) == (8, 19)
    assert [fixture["graded"] for fixture in run["fixtures"]].count(False) == 1


@pytest.mark.parametrize(("dose", "hour", "found"), [("0.25 g", "3:30 pm", 8), ("250 g", "3:30 am", 6)])
def test_the_household_is_graded_by_meaning(dose, hour, found):
    first = {
        "entities": [
            {"handle": "son", "type": "Person", "mention": "my son", "name": "Theo"},
            {"handle": "drug", "type": "Medication", "mention": "amoxicillin"},
        ],
        "statements": [
            {"subject": "son", "predicate": "child_of", "object": "user"},
            {"subject": "son", "predicate": "school", "value": "Oakfield Primary"},
            {"subject": "son", "predicate": "takes", "object": "drug", "recurrence": "every day"},
            {"subject": "drug", "predicate": "dose", "value": dose},
        ],
    }
    second = {
        "entities": [
            {"handle": "dentist", "type": "Event", "mention": "the dentist"},
            {"handle": "pup", "type": "Pet", "mention": "a puppy", "name": "Biscuit"},
        ],
        "statements": [
            {"subject": "son", "predicate": "has_appointment", "object": "dentist"},
            {"subject": "dentist", "predicate": "scheduled_at", "value": f"tomorrow at {hour}"},
            {"subject": "user", "predicate": "has_pet", "object": "pup"},
            {"subject": "pup", "predicate": "species", "value": "puppy"},
        ],
    }
    answers = iter([first, second])
    with MockModel.answering(lambda _: next(answers)) as model:
        done = ftest("run", "-json", "-ontology", HOUSEHOLD / "ontology.json", HOUSEHOLD, model=model)
    assert json.loads(done.stdout)["totals"]["statements"]["found"] == found

import json

import pytest

from ftest.core.scoring.statements.judge import read_verdict
from tests.support import MockModel, conversation, ftest, write


def likes(value):
    return {"statements": [{"subject": "user", "predicate": "likes", "value": value}]}


@pytest.fixture
def talks(tmp_path):
    rows = [conversation(f"t{n}", [f"{n}"], likes("films"), [likes("movies")]) for n in range(3)]
    return write(tmp_path / "set.jsonl", rows)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ('{"same": true}', True),
        ('```json\n{"same":"false"}\n```', False),
        ("Yes.", True),
        ("no, they differ", False),
        ("No idea", None),
        ('{"same": "maybe"}', None),
        ('{"same": true} or {"same": false}', None),
        ("", None),
    ],
)
def test_verdicts(answer, verdict):
    assert read_verdict(answer) is verdict


def test_a_model_judge_is_asked_once_at_temperature_zero_and_counted_apart(talks, tmp_path):
    with MockModel.answering({"same": True}, models=("umpire",)) as judge:
        flags = (
            "-replay",
            "-json",
            "-judge-model",
            "umpire",
            "-judge-url",
            judge.url,
            "-cache",
            tmp_path / "c",
            talks,
        )
        runs = [
            json.loads(ftest("run", *flags, env={"AATOOLKIT_FTEST_JUDGE": "llm"}).stdout) for _ in range(2)
        ]
    assert [(sent["model"], sent["temperature"]) for sent in judge.requests] == [("umpire", 0)]
    assert [(run["totals"]["statements"]["found"], run["totals"]["judged"]) for run in runs] == [(3, 3)] * 2


def test_an_unreadable_verdict_is_unscored_and_passes_no_gate(talks):
    with MockModel.answering("Hmm") as judge:
        done = ftest("run", "-replay", "-json", "-judge", "llm", "-min-accuracy", 0.1, talks, model=judge)
    totals = json.loads(done.stdout)["totals"]
    assert (totals["statements"]["gold"], totals["unscored"], done.returncode) == (0, 3, 1)


def test_a_judge_that_is_down_leaves_the_fixture_ungraded(talks):
    done = ftest("run", "-replay", "-json", "-judge", "llm", talks)
    assert (done.returncode, [f["graded"] for f in json.loads(done.stdout)["fixtures"]]) == (1, [False] * 3)


def test_the_self_check_lists_what_each_judge_gets_wrong():
    table = ftest("judge").stdout
    assert "MISSED: likes: 'movies' for 'films'" in table
    assert "0 falsely equal" in table
    with MockModel.answering({"same": True}) as judge:
        assert (
            "30/60 right; 0 missed, 30 falsely equal" in ftest("judge", "-judge", "llm", model=judge).stdout
        )

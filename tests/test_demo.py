"""The scripts behind `make demo` and `make live`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import EMPTY, ROOT, MockModel, completion, environment, write


@pytest.fixture
def checkout(tmp_path):
    for folder in ("fixtures", "demo"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def script(checkout, name, *flags, model=None):
    env = environment(model, {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"})
    return subprocess.run([checkout / "demo" / name, *flags], env=env, capture_output=True, encoding="utf-8")


def test_the_demo_goes_from_words_to_the_page_in_under_80_lines(checkout):
    (checkout / "build" / "demo").mkdir(parents=True)
    write(checkout / "build" / "demo" / "family.db", "left by an earlier demo")
    done = script(checkout, "show")
    assert (done.returncode, done.stderr) == (0, "")
    assert len(done.stdout.splitlines()) < 80
    rest = done.stdout
    for part in (
        "user: Birthdays, mostly.",
        "the user's older kid: birthday 22 September; prefers pronoun they; has activity soccer",
        "What's Erin's mother's name?",
        "MERGE (n:`Activity`",
        'predicate: "starts_at", value: "19:30"',
        "MERGE (a)-[:SUBJECT_OF]->(b);",
        "model: Claude, answering blind",
        "12/13",
        "gate passed",
        "wrong person (extracted Erin for the speaker)",
        "gate FAILED: statements is 30.8%",
    ):
        _, found, rest = rest.partition(part)
        assert found, part
    assert "SmolLM3-3B" in (checkout / rest.split()[-1]).read_text("utf-8")


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (lambda _turn: (200, completion(EMPTY)), None),
        (lambda turn: (200, completion("and and and" if "Erin" in turn else EMPTY)), None),
        (lambda _turn: (200, completion("and and and")), "every turn failed"),
        (lambda turn: (401, {}) if "Erin" in turn else (200, completion(EMPTY)), "did not finish"),
    ],
    ids=["no turn fails", "one fails", "all fail", "an outage"],
)
def test_live_accepts_only_a_finished_run_with_an_answer(checkout, reply, complaint):
    with MockModel(lambda request: reply(request["messages"][-1]["content"])) as model:
        done = script(checkout, "live", "-jobs", "1", model=model)
    assert done.returncode == (1 if complaint else 0), done.stderr
    assert complaint is None or complaint in done.stderr


@pytest.mark.parametrize("status", [1, 139])
def test_live_does_not_accept_a_crash_for_the_sake_of_an_earlier_run(checkout, status):
    write(checkout / "crash.py", f"import os\n\ndef extract(context):\n    os._exit({status})\n")
    earlier = {"fixtures": [{"graded": True, "failures": [{"turn": 2}], "turns": [{"result": EMPTY}]}]}
    (checkout / "build").mkdir()
    write(checkout / "build" / "live.json", earlier)
    assert script(checkout, "live", "-extractor", "crash.py:extract").returncode == status

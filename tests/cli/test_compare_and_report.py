import json

import pexpect
import pytest

from ftest.core.results.run_json import runs_json
from tests.made_runs import slipping
from tests.support import COMMAND, MockModel, birthday, conversation, environment, ftest, write


@pytest.fixture
def folder(tmp_path):
    good, bad = slipping(30, 0, model="first"), slipping(30, 15, model="second")
    for name, runs in {"good": [good], "bad": [bad], "both": [good, bad]}.items():
        write(tmp_path / f"{name}.json", runs_json(runs))
    return tmp_path


def test_compare_names_the_files_and_does_not_gate(folder):
    done = ftest("compare", "good.json", "bad.json", cwd=folder)
    assert done.returncode == 0
    assert "A: first (good.json)\nB: second (bad.json)" in done.stdout
    assert "B is worse" in done.stdout


def test_one_file_that_holds_two_runs_compares_like_two_files(folder):
    one, two = (
        json.loads(ftest("compare", "-json", *files, cwd=folder).stdout)
        for files in (["both.json"], ["good.json", "bad.json"])
    )
    change = one["questions"]["statements"]
    assert one == two
    assert (change["difference"], change["p"], change["verdict"]) == (-0.5, 2**-14, "worse")
    assert (len(one["lost"]), one["lost"][0]["mark"]["why"], one["b"]["model"]) == (15, "absent", "second")


def test_two_models_of_one_run_are_compared_from_its_file(tmp_path):
    gold = birthday("my uncle", "02-17")
    talks = write(tmp_path / "set.jsonl", [conversation(f"t{n}", [f"Talk {n}."], gold) for n in range(8)])
    days = {"weak": "03-01", "strong": "02-17"}
    with MockModel.answering(lambda asked: birthday("my uncle", days[asked["model"]]), models=days) as model:
        done = ftest(
            "run", "-model", "weak", "-model", "strong", "-o", tmp_path / "r.json", talks, model=model
        )
    verdict = next(line for line in done.stdout.split("\n") if "B is better" in line)
    assert verdict in ftest("compare", tmp_path / "r.json").stdout


def test_several_models_are_ranked_alike_by_run_and_from_its_file(tmp_path):
    gold = birthday("my uncle", "02-17")
    talks = write(tmp_path / "set.jsonl", [conversation(f"t{n}", [f"Talk {n}."], gold) for n in range(8)])
    days = {"weak": "03-01", "strong": "02-17", "poor": "04-01"}
    models = [word for name in days for word in ("-model", name)]
    with MockModel.answering(lambda asked: birthday("my uncle", days[asked["model"]]), models=days) as model:
        done = ftest("run", *models, "-o", tmp_path / "r.json", talks, model=model)
    ranking = done.stdout.partition("--- ranking ---")[2]
    assert ("1. B: strong" in ranking, ranking.count("worse than B")) == (True, 2)
    assert ftest("compare", tmp_path / "r.json").stdout.endswith(ranking)


def test_runs_of_several_files_are_ranked_in_json(folder):
    ranked = json.loads(ftest("compare", "-json", "bad.json", "both.json", cwd=folder).stdout)
    assert (ranked["ranked_on"], ranked["comparisons"], ranked["conversations"]) == (["statements"], 3, 30)
    places = [
        (one["rank"], one["run"]["letter"], one["run"]["file"], one["rate"]) for one in ranked["ranking"]
    ]
    assert places == [(1, "B", "both.json", 1), (2, "A", "bad.json", 0.5), (2, "C", "both.json", 0.5)]
    found = ranked["ranking"][1]["found"]
    assert (found["difference"], found["p"], found["verdict"]) == (-0.5, 3 * 2**-14, "worse")


def test_runs_on_edited_gold_are_both_graded_on_the_newer(tmp_path):
    for day in ("02-17", "02-18"):
        talk = conversation("a", ["Hello."], birthday("my uncle", day), [birthday("my uncle", "02-17")])
        ftest("run", "-replay", "-o", f"{day}.json", write(tmp_path / "a.json", talk), cwd=tmp_path)
    for order in (("02-17.json", "02-18.json"), ("02-18.json", "02-17.json")):
        compared = json.loads(ftest("compare", "-json", *order, cwd=tmp_path).stdout)
        assert (compared["questions"]["statements"]["a"], compared["questions"]["statements"]["b"]) == (0, 0)
        assert "since the gold differs" in compared["a"]["warnings"][0]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["compare", "good.json"], "takes two runs or more, but was given 1"),
        (["compare", "good.json", "absent.json"], "absent.json: no such file"),
        (["report", "good.json", "-o", "bad.json"], "bad.json: exists, and is not an earlier page"),
        (["report", "good.json", "-o", "."], "folder"),
    ],
)
def test_unusable_arguments_are_refused_and_nothing_is_lost(folder, args, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = ftest(*args, cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_report_gives_the_same_page_to_a_file_a_pipe_and_a_terminal(folder):
    piped = ftest("report", "both.json", cwd=folder).stdout
    ftest("report", "both.json", "-html", "named.html", cwd=folder)
    terminal = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "report", "both.json"], cwd=folder, env=environment())
    assert terminal.read().strip() == b"wrote both.html"
    terminal.close()
    assert piped.startswith("<!doctype html>")
    assert piped == (folder / "named.html").read_text() == (folder / "both.html").read_text()

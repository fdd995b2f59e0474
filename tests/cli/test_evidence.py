"""A saved run keeps what was sent and answered, and can be graded again without a model."""

import json
import shutil
import time

import pytest

from ftest.adapters.files.saved_runs import load_runs
from ftest.core.results.run import PromptReader
from tests.support import EMPTY, ROOT, MockModel, birthday, completion, conversation, ftest, write

SAID = "My aunt was born on the ninth of May."
AUNT, WRONG = birthday("my aunt", "05-09"), birthday("my aunt", "05-10")


def report(*args, **options):
    return json.loads(ftest("run", "-json", *args, **options).stdout)


def talks(size, gold=AUNT):
    return [
        conversation(f"talk-{n}", [f"{n}. {SAID}", "Same\nagain.", "Same\nagain."], gold) for n in range(size)
    ]


def sent(run):
    """Every request, rebuilt from the saved run alone."""
    reader = PromptReader()
    for fixture in run.fixtures:
        for turn, prompt in zip(fixture.turns, reader.read(fixture), strict=True):
            messages = [*run.request["messages"], {"role": "user", "content": prompt}]
            whole = {**run.request, **(turn.changed or {}), "messages": messages}
            yield {key: value for key, value in whole.items() if value is not None}


@pytest.mark.parametrize("flags", [(), ("-together",), ("-repeat", 2, "-seed", 7)], ids=str)
def test_every_request_can_be_shown_exactly_also_after_grading_again(tmp_path, flags):
    def reply(request):
        refused = (400, {"error": "unknown field reasoning_effort"})
        return refused if "reasoning_effort" in request else (200, completion(AUNT))

    path, first, second = write(tmp_path / "set.jsonl", talks(2)), tmp_path / "1.json", tmp_path / "2.json"
    with MockModel(reply) as model:
        ftest("run", "-jobs", 1, *flags, "-o", first, path, model=model)
    ftest("run", "-from", first, "-o", second, path)
    answered = sorted(
        json.dumps(one, sort_keys=True) for one in model.requests if "reasoning_effort" not in one
    )
    for saved in (first, second):
        assert sorted(json.dumps(one, sort_keys=True) for one in sent(*load_runs(saved))) == answered


def test_the_file_grows_in_step_with_the_turns(tmp_path):
    def size(turns):
        talk = conversation("a", [f"Turn {n}: {'and so on ' * 20}" for n in range(turns)])
        return len(json.dumps(report(write(tmp_path / "a.json", talk), model=model)["fixtures"]))

    with MockModel.answering(EMPTY) as model:
        assert size(100) < 11 * size(10)


def test_settings_reasoning_and_times_are_kept_and_no_key_is(tmp_path):
    key = "sk-Zq81mW4c0Lr7"

    def reply(request):
        time.sleep(0.4 * request["messages"][-1]["content"].endswith(SAID))
        body = completion(f"{key} {json.dumps(AUNT)}")
        body["choices"][0]["message"]["reasoning_content"] = "She is an aunt."
        body["usage"]["completion_tokens_details"] = {"reasoning_tokens": 9}
        return 200, body

    path = write(tmp_path / "set.jsonl", talks(1))
    with MockModel(reply) as model:
        args = ("-temperature", 0.7, "-cache", tmp_path / "cache", path)
        live, cached = (report(*args, model=model, env={"AATOOLKIT_FTEST_API_KEY": key}) for _ in range(2))
        shown = ftest("run", "-verbose", *args, model=model).stdout
    turn, latency = live["fixtures"][0]["turns"][0], live["totals"]["latency"]
    assert (live["settings"]["temperature"], live["settings"]["url"]) == (0.7, model.url)
    assert (turn["reasoning"], turn["usage"]["reasoning_tokens"]) == ("She is an aunt.", 9)
    assert latency["max"] == latency["p95"] == turn["seconds"] >= 0.4 > latency["median"]
    assert cached["totals"]["latency"] == latency
    assert key not in json.dumps(live)
    for text in ("temperature: 0.7", "--- sent ---", f"| 0. {SAID}", "| She is an aunt.", "p95 turn"):
        assert text in shown


def test_from_grades_on_mended_gold_wherever_the_fixtures_now_stand(tmp_path):
    path, saved = write(tmp_path / "set.jsonl", talks(3, WRONG)), tmp_path / "run.json"
    with MockModel.answering(lambda r: "No." if "0. My" in r["messages"][-1]["content"] else AUNT) as model:
        ftest("run", "-o", saved, path, model=model)
    write(path, [{**talk, "name": "renamed"} for talk in reversed(talks(3))])
    again = report("-from", saved, path)
    assert [one["statements"]["found"] for one in again["fixtures"]] == [1, 1, 0]
    assert [len(one["failures"]) for one in again["fixtures"]] == [0, 0, 3]


def test_from_names_a_fixture_that_it_has_no_answer_for_and_passes_no_gate(tmp_path):
    path, saved = write(tmp_path / "set.jsonl", talks(2)), tmp_path / "run.json"
    with MockModel.answering(AUNT) as model:
        ftest("run", "-o", saved, path, model=model)
    done = ftest("run", "-from", saved, "-min", "statements=0", write(path, talks(3)))
    assert (done.returncode, "graded: 2 of 3" in done.stdout, "gate FAILED" in done.stdout) == (1, True, True)
    assert "talk-2 (" in done.stderr
    assert ftest("run", "-from", saved, write(path, talks(3)[2:])).returncode == 2


def test_from_does_not_replace_its_run_with_a_part_of_it(tmp_path):
    path, saved = write(tmp_path / "set.jsonl", talks(2)), tmp_path / "run.json"
    with MockModel.answering(AUNT) as model:
        ftest("run", "-o", saved, path, model=model)
    ftest("run", "-from", saved, "-o", saved, "-name", "talk-1", path)
    assert [len(load_runs(tmp_path / name)[0].fixtures) for name in ("run.json", "run-copy.json")] == [2, 1]


def test_a_custom_ontology_is_kept_in_the_run(tmp_path):
    ontology = {"predicates": ["hue"], "entity_types": ["Thing"], "system_prompt": "Name the hue."}
    answer = {"statements": [{"subject": "user", "predicate": "hue", "value": "red"}]}
    path = write(tmp_path / "a.json", conversation("a", ["Red."], answer, [answer]))
    assert "-ontology" in ftest("run", "-replay", path).stderr
    env = {"AATOOLKIT_FTEST_ONTOLOGY": str(write(tmp_path / "hues.json", ontology))}
    ftest("run", "-replay", "-o", tmp_path / "run.json", path, env=env)
    (tmp_path / "hues.json").unlink()
    assert report("-from", tmp_path / "run.json", path)["totals"]["statements"]["found"] == 1


@pytest.mark.parametrize("name", ["format-1-two-models.json", "format-1-together.json"])
def test_a_run_of_the_first_release_is_graded_again_and_compared(tmp_path, name):
    old = load_runs(shutil.copy(ROOT / "tests" / "samples" / name, tmp_path / "old.json"))[0]
    write(
        tmp_path / "old.json",
        (lambda data: data.get("runs", [data])[0])(json.loads((tmp_path / "old.json").read_text())),
    )
    rows = [
        {"name": one["name"], "today": one["today"], "gold": one["gold"],
         "turns": [{"speaker": turn["speaker"], "text": turn["text"]} for turn in one["turns"]]}
        for one in json.loads((tmp_path / "old.json").read_text())["fixtures"] if one["repeat"] == 1
    ]  # fmt: skip
    write(tmp_path / "set.jsonl", rows)
    done = ftest(
        "run", "-from", "old.json", "-baseline", "old.json", "-o", "new.json", "set.jsonl", cwd=tmp_path
    )
    assert "since the scoring rules differ" in done.stderr
    assert "gate FAILED" not in done.stdout
    (new,) = load_runs(tmp_path / "new.json")
    assert [one.turns for one in new.fixtures] == [one.turns for one in old.fixtures]
    compared = json.loads(ftest("compare", "-json", "old.json", "new.json", cwd=tmp_path).stdout)
    assert (compared["gained"], compared["lost"], compared["left_out"]) == ([], [], [])


def test_runs_are_labelled_by_the_setting_that_differs(tmp_path):
    path = write(tmp_path / "set.jsonl", talks(1))
    with MockModel.answering(AUNT) as model:
        for name, temperature in (("a.json", 0), ("b.json", 0.7)):
            ftest("run", "-temperature", temperature, "-o", name, path, model=model, cwd=tmp_path)
    legend = "A: mock (a.json, temperature 0)\nB: mock (b.json, temperature 0.7)\n"
    assert legend in ftest("compare", "a.json", "b.json", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "answer",
    [
        {**AUNT, "statements": [*AUNT["statements"], {"subject": "e1", "predicate": "birthday"}]},
        {**AUNT, "followups": [{"gap": "e1.name", "priority": "soon"}]},
        {"statements": [{"subject": "e1"}, {"value": "05-09"}]},
    ],
)
def test_an_answer_scores_the_same_from_every_source(tmp_path, answer):
    path = write(tmp_path / "a.json", conversation("a", [SAID], AUNT, [answer]))
    extractor = write(tmp_path / "mine.py", f"def extract(context):\n    return {answer!r}\n")
    with MockModel.answering(answer) as model:
        live = report("-o", tmp_path / "run.json", path, model=model)["fixtures"][0]
    for flags in (("-replay",), ("-from", tmp_path / "run.json"), ("-extractor", f"{extractor}:extract")):
        other = report(*flags, path)["fixtures"][0]
        assert [other[key] for key in ("marks", "facts", "failures")] == [
            live[key] for key in ("marks", "facts", "failures")
        ]


def test_one_fixture_is_selected_by_name_or_line(tmp_path):
    path = write(tmp_path / "set.jsonl", talks(3))
    with MockModel.answering(AUNT) as model:
        for args in (("-name", "talk-1", path), (f"{path}:2", f"{path}:2")):
            assert [one["name"] for one in report(*args, model=model)["fixtures"]] == ["talk-1"]
    assert "no fixture on that line" in ftest("check", f"{path}:9").stderr


def test_the_summary_ranks_misses_by_reason(tmp_path):
    rows = [
        conversation(str(n), [SAID], AUNT, [answer])
        for n, answer in enumerate([WRONG, WRONG, {**AUNT, "statements": []}])
    ]
    path = write(tmp_path / "set.jsonl", rows)
    assert report("-replay", path)["totals"]["misses"] == {"wrong value": 2, "absent": 1}
    assert (
        "wrong value: birthday       2  0: birthday=05-09 (my aunt)" in ftest("run", "-replay", path).stdout
    )

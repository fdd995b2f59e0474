"""No gate passes unearned."""

import json

import pytest
from typer.core import TyperOption
from typer.main import get_command

from ftest.cli.main import application
from ftest.cli.parsing import respell
from ftest.core.errors import InputError
from tests.support import MockModel, completion, conversation, ftest, write


def likes(*things):
    return {"statements": [{"subject": "user", "predicate": "likes", "value": thing} for thing in things]}


def suite(folder, size, wrong=0):
    rows = [
        conversation(
            f"f{n}", [f"I like thing{n}"], likes(f"thing{n}"), [likes("gravel" if n < wrong else f"thing{n}")]
        )
        for n in range(size)
    ]
    return write(folder / "set.jsonl", rows)


@pytest.mark.parametrize("gate", ["statements=0.5", "likes=0.5", "precision=0.5", "accuracy=0.5"])
def test_what_a_judge_left_unscored_is_a_miss(tmp_path, gate):
    with MockModel.answering('{"sa') as judge:
        done = ftest("run", "-replay", "-judge", "llm", "-min", gate, suite(tmp_path, 10, 9), model=judge)
    assert (done.returncode, "is 10.0%, and must be" in done.stdout) == (1, True)


def test_it_is_a_miss_against_a_baseline_too(tmp_path):
    ftest("run", "-replay", "-o", tmp_path / "b.json", suite(tmp_path, 10))
    with MockModel.answering('{"sa') as judge:
        done = ftest(
            "run",
            "-replay",
            "-judge",
            "llm",
            "-baseline",
            tmp_path / "b.json",
            suite(tmp_path, 10, 9),
            model=judge,
        )
    assert (done.returncode, "statements is worse than the baseline" in done.stdout) == (1, True)


def test_no_flag_takes_an_empty_value_for_its_default():
    allowed = set()
    for command, parsed in get_command(application()).commands.items():
        options = {
            one.opts[0][1:]: one for one in parsed.params if isinstance(one, TyperOption) and not one.is_flag
        }
        for name in options:
            try:
                respell([f"-{name}", ""], options, command)
                allowed.add(name if name.endswith("extra-body") else f"{command} -{name}")
            except InputError:
                pass
    assert allowed == {"extra-body", "judge-extra-body", "record -name", "record -o"}


def test_a_failed_run_never_becomes_its_own_baseline_and_is_kept_beside_it(tmp_path):
    saved = tmp_path / "b.json"
    ftest("run", "-replay", "-o", saved, suite(tmp_path, 10))
    before = saved.read_text()
    assert ftest("run", "-replay", "-baseline", saved, "-o", saved, suite(tmp_path, 10, 10)).returncode == 1
    assert saved.read_text() == before
    assert json.loads((tmp_path / "b-copy.json").read_text())["totals"]["accuracy"] == 0
    assert ftest("run", "-replay", "-baseline", saved, "-o", saved, suite(tmp_path, 11)).returncode == 0
    assert json.loads(saved.read_text())["totals"]["graded"] == 11


@pytest.mark.parametrize(
    ("size", "args", "status", "cause"),
    [
        (8, "-name f0 set.jsonl", 0, 'holds 7 conversations that this run lacks, first "f1"'),
        (8, " ".join(f"set.jsonl:{n}" for n in range(1, 8)), 0, "holds 1 conversation that this run lacks"),
        (5, "set.jsonl", 0, "the gate could not fail"),
        (8, "-model mock -model other set.jsonl", 0, "a baseline is one run"),
        (9, "set.jsonl", 1, "a turn of this run failed"),
    ],
)
def test_only_a_real_pass_on_all_its_conversations_replaces_a_baseline(tmp_path, size, args, status, cause):
    def answer(request):
        thing = request["messages"][-1]["content"].split()[-1]
        return "No." if thing == "thing8" else likes(thing)

    saved = tmp_path / "b.json"
    ftest("run", "-replay", "-o", saved, suite(tmp_path, size))
    before = saved.read_text()
    with MockModel.answering(answer, models=("mock", "other")) as model:
        done = ftest("run", "-baseline", saved, "-o", "b.json", *args.split(), model=model, cwd=tmp_path)
    assert (done.returncode, saved.read_text(), (tmp_path / "b-copy.json").exists()) == (status, before, True)
    assert cause in done.stderr
    assert "this run is in b-copy.json" in done.stderr


def test_a_baseline_in_which_every_turn_failed_is_refused(tmp_path):
    path, saved = suite(tmp_path, 7), tmp_path / "b.json"
    with MockModel.answering("No.") as model:
        ftest("run", "-o", saved, path, model=model)
    done = ftest("run", "-replay", "-baseline", saved, path)
    assert (done.returncode, "every turn of these conversations failed" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda run: run.update(interrupted=True), "was interrupted"),
        (
            lambda run: run["fixtures"][0].update(failures=[{"turn": 1, "kind": "endpoint", "message": ""}]),
            "an outage",
        ),
        (lambda run: run.update(fixtures=[]), "holds none of these conversations"),
    ],
)
def test_a_baseline_that_is_not_whole_is_refused_before_any_call(tmp_path, change, cause):
    path = suite(tmp_path, 7)
    run = json.loads(ftest("run", "-replay", "-json", path).stdout)
    change(run)
    with MockModel.answering(likes()) as model:
        done = ftest("run", "-baseline", write(tmp_path / "b.json", run), path, model=model)
    assert (done.returncode, cause in done.stderr, model.requests) == (2, True, [])


@pytest.mark.parametrize(("size", "wrong"), [(5, 0), (10, 5)])
def test_a_baseline_that_cannot_fail_says_so(tmp_path, size, wrong):
    ftest("run", "-replay", "-o", tmp_path / "b.json", suite(tmp_path, size, wrong))
    printed = ftest("run", "-replay", "-baseline", tmp_path / "b.json", suite(tmp_path, size, size)).stdout
    assert ("gate cannot fail" in printed, "passed" in printed) == (True, False)


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        ("-min Likes=1", 0, "gate passed: likes is 100%"),
        ("-max forbidden=0", 1, "gate FAILED: forbidden is 1, and must be at most 0"),
        ("-max extra=1,invented-names=0", 0, "gate passed: extra is 1, at most 1"),
        ("-min birthday=1", 2, "nothing to grade"),
        ("-max forbiden=0", 2, "did you mean forbidden?"),
        ("-max forbidden=nan", 2, "takes a number"),
        ("-max p95=1", 2, "were not timed"),
        ("-max forbidden=0 -scoring classic", 2, "nothing to grade"),
    ],
)
def test_counts_and_predicates_are_gated(tmp_path, flags, status, said):
    gold = {**likes("tea"), "forbidden": likes("figs")["statements"]}
    path = write(
        tmp_path / "a.json", conversation("a", ["I like tea, not figs."], gold, [likes("tea", "figs")])
    )
    done = ftest("run", "-replay", *flags.split(), path)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True)


def test_latency_is_gated(tmp_path):
    with MockModel.answering(likes(), latency=0.2) as model:
        done = ftest("run", "-max", "median=0.1s,p95=60", suite(tmp_path, 1), model=model)
    assert (done.returncode, "FAILED: median" in done.stdout, "passed: p95" in done.stdout) == (1, True, True)


@pytest.mark.parametrize(
    ("own_key", "elsewhere", "expected"),
    [("", False, "Bearer model-key"), ("", True, None), ("judge-key", False, "Bearer judge-key")],
)
def test_the_models_key_goes_to_the_judge_only_at_its_own_origin(tmp_path, own_key, elsewhere, expected):
    env = {"AATOOLKIT_FTEST_API_KEY": "model-key", "AATOOLKIT_FTEST_JUDGE_API_KEY": own_key}
    with MockModel.answering({"same": False}) as model, MockModel.answering({"same": False}) as other:
        judge = other if elsewhere else model
        ftest(
            "run",
            "-replay",
            "-judge",
            "llm",
            "-judge-url",
            judge.url,
            suite(tmp_path, 1, 1),
            model=model,
            env=env,
        )
    assert [headers.get("Authorization") for headers in judge.headers] == [expected]


@pytest.mark.parametrize(
    "args",
    [
        (
            "run",
            "-replay",
            "-no-schema",
            "-judge-thinking",
            "-judge-extra-body",
            '{"top_p": 0.5}',
            "set.jsonl",
        ),
        ("judge", "-no-schema", "-thinking", "-extra-body", '{"top_p": 0.5}'),
    ],
)
def test_the_judge_has_request_settings_of_its_own(tmp_path, args):
    suite(tmp_path, 1, 1)
    with MockModel(lambda _: (200, completion({"same": False}))) as judge:
        ftest(*args, "-judge", "llm", model=judge, cwd=tmp_path)
    request = judge.requests[0]
    assert (request["top_p"], request["enable_thinking"], request["temperature"]) == (0.5, True, 0)
    assert "response_format" not in request

import json
import re
import signal
import subprocess
import threading
import time
from xml.etree import ElementTree

import pexpect
import pytest

from tests.support import (
    COMMAND,
    EMPTY,
    MockModel,
    birthday,
    completion,
    conversation,
    environment,
    ftest,
    write,
)

SAID = "My aunt was born on the ninth of May."
AUNT, WRONG = birthday("my aunt", "05-09"), birthday("my aunt", "05-10")
PERFECT = "statements: 1/1 found; immediate follow-ups: 1/1 flagged"


@pytest.fixture
def aunt(tmp_path):
    return write(tmp_path / "aunt.json", conversation("aunt", [SAID], AUNT, [WRONG], model="old"))


def suite(folder, size, wrong=0):
    rows = [
        conversation(f"talk-{n}", [f"{n}. {SAID}"], AUNT, [WRONG if n < wrong else AUNT]) for n in range(size)
    ]
    return write(folder / "set.jsonl", rows)


def last_message(request):
    return request["messages"][-1]["content"]


def test_the_report_keeps_the_go_programs_lines(aunt, tmp_path):
    bare = write(tmp_path / "bare.json", conversation("bare", [SAID]))
    with MockModel.answering(AUNT) as model:
        done = ftest("run", "-cypher", aunt, bare, model=model)
    wanted = [f"=== aunt ({aunt}) ===", f"> {SAID}", "--- AGE openCypher ---", "--- grade ---", PERFECT]
    assert [line for line in done.stdout.splitlines() if line in wanted][:5] == wanted
    assert "(no gold block — not graded)" in done.stdout
    assert (done.returncode, "ok   aunt" in done.stderr) == (0, True)


def test_a_replay_says_so_and_explains_each_miss(aunt):
    done = ftest("run", "-replay", aunt)
    assert "  MISSED: birthday=05-09  my aunt: wrong value (extracted 05-10)" in done.stdout
    assert "  EXTRA:  birthday=05-10  my aunt: wrong value (gold has 05-09)" in done.stdout
    assert "model: old (a replay" in done.stdout
    assert (done.returncode, "miss aunt" in done.stderr) == (0, True)


def test_a_turn_is_sent_with_what_came_before_and_never_with_gold(tmp_path):
    talk = conversation(
        "a", [SAID, "She likes jam."], birthday("my aunt", "12-31"), [birthday("stale", "01-01")]
    )
    talk["turns"].insert(1, {"speaker": "assistant", "text": "Go on."})
    with MockModel.answering(AUNT) as model:
        ftest("run", write(tmp_path / "a.json", {**talk, "today": "2026-03-02"}), model=model)
    first, second = model.requests
    assert last_message(second) == (
        f"Today is Monday, 2026-03-02.\nConversation so far:\nuser: {SAID}\nassistant: Go on.\n"
        "Known entities:\ne1 = my aunt (nil_placeholder)\nOpen gaps (flagged already): e1.name\n"
        "Current user turn (all above is stored already; extract only this):\nShe likes jam."
    )
    assert (first["messages"][:-1], first["response_format"]) == (
        second["messages"][:-1],
        second["response_format"],
    )
    assert not any(secret in json.dumps(model.requests) for secret in ("12-31", "stale", "$ref"))


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        (["--cypher"], True),
        (["-cypher=false"], False),
        (["--cypher=1"], True),
        (["-cypher", "-cypher=0"], False),
    ],
)
def test_switch_spellings(aunt, flags, printed):
    assert ("openCypher" in ftest("run", aunt, "-replay", *flags).stdout) == printed


def test_request_flags_reach_the_server(aunt):
    flags = (
        "--temperature=0.7",
        "-max-tokens",
        99,
        "-schema=false",
        "-seed=-3",
        "-extra-body",
        '{"top_p": 0.5}',
    )
    with MockModel.answering(AUNT) as model:
        ftest("run", aunt, *flags, model=model)
    sent = model.requests[0]
    assert (sent["temperature"], sent["max_tokens"], sent["seed"], sent["top_p"]) == (0.7, 99, -3, 0.5)
    assert "response_format" not in sent


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-ontolgy", "x"], "did you mean -ontology"),
        (["-cypher=maybe"], "true or false"),
        (["-min", "statments=1"], "did you mean statements"),
        (["-min-accuracy", "90"], "from 0 to 1"),
        (["-min-accuracy", "nan"], "from 0 to 1"),
        (["-min", "banked=0.5"], "nothing to grade"),
        (["-tag", "nope"], "no fixture has it"),
        (["-update", "-replay"], "one live run"),
        (["-extractor", "nowhere:f"], "ModuleNotFoundError"),
        (["-model", "mock", "-model", "mokc"], "does not list it"),
        (["-model", "mine/mock", "-model", "yours/mock"], "are one model"),
        (["-o", "aunt.json"], "name another file"),
        (["-junit", "aunt.json/x.xml"], "aunt.json"),
        (["-extra-body", "[]"], "JSON object"),
    ],
)
def test_unusable_arguments_are_refused_before_any_call(aunt, flags, cause):
    before = aunt.read_text()
    with MockModel.answering(AUNT) as model:
        done = ftest("run", aunt, *flags, model=model, cwd=aunt.parent)
    assert (done.returncode, model.requests, aunt.read_text()) == (2, [], before)
    assert cause in done.stderr


def test_an_outage_is_told_once_and_is_no_grade(tmp_path):
    saved = tmp_path / "run.json"
    path = suite(tmp_path, 8)
    ftest("run", "-replay", "-o", saved, path)
    before = saved.read_text()
    done = ftest("run", "-o", saved, path)
    assert (done.returncode, done.stdout, saved.read_text()) == (1, "", before)
    assert sum("127.0.0.1" in line for line in done.stderr.splitlines()) == 1


def test_a_bad_reply_is_graded_and_an_endpoint_failure_is_not(tmp_path):
    def reply(request):
        number = last_message(request).splitlines()[-1][0]
        return {"0": (200, completion("No.")), "1": (400, {"error": "too long"})}.get(
            number, (200, completion(AUNT))
        )

    with MockModel(reply) as model:
        done = ftest("run", "-json", "-min-accuracy", 0.1, suite(tmp_path, 3), model=model)
    run = json.loads(done.stdout)
    assert [fixture["graded"] for fixture in run["fixtures"]] == [True, False, True]
    assert run["totals"]["statements"]["gold"] == 2
    assert (done.returncode, "gate FAILED" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["-min-accuracy", "0.8"], 0),
        (["-min-accuracy", "81%"], 1),
        (["-min", "immediate=1", "-min", "precision=0.8"], 0),
        (["-min", "immediate=1", "-min", "perfect=0.9"], 1),
    ],
)
def test_gates(tmp_path, flags, status):
    assert ftest("run", "-replay", *flags, suite(tmp_path, 10, wrong=2)).returncode == status


def test_each_gate_may_find_its_gold_in_another_fixture(tmp_path):
    named = birthday("my uncle", "02-17", "Ivo")
    unnamed = {**AUNT, "statements": []}
    rows = [
        conversation(f"talk-{n}", ["Ivo"], gold, [gold]) for n, gold in enumerate((named, named, unnamed))
    ]
    path = write(tmp_path / "talks.jsonl", rows)
    assert ftest("run", "-replay", "-min", "statements=1,immediate=1", path).returncode == 0
    done = ftest("run", "-replay", "-min", "statements=1,banked=1,immediate=1", path)
    assert (done.returncode, re.findall(r"gate on (\w+)", done.stderr)) == (2, ["banked"])


def test_a_baseline_fails_a_drop_but_not_noise_or_a_grown_set(tmp_path):
    saved = tmp_path / "base.json"
    ftest("run", "-replay", "-o", saved, suite(tmp_path, 20))
    statuses = [
        ftest("run", "-replay", "-baseline", saved, suite(tmp_path, size, wrong)).returncode
        for size, wrong in ((20, 2), (20, 10), (21, 0), (21, 10))
    ]
    assert statuses == [0, 1, 0, 1]


def test_update_rewrites_recorded_and_keeps_the_rest(aunt):
    aunt.write_text("// mine\n" + aunt.read_text())
    with MockModel.answering(AUNT) as model:
        ftest("run", "-update", aunt, model=model)
    replayed = ftest("run", "-replay", aunt).stdout
    assert (aunt.read_text().startswith("// mine"), PERFECT in replayed, "model: mock" in replayed) == (
        True,
    ) * 3
    before = aunt.read_text()
    with MockModel.answering("No.") as model:
        assert ftest("run", "-update", aunt, model=model).returncode == 1
    assert aunt.read_text() == before


def test_models_run_one_after_the_other_and_stand_side_by_side(tmp_path):
    with MockModel.answering(
        lambda request: AUNT if request["model"] == "good" else WRONG, models=("good", "bad")
    ) as model:
        flags = (
            "-quiet",
            "-model",
            "good",
            "-model",
            "bad",
            "-cache",
            tmp_path / "cache",
            suite(tmp_path, 8),
        )
        done = ftest("run", *flags, model=model)
    assert [request["model"] for request in model.requests] == ["good"] * 8 + ["bad"] * 8
    assert "B is worse" in done.stdout
    from_cache = ftest("run", *flags, model=model)
    assert (from_cache.returncode, "B is worse" in from_cache.stdout) == (0, True)


def test_repeats_list_what_comes_and_goes(aunt):
    answers = iter([AUNT, EMPTY, AUNT])
    with MockModel.answering(lambda _: next(answers)) as model:
        done = ftest("run", "-quiet", "-repeat", 3, aunt, model=model)
    assert "aunt: birthday=05-09  my aunt: found in 2 of 3" in done.stdout


def test_together_carries_the_known_entities_and_grades_each_alone(tmp_path):
    named = birthday("my aunt", "05-09", "Ruta")
    jam = {**AUNT, "statements": [{"subject": "e1", "predicate": "likes", "value": "jam"}]}
    talks = [
        conversation("a", ["My aunt Ruta, May 9."], named),
        conversation("b", ["My aunt likes jam."], jam),
    ]
    answers = iter([named, {"statements": jam["statements"]}])
    with MockModel.answering(lambda _: next(answers)) as model:
        run = json.loads(
            ftest("run", "-together", "-json", write(tmp_path / "s.jsonl", talks), model=model).stdout
        )
    assert "e1 = Ruta, my aunt (resolved)" in last_message(model.requests[1])
    assert "May 9" not in last_message(model.requests[1])
    assert [(f["perfect"], len(f["facts"]["statements"])) for f in run["fixtures"]] == [(True, 1), (True, 1)]


def test_all_jobs_are_in_flight_at_once(tmp_path):
    everyone = threading.Barrier(256, timeout=60)
    with MockModel.answering(lambda _: (everyone.wait(), AUNT)[1]) as model:
        done = ftest("run", "-json", "-quiet", "-jobs", 256, suite(tmp_path, 256), model=model)
    assert json.loads(done.stdout)["totals"]["statements"]["found"] == 256


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_reports_what_had_finished(tmp_path, jobs):
    stalled = threading.Event()
    with MockModel.answering(lambda r: AUNT if "\n0. " in last_message(r) else stalled.wait(60)) as model:
        command = [*COMMAND, "run", "-json", "-jobs", str(jobs), suite(tmp_path, 5)]
        process = subprocess.Popen(
            command, env=environment(model), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        assert "talk-0" in process.stderr.readline()
        while len(model.requests) < 2:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        run = json.loads(process.communicate(timeout=30)[0])
        stalled.set()
    assert (process.returncode, run["interrupted"], [f["name"] for f in run["fixtures"]]) == (
        130,
        True,
        ["talk-0"],
    )


def test_a_terminal_gets_a_bar(aunt):
    with MockModel.answering(AUNT, latency=0.3) as model:
        shown = pexpect.run(
            " ".join([*COMMAND, "run", str(aunt)]),
            env=environment(model, {"TERM": "xterm"}),
            encoding="utf-8",
        )
    assert ("turns" in shown, "[1/1]" in shown, PERFECT in shown) == (True, False, True)


def test_text_stays_text_in_the_terminal_and_in_junit(tmp_path):
    nasty = "<b>&\x1b[2J\x00\n--- grade ---"
    talks = [
        conversation(nasty, [nasty], AUNT, [birthday(nasty, nasty)]),
        conversation("bare", ["Hi."], recorded=[EMPTY]),
    ]
    done = ftest("run", "-replay", "-junit", tmp_path / "j.xml", write(tmp_path / "s.jsonl", talks))
    assert "\x1b" not in done.stdout + done.stderr
    assert done.stdout.splitlines().count("--- grade ---") == 1
    cases = list(ElementTree.parse(tmp_path / "j.xml").iter("testcase"))
    assert [[outcome.tag for outcome in case] for case in cases] == [["failure"], ["skipped"]]
    assert cases[0].get("name").startswith("<b>&")


def test_an_extractor_that_raises_is_a_failed_turn(aunt):
    write(aunt.parent / "mine.py", "def find(context):\n    return 1 / 0\n")
    done = ftest("run", "-extractor", "mine:find", aunt, cwd=aunt.parent)
    assert (done.returncode, "ZeroDivisionError" in done.stderr, "0/1 found" in done.stdout) == (
        1,
        True,
        True,
    )

import json
import signal
import subprocess
import threading
from datetime import date

import pytest

from tests.cli.terminal import CTRL_C, CTRL_D, UP, Terminal
from tests.support import COMMAND, MockModel, birthday, completion, conversation, environment, ftest, write

AUNT = birthday("my aunt", "05-06")


def saved(path):
    return json.loads(path.read_text("utf-8"))


def texts(path):
    return [turn["text"] for turn in saved(path)["turns"]]


def extracted(path):
    return ["recorded" in turn for turn in saved(path)["turns"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.json"


@pytest.fixture
def model():
    with MockModel.answering(AUNT) as model:
        yield model


@pytest.fixture
def stalling():
    """A model that does not answer until it is released."""
    asked, released = threading.Event(), threading.Event()

    def answer(_):
        asked.set()
        released.wait(60)
        return AUNT

    with MockModel.answering(answer) as model:
        model.asked, model.released = asked, released
        yield model
        released.set()


def test_piped_turns_are_saved_and_stdout_holds_only_their_json(tmp_path, model):
    typed = "\ufeffA: Hello.\r\n\nOops.\n/undo\n/dne\n/help\nu: /tmp is full.\n"
    typed += "/facts\n/gaps\n/cypher\n/ask\n/DONE\nUnread."
    done = ftest("record", "-name", "talk", model=model, typed=typed, cwd=tmp_path)
    fixture = saved(tmp_path / "talk.json")
    assert [(turn["speaker"], turn["text"]) for turn in fixture["turns"]] == [
        ("assistant", "Hello."), ("user", "/tmp is full."), ("assistant", "Who is that?"),
    ]  # fmt: skip
    assert (fixture["name"], fixture["model"], fixture["turns"][1]["recorded"]) == ("talk", "mock", AUNT)
    assert abs(date.fromisoformat(fixture["today"]) - date.today()).days <= 1
    assert json.loads("[" + done.stdout.replace("}\n{", "},{") + "]") == [AUNT, AUNT]
    for shown in (
        "did you mean /done?",
        "my aunt — birthday: May 6",
        "1. Ask now: the name of my aunt",
        "MERGE",
    ):
        assert shown in done.stderr
    last = model.requests[1]["messages"][-1]["content"]
    assert ("Hello." in last, "Oops." in last, "my aunt" in last, done.returncode) == (True, False, False, 0)


def test_a_failed_turn_is_kept_and_gives_exit_1(path):
    with MockModel(lambda _: (400, {"error": {"message": "no \x1b[2J"}})) as model:
        done = ftest("record", "-o", path, model=model, typed="Keep me.\n")
    assert (done.returncode, done.stdout, texts(path)) == (1, "", ["Keep me."])
    assert "\x1b" not in done.stderr


def test_retry_extracts_a_failed_turn_and_those_after_it(path):
    answers = iter(["no JSON here", "nor here", birthday("my uncle", "01-02"), AUNT, {"statements": []}])
    with MockModel(lambda _: (200, completion(next(answers)))) as model:
        done = ftest("record", "-o", path, model=model, typed="One.\nTwo.\n/retry\n")
    assert "e1 = my aunt" in model.requests[4]["messages"][-1]["content"]
    assert (done.returncode, extracted(path), saved(path)["turns"][0]["recorded"]) == (0, [True, True], AUNT)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_turn_is_on_disk_before_the_model_answers(path, stalling, how):
    with subprocess.Popen(
        [*COMMAND, "record", "-o", path], stdin=subprocess.PIPE, env=environment(stalling)
    ) as process:
        process.stdin.write(b"Mine.\n")
        process.stdin.flush()
        assert stalling.asked.wait(60)
        process.send_signal(how)
        assert process.wait(60) == (130 if how == signal.SIGINT else -how)
    assert texts(path) == ["Mine."]


@pytest.mark.parametrize(
    ("flags", "typed", "status"),
    [
        ((), "New.\n", 2),
        (("-force",), "/help\n", 0),
        (("-force",), "New.\n/undo\n", 0),
        (("-append",), "/undo\n", 0),
    ],
)
def test_an_existing_file_survives(path, model, flags, typed, status):
    before = write(path, conversation("old", ["Old."], AUNT)).read_bytes()
    assert ftest("record", "-o", path, *flags, model=model, typed=typed).returncode == status
    assert path.read_bytes() == before


def test_force_replaces_the_file_at_the_first_turn(path, model):
    write(path, "not even JSON")
    ftest("record", "-o", path, "-force", model=model, typed="New.\n")
    assert texts(path) == ["New."]


def test_a_path_that_cannot_be_written_is_refused_at_once(tmp_path, model):
    done = ftest("record", "-o", tmp_path / "absent" / "a.json", model=model, typed="Hello.\n")
    assert (done.returncode, model.requests) == (2, [])


def test_append_goes_on_with_the_known_entities(path, model):
    old = conversation("old", ["Old."], AUNT, [birthday("my uncle", "01-02")], model="earlier")
    write(path, json.dumps(old, indent=2) + " // mine")
    ftest("record", "-append", "-o", path, model=model, typed="More.\n")
    text, comment = path.read_text().split(" //")
    old["turns"].append({"speaker": "user", "text": "More.", "recorded": AUNT})
    assert (json.loads(text), comment) == ({**old, "model": "earlier + mock"}, " mine")
    assert "e1 = my uncle" in model.requests[0]["messages"][-1]["content"]


def test_append_to_a_set_goes_on_with_the_fixture_of_that_name_or_adds_one(tmp_path, model):
    path = write(tmp_path / "set.jsonl", json.dumps(conversation("a", ["One."])))
    for name in "ba":
        ftest("record", "-append", "-name", name, "-o", path, model=model, typed="Two.\n")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(row["name"], len(row["turns"])) for row in rows] == [("a", 2), ("b", 1)]


def test_at_a_terminal_with_toolbar_completion_and_history(path, model):
    with Terminal("record", "-o", path, model=model) as terminal:
        terminal.enter("Born on May 6.")
        terminal.see('"05-06"')
        terminal.see("mock · 1 turn · 1 open question")
        terminal.press("Never mind" + CTRL_C)
        terminal.answer("/as")
        terminal.see("add the best open question")
        terminal.press("\t\r")
        terminal.see("a: Who is that?")
        terminal.see("2 turns")
        terminal.press(UP + UP + "\r")
        terminal.see('"05-06"')
        terminal.answer(CTRL_D)
        assert terminal.exit_status() == 0
    assert texts(path) == ["Born on May 6.", "Who is that?", "Born on May 6."]


def test_ctrl_c_cancels_the_call_and_loses_no_pasted_line(path, stalling):
    with Terminal("record", "-o", path, model=stalling) as terminal:
        terminal.paste("One.\ra: And?\rTwo.")
        terminal.see("waiting · Ctrl-C cancels")
        assert stalling.asked.wait(60)
        terminal.press(CTRL_C)
        terminal.see("2 to /retry")
        assert (texts(path), extracted(path)) == (["One.", "And?", "Two."], [False] * 3)
        stalling.released.set()
        terminal.press("/retry\r")
        terminal.see("> Two.")
        terminal.enter("/done")
        assert terminal.exit_status() == 0
    assert extracted(path) == [True, False, True]


def test_a_terminal_counts_the_tokens_and_shows_a_warning_whole(path):
    chunk = {"choices": [{"delta": {"content": json.dumps(AUNT)}, "finish_reason": "stop"}]}
    stream = 200, f"data: {json.dumps(chunk)}\n\n", {"Content-Type": "text/event-stream"}
    with (
        MockModel(lambda _: stream) as model,
        Terminal("record", "-thinking", "-o", path, model=model) as terminal,
    ):
        terminal.enter("Born on May 6.")
        terminal.see(
            "warning: -thinking: on some servers a schema leaves a model no room to think; add -no-schema"
        )
        terminal.see("s · writing, 1 tokens · Ctrl-C cancels · mock")
        terminal.see('"05-06"')
        terminal.answer(CTRL_D)
        assert terminal.exit_status() == 0


def test_gold_from_the_repl(path, model):
    with Terminal("record", "-o", path, model=model) as terminal:
        terminal.enter("Born on May 6.")
        terminal.enter("/gold")
        for _ in range(4):
            terminal.enter()
        terminal.see("saved to")
        terminal.enter("/quit")
        assert terminal.exit_status() == 0
    assert saved(path)["gold"] == {**AUNT, "followups": [{**AUNT["followups"][0], "turn": 1}]}


def test_undo_after_gold_takes_the_turns_gold_along(path):
    answers = iter([AUNT, {"statements": [{"subject": "user", "predicate": "likes", "value": "figs"}]}])
    with (
        MockModel.answering(lambda _: next(answers)) as model,
        Terminal("record", "-o", path, model=model) as terminal,
    ):
        for line in ("My aunt was born on May 6.", "I like figs.", "/gold"):
            terminal.enter(line)
        terminal.answer("t")
        terminal.answer("t")
        terminal.see("gold has 2 facts")
        terminal.enter("/undo")
        terminal.see("and the gold that was drafted from it")
        terminal.enter("/quit")
        assert terminal.exit_status() == 0
    assert saved(path)["labelling"] == {"drafted_by": ["mock"], "reviewed_to": 1}
    assert ftest("run", "-replay", "-min", "perfect=1", path).returncode == 0

import json

import pytest

from tests.cli.terminal import CTRL_C, Terminal
from tests.support import birthday, conversation, ftest, write


def mine(**values):
    return {
        "statements": [{"subject": "user", "predicate": key, "value": text} for key, text in values.items()]
    }


NURSES = [
    conversation("night", ["I'm a night nurse."], mine(role="nurse"), [mine(role="night nurse")]),
    conversation(
        "boss", ["I'm a nurse, not a nurse manager."], mine(role="nurse"), [mine(role="nurse manager")]
    ),
    conversation("again", ["Me? A night nurse."], mine(role="nurse"), [mine(role="night nurse")]),
]


@pytest.fixture
def saved(tmp_path):
    def saved(rows, *flags):
        path = write(tmp_path / "set.jsonl", "".join(f"{json.dumps(row)} // mine\n" for row in rows))
        ftest("run", "-replay", "-o", "run.json", *flags, "set.jsonl", cwd=tmp_path)
        return tmp_path / "run.json", path

    return saved


def rows(path):
    return [json.loads(line.removesuffix(" // mine")) for line in path.read_text().splitlines()]


def rulings(path):
    statements = (row["gold"]["statements"][0] for row in rows(path))
    return [(one.get("also"), one.get("unlike")) for one in statements]


def test_at_a_terminal_each_distinct_question_is_asked_once_and_for_good(saved):
    run, path = saved(NURSES, "-repeat", 2)
    before = path.read_text()
    with Terminal("review", run, run) as terminal:
        terminal.see("> I'm a night nurse.")
        terminal.answer("n")
        terminal.answer("u")
        terminal.see("undone")
        assert path.read_text() == before
        terminal.answer("y")
        terminal.see("> I'm a nurse, not")
        terminal.answer("n")
        terminal.answer("\r")
        terminal.see("4/6 found (66.7%), 2 extra, 0 near; it was 0/6 found")
        assert terminal.exit_status() == 0
    assert rulings(path) == [(["night nurse"], None), (None, ["nurse manager"]), (["night nurse"], None)]
    assert path.read_text().count("// mine") == 3
    assert "no near miss" in ftest("review", run).stderr


def test_ctrl_c_keeps_what_was_settled(saved):
    run, path = saved(NURSES[:2])
    with Terminal("review", run) as terminal:
        terminal.answer("y")
        terminal.answer(CTRL_C)
        assert terminal.exit_status() == 130
    assert rulings(path) == [(["night nurse"], None), (None, None)]


def test_gold_can_be_fixed_and_a_question_skipped(saved):
    run, path = saved(NURSES[:2])
    done = ftest("review", run, typed="f\nv\nnight nurse\n\n")
    assert [row["gold"]["statements"][0]["value"] for row in rows(path)] == ["night nurse", "nurse"]
    assert "statements 1/2 found (50.0%), 1 extra, 1 near" in done.stdout


def test_extras_and_other_misses_follow(saved):
    answer = birthday("my aunt", "May 6", "Ida")
    answer["statements"] += mine(likes="tea", dislikes="figs")["statements"]
    run, path = saved(
        [conversation("a", ["My aunt Ida: May 6. Tea, not figs."], mine(role="cook"), [answer])]
    )
    done = ftest("review", run, typed="e\na\no\nx\nm\nd\n\n")
    gold = rows(path)[0]["gold"]
    assert [one["name"] for one in gold["entities"]] == ["Ida"]
    assert [(one["value"], one.get("optional")) for one in gold["statements"]] == [
        ("05-06", None),
        ("tea", True),
    ]
    assert ([one["value"] for one in gold["forbidden"]], "1/1 found" in done.stdout) == (["figs"], True)


def test_a_miss_that_is_not_near_can_be_called_the_same_too(saved):
    run, path = saved(
        [conversation("a", ["Up the Villa!"], mine(likes="Villa"), [mine(likes="Aston Villa")])]
    )
    assert "1/1 found" in ftest("review", run, typed="m\ns\n\n").stdout
    assert rulings(path) == [(["Aston Villa"], None)]


def test_who_is_who_is_asked_once_for_all_that_is_said_of_them(saved):
    def about(mention):
        facts = [{"subject": "e1", "predicate": "likes", "value": value} for value in ("suya", "chess")]
        return {"entities": [{"handle": "e1", "type": "Person", "mention": mention}], "statements": facts}

    run, path = saved(
        [
            conversation(
                "a", ["My egbon likes suya and chess."], about("my elder brother"), [about("my egbon")]
            )
        ]
    )
    assert "2/2 found" in ftest("review", run, typed="y\n\n").stdout
    assert rows(path)[0]["gold"]["entities"][0]["also"] == ["my egbon"]


def test_a_flat_row_remembers_its_rulings(saved):
    flat = [
        {
            "text": row["turns"][0]["text"],
            "expect": {"role": "nurse"},
            "recorded": row["turns"][0]["recorded"],
        }
        for row in NURSES[:2]
    ]
    run, path = saved(flat)
    assert "1/2 found (50.0%), 1 extra, 0 near" in ftest("review", run, typed="y\nn\n").stdout
    assert [(row.get("also"), row.get("unlike")) for row in rows(path)] == [
        ({"nurse": ["night nurse"]}, None),
        (None, {"nurse": ["nurse manager"]}),
    ]


def test_fixtures_that_have_moved_are_named_with_a_flag(saved, tmp_path):
    run, path = saved(NURSES[:2])
    moved = write(tmp_path / "moved.jsonl", NURSES[1::-1])
    path.unlink()
    lost = ftest("review", run)
    assert (lost.returncode, "set.jsonl" in lost.stderr, "-in" in lost.stderr) == (2, True, True)
    ftest("review", run, "-in", moved, typed="y\nn\n")
    assert rulings(moved) == [(None, ["nurse manager"]), (["night nurse"], None)]


def test_an_answer_that_does_not_fit_changes_nothing(saved):
    run, path = saved(NURSES)
    before = path.read_text()
    assert (ftest("review", run, typed="maybe\ny\n").returncode, path.read_text()) == (2, before)


def test_runs_from_before_there_was_gold_are_told_what_works(tmp_path):
    said, answer = (
        ["I like figs."],
        {"statements": [{"subject": "user", "predicate": "likes", "value": "figs"}]},
    )
    write(tmp_path / "log.json", conversation("a", said, recorded=[answer]))
    write(tmp_path / "set.json", conversation("a", said, answer))
    for name in ("a.json", "b.json"):
        ftest("run", "-replay", "-o", name, "log.json", cwd=tmp_path)
    for command, status, hint in (
        ("review b.json", 2, "no gold to review in log.json; if it is in another file, name that with -in"),
        ("review b.json -in set.json", 0, ""),
        ("compare a.json b.json", 2, "`ftest run -from b.json -o GRADED.json PATH`"),
        ("run -from b.json -o graded.json set.json", 0, ""),
        ("compare a.json graded.json", 0, ""),
    ):
        done = ftest(*command.split(), cwd=tmp_path)
        assert (done.returncode, hint in done.stderr) == (status, True), done.stderr

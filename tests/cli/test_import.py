import json

import pytest

from tests.support import conversation, ftest, write

CSV = "conversation_id,role,text\na,user,Hi\na,assistant,Hello\nb,user,Bye\n"
OPENAI = [{"messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}]}]


def names(path, encoding="utf-8"):
    return [json.loads(line)["name"] for line in path.read_text(encoding).splitlines() if line[0] == "{"]


def test_logs_become_a_set_that_passes_check_and_the_rest_is_counted(tmp_path):
    write(tmp_path / "a.csv", CSV + "c,assistant,Anyone there?\n")
    write(tmp_path / "b.jsonl", OPENAI)
    done = ftest("import", "a.csv", "b.jsonl", "-o", "set.jsonl", cwd=tmp_path)
    assert done.stdout.splitlines() == [
        "wrote 3 conversations with 4 turns to set.jsonl",
        "left out 1 conversation with no user message",
        "left out 1 system message",
        "3 conversations with no date: without `today`, a word such as tomorrow is not resolved",
    ]
    assert names(tmp_path / "set.jsonl") == ["a", "b", "conversation-3"]
    assert ftest("check", tmp_path / "set.jsonl").stdout.startswith("ok: 3 fixtures")


def test_a_set_is_never_overwritten_and_a_fault_leaves_it_whole(tmp_path):
    path = write(tmp_path / "set.jsonl", [conversation("z", ["Old"])])
    before, good = path.read_bytes(), write(tmp_path / "a.csv", CSV)
    refused = ftest("import", good, "-o", path)
    broken = ftest("import", "-append", good, write(tmp_path / "b.csv", CSV + "c,Linda,Hi\n"), "-o", path)
    assert (refused.returncode, broken.returncode, path.read_bytes()) == (2, 2, before)
    assert "-append" in refused.stderr
    assert 'b.csv:5: unknown role "Linda"' in broken.stderr
    assert sorted(one.name for one in tmp_path.iterdir()) == ["a.csv", "b.csv", "set.jsonl"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_append_adds_only_what_is_new_and_keeps_the_old_bytes(tmp_path, encoding):
    old = [conversation("a", ["Hi"], {"statements": []}), conversation("b", ["Another b"])]
    path = tmp_path / "set.jsonl"
    path.write_bytes("\r\n".join(["// mine", *map(json.dumps, old)]).encode(encoding))
    before = path.read_bytes()
    logs = (write(tmp_path / "a.csv", CSV + "c,user,Hi\n"), write(tmp_path / "b.jsonl", OPENAI))
    done = ftest("import", "-append", *logs, "-o", path)
    assert names(path, encoding) == ["a", "b", "b (2)", "c"]
    assert "1 conversation that the set has at another length" in done.stdout
    after = path.read_bytes()
    assert after.startswith(before)
    again = ftest("import", "-append", *logs, "-o", path)
    assert (again.returncode, path.read_bytes()) == (0, after)


def test_flags_settle_an_unusual_log(tmp_path):
    log = tmp_path / "a.csv"
    log.write_bytes(
        "Fall;Wer;Was;Wann\n7;Jörg;Grüß dich;03/04/2026 23:30 +0000\n7;Ada;Hallo;\n".encode("cp1252")
    )
    flags = "-conversation-column fall -role-column Wer -text-column was -date-column wann -user * "
    flags += "-assistant ada -dates dmy -zone Europe/Berlin -encoding cp1252"
    assert ftest("import", log, "-o", tmp_path / "s.jsonl", *flags.split()).returncode == 0
    assert json.loads((tmp_path / "s.jsonl").read_text("utf-8")) == {
        "name": "7",
        "today": "2026-04-04",
        "turns": [
            {"speaker": "user", "name": "Jörg", "text": "Grüß dich"},
            {"speaker": "assistant", "text": "Hallo"},
        ],
    }


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("check", "a.jsonl", OPENAI * 50),
        ("record -append -o", "a.jsonl", OPENAI),
        ("run", "a.csv", CSV),
        ("label", "a.json", json.dumps([{"conversations": [{"from": "human", "value": "Hi"}]}])),
        ("cypher", "a.txt", CSV),
        ("report", "a.jsonl", OPENAI * 2),
    ],
)
def test_other_commands_point_a_log_to_import(tmp_path, command, name, content):
    done = ftest(*command.split(), write(tmp_path / name, content), cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "ftest import" in line) == (2, True)


THREAD = "chat,role,text,date\n7,user,Figs,2026-03-02\n7,bot,Noted,2026-03-02\n7,user,Plums,2026-06-08\n"
LATER = "7,bot,Fine,2026-06-08\n7,user,Pears,2026-06-09\n"


def test_a_thread_s_days_are_added_once_however_the_log_grows_or_begins(tmp_path):
    def append(content):
        assert not ftest("import", "-append", write(tmp_path / "a.csv", content), "-o", path).returncode

    path = tmp_path / "set.jsonl"
    append(THREAD)
    append(THREAD + LATER)
    append("chat,role,text,date\n7,user,Plums,2026-06-08\n" + LATER)
    assert names(path) == ["7", "7 2026-06-08", "7 2026-06-09"]
    assert len({json.loads(line)["household"] for line in path.read_text().splitlines()}) == 1
    assert ftest("check", path).returncode == 0


@pytest.mark.parametrize(
    ("log", "name", "texts", "added"),
    [
        ("chat,role,text\n7,user,Figs\n8,user,Plums", "conversation-1", ["Figs", "Plums"], []),
        (THREAD, "7", ["Figs", "Plums"], []),
        (THREAD + LATER, "7", ["Figs", "Plums"], ["7 2026-06-09"]),
        (
            "role,text,date\nuser,Figs,2026-03-02\nuser,Plums,2026-06-08",
            "conversation-1",
            ["Figs", "Plums"],
            [],
        ),
        ("chat,user_id,role,text\n7,ann,user,Figs\n7,bob,user,Plums", "7", ["Figs", "Plums"], []),
        ("chat,role,text,date\n7,user,Figs,2026-03-02\n7,user,Plums,2026-03-02", "7", ["Plums", "Figs"], []),
        (
            "chat,role,text,date\n7,user,Hi,2026-03-02\n7,user,Plums,2026-03-02",
            "7",
            ["Hi", "Figs"],
            ["7 (2)"],
        ),
    ],
)
def test_what_a_set_holds_in_one_piece_or_another_order_is_not_added_again(tmp_path, log, name, texts, added):
    path = write(tmp_path / "set.jsonl", [conversation(name, texts, today="2026-03-02")])
    assert ftest("import", "-append", write(tmp_path / "a.csv", log), "-o", path).returncode == 0
    assert names(path) == [name, *added]

"""However a run ends, what had finished is kept, and no recording is lost."""

import json
import os
import signal
import subprocess
import threading
import time

import pytest

from ftest.adapters.files.atomic import ensure_writable, write_atomically, write_copy
from ftest.adapters.files.fixture_store import changing
from tests.support import COMMAND, MockModel, completion, conversation, environment, ftest, need, write

ANSWER = {"statements": [{"subject": "user", "predicate": "likes", "value": "café 😀"}]}


def talks(size):
    return [conversation(f"f{n}", [f"Turn {n}"], ANSWER, tags=["ab"[n % 2]]) for n in range(size)]


def number(request):
    return int(request["messages"][-1]["content"].split()[-1])


def start(*args, model, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([*COMMAND, *map(str, args)], env=environment(model), text=True, **pipes | options)


@pytest.mark.parametrize("flag", ["-o", "-junit", "-html"])
def test_a_report_replaces_only_its_own_kind(tmp_path, flag):
    path = write(tmp_path / "a.json", conversation("a", ["Hi."], recorded=[ANSWER]))
    for name, text in (("a.ndjson", path.read_text()), ("c.jsonc", "// mine\n{}"), ("log.html", "role,text")):
        done = ftest("run", "-replay", flag, write(tmp_path / name, text), path)
        assert (done.returncode, (tmp_path / name).read_text()) == (2, text)
    assert [ftest("run", "-replay", flag, tmp_path / "out", path).returncode for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_fixtures_are_printed_as_they_finish_and_kept_after_a_signal(tmp_path, stop):
    path, release = write(tmp_path / "set.jsonl", talks(4)), threading.Event()
    with MockModel.answering(lambda request: (number(request) < 2 or release.wait(30)) and ANSWER) as model:
        process = start("run", "-jobs", 1, "-update", "-o", tmp_path / "r.json", path, model=model)
        assert any(line.startswith("=== f1") for line in process.stdout)
        process.send_signal(stop)
        process.communicate(timeout=30)
        release.set()
    assert process.returncode == 128 + stop
    assert (
        len(json.loads((tmp_path / "r.json").read_text())["fixtures"])
        == path.read_text().count("recorded")
        == 2
    )


def test_an_interrupted_run_is_saved_beside_a_complete_one(tmp_path):
    path, saved, release = write(tmp_path / "set.jsonl", talks(4)), tmp_path / "r.json", threading.Event()
    with MockModel.answering(ANSWER) as model:
        ftest("run", "-o", saved, path, model=model)
    before = saved.read_text()
    with MockModel.answering(lambda request: (number(request) < 2 or release.wait(30)) and ANSWER) as model:
        process = start("run", "-jobs", 1, "-o", saved, path, model=model, stderr=subprocess.PIPE)
        assert any(line.startswith("=== f1") for line in process.stdout)
        process.terminate()
        errors = process.communicate(timeout=30)[1]
        release.set()
    copy = tmp_path / "r-copy.json"
    assert (saved.read_text(), f"this run is in {copy}" in errors) == (before, True)
    assert len(json.loads(copy.read_text())["fixtures"]) == 2


@pytest.mark.parametrize(("first", "second", "spared"), [(4, 3, True), (3, 2, True), (2, 3, False)])
def test_after_an_outage_the_run_with_more_answers_keeps_the_name(tmp_path, first, second, spared):
    path, saved = write(tmp_path / "set.jsonl", talks(4)), tmp_path / "r.json"
    for answers in (first, second):
        replies = [(200, completion(ANSWER))] * answers + [(401, {"error": "expired"})] * 4
        with MockModel(lambda request, replies=replies: replies[number(request)]) as model:
            done = ftest("run", "-jobs", 1, "-o", saved, path, model=model)
    assert sum(one["graded"] for one in json.loads(saved.read_text())["fixtures"]) == max(first, second)
    assert ((tmp_path / "r-copy.json").exists(), "r-copy.json" in done.stderr) == (spared, spared)


def test_a_reader_that_leaves_costs_no_file(tmp_path):
    path = write(tmp_path / "set.jsonl", talks(4))
    with MockModel.answering(ANSWER) as model:
        process = start("run", "-update", "-o", tmp_path / "r.json", path, model=model)
        process.stdout.close()
        assert process.wait(60) == 1
    assert (
        len(json.loads((tmp_path / "r.json").read_text())["fixtures"])
        == path.read_text().count("recorded")
        == 4
    )


def test_a_failed_save_and_a_new_comment_cost_no_update(tmp_path):
    path, folder = write(tmp_path / "set.jsonl", talks(3)), tmp_path / "out"
    folder.mkdir()

    def meddle(request):
        if number(request) == 2:
            folder.rmdir()
            path.write_text("// reviewed\n" + path.read_text())
        return ANSWER

    with MockModel.answering(meddle) as model:
        done = ftest(
            "run", "-update", "-o", folder / "r.json", path, model=model, env={"TMPDIR": str(tmp_path)}
        )
    assert (path.read_text().count("recorded"), path.read_text().startswith("// reviewed")) == (3, True)
    (copy,) = tmp_path.glob("ftest-*/r.json")
    assert (done.returncode, f"the run is in {copy}" in done.stderr) == (2, True)


def test_an_update_waits_for_another_writer_and_keeps_its_work(tmp_path):
    path = write(tmp_path / "set.jsonl", talks(2))
    with MockModel.answering(ANSWER) as model:
        with changing(str(path)):
            process = start("run", "-update", "-tag", "a", path, model=model)
            assert any(line.startswith("signature") for line in process.stdout)
            rows = talks(2)
            rows[1]["turns"][0]["recorded"] = ANSWER
            time.sleep(0.3)
            write(path, rows)
        process.communicate(timeout=30)
    assert path.read_text().count("recorded") == 2


def test_a_draft_is_private_while_it_is_written_and_one_that_a_kill_left_is_swept(tmp_path):
    path, seen = write(tmp_path / "a.json", "old"), []

    def pieces():
        yield b"private"
        (folder,) = tmp_path.glob(".*")
        seen.extend([folder, folder.stat().st_mode & 0o777, path.read_text()])

    write_atomically(path, pieces())
    assert (seen[1:], path.read_text(), list(tmp_path.iterdir())) == ([0o700, "old"], "private", [path])
    left = seen[0]
    left.mkdir()
    write(left / "draft", "private")
    ensure_writable(path)
    assert left.exists()  # another process may still be writing it
    os.utime(left, (0, 0))
    ensure_writable(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_copy_is_private(tmp_path):
    assert os.stat(write_copy(tmp_path / "a.json", "private")).st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "args", [("cypher",), ("cypher", "-sql"), ("cypher", "-format", "graphml"), ("run", "-cypher")]
)
def test_output_for_programs_is_utf8_in_any_locale(tmp_path, args):
    path = write(tmp_path / "a.json", conversation("a", ["Hi."], recorded=[ANSWER]))
    assert "café 😀" in ftest(*args, "-replay", path, env={"PYTHONIOENCODING": "cp1252"}, fresh=True).stdout


@pytest.mark.parametrize(
    "args", [("run", "-replay", "a.json"), ("run", "-replay", "-json", "a.json"), ("run", "-help")]
)
def test_a_full_disk_gets_one_line(tmp_path, args):
    need(os.path.exists("/dev/full"), "there is no /dev/full")
    write(tmp_path / "a.json", conversation("a", ["Hi."], recorded=[ANSWER]))
    with open("/dev/full", "w") as full:
        process = start(*args, model=None, stdout=full, stderr=subprocess.PIPE, cwd=tmp_path)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, errors.splitlines()[-1]) == (
        1,
        "ftest: the output cannot be written: No space left on device",
    )

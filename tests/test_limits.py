"""Input beyond a limit is refused with the cause, in bounded memory; and nothing within one is."""

import json
import random
import resource
import subprocess
import sys
import tracemalloc
from datetime import datetime

import pytest
from dateutil import parser

from ftest.adapters.files.fixtures import fixture_slice, fixture_slices
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.saved_runs import load_runs
from ftest.adapters.logs import json_values
from ftest.adapters.logs.conversations import Remarks, conversations
from ftest.adapters.logs.log_dates import LogDates
from ftest.adapters.logs.messages import LogSettings
from ftest.core.errors import InputError
from ftest.core.results.run import PromptReader
from ftest.runner.grading import Grading
from ftest.runner.regrading import regraded, saved_fixtures
from tests.support import COMMAND, EMPTY, MockModel, birthday, conversation, environment, ftest, write

MB, GB = 2**20, 2**30
IMPORT = ["import", "-o", "set.jsonl"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to a limit on its memory")
@pytest.mark.parametrize(
    ("command", "name", "start", "size", "cause"),
    [
        (["report"], "run.json", '{"format": 1, "model": "', 3 * GB, "limit of 1,024 MB a file"),
        (["check"], "set.jsonl", '{"name": "', 3 * GB, "limit of 256 MB a file"),
        (IMPORT, "log.jsonl", '{"messages": [', 3 * GB, "limit of 2,048 MB a file"),
        (IMPORT, "log.jsonl", '{"role": "user", "content": "', GB, ":1: the record is longer than the limit"),
        (IMPORT, "log.jsonl", '{"role": "user" "content": "', GB, ":1: broken JSON"),
        (IMPORT, "log.csv", "role,text\nuser,hi\nuser,", GB, ":3: the line is longer than the limit"),
    ],
)
def test_a_huge_file_is_refused_within_2_gb(tmp_path, command, name, start, size, cause):
    path = write(tmp_path / name, start)
    with path.open("r+b") as file:
        file.truncate(size)  # sparse
    done = subprocess.run(
        [*COMMAND, *command, name],
        cwd=tmp_path,
        env=environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * GB, 2 * GB)),
    )
    path.unlink()
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr[-500:]


def test_a_saved_run_that_does_not_fit_in_memory_is_named(saved, monkeypatch):
    monkeypatch.setattr(json, "loads", lambda _data: bytes(2**60))
    with pytest.raises(InputError, match=r"run\.json: there is not enough memory"):
        load_runs(saved)


def test_a_huge_line_of_typed_input_is_refused(tmp_path):
    with MockModel.answering(EMPTY) as model:
        done = ftest("record", "-o", tmp_path / "a.json", model=model, typed="a" * (16 * MB + 1))
    assert done.returncode == 2
    assert "stdin:1: the line is longer than the limit of 16 MB" in done.stderr


def test_a_log_is_read_wherever_its_pieces_are_cut(tmp_path, monkeypatch):
    message = {"role": "user", "content": "é😀" * 20, "a": [True, None, -1.5e-7, float("-inf")] * 9}
    monkeypatch.setattr(json_values, "_PIECE", 1)
    for shift in range(0, 600, 7):
        log = write(tmp_path / "log.json", " " * (4096 - shift) + json.dumps({"messages": [message]}))
        (talk,) = conversations(str(log), LogSettings({}), Remarks())
        assert talk.turns[0].text == message["content"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A live run: a household's two conversations around a long one, which says the same again and again."""
    folder, gold = tmp_path_factory.mktemp("saved"), birthday("my aunt", "05-09")
    rows = [
        conversation("first", ["My aunt: May 9.", "Yes."], gold, household="h"),
        conversation("long", ["Well, well. " * 100 + "\n\nYes."] * 200, gold),
        conversation("second", ["Her again.", "No."], gold, household="h"),
    ]
    with MockModel.answering(gold) as model:
        ftest("run", "-o", folder / "run.json", write(folder / "set.jsonl", rows), model=model)
    return folder / "run.json"


def graded_again(run, fixtures):
    return regraded(run, fixtures, load_ontology("built-in"), Grading())


def test_grading_again_keeps_every_prompt_and_never_holds_them_all(saved):
    def prompts(run):
        reader = PromptReader()
        return {fixture.name: reader.read(fixture) for fixture in run.fixtures}

    (run,) = load_runs(saved)
    assert prompts(graded_again(run, saved_fixtures(run)[::-1])) == prompts(run)
    tracemalloc.start()
    graded_again(run, saved_fixtures(run))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < sum(map(len, prompts(run)["long"])) / 4


def with_prompts(data, edits):
    long = next(fixture for fixture in data["fixtures"] if fixture["name"] == "long")
    for turn in long["turns"][1:]:
        turn["prompt"] = edits


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(repeats=10**12), "it counts 1,000,000,000,000 repeats"),
        (lambda data: data["fixtures"][0].update(repeat=10**9), "it counts 1,000,000,000 repeats"),
        (lambda data: with_prompts(data, [[0, 10**9]] * 2), "a prompt with impossible ranges"),
        (lambda data: with_prompts(data, [[0, 10**30]]), "a prompt with impossible ranges"),
        (lambda data: with_prompts(data, [[-5, 2]]), "a prompt with impossible ranges"),
    ],
)
def test_a_saved_run_with_absurd_numbers_is_refused(tmp_path, saved, damage, cause):
    data = json.loads(saved.read_text())
    damage(data)
    with pytest.raises(InputError, match=cause):
        load_runs(write(tmp_path / "run.json", data))


def test_a_run_of_endless_repeats_that_was_interrupted_is_graded_as_far_as_it_got(tmp_path, saved):
    data = json.loads(saved.read_text()) | {"repeats": 10**9, "interrupted": True}
    (run,) = load_runs(write(tmp_path / "run.json", data))
    again = graded_again(run, saved_fixtures(run))
    answered = {fixture.name: fixture.grade for fixture in again.fixtures if fixture.complete}
    assert answered == {fixture.name: fixture.grade for fixture in run.fixtures}
    assert again.cut_short


@pytest.mark.parametrize("depth", [70, 600, 100_000])
@pytest.mark.parametrize(
    ("command", "template"),
    [
        (IMPORT, '{"messages": [{"role": "user", "content": DEEP}]}'),
        (IMPORT, '{"messages": DEEP}'),
        (["check"], '{"messages": [{"role": "user", "content": DEEP}]}'),
        (["check"], '{"turns": [{"speaker": "user", "text": "Hi", "recorded": {"entities": DEEP}}]}'),
        (["check", "fixture.json", "-ontology"], '{"extends": "built-in", "predicates": DEEP}'),
        (["report"], '{"format": 1, "request": {"messages": DEEP}}'),
    ],
)
def test_deep_nesting_is_refused(tmp_path, command, template, depth):
    write(tmp_path / "deep.json", template.replace("DEEP", "[" * depth + "]" * depth))
    done = ftest(*command, "deep.json", cwd=tmp_path)
    assert done.returncode == 2
    assert "nested more than 64 deep" in done.stderr


def test_a_chain_of_ontologies_has_an_end(tmp_path):
    for number in range(101):
        base = f"{number - 1}.json" if number else "built-in"
        write(tmp_path / f"{number}.json", {"extends": base, "predicates": [f"p{number}"]})
    assert load_ontology(tmp_path / "99.json").predicate("p0")
    with pytest.raises(InputError, match="more than the limit of 100 files"):
        load_ontology(tmp_path / "100.json")


def test_one_fixture_is_found_where_a_reading_of_the_whole_set_finds_it():
    chance = random.Random(0)
    pieces = ['{"a": 1}', " ", "\n", "\r\n", "\r", "// c", "/* c\n */", "\u2028"]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=8))
        every = fixture_slices(text, "set.jsonl")
        for line in range(9):
            assert fixture_slice(text, "set.jsonl", line) == every.get(line, slice(0, 0))


def test_a_date_is_read_as_dateutil_reads_it_whole():
    chance = random.Random(0)
    forms = [
        "March 13, 2026 {}",
        "Fri, 13 Mar 2026 {}",
        "{} 13 March 2026",
        "Fri Mar 13 {} 2026",
        "3/13/2026 {}",
    ]
    for _ in range(1500):
        clock = f"{chance.choice([0, 1, 9, 11, 12, 13, 23, 24])}:{chance.choice(['00', '05', '59', '60'])}"
        clock += chance.choice(["", ":07", ":07.25", ":07,25"])
        clock += chance.choice(["", " AM", "pm", " PM", " a.m.", " p.m."])
        text = chance.choice(forms).format(clock + chance.choice(["", " GMT", " +05:30", " -0800", " EST"]))
        dates = LogDates("log", LogSettings({}))
        try:
            whole = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=lambda _name, offset: offset)
        except ValueError:
            with pytest.raises(InputError, match="is no date"):
                dates.note(text, 1)
        else:
            dates.note(text, 1)
            assert dates.read(text, 1).isoformat() == whole.isoformat(), text

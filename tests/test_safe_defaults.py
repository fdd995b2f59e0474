"""With no option set, no work is lost, nothing leaks, and nothing is graded against the wrong thing."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date
from threading import Barrier

import pytest

import ftest
from ftest.adapters.files.atomic import write_copy
from ftest.adapters.files.fixture_store import Update, update_recorded
from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.lock import locked
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.results.signature import paired
from ftest.gold.saved_answers import SavedAnswers
from tests import support
from tests.support import conversation, write

BUILT_IN = load_ontology("built-in")
DOSES = {"extends": "built-in", "predicates": [{"name": "dose", "value": "quantity", "single": True}]}
DOSES_AS_TEXT = {"extends": "built-in", "predicates": ["dose"]}
MARCH, JUNE = "2026-03-10", "2026-06-01"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("AATOOLKIT_FTEST_ONTOLOGY", raising=False)


def fact(predicate, value):
    return {"statements": [{"subject": "user", "predicate": predicate, "value": value}]}


def talk(name, *texts, predicate="likes", today=MARCH, **more):
    said = ftest.Conversation(
        name, today=today, extractor=lambda context: fact(predicate, context.text), **more
    )
    for text in texts:
        said.user(text)
    return said


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def at_once(work, count):
    barrier = Barrier(count)

    def one(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(one, range(count)))


def report(*args, **more):
    done = support.ftest("run", "-json", *args, **more)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def test_saves_at_once_into_a_new_set_are_all_kept(tmp_path):
    def save_five(writer):
        for number in range(5):
            said = talk(f"{writer}-{number}", "figs")
            said.save("set.jsonl")
            said.user("plums")
            said.save("set.jsonl")

    at_once(save_five, 4)
    kept = rows(tmp_path / "set.jsonl")
    assert len({row["name"] for row in kept}) == 20
    assert [len(row["turns"]) for row in kept] == [2] * 20


@pytest.mark.parametrize(("flags", "succeeding"), [(["-append"], 3), ([], 1)])
def test_imports_at_once_add_all_that_they_say(tmp_path, flags, succeeding):
    def imported(writer):
        log = [{"id": f"{writer}-{n}", "messages": [{"role": "user", "content": "Hi."}]} for n in range(300)]
        path = write(tmp_path / f"{writer}.jsonl", log)
        return support.ftest("import", *flags, path, "-o", tmp_path / "set.jsonl", fresh=True).returncode

    assert at_once(imported, 3).count(0) == succeeding
    assert len(rows(tmp_path / "set.jsonl")) == 300 * succeeding


def test_recordings_begun_together_share_a_new_set(tmp_path):
    first, second = (
        OpenFixture.new("set.jsonl", {"name": name}, BUILT_IN, pytest.fail, add=True) for name in "ab"
    )
    for file in (first, second, first):
        file.add_turn(Turn("user", "Hi."))
    assert [(row["name"], len(row["turns"])) for row in rows(tmp_path / "set.jsonl")] == [("a", 2), ("b", 1)]


def test_taking_back_a_recording_leaves_the_lines_of_others(tmp_path):
    file = OpenFixture.new("set.jsonl", {"name": "mine"}, BUILT_IN, pytest.fail, add=True)
    talk("theirs", "figs").save("set.jsonl")
    file.add_turn(Turn("user", "Hi."))
    file.remove_last_turn()
    assert [row["name"] for row in rows(tmp_path / "set.jsonl")] == ["theirs"]


def test_an_export_does_not_replace_what_is_saved_meanwhile(tmp_path):
    with ftest.Household("home.db", extractor=lambda _: {}) as home, ThreadPoolExecutor(1) as pool:
        with locked("set.jsonl"):
            export = pool.submit(home.export, "set.jsonl")
            assert not wait([export], timeout=0.2).done
            talk("ann", "figs").save("set.jsonl")
        with pytest.raises(ftest.InputError, match="another conversation"):
            export.result()
    assert [row["name"] for row in rows(tmp_path / "set.jsonl")] == ["ann"]


def test_copies_made_at_once_each_get_a_name(tmp_path):
    copies = at_once(lambda number: write_copy("run.json", str(number)), 8)
    assert [(tmp_path / copy).read_text() for copy in copies] == list("01234567")


def test_an_update_follows_a_line_that_has_changed_places_with_its_like(tmp_path):
    ann, bob = (conversation(name, ["Tomorrow."]) for name in ("ann", "bob"))
    first, _ = load_fixtures([write(tmp_path / "set.jsonl", [ann, bob])], BUILT_IN)
    write(tmp_path / "set.jsonl", [bob, ann])
    update_recorded([Update(first, [Result()])], "m")
    assert [row["name"] for row in rows(tmp_path / "set.jsonl") if "model" in row] == ["ann"]


@pytest.mark.parametrize(("name", "day"), [("bob", MARCH), ("ann", JUNE)])
def test_another_name_or_day_is_another_conversation(tmp_path, name, day):
    other = talk(name, "hello", "figs", today=day)
    for path in ("a.json", "set.jsonl"):
        talk("ann", "hello").save(path)
    for place in ("a.json", "set.jsonl:1"):
        with pytest.raises(ftest.InputError, match="another conversation"):
            other.save(place)
    other.save("set.jsonl")
    assert [(row["name"], row["today"]) for row in rows(tmp_path / "set.jsonl")] == [
        ("ann", MARCH),
        (name, day),
    ]
    other.save("a.json", force=True)
    forced = json.loads((tmp_path / "a.json").read_text())
    assert (forced["name"], forced["today"]) == (name, day)


@pytest.mark.parametrize("name", ["ann", " ann ", "Zoë\n2"])
def test_the_same_name_and_day_go_on(tmp_path, name):
    talk(name, "hello").save("a.json")
    talk(name, "hello", "figs").save("a.json")
    assert len(json.loads((tmp_path / "a.json").read_text())["turns"]) == 2


def test_new_files_are_private_and_replaced_ones_keep_their_mode(tmp_path):
    log = write(tmp_path / "log.jsonl", [{"messages": [{"role": "user", "content": "Hi."}]}])
    names = ["a.json", "a-copy.json", "set.jsonl", "run.json", "run.html", "run.xml", "again.html"]

    def modes_after_writing():
        talk("a", "figs").save("a.json")
        for command in (
            ["import", "-append", log, "-o", "set.jsonl"],
            ["run", "-replay", "-o", "run.json", "-html", "run.html", "-junit", "run.xml", "a.json"],
            ["report", "-html", "again.html", "run.json"],
        ):
            assert support.ftest(*command, cwd=tmp_path, fresh=True).returncode == 0
        return {(tmp_path / name).stat().st_mode & 0o777 for name in names}

    usual = os.umask(0o022)
    try:
        write_copy("a.json", "{}")
        assert modes_after_writing() == {0o600}
        for name in names:
            (tmp_path / name).chmod(0o664)
        assert modes_after_writing() == {0o664}
    finally:
        os.umask(usual)


@pytest.fixture
def project(tmp_path):
    """A run whose one answer is right by its own ontology, and wrong by the namesake in `other`."""
    for name, ontology in (("project", DOSES), ("other", DOSES_AS_TEXT)):
        (tmp_path / name).mkdir()
        write(tmp_path / name / "ontology.json", ontology)
    folder = tmp_path / "project"
    write(folder / "a.json", conversation("a", ["A dose."], fact("dose", "250 mg"), [fact("dose", "0.25 g")]))
    report("-replay", "-ontology", "ontology.json", "-o", "run.json", "a.json", cwd=folder)
    return folder


def found_again(project, cwd, *more):
    again = report("-from", project / "run.json", project / "a.json", *more, cwd=cwd)
    return again["totals"]["statements"]["found"]


def test_a_run_follows_its_own_file_from_any_folder(project, tmp_path):
    other = tmp_path / "other"
    assert found_again(project, other) == 1
    write(project / "ontology.json", DOSES_AS_TEXT)
    assert [found_again(project, cwd) for cwd in (project, tmp_path)] == [0, 0]
    (project / "ontology.json").unlink()
    assert found_again(project, other, "-o", "second.json") == 1
    assert report("-from", "second.json", project / "a.json", cwd=other)["totals"]["statements"]["found"] == 1


def test_a_project_that_has_moved_whole_follows_its_file(project, tmp_path):
    moved = shutil.move(project, tmp_path / "moved")
    write(moved / "ontology.json", DOSES_AS_TEXT)
    assert found_again(moved, moved) == 0


def test_a_run_that_names_no_full_path_is_not_graded_by_a_namesake(project, tmp_path):
    run = json.loads((project / "run.json").read_text())
    del run["ontology_content"]["file"]
    write(project / "run.json", run)
    assert found_again(project, tmp_path / "other") == 1
    write(project / "ontology.json", DOSES_AS_TEXT)
    assert found_again(project, project) == 0


def test_a_saved_run_brings_its_ontology_to_a_suite_that_names_none(tmp_path):
    loose = {"extends": "built-in", "predicates": [{"name": "likes", "synonyms": {"figs": ["anjeer"]}}]}
    write(tmp_path / "o.json", loose)
    write(tmp_path / "a.json", conversation("a", ["Figs."], fact("likes", "figs"), [fact("likes", "anjeer")]))
    report("-replay", "-ontology", "o.json", "-o", "run.json", "a.json", cwd=tmp_path)
    suites = ftest.load("a.json"), ftest.load("a.json", ontology="built-in")
    assert [ftest.run(suite, saved_run="run.json").accuracy for suite in suites] == [1, 0]


@pytest.mark.parametrize("path", ["a.json", "set.jsonl"])
def test_a_saved_conversation_keeps_its_ontology(tmp_path, path):
    ontology = write(tmp_path / "o.json", DOSES)
    talk("a", "250 mg", "500 mg", predicate="dose", ontology=ontology).save(path)
    write(ontology, DOSES_AS_TEXT)
    saved = (tmp_path / path).read_text()
    assert str(tmp_path) not in saved

    def doses(*flags, **more):
        return len(
            report("-replay", *flags, path, cwd=tmp_path, **more)["fixtures"][0]["facts"]["statements"]
        )

    assert len(ftest.Conversation.open(path).facts["statements"]) == doses() == 1
    assert doses("-ontology", ontology) == doses(env={"AATOOLKIT_FTEST_ONTOLOGY": str(ontology)}) == 2
    ftest.Conversation.open(path).save(path)
    assert (tmp_path / path).read_text() == saved
    for another in (ontology, "built-in"):
        ftest.Conversation.open(path, ontology=another).save(path)
        assert len(ftest.Conversation.open(path).facts["statements"]) == 2


def test_conversations_of_two_ontologies_are_not_run_as_one_in_silence(tmp_path):
    talk("a", "250 mg", predicate="dose", ontology=DOSES).save("set.jsonl")
    talk("b", "figs").save("set.jsonl")
    with pytest.raises(ftest.InputError, match=r"set.jsonl:1 and set.jsonl:2 were not saved with the same"):
        ftest.load("set.jsonl")
    assert (len(ftest.load("set.jsonl:1")), len(ftest.load("set.jsonl", ontology=DOSES))) == (1, 2)


def test_a_damaged_copy_of_an_ontology_is_refused(tmp_path):
    write(tmp_path / "a.json", conversation("a", ["Hi."], ontology={"predicates": 3}))
    with pytest.raises(ftest.InputError, match=r'a.json: "ontology" is damaged at predicates'):
        ftest.load(tmp_path)


def test_an_export_is_run_by_its_households_ontology(tmp_path):
    with ftest.Household("home.db", ontology=DOSES, extractor=lambda turn: fact("dose", turn.text)) as home:
        said = home.conversation()
        said.user("250 mg")
        said.user("500 mg")
        home.export("set.jsonl")
    (played,) = report("-replay", "set.jsonl", cwd=tmp_path)["fixtures"]
    assert [statement["value"] for statement in played["facts"]["statements"]] == ["500 mg"]


def test_a_draft_has_the_answers_of_its_own_day_and_conversation(tmp_path):
    def said(name, day):
        return conversation(name, ["Tomorrow."], recorded=[fact("likes", f"{name} {day}")], today=day)

    answered = [said("ann", MARCH), said("ann", JUNE), said("bob", JUNE)]
    report("-replay", "-o", tmp_path / "run.json", write(tmp_path / "set.jsonl", answered))
    saved = SavedAnswers.load(["run.json"])
    drafts = [
        [draft.turns[0].recorded.statements[0].value for draft in saved.of(fixture, BUILT_IN)]
        for fixture in load_fixtures([*answered, said("ann", "2026-09-01")], BUILT_IN)
    ]
    assert drafts == [[f"ann {MARCH}"], [f"ann {JUNE}"], [f"bob {JUNE}"], []]


@pytest.mark.parametrize(
    ("name", "day", "is_same"),
    [("ann", JUNE, True), ("bob", MARCH, True), ("bob", None, True), ("bob", JUNE, False)],
)
def test_the_same_words_are_another_conversation_if_both_name_and_day_differ(name, day, is_same):
    turns = (Turn("user", "Tomorrow."),)
    ann = Fixture("ann", turns, today=date.fromisoformat(MARCH))
    assert bool(paired([ann], [Fixture(name, turns, today=day and date.fromisoformat(day))])) == is_same


@pytest.mark.parametrize("order", [("old.json", "new.json"), ("new.json", "old.json")])
def test_compare_names_the_run_that_lacks_gold(tmp_path, order):
    figs = fact("likes", "figs")
    for saved, gold in (("old.json", figs), ("new.json", None)):
        path = write(tmp_path / "a.json", conversation("a", ["Figs."], gold, [figs]))
        report("-replay", "-o", tmp_path / saved, path)
    done = support.ftest("compare", *order, cwd=tmp_path)
    assert done.returncode == 2
    assert "new.json has none" in done.stderr

"""`label -from`: gold drafted from saved runs."""

import json

import pytest

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.editing.interviews import LabelInterview
from ftest.core.records.fixture import Labelling, unread_statements
from ftest.gold.labelling import LabelTask
from tests.cli.script import Script, facts
from tests.cli.terminal import Terminal
from tests.support import birthday, conversation, ftest, write

ONTOLOGY = load_ontology(None)
SAID = ["My aunt Ida was born on May 6.", "I'm a night nurse. I like figs."]
IDA = birthday("my aunt", "May 6", "Ida")
ALSO_IDA = json.loads(json.dumps(birthday("my aunt Ida", "05-06", "Ida")).replace("e1", "p7"))


def mine(**values):
    return {
        "statements": [{"subject": "user", "predicate": key, "value": text} for key, text in values.items()]
    }


def loaded(path):
    return load_fixtures([path], ONTOLOGY)


@pytest.fixture
def label(tmp_path):
    """Labels one conversation from two models' answers; returns the fixture and what was asked."""

    def label(first, second, answers, said=SAID):
        path = tmp_path / "talk.json"
        if not path.exists():
            write(path, conversation("talk", said, today="2026-03-10"))
        drafts = [
            loaded(
                write(
                    tmp_path / "draft.json",
                    conversation("talk", said, recorded=one, model=model, today="2026-03-10"),
                )
            )[0]
            for model, one in (("A", first), ("B", second))
        ]
        script = Script(answers)
        task = LabelTask(OpenFixture(str(path), None, ONTOLOGY, pytest.fail), ONTOLOGY, drafts)
        LabelInterview(task, script).run()
        return loaded(path)[0], script.asked

    return label


def test_what_both_mean_is_kept_unasked_and_counted_as_unread(label):
    first, second = mine(likes="figs", note="works nights"), mine(likes="Figs", note="on night shifts")
    fixture, asked = label([IDA, first], [ALSO_IDA, second], "q")
    assert (asked, facts(fixture.gold)) == ([], [("Ida", "birthday", "05-06"), ("user", "likes", "figs")])
    assert fixture.labelling == Labelling(("A", "B"), 2, unread=2)


@pytest.mark.parametrize(
    ("key", "kept"),
    [
        (".", [("tea", ())]),
        ("2", [("figs", ())]),
        ("s", [("tea", ("figs",))]),
        ("b", [("tea", ()), ("figs", ())]),
        ("d", []),
    ],
)
def test_a_difference_is_one_question(label, key, kept):
    fixture, asked = label([IDA, mine(likes="tea")], [ALSO_IDA, mine(likes="figs")], key)
    assert [(one.value, one.also) for one in fixture.gold.statements[1:]] == kept
    assert (len(asked), fixture.gold.partial, unread_statements(fixture.gold, fixture.labelling)) == (
        1,
        False,
        1,
    )


@pytest.mark.parametrize("swap", [False, True])
def test_what_only_one_has_is_asked_whichever_is_first(label, swap):
    weekly = {"statements": [{**mine(has_activity="chess")["statements"][0], "recurrence": "every Monday"}]}
    drafts = ([IDA, mine(has_activity="chess")], [{}, weekly])
    _, asked = label(*(drafts[::-1] if swap else drafts), ".|.|.")
    assert [question.split()[:2] for question in asked] == [
        ["Person:", "Ida,"],
        ["Fact:", "Ida"],
        ["Fact:", "the"],
    ]
    assert "every Monday" in asked[2]


def test_the_second_draft_s_people_get_handles_of_their_own(label):
    said = ["My aunt Ida was born on May 6, and my boss Tom on June 1."]
    fixture, _ = label([IDA], [birthday("my boss", "June 1", "Tom")], "t", said)
    assert facts(fixture.gold) == [("Ida", "birthday", "05-06"), ("Tom", "birthday", "06-01")]


def test_a_name_that_only_one_gives_and_its_question_are_asked_about(label):
    said = ["My aunt was born on May 6."]
    fixture, asked = label([IDA], [birthday("my aunt", "May 6")], "2|.", said)
    assert (len(asked), facts(fixture.gold)) == (2, [("my aunt", "birthday", "05-06")])
    assert asked[0] == 'Person: Ida, called "my aunt"   or 2: no name given'
    assert [(one.gap, one.turn) for one in fixture.gold.followups] == [("e1.name", 1)]


def test_a_turn_that_one_run_failed_is_reviewed_in_full(label):
    _, asked = label([IDA, mine(likes="figs")], [ALSO_IDA], ".|.")
    assert [question[:8] for question in asked] == ["Fact: th", "Anything"]


def test_a_stopped_review_goes_on_with_the_same_count_of_unread_gold(label):
    drafts = ([IDA, mine(likes="figs", role="nurse")], [ALSO_IDA, mine(likes="figs", role="night nurse")])
    stopped, _ = label(*drafts, "q")
    assert (stopped.gold.partial, unread_statements(stopped.gold, stopped.labelling)) == (True, 2)
    fixture, asked = label(*drafts, "2")
    assert (len(asked), len(fixture.gold.statements), unread_statements(fixture.gold, fixture.labelling)) == (
        1,
        3,
        2,
    )


def test_going_on_asks_just_what_was_left(label):
    said = ["My aunt was born on May 6. I like figs. I'm a night nurse."]
    drafts = [
        [{**aunt, "statements": aunt["statements"] + mine(likes=like, role=role)["statements"]}]
        for aunt, like, role in ((IDA, "tea", "nurse"), (birthday("my aunt", "May 6"), "figs", "night nurse"))
    ]
    label(*drafts, "q", said)
    assert [question[:7] for question in label(*drafts, "2|s|q")[1]] == ["Person:", "Fact: t", "Fact: t"]
    fixture, asked = label(*drafts, "2|d")
    assert (len(asked), [one.value for one in fixture.gold.statements]) == (
        2,
        ["05-06", "tea", "night nurse"],
    )


def test_flat_rows_are_drafted_from_two_runs(tmp_path):
    for model, role in (("A", "cook"), ("B", "nurse")):
        row = {"text": "A nurse who likes figs.", "recorded": mine(likes="figs", role=role), "model": model}
        ftest("run", "-replay", "-o", f"{model}.json", write(tmp_path / "rows.jsonl", [row]), cwd=tmp_path)
    ftest("label", "rows.jsonl", "-from", "A.json", "-from", "B.json", typed="2\n", cwd=tmp_path)
    assert json.loads((tmp_path / "rows.jsonl").read_text())["expect"] == {"likes": "figs", "role": "nurse"}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for model, like in (("A", "tea"), ("B", "figs")):
        talks = [
            conversation(name, [f"{name}: figs!"], recorded=[mine(likes=like)], model=model) for name in "xy"
        ]
        ftest("run", "-replay", "-o", folder / f"{model}.json", write(folder / "set.jsonl", talks))
    return ["-from", folder / "A.json", "-from", folder / "B.json"]


@pytest.fixture
def bare(tmp_path):
    return write(
        tmp_path / "set.jsonl", [conversation(f"{name}{name}", [f"{name}: figs!"]) for name in "yzx"]
    )


def test_at_a_terminal_the_last_key_of_a_conversation_can_be_undone_from_the_next(runs, bare):
    with Terminal("label", bare, *runs) as terminal:
        terminal.see("1 fixture left unlabelled")
        terminal.answer("d")
        terminal.see("> x: figs!")
        terminal.answer("u")
        terminal.see("> y: figs!")
        terminal.answer("2")
        terminal.answer("\r")
        assert terminal.exit_status() == 0
    assert [one.gold and one.gold.statements[0].value for one in loaded(bare)] == ["figs", None, "tea"]


def test_one_run_is_reviewed_in_full_and_reading_agreed_gold_makes_it_read(runs, bare):
    ftest("label", bare, "-name", "yy", *runs[:2], typed="t\n")
    ftest("label", bare, "-name", "xx", *runs, typed="2\n")
    assert loaded(bare)[2].labelling.unread is not None
    ftest("label", bare, "-name", "xx", typed="t\n")
    labellings = [loaded(bare)[at].labelling for at in (0, 2)]
    assert labellings == [Labelling(("A",), 1), Labelling(("A", "B"), 1)]


def test_runs_that_cannot_draft_are_refused(runs, bare):
    twice = ftest("label", bare, *runs[:2], *runs[:2])
    unknown = ftest("label", bare, "-name", "zz", *runs)
    assert (twice.returncode, unknown.returncode) == (2, 2)
    assert ("one run twice" in twice.stderr, "no answer is to the turns" in unknown.stderr) == (True, True)


@pytest.mark.parametrize("runs", [["house"], ["house", "plain"], ["plain", "house"]])
def test_the_ontology_is_that_of_the_runs(tmp_path, runs):
    house = write(tmp_path / "ontology.json", {"extends": "built-in", "predicates": ["school"]})
    path = write(tmp_path / "a.json", conversation("a", ["I go to Elm."], recorded=[mine(school="Elm")]))
    for name, ontology in (("house", house), ("plain", "built-in")):
        ftest("run", "-replay", "-ontology", ontology, "-o", tmp_path / name, path)
    done = ftest("label", path, *(f"-from={tmp_path / name}" for name in runs), typed="\n" * 4)
    assert done.returncode == 0, done.stderr
    assert json.loads(path.read_text())["gold"]["statements"] == mine(school="Elm")["statements"]

import json
import random

import pytest

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.editing.interviews import LabelInterview, label_fixture
from ftest.core.consolidation.consolidator import remember
from ftest.core.records.facts import Followup
from ftest.core.records.fixture import GoldStatement, Labelling
from ftest.gold.labelling import LabelTask, needs_draft
from tests.cli.script import Script, facts
from tests.cli.terminal import CTRL_C, Terminal
from tests.support import birthday, conversation, ftest, write

ONTOLOGY = load_ontology(None)
AUNT = birthday("my aunt", "June 5")
LATER = {
    "entities": [
        {"handle": "e1", "type": "Person", "mention": "my aunt", "name": "Ida"},
        {"handle": "e2", "type": "Person", "mention": "her son", "attrs": {"rel": "son_of:e1"}},
    ],
    "statements": [
        {"subject": "e1", "predicate": "birthday", "value": "05-07"},
        {"subject": "e1", "predicate": "parent_of", "object": "e2"},
    ],
}
SAID = ["My aunt was born on May 6.", "Ida, I mean May 7. She has a son."]


def fixture_in(path):
    return load_fixtures([path], ONTOLOGY)[0]


def review(path, answers):
    script = Script(answers) if isinstance(answers, str) else answers
    label_fixture(OpenFixture(str(path), None, ONTOLOGY, pytest.fail), ONTOLOGY, script)
    return fixture_in(path).gold


@pytest.fixture
def path(tmp_path):
    fixture = conversation("a", SAID[:1], recorded=[AUNT], model="tiny", today="2025-03-14")
    return write(tmp_path / "a.json", "// mine\n" + json.dumps(fixture, indent=2))


@pytest.fixture
def two_turns(tmp_path):
    return write(tmp_path / "b.json", conversation("b", SAID, recorded=[AUNT, LATER], model="tiny"))


def test_at_a_terminal_nobody_types_a_handle_or_json(path):
    with Terminal("label", path) as terminal:
        terminal.see("> My aunt was born on May 6.")
        terminal.enter()
        terminal.see("my aunt — birthday: June 5")
        terminal.press("f")
        terminal.answer("v")
        terminal.enter("6th of May")
        terminal.see("May 6")
        terminal.press("\r")
        terminal.answer("d")
        terminal.answer("a")
        terminal.answer("f")
        terminal.enter("aunt")
        terminal.answer("allerg")
        terminal.see("ic to")
        terminal.press("\t\r")
        terminal.enter("figs")
        terminal.enter()
        terminal.enter()
        assert terminal.exit_status() == 0
    fixture = fixture_in(path)
    assert facts(fixture.gold) == [("my aunt", "birthday", "05-06"), ("my aunt", "allergic_to", "figs")]
    assert (fixture.gold.followups, fixture.gold.partial) == ((), False)
    assert fixture.labelling == Labelling(("tiny",), 1)
    assert path.read_text().startswith("// mine\n")
    assert "e1" not in terminal.screen


def test_ctrl_c_keeps_what_was_reviewed_and_nothing_else(path):
    with Terminal("label", path) as terminal:
        terminal.enter()
        terminal.answer("a")
        terminal.answer(CTRL_C)  # abandons only the addition
        terminal.answer(CTRL_C)
        assert terminal.exit_status() == 130
    gold = fixture_in(path).gold
    assert (len(gold.entities), gold.statements, gold.partial) == (1, (), True)


def test_keeping_everything_gives_the_consolidated_extraction(two_turns):
    gold = review(two_turns, "|".join("." * 7))
    memory = remember([turn.recorded for turn in fixture_in(two_turns).turns], ONTOLOGY)
    assert (gold.entities, gold.partial) == (memory.entities, False)
    assert facts(gold) == [("Ida", "birthday", "05-07"), ("Ida", "parent_of", "her son")]


@pytest.mark.parametrize("stop", range(1, 7))
def test_a_review_stopped_anywhere_goes_on_to_the_same_gold(two_turns, tmp_path, stop):
    whole = review(write(tmp_path / "whole.json", two_turns.read_text()), "|".join("." * 7))
    assert review(two_turns, "|".join("." * stop)).partial
    rest = Script("|".join("." * 7))
    assert review(two_turns, rest) == whole
    assert len(rest.asked) == 7 - stop


def test_later_turns_reopen_what_they_change(path):
    review(path, ".|.|.|a|p|my dog|Rex|.|.")
    fixture = json.loads(path.read_text().removeprefix("// mine"))
    fixture["turns"].append({"speaker": "user", "text": SAID[1], "recorded": LATER})
    script = Script(".|.|d|.|.|.")
    gold = review(write(path, fixture), script)
    assert "named in this turn" in script.asked[0]
    assert "June 5  (the model took this back here)" in script.asked[2]
    assert [entity.label for entity in gold.entities] == ["Ida", "Rex", "her son"]
    assert facts(gold) == [("Ida", "birthday", "05-07"), ("Ida", "parent_of", "her son")]


def test_dropping_a_person_drops_what_is_said_of_them(two_turns):
    gold = review(two_turns, "d|.|.|.")
    assert [(entity.label, entity.attrs) for entity in gold.entities] == [("her son", {})]
    assert (gold.statements, gold.followups, gold.partial) == ((), (), False)


def test_undo_goes_back_to_the_file_as_it_was(path):
    before = path.read_text()
    review(path, ".|d|.|u|u|u|u|q")
    assert path.read_text() == before


def test_a_person_can_be_merged_into_another(path):
    gold = review(path, "f|s|me|.|d|.")
    assert (gold.entities, facts(gold)) == ((), [("user", "birthday", "06-05")])


def test_facts_with_qualifiers_new_people_and_questions_are_added(path):
    script = Script(
        "d|a|f|someone new|my kid|.|.|at|has act|chess|f|r|every Monday|f|u|Christmas|.|a|q|kid|birthday|l|."
    )
    gold = review(path, script)
    weekly = GoldStatement(
        "e1", "has_activity", "chess", recurrence="FREQ=WEEKLY;BYDAY=MO", valid_until="2025-12-25"
    )
    assert (gold.statements, gold.followups) == ((weekly,), (Followup("e1.birthday", "banked"),))
    assert script.refusals == ['"at" could be starts at or ends at']


@pytest.mark.parametrize("until", ["last year", "June 2021", "2021-06-30"])
def test_a_value_that_is_over_is_not_displaced_by_the_present_one(tmp_path, until):
    answers = [
        {"statements": [{"subject": "user", "predicate": "prefers_pronoun", **keys}]}
        for keys in ({"value": "she", "valid_until": until}, {"value": "they"})
    ]
    talk = conversation("a", ["It was she.", "Now it is they."], recorded=answers, today="2026-03-02")
    gold = review(write(tmp_path / "a.json", talk), ".|.|.|.")
    assert [statement.value for statement in gold.statements] == ["she", "they"]


def test_a_draft_outside_the_ontology_cannot_be_kept_until_it_is_fixed(tmp_path):
    recorded = {"statements": [{"subject": "user", "predicate": "adores", "value": "figs"}]}
    script = Script(".|f|p|likes|.|.|.")
    gold = review(write(tmp_path / "a.json", conversation("a", ["Figs!"], recorded=[recorded])), script)
    assert 'unknown predicate "adores"' in script.refusals[0]
    assert facts(gold) == [("user", "likes", "figs")]


def test_existing_gold_is_reviewed_in_place_and_never_redrafted(tmp_path):
    text = """{"turns": [{"speaker": "user", "text": "Figs and plums.", "recorded": {}}],
      "gold": {"partial": true, "statements": [
        {"subject": "e1", "predicate": "LIKES", "value": "figs", "also": ["fig"]}, // sure
        {"subject": "e1", "predicate": "likes", "value": "plums"}
      ]}}"""
    path = write(tmp_path / "a.json", text)
    review(path, ".|.|.")
    assert path.read_text() == text
    review(path, ".|d|.")
    assert path.read_text() == text.replace(
        ', // sure\n        {"subject": "e1", "predicate": "likes", "value": "plums"}', " // sure"
    )


def test_piped_answers_label_the_unlabelled_rows_of_a_set(tmp_path):
    recorded = {"statements": [{"subject": "user", "predicate": "likes", "value": "figs"}]}
    rows = [{"text": "a", "expect": {"likes": "tea"}}, {"text": "b", "recorded": recorded}, {"text": "c"}]
    path = write(tmp_path / "a.jsonl", rows)
    done = ftest("label", path, typed="\n\na\nnote\nblank\n\n")
    expected = [json.loads(line)["expect"] for line in path.read_text().splitlines()]
    assert (done.returncode, expected) == (0, [{"likes": "tea"}, {"likes": "figs"}, {"note": "blank"}])


def test_one_key_keeps_a_turn_and_one_undoes_it(two_turns, tmp_path):
    whole = review(write(tmp_path / "whole.json", two_turns.read_text()), "|".join("." * 7))
    before = two_turns.read_text()
    review(two_turns, "t|u|q")
    assert two_turns.read_text() == before
    assert review(two_turns, "t|t") == whole


def test_other_wordings_and_forbidden_facts_are_added(path):
    gold = review(path, "f|a|Auntie|.|x|a|x|me|likes|a|a|f|me|role|nurse|f|a|night nurse|o|t")
    assert gold.entities[0].also == ("Auntie",)
    assert gold.statements == (GoldStatement("user", "role", "nurse", also=("night nurse",), optional=True),)
    assert gold.forbidden == (GoldStatement("e1", "birthday", "06-05"), GoldStatement("user", "likes"))


def test_a_question_is_due_where_the_person_comes_up_and_not_where_the_model_asked(tmp_path):
    answers = [{**AUNT, "followups": []}, {"followups": AUNT["followups"]}]
    path = write(tmp_path / "a.json", conversation("a", [SAID[0], "Nice day."], recorded=answers))
    assert review(path, "t|t").followups[0].turn == 1
    assert review(path, ".|.|f|b|2|t|t").followups[0].turn == 2


def test_a_drafted_value_that_is_not_understood_is_warned_of(tmp_path, capsys):
    talk = conversation("a", SAID[:1], recorded=[birthday("my aunt", "around harvest")])
    review(write(tmp_path / "a.json", talk), "q")
    assert '"around harvest" is no month day that ftest reads' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("before", "answers", "kept"),
    [
        ("", "t|f|s|aunt|.|.", "05-07"),
        ("", "t|f|s|aunt|d|.", "06-05"),
        ("t|t", "t|f|s|aunt|q", "05-07"),
        ("", "t|d|a|f|aunt|birthday|May 8|q", "06-05"),
        ("", "t|d|a|f|aunt|birthday|May 8|.|.", "05-08"),
    ],
)
def test_gold_never_gets_two_values_of_a_single_predicate(tmp_path, before, answers, kept):
    ida = json.loads(json.dumps(birthday("Ida", "May 7", "Ida")).replace("e1", "e2"))
    path = write(tmp_path / "a.json", conversation("a", [SAID[0], "Ida: May 7."], recorded=[AUNT, ida]))
    review(path, before or "q")
    assert facts(review(path, answers)) == [("my aunt", "birthday", kept)]


def test_a_value_that_has_ended_stands_beside_the_present_one(tmp_path):
    talk = conversation("a", ["Leeds until 2021, now York."], today="2026-03-10")
    answers = "a|f|me|located|York|.|a|f|me|located|Leeds|f|u|2021-06-01|.|."
    assert [one.value for one in review(write(tmp_path / "a.json", talk), answers).statements] == [
        "York",
        "Leeds",
    ]


class Monkey:
    """A console that answers at random, and checks the file before each answer."""

    def __init__(self, seed, path):
        self.rng, self.path, self.left, self.refusals = random.Random(seed), path, 50, []

    def key(self, about, keys):
        self.left -= 1
        if self.left < 0:
            raise EOFError
        fixture_in(self.path)
        return self.rng.choice([key for key in keys if key != "q"])

    def line(self, label, completions=()):
        return self.rng.choice([*completions, *completions, "", "-", "May 6", 'a "b" // c'])

    def refuse(self, reason):
        self.refusals.append(reason)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_pressed_the_file_stays_sound(two_turns, seed):
    turns, monkey = fixture_in(two_turns).turns, Monkey(seed, two_turns)
    while monkey.left > 0:
        review(two_turns, monkey)
    assert fixture_in(two_turns).turns == turns
    assert [reason for reason in monkey.refusals if "gold cannot hold" in reason] == []


@pytest.mark.parametrize("seed", range(6))
def test_so_it_does_with_two_drafts_that_differ(two_turns, tmp_path, seed):
    other = conversation(
        "b", SAID, recorded=[birthday("my aunt", "May 6", "Ida"), birthday("her son", "May 7")]
    )
    drafts, monkey = (
        [fixture_in(two_turns), fixture_in(write(tmp_path / "c.json", other))],
        Monkey(seed, two_turns),
    )
    while monkey.left > 0 and needs_draft(fixture_in(two_turns)):
        task = LabelTask(OpenFixture(str(two_turns), None, ONTOLOGY, pytest.fail), ONTOLOGY, drafts)
        LabelInterview(task, monkey).run()
    assert monkey.left < 50
    assert [reason for reason in monkey.refusals if "gold cannot hold" in reason] == []

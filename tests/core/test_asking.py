"""When a question is asked, and whether it is fit to ask. All of the verdicts here are model-labelled."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from ftest.core.consolidation.consolidator import remember
from ftest.core.records.facts import Followup
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.scoring.asking.timeline import Timeline
from ftest.core.scoring.score import score
from tests.core.worlds import ONTOLOGY, TODAY, asks, gold, result, says, who
from tests.support import MockModel, birthday, conversation, ftest, write

CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("asking_cases.jsonl").read_text("utf-8").splitlines()
]
AUNT, ROSA = who("e1", "my aunt"), who("e1", "my aunt", "Rosa")
COUNTS = ("late", "known", "unfit", "repeated")


def talk(wanted, *texts):
    return Fixture("talk", tuple(Turn("user", text) for text in texts), wanted, today=TODAY)


def faults(wanted, *turns):
    """Each turn is its text, then what was extracted."""
    memory = remember([result(*items) for _, *items in turns], ONTOLOGY, today=TODAY)
    tallies = score(talk(wanted, *(text for text, *_ in turns)), memory, ONTOLOGY).tallies
    return [key for key in COUNTS for _ in range(tallies[key])]


def question(gap, words, priority="banked"):
    return Followup(gap, priority, question=words)


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    for case in CASES:
        turns = (turn for turn in case["fixture"]["turns"] if turn["speaker"] == "user")
        for turn, reply in zip(turns, case["replies"], strict=True):
            turn["recorded"] = reply
    path = write(tmp_path_factory.mktemp("asking") / "cases.jsonl", [case["fixture"] for case in CASES])
    return lambda *flags: ftest("run", "-replay", *flags, path).stdout


@pytest.fixture(scope="module")
def report(replay):
    return json.loads(replay("-json"))


@pytest.mark.parametrize("position", range(len(CASES)), ids=[case["id"] for case in CASES])
def test_labelled_case(position, report):
    got = report["fixtures"][position]
    for key, right in CASES[position]["right"].items():
        assert ({part: got[key][part] for part in right} if isinstance(right, dict) else got[key]) == right


def test_totals_sum_the_counts_and_keep_the_most_in_a_turn(report):
    assert report["totals"]["asking"] == {"late": 3, "known": 3, "unfit": 2, "repeated": 2}
    assert report["totals"]["most_questions_in_a_turn"] == 1
    assert next(one for one in report["fixtures"] if one["name"] == "asked-again")["perfect"]


def test_even_a_quiet_report_quotes_each_question_with_its_turn(replay):
    lines = replay("-quiet").splitlines()
    for word, ending in [
        ("MISSED", "late (due in turn 1, asked in turn 2: \"What's your aunt's name?\")"),
        ("KNOWN", '(asked in turn 1: "When is Rosalind\'s birthday?")'),
        ("UNFIT", 'shows p.name (asked in turn 1: "PROVIDE p.name")'),
        ("REPEATED", "first asked in turn 1 (asked in turn 3: \"What's your aunt's name?\")"),
    ]:
        assert any(line.startswith(f"  {word}:") and line.endswith(ending) for line in lines), word


def test_classic_scoring_does_not_mind_when(replay):
    late = next(
        one for one in json.loads(replay("-json", "-scoring", "classic"))["fixtures"] if one["name"] == "late"
    )
    assert late["perfect"]


@pytest.mark.parametrize(
    ("entities", "texts", "turn"),
    [
        ([AUNT], ["Hello.", "Our aunt is here.", "My aunt left."], 2),
        ([who("e1", "my sister")], ["My sister-in-law rang.", "My sister rang."], 2),
        ([who("e1", "my friend")], ["My friend group met.", "My friend rang."], 2),
        ([who("e1", "my teacher")], ["My teacher friend rang.", "My teacher is strict."], 2),
        ([who("e1", "my sister")], ["My sister Tia rang.", "My sister left."], 1),
        ([who("e1", "my son"), who("e2", "my son's coach")], ["My son's coach rang.", "My son is ill."], 2),
        ([who("e1", "my aunt Rosa", "Rosa")], ["My aunt rang.", "Hello.", "My aunt Rosa, yes."], 1),
        ([who("e1", "the carer", "Marek")], ["Somebody comes at night.", "Hello.", "Marek."], 2),
        ([ROSA], ["Rosa rang.", "My aunt is coming.", "Rosa, yes."], 2),
        ([who("e1", "the carer")], ["Somebody comes at night.", "Hello."], None),
        ([who("e1", "my kid"), who("e2", "my kid")], ["My kid is ill.", "My kid, the other one."], None),
        ([who("e1", "she")], ["Did she ring?", "She is new."], None),
        ([], ["My aunt rang.", "Hello."], None),
    ],
)
def test_a_name_is_due_where_the_talk_plainly_brings_its_bearer_up(entities, texts, turn):
    assert Timeline(talk(gold(*entities), *texts), ONTOLOGY).due(asks("e1.name")) == turn


@pytest.mark.parametrize(
    ("first", "last", "late"),
    [
        (("My auntie is visiting.", AUNT), "Bye.", True),
        (("My favourite aunt likes chess.", AUNT, says("e1", "likes", "chess")), "Bye.", True),
        (("My auntie likes chess.", AUNT, says("e1", "likes", "chess")), "My aunt is here.", True),
        (("Hello.",), "My auntie is visiting.", False),
        (("My aunt's neighbour rang.", AUNT), "My aunt is visiting.", False),
    ],
)
def test_the_model_shows_when_somebody_came_up_in_other_words(first, last, late):
    wanted = gold(AUNT, who("e2", "my aunt's neighbour"), asks("e1.name"))
    assert faults(wanted, first, ("Nice day.",), (last, AUNT, asks("e1.name"))) == ["late"] * late


def test_a_value_said_first_of_somebody_else_does_not_make_a_question_late():
    wanted = gold(who("e1", "the man next door"), says("e1", "located_in", "Dayton"), asks("e1.name"))
    neighbour = ("A neighbour helps.", who("e1", "the man next door"), asks("e1.name"))
    assert faults(wanted, ("I live in Dayton.",), neighbour) == []


def test_what_the_user_said_is_known_even_if_it_was_not_stored():
    wanted = gold(ROSA, says("e1", "birthday", "05-06"))
    ask = [question("e1.name", "What's her name?"), question("e1.birthday", "When is her birthday?")]
    assert faults(wanted, ("My aunt Rosa was born on the 6th of May.", AUNT, *ask), ("Hi.",)) == ["known"] * 2
    assert faults(wanted, ("My aunt rang.", AUNT, *ask), ("Rosa was born on the 6th of May.",)) == []


@pytest.mark.parametrize(
    ("gap", "words", "known"),
    [
        ("name", "Sorry, what is your lovely aunt called?", True),
        ("name", "What's Rosa's name?", True),
        ("name", None, True),
        ("name", "And her name?", True),
        ("name", "Her name?", True),
        ("name", "And your aunt's?", True),
        ("name", "And her last name?", False),
        ("name", "Ihr voller Name?", False),
        ("name", "What's Rosa's surname?", False),
        ("full_name", "What's her name?", False),
        ("name", "¿Cuál es su apellido?", False),
        ("relation", "How do you know Rosa?", True),
        ("relation", "Is she your mum's sister or your dad's?", False),
        ("phone", "What's Rosa's phone number?", True),
        ("phone", "Do you have a number for her?", True),
        ("phone", "Does she have a work number?", False),
        ("allergic_to", "Does she have any allergies?", True),
        ("allergic_to", "Any other allergies?", False),
        ("allergic_to", "How bad is it?", False),
        ("birthday", "When's her birthday?", True),
        ("birthday", "What year was she born?", False),
        ("employer", "Where does she work?", False),
    ],
)
def test_asking_for_more_is_fair(gap, words, known):
    facts = [
        says("e1", "phone", "212 555 0142"),
        says("e1", "allergic_to", "nuts"),
        says("e1", "birthday", "May 6"),
        says("e1", "employer", "Acme", valid_until="2021-06-30"),
    ]
    text = "My aunt Rosa, 212 555 0142, born May 6, can't have nuts and left Acme in June 2021."
    assert faults(gold(ROSA, *facts), (text, ROSA, *facts, question(f"e1.{gap}", words))) == ["known"] * known


@pytest.mark.parametrize(("text", "known"), [("My aunt Rosa rang.", True), ("My aunt rang Rosa.", False)])
def test_a_namesakes_name_is_known_once_it_stands_beside_her_description(text, known):
    wanted = gold(ROSA, who("e2", "my boss", "Rosa"))
    turns = [(text, AUNT, question("e1.name", "What's her name?")), ("Both are Rosa, my boss too.",)]
    assert faults(wanted, *turns) == ["known"] * known


def test_the_words_that_got_an_answer_are_known_in_any_language():
    ask = question("e1.name", "¿Cómo se llama tu tía?", "immediate")
    turns = [("Vino mi tía.", AUNT, ask), ("Rosa.", ROSA), ("Gracias.", ask)]
    assert faults(gold(ROSA, asks("e1.name")), *turns) == ["known"]


def test_half_a_birthday_is_no_answer():
    whole = says("e1", "birthday", "12-14", source_span="birthday is in December")
    half = ("My aunt Rosa's birthday is in December.", ROSA, says("e1", "birthday", "December"))
    asked = question("e1.birthday", "When is her birthday?")
    assert faults(gold(ROSA, whole), (*half, asked), ("December 14th.",)) == []
    assert faults(gold(ROSA, whole), (*half, asked), ("The 14th.",)) == []


def test_a_guess_that_is_stored_is_not_what_the_user_said():
    mateo = who("e1", "Mateo", "Mateo")
    guess = (says("user", "parent_of", "e1"), question("e1.relation", "Who is Mateo to you?"))
    assert faults(gold(mateo), ("Mateo has swimming.", mateo, *guess)) == []


@pytest.mark.parametrize(
    ("gap", "words", "unfit"),
    [
        ("e1.name", "What is e1's name?", True),
        ("my_aunt.name", "Who is my_aunt?", True),
        ("p.name", "What is p's name?", True),
        ("mother.name", "mother.name?", True),
        ("user.name", "What is the user's name?", True),
        ("e1.starts_at", "When is her starts_at?", True),
        ("e1.name", "?", True),
        ("e1.name", "Thanks, noted!", True),
        ("e1.name", "When is her birthday?", True),
        ("e1.name", "How is she doing?", True),
        ("e1.name", "Does she go to the opera often?", True),
        ("e1.name", "What's her address?", True),
        ("e1.birthday", "What's her name?", True),
        ("e1.phone", "Where does she live?", True),
        ("e1.relation", "What does she like?", True),
        ("e1.name", "What is {name}?", True),
        ("e1.name", "What is [PERSON_1]'s name?", True),
        ("e1.name", "e1_name", True),
        ("e1.name", "PROVIDE NAME", True),
        ("e1.name", "TODO", True),
        ("e1.name", "Nice weather today.", True),
        ("e1.name", "What is your name?", True),
        ("user.name", "What is your name?", False),
        ("e1.name", "What's your name for her?", False),
        ("e1.name", "Sorry, aunt what?", False),
        ("e1.name", "HER NAME", False),
        ("e1.name", "What's her name [optional]?", False),
        ("e1.name", "Dime su nombre.", False),
        ("e1.name", "What should I put down for her?", False),
        ("e1.name", "What's she known by?", False),
        ("e1.name", "What does she answer to?", False),
        ("e1.name", "What would you like me to write for her?", False),
        ("e1.email", "Is it like ana_ruiz@example.org?", False),
        ("mother.name", "What's your mother's name?", False),
        ("a.name", "Does she have a name?", False),
        ("b12.name", "Who takes the B12?", False),
        ("e1.name", "Which aunt is that?", False),
        ("e1.name", "What's hers?", False),
        ("e1.name", "And the other one?", False),
        ("e1.name", "What does she go by?", False),
        ("e1.name", "Is that Rosalind?", False),
        ("e1.name", "What should I save her as?", False),
        ("e1.name", "¿Cómo se llama tu tía?", False),
        ("e1.name", "Wat is de naam van je tante?", False),
        ("e1.name", "Your aunt ka naam kya hai?", False),
        ("e1.name", "おばさんのお名前は？", False),
        ("e1.relation", "Is she a colleague?", False),
        ("e1.birthday", "The 19th of which month?", False),
        ("e1.ends_at", "How long does it go for?", False),
        ("e1.phone", "How can I reach her?", False),
        ("e1.likes", "What's she into?", False),
    ],
)
def test_unfit_questions(gap, words, unfit):
    handle = gap.partition(".")[0]
    aunt = replace(AUNT, handle="e1" if handle == "user" else handle)
    found = faults(gold(partial=True), ("My aunt takes B12.", aunt, question(gap, words)))
    assert ("unfit" in found) is unfit


def test_together_a_name_from_before_is_known_only_to_a_model_that_was_shown_it(tmp_path):
    named, unnamed = birthday("my aunt", "05-09", "Rosa"), birthday("my aunt", "05-09")
    first = conversation("a", ["My aunt Rosa was born on May 9."], named, [named])
    second = conversation("b", ["My aunt was born on May 9."], unnamed, [unnamed])
    run = ("run", "-json", "-together", write(tmp_path / "set.jsonl", [first, second]))
    replies = iter([named, unnamed])
    with MockModel.answering(lambda _: next(replies)) as model:
        assert json.loads(ftest(*run, model=model).stdout)["totals"]["asking"]["known"] == 1
    assert json.loads(ftest(*run, "-replay").stdout)["totals"]["asking"]["known"] == 0

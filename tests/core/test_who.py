"""Who is who, and what was said, for answers that are right in words that ftest does not know."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from ftest.core.records.fixture import Fixture, Turn
from ftest.core.records.grade import Count
from ftest.core.scoring.right_answer import gold_warnings
from tests.core.homes import Home
from tests.core.worlds import ONTOLOGY, gold, graded, result, says, who
from tests.support import ftest, with_replies, write

CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("identity_cases.jsonl").read_text("utf-8").splitlines()
]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    path = write(tmp_path_factory.mktemp("cases") / "cases.jsonl", list(map(with_replies, CASES)))
    return json.loads(ftest("run", "-replay", "-json", path).stdout)["fixtures"]


@pytest.mark.parametrize("position", range(len(CASES)), ids=[case["id"] for case in CASES])
def test_labelled_case(position, reports):
    got = reports[position]
    for key, right in CASES[position]["right"].items():
        assert ({part: got[key][part] for part in right} if isinstance(right, dict) else got[key]) == right


def cast(written):
    """`my sister=Dana; my boss`. The first of them likes tea."""
    people = [who(f"e{n}", *one.strip().split("=")) for n, one in enumerate(written.split(";"), start=1)]
    return [*people, says("e1", "likes", "tea")]


@pytest.mark.parametrize(
    ("wanted", "given", "text", "found"),
    [
        ("my egbon=Tunde", "my elder brother=Tunde", "", 1),
        ("my egbon=Tunde; my boss=Tunde", "my elder brother=Tunde; my boss=Tunde", "", 1),
        ("my egbon=Tunde; my oga=Tunde", "my elder brother=Tunde; my boss=Tunde", "", 0),
        ("my friend=Dot", "my neighbour=Dot", "", 1),
        ("my friend=Dot; my neighbour", "my neighbour=Dot", "", 0),
        ("my friend=Dot; my neighbour", "my neighbour=Dot; my neighbour", "", 1),
        ("my brother=Sam", "my boss=Sam", "My brother Sam is my boss.", 1),
        ("my brother=Sam", "my boss=Sam", "My brother Sam.", 0),
        ("my stepson=Kit", "my son=Kit", "", 1),
        ("my stepmother=Pat; my mother", "my mother=Pat", "", 0),
        ("my mum=Ida; my son=Theo", "Theo's grandma=Ida; my son=Theo", "Theo", 1),
        ("my mum=Ida; my son=Theo", "Theo's sister=Ida; my son=Theo", "Theo", 0),
        ("my yiayia=Ελένη", "my grandmother=Eleni", "Ελένη, Eleni in English letters", 1),
        ("Ελένη=Ελένη", "Maria=Maria", "Ελένη and Maria", 0),
        ("my egbon", "my elder brother", "My egbon, my elder brother, likes tea.", 1),
        ("my egbon", "my elder brother", "My egbon likes tea, unlike my elder brother.", 0),
        ("my bhai", "my behen", "I saw my bhai. My behen likes tea.", 0),
        ("my girl=Al", "my girlfriend=Al", "", 1),
        ("my younger sister=Al", "my middle sister=Al", "", 1),
        ("Priya=Priya", "the woman who drives Priya", "", 0),
        ("Robert=Robert", "Bob=Bob", "Robert, but we all call him Bob, likes tea.", 1),
        ("Robert=Robert", "Bob=Bob", "Robert (Bob) likes tea.", 1),
        ("Robert=Robert", "Bob=Bob", "Bob, short for Robert, likes tea.", 1),
        ("Robert=Robert", "Bob=Bob", "robert who goes by bob likes tea", 1),
        ("Robert=Robert", "Bob=Bob", "Robert called Bob about tea.", 0),
        ("Robert=Robert", "Bob=Bob", "Robert, Bob and I like tea.", 0),
        ("Robert=Robert", "Bob=Bob", "Robert has a son, we call him Bob.", 0),
        ("Robert=Robert; Bob=Bob", "Bob=Bob", "Robert (Bob too) likes tea.", 0),
        ("Robert=Robert", "Bob=Bob", "Robert (Bob's boss) likes tea.", 0),
        ("Robert=Robert", "Bob=Bob", "I introduced Robert and Bob to everyone.", 0),
        ("Robert=Robert", "Bob=Bob", "Bob, whose real name is Robert, likes tea.", 1),
        ("Robert=Robert", "Bob=Bob", "Robert, her husbands name is Bob.", 0),
        ("Robert=Robert Ruiz", "Bob=Bob", 'Robert "Bob" Ruiz likes tea.', 1),
        ("my boss=Klaus Vogel", "my boss=Herr Vogel", "Klaus Vogel. Herr Vogel.", 1),
        ("my boss=Kenji Tanaka", "my boss=Tanaka-san", "Kenji Tanaka. Tanaka-san.", 1),
        ("Abu Ali=Abu Ali", "Ali=Ali", "Abu Ali came with Ali.", 0),
        ("Thúy=Thúy", "Thùy=Thùy", "Thúy and Thùy.", 0),
        ("Thúy=Thúy", "Thuý=Thuý", "Thúy.", 1),
        ("Thúy=Thúy", "Thuy=Thuy", "Thúy.", 1),
        ("my tita=Baby", "Baby=Baby", "My tita Baby likes tea.", 1),
        ("Mom=Mom", "my mother", "Mom likes tea.", 1),
    ],
)
def test_a_fact_is_found_on_the_same_person_only(wanted, given, text, found):
    assert graded(gold(*cast(wanted)), result(*cast(given)), text=text).statements.found == found


@pytest.mark.parametrize(
    ("wanted", "given", "near"),
    [
        ("my son=Aleksandr", "my son=Sasha", 1),
        ("my son=Aleksandr", "my uncle=Sasha", 0),
        ("my son=Aleksandr; my husband=Sasha", "my son=Sasha; my husband=Aleksandr", 0),
    ],
)
def test_another_name_for_the_same_description_is_near(wanted, given, near):
    grade = graded(gold(*cast(wanted)), result(*cast(given)), text="Aleksandr. Sasha.")
    assert (grade.statements.found, grade.tallies["near"]) == (0, near)


@pytest.mark.parametrize(
    ("wanted", "forbidden"), [("my pikin", 1), ("my mother", 0), ("my pikin; my egbon", 0)]
)
def test_what_is_forbidden_counts_on_somebody_who_may_be_the_same(wanted, forbidden):
    banned = gold(*cast(wanted)[:-1], forbidden=[says("e1", "likes", "tea")])
    assert graded(banned, result(*cast("my child"))).tallies["forbidden"] == forbidden


def test_a_nickname_in_the_answer_shows_who_is_meant():
    given = result(*cast("my uncle=Bob"), says("e1", "nickname", "Robert"))
    assert graded(gold(*cast("my uncle=Robert")), given, text="Robert. Yes, Bob.").perfect


def test_a_vaguer_description_does_not_undo_a_precise_one():
    turns = result(who("e1", "my kid")), result(*cast("my older kid"))
    assert graded(gold(*cast("my younger kid")), *turns).statements.found == 0
    assert graded(gold(*cast("my eldest")), *turns).statements.found == 1


@pytest.mark.parametrize(
    ("text", "found"),
    [("She has lesson at home. It's maths.", 1), ("Her maths lesson, not the lesson at home.", 0)],
)
def test_a_thing_may_be_told_by_where_it_is_unless_the_talk_has_both(text, found):
    wanted, given = (
        [who("e1", mention, type="Activity"), says("e1", "starts_at", "4pm")]
        for mention in ("maths lesson", "lesson at home")
    )
    assert graded(gold(*wanted), result(*given), text=text).statements.found == found


KIN = (
    "sister",
    "brother",
    "mother",
    "father",
    "aunt",
    "uncle",
    "cousin",
    "son",
    "daughter",
    "wife",
    "nephew",
)
NAMES = ("Ada", "Bram", "Cleo", "Dov", "Eshe", "Finn", "Gita")


@pytest.mark.parametrize("seed", range(150))
def test_an_unknown_kinship_word_loses_no_named_persons_facts_and_gains_nobody_elses(seed):
    chance = random.Random(seed)
    names = [name if chance.random() < 0.7 else None for name in chance.sample(NAMES, chance.randint(2, 6))]
    kin = chance.sample(KIN, len(names))
    people = [who(f"e{n}", f"my {kin[n]}", name) for n, name in enumerate(names)]
    facts = [says(person.handle, "likes", f"pastime {n}") for n, person in enumerate(people)]
    moved = [replace(fact, subject=facts[n - 1].subject) for n, fact in enumerate(facts)]

    def in_other_words(ending):
        return [
            replace(person, mention=f"my zor{'bdfgkl'[n]}{ending}") if chance.random() < 0.5 else person
            for n, person in enumerate(people)
        ]

    wanted, given = gold(*in_other_words("a"), *facts), in_other_words("u")
    text = " ".join(filter(None, names))
    marks = graded(wanted, result(*given, *facts), text=text).marks
    found = {mark.gold_index for mark in marks if (mark.question, mark.outcome) == ("statements", "found")}
    assert found >= {n for n, name in enumerate(names) if name}
    assert graded(wanted, result(*given, *moved), text=text).statements.found == 0


def tie(subject, word, other):
    if word.endswith(("_of", "_to")):
        return says(subject, word, other)
    return says(subject, "related_to", word, object=other)


@pytest.mark.parametrize(
    ("wanted", "given", "found"),
    [
        ("e1 grandmother user", "e1 gran user", 1),
        ("e1 grandmother user", "user grandchild e1", 1),
        ("e1 grandmother user", "user grandmother e1", 0),
        ("e1 grandmother user", "e1 grandfather user", 0),
        ("e1 aunt user", "user nephew e1", 1),
        ("e1 cousin user", "user cousin e1", 1),
        ("e1 mother-in-law user", "user son-in-law e1", 1),
        ("e1 stepson user", "user stepmother e1", 1),
        ("e1 ex-wife user", "user ex-husband e1", 1),
        ("e1 carer user", "e1 caregiver user", 1),
        ("e1 carer user", "user carer e1", 0),
        ("e1 egbon user", "e1 Egbon user", 1),
        ("e1 egbon user", "user egbon e1", 0),
        ("e1 egbon user", "e1 brother user", 0),
        ("user parent_of e1", "e1 daughter user", 1),
        ("user parent_of e1", "user mother e1", 1),
        ("user parent_of e1", "e1 mother user", 0),
        ("user parent_of e1", "e1 stepdaughter user", 0),
        ("user parent_of e1", "e1 bonus-daughter user", 0),
        ("user parent_of e1", "e1 twin user", 0),
        ("user sibling_of e1", "e1 twin user", 1),
        ("user spouse_of e1", "e1 wife user", 1),
        ("user spouse_of e1", "e1 partner user", 0),
        ("user reports_to e1", "e1 manager user", 1),
        ("e1 mother user", "user child_of e1", 1),
        ("e1 partner user", "e1 spouse_of user", 0),
    ],
)
def test_a_tie_is_compared_by_meaning_from_either_end(wanted, given, found):
    ana = who("e1", "Ana", "Ana")
    grade = graded(gold(ana, tie(*wanted.split())), result(ana, tie(*given.split())), text="Ana")
    assert grade.statements == Count(1, found, 1 - found)


def test_rel_states_a_tie_and_a_ban_covers_it_in_any_form():
    aunt = who("e1", "Ana", "Ana", rel="aunt_of:user")
    assert graded(
        gold(replace(aunt, attrs={}), tie("e1", "auntie", "user")), result(aunt), text="Ana"
    ).perfect
    partner = who("e1", "my partner")
    banned = gold(partner, forbidden=[says("user", "spouse_of", "e1")])
    assert graded(banned, result(partner, tie("e1", "wife", "user"))).tallies["forbidden"] == 1


@pytest.mark.parametrize(
    ("people", "given", "text", "extra"),
    [
        ("my gran", tie("e1", "grandmother", "user"), "", 0),
        ("my gran", tie("user", "grandson", "e1"), "", 0),
        ("my gran", tie("e1", "niece", "user"), "my gran and my niece", 1),
        ("my gran", tie("e1", "ajji", "user"), "my gran, my ajji", 0),
        ("my gran", tie("e1", "ajji", "user"), "my gran", 1),
        ("my gran; my ajji", tie("e1", "ajji", "user"), "my gran and my ajji", 1),
        ("my gran; my gran's carer", tie("e2", "caregiver", "e1"), "", 0),
        ("my sister", tie("e1", "neighbour", "user"), "My sister is my neighbour.", 0),
        ("my sister", tie("e1", "dentist", "user"), "My sister.", 1),
        ("the fella next door", tie("e1", "neighbour", "user"), "", 0),
        ("Ana=Ana", tie("e1", "cousin", "user"), "Ana", 1),
        ("Robert=Robert", says("e1", "nickname", "Bob"), "Robert. Or Bob.", 0),
        ("Robert=Robert", says("e1", "nickname", "Bob"), "Robert.", 1),
        ("Robert=Robert; Bob=Bob", says("e1", "nickname", "Bob"), "Robert and Bob.", 1),
        ("Stan Dee=Stan Dee", says("e1", "name", "Mr Dee"), "Stan Dee", 0),
    ],
)
def test_what_only_repeats_who_somebody_is_is_not_extra(people, given, text, extra):
    assert graded(gold(*cast(people)), result(*cast(people), given), text=text).statements == Count(
        1, 1, extra
    )


def test_the_ontology_says_which_types_are_people():
    carer = who("e1", "my dad's carer", type="Helper")
    wanted, declared = gold(carer), replace(ONTOLOGY, people=("Person", "Helper"))
    fixture = Fixture("talk", (Turn("user", "My dad's carer."),), wanted)
    assert graded(wanted, result(carer)).placeholders.gold == 0
    assert ["seems to be a person" in doubt for doubt in gold_warnings(fixture, ONTOLOGY)] == [True]
    assert graded(wanted, result(carer), ontology=declared).placeholders == Count(1, 1)
    assert not list(gold_warnings(fixture, declared))


@pytest.mark.parametrize(
    ("mention", "wanted", "given", "found"),
    [
        ("my half brother", "user sibling_of e1", "e1 half-brother user", 1),
        ("my foster son", "user parent_of e1", "e1 foster-son user", 1),
        ("my foster son", "user parent_of e1", "user foster-mother e1", 1),
        ("my foster son", "user parent_of e1", "e1 foster-mother user", 0),
        ("my son", "user parent_of e1", "e1 foster-son user", 0),
        ("my birth mother", "e1 parent_of user", "e1 birth-mother user", 1),
        ("my adopted son", "user parent_of e1", "e1 adopted-son user", 1),
        ("my birth mother", "e1 birth-mother user", "e1 adoptive-mother user", 0),
    ],
)
def test_a_narrower_tie_is_right_where_gold_describes_the_person_so(mention, wanted, given, found):
    ana = who("e1", mention, "Ana")
    grade = graded(gold(ana, tie(*wanted.split())), result(ana, tie(*given.split())), text=f"{mention} Ana")
    assert grade.statements.found == found


DAD, NAMED_DAD = who("dad", "Sam's dad"), who("dad", "Sam's dad", "Sam")


@pytest.mark.parametrize(
    ("turns", "name"),
    [
        ([("Sam's dad is a Sam too.", NAMED_DAD)], "Sam"),
        ([("Sam's dad is called Sam.", NAMED_DAD)], "Sam"),
        ([("Sam's dad rang.", DAD), ("It's Sam.", says("dad", "name", "Sam"))], "Sam"),
        ([("Sam's dad is also Sam.", NAMED_DAD), ("He rang.", who("dad", "Sam's father"))], "Sam"),
        ([("Sam's dad rang, and Sam was out.", NAMED_DAD)], None),
        ([("Sam's dad rang.", DAD), ("Sam's dad again.", says("dad", "name", "Sam"))], None),
    ],
)
def test_somebody_has_their_possessors_name_only_if_the_user_says_so(turns, name):
    home = Home().say("My husband is Sam.", who("sam", "my husband", "Sam"))
    for text, item in turns:
        home.say(text, item)
    assert [(person.handle, person.name) for person in home.people()] == [("sam", "Sam"), ("dad", name)]

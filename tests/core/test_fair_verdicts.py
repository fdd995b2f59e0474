"""Plurals, undeclared handles, bare times and inflected names: what each earns, and what it is forgiven."""

from dataclasses import replace

import pytest

from ftest.core.identity.transcript import Transcript
from ftest.core.records.fixture import ANYONE, Turn
from ftest.core.records.grade import Count
from tests.core.worlds import asks, gold, graded, result, says, who

WELDER = says("user", "role", "welder")
LEV, MINA = who("e1", "my son", "Lev"), who("e2", "my daughter", "Mina")


def test_a_plural_is_not_one_of_its_members():
    answer = result(who("e5", "both kids"), says("e5", "allergic_to", "eggs"))
    grade = graded(gold(who("e1", "my son"), says("e1", "allergic_to", "eggs")), answer, text="both kids")
    assert (grade.statements, grade.tallies["near"]) == (Count(1, 0, 0), 0)


def test_a_plural_in_gold_is_graded_as_anybody():
    kids, eggs = who("e1", "my kids"), says("e1", "allergic_to", "eggs")
    answer = result(kids, eggs, says("e1", "likes", "figs"))
    assert graded(gold(kids, eggs), answer, text="my kids").statements == Count(1, 1, 1)


def of_each(handle, mention):
    tie = says(handle, "parent_of", "user")
    return who(handle, mention), tie, says(handle, "located_in", "Leeds"), asks(f"{handle}.name")


@pytest.mark.parametrize(
    ("text", "answer", "extra", "extra_questions"),
    [
        ("My parents are in Leeds.", of_each("e1", "my parents"), 0, 0),
        ("My parents are in Leeds.", (*of_each("e1", "my mum"), *of_each("e2", "my dad")), 0, 0),
        ("My parents are in Leeds.", of_each("e1", "my mum"), 2, 1),
        ("My cousins are in Leeds.", (*of_each("e1", "my mum"), *of_each("e2", "my dad")), 4, 2),
        ("My parents are in Leeds.", (who("e1", "my parents"), asks("e1.phone")), 0, 1),
        (
            "My kids swim at nine.",
            (
                *(who("e1", "my kids"), who("e2", "swimming", type="Activity")),
                *(says("e1", "has_activity", "e2"), says("e2", "starts_at", "9 am")),
            ),
            0,
            0,
        ),
    ],
)
def test_a_plural_that_gold_leaves_out_is_not_extra(text, answer, extra, extra_questions):
    grade = graded(gold(WELDER), result(WELDER, *answer), text=text)
    assert (grade.statements.extra, grade.immediate.extra) == (extra, extra_questions)


@pytest.mark.parametrize(("listed", "extra"), [((), 0), (("e1",), 1), (("e1", "e2"), 0)])
def test_a_plural_excuses_no_fact_on_the_wrong_child(listed, extra):
    eggs = {handle: says(handle, "allergic_to", "eggs") for handle in ("e1", "e2")}
    wanted = gold(LEV, MINA, *map(eggs.get, listed))
    grade = graded(wanted, result(LEV, MINA, *eggs.values()), text="My kids Lev and Mina. No eggs!")
    assert grade.statements.extra == extra


@pytest.mark.parametrize(("handle", "found"), [("husband", 1), ("sister", 0), ("e7", 0)])
def test_an_undeclared_handle_earns_what_its_words_show(handle, found):
    wanted = gold(who("e1", "my husband"), says("e1", "birthday", "08-08"))
    grade = graded(wanted, result(says(handle, "birthday", "August 8")), text="My husband's is August 8.")
    assert (grade.statements.found, grade.placeholders.found) == (found, found)
    assert (grade.tallies["undeclared"], grade.tallies["near"]) == (1, 0)


@pytest.mark.parametrize("subject", [ANYONE, "e1"])
def test_a_handle_that_says_nothing_is_not_even_anybody(subject):
    tea = says("e7", "likes", "tea")
    assert graded(gold(replace(tea, subject=subject)), result(tea), text="tea").statements == Count(1, 0, 1)


@pytest.mark.parametrize("judge", [None, lambda pairs: [True] * len(pairs)])
@pytest.mark.parametrize(
    ("time", "found", "near"), [("4:30", 0, 1), ("4:30 pm", 1, 0), ("5:30", 0, 0), ("4:30 am", 0, 0)]
)
def test_a_bare_time_is_a_near_miss(time, found, near, judge):
    judo = who("e1", "judo", type="Activity")
    answer = result(judo, says("e1", "starts_at", time))
    grade = graded(gold(judo, says("e1", "starts_at", "16:30")), answer, text="Judo, half four.", judge=judge)
    assert (grade.statements.found, grade.tallies["near"]) == (found, near)


@pytest.mark.parametrize(
    ("text", "name", "is_said"),
    [
        ("Jutro idę do kina z Markiem.", "Marek", True),
        ("Dzisiaj są urodziny Oli.", "Ola", True),
        ("У моего брата Игоря день рождения.", "Игорь", True),
        ("Я иду в кино с Павлом.", "Павел", True),
        ("Huomenna menen Matin kanssa kauppaan.", "Matti", True),
        ("Yarın Ayşe'nin doğum günü.", "Ayşe", True),
        ("Αύριο είναι τα γενέθλια του Γιώργου.", "Γιώργος", True),
        ("Jutro idę do kina z Markiem.", "Marta", False),
        ("Jutro idę do kina z siostrą.", "Kinga", False),
        ("У моего брата Игоря день рождения.", "Иван", False),
        ("I had lunch with Danielle.", "Daniel", False),
        ("Anna.", "Ann", False),
    ],
)
def test_a_name_in_another_grammatical_case_was_said(text, name, is_said):
    assert Transcript([text]).invents(name, person=True) != is_said


def test_the_name_on_a_turn_was_said():
    assert not Transcript.of([Turn("user", "Hello.", name="Dario")]).invents("Dario", person=True)

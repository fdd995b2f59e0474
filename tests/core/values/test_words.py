import pytest

from ftest.core.records.ontology import Predicate
from ftest.core.values import Values, fold

NOTE = Predicate("note")
PLAIN = Predicate("anniversary", plain=True)
SYNONYMS = {"Meals": ("Dining", "eating out", "Food"), "Groceries": ("Food",)}
CATEGORY = Predicate("category", "choice", choices=("Meals", "Groceries", "in_review"), synonyms=SYNONYMS)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("  Peanut\tBUTTER\n", "peanut butter", True), ("Cafe\u0301", "CAFÉ", True),
        ("Straße", "STRASSE", True), ("ﬁve", "five", True), ("O’Neil", "o'neil", True),
        ("a\u200bb", "ab", True), ("café", "cafe", False), ("10²", "102", False),
        ("the rapist", "therapist", False), ("C#", "C", False),
    ],
)  # fmt: skip
def test_fold(one, other, same):
    assert (fold(one) == fold(other)) is same


@pytest.mark.parametrize(
    ("text", "pronoun"),
    [
        ("He/Him/His", "he"), ("her", "she"), ("(they, them)", "they"), ("she/her pronouns", "she"),
        ("she/her/they/them", "she/they"), ("she or they", "she/they"), ("they/she", "they/she"),
        ("xe/xem", "xe"), ("ze/hir/hirs", "ze/hir"), ("ze/zir", "ze/zir"), ("not he", None), ("female", None),
        ("/", None),
    ],
)  # fmt: skip
def test_pronouns(text, pronoun):
    assert Values().read(Predicate("prefers_pronoun", "pronoun"), text) == pronoun


@pytest.mark.parametrize(
    ("text", "boolean"),
    [("Yes.", "true"), ("TRUE", "true"), ("1", "true"), ("no", "false"), ("maybe", None), ("not true", None)],
)
def test_booleans(text, boolean):
    assert Values().read(Predicate("urgent", "boolean"), text) == boolean


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("MEALS", "Meals"),
        ("Eating  out", "Meals"),
        ("In review", "in_review"),
        ("Food", None),
        ("Meal", None),
    ],
)
def test_choices_take_their_declared_spelling(text, choice):
    assert Values().read(CATEGORY, text) == choice


def test_choices_that_differ_only_in_a_hyphen_stay_apart():
    assert not Values().satisfies(
        Predicate("act", "choice", choices=("re-sign", "re sign")), "re-sign", "re sign"
    )


@pytest.mark.parametrize("predicate", [CATEGORY, Predicate("category", synonyms=SYNONYMS)])
@pytest.mark.parametrize(
    ("extracted", "gold", "right"),
    [
        ("dining", "Meals", True), ("Meals", "dining", True), ("dining", "eating out", True),
        ("food", "Meals", True), ("food", "Groceries", True), ("Meals", "Groceries", False),
        ("dining", "Groceries", False), ("fine dining", "Meals", False),
    ],
)  # fmt: skip
def test_synonyms(predicate, extracted, gold, right):
    assert Values().satisfies(predicate, extracted, gold) is right


@pytest.mark.parametrize(
    ("extracted", "gold", "right"),
    [
        ("June 3rd", "06-03", True), ("3 June 2019", "2019-06-03", True), ("2019-06-03", "June 3", True),
        ("7pm", "19:00", True), ("noon", "12 pm", True), ("June 3", "2019-06-03", False),
        ("3.10", "March 10", False), ("3.01", "3.1", False), ("3-14", "14-3", False),
        ("1930", "19:30", False), ("20190603", "2019-06-03", False), ("Christmas", "12-25", False),
        ("1,000", "1000", False), ("Mon June 3", "Tue June 3", False),
    ],
)  # fmt: skip
def test_plain_predicates_compare_whole_dates_and_times(extracted, gold, right):
    assert Values().satisfies(PLAIN, extracted, gold) is right


def test_declared_text_is_only_text():
    assert not Values().satisfies(NOTE, "7pm", "19:00")


@pytest.mark.parametrize("predicate", [NOTE, PLAIN, Predicate("category", synonyms=SYNONYMS)])
@pytest.mark.parametrize("text", [" June  3rd", "Dining"])
def test_text_is_stored_as_written(predicate, text):
    assert Values().canonical(predicate, text) == text

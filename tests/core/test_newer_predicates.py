"""Ages, pets, deaths and the rest; and what was written before the ontology had them."""

from dataclasses import replace

import pytest

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.records.ontology import Predicate
from ftest.core.reply.schema import statement_keys
from ftest.core.request.prompt import messages
from ftest.core.values import Values
from tests.core.homes import Home
from tests.core.worlds import asks, gold, graded, result, says, who
from tests.household.scripted import Scripted

SON, DOG = who("e1", "my son", "Lev"), who("e2", "our dog", type="Pet")
FIGS = says("e1", "likes", "figs")
NEWS = (
    DOG,
    says("e1", "age", "7"),
    says("user", "has_pet", "e2"),
    says("e2", "likes", "shoes"),
    asks("e2.name"),
)


@pytest.mark.parametrize(
    ("text", "age"),
    [("seven", "7"), ("7 years old", "7"), ("aged 91", "91"), ("ninety-one", "91"), ("a 7-year-old", None),
     ("six months old", "6 months"), ("1 week", "1 week"), ("two and a half", "2.5"), ("nearly 7", None),
     ("in her fifties", None), ("7 or 8", None)],
)  # fmt: skip
def test_ages(text, age):
    assert Values().read(Predicate("age", "age"), text) == age


def test_an_age_is_shown_with_the_day_it_was_said():
    home = Home().say("", SON, says("e1", "age", "seven")).later().say("", says("e1", "age", "7"))
    assert 'e1 age "7" valid_from=2026-01-05' in home.later().request()
    assert home.say("", says("e1", "age", "8")).facts() == ["Lev age 8"]


def test_older_gold_loses_no_precision_and_gold_that_knows_them_does():
    older = graded(gold(SON, FIGS), result(SON, FIGS, *NEWS), text="Lev")
    assert (older.perfect, older.tallies["notes"]) == (True, 3)
    newer = graded(
        gold(SON, FIGS, says("e1", "age", "seven years old")), result(SON, FIGS, *NEWS), text="Lev"
    )
    assert (newer.statements.found, newer.statements.extra, newer.immediate.extra) == (2, 2, 1)


@pytest.mark.parametrize("declared", ["age", {"name": "age"}, {"name": "age", "value": "number"}])
@pytest.mark.parametrize(
    "rest", [{"extends": "built-in"}, {"entity_types": ["Person"], "system_prompt": "."}]
)
def test_an_ontology_that_has_one_of_the_names_means_what_it_meant(declared, rest):
    age = load_ontology({**rest, "predicates": [declared]}).predicate("age")
    assert (age.single, age.newer, age.value != "age") == (False, False, True)


@pytest.mark.parametrize("answered", [False, True])
def test_what_gold_doubts_is_neither_missed_nor_extra(answered):
    driver = who("e2", "the driver")
    doubtful = (says("e2", "likes", "jazz"), asks("e2.name"))
    wanted = gold(
        SON, FIGS, replace(driver, optional=True), *doubtful, replace(asks("e1.phone"), optional=True)
    )
    given = (driver, *doubtful, asks("e2.phone"), asks("e1.phone")) if answered else ()
    grade = graded(wanted, result(SON, FIGS, *given), text="Lev")
    assert (grade.perfect, grade.statements.gold, grade.placeholders.gold, grade.immediate.gold) == (
        True,
        1,
        0,
        0,
    )


def test_the_dead_leave_the_agenda_and_their_name_can_wait(tmp_path):
    family = Scripted(tmp_path / "home.db")
    family.say("My gran.", who("gran", "my gran"), says("gran", "birthday", "May 6"), asks("gran.name"))
    assert len(family.home.agenda("2026-05-01", "2026-05-31")) == 1
    family.say("She has died.", says("gran", "died", "true"), today="2026-03-01")
    assert family.home.agenda("2026-05-01", "2026-05-31") == []
    assert [question["priority"] for question in family.home.questions] == ["banked"]


@pytest.mark.parametrize(
    ("line", "offered"),
    [("Answer with confidence.", False), ("It's in confidence: ask.", False), ("Give `confidence`.", True),
     ('Write "confidence": 0.9.', True)],
)  # fmt: skip
def test_a_chance_word_adds_no_key(line, offered):
    ontology = load_ontology({"extends": "built-in", "system_prompt": line})
    assert ("confidence" in statement_keys(ontology)) == offered


def test_the_prompt_leaves_room_in_a_small_context():
    """Ollama's default is 4,096 tokens."""
    home = Home().say("")
    opening = messages(home.talk.context(home.talk.history.turns[0]))[:-1]
    assert sum(len(message["content"]) for message in opening) <= 10_760

"""Which gaps are open and which are answered, as the next prompt and the memory have them."""

from dataclasses import replace
from datetime import date

import pytest

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps
from ftest.core.records.ontology import Predicate

BUILT_IN = load_ontology(None)
OWN = (Predicate("phone_number", "phone"), Predicate("Date-of-Birth", "month_day"), Predicate("pronouns"))
ONTOLOGY = replace(BUILT_IN, predicates=(*BUILT_IN.predicates, *OWN))
AUNT = Entity("p", "Person", "my aunt")
TODAY = date(2026, 3, 10)


def after(*results):
    state = Consolidator(ONTOLOGY, "first", today=TODAY)
    for result in results:
        state.add(Turn("user", "..."), result)
    return state


def asking(gap, entity=AUNT):
    return Result((entity,), followups=(Followup(gap, "immediate"),))


def stating(*statements):
    return Result(statements=statements)


@pytest.mark.parametrize(
    ("gap", "answer", "closes"),
    [
        ("p.name", Statement("p", "name", "Rosa"), True),
        ("p.phone_number", Statement("p", "phone_number", "212 555 0142"), True),
        ("p.phone", Statement("p", "phone_number", "212 555 0142"), True),
        ("p.Date-of-Birth", Statement("p", "Date-of-Birth", "May 6"), True),
        ("p.pronouns", Statement("p", "pronouns", "she"), True),
        ("p.spouse_of", Statement("user", "spouse_of", object="p"), True),
        ("p.birthday", Statement("p", "birthday", "December"), False),
        ("p.birthday", Statement("user", "birthday", "May 6"), False),
        ("p.employer", Statement("p", "employer", "Acme", valid_until="2021-01-31"), False),
    ],
)
def test_an_answer_closes_its_gap_whatever_its_predicate_is_called(gap, answer, closes):
    assert after(asking(gap)).context(Turn("user", "")).gaps == Gaps(open=(gap,))
    state = after(asking(gap), stating(answer))
    assert state.context(Turn("user", "")).gaps == (Gaps(answered=(gap,)) if closes else Gaps(open=(gap,)))
    assert [one.gap for one in state.memory().current().followups] == ([] if closes else [gap])


def test_a_stated_tie_answers_a_relation():
    tie = stating(Statement("p", "related_to", "carer", "user"))
    state = after(asking("p.relation", Entity("p", "Person", "Rosa", name="Rosa")), tie)
    assert state.context(Turn("user", "")).gaps == Gaps(answered=("p.relation",))


def test_a_withdrawn_answer_opens_its_gap_again():
    said = Statement("p", "birthday", "May 6")
    state = after(asking("p.birthday"), stating(said), stating(replace(said, value="05-06", retracted=True)))
    assert state.context(Turn("user", "")).gaps == Gaps(open=("p.birthday",))
    assert not state.memory().questions[0].answered


def test_an_answer_follows_two_handles_that_become_one():
    other = Result((Entity("q", "Person", "Rosa", name="Rosa"),), (Statement("q", "birthday", "May 6"),))
    state = after(asking("p.birthday"), other, stating(Statement("p", "name", "Rosa")))
    assert state.context(Turn("user", "")).gaps == Gaps(answered=("p.birthday",))


def test_the_next_conversation_sees_what_was_left_open():
    state = after(asking("p.name"), asking("p.birthday"), stating(Statement("p", "name", "Rosa")))
    state = Consolidator(ONTOLOGY, "second", today=TODAY, store=state.store)
    assert state.context(Turn("user", "")).gaps == Gaps(open=("p.birthday",))
    state.add(Turn("user", ""), stating(Statement("p", "birthday", "May 6")))
    assert state.context(Turn("user", "")).gaps == Gaps(answered=("p.birthday",))

"""Grading a household: its whole memory, its speakers, and the questions that it has left open."""

from dataclasses import replace
from datetime import date

import pytest

from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.consolidation.store import Store
from ftest.core.identity.transcript import Transcript
from ftest.core.records.fixture import Fixture, SoFar, Turn
from ftest.core.records.grade import Count
from ftest.core.scoring.score import score, who_is_who
from ftest.report.text import grade_line, mark_lines
from tests.core.worlds import ONTOLOGY, asks, gold, result, says, who

LARCH = says("user", "employer", "Larch Print")
QUILLON = says("user", "employer", "Quillon", source_span="at Quillon now")
STARTED = ("I work at Larch Print.", LARCH)
MOVED = ("I'm at Quillon now.", QUILLON)


def last_of(*talks, wanted=None, remembered=None, speakers=()):
    """A household with a conversation a month from January. Each is a turn's text, then its answer."""
    store, conversations, earlier = Store(ONTOLOGY), {}, Transcript()
    for month, (text, *answer) in enumerate(talks, start=1):
        turn = Turn("user", text, name=speakers[month - 1] if speakers else None)
        fixture = Fixture(f"m{month}", (turn,), wanted, today=date(2026, month, 10), remembered=remembered)
        conversation = Consolidator(ONTOLOGY, fixture.name, today=fixture.today, store=store)
        conversation.add(turn, result(*answer))
        conversations[fixture.name] = fixture
        if month < len(talks):
            earlier.add([text, turn.name or ""])
    return fixture, conversation.memory(), earlier, SoFar(store.memory(), conversations)


def graded(*talks, judge=None, **keys):
    fixture, memory, earlier, so_far = last_of(*talks, **keys)
    return score(fixture, memory, ONTOLOGY, earlier_talk=earlier, so_far=so_far, judge=judge)


def marks(grade, outcome):
    return [mark for mark in grade.marks if mark.outcome == outcome]


def test_a_stale_fact_names_the_turn_that_said_it_and_the_one_that_changed_it():
    grade = graded(STARTED, MOVED, remembered=gold(QUILLON, forbidden=[LARCH]))
    assert (grade.remembered, grade.statements, grade.perfect) == (Count(1, 1, 1), Count(), False)
    [stale] = marks(grade, "forbidden")
    assert (stale.question, stale.fact_index) == ("remembered", 0)
    assert grade_line(grade).endswith("; remembered: 1/1 found, 1 extra")
    assert list(mark_lines(grade))[-1].endswith("[said in m1, turn 1; changed in m2, turn 1]")


def test_a_change_that_was_taken_in_is_perfect():
    moved = (*MOVED, replace(LARCH, retracted=True))
    both = gold(QUILLON, forbidden=[LARCH])
    assert graded(STARTED, moved, wanted=both, remembered=both).perfect


@pytest.mark.parametrize(
    ("talks", "said_in", "changed_in"),
    [
        ([MOVED[:1], ("Hello.",)], ("m1", 1), None),
        ([STARTED, MOVED[:1]], ("m1", 1), ("m2", 1)),
        ([("Hello.",), (MOVED[0], LARCH)], ("m2", 1), None),
    ],
)
def test_a_miss_names_its_turns(talks, said_in, changed_in):
    [miss] = marks(graded(*talks, remembered=gold(QUILLON)), "missed")
    assert (miss.said_in, miss.changed_in) == (said_in, changed_in)


@pytest.mark.parametrize("with_remembered", [False, True])
@pytest.mark.parametrize(
    "talks", [[STARTED, MOVED], [("Hello.",), (*MOVED, LARCH)], [STARTED, (*MOVED, LARCH)]]
)
def test_what_gold_forbids_is_counted_once_wherever_it_was_stored(talks, with_remembered):
    both = gold(QUILLON, forbidden=[LARCH])
    grade = graded(*talks, wanted=both, remembered=both if with_remembered else None)
    assert grade.tallies["forbidden"] == 1
    assert grade.statements.extra + grade.remembered.extra <= 1


def test_a_ban_is_on_the_one_who_was_spoken_of():
    ana, eva = who("e1", "my sister", "Ana"), who("e2", "my sister", "Eva")
    told = ("My sisters Ana and Eva. Ana hates figs.", ana, eva, says("e1", "dislikes", "figs"))
    wanted = gold(who("e9", "my sister"), forbidden=[says("e9", "dislikes", "figs")])
    for handle, forbidden in (("e1", 1), ("e2", 0)):
        later = ("My sister does like figs.", says(handle, "likes", "figs"))
        assert graded(told, later, wanted=wanted).tallies["forbidden"] == forbidden


def test_a_ban_on_something_never_stored_does_not_fall_on_another_thing():
    told = ("I do yoga.", who("e1", "yoga", type="Activity"), says("user", "has_activity", "e1"))
    wanted = gold(who("e1", "pottery", type="Activity"), forbidden=[says("user", "has_activity", "e1")])
    assert graded(told, ("I might try pottery.",), wanted=wanted).perfect


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (says("user", "birthday", "tomorrow"), says("user", "birthday", "01-11")),
        (replace(LARCH, valid_from="Monday"), replace(LARCH, valid_from="2026-01-12")),
        (replace(LARCH, valid_until="next month"), replace(LARCH, valid_until="2026-02-28")),
        (
            replace(LARCH, valid_until="2026-02-28"),
            replace(LARCH, valid_until="next month", source_span="soon"),
        ),
    ],
)
def test_each_fact_is_read_as_of_the_day_it_was_said(given, wanted):
    grade = graded(("It is soon.", given), ("Hello.",), ("Hello.",), remembered=gold(wanted))
    assert grade.remembered == Count(1, 1, 0)


@pytest.mark.parametrize(("months", "is_over"), [(1, False), (2, True)])
def test_what_is_over_by_the_last_day_is_history(months, is_over):
    talks = [("I leave soon.", replace(LARCH, valid_until="next month")), *[("Hello.",)] * months]
    assert graded(*talks, remembered=gold(forbidden=[LARCH])).perfect == is_over


def test_a_judge_is_shown_the_turn_of_the_earlier_conversation():
    asked = []
    told = ("I'm a night nurse.", says("user", "role", "night nurse"))
    wanted = gold(says("user", "role", "nurse"))
    grade = graded(told, ("Hello.",), remembered=wanted, judge=lambda pairs: asked.extend(pairs) or [True])
    assert (grade.remembered, [pair.turn for pair in asked]) == (Count(1, 1, 0), [told[0]])


def test_somebody_is_known_by_a_former_description():
    tie = says("e1", "related_to", "boyfriend", object="user")
    met = ("My boyfriend likes tea.", who("e1", "my boyfriend"), tie, says("e1", "likes", "tea"))
    wanted = gold(who("e1", "my boyfriend"), says("e1", "likes", "tea"))
    assert graded(met, ("We split up.", replace(tie, retracted=True)), remembered=wanted).perfect


@pytest.mark.parametrize("asks_again", [False, True])
@pytest.mark.parametrize("gold_asks", [False, True])
def test_a_question_left_open_counts_as_asked(asks_again, gold_asks):
    aunt, tea = who("e1", "my aunt"), says("e1", "likes", "tea")
    later = ("My aunt likes tea.", tea, *[asks("e1.name")] * asks_again)
    grade = graded(
        ("My aunt rang.", aunt, asks("e1.name")),
        later,
        wanted=gold(aunt, tea, *[asks("e1.name")] * gold_asks),
    )
    assert (grade.immediate, grade.perfect) == (Count(gold_asks, gold_asks, 0), True)
    assert grade.tallies["repeated"] == asks_again


def test_an_undeclared_handle_is_counted_in_one_conversation():
    talks = [
        ("My aunt likes tea.", says("aunt", "likes", "tea")),
        ("And figs.", says("aunt", "likes", "figs")),
    ]
    counted = [graded(*talks[:number], wanted=gold()).tallies["undeclared"] for number in (1, 2)]
    assert counted == [1, 0]


AT_HOME = (
    "My husband is Dario. I have a sister and a son, and my mother-in-law is near.",
    who("e1", "my husband", "Dario"),
    who("e2", "my sister"),
    who("e3", "my son"),
    who("e4", "my mother-in-law"),
)
TWO = ("Marisol", "Dario")


@pytest.mark.parametrize(
    ("in_gold", "answered", "found"),
    [
        (who("user", "I"), who("user", "I"), 1),
        (who("e9", "my sister"), who("e5", "my sister"), 1),
        (who("e9", "my sister"), who("e2", "Marisol's sister"), 0),
        (who("e9", "my wife's sister"), who("e2", "Marisol's sister"), 1),
        (who("e9", "my son"), who("e3", "Marisol's son"), 1),
        (who("e9", "my mother"), who("e4", "Marisol's mother-in-law"), 1),
        (who("e9", "my wife"), who("marisol", "my wife", "Marisol"), 1),
        (who("e9", "my wife"), who("user", "I"), 0),
        (who("e9", "my husband", "Dario"), who("user", "I"), 1),
    ],
)
def test_a_second_speakers_gold_is_from_their_own_side(in_gold, answered, found):
    later = ("Somebody likes tea.", answered, says(answered.handle, "likes", "tea"))
    wanted = gold(in_gold, says(in_gold.handle, "likes", "tea"))
    grade = graded(AT_HOME, later, wanted=wanted, speakers=TWO)
    assert (grade.statements.found, grade.tallies["invented_names"]) == (found, 0)


def test_remembered_is_from_the_first_speakers_side():
    later = (
        "My sister and I like tea.",
        who("e5", "my sister"),
        *(says(end, "likes", "tea") for end in ("e5", "user")),
    )
    people = who("e1", "my husband", "Dario"), who("e2", "my husband's sister")
    remembered = gold(*people, says("e1", "likes", "tea"), says("e2", "likes", "tea"))
    assert graded(AT_HOME, later, remembered=remembered, speakers=TWO).remembered == Count(2, 2, 0)


def test_a_second_speakers_ban_is_on_their_own_facts():
    told = ("My husband Dario and I work there.", AT_HOME[1], LARCH, replace(LARCH, subject="e1"))
    fixture, memory, earlier, so_far = last_of(
        told, MOVED, wanted=gold(QUILLON, forbidden=[LARCH]), speakers=TWO
    )
    [stale] = marks(score(fixture, memory, ONTOLOGY, earlier_talk=earlier, so_far=so_far), "forbidden")
    subject = so_far.memory.facts[stale.fact_index].statement.subject
    assert who_is_who(fixture, memory, ONTOLOGY)["user"] == subject != "user"


@pytest.mark.parametrize(("in_gold", "found"), [("my mother", 1), ("my mother-in-law", 0), ("my father", 0)])
def test_a_second_speakers_mother_in_law_is_the_firsts_mother(in_gold, found):
    later = ("My mother-in-law likes tea.", who("e5", "my mother-in-law"), says("e5", "likes", "tea"))
    remembered = gold(who("e1", in_gold), says("e1", "likes", "tea"))
    assert graded(AT_HOME, later, remembered=remembered, speakers=TWO).remembered.found == found


@pytest.mark.parametrize("wife", ["first wife", "late wife", "ex-wife"])
def test_the_mother_of_his_earlier_wife_is_not_the_speakers(wife):
    later = ("She likes tea.", who("e5", f"Dario's {wife}'s mother"), says("e5", "likes", "tea"))
    remembered = gold(who("e1", "my mother"), who("e2", "my husband", "Dario"), says("e1", "likes", "tea"))
    assert graded(AT_HOME, later, remembered=remembered).remembered.found == 0

"""Near misses, their settling, and the reasons given for a miss."""

import random
from dataclasses import replace

import pytest

from ftest.core.records.grade import Count, Doubt
from ftest.core.scoring.statements.judge import judge_messages
from ftest.core.scoring.statements.near import settled
from tests.core.worlds import gold, graded, result, says, who

TEXT = "Ana, a night nurse, and Ben like tea and figs. My egbon has football after mass. In May, mid month."
ANA, BEN = who("e1", "Ana", "Ana"), who("e2", "Ben", "Ben")
EGBON, BROTHER = who("e1", "my egbon"), who("e1", "my elder brother")
SOCCER, FOOTBALL = (who("e3", sport, type="Activity") for sport in ("soccer", "football"))
TEA = says("e1", "likes", "tea")


def plays(**more):
    return says("user", "has_activity", "e3", **more)


NEAR = {
    "text": (
        [ANA, says("e1", "role", "nurse")],
        [ANA, says("e1", "role", "night nurse")],
        [Doubt("value", "role", "nurse", "night nurse")],
    ),
    "an unread value": (
        [says("user", "birthday", "05-15")],
        [says("user", "birthday", "May, mid month")],
        [Doubt("value", "birthday", "05-15", "May, mid month")],
    ),
    "an unread qualifier": (
        [SOCCER, plays(recurrence="FREQ=WEEKLY;BYDAY=SU")],
        [SOCCER, plays(recurrence="after mass")],
        [Doubt("qualifier", "recurrence", "FREQ=WEEKLY;BYDAY=SU", "after mass")],
    ),
    "a person": ([EGBON, TEA], [BROTHER, TEA], [Doubt("entity", "e1", "my egbon", "my elder brother")]),
    "a thing": ([SOCCER, plays()], [FOOTBALL, plays()], [Doubt("entity", "e3", "soccer", "football")]),
    "a value for a thing": (
        [SOCCER, plays()],
        [says("user", "has_activity", "football")],
        [Doubt("entity", "e3", "soccer", "football")],
    ),
    "a thing for a value": (
        [says("user", "has_activity", "soccer")],
        [FOOTBALL, plays()],
        [Doubt("value", "has_activity", "soccer", "football")],
    ),
    "a tie": (
        [ANA, says("e1", "sibling_of", "user")],
        [ANA, says("e1", "related_to", "egbon", object="user")],
        [Doubt("value", "sibling_of", "sibling", "egbon")],
    ),
    "two doubts": (
        [EGBON, says("e1", "role", "nurse")],
        [BROTHER, says("e1", "role", "night nurse")],
        [
            Doubt("entity", "e1", "my egbon", "my elder brother"),
            Doubt("value", "role", "nurse", "night nurse"),
        ],
    ),
}


@pytest.mark.parametrize(("wanted", "given", "doubts"), NEAR.values(), ids=NEAR)
def test_a_near_miss_is_a_miss_until_its_doubts_are_settled(wanted, given, doubts):
    def grade(current):
        return graded(current, result(*given), text=TEXT)

    first = grade(gold(*wanted))
    assert (first.statements.found, first.tallies["near"], list(first.marks[0].doubts)) == (0, 1, doubts)
    accepted = gold(*wanted)
    for doubt in doubts:
        refused = grade(settled(accepted, 0, doubt, same=False))
        assert (refused.statements.found, refused.tallies["near"]) == (0, 0)
        accepted = settled(accepted, 0, doubt, same=True)
    assert grade(accepted).statements == Count(1, 1, 0)
    assert graded(accepted, result(*wanted), text=TEXT).statements == Count(1, 1, 0)


@pytest.mark.parametrize(("wanted", "given", "doubts"), NEAR.values(), ids=NEAR)
@pytest.mark.parametrize("verdict", [True, False])
def test_a_judge_decides_near_misses_with_the_turn_in_view(wanted, given, doubts, verdict):
    asked = []

    def judge(pairs):
        asked.extend(pairs)
        return [verdict] * len(pairs)

    grade = graded(gold(*wanted), result(*given), text=TEXT, judge=judge)
    assert (grade.statements.found, grade.tallies["judged"], grade.tallies["near"]) == (verdict, verdict, 0)
    assert [(pair.gold, pair.extracted) for pair in asked] == [(one.gold, one.extracted) for one in doubts]
    assert all(TEXT in judge_messages(pair)[-1]["content"] for pair in asked)


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ([ANA, TEA], [ANA, says("e1", "likes", "coffee")]),
        ([ANA, TEA], [BEN, replace(TEA, subject="e2")]),
        ([who("e1", "my landlord"), TEA], [who("e1", "my friend"), TEA]),
        ([who("e1", "my mother"), TEA], [who("e1", "my stepmother"), TEA]),
        ([EGBON, who("e2", "my elder brother"), TEA], [BROTHER, TEA]),
        ([ANA, BEN, TEA, says("e2", "likes", "figs")], [ANA, says("e1", "likes", "figs")]),
        ([SOCCER, plays(recurrence="Sundays")], [SOCCER, plays(recurrence="Mondays")]),
        ([SOCCER, plays(recurrence="Sundays")], [SOCCER, plays()]),
        ([ANA, says("e1", "sibling_of", "user")], [ANA, says("e1", "related_to", "nurse", object="user")]),
    ],
)
def test_what_the_rules_can_decide_is_not_near(wanted, given):
    grade = graded(gold(*wanted), result(*given), text=TEXT)
    assert (grade.statements.found, grade.tallies["near"]) == (0, 0)


def test_one_answer_is_near_one_gold_statement_only():
    wanted = gold(says("user", "role", "nurse"), says("user", "role", "midwife"))
    assert graded(wanted, result(says("user", "role", "night nurse")), text=TEXT).tallies["near"] == 1


@pytest.mark.parametrize("seed", range(60))
def test_a_review_ends_and_never_lowers_the_score(seed):
    chance = random.Random(seed)
    mentions, pastimes = ["my egbon", "my oga", "my brother", "my bua", "my aunt", "my boss"], TEXT.split()

    def side():
        people = [who(f"e{n}", mention) for n, mention in enumerate(chance.sample(mentions, 3))]
        return [*people, *(says(one.handle, "likes", chance.choice(pastimes[-6:])) for one in people * 2)]

    wanted, given, asked, found = gold(*side()), result(*side()), set(), 0
    while mark := next((one for one in graded(wanted, given, text=TEXT).marks if one.near), None):
        assert (mark.gold_index, mark.doubts[0]) not in asked
        asked.add((mark.gold_index, mark.doubts[0]))
        wanted = settled(wanted, mark.gold_index, mark.doubts[0], same=chance.random() < 0.5)
        before, found = found, graded(wanted, given, text=TEXT).statements.found
        assert found >= before


def dose(mention, handle):
    return who(handle, mention, "Zyrtec", "Activity")


@pytest.mark.parametrize(
    ("wanted", "given", "reason"),
    [
        ([ANA, TEA], [], ("Ana", "absent", "Ana was not extracted")),
        ([ANA, TEA], [who("e1", "my bua")], ("Ana", "absent", "nothing extracted was recognised as Ana")),
        (
            [who("e1", "my cousin", "Ben"), TEA],
            [who("e1", "my husband", "Ben")],
            ("Ben (my cousin)", "absent", "the extracted Ben (my husband) was not taken for Ben (my cousin)"),
        ),
        (
            [EGBON, TEA],
            [BROTHER, TEA],
            ("my egbon", "maybe the same entity", "extracted tea for my elder brother"),
        ),
        (
            [dose("Ana's Zyrtec", "e1"), dose("Ben's Zyrtec", "e2"), says("e1", "starts_at", "9am")],
            [dose("Ana's Zyrtec", "e1"), dose("Ben's Zyrtec", "e2"), says("e2", "starts_at", "9am")],
            ("Ana's Zyrtec", "wrong thing", "extracted 9am for Ben's Zyrtec"),
        ),
        (
            [who("e1", "my son"), who("e2", "my son"), TEA],
            [who("e1", "my son"), who("e2", "my son")],
            ("my son [e1]", "absent", ""),
        ),
        (
            [says("user", "located_in", "Ely")],
            [says("user", "located_in", "Ely", valid_until="2020-01-01")],
            ("the speaker", "wrong qualifier", "extracted until 2020-01-01"),
        ),
    ],
)
def test_a_reason_is_true(wanted, given, reason):
    mark = graded(gold(*wanted), result(*given), text=f"{TEXT} Zyrtec").marks[0]
    assert (mark.who, mark.why, mark.detail) == reason


def test_a_note_is_extra_only_if_gold_forbids_it():
    given = result(says("user", "likes", "tea"), says("user", "note", "rings late"))
    for forbidden, counts in (([], (0, 1)), ([says("user", "note")], (1, 0))):
        grade = graded(gold(says("user", "likes", "tea"), forbidden=forbidden), given)
        assert (grade.statements.extra, grade.tallies["notes"], grade.perfect) == (*counts, not forbidden)


@pytest.mark.parametrize(
    ("until", "over"),
    [
        ("2021", True),
        ("June 2025", True),
        ("2026-02", True),
        ("last year", True),
        ("2026", False),
        ("2026-03-02", False),
    ],
)
def test_history_is_neither_extra_nor_forbidden(until, over):
    wanted = gold(forbidden=[says("user", "employer", "Acme")])
    assert graded(wanted, result(says("user", "employer", "Acme", valid_until=until))).perfect == over

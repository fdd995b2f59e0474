import json
from dataclasses import replace
from pathlib import Path

import pytest

from ftest.core.records.facts import Statement
from ftest.core.records.fixture import ANYONE
from ftest.core.records.grade import Count
from ftest.core.records.ontology import Predicate
from tests.core.worlds import ONTOLOGY, asks, gold, graded, result, says, who
from tests.support import ftest, with_replies, write

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "scoring_cases.jsonl").read_text("utf-8").splitlines()]
SON, WIFE = who("e1", "my son"), who("e2", "my wife")


def weekly(days, **more):
    return says("e1", "has_activity", "judo", recurrence=f"FREQ=WEEKLY;BYDAY={days}", **more)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """The model-labelled cases, replayed once for each method."""
    path = write(tmp_path_factory.mktemp("cases") / "cases.jsonl", list(map(with_replies, CASES)))
    run = ("run", "-replay", "-ontology", HERE / "scoring_ontology.json", path)
    classic = [
        line
        for line in ftest(*run, "-scoring", "classic").stdout.splitlines()
        if line.startswith("statements:")
    ]
    return list(zip(json.loads(ftest(*run, "-json").stdout)["fixtures"], classic, strict=True))


@pytest.mark.parametrize("position", range(len(CASES)), ids=[case["id"] for case in CASES])
def test_labelled_case(position, reports):
    case, (got, classic) = CASES[position], reports[position]
    for key, right in case["right"].items():
        assert ({part: got[key][part] for part in right} if isinstance(right, dict) else got[key]) == right
    assert classic == case["classic"]


@pytest.mark.parametrize(
    ("wanted", "given", "count"),
    [
        ([weekly("TU,TH")], [weekly("TU"), weekly("TH")], Count(1, 1, 0)),
        ([weekly("TU"), weekly("TH")], [weekly("TU,TH")], Count(2, 2, 0)),
        ([weekly("MO,TU"), weekly("WE")], [weekly("MO"), weekly("TU,WE")], Count(2, 2, 0)),
        ([weekly("TU,TH")], [weekly("TU")], Count(1, 0, 1)),
        ([weekly("TU,TH")], [weekly("TU"), weekly("TH"), weekly("FR")], Count(1, 0, 3)),
        ([weekly("TU"), weekly("TH")], [weekly("TU")], Count(2, 1, 0)),
        (
            [weekly("TU"), weekly("TH", optional=True), weekly("FR", optional=True)],
            [weekly("TU,TH")],
            Count(1, 1, 0),
        ),
        ([weekly("MO", valid_until="2026-12-25")], [weekly("MO;UNTIL=20261225")], Count(1, 1, 0)),
        ([weekly("MO", valid_until="2026-12-25")], [weekly("MO", valid_until="Christmas")], Count(1, 1, 0)),
        ([weekly("MO", valid_until="2026-12-25")], [weekly("MO")], Count(1, 0, 1)),
        ([says("e1", "has_activity", "judo")], [weekly("MO")], Count(1, 1, 0)),
        ([says("e2", "parent_of", "e1")], [says("e1", "child_of", "e2")], Count(1, 1, 0)),
        ([says("e2", "parent_of", "e1")], [says("e1", "parent_of", "e2")], Count(1, 0, 1)),
        ([says("e1", "likes", "films", also=("movies",))], [says("e1", "likes", "Movies")], Count(1, 1, 0)),
        ([says("e1", "likes", "tea", optional=True)], [], Count(0, 0, 0)),
        ([says("e1", "likes", "tea", optional=True)], [says("e1", "likes", "tea")], Count(0, 0, 0)),
        (
            [says("e1", "likes", "tea", also=("chai",)), says("e1", "likes", "chai")],
            [says("e1", "likes", "chai")],
            Count(2, 1, 0),
        ),
        (
            [says("e1", "likes", "tea", also=("chai",)), says("e1", "likes", "chai")],
            [says("e1", "likes", "chai"), says("e1", "likes", "tea")],
            Count(2, 2, 0),
        ),
        (
            [says("e1", "birthday", "03-04")],
            [says("e1", "birthday", "March 4"), says("e1", "birthday", "2019-03-04")],
            Count(1, 1, 0),
        ),
    ],
)
def test_statements(wanted, given, count):
    assert graded(gold(SON, WIFE, *wanted), result(SON, WIFE, *given)).statements == count


@pytest.mark.parametrize("rel", ["child_of:user", "son_of:user", "kid_of:me", "son"])
def test_rel_satisfies_the_statement_that_says_the_same(rel):
    wanted = gold(SON, says("user", "parent_of", "e1"))
    assert graded(wanted, result(who("e1", "my son", rel=rel))).statements == Count(1, 1, 0)


def test_repeating_golds_name_or_rel_is_not_extra():
    wanted = gold(who("e1", "my son", "Bo", rel="son_of:user"))
    given = result(SON, says("e1", "name", "Bo"), says("user", "parent_of", "e1"))
    assert graded(wanted, given, text="Bo").perfect


def test_a_value_stands_for_the_entity_that_it_names():
    wanted = gold(SON, who("e2", "judo class", type="Activity"), says("e1", "has_activity", "e2"))
    assert graded(wanted, result(SON, says("e1", "has_activity", "judo"))).statements.found == 1
    assert graded(wanted, result(SON, says("e1", "has_activity", "piano class"))).statements.found == 0


@pytest.mark.parametrize(
    ("given", "why", "detail"),
    [
        ([], "absent", ""),
        ([replace(weekly("TU"), subject="e2")], "wrong person", "extracted judo for my wife"),
        ([replace(weekly("TU"), value="chess")], "wrong value", "extracted chess"),
        ([weekly("FR")], "wrong qualifier", "extracted on FREQ=WEEKLY;BYDAY=FR"),
    ],
)
def test_a_miss_says_who_and_why(given, why, detail):
    mark = graded(gold(SON, WIFE, weekly("TU")), result(SON, WIFE, *given)).marks[0]
    assert (mark.outcome, mark.who, mark.why, mark.detail) == ("missed", "my son", why, detail)


def test_partial_gold_forgives_what_it_leaves_out_but_not_what_it_rules_out():
    wanted = gold(SON, says("e1", "birthday", "03-04"), forbidden=[says("e1", "likes", "eels")], partial=True)
    grade = graded(
        wanted, result(SON, says("e1", "birthday", "03-04"), says("e1", "likes", "tea"), asks("e1.name"))
    )
    assert grade.perfect
    grade = graded(wanted, result(SON, says("e1", "birthday", "03-05"), says("e1", "likes", "eels")))
    assert (grade.statements, grade.tallies["forbidden"]) == (Count(1, 0, 2), 1)


@pytest.mark.parametrize(
    ("value", "found"), [("york", 1), ("New York", 0), ("not York", 0), ("York or Hull", 0)]
)
def test_a_value_that_only_contains_a_name_is_not_that_entity(value, found):
    wanted = gold(who("e1", "York", "York", "Place"), says("user", "located_in", "e1"))
    assert graded(wanted, result(says("user", "located_in", value))).statements.found == found


@pytest.mark.parametrize(
    ("wanted", "given", "forbidden"),
    [
        ([], "TU,TH", 1),
        ([weekly("TU,TH")], "TU,TH", 0),
        ([weekly("TU,TH")], "MO,TH", 1),
        ([weekly("TU,TH")], "MO,TU", 1),
        ([says("e1", "has_activity", "chess", recurrence="FREQ=WEEKLY;BYDAY=TH")], "TU,TH", 1),
    ],
)
def test_one_forbidden_day_among_others_counts_unless_gold_wants_it(wanted, given, forbidden):
    case = gold(SON, *wanted, forbidden=[weekly("MO,TH")], partial=True)
    assert graded(case, result(SON, weekly(given))).tallies["forbidden"] == forbidden


def test_a_second_name_that_nobody_said_is_invented():
    given = result(who("e1", "Ann", "Ann"), says("e1", "name", "Greg"))
    assert graded(gold(), given, text="Ann").tallies["invented_names"] == 1


def test_forbidden_respects_the_person_and_the_qualifiers():
    wanted = gold(SON, WIFE, weekly("TU"), forbidden=[weekly("MO"), Statement("e2", "employer")])
    assert graded(wanted, result(SON, weekly("TU"), says("e1", "employer", "Acme"))).tallies["forbidden"] == 0
    assert (
        graded(wanted, result(SON, WIFE, weekly("MO"), says("e2", "employer", "Acme"))).tallies["forbidden"]
        == 2
    )


def test_a_flat_row_cannot_be_passed_by_giving_every_choice():
    ontology = replace(ONTOLOGY, predicates=(Predicate("topic", "choice", choices=("billing", "praise")),))
    wanted = gold(says(ANYONE, "topic", "billing"), partial=True)
    billing, praise = says("e1", "topic", "billing"), says("user", "topic", "praise")
    assert graded(wanted, result(SON, billing), ontology=ontology).statements == Count(1, 1, 0)
    assert graded(wanted, result(SON, billing, praise), ontology=ontology).statements == Count(1, 0, 2)


def test_an_undeclared_gold_handle_may_be_the_speaker():
    assert graded(gold(says("e1", "likes", "tea")), result(says("user", "likes", "tea"))).perfect


def test_a_literal_object_in_gold_without_entities_is_a_value():
    wanted = gold(says("user", "employer", object="Acme"))
    for name, found in (("Acme", 1), ("Bolt", 0)):
        given = result(who("e1", name, name, "Organization"), says("user", "employer", "e1"))
        assert graded(wanted, given, text="Acme, Bolt").statements.found == found


def test_the_speaker_may_be_extracted_under_their_own_name():
    wanted = gold(WIFE, says("user", "name", "Ada"), says("user", "spouse_of", "e2"))
    given = result(who("e1", "Ada", "Ada"), who("e2", "Ada's wife"), says("e1", "spouse_of", "e2"))
    assert graded(wanted, given, text="I'm Ada.").perfect


def test_cautions_are_counted_without_changing_the_score():
    tea = says("e1", "likes", "tea")
    given = result(SON, replace(tea, source_span="adores tea", confidence=0.4))
    grade = graded(gold(SON, tea), given, text="My son likes tea.")
    assert (grade.tallies["ungrounded_spans"], grade.tallies["unsure"], grade.perfect) == (1, 1, True)
    given = result(SON, replace(tea, source_span="LIKES  tea!", confidence=0.7))
    grade = graded(gold(SON, tea), given, text="My son likes tea.")
    assert (grade.tallies["ungrounded_spans"], grade.tallies["unsure"]) == (0, 0)


@pytest.mark.parametrize(
    ("verdict", "count", "judged", "unscored"),
    [(True, Count(2, 1, 1), 1, 0), (False, Count(2, 0, 2), 0, 0), (None, Count(1, 0, 1), 0, 1)],
)
def test_the_judge_sees_only_unmatched_free_text(verdict, count, judged, unscored):
    asked = []

    def judge(pairs):
        asked.extend(pairs)
        return [verdict] * len(pairs)

    wanted = gold(SON, says("e1", "likes", "films"), says("e1", "birthday", "03-04"))
    grade = graded(
        wanted, result(SON, says("e1", "likes", "movies"), says("e1", "birthday", "03-05")), judge=judge
    )
    assert asked == [("likes", "films", "movies", "")]
    assert (grade.statements, grade.tallies["judged"], grade.tallies["unscored"]) == (count, judged, unscored)


def test_an_inverse_counts_in_the_row_of_the_declared_predicate():
    wanted = gold(SON, WIFE, says("user", "parent_of", "e1"))
    grade = graded(wanted, result(SON, WIFE, says("e1", "child_of", "user"), says("e2", "child_of", "user")))
    rows = [(mark.predicate, mark.outcome) for mark in grade.marks if mark.question == "statements"]
    assert rows == [("parent_of", "found"), ("parent_of", "extra")]


def test_a_miss_tells_an_inverse_the_way_round_that_gold_does():
    wanted = gold(SON, WIFE, says("e2", "parent_of", "e1"))
    missed = graded(wanted, result(SON, WIFE, says("e1", "child_of", "user"))).marks[0]
    assert (missed.why, missed.detail) == ("wrong person", "extracted my son for the speaker")

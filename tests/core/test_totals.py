from dataclasses import replace

import pytest

from ftest.core.records.grade import Count, Mark
from ftest.core.results.totals import totals, unstable
from tests.made_runs import cut_off, graded, run_of, slipping, without_gold


def with_grade(fixture, **changes):
    return replace(fixture, grade=replace(fixture.grade, **changes))


def test_counts_add_up_by_question_predicate_and_tag():
    total = totals(
        run_of(
            graded("a", "110", ["x"], tags=("kids", "dates")),
            graded("b", "1", tags=("kids", "kids")),
            cut_off("c", tags=("lost",)),
            without_gold("d"),
        )
    )
    assert total.count("statements") == Count(4, 3, 1)
    assert total.by_predicate == {"likes": Count(4, 3), "note": Count(extra=1)}
    assert total.by_tag == {"dates": Count(3, 2, 1), "kids": Count(4, 3, 1)}
    assert (total.perfect, total.graded, total.precision) == (Count(2, 1), 2, 0.75)
    assert total.usage.calls == 4, "an ungraded fixture still costs"


def test_accuracy_is_the_lowest_question_that_has_gold():
    total = totals(run_of(with_grade(graded("a", "1111"), immediate=Count(4, 1, 1))))
    assert (total.accuracy, total.immediate_precision) == (0.25, 0.5)


@pytest.mark.parametrize("fixtures", [(), (without_gold("a"),), (cut_off("a"),), (graded("a", ""),)])
def test_nothing_to_find_is_no_score(fixtures):
    total = totals(run_of(*fixtures))
    assert total.accuracy is total.precision is total.interval("statements") is None


def test_a_forbidden_statement_is_one_extra():
    fixture = graded("a", "", ["x"])
    marks = (*fixture.grade.marks, Mark("statements", "forbidden", "note=x", "user", predicate="note"))
    assert totals(run_of(with_grade(fixture, marks=marks))).by_predicate == {"note": Count(extra=1)}


def test_identical_repeats_add_to_the_counts_but_not_to_the_certainty():
    once = slipping(10, 3)
    thrice = run_of(*(replace(fixture, repeat=n) for fixture in once.fixtures for n in (1, 2, 3)))
    total = totals(thrice)
    assert (total.count("statements"), total.graded, total.conversations) == (Count(30, 21), 30, 10)
    assert total.interval("statements") == totals(once).interval("statements")


def came_and_went(*fixtures):
    run = run_of(*(replace(fixture, repeat=n) for n, fixture in enumerate(fixtures, 1)))
    return [(item.mark.outcome, item.mark.label, item.times, item.of) for item in unstable(run)]


def test_unstable_facts_are_those_of_some_repeats_but_not_all():
    repeats = graded("a", "110", ["x", "y", "y"]), graded("a", "100", ["X"]), graded("a", "110", ["x"])
    assert came_and_went(*repeats) == [("found", "likes=1", 2, 3), ("extra", "note=y", 1, 3)]


def test_a_repeat_that_the_endpoint_lost_is_no_instability():
    assert came_and_went(graded("a", "1"), cut_off("a"), graded("a", "1")) == []


def test_facts_are_unstable_without_gold_too():
    repeats = without_gold("a", ["tea", "jam"]), without_gold("a", ["tea"])
    assert came_and_went(*repeats) == [("found", "likes=jam", 1, 2)]

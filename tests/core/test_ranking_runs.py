import random
from dataclasses import replace

import pytest

from ftest.core.errors import InputError
from ftest.core.records.grade import Count, Grade
from ftest.core.results import stats
from ftest.core.results.ranking import rank_runs
from tests.made_runs import SIGNATURE, cut_off, graded, run_of, slipping


def places(ranking):
    return [(standing.index, standing.rank, standing.found.verdict) for standing in ranking.standings]


def scored(name, household=None, **counts):
    return replace(graded(name, "1", household=household), grade=Grade(**counts))


def test_each_is_tested_against_the_best_with_p_multiplied_by_the_pairs():
    ranking = rank_runs([slipping(30, 6), slipping(30, 15), slipping(30, 0), slipping(30, 6)])
    assert places(ranking) == [(2, 1, "too close"), (0, 2, "too close"), (3, 2, "too close"), (1, 4, "worse")]
    assert [standing.found.p for standing in ranking.standings] == [1, 6 / 32, 6 / 32, 6 * 2**-14]


@pytest.mark.parametrize(("runs", "fewest"), [(2, stats.FEWEST_FOR_A_VERDICT), (3, 7), (8, 11)])
def test_the_fewest_conversations_for_a_verdict(runs, fewest):
    for wrong, verdict in ((fewest - 1, "too close"), (fewest, "worse")):
        ranking = rank_runs([slipping(12, 0), *[slipping(12, wrong)] * (runs - 1)])
        assert ranking.standings[-1].found.verdict == verdict
    assert stats.fewest_for_a_verdict(ranking.comparisons) == fewest


def test_equal_runs_seldom_get_a_verdict_though_the_best_was_chosen():
    rng = random.Random(0)
    outcomes = [[graded(f"talk-{n}", hits) for hits in ("000", "100", "110", "111")] for n in range(30)]
    false_verdicts = 0
    for _ in range(60):
        ranking = rank_runs([run_of(*map(rng.choice, outcomes)) for _ in range(6)])
        false_verdicts += any(standing.found.verdict != "too close" for standing in ranking.standings)
    assert false_verdicts <= 3


def test_a_tie_goes_to_the_other_questions_and_then_to_fewer_extras():
    counts = [(Count(2, 2, 3), Count(1, 0)), (Count(2, 2), Count(1, 0)), (Count(2, 2, 5), Count(1, 1))]
    runs = [run_of(scored("a", statements=facts, immediate=asked)) for facts, asked in counts]
    assert [standing.index for standing in rank_runs(runs).standings] == [2, 1, 0]


@pytest.mark.parametrize(("households", "verdict"), [(3, "too close"), (12, "worse")])
def test_runs_graded_only_on_remembered_are_ranked_with_a_household_as_one(households, verdict):
    runs = [
        run_of(*(scored(f"day-{n}", f"home-{n % households}", remembered=Count(9, found)) for n in range(12)))
        for found in (5, 9, 7)
    ]
    ranking = rank_runs(runs)
    assert (ranking.ranked_on, places(ranking)[1:]) == (("remembered",), [(2, 2, verdict), (0, 3, verdict)])
    assert ranking.standings[1].found.conversations == households


def test_a_run_gains_nothing_from_conversations_that_another_lacks():
    easy_ones_too = run_of(*slipping(4, 2).fixtures, *slipping(7, 0).fixtures[4:])
    one_failed = run_of(*slipping(5, 2).fixtures[1:], graded("talk-0", "1"))
    ranking = rank_runs([easy_ones_too, slipping(4, 0), one_failed])
    assert [standing.found.b for standing in ranking.standings] == [1, 0.75, 0.5]
    assert ranking.left_out == ("talk-4", "talk-5", "talk-6")


@pytest.mark.parametrize(
    ("odd", "why"),
    [
        (run_of(cut_off("talk-0")), "no conversation was graded"),
        (slipping(2, 0), "too few conversations were graded (2)"),
        (slipping(20, 0, signature=replace(SIGNATURE, scoring="classic")), "its scoring differs"),
    ],
)
def test_one_odd_run_does_not_spoil_the_ranking_of_the_rest(odd, why):
    ranking = rank_runs([odd, slipping(20, 10), slipping(20, 1)])
    assert (places(ranking), ranking.conversations) == ([(2, 1, "too close"), (1, 2, "worse")], 20)
    assert why in ranking.unranked[0]


def test_runs_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="no conversation was graded in all"):
        rank_runs([run_of(graded(name, "1")) for name in "abc"])

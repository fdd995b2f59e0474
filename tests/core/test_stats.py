"""The formulas against scipy and against plain enumeration."""

import itertools
import random
from fractions import Fraction

import numpy
import pytest
from scipy import stats as reference

from ftest.core.results import stats


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 9, 29, 99, 100, 101, 500, 100_000])
def test_t_quantile_is_scipys(degrees):
    assert stats.t_quantile(degrees) == pytest.approx(reference.t.ppf(0.975, degrees), rel=1e-7)


@pytest.mark.parametrize("seed", range(30))
def test_interval_ends_solve_wilsons_equation_on_the_effective_size(seed):
    rng = random.Random(seed)
    gold = numpy.array([rng.randint(1, 9) for _ in range(rng.randint(3, 150))])
    found = numpy.array([rng.choice([0, n, rng.randint(0, n)]) for n in gold])
    found[0], found[1] = 0, gold[1]
    count, size, rate = len(gold), gold.sum(), found.sum() / gold.sum()
    variance = count / (count - 1) * ((found - rate * gold) ** 2).sum() / size**2
    effective, t = min(size, rate * (1 - rate) / variance), reference.t.ppf(0.975, count - 1)

    low, high = stats.rate_interval(list(zip(found.tolist(), gold.tolist(), strict=True)))

    assert low < rate < high
    for end in (low, high):
        assert (end - rate) ** 2 == pytest.approx(t**2 * end * (1 - end) / effective, rel=1e-6)


def test_many_one_fact_conversations_get_the_ordinary_wilson_interval():
    expected = reference.binomtest(1400, 2000).proportion_ci(method="wilson")
    assert stats.rate_interval([(1, 1)] * 1400 + [(0, 1)] * 600) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_perfect_or_empty_score_is_still_uncertain():
    low, high = stats.rate_interval([(3, 3)] * 10)
    assert (round(low, 3), high) == (0.854, 1)
    assert stats.rate_interval([(0, 3)] * 10) == (0, pytest.approx(1 - low))


@pytest.mark.parametrize("conversations", [[], [(2, 3)], [(2, 3), (0, 0), (0, 0)]])
def test_one_conversation_with_gold_has_no_interval(conversations):
    assert stats.rate_interval(conversations) is None


@pytest.mark.parametrize(
    ("differences", "p"),
    [
        ([], 1),
        ([0, 0, 0], 1),
        ([1], 1),
        ([2, -2], 1),
        ([-1, -1] + [0] * 28, 0.5),
        ([1] * 5, 2 / 32),
        ([1] * stats.FEWEST_FOR_A_VERDICT, 2 / 64),
        ([Fraction(1, 3)] * 3 + [-1, 1], 20 / 32),  # thirds that tie with a whole only in exact arithmetic
    ],
)
def test_sign_flip_counts_ties_as_extreme(differences, p):
    assert stats.sign_flip_p(differences) == p


@pytest.mark.parametrize("seed", range(40))
def test_sign_flip_equals_enumeration(seed):
    rng = random.Random(seed)
    sixths = [rng.randint(-3, 5) * rng.choice([2, 3, 6]) for _ in range(rng.randint(1, 10))]
    flipped = [sum(signed) for signed in itertools.product(*((d, -d) for d in sixths))]
    expected = sum(abs(total) >= abs(sum(sixths)) for total in flipped) / len(flipped)
    assert stats.sign_flip_p([Fraction(d, 6) for d in sixths]) == expected


def test_sign_flip_equals_scipys_permutation_test():
    differences = [3, -1, 2, 2, 0, 1, -2, 4, 1, 1, 5]
    expected = reference.permutation_test((differences,), numpy.sum, permutation_type="samples")
    assert stats.sign_flip_p(differences) == pytest.approx(expected.pvalue)


def test_sign_flip_is_exact_for_a_thousand_conversations():
    assert stats.sign_flip_p([1] * 535 + [-1] * 465) == pytest.approx(reference.binomtest(535, 1000).pvalue)


def test_beyond_that_it_is_close_and_does_not_depend_on_order_or_luck():
    differences = [1] * 2570 + [-1] * 2430
    p = stats.sign_flip_p(differences)
    assert p == pytest.approx(reference.binomtest(2570, 5000).pvalue, abs=0.005)
    assert p == stats.sign_flip_p(differences[::-1]) == stats.sign_flip_p([-d for d in differences])


def test_awkward_fractions_do_not_blow_up():
    differences = [Fraction(1, prime) for prime in (101, 103, 107, 109, 113, 127, 131)]
    assert stats.sign_flip_p(differences) == pytest.approx(2 / 128, abs=0.004)


@pytest.mark.parametrize("seed", range(60))
def test_the_interval_of_a_difference_agrees_with_the_test(seed):
    rng = random.Random(seed)
    sizes = [rng.randint(1, 6) for _ in range(rng.randint(2, 25))]
    changes = [rng.choice([0, 0, n, rng.randint(-n, n)]) for n in sizes]
    p = stats.sign_flip_p(changes)
    low, high = stats.difference_interval(list(zip(changes, sizes, strict=True)), p)
    assert -1 <= low <= sum(changes) / sum(sizes) <= high <= 1
    assert low >= 0 if p < stats.ALPHA else low <= 0 <= high


def test_identical_runs_do_not_prove_that_there_is_no_difference():
    few, many = (stats.difference_interval([(0, 3)] * size, 1.0) for size in (10, 1000))
    assert few[0] < many[0] < 0 < many[1] < few[1]


@pytest.mark.parametrize(
    ("conversations", "needed"),
    [([(0, 2)] * 9, None), ([(1, 2), (-1, 2)], None), ([(1, 1)], None), ([(1, 1)] * 3, 6)],
)
def test_conversations_needed_at_the_edges(conversations, needed):
    assert stats.conversations_needed(conversations) == needed

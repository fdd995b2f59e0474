"""Seeded simulations of what the statistics promise. `pytest -s` prints the figures that the docs quote.

A conversation has 1 to 8 facts and its own chance of each being found, drawn from a beta distribution
whose parameters sum to 1.5: two facts of one conversation then correlate at 0.4.
"""

import random
from fractions import Fraction

import pytest
from scipy.stats import binomtest

from ftest.core.results import stats

TRIALS = 2000
CLUSTERING = 1.5


def chance(rng, rate):
    return rng.betavariate(rate * CLUSTERING, (1 - rate) * CLUSTERING)


def found(rng, gold, chance):
    return sum(rng.random() < chance for _ in range(gold))


def one_run(rng, size, rate):
    return [(found(rng, gold, chance(rng, rate)), gold) for gold in rng.choices(range(1, 9), k=size)]


def changes(rng, size, a, b, repeats=1):
    """(B's found - A's found, gold). Half the conversations are equally hard for both models."""
    rows = []
    for gold in rng.choices(range(1, 9), k=size):
        chance_a = chance(rng, a)
        chance_b = chance_a if rng.random() < 0.5 else chance(rng, 2 * b - a)
        change = found(rng, gold * repeats, chance_b) - found(rng, gold * repeats, chance_a)
        rows.append((Fraction(change, repeats) if repeats > 1 else change, gold))
    return rows


def p_of(rows):
    return stats.sign_flip_p([change for change, _ in rows])


def share(label, outcomes):
    outcomes = list(outcomes)
    rate = sum(outcomes) / len(outcomes)
    print(f"\n{label}: {rate:.1%}", end=" ")
    return rate


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


@pytest.mark.parametrize("rate", [0.5, 0.7, 0.9])
@pytest.mark.parametrize("size", [10, 30, 100])
def test_intervals_cover_the_true_rate(size, rate):
    rng = random.Random(size)
    hits = (covers(stats.rate_interval(one_run(rng, size, rate)), rate) for _ in range(TRIALS))
    # Near 100%, a small sample often lacks the rare conversation that goes wholly wrong.
    least = 0.9 if rate == 0.9 and size < 100 else 0.93
    assert least <= share(f"coverage, {size} conversations, rate {rate}", hits) <= 0.99


def test_an_interval_that_counts_facts_is_too_narrow():
    rng = random.Random(1)
    runs = (one_run(rng, 30, 0.7) for _ in range(TRIALS))
    as_facts = ([(1, 1)] * sum(k for k, _ in run) + [(0, 1)] * sum(n - k for k, n in run) for run in runs)
    hits = (covers(stats.rate_interval(facts), 0.7) for facts in as_facts)
    assert share("coverage when facts count as independent", hits) < 0.85


@pytest.mark.parametrize(("size", "repeats"), [(10, 1), (30, 1), (100, 1), (30, 3)])
def test_equal_models_rarely_get_a_verdict(size, repeats):
    rng = random.Random(size)
    alarms = (p_of(changes(rng, size, 0.7, 0.7, repeats)) < stats.ALPHA for _ in range(TRIALS))
    assert 0.003 <= share(f"false alarms, {size} conversations, {repeats} repeats", alarms) <= 0.055


def test_a_test_that_counts_facts_cries_wolf():
    rng = random.Random(1)

    def alarm(rows):
        gained, moved = sum(max(change, 0) for change, _ in rows), sum(abs(change) for change, _ in rows)
        return binomtest(gained, moved).pvalue < stats.ALPHA

    alarms = (alarm(changes(rng, 30, 0.7, 0.7)) for _ in range(TRIALS // 4))
    assert share("false alarms when facts count as independent", alarms) > 0.1


@pytest.mark.parametrize("size", [10, 30, 100])
def test_intervals_cover_the_true_difference(size):
    rng = random.Random(size)
    trials = (changes(rng, size, 0.7, 0.6) for _ in range(TRIALS))
    hits = (covers(stats.difference_interval(rows, p_of(rows)), -0.1) for rows in trials)
    assert 0.93 <= share(f"coverage of a 10-point drop, {size} conversations", hits) <= 0.99


def test_the_conversations_said_to_be_needed_do_settle_it():
    rng = random.Random(2)
    pilot = [(-3, 4), (-2, 5), (-1, 2), (-1, 6), (1, 3), (2, 7), (-2, 3), (1, 5), *[(0, 4)] * 12]
    assert p_of(pilot) >= stats.ALPHA
    needed = stats.conversations_needed(pilot)
    verdicts = (p_of(rng.choices(pilot, k=needed)) < stats.ALPHA for _ in range(TRIALS // 4))
    assert 0.72 <= share(f"verdicts with the {needed} conversations advised", verdicts) <= 0.9


@pytest.mark.parametrize(("size", "least"), [(30, 0.15), (100, 0.55), (200, 0.85)])
def test_a_real_drop_is_noticed(size, least):
    rng = random.Random(size)
    verdicts = (p_of(changes(rng, size, 0.7, 0.6)) < stats.ALPHA for _ in range(TRIALS // 4))
    assert share(f"a 10-point drop noticed, {size} conversations", verdicts) >= least

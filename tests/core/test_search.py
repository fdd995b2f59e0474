"""The pairing against an integer programme, solved by an independent tool."""

import random
from itertools import combinations

import numpy
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from ftest.core.scoring.pairing.search import assign, best_pairing


def problem(seed, most=7):
    chance = random.Random(seed)
    rows, columns = range(chance.randint(1, most)), range(chance.randint(1, most))
    weights = {
        row: {column: chance.randint(1, 4) for column in columns if chance.random() < 0.7} for row in rows
    }
    pairs = [(row, column) for row in rows for column in weights[row]]
    apart = [(a, b) for a, b in combinations(pairs, 2) if a[0] != b[0] and a[1] != b[1]]
    return weights, {link: chance.randint(1, 5) for link in chance.sample(apart, min(len(apart), 25))}


def optimum(weights, links):
    pairs = [(row, column) for row in weights for column in weights[row]]
    variables = [*pairs, *links]
    if not pairs:
        return 0
    once = [
        [v in pairs and v[side] == one for v in variables]
        for side in (0, 1)
        for one in {p[side] for p in pairs}
    ]
    needs = [[(v == link) - (v == end) for v in variables] for link in links for end in link]
    constraints = [LinearConstraint(numpy.array(once, float), ub=1)]
    constraints += [LinearConstraint(numpy.array(needs, float), ub=0)] if links else []
    gains = [weights[row][column] for row, column in pairs] + list(links.values())
    return round(-milp(-numpy.array(gains), integrality=1, bounds=Bounds(0, 1), constraints=constraints).fun)


def worth(pairs, weights, links):
    assert len(set(pairs.values())) == len(pairs)
    chosen = set(pairs.items())
    return sum(weights[row][column] for row, column in chosen) + sum(
        reward for link, reward in links.items() if set(link) <= chosen
    )


@pytest.mark.parametrize("seed", range(60))
def test_the_pairing_is_the_optimum(seed):
    weights, links = problem(seed)
    pairs, exact = best_pairing(weights, links)
    assert exact
    assert worth(pairs, weights, links) == optimum(weights, links)


@pytest.mark.parametrize("seed", range(30))
def test_prices_rule_out_no_pair_of_a_best_assignment(seed):
    weights, _ = problem(seed, most=5)
    best, value = assign(weights), optimum(weights, {})
    assert worth(best.pairs, weights, {}) == value
    for row, options in weights.items():
        for column, weight in options.items():
            rest = {r: {c: w for c, w in o.items() if c != column} for r, o in weights.items() if r != row}
            if weight + worth(assign(rest).pairs, rest, {}) == value:
                assert best.contenders(weights)[row][column] == weight


def test_a_spent_budget_is_admitted():
    assert not all(best_pairing(*problem(seed), budget=1)[1] for seed in range(10))

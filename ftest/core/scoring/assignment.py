"""The best one-to-one pairing of rows with columns, where any of either may stay unpaired.

networkx's matching does not return the prices that tell which other pairings are as good.
"""

from collections.abc import Mapping
from heapq import heappop, heappush
from operator import itemgetter
from typing import NamedTuple

Weights = Mapping[int, Mapping[int, int]]
"""By row and column, both numbered from 0. A pair that is not listed is not allowed."""

_Ranked = dict[int, list[tuple[int, int]]]  # each row's columns and weights, heaviest first


class Assignment(NamedTuple):
    pairs: dict[int, int]
    row_prices: dict[int, int]
    column_prices: dict[int, int]

    def may_be_best(self, row: int, column: int, weight: int) -> bool:
        """False if no best pairing has this pair."""
        return weight == self.row_prices[row] + self.column_prices.get(column, 0)


def assign(weights: Weights) -> Assignment:
    """The Hungarian method, by shortest augmenting paths. Column `~row` stands for leaving the row out."""
    state = Assignment({}, {}, {})
    owners: dict[int, int] = {}
    ranked: _Ranked = {}
    for row, options in weights.items():
        ranked[row] = sorted((*options.items(), (~row, 0)), key=itemgetter(1), reverse=True)
        state.row_prices[row] = ranked[row][0][1]
        _augment(row, ranked, state, owners)
    return state._replace(pairs={row: column for row, column in state.pairs.items() if column >= 0})


def _augment(start: int, ranked: _Ranked, state: Assignment, owners: dict[int, int]) -> None:
    reached: dict[int, tuple[int, int]] = {}  # column: its distance, and the row that it came from
    frontier: list[tuple[int, bool, int, int]] = []
    nearest_free = state.row_prices[start]  # leaving the row out is always open
    row, distance = start, 0
    while True:
        base = distance + state.row_prices[row]
        for column, weight in ranked[row]:
            how_far = base - weight
            if how_far > nearest_free:
                break  # no price is negative, so the lighter columns are further still
            if column not in owners:
                nearest_free = how_far
                heappush(frontier, (how_far, False, column, row))
            elif column not in reached:
                heappush(frontier, (how_far + state.column_prices.get(column, 0), True, column, row))
        distance, taken, column, row = heappop(frontier)
        while column in reached:
            distance, taken, column, row = heappop(frontier)
        reached[column] = (distance, row)
        if not taken:
            break
        row = owners[column]
    state.row_prices[start] -= distance
    for seen, (how_far, _) in reached.items():
        if seen in owners:
            state.column_prices[seen] = state.column_prices.get(seen, 0) + distance - how_far
            state.row_prices[owners[seen]] -= distance - how_far
    while True:
        row = reached[column][1]
        owners[column], freed = row, state.pairs.get(row)
        state.pairs[row] = column
        if freed is None:
            return
        column = freed

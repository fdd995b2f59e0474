"""The best one-to-one pairing of numbered rows with columns, where any of either may stay unpaired.

`assign` finds it where each pair has a weight. A library's matching would not give the prices that tell which
other pairings are as good. `best_pairing` finds it where some rewards need two pairs at once, by branch and
bound over assignments.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

Weights = Mapping[int, Mapping[int, int]]
"""By row and column, both numbered from 0. A pair that is not listed is not allowed."""

_Ranked = dict[int, list[tuple[int, int]]]  # each row's columns and weights, heaviest first


class Assignment(NamedTuple):
    pairs: dict[int, int]
    row_prices: dict[int, int]
    column_prices: dict[int, int]

    def contenders(self, weights: Weights) -> Weights:
        """The weights, less pairs that the prices show to be in no best pairing."""
        kept: dict[int, dict[int, int]] = {row: {} for row in weights}
        for row, options in weights.items():
            for column, weight in options.items():
                if weight == self.row_prices[row] + self.column_prices.get(column, 0):
                    kept[row][column] = weight
        return kept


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


Pair = tuple[int, int]
Links = Mapping[tuple[Pair, Pair], int]
_Options = Mapping[int, frozenset[int]]

BUDGET = 3_000_000
"""Pairs and links in play, over all steps. Not time, so that a score never depends on the machine."""


def best_pairing(weights: Weights, links: Links, budget: int = BUDGET) -> tuple[dict[int, int], bool]:
    """The pairing with the greatest sum of its pairs' weights and of the links between its pairs, and
    whether that was proved. Weights and links are positive.
    """
    if not links:
        return assign(weights).pairs, True
    partners: defaultdict[Pair, dict[Pair, int]] = defaultdict(dict)
    for (first, second), reward in links.items():
        partners[first][second] = partners[second][first] = partners[first].get(second, 0) + reward
    pairs, proved = {}, True
    for rows in _independent_rows(weights, links):
        search = _Search({row: weights[row] for row in rows}, partners, budget)
        proved &= search.run()
        pairs.update(search.best)
    return pairs, proved


def _independent_rows(weights: Weights, links: Links) -> Iterator[list[int]]:
    """The rows, in groups that share no column and no link, so that each can be searched by itself."""
    neighbours = defaultdict(set)  # of each row, and of each column as `~column`
    edges = [(row, ~column) for row, options in weights.items() for column in options]
    edges += [(row, other_row) for (row, _), (other_row, _) in links]
    for first, second in edges:
        neighbours[first].add(second)
        neighbours[second].add(first)
    for row in weights:
        group, waiting = [], [row]
        for node in waiting:
            if node in neighbours:
                group.append(node)
                waiting += neighbours.pop(node)
        if group:
            yield sorted(node for node in group if node >= 0)


class _Search:
    """Sums are doubled, so that a link can be shared between its two ends in whole numbers."""

    def __init__(self, weights: Weights, partners: Mapping[Pair, Mapping[Pair, int]], budget: int) -> None:
        self.best: dict[int, int] = {}
        self._best_sum = 0
        self._weights, self._partners, self._budget = weights, partners, budget
        self._ceilings: dict[int, dict[int, int]] = {row: {} for row in weights}  # the most a pair could earn
        self._settled: set[Pair] = set()
        self._in_play = 0

    def run(self) -> bool:
        """Search until `best` is proved, or the budget is spent. Returns whether it was proved."""
        pending: list[_Options] = [{row: frozenset(options) for row, options in self._weights.items()}]
        while pending and self._budget > 0:
            pending += self._branches(pending.pop())
        return not pending

    def _branches(self, options: _Options) -> list[_Options]:
        settled, ceilings = _settled(options), self._ceilings
        self._renew_ceilings(options, settled)
        self._budget -= self._in_play
        pairs = assign(ceilings).pairs
        bound = sum(ceilings[row][column] for row, column in pairs.items())
        earned = {pair: self._earned(pair, pairs) for pair in pairs.items()}
        if sum(earned.values()) > self._best_sum:
            self.best, self._best_sum = pairs, sum(earned.values())
        if bound <= self._best_sum:
            return []
        row, column = max(
            (pair for pair in earned if pair not in settled),
            key=lambda pair: ceilings[pair[0]][pair[1]] - earned[pair],
        )
        without = {**options, row: options[row] - {column}}
        fixed = {
            **{other: columns - {column} for other, columns in options.items()},
            row: frozenset((column,)),
        }
        return [without, fixed]

    def _earned(self, pair: Pair, pairs: Mapping[int, int]) -> int:
        linked = self._partners.get(pair, {})
        return 2 * self._weights[pair[0]][pair[1]] + sum(
            reward for (row, column), reward in linked.items() if pairs.get(row) == column
        )

    def _renew_ceilings(self, options: _Options, settled: set[Pair]) -> None:
        """Only a pair that changed since the last step, or is linked to one, has a new ceiling."""
        changed = settled ^ self._settled
        self._settled = settled
        for row, ceilings in self._ceilings.items():
            for column in ceilings.keys() ^ options[row]:
                changed.add((row, column))
                size = 1 + len(self._partners.get((row, column), ()))
                if column in options[row]:
                    self._in_play += size
                else:
                    self._in_play -= size
                    del ceilings[column]
        for row, column in changed.union(*(self._partners.get(pair, ()) for pair in changed)):
            if column in options[row]:
                from_links = self._links_ceiling((row, column), options, settled)
                self._ceilings[row][column] = 2 * self._weights[row][column] + from_links

    def _links_ceiling(self, pair: Pair, options: _Options, settled: set[Pair]) -> int:
        """A link to a settled pair counts whole, at its open end."""
        linked = self._partners.get(pair, {})
        if pair in settled:
            return sum(reward for other, reward in linked.items() if other in settled)
        certain = 0
        by_row: dict[int, int] = {}
        by_column: dict[int, int] = {}
        for (row, column), reward in linked.items():
            if (row, column) in settled:
                certain += 2 * reward
            elif column in options[row] and column != pair[1] and row != pair[0]:
                by_row[row] = max(reward, by_row.get(row, 0))
                by_column[column] = max(reward, by_column.get(column, 0))
        return certain + min(sum(by_row.values()), sum(by_column.values()))


def _settled(options: _Options) -> set[Pair]:
    """The pairs of a row and a column that have only each other."""
    takers = Counter(chain.from_iterable(options.values()))
    alone = ((row, min(columns)) for row, columns in options.items() if len(columns) == 1)
    return {(row, column) for row, column in alone if takers[column] == 1}

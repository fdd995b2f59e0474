"""Intervals and a paired test whose unit is the conversation, or the household if it has one.

Facts in one conversation are found and missed together, so treating each as a separate trial
would claim more certainty than there is. So are those of conversations that share a memory.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import TypeVar

ALPHA = 0.05
FEWEST_FOR_A_VERDICT = 6
"""Conversations that must differ: five that all go one way have p = 2/32."""

Interval = tuple[float, float]

_Z = 1.959963984540054
_Z_POWER = 0.8416212335729143  # for an 80% chance of seeing a real difference
_EXACT_WORK = 4_000_000_000  # bits added while counting sign patterns
_DRAWS = 20_000

_Score = TypeVar("_Score")


def units(conversations: Iterable[tuple[str | None, _Score]]) -> list[list[_Score]]:
    """From each conversation's (household, score): the scores by household, and one with None by itself."""
    grouped: dict[str | int, list[_Score]] = {}
    for position, (household, score) in enumerate(conversations):
        grouped.setdefault(position if household is None else household, []).append(score)
    return list(grouped.values())


@cache
def t_quantile(degrees: int) -> float:
    """The 97.5th percentile of Student's t."""
    if degrees > 100:
        return _t_by_expansion(degrees)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_mass_within(angle, degrees) < 1 - ALPHA else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _t_mass_within(angle: float, degrees: int) -> float:
    """P(|T| < sqrt(degrees) * tan(angle)), which is a finite sum for whole degrees of freedom."""
    odd, cosine = degrees % 2, math.cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total


def _t_by_expansion(degrees: int) -> float:
    z = _Z
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return float(sum(term / degrees**power for power, term in enumerate(terms)))


def _ratio(clusters: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The sum of the first column over that of the second, and its variance between clusters."""
    size = math.fsum(gold for _, gold in clusters)
    ratio = math.fsum(found for found, _ in clusters) / size
    squares = math.fsum((found - ratio * gold) ** 2 for found, gold in clusters)
    return ratio, len(clusters) / (len(clusters) - 1) * squares / size**2


def rate_interval(conversations: Sequence[tuple[float, float]]) -> Interval | None:
    """A 95% interval from each conversation's (found, gold): Wilson's, on the effective number of facts."""
    clusters = [(found, gold) for found, gold in conversations if gold]
    if len(clusters) < 2:
        return None
    rate, variance = _ratio(clusters)
    size = math.fsum(gold for _, gold in clusters)
    if variance and 0 < rate < 1:
        size = min(size, rate * (1 - rate) / variance)
    spread = t_quantile(len(clusters) - 1) ** 2 / size
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return (0.0 if rate == 0 else centre - half), (1.0 if rate == 1 else centre + half)


def sign_flip_p(differences: Sequence[Fraction | int]) -> float:
    """The share of all ways to flip the signs whose sum is at least as far from zero as the real one."""
    scale = math.lcm(*(difference.denominator for difference in differences))
    whole = [int(difference * scale) for difference in differences if difference]
    if not sum(whole):
        return 1.0
    unit = math.gcd(*whole)
    weights = sorted(abs(difference) // unit for difference in whole)
    # The two tails mirror each other: count the patterns whose lighter side is as light as the real one.
    lighter = (sum(weights) - abs(sum(whole)) // unit) // 2
    if len(weights) ** 2 * (lighter + 1) <= _EXACT_WORK and len(weights) * lighter <= 2**26:
        return 2 * _subsets_up_to(weights, lighter) / (1 << len(weights))
    return _sampled_p(weights, lighter)


def fewest_for_a_verdict(comparisons: int) -> int:
    """`FEWEST_FOR_A_VERDICT`, where p is multiplied by this many comparisons."""
    return math.floor(math.log2(2 * comparisons / ALPHA)) + 1


def _subsets_up_to(weights: Sequence[int], most: int) -> int:
    """How many subsets weigh `most` or less. One big integer holds a counter for each weight."""
    width = len(weights) + 1
    counters, mask = 1, (1 << width * (most + 1)) - 1
    for weight in weights:
        if weight <= most:
            counters = (counters + (counters << width * weight)) & mask
    return counters % ((1 << width) - 1)  # the sum of the counters, as in casting out nines


def _sampled_p(weights: Sequence[int], lighter: int) -> float:
    """Seeded, so that the same runs always get the same verdict."""
    bits, groups, heavier = random.Random(0).getrandbits, Counter(weights).items(), sum(weights) - lighter
    sides = (sum(weight * bits(times).bit_count() for weight, times in groups) for _ in range(_DRAWS))
    return (1 + sum(side <= lighter or side >= heavier for side in sides)) / (1 + _DRAWS)


def difference_interval(conversations: Sequence[tuple[float, float]], p: float) -> Interval | None:
    """A 95% interval from each conversation's (B's found - A's found, gold), given the test's p.

    One made-up conversation that got better and one that got worse keep it honest when few differ.
    It never contradicts the test: it reaches zero unless p is significant, and then it does not cross it.
    """
    if len(conversations) < 2:
        return None
    size = math.fsum(gold for _, gold in conversations) / len(conversations)
    squares = [change**2 for change, _ in conversations if change]
    swing = math.sqrt((math.fsum(squares) + size**2) / (len(squares) + 1))
    centre, variance = _ratio([*conversations, (swing, size), (-swing, size)])
    half = t_quantile(len(conversations) - 1) * math.sqrt(variance)
    seen = _ratio(conversations)[0]
    low, high = max(-1.0, min(centre - half, seen)), min(1.0, max(centre + half, seen))
    if p >= ALPHA:
        return min(low, 0.0), max(high, 0.0)
    return (max(low, 0.0), high) if seen > 0 else (low, min(high, 0.0))


def conversations_needed(conversations: Sequence[tuple[float, float]]) -> int | None:
    """About how many would show a difference of the size seen, four times in five. None if none is seen."""
    if len(conversations) < 2:
        return None
    difference, variance = _ratio(conversations)
    if abs(difference) < 1e-9:
        return None
    differing = sum(1 for change, _ in conversations if change)
    growth = max((_Z + _Z_POWER) ** 2 * variance / difference**2, FEWEST_FOR_A_VERDICT / differing)
    needed = max(math.ceil(len(conversations) * growth), len(conversations) + 1)
    step: int = 10 ** max(0, len(str(needed)) - 2)
    return math.ceil(needed / step) * step

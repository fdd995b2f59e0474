import random
from itertools import permutations

import pytest

from ftest.core.facts import Entity, Followup, Statement
from ftest.core.identity.affinity import affinity
from ftest.core.identity.profile import profile
from tests.core.worlds import counts, gold, graded, random_world, renumbered, result


@pytest.mark.parametrize("seed", range(60))
def test_gold_is_perfect_against_itself_under_any_numbering(seed):
    chance = random.Random(seed)
    world = random_world(chance, chance.randint(1, 20))
    grade = graded(gold(*world), result(*renumbered(world, chance)))
    assert grade.perfect
    assert grade.exact


@pytest.mark.parametrize("seed", range(80))
def test_renumbering_and_reordering_never_change_a_score(seed):
    chance = random.Random(seed)
    wanted, given = (random_world(chance, chance.randint(1, 7)) for _ in range(2))
    expected = counts(graded(gold(*wanted), result(*given)))
    for _ in range(3):
        assert (
            counts(graded(gold(*renumbered(wanted, chance)), result(*renumbered(given, chance)))) == expected
        )


def by_brute_force(wanted, given):
    """Identity, statements and follow-ups of the best of all pairings."""
    people, others = ([item for item in side if isinstance(item, Entity)] for side in (wanted, given))
    facts = {(s.subject, s.predicate, s.value or s.object) for s in given if isinstance(s, Statement)}
    facts |= {(other, predicate, subject) for subject, predicate, other in facts if predicate == "friend_of"}
    urgent = {item.gap for item in given if isinstance(item, Followup) and item.priority == "immediate"}

    def worth(order):
        fits = {
            (a.handle, b.handle): affinity(profile(a), profile(b))
            for a, b in zip(people, order, strict=False)
            if b
        }
        pairing = dict(pair for pair, fit in fits.items() if fit) | {"user": "user"}
        statements = followups = 0
        for item in wanted:
            if isinstance(item, Statement):
                statements += (
                    pairing.get(item.subject),
                    item.predicate,
                    item.value or pairing.get(item.object),
                ) in facts
            elif isinstance(item, Followup) and (own := pairing.get(item.gap.split(".")[0])):
                followups += (f"{own}.{item.gap.split('.')[1]}" in urgent) == (item.priority == "immediate")
        return sum(fits.values()), statements, followups

    return max(map(worth, permutations([*others, *[None] * len(people)], len(people))))[1:]


@pytest.mark.parametrize("seed", range(60))
def test_the_score_is_that_of_the_best_pairing(seed):
    chance = random.Random(seed)
    wanted, given = (random_world(chance, chance.randint(2, 4)) for _ in range(2))
    grade = graded(gold(*wanted), result(*given))
    assert (grade.statements.found, grade.immediate.found + grade.banked.found) == by_brute_force(
        wanted, given
    )

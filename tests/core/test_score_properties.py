import random
from dataclasses import replace
from itertools import permutations

import pytest

from ftest.core.identity.profile import profile
from ftest.core.identity.verdict import compare_entities
from ftest.core.records.facts import Entity, Followup, Statement
from ftest.core.scoring.candidates import Candidates
from tests.core.worlds import ONTOLOGY, as_gold, counts, gold, graded, random_world, renumbered, result, who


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
            (a.handle, b.handle): compare_entities(profile(a, ONTOLOGY), profile(b, ONTOLOGY)).likeness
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


SPELLINGS = {
    "located_in": ("NYC", "new york city", "Leeds", "LEEDS ", "the lake"),
    "allergic_to": ("peanut", "Peanuts", "groundnuts", "egg"),
    "birthday": ("May 9", "05-09", "1990-05-09", "05-10"),
    "likes": ("tea", "Dana", "cousin", "my cousin", "lake"),
    "parent_of": ("Dana", "my cousin"),
    "child_of": ("dana", "cousin"),
}


def worded_world(chance):
    """Values that match in every way there is: by spelling, synonym or meaning, and as an entity's name."""
    cast = [who("e1", "my sister", "Dana"), who("e2", "my cousin"), who("e3", "the lake", type="Place")]
    cast.append(who("e4", "Leeds", "Leeds", "Place", rel="likes:user"))
    facts = []
    for predicate in chance.choices(list(SPELLINGS), k=12):
        subject, other = chance.sample(["user", "e1", "e2", "e3", "e4"], 2)
        value = chance.choice(SPELLINGS[predicate])
        said = chance.choice([(value, None), (value, None), (None, other), (value, other)])
        facts.append(Statement(subject, predicate, *said))
    return cast, facts


@pytest.mark.parametrize("seed", range(150))
def test_looking_up_values_grades_as_comparing_every_pair_does(seed, monkeypatch):
    chance = random.Random(seed)
    (cast, wanted), (_, given) = worded_world(chance), worded_world(chance)
    wanted[0] = replace(as_gold(wanted[0]), also=("tea", "nyc", "egg"))
    case = gold(*cast, *wanted[:9], forbidden=wanted[9:]), result(*cast, *given)
    grade = graded(*case, text="Dana, Leeds")
    monkeypatch.setattr(Candidates, "likely", lambda self, wanted, *_, **__: self.of(wanted))
    assert grade == graded(*case, text="Dana, Leeds")

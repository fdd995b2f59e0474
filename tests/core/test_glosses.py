"""A gloss in brackets is ignored only on evidence that it renames. The verdicts are model-labelled."""

from dataclasses import replace

import pytest

from ftest.core.consolidation.consolidator import remember
from ftest.core.records.fixture import Fixture, Gold, GoldStatement, Turn
from ftest.core.scoring.score import score
from tests.core.worlds import ONTOLOGY, result, says


def grade(text, value, wanted):
    memory = remember([result(says("user", "likes", value), says("user", "likes", "chess"))], ONTOLOGY)
    wanted = replace(wanted, statements=(*wanted.statements, GoldStatement("user", "likes", "chess")))
    return score(Fixture("talk", (Turn("user", text),), wanted), memory, ONTOLOGY)


@pytest.mark.parametrize(
    ("text", "value", "rights", "credited"),
    [
        ("I love Paris, France.", "Paris (France)", ["Paris"], True),
        ("i love paris france and i go often", "Paris (France)", ["Paris"], True),
        ("I love groundnut, we call it epa at home.", "groundnut (epa)", ["groundnut"], True),
        ("I love epa, that's groundnut.", "groundnut (epa)", ["groundnut"], True),
        ("I love footy.", "footy (Aussie rules)", ["footy", "Aussie rules"], True),
        ("I love footy.", "footy (Aussie rules)", ["footy"], False),
        ("I love Paris, France.", "Paris (Texas)", ["Paris"], False),
        ("I love Paris. Texas is dull.", "Paris (Texas)", ["Paris"], False),
        ("I love coffee, my son hates it.", "coffee (hates it)", ["coffee"], False),
        ("I love coffee, my son hates it.", "coffee (my son)", ["coffee"], False),
        ("I love peanuts, shellfish and eggs.", "peanuts (shellfish)", ["peanuts"], False),
    ],
)
def test_a_gloss_without_evidence_is_a_near_miss(text, value, rights, credited):
    wanted = GoldStatement("user", "likes", rights[0], also=tuple(rights[1:]))
    got = grade(text, value, Gold(statements=(wanted,)))
    assert (got.perfect, got.tallies["near"]) == (credited, 0 if credited else 1)


@pytest.mark.parametrize(
    ("value", "forbidden"), [("peanuts (mild)", 1), ("peanuts [since 2019]", 1), ("satay (peanuts)", 0)]
)
def test_no_gloss_lifts_a_ban(value, forbidden):
    ban = Gold(forbidden=(GoldStatement("user", "likes", "peanuts"),))
    assert grade("I don't like peanuts.", value, ban).tallies["forbidden"] == forbidden

import json
import random
from datetime import date
from itertools import product
from pathlib import Path
from typing import get_args

import pytest

from ftest.core.records.ontology import Predicate, ValueKind
from ftest.core.values import Values, fold

PAIRS = [json.loads(line) for line in Path(__file__).with_name("pairs.jsonl").read_text("utf-8").splitlines()]
DAY_PIECES = (
    "0|1|03|12|29|31|2024|9999|0001|1st|twenty|second|Feb|may|of|the|in|next|last|this|day|weeks|month|year|ago|"
    "after|Friday|Easter|Christmas|today|T00:00|99999999999"
)
PIECES = {
    "month_day": DAY_PIECES,
    "date": DAY_PIECES,
    "time": "0|7|12|24|30|59|1930|am|p.m.|h|hours|half|quarter|past|to|ten|oh|noon|night|o'clock|EST|z",
    "number": "0|1|12|234|000|$|€|¥|%|k|m|e|e99|half|and|a|point|five|hundred|million|minus|USD|½",
    "phone": "+|+1|+44|00|011|0|20|212|555|0142|7946|(|)|x|ext|five|double|800|plumber",
    "email": "ana|b|@|at|dot|example.org|<|>|mailto:|+|[at]",
    "pronoun": "she|her|they|ze|hir|or|pronouns",
    "rrule": "FREQ=WEEKLY;|FREQ=DAILY;|FREQ=MONTHLY;|BYDAY=|MO|-1FR|INTERVAL=7;|BYSETPOS=1;|WKST=SU;|"
    "UNTIL=20240229;|every|other|2|week|month|Mondays|and|to|at|7pm|until|today|last|of the|daily|"
    "mornings|night|twice|a|except|4-6|after school",
    "quantity": "0|1|2|1000|½|1/3|half|a|and|mg|g|ml|tsp|lb|oz|h|min|°C|puffs|per|minus",
    "datetime": "tomorrow|tonight|Friday|March 3|2024-02-29|at|on|3pm|15:00|T15:00|3|noon|EST",
    "boolean": "yes|no|1|!",
    "choice": "a|b|c",
}
# Spellings that a rule about the pair accepts, though their keys differ.
RELATED = (
    "cat|the cat|a cat (moggy)|feline|a pet|pet (animal)|dog|March 3|1987-03-03|2026-03-03|"
    "March 3 at 3pm|4:30|04:30|half past four|10:30|half past ten|5|$5|€5|020 7946 0958|+44 20 7946 0958|"
    "442079460958|98765 43210|+91 98765 43210|Sundays|Sunday mornings|9am every Sunday|twice daily|"
    "morning and night|500 mg|0.5 g"
)
ODD = ["²", "٣", "ß", "İ", "ǅ", "\u0301", "\u200b", "\ud800", "\0", "\n", "'", "´"]


def scrambled(rng, kind):
    pieces = PIECES.get(kind, DAY_PIECES).split("|")
    words = [rng.choice(ODD if rng.random() < 0.03 else pieces) for _ in range(rng.randint(1, 5))]
    gaps = [rng.choice([" ", " ", " ", "", "", "-", "/", ".", ",", ":"]) for _ in words[1:]]
    return "".join(gap + word for gap, word in zip(["", *gaps], words, strict=True))


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair['a']} | {pair['b']}")
def test_model_labelled_pairs(pair):
    assert Values().satisfies(Predicate("value", pair["kind"]), pair["a"], pair["b"]) is pair["same"]


@pytest.mark.parametrize("kind", get_args(ValueKind))
def test_any_text_reads_or_not_and_canonical_forms_read_as_themselves(kind):
    rng = random.Random(kind)
    predicate = Predicate(
        "value", kind, choices=("A b", "C") if kind == "choice" else (), plain=kind == "text"
    )
    read, previous = 0, ""
    for _ in range(2000):
        today = rng.choice([None, date(2024, 2, 29), date.min, date.max])
        values, text = Values(rng.choice(["US", "DE", "GB", "CN"]), today), scrambled(rng, kind)
        assert fold(fold(text)) == fold(text)
        same_key = values.key(predicate, text) == values.key(predicate, previous)
        assert values.satisfies(predicate, text, previous) or not same_key
        if (canonical := values.read(predicate, text)) is not None:
            read += 1
            assert values.read(predicate, canonical) == canonical, text
            assert values.satisfies(predicate, text, canonical), text
        previous = text
    assert bool(read) == (kind not in ("text", "entity"))


@pytest.mark.parametrize("kind", get_args(ValueKind))
@pytest.mark.parametrize("exact", [False, True])
def test_values_that_satisfy_each_other_share_an_index_key(kind, exact):
    rng = random.Random(kind)
    synonyms = {"the cat": ("feline", "pet"), "dog": ("pet",)} if kind in ("text", "choice") else {}
    predicate = Predicate("value", kind, synonyms=synonyms, plain=kind == "text")
    values = Values(today=rng.choice([None, date(2026, 3, 1)]), exact=exact)
    texts = [*RELATED.split("|"), *(scrambled(rng, kind) for _ in range(60))]
    keys = {text: values.index_keys(predicate, text) for text in texts}
    for one, other in product(keys, repeat=2):
        assert keys[one] & keys[other] or not values.satisfies(predicate, one, other), (one, other)


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("phone", [f"020 7946 {n:04}" for n in range(300)]),
        ("date", [date.fromordinal(739000 + n).isoformat() for n in range(300)]),
    ],
)
def test_index_keys_tell_values_apart(kind, texts):
    keys = [key for text in texts for key in Values().index_keys(Predicate("value", kind), text)]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize("kind", get_args(ValueKind))
def test_a_huge_value_is_text(kind):
    predicate, text = Predicate("value", kind), "1" * 1_000_000
    assert Values().read(predicate, text) is None
    assert not Values().satisfies(predicate, text, text + "1")

"""A fixture that is open holds what a fresh reading of its file finds."""

import json
import random
from dataclasses import replace
from threading import Thread

import pytest

from ftest.adapters.files import open_fixture
from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture, Unfit
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.fixture import Fixture, Gold, GoldStatement, Labelling, Turn
from tests.support import conversation, write

ONTOLOGY = load_ontology(None)
TYPED = """// top
{"turns": [ // first
    {"speaker": "user", "text": "One"}, /* between */
    {"speaker": "user", "text": "Two"}, // last
  ],
  "gold": {"statements": [
    {"subject": "user", "predicate": "likes", "value": "a"}, // sure
    {"subject": "user", "predicate": "likes", "value": "b"}
  ]}} // end
"""
ROW = json.dumps(conversation("a", ["One", "Two"]))
FILES = {"a.json": (TYPED, None), "a.jsonl": (f"{ROW} /* a\nb */ {ROW} // end\r\n{ROW}", 2)}


def liking(value):
    return Result(statements=(Statement("user", "likes", value),))


def change_at_random(file, rng, n):
    gold, turns = file.fixture.gold or Gold(), file.fixture.turns
    spoken = sum(turn.speaker == "user" for turn in turns)
    fact = GoldStatement("user", "likes", f'"{n}" // x')
    golds = [
        replace(gold, statements=(*gold.statements, fact), partial=not gold.partial),
        replace(gold, statements=gold.statements[1:], forbidden=(*gold.forbidden, fact)),
        replace(gold, entities=(*gold.entities, Entity(f"e{n}", "Person", "my aunt"))),
        replace(gold, followups=(*gold.followups, Followup(f"user.topic{n}", "banked"))),
    ]
    rng.choice(
        [
            lambda: file.add_turn(Turn(rng.choice(["user", "assistant"]), f"Turn {n}")),
            lambda: file.set_recorded([None] * (spoken - 1) + [liking(str(n))], f"model {n}"),
            lambda: file.set_recorded([liking(str(n))], "m"),
            lambda: file.catch_up(
                Fixture("", (*turns, Turn("assistant", "So?"), Turn("user", "So.", liking("c"))), model="m")
            ),
            *[lambda: file.set_gold(rng.choice(golds), rng.choice([None, Labelling(reviewed_to=n)]))] * 3,
        ]
    )()


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_the_file_holds_the_fixture_in_hand_and_its_comments(tmp_path, name, seed):
    text, line = FILES[name]
    path, rng = write(tmp_path / name, text), random.Random(seed)
    file = OpenFixture(str(path), line, ONTOLOGY, pytest.fail)
    for n in range(25):
        change_at_random(file, rng, n)
        assert file.fixture in load_fixtures([path], ONTOLOGY)
    for comment in ("// top", "// first", "/* between */", "// last", "// sure", "// end", "/* a\nb */"):
        assert (comment in path.read_text()) == (comment in text)


@pytest.mark.parametrize(
    "added",
    [
        {"statements": (GoldStatement("e2", "likes", "tea"),)},
        {"statements": (GoldStatement("user", "adores", "tea"),)},
        {"followups": (Followup("e2.name", "banked"),)},
        {"entities": (Entity("e1", "Person", "my aunt"), Entity("e1", "Person", "my son"))},
    ],
)
def test_an_addition_that_check_would_refuse_is_refused(tmp_path, added):
    gold = {"entities": [{"handle": "e1", "type": "Person", "mention": "my aunt"}]}
    path = write(tmp_path / "a.json", conversation("a", ["One"], gold))
    file, before = OpenFixture(str(path), None, ONTOLOGY, pytest.fail), path.read_text()
    with pytest.raises(Unfit):
        file.set_gold(replace(file.fixture.gold, **added), None)
    assert path.read_text() == before


def test_many_turns_are_caught_up_with_in_one_reading(tmp_path, monkeypatch):
    path = write(tmp_path / "a.json", conversation("a", ["Long ago"]))
    file, read, texts = OpenFixture(str(path), None, ONTOLOGY, pytest.fail), open_fixture.read_fixture, []
    monkeypatch.setattr(
        open_fixture,
        "read_fixture",
        lambda text, *rest, **more: texts.append(text) or read(text, *rest, **more),
    )
    turns = (*file.fixture.turns, *(Turn("user", f"Figs {n}!", liking(str(n))) for n in range(200)))
    file.catch_up(Fixture("", turns, model="m"))
    assert (len(texts), load_fixtures([path], ONTOLOGY)[0].turns) == (1, turns)


def test_it_can_be_saved_from_any_thread(tmp_path):
    path = write(tmp_path / "a.json", conversation("a", ["One"]))
    file = OpenFixture(str(path), None, ONTOLOGY, pytest.fail)
    thread = Thread(target=file.catch_up, args=[Fixture("", (Turn("user", "One", liking("a")),), model="m")])
    thread.start()
    thread.join()
    assert load_fixtures([path], ONTOLOGY)[0].turns[0].recorded == liking("a")

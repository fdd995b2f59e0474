import json
import random
from dataclasses import replace

import pytest

from ftest.adapters.files.fixture_store import Update, update_recorded
from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture, Unfit
from ftest.core.errors import InputError
from ftest.core.records.facts import Result, Statement
from ftest.core.records.fixture import Gold, GoldStatement, Labelling, Turn
from tests.support import conversation, write

ONTOLOGY = load_ontology(None)
FIGS = Result(statements=(Statement("user", "likes", "figs ü"),))
TYPED = """// mine
{
  "name": "a",
  "Turns": [
    {"speaker": "user", "text": "One.", "recorded": {"statements": [] /* nothing! */}},
    {"speaker": "assistant", "text": "And?"}, // context
    {
      "speaker": "user",
      "text": "Two." // last
    },
  ],
  "gold": {"statements": [
    {"subject": "user", "predicate": "likes", "value": 12.50} // odd
  ]}
}
"""
UPDATED = """// mine
{
  "name": "a",
  "model": "m",
  "Turns": [
    {"speaker": "user", "text": "One.", /* nothing! */
    "recorded": {
      "entities": [],
      "statements": [
        {"subject": "user", "predicate": "likes", "value": "figs ü"}
      ],
      "followups": []
    }},
    {"speaker": "assistant", "text": "And?"}, // context
    {
      "speaker": "user",
      "text": "Two.", // last
      "recorded": {"entities": [], "statements": [], "followups": []}
    },
  ],
  "gold": {"statements": [
    {"subject": "user", "predicate": "likes", "value": 12.50} // odd
  ]}
}
"""


def load(path):
    return load_fixtures([path], ONTOLOGY)


def opened(path, line=None, warnings=None):
    return OpenFixture(str(path), line, ONTOLOGY, ([] if warnings is None else warnings).append)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_an_update_changes_only_recorded_and_model(tmp_path, encoding, newline):
    path = tmp_path / "a.json"
    path.write_text(TYPED, encoding, newline=newline)
    update_recorded([Update(load(path)[0], [FIGS, Result()])], "m")
    assert path.read_bytes() == UPDATED.replace("\n", newline).encode(encoding)


def test_none_keeps_the_old_recording(tmp_path):
    path = write(tmp_path / "a.json", TYPED)
    update_recorded([Update(load(path)[0], [None, None])], "m")
    assert path.read_text() == TYPED
    update_recorded([Update(load(path)[0], [None, FIGS])], "m")
    assert [turn.recorded for turn in load(path)[0].turns] == [Result(), None, FIGS]


def test_a_set_keeps_one_fixture_a_line(tmp_path):
    talk = json.dumps(conversation("a", ["One."]))
    path = write(tmp_path / "a.jsonl", f'/* two\nlines */ {talk} // a\n\n{talk}\n{{"text": "row"}}')
    first, _, row = load(path)
    update_recorded([Update(row, [FIGS]), Update(first, [FIGS])], "m")
    assert [(each.line, each.model, each.turns[0].recorded) for each in load(path)] == [
        (2, "m", FIGS), (4, None, None), (5, "m", FIGS),
    ]  # fmt: skip
    assert path.read_text("utf-8").startswith("/* two\nlines */ {")
    assert f"}} // a\n\n{talk}\n" in path.read_text("utf-8")


def test_edits_made_during_the_run_are_never_overwritten(tmp_path):
    noted, reworded = write(tmp_path / "a.json", TYPED), write(tmp_path / "b.json", TYPED)
    updates = [Update(fixture, [FIGS, Result()]) for fixture in reversed(load(tmp_path))]
    write(noted, "// new\n" + TYPED)
    write(reworded, TYPED.replace("One.", "Uno."))
    with pytest.raises(InputError, match=r"b\.json: changed since"):
        update_recorded(updates, "m")
    assert noted.read_text("utf-8") == "// new\n" + UPDATED
    assert reworded.read_text() == TYPED.replace("One.", "Uno.")


def test_a_turn_added_and_taken_back_leaves_the_file_as_it_was(tmp_path):
    path = write(tmp_path / "a.json", TYPED)
    file = opened(path)
    file.add_turn(Turn("user", 'say "hi" // \x1b'))
    assert load(path)[0].turns[-1].text == 'say "hi" // \x1b'
    file.remove_last_turn()
    assert path.read_text() == TYPED


def test_work_goes_on_in_a_copy_when_the_turns_were_edited_meanwhile(tmp_path):
    path, warnings = write(tmp_path / "a.json", TYPED), []
    file = opened(path, warnings=warnings)
    write(path, "{ half-typed")
    file.add_turn(Turn("user", "Three."))
    file.add_turn(Turn("user", "Four."))
    assert path.read_text() == "{ half-typed"
    assert [turn.text for turn in load(tmp_path / "a-copy.json")[0].turns][-3:] == ["Two.", "Three.", "Four."]
    assert len(warnings) == 1
    assert "a-copy.json" in warnings[0]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_any_gold_reads_back_as_it_was_set(tmp_path, name):
    path = write(tmp_path / name, TYPED if name == "a.json" else [conversation("a", ["One."])])
    file, rng = opened(path, None if name == "a.json" else 1), random.Random(2)
    facts = [GoldStatement("user", "likes", str(number)) for number in range(6)]
    for step in range(60):
        gold = Gold(statements=tuple(rng.sample(facts, rng.randint(0, 5))), partial=rng.random() < 0.5)
        gold = rng.choice([gold, gold, replace(gold, forbidden=(facts[0],)), None])
        labelling = rng.choice([None, Labelling(), Labelling(("a", "b"), step, True, True, 0)])
        file.set_gold(gold, labelling)
        assert (load(path)[0].gold, load(path)[0].labelling) == (gold, labelling)
    assert name == "a.jsonl" or "// odd" in path.read_text()


def test_gold_that_check_would_refuse_is_not_written(tmp_path):
    path = write(tmp_path / "a.json", TYPED)
    with pytest.raises(Unfit, match=r'^unknown predicate "lieks"'):
        opened(path).set_gold(Gold(statements=(GoldStatement("user", "lieks", "figs"),)), None)
    assert [each.read_text() for each in tmp_path.iterdir()] == [TYPED]

"""A fixture's `labelling`, and the sentence of `origin` in which earlier releases kept it."""

import json

import pytest

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.adapters.files.saved_runs import load_runs
from ftest.core.errors import InputError
from ftest.core.records.fixture import Gold, GoldStatement, Labelling, unread_statements
from tests.support import conversation, ftest, write

ONTOLOGY = load_ontology(None)
FIGS, TEA = ({"subject": "user", "predicate": "likes", "value": value} for value in ("figs", "tea"))
SENTENCES = {
    "gold drafted by qwen3-8b, reviewed to turn 2": Labelling(("qwen3-8b",), 2),
    "gold entered with no draft, reviewed to turn 0 so far, hence partial": Labelling((), 0, True, True),
    "gold drafted by a and b, reviewed to turn 3, but only where they differed: 1,200 statements agreed and "
    "unread": Labelling(("a", "b"), 3, unread=1200),
    "gold drafted by a and b, reviewed to turn 1 so far, but only where they differed: 0 statements agreed "
    "and unread": Labelling(("a", "b"), 1, True, unread=0),
}


def loaded(given):
    return load_fixtures([given], ONTOLOGY)[0]


@pytest.mark.parametrize(("sentence", "labelling"), SENTENCES.items())
@pytest.mark.parametrize("rest", [None, "from the pilot"])
def test_a_sentence_is_read_and_gives_way_to_the_key(tmp_path, sentence, labelling, rest):
    origin = f"{rest}; {sentence}" if rest else sentence
    path = write(tmp_path / "a.json", conversation("a", ["Figs!"], origin=origin))
    before, file = path.read_text(), OpenFixture(str(path), None, ONTOLOGY, pytest.fail)
    assert (file.fixture.origin, file.fixture.labelling) == (rest, labelling)
    file.set_gold(None, labelling)
    assert path.read_text() == before
    for new in (Labelling(("c",), 9), labelling, None):
        file.set_gold(None, new)
        assert (json.loads(path.read_text()).get("origin"), loaded(path).labelling) == (rest, new)


def test_a_review_that_an_earlier_release_left_unfinished_goes_on(tmp_path):
    talk = conversation(
        "a",
        ["Figs!", "Tea!"],
        {"statements": [FIGS], "partial": True},
        [{"statements": [FIGS]}, {"statements": [TEA]}],
        model="tiny",
        origin="pilot; gold drafted by tiny, reviewed to turn 1 so far, hence partial",
    )
    path = write(tmp_path / "a.json", talk)
    assert "turn 1 of 2" not in ftest("label", path, typed="t\n").stderr
    saved = json.loads(path.read_text())
    assert (saved["origin"], saved["labelling"]) == ("pilot", {"drafted_by": ["tiny"], "reviewed_to": 2})
    assert saved["gold"] == {"statements": [FIGS, TEA]}


def test_a_saved_run_has_it_whichever_release_saved_it(tmp_path):
    sentence, labelling = list(SENTENCES.items())[2]
    answer = {"statements": [FIGS]}
    path = write(tmp_path / "a.json", conversation("a", ["Figs!"], answer, [answer], origin=sentence))
    done = ftest("run", "-replay", "-o", tmp_path / "new.json", path)
    assert "gold that nobody has read: 1 of 1 statement" in done.stdout
    old = json.loads((tmp_path / "new.json").read_text())
    del old["fixtures"][0]["labelling"]
    old["fixtures"][0]["origin"] = sentence
    write(tmp_path / "old.json", old)
    for name, origin in (("new.json", None), ("old.json", sentence)):
        (fixture,) = load_runs(tmp_path / name)[0].fixtures
        assert (fixture.labelling, fixture.origin) == (labelling, origin)


@pytest.mark.parametrize(
    ("labelling", "cause"),
    [
        ({"reviewed_to": -1}, '"reviewed_to" must be 0 or more'),
        ({"reviewed_to": 1, "unread": "all"}, '"unread" must be a whole number'),
        ({"drafted_by": "a"}, '"labelling" has no "reviewed_to"'),
        ({"reviewed": 1}, 'did you mean "reviewed_to"'),
    ],
)
def test_a_slip_in_it_is_named(labelling, cause):
    with pytest.raises(InputError, match=cause):
        loaded(conversation("a", ["Figs!"], labelling=labelling))


@pytest.mark.parametrize(("noted", "unread"), [(None, 0), (1, 1), (5, 2)])
def test_no_more_is_unread_than_gold_still_requires(noted, unread):
    likes = [GoldStatement("user", "likes", value, optional=value == "c") for value in "abc"]
    assert unread_statements(Gold(statements=tuple(likes)), Labelling(("a", "b"), 1, unread=noted)) == unread

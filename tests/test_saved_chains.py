"""`Conversation(after=...)`, saved and opened again: every way to a memory gives the same one."""

import json
import random
from datetime import date, timedelta

import pytest

import ftest
from ftest.adapters.files.snapshots import read_stored, stored_json
from ftest.core.records.memory import Fact, FlaggedGap, Known, Snapshot
from tests import support
from tests.support import EMPTY, MockModel, birthday, conversation, write

DAY = date(2026, 3, 10)
PEOPLE = [("my sister", "Ida"), ("my son", "Lev"), ("my son", "Tom"), ("my boss", "Carla"), ("my aunt", None)]
VALUES = {"likes": ["figs", "chess"], "employer": ["Acme", "Quillon"], "birthday": ["May 9", "2019-03-04"]}


def echo(context):
    """Each turn's text is its own answer."""
    return json.loads(context.text)


def likes(who, thing):
    return {"statements": [{"subject": who, "predicate": "likes", "value": thing}]}


def talking(name, *answers, today=DAY, **options):
    talk = ftest.Conversation(name, today=today, extractor=echo, **options)
    for answer in answers:
        talk.user(json.dumps(answer))
    return talk


def saved(talk, folder):
    talk.save(path := folder / f"{talk.name}.json")
    return path


def reopened(path, **options):
    return ftest.Conversation.open(path, extractor=echo, **options)


def replayed(*paths):
    return ftest.compile(ftest.run(ftest.load(*paths), replay=True))


def any_answer(rng):
    handles = rng.sample(["e1", "e2", "e3", "ida", "boss"], 2)
    entities = []
    for handle in handles[: rng.randint(0, 2)]:
        mention, name = rng.choice(PEOPLE)
        entities.append(
            {"handle": handle, "type": "Person", "mention": mention, "name": rng.choice([name, None])}
        )
    statements = []
    for predicate in rng.choices(list(VALUES), k=rng.randint(0, 3)):
        more = rng.choice(
            [{}, {}, {}, {}, {"retracted": True}, {"forget": True}, {"valid_until": "last month"}]
        )
        subject, value = rng.choice([*handles, "user"]), rng.choice(VALUES[predicate])
        statements.append({"subject": subject, "predicate": predicate, "value": value, **more})
    gaps = [f"{handles[0]}.{topic}" for topic in rng.sample(["name", "birthday"], rng.randint(0, 1))]
    followups = [{"gap": gap, "priority": "immediate", "question": "Which?"} for gap in gaps]
    return {"entities": entities, "statements": statements, "followups": followups}


@pytest.mark.parametrize("seed", range(25))
def test_live_replayed_regraded_and_reopened_memories_are_equal(tmp_path, seed):
    rng = random.Random(seed)
    kept = opened = None
    paths = []
    for number in range(rng.randint(2, 5)):
        name, today = rng.choice(["chat", f"day {number}"]), DAY + timedelta(rng.randint(0, 2) + number // 2)
        kept, going_on = talking(name, today=today, after=kept), talking(name, today=today, after=opened)
        for _ in range(rng.randint(1, 3)):
            text, speaker = json.dumps(any_answer(rng)), rng.choice([None, None, None, "Ana", "Ida"])
            kept.user(text, speaker=speaker)
            going_on.user(text, speaker=speaker)
        paths.append(tmp_path / f"{number}.json")
        going_on.save(paths[-1])
        opened = reopened(paths[-1])
    assert (opened.cypher(), opened.questions, opened.facts) == (kept.cypher(), kept.questions, kept.facts)
    suite = ftest.load(rng.sample(paths, len(paths)))
    with MockModel.answering(lambda request: request["messages"][-1]["content"].splitlines()[-1]) as model:
        live = ftest.run(suite, url=model.url, model="mock")
    run_file = write(tmp_path / "run.json", live.to_json())
    reports = [
        live,
        ftest.run(suite, echo),
        ftest.run(suite, replay=True),
        ftest.run(suite, saved_run=run_file),
    ]
    memories = [json.loads(report.to_json())["households"] for report in reports]
    assert memories[1:] == memories[:-1]
    assert ftest.compile(live) == kept.cypher()
    some = rng.sample(paths[:-1], rng.randint(0, len(paths) - 1))
    assert replayed(paths[-1], *some) == kept.cypher()


@pytest.fixture
def week(tmp_path):
    monday = saved(talking("monday", birthday("my aunt", "05-09")), tmp_path)
    tuesday = saved(talking("tuesday", likes("user", "tea"), after=reopened(monday)), tmp_path)
    return (
        monday,
        tuesday,
        saved(talking("wednesday", likes("e1", "figs"), after=reopened(tuesday)), tmp_path),
    )


def test_wednesday_knows_monday_from_its_own_file(week):
    talk = reopened(week[2])
    assert [entity["mention"] for entity in talk.facts["entities"]] == ["my aunt"]
    assert [question["gap"] for question in talk.questions] == ["e1.name"]
    assert all(word in "\n".join(talk.cypher()) for word in ("05-09", "tea", "figs"))
    assert talk.cypher() == replayed(week[2]) == replayed(*week) == replayed(week[2], week[0])
    assert "household" not in json.loads(week[0].read_text())
    assert str(week[0].parent) not in week[2].read_text()


def test_a_conversation_that_is_in_the_run_counts_as_it_stands_now(week):
    write(week[0], week[0].read_text().replace('"value": "05-09"', '"value": "06-01"'))
    graph = "\n".join(replayed(*week))
    assert ("06-01" in graph, "05-09" in graph) == (True, False)


def test_the_first_conversation_may_go_on_after_the_second_began(week):
    monday = reopened(week[0])
    monday.user(json.dumps(likes("user", "golf")))
    monday.save(week[0])
    assert json.loads(ftest.run(ftest.load(*week), replay=True).to_json())["households"][0]["together"] == [
        "monday", "tuesday", "wednesday",
    ]  # fmt: skip
    assert "golf" in "\n".join(replayed(*week))


def test_two_families_whose_conversations_have_the_same_names_stay_apart(tmp_path):
    for thing in ("tea", "golf"):
        (folder := tmp_path / thing).mkdir()
        saved(monday := talking("monday", likes("user", thing)), folder)
        saved(talking("tuesday", EMPTY, after=monday), folder)
    run = json.loads(ftest.run(ftest.load(tmp_path), replay=True).to_json())
    liked = [[fact["statement"]["value"] for fact in memory["facts"]] for memory in run["households"]]
    assert liked == [["golf"], ["tea"]]


def test_update_also_rewrites_what_each_conversation_began_from(week):
    with MockModel.answering(lambda _: likes("user", f"thing {len(model.requests)}")) as model:
        support.ftest("run", "-update", *week, model=model)
    assert "thing 1" in "\n".join(replayed(week[2]))
    assert replayed(week[2]) == replayed(*week)


def test_an_earlier_name_is_not_invented_when_the_file_is_graded_alone(tmp_path):
    monday = talking("monday", birthday("my aunt", "05-09", "Ida"))
    tuesday = ftest.Conversation("tuesday", after=monday, extractor=lambda _: likes("e1", "figs"))
    tuesday.user("She likes figs.")
    talk = json.loads(saved(tuesday, tmp_path).read_text())
    gold = {**likes("e1", "figs"), "entities": birthday("my aunt", "05-09", "Ida")["entities"]}
    report = ftest.run(ftest.load({**talk, "gold": gold}), replay=True)
    assert (report.statements.found, report.invented_names) == (1, 0)


def test_a_file_with_no_earlier_gains_it_when_it_is_opened_after_another(tmp_path):
    aunt = birthday("my aunt", "05-09", "Ida")
    monday = write(tmp_path / "monday.json", conversation("monday", ["Ida: May 9."], recorded=[aunt]))
    answer = {**likes("e1", "figs"), "entities": aunt["entities"]}
    tuesday = write(tmp_path / "tuesday.json", conversation("tuesday", ["Figs."], recorded=[answer]))
    talk = reopened(tuesday, after=reopened(monday))
    talk.save(tuesday)
    assert reopened(tuesday).cypher() == talk.cypher() == replayed(monday, tuesday)
    assert "\n".join(talk.cypher()).count('name: "Ida"') == 1


def test_a_saved_conversation_cannot_be_opened_after_a_stranger(week):
    with pytest.raises(ftest.InputError, match='goes on from "monday"'):
        reopened(week[1], after=talking("sunday", EMPTY))


def test_unnamed_conversations_have_names_of_their_own(tmp_path):
    talks = [talking(None, likes("user", "tea")) for _ in range(2)]
    for talk in talks:
        talk.save(tmp_path / "set.jsonl")
    assert len(ftest.load(tmp_path / "set.jsonl")) == 2
    assert talks[0].name not in "\n".join(talks[1].cypher())


def test_warnings_are_those_of_the_last_turn():
    talk = talking("a", {"statements": [{"subject": "nobody7", "predicate": "likes", "value": "tea"}]})
    assert "nobody7" in " ".join(talk.warnings)
    talk.user(json.dumps(EMPTY))
    assert talk.warnings == []


def test_a_speaker_is_named_for_the_conversation_or_for_a_turn(tmp_path):
    talk = talking("a", EMPTY, speaker="Ana")
    talk = reopened(path := saved(talk, tmp_path))
    talk.user(json.dumps(EMPTY))
    talk.assistant("Hello")
    talk.user(json.dumps(EMPTY), speaker="Dario")
    talk.save(path)
    assert [turn.get("name") for turn in json.loads(path.read_text())["turns"]] == [
        "Ana",
        "Ana",
        None,
        "Dario",
    ]
    with pytest.raises(ftest.InputError, match="speaker= takes a name"):
        talk.user(json.dumps(EMPTY), speaker=7)


def test_each_record_comes_back_from_its_json_by_itself(week):
    data = json.loads(week[2].read_text())["earlier"]
    snapshot = read_stored(Snapshot, data, "it")
    assert stored_json(snapshot) == data
    assert "null" not in json.dumps(data)
    for kind, records in (
        (Known, snapshot.known),
        (Fact, snapshot.facts.values()),
        (FlaggedGap, snapshot.gaps),
    ):
        assert [read_stored(kind, stored_json(record), "it") for record in records] == list(records) != []


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"known": []}, 'lacks the entity "e1"'),
        ({"conversations": []}, "lacks its conversations"),
        ({"facts": {"0": {"turn": 1}}}, "damaged at facts.0.statement"),
        ({"fcts": {}}, "damaged at fcts"),
    ],
)
def test_a_damaged_earlier_is_refused_with_its_place(week, damage, cause):
    talk = json.loads(week[2].read_text())
    write(week[2], {**talk, "earlier": {**talk["earlier"], **damage}})
    with pytest.raises(ftest.InputError, match=rf"wednesday\.json:\d+: .*{cause}"):
        reopened(week[2])

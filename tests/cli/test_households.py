"""Conversations that share a memory: their order, selection, outages, recordings and statistics."""

import json
import threading

import pytest

import ftest as api
from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.core.consolidation.store import Store
from ftest.core.records.fixture import REMEMBERED, Labelling
from ftest.core.results.signature import fixture_ids
from ftest.runner.households import arranged
from tests.support import EMPTY, MockModel, birthday, completion, conversation, ftest, write

ONTOLOGY = load_ontology("built-in")
IDA = {"handle": "ida", "type": "Person", "mention": "my aunt", "name": "Ida"}


def likes(*things, who="user"):
    return {"statements": [{"subject": who, "predicate": "likes", "value": thing} for thing in things]}


def day(household, number, thing, **more):
    """A conversation of that day of January, recorded and labelled rightly."""
    named = {"household": household} if household else {}
    talk = conversation(f"{household}{number}", [f"I like {thing}"], likes(thing), [likes(thing)])
    return {**talk, "today": f"2026-01-{number:02}", **named, **more}


def said(request):
    return request["messages"][-1]["content"].rpartition("I like ")[2].strip()


def liking(request):
    return likes(said(request))


def run_json(*args, **options):
    return json.loads(ftest("run", "-json", *args, **options).stdout)


def liked(run):
    return {
        memory.get("household"): [fact["statement"]["value"] for fact in memory["facts"]]
        for memory in run["households"]
    }


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def unrecorded(talk):
    return {**talk, "turns": [{"speaker": "user", "text": turn["text"]} for turn in talk["turns"]]}


@pytest.fixture
def two_homes(tmp_path):
    talks = [
        day("a", 3, "figs", remembered=likes("tea", "jazz", "figs"), tags=["late"]),
        day("b", 1, "golf"),
        day("", 1, "rain"),
        day("a", 1, "tea"),
        day("a", 2, "jazz"),
        day("a", 4, "chess"),
        day("b", 2, "opera", remembered=likes("golf", "opera")),
    ]
    return write(tmp_path / "set.jsonl", talks)


@pytest.mark.parametrize(
    ("days", "order"),
    [
        ([3, 1, 2], [1, 2, 0]),
        ([2, 1, 2, 1], [1, 3, 0, 2]),
        ([None, None], [0, 1]),
        ([5, None, 1], [2, 0, 1]),
        ([None, 5, 1], [0, 2, 1]),
    ],
)
def test_a_household_goes_by_date_and_an_undated_conversation_stays_after_the_one_before(days, order):
    talks = [
        conversation(str(at), ["Hi"], household="h", today=number and f"2026-01-0{number}")
        for at, number in enumerate(days)
    ]
    assert [int(fixture.name) for fixture in arranged(load_fixtures(talks, ONTOLOGY), False)] == order


def test_each_household_has_one_memory_with_no_flag(two_homes):
    run = run_json("-replay", two_homes)
    assert liked(run) == {"a": ["tea", "jazz", "figs", "chess"], "b": ["golf", "opera"]}
    assert run["totals"]["remembered"] == {"gold": 5, "found": 5, "extra": 0}
    kept = [(talk["name"], talk["remembered"]["found"]) for talk in run["fixtures"] if "whole_memory" in talk]
    assert kept == [("a3", 3), ("b2", 2)]


def test_together_makes_one_more_household_of_the_rest(two_homes, tmp_path):
    run = run_json("-replay", "-together", write(tmp_path / "more.json", day("", 9, "snow")), two_homes)
    assert liked(run)[None] == ["rain", "snow"]
    assert (len(run["households"]), run["shared_memory"]["together"]) == (3, ["1", "9"])


def test_households_run_side_by_side_and_each_in_order(tmp_path):
    both_asking = threading.Barrier(2)

    def answer(request):
        both_asking.wait(60)
        return liking(request)

    talks = [day(home, number, f"{home}{number}") for home in "ab" for number in (2, 1)]
    with MockModel.answering(answer) as model:
        run = run_json("-jobs", 2, write(tmp_path / "set.jsonl", talks), model=model)
    assert liked(run) == {"a": ["a1", "a2"], "b": ["b1", "b2"]}


def test_the_messages_of_interleaved_households_are_kept_as_they_were_sent(two_homes):
    with MockModel.answering(liking) as model:
        shown = ftest("run", "-verbose", two_homes, model=model).stdout
    for request in model.requests:
        assert "".join(request["messages"][-1]["content"].split()) in "".join(shown.replace("|", "").split())


@pytest.mark.parametrize("how", ["name", "tag", "line"])
def test_selecting_a_later_conversation_runs_those_before_it_and_grades_only_it(two_homes, how):
    args = {
        "name": ("-name", "a3", two_homes),
        "tag": ("-tag", "late", two_homes),
        "line": [f"{two_homes}:1"],
    }
    run = run_json("-replay", *args[how])
    assert [(talk["name"], talk["graded"]) for talk in run["fixtures"]] == [
        ("a1", False), ("a2", False), ("a3", True),
    ]  # fmt: skip
    assert (run["totals"]["statements"]["gold"], run["totals"]["remembered"]["found"]) == (1, 3)


def test_a_part_of_a_suite_brings_the_conversations_before_it(two_homes):
    suite = api.load(two_homes)
    assert all(api.run(part, replay=True).perfect for part in suite)
    assert api.run(suite[0], replay=True).remembered.found == 3
    with pytest.raises(api.InputError, match="lacks a1"):
        api.score(suite[0], [EMPTY])


def test_results_are_scored_in_the_order_of_the_suite_not_of_the_dates(two_homes):
    assert api.score(api.load(two_homes), [talk["gold"] for talk in rows(two_homes)]).perfect


def test_the_whole_memory_is_listed_only_where_gold_looks_at_it(monkeypatch):
    listings, memory = [], Store.memory
    monkeypatch.setattr(Store, "memory", lambda store: listings.append(1) or memory(store))
    api.run(api.load([day("a", number, f"thing {number}") for number in range(1, 30)]), replay=True)
    assert len(listings) == 1


def test_nothing_is_asked_or_graded_after_an_outage_in_the_household(two_homes):
    def reply(request):
        return (400, {"error": "no"}) if said(request) == "jazz" else (200, completion(liking(request)))

    with MockModel(reply) as model:
        done = ftest("run", "-json", "-jobs", 1, two_homes, model=model)
        printed = ftest("cypher", "-jobs", 1, two_homes, model=model)
    graded = [talk["name"] for talk in json.loads(done.stdout)["fixtures"] if talk["graded"]]
    assert (done.returncode, sorted(graded)) == (1, ["1", "a1", "b1", "b2"])
    assert "since a2 lacks answers" in done.stderr
    assert not {"figs", "chess"} & set(map(said, model.requests))
    assert ("opera" in printed.stdout, "tea" in printed.stdout) == (True, False)


def test_run_prints_the_cypher_of_each_household_once(two_homes):
    def queries(*args):
        return sorted(
            line for line in ftest(*args, "-replay", two_homes).stdout.splitlines() if "MERGE" in line
        )

    assert queries("run", "-cypher") == queries("cypher") != []


@pytest.mark.parametrize(("household", "flags", "facts"), [("h", (), 2), ("", ("-together",), 1)])
def test_a_recording_uses_earlier_handles_only_if_it_names_its_household(tmp_path, household, flags, facts):
    answers = [birthday("my neighbour", "05-09"), likes("figs", who="e1")]
    talks = [conversation("chat", ["Hi"], None, [answer], household=household) for answer in answers]
    path, saved = write(tmp_path / "set.jsonl", talks), tmp_path / "run.json"
    for args in (("-replay", "-o", saved, *flags), ("-from", saved)):
        (memory,) = run_json(*args, path)["households"]
        subjects = [fact["statement"]["subject"] for fact in memory["facts"]]
        assert subjects.count(memory["entities"][0]["handle"]) == facts


def test_from_plays_the_earlier_conversations_that_the_run_holds(two_homes, tmp_path):
    saved = tmp_path / "run.json"
    ftest("run", "-replay", "-o", saved, two_homes)
    run = run_json("-from", saved, write(tmp_path / "a3.json", rows(two_homes)[0]))
    assert (liked(run), run["totals"]["remembered"]["found"]) == ({"a": ["tea", "jazz", "figs"]}, 3)


def test_from_grades_nothing_after_a_conversation_that_the_run_lacks(two_homes, tmp_path):
    saved = tmp_path / "run.json"
    ftest("run", "-replay", "-o", saved, write(tmp_path / "less.jsonl", rows(two_homes)[:4]))
    run = run_json("-from", saved, two_homes)
    assert [talk["name"] for talk in run["fixtures"] if talk["graded"] and talk["name"][0] == "a"] == ["a1"]


def test_answers_given_apart_stay_so_once_their_fixtures_have_a_household(tmp_path):
    def answer(request):
        person = {"handle": "e1", "type": "Person", "mention": f"my {said(request)}"}
        return {**likes("figs", who="e1"), "entities": [person]}

    talks = [day("", 1, "neighbour"), day("", 2, "vicar")]
    path, first, second = write(tmp_path / "set.jsonl", talks), tmp_path / "1.json", tmp_path / "2.json"
    with MockModel.answering(answer) as model:
        ftest("run", "-o", first, path, model=model)
    write(path, [{**talk, "household": "h"} for talk in talks])
    for args in (("-from", first, "-o", second), ("-from", second)):
        assert len(run_json(*args, path)["households"][0]["entities"]) == 2
    assert "did not answer the household h" in ftest("run", "-from", first, "-update", path).stderr
    assert json.loads(ftest("compare", "-json", first, second).stdout)["conversations"] == 2


def test_a_baseline_is_graded_on_remembered_that_came_later(tmp_path):
    talks = [
        day(f"h{home}", number, thing) for home in range(6) for number, thing in ((1, "tea"), (2, "figs"))
    ]
    path, saved = write(tmp_path / "set.jsonl", talks), tmp_path / "run.json"
    ftest("run", "-replay", "-o", saved, path)
    for talk in talks[1::2]:
        talk["remembered"] = likes("tea", "figs")
    with MockModel.answering(EMPTY) as model:
        done = ftest("run", "-baseline", saved, write(path, talks), model=model)
    assert "remembered is worse than the baseline" in done.stdout


def test_ids_know_the_household_the_speakers_and_remembered():
    plain = conversation("a", ["Hi"], likes("tea"))
    named = {**plain, "turns": [{"speaker": "user", "name": "Ana", "text": "Hi"}]}
    talks = [plain, named, {**plain, "household": "h"}, {**plain, "remembered": likes("tea")}]
    ids = [fixture_ids(load_fixtures([talk], ONTOLOGY))[0] for talk in talks]
    assert (len(set(ids)), ids[0]) == (4, "6c8d4ecada19")


def test_intervals_and_compare_take_a_household_as_one(tmp_path):
    def measured(households):
        talks = [day(home, number, f"thing {number}") for number, home in enumerate(households, 1)]
        path = write(tmp_path / "set.jsonl", talks)
        right = run_json("-replay", "-o", tmp_path / "a.json", path)
        ftest("run", "-o", tmp_path / "b.json", path, model=model)
        change = json.loads(ftest("compare", "-json", tmp_path / "a.json", tmp_path / "b.json").stdout)
        statements = change["questions"]["statements"]
        return (
            right["totals"]["intervals"].get("statements"),
            statements["conversations"],
            statements["verdict"],
        )

    with MockModel.answering(EMPTY) as model:
        apart, two, one = measured([""] * 8), measured("aaaabbbb"), measured("a" * 8)
    assert (apart[1:], two[1:], one) == ((8, "worse"), (2, "too close"), (None, 1, "too close"))
    assert two[0][0] < apart[0][0]
    assert (
        "1 household, and the test needs 6"
        in ftest("compare", tmp_path / "a.json", tmp_path / "b.json").stdout
    )


def test_together_update_writes_a_household_so_that_a_replay_gives_the_live_memory(tmp_path):
    answers = {"her": {**EMPTY, "entities": [IDA]}, "figs": likes("figs", who="ida")}
    path = write(tmp_path / "set.jsonl", [unrecorded(day("", 2, "figs")), unrecorded(day("", 1, "her"))])
    with MockModel.answering(lambda request: answers[said(request)]) as model:
        live = run_json("-together", "-update", path, model=model)
    (household,) = {talk["household"] for talk in rows(path)}
    assert run_json("-replay", path)["households"] == [{**live["shared_memory"], "household": household}]
    assert (
        live["shared_memory"]["facts"][0]["statement"]["subject"]
        == live["shared_memory"]["entities"][0]["handle"]
    )


@pytest.mark.parametrize(("recorded", "rewritten"), [(True, ["b1"]), (False, ["a1", "b1"])])
def test_update_leaves_no_old_answer_after_a_new_one(tmp_path, recorded, rewritten):
    talks = [day("a", 1, "tea"), day("a", 2, "jazz"), day("a", 3, "figs"), day("b", 1, "golf")]
    path = write(tmp_path / "set.jsonl", talks if recorded else list(map(unrecorded, talks)))
    with MockModel.answering(lambda request: "No." if said(request) == "jazz" else liking(request)) as model:
        ftest("run", "-update", path, model=model)
    assert [talk["name"] for talk in rows(path) if talk.get("model") == "mock"] == rewritten


def test_update_of_one_conversation_records_its_whole_household(two_homes):
    with MockModel.answering(liking) as model:
        ftest("run", "-update", "-name", "a2", two_homes, model=model)
    assert sorted(talk["name"] for talk in rows(two_homes) if "model" in talk) == ["a1", "a2", "a3", "a4"]


def test_a_line_that_is_taken_up_again_knows_the_lines_of_its_household_before_it(two_homes):
    talk = api.Conversation.open(f"{two_homes}:1", extractor=lambda _: EMPTY)
    assert talk.cypher() == ftest("cypher", "-replay", "-name", "a3", two_homes).stdout.splitlines()
    talk.save(copy := two_homes.with_name("copy.json"))
    assert talk.cypher() == ftest("cypher", "-replay", copy).stdout.splitlines()
    with MockModel.answering(liking) as model:
        ftest("record", "-append", "-name", "a3", "-o", two_homes, model=model, typed="I like plums\n")
        ftest("run", "-name", "a3", two_homes, model=model)
    assert model.requests[0] == model.requests[-1]


def test_audit_takes_a_household_by_date(two_homes, tmp_path):
    by_date = write(tmp_path / "sorted.jsonl", sorted(rows(two_homes), key=lambda talk: talk["today"]))
    given, in_order = (ftest("audit", "-json", path) for path in (two_homes, by_date))
    assert json.loads(given.stdout) == json.loads(in_order.stdout)


def test_remembered_is_checked_as_gold_is(tmp_path):
    wrong = {"statements": [{"subject": "user", "predicate": "liks", "value": "tea"}]}
    done = ftest("check", write(tmp_path / "a.json", day("a", 1, "tea", remembered=wrong)))
    assert (done.returncode, 'unknown predicate "liks"' in done.stderr) == (2, True)


def test_remembered_is_saved_beside_gold_and_a_turn_keeps_its_name(tmp_path):
    talk = day("a", 1, "tea")
    talk["turns"][0]["name"] = "Ana"
    path = write(tmp_path / "a.json", talk)
    file = OpenFixture(str(path), None, ONTOLOGY, pytest.fail)
    file.set_gold(file.fixture.gold, Labelling(reviewed_to=1), REMEMBERED)
    file.add_turn(file.fixture.turns[0])
    (saved,) = load_fixtures([path], ONTOLOGY)
    assert (REMEMBERED.of(saved), saved.labelling) == ((saved.gold, Labelling(reviewed_to=1)), None)
    assert [turn.name for turn in saved.turns] == ["Ana", "Ana"]

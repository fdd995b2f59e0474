"""`label` and `review` on the conversations of a household, and on its `remembered`."""

import json

import pytest

from tests.household.scripted import blind_households
from tests.support import conversation, ftest, write


def says(subject, predicate, value, **more):
    return {"subject": subject, "predicate": predicate, "value": value, **more}


def person(handle, mention, name):
    return {"handle": handle, "type": "Person", "mention": mention, "name": name, "resolution": "resolved"}


def day(name, today, text, *statements, entities=(), household="h"):
    answer = {"entities": list(entities), "statements": list(statements)}
    return conversation(name, [text], recorded=[answer], household=household, today=today)


ADA = person("e1", "my sister", "Ada")
LARCH = says("e1", "employer", "Larch", source_span="works at Larch")
QUILLON, NURSE = says("e1", "employer", "Quillon"), says("e1", "role", "nurse")
SPRING = day("spring", "2026-03-02", "My sister Ada works at Larch.", LARCH, entities=[ADA])
AUTUMN = day("autumn", "2026-10-05", "My sister is a nurse at Quillon now.", QUILLON, NURSE)
NEXT_DOOR = day(
    "spring", "2026-04-06", "My boss Bo likes figs.", says("e1", "likes", "figs"),
    entities=[person("e1", "my boss", "Bo")], household="next door",
)  # fmt: skip


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def facts(gold, key="statements"):
    names = {entity["handle"]: entity["name"] for entity in gold["entities"]}
    return sorted(f"{names[fact['subject']]} {fact['value']}" for fact in gold.get(key, ()))


def keys(command, *args, typed):
    done = ftest(command, *args, typed="".join(f"{key}\n" for key in typed.split("|")))
    assert done.returncode == 0, done.stderr
    return done


def saved_run(path, name="run.json"):
    assert ftest("run", "-replay", "-o", path.with_name(name), path).returncode == 0
    return path.with_name(name)


def totals(path):
    return json.loads(ftest("run", "-replay", "-json", path).stdout)["totals"]


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "set.jsonl", [AUTUMN, NEXT_DOOR, SPRING])


@pytest.mark.parametrize("runs", [0, 1, 2])
def test_a_handle_from_an_earlier_day_is_drafted_as_that_households_person(path, runs):
    flags = [flag for n in range(runs) for flag in ("-from", saved_run(path, f"{n}.json"))]
    keys("label", path, "-name", "autumn", *flags, typed="t")
    assert facts(rows(path)[0]["gold"]) == ["Ada Quillon", "Ada nurse"]
    assert totals(path)["statements"]["found"] == 2


@pytest.mark.parametrize("folder", [".", "elsewhere"])
def test_earlier_days_are_found_beside_a_json_file_or_where_told(tmp_path, folder):
    (tmp_path / folder).mkdir(exist_ok=True)
    saved_run(write(tmp_path / folder / "spring.json", SPRING))
    write(tmp_path / "settings.json", {"no": "fixture"})
    autumn = write(tmp_path / "autumn.json", AUTUMN)
    keys("label", autumn, *(["-in", tmp_path / folder] if folder != "." else []), typed="t")
    assert facts(json.loads(autumn.read_text())["gold"]) == ["Ada Quillon", "Ada nurse"]


def test_remembered_is_reviewed_newest_first_and_saved_with_each_households_last_conversation(path):
    shown = keys("label", path, "-remembered", typed="t|x||t").stderr
    assert shown.index("at Quillon now") < shown.index("Ada — employer: Larch")
    autumn, next_door, spring = rows(path)
    assert facts(autumn["remembered"]) == ["Ada Quillon", "Ada nurse"]
    assert facts(autumn["remembered"], "forbidden") == ["Ada Larch"]
    assert facts(next_door["remembered"]) == ["Bo figs"]
    assert "gold" not in autumn
    assert spring == SPRING
    graded = totals(path)
    assert (graded["remembered"]["found"], graded["forbidden"]) == (3, 1)


def test_an_unfinished_remembered_is_partial_and_goes_on_where_it_stopped(path):
    assert "from turn 1 of spring" in keys("label", path, "-remembered", typed="t|q").stderr
    assert rows(path)[0]["remembered"]["partial"]
    assert "Quillon now" not in keys("label", path, "-remembered", "-name", "autumn", typed="t").stderr
    assert facts(rows(path)[0]["remembered"]) == ["Ada Larch", "Ada Quillon", "Ada nurse"]
    assert "partial" not in rows(path)[0]["remembered"]


def test_two_runs_are_asked_about_only_where_their_memories_differ(path, tmp_path):
    ended = day(
        "autumn", "2026-10-05", AUTUMN["turns"][0]["text"], QUILLON, NURSE, {**LARCH, "retracted": True}
    )
    careful = saved_run(write(tmp_path / "other.jsonl", [ended, NEXT_DOOR, SPRING]), "careful.json")
    done = keys("label", path, "-remembered", "-from", careful, "-from", saved_run(path), typed="x")
    assert "Ada — employer: Larch  (only in the second draft)" in done.stderr
    remembered = rows(path)[0]["remembered"]
    assert (facts(remembered), facts(remembered, "forbidden")) == (
        ["Ada Quillon", "Ada nurse"],
        ["Ada Larch"],
    )


def test_remembered_needs_a_household(tmp_path):
    done = ftest("label", "-remembered", write(tmp_path / "a.json", conversation("a", ["Hello."])))
    assert (done.returncode, '"household"' in done.stderr) == (2, True)


def test_review_saves_what_is_ruled_on_remembered_there_and_can_undo_it(tmp_path):
    wanted = [says("ada", "employer", "Quillon"), says("ada", "role", "night nurse")]
    remembered = {"entities": [{**ADA, "handle": "ada"}], "statements": wanted}
    gold = {"entities": [ADA], "statements": [QUILLON, NURSE]}
    path = write(
        tmp_path / "set.jsonl", [SPRING, NEXT_DOOR, {**AUTUMN, "gold": gold, "remembered": remembered}]
    )
    run, before = saved_run(path), rows(path)
    keys("review", run, typed="y|u|q")
    assert rows(path) == before
    done = keys("review", run, typed="y|e|x|")
    assert "> My sister Ada works at Larch." in done.stderr
    assert "remembered 2/2 found" in done.stdout
    autumn = rows(path)[2]
    assert autumn["remembered"]["statements"][1]["also"] == ["nurse"]
    assert facts(autumn["remembered"], "forbidden") == ["Ada Larch"]
    assert autumn["gold"] == gold


@pytest.mark.parametrize("name", ["demir", "raghavan", "shenouda"])
def test_answers_earn_all_of_the_remembered_that_is_drafted_from_them(name, tmp_path):
    year = [
        {key: row[key] for key in ("name", "household", "today", "turns")} for row in blind_households()[name]
    ]
    path = write(tmp_path / "set.jsonl", year)
    turns = sum(turn["speaker"] == "user" for row in year for turn in row["turns"])
    keys("label", path, "-remembered", typed="|".join("t" * turns))
    remembered = totals(path)["remembered"]
    assert any(fact["predicate"] == "age" for fact in rows(path)[-1]["remembered"]["statements"])
    assert (remembered["found"], remembered["extra"]) == (remembered["gold"], 0)

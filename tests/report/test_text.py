from dataclasses import replace
from xml.etree import ElementTree

import pytest

from ftest.adapters.files.saved_runs import load_all
from ftest.core.graph.ranking import ranked_gaps
from ftest.core.records.facts import Statement, qualifier_phrases
from ftest.core.records.grade import Grade, Mark
from ftest.report.text import mark_lines
from tests.support import ROOT, MockModel, birthday, conversation, ftest, write


def summary(done):
    return ["=== summary ===", *done.stdout.partition("=== summary ===\n")[2].splitlines()]


@pytest.mark.parametrize(
    "answers",
    [
        ["-from", "demo/smollm3-3b.json", *sorted(ROOT.glob("fixtures/0*.json"))],
        ["-replay", "benchmarks/everyday/built-in-prompt.jsonl"],
    ],
    ids=["a weak model", "a capable one"],
)
def test_the_summary_fits_a_screen_and_has_no_zeros(answers):
    lines = summary(ftest("run", "-quiet", *answers, cwd=ROOT))
    assert (len(lines) <= 24, max(map(len, lines)) <= 100) == (True, True)
    text = "\n".join(lines)
    assert all(
        part in text for part in ("\nstatements ", "extra statements: ", "\ncommonest ", "signature: ")
    )
    assert not any(part in text for part in (": 0;", ": 0\n", "n/a", "\npredicate ", "\ntag "))


def test_a_poor_live_run_fits_too_and_verbose_has_the_tables():
    paths = sorted(ROOT.glob("fixtures/0*.json"))
    with MockModel.answering(lambda _: birthday("my husband", "02-17")) as model:
        plain, verbose = (summary(ftest("run", *flags, *paths, model=model)) for flags in ([], ["-verbose"]))
    assert len(plain) <= 24
    assert {"predicate", "birthday", "tag", "schedules"} <= {line.partition(" ")[0] for line in verbose}


def test_a_household_is_not_reported_as_lacking_gold(tmp_path):
    answer = birthday("my aunt", "05-09")
    days = [{**conversation(f"day-{n}", [f"Day {n}."], None, [answer]), "household": "h"} for n in range(3)]
    days[1]["remembered"] = {key: answer[key] for key in ("entities", "statements")}
    done = ftest("run", "-replay", write(tmp_path / "set.jsonl", days))
    before, _, after = done.stdout.partition("=== day-2")
    assert ("no gold block" in before, "no gold block" in after) == (False, True)
    assert "graded: 1 of 3 fixtures, after 1 earlier conversation in the same household" in summary(done)
    assert "0/0" not in "".join(summary(done))


@pytest.mark.parametrize(
    ("first_answer", "cases"),
    [(birthday("my aunt", "05-09"), ["day-1", "day-2"]), ({"statements": [7]}, ["day-0", "day-1", "day-2"])],
)
def test_a_conversation_that_leads_up_to_gold_is_a_junit_case_only_if_it_fails(tmp_path, first_answer, cases):
    answers = [first_answer, birthday("my aunt", "05-09"), birthday("my aunt", "05-09")]
    days = [
        {**conversation(f"day-{n}", [f"Day {n}."], None, [answers[n]]), "household": "h"} for n in range(3)
    ]
    days[1]["remembered"] = {key: answers[1][key] for key in ("entities", "statements")}
    ftest("run", "-replay", "-junit", tmp_path / "j.xml", write(tmp_path / "set.jsonl", days))
    report = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert [case.get("name") for case in report.iter("testcase")] == cases
    assert report.get("skipped") == "1"


def test_a_stale_fact_is_listed_once():
    extra = Mark("remembered", "extra", "employer=Larch Print", "Ada", "absent from gold")
    marks = (extra, replace(extra, who="Bo"), replace(extra, outcome="forbidden", why="must not be stored"))
    assert list(mark_lines(Grade(marks=marks))) == [
        "  EXTRA:  remembered employer=Larch Print  Bo: absent from gold",
        "  FORBIDDEN: remembered employer=Larch Print  Ada: must not be stored (also counted as extra)",
    ]


def test_open_questions_tell_namesakes_apart(tmp_path):
    mentions = {"a": "my brother", "b": "my dentist"}
    answer = {
        "entities": [
            {"handle": handle, "type": "Person", "mention": mention, "name": "Sam", "resolution": "resolved"}
            for handle, mention in mentions.items()
        ],
        "statements": [],
        "followups": [{"gap": f"{handle}.phone", "priority": "banked"} for handle in mentions],
    }
    talk = conversation("sams", ["My brother Sam sees my dentist, another Sam."], None, [answer])
    ftest("run", "-replay", "-o", tmp_path / "r.json", write(tmp_path / "sams.json", talk))
    (run,) = load_all([str(tmp_path / "r.json")])
    assert [gap.who for gap in ranked_gaps(run.fixtures[0].memory)] == [
        "Sam (my brother)",
        "Sam (my dentist)",
    ]


@pytest.mark.parametrize(
    ("key", "value", "phrase"),
    [
        ("recurrence", "on a wednesday", "on a wednesday"),
        ("recurrence", "Every Monday", "Every Monday"),
        ("recurrence", "Tuesdays", "on Tuesdays"),
        ("valid_until", "until June", "until June"),
        ("valid_until", "tomorrow", "until tomorrow"),
        ("valid_from", "since 2019", "since 2019"),
    ],
)
def test_a_qualifier_has_its_word_once(key, value, phrase):
    assert qualifier_phrases(Statement("user", "likes", "chess", **{key: value})) == [phrase]

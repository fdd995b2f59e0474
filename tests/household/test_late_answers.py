"""A turn that failed, and is answered when later conversations are stored already."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

import ftest
from ftest.core.records.facts import result_json
from tests.core.worlds import result, says, who
from tests.household.scripted import DAY, Scripted, bytes_in


def failed_turn(family, text, *items, talk=None):
    """It fails now, and is answered when it is tried again."""
    talk = talk or family.home.conversation(today=DAY)
    with pytest.raises(ftest.EndpointError):
        talk.user(text)
    family.answers[text] = result_json(result(*items))


@pytest.mark.parametrize(
    ("failed", "since", "asked", "held"),
    [
        (says("lev", "birthday", "June 8"), says("lev", "birthday", "June 7"), "birthday", ["06-07"]),
        (says("sister", "likes", "figs", retracted=True), says("sister", "likes", "figs"), "likes", ["figs"]),
        (says("sister", "likes", "figs"), says("sister", "likes", "figs", retracted=True), "likes", []),
    ],
)
def test_a_late_retry_undoes_nothing_of_a_later_conversation_on_its_day(family, failed, since, asked, held):
    failed_turn(family, "In the morning.", failed)
    family.say("In the evening.", since)
    assert family.home.retry() == 0
    assert family.values({"lev": "Lev", "sister": "my sister"}[failed.subject], predicate=asked) == held


def test_a_retried_turn_corrects_what_another_device_had_said_before_it(family):
    talk = family.say("Good morning.")
    family.say("June 7.", says("lev", "birthday", "June 7"))
    failed_turn(family, "No, June 8.", says("lev", "birthday", "June 8"), talk=talk)
    assert (family.home.retry(), family.values("Lev", predicate="birthday")) == (0, ["06-08"])


@pytest.mark.parametrize("day", [DAY, date(2026, 2, 1)])
@pytest.mark.parametrize("value", ["chess club", None])
def test_a_retraction_ends_a_fact_whose_turn_was_answered_after_it(family, day, value):
    failed_turn(
        family, "Mina likes chess club.", says("mina", "likes", "chess club"), says("lev", "likes", "pie")
    )
    talk = family.say("Hello.", today=day)
    talk.assistant("How is Mina?")
    family.say("She has gone off it.", says("mina", "likes", value, retracted=True), talk=talk)
    assert family.home.retry() == 0
    assert [family.values(name, predicate="likes") for name in ("Mina", "Lev")] == [[], ["pie"]]


def test_a_missed_retraction_is_kept_in_the_file_and_asks_the_model_nothing(family, tmp_path):
    ballet, does = who("ballet", "ballet", type="Activity"), says("mina", "has_activity", object="ballet")
    failed_turn(family, "Mina does ballet.", ballet, does)
    talk = family.say("She has given up ballet.", ballet, replace(does, retracted=True))
    family.say("Lev can't have nuts.", says("lev", "allergic_to", "nuts"), talk=talk)
    reopened = Scripted(tmp_path / "home.db")
    reopened.answers = family.answers
    assert (reopened.home.retry(), len(reopened.requests)) == (0, 1)
    assert reopened.values("Mina", predicate="has_activity") == []


def test_a_missed_retraction_of_a_tie_takes_the_description_along(family):
    nanny = says("mina", "related_to", "nanny", object="user")
    failed_turn(family, "Mina is our nanny.", who("mina", "our nanny", "Mina"), nanny)
    family.say("Mina is not our nanny now.", replace(nanny, retracted=True))
    assert (family.home.retry(), family.home.facts("our nanny")) == (0, [])


@pytest.mark.parametrize("asked", [("Mina",), ("Mina", "condition", "shingles")])
def test_a_missed_retraction_is_forgotten_too(family, tmp_path, asked):
    failed_turn(family, "Hello.")
    family.say("She had it.", says("mina", "condition", "shingles"))
    for text in ("It is over.", "Yes, over."):
        family.say(text, says("mina", "condition", "shingles", retracted=True))
    family.home.forget(asked[0], **dict(zip(("predicate", "value"), asked[1:], strict=False)))
    assert b"shingles" not in bytes_in(tmp_path)


def test_a_missed_retraction_is_forgotten_though_somebody_else_still_has_its_value(family, tmp_path):
    failed_turn(family, "Hello.", says("mina", "likes", "jam"))
    family.say("She likes it.", says("mina", "likes", "jam"))
    for text in ("Not now.", "No, not now."):
        family.say(text, says("mina", "likes", "jam", retracted=True))
    family.home.forget("Mina", predicate="likes", value="jam")
    with closing(sqlite3.connect(tmp_path / "home.db")) as database:
        assert not [value for (value,) in database.execute("SELECT value FROM settings") if "jam" in value]


def test_a_missed_retraction_spares_what_was_said_after_it(family):
    failed_turn(family, "Mina likes chess.", says("mina", "likes", "chess"))
    family.say("Not now.", says("mina", "likes", "chess", retracted=True))
    family.say("She does again.", says("mina", "likes", "chess"))
    assert (family.home.retry(), family.values("Mina", predicate="likes")) == (0, ["chess"])

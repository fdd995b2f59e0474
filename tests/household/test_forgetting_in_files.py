import json
import random

import pytest

import ftest
from ftest.core.records.facts import result_json
from tests.core.homes import forgotten
from tests.core.worlds import result, says, who
from tests.household.scripted import DAY, Scripted, bytes_in
from tests.support import EMPTY, MockModel
from tests.support import ftest as command

TAMMY = who("tammy", "my cleaner", "Tammy Bürke")
TOLD = (TAMMY, says("user", "likes", "plums"), says("tammy", "located_in", "Zanesville"))
SECRETS = (b"tammy", "bürke".encode(), b"zanesville")


def left(folder):
    return [secret for secret in SECRETS if secret in bytes_in(folder)]


@pytest.mark.parametrize("how", ["call", "asking", "command"])
def test_nothing_is_left_in_a_file_that_has_grown_round_it(how, tmp_path):
    scripted, chance = Scripted(tmp_path / "home.db"), random.Random(0)
    for number in range(60):
        talk = scripted.say(
            f"Chat {number}: {'la ' * chance.randrange(200)}", says("user", "note", f"n{number}")
        )
        if number % 20 == 5:
            scripted.say("I like plums, and Tammy Bürke lives in Zanesville.", *TOLD, talk=talk)
            talk.assistant("Noted: she's in Ohio.")
            scripted.say("She is shy.", says("tammy", "note", "shy"), talk=talk)
    assert left(tmp_path) == list(SECRETS)
    if how == "call":
        assert {fact["value"] for fact in scripted.home.forget("Tammy")} == {"Zanesville", "shy"}
    elif how == "asking":
        scripted.say("Forget my cleaner.", forgotten(TAMMY), talk=talk)
    else:
        assert "erased 2 facts" in command("memory", tmp_path / "home.db", "-forget", "my cleaner").stdout
    if how != "command":
        talk.assistant("I have forgotten Tammy.")
    scripted.say("Hello.", talk=talk)
    with pytest.warns(UserWarning, match="erased by forgetting"):
        scripted.home.export(tmp_path / "set.jsonl")
    assert left(tmp_path) == []
    assert not any(word in bytes_in(tmp_path) for word in (b"ohio", b"shy"))
    assert "tammy" not in scripted.requests[-1].lower()
    assert b"chat 25" in bytes_in(tmp_path)
    assert len(scripted.values()) == 61


@pytest.mark.parametrize("filters", [{"predicate": "allergic_to", "value": "Sulfa"}, {"value": "sulfa"}])
def test_one_fact_goes_with_its_history_and_no_other(filters, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say("Sulfa, latex.", says("user", "allergic_to", "sulfa"), says("user", "allergic_to", "latex"))
    scripted.say("Not that.", says("user", "allergic_to", "sulfa", retracted=True))
    assert b"sulfa" in bytes_in(tmp_path)
    assert [fact["value"] for fact in scripted.home.forget("me", **filters)] == ["sulfa"]
    assert (scripted.values(), b"sulfa" in bytes_in(tmp_path)) == (["latex"], False)


@pytest.mark.parametrize("arguments", [{"about": "Tamsin"}, {"about": ""}, {"about": "Tammy", "value": ""}])
def test_a_slip_erases_nothing(arguments, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say("Tammy.", *TOLD)
    with pytest.raises(ftest.InputError):
        scripted.home.forget(**arguments)
    assert scripted.values() == ["Zanesville", "plums"]


def test_the_cache_is_reached_from_a_process_that_was_not_given_it(tmp_path):
    def answer(request):
        return result_json(result(*TOLD)) if request["messages"][-1]["content"].endswith("her.") else EMPTY

    with MockModel.answering(answer) as model:
        home = ftest.Household(tmp_path / "home.db", url=model.url, model="mock", cache=tmp_path / "cache")
        for text in ("Hello.", "About her."):
            home.conversation(today=DAY).user(text)
    assert left(tmp_path / "cache")
    Scripted(tmp_path / "home.db").home.forget("Tammy")
    assert (left(tmp_path), len(list((tmp_path / "cache").iterdir()))) == ([], 1)


def test_a_second_speaker_is_still_speaking_after_another_device_forgets(tmp_path):
    tablet = Scripted(tmp_path / "home.db")
    tablet.say("Us.", who("dario", "my husband", "Dario"), *TOLD)
    talk = tablet.say("Hi, it's Dario. Is Tammy coming?")

    def meanwhile():
        tablet.answers["Shrimp."] = result_json(result(says("user", "allergic_to", "shrimp")))
        Scripted(tmp_path / "home.db").home.forget("Tammy")
        return result_json(result(says("tammy", "likes", "shrimp")))

    tablet.answers["Shrimp."] = meanwhile
    talk.user("Shrimp.")
    assert (tablet.values("Dario"), left(tmp_path)) == (["shrimp"], [])
    assert "Tammy" not in json.dumps(tablet.requests[-1])


SAM = who("sam", "my husband", "Sam")


@pytest.mark.parametrize(
    ("predicate", "first", "again", "trace"),
    [
        ("condition", "high blood pressure", "hypertension", b"hypertension"),
        ("birthday", "May 9", "the ninth of May", b"ninth"),
    ],
)
def test_a_telling_in_other_words_goes_too(predicate, first, again, trace, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say(f"Sam: {first}.", SAM, says("sam", predicate, first))
    scripted.say(f"He: {again}.", says("sam", predicate, again))
    assert len(scripted.home.forget("Sam", predicate=predicate)) == 1
    assert trace not in bytes_in(tmp_path)


def test_a_turn_that_only_speaks_of_it_goes_though_another_has_the_same(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say("One.", SAM, says("sam", "condition", "high blood pressure"))
    scripted.say("I have hypertension.", says("user", "condition", "hypertension"))
    scripted.say("Sam's hypertension is worse.")
    scripted.home.forget("Sam", predicate="condition")
    assert (b"is worse" in bytes_in(tmp_path), b"i have hypertension" in bytes_in(tmp_path)) == (False, True)


def test_what_goes_with_an_erased_turn_is_a_warning(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say(
        "Sam has gout, and I like plums.",
        SAM,
        says("sam", "condition", "gout"),
        says("user", "likes", "plums"),
    )
    with pytest.raises(ftest.EndpointError):
        scripted.home.conversation(today=DAY).user("His gout is bad, and I am allergic to latex.")
    with pytest.warns(UserWarning, match="a failed turn of 2026-01-05-2 told of it"):
        scripted.home.forget("Sam", predicate="condition")
    with pytest.warns(UserWarning, match="lacks the other facts of 2 turns"):
        scripted.home.export(tmp_path / "set.jsonl")
    assert (scripted.values(), b"gout" in bytes_in(tmp_path)) == (["plums"], False)


@pytest.mark.parametrize("predicate", ["child_of", None])
def test_a_tie_is_forgotten_by_the_name_at_its_other_end(predicate, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    parents = (says(parent, "parent_of", object="lev") for parent in ("user", "sam"))
    scripted.say("Us.", SAM, who("lev", "my son", "Lev"), *parents)
    assert len(scripted.home.forget("Lev", predicate=predicate, value="Sam")) == 1
    assert scripted.values("Lev", predicate="child_of") == ["user"]


def test_somebody_who_is_only_in_a_failed_turn_is_forgotten_too(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    with pytest.raises(ftest.EndpointError):
        scripted.home.conversation(today=DAY).user("Tammy Bürke lives in Zanesville.")
    with pytest.raises(ftest.InputError, match="retry that first"):
        scripted.home.forget("Tammy")
    scripted.say("Forget Tammy.", forgotten(TAMMY))
    assert (scripted.home.retry(), left(tmp_path)) == (0, [])


@pytest.mark.parametrize("opening", ["She", "Actually she", "By the way, she", "Turns out she"])
def test_a_failed_turn_that_goes_on_about_her_goes_with_her(tmp_path, opening):
    scripted = Scripted(tmp_path / "home.db")
    talk = scripted.say("My cleaner is Tammy Bürke.", TAMMY)
    with pytest.raises(ftest.EndpointError):
        talk.user(f"{opening} lives in Zanesville.")
    with pytest.warns(UserWarning, match="a failed turn"):
        scripted.home.forget("Tammy")
    assert left(tmp_path) == []


@pytest.mark.parametrize(
    "text",
    [
        "Lev saw the doctor and he can't eat figs.",
        "Lev will give up figs.",
        "My son will give up figs.",
        "Lev had figs and pepper.",
    ],
)
def test_a_failed_turn_about_somebody_else_stays(text, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    talk = scripted.say("My cleaner is Tammy Bürke.", TAMMY)
    with pytest.raises(ftest.EndpointError):
        talk.user(text)
    strangers = (forgotten(who(name.lower(), name, name)) for name in ("Will", "Pepper"))
    scripted.say("Forget them.", forgotten(TAMMY), *strangers)
    scripted.answers[text] = result_json(result(who("lev", "Lev", "Lev"), says("lev", "allergic_to", "figs")))
    assert (scripted.home.retry(), scripted.values()) == (0, ["figs"])


def test_a_failed_turn_goes_though_it_has_her_name_in_lower_case(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    with pytest.raises(ftest.EndpointError):
        scripted.home.conversation().user("Our cleaner tammy lives in Zanesville")
    scripted.say("Forget Tammy.", forgotten(TAMMY))
    assert (scripted.home.retry(), left(tmp_path)) == (0, [])

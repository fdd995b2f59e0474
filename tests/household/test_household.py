"""ftest.Household, as an application uses it."""

import json
from dataclasses import replace
from datetime import date

import pytest

import ftest
from ftest.core.records.facts import Followup
from ftest.core.request.prompt import messages
from tests.core.worlds import asks, says, who
from tests.household.scripted import DAY, Scripted, blind_households, live
from tests.support import EMPTY, write


@pytest.mark.parametrize("name", ["demir", "haddad", "ogunleye", "paewai", "quintero", "raghavan"])
def test_it_sends_the_requests_of_a_run_and_keeps_its_memory(name, tmp_path):
    rows, requests = blind_households()[name], []
    shipped = [request for row in rows for request in live(tmp_path / f"{name}.db", row)]
    answers = iter([turn["recorded"] for row in rows for turn in row["turns"] if "recorded" in turn])

    def extractor(context):
        requests.append(messages(context)[-1]["content"])
        return next(answers)

    ftest.run(ftest.load(write(tmp_path / "set.jsonl", rows)), extractor)
    assert shipped == requests
    assert len(Scripted(tmp_path / f"{name}.db").home.facts()) > 50


def test_an_export_replays_to_the_same_memory_and_never_replaces_gold(family, tmp_path):
    talk = family.say(
        "I've left.", says("user", "employer", "Harlow", retracted=True), today=date(2026, 3, 1)
    )
    family.home.conversation().assistant("Anyone there?")
    path = tmp_path / "set.jsonl"
    for _ in range(2):
        family.home.export(path)
    assert path.stat().st_mode & 0o077 == 0
    nodes = [
        line for line in ftest.Conversation.open(f"{path}:2", extractor=dict).cypher() if "MERGE" in line
    ]
    assert nodes == [line for line in talk.cypher() if "MERGE" in line]
    write(path, [{**json.loads(line), "gold": EMPTY} for line in path.read_text().splitlines()])
    with pytest.raises(ftest.InputError, match="has gold"):
        family.home.export(path)


def test_a_fact_is_a_plain_dict(family):
    assert family.home.facts("Lev", predicate="birthday") == [
        {"subject": "Lev", "predicate": "birthday", "value": "06-09", "object": None,
         "qualifiers": {"year": 2019}, "said_on": "2026-01-05"}
    ]  # fmt: skip
    (tie,) = family.home.facts(predicate="child_of")
    assert (tie["subject"], tie["object"]) == ("Lev", "Colleen")
    with pytest.raises(ftest.InputError, match="birthday"):
        family.home.facts(predicate="birthdy")


@pytest.mark.parametrize(
    ("about", "likes"),
    [
        ("my sister", ["figs"]),
        ("MY SISTER ", ["figs"]),
        ("my sibling", ["figs"]),
        ("Grace Chen", ["jam"]),
        ("my friend from choir", ["tea"]),
        ("Grace [choir]", ["tea"]),
        ("my friend from school", []),
        ("my sister Tammy", []),
        ("my brother", []),
        ("Dana's sister", []),
    ],
)
def test_about_takes_a_name_or_a_description(family, about, likes):
    assert family.values(about, predicate="likes") == likes


@pytest.mark.parametrize("about", ["Grace", "my friend"])
def test_what_fits_two_is_an_error_that_lists_them(family, about):
    before = family.home.facts()
    for call in (family.home.facts, family.home.forget, lambda text: family.home.merge(text, "Lev")):
        with pytest.raises(ftest.InputError, match=r"Grace Chen.*\[work\].*\[choir\]"):
            call(about)
    assert family.home.facts() == before


def test_what_only_may_fit_is_an_error_too(family):
    family.say("More.", who("sam", "my cousin", "Sam"), who("ma", "我妈妈"), who("lev2", "my plumber", "Lev"))
    family.say("And.", who("kids", "my nephews"), says("lev2", "likes", "jam"))
    for about in ("my kids", "my older son"):
        with pytest.raises(ftest.InputError, match=r"may not fit.*\[lev\]"):
            family.home.forget(about)
    with pytest.raises(ftest.InputError, match="several"):
        family.home.merge("my nephews", "Sam")
    assert [fact["subject"] for fact in family.home.facts("my plumber")] == ["Lev (my plumber)"]
    assert "ma.name" in [question["gap"] for question in family.home.questions]


def test_what_held_on_a_day(family):
    left = says("user", "employer", "Harlow", retracted=True)
    family.say("A new job.", left, says("user", "employer", "Quillon"), today=date(2026, 7, 1))
    assert family.values("me", predicate="employer") == ["Quillon"]
    assert family.values("me", predicate="employer", on=date(2026, 3, 1)) == ["Harlow Freight"]
    assert family.values(predicate="has_activity") == []
    assert family.values(predicate="has_activity", on="2026-06-01") == ["judo"]


def test_the_agenda(family):
    entries = family.home.agenda(date(2026, 5, 30), date(2026, 6, 30))
    assert [
        (entry["day"], entry["time"], entry["who"], entry["what"], entry["age"]) for entry in entries
    ] == [
        ("2026-06-01", "16:00", "Lev", "judo", None),
        ("2026-06-09", None, "Lev", "birthday", 7),
    ]


def test_the_profile_says_who_is_who_and_keeps_to_its_size(family):
    assert family.home.profile().splitlines()[:3] == [
        "Colleen (the user): employer Harlow Freight; parent of Lev; godmother of Mina",
        "Lev (Colleen's son): birthday 9 June 2019; has activity judo, Mondays, until 2026-06-01",
        "Mina",
    ]
    for size in range(0, 500, 7):
        text = family.home.profile(size)
        assert len(text) <= size
        assert all(
            part in family.home.profile() for line in text.splitlines() for part in line.split("; ")[1:]
        )
    assert ["jam" in family.home.profile(120, about=text) for text in ("", "Is Chen coming?")] == [
        False,
        True,
    ]
    family.say("Later.", today=date(2026, 7, 1))
    assert "judo" not in family.home.profile()


def test_everybody_unnamed_is_asked_about_until_they_are_named(family):
    talk = family.say("Both kids swim.", who("kids", "both kids"), asks("lev.phone", "banked"))
    asked = [(question["gap"], question["question"]) for question in family.home.questions]
    assert asked == [("sister.name", "What is the name of your sister?"), ("lev.phone", None)]
    assert talk.questions == family.home.questions
    family.say("She's Ann.", says("sister", "name", "Ann"))
    assert [question["gap"] for question in family.home.questions] == ["lev.phone"]


@pytest.mark.parametrize(
    ("plural", "members", "is_asked"),
    [
        ("the kids", ["our daughter", "our son"], False),
        ("my parents", ["my dad", "my mom"], False),
        ("our two kids", ["our daughter"], True),
        ("my three kids", ["my daughter", "my son"], True),
        ("my 3 kids", ["my daughter", "my son"], True),
        ("my sons", ["my daughter", "my son"], True),
        ("the kids", ["Rola's daughter", "Rola's son"], True),
    ],
)
def test_a_plural_is_asked_about_until_its_members_are_named(plural, members, is_asked, tmp_path):
    family = Scripted(tmp_path / "home.db")
    family.say("Them.", who("them", plural), asks("them.name"))
    family.say("Each.", *(who(name, one, name) for one, name in zip(members, ("Ada", "Ben"), strict=False)))
    assert [question["gap"] for question in family.home.questions] == ["them.name"] * is_asked


def test_merge_makes_one_of_two_for_good(family, tmp_path):
    family.say(
        "My boss.", who("boss", "my boss"), says("boss", "likes", "Jam"), says("boss", "likes", "kites")
    )
    family.home.merge("my boss", "Grace Chen")
    reopened = Scripted(tmp_path / "home.db")
    reopened.say("She likes opera.", says("boss", "likes", "opera"))
    assert reopened.values("my boss") == reopened.values("Chen") == ["jam", "kites", "opera"]
    with pytest.raises(ftest.InputError, match="parent_of"):
        family.home.merge("me", "Lev")
    with pytest.raises(ftest.InputError, match="fits nobody"):
        family.home.merge("Lev", "Levi")


def test_a_failed_turn_is_tried_again_without_undoing_a_later_correction(family, tmp_path):
    talk = family.home.conversation(today=DAY)
    family.answers["May 4."] = "Sorry?"
    with pytest.raises(ftest.ReplyError):
        talk.user("May 4.")
    family.say("No, the 14th.", says("sister", "birthday", "May 14"), talk=talk)
    later = Scripted(tmp_path / "home.db")
    later.answers = family.answers
    assert later.home.retry() == 1
    later.answers["May 4."] = {
        "statements": [{"subject": "sister", "predicate": "birthday", "value": "May 4"}]
    }
    assert later.home.retry() == 0
    assert family.values("my sister", predicate="birthday") == ["05-14"]
    assert later.home.retry() == 0
    assert len(later.requests) == 4


def test_two_devices_that_use_one_handle_at_once_mean_two_people(tmp_path):
    kitchen, car = Scripted(tmp_path / "home.db"), Scripted(tmp_path / "home.db")

    def meanwhile():
        car.say("My friend likes jam.", who("friend", "my friend"), says("friend", "likes", "jam"))
        friend = {"handle": "friend", "type": "Person", "mention": "my friend"}
        return {
            "entities": [friend],
            "statements": [{"subject": "friend", "predicate": "likes", "value": "tea"}],
        }

    kitchen.answers["My friend likes tea."] = meanwhile
    talk = kitchen.home.conversation(today=DAY)
    talk.user("My friend likes tea.")
    kitchen.say("And figs.", says("friend", "likes", "figs"), talk=talk)
    assert (car.values("[friend]"), car.values("[friendb]")) == (["jam"], ["figs", "tea"])


def test_it_keeps_its_ontology_and_its_name(tmp_path):
    doses = {"extends": "built-in", "predicates": [{"name": "dose", "single": True}]}
    Scripted(tmp_path / "a.db", ontology=doses, name="kowalski").say("5.", says("user", "dose", "5 mg"))
    reopened = Scripted(tmp_path / "a.db")
    reopened.say("10.", says("user", "dose", "10 mg"))
    assert (reopened.home.name, reopened.values(predicate="dose")) == ("kowalski", ["10 mg"])


def test_two_who_are_called_alike_are_told_apart_in_what_is_given_back(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say(
        "One cousin is allergic to nuts, and another was born on 2 May.",
        who("cousin", "my cousin"),
        who("cousin2", "my cousin"),
        says("cousin", "allergic_to", "nuts"),
        says("cousin2", "birthday", "May 2"),
    )
    home = scripted.home
    subjects = {fact["predicate"]: fact["subject"] for fact in home.facts()}
    assert subjects == {"allergic_to": "my cousin [cousin]", "birthday": "my cousin [cousin2]"}
    assert [fact["value"] for fact in home.facts(subjects["allergic_to"])] == ["nuts"]
    assert [entry["who"] for entry in home.agenda(date(2027, 5, 1), date(2027, 5, 3))] == [
        subjects["birthday"]
    ]


def test_a_name_means_the_person_and_not_what_is_done_with_them(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    tea = who("tea", "tea with Tammy", type="Activity")
    scripted.say(
        "Tea.",
        who("tammy", "my sister", "Tammy"),
        tea,
        says("tammy", "likes", "jam"),
        says("tea", "starts_at", "4pm"),
    )
    assert (scripted.values("Tammy"), scripted.values("tea with Tammy")) == (["jam"], ["16:00"])


def test_an_export_replays_in_the_order_in_which_it_was_answered(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say("My husband is Sam.", who("sam", "my husband", "Sam"), speaker="Dana")
    scripted.say("Old news.", says("dana", "likes", "figs"), today=date(2025, 6, 1), speaker="Sam")
    scripted.say("The same day.", says("user", "likes", "tea"), speaker="Sam")
    scripted.say("Later.", says("user", "likes", "jam"), today=date(2026, 6, 1), speaker="Dana")
    scripted.home.export(tmp_path / "set.jsonl")
    run = json.loads(ftest.run(ftest.load(tmp_path / "set.jsonl"), replay=True).to_json())
    facts = [
        (fact["canonical"]["subject"], fact["canonical"]["value"]) for fact in run["households"][0]["facts"]
    ]
    assert facts == [("user", "figs"), ("sam", "tea"), ("user", "jam")]


@pytest.mark.parametrize(
    ("key", "said", "without", "with_it"),
    [
        ("valid_until", "June", "2026-07-06", "2026-06-29"),
        ("valid_until", "the end of April", "2026-05-04", "2026-04-27"),
        ("valid_until", "March", "2026-04-06", "2026-03-30"),
        ("valid_until", "February", "2027-03-01", "2027-02-22"),
        ("valid_from", "September", "2026-08-31", "2026-09-07"),
    ],
)
def test_a_month_with_no_year_begins_or_ends_an_activity(key, said, without, with_it, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say(
        f"My son swims on Mondays {key.removeprefix('valid_')} {said}.",
        who("son", "my son"),
        who("swim", "swimming", type="Activity"),
        says("son", "has_activity", object="swim", recurrence="Mondays", **{key: said}),
        today=date(2026, 3, 10),
    )
    assert [len(scripted.home.agenda(day, day)) for day in (without, with_it)] == [0, 1]


def test_a_question_says_your_only_to_whoever_it_was_meant_for(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    mum, dad = "What's your mum's name?", "What's your dad's name?"
    scripted.say(
        "Mum.",
        who("sam", "my husband", "Sam"),
        who("mum", "my mum"),
        Followup("mum.name", "immediate", question=mum),
        speaker="Dana",
    )
    talk = scripted.say(
        "Dad.", who("dad", "my dad"), Followup("dad.name", "immediate", question=dad), speaker="Sam"
    )

    def asked(of):
        return {question["question"] for question in of.questions}

    to_sam, to_dana = {dad, "What is the name of Dana's mum?"}, {mum, "What is the name of Sam's dad?"}
    assert asked(talk) == asked(scripted.home.conversation(speaker="Sam")) == to_sam
    assert asked(scripted.home) == asked(scripted.home.conversation(speaker="Dana")) == to_dana


@pytest.mark.parametrize(("speaker", "is_asked"), [("Dee", True), ("Dana Marsh", True), ("Dana Cole", False)])
def test_an_opening_question_goes_by_whoever_the_first_turn_will_be_taken_for(tmp_path, speaker, is_asked):
    scripted, question = Scripted(tmp_path / "home.db"), "What's your mum's name?"
    scripted.say(
        "I go by Dee. Mum is coming.",
        says("user", "nickname", "Dee"),
        who("mum", "my mum"),
        Followup("mum.name", "immediate", question=question),
        speaker="Dana Marsh",
    )
    talk = scripted.home.conversation(today=DAY, speaker=speaker)
    before = talk.questions
    scripted.say("Hello.", talk=talk)
    assert (before[0]["question"] == question) is is_asked
    assert before[0] == talk.questions[0]


def test_a_description_finds_whoever_it_is_true_of_now(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    children = who("ella", "my daughter", "Ella"), who("noah", "my son", "Noah")
    teaches = says("patel", "related_to", "teacher", object="ella")
    scripted.say("Ella's.", *children, who("patel", "Ella's teacher", "Mrs Patel"), teaches)
    scripted.say("Now Noah's.", replace(teaches, retracted=True), replace(teaches, object="noah"))
    assert [len(scripted.home.facts(f"{child}'s teacher")) for child in ("Ella", "Noah")] == [0, 1]
    for handle, mention in (("Rex", "our dog"), ("Biscuit", "our puppy")):
        dog = who(handle, mention, handle, type="Pet"), says(handle, "species", "dog")
        scripted.say(mention, *dog, says("user", "has_pet", object=handle))
    with pytest.raises(ftest.InputError, match=r"more than one.*Rex.*Biscuit"):
        scripted.home.facts("our dog")


@pytest.mark.parametrize("dog", ["Bo", "Mina's dog"])
@pytest.mark.parametrize("about", ["our dog", "Mum", "Mina Chen"])
def test_what_is_true_of_somebody_elses_family_erases_nobody(family, dog, about):
    family.say(
        "Mina's.",
        who("bo", dog, "Bo", type="Pet"),
        who("tom", "Tom Chen", "Tom Chen"),
        says("mina", "has_pet", object="bo"),
        says("bo", "species", "dog"),
        says("tom", "child_of", object="mina"),
    )
    with pytest.raises(ftest.InputError):
        family.home.forget(about)
    assert family.values("Mina's dog", predicate="species") == ["dog"]


@pytest.mark.parametrize("about", ["our dog", "the dog"])
@pytest.mark.parametrize("owned", [[], [says("lev", "has_pet", object="rex")]])
def test_a_pet_of_that_species_is_offered_and_not_passed_over(family, about, owned):
    family.say("Rex.", who("rex", "Rex", "Rex", type="Pet"), says("rex", "species", "dog"), *owned)
    with pytest.raises(ftest.InputError, match=r"say which.*Rex"):
        family.home.facts(about)
    assert family.home.facts("our cat") == []


def test_a_second_speaker_is_asked_their_own_question_and_the_first_is_not(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say("Us.", who("sam", "my husband", "Sam"), speaker="Dana")
    talk = scripted.say(
        "News.", Followup("user.role", "immediate", question="What's your job?"), speaker="Sam"
    )
    assert [of.questions[0]["question"] for of in (talk, scripted.home)] == [
        "What's your job?",
        "What is the role of Sam?",
    ]

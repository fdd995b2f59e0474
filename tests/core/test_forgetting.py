import random
from dataclasses import replace

import pytest

from ftest.adapters.files.snapshots import read_stored, stored_json
from ftest.core.records.facts import Followup
from ftest.core.records.fixture import Turn
from ftest.core.records.memory import Snapshot
from ftest.core.reply.schema import reply_schema, statement_keys
from tests.core.homes import Home, forgotten
from tests.core.worlds import ONTOLOGY, says, who

TAMMY = who("tammy", "my cleaner", "Tammy Burke")


def with_tammy():
    home = Home().say(
        "I like plums, and my cleaner Tammy Burke lives in Zanesville.",
        TAMMY,
        who("tammys_girl", "Tammy's daughter"),
        who("yoga", "yoga", type="Activity"),
        says("user", "likes", "plums", source_span="I like plums, and my cleaner Tammy"),
        says("user", "likes", "Tammy's lasagne"),
        says("user", "note", "Owes Tammy a key"),
        says("tammy", "located_in", "Zanesville"),
        says("tammy", "has_activity", object="yoga"),
        says("tammys_girl", "likes", "kites"),
        Followup("tammys_girl.name", "immediate", question="What's Tammy's daughter called?"),
    )
    home.talk.add(Turn("assistant", "Noted: Zanesville."))
    return home.say("She has moved.", says("tammy", "located_in", "Zanesville", retracted=True))


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("meant", [TAMMY, who("t", "Tammy", "Tammy"), who("tammy", "her")])
def test_a_forgotten_person_is_nowhere(meant, later):
    home = with_tammy().later() if later else with_tammy()
    home.say("Please forget Tammy.", forgotten(meant))
    home.talk.add(Turn("assistant", "Tammy is forgotten."))
    left = home.everything() + home.request().lower() + repr(home.talk.memory()).lower()
    assert [word for word in ("tammy", "burke", "zanesville", "yoga") if word in left] == []
    assert home.facts() == ["me likes plums", "me likes someone's lasagne", "someone's daughter likes kites"]


@pytest.mark.parametrize("later", [False, True])
def test_the_other_news_of_an_erased_turn_is_still_shown(later):
    home = with_tammy().later() if later else with_tammy()
    home.say("We're in Abeokuta now. Forget Tammy.", says("user", "located_in", "Abeokuta"), forgotten(TAMMY))
    assert 'user located_in "Abeokuta"' in home.request("Is it warm here?").partition("Known facts:")[2]


def test_forgetting_one_person_leaves_their_namesake():
    other = who("t2", "my niece", "Tammy")
    home = with_tammy().later().say("", other, says("t2", "note", "Tammy is shy")).say("", forgotten(TAMMY))
    assert "Tammy note Tammy is shy" in home.facts()
    assert "burke" not in home.everything()


def test_a_name_that_is_also_a_word_erases_nothing_else():
    kept = [says("user", "located_in", "Austin"), says("user", "note", "will retire soon")]
    people = [who("a", "my ex", "Austin"), who("w", "my cousin", "Will")]
    home = Home().say("", *kept).say("", *people).later().say("", *map(forgotten, people))
    assert (home.facts(), home.people()) == (["me located_in Austin", "me note will retire soon"], [])


@pytest.mark.parametrize(
    "meant", [who("tammy", "my niece", "Ada"), who("x", "my friend"), who("x", "Al", "Al")]
)
def test_forgetting_never_guesses(meant):
    home = with_tammy()
    before = home.facts()
    assert home.later().say("", forgotten(meant)).facts() == before
    assert "not in the memory" in home.talk.last_warnings[0]


@pytest.mark.parametrize("value", ["(212) 555-0148", None])
def test_a_forgotten_fact_leaves_no_history_and_the_rest_stays(value):
    home = Home().say(
        "Ysolde likes jam, and is on 212 555 0148.",
        who("y", "my neighbour", "Ysolde"),
        says("y", "phone", "212 555 0148"),
        says("y", "likes", "jam", source_span="likes jam, and is on 212 555 0148"),
    )
    home.say("Delete her number.", says("y", "phone", value, forget=True))
    assert home.facts() == ["Ysolde likes jam"]
    assert "0148" not in home.everything() + home.request()


def test_a_forgotten_fact_leaves_the_description_too():
    nurse = who("nurse", "my sister the nurse", "Ann")
    home = Home().say("", nurse, says("nurse", "role", "nurse"), says("nurse", "likes", "jam"))
    home.later().say("", nurse, says("nurse", "role", "nurse", forget=True))
    assert home.facts() == ["Ann likes jam"]
    assert "nurse" not in home.everything()


def test_what_the_same_turn_tells_of_another_is_kept():
    home = Home().say("", who("lev", "Lev", "Lev"), says("user", "allergic_to", "eggs"))
    home.later().say("", says("user", "allergic_to", "eggs", forget=True), says("lev", "allergic_to", "eggs"))
    assert home.facts() == ["Lev allergic_to eggs"]


@pytest.mark.parametrize(
    ("name", "note"), [("Мария", "должен Марии 500"), ("فاطمة", "سافرت أنا وفاطمة"), ("王芳", "欠王芳钱")]
)
def test_a_name_is_erased_in_its_other_forms_but_another_is_not(name, note):
    home = Home().say("", who("a", "my friend", name), who("b", "my aunt", "Марина"))
    home.say("", says("user", "note", note), says("user", "note", "позвонить Марине"))
    assert home.later().say("", forgotten(who("a", "my friend", name))).facts() == [
        "me note позвонить Марине"
    ]


def test_a_telling_word_is_erased_from_turns_and_from_no_fact():
    home = Home().say(
        "I have it.", says("user", "note", "has bipolar disorder"), says("user", "employer", "Harlow")
    )
    forget = (
        says("user", "note", "has bipolar disorder", forget=True),
        says("user", "employer", "Harlow", forget=True),
    )
    home.say(
        "Forget those.",
        *forget,
        says("user", "employer", "Harlow Mills"),
        says("user", "note", "eating disorder"),
    )
    home.talk.add(Turn("assistant", "I have forgotten that you are bipolar."))
    assert "bipolar" not in home.request()
    assert home.facts() == ["me employer Harlow Mills", "me note eating disorder"]


def test_a_month_is_not_the_person_of_that_name():
    notes = ["passport expires in May", "exam on 3rd May", "May owes me a book", "staying in May's flat"]
    may = who("may", "my aunt", "May")
    home = Home().say("", may).say("", *(says("user", "note", note) for note in notes))
    assert home.later().say("", forgotten(may)).facts() == sorted(f"me note {note}" for note in notes[:2])


@pytest.mark.parametrize("content", [{"object": "ballet"}, {"value": "ballet"}])
@pytest.mark.parametrize(
    ("stored", "deleted", "told", "left"),
    [
        (["Mondays and Fridays"], "Fridays", None, ["MO"]),
        (["Mondays", "Fridays"], "Fridays", None, ["MO"]),
        (["Mondays and Fridays"], "Mondays and Fridays", "Mondays", ["MO"]),
        (["Fridays"], "Fridays", "Thursdays", ["TH"]),
        (["Fridays"], None, "Thursdays", ["TH"]),
        (["Fridays"], "Fridays", None, []),
        (["Fridays"], None, "every Friday", []),
        (["Fridays"], "Tuesdays", None, []),
        (["Mondays", "Fridays"], None, None, []),
    ],
)
def test_deleting_some_days_leaves_the_others(content, stored, deleted, told, left):
    def ballet(days, **more):
        return says("user", "has_activity", recurrence=days, **content, **more)

    things = [who("ballet", "ballet", type="Activity")] if "object" in content else []
    home = Home().say("Ballet on Fridays.", *things, *map(ballet, stored))
    home.later().say("Delete that.", ballet(deleted, forget=True), *([ballet(told)] if told else []))
    assert [fact.canonical.recurrence[-2:] for fact in home.store.memory().facts] == left
    assert ("friday" in home.everything(), "ballet" in home.everything()) == (False, bool(left))
    assert home.talk.last_warnings == []


JUDO = who("judo", "judo", type="Activity")


@pytest.mark.parametrize(
    ("answer", "left"),
    [
        ([says("user", "has_activity", object="judo")], ["judo starts_at 16:00", "me has_activity judo"]),
        ([says("lev", "has_activity", object="judo")], []),
        ([says("judo", "ends_at", "5pm")], []),
    ],
)
def test_a_thing_stays_only_if_the_same_turn_gives_it_to_another(answer, left):
    told = says("lev", "has_activity", object="judo")
    home = Home().say("", who("lev", "my son", "Lev"), JUDO, told, says("judo", "starts_at", "4pm"))
    assert home.later().say("", replace(told, forget=True), *answer).facts() == left


@pytest.mark.parametrize(
    ("person", "forget", "news", "facts"),
    [
        (
            who("ella", "my daughter", "Ella"),
            says("ella", "name", "Ella", forget=True),
            says("ella", "name", "Eli"),
            ["Eli likes jam", "Eli name Eli"],
        ),
        (
            who("boyfriend", "my boyfriend", "Tom"),
            says("boyfriend", "related_to", "boyfriend", object="user", forget=True),
            says("boyfriend", "friend_of", object="user"),
            ["Tom friend_of me", "Tom likes jam"],
        ),
    ],
)
@pytest.mark.parametrize("later", [False, True])
def test_the_rest_of_an_answer_follows_one_whose_handle_is_erased(person, forget, news, facts, later):
    home = Home().say("", person, says(person.handle, "likes", "jam"))
    (home.later() if later else home).say("", forget, news)
    assert (home.facts(), len(home.people()), home.talk.last_warnings) == (facts, 1, [])
    assert person.handle not in home.everything()


@pytest.mark.parametrize(
    ("first", "handle", "mention", "left"),
    [
        (who("a", "my therapist"), "therapist_son", "my therapist's son", "someone's son"),
        (who("a", "my therapist", "Ola"), "son", "the son of my therapist", "the son of someone"),
        (who("a", "my friend", "Tammy"), "tammyson", "Tammy's son", "someone's son"),
        (who("a", "我朋友", "王芳"), "son", "王芳的儿子", "someone的儿子"),
        (who("a", "내 친구", "민수"), "son", "민수의 아들", "someone의 아들"),
        (who("a", "mój przyjaciel", "Marek"), "son", "syn Marka", "syn someone"),
    ],
)
def test_the_forgotten_leave_the_descriptions_and_handles_of_others(first, handle, mention, left):
    home = Home().say(
        "", first, who(handle, mention), says(handle, "child_of", object="a"), says(handle, "likes", "jam")
    )
    assert home.later().say("", forgotten(first)).facts() == [f"{left} likes jam"]
    assert [
        word for word in ("therapist", "tammy", "王芳", "민수", "mark") if word in home.everything()
    ] == []


def test_a_description_stays_while_it_fits_another():
    sisters = who("a", "my sister", "Ann"), who("b", "my sister", "Bea")
    home = Home().say("", *sisters, who("son", "my sister's son"), says("son", "likes", "jam"))
    assert home.later().say("", forgotten(sisters[0])).facts() == ["my sister's son likes jam"]


@pytest.mark.parametrize(("mention", "span"), [("my ex-boyfriend", None), ("mi exnovio", "Mi exnovio")])
def test_a_forgotten_tie_leaves_every_description(mention, span):
    tie = says("tom", "related_to", "ex-boyfriend", object="user", source_span=span)
    home = Home().say("", who("tom", mention, "Tom"), tie, who("son", f"{mention}'s son"))
    home.later().say("", replace(tie, forget=True, source_span=None))
    assert [person.mention for person in home.people()] == ["Tom", "Tom's son"]


@pytest.mark.parametrize(("value", "left"), [("48", []), ("47", ["48"])])
def test_the_one_value_that_holds_takes_the_earlier_ones_with_it(value, left):
    home = Home().say("", says("user", "age", "47")).later().say("", says("user", "age", "48"))
    home.later().say("", says("user", "age", value, forget=True))
    assert [fact.canonical.value for fact in home.store.memory().facts] == left


def test_a_speaker_who_is_forgotten_leaves_nobody_in_their_place():
    sam = who("sam", "my husband", "Sam")
    home = (
        Home().say("", sam, by="Dana").later().say("Forget me.", forgotten(who("sam", "me", "Sam")), by="Sam")
    )
    assert home.people() == []
    assert home.say("I like jam.", says("user", "likes", "jam")).facts() == ["a speaker likes jam"]


def test_a_speaker_whose_name_is_forgotten_is_still_known_by_it():
    home = Home().say("Hello.", by="Dana").say("", says("user", "name", "Dana", forget=True), by="Dana")
    assert home.later().say("", says("user", "likes", "jam"), by="Dana").facts() == ["me likes jam"]
    assert "dana" not in home.everything()


def test_a_retraction_keeps_history():
    assert "zanesville" in with_tammy().everything()


@pytest.mark.parametrize(
    ("prompt", "offered"), [("Don't forget the names.", False), ("Set `forget` if asked.", True)]
)
def test_only_a_prompt_that_teaches_forgetting_offers_it(prompt, offered):
    ontology = replace(ONTOLOGY, system_prompt=prompt)
    entity_keys = reply_schema(ontology)["properties"]["entities"]["items"]["properties"]
    assert ("forget" in statement_keys(ontology), "forget" in entity_keys) == (offered, offered)
    assert "forget" in statement_keys(ONTOLOGY)


CLAIMS = (
    ("name", "Dario"), ("name", "Tammy"), ("likes", "jam"), ("birthday", "May 2"), ("spouse_of", None),
    ("related_to", "boyfriend"), ("has_activity", None),
)  # fmt: skip


def wild_answer(chance):
    """Anything that a model might write, on a few handles."""
    handles = ("a", "b", "tammy", "user", "e7")
    mentions = ("my sister", "my boyfriend", "my wife", "Tammy's son", "both kids", "I", "yoga", "our son")
    items = []
    for _ in range(chance.randrange(3)):
        name, kind = (
            chance.choice((None, "Tammy", "Dario", "Ann")),
            chance.choice(("Person",) * 3 + ("Activity",)),
        )
        entity = who(chance.choice(handles), chance.choice(mentions), name, type=kind)
        items.append(forgotten(entity) if chance.random() < 0.1 else entity)
    for _ in range(chance.randrange(4)):
        predicate, value = chance.choice(CLAIMS)
        other = chance.choice(handles) if value in (None, "boyfriend") else None
        flags = chance.choice(({},) * 5 + ({"retracted": True}, {"forget": True}))
        items.append(says(chance.choice(handles), predicate, value, object=other, **flags))
    return [*items, Followup(f"{chance.choice(handles)}.name", "immediate")]


@pytest.mark.parametrize("seed", [*range(60), 543, 809, 2373])
def test_whatever_a_model_answers_the_memory_stays_whole(seed):
    chance, home = random.Random(seed), Home()
    for _ in range(5):
        home.later()
        for _ in range(5):
            text, by = (
                chance.choice(("Hi, it's Dario.", "Sorry.", "New now.")),
                chance.choice((None, None, "Dario", "Ann")),
            )
            home.request(text, by)
            home.say(text, *wild_answer(chance), by=by)
            own = home.talk.memory()
            assert {end for fact in own.facts for end in fact.ends} <= {
                "user",
                *(e.handle for e in own.entities),
            }
        snapshot = home.store.snapshot()
        assert read_stored(Snapshot, stored_json(snapshot), "it") == snapshot


def test_a_name_is_not_in_a_word_that_only_holds_its_letters():
    ann = who("ann", "my friend", "Ann")
    home = Home().say("", ann, who("nanny", "our childminder", "Rosa"))
    home.later().say("", forgotten(ann), says("user", "note", "the nanny comes on Fridays"))
    assert home.facts() == ["me note the nanny comes on Fridays"]


@pytest.mark.parametrize(
    ("predicate", "value", "note", "stays"),
    [
        ("age", "37", "takes 37 mg", True),
        ("age", "37", "feels old at 37 years", False),
        ("age", "37", "is 37 and proud of it", False),
        ("age", "37", "turned 37 last week", False),
        ("age", "37", "is 37 today", False),
        ("age", "37", "turns 37 before the move", False),
        ("age", "37", "hates being 37 because of his knees", False),
        ("age", "37", "has a 37th birthday party", False),
        ("age", "37", "lives on the 37th floor", True),
        ("age", "37", "the dose is 37 ml", True),
        ("age", "37", "was 37 weeks along", True),
        ("age", "7", "must be in bed by 7 at the latest", True),
        ("age", "7", "can swim at 7 years old", False),
        ("age", "37", "keeps 37 goldfish", True),
        ("phone", "5550142", "only ring 5550142 after six", False),
        ("role", "nurse", "his nurse registration runs out in May", False),
        ("role", "nurse", "hates his nurse shifts", False),
        ("role", "nurse", "his nurse comes on Fridays", True),
        ("role", "doctor", "sees his physician every March", True),
        ("role", "doctor", "is a doctor at night", False),
        ("condition", "gout", "his gout is bad in winter", False),
    ],
)
def test_a_note_goes_only_if_it_uses_the_word_in_that_sense(predicate, value, note, stays):
    home = Home().say("", says("user", predicate, value)).say("", says("user", "note", note))
    home.later().say("", says("user", predicate, value, forget=True))
    assert home.facts() == [f"me note {note}"] * stays


def test_another_friends_son_does_not_become_hers():
    friends = [says(handle, "friend_of", "user") for handle in ("jo", "kay")]
    home = Home().say("", who("jo", "my friend", "Jo"), who("kay", "Kay", "Kay"), *friends)
    home.say("", who("son", "my friend's son"), says("son", "child_of", object="kay"))
    home.later().say("", says("jo", "friend_of", "user", forget=True))
    assert home.facts() == ["Kay friend_of me", "Kay parent_of my friend's son"]


@pytest.mark.parametrize("has_another", [False, True])
def test_a_note_of_a_forgotten_tie_goes_unless_there_is_another_such(has_another):
    tie, note = says("kim", "related_to", "therapist", object="sam"), "sees his therapist on Thursdays"
    home = Home().say("", who("sam", "my husband", "Sam"), who("kim", "Dr Kim", "Dr Kim"), tie)
    if has_another:
        home.say("", who("lee", "Dr Lee", "Dr Lee"), replace(tie, subject="lee"))
    home.say("", says("sam", "note", note), says("sam", "note", "wants to be a therapist"))
    home.say("", replace(tie, forget=True))
    notes = [line for line in home.facts() if " note " in line]
    assert notes == [f"Sam note {note}"] * has_another + ["Sam note wants to be a therapist"]

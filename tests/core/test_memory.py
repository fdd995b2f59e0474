"""A memory over several conversations: who is who, what ends, and what the model is shown."""

import random
from datetime import date

import pytest

from tests.core.homes import Home
from tests.core.worlds import asks, says, who


def tie(subject, word, other="user", **more):
    return says(subject, "related_to", word, object=other, **more)


def to(subject, predicate, other, **more):
    return says(subject, predicate, object=other, **more)


@pytest.mark.parametrize(
    ("first", "text", "second", "people"),
    [
        ([who("a", "my son")], "", [who("b", "our son", "Emeric")], 2),
        ([who("a", "my sister")], "", [who("b", "my sister")], 2),
        ([who("a", "my eldest")], "", [who("b", "my older kid")], 2),
        ([who("a", "both kids")], "", [who("b", "my son", "Lev")], 2),
        ([who("a", "both kids")], "", [who("a", "my son", "Lev")], 2),
        ([who("a", "my mum", "Comfort")], "", [who("b", "our baby", "Comfort")], 2),
        (
            [who("a", "Comfort", "Comfort"), to("a", "parent_of", "user")],
            "",
            [who("b", "Comfort", "Comfort"), to("b", "child_of", "user")],
            2,
        ),
        (
            [who("a", "Comfort", "Comfort"), says("a", "birthday", "May 2")],
            "",
            [who("b", "Comfort", "Comfort"), says("b", "birthday", "June 9")],
            2,
        ),
        (
            [who("a", "my sister", "Clara")],
            "a different Clara",
            [who("b", "Clara Whitlock", "Clara Whitlock")],
            2,
        ),
        ([who("a", "my brother", "Sam Reed")], "She rang.", [who("b", "Sam", "Sam")], 2),
        ([who("a", "my boss", "Hugh")], "My boss Philippa sails.", [who("a", "my boss", "Philippa")], 2),
        ([who("a", "my boss", "Hugh")], "My boss is Philippa now.", [says("a", "name", "Philippa")], 2),
        ([who("a", "my boss")], "My new boss sails.", [who("a", "my new boss")], 2),
        ([who("a", "my friend", "Maria")], "My friend Mario sails.", [who("a", "my friend", "Mario")], 2),
        ([who("a", "my son", "Tom Patel")], "", [who("b", "Dr Patel", "Dr Patel")], 2),
        ([who("a", "Mia's teacher", "Mrs Lee")], "", [who("b", "Coach Lee", "Lee")], 2),
        ([who("jack", "Jack", "Jack")], "", [who("jack2", "Jack", "Jack")], 2),
        ([who("a", "chị tôi", "Lan")], "", [who("b", "Lân", "Lân")], 2),
        ([who("a", "my mum")], "I have two mums.", [who("b", "my mum", "Jo")], 2),
        ([says("user", "name", "Maria")], "", [who("b", "Maria from school", "Maria")], 1),
        ([who("ida", "my friend", "Ida")], "", [who("ida_lund", "Ida Lund", "Ida Lund")], 1),
        ([who("a", "my wife")], "", [who("b", "my wife", "Ines")], 1),
        ([who("a", "my mum")], "", [who("b", "my mother")], 1),
        ([who("a", "my friend", "Ida Lund")], "", [who("b", "Ida", "Ida")], 1),
        ([who("a", "my friend", "Ida Lund")], "", [who("b", "Ida Lund", "Ida Lund")], 1),
        ([who("a", "my aunt", "Margaret")], "She goes by Peggy.", [who("a", "my aunt", "Peggy")], 1),
        (
            [who("a", "my boss", "Graham")],
            "It's Graeme, with an e.",
            [who("a", "my boss", "Graeme"), says("a", "name", "Graham", retracted=True)],
            1,
        ),
        ([who("a", "one mum")], "", [who("a", "the midwife", "Siobhan")], 1),
        ([who("a", "엄마")], "", [who("a", "어머니")], 1),
        (
            [who("a", "my sister")],
            "",
            [who("a", "my cousin"), to("a", "sibling_of", "user", retracted=True)],
            1,
        ),
    ],
)
def test_who_is_who_in_a_later_conversation(first, text, second, people):
    assert len(Home().say("", *first).later().say(text, *second).people()) == people


def test_the_new_boss_takes_nothing_of_the_old_ones():
    home = Home().say(
        "", who("boss", "my boss", "Hugh"), to("user", "reports_to", "boss"), says("boss", "likes", "jam")
    )
    home.later().say(
        "Hugh has retired, so my boss is Philippa now.",
        who("boss", "my boss", "Philippa"),
        to("user", "reports_to", "boss", retracted=True),
        to("user", "reports_to", "boss"),
    )
    assert home.facts() == ["Hugh likes jam", "me reports_to Philippa"]
    assert 'bossc likes "jam"' in home.request()


def test_one_handle_for_two_childrens_lessons_keeps_both_times():
    def lesson(child, time):
        piano = who("piano", "piano", type="Activity")
        return (
            who(child, child, child),
            piano,
            to(child, "has_activity", "piano"),
            says("piano", "starts_at", time),
        )

    memory = Home().say("", *lesson("Lev", "4pm")).later().say("", *lesson("Mina", "6pm")).store.memory()
    times = {fact.canonical.value: fact.canonical.subject for fact in memory.facts if fact.canonical.value}
    assert times == {"16:00": "piano", "18:00": "pianob"}


def test_a_plural_is_not_named_after_one_of_its_members():
    home = Home().say("", who("kids", "my kids"), says("kids", "name", "Lev"))
    assert [entity.name for entity in home.people()] == [None]


@pytest.mark.parametrize(
    ("handle", "mention"), [("husband", "husband"), ("older_son2", "older son"), ("e7", ""), ("person1", "")]
)
def test_an_undeclared_handle_is_described_by_its_words(handle, mention):
    (person,) = Home().say("", says(handle, "birthday", "May 2")).people()
    assert (person.mention, person.undeclared) == (mention, True)


def test_an_undeclared_handle_has_its_type_from_its_place_and_may_be_declared_later():
    home = Home().say("", to("user", "has_activity", "netball"), says("netball", "ends_at", "9pm"))
    assert [entity.type for entity in home.store.memory().entities] == ["Activity"]
    home.say("", who("netball", "my team", "Swifts", type="Group"))
    assert home.facts() == ["Swifts ends_at 21:00", "me has_activity Swifts"]


@pytest.mark.parametrize(
    ("stored", "told", "left"),
    [
        (["Harlow Freight"], says("user", "employer", "Harlow", retracted=True), []),
        (["Harlow Freight"], says("user", "employer", "Harlow Freight", valid_until="last month"), []),
        (["Harlow Freight"], says("user", "employer", "Harlow Freight", valid_until="2025-11"), []),
        (["Harlow Freight"], says("user", "employer", "Harlow Freight", valid_until="next month"), [0]),
        (["Harlow Freight", "Harlow Mills"], says("user", "employer", "Harlow", retracted=True), [0, 1]),
        (["goat milk", "tree nuts"], says("user", "employer", "milk", retracted=True), [0, 1]),
        (["tree nuts"], says("user", "employer", "trees", retracted=True), [0]),
        (["piano lessons"], says("user", "employer", "piano", retracted=True), []),
        (["Harlow Freight", "Quillon"], says("user", "employer", retracted=True), []),
    ],
)
def test_what_a_retraction_or_an_end_reaches(stored, told, left):
    home = Home().say("", *(says("user", "employer", name) for name in stored)).later().say("", told)
    assert home.facts() == [f"me employer {stored[position]}" for position in left]


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        (tie("a", "gran"), tie("a", "grandmother"), ["a related_to gran me"]),
        (says("a", "starts_at", "4:30"), says("a", "starts_at", "4:30 pm"), ["a starts_at 16:30"]),
        (says("a", "starts_at", "4:30"), says("a", "starts_at", "16:30", retracted=True), []),
        (tie("a", "boyfriend"), to("a", "spouse_of", "user"), ["a spouse_of me"]),
        (to("a", "spouse_of", "user"), tie("a", "husband", retracted=True), []),
        (
            to("a", "parent_of", "user"),
            tie("a", "birth mother"),
            ["a parent_of me", "a related_to birth mother me"],
        ),
    ],
)
def test_one_thing_in_other_words(first, second, kept):
    assert Home().say("", who("a", "a"), first).later().say("", second).facts() == kept


def test_an_older_conversation_never_supersedes_a_newer_one():
    home = Home().say("", says("user", "prefers_pronoun", "they"), says("user", "likes", "jam"))
    home.later().say("", says("user", "likes", "jam", retracted=True))
    home.later(date(2023, 6, 1)).say("", says("user", "prefers_pronoun", "she"), says("user", "likes", "jam"))
    assert home.facts() == ["me prefers_pronoun they"]


BOYFRIEND = (who("boyfriend", "my boyfriend", "Tom"), tie("boyfriend", "boyfriend"))


@pytest.mark.parametrize(
    ("first", "second", "line"),
    [
        (BOYFRIEND, [tie("boyfriend", "boyfriend", retracted=True)], "tom = Tom (resolved)"),
        (BOYFRIEND, [tie("boyfriend", "boyfriend", valid_until="2026-02-20")], "tom = Tom (resolved)"),
        (BOYFRIEND, [to("boyfriend", "spouse_of", "user")], "tom = Tom, my spouse (resolved)"),
        (BOYFRIEND[:1], [who("boyfriend", "my husband", "Tom")], "tom = Tom, my husband (resolved)"),
        ([who("a", "my boss")], [to("user", "reports_to", "a", retracted=True)], "a = my former boss (nil"),
        (
            [who("d", "my sister", "Dana"), who("a", "Dana's fiance", "Al"), tie("a", "fiance", "d")],
            [tie("a", "fiance", "d", retracted=True)],
            "a = Al (resolved)",
        ),
        (
            [who("m", "my amma", "Sara"), who("a", "Amma's carer", "Selvi"), tie("a", "carer", "m")],
            [tie("a", "carer", "m", retracted=True)],
            "a = Selvi (resolved)",
        ),
    ],
)
def test_a_description_follows_its_tie(first, second, line):
    request = Home().say("", *first).later().say("", *second).later().request()
    assert line in request
    assert "boyfriend" not in request


def test_a_description_comes_back_with_its_tie():
    home = Home().say("", *BOYFRIEND).later().say("", tie("boyfriend", "boyfriend", retracted=True))
    (tom,) = home.later().say("", tie("tom", "boyfriend")).people()
    assert "my boyfriend" in (tom.mention, *tom.also)
    assert not tom.formerly


@pytest.mark.parametrize(
    "husband", ["my cousin the ferry captain", "the ferry captain", "my cousin, a captain"]
)
def test_a_description_follows_its_tie_to_somebody_who_is_known_by_their_job(husband):
    people = who("a", husband), who("b", "my other cousin"), who("eleni", "the captain's wife", "Eleni")
    home = Home().say("Eleni", *people, to("eleni", "spouse_of", "a"))
    assert "the captain's wife" in home.request()
    home.say("", to("eleni", "spouse_of", "a", retracted=True), to("eleni", "spouse_of", "b"))
    assert "captain's wife" not in home.request()


def test_the_request_lists_what_holds_and_what_is_open_before_the_turns():
    home = Home().say(
        "",
        who("sister", "my sister"),
        who("gym", "gymnastics", type="Activity"),
        says("sister", "employer", "Allegheny General"),
        says("sister", "birthday", "June 9, 2019"),
        says("sister", "located_in", "Reno", valid_until="last year"),
        to("sister", "has_activity", "gym", recurrence="Tuesdays"),
        asks("sister.name"),
    )
    first = home.later().request()
    assert first.splitlines()[1:-3] == [
        "Stored from earlier conversations.",
        "Known entities:",
        "sister = my sister (nil_placeholder)",
        "gym = gymnastics (nil_placeholder)",
        "Known facts:",
        'sister employer "Allegheny General"',
        'sister birthday "2019-06-09"',
        "sister has_activity gym recurrence=FREQ=WEEKLY;BYDAY=TU",
        "Open gaps (flagged already): sister.name",
        "Conversation so far:",
    ]
    home.say("She's Ann.", says("sister", "name", "Ann"), says("sister", "employer", retracted=True))
    fixed, since = home.request().split("Conversation so far:")
    assert first.startswith(fixed)
    assert "sister = Ann, my sister (resolved)\nAnswered gaps: sister.name" in since


def crowd(count):
    home = Home().say("", who("mum", "my mum"), says("mum", "allergic_to", "latex"))
    home.say("", who("vet", "our vet"), says("vet", "phone", "212 555 0148"))
    names = [
        "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:04}").title() for number in range(count)
    ]
    for name in names:
        home.later(home.today).say(
            "", who(name, "my friend", name), says(name, "employer", f"{name[::-1]} Mills")
        )
    return home.later(), names


def test_a_request_stays_small_and_has_whom_the_conversation_speaks_of():
    home, names = crowd(400)
    first = home.request(f"{names[7]} has a new job.")
    home.say(f"{names[7]} has a new job.")
    second = home.request(f"So has {names[9]}, and so has the vet.")
    assert max(len(first), len(second)) < 12_000
    assert all(text in first for text in (f"{names[7][::-1]} Mills", f"{names[-1][::-1]} Mills", "latex"))
    assert [text in first for text in (names[9], "0148")] == [False, False]
    assert [text in second for text in (f"{names[9][::-1]} Mills", "0148")] == [True, True]
    assert second.split("Conversation so far:")[0] == first.split("Conversation so far:")[0]


def test_a_handle_that_the_model_was_not_shown_is_not_taken_from_its_bearer():
    home, _ = crowd(400)
    home.say("Someone rang.", who("vet", "the veteran"), says("vet", "likes", "jam"))
    assert {"our vet phone +12125550148", "the veteran likes jam"} <= set(home.facts())
    assert 'vet phone "+12125550148"' in home.later().request("Our vet has moved.")


def test_one_long_conversation_stays_within_the_limit_too():
    home = Home()
    for number in range(600):
        home.say(
            "", who(f"group{number}", f"club number {number}", type="Group"), asks(f"group{number}.name")
        )
    listed = home.request().partition("Known entities:")[2]
    assert len(listed) < 12_000
    assert "group599 =" in listed


DESCRIPTIONS = (
    "my sister", "my brother", "my son", "my daughter", "my mum", "my dad", "my wife", "my cousin", "my aunt",
    "my boss", "my neighbour", "my dentist", "my grandmother", "my niece",
)  # fmt: skip
NAMES = (None, None, "Comfort", "Comfort", "Alex", "Alex Reed", "Sam")
LIKES = ("figs", "chess", "jazz", "kites", "opera", "tulips", "rowing", "plums")


def random_life(seed):
    """Conversations in which each handle has one description, and what each handle likes in the end."""
    chance = random.Random(seed)
    people = [who("kids", "both kids")]
    for number, description in enumerate(chance.sample(DESCRIPTIONS, 5)):
        people.append(who(f"p{number}", description, chance.choice(NAMES)))
    likes, conversations, declared = set(), [], set()
    for _ in range(6):
        conversations.append([])
        for person in chance.sample(people, 3):
            thing, is_withdrawn = chance.choice(LIKES), chance.random() < 0.25
            (likes.discard if is_withdrawn else likes.add)((person.handle, thing))
            declaration = [person] if person.handle not in declared or chance.random() < 0.5 else []
            declared.add(person.handle)
            wording = chance.choice((thing, thing.title(), f"the {thing}"))
            conversations[-1].append(
                (*declaration, says(person.handle, "likes", wording, retracted=is_withdrawn))
            )
    return conversations, likes, declared


@pytest.mark.parametrize("seed", range(60))
def test_no_fact_is_lost_and_no_two_people_become_one(seed):
    conversations, likes, declared = random_life(seed)
    home = Home()
    for turns in conversations:
        home.later()
        for items in turns:
            home.say("", *items)
    current = home.store.memory().current()
    assert {entity.handle for entity in current.entities} == declared
    assert sorted(
        (said.subject, said.value.lower().removeprefix("the ")) for said in current.statements
    ) == sorted(likes)


@pytest.mark.parametrize("seed", range(30))
def test_a_store_that_is_restored_before_each_conversation_shows_and_keeps_the_same(seed):
    conversations, _, _ = random_life(seed)
    chance, live, restored = random.Random(seed), Home(), Home()
    for turns in conversations:
        restored = Home(restored.store.snapshot())
        restored.later(live.later().today)
        for items in turns:
            slip = who(chance.choice(("p1", "p2", "q")), chance.choice(DESCRIPTIONS), chance.choice(NAMES))
            assert live.request() == restored.request()
            for home in (live, restored):
                home.say("Hello.", slip, *items, asks(f"{slip.handle}.birthday"))
    assert live.store.snapshot() == restored.store.snapshot()

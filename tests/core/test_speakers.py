import pytest

from ftest.core.records.fixture import Turn
from tests.core.homes import Home
from tests.core.worlds import says, who


def marisols_home():
    return Home().say(
        "I'm Marisol. My husband is Dario, my plumber is Ivo, and my sister likes figs.",
        says("user", "name", "Marisol"),
        who("dario", "my husband", "Dario"),
        who("ivo", "my plumber", "Ivo"),
        who("sister", "my sister"),
        says("sister", "likes", "figs"),
    )


def allergic(home):
    return [line.partition(" allergic_to")[0] for line in home.facts() if "allergic_to" in line]


SHRIMP = says("user", "allergic_to", "shrimp")


@pytest.mark.parametrize(
    ("text", "by", "items", "bearer"),
    [
        ("I can't eat shrimp.", "Dario", [], "Dario"),
        ("I can't eat shrimp.", "marisol", [], "me"),
        ("I can't eat shrimp.", "Nuria", [], "Nuria"),
        ("Hi, it's Dario. I can't eat shrimp.", None, [], "Dario"),
        ("hey there, this is dario, i can't eat shrimp", None, [], "Dario"),
        ("Dario here. I can't eat shrimp.", None, [], "Dario"),
        ("hiii this is Dario, no shrimp for me", None, [], "Dario"),
        ("Soy Dario, no puedo comer gambas.", None, [says("user", "name", "Dario")], "Dario"),
        ("I'm Nuria, I can't eat shrimp.", None, [says("user", "name", "Nuria")], "Nuria"),
        ("It's Dario's birthday, and I can't eat shrimp.", None, [], "me"),
        ("Hi, it's Ivo. He says I can't eat shrimp.", None, [], "me"),
        ("I'm Marisol Vega.", None, [says("user", "name", "Marisol Vega")], "me"),
    ],
)
def test_whose_i_it_is(text, by, items, bearer):
    home = marisols_home().later().say(text, *items, SHRIMP, by=by)
    assert allergic(home) == [bearer]
    assert home.store.roster.entity("user").name.startswith("Marisol")
    assert [entity.name for entity in home.people()].count("Dario") == 1


def test_a_name_that_answers_a_question_is_no_introduction():
    home = marisols_home().later().say("Guess who cooked.").say("It's Dario. I can't eat shrimp.", SHRIMP)
    assert allergic(home) == ["me"]


def test_a_speaker_stays_for_the_conversation_until_another_speaks():
    home = marisols_home().later().say("Hi, it's Dario.").say("And shrimp.", SHRIMP)
    home.say("Marisol here.", says("user", "likes", "jam"))
    home.later().say("Hi, it's Dario.").later().say("Latex too.", says("user", "allergic_to", "latex"))
    assert {"Dario allergic_to shrimp", "me likes jam", "me allergic_to latex"} <= set(home.facts())


def test_a_second_speakers_relatives_are_theirs():
    home = marisols_home().later()
    home.say("", who("sister", "my sister"), says("sister", "likes", "jam"), by="Dario")
    home.say("", who("mum", "Mum"), says("mum", "likes", "tea"))
    home.say("", who("wife", "my wife"), says("wife", "likes", "kites"))
    home.say("", who("sisterb", "Marisol's sister"), says("sisterb", "likes", "opera"))
    assert [line for line in home.facts() if "likes" in line] == [
        "Dario's Mum likes tea",
        "Dario's sister likes jam",
        "me likes kites",
        "my sister likes figs",
        "my sister likes opera",
    ]


def test_a_second_speaker_is_shown_everybody_by_name():
    request = marisols_home().later().request(by="Dario")
    assert "marisol = Marisol (resolved)" in request
    assert "sister = Marisol's sister" in request
    assert 'marisol name "Marisol"' in request
    assert "Speaking now: dario." in request


def test_a_title_makes_no_other_speaker_and_a_colleague_is_no_speaker():
    colleague = who("sam", "Sam", "Sam"), says("sam", "related_to", "colleague", object="user")
    home = Home().say("", who("rosa", "my mother", "Rosa"), *colleague, by="Ana")
    for name in ("Abuela Rosa", "Rosa", "Sam"):
        home.later().say("", SHRIMP, by=name)
    assert [entity.name for entity in home.people()] == ["Rosa", "Sam", "Sam"]


def test_the_first_named_speaker_is_the_first_speaker():
    home = Home().say("", SHRIMP, by="Ana").later().say("", SHRIMP, by="Ana Maria")
    assert allergic(home) == ["Ana Maria", "me"]
    assert home.talk.memory().speaker == home.people()[0].handle


@pytest.mark.parametrize(
    ("turns", "bearer"),
    [
        (["It's Dario again, he's got a fever."], "me"),
        (["It's Dario. He's been up all night."], "me"),
        (["It's Dario. I had to fetch him from work."], "me"),
        (["This is Dario, my husband."], "me"),
        (["Hi, it's Dario again, his back is bad."], "me"),
        (["Dario again."], "me"),
        (["It's Dario. On Monday he had a fever."], "me"),
        (["This is Dario, my boyfriend, and we are off."], "me"),
        (["It's Dario and I tonight."], "me"),
        (["Hi, it's Dario and I."], "me"),
        (["Hi, it's Dario. My mum, Jean, is visiting."], "Dario"),
        (["Hi, it's Dario. My mum, bless her, is visiting."], "Dario"),
        (["It's Dario. Dr Patel rang and he says it's fine."], "Dario"),
        (["Dario here, he/him."], "Dario"),
        (["With Dario here, I can't talk long."], "me"),
        (["Got Dario here. I'm working from home."], "me"),
        (["It's just Dario here, the rest are out."], "me"),
        (["It's Dario again. I'm so tired."], "Dario"),
        (["It's Dario. My brother says he is coming."], "Dario"),
        (["Hi, it's Dario, my son is ill."], "Dario"),
        (["Hi, it's Dario. She's asleep."], "Dario"),
        (["Good morning! This is Dario and I have news."], "Dario"),
        (["Dario here again."], "Dario"),
        (["Hi, it's Dario and I now work at Acme."], "Dario"),
        (["Hi, it's Dario and I only have a minute."], "Dario"),
        (["It's Dario and I now."], "me"),
        (["Dario here.", "It's Marisol again."], "me"),
        (["Dario here.", "Marisol here.", "Dario again."], "Dario"),
        (["Dario here.", "It's Marisol again, she's late."], "Dario"),
    ],
)
def test_a_remark_about_somebody_is_no_introduction(turns, bearer):
    home = marisols_home().later()
    for text in turns:
        home.say(text)
    assert allergic(home.say("No shrimp for me.", SHRIMP)) == [bearer]


@pytest.mark.parametrize(
    ("text", "bearer"),
    [
        ("It's Noah. Dr Patel says he has asthma.", "me"),
        ("It's Noah. Mrs Green rang, he's been sick at school.", "me"),
        ("It's Noah. The teacher says he is behind.", "me"),
        ("This is Noah. My son, he has asthma.", "me"),
        ("Hi, this is Noah. My son, he's seven.", "me"),
        ("This is Noah. My youngest, seven years old.", "me"),
        ("Hi, it's Noah and I only for dinner tonight.", "me"),
        ("It's Noah and I now that Dario has moved out.", "me"),
        ("I'm Noah. Mr Green says he likes my drawing.", "Noah"),
        ("This is Noah. My best friend is Max and he has a dog.", "Noah"),
        ("It's Noah. My dad says he will fetch me.", "Noah"),
        ("Hi, it's Noah. Mr Green says he wants my boots.", "Noah"),
        ("Hi, it's Noah. My mum, bless her, is late.", "Noah"),
    ],
)
def test_a_child_is_sooner_spoken_of_than_speaking(text, bearer):
    home = marisols_home().say("", who("noah", "my son", "Noah")).later().say(text)
    assert allergic(home.say("No shrimp for me.", SHRIMP)) == [bearer]


def test_an_answer_is_no_return():
    home = marisols_home().later().say("Dario here.")
    home.talk.add(Turn("assistant", "Who is cooking?"))
    assert allergic(home.say("It's Marisol again. No shrimp for me.", SHRIMP)) == ["Dario"]


def test_each_guess_at_the_speaker_is_a_warning():
    home = marisols_home().later()
    assert home.say("Dario here.").talk.last_warnings == ["turn 1: the speaker is now taken to be 'Dario'"]
    assert home.say("Dario here, still.").talk.last_warnings == []
    assert home.say("Hello.", by="Marisol").talk.last_warnings == []
    unnamed = Home().say("", SHRIMP).later().say("", by="Dana")
    assert "'Dana' is taken for a new speaker" in unnamed.talk.last_warnings[0]


def test_a_parent_who_says_its_my_child_again_is_still_speaking():
    home = marisols_home().say("", who("lev", "my son", "Lev")).later()
    home.say("It's Lev again. I'm so tired, up all night with the cough.")
    assert allergic(home.say("No shrimp for me.", SHRIMP)) == ["me"]


@pytest.mark.parametrize(
    ("text", "by", "items"),
    [
        ("Hi, it's Sunny.", None, [says("user", "name", "Sunny")]),
        ("Hi, it's Sunny.", None, []),
        ("", "Sunny", []),
    ],
)
def test_the_first_speaker_is_known_by_their_nickname_and_not_renamed(text, by, items):
    home = marisols_home().say("Everybody calls me Sunny.", says("user", "nickname", "Sunny"))
    assert allergic(home.later().say(text, *items, SHRIMP, by=by)) == ["me"]
    assert home.store.roster.entity("user").name == "Marisol"
    assert "Sunny" not in [entity.name for entity in home.people()]

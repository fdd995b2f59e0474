import pytest

from ftest.report.html.spans import Passage, Quotation, Talk, cut_at_places


def marked(texts, *quotations):
    """For each quotation, its turn with brackets round its words."""

    def bracketed(turn, start, end):
        text = texts[turn - 1]
        return f"{text[:start]}[{text[start:end]}]{text[end:]}"

    return [place and bracketed(*place) for place in Talk(texts).place(quotations)]


@pytest.mark.parametrize(
    ("quotation", "text", "expected"),
    [
        ("August 8", "Born August 8.", "Born [August 8]."),
        ("august  8", "Born AUGUST\n 8.", "Born [AUGUST\n 8]."),
        ("son", "Alison and my son", "Alison and my [son]"),
        ("peanut", "peanuts", "[peanut]s"),
        ("it's", "😀 it’s", "😀 [it’s]"),
        ("Zoé", "Straße, Zoe\u0301!", "Straße, [Zoe\u0301]!"),
        ("STRASSE", "İ Straße 5", "İ [Straße] 5"),
        ('"likes tea."', "He likes tea, I think", "He [likes tea], I think"),
        ("tea and jam", "tea, and jam!", "[tea, and jam]!"),
        ("生日", "他的生日是八月", "他的[生日]是八月"),
        ("a.c", "abc", None),
        (" ", "a b", None),
        ("x", "", None),
    ],
)
def test_a_quotation_is_located_in_the_words_as_they_were_said(quotation, text, expected):
    assert marked([text], Quotation((quotation,))) == [expected]


def about(person, **more):
    return Quotation(("likes tea",), (person,), **more)


@pytest.mark.parametrize(
    ("texts", "quotations", "expected"),
    [
        (["Sam likes tea.", "Ada likes tea."], [about("Ada")], ["Ada [likes tea]."]),
        (["Sam likes tea, Ada also likes tea"], [about("Ada")], ["Sam likes tea, Ada also [likes tea]"]),
        (
            ["Sam likes tea and Ada likes tea"],
            [about("Ada"), about("Sam")],
            ["Sam likes tea and Ada [likes tea]", "Sam [likes tea] and Ada likes tea"],
        ),
        (
            ["He likes tea.", "She likes tea."],
            [about("Ada"), about("Sam", turn=1, fact=0)],
            ["She [likes tea].", "He [likes tea]."],
        ),
        (
            ["He likes tea.", "She likes tea."],
            [about("Ada", turn=2, fact=0), about("Ada", turn=2, fact=0, elsewhere=True)],
            ["She [likes tea].", "She [likes tea]."],
        ),
        (["He likes tea.", "Yes."], [about("Sam", turn=2), about("Sam", turn=9)], [None, None]),
        (["Alison came.", "My son too."], [Quotation(("son",))], ["My [son] too."]),
        (["He likes tea."], [Quotation((None, "loves tea", "tea"))], ["He likes [tea]."]),
    ],
    ids=[
        "by person",
        "by clause",
        "by distance",
        "what is free",
        "one fact",
        "own turn",
        "whole",
        "next wording",
    ],
)
def test_words_said_twice_are_marked_where_they_were_meant(texts, quotations, expected):
    assert marked(texts, *quotations) == expected


def test_overlaps_keep_every_character_and_every_span():
    assert cut_at_places("abcdef", {0: Passage(1, 1, 4), 1: Passage(1, 3, 5)}) == [
        ("a", []),
        ("bc", [0]),
        ("d", [0, 1]),
        ("e", [1]),
        ("f", []),
    ]


@pytest.mark.parametrize(
    ("texts", "mentions", "expected"),
    [
        (["My sister's husband rang.", "So did my sister."], ("my sister",), Passage(2, 7, 16)),
        (["My sister's husband rang."], ("my sister",), None),
        (["Ada rang.", "She is my sister."], ("my sister", "Ada"), Passage(1, 0, 3)),
        (["His sister rang."], ("my sister",), None),
    ],
)
def test_a_first_mention_is_in_the_persons_own_words(texts, mentions, expected):
    talk = Talk(texts, ["my sister", "my sister's husband"])
    assert talk.first_mention(Quotation((), ("sister",), mentions=mentions)) == expected

import pytest

from ftest.report.html.spans import Highlight, locate, pieces


@pytest.mark.parametrize(
    ("quotation", "text", "marked"),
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
def test_a_quotation_is_located_in_the_words_as_they_were_said(quotation, text, marked):
    place = locate(quotation, text)
    assert (place and f"{text[: place[0]]}[{text[place[0] : place[1]]}]{text[place[1] :]}") == marked


def test_overlaps_keep_every_character_and_show_the_worst_outcome():
    assert pieces("abcdef", [Highlight(1, 4, "found", "x"), Highlight(3, 5, "extra", "y")]) == [
        ("a",),
        ("bc", "found", "found: x"),
        ("d", "extra", "found: x\nextra: y"),
        ("e", "extra", "extra: y"),
        ("f",),
    ]

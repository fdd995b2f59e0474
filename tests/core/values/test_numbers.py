import pytest

from ftest.core.records.ontology import Predicate
from ftest.core.values import Values

AMOUNT = Predicate("amount", "number")


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1200", "1200"), ("1,200.00", "1200"), ("$1,200", "1200"), ("1 200", "1200"), ("1'200", "1200"),
        ("1.2k", "1200"), ("1.2e3", "1200"), ("USD 1200", "1200"), ("$1200 USD", "1200"), ("+1200", "1200"),
        ("twelve hundred", "1200"), ("one thousand, two hundred dollars", "1200"), ("1.200,50", "1200.5"),
        ("12,00,000", "1200000"), ("$1.2m", "1200000"), ("2 million", "2000000"),
        ("a hundred and five", "105"), ("two hundred thousand three hundred", "200300"), ("forty-two", "42"),
        ("zero", "0"), ("-0.0", "0"), (".5", "0.5"), ("1 1/2", "1.5"), ("2½", "2.5"),
        ("two and a half", "2.5"), ("three point one four", "3.14"), ("−$4.50", "-4.5"), ("$-4.50", "-4.5"),
        ("minus three", "-3"), ("a dozen", "12"), ("1e-07", "0.0000001"), ("15 percent", "15%"),
        ("€9.90", "9.9 EUR"), ("5 quid", "5 GBP"), ("1.234", "1.234"),
        ("123456789012345678901234567890.10", "123456789012345678901234567890.1"),
    ],
)  # fmt: skip
def test_number_spellings(text, number):
    assert Values().read(AMOUNT, text) == number


@pytest.mark.parametrize(
    "text",
    [
        "", "$", "-", ".", "1,2", "12,34", "1,2345", "1.2.3", "1 2", "about 5", "5-6", "5+", "<5", "5 kg",
        "5m", "10²", "1/3", "1/0", "24/7", "nan", "inf", "1e999", "--5", "-$-5", "$5 EUR", "$5%", "five six",
        "twenty twenty", "hundred thousand million", "a million and a half", "one thousand thousand",
        "three point", "(5)", "0x10",
    ],
)  # fmt: skip
def test_other_text_is_no_number(text):
    assert Values().read(AMOUNT, text) is None


@pytest.mark.parametrize(
    ("region", "text", "number"),
    [
        ("DE", "1.234,50 €", "1234.5"), ("DE", "1.234", "1234"), ("DE", "1,234", "1.2340"),
        ("DE", "12.5", "12.5"), ("DE", "0.125", "0.125"), ("FR", "1\u202f234,5", "1234.5"),
        ("DE", "US$5", "5 USD"), ("CA", "$5", "5"), ("CA", "US$5", "5 USD"), ("CN", "¥5", "5"),
        ("US", "5 yen", "5 JPY"),
    ],
)  # fmt: skip
def test_the_region_settles_separators_and_currency(region, text, number):
    assert Values(region).read(AMOUNT, text) == number
    assert Values(region).read(AMOUNT, number) == number


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("$5", "5.00", True), ("€5", "5", True), ("€5", "five euros", True), ("€5", "$5", False),
        ("5%", "5", False), ("-5", "5", False), ("$5", "$50", False), ("0.1", "0.10000000000000001", False),
    ],
)  # fmt: skip
def test_amounts_match_exactly_and_currencies_never_mix(one, other, same):
    assert Values().satisfies(AMOUNT, one, other) is same
    assert Values().satisfies(AMOUNT, other, one) is same

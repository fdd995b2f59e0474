import pytest

from ftest.core.records.ontology import Predicate
from ftest.core.values import Values

PHONE = Predicate("phone", "phone")
EMAIL = Predicate("email", "email")


@pytest.mark.parametrize(
    ("region", "text", "phone"),
    [
        ("US", "212.555.0142", "+12125550142"),
        ("US", "tel:+1-212-555-0142", "+12125550142"),
        ("US", "two one two, five five five, oh one four two", "+12125550142"),
        ("US", "212 triple five 0142", "+12125550142"),
        ("US", "(212) 555-0142, ext. 7", "+12125550142;ext=7"),
        ("US", "1-800-PLUMBER", "+18007586237"),
        ("US", "011 44 20 7946 0958", "+442079460958"),
        ("US", "0044 20 7946 0958", "+442079460958"),
        ("US", "(+44) (0)20 7946 0958", "+442079460958"),
        ("GB", "020 7946 0958", "+442079460958"),
        ("GB", "+1 212 555 0142", "+12125550142"),
        ("AU", "0011 44 20 7946 0958", "+442079460958"),
        ("IT", "06 6988 4857", "+390669884857"),
        ("US", "555-0142", None),
        ("US", "06 39 98 12 34", None),
        ("US", "not 212 555 0142", None),
        ("US", "212 555 0142 (old)", None),
        ("US", "212 555 0142 or 0143", None),
        ("US", "212-555-0142/0143", None),
        ("US", "+999 1234 5678", None),
        ("??", "212 555 0142", None),
    ],
)
def test_phone_spellings(region, text, phone):
    assert Values(region).read(PHONE, text) == phone


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("020 7946 0958", "+44 20 7946 0958", True),
        ("06 39 98 12 34", "+33639981234", True),
        ("442079460958", "+44 20 7946 0958", True),
        ("555 0142", "555-0142", True),
        ("0803 555 0147", "0803-5550147", True),
        ("0803 555 0147", "+234 803 555 0147", True),
        ("0491 570 156", "+61 491 570 156", True),
        ("98765 43210", "+91 98765 43210", True),
        ("011 2345 6789", "+91 11 2345 6789", True),
        ("+1 987 654 3210", "+91 98765 43210", False),
        ("020 7946 0958 x2", "+44 20 7946 0958 ext 2", True),
        ("020 7946 0958 x2", "+44 20 7946 0958", False),
        ("020 7946 0958", "+44 20 7946 0959", False),
        ("7946 0958", "+44 20 7946 0958", False),
        ("555 0142", "+354 555 0142", False),
        ("212 555 0142", "+90 212 555 0142", False),
        ("212 555 0142 x1", "212 555 0142 x2", False),
    ],
)
def test_national_against_international(one, other, same):
    assert Values().satisfies(PHONE, one, other) is same
    assert Values().satisfies(PHONE, other, one) is same


@pytest.mark.parametrize(
    ("text", "email"),
    [
        ("Ana.Ruiz@Example.ORG", "ana.ruiz@example.org"),
        ("mailto:ana@example.org", "ana@example.org"),
        ("Ana Ruiz <ana@example.org>", "ana@example.org"),
        ("ana dot ruiz at example dot org", "ana.ruiz@example.org"),
        ("ana [at] example [dot] org", "ana@example.org"),
        ("ana+work@example.org.", "ana+work@example.org"),
        ("ana at example", None),
        ("ana ruiz@example.org", None),
        ("not ana@example.org", None),
        ("ana@example.org, bo@example.org", None),
    ],
)
def test_email_spellings(text, email):
    assert Values().read(EMAIL, text) == email

"""What could mean two things is stored as written, and equals no other value. Answers are model-labelled."""

from datetime import date

import pytest

from ftest.core.records.ontology import Predicate
from ftest.core.values import DAY, Values

TUESDAY = date(2026, 3, 10)


def each(**by_kind):
    return [(kind, case) for kind, cases in by_kind.items() for case in cases]


@pytest.mark.parametrize(
    ("kind", "text"),
    each(
        quantity=[
            "5/325 mg", "5/8 mg", "10/20mg", "120/80 mmHg", "250mg/5ml", "2 c", "30C", "1 T", "1 t", "5 MU",
            "5 mU", "100 MB", "30m", "10 pts", "21st", "20 pounds", "2 500 mg", "1 month 2 days", "a while",
            "2 a day", "one a day",
        ],
        number=["7/10", "2/4", "02134", "¥500", "500 rupees"],
        phone=["98400 55512", "94430 55578", "98450 12345", "9840055512", "320 123 4567", "55 1234 5678"],
        datetime=["Friday at 2 at night", "Friday at midnight"],
        date=["last Monday"],
        rrule=[
            "Fridays at midnight", "Friday nights at 1am", "with meals", "with food", "every first day",
            "daily at 10:30 before bed",
        ],
    ),
)  # fmt: skip
def test_it_is_stored_as_written(kind, text):
    assert Values(today=TUESDAY).canonical(Predicate("value", kind), text) == text


@pytest.mark.parametrize(
    ("kind", "pair"),
    each(
        quantity=[
            ("5/325 mg", "1/65 mg"), ("10/20 mg", "5/10 mg"), ("5/8 mg", "0.625 mg"), ("1 T", "1 t"),
            ("70 mg a week", "10 mg a day"), ("24 mg/day", "1 mg/h"), ("250 mg/5 ml", "500 mg/10 ml"),
            ("2 c", "2 °C"), ("5 MU", "5 mU"), ("5 mM", "5 mm"), ("100 Mb", "100 MB"), ("1st", "14 lb"),
            ("2 500 mg", "2.5 g"), ("1 T twice daily", "1 t twice daily"), ("4 years", "1461 days"),
        ],
        number=[("7/10", "0.7"), ("4/5", "8/10")],
        phone=[
            ("+65 6123 4567", "(656) 123-4567"), ("+65 6123 4567", "6561234567"),
            ("+91 98400 55512", "+19840055512"),
        ],
        datetime=[("tonight at 1am", "2026-03-10T01:00"), ("2026-03-10 24:00", "2026-03-10T00:00")],
        rrule=[
            ("Friday nights at 1am", "Fridays at 1am"), ("daily at 9pm before bed", "twice daily"),
            ("morning and night with food", "three times a day"), ("with meals", "daily"),
            ("every morning at 8am and 11am", "three times a day"),
        ],
    ),
)  # fmt: skip
def test_different_values_never_match(kind, pair):
    values, predicate = Values(today=TUESDAY), Predicate("value", kind)
    assert not values.satisfies(predicate, *pair)
    assert not values.satisfies(predicate, *reversed(pair))
    assert values.key(predicate, pair[0]) != values.key(predicate, pair[1])


@pytest.mark.parametrize(
    ("kind", "pair"),
    each(
        quantity=[
            ("5/325mg", "5 mg/325 mg"), ("5 / 325 milligrams", "5/325 MG"), ("1/2 mg", "500 mcg"),
            ("250mg/5ml", "250 mg per 5 mL"), ("10 mg a day", "10 mg per 24 hours"), ("1h 30m", "90 min"),
            ("1h30m", "1.5 hours"), ("1m 30s", "90 s"), ("38.5ºC", "38.5 °C"), ("38.5C", "38.5 °C"),
            ("1 cup", "16 tbsp"), ("1 cup", "240 ml"), ("1T", "one T"), ("5gb", "5 GB"),
            ("100m", "100 metres"), ("7 pounds", "7 lb"), ("10 000 IU", "10,000 iu"),
            ("5/8 in", "0.625 in"), ("1 year 6 months", "18 mo"),
        ],
        number=[("¥500", "500 yen"), ("500 rupees", "₹500"), ("07", "7")],
        phone=[
            ("98400 55512", "9840055512"), ("98450 12345", "984-501-2345"),
            ("98450 12345", "+91 98450 12345"), ("98400 55512", "+19840055512"),
            ("1-555-123-4567", "(555) 123-4567"), ("555 123 4567", "+15551234567"),
            ("65 6123 4567", "+65 6123 4567"), ("320 123 4567", "+57 320 123 4567"),
        ],
        datetime=[
            ("tonight at 1am", "2026-03-11T01:00"), ("midnight tonight", "2026-03-11T00:00"),
            ("Friday night at 12:30", "2026-03-14T00:30"), ("2026-03-10 24:00", "2026-03-11T00:00"),
            ("tonight at 9pm", "2026-03-10T21:00"), ("Friday at 1am", "2026-03-13T01:00"),
        ],
        rrule=[
            ("Friday nights at 1am", "Fridays"), ("Fridays at midnight", "Friday nights"),
            ("daily at 9pm before bed", "daily at 9pm"), ("morning and night with food", "twice daily"),
        ],
    ),
)  # fmt: skip
def test_another_spelling_is_still_found(kind, pair):
    values, predicate = Values(today=TUESDAY), Predicate("value", kind)
    assert values.satisfies(predicate, *pair)
    assert values.index_keys(predicate, pair[0]) & values.index_keys(predicate, pair[1])


@pytest.mark.parametrize(
    ("region", "kind", "text", "stored"),
    [
        ("IN", "phone", "98400 55512", "+919840055512"),
        ("GB", "phone", "203 555 0142", "203 555 0142"),
        ("US", "phone", "415 5550122", "+14155550122"),
        ("GB", "number", "$5", "$5"),
        ("GB", "number", "$5 AUD", "5 AUD"),
        ("AR", "number", "$5", "5"),
        ("PK", "number", "500 rupees", "500"),
        ("FR", "quantity", "2 500 mg", "2500 mg"),
        ("GB", "date", "04-05", "04-05"),
        ("GB", "date", "04-15", "2026-04-15"),
        ("US", "date", "04-05", "2026-04-05"),
    ],
)
def test_the_region_settles_only_what_is_its_own(region, kind, text, stored):
    assert Values(region, TUESDAY).canonical(Predicate("value", kind), text) == stored


def test_a_number_grouped_oddly_still_matches_its_own_country():
    assert Values("GB").satisfies(Predicate("phone", "phone"), "0207 946 0958", "+44 20 7946 0958")


def test_this_monday_is_past_where_its_clause_says_so():
    values = Values(today=TUESDAY)
    assert values.told_in("I started this Monday").read(DAY, "this Monday") == "2026-03-09"
    assert values.told_in("I start this Monday").read(DAY, "this Monday") == "2026-03-16"

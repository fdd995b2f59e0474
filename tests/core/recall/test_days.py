from datetime import date

import pytest

from ftest.core.recall.days import held_on
from tests.core.homes import Home
from tests.core.worlds import ONTOLOGY, says

JANUARY, MARCH, JUNE = date(2026, 1, 5), date(2026, 3, 2), date(2026, 6, 1)


def job(value, **more):
    return says("user", "employer", value, **more)


def quits(value):
    return job(value, retracted=True)


def born(value):
    return says("user", "birthday", value)


@pytest.mark.parametrize(
    ("turns", "held"),
    [
        pytest.param([(MARCH, job("Acme"))], {"2020-01-01": "Acme", "2030-01-01": "Acme"}, id="no dates"),
        pytest.param(
            [(JANUARY, job("Acme", valid_from="2026-02-01", valid_until="April 2026"))],
            {"2026-01-31": "", "2026-02-01": "Acme", "2026-04-30": "Acme", "2026-05-01": ""},
            id="its own days",
        ),
        pytest.param(
            [(JANUARY, job("Acme")), (MARCH, quits("Acme"), job("Initech"), job("Hooli"))],
            {"2026-01-04": "", "2026-01-05": "Acme", "2026-03-01": "Acme", "2026-03-02": "Initech Hooli"},
            id="a change",
        ),
        pytest.param(
            [(JANUARY, job("Acme", valid_from="2020")), (MARCH, quits("Acme"))],
            {"2019-12-31": "", "2020-01-01": "Acme", "2026-03-01": "Acme", "2026-03-02": ""},
            id="withdrawn",
        ),
        pytest.param(
            [(JANUARY, job("Acme")), (JUNE, quits("Acme"), job("Initech", valid_from="2026-05-01"))],
            {"2026-04-30": "Acme", "2026-05-01": "Initech"},
            id="a change that is told late",
        ),
        pytest.param(
            [(JANUARY, job("Acme")), (JUNE, quits("Acme"), job("Initech", valid_from="2026-07-01"))],
            {"2026-05-31": "Acme", "2026-06-15": "", "2026-07-01": "Initech"},
            id="between two",
        ),
        pytest.param(
            [(MARCH, job("Acme")), (MARCH, quits("Acme"), job("Initech"))],
            {"2026-01-01": "Initech", "2026-03-02": "Initech"},
            id="a slip",
        ),
        pytest.param(
            [
                (JANUARY, job("Acme")),
                (MARCH, quits("Acme"), job("Hooli")),
                (MARCH, quits("Hooli"), job("Initech")),
            ],
            {"2026-03-01": "Acme", "2026-03-02": "Initech"},
            id="a slip in a change",
        ),
        pytest.param(
            [(JANUARY, born("May 6")), (JUNE, born("May 16"))],
            {"2020-01-01": "05-16", "2026-03-01": "05-16"},
            id="a corrected birthday",
        ),
        pytest.param(
            [(JANUARY, job("Acme", valid_from="2026-04-03")), (MARCH, job("Acme", valid_from="2026-04-13"))],
            {"2026-04-05": "", "2026-04-13": "Acme"},
            id="a moved start",
        ),
        pytest.param(
            [
                (JANUARY, job("Acme", valid_from="2025", valid_until="2026-04-03")),
                (MARCH, job("Acme", valid_until="2026-04-13")),
            ],
            {"2025-06-01": "Acme", "2026-03-02": "Acme", "2026-04-13": "Acme", "2026-04-14": ""},
            id="a moved end",
        ),
    ],
)  # fmt: skip
def test_what_held_on_a_day(turns, held):
    home = Home()
    for today, *statements in turns:
        home.later(today).say("News.", *statements)
    memory = home.store.memory()

    def values_on(day):
        return " ".join(fact.canonical.value for fact in held_on(memory, ONTOLOGY, date.fromisoformat(day)))

    assert {day: values_on(day) for day in held} == held

"""Values as people and capable models say them. All of the answers here are model-labelled."""

import json
from datetime import date
from pathlib import Path

import pytest

from ftest.core.records.ontology import Predicate
from ftest.core.values import DAY, RULE, Values

PAIRS = [
    json.loads(line) for line in Path(__file__).with_name("spoken.jsonl").read_text("utf-8").splitlines()
]
TEXT = Predicate("allergic_to", synonyms={"peanuts": ("groundnut",)})
QUANTITY = Predicate("dose", "quantity")
DATETIME = Predicate("appointment", "datetime")
MARCH_10 = Values(today=date(2026, 3, 10))  # a Tuesday


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair['a']} | {pair['b']}")
def test_spoken_pairs(pair):
    values = Values(today=pair.get("reference_date") and date.fromisoformat(pair["reference_date"]))
    assert values.satisfies(Predicate("value", pair["kind"]), pair["a"], pair["b"]) is pair["same"]


@pytest.mark.parametrize(
    ("extracted", "gold", "same"),
    [
        ("An engineer", "the engineer", True),
        ("the groundnut", "peanuts", True),
        ("groundnut (peanuts)", "peanuts", True),
        ("National Health Service (N.H.S.)", "National Health Service", True),
        ("DWP (Department for Work and Pensions)", "DWP", True),
        ("groundnut (epa)", "peanuts", False),
        ("penicillin (negative)", "penicillin", False),
        ("penicillin (tolerates it)", "penicillin", False),
        ("penicillin (my son)", "penicillin", False),
        ("peanuts (shellfish)", "peanuts", False),
        ("nurse (aspiring)", "nurse", False),
        ("paracetamol", "Paracetamol (Tylenol)", True),
        ("football [aka soccer]", "football", True),
        ("flax (linseed)", "flax", True),
        ("Paris (Texas)", "Paris (France)", False),
        ("milk (goat)", "goat", False),
        ("milk (except goat)", "milk", False),
        ("nurse (retired)", "nurse", False),
        ("eggs (raw)", "eggs", False),
        ("cats (maybe)", "cats", False),
        ("Acme (2019)", "Acme", False),
        ("A positive", "positive", False),
        ("A levels", "levels", False),
        ("theatre", "atre", False),
    ],
)
def test_articles_and_glosses(extracted, gold, same):
    assert Values().satisfies(TEXT, extracted, gold) is same
    assert not Values(exact=True).satisfies(TEXT, extracted, gold)


def test_a_name_has_no_article():
    assert not Values().satisfies(Predicate("name"), "An Nguyen", "Nguyen")


def test_exact_drops_synonyms_from_the_comparison_alone():
    choice, exact = (
        Predicate("kind", "choice", choices=("Meals",), synonyms={"Meals": ("Dining",)}),
        Values(exact=True),
    )
    assert not exact.satisfies(choice, "dining", "Meals")
    assert exact.satisfies(choice, "MEALS", "Meals")
    assert exact.read(choice, "dining") == "Meals"
    assert exact.satisfies(DAY, "5 Nov 2009", "2009-11-05")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Monday", "WEEKLY;BYDAY=MO"),
        ("saturday morning", "WEEKLY;BYDAY=SA"),
        ("on a Friday night", "WEEKLY;BYDAY=FR"),
        ("Tuesday's", "WEEKLY;BYDAY=TU"),
        ("only on Sundays", "WEEKLY;BYDAY=SU"),
        ("Tuesday and Thursday evenings", "WEEKLY;BYDAY=TU,TH"),
        ("Monday nights and Saturday mornings", "WEEKLY;BYDAY=MO,SA"),
        ("Mon-Wed-Fri", "WEEKLY;BYDAY=MO,WE,FR"),
        ("MWF", "WEEKLY;BYDAY=MO,WE,FR"),
        ("tues n thurs", "WEEKLY;BYDAY=TU,TH"),
        ("Tues 'n' Thurs nights", "WEEKLY;BYDAY=TU,TH"),
        ("tue+thu", "WEEKLY;BYDAY=TU,TH"),
        ("tues thurs", "WEEKLY;BYDAY=TU,TH"),
        ("monday wednesday and friday", "WEEKLY;BYDAY=MO,WE,FR"),
        ("weeknights", "WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("weekday mornings", "WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("at the weekend", "WEEKLY;BYDAY=SA,SU"),
        ("Thursdays after school", "WEEKLY;BYDAY=TH"),
        ("Thursdays (evenings)", "WEEKLY;BYDAY=TH"),
        ("Thursday evenings at 7", "WEEKLY;BYDAY=TH;BYHOUR=19;BYMINUTE=0"),
        ("Thursdays 7pm", "WEEKLY;BYDAY=TH;BYHOUR=19;BYMINUTE=0"),
        ("at 7 in the evening on Thursdays", "WEEKLY;BYDAY=TH;BYHOUR=19;BYMINUTE=0"),
        ("every other Sunday morning", "WEEKLY;INTERVAL=2;BYDAY=SU"),
        ("Sunday mornings until Easter", "WEEKLY;UNTIL=20260405;BYDAY=SU"),
        ("twice a week on Tuesday and Thursday", "WEEKLY;BYDAY=TU,TH"),
        ("once a week on a Monday", "WEEKLY;BYDAY=MO"),
        ("every day except Sunday", "WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA"),
        ("weekdays but not Wednesdays", "WEEKLY;BYDAY=MO,TU,TH,FR"),
        ("Sunday after church", "WEEKLY;BYDAY=SU"),
        ("all day Saturday", "WEEKLY;BYDAY=SA"),
        ("early Saturday mornings", "WEEKLY;BYDAY=SA"),
        ("once a fortnight", "WEEKLY;INTERVAL=2"),
        ("seven days a week", "DAILY"),
        ("nightly", "DAILY"),
        ("at bedtime", "DAILY"),
        ("once daily", "DAILY"),
        ("every single day", "DAILY"),
        ("every other night", "DAILY;INTERVAL=2"),
        ("twice a day at 8am and 8pm", "DAILY;BYHOUR=8,20;BYMINUTE=0"),
        ("1st and 3rd Sundays", "MONTHLY;BYDAY=1SU,3SU"),
        ("every first Monday", "MONTHLY;BYDAY=1MO"),
        ("first Friday evening of the month", "MONTHLY;BYDAY=1FR"),
    ],
)
def test_recurrences_as_people_say_them(text, rule):
    assert MARCH_10.read(RULE, text) == f"FREQ={rule}"
    assert MARCH_10.satisfies(RULE, text, f"FREQ={rule}")


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Mondays at 4pm and Wednesdays at 5pm", "WEEKLY;BYDAY=MO,WE"),
        ("M-F 9-5", "WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("Thursdays at 7", "WEEKLY;BYDAY=TH"),
        ("Thursdays at half six", "WEEKLY;BYDAY=TH"),
        ("Thursdays from 4 to 6pm", "WEEKLY;BYDAY=TH"),
        ("Tuesdays at 4pm and Thursdays", "WEEKLY;BYDAY=TU,TH"),
        ("daily at 8am and 8:30pm", "DAILY;X-TIMES=2"),
    ],
)
def test_times_that_no_rrule_can_state_stay_as_written(text, days):
    assert MARCH_10.canonical(RULE, text) == text
    assert MARCH_10.satisfies(RULE, text, f"FREQ={days}")


@pytest.mark.parametrize(
    ("extracted", "gold", "same"),
    [
        ("Sunday evenings", "Sunday mornings", False),
        ("Sundays", "Sunday mornings", True),
        ("Sundays at 9am", "Sunday mornings", True),
        ("Sundays at 9pm", "Sunday mornings", False),
        ("Sunday nights", "Sunday evenings", True),
        ("Sundays", "Sundays at 9am", False),
        ("Sunday mornings", "Sundays at 9am", False),
        ("Sundays at 9", "Sundays at 9am", False),
        ("Sundays at 9am", "FREQ=WEEKLY;BYDAY=SU;BYHOUR=9", True),
        ("Sundays at 9:30am", "FREQ=WEEKLY;BYDAY=SU;BYHOUR=9", False),
        ("Monday nights and Friday mornings", "Friday nights and Monday mornings", False),
        ("2x/day", "two times daily", True),
        ("3 days a week", "three times per week", True),
        ("twice a week", "weekly", False),
        ("twice a week", "twice a month", False),
        ("three times a day", "twice a day", False),
        ("morning and night", "twice daily", True),
        ("morning and night", "daily", False),
        ("twice a day with food", "twice daily", True),
        ("FREQ=DAILY;BYHOUR=8,20", "twice daily", True),
        ("FREQ=DAILY;BYHOUR=8,20", "FREQ=DAILY", False),
        ("twice daily", "FREQ=DAILY;BYHOUR=8,20", False),
        ("FREQ=HOURLY;BYHOUR=9", "FREQ=HOURLY", False),
        ("next Monday", "Mondays", False),
        ("last Friday", "the last Friday of every month", False),
        ("some Sunday mornings", "Sundays", False),
        ("after school", "daily", False),
        ("Sundays after Easter", "Sundays", False),
        ("Saturdays 10-12", "Saturdays from 10 till 12", True),
        ("twice a week on Monday", "Mondays", False),
    ],
)
def test_times_of_day_and_how_often(extracted, gold, same):
    assert MARCH_10.satisfies(RULE, extracted, gold) is same


@pytest.mark.parametrize(
    ("turn", "text", "day"),
    [
        ("I've been off sick since March 3rd", "March 3rd", "2026-03-03"),
        ("She left on the 3rd of March.", "03-03", "2026-03-03"),
        ("He started at Smith and Sons on Feb. 2", "February 2", "2026-02-02"),
        ("On March 3, I joined Acme", "March 3", "2026-03-03"),
        ("I left Acme, on March 3", "March 3", "2026-03-03"),
        ("we moved here on November 20th", "November 20th", "2025-11-20"),
        ("she's been with us since Christmas", "Christmas", "2025-12-25"),
        ("he's had it since Friday", "Friday", "2026-03-06"),
        ("it started on the 28th", "the 28th", "2026-02-28"),
        ("I worked there until February 27", "February 27", "2026-02-27"),
        ("I was there from Jan 5 to Feb 20", "Feb 20", "2026-02-20"),
        ("I left Acme on March 3 and start at Initech on April 1", "March 3", "2026-03-03"),
        ("I left Acme on March 3 and start at Initech on April 1", "April 1", "2026-04-01"),
        ("I left Acme and fly to Rome on March 20", "March 20", "2026-03-20"),
        ("I left Acme, new job December 1", "December 1", "2026-12-01"),
        ("off since March 3 until June 5", "June 5", "2026-06-05"),
        ("She started swimming on Jan 5 and it runs until February 1", "February 1", "2027-02-01"),
        ("I got a contract until February 1", "February 1", "2027-02-01"),
        ("She starts March 3rd", "March 3rd", "2027-03-03"),
        ("He leaves on March 3. I left ages ago", "March 3", "2027-03-03"),
        ("I was told she starts on April 1", "April 1", "2026-04-01"),
        ("they moved the class to April 1", "April 1", "2026-04-01"),
        ("we're getting married on June 5", "June 5", "2026-06-05"),
        ("I'll have left on June 5", "June 5", "2026-06-05"),
        ("I've got the dentist on Friday", "Friday", "2026-03-13"),
        ("since you ask, April 1", "April 1", "2026-04-01"),
        ("since you ask it's April 1", "April 1", "2026-04-01"),
        ("I started at Acme, my dream job, on March 3rd", "March 3rd", "2026-03-03"),
        ("I started at Acme, which is downtown, on March 3rd", "March 3rd", "2026-03-03"),
        ("I started at Acme (it's next to the park) on June 3", "June 3", "2025-06-03"),
        ("I left Acme, I fly to Rome, on June 3", "June 3", "2026-06-03"),
        ("I started going to Acme on March 3rd", "March 3rd", "2026-03-03"),
        ("I went back to Acme on March 3rd", "March 3rd", "2026-03-03"),
        ("I was due back on April 6", "April 6", "2026-04-06"),
        ("I've been at Acme since the start of term on March 3rd", "March 3rd", "2026-03-03"),
        ("I've been at Acme since the merger on June 3", "June 3", "2025-06-03"),
        ("I'm at Acme now, since early on March 3rd", "March 3rd", "2026-03-03"),
        ("since the party falls on April 6", "April 6", "2026-04-06"),
        ("I transferred to Acme on March 3rd", "March 3rd", "2026-03-03"),
        ("I enrolled her in the class on April 6", "April 6", "2026-04-06"),
        ("I invited her on Monday", "Monday", "2026-03-16"),
        ("I got a job at Acme from April 6", "April 6", "2026-04-06"),
        ("I got a job at Acme from October 1", "October 1", "2026-10-01"),
        ("I've been offered a job from April 6", "April 6", "2026-04-06"),
        ("I've been offered a job from Monday", "Monday", "2026-03-16"),
        ("I resigned effective April 6", "April 6", "2026-04-06"),
        ("I resigned effective March 3", "March 3", "2026-03-03"),
        ("I was told my job kicks off on April 6", "April 6", "2026-04-06"),
        ("I worked there from April 6", "April 6", "2025-04-06"),
        ("I was ill from April 6 to May 2", "April 6", "2025-04-06"),
        ("I had a cough from Friday", "Friday", "2026-03-06"),
        ("I've been working there from April 6", "April 6", "2025-04-06"),
        ("I started last year", "April 1", "2026-04-01"),
        ("I left on March 3 2024", "March 3 2024", "2024-03-03"),
    ],
)
def test_a_day_with_no_year_is_past_where_its_clause_says_so(turn, text, day):
    assert MARCH_10.told_in(turn).read(DAY, text) == day


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("16MG", "16 mg"),
        ("half a gram", "0.5 g"),
        ("two and a half milligrams", "2.5 mg"),
        ("an hour and a half", "1.5 h"),
        ("1,000 IU", "1000 iu"),
        ("1/3 cup", "1/3 cup"),
        ("a quarter of a teaspoon", "0.25 tsp"),
        ("1½ tablets", "1.5 tablets"),
        ("1 and a half cups", "1.5 cups"),
        ("11 stone 4", "158 lb"),
        ("7 lb 4 oz", "116 oz"),
        ("5'10\"", "70 in"),
        ("-5°C", "-5 °C"),
        ("10 mg per kg", "10 mg/kg"),
        ("5", None),
        ("about 5 mg", None),
        ("5-10 mg", None),
        ("5 mg twice daily", None),
        ("5 mg 10 mg", None),
        ("2 or 3 puffs", None),
        ("a few", None),
        ("mg", None),
    ],
)
def test_quantity_spellings(text, canonical):
    assert Values().read(QUANTITY, text) == canonical


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("0.1 g", "100mg", True),
        ("50 µg", "0.05 mg", True),
        ("1 tsp", "5 mL", True),
        ("3 teaspoons", "1 tbsp", True),
        ("2 cups", "a pint", True),
        ("1 lb", "453.59237 g", True),
        ("101.3 F", "38.5 °C", True),
        ("18 months", "1.5 years", True),
        ("1 hour 30 minutes", "90 mins", True),
        ("60 mph", "60 miles an hour", True),
        ("two puffs", "2 puff", True),
        ("a tablet", "1 tab", True),
        ("half a tablet", "0.5 tablets", True),
        ("2 gummies", "2 gummy", True),
        ("1 lb", "454 g", False),
        ("1 oz", "1 fl oz", False),
        ("4 weeks", "1 month", False),
        ("2 puffs", "2 tablets", False),
        ("2 puffs", "2", False),
        ("10 mg/kg", "10 mg", False),
        ("5 ms", "5 m", False),
    ],
)
def test_quantities_convert_exactly(one, other, same):
    assert Values().satisfies(QUANTITY, one, other) is same
    assert Values().satisfies(QUANTITY, other, one) is same


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("next monday the 16th", "2026-03-16"),
        ("next Friday the 13th", "2026-03-13"),
        ("next Friday, March 20", "2026-03-20"),
        ("this Saturday (3/14)", "2026-03-14"),
        ("last Friday the 6th", "2026-03-06"),
        ("tomorrow the 11th", "2026-03-11"),
        ("yesterday, March 9", "2026-03-09"),
        ("next Monday the 17th", None),
        ("next Monday, June 1", None),
        ("tomorrow the 12th", None),
    ],
)
def test_a_day_said_twice_is_read_if_both_halves_agree(text, day):
    assert MARCH_10.read(DAY, text) == day


def test_a_pint_depends_on_the_region():
    assert Values("GB").satisfies(QUANTITY, "1 pint", "20 fl oz")
    assert Values("US").satisfies(QUANTITY, "1 pint", "16 fl oz")


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("2027-01-12 15:00:00", "2027-01-12T15:00"),
        ("2027-01-12T00:00", "2027-01-12T00:00"),
        ("3pm on 12 January 2027", "2027-01-12T15:00"),
        ("Tuesday, January 12th, 2027, 3:00 p.m.", "2027-01-12T15:00"),
        ("March 12 4 pm", "2026-03-12T16:00"),
        ("tomorrow morning at 9", "2026-03-11T09:00"),
        ("Friday at noon", "2026-03-13T12:00"),
        ("tonight at 8", "2026-03-10T20:00"),
        ("12 January 2027", "2027-01-12"),
        ("tomorrow at 3", None),
        ("Friday at midnight", None),
        ("tomorrow at 3pm EST", None),
        ("before 3pm tomorrow", None),
        ("3pm", None),
    ],
)
def test_datetime_spellings(text, canonical):
    assert MARCH_10.read(DATETIME, text) == canonical


def test_a_datetime_needs_only_what_gold_states():
    assert MARCH_10.satisfies(DATETIME, "tomorrow at 3pm", "2026-03-11")
    assert MARCH_10.satisfies(DATETIME, "tomorrow at 3", "March 11 at 3 o'clock")
    assert not MARCH_10.satisfies(DATETIME, "tomorrow at 3", "2026-03-11T15:00")
    assert MARCH_10.told_in("it was on March 3 at 2pm").read(DATETIME, "March 3 at 2pm") == "2026-03-03T14:00"


def test_a_month_and_day_follows_today_and_its_turn():
    birthday = Predicate("birthday", "month_day")
    assert MARCH_10.read(birthday, "tomorrow") == "03-11"
    assert MARCH_10.told_in("her birthday was Saturday").read(birthday, "Saturday") == "03-07"
    assert Values().read(birthday, "tomorrow") is None

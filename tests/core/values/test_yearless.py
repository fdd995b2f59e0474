import calendar
import random
from datetime import date, timedelta

import pytest

from ftest.core.values import Period, Values, days_meant
from tests.core.homes import Home
from tests.core.worlds import says


@pytest.mark.parametrize(
    ("today", "turn", "written", "meant"),
    [
        ("03-10", "She swims from September to June.", "September|June", "2025-09-01|2026-06-30"),
        ("03-10", "She will swim from September to June.", "September|June", "2026-09-01|2027-06-30"),
        ("06-20", "She swims from September to June.", "September|June", "2026-09-01|2027-06-30"),
        ("07-20", "She swims from September to June.", "September|June", "2026-09-01|2027-06-30"),
        ("03-10", "The season runs January to May.", "January|May", "2026-01-01|2026-05-31"),
        ("03-10", "She swam from September to January.", "September|January", "2025-09-01|2026-01-31"),
        ("03-10", "It runs September 7 to June 14.", "September 7|June 14", "2025-09-07|2026-06-14"),
        ("03-10", "From September 7, 2026 to June 14.", "September 7, 2026|June 14", "2026-09-07|2027-06-14"),
        (
            "03-10",
            "She is here from January 5 until tomorrow.",
            "January 5|tomorrow",
            "2026-01-05|2026-03-11",
        ),
        ("03-09", "He is away from Friday to Tuesday.", "Friday|Tuesday", "2026-03-13|2026-03-17"),
        ("03-10", "We are in Leeds in June.", "June|June", "2026-06-01|2026-06-30"),
        ("03-10", "She swims as of February.", "February|", "2026-02-01|"),
        ("03-10", "She starts in February.", "February|", "2027-02-01|"),
        ("03-10", "She started in June and swims until June.", "June|June", "|"),
        ("03-10", "She swims until June next year.", "|June", "|"),
        ("03-10", "She started in June and swims until June.", "|June", "|"),
        ("10-20", "In September, she starts at Oakfield.", "September|", "2027-09-01|"),
        ("03-10", "From January she will be at Oakfield.", "January|", "2027-01-01|"),
        ("04-10", "From September to June she will swim.", "September|June", "2026-09-01|2027-06-30"),
        ("10-10", "It runs September to June next season.", "September|June", "2027-09-01|2028-06-30"),
        (
            "11-20",
            "It runs September 7 to June 14 next year.",
            "September 7|June 14",
            "2026-09-07|2027-06-14",
        ),
        ("03-10", "She's worked at Acme from September 8.", "September 8|", "2025-09-08|"),
        ("10-20", "She starts at 6th form college in September.", "September|", "2027-09-01|"),
        ("10-20", "She won't be there until September.", "September|", "2027-09-01|"),
        ("10-20", "She is five in September, so she'll start in September.", "September|", "2027-09-01|"),
        ("10-20", "She will swim from September to June.", "September|June", "2027-09-01|2028-06-30"),
        ("03-10", "She swims until May. She may carry on.", "|May", "|2026-05-31"),
        ("03-10", "She starts in September. I can't wait for September!", "September|", "2026-09-01|"),
        ("03-10", "Matches are played on Saturdays until May 30.", "|May 30", "|2026-05-30"),
        ("03-10", "She is still taught by Mrs Lee until June.", "|June", "|2026-06-30"),
        ("03-10", "She was taught by Mrs Lee and played until June.", "|June", "|2025-06-30"),
        ("03-10", "It is taught from April 14 to June 16.", "April 14|June 16", "2026-04-14|2026-06-16"),
        (
            "09-09",
            "She swims starting September 8 until June 14.",
            "September 8|June 14",
            "2026-09-08|2027-06-14",
        ),
        (
            "03-10",
            "She swims starting September 8 until June 14.",
            "September 8|June 14",
            "2026-09-08|2027-06-14",
        ),
        ("10-10", "Next year she swims from September to June.", "September|June", "2027-09-01|2028-06-30"),
        (
            "03-10",
            "From March 3 to March 31, so I'll leave early.",
            "March 3|March 31",
            "2026-03-03|2026-03-31",
        ),
    ],
)
def test_the_ends_of_a_period_are_placed_together(today, turn, written, meant):
    values = Values(today=date.fromisoformat(f"2026-{today}")).told_in(turn)
    days = days_meant(Period(*(end or None for end in written.split("|"))), values)
    assert "|".join(day or "" for day in days) == meant


@pytest.mark.parametrize("today", [date(2025, 10, 10), date(2026, 1, 20)])
@pytest.mark.parametrize(
    "turn",
    [
        "She swims from September to June. It starts at 4pm.",
        "It starts at 4pm, and runs from September to June.",
        "She swims next to school from September to June.",
        "She's getting good at swimming, which runs from September to June.",
        "She swims from September to June. Next year she moves up.",
        "She swims from September to June, so I'll be driving.",
    ],
)
def test_a_word_about_something_else_does_not_put_a_season_off(today, turn):
    days = days_meant(Period("September", "June"), Values(today=today).told_in(turn))
    assert days == Period("2025-09-01", "2026-06-30")


def test_a_season_is_stored_with_its_ends_in_order():
    season = says("user", "has_activity", "swimming", valid_from="September 7", valid_until="June 14")
    home = Home().say("I swim from September 7 to June 14.", season)
    stored = home.store.memory().facts[0].canonical
    assert (stored.valid_from, stored.valid_until) == ("2025-09-07", "2026-06-14")
    assert home.facts() == ["me has_activity swimming"]


@pytest.mark.parametrize("verb", ["swims", "will swim", "swam", "started swimming"])
def test_a_season_never_ends_before_it_begins(verb):
    chance = random.Random(0)
    for _ in range(150):
        today, day = date(2026, 1, 1) + timedelta(chance.randrange(365)), chance.choice(("", " 7"))
        first, last = (month + day for month in chance.sample(calendar.month_name[1:], 2))
        values = Values(today=today).told_in(f"She {verb} from {first} to {last}.")
        begins, ends = map(date.fromisoformat, days_meant(Period(first, last), values))
        assert 0 < (ends - begins).days <= 366, (today, first, last)

import random
from datetime import date, datetime, time, timedelta

import pytest
from dateutil.rrule import rrulestr

from ftest.core.recall.agenda import agenda, unscheduled
from tests.core.homes import Home
from tests.core.worlds import ONTOLOGY, says, who

MONDAY = date(2026, 1, 5)
MIA, LEO = who("e1", "my daughter", "Mia"), who("e3", "my son", "Leo")
SWIMMING = who("e2", "swimming", type="Activity")


def swims(recurrence=None, person="e1", **more):
    return says(person, "has_activity", "e2", recurrence=recurrence, **more)


def starts(value, **more):
    return says("e2", "starts_at", value, **more)


def home_with(*items):
    return Home().say("My daughter Mia and my son Leo go swimming.", MIA, LEO, SWIMMING, *items)


def listed(home, first="2026-01-05", last="2026-01-11"):
    return agenda(home.store.memory(), ONTOLOGY, date.fromisoformat(first), date.fromisoformat(last))


def times(home, *span):
    return "; ".join(
        " ".join(filter(None, [f"{one.day:%a}", one.time, one.ends_at, one.pickup_by, one.uncertain and "?"]))
        for one in listed(home, *span)
    )


@pytest.mark.parametrize(
    ("recurrence", "week"),
    [
        ("Tuesdays", "Tue"),
        ("Tuesdays at 4:30", "Tue 4:30"),
        ("Tuesdays at 4:30pm", "Tue 16:30"),
        ("Tuesdays at 8am and 8:30pm", "Tue 08:00; Tue 20:30"),
        ("Tuesdays at 4:30 and 9am", "Tue 09:00; Tue 4:30"),
        ("Tuesdays 4-6pm", "Tue 16:00 18:00"),
        ("Tuesdays 11-1pm", "Tue 11:00 13:00"),
        ("Tuesdays 10:30-11:30pm", "Tue 22:30 23:30"),
        ("Tuesdays 9:30am-11", "Tue 09:30 11:00"),
        ("Tuesdays from 4:30 to 5:15", "Tue 4:30 5:15"),
        ("Tuesdays at 4pm and Thursdays at 5pm", "Tue 16:00; Thu 17:00"),
        ("4pm on Tuesdays and 5pm on Thursdays", "Tue 16:00; Thu 17:00"),
        ("Mon and Tue 4-5pm, Fri 9am", "Mon 16:00 17:00; Tue 16:00 17:00; Fri 09:00"),
        ("Tuesdays at 4pm and Thursdays", "Tue 16:00; Thu"),
        ("Tuesday mornings at 9 and Thursday evenings", "Tue 09:00; Thu evening"),
        ("daily at 9am until January 6", "Mon 09:00; Tue 09:00"),
        ("FREQ=DAILY;BYHOUR=9;UNTIL=20260106T235959Z", "Mon 09:00; Tue 09:00"),
        ("FREQ=DAILY;BYHOUR=9,21;UNTIL=20260106T090000", "Mon 09:00; Mon 21:00; Tue 09:00"),
        ("twice daily", "Mon; Tue; Wed; Thu; Fri; Sat; Sun"),
    ],
)
def test_times_in_the_rule(recurrence, week):
    assert times(home_with(swims(recurrence))) == week


@pytest.mark.parametrize(
    ("items", "week"),
    [
        (
            [swims("Tuesdays"), starts("4pm"), says("e2", "ends_at", "5pm"), says("e2", "pickup_by", "5:15")],
            "Tue 16:00 17:00 5:15",
        ),
        (
            [
                swims("Tue and Thu"),
                starts("4pm", recurrence="Tuesdays"),
                starts("5pm", recurrence="Thursdays"),
            ],
            "Tue 16:00; Thu 17:00",
        ),
        (
            [swims("Tue and Thu"), starts("4pm"), starts("5pm", recurrence="Thursdays")],
            "Tue 16:00; Thu 17:00",
        ),
        ([swims("Tuesdays"), starts("4pm"), starts("5pm"), says("e2", "ends_at", "6pm")], "Tue"),
        ([swims("Tuesdays at 4:30"), starts("4:30pm")], "Tue 16:30"),
        ([swims("Tuesday mornings"), starts("9am")], "Tue 09:00"),
        ([swims("Tuesdays at 2pm"), starts("4pm"), says("e2", "ends_at", "5pm")], "Tue 14:00 ?"),
        ([swims(), starts("4pm", recurrence="Fridays")], "Fri 16:00"),
        (
            [starts("4pm", recurrence="Fridays"), says("e2", "ends_at", "5pm", recurrence="Fridays")],
            "Fri 16:00 17:00",
        ),
        ([says("e1", "has_activity", "Swimming", recurrence="Fridays"), starts("4pm")], "Fri 16:00"),
        ([swims("Fridays at 4:30"), swims("Fridays at noon", "e3")], "Fri 12:00; Fri 4:30"),
    ],
)
def test_times_of_the_activity(items, week):
    assert times(home_with(*items)) == week


@pytest.mark.parametrize(("start", "week"), [("6pm", "Tue 18:00"), ("4:15pm", "Tue 16:15 17:00 17:10")])
def test_a_class_that_has_moved_does_not_end_before_it_starts(start, week):
    ends = says("e2", "ends_at", "5pm"), says("e2", "pickup_by", "5:10pm")
    home = home_with(swims("Tuesdays"), starts("4pm"), *ends)
    home.later().say("Swimming has moved.", starts("4pm", retracted=True), starts(start))
    assert times(home, "2027-01-04", "2027-01-10") == week


def test_what_runs_over_midnight_keeps_its_end():
    assert (
        times(home_with(swims("Tuesdays"), starts("10pm"), says("e2", "ends_at", "1am"))) == "Tue 22:00 01:00"
    )


def test_each_week_has_the_days_and_times_that_held_then():
    home = home_with(swims("Tuesdays"), starts("4pm"))
    gone = swims("Tuesdays", retracted=True), starts("4pm", retracted=True)
    home.later(date(2026, 1, 19)).say("It has moved.", *gone, swims("Thursdays"), starts("5pm"))
    home.later(date(2026, 1, 26)).say("It ends soon.", swims(valid_until="January 29"))
    assert times(home, "2026-01-05", "2026-03-01") == "Tue 16:00; Tue 16:00; Thu 17:00; Thu 17:00"


@pytest.mark.parametrize(
    ("recurrence", "stored", "week"),
    [
        ("Tuesdays and Thursdays at 4:30", "Thursdays at 4:30", "Thu 4:30"),
        ("Tue, Thu and Fri 4-6pm", "Thursdays and Fridays at 4 to 6pm", "Thu 16:00 18:00; Fri 16:00 18:00"),
        ("Tuesdays at 4pm and Thursdays at 5pm", "FREQ=WEEKLY;BYDAY=TH;BYHOUR=17;BYMINUTE=0", "Thu 17:00"),
    ],
)
def test_the_days_that_are_left_keep_their_times(recurrence, stored, week):
    home = home_with(swims(recurrence)).say("Not Tuesdays.", swims("Tuesdays", retracted=True))
    assert home.store.memory().facts[-1].canonical.recurrence == stored
    assert times(home) == week


def test_a_class_begins_when_it_is_told_of_unless_it_has_a_first_day():
    home = home_with(swims("Tuesdays"), swims("Fridays", "e3", valid_from="2025-09-01"))
    assert times(home, "2025-12-29", "2026-01-06") == "Fri; Tue"


def test_a_class_that_all_have_left_is_gone():
    home = home_with(swims("Tuesdays"), starts("4pm", recurrence="Tuesdays"))
    home.later().say("She quit.", swims(retracted=True))
    assert not listed(home, "2026-03-01", "2026-03-31")


@pytest.mark.parametrize(
    ("recurrence", "valid_from", "days", "uncertain"),
    [
        ("every other Tuesday", "January 13", "01-13 01-27 02-10", False),
        ("every other Tuesday", None, "01-06 01-20 02-03", True),
        ("every other Tuesday", "January 7", "01-13 01-27 02-10", True),
        ("every other Tuesday", "February 2026", "02-03", True),
        ("fortnightly", "January 16", "01-16 01-30", False),
        ("every other Sunday to Monday", "January 18", "01-18 01-19 02-01 02-02", False),
        ("Tuesdays for 2 times", None, "01-06 01-13", True),
        ("monthly on the last day", None, "01-31", False),
    ],
)
def test_where_the_counting_starts(recurrence, valid_from, days, uncertain):
    found = listed(home_with(swims(recurrence, valid_from=valid_from)), "2026-01-05", "2026-02-10")
    assert " ".join(f"{one.day:%m-%d}" for one in found) == days
    assert {one.uncertain for one in found} == {uncertain}


def test_birthdays():
    home = home_with(says("e1", "birthday", "29 February 2020"), says("e3", "birthday", "March 1"))
    found = [(str(one.day), one.what, one.age) for one in listed(home, "2027-02-28", "2028-02-29")]
    assert found == [
        ("2027-02-28", "birthday", 7),
        ("2027-03-01", "birthday", None),
        ("2028-02-29", "birthday", 8),
    ]
    assert not listed(home, "2019-02-01", "2019-02-28")


def test_the_dead_leave_the_agenda():
    home = home_with(
        swims("Fridays"),
        swims("Fridays", "e3"),
        says("e1", "birthday", "January 6"),
        says("e1", "died", "true"),
    )
    assert [home.store.roster.label(one.person) for one in listed(home)] == ["Leo"]


EVERY_MINUTE = f"FREQ=DAILY;BYHOUR=1,2,3;BYMINUTE={','.join(map(str, range(60)))}"


@pytest.mark.parametrize(
    "statement",
    [
        *map(
            swims, ["most Mondays", "twice a week", "weekly", "every 6 hours", "FREQ=SECONDLY", EVERY_MINUTE]
        ),
        swims("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"),
        says("e1", "birthday", "in March"),
        says("e1", "birthday", "02-30"),
    ],
)
def test_what_has_no_days_is_listed_apart(statement):
    home = home_with(statement, swims("Fridays", "e3"))
    [fact] = unscheduled(home.store.memory(), ONTOLOGY, MONDAY, MONDAY)
    assert (fact.statement.value, fact.statement.recurrence) == (statement.value, statement.recurrence)
    assert times(home) == "Fri"


def test_the_ends_of_time():
    home = home_with(
        swims("FREQ=MONTHLY;BYDAY=MO,FR;BYSETPOS=1,-1"), swims("FREQ=DAILY;INTERVAL=999999999", "e3")
    )
    assert len(listed(home, "9999-12-01", "9999-12-31")) == 2
    assert not listed(home, "0001-01-01", "0001-01-31")
    with pytest.raises(ValueError, match="at most 200 years"):
        listed(home, "0001-01-01", "9999-12-31")
    with pytest.raises(ValueError, match="before its first"):
        listed(home, "2026-02-01", "2026-01-01")


def random_rule(rng):
    def some(name, choices):
        return f"{name}={','.join(map(str, rng.sample(choices, rng.randint(1, 3))))}"

    weekdays = some("BYDAY", ["MO", "TU", "WE", "TH", "FR", "SA", "SU"])
    numbered = some("BYDAY", ["1MO", "2TU", "-1FR", "5SA", "-2SU"])
    month_days, months = some("BYMONTHDAY", [1, 15, 28, -1, -3]), some("BYMONTH", range(1, 13))
    frequency, *days = rng.choice([
        ["DAILY"], ["DAILY", weekdays], ["WEEKLY"], ["WEEKLY", weekdays], ["WEEKLY", weekdays, "WKST=SU"],
        ["MONTHLY"], ["MONTHLY", month_days], ["MONTHLY", "BYMONTHDAY=31"], ["MONTHLY", numbered],
        ["MONTHLY", weekdays, some("BYSETPOS", [1, 2, -1])], ["YEARLY"], ["YEARLY", months],
        ["YEARLY", months, month_days], ["YEARLY", months, numbered], ["YEARLY", numbered],
        ["YEARLY", some("BYYEARDAY", [1, 60, 366, -1])],
    ])  # fmt: skip
    clock = (
        [] if "BYSETPOS" in "".join(days) else rng.choice([[], [some("BYHOUR", range(24)), "BYMINUTE=30"]])
    )
    end = rng.choice([[], [f"COUNT={rng.randint(1, 30)}"], [f"UNTIL=20280{rng.randint(1, 9)}15T235959"]])
    return ";".join([f"FREQ={frequency}", *days, *clock]), end


def test_it_agrees_with_dateutil():
    rng = random.Random(22)
    for _ in range(200):
        rule, end = random_rule(rng)
        start = rrulestr(rule, dtstart=datetime(2026, 1, 1) + timedelta(rng.randrange(365)))[0].date()
        rule = ";".join([rule, *end, f"INTERVAL={rng.choice([1, 1, 2, 3])}"])
        first = start + timedelta(rng.randint(-30, 300))
        last = first + timedelta(rng.randrange(700))
        home = home_with(swims(rule, valid_from=str(start)))
        expected = rrulestr(rule, dtstart=datetime.combine(start, time.min)).between(
            datetime.combine(first, time.min), datetime.combine(last, time.max), inc=True
        )
        found = [f"{one.day} {one.time or '00:00'}" for one in listed(home, str(first), str(last))]
        assert found == [f"{moment:%Y-%m-%d %H:%M}" for moment in expected], (rule, start)

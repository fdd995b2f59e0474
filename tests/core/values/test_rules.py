import random
from datetime import date, datetime
from itertools import islice

import pytest
from dateutil.rrule import rrulestr

from ftest.core.values import RULE, Values, split_until, weekly_days

VALUES = Values(today=date(2025, 6, 11))
WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("rrule:byday=th, tu; freq=weekly; interval=1; wkst=su;", "FREQ=WEEKLY;BYDAY=TU,TH"),
        ("FREQ=WEEKLY;BYDAY=MONDAY,MON", "FREQ=WEEKLY;BYDAY=MO"),
        ("FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR", WEEKDAYS),
        ("FREQ=DAILY;INTERVAL=14", "FREQ=WEEKLY;INTERVAL=2"),
        ("FREQ=MONTHLY;BYDAY=FR;BYSETPOS=-1", "FREQ=MONTHLY;BYDAY=-1FR"),
        ("FREQ=WEEKLY;UNTIL=2026-03-31T23:59:59Z", "FREQ=WEEKLY;UNTIL=20260331"),
        ("FREQ=WEEKLY;UNTIL=20260331T090000Z", "FREQ=WEEKLY;UNTIL=20260331T090000Z"),
        ("FREQ=DAILY;BYHOUR=9;UNTIL=20260331T235959Z", "FREQ=DAILY;UNTIL=20260331T235959;BYHOUR=9"),
        ("daily at 9am until 2026-03-31", "FREQ=DAILY;UNTIL=20260331T235959;BYHOUR=9;BYMINUTE=0"),
        ("every 6 hours until 2026-03-31", "FREQ=HOURLY;INTERVAL=6;UNTIL=20260331T235959"),
        ("every other Saturday to Monday", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SA,SU;WKST=SA"),
        ("every Monday", "FREQ=WEEKLY;BYDAY=MO"),
        ("on Mondays", "FREQ=WEEKLY;BYDAY=MO"),
        ("weekly on Monday", "FREQ=WEEKLY;BYDAY=MO"),
        ("Monday every week", "FREQ=WEEKLY;BYDAY=MO"),
        ("Tuesdays and Thursdays", "FREQ=WEEKLY;BYDAY=TU,TH"),
        ("each Tues & Thurs", "FREQ=WEEKLY;BYDAY=TU,TH"),
        ("every Mon, Wed, and Fri", "FREQ=WEEKLY;BYDAY=MO,WE,FR"),
        ("Mon/Wed/Fri", "FREQ=WEEKLY;BYDAY=MO,WE,FR"),
        ("weekdays", WEEKDAYS),
        ("every weekday", WEEKDAYS),
        ("Mon–Fri", WEEKDAYS),
        ("Monday through Friday", WEEKDAYS),
        ("on weekends", "FREQ=WEEKLY;BYDAY=SA,SU"),
        ("every Friday to Monday", "FREQ=WEEKLY;BYDAY=MO,FR,SA,SU"),
        ("daily", "FREQ=DAILY"),
        ("weekdays and weekends", "FREQ=DAILY"),
        ("once a week", "FREQ=WEEKLY"),
        ("every other week", "FREQ=WEEKLY;INTERVAL=2"),
        ("fortnightly", "FREQ=WEEKLY;INTERVAL=2"),
        ("every other Sunday", "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU"),
        ("every three weeks on Friday", "FREQ=WEEKLY;INTERVAL=3;BYDAY=FR"),
        ("quarterly", "FREQ=MONTHLY;INTERVAL=3"),
        ("the 1st and 15th of each month", "FREQ=MONTHLY;BYMONTHDAY=1,15"),
        ("monthly on the last day", "FREQ=MONTHLY;BYMONTHDAY=-1"),
        ("first and third Monday of the month", "FREQ=MONTHLY;BYDAY=1MO,3MO"),
        ("every second Tuesday of the month", "FREQ=MONTHLY;BYDAY=2TU"),
        ("the last Friday of every month", "FREQ=MONTHLY;BYDAY=-1FR"),
        ("annually on March 3rd", "FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=3"),
        ("every 3 March", "FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=3"),
        ("Mondays at 7:30pm", "FREQ=WEEKLY;BYDAY=MO;BYHOUR=19;BYMINUTE=30"),
        ("Mondays until Christmas", "FREQ=WEEKLY;UNTIL=20251225;BYDAY=MO"),
        ("Mon through Fri through 2026-01-02", "FREQ=WEEKLY;UNTIL=20260102;BYDAY=MO,TU,WE,TH,FR"),
        ("weekly for ten occurrences", "FREQ=WEEKLY;COUNT=10"),
    ],
)
def test_rule_spellings(text, rule):
    assert VALUES.read(RULE, text) == rule
    assert VALUES.read(RULE, rule) == rule


@pytest.mark.parametrize(
    "text",
    [
        "", "BYDAY=MO", "FREQ=SOMETIMES", "FREQ=WEEKLY;FREQ=DAILY", "FREQ=WEEKLY;BYDAY=",
        "FREQ=WEEKLY;BYDAY=XX", "FREQ=WEEKLY;INTERVAL=0", "FREQ=MONTHLY;BYMONTHDAY=32",
        "FREQ=WEEKLY;X-SKIP=1", "FREQ=DAILY;UNTIL=20250230", "FREQ=DAILY;COUNT=2;UNTIL=20250101",
        "next Monday", "biweekly", "bi-weekly", "twice a week", "twice weekly",
        "every second Tuesday", "most Mondays", "Mondays or Fridays",
        "every day except holidays", "every other weekday", "every 0 days", "every few weeks",
        "not on Mondays", "Mondays until further notice", "daily 3 times",
        "Monday to Monday", "every 2-3 weeks", "semi-annually",
        "every other Tuesday and every Thursday", "FREQ=WEEKLY;BYDAY=2TU",
    ],
)  # fmt: skip
def test_invalid_or_vague_rules_stay_unread(text):
    assert VALUES.read(RULE, text) is None


def test_normalising_keeps_the_dates():
    rng = random.Random(3)
    for _ in range(300):
        frequency = rng.choice(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"])
        parts = [f"FREQ={frequency}", f"WKST={rng.choice(['MO', 'SU', 'WE'])}"]
        if rng.random() < 0.7:
            days = rng.sample(["MO", "TU", "WE", "TH", "FR", "SA", "SU"], rng.choice([1, 2, 5, 7]))
            parts += [f"BYDAY={','.join(days)}", f"INTERVAL={rng.choice([1, 1, 2])}"]
            parts += rng.choice([[], [], ["BYSETPOS=1"], ["BYSETPOS=-1"]])
        else:
            parts += [f"INTERVAL={rng.choice([1, 7, 12, 14])}"]
        rng.shuffle(parts)
        written, start = ";".join(parts), datetime(2025, 1, rng.randint(1, 31))
        dates = [
            list(islice(rrulestr(rule, dtstart=start), 12)) for rule in (written, VALUES.read(RULE, written))
        ]
        assert dates[0] == dates[1], written


@pytest.mark.parametrize(
    ("rule", "split"),
    [
        ("FREQ=WEEKLY;BYDAY=TU,TH", ("FREQ=WEEKLY", {"TU", "TH"})),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", ("FREQ=WEEKLY;INTERVAL=2", {"TU"})),
        ("FREQ=DAILY", ("FREQ=WEEKLY", {"MO", "TU", "WE", "TH", "FR", "SA", "SU"})),
        ("FREQ=WEEKLY", None),
        ("FREQ=DAILY;INTERVAL=2", None),
        ("FREQ=WEEKLY;COUNT=10;BYDAY=TU", None),
        ("FREQ=MONTHLY;BYDAY=1TU", None),
        ("FREQ=WEEKLY;BYDAY=TU;X-SKIP=1", None),
        ("now and then", None),
    ],
)
def test_weekly_days(rule, split):
    assert weekly_days(rule) == split


@pytest.mark.parametrize(
    ("rule", "rest", "until"),
    [
        ("FREQ=WEEKLY;UNTIL=20260331;BYDAY=TU", "FREQ=WEEKLY;BYDAY=TU", "2026-03-31"),
        ("FREQ=DAILY;UNTIL=20260331T090000Z", "FREQ=DAILY", "2026-03-31"),
        ("FREQ=DAILY", "FREQ=DAILY", None),
        ("FREQ=DAILY;UNTIL=soon", "FREQ=DAILY;UNTIL=soon", None),
    ],
)
def test_split_until(rule, rest, until):
    assert split_until(rule) == (rest, until)

import pytest

from ftest.core.records.ontology import Predicate
from ftest.core.values import Values

STARTS = Predicate("starts_at", "time")


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("19:30", "19:30"), ("19:30:00", "19:30"), ("19:30:15", "19:30:15"), ("19.30", "19:30"),
        ("19h30", "19:30"), ("19h", "19:00"), ("0730", "07:30"), ("1130 hours", "11:30"),
        ("T07:30:00", "07:30"), ("24:00", "00:00"), ("0:15", "00:15"), ("7:30 P.M.", "19:30"),
        ("07:30 PM", "19:30"), ("7:30p", "19:30"), ("7 30 pm", "19:30"), ("19:30pm", "19:30"),
        ("7:30\u202fPM", "19:30"), ("at 6pm sharp", "18:00"), ("12am", "00:00"), ("12:05 pm", "12:05"),
        ("twelve noon", "12:00"), ("12 o'clock noon", "12:00"), ("at midnight", "00:00"),
        ("seven-thirty pm", "19:30"), ("six oh five am", "06:05"), ("nine o’clock at night", "21:00"),
        ("half past seven in the evening", "19:30"), ("half six in the morning", "06:30"),
        ("quarter after 4 pm", "16:15"), ("twenty-five to nine in the morning", "08:35"),
        ("ten to one in the afternoon", "12:50"), ("5 minutes to 6 pm", "17:55"),
        ("quarter to midnight", "23:45"), ("quarter to twelve in the morning", "11:45"),
        ("quarter to 12 at night", "23:45"), ("half past noon", "12:30"), ("2 at night", "02:00"),
        ("12 at night", "00:00"), ("tonight at 8", "20:00"), ("5pm in the evening", "17:00"),
        ("in the morning at 9", "09:00"), ("nineteen thirty", "19:30"),
    ],
)  # fmt: skip
def test_time_spellings(text, time):
    assert Values().read(STARTS, text) == time


@pytest.mark.parametrize(
    "text",
    [
        "4:30", "7", "19", "seven", "430", "10.30", "half past four", "7 o'clock", "by 5pm", "around 5pm",
        "5ish", "5pm-ish", "after 5pm", "5-6pm", "10 to 5pm", "seven to nine pm", "5pm or 6pm", "5pm Friday",
        "5pm EST", "25:00", "24:01", "7:60", "7:5 pm", "13am", "19:30 am", "5am in the evening",
        "3 in the evening", "evening", "2 hours", "12 hours", "7h", "quarter to 12 pm", "half to 8 pm",
        "70 past 5 pm", "thirty fifteen", "noon am", "10 past 5:30 pm", "2025-06-11T19:30", "-5pm", "7pm?",
        "19:30+02:00",
    ],
)  # fmt: skip
def test_incomplete_or_qualified_times_stay_unread(text):
    assert Values().read(STARTS, text) is None


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("4:30", "16:30", False), ("4:30", "4:30am", False), ("4:30", "4:30pm", False),
        ("4:30", "04:30", True), ("4:30", "half past four", True), ("half past four", "04:30", False),
        ("half past ten", "10:30", True), ("half past ten", "22:30", False), ("7pm EST", "19:00 est", True),
        ("7pm EST", "7pm", False), ("7pm EST", "7pm EDT", False), ("19:00Z", "7pm UTC", True),
        ("19:30:15", "19:30", False), ("4:30 EST", "4:30 PST", False), ("4:30:15", "4:30", False),
    ],
)  # fmt: skip
def test_nothing_is_filled_in(one, other, same):
    assert Values().satisfies(STARTS, one, other) is same
    assert Values().satisfies(STARTS, other, one) is same


def test_every_minute_of_the_day_reads_back():
    for hour, minute in (divmod(n, 60) for n in range(24 * 60)):
        spoken = f"{hour % 12 or 12}:{minute:02} {'am' if hour < 12 else 'pm'}"
        assert Values().read(STARTS, spoken) == f"{hour:02}:{minute:02}"

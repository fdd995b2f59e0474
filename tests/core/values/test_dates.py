from datetime import date, timedelta

import pytest

from ftest.core.records.ontology import Predicate
from ftest.core.values import DAY, Values

BIRTHDAY = Predicate("birthday", "month_day")
WEDNESDAY = date(2025, 6, 11)


@pytest.mark.parametrize(
    "text",
    [
        "09-22", "--09-22", "9/22", "22/9", "22.09.", "22nd of Sept", "the 22nd of September", "Sept. 22nd",
        "on September the twenty-second", "SEP22", "22sep", "22-Sep", "twenty second day of September",
        "Monday, Sept 22", "Sep 22 (Mon)", "1987-09-22", "22 September 1987", "Ｓｅｐ ２２", "sept\u00a022",
    ],
)  # fmt: skip
def test_month_day_spellings(text):
    assert Values().read(BIRTHDAY, text) == "09-22"


@pytest.mark.parametrize(
    "text",
    [
        "", "September", "22nd", "Sept 31", "02-30", "13-13", "00-10", "Feb 29 2023", "around Sept 22",
        "Sept 22?", "Sept 22-24", "Sept 22 to 24", "Sept 22/23", "Sept 22-", "late Sept", "Sept 1987",
        "Sept '22", "9/2022", "May twenty twenty one", "not Sept 22",
        "Sept 22 at 7pm", "Sept Oct 22", "22 Sept 23", "next week", "Tuesday 22 September 2025",
        "~Sept 22", "<Sept 22", "1 2 Sept",
    ],
)  # fmt: skip
def test_partly_understood_month_days_stay_as_written(text):
    assert Values(today=WEDNESDAY).read(BIRTHDAY, text) is None
    assert Values().canonical(BIRTHDAY, text) == text


def test_a_fixed_holiday_is_a_month_and_day():
    assert Values().read(BIRTHDAY, "New Year’s Eve") == "12-31"


@pytest.mark.parametrize(
    ("region", "text", "month_day"),
    [
        ("US", "03/04", "03-04"), ("GB", "03/04", "04-03"), ("gb", "3.4.", "04-03"), ("GB", "03-04", "03-04"),
        ("GB", "03-04-2020", "04-03"), ("GB", "2020-03-04", "03-04"), ("GB", "4/23", "04-23"),
        ("JP", "3/4", "03-04"), ("JP", "3/4/2020", None), ("CA", "03/04", None), ("CA", "04/04", "04-04"),
    ],
)  # fmt: skip
def test_the_region_settles_figures(region, text, month_day):
    assert Values(region).read(BIRTHDAY, text) == month_day


@pytest.mark.parametrize(
    ("predicate", "extracted", "gold", "right"),
    [
        (BIRTHDAY, "1987-09-22", "Sept 22", True),
        (BIRTHDAY, "22 Sep 1987", "1987-09-22", True),
        (BIRTHDAY, "1988-09-22", "1987-09-22", False),
        (BIRTHDAY, "09-22", "1987-09-22", False),
        (BIRTHDAY, "1987-09-23", "09-22", False),
        (DAY, "2025-03-09", "March 9th", True),
        (DAY, "9 March", "March 9th", True),
        (DAY, "March 9th", "2025-03-09", False),
        (DAY, "Monday March 9th", "Tuesday March 9th", False),
        (DAY, "tomorrow", "2025-06-12", False),
    ],
)
def test_a_year_counts_when_gold_gives_it(predicate, extracted, gold, right):
    assert Values().satisfies(predicate, extracted, gold) is right


@pytest.mark.parametrize(
    "text",
    [
        "2009-11-05", "2009/11/5", "20091105", "11/5/2009", "5 Nov 2009", "05-Nov-2009", "5NOV2009",
        "2009 Nov 5", "Thursday, November 5th, 2009", "Thurs. the 5th of November 2009",
        "November fifth, two thousand and nine", "fifth of November twenty oh nine", "November 5th of 2009",
        "2009-11-05T00:00:00Z", "2009-11-05 00:00", "2009-11-05T00:00:00.000-05:00", "11/5/2009 12:00:00 AM",
        "the day after 4 November 2009", "first Thursday of November 2009", "5 days after Halloween 2009",
    ],
)  # fmt: skip
def test_full_dates_need_no_today(text):
    assert Values().read(DAY, text) == "2009-11-05"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Saturday August 1st next year", "2026-08-01"), ("last Friday in March", "2026-03-27"),
        ("today", "2025-06-11"), ("tonight", "2025-06-11"), ("Tomorrow.", "2025-06-12"),
        ("day after tomorrow", "2025-06-13"), ("in ten days", "2025-06-21"), ("in a fortnight", "2025-06-25"),
        ("in 2 weeks' time", "2025-06-25"), ("in six months", "2025-12-11"), ("a year ago", "2024-06-11"),
        ("twenty-one days from now", "2025-07-02"), ("a week from Friday", "2025-06-20"),
        ("Friday", "2025-06-13"), ("on Monday", "2025-06-16"), ("this Saturday", "2025-06-14"),
        ("next Monday", "2025-06-16"), ("next Wednesday", "2025-06-18"), ("last Friday", "2025-06-06"),
        ("this past Monday", "2025-06-09"), ("this coming Wednesday", "2025-06-18"),
        ("Friday of next week", "2025-06-20"), ("last week Tuesday", "2025-06-03"), ("June 11", "2025-06-11"),
        ("June 10", "2026-06-10"), ("Feb 29", "2028-02-29"), ("Sunday June 15", "2025-06-15"),
        ("the 3rd", "2025-07-03"), ("the 31st", "2025-07-31"), ("Friday the 13th", "2025-06-13"),
        ("the 2nd of last month", "2025-05-02"), ("last day of the month", "2025-06-30"),
        ("the last day of February", "2026-02-28"), ("second Tuesday of next month", "2025-07-08"),
        ("August 1st next year", "2026-08-01"), ("Christmas", "2025-12-25"), ("this Xmas", "2025-12-25"),
        ("last Christmas", "2024-12-25"), ("Christmas Eve", "2025-12-24"),
        ("two days before Christmas", "2025-12-23"), ("Thanksgiving", "2025-11-27"), ("Easter", "2026-04-05"),
        ("Easter Sunday", "2026-04-05"), ("next Easter", "2026-04-05"), ("Good Friday 2024", "2024-03-29"),
        ("Memorial Day", "2026-05-25"), ("St. Patrick's Day", "2026-03-17"),
        ("the Fourth of July", "2025-07-04"),
    ],
)  # fmt: skip
def test_dates_resolve_against_today(text, day):
    assert Values(today=WEDNESDAY).read(DAY, text) == day


@pytest.mark.parametrize(
    "text",
    [
        "May 20-Friday", "May twenty-Friday", "Monday August 1st next year",
        "next Friday", "last Monday", "Wednesday", "next Christmas", "next week", "in a few days",
        "in 1.5 weeks", "in 2-3 weeks", "in -3 days", "in 3 business days", "in weeks", "within 3 weeks",
        "the week after Easter", "days before Christmas", "before Christmas", "after tomorrow", "not today",
        "Monday June 15", "Monday the 13th", "Thursday or Friday", "Thursday-Friday", "31st of this month",
        "9", "end of June", "fifth Friday of this month", "in 99999999999 days", "in 9000 years",
        "3000 years ago", "11/5/09", "2009-11-05T15:00:00", "2009-02-29", "0000-01-01", "2009-13-05",
        "Friday 5 November 2009", "2009-11", "2009-11-05/2009-11-06", "tomorrow at 5", "Christmas week",
        "New Year's", "Christmas 0001", "one day next month", "one day in March", "one day of March",
    ],
)  # fmt: skip
def test_vague_or_impossible_dates_stay_unread(text):
    assert Values(today=WEDNESDAY).read(DAY, text) is None


@pytest.mark.parametrize(
    ("values", "text", "day"),
    [
        (Values("CA", WEDNESDAY), "Thanksgiving", "2025-10-13"),
        (Values("GB", WEDNESDAY), "Thanksgiving", None),
        (Values("GR", WEDNESDAY), "Easter", None),
        (Values(today=date(2025, 1, 31)), "in a month", None),
        (Values(today=date(2025, 6, 15)), "Tuesday next week", None),
        (Values(today=date.max), "tomorrow", None),
        (Values(today=date.min), "last Friday", None),
    ],
)
def test_what_depends_on_the_place_or_the_day(values, text, day):
    assert values.read(DAY, text) == day


@pytest.mark.parametrize("style", ["%B %d, %Y", "%a %d %b %Y", "%m/%d/%Y", "%Y%m%d", "%Y-%m-%dT00:00:00"])
def test_every_day_of_a_leap_year_reads_back(style):
    for day in (date(2024, 1, 1) + timedelta(n) for n in range(366)):
        assert Values().read(DAY, day.strftime(style)) == day.isoformat()

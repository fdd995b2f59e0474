"""Values by meaning. Taking two different values as equal is worse than missing a spelling."""

from ftest.core.values.meaning import DAY, QUALIFIER_KINDS, RULE, Values
from ftest.core.values.period import Period
from ftest.core.values.reading import fold
from ftest.core.values.rrules import split_until, weekly_days, without_days
from ftest.core.values.yearless import days_meant

__all__ = [
    "DAY", "QUALIFIER_KINDS", "RULE", "Period", "Values", "days_meant", "fold", "split_until",
    "weekly_days", "without_days",
]  # fmt: skip

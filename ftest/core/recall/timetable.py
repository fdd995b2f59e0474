"""The days and times on which one fact's recurrence falls."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice

from ftest.core.recall.days import Held
from ftest.core.values import RULE, Values
from ftest.core.values.occurrences import Days
from ftest.core.values.rrules import DAY_CODES, TIMES, parts_of
from ftest.core.values.schedules import times_on
from ftest.core.values.slots import Slot, is_settled, slot_of

_MOST_TIMES_A_DAY = 24


@dataclass(frozen=True, slots=True)
class Timetable:
    held: Held
    days: Days
    begins: date  # the day from which every other week, and COUNT, are counted
    slots: tuple[tuple[Slot, ...], ...]  # by day of the week
    count: int | None
    until: str  # as the rule has it; empty if it has none
    uncertain: bool  # its days depend on when it began, which is a guess

    @classmethod
    def read(cls, held: Held, region: str) -> "Timetable | None":
        """None if the fact has no recurrence, or one whose days cannot be told."""
        fact, values = held.fact, Values(region, held.fact.said_on)
        written = fact.statement.recurrence
        if not written or not values.understands(RULE, written):
            return None
        key = values.key(RULE, written)
        parts = parts_of(key)
        start = date.fromisoformat(fact.first_day) if fact.first_day else fact.said_on
        is_stated = fact.first_day is not None and fact.first_day == fact.canonical.valid_from
        days = Days.read(key, start if is_stated else None)
        most_times = max(len(times_on(key, weekday)) for weekday in DAY_CODES) if days else 0
        if not days or most_times > (1 if "BYSETPOS" in parts else _MOST_TIMES_A_DAY):
            return None
        needs_a_start = days.skips_periods or "COUNT" in parts
        begins = days.first_from(start or date(2000, 1, 1))
        if not begins or (needs_a_start and not start):
            return None
        # "Every other Tuesday, from Wednesday" may count from this week or the next.
        is_plain = (
            start
            and is_stated
            and (not days.skips_periods or days.period_of(start) == days.period_of(begins))
        )
        slots = tuple(tuple(map(slot_of, times_on(key, weekday))) or (Slot(),) for weekday in DAY_CODES)
        count = int(parts["COUNT"]) if "COUNT" in parts else None
        if count and TIMES in parts and most_times <= 1:  # twice a day is one entry
            count = -(-count // int(parts[TIMES]))
        # "Until Easter" was read on the day that it was said, which a repeat's need not be.
        until = (parts_of(fact.canonical.recurrence or "") or parts).get("UNTIL", "")
        return cls(held, days, begins, slots, count, until, needs_a_start and not is_plain)

    def between(self, first: date, last: date) -> Iterator[tuple[date, Slot]]:
        """In order of days, both ends included, and only while the fact held."""
        first, last = max(first, self.held.first), min(last, self.held.last)
        days = self.days.between(self.begins if self.count else first, last, self.begins)
        occurrences = islice(((day, slot) for day in days for slot in self.slots[day.weekday()]), self.count)
        return ((day, slot) for day, slot in occurrences if day >= first and not self._is_over(day, slot))

    def _is_over(self, day: date, slot: Slot) -> bool:
        """A time in UNTIL is taken as local, since a household's zone is not known."""
        moment = day.isoformat().replace("-", "")
        if slot.start and is_settled(slot.start):
            moment += f"T{slot.start.replace(':', '')}"
        return bool(self.until) and moment[: len(self.until)] > self.until

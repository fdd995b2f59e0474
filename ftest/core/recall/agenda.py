"""Birthdays and all that recurs, by day and time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from ftest.core.recall.days import Held, is_a_death, when_held
from ftest.core.recall.timetable import Timetable
from ftest.core.records.facts import USER, Statement
from ftest.core.records.memory import Fact, Memory
from ftest.core.records.ontology import Ontology
from ftest.core.values import fold
from ftest.core.values.dates import stored_month_day
from ftest.core.values.slots import could_be_one, exactness, minutes_of

MOST_YEARS = 200

_TIMES = ("starts_at", "ends_at", "pickup_by")
_TAKING_PART = ("has_activity", "member_of")


@dataclass(frozen=True, slots=True)
class Appointment:
    """A time is `16:30`, or as it was said if that leaves it open: `4:30`, `morning`."""

    day: date
    time: str | None
    ends_at: str | None
    pickup_by: str | None
    person: str  # the subject's key; an activity's own, if nobody is known to take part
    what: str
    predicate: str
    age: int | None = None  # that a birthday brings, or the years since an anniversary's first
    uncertain: bool = False  # its day is a guess, or the activity's own time is another


def agenda(memory: Memory, ontology: Ontology, first: date, last: date) -> list[Appointment]:
    """From the first day to the last, both included. Within a day, what has no time comes first.

    Raises ValueError if the last day is before the first, or over `MOST_YEARS` after it.
    """
    if last < first:
        raise ValueError(f"the agenda's last day, {last}, is before its first, {first}")
    if last.year - first.year > MOST_YEARS:
        raise ValueError(f"an agenda covers at most {MOST_YEARS} years, not {first} to {last}")
    appointments = dict.fromkeys(_Planner(memory, ontology, first, last).appointments())
    return sorted(appointments, key=lambda one: (one.day, minutes_of(one.time) if one.time else -1))


def unscheduled(memory: Memory, ontology: Ontology, first: date, last: date) -> list[Fact]:
    """What recurs in that time, but on days that cannot be told: `twice a week`, a birthday `in March`."""
    return list(_Planner(memory, ontology, first, last).unscheduled())


class _Planner:
    def __init__(self, memory: Memory, ontology: Ontology, first: date, last: date) -> None:
        self._ontology, self._first, self._last = ontology, first, last
        self._labels = {entity.handle: entity.label for entity in memory.entities}
        self._things = {
            entity.handle: entity
            for entity in memory.entities
            if entity.handle != USER and not ontology.is_person(entity.type)
        }
        self._things_called: defaultdict[str, list[str]] = defaultdict(list)
        for key, thing in self._things.items():
            for words in {fold(thing.label), fold(thing.mention)}:
                self._things_called[words].append(key)
        spans = map(self._once_known, when_held(memory, ontology))
        self._held = [held for held in spans if max(first, held.first) <= min(last, held.last)]
        self._deaths = {
            held.fact.canonical.subject: held.first for held in self._held if is_a_death(held.fact)
        }
        self._timetables = {held: Timetable.read(held, ontology.region) for held in self._held}
        # A class's times stay in the memory after all have left it, so history counts here.
        self._attended = {
            self._activity(said)
            for said in (fact.canonical for fact in memory.facts)
            if said.predicate in _TAKING_PART or (said.recurrence and said.predicate not in _TIMES)
        }
        self._times: defaultdict[str | None, list[Held]] = defaultdict(list)  # by activity
        self._days_of_time: dict[Held, set[date]] = {}
        for held in self._held:
            if held.fact.canonical.predicate in _TIMES:
                self._times[self._timed(held.fact.canonical)].append(held)
                if timetable := self._timetables[held]:
                    self._days_of_time[held] = {day for day, _ in timetable.between(first, last)}

    def appointments(self) -> Iterator[Appointment]:
        for held in self._held:
            found = self._yearly(held) if self._is_yearly(held) else self._recurring(held)
            yield from (one for one in found if self._is_alive(one.person, one.day))

    def unscheduled(self) -> Iterator[Fact]:
        for held in self._held:
            said = held.fact.canonical
            if self._is_yearly(held):
                is_lost = not stored_month_day(said.value)
            else:
                is_lost = bool(said.recurrence) and not self._timetables[held]
            if is_lost and self._is_alive(said.subject, self._first):
                yield held.fact

    def _once_known(self, held: Held) -> Held:
        """A class that was first told of in September is not put in the March before."""
        fact = held.fact
        recurs = fact.canonical.recurrence or fact.canonical.predicate in _TAKING_PART
        if not recurs or fact.first_day or not fact.said_on or self._is_yearly(held):
            return held
        return held._replace(first=max(held.first, fact.said_on))

    def _is_alive(self, person: str, day: date) -> bool:
        return person not in self._deaths or day < self._deaths[person]

    def _is_yearly(self, held: Held) -> bool:
        return self._ontology.predicate_of(held.fact.canonical).value == "month_day"

    def _yearly(self, held: Held) -> Iterator[Appointment]:
        """29 February is kept on the 28th in other years."""
        said, born = held.fact.canonical, held.fact.year
        if not (yearly := stored_month_day(said.value)):
            return
        for year in range(max(self._first.year, born or 1), self._last.year + 1):
            day = yearly.in_year(year) or date(year, 2, 28)
            if self._first <= day <= self._last and held.covers(day):
                age, what = year - born if born else None, said.predicate.replace("_", " ")
                yield Appointment(day, None, None, None, said.subject, what, said.predicate, age)

    def _recurring(self, held: Held) -> Iterator[Appointment]:
        said = held.fact.canonical
        activity: str | None
        if said.predicate in _TIMES:
            activity = self._timed(said)
            if activity in self._attended:
                return
            what, predicate = self._labels.get(activity, activity), _TIMES[0]
        else:
            activity, predicate = self._activity(said), said.predicate
            what = self._labels.get(said.object or "") or said.value or predicate.replace("_", " ")
        for timetable in self._timetables_for(held, activity):
            for day, slot in timetable.between(self._first, self._last):
                if held.covers(day):
                    plain = Appointment(
                        day, *slot, None, said.subject, what, predicate, uncertain=timetable.uncertain
                    )
                    yield self._with_times(plain, activity, len(timetable.slots[day.weekday()]) > 1)

    def _timetables_for(self, held: Held, activity: str | None) -> list[Timetable]:
        """Its own, or else those of its activity's times: swimming, which starts at 4pm on Tuesdays."""
        said = held.fact.canonical
        if own := self._timetables[held]:
            return [own]
        if said.predicate not in _TAKING_PART or said.recurrence or not self._times[activity]:
            return []
        has_days_elsewhere = any(
            other.fact.canonical.recurrence and self._activity(other.fact.canonical) == activity
            for other in self._held
            if other.fact.canonical.subject == said.subject
        )
        times = [] if has_days_elsewhere else self._times[activity]
        return [timetable for time in times if (timetable := self._timetables[time])]

    def _with_times(self, plain: Appointment, activity: str | None, is_one_of_several: bool) -> Appointment:
        """With the activity's own times, unless the rule's is another."""
        starts, ends, pickups = (self._times_on(plain, activity, predicate) for predicate in _TIMES)
        time = plain.time
        fitting = [start for start in starts if not time or could_be_one(time, start)]
        if is_one_of_several and not fitting:
            return plain
        if time and starts and not fitting:
            return replace(plain, uncertain=True)
        if start := _only(fitting):
            time = max(start, time or start, key=exactness)
        if len(starts) > 1:  # the end may be either one's
            return replace(plain, time=time)
        return replace(plain, time=time, ends_at=plain.ends_at or _only(ends), pickup_by=_only(pickups))

    def _times_on(self, plain: Appointment, activity: str | None, predicate: str) -> list[str]:
        """Those that are told of that very day of the week, or else those that are told of none."""
        own, general = [], []
        for held in self._times[activity]:
            said = held.fact.canonical
            is_anothers = said.subject not in (activity, plain.person)
            if said.predicate != predicate or not said.value or is_anothers or not held.covers(plain.day):
                continue
            if predicate != "starts_at" and self._is_left_behind(held, activity, plain.day):
                continue
            if not said.recurrence:
                general.append(said.value)
            elif plain.day in self._days_of_time.get(held, ()):
                own.append(said.value)
        return list(dict.fromkeys(own or general))

    def _is_left_behind(self, end: Held, activity: str | None, day: date) -> bool:
        """Whether a class has since moved to start after this end, which nobody withdrew."""
        told, ends = end.fact.said_on or date.max, minutes_of(end.fact.canonical.value or "")
        return any(
            minutes_of(start.fact.canonical.value or "") >= ends and (start.fact.said_on or date.min) > told
            for start in self._times[activity]
            if start.fact.canonical.predicate == "starts_at" and start.covers(day)
            if not start.fact.canonical.recurrence or day in self._days_of_time.get(start, ())
        )

    def _activity(self, said: Statement) -> str | None:
        """The key of the thing that a fact is about: its object, or the one thing that its value names."""
        if said.object or not said.value:
            return said.object if said.object in self._things else None
        return _only(self._things_called.get(fold(said.value), []))

    def _timed(self, time: Statement) -> str:
        """The key of what a time is the time of. One person's own time has the activity as its object."""
        return time.object or time.subject


def _only(candidates: list[str]) -> str | None:
    return candidates[0] if len(candidates) == 1 else None

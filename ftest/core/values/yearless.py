"""The days that a period means when its ends have no year: `until June`, `from September 7 to June 14`."""

import re
from dataclasses import replace
from datetime import date, timedelta

from ftest.core.values.dates import MONTHS
from ftest.core.values.meaning import DAY, Values
from ftest.core.values.period import Period, in_days
from ftest.core.values.reading import any_of, fold
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.tense import is_much_nearer

_PART_OF_MONTH = r"(?:the )?(?:end|start|beginning|middle) of |(?:early|late|mid|this)[ -]"
_BARE_MONTH = re.compile(
    rf"(?:(?:in|since|from|until|till|through) )?(?:{_PART_OF_MONTH})?(?P<month>{any_of(MONTHS)})"
)
_MAY_AS_A_VERB = re.compile(r"\b(i|you|we|he|she|it|they) may\b")
_MONTH_ALONE = re.compile(rf"\b(?:{_PART_OF_MONTH})?(?P<month>{any_of(MONTHS)})\b(?! \d)")
_TO_BEGIN = re.compile(
    r"\b(?:will|won't|shall|gonna|going to|getting an?|joins|joining|moves|moving|signed)\b|'ll\b"
    r"|\bnext\b(?! to\b| door\b)|\b(?:start(?:s|ing)?|begin(?:s|ning)?)\b(?! at \d+(?:[ap]m)?\b)"
)
_NEXT_SEASON = re.compile(r"\bnext (?:school )?(?:year|season)\b")
# In `to June 14 next year`, that is the last day's year.
_CLAUSE_END = re.compile(r"[.!?;]|\b(?:and|but|so|which|because|then|next year)\b")
_ABOUT_A_YEAR = 300  # days, between the last such day and the next
_JUST_BEGUN = timedelta(days=31)


def days_meant(written: Period, values: Values) -> Period:
    """Each end as an ISO date, if it names one. `values` is of the day and the turn that said it.

    Placed one by one, the ends of a season would cross: in March, the next June comes before September.
    """
    today, days = values.today, _one_by_one(written, values)
    if not today or not written.first or not days.first:
        return days
    coming = date.fromisoformat(days.first)
    if written.last and days.last and days.last < days.first:
        begun, later = _a_year_earlier(written.first, values), _next_after(coming, written.last, values)
        if begun and not (later and _is_next_season(written.first, values, today - begun, coming - today)):
            return Period(begun.isoformat(), days.last)
        return Period(days.first, later or days.last)
    if (
        coming > today
        and not days.last
        and _month_in(written.first)
        and not _looks_ahead(written.first, values)
    ):
        begun = _a_year_earlier(written.first, values)
        if begun and is_much_nearer(today - begun, coming - today):  # `as of February`, in March
            return Period(begun.isoformat())
    return days


def _is_next_season(first: str, values: Values, since_last: timedelta, until_next: timedelta) -> bool:
    """On September 9, `starting September 8` is of yesterday."""
    if is_much_nearer(until_next, since_last) or _NEXT_SEASON.search(_bearing_on(first, values)):
        return True
    return since_last > _JUST_BEGUN and _looks_ahead(first, values)


def _looks_ahead(first: str, values: Values) -> bool:
    return bool(_TO_BEGIN.search(_bearing_on(first, values)))


def _bearing_on(first: str, values: Values) -> str:
    """The turn up to the end of the first day's clause. `..., so I'll leave early` is of something else."""
    before, day, after = fold(values.turn).rpartition(_month_in(first) or fold(first))
    return before + day + _CLAUSE_END.split(after)[0] if day else after


def _one_by_one(written: Period, values: Values) -> Period:
    is_one_month = bool(
        written.first and written.last and _month_in(written.first) == _month_in(written.last)
    )
    ends = (end and values.canonical(DAY, _with_year(end, values, is_one_month)) for end in written)
    return in_days(Period(*ends), values.today)


def _month_in(text: str) -> str | None:
    found = _BARE_MONTH.fullmatch(fold(text))
    return found["month"] if found else None


def _with_year(text: str, values: Values, is_both_ends: bool) -> str:
    """A month is placed as a day of it would be. Not if the turn says its year, or may mean two of it."""
    month = _month_in(text)
    if not month or not values.today:
        return text
    said = _MAY_AS_A_VERB.sub(r"\1 might", fold(values.turn))
    if re.search(rf"\b(?:next|last) {month}\b|\b{month},? (?:of )?(?:\d{{4}}|next year|last year)", said):
        return text
    turn = _MONTH_ALONE.sub(r"\g<month> 15", said)  # all of them, so that a range is seen as one
    times = [found["month"] for found in _MONTH_ALONE.finditer(said)].count(month)
    if times == 1 and MONTHS[month] == values.today.month:
        return f"{values.today:%Y-%m}"
    day = values.told_in(turn).read(DAY, f"{month} 15") if times else None
    if not day:
        return text
    may_be_two = is_both_ends or day < values.today.isoformat() or MONTHS[month] == values.today.month
    return text if times > 1 and may_be_two else day[: len("2026-06")]


def _last_and_next(text: str, values: Values) -> tuple[date, date] | None:
    """The two days that the words may begin on, if they leave that open."""
    calendar = Calendar(values.region.upper(), values.today)
    day = f"{month} 1" if (month := _month_in(text)) else fold(text)
    last, following = replace(calendar, past=True).resolve(day), calendar.resolve(day)
    return (last, following) if last and following and last != following else None


def _a_year_earlier(text: str, values: Values) -> date | None:
    either = _last_and_next(text, values)
    return either[0] if either and (either[1] - either[0]).days > _ABOUT_A_YEAR else None


def _next_after(first: date, text: str, values: Values) -> str | None:
    from_then = replace(values, today=first, turn=text)
    return _one_by_one(Period(last=text), from_then).last if _last_and_next(text, from_then) else None

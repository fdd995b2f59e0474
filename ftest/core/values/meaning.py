"""Reads and compares values by their predicate's kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from ftest.core.records.facts import QUALIFIERS
from ftest.core.records.ontology import Predicate, ValueKind
from ftest.core.values.contacts import last_digits, same_line
from ftest.core.values.numbers import same_amount
from ftest.core.values.quantities import fold_quantity
from ftest.core.values.readers import has_day_and_time, has_month_day, read_as
from ftest.core.values.reading import Reading, fold
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.schedules import days_of, same_schedule
from ftest.core.values.tense import past_days
from ftest.core.values.times import adds_am_or_pm, same_digits
from ftest.core.values.wording import Glossed, glossed, vocabulary, without_article

DAY = Predicate("day", "date")
"""The kind of `valid_from` and `valid_until`."""

RULE = Predicate("recurrence", "rrule")
"""The kind of `recurrence`."""

QUALIFIER_KINDS = {qualifier.key: Predicate(qualifier.key, qualifier.kind) for qualifier in QUALIFIERS}

_RELATIVE = ("date", "datetime", "month_day", "rrule")  # the kinds that `today` bears on
# Longer text is no typed value. The bound keeps the patterns' backtracking and the cache's size constant.
_LONGEST = 300


@dataclass(frozen=True, slots=True)
class Values:
    """Reads and compares values as they were meant in one region, on one day.

    Every method takes text as it was written. A value that is not wholly understood is compared as text.
    With `today` on 11 June 2025, `read(DAY, "Friday")` is `2025-06-13`, and `read(DAY, "soon")` is None.
    """

    region: str = "US"
    today: date | None = None
    exact: bool = False  # free text must be the same words: no synonyms, and articles and glosses count
    turn: str = ""  # where the values were said
    talk: str = ""  # the whole conversation, which may show that a gloss only renames

    def told_in(self, turn: str) -> "Values":
        """These values as said in that text, which shows whether a day with no year is past."""
        return Values(self.region, self.today, self.exact, turn, self.talk)

    def read(self, predicate: Predicate, text: str) -> str | None:
        """The canonical form of a typed value, if all of it is understood."""
        if predicate.value == "choice":
            return vocabulary(predicate).choice(fold(text))
        found = self._reading(predicate, _folded(predicate, text))
        return found.canonical if found else None

    def understands(self, predicate: Predicate, text: str) -> bool:
        """Whether it is compared by meaning. It may have no canonical form: `7pm EST`, `twice daily`."""
        return bool(self._reading(predicate, _folded(predicate, text)) or self.read(predicate, text))

    def canonical(self, predicate: Predicate, text: str) -> str:
        """The canonical form, or else the text exactly as written."""
        return self.read(predicate, text) or text

    def key(self, predicate: Predicate, text: str) -> str:
        """Values with equal keys are the same value."""
        term = self._term(predicate, _folded(predicate, text))
        found = self._reading(predicate, term)
        return found.key if found else term

    def index_keys(self, predicate: Predicate, text: str) -> set[str]:
        """Two values can satisfy each other only if they share one of these."""
        folded = _folded(predicate, text)
        term = self._term(predicate, folded)
        keys = self._accepted(predicate, folded) | {self._term(predicate, self.head(predicate, folded))}
        if found := self._reading(predicate, term):
            keys.add(_shared_part(predicate.value, found))
        return keys

    def head(self, predicate: Predicate, text: str) -> str:
        """Free text without its closing gloss, whatever that says."""
        parts = self._glossed(predicate, fold(text))
        return parts.head if parts else text

    def satisfies_any(self, predicate: Predicate, extracted: str, rights: Sequence[str]) -> bool:
        """Whether an extracted value satisfies one of gold's wordings.

        Gold that lists both `football` and `soccer` also shows that `football (soccer)` only renames.
        """

        def is_right(text: str) -> bool:
            return any(self.satisfies(predicate, text, right) for right in rights)

        if is_right(extracted):
            return True
        parts = self._glossed(predicate, fold(extracted))
        return bool(parts and is_right(parts.head) and is_right(parts.gloss))

    def satisfies(self, predicate: Predicate, extracted: str, gold: str) -> bool:
        """Whether an extracted value is right: it has gold's key, or a rule about the pair accepts it."""
        if extracted == gold:
            return True
        extracted, gold = _folded(predicate, extracted), _folded(predicate, gold)
        said, wanted = self._term(predicate, extracted), self._term(predicate, gold)
        # One side may drop its gloss, but not both: Paris (Texas) is not Paris (France).
        if wanted in self._accepted(predicate, extracted):
            return True
        parts = self._glossed(predicate, gold)  # gold's own gloss needs no evidence
        if parts and parts.could_rename() and said == self._term(predicate, parts.head):
            return True
        return self._means_the_same(predicate, said, wanted)

    def settles(self, predicate: Predicate, text: str, bare: str) -> bool:
        """Whether the text only adds am or pm to the other: `4:30 pm` or `16:30`, to `4:30`."""
        exact, vague = self._reading(predicate, fold(text)), self._reading(predicate, fold(bare))
        return exact is not None and vague is not None and adds_am_or_pm(exact, vague)

    def year_of(self, predicate: Predicate, text: str) -> int | None:
        """The year of a birthday, which its canonical form leaves out."""
        found = self._reading(predicate, _folded(predicate, text)) if predicate.value == "month_day" else None
        return int(found.key[:4]) if found and found.key[:4].isdigit() else None

    def _means_the_same(self, predicate: Predicate, said: str, wanted: str) -> bool:
        """Whether both terms are understood, and the extracted one says what gold's does."""
        extracted = self._reading(predicate, said)
        gold = extracted and self._reading(predicate, wanted)
        if not extracted or not gold:
            return False
        if extracted.key == gold.key:
            return True
        match predicate.value:
            case "phone":
                return same_line(said, wanted, self.region.upper())
            case "number":
                return same_amount(extracted, gold)
            case "rrule":
                return same_schedule(extracted.key, gold.key)
            case "datetime":
                return has_day_and_time(extracted, gold)
            case "date" | "month_day" | "time" | "text":
                return has_month_day(extracted, gold) or (":" in extracted.key and same_digits(said, wanted))
        return False

    def _accepted(self, predicate: Predicate, folded: str) -> set[str]:
        """The terms of the gold values that its words satisfy."""
        terms = {self._term(predicate, folded)}
        if (parts := self._glossed(predicate, folded)) and self._only_renames(predicate, parts):
            terms.add(self._term(predicate, parts.head))
        if predicate.synonyms and not self.exact:
            for spelling in (folded, self._bare(predicate, folded)):
                for heading in vocabulary(predicate).headings(spelling):
                    terms.add(self._bare(predicate, heading))
        return terms

    def _term(self, predicate: Predicate, folded: str) -> str:
        """The choice or synonym heading that it stands for, or else its own words."""
        if not predicate.choices and not predicate.synonyms:
            return self._bare(predicate, folded)
        listed = vocabulary(predicate, self.exact)
        term = listed.term(folded)
        if term == folded:
            term = listed.term(self._bare(predicate, folded))
        return self._bare(predicate, term)

    def _bare(self, predicate: Predicate, folded: str) -> str:
        """Free text without its article. A name has none: `An Nguyen`."""
        return without_article(folded) if self._is_loose(predicate) and predicate.name != "name" else folded

    def _glossed(self, predicate: Predicate, folded: str) -> Glossed | None:
        return glossed(folded) if self._is_loose(predicate) else None

    def _only_renames(self, predicate: Predicate, parts: Glossed) -> bool:
        """It takes evidence: by its form alone, `penicillin (negative)` is like `flax (linseed)`."""
        if self._term(predicate, parts.head) == self._term(predicate, parts.gloss):
            return True
        return parts.plainly_renames() or parts.is_renamed_in(self.talk)

    def _is_loose(self, predicate: Predicate) -> bool:
        return predicate.value in ("text", "entity") and not self.exact

    def _reading(self, predicate: Predicate, folded: str) -> Reading | None:
        """What its kind's grammar makes of it. A day with no year is the last one if the turn says so."""
        kind = predicate.value
        if len(folded) > _LONGEST or _is_worded(predicate):
            return None
        # Leaving `today` out where it cannot matter lets fixtures share the cache.
        calendar = _calendar(self.region, self.today if kind in _RELATIVE else None)
        found = read_as(kind, folded, calendar)
        if self.turn and calendar.today and kind != "rrule":
            earlier = read_as(kind, folded, replace(calendar, past=True))
            if earlier and earlier != found and self._is_told_as_past(earlier, calendar):
                return earlier
        return found

    def _is_told_as_past(self, earlier: Reading, calendar: Calendar) -> bool:
        day = earlier.key.partition("T")[0].lstrip("-")  # with or without its year
        return any(past.isoformat().endswith(day) for past in past_days(self.turn, calendar))


@lru_cache(maxsize=1024)
def _calendar(region: str, today: date | None) -> Calendar:
    return Calendar(region.upper(), today)


def _folded(predicate: Predicate, text: str) -> str:
    is_quantity = predicate.value == "quantity" and len(text) <= _LONGEST
    return fold_quantity(text) if is_quantity else fold(text)


def _shared_part(kind: ValueKind, found: Reading) -> str:
    """The part of a reading that no rule about a pair lets differ."""
    match kind:
        case "phone":
            return last_digits(found)
        case "number":
            return found.key.partition(" ")[0]
        case "rrule":
            return days_of(found.key)
        case "date" | "month_day" | "datetime" | "time" | "text":
            day = found.key.partition("T")[0]
            return day[2:5] if ":" in day else day[-5:]  # :MM, since 4:30 may be 16:30; or MM-DD
    return found.key


def _is_worded(predicate: Predicate) -> bool:
    """Whether its values have no grammar."""
    return predicate.value in ("choice", "entity") or (predicate.value == "text" and not predicate.plain)

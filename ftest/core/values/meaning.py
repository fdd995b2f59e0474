"""Reads and compares values by their predicate's kind."""

from dataclasses import dataclass
from datetime import date

from ftest.core.records.facts import QUALIFIERS
from ftest.core.records.ontology import Predicate
from ftest.core.values.choices import vocabulary
from ftest.core.values.numbers import same_amount
from ftest.core.values.phones import same_line
from ftest.core.values.readers import LONGEST, has_month_day, reading
from ftest.core.values.reading import Reading
from ftest.core.values.text import fold
from ftest.core.values.times import same_digits

DAY = Predicate("day", "date")
"""The kind of `valid_from` and `valid_until`."""

RULE = Predicate("recurrence", "rrule")
"""The kind of `recurrence`."""

QUALIFIER_KINDS = {one.key: Predicate(one.key, one.kind) for one in QUALIFIERS}


@dataclass(frozen=True, slots=True)
class Values:
    region: str = "US"
    today: date | None = None

    def read(self, predicate: Predicate, text: str) -> str | None:
        """The canonical form of a typed value, if all of it is understood."""
        if predicate.value == "choice":
            return vocabulary(predicate).choice(fold(text))
        found = self._reading(predicate, fold(text))
        return found.canonical if found else None

    def canonical(self, predicate: Predicate, text: str) -> str:
        """The canonical form, or else the text exactly as written."""
        return self.read(predicate, text) or text

    def key(self, predicate: Predicate, text: str) -> str:
        """Values with equal keys are the same value."""
        term = term_of(predicate, text)
        found = self._reading(predicate, term)
        return found.key if found else term

    def satisfies(self, predicate: Predicate, extracted: str, gold: str) -> bool:
        """Whether an extracted value is right: it has gold's key, or a rule about the pair accepts it."""
        if extracted == gold:
            return True
        said, wanted = term_of(predicate, extracted), term_of(predicate, gold)
        if said == wanted or (
            predicate.synonyms and wanted in vocabulary(predicate).headings(fold(extracted))
        ):
            return True
        one = self._reading(predicate, said)
        other = one and self._reading(predicate, wanted)
        if not one or not other:
            return False
        if one.key == other.key:
            return True
        match predicate.value:
            case "phone":
                return same_line(one, other)
            case "number":
                return same_amount(one, other)
            case "date" | "month_day" | "time" | "text":
                return has_month_day(one, other) or (":" in one.key and same_digits(said, wanted))
        return False

    def _reading(self, predicate: Predicate, folded: str) -> Reading | None:
        kind = predicate.value
        if len(folded) > LONGEST or is_worded(predicate):
            return None
        # Leaving `today` out where it cannot matter lets fixtures share the cache.
        return reading(kind, folded, self.region.upper(), self.today if kind in ("date", "rrule") else None)


def is_worded(predicate: Predicate) -> bool:
    """Whether its values have no grammar, so that one satisfies only its `accepted_terms`."""
    return predicate.value in ("choice", "entity") or (predicate.value == "text" and not predicate.plain)


def accepted_terms(predicate: Predicate, text: str) -> set[str]:
    """Its own term, and each heading that lists it as a synonym."""
    headings = vocabulary(predicate).headings(fold(text)) if predicate.synonyms else ()
    return {term_of(predicate, text), *headings}


def term_of(predicate: Predicate, text: str) -> str:
    folded = fold(text)
    return vocabulary(predicate).term(folded) if predicate.choices or predicate.synonyms else folded

"""Reads and compares values by their predicate's kind."""

from dataclasses import dataclass
from datetime import date

from ftest.core.ontology import Predicate
from ftest.core.values.choices import read_boolean, vocabulary
from ftest.core.values.emails import read_email
from ftest.core.values.pronouns import read_pronoun
from ftest.core.values.rrules import read_rrule
from ftest.core.values.text import fold

DAY = Predicate("day", "date")
RULE = Predicate("recurrence", "rrule")

_READERS = {"boolean": read_boolean, "email": read_email, "pronoun": read_pronoun, "rrule": read_rrule}


@dataclass(frozen=True, slots=True)
class Values:
    region: str = "US"
    today: date | None = None

    def read(self, predicate: Predicate, text: str) -> str | None:
        if predicate.value == "choice":
            return vocabulary(predicate).choice(fold(text))
        reader = _READERS.get(predicate.value)
        return reader(fold(text)) if reader else None

    def canonical(self, predicate: Predicate, text: str) -> str:
        return self.read(predicate, text) or text

    def key(self, predicate: Predicate, text: str) -> str:
        return vocabulary(predicate).term(fold(self.canonical(predicate, text)))

    def satisfies(self, predicate: Predicate, extracted: str, gold: str) -> bool:
        return self.key(predicate, extracted) == self.key(predicate, gold)

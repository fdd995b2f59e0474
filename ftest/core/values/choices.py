"""Values from a list: booleans, a predicate's choices, and its synonym table."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from ftest.core.records.ontology import Predicate
from ftest.core.values.text import fold

_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "yeah", "yep", "on", "1"), "true") | dict.fromkeys(
    ("false", "f", "no", "n", "nope", "off", "0"), "false"
)


def read_boolean(text: str) -> str | None:
    return _BOOLEANS.get(text.rstrip(".!"))


class Vocabulary:
    """One predicate's choices and synonyms. A spelling that fits two of them stands for neither."""

    def __init__(self, predicate: Predicate, exact: bool) -> None:
        table = {} if exact else predicate.synonyms
        self._choices = {fold(choice): choice for choice in predicate.choices}
        self._listed_under: dict[str, set[str]] = defaultdict(set)
        self._terms = {*self._choices, *map(fold, table)}
        for term, synonyms in table.items():
            for synonym in synonyms:
                self._listed_under[fold(synonym)].add(fold(term))
        self._spaced: dict[str, set[str]] = defaultdict(set)
        for choice in self._choices:
            self._spaced[_spaced(choice)].add(choice)

    def term(self, text: str) -> str:
        """The folded choice or synonym heading that the text stands for, or else the text."""
        if text in self._terms:
            return text
        terms = self._listed_under.get(text) or self._spaced.get(_spaced(text)) or set()
        return next(iter(terms)) if len(terms) == 1 else text

    def choice(self, text: str) -> str | None:
        return self._choices.get(self.term(text))

    def headings(self, synonym: str) -> Collection[str]:
        return self._listed_under.get(synonym, ())


@lru_cache(maxsize=1024)
def vocabulary(predicate: Predicate, exact: bool = False) -> Vocabulary:
    """With `exact`, of its choices alone."""
    return Vocabulary(predicate, exact)


def _spaced(text: str) -> str:
    return text.replace("_", " ").replace("-", " ")

"""Values that have no grammar: those from a list, and free text.

A leading article does not change what free text means, nor does a gloss that only renames it.

Unless both names are listed or one is initials, such a gloss has up to four words, with no figure and no
word that narrows, denies or dates. The gloss alone earns nothing, since `milk (goat)` is not `goat`.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from ftest.core.language import word_lists, word_set
from ftest.core.records.ontology import Predicate
from ftest.core.values.reading import any_of, by_spelling, fold

_LISTS = word_lists("values")
_BOOLEANS = by_spelling(_LISTS["booleans"])
_PRONOUNS = by_spelling(_LISTS["pronouns"])
_SMALL_WORDS = word_set(_LISTS["text"]["small_words"])
_QUALIFYING = word_set(_LISTS["text"]["qualifying"])
_REGIONAL_NAMES = [set(names) for names in _LISTS["text"]["regional_names"]]

_AFTER_NO_ARTICLE = any_of(_LISTS["text"]["after_no_article"].split())
_ARTICLE = re.compile(rf"the |an? (?=[^\W\d_])(?!(?:{_AFTER_NO_ARTICLE}|little$)\b)")
_GLOSSED = re.compile(r"([^()\[\]]+?) (?:\(([^()]+)\)|\[([^\[\]]+)\])")
_ALIAS = re.compile(r"(?:a\.?k\.?a\.?|i\.e\.|also (?:called|known as)|known as|that is),? ")
_NAME = re.compile(r"[^\d:;?!<>=%]+")
_LONGEST_NAME = 4  # words
_DENIAL_OR_PAST = re.compile(r"\b(?:\w+n't|\w{2,}[^\We]ed)\b")
# What stands between two names of one thing in talk.
_RENAMING = (
    r"(?:a\.?k\.?a\.?|i\.?e\.?|that is|that's|which is|meaning|means|short for|known as|you know|i mean"
    r"|(?:(?:what|as) )?(?:\w+ ){0,2}call(?:s|ed)?(?: it| them)?)"
)


def read_boolean(text: str) -> str | None:
    """`true` or `false`."""
    return _BOOLEANS.get(text.rstrip(".!"))


def read_pronoun(text: str) -> str | None:
    """`she/her` is `she`. Mixed pronouns keep their order, which states a preference: `she/they`."""
    forms = re.sub(r"[/,&|-]", " ", text.strip("().").removesuffix(" pronouns")).split()
    families = [_PRONOUNS.get(form, "") for form in forms if form not in ("and", "or")]
    return "/".join(dict.fromkeys(families)) if families and all(families) else None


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
        """The choice that the text stands for, as the ontology spells it."""
        return self._choices.get(self.term(text))

    def spellings(self, text: str) -> set[str]:
        """The folded text, with its heading and all the other synonyms under that."""
        term = self.term(text)
        return {text, term, *(synonym for synonym, terms in self._listed_under.items() if term in terms)}

    def headings(self, synonym: str) -> Collection[str]:
        """Every heading that lists this synonym."""
        return self._listed_under.get(synonym, ())


@lru_cache(maxsize=1024)
def vocabulary(predicate: Predicate, exact: bool = False) -> Vocabulary:
    """The predicate's Vocabulary, made once. With `exact`, of its choices alone."""
    return Vocabulary(predicate, exact)


def _spaced(text: str) -> str:
    return text.replace("_", " ").replace("-", " ")


class Glossed(NamedTuple):
    """`groundnut (peanuts)`: a head, and the gloss in brackets that closes it."""

    head: str
    gloss: str
    is_alias: bool  # the gloss opened with `aka` or the like

    def could_rename(self) -> bool:
        """Whether the gloss has the form of a name. `except goat` and `2019` have not."""
        if len(self.gloss.split()) > _LONGEST_NAME or not _NAME.fullmatch(self.gloss):
            return False
        return _QUALIFYING.isdisjoint(re.findall(r"\w+", self.gloss)) and not _DENIAL_OR_PAST.search(
            self.gloss
        )

    def plainly_renames(self) -> bool:
        """The two are initials and their words, or regional names; or the gloss says that it renames."""
        head, gloss = (without_article(text).replace(".", "") for text in (self.head, self.gloss))
        names = {head.removesuffix("s"), gloss.removesuffix("s")}
        return (
            (self.is_alias and self.could_rename())
            or gloss in _initials(head)
            or head in _initials(gloss)
            or any(names <= group for group in _REGIONAL_NAMES)
        )

    def is_renamed_in(self, talk: str) -> bool:
        """Whether the talk gives the gloss as another name for the head.

        `Paris, France` and `peanuts, we call them epa` do. `goat milk` and `nuts and eggs` do not.
        """
        head, gloss = (re.escape(without_article(text)) for text in (self.head, self.gloss))
        pause, article = r"(?:, | ?[(\[] ?| - )", "(?:the |an? )?"
        link = rf"(?:{pause}| )(?:or )?{_RENAMING},? {article}"
        set_off = rf"{head}(?:{pause}| ){article}{gloss}(?=[.!?;)\]]|$|,? (?:and |but |so )?(?:i|we)\b)"
        either = re.compile(rf"\b(?:{set_off}|{head}{link}{gloss}\b|{gloss}{link}{head}\b)")
        return self.could_rename() and any(either.search(fold(line)) for line in talk.splitlines())


def without_article(text: str) -> str:
    article = _ARTICLE.match(text)
    return text[article.end() :] if article else text


def glossed(text: str) -> Glossed | None:
    """The two parts of a text that closes with a gloss in brackets."""
    found = _GLOSSED.fullmatch(text) if text.endswith((")", "]")) else None
    if not found:
        return None
    gloss = found[2] or found[3]
    alias = _ALIAS.match(gloss)
    return Glossed(found[1], gloss[alias.end() :] if alias else gloss, bool(alias))


def _initials(text: str) -> set[str]:
    """With and without the small words: `dwp` and `dfwap`."""
    every = text.replace("-", " ").split()
    main = [word for word in every if word not in _SMALL_WORDS]
    return {"".join(word[0] for word in words) for words in (every, main) if len(words) > 1}

"""Whether a "name" is one, and whether anybody said it."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import pairwise

from ftest.core.identity import lexicon
from ftest.core.identity.mention import is_speaker, read_mention
from ftest.core.identity.phrase import explained, term_for
from ftest.core.identity.relation import UNSTATED, fit
from ftest.core.identity.words import POSSESSIVE, spaced, stem, tokens, words
from ftest.core.values.calendar_words import MONTHS
from ftest.core.values.dates import read_day

_STAND_IN = re.compile(r"[<\[{(].*[>\]})]|e\d+[a-z]?", re.IGNORECASE | re.DOTALL)
_NUMBERED = re.compile(r"([a-z]+)\d")
_PLAIN_WORDS = frozenset(map(stem, lexicon.FILLER | lexicon.GENERIC))


def is_person(entity_type: str) -> bool:
    return entity_type.casefold() in ("person", "people", "human", "individual", "contact", "child", "adult")


@lru_cache(maxsize=8192)
def name_words(name: str) -> tuple[str, ...]:
    """A person's name without its titles: `Dr Okafor` and `Aunt Rosa` are Okafor and Rosa."""
    spoken = words(name)
    while len(spoken) > 1 and (spoken[0] in lexicon.TITLES or _is_title(spoken[0])):
        spoken = spoken[1:]
    return spoken


def _is_title(word: str) -> bool:
    return word in lexicon.TERMS and word not in lexicon.ALSO_NAMES


@lru_cache(maxsize=8192)
def real_name(name: str | None, mention: str, entity_type: str) -> str | None:
    """The name, unless it is only a description, a pronoun or a stand-in such as `unknown`."""
    name = (name or "").strip()
    spoken = words(name)
    if not spoken or _STAND_IN.fullmatch(name) or is_speaker(name):
        return None
    if spoken == ("n", "a") or all(word in lexicon.NO_NAME for word in spoken):
        return None
    if is_person(entity_type):
        return None if _is_other_data(name) or _describes_a_person(name, mention) else name
    determined = spoken[0] in lexicon.MINE | lexicon.THEIRS | lexicon.ARTICLES
    return None if determined and len(spoken) > 1 and name[1:].islower() else name


def _is_other_data(name: str) -> bool:
    """What a model puts in the field for want of a name: an address, a number, a date or its own `mum2`."""
    spoken = words(name)
    has_digits = [word for word in spoken if word[0].isdigit()]
    in_figures = has_digits and all(word in (*has_digits, *MONTHS, "of", "the") for word in spoken)
    is_date = bool(in_figures or (not MONTHS.keys().isdisjoint(spoken) and read_day(" ".join(spoken), "US")))
    numbered = (found[1] for found in map(_NUMBERED.fullmatch, spoken) if found)
    return "@" in name.lstrip("@") or is_date or any(map(term_for, numbered))


def _describes_a_person(name: str, mention: str) -> bool:
    spoken = words(name)
    around = read_mention(mention, spoken)
    if len(spoken) == 1 and spoken[0] in lexicon.ALSO_NAMES:
        # Tia is a name, unless she is the aunt.
        as_term = read_mention(name).relations
        agrees = any(fit(one, other) for one in as_term for other in around.relations)
        return agrees or (not around.relations and words(mention) != spoken)
    if len(spoken) == 1 and spoken[0] in ("an", "my") and name.istitle():
        return False
    if all(explained(word) or word.isdigit() or word in lexicon.NO_NAME for word in spoken):
        return True
    if set(spoken) <= around.possessors and words(mention).count(spoken[0]) == 1:
        return True  # `Erin's mother` is not called Erin
    itself = read_mention(name)
    if itself.name:
        return False
    if itself.relations and (itself.relations[0].anchor != UNSTATED or spoken[0] in ("the", "a")):
        return True
    if itself.familiar and not itself.wording:
        return True  # `Stepdad`, `Mother-in-law`
    if itself.familiar and (POSSESSIVE in tokens(name) or (term_for(spoken[-1]) and not name.istitle())):
        return True
    # `luthier`, taken from `my luthier`
    whole = read_mention(mention)
    return (
        not whole.name
        and not around.relations
        and set(spoken) < set(words(mention))
        and bool(whole.relations)
    )


class Transcript:
    """All the words of a conversation."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = tuple(texts)

    @cached_property
    def _running(self) -> str:
        return " | ".join(map(spaced, self._texts))

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self._running.split())

    @cached_property
    def _possessors(self) -> frozenset[str]:
        """Speech-to-text writes `erins mom`. In `my husband marks exams`, the s is a verb's."""
        return frozenset(
            word[:-1]
            for before, word in pairwise(["|", *self._running.split()])
            if word.endswith("s") and before not in ("he", "she", "it", "who") and not term_for(before)
        )

    def has(self, word: str) -> bool:
        # Other scripts inflect a name, or put no space round it.
        return (
            word in self._words or word in self._possessors or (not word.isascii() and word in self._running)
        )

    def invents(self, name: str, entity_type: str) -> bool:
        """A name must be said whole. A thing's may gain a plain word: `Soccer Practice` for `soccer`."""
        if is_person(entity_type):
            spoken = name_words(name)
            return not all(map(self.has, spoken)) and not self.has("".join(spoken))
        unsaid = {stem(word) for word in words(name) if not self.has(word)} - _PLAIN_WORDS
        return bool(unsaid) and not unsaid <= set(map(stem, self._words))

    def side_by_side(self, name: tuple[str, ...], mention: str) -> bool:
        """`my landlord Dov`, `Dov is my landlord`: the talk itself says that they are one."""
        pair = (" ".join(name), " ".join(words(mention)))
        return any(
            f" {first}{link}{second} " in self._running
            for first, second in (pair, pair[::-1])
            for link in (" ", " is ")
        )

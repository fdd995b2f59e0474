"""Are these two one entity? Names decide first, and then descriptions."""

from enum import StrEnum
from functools import lru_cache
from itertools import product, takewhile
from typing import Literal, NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.descriptions import (
    description_fit,
    descriptions_conflict,
    descriptions_differ,
    descriptions_exclude,
)
from ftest.core.identity.mention import Name
from ftest.core.identity.names import forms_of_one_name, same_name
from ftest.core.identity.profile import GENERIC_STEMS, Profile
from ftest.core.identity.routes import FITS_LOOSELY
from ftest.core.identity.words import script_of, stem, words

Sameness = Literal["same", "different", "unknown"]

# Likeness, as in `routes`. Any name outranks the best of descriptions.
POSSIBLE = 1  # one of the two could be anybody
_SAME_TYPE = 1
_NAME_FORM = 64
_WHOLE_NAME = 96


class Ground(StrEnum):
    """Why a verdict is what it is."""

    WHOLE_NAME = "they have the same name"
    NAME_FORM = "one name is a form of the other"
    DESCRIPTION = "they are described alike"
    OTHER_NAME = "their names differ"
    OTHER_DESCRIPTION = "their descriptions are of two"
    ANONYMOUS = "one of them could be anybody"
    NOTHING_SHARED = "they have nothing in common"


class Verdict(NamedTuple):
    answer: Sameness
    ground: Ground
    likeness: int = 0  # ranks the candidates for one entity; 0 for one that is no candidate

    @property
    def by_name(self) -> bool:
        return self.ground in (Ground.WHOLE_NAME, Ground.NAME_FORM)


@lru_cache(maxsize=1 << 16)
def compare_entities(a: Profile, b: Profile) -> Verdict:
    """Whether two entities are one, going only by what they are called.

    `same`: they have a name or a description in common, and nothing denies it. Several may be the same as
    one entity (two sons, for `my son`), and then `likeness` ranks them.
    `different`: something that ftest understands denies it.
    `unknown`: neither. Words that ftest does not know are no conflict, and no match either.

    `Dana, my sister` and `Dr Dana Reyes` are the same; `my landlord` and `my friend` are different; and of
    `my egbon` and `my elder brother` it is unknown.
    """
    names = compare_names(a, b)
    if names == "different":
        return Verdict("different", Ground.OTHER_NAME)
    if a.person == b.person and _descriptions_deny(a, b, names):
        return Verdict("different", Ground.OTHER_DESCRIPTION)
    if a.anonymous or b.anonymous:
        return Verdict("unknown", Ground.ANONYMOUS, POSSIBLE if a.type == b.type else 0)
    if a.person != b.person:
        # A mistaken type is forgiven only on the very same words.
        if (a.name and a.name == b.name) or words(a.mention) == words(b.mention):
            return Verdict("same", Ground.DESCRIPTION, FITS_LOOSELY)
        return Verdict("unknown", Ground.NOTHING_SHARED)

    fit = description_fit(a, b)
    likeness = fit + _SAME_TYPE if a.type == b.type else fit
    if _have_one_whole_name(a, b) and (names == "same" or not a.person):
        return Verdict("same", Ground.WHOLE_NAME, _WHOLE_NAME + likeness)
    if a.person and (names == "same" or _is_called(a, b) or _is_called(b, a)):
        return Verdict("same", Ground.NAME_FORM, _NAME_FORM + likeness)
    if fit:
        return Verdict("same", Ground.DESCRIPTION, likeness)
    return Verdict("unknown", Ground.NOTHING_SHARED)


def compare_names(a: Profile, b: Profile) -> Sameness:
    """`same` if some name of one is a form of some name of the other.

    It is unknown if either has no name, or if they are in two scripts: Ελένη may be Eleni.
    """
    if not accents_conflict(a, b):
        if a.name and a.name == b.name:
            return "same"
        if any(_is_one_name(first, second, a, b) for first, second in product(a.names, b.names)):
            return "same"
    if a.name and b.name and script_of(a.name[0]) == script_of(b.name[0]):
        return "different"
    return "unknown"


def accents_conflict(a: Profile, b: Profile) -> bool:
    """Hung may be Hùng or Hưng, but those are two names."""
    for (word, marks), (other_word, other_marks) in product(a.accents, b.accents):
        if word == other_word and marks != other_marks:
            return True
    return False


def _descriptions_deny(a: Profile, b: Profile, names: Sameness) -> bool:
    """A shared name outweighs descriptions that one person could have: my friend Dot, my neighbour Dot."""
    if not a.person:
        return not _have_one_whole_name(a, b) and descriptions_conflict(a, b)
    return descriptions_exclude(a, b) if names == "same" else descriptions_conflict(a, b)


def _have_one_whole_name(a: Profile, b: Profile) -> bool:
    return bool(a.name) and same_name(a.name, b.name)


def _is_one_name(first: Name, second: Name, a: Profile, b: Profile) -> bool:
    if a.person or b.person or same_name(first, second):
        return forms_of_one_name(first, second)
    if a.type == b.type == "place" and first[0] != second[0]:
        return False  # Leeds may be Leeds, England; York is not New York
    shorter, longer = sorted((set(map(stem, name)) - GENERIC_STEMS for name in (first, second)), key=len)
    return shorter <= longer


def _is_called(unnamed: Profile, named: Profile) -> bool:
    """`my friend priya`: a name in lower case is not told from other words until the other side gives it."""
    if unnamed.name or not named.name or stem(named.name[0]) not in unnamed.wording:
        return False
    before_any_clause = takewhile(lambda word: word not in lexicon.CLAUSE, words(unnamed.mention))
    return named.name[0] in before_any_clause and not descriptions_differ(unnamed, named)

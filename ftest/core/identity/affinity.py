"""How strongly identity says that two entities are one. Zero: nothing says so, or something denies it."""

from functools import lru_cache
from itertools import product, takewhile

from ftest.core.identity import lexicon
from ftest.core.identity.difference import (
    descriptions_conflict,
    names_agree,
    names_conflict,
    namesakes_conflict,
    relations_fit,
)
from ftest.core.identity.names import same_name
from ftest.core.identity.profile import GENERIC, Profile
from ftest.core.identity.relation import FITS, FITS_LOOSELY
from ftest.core.identity.words import stem, words

POSSIBLE = 1  # one of them could be anybody
SAME_NAME, SHORTER_NAME = 96, 64
SAME_OWNER, SAME_KIND = 4, 2  # of things that fit already
ASIDE = 2  # less for a description that is not the main one


@lru_cache(maxsize=1 << 16)
def affinity(a: Profile, b: Profile) -> int:
    evidence = _evidence(a, b)
    return 0 if not evidence or ruled_out(a, b) else evidence


def _evidence(a: Profile, b: Profile) -> int:
    if a.anonymous or b.anonymous:
        return POSSIBLE if a.type == b.type else 0
    if a.person != b.person:
        # A mistaken type is forgiven only on the very same words.
        return FITS_LOOSELY if (a.name and a.name == b.name) or words(a.mention) == words(b.mention) else 0
    evidence = _as_people(a, b) if a.person else _as_things(a, b)
    return evidence and evidence + (a.type == b.type)


def ruled_out(a: Profile, b: Profile) -> bool:
    if names_conflict(a, b):
        return True
    if a.person != b.person:
        return False
    if a.person:
        return namesakes_conflict(a, b) if names_agree(a, b) else descriptions_conflict(a, b)
    return not _has_the_name(a, b) and descriptions_conflict(a, b)


def described_differently(a: Profile, b: Profile) -> bool:
    """Both are described, and not alike. It need not follow that they are two."""
    if not a.person:
        return descriptions_conflict(a, b)
    return a.described and b.described and not description_fit(a, b)


def description_fit(a: Profile, b: Profile) -> int:
    """Of the two descriptions that agree best, whatever the names."""
    view_fit = _person_fit if a.person else _thing_fit
    if not a.others and not b.others:
        return view_fit(a, b)
    fits = (
        fit - ASIDE * (one is not a or other is not b)
        for one, other in product(a.views, b.views)
        if (fit := view_fit(one, other))
    )
    return max(fits, default=0)


def _has_the_name(a: Profile, b: Profile) -> bool:
    return bool(a.name) and same_name(a.name, b.name)


def _as_people(a: Profile, b: Profile) -> int:
    is_named = names_agree(a, b) or _is_called(a, b) or _is_called(b, a)
    return is_named * (SAME_NAME if _has_the_name(a, b) else SHORTER_NAME) + description_fit(a, b)


def _is_called(one: Profile, other: Profile) -> bool:
    """`my friend priya`: a name in lower case is not told from other words until the other side gives it."""
    if one.name or not other.name or stem(other.name[0]) not in one.wording:
        return False
    head = takewhile(lambda word: word not in lexicon.CLAUSE, words(one.mention))
    return other.name[0] in head and not described_differently(one, other)


def _person_fit(a: Profile, b: Profile) -> int:
    shared = min(len(a.wording & b.wording), 3)
    if a.gender and b.gender and a.gender != b.gender:
        return 0
    if a.relations and b.relations:
        fit = relations_fit(a, b)
        return fit and fit + 2 * shared
    return shared and FITS_LOOSELY + shared - 1


def _as_things(a: Profile, b: Profile) -> int:
    return SAME_NAME * _has_the_name(a, b) + description_fit(a, b)


def _thing_fit(a: Profile, b: Profile) -> int:
    best = max(_wording_fit(one, other) for one in _wordings(a) for other in _wordings(b))
    return best and best + SAME_OWNER * bool(relations_fit(a, b)) + SAME_KIND * bool(a.generic & b.generic)


def _wordings(thing: Profile) -> list[frozenset[str]]:
    named = [frozenset(map(stem, thing.name))] if thing.name else []
    return [*named, thing.wording | thing.generic]


def _wording_fit(a: frozenset[str], b: frozenset[str]) -> int:
    first, second = a - GENERIC, b - GENERIC
    if first and second:
        nested = first <= second or second <= first
        return FITS + 2 * (first == second) + 2 * (a == b) if nested else 0
    return FITS_LOOSELY + 2 * (a == b) if a & b else 0

"""How strongly identity says that two entities are one. Zero: they are never paired."""

from functools import lru_cache

from ftest.core.identity import lexicon
from ftest.core.identity.profile import Profile
from ftest.core.identity.relation import FITS, FITS_LOOSELY, ME, UNSTATED, fit
from ftest.core.identity.words import stem, words

POSSIBLE = 1  # one of them could be anybody
SAME_NAME, SHORTER_NAME = 96, 64
SAME_OWNER, SAME_KIND = 4, 2  # of things that fit already

_GENERIC = frozenset(map(stem, lexicon.GENERIC))


@lru_cache(maxsize=1 << 16)
def affinity(a: Profile, b: Profile) -> int:
    if conflict(a, b):
        return 0
    if a.anonymous or b.anonymous:
        return POSSIBLE if a.type == b.type else 0
    if a.person != b.person:
        # A mistaken type is forgiven only on the very same words.
        return FITS_LOOSELY if (a.name and a.name == b.name) or words(a.mention) == words(b.mention) else 0
    evidence = _as_people(a, b) if a.person else _as_things(a, b)
    return evidence and evidence + (a.type == b.type)


def conflict(a: Profile, b: Profile) -> bool:
    return names_conflict(a, b) or relations_conflict(a, b)


def names_conflict(a: Profile, b: Profile) -> bool:
    """`Dana` may be `Dana Reyes`; `Dana Cole` and `Dan` may not."""
    if not a.name or not b.name or "".join(a.name) == "".join(b.name):
        return False
    if a.person or b.person:
        return not _nested(frozenset(a.name), frozenset(b.name))
    first, second = (frozenset(map(stem, one.name)) - _GENERIC for one in (a, b))
    if a.type == b.type == "place":  # Leeds may be Leeds, England; York is not New York
        return not _nested(first, second) or a.name[0] != b.name[0]
    return not _nested(first, second)


def relations_conflict(a: Profile, b: Profile) -> bool:
    if a.person != b.person:
        return False
    if not a.person:
        return _owners_conflict(a, b)
    if a.gender and b.gender and a.gender != b.gender:
        return True
    if not a.relations or not b.relations or _relation_fit(a, b):
        return False
    if _name_evidence(a, b):
        # One Leo can be my son and Maya's friend, but not my brother and my boss.
        starts = {ME if one.relations[0].anchor == UNSTATED else one.relations[0].anchor for one in (a, b)}
        sure = all(one.familiar or one.relations[0].anchor != UNSTATED for one in (a, b))
        return sure and len(starts) == 1
    return True


def _owners_conflict(a: Profile, b: Profile) -> bool:
    pairs = [
        (one, other) for one in a.relations for other in b.relations if bool(one.steps) == bool(other.steps)
    ]
    return bool(pairs) and not any(fit(one, other) for one, other in pairs)


def _as_people(a: Profile, b: Profile) -> int:
    shared = len(a.wording & b.wording)
    evidence = _name_evidence(a, b) + _relation_fit(a, b)
    return evidence + 2 * min(shared, 3) if evidence else FITS_LOOSELY if shared else 0


def _relation_fit(a: Profile, b: Profile) -> int:
    return max((fit(one, other) for one in a.relations for other in b.relations), default=0)


def _name_evidence(a: Profile, b: Profile) -> int:
    if a.name and b.name:
        return (
            0 if names_conflict(a, b) else SAME_NAME if "".join(a.name) == "".join(b.name) else SHORTER_NAME
        )
    # A name in lower case is not told from other words until the other side gives it as one.
    name, wording = (a.name, b.wording) if a.name else (b.name, a.wording)
    return SHORTER_NAME if name and stem(name[0]) in wording else 0


def _as_things(a: Profile, b: Profile) -> int:
    if a.name and a.name == b.name:
        return SAME_NAME
    best = max(_wording_fit(one, other) for one in _wordings(a) for other in _wordings(b))
    if not best:
        return 0
    same_owner = any(fit(one, other) for one in a.relations for other in b.relations)
    return best + (SAME_OWNER if same_owner else 0) + (SAME_KIND if a.generic & b.generic else 0)


def _wordings(thing: Profile) -> list[frozenset[str]]:
    named = [frozenset(map(stem, thing.name))] if thing.name else []
    return [*named, thing.wording | thing.generic]


def _wording_fit(a: frozenset[str], b: frozenset[str]) -> int:
    first, second = a - _GENERIC, b - _GENERIC
    if first and second:
        return 0 if not _nested(first, second) else FITS + 2 * (first == second) + 2 * (a == b)
    return FITS_LOOSELY + 2 * (a == b) if a & b else 0


def _nested(a: frozenset[str], b: frozenset[str]) -> bool:
    return a <= b or b <= a

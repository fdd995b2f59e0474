"""The tie that a word such as `grandmother` names, and whether two accounts of a tie say the same."""

from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.mention import read_mention
from ftest.core.identity.relation import ME, Route, Step, fit, includes
from ftest.core.identity.words import words

Path = tuple[Step, ...]


class Tie(NamedTuple):
    """The subject is the other's `word`."""

    subject: str
    word: str
    other: str | None


@lru_cache(maxsize=8192)
def paths_of(word: str) -> tuple[Path, ...]:
    """Each way to read it; none unless all of it is understood: a `bonus daughter` may be no daughter."""
    said = read_mention(f"my {plain_tie(word)}")
    paths = tuple(way.steps for way in said.relations if way.anchor == ME)
    if not said.familiar or not all(step.known for path in paths for step in path):
        return ()
    if said.wording and any(step.kin for path in paths for step in path):
        return ()
    # Somebody's twin is their sibling, though `my twins` are children.
    return paths[-1:] if all(len(path) == 1 for path in paths) else paths


def plain_tie(word: str) -> str:
    """`aunt`, of `my aunt` and of `aunt_of`."""
    spoken = word.replace("_", " ").strip().removesuffix(" of")
    first, _, rest = spoken.partition(" ")
    return rest if rest and first.casefold() in lexicon.MINE | lexicon.THEIRS | lexicon.ARTICLES else spoken


def read_ties(word: str, *, backwards: bool) -> tuple[Path, ...]:
    """`backwards`: what the other is to the subject. A grandmother's is a grandchild."""
    paths = paths_of(word)
    return tuple(filter(None, map(_reversed, paths))) if backwards else paths


def same_tie(wanted: str, given: str, *, backwards: bool) -> bool:
    """A stepdaughter is no daughter, nor a partner a spouse. An unknown word matches only itself."""
    if not backwards and words(plain_tie(wanted)) == words(plain_tie(given)):
        return True
    return any(
        _kinds(one) == _kinds(other) and fit(Route(ME, one), Route(ME, other))
        for one in paths_of(wanted)
        for other in read_ties(_without_origin(given), backwards=backwards)
    )


def is_described_kind(wanted: str, given: str, described: Container[str], *, backwards: bool) -> bool:
    """A half-brother is a sibling, provided that one of the two is `described` as that kind of one."""
    wider = [path[0].kind for path in paths_of(wanted) if len(path) == 1]
    narrower = [path[0].kind for path in read_ties(given, backwards=backwards) if len(path) == 1]
    return any(
        includes(kind, own) and (own in described or _opposite(own) in described)
        for kind in wider
        for own in narrower
    )


def ties_differ(wanted: str, given: str, *, backwards: bool) -> bool:
    """Both are understood, and neither is even a kind of the other."""
    if not paths_of(wanted) or not paths_of(given):
        return False
    others = read_ties(given, backwards=backwards)
    return not any(fit(Route(ME, one), Route(ME, other)) for one in paths_of(wanted) for other in others)


def _without_origin(word: str) -> str:
    """A birth mother and an adoptive one are both mothers."""
    first, _, rest = plain_tie(word).replace("-", " ").partition(" ")
    return rest if first.casefold() in lexicon.ORIGINS else word


def _kinds(path: Path) -> list[str]:
    return [step.kind for step in path]


def _reversed(path: Path) -> Path:
    """Empty if some step has no opposite."""
    kinds = [_opposite(step.kind) for step in reversed(path)]
    return tuple(map(Step, kinds)) if all(kinds) else ()


def _opposite(kind: str) -> str:
    present = kind.removeprefix("former ")
    is_mutual = present in lexicon.MUTUAL or present.partition("/")[0] in (lexicon.SIBLING, lexicon.PARTNER)
    opposite = present if is_mutual else lexicon.OPPOSITE.get(present, "")
    return opposite and kind.removesuffix(present) + opposite

"""The tie that a word such as `grandmother` names, and whether two accounts of a tie say the same.

`backwards` always means that the given word is said from the other end: a grandchild, for a grandmother.
"""

from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.mention import read_mention
from ftest.core.identity.routes import ME, Route, Step, Steps, includes, route_fit
from ftest.core.identity.words import words


class Tie(NamedTuple):
    """The subject is the other's `word`."""

    subject: str
    word: str
    other: str | None


def plain_tie(word: str) -> str:
    """`aunt`, of `my aunt` and of `aunt_of`."""
    spoken = word.replace("_", " ").strip().removesuffix(" of")
    first, _, rest = spoken.partition(" ")
    return rest if rest and first.casefold() in lexicon.DETERMINERS else spoken


@lru_cache(maxsize=8192)
def read_tie(word: str, *, backwards: bool = False) -> tuple[Steps, ...]:
    """Each way to read it; none unless all of it is understood: a `bonus daughter` may be no daughter."""
    if backwards:
        return tuple(filter(None, map(_reversed, read_tie(word))))
    said = read_mention(f"my {plain_tie(word)}")
    readings = tuple(route.steps for route in said.routes if route.anchor == ME)
    steps = [step for reading in readings for step in reading]
    if not said.familiar or not all(step.is_known for step in steps):
        return ()
    if said.wording and any(step.is_kin for step in steps):
        return ()
    # Somebody's twin is their sibling, though `my twins` are children.
    return readings[-1:] if len(steps) == len(readings) else readings


def same_tie(wanted: str, given: str, *, backwards: bool) -> bool:
    """A stepdaughter is no daughter, nor a partner a spouse. An unknown word matches only itself."""
    if not backwards and words(plain_tie(wanted)) == words(plain_tie(given)):
        return True
    for first, second in product(read_tie(wanted), read_tie(_without_origin(given), backwards=backwards)):
        if [step.kind for step in first] == [step.kind for step in second] and _fit(first, second):
            return True
    return False


def are_one_tie(a: Tie, b: Tie) -> bool:
    """Of two ties between the same two people. `birth mother` says more than `parent`, and stays apart."""
    origins = [lexicon.ORIGINS.intersection(words(tie.word)) for tie in (a, b)]
    backwards = a.subject != b.subject
    is_same = same_tie(a.word, b.word, backwards=backwards) or same_tie(b.word, a.word, backwards=backwards)
    return is_same and origins[0] == origins[1]


def is_described_kind(wanted: str, given: str, described: Container[str], *, backwards: bool) -> bool:
    """A half-brother is a sibling, provided that one of the two is `described` as that kind of one."""
    for wider, narrower in product(read_tie(wanted), read_tie(given, backwards=backwards)):
        if len(wider) == len(narrower) == 1:
            kind = narrower[0].kind
            if includes(wider[0].kind, kind) and (kind in described or _opposite(kind) in described):
                return True
    return False


def ties_differ(wanted: str, given: str, *, backwards: bool) -> bool:
    """Both are understood, and neither is even a kind of the other."""
    if not read_tie(wanted) or not read_tie(given):
        return False
    return not any(_fit(*pair) for pair in product(read_tie(wanted), read_tie(given, backwards=backwards)))


def tie_from(tie: Tie, key: str) -> str:
    """What the other of its two people is to this one; empty if ftest has no word for that."""
    if tie.other == key:
        return plain_tie(tie.word)
    readings = read_tie(tie.word, backwards=True)
    if [len(steps) for steps in readings] != [1] or readings[0][0].kind.startswith("former"):
        return ""
    kind = readings[0][0].kind.rpartition("/")[2]
    return kind if kind in lexicon.TERMS else ""


def is_close(readings: Iterable[Steps]) -> bool:
    """A parent, child, sibling or partner."""
    return any(len(steps) == 1 and steps[0].is_kin for steps in readings)


def succeeds(new: Sequence[Steps], old: Sequence[Steps]) -> bool:
    """Between two people, one kind of partnership ends another: the boyfriend has become the husband."""
    if any([len(steps) for steps in readings] != [1] for readings in (new, old)):
        return False
    now, before = new[0][0].kind, old[0][0].kind
    are_partnerships = all(kind.removeprefix("former ").startswith(lexicon.PARTNER) for kind in (now, before))
    both_are_over = now.startswith("former") and before.startswith("former")
    return are_partnerships and not includes(now, before) and not both_are_over


def _fit(first: Steps, second: Steps) -> bool:
    return bool(route_fit(Route(ME, first), Route(ME, second)))


def _without_origin(word: str) -> str:
    """A birth mother and an adoptive one are both mothers."""
    first, _, rest = plain_tie(word).replace("-", " ").partition(" ")
    return rest if first.casefold() in lexicon.ORIGINS else word


def _reversed(steps: Steps) -> Steps:
    """Empty if some step has no opposite."""
    kinds = [_opposite(step.kind) for step in reversed(steps)]
    return tuple(map(Step, kinds)) if all(kinds) else ()


def _opposite(kind: str) -> str:
    """Empty if the lexicon has none."""
    present = kind.removeprefix("former ")
    if present in lexicon.MUTUAL or Step(present).family in (lexicon.SIBLING, lexicon.PARTNER):
        return kind
    if present in lexicon.OPPOSITE:
        return kind.removesuffix(present) + lexicon.OPPOSITE[present]
    return ""

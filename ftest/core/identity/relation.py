"""How one person stands to another, and how well two accounts of that agree."""

from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity.lexicon import KIN, KINDS, RELATIVE, SHORTCUTS

ME = "<me>"
OTHER = "<other>"  # `her mother`: somebody's, but not the speaker's
UNSTATED = "<unstated>"  # `the mother`

FITS, FITS_LOOSELY = 16, 8


class Step(NamedTuple):
    kind: str
    gender: str | None = None
    order: str | None = None
    ordinal: str | None = None
    age: str | None = None
    field: frozenset[str] = frozenset()  # of a role: the `piano` in `piano teacher`

    @property
    def kin(self) -> bool:
        return self.kind.partition("/")[0] in KIN

    @property
    def known(self) -> bool:
        """Otherwise its kind is just the word that was said."""
        return self.kind.removeprefix("former ") in KINDS


class Route(NamedTuple):
    anchor: str  # whom the path starts from: ME, OTHER, UNSTATED or a name
    steps: tuple[Step, ...]
    placed: bool = False  # we know who the named anchor is, so they cannot stand for just anybody

    def then(self, steps: tuple[Step, ...]) -> list["Route"]:
        """This path continued, and the shorter one to the same person if there is one."""
        longer = [Route(self.anchor, self.steps + steps)]
        if self.steps and (kind := SHORTCUTS.get((self.steps[-1].kind, steps[0].kind))):
            longer.append(Route(self.anchor, (*self.steps[:-1], steps[0]._replace(kind=kind), *steps[1:])))
        return longer


def includes(wider: str, narrower: str) -> bool:
    return wider == narrower or narrower.startswith(wider + "/")


@lru_cache(maxsize=8192)
def fit(a: Route, b: Route) -> int:
    """0 if the two cannot be one person; otherwise higher the more they say alike."""
    if len(a.steps) > len(b.steps):
        a, b = b, a
    anchors = {a.anchor, b.anchor}
    if _same_anchor(a.anchor, b.anchor) or anchors == {UNSTATED, ME}:
        if _any_relative(a, b) or _any_relative(b, a):
            return FITS_LOOSELY
        if len(a.steps) == len(b.steps):
            return _steps_fit(a.steps, b.steps, FITS)
    if len(a.steps) == len(b.steps):
        vague = UNSTATED in anchors or (OTHER in anchors and ME not in anchors)
        return _steps_fit(a.steps, b.steps, FITS_LOOSELY) if vague else 0
    # `her husband` and `Dana's husband` may be `my sister's husband`; `my husband` may not.
    if a.anchor == ME or a.placed or not a.steps or a.anchor == b.anchor != UNSTATED:
        return 0
    return _steps_fit(a.steps, b.steps[-len(a.steps) :], FITS_LOOSELY)


def _same_anchor(a: str, b: str) -> bool:
    first, second = set(a.split()), set(b.split())
    return first <= second or second <= first


def _any_relative(vague: Route, exact: Route) -> bool:
    return [step.kind for step in vague.steps] == [RELATIVE] and all(step.kin for step in exact.steps)


def _steps_fit(a: tuple[Step, ...], b: tuple[Step, ...], base: int) -> int:
    for first, second in zip(a, b, strict=True):
        if not (includes(first.kind, second.kind) or includes(second.kind, first.kind)):
            return 0
        if first.field and second.field and not first.field & second.field:
            return 0
        base += first.kind == second.kind
        for one, other in zip(first[1:5], second[1:5], strict=True):
            if one and other:
                if one != other:
                    return 0
                base += 2
    return base

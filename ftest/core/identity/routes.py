"""The way from one person to another, and how well two accounts of it agree.

`my sister's husband` is the Route from ME by two Steps: a female sibling, then a male spouse.
"""

from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity.lexicon import KIN, KINDS, PARTNER, RELATIVE, SHORTCUTS, family_of

ME = "<me>"
OTHER = "<other>"  # `her mother`: somebody's, but not the speaker's
UNSTATED = "<unstated>"  # `the mother`

# Likeness is a rank, with no unit: it only says which of two candidates is the better one.
FITS = 16  # from the same person, by the same steps
FITS_LOOSELY = 8  # the same steps, from somebody who may be the same
SAME_KIND = 1  # for each step of the very same kind, not merely a kind that includes the other
SAME_DETAIL = 2  # for each gender, order or age that both give


class Step(NamedTuple):
    kind: str
    gender: str | None = None
    order: str | None = None
    ordinal: str | None = None
    age: str | None = None
    field: frozenset[str] = frozenset()  # of a role: the `piano` in `piano teacher`

    @property
    def family(self) -> str:
        return family_of(self.kind)

    @property
    def is_kin(self) -> bool:
        return self.family in KIN

    @property
    def is_known(self) -> bool:
        """Otherwise its kind is just the word that was said."""
        return self.kind.removeprefix("former ") in KINDS

    @property
    def details(self) -> tuple[str | None, ...]:
        return self.gender, self.order, self.ordinal, self.age


Steps = tuple[Step, ...]


class Route(NamedTuple):
    anchor: str  # whom it starts from: ME, OTHER, UNSTATED or a name
    steps: Steps = ()
    placed: bool = False  # we know who the named anchor is, so they cannot stand for just anybody

    def then(self, steps: Steps) -> list["Route"]:
        """This route continued, and the shorter one to the same person if there is one."""
        routes = [Route(self.anchor, self.steps + steps)]
        if self.steps and (kind := SHORTCUTS.get((self.steps[-1].kind, steps[0].kind))):
            routes.append(Route(self.anchor, (*self.steps[:-1], steps[0]._replace(kind=kind), *steps[1:])))
        if self.steps and steps[1:] and self.steps[-1].family == PARTNER and steps[0] == Step(PARTNER):
            routes.append(Route(self.anchor, self.steps[:-1] + steps[1:]))  # my husband's mother-in-law
        return routes


def continued(starts: list[Route], endings: list[Steps]) -> tuple[Route, ...]:
    """Every route that begins with one of the starts, and goes on by one of the endings."""
    routes: list[Route] = []
    for start in starts:
        for steps in endings:
            routes += start.then(steps)
    return tuple(routes)


def includes(wider: str, narrower: str) -> bool:
    """Of two kinds: `doctor` includes `doctor/surgeon`."""
    return wider == narrower or narrower.startswith(wider + "/")


@lru_cache(maxsize=8192)
def route_fit(a: Route, b: Route) -> int:
    """0 if the two do not lead to one person; otherwise higher the more they say alike."""
    if len(a.steps) > len(b.steps):
        a, b = b, a
    anchors = {a.anchor, b.anchor}
    same_start = _same_anchor(a.anchor, b.anchor) or anchors == {UNSTATED, ME}
    if same_start and (_is_any_relative(a, b) or _is_any_relative(b, a)):
        return FITS_LOOSELY
    if len(a.steps) == len(b.steps):
        if same_start:
            return _steps_fit(a.steps, b.steps, FITS)
        start_is_open = UNSTATED in anchors or (OTHER in anchors and ME not in anchors)
        return _steps_fit(a.steps, b.steps, FITS_LOOSELY) if start_is_open else 0
    # `her husband` and `Dana's husband` may be `my sister's husband`; `my husband` may not.
    if a.anchor == ME or a.placed or not a.steps or a.anchor == b.anchor != UNSTATED:
        return 0
    return _steps_fit(a.steps, b.steps[-len(a.steps) :], FITS_LOOSELY)


def _same_anchor(a: str, b: str) -> bool:
    first, second = set(a.split()), set(b.split())
    return first <= second or second <= first


def _is_any_relative(vague: Route, exact: Route) -> bool:
    return [step.kind for step in vague.steps] == [RELATIVE] and all(step.is_kin for step in exact.steps)


def _steps_fit(a: Steps, b: Steps, likeness: int) -> int:
    for first, second in zip(a, b, strict=True):
        if not includes(first.kind, second.kind) and not includes(second.kind, first.kind):
            return 0
        if first.field and second.field and first.field.isdisjoint(second.field):
            return 0
        if first.kind == second.kind:
            likeness += SAME_KIND
        for detail, other_detail in zip(first.details, second.details, strict=True):
            if detail and other_detail:
                if detail != other_detail:
                    return 0
                likeness += SAME_DETAIL
    return likeness

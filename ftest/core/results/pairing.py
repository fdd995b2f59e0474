"""Which conversation of one set is which of another: by their turns, whatever their place or gold."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from ftest.core.records.fixture import Fixture


def _talk(fixture: Fixture) -> Hashable:
    return tuple((turn.speaker, turn.text) for turn in fixture.turns)


def same_turns(one: Fixture, other: Fixture) -> bool:
    return _talk(one) == _talk(other)


# Where several have the same turns, the rest tells them apart.
_KEYS: tuple[Callable[[Fixture], Hashable], ...] = (
    lambda one: (_talk(one), one.today, one.name),
    lambda one: (_talk(one), one.today),
    _talk,
)


def paired(first: Sequence[Fixture], second: Sequence[Fixture]) -> dict[int, int]:
    """For each position in the first that has one, its own position in the second."""
    pairs: dict[int, int] = {}
    for key in _KEYS:
        taken = set(pairs.values())
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for at, fixture in enumerate(second):
            if at not in taken:
                free[key(fixture)].append(at)
        for at, fixture in enumerate(first):
            if at not in pairs and (alike := free.get(key(fixture))):
                pairs[at] = alike.popleft()
    return pairs

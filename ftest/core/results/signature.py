"""What two runs have in common: digests of what a score depends on, and which conversation is which."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import is_dataclass, replace
from hashlib import sha256
from typing import Any

from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.results.run import Signature

RULES = 3
"""Raised whenever the same answer and gold may get another grade; `make golden` insists on it."""


def fixture_ids(fixtures: Sequence[Fixture]) -> list[str]:
    """From the talk and its gold, not from names or paths: a set that was moved is still the same set."""
    seen: Counter[str] = Counter()
    ids = []
    for fixture in fixtures:
        digest = _digest(_graded_content(fixture), 12)
        seen[digest] += 1
        ids.append(digest if seen[digest] == 1 else f"{digest}-{seen[digest]}")
    return ids


def signature(fixtures: Sequence[Fixture], ids: Sequence[str], ontology: Ontology, method: str) -> Signature:
    """The scoring part covers only the predicates in gold, so that two prompts can be compared."""
    golds = [fixture.gold for fixture in fixtures if fixture.gold]
    used = {statement.predicate for gold in golds for statement in (*gold.statements, *gold.forbidden)}
    rules = [_rules(predicate) for name in sorted(used) if (predicate := ontology.predicate(name))]
    return Signature(
        ontology=_digest(replace(ontology, source="")),
        gold=_digest(sorted(id for id, fixture in zip(ids, fixtures, strict=True) if fixture.gold)),
        scoring=method
        if method == "classic"
        else f"{method}+{_digest([RULES, rules, ontology.region, ontology.people])}",
    )


def _graded_content(fixture: Fixture) -> list[object]:
    return [fixture.today, [(turn.speaker, turn.text) for turn in fixture.turns], fixture.gold]


def _rules(predicate: Predicate) -> Predicate:
    return replace(predicate, description=None)


def _filled(record: Any) -> object:
    """Empty fields are left out, so that a field added later changes no digest."""
    if not is_dataclass(record):
        return str(record)
    return {key: value for key in record.__dataclass_fields__ if (value := getattr(record, key))}


def _digest(content: object, length: int = 8) -> str:
    return sha256(json.dumps(content, default=_filled, sort_keys=True).encode()).hexdigest()[:length]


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

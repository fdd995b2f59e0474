"""What two runs have in common: digests of what a score depends on, and which conversation is which."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import is_dataclass, replace
from hashlib import sha256
from typing import Any

from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import FixtureRun, Signature

RULES = 8
"""Raised whenever the same answer and gold may get another grade; `make golden` insists on it."""


def fixture_ids(fixtures: Sequence[Fixture]) -> list[str]:
    """From the talk, its household and its gold, not from names or paths: a moved set is still the same."""
    seen: Counter[str] = Counter()
    ids = []
    for fixture in fixtures:
        content = [fixture.today, talk_key(fixture), fixture.gold]
        if fixture.household or fixture.remembered:
            content += [fixture.household, fixture.remembered]
        digest = _digest(content, 12)
        seen[digest] += 1
        ids.append(digest if seen[digest] == 1 else f"{digest}-{seen[digest]}")
    return ids


def signature(fixtures: Sequence[Fixture], ids: Sequence[str], ontology: Ontology, method: str) -> Signature:
    """The scoring part covers only the predicates in gold, so that two prompts can be compared."""
    with_gold = []
    used: set[str] = set()
    for fixture_id, fixture in zip(ids, fixtures, strict=True):
        if fixture.has_gold:
            with_gold.append(fixture_id)
        for gold in filter(None, (fixture.gold, fixture.remembered)):
            used.update(statement.predicate for statement in gold.statements + gold.forbidden)
    if method != "classic":
        predicates = filter(None, map(ontology.predicate, sorted(used)))
        rules = [replace(predicate, description=None) for predicate in predicates]
        method += "+" + _digest([RULES, rules, ontology.region, ontology.people])
    return Signature(_digest(replace(ontology, source="", file="")), _digest(sorted(with_gold)), method)


def _filled(record: Any) -> object:
    """Empty fields are left out, so that a field added later changes no digest."""
    if not is_dataclass(record):
        return str(record)
    return {key: value for key in record.__dataclass_fields__ if (value := getattr(record, key))}


def _digest(content: object, length: int = 8) -> str:
    return sha256(json.dumps(content, default=_filled, sort_keys=True).encode()).hexdigest()[:length]


def talk_key(fixture: Fixture | FixtureRun) -> Hashable:
    """Equal where the same speakers say the same words."""
    return tuple(
        (turn.speaker, turn.text, turn.name) if turn.name else (turn.speaker, turn.text)
        for turn in fixture.turns
    )


def same_turns(first: Fixture, second: Fixture) -> bool:
    return talk_key(first) == talk_key(second)


# Where several have the same turns, the rest tells them apart.
_KEYS: tuple[Callable[[Fixture], Hashable], ...] = (
    lambda fixture: (talk_key(fixture), fixture.today, fixture.household, fixture.name),
    lambda fixture: (talk_key(fixture), fixture.today, fixture.household),
    lambda fixture: (talk_key(fixture), fixture.today, fixture.name),
    lambda fixture: (talk_key(fixture), fixture.today),
    lambda fixture: (talk_key(fixture), fixture.name),
    talk_key,
)


def _may_be_one(first: Fixture, second: Fixture) -> bool:
    return first.name == second.name or first.today == second.today or None in (first.today, second.today)


def paired(first: Sequence[Fixture], second: Sequence[Fixture]) -> dict[int, int]:
    """Which conversation of one set is which of another, by their turns, whatever their place or gold.

    The same words under another name and on another day are another conversation.
    Gives the position in the second for each position in the first that has a partner.
    """
    pairs: dict[int, int] = {}
    for key in _KEYS:
        taken = set(pairs.values())
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for at, fixture in enumerate(second):
            if at not in taken:
                free[key(fixture)].append(at)
        for at, fixture in enumerate(first):
            if at not in pairs and (alike := free.get(key(fixture))):
                partner = next((other for other in alike if _may_be_one(fixture, second[other])), None)
                if partner is not None:
                    alike.remove(partner)
                    pairs[at] = partner
    return pairs

"""Which fixtures share a memory, and in what order they are taken into it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from hashlib import sha256
from itertools import chain

from ftest.core.graph.names import numbered
from ftest.core.records.fixture import Fixture
from ftest.core.results.run import household_key


def members(fixtures: Sequence[Fixture], together: bool) -> dict[str, list[int]]:
    """The positions of each household's fixtures, by its `household_key`."""
    positions = defaultdict(list)
    for position, fixture in enumerate(fixtures):
        key = household_key(fixture.household, together)
        if key is not None:
            positions[key].append(position)
    return dict(positions)


def sharing_a_memory(fixtures: Sequence[Fixture], together: bool) -> list[list[int]]:
    """The positions of each household and of each lone fixture, in the order in which a run begins them."""
    groups = list(members(fixtures, together).values())
    in_one = set(chain.from_iterable(groups))
    return sorted(groups + [[position] for position in range(len(fixtures)) if position not in in_one])


def arranged(fixtures: Sequence[Fixture], together: bool) -> list[Fixture]:
    """The fixtures as a run takes them, with the first of each saved chain in its household."""
    housed = with_founders(fixtures)
    return [housed[position] for position in running_order(housed, together)]


def running_order(fixtures: Sequence[Fixture], together: bool) -> list[int]:
    """Their positions, with each household's conversations put in order within the places that they fill."""
    order = list(range(len(fixtures)))
    for positions in members(fixtures, together).values():
        moments = _moments([fixtures[position] for position in positions])
        for place, (_, position) in zip(positions, sorted(zip(moments, positions, strict=True)), strict=True):
            order[place] = position
    return order


def _moments(household: Sequence[Fixture]) -> list[tuple[date, int]]:
    """What orders each conversation: its day, then how many conversations it is known to go on from.

    One with no date stays after the one given before it. None goes before one that its `earlier` holds.
    """
    moments = []
    day, depth = date.min, 0
    for fixture in household:
        if fixture.today or fixture.earlier:
            day, depth = fixture.today or day, len(_before(fixture))
        moments.append((day, depth))
    days: dict[str, date] = {}
    for index in sorted(range(len(household)), key=lambda index: moments[index][1]):
        fixture, (day, depth) = household[index], moments[index]
        day = max([day, *(days.get(name, day) for name in _before(fixture))])
        days[name_after(fixture, _before(fixture))] = day
        moments[index] = day, depth
    return moments


def _before(fixture: Fixture) -> tuple[str, ...]:
    return fixture.earlier.conversations if fixture.earlier else ()


def name_after(fixture: Fixture, taken: Collection[str]) -> str:
    """What a household's memory calls this conversation, if it has these already: `chat`, or `chat #2`."""
    return next(name for name in numbered(fixture.name) if name not in taken)


def with_earlier(
    fixtures: Sequence[Fixture], chosen: Collection[int], together: bool, *, later_too: bool = False
) -> list[Fixture]:
    """The fixtures at the chosen positions, and those that come before them in their households.

    What was added is not `selected`. The order is that of `fixtures`.
    """
    housed = with_founders(fixtures)
    order = running_order(housed, together)
    wanted = set(chosen)
    needed = set(wanted)
    for places in members(housed, together).values():
        household = [order[place] for place in places]
        picked = [index for index, position in enumerate(household) if position in wanted]
        if picked:
            needed.update(household if later_too else household[: picked[-1]])
    return [replace(housed[position], selected=position in wanted) for position in sorted(needed)]


def household_founded_by(fixture: Fixture) -> str:
    """The name of the household that begins with this conversation: `monday-1f3a9c2e`.

    It follows from what was said, so two families who both have a `monday` stay apart.
    """
    *_, name = _founded_names(fixture)
    return name


def with_founders(fixtures: Sequence[Fixture]) -> list[Fixture]:
    """An application saves its first conversation with no household. Here it joins the one that it began."""
    founded = defaultdict(set)
    for fixture in fixtures:
        if fixture.household and _before(fixture):
            founded[_before(fixture)[0]].add(fixture.household)
    housed = []
    for fixture in fixtures:
        own = None
        if not fixture.household and fixture.name in founded:
            own = min(founded[fixture.name].intersection(_founded_names(fixture)), default=None)
        housed.append(replace(fixture, household=own) if own else fixture)
    return housed


def _founded_names(fixture: Fixture) -> Iterator[str]:
    """As of each turn, since a conversation may go on after the next has begun."""
    digest = sha256(str(fixture.today).encode())
    yield f"{fixture.name.strip()}-{digest.hexdigest()[:8]}"
    for turn in fixture.turns:
        digest.update(json.dumps([turn.speaker, turn.name, turn.text]).encode())
        yield f"{fixture.name.strip()}-{digest.hexdigest()[:8]}"

"""A conversation among the others of its household: which came before it, and the walk through them."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.saved_runs import is_saved_run
from ftest.adapters.files.text import is_json_lines, read_text
from ftest.core.errors import InputError
from ftest.core.records.fixture import REMEMBERED, Fixture, Turn
from ftest.core.records.memory import Place
from ftest.core.records.ontology import Ontology
from ftest.runner.households import arranged, name_after


class Stop(NamedTuple):
    """One user turn, from 1, of a conversation."""

    fixture: Fixture
    turn: int


def earlier_conversations(
    fixtures: Sequence[Fixture], paths: Sequence[str], ontology: Ontology
) -> dict[str, list[Fixture]]:
    """By the place of each conversation of a household, those that a run would take before it.

    `fixtures` are of one file. The others are in `paths`; without those, beside a file that holds just one.
    """
    if not any(fixture.household for fixture in fixtures):
        return {}
    own = os.path.realpath(fixtures[0].path)
    paths = paths or _beside(fixtures[0].path)
    found = load_fixtures(paths, ontology) if paths else []
    is_own = [os.path.realpath(fixture.path) == own for fixture in found]
    at = is_own.index(True) if any(is_own) else len(found)  # the order of input settles a day's conversations
    others = [fixture for fixture, skip in zip(found, is_own, strict=True) if not skip]
    households: defaultdict[str, list[Fixture]] = defaultdict(list)
    earlier = {}
    for fixture in arranged([*others[:at], *fixtures, *others[at:]], together=False):
        if fixture.household:
            earlier[fixture.place] = list(households[fixture.household])
            households[fixture.household].append(fixture)
    return earlier


def _beside(path: str) -> list[str]:
    """The files of its folder that may be conversations of a household."""
    if is_json_lines(path):
        return []
    files = [str(file) for file in sorted(Path(path).parent.glob("*.json")) if file.is_file()]
    return [file for file in files if not is_saved_run(file) and '"household"' in read_text(file).text]


def those_to_remember(chosen: Sequence[Fixture], earlier: Mapping[str, Sequence[Fixture]]) -> list[Fixture]:
    """Of each household the last of these, and any that has begun its `remembered`. There must be one."""
    members = [fixture for fixture in chosen if fixture.place in earlier]
    if not members:
        raise InputError(f'{chosen[0].place}: -remembered is for conversations that name a "household"')
    followed = {before.place for fixture in members for before in earlier[fixture.place]}
    return [fixture for fixture in members if fixture.place not in followed or any(REMEMBERED.of(fixture))]


class Walk:
    """The user turns of one or more conversations, in the order in which `label` shows them.

    The newest conversation is first, so that the reviewer knows of a change before being asked about
    the fact that it ended.
    """

    def __init__(self, conversations: Sequence[Fixture]) -> None:
        """They are given oldest first."""
        named: dict[str, Fixture] = {}
        for fixture in conversations:
            named[name_after(fixture, named)] = fixture
        self.stops: list[Stop] = []
        self._numbers: dict[Place, int] = {}
        turns: list[Turn] = []
        for name, fixture in reversed(named.items()):
            turns += fixture.turns
            for turn in range(1, len(fixture.user_turns) + 1):
                self.stops.append(Stop(fixture, turn))
                self._numbers[name, turn] = len(self.stops)
        self.talk = replace(conversations[-1], turns=tuple(turns))  # all of them as one conversation

    def number_of(self, place: Place) -> int:
        """Its turn in `talk`; the last, if it is of a conversation that is not at hand."""
        return self._numbers.get(place, len(self.stops))

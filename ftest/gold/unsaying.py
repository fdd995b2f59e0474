"""Gold as it should be once the last user turn is taken back.

Gold does not say which turn a part came from, so the drafts with and without that turn are compared.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from ftest.core.records.facts import Entity, Followup
from ftest.core.records.fixture import Fixture, Gold, Labelling
from ftest.core.records.ontology import Ontology
from ftest.gold.drafts import draft_of
from ftest.gold.parts import Part, as_drafted, gold_parts, handles_in
from ftest.gold.wording import Wording

_Part = TypeVar("_Part", bound=Part)


class Unsaid(NamedTuple):
    gold: Gold | None
    labelling: Labelling | None
    warnings: list[str]  # of parts that could not be traced to a turn


def unsay(fixture: Fixture, earlier: Gold | None, ontology: Ontology) -> Unsaid:
    """The fixture still ends in that turn. `earlier` is its gold from before the turn was said."""
    shorter = replace(fixture, turns=fixture.turns[:-1])
    turns_left = len(shorter.user_turns)
    if not turns_left:
        return Unsaid(earlier, None, [])
    gold, labelling, warnings = fixture.gold, fixture.labelling, []
    if gold and gold != earlier:
        turn = _LastTurn(
            turns_left + 1, _drafted(fixture, ontology), _drafted(shorter, ontology), earlier or Gold()
        )
        gold = turn.taken_from(gold)
        warnings = turn.warnings(gold, ontology)
    if labelling and labelling.reviewed_to >= turns_left:  # all that is left has been reviewed
        if labelling.made_partial:
            gold = replace(gold or Gold(), partial=False)
        labelling = replace(labelling, reviewed_to=turns_left, unfinished=False, made_partial=False)
    elif labelling and gold == Gold(partial=True):  # it would grade any answer as perfect
        gold = None
    return Unsaid(gold, labelling, warnings)


@dataclass(frozen=True)
class _LastTurn:
    number: int
    drafted_with: list[Part]
    drafted_without: list[Part]
    earlier: Gold

    def taken_from(self, gold: Gold) -> Gold:
        gold = replace(
            gold,
            statements=self._as_before(gold.statements, self.earlier.statements),
            followups=self._as_before(gold.followups, self.earlier.followups),
            forbidden=self._as_before(gold.forbidden, self.earlier.forbidden),
        )
        return replace(gold, entities=self._people_of(gold))

    def warnings(self, gold: Gold, ontology: Ontology) -> list[str]:
        held, wording = _with_forbidden(gold), Wording(gold.entities, ontology)
        doubts = []
        for part in held:
            if not self._is_older(part):
                doubts.append(f"gold keeps this, which may come from that turn: {wording.of(part)}")
        as_offered = list(map(as_drafted, held))
        for part in self.drafted_without:
            if not isinstance(part, Entity) and self._ended(part) and part not in as_offered:
                doubts.append(f"gold lacks this, which that turn had taken back: {wording.of(part)}")
        return [f"{doubt}; /gold lets you mend it" for doubt in doubts]

    def _as_before(self, held: tuple[_Part, ...], earlier: tuple[_Part, ...]) -> tuple[_Part, ...]:
        staying = [part for part in held if not self._brought(part)]
        returning = [part for part in earlier if part not in held and self._ended(part)]
        return (*staying, *returning)

    def _people_of(self, gold: Gold) -> tuple[Entity, ...]:
        """As they were before the turn. One whom it brought up stays only while gold speaks of them."""
        before = {}
        for part in (*self.drafted_without, *self.earlier.entities):
            if isinstance(part, Entity):
                before[part.handle] = part
        people = {}
        for entity in gold.entities:
            people[entity.handle] = before.get(entity.handle, entity) if self._brought(entity) else entity
        parts = _with_forbidden(replace(gold, entities=tuple(people.values())))
        to_follow = list(handles_in(*(part for part in parts if not self._brought(part))))
        needed = set()
        while to_follow:  # somebody's relation needs its other end
            handle = to_follow.pop()
            if handle not in needed:
                needed.add(handle)
                to_follow += handles_in(people.get(handle))
        return tuple(entity for entity in people.values() if entity.handle in needed)

    def _is_older(self, part: Part) -> bool:
        return part in _with_forbidden(self.earlier) or as_drafted(part) in self.drafted_without

    def _brought(self, part: Part) -> bool:
        if isinstance(part, Followup) and (part.turn or 0) >= self.number:
            return True
        return as_drafted(part) in self.drafted_with and not self._is_older(part)

    def _ended(self, part: Part) -> bool:
        return as_drafted(part) in self.drafted_without and as_drafted(part) not in self.drafted_with


def _drafted(fixture: Fixture, ontology: Ontology) -> list[Part]:
    return [as_drafted(entry.offer) for entry in draft_of(fixture, ontology).entries()]


def _with_forbidden(gold: Gold) -> list[Part]:
    return [*gold_parts(gold), *gold.forbidden]

"""Gold as it should be once the last user turn is taken back.

Gold does not say which turn a part came from, so the drafts with and without that turn are compared.
"""

from dataclasses import replace

from ftest.cli.labelling.draft import as_drafted, user_turns
from ftest.cli.labelling.offers import Offers
from ftest.cli.labelling.parts import AnyPart, Part, handles_in
from ftest.cli.labelling.wording import Wording
from ftest.core.records.facts import Entity, Followup
from ftest.core.records.fixture import Fixture, Gold
from ftest.core.records.ontology import Ontology


class Unsaying:
    def __init__(self, fixture: Fixture, earlier: Gold | None, ontology: Ontology) -> None:
        """The fixture still ends in that turn. `earlier` is its gold from before the turn was said."""
        self.gold, self.labelling = fixture.gold, fixture.labelling
        self.warnings: list[str] = []
        shorter = replace(fixture, turns=fixture.turns[:-1])
        self._turns_left, self._earlier = len(user_turns(shorter)), earlier or Gold()
        if not self._turns_left:
            self.gold, self.labelling = earlier, None
            return
        if fixture.gold and fixture.gold != earlier:
            self._with, self._without = _drafted(fixture, ontology), _drafted(shorter, ontology)
            self.gold = self._trimmed(fixture.gold)
            self.warnings = self._doubts(self.gold, ontology)
        self._mend_note()

    def _trimmed(self, gold: Gold) -> Gold:
        gold = replace(
            gold,
            statements=self._as_before(gold.statements, self._earlier.statements),
            followups=self._as_before(gold.followups, self._earlier.followups),
            forbidden=self._as_before(gold.forbidden, self._earlier.forbidden),
        )
        return replace(gold, entities=self._people_of(gold))

    def _as_before(self, held: tuple[AnyPart, ...], earlier: tuple[AnyPart, ...]) -> tuple[AnyPart, ...]:
        back = (one for one in earlier if one not in held and self._ended_by_it(one))
        return (*(one for one in held if not self._came_with_it(one)), *back)

    def _people_of(self, gold: Gold) -> tuple[Entity, ...]:
        """As they were before the turn. One whom it brought up stays only while gold speaks of them."""
        drafted = (one for one in self._without if isinstance(one, Entity))
        before = {one.handle: one for one in (*drafted, *self._earlier.entities)}
        people = tuple(
            before.get(one.handle, one) if self._came_with_it(one) else one for one in gold.entities
        )
        staying = (one for one in _parts(replace(gold, entities=people)) if not self._came_with_it(one))
        needed = {handle for one in staying for handle in handles_in(one)}
        while anchors := {h for one in people if one.handle in needed for h in handles_in(one)} - needed:
            needed |= anchors
        return tuple(one for one in people if one.handle in needed)

    def _doubts(self, gold: Gold, ontology: Ontology) -> list[str]:
        held, words = _parts(gold), Wording(gold.entities, ontology)
        as_offered = list(map(as_drafted, held))
        claims = (one for one in self._without if one and not isinstance(one, Entity))
        kept = (one for one in held if not self._is_older(one))
        lost = (one for one in claims if self._ended_by_it(one) and one not in as_offered)
        doubts = [
            *(f"gold keeps this, which may come from that turn: {words.of(one)}" for one in kept),
            *(f"gold lacks this, which that turn had taken back: {words.of(one)}" for one in lost),
        ]
        return [f"{doubt}; /gold lets you mend it" for doubt in doubts]

    def _is_older(self, part: Part) -> bool:
        return part in _parts(self._earlier) or as_drafted(part) in self._without

    def _came_with_it(self, part: Part) -> bool:
        if isinstance(part, Followup) and (part.turn or 0) > self._turns_left:
            return True
        return as_drafted(part) in self._with and not self._is_older(part)

    def _ended_by_it(self, part: Part) -> bool:
        return as_drafted(part) in self._without and as_drafted(part) not in self._with

    def _mend_note(self) -> None:
        note = self.labelling
        if note and note.reviewed_to >= self._turns_left:
            finished = replace(note, reviewed_to=self._turns_left, unfinished=False, made_partial=False)
            self.labelling = finished
            if note.made_partial:
                self.gold = replace(self.gold or Gold(), partial=False)
        elif note and self.gold == Gold(partial=True):  # it would grade any answer as perfect
            self.gold = None


def _drafted(fixture: Fixture, ontology: Ontology) -> list[Part | None]:
    offers = Offers(fixture, ontology, row=False, optional_notes=False)
    return [as_drafted(item.offer) for item in offers.items()]


def _parts(gold: Gold) -> list[Part]:
    return [*gold.entities, *gold.statements, *gold.followups, *gold.forbidden]

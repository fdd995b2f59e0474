"""A review in progress: the decisions that can be made on its items, and what each entails."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ftest.cli.labelling.items import Item, ItemTable
from ftest.cli.labelling.parts import Part, handles_in, rehandled, spare_handles, unlinked
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.fixture import Fixture, GoldStatement
from ftest.core.records.ontology import Ontology
from ftest.core.values import Period, Values

_KINDS = (Entity, GoldStatement, Followup)


class Checkpoint(NamedTuple):
    changes: int
    turn: int


class Review:
    def __init__(self, items: Iterable[Item], fixture: Fixture, ontology: Ontology, turn: int = 1) -> None:
        self.items = ItemTable((replace(item, turn=_due(item, turn)) for item in items), ontology)
        self.turn, self.last_turn = turn, len(fixture.user_turns)
        self.ontology, self.values = ontology, Values(ontology.region, fixture.today)

    @property
    def waiting(self) -> list[Item]:
        """The rest of this turn. People come before what is said of them."""
        items = (item for item in self.items.of_turn(self.turn) if not item.done)
        return sorted(items, key=lambda item: (not item.urgent, _KINDS.index(type(item.offer))))

    @property
    def entities(self) -> list[Entity]:
        return [item.offer for item in self.items if isinstance(item.offer, Entity)]

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.items.changes, self.turn)

    def go_back(self, checkpoint: Checkpoint) -> None:
        self.items.rewind(checkpoint.changes)
        self.turn = checkpoint.turn

    def free_handle(self) -> str:
        return next(spare_handles({handle for item in self.items for handle in handles_in(item.offer)}))

    def clash(self, one: Part, other: Part | None) -> bool:
        """Whether they are two current values of a `single` predicate."""
        if not isinstance(one, GoldStatement) or not isinstance(other, GoldStatement):
            return False
        if (one.subject, one.predicate) != (other.subject, other.predicate):
            return False
        predicate = self.ontology.predicate(one.predicate)
        if not predicate or not predicate.single or one.optional or other.optional:
            return False
        keys = [(self.values.key(predicate, each.value or ""), each.object) for each in (one, other)]
        return keys[0] != keys[1] and not self._is_over(one, other) and not self._is_over(other, one)

    def displaced_by(self, item: Item) -> list[Item]:
        """What gold holds that it cannot hold beside this."""
        others = (other for other in self.items.alike(item.offer) if other.number != item.number)
        return [
            other
            for other in others
            if not (item.forbidden or other.forbidden) and self.clash(item.offer, other.saved)
        ]

    def keep(self, item: Item) -> None:
        for other in self.displaced_by(item):
            self._withdraw(other)
        self._put(replace(item, saved=item.offer, done=True))

    def fix(self, item: Item, part: Part) -> None:
        """It stays in hand, for a second look or a second fix. It displaces nothing until it is kept."""
        item = replace(item, offer=part, note="", agreed=False, rival=None)
        self._put(replace(item, saved=None if self.displaced_by(item) else part))

    def add(self, part: Part, *, in_hand: bool = False) -> None:
        """`in_hand` shows it next, so that a fact can be given its qualifiers."""
        if in_hand:
            self.fix(Item(self.turn, part, urgent=True), part)
        else:
            self.keep(Item(self.turn, part))

    def forbid(self, fact: GoldStatement) -> None:
        self.keep(Item(self.turn, replace(fact, optional=False, unlike=()), forbidden=True))

    def drop(self, item: Item) -> int:
        """What is said or asked of a person goes with them. Returns how many such items there were."""
        self.items.remove(item)
        if not isinstance(item.offer, Entity) or (gone := item.offer.handle) == USER:
            return 0
        dropped = 0
        for other in self._mentioning(gone):
            if isinstance(other.offer, Entity) or gone not in handles_in(other.offer):
                saved = other.saved and unlinked(other.saved, gone)
                self.items.put(replace(other, offer=unlinked(other.offer, gone), saved=saved, rival=None))
            elif other.rival and gone not in handles_in(other.rival):
                self.items.put(replace(other, offer=other.rival, rival=None))
            else:
                self.items.remove(other)
                dropped += 1
        return dropped

    def merge(self, item: Item, handle: str) -> list[Part]:
        """The item's person is the one with this handle, who takes over their facts and questions.

        Of two values of a `single` predicate, the one that was said later stays. Returns the others."""
        self.items.remove(item)
        gone = next(handles_in(item.offer))
        new, withdrawn = {gone: handle}, []
        for other in self._mentioning(gone):
            saved, rival = (part and rehandled(part, new) for part in (other.saved, other.rival))
            self.items.put(replace(other, offer=rehandled(other.offer, new), saved=saved, rival=rival))
        for other in sorted(self._mentioning(handle), key=lambda other: (other.turn, other.number)):
            if other.saved and self.displaced_by(other):
                self._withdraw(other)
                withdrawn.append(other.saved)
            elif other.saved:
                self._declare(other.saved)
        return withdrawn

    def _mentioning(self, handle: str) -> list[Item]:
        return [
            item
            for item in self.items
            if any(handle in handles_in(part) for part in (item.offer, item.rival) if part)
        ]

    def _put(self, item: Item) -> None:
        # Saying a thing twice would ask the model for it twice. A question is known by its gap alone.
        for other in self.items.alike(item.offer):
            if other.number != item.number and (
                isinstance(item.offer, Followup) or other.offer == item.offer
            ):
                self.items.remove(other)
        self.items.put(item)
        if item.saved:
            self._declare(item.saved)

    def _declare(self, part: Part) -> None:
        """Gold holds everyone whom it speaks of, even before their own review."""
        for handle in handles_in(part):
            if (item := self.items.entity(handle)) and not item.saved:
                self.items.put(replace(item, saved=item.offer))
                self._declare(item.offer)

    def _withdraw(self, item: Item) -> None:
        if item.done:
            self.items.remove(item)
        else:
            self.items.put(replace(item, saved=None))

    def _is_over(self, fact: GoldStatement, other: GoldStatement) -> bool:
        """Whether it ends before today, or before the other begins."""
        if not fact.valid_until or not self.values.today:
            return bool(fact.valid_until)
        period = Period(fact.valid_from, fact.valid_until)
        gives_way = fact.valid_until == other.valid_from or period.ends_before(Period(other.valid_from))
        return gives_way or period.is_over(self.values.today)


def _due(item: Item, turn: int) -> int:
    return item.turn if item.done else max(item.turn, turn)

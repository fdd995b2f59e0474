"""The items of a review, indexed so that a decision costs the same in a long conversation as in a short."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from ftest.cli.labelling.parts import Part, handles_in
from ftest.cli.labelling.wording import Wording
from ftest.core.records.facts import Entity, Followup
from ftest.core.records.fixture import Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology

_LISTS = {Entity: "entities", GoldStatement: "statements", Followup: "followups"}


@dataclass(frozen=True, eq=False)
class Item:
    turn: int
    offer: Part
    saved: Part | None = None  # what gold holds of it: nothing counts as gold until it is kept
    done: bool = False
    urgent: bool = False  # shown ahead of the others
    note: str = ""
    forbidden: bool = False
    agreed: bool = False  # by two drafts, so it is kept without asking
    rival: Part | None = None  # what the second draft has in its place
    number: int = 0  # given by the table; a changed item keeps it
    rank: int = 0  # given by the table: its place in gold, which is in the order of keeping


class ItemTable:
    """Every change is noted, so that it can be taken back."""

    def __init__(self, items: Iterable[Item], ontology: Ontology) -> None:
        self._ontology = ontology
        self._items: dict[int, Item] = {}
        self._by_turn: defaultdict[int, set[int]] = defaultdict(set)
        self._alike: defaultdict[Hashable, set[int]] = defaultdict(set)
        self._ranks: defaultdict[str, list[int]] = defaultdict(list)  # by gold's list, beside `_saved`
        self._saved: defaultdict[str, list[Any]] = defaultdict(list)
        self._changes: list[tuple[int, Item | None]] = []
        self._numbers = count(1)
        self._wording: Wording | None = None
        self.unread = 0  # the required statements in gold that were only agreed
        for item in items:
            self.put(item)
        self._changes.clear()

    def __iter__(self) -> Iterator[Item]:
        return iter(self._numbered(self._items))

    def of_turn(self, turn: int) -> list[Item]:
        return self._numbered(self._by_turn[turn])

    def alike(self, part: Part) -> list[Item]:
        """Those that could repeat or contradict it."""
        return self._numbered(self._alike[self._key(part)])

    def entity(self, handle: str) -> Item | None:
        return next(iter(self._numbered(self._alike[handle])), None)

    def gold(self, partial: bool) -> Gold:
        return Gold(**{key: tuple(parts) for key, parts in self._saved.items()}, partial=partial)

    @property
    def wording(self) -> Wording:
        if self._wording is None:
            offers = [item.offer for item in self]
            self._wording = Wording((one for one in offers if isinstance(one, Entity)), self._ontology)
            for offer in offers:  # always in this order, so that `someone (2)` stays the same one
                for handle in handles_in(offer):
                    self._wording.who(handle)
        return self._wording

    def put(self, item: Item) -> Item:
        """Adds it, or replaces the one with its number."""
        rank = item.rank or (next(self._numbers) if item.saved else 0)
        item = replace(item, number=item.number or next(self._numbers), rank=rank)
        self._changes.append((item.number, self._set(item.number, item)))
        return item

    def remove(self, item: Item) -> None:
        self._changes.append((item.number, self._set(item.number, None)))

    @property
    def changes(self) -> int:
        return len(self._changes)

    def rewind(self, changes: int) -> None:
        """Back to when there had been that many."""
        while len(self._changes) > changes:
            self._set(*self._changes.pop())

    def _set(self, number: int, new: Item | None) -> Item | None:
        if old := self._items.pop(number, None):
            self._forget(old)
        if new:
            self._items[number] = new
            self._index(new)
        if _entity_of(old) is not _entity_of(new):
            self._wording = None
        return old

    def _index(self, item: Item) -> None:
        self._alike[self._key(item.offer)].add(item.number)
        self._by_turn[item.turn].add(item.number)
        if item.saved:
            key, place = self._place(item)
            self._ranks[key].insert(place, item.rank)
            self._saved[key].insert(place, item.saved)
        self.unread += _is_unread(item)

    def _forget(self, item: Item) -> None:
        self._alike[self._key(item.offer)].discard(item.number)
        self._by_turn[item.turn].discard(item.number)
        if item.saved:
            key, place = self._place(item)
            del self._ranks[key][place], self._saved[key][place]
        self.unread -= _is_unread(item)

    def _place(self, item: Item) -> tuple[str, int]:
        key = "forbidden" if item.forbidden else _LISTS[type(item.offer)]
        return key, bisect_left(self._ranks[key], item.rank)

    def _key(self, part: Part) -> Hashable:
        if isinstance(part, Entity):
            return part.handle
        if isinstance(part, Followup):
            return split_gap(part.gap)
        predicate = self._ontology.predicate(part.predicate)
        content = None if predicate and predicate.single else (part.value, part.object)
        return part.subject, part.predicate, content

    def _numbered(self, numbers: Iterable[int]) -> list[Item]:
        return [self._items[number] for number in sorted(numbers)]


def _entity_of(item: Item | None) -> Entity | None:
    return item.offer if item and isinstance(item.offer, Entity) else None


def _is_unread(item: Item) -> bool:
    return item.agreed and isinstance(item.saved, GoldStatement) and not item.saved.optional

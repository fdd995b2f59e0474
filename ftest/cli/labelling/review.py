"""A review in progress: what is offered, what has been accepted, and the gold that this amounts to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

from ftest.cli.labelling.wording import Wording
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.fixture import Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology

Part = Entity | GoldStatement | Followup
AnyPart = TypeVar("AnyPart", bound=Part)

_KINDS = (Entity, GoldStatement, Followup)


@dataclass(frozen=True, eq=False)
class Item:
    turn: int
    offer: Part
    saved: Part | None = None  # what gold holds of it: nothing unreviewed ever counts as gold
    done: bool = False
    urgent: bool = False  # shown ahead of the others
    note: str = ""


@dataclass(frozen=True)
class Review:
    """Never changed in place, so that undo is going back to an earlier one."""

    items: tuple[Item, ...]
    forbidden: tuple[GoldStatement, ...] = ()
    turn: int = 1

    @property
    def current(self) -> Item | None:
        """People come before what is said of them. None at the end of a turn."""
        waiting = (item for item in self.items if item.turn <= self.turn and not item.done)
        return min(waiting, key=lambda item: (not item.urgent, _KINDS.index(type(item.offer))), default=None)

    @property
    def entities(self) -> list[Entity]:
        return [item.offer for item in self.items if isinstance(item.offer, Entity)]

    def gold(self, partial: bool) -> Gold:
        saved = [item.saved for item in self.items]
        return Gold(
            tuple(part for part in saved if isinstance(part, Entity)),
            tuple(part for part in saved if isinstance(part, GoldStatement)),
            tuple(part for part in saved if isinstance(part, Followup)),
            self.forbidden,
            partial,
        )

    def wording(self, ontology: Ontology) -> Wording:
        words = Wording(self.entities, ontology)
        for item in self.items:  # always in this order, so that `someone (2)` stays the same one
            for handle in handles_in(item.offer):
                words.who(handle)
        return words

    def free_handle(self) -> str:
        taken = {handle for item in self.items for handle in handles_in(item.offer)}
        return next(handle for number in count(1) if (handle := f"e{number}") not in taken)

    def keep(self, item: Item) -> "Review":
        return self._with(item, replace(item, saved=item.offer, done=True))

    def fix(self, item: Item, part: Part) -> "Review":
        """The item stays in hand, for a second look or a second fix."""
        return self._with(item, replace(item, offer=part, saved=part, note=""))

    def offer(self, item: Item, part: Part) -> "Review":
        """As `fix`, for a part that gold cannot take yet."""
        return replace(
            self, items=tuple(replace(item, offer=part) if old is item else old for old in self.items)
        )

    def add(self, part: Part, *, in_hand: bool = False) -> "Review":
        """`in_hand` shows it next, so that a fact can be given its qualifiers."""
        item = Item(self.turn, part, part, done=not in_hand, urgent=in_hand)
        return replace(self, items=(*self.items, item))._with(item, item)

    def drop(self, item: Item) -> "Review":
        """What is said or asked of a person goes with them."""
        items, forbidden = [other for other in self.items if other is not item], self.forbidden
        if isinstance(item.offer, Entity) and (gone := item.offer.handle) != USER:
            items = [_unlinked(other, gone) for other in items if not _is_about(other.offer, gone)]
            forbidden = tuple(part for part in forbidden if not _is_about(part, gone))
        return replace(self, items=tuple(items), forbidden=forbidden)

    def merge(self, item: Item, handle: str) -> "Review":
        """The item's person is the one with this handle, who takes over their facts and questions."""
        new = {next(handles_in(item.offer)): handle}
        items = tuple(
            replace(
                other, offer=rehandled(other.offer, new), saved=other.saved and rehandled(other.saved, new)
            )
            for other in self.items
            if other is not item
        )
        return replace(
            self, items=items, forbidden=tuple(rehandled(part, new) for part in self.forbidden)
        )._declared()

    def _with(self, old: Item, new: Item) -> "Review":
        # Saying a thing twice would ask the model for it twice.
        others = (item for item in self.items if item is old or not _same(item.offer, new.offer))
        return replace(self, items=tuple(new if item is old else item for item in others))._declared()

    def _declared(self) -> "Review":
        """Gold holds everyone whom it speaks of, even before their own review."""
        needed = {handle for item in self.items if item.saved for handle in handles_in(item.saved)}

        def declared(item: Item) -> Item:
            missing = not item.saved and isinstance(item.offer, Entity) and item.offer.handle in needed
            return replace(item, saved=item.offer) if missing else item

        return replace(self, items=tuple(map(declared, self.items)))


def handles_in(part: Part) -> Iterator[str]:
    """An entity's own handle comes first."""
    if isinstance(part, Entity):
        yield from filter(None, (part.handle, _anchor(part)))
    elif isinstance(part, Followup):
        yield split_gap(part.gap)[0]
    else:
        yield from filter(None, (part.subject, part.object))


def rehandled(part: AnyPart, new: Mapping[str, str]) -> AnyPart:
    if isinstance(part, Entity):
        attrs = dict(part.attrs)
        if (anchor := _anchor(part)) in new:
            attrs["rel"] = f"{attrs['rel'].partition(':')[0]}:{new[anchor]}"
        return replace(part, handle=new.get(part.handle, part.handle), attrs=attrs)
    if isinstance(part, Followup):
        handle, _, topic = part.gap.partition(".")
        return replace(part, gap=f"{new.get(handle, handle)}.{topic}")
    target = part.object and new.get(part.object, part.object)
    return replace(part, subject=new.get(part.subject, part.subject), object=target)


def _anchor(entity: Entity) -> str:
    return entity.attrs.get("rel", "").partition(":")[2].strip()


def _is_about(part: Part, handle: str) -> bool:
    return not isinstance(part, Entity) and handle in handles_in(part)


def _unlinked(item: Item, gone: str) -> Item:
    def unlinked(part: Part) -> Part:
        if isinstance(part, Entity) and _anchor(part) == gone:
            return replace(part, attrs={key: text for key, text in part.attrs.items() if key != "rel"})
        return part

    return replace(item, offer=unlinked(item.offer), saved=item.saved and unlinked(item.saved))


def _same(one: Part, other: Part) -> bool:
    if isinstance(one, Followup) and isinstance(other, Followup):
        return split_gap(one.gap) == split_gap(other.gap)
    return one == other

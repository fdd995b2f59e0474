"""One fixture's gold while it is being decided on: the decisions that can be made, and what each entails."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ftest.core.records.facts import USER, Entity, Followup, rehandled
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology
from ftest.core.values import Period, Values
from ftest.gold.parts import Part, handles_in, spare_handles, unlinked
from ftest.gold.wording import Wording

_ORDER_OF_ASKING = (Entity, GoldStatement, Followup)


@dataclass(frozen=True, eq=False)
class Entry:
    """One person, fact or question on a worksheet."""

    turn: int  # the user turn beside which it is shown
    offer: Part  # what the user is asked about
    saved: Part | None = None  # what gold holds of it: nothing counts as gold until it is kept
    done: bool = False  # it is not asked about any more
    urgent: bool = False  # it is asked about ahead of the others
    note: str = ""
    forbidden: bool = False
    agreed: bool = False  # by two drafts, so it is kept without asking
    rival: Part | None = None  # what a second draft has in its place
    number: int = 0  # given by the worksheet; a changed entry keeps it
    rank: int = 0  # given by the worksheet: its place in gold, which is in the order of keeping

    def rehandled(self, new: Mapping[str, str]) -> "Entry":
        return replace(
            self,
            offer=rehandled(self.offer, new),
            saved=self.saved and rehandled(self.saved, new),
            rival=self.rival and rehandled(self.rival, new),
        )


def forbidden_entries(gold: Gold) -> list[Entry]:
    """What gold forbids. It stays in gold, and is never asked about."""
    return [Entry(1, statement, statement, done=True, forbidden=True) for statement in gold.forbidden]


class Worksheet:
    """Entries, and the turn that is in hand. Nothing is saved: `gold` says what should be.

    A decision changes the sheet, so make it on a `copy` if it may have to be taken back.
    """

    def __init__(
        self, entries: Iterable[Entry], fixture: Fixture, ontology: Ontology, *, is_row: bool, turn: int = 1
    ) -> None:
        """An open entry of an earlier turn than `turn` moves to that turn."""
        self.turn, self.last_turn = turn, len(fixture.user_turns)
        self.ontology, self.values = ontology, Values(ontology.region, fixture.today)
        self.is_row = is_row
        self._entries: dict[int, Entry] = {}
        self._last_number = 0
        self._wording: Wording | None = None
        for entry in entries:
            self.put(entry if entry.done else replace(entry, turn=max(entry.turn, turn)))

    def copy(self) -> "Worksheet":
        twin = copy.copy(self)
        twin._entries = dict(self._entries)
        return twin

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    @property
    def entities(self) -> list[Entity]:
        return [entry.offer for entry in self.entries if isinstance(entry.offer, Entity)]

    @property
    def handles(self) -> list[str]:
        """Everyone who is spoken of, whether or not they are declared."""
        return list(handles_in(*(entry.offer for entry in self.entries)))

    @property
    def waiting(self) -> list[Entry]:
        """The rest of this turn. People come before what is said of them."""
        entries = [entry for entry in self.entries if entry.turn == self.turn and not entry.done]
        return sorted(
            entries, key=lambda entry: (not entry.urgent, _ORDER_OF_ASKING.index(type(entry.offer)))
        )

    @property
    def finished(self) -> bool:
        return self.turn > self.last_turn

    @property
    def wording(self) -> Wording:
        """It lasts until a person changes, so that `someone (2)` stays the same one."""
        if self._wording is None:
            self._wording = Wording(self.entities, self.ontology, self.handles)
        return self._wording

    def gold(self, *, partial: bool) -> Gold:
        entities, statements, followups, forbidden = [], [], [], []
        for entry in sorted(self.entries, key=lambda entry: entry.rank):
            if isinstance(entry.saved, Entity):
                entities.append(entry.saved)
            elif isinstance(entry.saved, Followup):
                followups.append(entry.saved)
            elif entry.saved and entry.forbidden:
                forbidden.append(entry.saved)
            elif entry.saved:
                statements.append(entry.saved)
        return Gold(tuple(entities), tuple(statements), tuple(followups), tuple(forbidden), partial)

    def free_handle(self) -> str:
        return next(spare_handles(self.handles))

    def clash(self, first: Part, second: Part | None) -> bool:
        """Whether they are two current values of a `single` predicate."""
        if not isinstance(first, GoldStatement) or not isinstance(second, GoldStatement):
            return False
        if (first.subject, first.predicate) != (second.subject, second.predicate):
            return False
        predicate = self.ontology.predicate(first.predicate)
        if not predicate or not predicate.single or first.optional or second.optional:
            return False
        same_value = self.values.key(predicate, first.value or "") == self.values.key(
            predicate, second.value or ""
        )
        if same_value and first.object == second.object:
            return False
        return not self._is_over(first, second) and not self._is_over(second, first)

    def displaced_by(self, entry: Entry) -> list[Entry]:
        """What gold holds that it cannot hold beside this."""
        if entry.forbidden:
            return []
        others = self._others(entry)
        return [other for other in others if not other.forbidden and self.clash(entry.offer, other.saved)]

    def keep(self, entry: Entry) -> list[Part]:
        """Its offer becomes gold. Returns what that displaced."""
        displaced = self.displaced_by(entry)
        for other in displaced:
            self._withdraw(other)
        self._put_alone(replace(entry, saved=entry.offer, done=True, rival=None))
        return [other.offer for other in displaced]

    def keep_waiting(self, *, only_agreed: bool = False) -> list[Part]:
        """Keeps the rest of this turn. Returns what that displaced."""
        displaced = []
        while entries := [entry for entry in self.waiting if entry.agreed or not only_agreed]:
            displaced += self.keep(entries[0])
        return displaced

    def fix(self, entry: Entry, part: Part) -> None:
        """It stays in hand, for a second look or a second fix. It displaces nothing until it is kept."""
        entry = replace(entry, offer=part, note="", agreed=False, rival=None)
        self._put_alone(replace(entry, saved=None if self.displaced_by(entry) else part))

    def add(self, part: Part) -> list[Part]:
        """Keeps something that no draft offered. Returns what that displaced."""
        return self.keep(Entry(self.turn, part))

    def add_in_hand(self, statement: GoldStatement) -> None:
        """It is asked about next, so that it can be given its qualifiers."""
        self.fix(Entry(self.turn, statement, urgent=True), statement)

    def forbid(self, statement: GoldStatement) -> None:
        self.keep(Entry(self.turn, replace(statement, optional=False, unlike=()), forbidden=True))

    def drop(self, entry: Entry) -> int:
        """What is said or asked of a person goes with them. Returns how many such entries there were."""
        self._remove(entry)
        if not isinstance(entry.offer, Entity) or entry.offer.handle == USER:
            return 0
        gone, dropped = entry.offer.handle, 0
        for other in self._mentioning(gone):
            if isinstance(other.offer, Entity) or gone not in handles_in(other.offer):
                saved = other.saved and unlinked(other.saved, gone)
                self.put(replace(other, offer=unlinked(other.offer, gone), saved=saved, rival=None))
            elif other.rival and gone not in handles_in(other.rival):
                self.put(replace(other, offer=other.rival, rival=None))
            else:
                self._remove(other)
                dropped += 1
        return dropped

    def merge(self, entry: Entry, handle: str) -> list[Part]:
        """The entry's person is the one with this handle, who takes over their facts and questions.

        Of two values of a `single` predicate, the one that was said later stays. Returns the others.
        """
        self._remove(entry)
        gone = next(handles_in(entry.offer))
        for other in self._mentioning(gone):
            self.put(other.rehandled({gone: handle}))
        withdrawn = []
        for other in sorted(self._mentioning(handle), key=lambda other: (other.turn, other.number)):
            if other.saved and self.displaced_by(other):
                self._withdraw(other)
                withdrawn.append(other.saved)
            elif other.saved:
                self._declare(other.saved)
        return withdrawn

    def put(self, entry: Entry) -> None:
        """Adds it, or replaces the one with its number. No other entry is touched."""
        self._last_number += 1
        if not entry.number:
            entry = replace(entry, number=self._last_number)
        if entry.saved and not entry.rank:
            entry = replace(entry, rank=self._last_number)
        old = self._entries.get(entry.number)
        if isinstance(entry.offer, Entity) and not (old and old.offer is entry.offer):
            self._wording = None
        self._entries[entry.number] = entry

    def _remove(self, entry: Entry) -> None:
        del self._entries[entry.number]
        if isinstance(entry.offer, Entity):
            self._wording = None

    def _others(self, entry: Entry) -> list[Entry]:
        return [other for other in self.entries if other.number != entry.number]

    def _mentioning(self, handle: str) -> list[Entry]:
        return [entry for entry in self.entries if handle in handles_in(entry.offer, entry.rival)]

    def _put_alone(self, entry: Entry) -> None:
        """Its repeats go: saying a thing twice would ask the model for it twice."""
        for other in self._others(entry):
            if _says_the_same(entry.offer, other.offer):
                self._remove(other)
        self.put(entry)
        if entry.saved:
            self._declare(entry.saved)

    def _declare(self, part: Part) -> None:
        """Gold holds everyone whom it speaks of, even before their own review."""
        for handle in handles_in(part):
            entry = self._entry_of(handle)
            if entry and not entry.saved:
                self.put(replace(entry, saved=entry.offer))
                self._declare(entry.offer)

    def _entry_of(self, handle: str) -> Entry | None:
        for entry in self.entries:
            if isinstance(entry.offer, Entity) and entry.offer.handle == handle:
                return entry
        return None

    def _withdraw(self, entry: Entry) -> None:
        """Out of gold; one that is still to be asked about stays on the sheet."""
        if entry.done:
            self._remove(entry)
        else:
            self.put(replace(entry, saved=None))

    def _is_over(self, statement: GoldStatement, other: GoldStatement) -> bool:
        """Whether it ends before today, or before the other begins."""
        if not statement.valid_until or not self.values.today:
            return bool(statement.valid_until)
        period = Period(statement.valid_from, statement.valid_until)
        gives_way = statement.valid_until == other.valid_from or period.ends_before(Period(other.valid_from))
        return gives_way or period.is_over(self.values.today)


def _says_the_same(first: Part, second: Part) -> bool:
    """A question is known by its gap alone."""
    if isinstance(first, Followup) and isinstance(second, Followup):
        return split_gap(first.gap) == split_gap(second.gap)
    return first == second

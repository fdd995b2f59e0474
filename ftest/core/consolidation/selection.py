"""As much of a memory as fits in so many characters, and the order in which its parts deserve the room."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date

from ftest.core.consolidation.spells import holds_on
from ftest.core.consolidation.store import Store
from ftest.core.identity import lexicon
from ftest.core.identity.words import words
from ftest.core.records.facts import USER

_MOST_OF_ONE = 40  # facts of one entity, before the others have had their turn
_MOST_MISSES = 20  # things that did not fit, after which the room counts as full
_LONG = 1000  # characters; that one so long does not fit says nothing of the room


class Selection:
    """A fact comes with the entities that it needs, or not at all. Choosing stops when the room is full, so
    it takes no longer however much is stored."""

    def __init__(
        self,
        store: Store,
        today: date | None,
        room: int,
        entity_size: Callable[[str], int],
        fact_size: Callable[[int], int | None],
    ) -> None:
        """The sizes are by key and by id. A fact whose size is None is not wanted."""
        self.keys: set[str] = set()
        self.fact_ids: set[int] = set()
        self.room = room
        self._roster, self._ledger, self._today = store.roster, store.facts.ledger, today
        self._entity_size, self._fact_size = entity_size, fact_size
        self._misses = 0

    def take_entities(self, keys: Iterable[str]) -> None:
        for key in self._while_there_is_room(keys):
            self._take([key], None)

    def take_with_facts(self, keys: Iterable[str]) -> None:
        """Each entity with its latest facts, and its things with theirs: a child, her class and its time."""
        for key in self._while_there_is_room(keys):
            self._take([key], None)
            ties = [] if key == USER else self._ledger.ties_of(key)[-_MOST_OF_ONE:]
            for fact_id in (*ties, *reversed(self._ledger.holding(key)[-_MOST_OF_ONE:])):
                self._take_with_things(fact_id, key)

    def take_spoken_of(self, text: str) -> None:
        """Whom the text names or describes, and the facts that have a word of it in their value."""
        self.take_with_facts(self._roster.spoken_of(text))
        telling = [word for word in dict.fromkeys(words(text)) if word not in lexicon.FILLER]
        for word in self._while_there_is_room(telling):
            for fact_id in self._ledger.with_word(word):
                self._take_fact(fact_id)

    def take_the_rest(self) -> None:
        """The speaker and the closest family, and then the most recent."""
        by_ties = [end for fact_id in self._ledger.close_ties() for end in self._ledger[fact_id].ends]
        self.take_with_facts(dict.fromkeys((USER, *self._roster.close_family(), *by_ties)))
        for fact_id in reversed(range(self._ledger.next_id)):
            if self._misses >= _MOST_MISSES:
                break
            if fact_id in self._ledger.entries:
                self._take_fact(fact_id)
        self.take_entities(reversed(self._roster.known))

    def _while_there_is_room(self, items: Iterable[str]) -> Iterator[str]:
        for item in items:
            if self._misses >= _MOST_MISSES:
                return
            yield item

    def _take_with_things(self, fact_id: int, owner: str) -> None:
        if not self._take_fact(fact_id):
            return
        for end in self._ledger[fact_id].ends:
            if end not in (owner, USER) and not self._roster.profiles[end].person:
                for detail in self._ledger.holding(end)[-_MOST_OF_ONE:]:
                    if not self._ledger[detail].canonical.object:
                        self._take_fact(detail)

    def _take_fact(self, fact_id: int) -> bool:
        fact = self._ledger[fact_id]
        return holds_on(fact, self._today) and (fact_id in self.fact_ids or self._take(fact.ends, fact_id))

    def _take(self, keys: Iterable[str], fact_id: int | None) -> bool:
        size = 0 if fact_id is None else self._fact_size(fact_id)
        if size is None:
            return False
        new_keys = {key for key in keys if key not in self.keys and key in self._roster.known}
        size += sum(map(self._entity_size, new_keys))
        if size > self.room:
            self._misses += size < _LONG
            return False
        self.room -= size
        self.keys |= new_keys
        if fact_id is not None:
            self.fact_ids.add(fact_id)
        return True

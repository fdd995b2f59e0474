"""What the model is shown of the memory.

What earlier conversations left is chosen at the first turn and then stays as it is, so that a server's prompt
cache keeps it. Whatever is added or called to mind after that follows the conversation's turns.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from ftest.core.consolidation.answers import Gap, entity_answers
from ftest.core.consolidation.cast import Cast
from ftest.core.consolidation.gaps import GapBook
from ftest.core.consolidation.lines import as_stored, entity_line, fact_line
from ftest.core.consolidation.selection import Selection
from ftest.core.consolidation.store import Store
from ftest.core.records.extraction import Brief
from ftest.core.records.facts import USER, Entity, Followup, Statement
from ftest.core.records.gaps import Gaps

ROOM = 11_600  # characters; with the headings, a request's people, facts and gaps stay under 12,000
_ROOM_FOR_EARLIER = 9_000
_MOST_RECENT = 20  # entities of this conversation, which come before anything that is called to mind


class Briefing:
    def __init__(
        self,
        store: Store,
        cast: Cast,
        own_gaps: GapBook,
        conversation: str | None,
        today: date | None,
        *,
        sees_earlier: bool,
    ) -> None:
        """The facts of `conversation` are not listed while all its turns are in the request."""
        self.earlier: Brief | None = None
        self._open_before: dict[Gap, None] = {}
        self.answered_before: set[Gap] = set()  # the names and relations that were shown
        self._store, self._roster, self._cast, self._own_gaps = store, store.roster, cast, own_gaps
        self._conversation, self._today, self._sees_earlier = conversation, today, sees_earlier
        self._fixed: dict[str, Entity] = {}  # the entities of `earlier`, by key
        self._fixed_ids: set[int] = set()
        self._ever_shown: set[int] = set()
        self._room = ROOM
        self._fixed_under: tuple[int, ...] | None = None
        self._erasures_before = store.erasures

    @property
    def has_earlier(self) -> bool:
        return self._sees_earlier and (len(self._store.conversations) > 1 or self._lists_own_facts)

    @property
    def _lists_own_facts(self) -> bool:
        """An erased turn may have told more than was forgotten, and only the list can show that."""
        return self._conversation is None or self._store.erasures != self._erasures_before

    @property
    def open_before(self) -> tuple[Followup, ...]:
        """What earlier conversations left open, and was shown as such."""
        flagged = self._store.gaps.flagged
        return tuple(flagged[gap].followup for gap in self._open_before if gap in flagged)

    def brief(self, text: str) -> Brief:
        """All that is shown with this turn. `earlier` is then the part of it that stays."""
        if self.has_earlier and self._fixed_under != self._state():
            self._fix(text)
        selection = self._selection(self._room)
        present = self._present()
        selection.take_entities(self._spoken_of(text, present))
        selection.take_entities(present[:_MOST_RECENT])
        if self.has_earlier:
            selection.take_spoken_of(text)
        selection.take_entities(present)
        if self.has_earlier:
            selection.take_with_facts(present)
        fixed_keys = [key for key in self._fixed if key in self._roster.known]
        changed = [key for key in fixed_keys if self._shown(key) != self._fixed[key]]
        selection.take_entities(changed)
        brief = self._as_brief(selection.keys, selection.fact_ids)
        if not self.earlier:
            return brief
        handles = {entity.handle for entity in brief.known}
        known = (*(entity for entity in self.earlier.known if entity.handle not in handles), *brief.known)
        return Brief(known, self.earlier.facts + brief.facts, self._gaps(selection.keys.union(fixed_keys)))

    def handle(self, key: str) -> str:
        if key == USER and not self._cast.speakers.has_a_second:
            return USER
        return self._cast.handles.show(key)

    def shows(self, fact_ids: Iterable[int]) -> bool:
        """Whether one of these facts has been shown."""
        return not self._ever_shown.isdisjoint(fact_ids)

    def _present(self) -> list[str]:
        """This conversation's entities, the latest first."""
        keys = dict.fromkeys(map(self._roster.final, reversed(self._cast.present)))
        return [key for key in keys if key in self._roster.known]

    def _spoken_of(self, text: str, present: list[str]) -> list[str]:
        if len(present) <= _MOST_RECENT:
            return []
        return [key for key in self._roster.spoken_of(text) if key in self._cast.present]

    def _state(self) -> tuple[int, ...]:
        """When this changes, the fixed part would mislead the model, or show what was erased."""
        still_there = sum(key in self._roster.known for key in self._fixed)
        return self._store.erasures, self._cast.handles.moves, self._cast.speakers.has_a_second, still_there

    def _fix(self, text: str) -> None:
        self._fixed, self._fixed_ids, self.earlier = {}, set(), None
        selection = self._selection(_ROOM_FOR_EARLIER)
        selection.take_spoken_of(text)
        selection.take_with_facts(self._present())
        selection.take_the_rest()
        brief = self._as_brief(selection.keys, selection.fact_ids)
        self.earlier = brief if brief.known or brief.facts else None
        self._fixed = {key: self._shown(key) for key in selection.keys}
        self._fixed_ids = selection.fact_ids
        self._room = ROOM - _ROOM_FOR_EARLIER + selection.room
        self._fixed_under = self._state()

    def _selection(self, room: int) -> Selection:
        return Selection(self._store, self._today, room, self._entity_size, self._fact_size)

    def _entity_size(self, key: str) -> int:
        entity = self._cast.speakers.as_shown(self._roster.known[key].entity)
        handle = self._cast.handles.offer(key)
        line = entity_line(entity if handle == key else replace(entity, handle=handle))
        if key in self._fixed and line == entity_line(self._fixed[key]):
            line = ""
        return len(line) + 1 + sum(len(handle) + len(topic) + 3 for _, topic in self._store.gaps.of(key))

    def _fact_size(self, fact_id: int) -> int | None:
        fact = self._store.facts.ledger[fact_id]
        if fact.conversation == self._conversation and not self._lists_own_facts:
            return None
        if fact_id in self._fixed_ids:
            return 0
        growth = sum(len(self._cast.handles.offer(end)) - len(end) for end in fact.ends)
        return len(fact_line(as_stored(fact))) + growth + 1

    def _shown(self, key: str) -> Entity:
        entity = self._cast.speakers.as_shown(
            self._roster.with_final_relation(self._roster.known[key].entity)
        )
        handle = self.handle(key)
        return entity if handle == key else replace(entity, handle=handle)

    def _as_brief(self, keys: set[str], fact_ids: set[int]) -> Brief:
        in_order = sorted(keys, key=lambda key: self._roster.known[key].arrival)
        for key in in_order:
            if self._roster.known[key].met_in != self._conversation and key not in self._cast.present:
                entity = self._roster.entity(key)
                topics = (
                    topic
                    for topic in ("name", "relation")
                    if entity_answers(entity, topic, self._store.ontology)
                )
                self.answered_before.update((key, topic) for topic in topics)
        self._ever_shown |= fact_ids
        known = tuple(map(self._shown, in_order))
        return Brief(known, tuple(map(self._statement, sorted(fact_ids - self._fixed_ids))), self._gaps(keys))

    def _statement(self, fact_id: int) -> Statement:
        stored = as_stored(self._store.facts.ledger[fact_id])
        return replace(
            stored, subject=self.handle(stored.subject), object=stored.object and self.handle(stored.object)
        )

    def _gaps(self, keys: set[str]) -> Gaps:
        """A gap that an earlier conversation both raised and answered is left out: its fact shows that."""
        flagged = {}
        for key in sorted(keys | {USER}) if self.has_earlier else ():
            for gap, entry in self._store.gaps.of(key).items():
                is_open = entry.conversation != self._conversation and not self._store.is_answered(gap)
                if is_open:
                    self._open_before[gap] = None
                if gap in self._open_before:
                    flagged[gap] = entry
        flagged |= {
            gap: entry for gap, entry in self._own_gaps.flagged.items() if gap[0] in keys or gap[0] == USER
        }
        still_open: list[str] = []
        answered: list[str] = []
        for gap, entry in flagged.items():
            shown = self.handle(gap[0]) + entry.followup.gap.removeprefix(gap[0])
            (answered if self._store.is_answered(gap) else still_open).append(shown)
        return Gaps(tuple(still_open), tuple(answered))

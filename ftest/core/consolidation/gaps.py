"""The gaps that follow-ups have flagged: one entry for each, however often it was asked."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from ftest.core.consolidation.answers import Gap
from ftest.core.records.facts import rehandled
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import FlaggedGap


class GapBook:
    """In the order first asked. Whether a gap is answered is not kept here: the facts show that."""

    def __init__(self, flagged: Iterable[FlaggedGap] = ()) -> None:
        self.flagged: dict[Gap, FlaggedGap] = {}
        self.changed: set[str] = set()  # the keys of their entities, since whoever keeps a copy cleared this
        self._topics: defaultdict[str, dict[str, None]] = defaultdict(dict)  # by key
        for entry in flagged:
            self.add(entry)
        self.changed.clear()

    def add(self, new: FlaggedGap) -> None:
        """A gap keeps its first turn, and the words of its first asking at its highest priority."""
        if old := self.flagged.get(split_gap(new.followup.gap)):
            is_raised = (old.followup.priority, new.followup.priority) == ("banked", "immediate")
            asks = tuple(sorted(old.asks + new.asks, key=lambda ask: ask.turn))
            worded = new if is_raised else old
            new = replace(worded, turn=old.turn, conversation=old.conversation, asks=asks)
        self.put(new)

    def put(self, entry: FlaggedGap) -> None:
        key, topic = split_gap(entry.followup.gap)
        self.flagged[key, topic] = entry
        self._topics[key][topic] = None
        self.changed.add(key)

    def of(self, key: str) -> dict[Gap, FlaggedGap]:
        """Those about one entity."""
        return {(key, topic): self.flagged[key, topic] for topic in self._topics.get(key, ())}

    def remove(self, key: str) -> None:
        for topic in self._topics.pop(key, ()):
            del self.flagged[key, topic]
            self.changed.add(key)

    def join(self, gone: str, kept: str) -> None:
        if gone not in self._topics:
            return
        entries, self.flagged = self.flagged, {}
        changed = self.changed | {gone, kept}
        self._topics.clear()
        for (key, _), entry in entries.items():
            if key == gone:
                entry = replace(entry, followup=rehandled(entry.followup, {gone: kept}))
            self.add(entry)
        self.changed = changed

    def listed(self, is_answered: Callable[[Gap], bool]) -> tuple[FlaggedGap, ...]:
        return tuple(replace(entry, answered=is_answered(gap)) for gap, entry in self.flagged.items())

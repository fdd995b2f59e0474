"""The gaps that follow-ups have flagged: one entry for each, however often it was asked."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from ftest.core.consolidation.answers import Gap
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import FlaggedGap


class GapBook:
    """In the order first asked. Whether a gap is answered is not kept here: the facts show that."""

    def __init__(self, flagged: Iterable[FlaggedGap] = ()) -> None:
        self.flagged: dict[Gap, FlaggedGap] = {}
        for entry in flagged:
            self.add(entry)

    def add(self, new: FlaggedGap) -> None:
        """A gap keeps its first turn, and the words of its first asking at its highest priority."""
        gap = split_gap(new.followup.gap)
        if old := self.flagged.get(gap):
            is_raised = (old.followup.priority, new.followup.priority) == ("banked", "immediate")
            asks = tuple(sorted(old.asks + new.asks, key=lambda ask: ask.turn))
            new = replace(old, followup=new.followup if is_raised else old.followup, asks=asks)
        self.flagged[gap] = new

    def join(self, gone: str, kept: str) -> None:
        if all(key != gone for key, _ in self.flagged):
            return
        entries, self.flagged = self.flagged, {}
        for (key, _), entry in entries.items():
            if key == gone:
                gap = kept + entry.followup.gap.removeprefix(gone)
                entry = replace(entry, followup=replace(entry.followup, gap=gap))
            self.add(entry)

    def listed(self, is_answered: Callable[[Gap], bool]) -> tuple[FlaggedGap, ...]:
        return tuple(replace(entry, answered=is_answered(gap)) for gap, entry in self.flagged.items())

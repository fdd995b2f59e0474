"""All that is remembered of one household, which one conversation after another adds to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ftest.core.consolidation.answers import Gap, entity_answers
from ftest.core.consolidation.facts import FactBook
from ftest.core.consolidation.gaps import GapBook
from ftest.core.consolidation.roster import Roster
from ftest.core.records.memory import Fact, FlaggedGap, Known, Memory, Snapshot
from ftest.core.records.ontology import Ontology


class Books(NamedTuple):
    """What was said of a roster's entities: in all of a household's conversations, or in one."""

    facts: FactBook
    gaps: GapBook


class Store:
    def __init__(self, ontology: Ontology, saved: Snapshot | None = None) -> None:
        """Empty, or as it was when `snapshot` was called. Restoring decides nothing anew."""
        saved = saved or Snapshot()
        self.ontology = ontology
        self.path = saved.path
        self.conversations = list(saved.conversations)
        self.has_first_speaker = saved.has_first_speaker
        self.roster = Roster(ontology, saved.known)
        self.facts = FactBook(ontology, self.roster.label, saved.facts)
        self.gaps = GapBook(saved.gaps)
        self.books = Books(self.facts, self.gaps)
        self.last_told_in: str | None = None  # the conversation that changed it last, if one did
        self.erasures = 0  # what was prepared for a request before the last of them must not be sent

    def snapshot(self) -> Snapshot:
        return Snapshot(
            tuple(self.conversations),
            tuple(self.roster.known.values()),
            self.facts.ledger.facts(),
            tuple(self.gaps.flagged.values()),
            self.path,
            self.has_first_speaker,
        )

    def take_over(
        self,
        known: Mapping[str, Known | None],
        facts: Mapping[int, Fact | None],
        gaps: Mapping[str, Sequence[FlaggedGap]],
    ) -> None:
        """The changes that another copy of this store has had. None is for what is gone."""
        for key in self.roster.known.keys() & {key for key, entry in known.items() if entry is None}:
            self.roster.remove(key)
        for entry in sorted(filter(None, known.values()), key=lambda entry: entry.arrival):
            self.roster.put(entry)
        for fact_id, fact in facts.items():
            if fact:
                self.facts.ledger.put(fact_id, fact)
            elif fact_id in self.facts.ledger.entries:
                self.facts.ledger.remove(fact_id)
        for key, flagged in gaps.items():
            self.gaps.remove(key)
            for gap in flagged:
                self.gaps.put(gap)
        self.last_told_in = None
        self.clear_changes()

    def clear_changes(self) -> None:
        """For whoever keeps a copy, once that is up to date."""
        for part in (self.roster, self.facts.ledger, self.gaps):
            part.changed.clear()

    def memory(self) -> Memory:
        """Of all the conversations so far."""
        return Memory(
            self.conversations[0] if self.conversations else "",
            self.path,
            together=tuple(self.conversations),
            entities=tuple(self.roster.in_order(self.roster.known)),
            facts=self.facts.ledger.listed(),
            questions=self.gaps.listed(self.is_answered),
            met_in={key: entry.met_in for key, entry in self.roster.known.items()},
        )

    def is_answered(self, gap: Gap, facts: FactBook | None = None) -> bool:
        """By the entity itself or its members, or by one of these facts; by default, by any in the store."""
        key, topic = gap
        if (facts or self.facts).ledger.answering(gap):
            return True
        if topic == "name" and self.roster.has_named_members(key):
            return True
        return entity_answers(self.roster.entity(key), topic, self.ontology)

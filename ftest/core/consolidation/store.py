"""All that is remembered of one household, which one conversation after another adds to."""

from typing import NamedTuple

from ftest.core.consolidation.answers import Gap, entity_answers
from ftest.core.consolidation.facts import FactBook
from ftest.core.consolidation.gaps import GapBook
from ftest.core.consolidation.roster import Roster
from ftest.core.records.memory import Memory, Snapshot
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
        """By the entity itself, or by one of these facts; by default, by any in the store."""
        key, topic = gap
        if (facts or self.facts).ledger.answering(gap):
            return True
        return entity_answers(self.roster.entity(key), topic, self.ontology)

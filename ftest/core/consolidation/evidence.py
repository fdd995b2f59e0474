"""What statements show about who is who: those of the turn that is being taken in, and the stored ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ftest.core.consolidation.canonical import as_fact
from ftest.core.consolidation.claims import tie_of
from ftest.core.consolidation.handles import Handles
from ftest.core.consolidation.ledger import Entry
from ftest.core.consolidation.meanings import say_the_same
from ftest.core.consolidation.store import Store
from ftest.core.identity.descriptions import descriptions_conflict
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.profile import Profile, profile
from ftest.core.identity.ties import Tie, tie_from
from ftest.core.records.facts import USER, Entity, Result, Statement
from ftest.core.values import Values


class Evidence:
    """Of one turn. A `handle` here is the one that is being declared, whatever it meant until now."""

    def __init__(self, store: Store, handles: Handles, result: Result, values: Values) -> None:
        self._store, self._handles, self._result, self._values = store, handles, result, values
        self._ledger = store.facts.ledger

    def links(self, handle: str, other: str) -> bool:
        """Mrs Pryce is not Edmund Pryce if this turn says that she is his wife."""
        return other in self._linked_to(handle)

    def withdraws_a_tie(self, handle: str) -> bool:
        return any(said.takes_back and tie_of(said) for said in self._said_of(handle))

    def withdraws_a_name(self, handle: str) -> bool:
        return any(said.takes_back and said.predicate == "name" for said in self._said_of(handle))

    def ties_conflict(self, handle: str, key: str, other: str) -> bool:
        """Comfort who is my child is not Comfort who is my mother, though each has only her name."""
        first = described_by_ties(self._store, key, self._ties_told(handle))
        return descriptions_conflict(first, described_by_ties(self._store, other))

    def values_conflict(self, handle: str, key: str | None, other: str) -> bool:
        """They have two birthdays, or two starting times, and the turn takes neither back."""
        said = self._said_of(handle)
        withdrawn = {statement.predicate for statement in said if statement.takes_back}
        entries = [self._entry(statement) for statement in said if statement.subject == handle]
        entries += (self._ledger.entries[fact_id] for fact_id in self._ledger.holding(key or ""))
        for entry in entries:
            predicate = entry.predicate
            if predicate.name in withdrawn or not (predicate.single or predicate.value == "time"):
                continue
            as_others = self._entry(replace(entry.fact.statement, subject=other))
            stored = [self._ledger.entries[fact_id] for fact_id in self._ledger.about(other, predicate.name)]
            if stored and not any(say_the_same(as_others, old, self._store.roster.label) for old in stored):
                return True
        return False

    def is_somebody_elses(self, handle: str, thing: str) -> bool:
        """Mina's piano at 6 is not Lev's at 4."""
        owners = {end for fact_id in self._ledger.holding(thing) for end in self._ledger[fact_id].ends} - {
            thing
        }
        new_owners = set(self._linked_to(handle))
        if not owners or not new_owners or not owners.isdisjoint(new_owners):
            return False
        return self.values_conflict(handle, None, thing)

    def _said_of(self, handle: str) -> list[Statement]:
        """With their handles and predicates in lower case."""
        said = []
        for statement in self._result.statements:
            subject = statement.subject.strip().casefold()
            other = statement.object and statement.object.strip().casefold()
            if handle in (subject, other):
                predicate = self._store.ontology.predicate_of(statement).name
                said.append(replace(statement, subject=subject, predicate=predicate, object=other))
        return said

    def _linked_to(self, handle: str) -> Iterator[str]:
        for statement in self._said_of(handle):
            for end in (statement.subject, statement.object):
                if end and end != handle and not statement.takes_back:
                    yield self._key_of(end)

    def _key_of(self, reference: str) -> str:
        return self._handles.key_of(USER if is_speaker(reference) else reference) or reference

    def _entry(self, statement: Statement) -> Entry:
        return self._ledger.entry(as_fact(statement, self._store.ontology, self._values, "", 0))

    def _ties_told(self, handle: str) -> Iterator[Tie]:
        for said in self._said_of(handle):
            if not said.takes_back and said.object:
                on_keys = replace(said, subject=self._key_of(said.subject), object=self._key_of(said.object))
                yield from filter(None, [tie_of(on_keys)])


def described_by_ties(store: Store, key: str, more: Iterable[Tie] = ()) -> Profile:
    """An entity, described also by its ties to the first speaker: the stored ones, and these."""
    ledger = store.facts.ledger
    stored = () if key == USER else (ledger.entries[fact_id].tie for fact_id in ledger.ties_of(key))
    ties = [tie for tie in (*stored, *more) if tie and {tie.subject, tie.other} == {key, USER}]
    descriptions = [f"my {word}" for tie in ties if (word := tie_from(tie, USER))]
    entity = store.roster.entity(key) or Entity(key, "Person", "")
    return store.roster.placed(profile(replace(entity, also=(*entity.also, *descriptions)), store.ontology))

"""Two entities made one, because a person says that they are."""

from dataclasses import replace
from datetime import date

from ftest.core.consolidation.declarations import described_too, merged, named
from ftest.core.consolidation.redescribing import follow_ties
from ftest.core.consolidation.speakers import FIRST_SPEAKER
from ftest.core.consolidation.store import Store
from ftest.core.errors import InputError
from ftest.core.records.facts import USER


def merge(store: Store, key: str, other: str, today: date | None) -> None:
    """Their facts are settled as one's. Raises InputError if a fact that holds ties them to each other."""
    roster, ledger = store.roster, store.facts.ledger
    if key == other:
        return
    plural = [name for name in (key, other) if name != USER and roster.profiles[name].is_plural]
    if len(plural) == 1:
        raise InputError(f"{roster.label(plural[0])} are several, and cannot become one of them")
    for fact in map(ledger.__getitem__, ledger.touching(other)):
        if fact.current and key in fact.ends:
            both = f"{roster.label(key)} and {roster.label(other)}"
            raise InputError(f"{both} are two, by a stored {fact.canonical.predicate}; forget that first")
    if USER in (key, other) and USER not in roster.known:
        roster.set_entity(FIRST_SPEAKER, store.conversations[0])
    kept, gone = roster.by_seniority(key, other)
    staying, leaving = roster.known[kept].entity, roster.known[gone].entity
    entity = merged(staying, leaving, store.ontology)
    entity = described_too(entity, staying.name or entity.mention)
    if kept == USER:
        entity = named(staying, staying.name or leaving.name)
    roster.set_entity(replace(entity, undeclared=False))
    roster.join(gone, kept)
    store.facts.join(gone, kept)
    store.gaps.join(gone, kept)
    follow_ties(store, kept, today)
    store.last_told_in = None

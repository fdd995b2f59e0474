"""The part of a household's memory that a graph needs after a few records have been added or changed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ftest.core.consolidation.store import Store
from ftest.core.records.memory import Memory


class GraphUpdate(NamedTuple):
    """What brings a graph to this revision of a household's file."""

    revision: tuple[int, str]
    memory: Memory
    is_whole: bool  # or else only what is new or has changed


def part_of(store: Store, keys: Iterable[str], fact_ids: Iterable[int]) -> Memory:
    """Its nodes have the keys and properties that they have in the whole, and so has each of its edges.

    It takes no longer however much else is stored.
    """
    ledger, roster = store.facts.ledger, store.roster
    wanted = set(fact_ids)
    successors = [ledger[fact_id].superseded_by for fact_id in wanted]
    wanted.update(fact_id for fact_id in successors if fact_id is not None)
    # A node's key depends on the other facts of its turn.
    ids = sorted({told for fact_id in wanted for told in ledger.told_at(ledger[fact_id].place)})
    positions: dict[int | None, int] = {fact_id: position for position, fact_id in enumerate(ids)}
    facts = [
        replace(ledger[fact_id], superseded_by=positions.get(ledger[fact_id].superseded_by))
        for fact_id in ids
    ]
    changed = {*keys, *(end for fact in facts for end in fact.ends)}
    plurals = roster.plurals() if changed else ()  # a member's name may answer their question
    touched = sorted(changed.union(plurals))
    gaps = {gap: entry for key in touched for gap, entry in store.gaps.of(key).items()}
    met_in = {key: roster.known[key].met_in for key in touched if key in roster.known}
    conversations = [*store.conversations[:1], *met_in.values()]
    conversations += (name for fact in facts for name in (fact.conversation, fact.ended_conversation) if name)
    return Memory(
        "".join(store.conversations[:1]),
        store.path,
        together=tuple(dict.fromkeys(conversations)),
        entities=tuple(roster.in_order(touched)),
        facts=tuple(facts),
        questions=tuple(replace(entry, answered=store.is_answered(gap)) for gap, entry in gaps.items()),
        met_in=met_in,
    )

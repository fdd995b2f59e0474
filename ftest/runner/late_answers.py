"""A failed turn that is answered late may tell a fact that a later conversation has retracted already."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from ftest.core.records.memory import Place
from ftest.runner.kept_memory import KeptMemory


def reopen_retractions(home: KeptMemory, late: Place, later: Collection[Place]) -> list[str]:
    """While `writing`: a `later` turn whose retraction ended nothing, but might now, waits for a retry.

    Its old answer cannot be taken in again: its handles meant what the model was shown at the time.
    Gives the conversations of those turns.
    """
    ledger = home.store.facts.ledger
    told = {ledger[fact_id].canonical.predicate for fact_id in ledger.told_at(late)}
    if not told or not later:
        return []
    ended = Counter(
        (fact.ended_conversation, fact.ended_turn, fact.canonical.predicate)
        for fact in ledger.facts().values()
    )
    reopened = []
    for name in home.store.conversations:
        spoken = (
            (position, turn)
            for position, turn in enumerate(home.file.conversation(name).turns)
            if turn.by_user
        )
        for number, (position, turn) in enumerate(spoken, 1):
            if not turn.recorded or (name, number) not in later:
                continue
            retracted = Counter(
                home.ontology.predicate_of(said).filed_under
                for said in turn.recorded.statements
                if said.retracted
            )
            if any(retracted[predicate] > ended[name, number, predicate] for predicate in told):
                home.file.put_turn(name, position, replace(turn, recorded=None))
                reopened.append(name)
    return reopened

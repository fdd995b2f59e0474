"""The facts of a household that an application asks for, or asks to have forgotten."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from ftest.core.consolidation.canonical import as_fact
from ftest.core.consolidation.lines import as_stored
from ftest.core.consolidation.store import Store
from ftest.core.errors import InputError
from ftest.core.identity.names import described
from ftest.core.phrasing import unknown
from ftest.core.recall.who import only_one
from ftest.core.records.facts import USER, Entity, Statement, qualifiers_of
from ftest.core.records.memory import Fact
from ftest.core.records.ontology import Predicate
from ftest.core.values import Values


def labels_of(entities: Sequence[Entity]) -> dict[str, str]:
    """What each key is called. Namesakes get their descriptions, and the unnamed first speaker is `user`."""
    labels, bearers = {USER: USER}, Counter(entity.name for entity in entities)
    for entity in entities:
        if entity.handle == USER:
            labels[USER] = entity.name or USER
        else:
            labels[entity.handle] = (
                described(entity) if entity.name and bearers[entity.name] > 1 else entity.label
            )
    return labels


def distinct_labels(entities: Sequence[Entity]) -> dict[str, str]:
    """The same, with the key where two would still read alike: `my cousin [cousin2]`."""
    labels = labels_of(entities)
    uses = Counter(map(str.casefold, labels.values()))
    return {
        key: label if uses[label.casefold()] == 1 or key == USER else f"{label} [{key}]"
        for key, label in labels.items()
    }


def predicate_named(store: Store, name: str) -> Predicate:
    """Raises InputError for one that is neither in the ontology nor stored: a typo must not find nothing."""
    predicate = store.ontology.predicate_of(Statement(USER, name))
    stored = {entry.predicate.name for entry in store.facts.ledger.entries.values()}
    if not store.ontology.predicate(name) and predicate.name not in stored:
        raise InputError(unknown("predicate", name, [known.name for known in store.ontology.predicates]))
    return predicate


def fact_json(fact: Fact, labels: Mapping[str, str], asked: Predicate | None = None) -> dict[str, Any]:
    """A fact that was `asked` for by its inverse, such as `child_of`, is turned that way round."""
    said = as_stored(fact)
    subject, predicate, other = said.subject, said.predicate, said.object
    if asked and other and asked.name != predicate:
        subject, predicate, other = other, asked.name, subject
    qualifiers = {key: text for key, text in qualifiers_of(said).items() if text}
    return {
        "subject": labels[subject],
        "predicate": predicate,
        "value": fact.canonical.value,
        "object": other and labels[other],
        "qualifiers": qualifiers | ({"year": fact.year} if fact.year else {}),
        "said_on": fact.said_on and fact.said_on.isoformat(),
    }


def has_predicate(fact: Fact, predicate: Predicate) -> bool:
    """From either end."""
    name = fact.canonical.predicate.casefold()
    return name == predicate.name.casefold() or (name == predicate.opposite and bool(fact.canonical.object))


def to_forget(
    store: Store, key: str, predicate: str | None, value: str | None, today: date | None
) -> list[Fact]:
    """The statements that erase an entity's facts of that predicate or value. One of the two is given."""
    names = _predicates_of(store, key) if predicate is None else {predicate_named(store, predicate).name}
    statements = []
    for name in sorted(names):
        links = store.ontology.predicate_of(Statement(key, name)).value == "entity"
        other = only_one(store, value, today) if value and links else None
        statements.append(Statement(key, name, None if other else value, other, forget=True))
    values = Values(store.ontology.region, today)
    return [as_fact(statement, store.ontology, values, "", 0) for statement in statements]


def _predicates_of(store: Store, key: str) -> set[str]:
    """Those of an entity's facts, as they read from its end."""
    names = {"note"}
    for entry in (store.facts.ledger.entries[fact_id] for fact_id in store.facts.ledger.touching(key)):
        is_subject = entry.fact.canonical.subject == key
        names.add(entry.predicate.name if is_subject else entry.predicate.opposite or entry.predicate.name)
    return names

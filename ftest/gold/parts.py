"""The people, facts and questions that gold is made of, and the handles that tie them together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from ftest.core.records.facts import QUALIFIERS, USER, Entity, Followup, Statement, as_kind
from ftest.core.records.fixture import ANYONE, Gold, GoldStatement, keyed
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology

Part = Entity | GoldStatement | Followup


def gold_parts(gold: Gold) -> list[Part]:
    """What should be remembered and asked. What gold forbids is left out."""
    return [*gold.entities, *gold.statements, *gold.followups]


def as_gold_entity(entity: Entity, ontology: Ontology) -> Entity:
    """A memory's entity, with its type as the ontology spells it, and without what only a memory holds."""
    return replace(
        entity, type=ontology.entity_type(entity.type) or entity.type, formerly=(), undeclared=False
    )


def as_gold_entities(entities: Sequence[Entity], ontology: Ontology) -> list[Entity]:
    """A memory's entities. A relation to somebody whom only another conversation spoke of is left out."""
    present = {USER, *(entity.handle for entity in entities)}
    kept = []
    for entity in entities:
        is_loose = entity.relation and entity.relation.other not in present
        kept.append(as_gold_entity(entity.with_relation(None) if is_loose else entity, ontology))
    return kept


def as_gold_statement(statement: Statement) -> GoldStatement:
    """A memory's statement, without what only its model could say."""
    return as_kind(GoldStatement, statement, confidence=None, source_span=None)


def as_row_statement(statement: Statement, memory: Memory) -> GoldStatement:
    """A flat row has values only, and about nobody in particular."""
    labels = {entity.handle: entity.label for entity in memory.entities}
    return GoldStatement(ANYONE, statement.predicate, statement.value or labels.get(statement.object or ""))


def as_drafted(part: Part) -> Part:
    """Without what keeping it may have added, so that it can be recognised in a draft."""
    if isinstance(part, GoldStatement):
        return replace(part, also=(), optional=False)
    if isinstance(part, Followup):
        return replace(part, turn=None)
    return part


def with_words_of(part: Part, rival: Part) -> Part | None:
    """The part with its rival's words as `also`; None unless the two differ in nothing but words."""
    if isinstance(part, Entity) and isinstance(rival, Entity) and part.name and rival.name:
        return replace(part, also=(*part.also, rival.name))
    if not isinstance(part, GoldStatement) or not isinstance(rival, GoldStatement):
        return None
    if (part.subject, part.predicate, part.object) != (rival.subject, rival.predicate, rival.object):
        return None
    also = []
    for key in ("value", *(qualifier.key for qualifier in QUALIFIERS)):
        ours, theirs = getattr(part, key), getattr(rival, key)
        if ours and theirs and ours != theirs:
            also.append(keyed(key, theirs))
    return replace(part, also=(*part.also, *also)) if also else None


def handles_in(*parts: Part | None) -> Iterator[str]:
    """Everyone of whom the parts speak. An entity's own handle comes first."""
    for part in parts:
        if isinstance(part, Entity):
            yield from filter(None, (part.handle, part.relation and part.relation.other))
        elif isinstance(part, Followup):
            yield split_gap(part.gap)[0]
        elif part:
            yield from filter(None, (part.subject, part.object))


def spare_handles(taken: Iterable[str]) -> Iterator[str]:
    """e1, e2 and so on without end, but for those that are taken."""
    in_use = set(taken)
    for number in count(1):
        if f"e{number}" not in in_use:
            yield f"e{number}"


def unlinked(part: Part, gone: str) -> Part:
    """An entity without its relation to one that is gone. Any other part stays as it is."""
    if isinstance(part, Entity) and part.relation and part.relation.other == gone:
        return part.with_relation(None)
    return part

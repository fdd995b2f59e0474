"""What else an answer says in a turn that asks to forget. That is kept, unless it brings back what goes."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from ftest.core.consolidation.cast import Cast
from ftest.core.consolidation.erasure import Erasure, gives_away, secret_of
from ftest.core.records.facts import Entity, Result, Statement, rehandled
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology


def owners_of_the_forgotten(result: Result) -> list[Entity]:
    """They may be declared only to say whose fact it is, and that must not bring back what goes."""
    ends = {end for said in result.statements if said.forget for end in (said.subject, said.object)}
    return [entity for entity in result.entities if entity.handle in ends and not entity.forget]


def new_rules(forgotten: Statement, result: Result) -> Iterator[str]:
    """The recurrences with which the answer states the same again."""
    content = attrgetter("subject", "predicate", "value", "object")
    for said in result.statements:
        if said.recurrence and not said.takes_back and content(said) == content(forgotten):
            yield said.recurrence


def given_to_another(result: Result) -> Iterator[str]:
    """The objects that the answer ties to somebody of whom it forgets no such thing."""
    forgotten = {(said.subject, said.object) for said in result.statements if said.forget}
    gone = {entity.handle for entity in result.entities if entity.forget}
    for said in result.statements:
        if said.takes_back or said.subject in gone:
            continue
        if said.object and (said.subject, said.object) not in forgotten:
            yield said.object


def keys_meant(result: Result, cast: Cast) -> dict[str, str]:
    """By each known handle that the answer uses."""
    handles = [entity.handle for entity in result.entities]
    handles += (end for said in result.statements for end in (said.subject, said.object) if end)
    handles += (split_gap(followup.gap)[0] for followup in result.followups)
    return {handle: key for handle in handles if (key := cast.find(handle))}


def on_lasting_handles(result: Result, meant: dict[str, str], erasure: Erasure, cast: Cast) -> Result:
    """The handle `ella` goes with her name, but the rest of the answer is still about whom it `meant`."""
    new = {}
    for handle, old_key in meant.items():
        key = erasure.rekeyed.get(old_key, old_key)
        if key in cast.roster.known and cast.find(handle) != key:
            new[handle] = cast.handles.show(key)
    return Result(
        tuple(rehandled(entity, new) for entity in result.entities),
        tuple(rehandled(statement, new) for statement in result.statements),
        tuple(rehandled(followup, new) for followup in result.followups),
    )


def rest_of(result: Result, declared: Sequence[Entity], erasure: Erasure, ontology: Ontology) -> Result:
    """An answer, less its forgetting, the entities `declared` already, and all about what is gone."""
    gone = {entity.handle.strip().casefold() for entity in result.entities if entity.forget}
    gone |= {entity.handle for entity in erasure.entities}
    forgotten = {_content(said) for said in result.statements if said.forget}

    def is_gone(*references: str | None) -> bool:
        return any(reference and reference.strip().casefold() in gone for reference in references)

    def brings_it_back(said: Statement) -> bool:
        if ontology.predicate_of(said).note:
            tells_it = gives_away(erasure.secrets, said.value)
        else:
            tells_it = _content(said) in forgotten
        return tells_it or is_gone(said.subject, said.object)

    entities = [entity for entity in result.entities if entity not in declared and not is_gone(entity.handle)]
    statements = [said for said in result.statements if not said.forget and not brings_it_back(said)]
    followups = []
    for followup in result.followups:
        if not is_gone(split_gap(followup.gap)[0]) and not erasure.is_in(followup.question):
            followups.append(followup)
    unquoted = (replace(said, source_span=None) for said in statements)
    return Result(tuple(entities), tuple(unquoted), tuple(followups))


def _content(said: Statement) -> Hashable:
    return said.subject, said.predicate, secret_of(said.value or ""), None if said.value else said.object

"""The node of one entity, and the node and edges of one fact.

Nothing here looks at the rest of a memory, so a change can be written without going over all of it.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import quote

from ftest.core.graph.names import ABOUT, STATEMENT, SUBJECT_OF, SUPERSEDES, label_for, storable
from ftest.core.records.facts import USER, Entity, Followup, qualifiers_of
from ftest.core.records.memory import Fact

SPEAKER = Entity(USER, "Person", "me", "resolved")
"""The speaker of a memory that does not describe them."""

ENDING = ("ended_turn", "ended_conversation", "ended_on")
"""The properties that a statement gains when it stops being `current`."""


@dataclass(frozen=True, slots=True)
class Node:
    label: str
    key: str
    properties: Mapping[str, Any]  # the key among them, as `k`


@dataclass(frozen=True, slots=True)
class Edge:
    start: Node
    type: str
    end: Node


@dataclass(frozen=True, slots=True)
class Scope:
    """Whose memory a node is part of. A lone conversation has neither."""

    household: str | None = None
    shared: str | None = None  # the first conversation, of several that `-together` joined


class Ends(NamedTuple):
    """The nodes of a fact's subject and object."""

    subject: Node
    object: Node | None = None


def entity_node(
    scope: Scope,
    entity: Entity,
    conversation: str,
    questions: Iterable[Followup] = (),
    heard_in: Sequence[str] = (),
) -> Node:
    """`conversation` brought it up, and `questions` about it are open. `heard_in` is for a shared scope."""
    return _node(
        label_for(entity.type),
        _entity_key(scope, entity.handle, conversation),
        household=scope.household,
        conversation=conversation if scope.shared is None else None,
        shared=scope.shared,
        conversations=None if scope.shared is None else list(heard_in),
        handle=entity.handle,
        type=entity.type,
        mention=entity.mention,
        resolution=entity.resolution,
        name=entity.name,
        speaker=entity.handle == USER or None,
        attrs={storable(key): storable(value) for key, value in sorted(entity.attrs.items())},
        questions=[_question(asked) for asked in sorted(questions, key=lambda asked: asked.gap)] or None,
    )


def _entity_key(scope: Scope, handle: str, conversation: str) -> str:
    """A quoted handle has no colon or slash, so the keys of different scopes cannot meet.

    Two branches of a household may give one handle to two people: where each came up tells them apart.
    """
    if scope.household is not None and handle == USER:
        return f"{_quoted(scope.household)}/e:{USER}"
    if scope.household is not None:
        return f"{_quoted(scope.household)}/{conversation}/e:{_quoted(handle)}"
    if scope.shared is not None:
        return f"{scope.shared}/shared:{_quoted(handle)}"
    return f"{conversation}/{_quoted(handle)}"


def _question(followup: Followup) -> dict[str, str]:
    written = {"topic": followup.gap.rpartition(".")[2], "priority": followup.priority}
    if followup.question:
        written["question"] = followup.question
    return {key: storable(text) for key, text in written.items()}


def fact_digest(scope: Scope, fact: Fact, ends: Ends, twin: int = 0) -> str:
    """What a statement's key is made from: all that decides its edges, so a kept node has no stale one.

    Qualifiers are left out, since a later turn may add them. Facts of one turn that differ in nothing else
    are numbered by `twin`, from 0, in the order of `twin_order`.
    """
    said = fact.canonical
    if scope.household is None:
        own = digest(ends.subject.key, said.predicate, said.value, said.object, fact.conversation, fact.turn)
    else:
        entities = [(end.label, end.key) for end in ends if end]
        own = digest(entities, said.predicate, said.value, fact.conversation, fact.turn)
    return digest(own, twin) if twin else own


def twin_order(fact: Fact) -> str:
    return ascii((fact.canonical, fact.ended_turn))


def fact_node(scope: Scope, fact: Fact, its_digest: str) -> Node:
    canonical, as_said = fact.canonical, fact.statement
    if scope.household is None:
        key = f"{fact.conversation}/s:{its_digest}"
    else:
        key = f"{_quoted(scope.household)}/{fact.conversation}/f:{its_digest}"
    qualifiers = qualifiers_of(canonical)
    qualifiers["valid_from"] = fact.first_day or canonical.valid_from
    qualifiers["valid_until"] = fact.last_day or canonical.valid_until
    words = {f"{name}_said": _words(getattr(as_said, name), stored) for name, stored in qualifiers.items()}
    confidence = canonical.confidence
    return _node(
        STATEMENT,
        key,
        household=scope.household,
        conversation=fact.conversation,
        shared=scope.shared,
        predicate=canonical.predicate,
        value=canonical.value,
        year=fact.year,
        **qualifiers,
        **words,
        confidence=float(confidence) if confidence is not None and math.isfinite(confidence) else None,
        source_span=canonical.source_span,
        turn=fact.turn,
        said_on=_iso(fact.said_on),
        current=fact.current,
        ended_turn=fact.ended_turn,
        ended_conversation=fact.ended_conversation,
        ended_on=_iso(fact.ended_on),
    )


def fact_edges(statement: Node, ends: Ends, successor: Node | None = None) -> Iterator[Edge]:
    yield Edge(ends.subject, SUBJECT_OF, statement)
    if ends.object:
        yield Edge(statement, ABOUT, ends.object)
    if successor:
        yield Edge(successor, SUPERSEDES, statement)


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()


def _words(said: str | None, stored: str | None) -> str | None:
    """What a date or an RRULE was made from, which may say more than it can: `Sunday mornings`."""
    return said if said and said != stored and "FREQ=" not in said.upper() else None


def _iso(day: date | None) -> str | None:
    return day.isoformat() if day else None


def _quoted(text: str) -> str:
    return quote(text, safe="", errors="surrogatepass")


def _node(label: str, key: str, **given: Any) -> Node:
    present = {name: storable(v) if isinstance(v, str) else v for name, v in given.items() if v is not None}
    return Node(label, key, {"k": key, **present})

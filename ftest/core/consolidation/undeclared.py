"""A placeholder for a handle that the model used and never declared, so that its facts are not lost."""

import re
from collections.abc import Iterator, Sequence

from ftest.core.identity import lexicon
from ftest.core.identity.mention import read_mention
from ftest.core.records.facts import Entity, Statement
from ftest.core.records.ontology import Ontology

_BETWEEN_WORDS = re.compile(r"[_\s]+|(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(r"[_ -]?\d+[a-z]?$")


def placeholder(handle: str, statements: Sequence[Statement], ontology: Ontology) -> Entity:
    """Described by the handle's own words: `older_son2` is `older son`, and `e7` has no description.

    `statements` are the turn's, whose predicates show what type it has.
    """
    mention = " ".join(_BETWEEN_WORDS.split(_NUMBER.sub("", handle.strip()))).strip()
    if (len(mention) < 2 and mention.isascii()) or mention.casefold() in lexicon.NO_DESCRIPTION:
        mention = ""
    people = [*filter(ontology.is_person, ontology.entity_types), *ontology.entity_types, "Person"]
    shown = () if read_mention(mention).familiar else _types_in_its_place(handle, statements, ontology)
    return Entity(handle, next(iter(shown), people[0]), mention, undeclared=True)


def _types_in_its_place(handle: str, statements: Sequence[Statement], ontology: Ontology) -> Iterator[str]:
    """Of the entities that the worked examples have at the same end of the same predicate."""
    places = set()
    for statement in statements:
        places |= {
            (statement.predicate, end) for end in ("subject", "object") if getattr(statement, end) == handle
        }
    for example in ontology.examples:
        types = {entity.handle: entity.type for entity in (*example.known, *example.result.entities)}
        for statement in example.result.statements:
            for end in ("subject", "object"):
                if (statement.predicate, end) in places and getattr(statement, end) in types:
                    yield types[getattr(statement, end)]

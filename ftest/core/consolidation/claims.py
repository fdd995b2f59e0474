"""Statements in the one form in which gold and extraction are compared."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from ftest.core.consolidation.history import predicate_of, turned
from ftest.core.identity import lexicon
from ftest.core.identity.mention import is_speaker, read_mention
from ftest.core.identity.profile import stated_relation
from ftest.core.records.facts import USER, Entity, Statement, qualifiers_of
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import DAY, RULE, Values, split_until

# For `attrs.rel` in everyday words: the predicate that says the same, and whether the entity is its subject.
_SAYS_THE_SAME = {
    lexicon.SPOUSE: ("spouse_of", True),
    lexicon.SIBLING: ("sibling_of", True),
    lexicon.FRIEND: ("friend_of", True),
    lexicon.PARENT: ("parent_of", True),
    lexicon.CHILD: ("parent_of", False),
    lexicon.BOSS: ("reports_to", False),
}


class Claim(NamedTuple):
    subject: str
    predicate: Predicate
    values: tuple[str, ...] = ()  # gold may have several right ones
    object: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    recurrence: str | None = None
    position: int | None = None  # in gold's list or the memory's; None if only an entity implies it

    @property
    def name(self) -> str:
        return self.predicate.name.casefold()

    def forms(self) -> Iterator[tuple[str, str, str | None]]:
        """Subject, predicate and object: as told, and from the other end."""
        yield self.subject, self.name, self.object
        if self.object and (other_way := turned(self.subject, self.predicate, self.object)):
            yield other_way


def claim(
    statement: Statement, position: int, ontology: Ontology, values: Values, also: tuple[str, ...] = ()
) -> Claim:
    """A rule's UNTIL and `valid_until` say the same thing, so both become the latter."""
    until = statement.valid_until and values.canonical(DAY, statement.valid_until)
    rule = statement.recurrence
    if rule and (understood := values.read(RULE, rule)):
        endless, last_day = split_until(understood)
        rule, until = (endless, last_day) if last_day and until in (None, last_day) else (understood, until)
    return Claim(
        statement.subject,
        predicate_of(statement, ontology),
        also if statement.value is None else (statement.value, *also),
        statement.object,
        **qualifiers_of(statement) | {"valid_until": until, "recurrence": rule},
        position=position,
    )


def implied(entity: Entity, handles: Container[str], ontology: Ontology) -> Iterator[Claim]:
    """The statements that an entity's `name` and `attrs.rel` make."""
    if entity.name and (naming := ontology.predicate("name")):
        yield Claim(entity.handle, naming, (entity.name,))
    if not (rel := stated_relation(entity)):
        return
    word, target = rel[0], USER if is_speaker(rel[1]) else rel[1]
    if stated := ontology.predicate(word):
        yield (
            Claim(entity.handle, stated, (), target)
            if target in handles
            else Claim(entity.handle, stated, (target,))
        )
        return
    relations = read_mention("my " + word.removesuffix("_of").replace("_", " ")).relations
    if len(relations) == 1 and len(relations[0].steps) == 1 and target in handles:
        name, is_subject = _SAYS_THE_SAME.get(relations[0].steps[0].kind, ("", True))
        if predicate := ontology.predicate(name):
            ends = (entity.handle, target) if is_subject else (target, entity.handle)
            yield Claim(ends[0], predicate, (), ends[1])

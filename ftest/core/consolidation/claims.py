"""Statements in the one form in which gold and extraction are compared."""

from collections.abc import Container, Iterator
from itertools import islice
from typing import NamedTuple

from ftest.core.identity.mention import is_speaker
from ftest.core.identity.ties import Tie, plain_tie, same_tie
from ftest.core.records.facts import USER, Entity, Statement, qualifiers_of
from ftest.core.records.fixture import unkeyed
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import DAY, RULE, Period, Values, split_until

RELATED_TO = "related_to"
"""Its value is the tie: the subject is the object's grandmother."""

# The predicates that name a tie themselves: the word for it, and whether the subject is the one so called.
_TIES = {
    "spouse_of": ("spouse", True),
    "sibling_of": ("sibling", True),
    "friend_of": ("friend", True),
    "parent_of": ("parent", True),
    "child_of": ("child", True),
    "reports_to": ("boss", False),
}
TIE_PREDICATES = (RELATED_TO, *_TIES)

NAMING = ("name", "nickname")

DATED = ("date", "datetime")
"""The kinds of value whose year may depend on the turn that says them."""


class Claim(NamedTuple):
    subject: str
    predicate: Predicate
    values: tuple[str, ...] = ()  # gold may have several right ones
    object: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    recurrence: str | None = None
    position: int | None = None  # in gold's list or the memory's; None if only an entity implies it
    past: bool = False  # it ended before today
    also: tuple[tuple[str, str], ...] = ()  # in gold: other right wordings of a qualifier or a tie, by key

    @property
    def name(self) -> str:
        return self.predicate.name.casefold()

    def forms(self) -> Iterator[tuple[str, str, str | None]]:
        """Subject, predicate and object: as told, and from the other end."""
        yield self.subject, self.name, self.object
        if self.object and self.predicate.opposite:
            yield self.object, self.predicate.opposite, self.subject

    def ties(self) -> list[Tie]:
        """The tie that it states, in each wording that is right."""
        if self.name == RELATED_TO:
            return [Tie(self.subject, word, self.object) for word in self.values]
        tie = _named_tie(self.subject, self.name, self.object)
        return [tie._replace(word=word) for word in (tie.word, *self.wordings("value"))] if tie else []

    def wordings(self, key: str) -> list[str]:
        return [text for other_key, text in self.also if other_key == key]


def claim(
    statement: Statement, position: int, ontology: Ontology, values: Values, also: tuple[str, ...] = ()
) -> Claim:
    """A rule's UNTIL and `valid_until` say the same thing, so both become the latter."""
    predicate = ontology.predicate_of(statement)
    start, until = (
        day and values.canonical(DAY, day) for day in (statement.valid_from, statement.valid_until)
    )
    rule = statement.recurrence
    if rule and values.understands(RULE, rule):
        rule = values.key(RULE, rule)
        endless, last_day = split_until(rule)
        if last_day and until in (None, last_day):
            rule, until = endless, last_day
    wordings = [unkeyed(wording) for wording in also]
    # A tie with a predicate of its own has no value: its other wordings are other words for the tie.
    is_tie = predicate.name in _TIES and statement.value is None
    texts = [] if statement.value is None else [statement.value]
    texts += [text for key, text in wordings if key == "value" and not is_tie]
    return Claim(
        statement.subject,
        predicate,
        tuple(values.canonical(predicate, text) if predicate.value in DATED else text for text in texts),
        statement.object,
        **qualifiers_of(statement) | {"valid_from": start, "valid_until": until, "recurrence": rule},
        position=position,
        past=Period(start, until).is_over(values.today),
        also=tuple(wording for wording in wordings if wording[0] != "value" or is_tie),
    )


def tie_of(statement: Statement) -> Tie | None:
    """The tie that it states, if its predicate is one for ties."""
    if statement.predicate == RELATED_TO:
        return Tie(statement.subject, statement.value, statement.object) if statement.value else None
    return _named_tie(statement.subject, statement.predicate, statement.object)


def _named_tie(subject: str, predicate: str, other: str | None) -> Tie | None:
    if predicate not in _TIES or not other:
        return None
    word, is_subject = _TIES[predicate]
    return Tie(subject, word, other) if is_subject else Tie(other, word, subject)


def implied(entity: Entity, handles: Container[str], ontology: Ontology) -> Iterator[Claim]:
    """The statements that an entity's `name` and `attrs.rel` make."""
    if entity.name and (naming := ontology.predicate("name")):
        yield Claim(entity.handle, naming, (entity.name,))
    if not (rel := entity.relation):
        return
    word, target = rel.word.casefold(), USER if is_speaker(rel.other) else rel.other
    stated = ontology.predicate(word)
    if target not in handles:
        yield from [Claim(entity.handle, stated, (target,))] if stated else []
    elif stated:
        yield Claim(entity.handle, stated, (), target)
    else:
        yield from islice(_saying(Tie(entity.handle, plain_tie(word), target), ontology), 1)


def _saying(tie: Tie, ontology: Ontology) -> Iterator[Claim]:
    """The claims that state a tie, the plainest first."""
    for name, (word, is_subject) in _TIES.items():
        predicate = ontology.predicate(name)
        for backwards in (False, True):
            if predicate and tie.other and same_tie(word, tie.word, backwards=backwards):
                ends = (tie.subject, tie.other) if is_subject != backwards else (tie.other, tie.subject)
                yield Claim(ends[0], predicate, (), ends[1])
    if predicate := ontology.predicate(RELATED_TO):
        yield Claim(tie.subject, predicate, (tie.word,), tie.other)

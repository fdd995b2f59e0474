"""Which gaps a statement or an entity answers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ftest.core.consolidation.claims import TIE_PREDICATES
from ftest.core.consolidation.entities import EntityTable
from ftest.core.consolidation.history import TurnStatements
from ftest.core.identity.profile import profile
from ftest.core.records.facts import Entity, Statement
from ftest.core.records.gaps import topic_of
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import DAY, Period, Values

Gap = tuple[str, str]
"""An entity's key, and a topic."""

_BIRTHDAY = Predicate("birthday", "month_day")
DAY_KINDS = ("month_day", "date", "datetime")


def kind_of(predicate: Predicate) -> Predicate:
    """A birthday is a month and a day, even where the ontology gives only its name."""
    return _BIRTHDAY if predicate.plain and topic_of(predicate.name) == "birthday" else predicate


def answered_by(statement: Statement, ontology: Ontology, values: Values) -> Iterator[Gap]:
    """Half a date answers nothing, nor does what has ended. A name is answered by the entity that has it."""
    predicate = kind_of(ontology.predicate_of(statement))
    if predicate.name == "name" or _has_ended(statement, values):
        return
    if predicate.value in DAY_KINDS and not values.understands(predicate, statement.value or ""):
        return
    yield statement.subject, topic_of(predicate.name)
    if statement.object and predicate.opposite:
        yield statement.object, topic_of(predicate.opposite)
    if statement.object and predicate.name in TIE_PREDICATES:
        yield from ((statement.subject, "relation"), (statement.object, "relation"))


def entity_answers(entity: Entity | None, topic: str, ontology: Ontology) -> bool:
    if entity is None:
        return False
    return (
        bool(entity.name) if topic == "name" else topic == "relation" and profile(entity, ontology).familiar
    )


def _has_ended(statement: Statement, values: Values) -> bool:
    last = statement.valid_until and values.canonical(DAY, statement.valid_until)
    return Period(last=last).is_over(values.today)


class _Answer(NamedTuple):
    statement: Statement
    conversation: str


class RunningAnswers:
    """What has been answered so far, kept up turn by turn, since settling the facts costs a whole pass."""

    def __init__(self, table: EntityTable, ontology: Ontology) -> None:
        self._table, self._ontology = table, ontology
        self._by_key: defaultdict[str, defaultdict[str, list[_Answer]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, told: TurnStatements) -> None:
        for key in self._table.joined:
            for topic, answers in self._by_key.pop(key, {}).items():
                self._by_key[self._table.key(key)][topic] += answers
        for statement in sorted(told.statements, key=lambda statement: not statement.retracted):
            if statement.retracted:
                self._withdraw(statement, told.values)
                continue
            for key, topic in answered_by(statement, self._ontology, told.values):
                self._by_key[self._table.key(key)][topic].append(_Answer(statement, told.conversation))

    def has(self, gap: Gap, conversation: str | None = None) -> bool:
        """With a conversation, only its own statements count."""
        key, topic = gap
        answers = self._by_key[key].get(topic, [])
        stated = bool(answers) and conversation in (None, answers[-1].conversation)
        return stated or entity_answers(self._table.entities.get(key), topic, self._ontology)

    def _withdraw(self, withdrawal: Statement, values: Values) -> None:
        predicate = self._ontology.predicate_of(withdrawal)

        def is_meant(stated: Statement) -> bool:
            named = withdrawal.value
            return (
                stated.predicate == withdrawal.predicate
                and self._table.key(stated.subject) == self._table.key(withdrawal.subject)
                and (not withdrawal.object or self._same(withdrawal.object, stated.object))
                and (not named or not stated.value or values.satisfies(predicate, stated.value, named))
            )

        for end in filter(None, (withdrawal.subject, withdrawal.object)):
            for answers in self._by_key[self._table.key(end)].values():
                answers[:] = [answer for answer in answers if not is_meant(answer.statement)]

    def _same(self, key: str, other: str | None) -> bool:
        return other is not None and self._table.key(key) == self._table.key(other)

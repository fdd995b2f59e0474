"""Statements, turn by turn, settled into facts: repeats joined, corrections and withdrawals marked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ftest.core.records.facts import Statement
from ftest.core.records.memory import Fact
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import QUALIFIER_KINDS, Values, weekly_days, without_days


class TurnStatements(NamedTuple):
    """One turn's statements, with the means to read their values on that day."""

    conversation: str
    turn: int
    statements: Sequence[Statement]
    values: Values


class _Claim(NamedTuple):
    subject: str
    predicate: str
    value: str | None
    object: str | None


def predicate_of(statement: Statement, ontology: Ontology) -> Predicate:
    return ontology.predicate(statement.predicate) or Predicate(statement.predicate.strip().casefold())


def turned(subject: str, predicate: Predicate, other: str) -> tuple[str, str, str] | None:
    """The same relation told from the other end, if the ontology has a way to."""
    name = predicate.name if predicate.symmetric else predicate.inverse
    return (other, name.casefold(), subject) if name else None


class History:
    def __init__(
        self, ontology: Ontology, labels: Mapping[str, str], warn: Callable[[int, str], None]
    ) -> None:
        self.facts: list[Fact] = []
        self._ontology = ontology
        self._labels = labels  # of the entities, by handle
        self._warn = warn
        self._current: dict[_Claim, list[int]] = {}
        self._about: dict[tuple[str, str], list[int]] = {}  # by subject and predicate; ended ones too

    def add(self, told: TurnStatements) -> None:
        # Withdrawals go first, so that `not Tuesday, Wednesday` cannot take Wednesday with it.
        withdrawals = [statement for statement in told.statements if statement.retracted]
        withdrawn = [(statement, self._withdraw(statement, told)) for statement in withdrawals]
        stated = [self._state(statement, told) for statement in told.statements if not statement.retracted]
        for statement, ended in withdrawn:
            if not ended and not self._withdraw(statement, told):
                self._warn(told.turn, f"nothing to withdraw for a retracted {statement.predicate}")
            for index in ended:
                self._link(index, stated)
        for index in stated:
            statement = self.facts[index].statement
            if predicate_of(statement, self._ontology).single:
                for rival in self._about[statement.subject, statement.predicate]:
                    if rival not in stated and self.facts[rival].current and self.facts[index].current:
                        self._end(rival, told, index)

    def _state(self, statement: Statement, told: TurnStatements) -> int:
        canonical = self._canonical(statement, told.values)
        same = self._current.setdefault(self._claim(statement, told.values), [])
        for index in same:
            fact = self.facts[index]
            if fact.current and _agree(fact.canonical, canonical, told.values):
                if any(
                    getattr(statement, key) and not getattr(fact.statement, key) for key in QUALIFIER_KINDS
                ):
                    self.facts[index] = replace(
                        fact,
                        statement=_qualified(fact.statement, statement),
                        canonical=_qualified(fact.canonical, canonical),
                    )
                return index
        same.append(len(self.facts))
        self._about.setdefault((statement.subject, statement.predicate), []).append(len(self.facts))
        self.facts.append(Fact(statement, canonical, told.turn, told.conversation))
        return same[-1]

    def _withdraw(self, statement: Statement, told: TurnStatements) -> list[int]:
        about = self._about.get((statement.subject, statement.predicate), [])
        candidates = [
            index for index in about if self._means(statement, self.facts[index].statement, told.values)
        ]
        candidates += self._current.get(self._claim(statement, told.values), [])
        canonical = self._canonical(statement, told.values)
        ended = []
        for index in dict.fromkeys(candidates):
            fact = self.facts[index]
            kept = _days_left(fact.canonical.recurrence, canonical.recurrence)
            wanted = canonical if kept is None else replace(canonical, recurrence=None)
            if fact.current and _agree(fact.canonical, wanted, told.values):
                ended.append(index)
                self._end(index, told, None)
                if kept:
                    self._end(index, told, self._state(replace(fact.statement, recurrence=kept), told))
        return ended

    def _means(self, withdrawal: Statement, stated: Statement, values: Values) -> bool:
        """A withdrawal may leave out the value, give less of it, or name what was an entity."""
        if withdrawal.value is None:
            named = self._labels.get(withdrawal.object or "") if stated.object is None else None
            if named is None:
                return withdrawal.object in (None, stated.object)
        elif withdrawal.object and stated.object != withdrawal.object:
            return False
        else:
            named = withdrawal.value
        text = stated.value or self._labels.get(stated.object or "", "")
        predicate = predicate_of(stated, self._ontology)
        return values.satisfies(predicate, text, named) or values.satisfies(predicate, named, text)

    def _end(self, index: int, told: TurnStatements, successor: int | None) -> None:
        self.facts[index] = replace(
            self.facts[index],
            ended_turn=told.turn,
            ended_conversation=told.conversation,
            superseded_by=successor,
        )

    def _link(self, ended: int, stated: Sequence[int]) -> None:
        """What replaces a withdrawn fact: a new value for its subject, or else its value on a new subject."""
        old = self.facts[ended].canonical
        later = [(index, self.facts[index].canonical) for index in stated if index > ended]
        rivals = [(index, new) for index, new in later if new.predicate == old.predicate]
        successors = [index for index, new in rivals if new.subject == old.subject] or [
            index for index, new in rivals if (new.value, new.object) == (old.value, old.object)
        ]
        if successors:
            self.facts[ended] = replace(self.facts[ended], superseded_by=successors[0])

    def _claim(self, statement: Statement, values: Values) -> _Claim:
        predicate = predicate_of(statement, self._ontology)
        value = values.key(predicate, statement.value) if statement.value is not None else None
        subject, name, other = statement.subject, predicate.name.casefold(), statement.object
        if other is not None:
            subject, name, other = min(
                (subject, name, other), turned(subject, predicate, other) or (subject, name, other)
            )
        return _Claim(subject, name, value, other)

    def _canonical(self, statement: Statement, values: Values) -> Statement:
        predicate, changes = predicate_of(statement, self._ontology), {}
        if predicate.implied and statement.object:
            # One way round, so that a query for `parent_of` finds what was said as `child_of`.
            changes = {
                "subject": statement.object,
                "predicate": predicate.filed_under,
                "object": statement.subject,
            }
        for key, kind in (("value", predicate), *QUALIFIER_KINDS.items()):
            written = getattr(statement, key)
            if written is not None and (canonical := values.canonical(kind, written)) != written:
                changes[key] = canonical
        return replace(statement, **changes) if changes else statement  # type: ignore[arg-type]


def _agree(old: Statement, new: Statement, values: Values) -> bool:
    pairs = ((kind, getattr(old, key), getattr(new, key)) for key, kind in QUALIFIER_KINDS.items())
    return all(
        not one or not other or values.key(kind, one) == values.key(kind, other) for kind, one, other in pairs
    )


def _days_left(rule: str | None, withdrawn: str | None) -> str | None:
    """The weekly rule without the withdrawn days; empty if none is left, and None if none is withdrawn."""
    before, gone = weekly_days(rule or ""), weekly_days(withdrawn or "")
    if not rule or not before or not gone or not before[1] & gone[1]:
        return None
    return without_days(rule, gone[1])


def _qualified(old: Statement, new: Statement) -> Statement:
    return replace(old, **{key: getattr(old, key) or getattr(new, key) for key in QUALIFIER_KINDS})

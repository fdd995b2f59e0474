"""Statements, turn by turn, settled into facts: repeats joined, corrections and withdrawals marked."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ftest.core.consolidation.spells import (
    Qualifiers,
    Spells,
    agree,
    moved_day,
    one_spell,
    qualifier_keys,
    spells_meant,
)
from ftest.core.identity.names import forms_of_one_name
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Statement
from ftest.core.records.memory import Fact
from ftest.core.records.ontology import Ontology
from ftest.core.values import QUALIFIER_KINDS, RULE, Period, Values, weekly_days, without_days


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


class History:
    def __init__(
        self, ontology: Ontology, label: Callable[[str], str], warn: Callable[[int, str], None]
    ) -> None:
        self.facts: list[Fact] = []
        self._ontology = ontology
        self._label = label  # of an entity, by its handle
        self._warn = warn
        self._keys: list[Qualifiers] = []  # of each fact
        self._same: defaultdict[_Claim, Spells] = defaultdict(Spells)
        self._about: defaultdict[tuple[str, str], dict[int, None]] = defaultdict(dict)  # the current facts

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
            self._supersede(index, stated, told)

    def _supersede(self, index: int, stated: Sequence[int], told: TurnStatements) -> None:
        """What has an end in the past is history already: it neither replaces a value nor is replaced."""
        new = self.facts[index].statement
        if not self._is_single(new) or not self._holds(index, told):
            return
        for rival in list(self._about[new.subject, new.predicate]):
            old = self.facts[rival].statement
            if rival not in stated and self._holds(rival, told) and not _is_one_name(old, new):
                self._end(rival, told, index)
                was, now = (one.value or self._label(one.object or "") for one in (old, new))
                self._warn(
                    told.turn,
                    f"the {new.predicate} of {self._label(new.subject)} was {was!r} and is now {now!r}",
                )

    def _is_single(self, statement: Statement) -> bool:
        is_own_name = (statement.subject, statement.predicate) == (USER, "name")
        return is_own_name or self._ontology.predicate_of(statement).single

    def _holds(self, index: int, told: TurnStatements) -> bool:
        fact = self.facts[index]
        return fact.current and not Period(last=fact.canonical.valid_until).is_over(told.values.today)

    def _state(self, statement: Statement, told: TurnStatements) -> int:
        canonical, keys = self._canonical(statement, told.values), qualifier_keys(statement, told.values)
        same = self._same[self._claim(statement, told.values)]
        for index in same.candidates(keys):
            fact, known = self.facts[index], self._keys[index]
            if fact.current and one_spell(known, keys, told.values.today):
                if keys.keys() - known.keys():
                    self.facts[index] = replace(
                        fact,
                        statement=_qualified(fact.statement, statement),
                        canonical=_qualified(fact.canonical, canonical),
                    )
                    self._keys[index] = {**keys, **known}
                    same.add(index, self._keys[index])
                return index
        index = len(self.facts)
        if (moved := self._moved(same, keys, told)) is not None:
            # What the correction leaves unsaid still holds.
            old = self.facts[moved]
            statement, canonical = _qualified(statement, old.statement), _qualified(canonical, old.canonical)
            keys = {**self._keys[moved], **keys}
            self._end(moved, told, index)
        same.add(index, keys)
        self._about[statement.subject, statement.predicate][index] = None
        self._keys.append(keys)
        self.facts.append(Fact(statement, canonical, told.turn, told.conversation))
        return index

    def _moved(self, same: Spells, keys: Qualifiers, told: TurnStatements) -> int | None:
        """The earlier turn's fact that this one tells again with another first or last day."""
        for index in same.latest():
            fact, known = self.facts[index], self._keys[index]
            is_earlier = (fact.conversation, fact.turn) != (told.conversation, told.turn)
            if fact.current and is_earlier and (key := moved_day(known, keys, told.values.today)):
                about = f"{self._label(fact.statement.subject)}'s {fact.statement.predicate}"
                self._warn(told.turn, f"the {key} of {about} was {known[key]!r} and is now {keys[key]!r}")
                return index
        return None

    def _withdraw(self, statement: Statement, told: TurnStatements) -> list[int]:
        about = self._about[statement.subject, statement.predicate]
        candidates = [
            index for index in about if self._means(statement, self.facts[index].statement, told.values)
        ]
        candidates += self._same[self._claim(statement, told.values)].candidates({})
        keys = qualifier_keys(statement, told.values)
        fitting = {
            index: self._keys[index]
            for index in candidates
            if self.facts[index].current and _withdraws(keys, self._keys[index])
        }
        ended = spells_meant(fitting, keys, told.values.today)
        for index in ended:
            self._end(index, told, None)
            if kept := _days_left(self._keys[index].get("recurrence"), keys.get("recurrence")):
                rest = replace(self.facts[index].statement, recurrence=told.values.canonical(RULE, kept))
                self._end(index, told, self._state(rest, told))
        return ended

    def _means(self, withdrawal: Statement, stated: Statement, values: Values) -> bool:
        """A withdrawal may leave out the value, give less of it, or name what was an entity."""
        if withdrawal.value is None:
            named = self._label(withdrawal.object) if withdrawal.object and stated.object is None else None
            if named is None:
                return withdrawal.object in (None, stated.object)
        elif withdrawal.object and stated.object != withdrawal.object:
            return False
        else:
            named = withdrawal.value
        text = stated.value or self._label(stated.object or "")
        predicate = self._ontology.predicate_of(stated)
        return values.satisfies(predicate, text, named) or values.satisfies(predicate, named, text)

    def _end(self, index: int, told: TurnStatements, successor: int | None) -> None:
        statement = self.facts[index].statement
        self._about[statement.subject, statement.predicate].pop(index, None)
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
        predicate = self._ontology.predicate_of(statement)
        value = values.key(predicate, statement.value) if statement.value is not None else None
        subject, name, other = statement.subject, predicate.name.casefold(), statement.object
        if other is not None and predicate.opposite:
            subject, name, other = min((subject, name, other), (other, predicate.opposite or "", subject))
        return _Claim(subject, name, value, other)

    def _canonical(self, statement: Statement, values: Values) -> Statement:
        predicate, changes = self._ontology.predicate_of(statement), {}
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


def _is_one_name(old: Statement, new: Statement) -> bool:
    """`Delia Marsh` does not correct `Delia`."""
    return new.predicate == "name" and forms_of_one_name(words(old.value or ""), words(new.value or ""))


def _withdraws(withdrawal: Qualifiers, known: Qualifiers) -> bool:
    """Of the days of a weekly rule, it need share only one."""
    if _days_left(known.get("recurrence"), withdrawal.get("recurrence")) is not None:
        withdrawal = {key: withdrawal[key] for key in withdrawal.keys() - {"recurrence"}}
    return agree(known, withdrawal)


def _days_left(rule: str | None, withdrawn: str | None) -> str | None:
    """The weekly rule without the withdrawn days; empty if none is left, and None if none is withdrawn."""
    before, gone = weekly_days(rule or ""), weekly_days(withdrawn or "")
    if not rule or not before or not gone or not before[1] & gone[1]:
        return None
    return without_days(rule, gone[1])


def _qualified(old: Statement, new: Statement) -> Statement:
    return replace(old, **{key: getattr(old, key) or getattr(new, key) for key in QUALIFIER_KINDS})

"""Each turn's Result, merged into one Memory of the conversation."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from itertools import chain, repeat

from ftest.core.consolidation.claims import NAMING, implied
from ftest.core.consolidation.entities import EntityTable
from ftest.core.consolidation.history import History, TurnStatements
from ftest.core.consolidation.questions import Questions
from ftest.core.records.facts import Entity, Relation, Result, Statement
from ftest.core.records.gaps import Gaps
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import Values


class Consolidator:
    """Entities and facts are settled turn by turn. When a turn shows two entities with facts to be one,
    the facts are settled again from the start."""

    def __init__(self, ontology: Ontology, name: str = "", path: str = "", today: date | None = None) -> None:
        self._ontology = ontology
        self._table = EntityTable(ontology)
        self._told: list[TurnStatements] = []
        self._questions = Questions(self._table, ontology)
        self._conversations: list[tuple[str, str]] = []
        self._begin(name, path, today)

    def begin_next(self, name: str, path: str, today: date | None, *, shared_handles: bool) -> None:
        """Without `shared_handles`, the next Results were made with no sight of the known entities."""
        self._table.begin_next(shared_handles=shared_handles)
        self._questions.begin_next(shared_handles=shared_handles)
        self._begin(name, path, today)

    def add(self, result: Result | None, text: str = "") -> None:
        """Take in the next user turn and what was extracted from it; None if nothing could be."""
        self._turn += 1
        self._table.begin_turn(text, result or Result())
        if result is None:
            return
        for key, entity in [(self._table.declare(entity), entity) for entity in result.entities]:
            self._declared.setdefault(key, self._turn)
            if entity.relation:
                self._resolve_rel(self._table.key(key), entity.relation)
        statements = [resolved for statement in result.statements if (resolved := self._resolve(statement))]
        for statement in sorted(statements, key=lambda statement: not statement.retracted):
            self._apply_to_entities(statement)
        while self._table.doubts:
            self._warn(self._turn, self._table.doubts.pop(0))
        self._tell(TurnStatements(self._name, self._turn, statements, self._values.told_in(text)))
        for warning in self._questions.add(self._told[-1], result.followups):
            self._warn(self._turn, warning)

    def known(self) -> tuple[Entity, ...]:
        return self._table.known()

    def gaps(self) -> Gaps:
        return self._questions.gaps(self._name)

    @property
    def warnings(self) -> list[str]:
        """Of the present conversation."""
        return list(self._warnings)

    def memory(self) -> Memory:
        """Of the present conversation's own turns."""
        blank = Memory(*self._conversations[-1])
        memory = self._settle(blank, self._table.present_entities(), self._history, self._first_question)
        declared: dict[str, int] = {}
        for key, turn in self._declared.items():
            declared.setdefault(self._table.key(key), turn)
        return replace(memory, declared=declared)

    def shared_memory(self) -> Memory:
        """Of all the conversations so far."""
        blank = Memory(*self._conversations[0], together=tuple(name for name, _ in self._conversations))
        return self._settle(blank, self._table.entities.values(), self._retold(0, lambda *_: None), 0)

    def _begin(self, name: str, path: str, today: date | None) -> None:
        self._warnings: dict[str, None] = {}
        self._conversations.append((name, path))
        self._name, self._turn = name, 0
        self._values = Values(self._ontology.region, today)
        self._first_turn, self._first_question = len(self._told), len(self._questions)
        self._history = self._retold(self._first_turn, self._warn)
        self._declared: dict[str, int] = {}
        self._with_facts: set[str | None] = set()

    def _warn(self, turn: int, message: str) -> None:
        self._warnings[f"turn {turn}: {message}"] = None

    def _tell(self, told: TurnStatements) -> None:
        if not self._with_facts.isdisjoint(self._table.joined):
            self._history = self._retold(self._first_turn, self._warn)
        self._told.append(told)
        settled = self._on_final_keys(told)
        self._with_facts.update(map(self._table.key, self._table.joined))
        self._with_facts.update(end for one in settled.statements for end in (one.subject, one.object))
        self._history.add(settled)

    def _retold(self, first_turn: int, warn: Callable[[int, str], None]) -> History:
        history = History(self._ontology, self._table.label, warn)
        for told in self._told[first_turn:]:
            history.add(self._on_final_keys(told))
        return history

    def _apply_to_entities(self, statement: Statement) -> None:
        key = self._table.key(statement.subject)
        if statement.predicate in NAMING and statement.retracted:
            self._table.withdraw_name(key, statement.value, is_main=statement.predicate == "name")
        elif statement.predicate in NAMING and statement.value:
            self._table.give_name(key, statement.value, is_main=statement.predicate == "name")
        elif statement.retracted:
            self._withdraw_rel(statement)

    def _resolve_rel(self, key: str, relation: Relation) -> None:
        """Point `attrs.rel` at a key, while its handle still means what the model meant."""
        entity = self._table.entities.get(key)
        if entity and entity.relation == relation and (other := self._table.find(relation.other)):
            self._table.update(entity.with_relation(relation._replace(other=other)))

    def _withdraw_rel(self, statement: Statement) -> None:
        """A tie that is taken back must not live on in `attrs.rel`."""
        ends = (self._table.key(statement.subject), self._table.key(statement.object or statement.subject))
        withdrawn = (ends[0], statement.predicate.casefold(), ends[1])
        for entity in [self._table.entities[end] for end in ends if end in self._table.entities]:
            claims = implied(self._rel_on_final_key(entity), ends, self._ontology)
            if any(withdrawn in claim.forms() for claim in claims):
                self._table.update(entity.with_relation(None))

    def _resolve(self, statement: Statement) -> Statement | None:
        predicate = self._ontology.predicate_of(statement)
        subject = self._table.find(statement.subject)
        if subject is None or self._dangles(statement.object):
            handle = statement.object if subject else statement.subject
            self._warn(
                self._turn, f"dropped a {predicate.name} statement on the undeclared handle {handle!r}"
            )
            return None
        resolved = (subject, predicate.name, *self._value_and_object(statement, predicate))
        if resolved == (statement.subject, statement.predicate, statement.value, statement.object):
            return statement
        return replace(
            statement, subject=subject, predicate=predicate.name, value=resolved[2], object=resolved[3]
        )

    def _dangles(self, other: str | None) -> bool:
        return other is not None and not self._table.find(other) and self._table.looks_like_handle(other)

    def _value_and_object(self, statement: Statement, predicate: Predicate) -> tuple[str | None, str | None]:
        """Small models put a literal in `object`, and a handle in `value`."""
        value, written = statement.value, statement.object
        naming = predicate.name == "name" and written and not self._table.looks_like_handle(written)
        other = self._table.find(written) if written and not naming else None
        if written and other is None:
            outcome = "read as its value" if value in (None, written) else "ignored"
            self._warn(self._turn, f"the object {written!r} of {predicate.name} is no entity: {outcome}")
            value = value or written
        if value and (
            predicate.value == "entity"
            or (predicate.value == "text" and self._table.looks_like_handle(value))
        ):
            found = self._table.find(value)
            if found and other in (None, found):
                return None, found
        return value, other

    def _settle(
        self, blank: Memory, entities: Iterable[Entity], history: History, first_question: int
    ) -> Memory:
        settled = tuple(map(self._rel_on_final_key, entities))
        questions = self._questions.settled(first_question, history.facts)
        return Memory(blank.name, blank.path, blank.together, settled, tuple(history.facts), questions)

    def _on_final_keys(self, told: TurnStatements) -> TurnStatements:
        def moved(statement: Statement) -> Statement:
            subject = self._table.key(statement.subject)
            other = statement.object and self._table.key(statement.object)
            if (subject, other) == (statement.subject, statement.object):
                return statement
            return replace(statement, subject=subject, object=other)

        return told._replace(statements=list(map(moved, told.statements)))

    def _rel_on_final_key(self, entity: Entity) -> Entity:
        relation = entity.relation
        return entity.with_relation(relation and relation._replace(other=self._table.key(relation.other)))


def remember(
    results: Iterable[Result | None],
    ontology: Ontology,
    name: str = "",
    path: str = "",
    today: date | None = None,
    texts: Iterable[str] = (),
) -> Memory:
    """`texts` are of the user turns that gave the results."""
    consolidator = Consolidator(ontology, name, path, today)
    for result, text in zip(results, chain(texts, repeat("")), strict=False):
        consolidator.add(result, text)
    return consolidator.memory()

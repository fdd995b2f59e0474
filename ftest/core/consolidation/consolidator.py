"""Each turn's Result, merged into one Memory of the conversation."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date

from ftest.core.consolidation.claims import implied
from ftest.core.consolidation.entities import EntityTable
from ftest.core.consolidation.history import History, TurnStatements, predicate_of
from ftest.core.consolidation.questions import Questions
from ftest.core.records.facts import USER, Entity, Result, Statement
from ftest.core.records.gaps import Gaps
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import Values


class Consolidator:
    """Entities are settled turn by turn, since the next prompt lists them. Facts are settled on demand,
    because a later turn may show two entities to be one."""

    def __init__(self, ontology: Ontology, name: str = "", path: str = "", today: date | None = None) -> None:
        self._ontology = ontology
        self._table = EntityTable()
        self._told: list[TurnStatements] = []
        self._questions = Questions(self._table, ontology)
        self._conversations: list[tuple[str, str]] = []
        self._begin(name, path, today)

    def begin_next(self, name: str, path: str, today: date | None, *, shared_handles: bool) -> None:
        """Without `shared_handles`, the next Results were made with no sight of the known entities."""
        self._table.begin_next(shared_handles=shared_handles)
        self._questions.begin_next(shared_handles=shared_handles)
        self._begin(name, path, today)

    def add(self, result: Result | None) -> None:
        """Take in the next user turn; None if it could not be extracted."""
        self._turn += 1
        if result is None:
            return
        for key, entity in [(self._table.declare(entity), entity) for entity in result.entities]:
            if "rel" in entity.attrs:
                self._resolve_rel(self._table.key(key), entity.attrs["rel"])
        while self._table.doubts:
            self._warn(self._turn, self._table.doubts.pop(0))
        statements = [resolved for statement in result.statements if (resolved := self._resolve(statement))]
        for statement in sorted(statements, key=lambda statement: not statement.retracted):
            if statement.predicate == "name" and statement.retracted:
                self._table.withdraw_name(self._table.key(statement.subject), statement.value)
            elif statement.predicate == "name" and statement.value:
                self._table.give_name(self._table.key(statement.subject), statement.value)
            elif statement.retracted:
                self._withdraw_rel(statement)
        self._told.append(TurnStatements(self._name, self._turn, statements, self._values))
        for warning in self._questions.add(self._told[-1], result.followups):
            self._warn(self._turn, warning)

    def known(self) -> tuple[Entity, ...]:
        return self._table.known()

    def gaps(self) -> Gaps:
        return self._questions.gaps(self._name)

    def memory(self) -> Memory:
        """Of the present conversation's own turns."""
        present = set(map(self._table.key, self._table.present))
        entities = [entity for key, entity in self._table.entities.items() if key in present]
        return self._settle(Memory(*self._conversations[-1]), entities, self._start, self._warn)

    def shared_memory(self) -> Memory:
        """Of all the conversations so far."""
        blank = Memory(*self._conversations[0], together=tuple(name for name, _ in self._conversations))
        return self._settle(blank, self._table.entities.values(), (0, 0), lambda *_: None)

    def _begin(self, name: str, path: str, today: date | None) -> None:
        self.warnings: list[str] = []
        self._conversations.append((name, path))
        self._name, self._turn = name, 0
        self._values = Values(self._ontology.region, today)
        self._start = len(self._told), len(self._questions)

    def _warn(self, turn: int, message: str) -> None:
        if (warning := f"turn {turn}: {message}") not in self.warnings:
            self.warnings.append(warning)

    def _resolve_rel(self, key: str, rel: str) -> None:
        """Point `attrs.rel` at a key, while its handle still means what the model meant."""
        entity = self._table.entities.get(key)
        word, _, target = rel.partition(":")
        if (
            entity
            and entity.attrs.get("rel") == rel
            and target
            and (found := self._table.find(target.strip()))
        ):
            self._table.entities[key] = replace(entity, attrs={**entity.attrs, "rel": f"{word}:{found}"})

    def _withdraw_rel(self, statement: Statement) -> None:
        """A tie that is taken back must not live on in `attrs.rel`."""
        ends = (self._table.key(statement.subject), self._table.key(statement.object or statement.subject))
        withdrawn = (ends[0], statement.predicate.casefold(), ends[1])
        for entity in [self._table.entities[end] for end in ends if end in self._table.entities]:
            claims = implied(self._rel_on_final_key(entity), {*self._table.entities, USER}, self._ontology)
            if any(withdrawn in claim.forms() for claim in claims):
                attrs = {key: value for key, value in entity.attrs.items() if key != "rel"}
                self._table.entities[entity.handle] = replace(entity, attrs=attrs)

    def _resolve(self, statement: Statement) -> Statement | None:
        predicate = predicate_of(statement, self._ontology)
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
        self,
        blank: Memory,
        entities: Iterable[Entity],
        since: tuple[int, int],
        warn: Callable[[int, str], None],
    ) -> Memory:
        settled = tuple(map(self._rel_on_final_key, entities))
        history = History(self._ontology, {entity.handle: entity.label for entity in settled}, warn)
        for told in self._told[since[0] :]:
            history.add(told._replace(statements=[self._on_final_keys(one) for one in told.statements]))
        questions = self._questions.settled(since[1], history.facts)
        return Memory(blank.name, blank.path, blank.together, settled, tuple(history.facts), questions)

    def _on_final_keys(self, statement: Statement) -> Statement:
        subject = self._table.key(statement.subject)
        other = statement.object and self._table.key(statement.object)
        if (subject, other) == (statement.subject, statement.object):
            return statement
        return replace(statement, subject=subject, object=other)

    def _rel_on_final_key(self, entity: Entity) -> Entity:
        word, _, target = entity.attrs.get("rel", "").partition(":")
        if self._table.key(target) == target:
            return entity
        return replace(entity, attrs={**entity.attrs, "rel": f"{word}:{self._table.key(target)}"})


def remember(
    results: Iterable[Result | None],
    ontology: Ontology,
    name: str = "",
    path: str = "",
    today: date | None = None,
) -> Memory:
    consolidator = Consolidator(ontology, name, path, today)
    for result in results:
        consolidator.add(result)
    return consolidator.memory()

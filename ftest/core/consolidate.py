"""Each turn's Result, merged into one Memory of the conversation."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from ftest.core.cast import Cast
from ftest.core.facts import USER, Entity, Followup, Result, Statement
from ftest.core.gaps import split_gap
from ftest.core.history import History, Spoken, predicate_of
from ftest.core.identity.profile import profile
from ftest.core.memory import Fact, Memory, Question
from ftest.core.ontology import Ontology
from ftest.core.values import Values


class _Asked(NamedTuple):
    key: str
    topic: str
    followup: Followup
    turn: int
    conversation: str


class Consolidator:
    """Entities are settled turn by turn, since the next prompt lists them. Facts are settled on demand,
    because a later turn may show two entities to be one."""

    def __init__(self, ontology: Ontology, name: str = "", path: str = "", today: date | None = None) -> None:
        self._ontology = ontology
        self._cast = Cast(lambda message: self._warn(self._turn, message))
        self._spoken: list[Spoken] = []
        self._asked: list[_Asked] = []
        self._conversations: list[tuple[str, str]] = []
        self._begin(name, path, today)

    def begin_next(self, name: str, path: str, today: date | None, *, shared_handles: bool) -> None:
        """Without `shared_handles`, the next Results were made with no sight of the known entities."""
        self._cast.begin_next(shared_handles=shared_handles)
        self._begin(name, path, today)

    def add(self, result: Result | None) -> None:
        """Take in the next user turn; None if it could not be extracted."""
        self._turn += 1
        if result is None:
            return
        for key, entity in [(self._cast.declare(entity), entity) for entity in result.entities]:
            if "rel" in entity.attrs:
                self._resolve_rel(self._cast.key(key), entity.attrs["rel"])
        statements = [resolved for statement in result.statements if (resolved := self._resolve(statement))]
        for statement in sorted(statements, key=lambda statement: not statement.retracted):
            if statement.predicate == "name" and statement.retracted:
                self._cast.withdraw_name(self._cast.key(statement.subject), statement.value)
            elif statement.predicate == "name" and statement.value:
                self._cast.give_name(self._cast.key(statement.subject), statement.value)
        self._spoken.append(Spoken(self._name, self._turn, statements, self._values))
        for followup in result.followups:
            handle, topic = split_gap(followup.gap)
            key = self._cast.find(handle)
            if key and topic:
                self._asked.append(_Asked(key, topic, followup, self._turn, self._name))
            else:
                cause = "is not HANDLE.TOPIC" if key else "is on an undeclared handle"
                self._warn(self._turn, f"dropped a follow-up: its gap {followup.gap!r} {cause}")

    def known(self) -> tuple[Entity, ...]:
        return self._cast.known()

    def memory(self) -> Memory:
        """Of the present conversation's own turns."""
        present = set(map(self._cast.key, self._cast.present))
        entities = [entity for key, entity in self._cast.entities.items() if key in present]
        history = History(self._ontology, self._warn)
        settled = self._settle(
            entities, self._spoken[self._first_spoken :], self._asked[self._first_asked :], history
        )
        return Memory(*self._conversations[-1], (), *settled)

    def shared_memory(self) -> Memory:
        """Of all the conversations so far."""
        history = History(self._ontology, lambda _turn, _message: None)
        settled = self._settle(self._cast.entities.values(), self._spoken, self._asked, history)
        return Memory(*self._conversations[0], tuple(name for name, _ in self._conversations), *settled)

    def _begin(self, name: str, path: str, today: date | None) -> None:
        self.warnings: list[str] = []
        self._conversations.append((name, path))
        self._name, self._turn = name, 0
        self._values = Values(self._ontology.region, today)
        self._first_spoken, self._first_asked = len(self._spoken), len(self._asked)

    def _warn(self, turn: int, message: str) -> None:
        if (warning := f"turn {turn}: {message}") not in self.warnings:
            self.warnings.append(warning)

    def _resolve_rel(self, key: str, rel: str) -> None:
        """Point `attrs.rel` at a key, while its handle still means what the model meant."""
        entity = self._cast.entities.get(key)
        word, _, target = rel.partition(":")
        if entity and target and (found := self._cast.find(target.strip())):
            self._cast.entities[key] = replace(entity, attrs={**entity.attrs, "rel": f"{word}:{found}"})

    def _resolve(self, statement: Statement) -> Statement | None:
        predicate = predicate_of(statement, self._ontology)
        subject = self._cast.find(statement.subject)
        if subject is None:
            return self._drop(statement, statement.subject)
        value, other = statement.value, None
        if statement.object is not None:
            other = self._cast.find(statement.object)
            if other is None and self._cast.looks_like_handle(statement.object):
                return self._drop(statement, statement.object)
            if other is None:
                outcome = "read as its value" if value in (None, statement.object) else "ignored"
                self._warn(
                    self._turn, f"the object {statement.object!r} of {predicate.name} is no entity: {outcome}"
                )
                value = value or statement.object
        if value is not None and predicate.value in ("entity", "text") and predicate.name != "name":
            points = predicate.value == "entity" or self._cast.looks_like_handle(value)
            if points and (found := self._cast.find(value)) and other in (None, found):
                value, other = None, found
        if (
            predicate.name == "name"
            and value is None
            and other == subject
            and statement.object != statement.subject
        ):
            value, other = statement.object, None
        if (subject, predicate.name, value, other) == (
            statement.subject, statement.predicate, statement.value, statement.object,
        ):  # fmt: skip
            return statement
        return replace(statement, subject=subject, predicate=predicate.name, value=value, object=other)

    def _drop(self, statement: Statement, handle: str) -> None:
        self._warn(
            self._turn, f"dropped a {statement.predicate} statement on the undeclared handle {handle!r}"
        )

    def _settle(
        self, entities: Iterable[Entity], turns: Sequence[Spoken], asked: Sequence[_Asked], history: History
    ) -> tuple[tuple[Entity, ...], tuple[Fact, ...], tuple[Question, ...]]:
        for spoken in turns:
            history.add(spoken._replace(statements=[self._on_final_keys(one) for one in spoken.statements]))
        settled = tuple(map(self._rel_on_final_key, entities))
        return settled, tuple(history.facts), self._questions(asked, settled, history.facts)

    def _on_final_keys(self, statement: Statement) -> Statement:
        subject, other = (
            self._cast.key(statement.subject),
            statement.object and self._cast.key(statement.object),
        )
        if (subject, other) == (statement.subject, statement.object):
            return statement
        return replace(statement, subject=subject, object=other)

    def _rel_on_final_key(self, entity: Entity) -> Entity:
        word, _, target = entity.attrs.get("rel", "").partition(":")
        if self._cast.key(target) == target:
            return entity
        return replace(entity, attrs={**entity.attrs, "rel": f"{word}:{self._cast.key(target)}"})

    def _questions(
        self, asked: Sequence[_Asked], entities: Sequence[Entity], facts: Sequence[Fact]
    ) -> tuple[Question, ...]:
        answered = self._answered(entities, facts) if asked else set()
        questions: dict[tuple[str, str], Question] = {}
        for key, topic, followup, turn, conversation in asked:
            gap = (self._cast.key(key), topic)
            first = questions.get(gap)
            if first is None or (first.followup.priority, followup.priority) == ("banked", "immediate"):
                plain = Followup(".".join(gap), followup.priority, followup.reason, followup.question)
                when = (first.turn, first.conversation) if first else (turn, conversation)
                questions[gap] = Question(plain, *when, gap in answered)
        return tuple(questions.values())

    def _answered(self, entities: Sequence[Entity], facts: Sequence[Fact]) -> set[tuple[str, str]]:
        answered = {(entity.handle, "name") for entity in entities if entity.name}
        answered |= {(entity.handle, "relation") for entity in entities if profile(entity).familiar}
        for statement in (
            fact.statement for fact in facts if fact.current and fact.statement.predicate != "name"
        ):
            answered.add((statement.subject, statement.predicate.casefold()))
            if statement.object and statement.predicate in _TIES:
                answered |= {(statement.subject, "relation"), (statement.object, "relation")}
        return answered - {(USER, "relation")}


_TIES = ("spouse_of", "sibling_of", "friend_of", "parent_of", "child_of", "reports_to")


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

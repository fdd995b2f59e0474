"""Gold, checked against the ontology and against itself. A slip here would be a wrong score."""

from collections.abc import Iterator

from ftest.adapters.files.faults import MAX_FAULTS, Fault, member, validated
from ftest.adapters.files.jsonc import Path
from ftest.adapters.files.models import RowFile
from ftest.adapters.files.results import (
    MAX_GOLD_ENTITIES,
    GoldEntityFile,
    GoldFile,
    GoldFollowupFile,
    GoldStatementFile,
)
from ftest.core.phrasing import advice, nearest, quoted, unknown
from ftest.core.records.facts import USER, Entity, Followup, as_kind
from ftest.core.records.fixture import ANYONE, Gold, GoldStatement, unkeyed
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import Values, fold

# A gap's topic that is this much like a known one is a misspelling, not a topic of its own.
_MISSPELT = 0.82


class OntologyTerms:
    """Gives the ontology's spelling of each word, and notes a fault for a word outside it."""

    def __init__(self, ontology: Ontology, faults: list[Fault], hint: str = "") -> None:
        self.ontology, self.faults, self._hint = ontology, faults, hint

    def predicate(self, name: str, path: Path) -> Predicate:
        predicate = self.ontology.predicate(name)
        if predicate is None:
            known = (one.name for one in self.ontology.predicates)
            self.faults.append((path, unknown("predicate", name, known) + self._hint))
        return predicate or Predicate(name)

    def entity_type(self, name: str, path: Path) -> str:
        spelling = self.ontology.entity_type(name)
        if spelling is None:
            self.faults.append((path, unknown("entity type", name, self.ontology.entity_types) + self._hint))
        return spelling or name

    def value(self, predicate: Predicate, text: str, path: Path) -> str:
        if predicate.value != "choice":
            return text
        choice = Values().read(predicate, text)
        if choice is None:
            cause = f"{quoted(text)} is not a choice of {predicate.name}{advice(text, predicate.choices)}"
            self.faults.append((path, cause))
        return choice or text


def read_expected(row: RowFile, words: OntologyTerms) -> Gold | None:
    """A flat row's gold; None if nothing in it is labelled."""
    statements, seen = [], set()
    for key, values in row.expect.items():
        path = ("expect", key)
        predicate = words.predicate(key, path)
        if predicate.name in seen:
            words.faults.append((path, f"repeated key {quoted(key)}"))
        seen.add(predicate.name)
        texts = dict.fromkeys(words.value(predicate, value, path) for value in values if value.strip())
        for text in texts:
            also, unlike = (tuple(ruled.get(text, ())) for ruled in (row.also, row.unlike))
            statements.append(GoldStatement(ANYONE, predicate.name, text, also=also, unlike=unlike))
    expected = dict.fromkeys(statement.value or "" for statement in statements)
    for key, ruled in (("also", row.also), ("unlike", row.unlike)):
        strays = (text for text in ruled if text not in expected)
        words.faults += (((key, text), unknown("expected value", text, expected)) for text in strays)
    return Gold(statements=tuple(statements), partial=True) if statements else None


def read_gold(gold: GoldFile, words: OntologyTerms) -> Gold:
    reader = _GoldReader(words)
    return Gold(
        tuple([reader.entity(item, ("gold", "entities", n)) for n, item in enumerate(gold.entities)]),
        tuple([reader.fact(item, ("gold", "statements", n)) for n, item in enumerate(gold.statements)]),
        tuple([reader.followup(item, ("gold", "followups", n)) for n, item in enumerate(gold.followups)]),
        tuple([reader.statement(item, ("gold", "forbidden", n)) for n, item in enumerate(gold.forbidden)]),
        gold.partial,
    )


def followup_turn_faults(gold: Gold, user_turns: int) -> Iterator[Fault]:
    for index, followup in enumerate(gold.followups):
        if followup.turn is not None and not 1 <= followup.turn <= user_turns:
            cause = f"there is no user turn {followup.turn}: they are counted from 1 to {user_turns}"
            yield ("gold", "followups", index, "turn"), cause


def check_sound_items(gold: object, words: OntologyTerms) -> None:
    """In a fixture with faults of shape, check the gold items that have none: all faults show at once."""
    reader = _GoldReader(words)
    for path, raw in list(_items(gold, "entities"))[:MAX_GOLD_ENTITIES]:
        if entity := validated(GoldEntityFile, raw, []):
            reader.entity(entity, path)
        else:
            reader.all_declared = False
    for key, check in (("statements", reader.fact), ("forbidden", reader.statement)):
        for path, raw in _items(gold, key):
            if statement := validated(GoldStatementFile, raw, []):
                check(statement, path)
    for path, raw in _items(gold, "followups"):
        if followup := validated(GoldFollowupFile, raw, []):
            reader.followup(followup, path)


class _GoldReader:
    """Entities must be read first."""

    def __init__(self, words: OntologyTerms) -> None:
        self._words, self._faults = words, words.faults
        self._entities: dict[str, Entity] = {}
        self.all_declared = True

    def entity(self, item: GoldEntityFile, path: Path) -> Entity:
        if item.handle.strip().lower() == USER:
            item.handle = USER
        entity = item.entity(self._words.entity_type(item.type, (*path, "type")))
        if entity.handle in self._entities:
            self._faults.append(((*path, "handle"), f"repeated handle {quoted(entity.handle)}"))
        self._entities[entity.handle] = entity
        return entity

    def fact(self, item: GoldStatementFile, path: Path) -> GoldStatement:
        if not (item.value or "").strip() and not (item.object or "").strip():
            self._faults.append((path, f'the {item.predicate} statement has neither "value" nor "object"'))
        if item.retracted:
            self._faults.append(
                (path, 'gold is what holds in the end: list a retracted fact under "forbidden"')
            )
        return self.statement(item, path)

    def statement(self, item: GoldStatementFile, path: Path) -> GoldStatement:
        predicate = self._words.predicate(item.predicate, (*path, "predicate"))
        return as_kind(
            GoldStatement,
            item,
            subject=self._handle(item.subject, (*path, "subject")),
            predicate=predicate.name,
            value=item.value and self._words.value(predicate, item.value, (*path, "value")),
            object=item.object and self._handle(item.object, (*path, "object")),
            retracted=False,
            also=tuple([self._wording(predicate, text, (*path, "also")) for text in item.also]),
            optional=item.optional,
            unlike=tuple(item.unlike),
        )

    def _wording(self, predicate: Predicate, text: str, path: Path) -> str:
        return self._words.value(predicate, text, path) if unkeyed(text)[0] == "value" else text

    def followup(self, item: GoldFollowupFile, path: Path) -> Followup:
        gap, path = item.gap.strip(), (*path, "gap")
        written, topic = split_gap(gap)
        if not written or not topic:
            self._faults.append((path, f"the gap {quoted(gap)} must be HANDLE.TOPIC, such as e1.name"))
        else:
            self._check_topic(topic, path)
            gap = self._handle(written, path) + gap[gap.index(".") :]
        return Followup(gap, item.priority, item.reason, item.question, item.turn)

    def _check_topic(self, topic: str, path: Path) -> None:
        """Any topic may be asked about (`e1.school`), but `e1.birthdya` could never be credited."""
        ontology = self._words.ontology
        if topic in ("name", "relation") or ontology.predicate(topic):
            return
        topics = ["name", "relation", *(predicate.name for predicate in ontology.predicates)]
        swapped = (known for known in topics if sorted(known.lower()) == sorted(topic))
        alike = [known for known in topics if abs(len(known) - len(topic)) <= 1]
        if meant := nearest(topic, alike, _MISSPELT) or nearest(topic, swapped, 0.75):
            self._faults.append((path, f"unknown gap topic {quoted(topic)}; did you mean {quoted(meant)}?"))

    def _handle(self, written: str, path: Path) -> str:
        if written in self._entities:
            return written
        word = fold(written)
        if word == USER:
            return USER
        if not self._entities or not self.all_declared:
            return written.strip()
        meant = [e.handle for e in self._entities.values() if word in (fold(e.handle), fold(e.name or ""))]
        if len(meant) == 1:
            return meant[0]
        hint = advice(written, meant or [*self._entities, USER])
        if path[-1] == "object" and not meant and not written[-1].isdigit():
            hint = '; plain text goes under "value"'
        self._faults.append(
            (path, f"{'ambiguous name' if meant else 'undeclared handle'} {quoted(written)}{hint}")
        )
        return written


def _items(gold: object, key: str) -> Iterator[tuple[Path, object]]:
    items = member(gold, key)
    for index, item in enumerate(items[:MAX_FAULTS] if isinstance(items, list) else ()):
        yield ("gold", key, index), item

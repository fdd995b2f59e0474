"""The questions that add or fix one person, fact or question. Ctrl-C abandons them."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ftest.cli.labelling.console import ENTER, Console
from ftest.cli.labelling.fields import FieldPrompter
from ftest.cli.labelling.parts import Part, handles_in
from ftest.cli.labelling.review import Review
from ftest.cli.labelling.wording import Wording, spaced
from ftest.core.records.facts import USER, Entity, Followup, Relation
from ftest.core.records.fixture import ANYONE, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.values import DAY, RULE

_NEW = "someone new"
_SUGGESTED = {"boolean": ("true", "false"), "pronoun": ("he", "she", "they")}
_RELATIONS = ("spouse", "child", "parent", "sibling", "friend", "colleague", "boss", "neighbour")


class Ban(NamedTuple):
    fact: GoldStatement


class Forms:
    """The review grows by any person who is added on the way."""

    def __init__(self, review: Review, console: Console, row: bool) -> None:
        self._review, self._ontology, self._console, self._row = review, review.ontology, console, row
        self._ask = FieldPrompter(console, review.values)

    def new(self) -> Part | Ban | None:
        kinds = {"p": "person", "f": "fact", "q": "question", "x": "forbidden fact", ENTER: "nothing"}
        kind = "f" if self._row else self._console.key("Add what?", kinds)
        forms: dict[str, Callable[[], Part | Ban]] = {
            "p": self._person,
            "f": self._fact,
            "q": self._question,
            "x": self._ban,
        }
        return forms[kind]() if kind else None

    def fixed(self, part: Part) -> Part | str | None:
        """The part as it should be; or, for a person who is somebody else, that one's handle."""
        if isinstance(part, Entity):
            return self._fixed_person(part)
        return self._fixed_question(part) if isinstance(part, Followup) else self._fixed_fact(part)

    @property
    def _words(self) -> Wording:
        return self._review.items.wording

    def _person(self) -> Entity:
        mention = self._ask.text("The speaker's words for them (my sister)")
        name = self._console.line("Their name (Enter if it is not said)") or None
        return _named(Entity(self._review.free_handle(), self._type(None), mention), name)

    def _fixed_person(self, entity: Entity) -> Entity | str | None:
        keys = {"n": "name", "w": "wording", "r": "relation", "t": "type", "s": "same as", "a": "also"}
        match self._console.key("Fix what?", keys | {ENTER: "nothing"}):
            case "a":
                return replace(entity, also=(*entity.also, self._ask.text("Another name or description")))
            case "n":
                return _named(entity, self._ask.optional("Name", entity.name))
            case "w":
                return replace(entity, mention=self._ask.text("The speaker's words for them", entity.mention))
            case "r":
                return self._related(entity)
            case "t":
                return replace(entity, type=self._type(entity.type))
            case "s":
                return self._who("The same as", without=entity.handle)
        return None

    def _related(self, entity: Entity) -> Entity:
        old = spaced(entity.relation.word.removesuffix("_of")) if entity.relation else None
        word = self._ask.optional("Relation (sister, boss)", old, _RELATIONS)
        if not word:
            return entity.with_relation(None)
        stem = re.sub(r"[\s:]+", "_", word.lower()).removesuffix("_of")
        whose = self._who(f"Whose {word}", USER, without=entity.handle)
        return entity.with_relation(Relation(f"{stem}_of", whose))

    def _fact(self) -> GoldStatement:
        subject = ANYONE if self._row else self._who("About whom")
        return self._with_value(GoldStatement(subject, self._predicate(None)))

    def _fixed_fact(self, fact: GoldStatement) -> GoldStatement | None:
        keys = {"v": "value", "p": "predicate"}
        if not self._row:
            keys |= {"w": "who", "r": "repeats", "f": "from", "u": "until", "o": "optional"}
        if fact.value:
            keys |= {"a": "also"}
        match self._console.key("Fix what?", keys | {ENTER: "nothing"}):
            case "a":
                return replace(fact, also=(*fact.also, self._value(fact, "Another right value", None)))
            case "v":
                return self._with_value(fact)
            case "p":
                return self._with_value(replace(fact, predicate=self._predicate(fact.predicate)))
            case "w":
                return replace(fact, subject=self._who("About whom", fact.subject))
            case "r":
                return replace(
                    fact, recurrence=self._ask.qualifier("Repeats (every Monday)", fact.recurrence, RULE)
                )
            case "f":
                return replace(fact, valid_from=self._ask.qualifier("From which date", fact.valid_from, DAY))
            case "u":
                return replace(
                    fact, valid_until=self._ask.qualifier("Until which date", fact.valid_until, DAY)
                )
            case "o":
                return replace(fact, optional=not fact.optional)
        return None

    def _ban(self) -> Ban:
        fact = GoldStatement(self._who("About whom"), self._predicate(None))
        any_value = self._console.key("Forbid what?", {ENTER: "one value", "a": "any value"})
        return Ban(fact if any_value else self._with_value(fact))

    def _with_value(self, fact: GoldStatement) -> GoldStatement:
        predicate = self._ontology.predicate_of(fact)
        label = spaced(predicate.name).capitalize()
        value = other = None
        if predicate.value == "entity" and not self._row:
            other = self._who(f"{label} whom", fact.object)
        else:
            value = self._value(fact, label, fact.value or (fact.object and self._words.who(fact.object)))
        if (value, other) == (fact.value, fact.object):
            return fact
        return replace(fact, value=value, object=other, also=(), unlike=())

    def _value(self, fact: GoldStatement, label: str, old: str | None) -> str:
        predicate = self._ontology.predicate_of(fact)
        if predicate.value == "choice":
            return self._ask.choose(label, {choice: choice for choice in predicate.choices}, old)
        return self._ask.understood(
            predicate, self._ask.text(label, old, _SUGGESTED.get(predicate.value, ()))
        )

    def _question(self) -> Followup:
        gap = f"{self._who('About whom')}.{self._topic('name')}"
        if self._console.key("Ask when?", {ENTER: "now", "l": "later"}):
            return Followup(gap, "banked")
        return Followup(gap, "immediate", turn=self._review.turn)

    def _fixed_question(self, followup: Followup) -> Followup | None:
        handle, topic = split_gap(followup.gap)
        keys = {"n": "now", "l": "later", "w": "who", "t": "topic", "b": "by which turn", ENTER: "nothing"}
        match self._console.key("Fix what?", keys):
            case "n":
                return replace(followup, priority="immediate")
            case "l":
                return replace(followup, priority="banked", turn=None)
            case "w":
                return Followup(f"{self._who('About whom', handle)}.{topic}", followup.priority)
            case "t":
                return Followup(f"{handle}.{self._topic(topic)}", followup.priority, turn=followup.turn)
            case "b":
                turns = {str(number): str(number) for number in range(1, self._review.last_turn + 1)}
                turn = self._ask.choose("Ask by turn", turns, str(followup.turn or self._review.turn))
                return replace(followup, priority="immediate", turn=int(turn))
        return None

    def _who(self, label: str, old: str | None = None, without: str = "") -> str:
        words = self._words
        spoken_of = (handle for item in self._review.items for handle in handles_in(item.offer))
        handles = [entity.handle for entity in self._review.entities] or spoken_of
        people = {words.who(handle): handle for handle in (USER, *handles) if handle != without}
        if handle := self._ask.choose(label, people | {_NEW: ""}, old, {"me": USER, "i": USER, "user": USER}):
            return handle
        entity = self._person()
        self._review.add(entity)
        return entity.handle

    def _predicate(self, old: str | None) -> str:
        return self._ask.choose("Predicate", self._predicates(), old)

    def _topic(self, old: str) -> str:
        return self._ask.choose(
            "Ask for their", {"name": "name", "relation": "relation"} | self._predicates(), old
        )

    def _predicates(self) -> dict[str, str]:
        names = (name for each in self._ontology.predicates for name in (each.name, each.inverse) if name)
        return {spaced(name): name for name in names}

    def _type(self, old: str | None) -> str:
        types = self._ontology.entity_types
        usual = old if old in types else self._ontology.entity_type("person") or types[0]
        return self._ask.choose("Type", {name: name for name in types}, usual) if len(types) > 1 else types[0]


def _named(entity: Entity, name: str | None) -> Entity:
    return replace(entity, name=name, resolution="resolved" if name else "nil_placeholder")

"""The questions that add or fix one person, fact or question. Ctrl-C abandons them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ftest.cli.editing.console import ENTER, Console
from ftest.cli.output import to_stderr
from ftest.core.consolidation.declarations import named
from ftest.core.phrasing import advice, quoted
from ftest.core.printable import printable
from ftest.core.records.facts import USER, Entity, Followup, Relation
from ftest.core.records.fixture import ANYONE, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Predicate
from ftest.core.values import DAY, RULE, Values, fold
from ftest.gold.parts import Part
from ftest.gold.wording import in_plain_words
from ftest.gold.worksheet import Worksheet

_NEW = "someone new"
_NONE = "-"
_WORDS_FOR_THE_SPEAKER = {"me": USER, "i": USER, "user": USER}
_SUGGESTED = {"boolean": ("true", "false"), "pronoun": ("he", "she", "they")}
_RELATIONS = ("spouse", "child", "parent", "sibling", "friend", "colleague", "boss", "neighbour")


class Ban(NamedTuple):
    """The answer that a statement must not be stored."""

    statement: GoldStatement


class SameAs(NamedTuple):
    """The answer that a person is the one with this handle."""

    handle: str


class Forms:
    """Any person who is made up on the way is added to the sheet, so give it a copy."""

    def __init__(self, sheet: Worksheet, console: Console) -> None:
        self._sheet, self._ontology, self._console = sheet, sheet.ontology, console
        self._ask = _Fields(console, sheet.values)

    def new(self) -> Part | Ban | None:
        """Something to add; None if the user thinks better of it."""
        kinds = {"p": "person", "f": "fact", "q": "question", "x": "forbidden fact", ENTER: "nothing"}
        with suppress(KeyboardInterrupt):
            match "f" if self._sheet.is_row else self._console.key("Add what?", kinds):
                case "p":
                    return self._person()
                case "f":
                    return self._fact()
                case "q":
                    return self._question()
                case "x":
                    return self._ban()
        return None

    def fixed(self, part: Part) -> Part | SameAs | None:
        """The part as it should be; None if the user thinks better of it."""
        with suppress(KeyboardInterrupt):
            if isinstance(part, Entity):
                return self._fixed_person(part)
            if isinstance(part, Followup):
                return self._fixed_question(part)
            return self._fixed_fact(part)
        return None

    def _person(self) -> Entity:
        mention = self._ask.text("The speaker's words for them (my sister)")
        name = self._console.line("Their name (Enter if it is not said)") or None
        return named(Entity(self._sheet.free_handle(), self._type(None), mention), name)

    def _fixed_person(self, entity: Entity) -> Entity | SameAs | None:
        keys = {"n": "name", "w": "wording", "r": "relation", "t": "type", "s": "same as", "a": "also"}
        match self._console.key("Fix what?", keys | {ENTER: "nothing"}):
            case "a":
                return replace(entity, also=(*entity.also, self._ask.text("Another name or description")))
            case "n":
                return named(entity, self._ask.optional("Name", entity.name))
            case "w":
                return replace(entity, mention=self._ask.text("The speaker's words for them", entity.mention))
            case "r":
                return self._related(entity)
            case "t":
                return replace(entity, type=self._type(entity.type))
            case "s":
                return SameAs(self._who("The same as", without=entity.handle))
        return None

    def _related(self, entity: Entity) -> Entity:
        old = in_plain_words(entity.relation.word.removesuffix("_of")) if entity.relation else None
        word = self._ask.optional("Relation (sister, boss)", old, _RELATIONS)
        if not word:
            return entity.with_relation(None)
        stem = re.sub(r"[\s:]+", "_", word.lower()).removesuffix("_of")
        whose = self._who(f"Whose {word}", USER, without=entity.handle)
        return entity.with_relation(Relation(f"{stem}_of", whose))

    def _fact(self) -> GoldStatement:
        subject = ANYONE if self._sheet.is_row else self._who("About whom")
        return self._with_value(GoldStatement(subject, self._predicate(None)))

    def _fixed_fact(self, statement: GoldStatement) -> GoldStatement | None:
        keys = {"v": "value", "p": "predicate"}
        if not self._sheet.is_row:
            keys |= {"w": "who", "r": "repeats", "f": "from", "u": "until", "o": "optional"}
        if statement.value:
            keys |= {"a": "also"}
        match self._console.key("Fix what?", keys | {ENTER: "nothing"}):
            case "a":
                return replace(
                    statement, also=(*statement.also, self._value(statement, "Another right value", None))
                )
            case "v":
                return self._with_value(statement)
            case "p":
                return self._with_value(replace(statement, predicate=self._predicate(statement.predicate)))
            case "w":
                return replace(statement, subject=self._who("About whom", statement.subject))
            case "r":
                return replace(
                    statement,
                    recurrence=self._ask.qualifier("Repeats (every Monday)", statement.recurrence, RULE),
                )
            case "f":
                return replace(
                    statement, valid_from=self._ask.qualifier("From which date", statement.valid_from, DAY)
                )
            case "u":
                return replace(
                    statement, valid_until=self._ask.qualifier("Until which date", statement.valid_until, DAY)
                )
            case "o":
                return replace(statement, optional=not statement.optional)
        return None

    def _ban(self) -> Ban:
        statement = GoldStatement(self._who("About whom"), self._predicate(None))
        any_value = self._console.key("Forbid what?", {ENTER: "one value", "a": "any value"})
        return Ban(statement if any_value else self._with_value(statement))

    def _with_value(self, statement: GoldStatement) -> GoldStatement:
        predicate = self._ontology.predicate_of(statement)
        label = in_plain_words(predicate.name).capitalize()
        value = other = None
        if predicate.value == "entity" and not self._sheet.is_row:
            other = self._who(f"{label} whom", statement.object)
        else:
            value = self._value(
                statement,
                label,
                statement.value or (statement.object and self._sheet.wording.who(statement.object)),
            )
        if (value, other) == (statement.value, statement.object):
            return statement
        return replace(statement, value=value, object=other, also=(), unlike=())

    def _value(self, statement: GoldStatement, label: str, old: str | None) -> str:
        predicate = self._ontology.predicate_of(statement)
        if predicate.value == "choice":
            return self._ask.choose(label, {choice: choice for choice in predicate.choices}, old)
        return self._ask.understood(
            predicate, self._ask.text(label, old, _SUGGESTED.get(predicate.value, ()))
        )

    def _question(self) -> Followup:
        gap = f"{self._who('About whom')}.{self._topic('name')}"
        if self._console.key("Ask when?", {ENTER: "now", "l": "later"}):
            return Followup(gap, "banked")
        return Followup(gap, "immediate", turn=self._sheet.turn)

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
                turns = {str(number): str(number) for number in range(1, self._sheet.last_turn + 1)}
                turn = self._ask.choose("Ask by turn", turns, str(followup.turn or self._sheet.turn))
                return replace(followup, priority="immediate", turn=int(turn))
        return None

    def _who(self, label: str, old: str | None = None, without: str = "") -> str:
        """The handle of somebody on the sheet, or of somebody new who is then added to it."""
        sheet = self._sheet
        handles = [entity.handle for entity in sheet.entities] or sheet.handles
        people = {sheet.wording.who(handle): handle for handle in (USER, *handles) if handle != without}
        if handle := self._ask.choose(label, people | {_NEW: ""}, old, _WORDS_FOR_THE_SPEAKER):
            return handle
        entity = self._person()
        self._sheet.add(entity)
        return entity.handle

    def _predicate(self, old: str | None) -> str:
        return self._ask.choose("Predicate", self._predicates(), old)

    def _topic(self, old: str) -> str:
        return self._ask.choose(
            "Ask for their", {"name": "name", "relation": "relation"} | self._predicates(), old
        )

    def _predicates(self) -> dict[str, str]:
        options = {}
        for predicate in self._ontology.predicates:
            for name in filter(None, (predicate.name, predicate.inverse)):
                options[in_plain_words(name)] = name
        return options

    def _type(self, old: str | None) -> str:
        types = self._ontology.entity_types
        if len(types) == 1:
            return types[0]
        if old not in types:
            old = self._ontology.entity_type("person") or types[0]
        return self._ask.choose("Type", {name: name for name in types}, old)


class _Fields:
    """Asks for one field until the answer will do. Enter keeps what the field holds."""

    def __init__(self, console: Console, values: Values) -> None:
        self._console, self._values = console, values

    def choose(
        self,
        label: str,
        options: Mapping[str, str],
        old: str | None,
        aliases: Mapping[str, str] | None = None,
    ) -> str:
        """The value of the one option whose words are typed, in whole or in part."""
        shown = next((words for words, value in options.items() if value == old), None)
        while True:
            typed = self._line(label, shown, list(options))
            if aliases and typed.lower() in aliases:
                return aliases[typed.lower()]
            fitting = _fitting(typed, list(options))
            if len(fitting) == 1:
                return options[fitting[0]]
            if not typed:
                self._console.refuse("choose one, or cancel with Ctrl-C")
            elif fitting:
                self._console.refuse(f"{quoted(typed)} could be {' or '.join(fitting[:8])}")
            else:
                self._console.refuse(f"{quoted(typed)} is unknown{advice(typed, options)}")

    def text(self, label: str, old: str | None = None, completions: Sequence[str] = ()) -> str:
        while not (text := self._line(label, old, completions)):
            self._console.refuse("this cannot be empty; Ctrl-C cancels")
        return text

    def optional(self, label: str, old: str | None, completions: Sequence[str] = ()) -> str | None:
        text = self._line(label, old, completions, hint=f"; {_NONE} for none")
        return None if text in ("", _NONE) else text

    def qualifier(self, label: str, old: str | None, kind: Predicate) -> str | None:
        text = self.optional(label, old)
        return text and self.understood(kind, text)

    def understood(self, predicate: Predicate, text: str) -> str:
        """The text in canonical form."""
        warn_unless_understood(self._values, predicate, text)
        return self._values.canonical(predicate, text)

    def _line(self, label: str, old: str | None, completions: Sequence[str], hint: str = "") -> str:
        if not old:
            return self._console.line(label, completions)
        return self._console.line(f"{label} [{old}{hint}]", completions) or old


def warn_unless_understood(values: Values, predicate: Predicate, text: str, place: str = "") -> None:
    """A value that no grammar reads is legal in gold, but only those very words would match it."""
    if predicate.value not in ("text", "entity") and not values.understands(predicate, text):
        kind = in_plain_words(predicate.value)
        to_stderr(f"! {place}{quoted(text)} is no {kind} that ftest reads; only these words match")


def _fitting(typed: str, options: list[str]) -> list[str]:
    """The options that equal what was typed, or failing that those with a word that begins with it."""
    wanted = fold(in_plain_words(typed))
    folded = {option: fold(in_plain_words(printable(option))) for option in options}
    whole = [option for option, text in folded.items() if wanted in (text, fold(in_plain_words(option)))]
    return whole or [option for option, text in folded.items() if wanted and f" {wanted}" in f" {text}"]

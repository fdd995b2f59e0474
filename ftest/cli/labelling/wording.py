"""People, facts and questions in plain words, with no handle or JSON in sight."""

import calendar
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ftest.core.records.facts import RELATION_KEYS, USER, Entity, Followup, Statement, qualifier_phrases
from ftest.core.records.fixture import ANYONE, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology

SPEAKER = "the speaker"

_MONTH_DAY = re.compile(r"(0[1-9]|1[0-2])-(\d\d)")
_WEEKLY = re.compile(r"FREQ=WEEKLY;BYDAY=([A-Z,]+)")
_DAYS = {day[:2].upper(): day for day in calendar.day_name}


def spaced(name: str) -> str:
    return name.replace("_", " ")


class Wording:
    def __init__(self, entities: Iterable[Entity], ontology: Ontology) -> None:
        self._ontology = ontology
        self._labels = {USER: SPEAKER, ANYONE: "anyone"}
        self._taken = Counter(self._labels.values())
        for entity in entities:
            if entity.handle not in self._labels:
                self._label(entity.handle, entity.name or entity.mention or "someone")

    def who(self, handle: str) -> str:
        """A different label for each handle, even those of gold that declares nobody."""
        return self._labels.get(handle) or self._label(handle, "someone")

    def of(self, part: Entity | Statement | Followup) -> str:
        if isinstance(part, Entity):
            return self._entity(part)
        if isinstance(part, Statement):
            return self._statement(part)
        when = "Ask now" if part.priority == "immediate" else "Ask later"
        when += f" (by turn {part.turn})" * bool(part.turn)
        return f"{when}: {self._gap(part)}" + (f' ("{part.question}")' if part.question else "")

    def either(self, first: Entity | Statement | Followup, second: Entity | Statement | Followup) -> str:
        """The second without the headings that it shares with the first."""
        if isinstance(second, Entity):  # it has the first's handle, and so would get the first's label
            return f"{self.of(first)}   or 2: {second.name or 'no name given'}"
        ours, theirs = self.of(first).split(": "), self.of(second).split(": ")
        shared = next(
            (at for at, pair in enumerate(zip(ours, theirs, strict=False)) if len(set(pair)) > 1), 0
        )
        return f"{': '.join(ours)}   or 2: {': '.join(theirs[shared:])}"

    def question(self, followup: Followup) -> str:
        """The model's own question, or a plain one if it gave none."""
        return (
            " ".join((followup.question or "").split()) or f"What is {_to_the_speaker(self._gap(followup))}?"
        )

    def relation(self, rel: str) -> str:
        word, _, anchor = rel.partition(":")
        return f"{spaced(word)} {self.who(anchor.strip())}" if anchor else spaced(word)

    def _label(self, handle: str, label: str) -> str:
        self._taken[label.casefold()] += 1
        times = self._taken[label.casefold()]
        self._labels[handle] = label if times == 1 else f"{label} ({times})"
        return self._labels[handle]

    def _entity(self, entity: Entity) -> str:
        notes = [
            self.relation(text) if key in RELATION_KEYS else f"{key}: {text}"
            for key, text in entity.attrs.items()
        ]
        notes += [f'or "{other}"' for other in entity.also]
        if not entity.name:
            notes.insert(0, "no name given")
        elif entity.handle == USER:
            notes.insert(0, f"named {entity.name}")
        elif entity.mention not in ("", entity.name):
            notes.insert(0, f'called "{entity.mention}"')
        return f"{entity.type or 'Entity'}: " + ", ".join([self.who(entity.handle), *notes])

    def _statement(self, statement: Statement) -> str:
        values = [self._value(statement)] if statement.value else []
        values += [self.who(statement.object)] if statement.object else []
        parts = [" / ".join(values) or "(any value)"]
        if isinstance(statement, GoldStatement):
            parts += [f"or {other}" for other in statement.also] + ["optional"] * statement.optional
        parts += [_repeating(statement.recurrence)] if statement.recurrence else []
        parts += qualifier_phrases(replace(statement, recurrence=None))
        about = "" if statement.subject == ANYONE else f"{self.who(statement.subject)} — "
        return f"Fact: {about}{spaced(statement.predicate)}: {', '.join(parts)}"

    def _value(self, statement: Statement) -> str:
        """A month is spelt out, since a reviewer would not notice 11-01 standing for 01-11."""
        predicate, text = self._ontology.predicate(statement.predicate), statement.value or ""
        found = _MONTH_DAY.fullmatch(text) if predicate and predicate.value == "month_day" else None
        return f"{calendar.month_name[int(found[1])]} {int(found[2])}" if found else text

    def _gap(self, followup: Followup) -> str:
        handle, topic = split_gap(followup.gap)
        return f"the {spaced(topic)} of {self.who(handle)}"


def weekly_in_words(text: str) -> str:
    """Any other text than a plain weekly rule is left as it is."""
    days = found[1].split(",") if (found := _WEEKLY.fullmatch(text)) else []
    known = days and all(day in _DAYS for day in days)
    return "every " + " and ".join(_DAYS[day] for day in days) if known else text


def _repeating(rule: str) -> str:
    words = weekly_in_words(rule)
    return f"repeating {rule}" if words == rule else words


def _to_the_speaker(text: str) -> str:
    return re.sub(r"\b(my|our)\b", "your", text.replace(SPEAKER, "you"), flags=re.IGNORECASE)

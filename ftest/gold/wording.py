"""People, facts and questions in plain words, with no handle or JSON in sight."""

import calendar
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ftest.core.recall.questions import to_the_speaker
from ftest.core.records.facts import RELATION_KEYS, USER, Entity, Followup, Statement, qualifier_phrases
from ftest.core.records.fixture import ANYONE, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology
from ftest.core.values.dates import stored_month_day

_SPEAKER = "the speaker"
_WEEKLY = re.compile(r"FREQ=WEEKLY;BYDAY=([A-Z,]+)")
_DAYS = {day[:2].upper(): day for day in calendar.day_name}


_Sayable = Entity | Statement | Followup


def in_plain_words(name: str) -> str:
    """`allergic_to` is `allergic to`."""
    return name.replace("_", " ")


class Wording:
    """Words for the parts of one gold or one memory, in which no two people are called the same."""

    def __init__(self, entities: Iterable[Entity], ontology: Ontology, handles: Iterable[str] = ()) -> None:
        """`handles` are those in use. Any that no entity declares is `someone`, `someone (2)` and so on."""
        self._ontology = ontology
        self._labels = {USER: _SPEAKER, ANYONE: "anyone"}
        self._taken = Counter(self._labels.values())
        for entity in entities:
            self._label(entity.handle, entity.name or entity.mention or "someone")
        for handle in handles:
            self._label(handle, "someone")

    def who(self, handle: str) -> str:
        """What to call them. A handle that is new here is remembered as one more `someone`."""
        return self._label(handle, "someone")

    def of(self, part: _Sayable) -> str:
        """`Fact: Robin — birthday: January 11`"""
        if isinstance(part, Entity):
            return self._entity(part)
        if isinstance(part, Statement):
            return self._statement(part)
        return self._followup(part)

    def either(self, first: _Sayable, second: _Sayable) -> str:
        """Both, the second without the headings that it shares with the first."""
        if isinstance(second, Entity):  # it has the first's handle, and so would get the first's label
            return f"{self.of(first)}   or 2: {second.name or 'no name given'}"
        ours, theirs = self.of(first).split(": "), self.of(second).split(": ")
        for shared, (our_words, their_words) in enumerate(zip(ours, theirs, strict=False)):
            if our_words != their_words:
                return f"{self.of(first)}   or 2: {': '.join(theirs[shared:])}"
        return f"{self.of(first)}   or 2: {self.of(second)}"

    def question(self, followup: Followup) -> str:
        """The model's own question, or a plain one if it gave none."""
        own = " ".join((followup.question or "").split())
        return own or f"What is {to_the_speaker(self._gap(followup).replace(_SPEAKER, 'you'))}?"

    def _label(self, handle: str, wanted: str) -> str:
        if handle not in self._labels:
            self._taken[wanted.casefold()] += 1
            times = self._taken[wanted.casefold()]
            self._labels[handle] = wanted if times == 1 else f"{wanted} ({times})"
        return self._labels[handle]

    def _entity(self, entity: Entity) -> str:
        words = [self.who(entity.handle)]
        if not entity.name:
            words.append("no name given")
        elif entity.handle == USER:
            words.append(f"named {entity.name}")
        elif entity.mention not in ("", entity.name):
            words.append(f'called "{entity.mention}"')
        for key, text in entity.attrs.items():
            words.append(self._relation(text) if key in RELATION_KEYS else f"{key}: {text}")
        words += [f'or "{other}"' for other in entity.also]
        return f"{entity.type or 'Entity'}: {', '.join(words)}"

    def _relation(self, written: str) -> str:
        word, _, other = written.partition(":")
        return f"{in_plain_words(word)} {self.who(other.strip())}" if other else in_plain_words(word)

    def _statement(self, statement: Statement) -> str:
        content = []
        if statement.value:
            content.append(self._value(statement.predicate, statement.value))
        if statement.object:
            content.append(self.who(statement.object))
        words = [" / ".join(content) or "(any value)"]
        if isinstance(statement, GoldStatement):
            words += [f"or {other}" for other in statement.also]
            if statement.optional:
                words.append("optional")
        if statement.recurrence:
            words.append(_repeating(statement.recurrence))
        words += qualifier_phrases(replace(statement, recurrence=None))
        about = "" if statement.subject == ANYONE else f"{self.who(statement.subject)} — "
        return f"Fact: {about}{in_plain_words(statement.predicate)}: {', '.join(words)}"

    def _value(self, predicate_name: str, text: str) -> str:
        """A month is spelt out, since a reviewer would not notice 11-01 standing for 01-11."""
        predicate, day = self._ontology.predicate(predicate_name), stored_month_day(text)
        if day and predicate and predicate.value == "month_day":
            return f"{calendar.month_name[day.month]} {day.day}"
        return text

    def _followup(self, followup: Followup) -> str:
        words = "Ask now" if followup.priority == "immediate" else "Ask later"
        if followup.turn:
            words += f" (by turn {followup.turn})"
        words += f": {self._gap(followup)}"
        if followup.question:
            words += f' ("{followup.question}")'
        return words

    def _gap(self, followup: Followup) -> str:
        handle, topic = split_gap(followup.gap)
        return f"the {in_plain_words(topic)} of {self.who(handle)}"


def weekly_in_words(text: str) -> str:
    """`FREQ=WEEKLY;BYDAY=MO` is `every Monday`. Any other text than such a rule is left as it is."""
    found = _WEEKLY.fullmatch(text)
    if not found or not set(found[1].split(",")) <= set(_DAYS):
        return text
    return "every " + " and ".join(_DAYS[day] for day in found[1].split(","))


def _repeating(rule: str) -> str:
    words = weekly_in_words(rule)
    return f"repeating {rule}" if words == rule else words

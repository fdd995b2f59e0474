"""When the user brings each of gold's people up, and when they answer each gap. Turns count from 1.

Every turn given here is one by which the thing has surely been said. Where the talk does not show it, there
is none, and the model has the benefit of the doubt.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ftest.core.consolidation.answers import DAY_KINDS, Gap, answered_by, kind_of
from ftest.core.consolidation.history import predicate_of
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import name_words, real_name
from ftest.core.identity.profile import profile
from ftest.core.identity.words import quotes, spaced
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology
from ftest.core.values import Values

_ALSO_WORDS = frozenset(
    [
        "will",
        "may",
        "mark",
        "bill",
        "april",
        "june",
        "august",
        "grace",
        "hope",
        "joy",
        "faith",
        "pat",
        "rob",
        "sue",
        "rose",
        "dawn",
        "art",
        "max",
        "ray",
        "jack",
        "frank",
        "chase",
        "hunter",
        "summer",
        "autumn",
        "an",
        "my",
        "do",
        "so",
    ]
)
_LONGEST_VALUE = 6  # words


class Timeline:
    def __init__(self, fixture: Fixture, ontology: Ontology) -> None:
        self.texts = [turn.text for turn in fixture.turns if turn.speaker == "user"]
        self._gold, self._ontology = fixture.gold or Gold(), ontology
        self._values = Values(ontology.region, fixture.today)
        self._entities = {entity.handle: entity for entity in self._gold.entities}

    def due(self, followup: Followup) -> int | None:
        """The last turn in which it is in time. When a phone first matters, only gold can say."""
        handle, topic = split_gap(followup.gap)
        if followup.turn or topic not in ("name", "relation"):
            return followup.turn
        turn, named = self._brought_up(handle), topic == "name" and self.answered((handle, topic))
        # Gold that wants a name asked for shows that its bearer came up before the name did.
        return min(turn or named, max(named - 1, 1)) if named else turn

    def place(self, followup: Followup) -> int:
        """The turn in which a right answer asks it."""
        turn = self.due(followup) or self._brought_up(split_gap(followup.gap)[0]) or 1
        return min(turn, len(self.texts))

    def answered(self, gap: Gap) -> int | None:
        """The turn by which the user has given gold's answer; None if gold has none."""
        handle, topic = gap
        turns = [self._told(one) or len(self.texts) for one in self._answers.get(gap, ())]
        if entity := self._entities.get(handle):
            if topic == "name":
                turns += self._named(entity)
            elif topic == "relation" and profile(entity, self._ontology).familiar:
                turns.append(self._described(entity) or len(self.texts))
        return min(turns, default=None)

    def _brought_up(self, handle: str) -> int | None:
        """By their mention or name; failing those, by the source spans of what is said of them."""
        entity = self._entities.get(handle)
        if entity is None or is_speaker(entity.mention):
            return None
        if len(self.texts) == 1:
            return 1
        spans = (self._spanned(one) for one in self._about[handle] if not one.optional)
        turns = [self._described(entity) or min(filter(None, spans), default=None), *self._naming(entity)]
        return min(filter(None, turns), default=None)

    def _named(self, entity: Entity) -> list[int]:
        """A name counts once it can be tied to its bearer: not before they have been described."""
        naming = self._naming(entity)
        if len(self.texts) == 1 and self._name_of(entity):
            return [1] if self._spoken(entity) else []
        described = self._described(entity)
        if not naming:
            return self._spoken(entity)[-1:]
        return [
            next(
                (turn for turn in naming if described and turn >= described), max(naming[-1], described or 0)
            )
        ]

    def _described(self, entity: Entity) -> int | None:
        """The first turn with its own mention. `my sister's husband` is somebody else."""
        mention = self._description(entity)
        if (
            not mention.strip()
            or profile(entity, self._ontology).anonymous
            or self._mentions.count(mention) > 1
        ):
            return None
        for turn, text in enumerate(self._spaced, start=1):
            if mention in text:
                longer = [other for other in self._mentions if mention in other and mention != other]
                for other in (*longer, f"{mention}in law "):
                    text = text.replace(other, " | ")
                if mention in text:
                    return turn
        return None

    def _naming(self, entity: Entity) -> list[int]:
        """The turns with its name, unless that is also a common word or somebody else's."""
        name = self._name_of(entity)
        return [] if not name or name in _ALSO_WORDS or self._names.count(name) > 1 else self._spoken(entity)

    def _spoken(self, entity: Entity) -> list[int]:
        name = self._name_of(entity)
        return [turn for turn, text in enumerate(self._spaced, start=1) if name and f" {name} " in text]

    def _name_of(self, entity: Entity) -> str:
        """The first word of its name."""
        stated = (one.value for one in self._about[entity.handle] if one.predicate == "name")
        person = self._ontology.is_person(entity.type)
        name = real_name(entity.name or next(stated, None), entity.mention, person=person, given=True)
        if not name:
            return ""
        return next(iter(name_words(name)), "") if person else spaced(name).strip()

    def _told(self, statement: GoldStatement) -> int | None:
        """A value without a span may have been said of somebody else first, so its last turn is taken."""
        spanned = self._spanned(statement)
        valued = list(self._turns_with_value(statement)) if len(self.texts) > 1 else [1]
        if not spanned:
            return max(valued, default=None)
        # A span may quote half of a date whose other half came later.
        is_day = kind_of(predicate_of(statement, self._ontology)).value in DAY_KINDS
        return next((turn for turn in valued if turn >= spanned), None if is_day else spanned)

    def _spanned(self, statement: GoldStatement) -> int | None:
        span = statement.source_span
        turns = (turn for turn, text in enumerate(self.texts, start=1) if span and quotes(text, span))
        return max(turns, default=None)

    def _description(self, entity: Entity) -> str:
        """`my aunt Rosalind` may first have been `my aunt`."""
        mention = _as_mine(entity.mention)
        before_name = mention.partition(f" {self._name_of(entity)} ")[0] + " "
        is_whole = before_name.startswith(" my ") and before_name != " my " and self._name_of(entity)
        return before_name if is_whole and before_name in mention else mention

    def _turns_with_value(self, statement: GoldStatement) -> Iterator[int]:
        value, kind = statement.value, kind_of(predicate_of(statement, self._ontology))
        for turn, text in enumerate(self.texts if value else (), start=1):
            runs = _runs_of_words(text) if kind.value in (*DAY_KINDS, "phone") else ()
            if value and (
                quotes(text, value) or any(self._values.satisfies(kind, run, value) for run in runs)
            ):
                yield turn

    @cached_property
    def _spaced(self) -> list[str]:
        return list(map(_as_mine, self.texts))

    @cached_property
    def _mentions(self) -> list[str]:
        return list(map(self._description, self._gold.entities))

    @cached_property
    def _names(self) -> list[str]:
        return list(map(self._name_of, self._gold.entities))

    @cached_property
    def _about(self) -> defaultdict[str, list[GoldStatement]]:
        about: defaultdict[str, list[GoldStatement]] = defaultdict(list)
        for statement in self._gold.statements:
            for end in filter(None, (statement.subject, statement.object)):
                about[end].append(statement)
        return about

    @cached_property
    def _answers(self) -> dict[Gap, list[GoldStatement]]:
        speakers = {USER, *(one.handle for one in self._gold.entities if is_speaker(one.mention))}
        answers: defaultdict[Gap, list[GoldStatement]] = defaultdict(list)
        for statement in (one for one in self._gold.statements if not one.optional):
            ties_to_speaker = not speakers.isdisjoint((statement.subject, statement.object))
            gaps = list(answered_by(statement, self._ontology, self._values))
            if statement.predicate == "name" and statement.subject in speakers:
                gaps.append((USER, "name"))
            for handle, topic in gaps:
                if topic != "relation" or ties_to_speaker:
                    answers[USER if handle in speakers else handle, topic].append(statement)
        return answers


def _as_mine(text: str) -> str:
    return spaced(text).replace(" our ", " my ")


def _runs_of_words(text: str) -> Iterator[str]:
    said = [re.sub(r"[,.!?;]+$", "", word) for word in text.split()]
    for start in range(len(said)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(said)) + 1):
            yield " ".join(said[start:end])

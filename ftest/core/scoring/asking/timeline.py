"""When the user brings each of gold's people up, and when they answer each gap. Turns count from 1.

Every turn given here is one by which the thing has surely been said. Where the talk does not show it, there
is none, and the model has the benefit of the doubt.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ftest.core.consolidation.answers import DAY_KINDS, Gap, answered_by, kind_of
from ftest.core.identity import lexicon
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import name_words, real_name
from ftest.core.identity.phrase import term_for
from ftest.core.identity.profile import profile
from ftest.core.identity.words import spaced
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import Values

_ALSO_WORDS = frozenset((
    "will", "may", "mark", "bill", "april", "june", "august", "grace", "hope", "joy", "faith", "pat", "rob",
    "sue", "rose", "dawn", "art", "max", "ray", "jack", "frank", "chase", "summer", "autumn", "an", "my",
))  # fmt: skip


class Timeline:
    def __init__(self, fixture: Fixture, ontology: Ontology) -> None:
        self.texts = fixture.user_texts
        self._gold, self._ontology = fixture.gold or Gold(), ontology
        self._values = Values(ontology.region, fixture.today)
        self._index = TurnIndex(self.texts, self._values)
        self._entities = {one.handle: one for one in self._gold.entities if not is_speaker(one.mention)}

    def due(self, followup: Followup, declared: int | None = None, told_of: int | None = None) -> int | None:
        """The last turn in which it is in time. When a phone first matters, only gold can say.

        A model shows that the person had come up by the turn in which it `declared` them, or `told_of` them.
        The first yields to the talk's own words, since `my sister's husband` may declare a sister too.
        """
        handle, topic = split_gap(followup.gap)
        entity = self._entities.get(handle)
        if followup.turn or not entity or topic not in ("name", "relation"):
            return followup.turn
        noticed = _earliest(told_of, None if self._described(entity) else declared)
        if topic == "relation":
            return _earliest(self._first_heard(entity), noticed)
        # Gold that wants a name asked for shows that its bearer came up before the name did.
        named = self._named(entity)
        return _earliest(self._brought_up(entity), named and max(named - 1, 1), noticed)

    def place(self, followup: Followup) -> int:
        """The turn in which a right answer asks it."""
        entity = self._entities.get(split_gap(followup.gap)[0])
        turn = self.due(followup) or (self._first_heard(entity) if entity else None)
        return min(turn or 1, len(self.texts))

    def answered(self, gap: Gap) -> int | None:
        """The turn by which the user has given gold's answer; None if gold has none."""
        handle, topic = gap
        turns: list[int | None] = [self._told(one) or len(self.texts) for one in self._answers.get(gap, ())]
        if entity := self._entities.get(handle):
            if topic == "name":
                turns.append(self._named(entity))
            elif topic == "relation" and profile(entity, self._ontology).familiar:
                turns.append(self._described(entity) or len(self.texts))
        return _earliest(*turns)

    def _first_heard(self, entity: Entity) -> int | None:
        return _earliest(self._brought_up(entity), *self._surely_named(entity))

    def _brought_up(self, entity: Entity) -> int | None:
        """By their mention; failing that, by the source spans of what is said of them."""
        spans = (self._spanned(one) for one in self._about[entity.handle] if not one.optional)
        return self._described(entity) or _earliest(*spans)

    def _described(self, entity: Entity) -> int | None:
        """The first turn with its own mention. `my sister's husband` and `my mum friend` are others."""
        mention = self._description(entity)
        if self._descriptions[mention] > 1 or profile(entity, self._ontology).anonymous:
            return None
        longer = [*self._longer.get(mention, ()), f"{mention}in law "]
        for turn in self._index.quoting(mention):
            text = self._index.phrase(turn)
            for other in longer:
                text = text.replace(other, " | ")
            if not all(map(_begins_with_a_noun, text.split(mention)[1:])):
                return turn
        return None

    def _description(self, entity: Entity) -> str:
        """`my aunt Rosalind` may first have been `my aunt`."""
        mention, name = as_phrase(entity.mention), self._name_of(entity)
        before, found, _ = mention.partition(f" {name} ")
        return f"{before} " if name and found and before.startswith(" my ") else mention

    def _named(self, entity: Entity) -> int | None:
        """A name counts once it can be tied to its bearer: not before they have been described."""
        turns = self._index.quoting(self._name_of(entity))
        if not turns:
            return None
        described = self._described(entity)
        if not described or len(turns) == 1:
            return max(turns[-1], described or 0)
        beside = self._index.quoting(self._description(entity) + self._name_of(entity))  # my sister Grace
        tied = (turn for turn in self._surely_named(entity) or beside if turn >= described)
        return next(tied, max(turns[-1], described))

    def _surely_named(self, entity: Entity) -> list[int]:
        """The turns with its name, unless that is also a common word or somebody else's."""
        name = self._name_of(entity)
        return [] if name in _ALSO_WORDS or self._names[name] > 1 else self._index.quoting(name)

    def _name_of(self, entity: Entity) -> str:
        """A person's first name, or a thing's whole one."""
        stated = (one for one in self._about[entity.handle] if one.predicate == "name")
        written = entity.name or next((one.value for one in stated), None)
        person = self._ontology.is_person(entity.type)
        name = real_name(written, entity.mention, person=person, given=True) or ""
        return " ".join(name_words(name)[:1]) if person else as_phrase(name).strip()

    def _told(self, statement: GoldStatement) -> int | None:
        """A value without a span may have been said of somebody else first, so its last turn is taken."""
        if len(self.texts) == 1:
            return 1
        kind, value = kind_of(self._ontology.predicate_of(statement)), statement.value or ""
        is_day = kind.value in DAY_KINDS
        typed = self._index.stating(kind, value) if is_day or kind.value == "phone" else ()
        turns, spanned = typed or self._index.quoting(value), self._spanned(statement)
        if not spanned:
            return max(turns, default=None)
        # A span may quote half of a date whose other half came later.
        return next((turn for turn in turns if turn >= spanned), None if is_day else spanned)

    def _spanned(self, statement: GoldStatement) -> int | None:
        return max(self._index.quoting(statement.source_span or ""), default=None)

    @cached_property
    def _descriptions(self) -> Counter[str]:
        return Counter(map(self._description, self._entities.values()))

    @cached_property
    def _longer(self) -> dict[str, list[str]]:
        """For each description, the others that hold it."""
        descriptions = list(self._descriptions)
        if len(descriptions) < 2:
            return {}
        index = TurnIndex(descriptions, self._values)
        holding = {one: (descriptions[at - 1] for at in index.quoting(one)) for one in descriptions}
        return {one: [other for other in others if other != one] for one, others in holding.items()}

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(map(self._name_of, self._entities.values()))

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


def _begins_with_a_noun(text: str) -> bool:
    """One that takes the words before it for its own: `my friend group`, `my teacher friend`."""
    word = text.partition(" ")[0]
    return word in ("group", "circle", "chat") or (bool(term_for(word)) and word not in lexicon.ALSO_NAMES)


def _earliest(*turns: int | None) -> int | None:
    return min(filter(None, turns), default=None)


_LONGEST_VALUE = 6  # words
_FEW_TURNS = 10  # are read through sooner than they are indexed
_UNSPACED = re.compile("[\\u0e00-\\u0eff\\u3040-\\u9fff]")  # Thai, Lao, Japanese and Chinese


def as_phrase(text: str) -> str:
    """Its words, each between spaces. `our` is `my`, as gold may have either."""
    return spaced(text).replace(" our ", " my ")


class TurnIndex:
    def __init__(self, texts: Sequence[str], values: Values) -> None:
        self._texts, self._values = texts, values
        self._runs: dict[Predicate, dict[str, list[tuple[int, str]]]] = {}

    def phrase(self, turn: int) -> str:
        return self._phrases[turn - 1]

    def quoting(self, text: str) -> list[int]:
        phrase = as_phrase(text)
        if not phrase.strip():
            return []
        if _UNSPACED.search(phrase):
            return self._holding(phrase.strip())
        if len(self._texts) <= _FEW_TURNS:
            return self._holding(phrase)
        rarest = min((self._by_word.get(word, []) for word in phrase.split()), key=len, default=[])
        return [turn for turn in rarest if phrase in self.phrase(turn)]

    def stating(self, kind: Predicate, value: str) -> list[int]:
        """The turns in which a run of words means this value: `the 6th of May` for `05-06`."""
        if kind not in self._runs:
            self._runs[kind] = self._index(kind)
        runs = (run for key in self._values.index_keys(kind, value) for run in self._runs[kind].get(key, ()))
        return sorted({turn for turn, run in runs if self._values.satisfies(kind, run, value)})

    def _holding(self, phrase: str) -> list[int]:
        return [turn for turn, whole in enumerate(self._phrases, start=1) if phrase in whole]

    def _index(self, kind: Predicate) -> dict[str, list[tuple[int, str]]]:
        index = defaultdict(list)
        for turn, text in enumerate(self._texts, start=1):
            for run in _runs_of_words(text):
                for key in self._values.index_keys(kind, run) if self._values.understands(kind, run) else ():
                    index[key].append((turn, run))
        return index

    @cached_property
    def _phrases(self) -> list[str]:
        return list(map(as_phrase, self._texts))

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        by_word = defaultdict(list)
        for turn, phrase in enumerate(self._phrases, start=1):
            for word in set(phrase.split()):
                by_word[word].append(turn)
        return by_word


def _runs_of_words(text: str) -> Iterator[str]:
    said = [word.rstrip(",.!?;") for word in text.split()]
    for start in range(len(said)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(said)) + 1):
            yield " ".join(said[start:end])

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
from ftest.core.language import word_lists, word_set
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import Values

_COMMON_NAMES = word_set(word_lists("questions")["words"]["common_names"])
_GATHERINGS = word_set(word_lists("questions")["words"]["gatherings"])

_LONGEST_VALUE = 6  # words
_FEW_TURNS = 10  # are read through sooner than they are indexed
_UNSPACED = re.compile("[\\u0e00-\\u0eff\\u3040-\\u9fff]")  # Thai, Lao, Japanese and Chinese


class Timeline:
    """After `Hello`, `My aunt rang` and `She is Rosa`, her name is `due` in turn 2 and `answered` in 3."""

    def __init__(self, fixture: Fixture, ontology: Ontology) -> None:
        self.texts = fixture.user_texts
        self._gold, self._ontology = fixture.gold or Gold(), ontology
        self._values = Values(ontology.region, fixture.today)
        self._index = _TurnIndex(self.texts, self._values)
        self._entities = {
            entity.handle: entity for entity in self._gold.entities if not is_speaker(entity.mention)
        }

    def due(self, followup: Followup, declared: int | None = None, told_of: int | None = None) -> int | None:
        """The last turn in which it is in time; None if any will do. When a phone matters, only gold can say.

        A model shows that the person had come up by the turn in which it `declared` them, or `told_of` them.
        The first yields to the talk's own words, since `my sister's husband` may declare a sister too.
        """
        handle, topic = split_gap(followup.gap)
        entity = self._entities.get(handle)
        if followup.turn or not entity or topic not in ("name", "relation"):
            return followup.turn
        noticed = told_of if self._described(entity) else _earliest(told_of, declared)
        if topic == "relation":
            return _earliest(self._first_heard(entity), noticed)
        # Gold that wants a name asked for shows that its bearer came up before the name did.
        named = self._named(entity)
        before_the_name = max(named - 1, 1) if named else None
        return _earliest(self._brought_up(entity), before_the_name, noticed)

    def place(self, followup: Followup) -> int:
        """The turn in which a right answer asks it."""
        turn, entity = self.due(followup), self._entities.get(split_gap(followup.gap)[0])
        if not turn and entity:
            turn = self._first_heard(entity)
        return min(turn or 1, len(self.texts))

    def answered(self, gap: Gap) -> int | None:
        """The turn by which the user has given gold's answer; None if gold has none."""
        handle, topic = gap
        last_turn, entity = len(self.texts), self._entities.get(handle)
        turns = [self._told(statement) or last_turn for statement in self._answers.get(gap, ())]
        if entity and topic == "name":
            return _earliest(*turns, self._named(entity))
        if entity and topic == "relation" and profile(entity, self._ontology).familiar:
            turns.append(self._described(entity) or last_turn)
        return _earliest(*turns)

    def _first_heard(self, entity: Entity) -> int | None:
        return _earliest(self._brought_up(entity), *self._surely_named(entity))

    def _brought_up(self, entity: Entity) -> int | None:
        """By their mention; failing that, by the source spans of what is said of them."""
        required = (statement for statement in self._about[entity.handle] if not statement.optional)
        return self._described(entity) or _earliest(*map(self._spanned, required))

    def _described(self, entity: Entity) -> int | None:
        """The first turn with its own mention. `my sister's husband` and `my mum friend` are others."""
        description = self._description(entity)
        if self._descriptions[description] > 1 or profile(entity, self._ontology).anonymous:
            return None
        longer = [*self._longer.get(description, ()), f"{description}in law "]
        for turn in self._index.quoting(description):
            text = self._index.phrases[turn - 1]
            for other in longer:
                text = text.replace(other, " | ")
            if not all(map(_begins_with_a_noun, text.split(description)[1:])):
                return turn
        return None

    def _description(self, entity: Entity) -> str:
        """Its mention, as a phrase. `my aunt Rosalind` may first have been `my aunt`."""
        mention, name = _as_phrase(entity.mention), self._name_of(entity)
        before, found, _ = mention.partition(f" {name} ")
        return f"{before} " if name and found and before.startswith(" my ") else mention

    def _named(self, entity: Entity) -> int | None:
        """A name counts once it can be tied to its bearer: not before they have been described."""
        turns = self._index.quoting(self._name_of(entity))
        if not turns:
            return None
        described = self._described(entity)
        if described and len(turns) > 1:
            beside = self._index.quoting(self._description(entity) + self._name_of(entity))  # my sister Grace
            for turn in self._surely_named(entity) or beside:
                if turn >= described:
                    return turn
        return max(turns[-1], described or 0)

    def _surely_named(self, entity: Entity) -> list[int]:
        """The turns with its name, unless that is also a common word or somebody else's."""
        name = self._name_of(entity)
        return [] if name in _COMMON_NAMES or self._names[name] > 1 else self._index.quoting(name)

    def _name_of(self, entity: Entity) -> str:
        """A person's first name, or a thing's whole one; empty if it has none."""
        stated = (
            statement.value for statement in self._about[entity.handle] if statement.predicate == "name"
        )
        person = self._ontology.is_person(entity.type)
        name = real_name(entity.name or next(stated, None), entity.mention, person=person, given=True) or ""
        return " ".join(name_words(name)[:1]) if person else _as_phrase(name).strip()

    def _told(self, statement: GoldStatement) -> int | None:
        """A value without a span may have been said of somebody else first, so its last turn is taken."""
        if len(self.texts) == 1:
            return 1
        kind, value = kind_of(self._ontology.predicate_of(statement)), statement.value or ""
        is_day = kind.value in DAY_KINDS
        turns = self._index.stating(kind, value) if is_day or kind.value == "phone" else []
        turns = turns or self._index.quoting(value)
        spanned = self._spanned(statement)
        if not spanned:
            return max(turns, default=None)
        for turn in turns:
            if turn >= spanned:
                return turn
        return None if is_day else spanned  # a span may quote half of a date whose other half came later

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
        index, longer = _TurnIndex(descriptions, self._values), {}
        for own, description in enumerate(descriptions, start=1):
            longer[description] = [descriptions[at - 1] for at in index.quoting(description) if at != own]
        return longer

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
        """The required statements that answer each gap. Only a tie to the speaker answers a relation."""
        speakers = {USER, *(entity.handle for entity in self._gold.entities if is_speaker(entity.mention))}
        answers: defaultdict[Gap, list[GoldStatement]] = defaultdict(list)
        for statement in self._gold.statements:
            if statement.optional:
                continue
            if statement.predicate == "name" and statement.subject in speakers:
                answers[USER, "name"].append(statement)
            for handle, topic in answered_by(statement, self._ontology, self._values):
                if topic != "relation" or statement.subject in speakers or statement.object in speakers:
                    answers[USER if handle in speakers else handle, topic].append(statement)
        return answers


def _begins_with_a_noun(text: str) -> bool:
    """One for people, which takes the words before it for its own: `my teacher friend`, `my friend group`."""
    word = text.partition(" ")[0]
    return word in _GATHERINGS or (bool(term_for(word)) and word not in lexicon.ALSO_NAMES)


def _earliest(*turns: int | None) -> int | None:
    return min(filter(None, turns), default=None)


def _as_phrase(text: str) -> str:
    """Its words, each between spaces. `our` is `my`, as gold may have either."""
    return spaced(text).replace(" our ", " my ")


class _TurnIndex:
    """Which turns hold some words, or a value, by look-up."""

    def __init__(self, texts: Sequence[str], values: Values) -> None:
        self._texts, self._values = texts, values
        self._runs: dict[Predicate, dict[str, list[tuple[int, str]]]] = {}

    @cached_property
    def phrases(self) -> list[str]:
        return list(map(_as_phrase, self._texts))

    def quoting(self, text: str) -> list[int]:
        """The turns that have these whole words in a row."""
        phrase = _as_phrase(text)
        if not phrase.strip():
            return []
        turns: Sequence[int] = range(1, len(self._texts) + 1)
        if _UNSPACED.search(phrase):
            phrase = phrase.strip()
        elif len(turns) > _FEW_TURNS:
            turns = min((self._by_word.get(word, []) for word in phrase.split()), key=len)
        return [turn for turn in turns if phrase in self.phrases[turn - 1]]

    def stating(self, kind: Predicate, value: str) -> list[int]:
        """The turns in which a run of words means this value: `the 6th of May` for `05-06`."""
        if kind not in self._runs:
            self._runs[kind] = self._runs_by_key(kind)
        turns = set()
        for key in self._values.index_keys(kind, value):
            for turn, run in self._runs[kind].get(key, ()):
                if self._values.satisfies(kind, run, value):
                    turns.add(turn)
        return sorted(turns)

    def _runs_by_key(self, kind: Predicate) -> dict[str, list[tuple[int, str]]]:
        index = defaultdict(list)
        for turn, text in enumerate(self._texts, start=1):
            for run in _runs_of_words(text):
                if self._values.understands(kind, run):
                    for key in self._values.index_keys(kind, run):
                        index[key].append((turn, run))
        return index

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        by_word = defaultdict(list)
        for turn, phrase in enumerate(self.phrases, start=1):
            for word in set(phrase.split()):
                by_word[word].append(turn)
        return by_word


def _runs_of_words(text: str) -> Iterator[str]:
    said = [word.rstrip(",.!?;") for word in text.split()]
    for start in range(len(said)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(said)) + 1):
            yield " ".join(said[start:end])

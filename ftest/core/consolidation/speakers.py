"""Who is speaking. A memory is kept from the side of its first speaker, whose key is `user`; anybody else
who speaks is a person in it, and their "I" and "my sister" are theirs."""

import re
from dataclasses import replace

from ftest.core.consolidation.at_home import at_home, goes_by, is_first_speakers_nickname, speaker_called
from ftest.core.consolidation.declarations import named
from ftest.core.consolidation.evidence import described_by_ties
from ftest.core.consolidation.handles import Handles
from ftest.core.consolidation.joins import TurnWords
from ftest.core.consolidation.store import Store
from ftest.core.identity import lexicon
from ftest.core.identity.descriptions import may_be_the_speaker
from ftest.core.identity.introductions import read_introduction
from ftest.core.identity.mention import is_speaker, with_possessor
from ftest.core.identity.names import name_words, real_name
from ftest.core.identity.profile import profile
from ftest.core.identity.routes import ME, UNSTATED
from ftest.core.identity.transcript import tied_names
from ftest.core.identity.verdict import compare_names
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity, Result
from ftest.core.records.fixture import Turn
from ftest.core.records.memory import Known

FIRST_SPEAKER = Entity(USER, "Person", "I", "resolved")

_UNNAMED = "the first speaker"


class Speakers:
    """Of one conversation. The speaker stays until a turn shows that it is somebody else."""

    def __init__(self, store: Store, handles: Handles, conversation: str) -> None:
        self.heard: set[str] = set()  # the keys of all who have spoken
        self.warnings: list[str] = []  # of each guess, until somebody takes them
        self._store, self._roster, self._handles = store, store.roster, handles
        self._conversation = conversation
        self._stand_in: str | None = None  # for this turn's speaker

    @property
    def key(self) -> str:
        return self._roster.final(self._handles.speaker)

    @property
    def has_a_second(self) -> bool:
        """If so, the model is shown everybody under a handle of their own, and told which is `user`."""
        return self.key != USER or not self.heard <= {USER}

    def attend(self, turn: Turn, *, opens: bool, answers: bool) -> None:
        """Go by the turn's name, or by its words. It `opens` the conversation, or `answers` a question."""
        if turn.name:
            self._turn_to(self._called(turn.name))
            return
        said = read_introduction(turn.text)
        key = said and at_home(self._store, said.name)
        if not said or not key or not goes_by(self._store, key, name_words(said.name)[0]):  # `With Ella here`
            return
        person = described_by_ties(self._store, key)
        entry = self._roster.known.get(key) or Known(FIRST_SPEAKER, 0)
        is_a_child = any(step.family == lexicon.CHILD for step in person.last_steps)
        if said.is_about(person.any_gender or entry.gender, self._roster.named, is_a_child=is_a_child):
            return
        has_spoken = key == USER or key in self.heard or bool(entry.speaks_as)
        if said.again:  # a parent's `It's Noah again` tells of trouble
            may_be_them = has_spoken or (opens and said.with_verb and not is_a_child)
        else:
            may_be_them = opens and said.with_verb
        if said.is_plain or (may_be_them and not answers):
            self._guess(key)

    def resume(self, key: str) -> None:
        """Go on with this speaker, who may have been forgotten."""
        self._turn_to(self._roster.final(key))

    def stand_in(self) -> None:
        """A speaker who has been forgotten goes on as somebody unknown."""
        if self.key != USER and self.key not in self._roster.known:
            self._stand_in = self._newcomer(None)
            self._turn_to(self._stand_in)

    def drop_unused_stand_in(self) -> None:
        """So that nobody is asked for the name of one who asked to be forgotten, and then said no more."""
        key, self._stand_in = self._stand_in, None
        entity = self._roster.entity(key or "")
        if not key or not entity or entity.name or self._store.facts.ledger.touching(key):
            return
        others = self._roster.in_order(self._roster.known)
        if not self._store.gaps.of(key) and not any(
            other.relation and other.relation.other == key for other in others
        ):
            self._roster.remove(key)

    def hear(self, turn: Turn, result: Result, said: TurnWords) -> None:
        """Go by the name that the answer gives `user`, unless that may well be the speaker's own."""
        name = None if turn.name else _name_of_user(result)
        if (
            name
            and not goes_by(self._store, self.key, name)
            and not said.corrects
            and not tied_names(turn.text)
        ):
            self._guess(self._introduced(name, result))
        self.heard.add(self.key)
        self._store.has_first_speaker |= self.key == USER

    def with_nickname_as_such(self, result: Result) -> Result:
        """`Hi, it's Dee` does not rename Dana, unless the answer withdraws her name."""
        first, name = self._roster.entity(USER), _name_of_user(result)
        if (
            self.key != USER
            or not first
            or not first.name
            or not is_first_speakers_nickname(self._store, name)
            or _withdraws_a_name(result)
        ):
            return result
        entities = (
            named(entity, None) if entity.name == name and _is_user(entity) else entity
            for entity in result.entities
        )
        statements = (said for said in result.statements if not _names_user(said.subject, said.predicate))
        return Result(tuple(entities), tuple(statements), result.followups)

    def from_first_speakers_side(self, entity: Entity) -> Entity:
        """When Dario speaks, `my sister` is `Dario's sister`; and `Marisol's sister` is `my sister`."""
        if not self.has_a_second or is_speaker(entity.mention):
            return entity
        mention, relation = entity.mention, entity.relation
        if self.key != USER:
            own = profile(replace(entity, attrs={}), self._store.ontology)
            is_bare = own.is_relative and not own.name and own.routes[0].anchor == UNSTATED
            if is_bare and words(mention)[0] not in lexicon.ARTICLES:
                mention = f"my {mention}"
            mention = with_possessor(mention, self._roster.label(self.key))
        if relation and is_speaker(relation.other):
            entity = entity.with_relation(relation._replace(other=self.key))
        name = self._first_name()
        possessive = rf"(?<![\w'] )\b(?:{re.escape(name)}|{re.escape(name.split()[0])})['’]s(?= \w)"
        return replace(entity, mention=re.sub(possessive, "my", mention))

    def as_shown(self, entity: Entity) -> Entity:
        """With no "I" or "my" that a second speaker could take for their own."""
        if not self.has_a_second:
            return entity
        if entity.handle == USER:
            return replace(entity, mention=self._first_name())
        return replace(entity, mention=with_possessor(entity.mention, self._first_name()))

    def means_the_first(self, handle: str, entity: Entity) -> bool:
        """Whether a second speaker's `my wife Marisol` is the first speaker."""
        if not self.has_a_second or not self._store.ontology.is_person(entity.type):
            return False
        person = self._roster.placed(profile(entity, self._store.ontology))
        names = compare_names(self._roster.profiles[USER], person)
        if self._handles.key_of(handle) == USER:
            return names != "different"
        if names != "unknown":
            return names == "same" and may_be_the_speaker(person)
        partners = [[step.family for step in route.steps] for route in person.routes if route.anchor == ME]
        return [lexicon.PARTNER, lexicon.PARTNER] in partners

    def _guess(self, key: str) -> None:
        if key != self.key:
            self.warnings.append(f"the speaker is now taken to be {self._label(key)!r}")
        self._turn_to(key)

    def _label(self, key: str) -> str:
        return self._first_name() if key == USER else self._roster.label(key)

    def _turn_to(self, key: str) -> None:
        self._handles.speaker = key
        if self.has_a_second:
            first = self._roster.entity(USER) or FIRST_SPEAKER
            self._roster.set_entity(first, self._conversation)
            if not self._roster.known[USER].handles:
                handle = words(first.name or "")[:1] or ("first_speaker",)
                self._handles.point(self._roster.spare(handle[0]), USER)

    def _first_name(self) -> str:
        return (self._roster.entity(USER) or FIRST_SPEAKER).name or _UNNAMED

    def _called(self, name: str) -> str:
        """Whose turn it is that has this name, which is theirs from now on."""
        key = speaker_called(self._store, name)
        if key and self._roster.speaking_as(name):
            return key
        if not key and self._first_name() == _UNNAMED:
            self.warnings.append(
                f"{name!r} is taken for a new speaker, and not for the first, who gave no name"
            )
        key = key or self._newcomer(name)
        entity = self._roster.entity(key) or FIRST_SPEAKER
        self._roster.set_entity(named(entity, entity.name or name), self._conversation)
        entry = self._roster.known[key]
        self._roster.put(replace(entry, speaks_as=(*entry.speaks_as, name)))
        return key

    def _introduced(self, name: str, result: Result) -> str:
        """Who says that this is their name, which is not the speaker's so far."""
        speaker = self._roster.known.get(self.key)
        if _withdraws_a_name(result) or not self._store.has_first_speaker:
            return self.key
        other = at_home(self._store, name)
        if speaker and speaker.entity.name:
            return other or (self.key if self.heard else self._newcomer(name))
        # An unnamed speaker may be their father's namesake. But one who opens with a name says who it is.
        return other if other and not self.heard else self.key

    def _newcomer(self, name: str | None) -> str:
        key = self._roster.spare("".join(words(name or "")[:1]) or "speaker")
        self._roster.set_entity(named(Entity(key, "Person", name or "a speaker"), name), self._conversation)
        self._handles.point(key, key)
        return key


def _name_of_user(result: Result) -> str | None:
    names = [
        said.value
        for said in result.statements
        if _names_user(said.subject, said.predicate) and not said.takes_back
    ]
    names += [entity.name for entity in result.entities if _is_user(entity)]
    return next(filter(None, (real_name(name, "I", person=True) for name in names)), None)


def _names_user(subject: str, predicate: str) -> bool:
    return predicate == "name" and is_speaker(subject)


def _is_user(entity: Entity) -> bool:
    return is_speaker(entity.handle) or is_speaker(entity.mention)


def _withdraws_a_name(result: Result) -> bool:
    return any(said.takes_back and said.predicate == "name" for said in result.statements)

"""Gold and an extraction, each made ready to be compared."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

from ftest.core.consolidation.claims import DATED, NAMING, Claim, claim, implied
from ftest.core.identity import lexicon
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import described, name_words, real_name
from ftest.core.identity.profile import Profile, profiles
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity, Priority, Statement
from ftest.core.records.fixture import ANYONE, Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, Memory
from ftest.core.records.ontology import Ontology
from ftest.core.values import Values

SPEAKER = Entity(USER, "Person", "the speaker", "resolved")

_HANDLE = re.compile(r"E\d+|[a-z]+_?\d+")


@dataclass
class Side:
    entities: dict[str, Entity]  # the speaker too
    profiles: dict[str, Profile]  # of the others; empty if the handles carry no identity
    claims: list[Claim]
    implied: list[Claim]
    gaps: dict[tuple[str, str], Priority]

    def described(self, handle: str) -> str:
        entity = self.entities.get(handle)
        if entity is None:
            return "anyone" if handle == ANYONE else handle
        return entity.mention if handle == USER else described(entity)

    def who(self, handle: str) -> str:
        """With the handle, where two would read alike."""
        text = self.described(handle)
        return f"{text} [{handle}]" if self._uses[text.casefold()] > 1 else text

    def content(self, one: Claim) -> str:
        if one.object is None:
            return one.values[0] if one.values else ""
        return f"{one.values[0]} ({self.who(one.object)})" if one.values else self.who(one.object)

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.described(handle).casefold() for handle in self.entities)


@dataclass
class GoldSide(Side):
    optional: set[int] = field(default_factory=set)
    unlike: dict[int | None, tuple[str, ...]] = field(default_factory=dict)  # by a statement's position
    forbidden: list[Claim] = field(default_factory=list)
    gap_positions: dict[tuple[str, str], int] = field(default_factory=dict)
    placeholders: dict[str, int] = field(default_factory=dict)  # with their positions
    free_handles: list[str] = field(default_factory=list)  # undeclared: each may stand for anyone

    def requires(self, one: Claim) -> bool:
        return one.position is not None and one.position not in self.optional


@dataclass
class ExtractedSide(Side):
    guesses: set[int] = field(default_factory=set)  # among several values of a `single` predicate
    invented: list[Entity] = field(default_factory=list)
    named_before: set[str] = field(default_factory=set)  # in an earlier conversation

    def left_unnamed(self, handle: str) -> bool:
        return not self.entities[handle].name or handle in self.named_before

    def handles(self, handle: str, topic: str, priority: Priority) -> bool:
        """Whether a gap is treated as gold's priority wants. A name known from before needs no asking."""
        if priority == "banked":
            return self.gaps.get((handle, topic)) != "immediate"
        return self.gaps.get((handle, topic)) == "immediate" or (
            topic == "name" and handle in self.named_before
        )


def called(entity: Entity) -> tuple[str, ...]:
    """Its name, or for want of one its mention, and its other wordings; with and without `the` or `my`."""
    described = entity.also if entity.name else (entity.mention, *entity.also)
    spellings = (spelling for text in described for spelling in (_undetermined(text), text))
    return tuple(dict.fromkeys((entity.name, *spellings) if entity.name else spellings))


def _undetermined(text: str) -> str:
    first, _, rest = text.partition(" ")
    return rest if rest and set(words(first)) <= lexicon.ARTICLES | lexicon.MINE | lexicon.THEIRS else text


def gold_side(gold: Gold, ontology: Ontology, values: Values) -> GoldSide:
    speakers = {entity.handle: USER for entity in gold.entities if is_speaker(entity.mention)}
    entities = {USER: SPEAKER}
    for entity in gold.entities:
        name = real_name(entity.name, entity.mention, person=ontology.is_person(entity.type), given=True)
        if entity.handle in speakers or entity.handle == USER:
            entities[USER] = replace(SPEAKER, name=name, attrs=entity.attrs)
        else:
            entities[entity.handle] = entity if name == entity.name else replace(entity, name=name)

    known = {*entities, *(statement.subject for statement in gold.statements)}

    def claims(statements: Sequence[GoldStatement]) -> list[Claim]:
        found = [claim(one, position, ontology, values, one.also) for position, one in enumerate(statements)]
        return [_pointed(_literal(_renamed(one, speakers), known), entities) for one in found]

    stated = claims(gold.statements)
    for one in stated:
        if one.name == "name" and one.values and one.subject in entities and not entities[one.subject].name:
            entities[one.subject] = replace(entities[one.subject], name=one.values[0])
    side = GoldSide(
        entities, _profiles(entities.values(), ontology), stated, [], {}, forbidden=claims(gold.forbidden)
    )
    _add_stated_names(side, lambda _: True)
    side.unlike = {position: statement.unlike for position, statement in enumerate(gold.statements)}
    side.optional = {position for position, statement in enumerate(gold.statements) if statement.optional}
    handles = {**entities, **speakers}
    side.implied = [
        _renamed(one, speakers) for entity in entities.values() for one in implied(entity, handles, ontology)
    ]
    for position, followup in enumerate(gold.followups):
        handle, topic = split_gap(followup.gap)
        gap = (speakers.get(handle, handle), topic)
        if side.gaps.get(gap) != "immediate":
            side.gaps[gap], side.gap_positions[gap] = followup.priority, position
    for position, entity in enumerate(gold.entities):
        own = side.profiles.get(entity.handle)
        unnamed = (
            own and not entities[entity.handle].name and not (own.name and entity.resolution == "resolved")
        )
        if unnamed and ontology.is_person(entity.type):
            side.placeholders[entity.handle] = position
    used = [end for one in (*stated, *side.forbidden) for end in (one.subject, one.object)]
    used += [handle for handle, _ in side.gaps]
    side.free_handles = [h for h in dict.fromkeys(used) if h and h not in entities and h != ANYONE]
    return side


def extracted_side(
    memory: Memory, transcript: Transcript, earlier: Transcript, ontology: Ontology, values: Values
) -> ExtractedSide:
    entities = {USER: SPEAKER} | {entity.handle: entity for entity in memory.entities}
    side = ExtractedSide(entities, {}, [], [], {})
    identities = []
    for entity in memory.entities:
        person = ontology.is_person(entity.type)
        if entity.name and transcript.invents(entity.name, person=person):
            if earlier.invents(entity.name, person=person):
                side.invented.append(entity)
            else:
                side.named_before.add(entity.handle)
            identities.append(_without_unsaid(entity, transcript, person))
        else:
            identities.append(entity)
        side.implied += implied(entity, entities, ontology)
    if USER in entities and entities[USER] is not SPEAKER:
        entities[USER] = replace(SPEAKER, name=entities[USER].name)
    side.profiles = _profiles(identities, ontology)
    current = (
        (position, _dated(fact, ontology)) for position, fact in enumerate(memory.facts) if fact.current
    )
    side.claims = [_pointed(claim(one, position, ontology, values), entities) for position, one in current]
    _add_stated_names(side, lambda name: not transcript.invents(name, person=True))
    for one in side.claims:
        entity = entities[one.subject]
        person = ontology.is_person(entity.type) or one.subject == USER
        name = one.name in NAMING and one.values and real_name(one.values[0], entity.mention, person=person)
        if (
            name
            and words(name) != words(entity.name or "")
            and all(talk.invents(name, person=person) for talk in (transcript, earlier))
        ):
            side.invented.append(replace(entity, name=name))
    side.guesses = guesses([one for one in side.claims if one.predicate.single], values)
    side.gaps = {
        split_gap(question.followup.gap): question.followup.priority for question in memory.questions
    }
    return side


def recognise_speaker(extracted: ExtractedSide, gold: GoldSide, values: Values) -> None:
    """After `I'm Folasade`, an entity that is just Folasade is the speaker."""
    name = name_words(gold.entities[USER].name or "")
    if not name or any(set(name) & set(other.name) for other in gold.profiles.values()):
        return
    speakers = {
        handle: USER
        for handle, own in extracted.profiles.items()
        if own.person
        and own.name
        and set(own.name) <= set(name)
        and not any(r.steps[-1].is_kin for r in own.routes)
    }
    for handle in speakers:
        del extracted.profiles[handle]
    extracted.claims = [_renamed(one, speakers) for one in extracted.claims]
    extracted.implied = [_renamed(one, speakers) for one in extracted.implied]
    extracted.guesses = guesses([one for one in extracted.claims if one.predicate.single], values)
    extracted.gaps = {
        (speakers.get(handle, handle), topic): how for (handle, topic), how in extracted.gaps.items()
    }


def guesses(claims: Iterable[Claim], values: Values) -> set[int]:
    """The positions of those that share a subject and predicate with a different value."""
    candidates = defaultdict(list)
    for one in claims:
        if not one.past:
            candidates[one.subject, one.name].append(one)
    return {
        one.position
        for group in candidates.values()
        if len(group) > 1
        and not all(_alike(group[0], other, values) and _alike(group[-1], other, values) for other in group)
        for one in group
        if one.position is not None
    }


def _alike(a: Claim, b: Claim, values: Values) -> bool:
    if not a.values or not b.values:
        return (a.values, a.object) == (b.values, b.object)
    first, second = a.values[0], b.values[0]
    same = values.satisfies(a.predicate, first, second) or values.satisfies(a.predicate, second, first)
    return same and (a.object == b.object or None in (a.object, b.object))


def _profiles(entities: Iterable[Entity], ontology: Ontology) -> dict[str, Profile]:
    return profiles((entity for entity in entities if entity.handle != USER), ontology)


def _add_stated_names(side: Side, is_said: Callable[[str], bool]) -> None:
    """A `name` or `nickname` statement tells who somebody is."""
    for one in side.claims:
        if one.name in NAMING and (own := side.profiles.get(one.subject)) and own.person:
            names = (
                text for text in one.values if real_name(text, own.mention, person=True) and is_said(text)
            )
            side.profiles[one.subject] = reduce(Profile.also_called, map(name_words, names), own)


def _dated(fact: Fact, ontology: Ontology) -> Statement:
    """As it was written, but with the days that its own turn showed to be meant."""
    written, read = fact.statement, fact.canonical
    if written == read:
        return written
    value = read.value if ontology.predicate_of(written).value in DATED else written.value
    return replace(written, value=value, valid_from=read.valid_from, valid_until=read.valid_until)


def _renamed(one: Claim, speakers: dict[str, str]) -> Claim:
    if not speakers:
        return one
    return one._replace(
        subject=speakers.get(one.subject, one.subject), object=speakers.get(one.object or "", one.object)
    )


def _literal(one: Claim, handles: set[str]) -> Claim:
    """Gold without entities may have `"object": "Acme"`. As a handle, that would match any employer."""
    if one.object is None or one.object in handles or _HANDLE.fullmatch(one.object):
        return one
    return one._replace(values=one.values or (one.object,), object=None)


def _pointed(one: Claim, entities: dict[str, Entity]) -> Claim:
    """`spouse_of` with the value `Ivo` is about the entity of that name, if there is just one."""
    if one.predicate.value != "entity" or one.object or len(one.values) != 1:
        return one
    spoken = words(one.values[0])
    named = [handle for handle, entity in entities.items() if entity.name and words(entity.name) == spoken]
    return one._replace(values=(), object=named[0]) if len(named) == 1 else one


def _without_unsaid(entity: Entity, transcript: Transcript, person: bool) -> Entity:
    """An invented name tells nothing of who is meant; of a half-invented one, the said half does."""
    name = words(entity.name or "")
    unsaid = {word for word in name if not transcript.has(word)}
    kept = " ".join(word for word in name if word not in unsaid) if person else ""
    mention, *also = (
        " ".join(part for part in text.split() if not unsaid & set(words(part)))
        for text in (entity.mention, *entity.also)
    )
    return replace(entity, name=real_name(kept, mention, person=person), mention=mention, also=tuple(also))

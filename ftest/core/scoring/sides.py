"""Gold and a memory, each put in the form in which they are compared."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ftest.core.consolidation.answers import Gap
from ftest.core.consolidation.claims import DATED, NAMING, Claim, claim, implied
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import described, name_words, real_name
from ftest.core.identity.profile import Profile, profiles
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity, Priority, Statement
from ftest.core.records.fixture import ANYONE, Fixture, Gold, GoldStatement, SoFar
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, Memory, Place
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.candidates import Candidates
from ftest.core.scoring.viewpoint import seen_by
from ftest.core.values import RULE, Period, Values

_SPEAKER = Entity(USER, "Person", "the speaker", "resolved")
_HANDLE = re.compile(r"E\d+|[a-z]+_?\d+")


@dataclass(frozen=True)
class Side:
    """What both sides have. In its claims and gaps the speaker is `user`, whatever handle they were given."""

    entities: Mapping[str, Entity]  # the speaker too
    profiles: Mapping[str, Profile]  # of the others; empty if the handles carry no identity
    claims: list[Claim]
    implied: list[Claim]  # by an entity's `name` or `attrs.rel`
    gaps: Mapping[Gap, Priority]

    def described(self, handle: str) -> str:
        if handle not in self.entities:
            return "anyone" if handle == ANYONE else handle
        return _SPEAKER.mention if handle == USER else described(self.entities[handle])

    def who(self, handle: str) -> str:
        """For a report: the description, with the handle where two would read alike."""
        text = self.described(handle)
        return f"{text} [{handle}]" if self._descriptions[text.casefold()] > 1 else text

    def content(self, stated: Claim) -> str:
        """For a report: a claim's value, its object, or both."""
        if stated.object is None:
            return stated.values[0] if stated.values else ""
        other = self.who(stated.object)
        return f"{stated.values[0]} ({other})" if stated.values else other

    @cached_property
    def _descriptions(self) -> Counter[str]:
        return Counter(self.described(handle).casefold() for handle in self.entities)


@dataclass(frozen=True)
class GoldSide(Side):
    written: Gold  # every position is in one of its lists
    forbidden: list[Claim]
    gap_positions: Mapping[Gap, int]
    placeholders: Mapping[str, int]  # the handles of unnamed people, with their positions

    def requires(self, wanted: Claim) -> bool:
        """Whether it is a miss to lack this claim: not if it is optional, or only implied."""
        return wanted.position is not None and self.written.requires(self.written.statements[wanted.position])


@dataclass(frozen=True)
class ExtractedSide(Side):
    memory: Memory  # a claim's position is in its facts
    candidates: Candidates  # the claims and the implied ones, indexed
    guesses: set[int]  # the positions of claims among several values of a `single` predicate
    invented: list[Entity]  # each with a name that nobody said
    named_before: set[str]  # the handles whose name was said only in an earlier conversation
    open_before: set[Gap]  # left open by an earlier conversation, and shown to the model so
    nobodies: set[str]  # the undeclared handles that say nothing of who is meant

    def is_of_nobody(self, given: Claim) -> bool:
        return given.subject in self.nobodies or given.object in self.nobodies

    def left_unnamed(self, handle: str) -> bool:
        return not self.entities[handle].name or handle in self.named_before

    def treats_as(self, priority: Priority, handle: str, topic: str) -> bool:
        """Whether a gap is treated as that priority wants. What is known or open already needs no asking."""
        is_immediate = self.gaps.get((handle, topic)) == "immediate"
        if priority == "banked":
            return not is_immediate
        return is_immediate or self.needs_no_asking(handle, topic)

    def needs_no_asking(self, handle: str, topic: str) -> bool:
        return (handle, topic) in self.open_before or (topic == "name" and handle in self.named_before)


class Sides(NamedTuple):
    """The two sides, and all that is needed to compare them."""

    gold: GoldSide
    extracted: ExtractedSide
    transcript: Transcript
    user_texts: list[str]  # of the fixture itself
    turn_texts: Mapping[Place, str]  # of every user turn that the memory comes from
    values: Values
    ontology: Ontology
    speaker: str  # the memory's handle for gold's `user`; see `viewpoint`
    is_whole: bool  # the memory is a household's, so most of its people have no part in this conversation


def read_sides(
    gold: Gold,
    memory: Memory,
    fixture: Fixture,
    ontology: Ontology,
    so_far: SoFar | None = None,
    *,
    speaker: str = USER,
    earlier_talk: Transcript | None = None,
    exact: bool = False,
) -> Sides:
    """Gold and a memory, read in the light of a fixture's turns, and as of its day.

    With `so_far`, the memory comes from all of those conversations. Gold is from the side of `speaker`.
    A name that is in `earlier_talk` is not invented. `exact` compares text as written, with no synonyms.
    """
    conversations = so_far.conversations if so_far else {memory.name: fixture}
    turns = [turn for conversation in conversations.values() for turn in conversation.turns]
    turn_texts = {}
    for name, conversation in conversations.items():
        turn_texts.update({(name, turn): text for turn, text in enumerate(conversation.user_texts, start=1)})
    values = Values(ontology.region, fixture.today, exact, talk="\n".join(turn.text for turn in turns))
    gold_side = _gold_side(gold, ontology, values.told_in("\n".join(fixture.user_texts)))

    # Gold's names count as said, since it may mend one that speech-to-text misspelt.
    named = list(gold_side.entities.values())
    if fixture.remembered and not fixture.gold:
        named += fixture.remembered.entities
    transcript = Transcript.of(turns, (entity.name for entity in named))
    if speaker != USER:
        memory = seen_by(speaker, memory, Transcript.of(fixture.turns))
    extracted = _extracted_side(memory, gold_side, transcript, earlier_talk or Transcript(), ontology, values)
    user_texts, is_whole = fixture.user_texts, len(conversations) > 1
    return Sides(
        gold_side, extracted, transcript, user_texts, turn_texts, values, ontology, speaker, is_whole
    )


def _gold_side(gold: Gold, ontology: Ontology, values: Values) -> GoldSide:
    speakers = {entity.handle: USER for entity in gold.entities if is_speaker(entity.mention)}
    declared = _gold_entities(gold, speakers, ontology)
    handles = {*declared, *(statement.subject for statement in gold.statements)}

    def read(statements: Sequence[GoldStatement], entities: Mapping[str, Entity]) -> Iterator[Claim]:
        for position, statement in enumerate(statements):
            stated = _renamed(claim(statement, position, ontology, values, statement.also), speakers)
            yield _with_value_as_object(_with_object_as_value(stated, handles), entities)

    claims = list(read(gold.statements, declared))
    entities = _named_by(claims, declared)
    identities = _profiles(entities.values(), claims, ontology)
    gap_positions = _gap_positions(gold, speakers)
    return GoldSide(
        entities,
        identities,
        claims,
        _implied(entities.values(), entities, speakers, ontology),
        gaps={gap: gold.followups[position].priority for gap, position in gap_positions.items()},
        written=gold,
        forbidden=list(read(gold.forbidden, entities)),
        gap_positions=gap_positions,
        placeholders=_placeholders(gold, entities, identities),
    )


def _gold_entities(gold: Gold, speakers: Mapping[str, str], ontology: Ontology) -> dict[str, Entity]:
    entities = {USER: _SPEAKER}
    for entity in gold.entities:
        name = real_name(entity.name, entity.mention, person=ontology.is_person(entity.type), given=True)
        if entity.handle in speakers or entity.handle == USER:
            entities[USER] = replace(_SPEAKER, name=name, attrs=entity.attrs)
        else:
            entities[entity.handle] = entity if name == entity.name else replace(entity, name=name)
    return entities


def _named_by(claims: Iterable[Claim], entities: Mapping[str, Entity]) -> dict[str, Entity]:
    """The entities, with a `name` statement's value for each that has no name."""
    named = dict(entities)
    for stated in claims:
        entity = named.get(stated.subject)
        if stated.name == "name" and stated.values and entity and not entity.name:
            named[stated.subject] = replace(entity, name=stated.values[0])
    return named


def _gap_positions(gold: Gold, speakers: Mapping[str, str]) -> dict[Gap, int]:
    """Of a gap that is listed twice, the immediate one counts."""
    positions: dict[Gap, int] = {}
    for position, followup in enumerate(gold.followups):
        gap = _gap(followup.gap, speakers)
        if gap not in positions or gold.followups[positions[gap]].priority != "immediate":
            positions[gap] = position
    return positions


def _placeholders(gold: Gold, entities: Mapping[str, Entity], known: Mapping[str, Profile]) -> dict[str, int]:
    positions = {}
    for position, entity in enumerate(gold.entities):
        profile = known.get(entity.handle)
        if profile and profile.person and not entity.optional and not entities[entity.handle].name:
            is_named_by_mention = profile.name and entity.resolution == "resolved"
            if not is_named_by_mention:
                positions[entity.handle] = position
    return positions


def _extracted_side(
    memory: Memory, gold: GoldSide, talk: Transcript, earlier: Transcript, ontology: Ontology, values: Values
) -> ExtractedSide:
    entities = {USER: _SPEAKER}
    as_said, invented, named_before = [], [], set()
    for entity in memory.entities:
        entities[entity.handle] = replace(_SPEAKER, name=entity.name) if entity.handle == USER else entity
        person = ontology.is_person(entity.type)
        with_former = replace(entity, also=entity.also + entity.formerly) if entity.formerly else entity
        if not entity.name or not talk.invents(entity.name, person=person):
            as_said.append(with_former)
            continue
        as_said.append(_without_unsaid(with_former, talk, person))
        if earlier.invents(entity.name, person=person):
            invented.append(entity)
        else:
            named_before.add(entity.handle)

    claims = []
    for position, fact in enumerate(memory.facts):
        if fact.current:
            claims.append(_with_value_as_object(_as_claim(fact, position, ontology, values), entities))
    invented += _invented_by(claims, entities, (talk, earlier), ontology)

    identities = _profiles(as_said, claims, ontology, talk)
    speakers = _speakers_by_name(identities, gold)
    claims = [_renamed(stated, speakers) for stated in claims]
    implied_claims = _implied(memory.entities, entities, speakers, ontology)
    return ExtractedSide(
        entities,
        {handle: profile for handle, profile in identities.items() if handle not in speakers},
        claims,
        implied_claims,
        gaps={_gap(asked.followup.gap, speakers): asked.followup.priority for asked in memory.questions},
        memory=memory,
        candidates=Candidates(claims + implied_claims, entities, values),
        guesses=guesses_among([stated for stated in claims if stated.predicate.single], values),
        invented=invented,
        named_before=named_before,
        open_before={_gap(followup.gap, speakers) for followup in memory.open_before},
        nobodies={
            handle
            for handle, profile in identities.items()
            if entities[handle].undeclared and profile.anonymous
        },
    )


def _without_unsaid(entity: Entity, talk: Transcript, person: bool) -> Entity:
    """An invented name tells nothing of who is meant; of a person's half-invented one, the said half does."""
    name = words(entity.name or "")
    unsaid = {word for word in name if not talk.has_name(word)}

    def said(text: str) -> str:
        return " ".join(part for part in text.split() if unsaid.isdisjoint(words(part)))

    kept = " ".join(word for word in name if word not in unsaid) if person else ""
    mention, also = said(entity.mention), tuple(map(said, entity.also))
    return replace(entity, name=real_name(kept, mention, person=person), mention=mention, also=also)


def _as_claim(fact: Fact, position: int, ontology: Ontology, values: Values) -> Claim:
    """A vague end, such as `this month`, also stands for its day, and is over once that has gone by."""
    stated = claim(_dated(fact, ontology, values), position, ontology, values)
    days = {"valid_from": fact.first_day, "valid_until": fact.last_day}
    also = tuple((key, day) for key, day in days.items() if day and day != getattr(stated, key))
    if not also:
        return stated
    return stated._replace(also=also, past=stated.past or Period(last=fact.last_day).is_over(values.today))


def _dated(fact: Fact, ontology: Ontology, values: Values) -> Statement:
    """As it was written, but with the days that its own turn, on its own day, showed to be meant."""
    written, read = fact.statement, fact.canonical
    if written == read:
        return written
    predicate = ontology.predicate_of(written)
    dated = replace(written, valid_from=read.valid_from, valid_until=read.valid_until)
    if predicate.value in DATED:
        dated = replace(dated, value=read.value)
    if fact.said_on != values.today:
        # The written form may say more, such as a birthday's year. It stays unless today would misread it.
        if written.value and values.canonical(predicate, written.value) != read.value:
            dated = replace(dated, value=read.value)
        if written.recurrence and values.canonical(RULE, written.recurrence) != read.recurrence:
            dated = replace(dated, recurrence=read.recurrence)
    return dated


def _invented_by(
    claims: Iterable[Claim], entities: Mapping[str, Entity], talks: Sequence[Transcript], ontology: Ontology
) -> Iterator[Entity]:
    """Each entity to which a statement gives a further name that nobody said, under that name."""
    for stated in claims:
        if stated.name not in NAMING or not stated.values:
            continue
        entity = entities[stated.subject]
        person = ontology.is_person(entity.type) or stated.subject == USER
        name = real_name(stated.values[0], entity.mention, person=person)
        if not name or words(name) == words(entity.name or ""):
            continue
        if all(talk.invents(name, person=person) for talk in talks):
            yield replace(entity, name=name)


def _speakers_by_name(identities: Mapping[str, Profile], gold: GoldSide) -> dict[str, str]:
    """After `I'm Folasade`, an entity that is just Folasade is the speaker, unless gold has another."""
    name = set(name_words(gold.entities[USER].name or ""))
    if not name or any(name.intersection(other.name) for other in gold.profiles.values()):
        return {}
    speakers = {}
    for handle, profile in identities.items():
        if profile.person and profile.name and name.issuperset(profile.name) and not profile.is_relative:
            speakers[handle] = USER
    return speakers


def guesses_among(claims: Iterable[Claim], values: Values) -> set[int]:
    """The positions of the claims that still hold, and share a subject and predicate with another value."""
    groups = defaultdict(list)
    for stated in claims:
        if not stated.past:
            groups[stated.subject, stated.name].append(stated)
    positions: set[int] = set()
    for group in groups.values():
        first, last = group[0], group[-1]
        if first is last or all(
            _alike(first, rival, values) and _alike(last, rival, values) for rival in group
        ):
            continue
        positions.update(stated.position for stated in group if stated.position is not None)
    return positions


def _alike(a: Claim, b: Claim, values: Values) -> bool:
    if not a.values or not b.values:
        return (a.values, a.object) == (b.values, b.object)
    first, second = a.values[0], b.values[0]
    same = values.satisfies(a.predicate, first, second) or values.satisfies(a.predicate, second, first)
    return same and (a.object == b.object or None in (a.object, b.object))


def _profiles(
    entities: Iterable[Entity], claims: Iterable[Claim], ontology: Ontology, talk: Transcript | None = None
) -> dict[str, Profile]:
    """Of all but the speaker, with the names that statements give them. With `talk`, only those it has."""
    found = profiles((entity for entity in entities if entity.handle != USER), ontology)
    for stated in claims:
        if stated.name not in NAMING or stated.subject not in found or not found[stated.subject].person:
            continue
        for text in stated.values:
            profile = found[stated.subject]
            if real_name(text, profile.mention, person=True) and not (
                talk and talk.invents(text, person=True)
            ):
                found[stated.subject] = profile.also_called(name_words(text))
    return found


def _implied(
    sources: Iterable[Entity], entities: Mapping[str, Entity], speakers: Mapping[str, str], ontology: Ontology
) -> list[Claim]:
    handles = {*entities, *speakers}
    return [_renamed(stated, speakers) for entity in sources for stated in implied(entity, handles, ontology)]


def _gap(text: str, speakers: Mapping[str, str]) -> Gap:
    handle, topic = split_gap(text)
    return speakers.get(handle, handle), topic


def _renamed(stated: Claim, speakers: Mapping[str, str]) -> Claim:
    if not speakers:
        return stated
    subject = speakers.get(stated.subject, stated.subject)
    return stated._replace(subject=subject, object=speakers.get(stated.object or "", stated.object))


def _with_object_as_value(stated: Claim, handles: set[str]) -> Claim:
    """Gold without entities may have `"object": "Acme"`. As a handle, that would match any employer."""
    if stated.object is None or stated.object in handles or _HANDLE.fullmatch(stated.object):
        return stated
    return stated._replace(values=stated.values or (stated.object,), object=None)


def _with_value_as_object(stated: Claim, entities: Mapping[str, Entity]) -> Claim:
    """`spouse_of` with the value `Ivo` is about the entity of that name, if there is just one."""
    if stated.predicate.value != "entity" or stated.object or len(stated.values) != 1:
        return stated
    name = words(stated.values[0])
    named = [handle for handle, entity in entities.items() if entity.name and words(entity.name) == name]
    return stated._replace(values=(), object=named[0]) if len(named) == 1 else stated

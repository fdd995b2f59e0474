"""A memory as a second speaker would put it, since a conversation's gold is written from its speaker's side.

A memory is kept from the first speaker's: Dario is `my husband`, and his sister is `Dario's sister`. From his
side he is `user`, she is `my sister`, and the first speaker's sister is `my spouse's sister`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ftest.core.identity import lexicon
from ftest.core.identity.mention import is_speaker, read_mention
from ftest.core.identity.profile import profile
from ftest.core.identity.routes import ME
from ftest.core.identity.ties import read_tie
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.verdict import compare_entities
from ftest.core.records.facts import USER, Entity, rehandled
from ftest.core.records.fixture import Gold
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology

_MY = re.compile(r"^my (?=\w)", re.IGNORECASE)
_IN_LAW = re.compile(r"[- ]in[- ]law\b", re.IGNORECASE)


def speaker_of(gold: Gold, memory: Memory, ontology: Ontology) -> str:
    """The memory's handle for gold's `user`: whoever spoke, unless gold declares them as somebody else."""
    speaker = next((entity for entity in memory.entities if entity.handle == memory.speaker), None)
    return USER if speaker is None or declares(gold, speaker, ontology) else speaker.handle


def declares(gold: Gold, speaker: Entity, ontology: Ontology) -> bool:
    """Whether gold has this speaker, by name, as somebody other than its own."""
    others = (entity for entity in gold.entities if entity.handle != USER and not is_speaker(entity.mention))
    return any(
        compare_entities(profile(other, ontology), profile(speaker, ontology)).by_name for other in others
    )


def swapped(handle: str, speaker: str) -> str:
    """The speaker and the first speaker change handles. So this is its own reverse."""
    if handle == speaker:
        return USER
    return speaker if handle == USER else handle


def seen_by(speaker: str, memory: Memory, talk: Transcript) -> Memory:
    """With that entity as `user`. Facts keep their positions. `talk` is what gold was written from."""
    entities = {entity.handle: entity for entity in memory.entities}
    if speaker == USER or speaker not in entities:
        return memory
    entities.setdefault(USER, Entity(USER, entities[speaker].type, ""))
    wording, swap = _Wording(entities, speaker, talk), {speaker: USER, USER: speaker}
    return replace(
        memory,
        entities=tuple(map(wording.of, entities.values())),
        facts=tuple(fact.moved(swap) for fact in memory.facts),
        questions=tuple(replace(gap, followup=rehandled(gap.followup, swap)) for gap in memory.questions),
        open_before=tuple(rehandled(followup, swap) for followup in memory.open_before),
        declared={swapped(handle, speaker): turn for handle, turn in memory.declared.items()},
    )


class _Wording:
    """How the speaker would describe each entity."""

    def __init__(self, entities: Mapping[str, Entity], speaker: str, talk: Transcript) -> None:
        self._speaker, self._talk = speaker, talk
        own = entities[speaker]
        called = filter(None, (own.name, *(own.name or "").split()[:1], own.mention, *own.also))
        self._speakers = re.compile(rf"^(?:{'|'.join(map(re.escape, called))})['’]s (?=\w)", re.IGNORECASE)
        self._tie = _tie_to_the_first(own)
        self._first = f"my {self._tie}" if self._tie else entities[USER].name or "somebody"

    def of(self, entity: Entity) -> Entity:
        if relation := entity.relation:
            other = USER if is_speaker(relation.other) else relation.other
            entity = entity.with_relation(relation._replace(other=swapped(other, self._speaker)))
        if entity.handle == USER:
            return replace(entity, handle=self._speaker, mention=self._first, also=())
        if entity.handle == self._speaker:
            return replace(entity, handle=USER, mention="I", also=(), formerly=())
        mention, *also = dict.fromkeys(self._descriptions(entity)) or [entity.label]
        return replace(entity, mention=mention, also=tuple(also), formerly=())

    def _descriptions(self, entity: Entity) -> Iterator[str]:
        """The speaker's own first. Somebody whom the talk names needs none of the first speaker's."""
        texts = (entity.mention, *entity.also, *entity.formerly)
        firsts = [text for text in texts if _MY.match(text) and not self._speakers.match(text)]
        yield from (self._speakers.sub("my ", text) for text in texts if text not in firsts)
        if entity.name and not self._talk.invents(entity.name, person=True):
            return
        for text in firsts:
            yield from self._as_a_partners(text)
            yield _MY.sub(lambda _: f"{self._first}'s ", text)

    def _as_a_partners(self, text: str) -> Iterator[str]:
        """Partners share their children, and one's mother-in-law is the other's mother."""
        if not any(steps[0].family == lexicon.PARTNER for steps in read_tie(self._tie)):
            return
        if _IN_LAW.search(text):
            yield _IN_LAW.sub("", text)
        elif any(
            route.steps and route.steps[0].family == lexicon.CHILD for route in read_mention(text).routes
        ):
            yield text


def _tie_to_the_first(speaker: Entity) -> str:
    """What the first speaker is to this one: a `parent`, to `my son`. Empty if that is not known."""
    told = [route.steps for route in read_mention(speaker.mention).routes if route.anchor == ME]
    words = [steps[0].kind.rpartition("/")[2] for steps in told if len(steps) == 1]
    if speaker.relation and is_speaker(speaker.relation.other):
        words.append(speaker.relation.word)
    for word in words:
        for steps in read_tie(word, backwards=True):
            if len(steps) == 1:
                return steps[0].kind.rpartition("/")[2]
    return ""

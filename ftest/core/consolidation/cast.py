"""The entities of one conversation: whom each of the model's handles means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice

from ftest.core.consolidation.declarations import described_too, merged, named
from ftest.core.consolidation.joins import continues, may_be_namesakes, told_apart
from ftest.core.consolidation.roster import Roster
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import described, forms_of_one_name, real_name, same_name
from ftest.core.identity.profile import Profile, profile
from ftest.core.identity.routes import FITS
from ftest.core.identity.transcript import gives_as_name, tied_names
from ftest.core.identity.verdict import compare_entities, compare_names
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity, Result
from ftest.core.records.ontology import Ontology

_NUMBERED = re.compile(r"([a-z]+)[_-]?\d+[a-z]?")
_REMEMBERED = 20  # of the entities that one handle meant before: a small model may call everybody e1


class Cast:
    def __init__(self, roster: Roster, ontology: Ontology, *, sees_earlier: bool, has_earlier: bool) -> None:
        """`sees_earlier`: the model was shown the entities of earlier conversations, with their handles."""
        self.roster, self._ontology = roster, ontology
        self.present: set[str] = set()  # the keys that this conversation has used
        self._sees_earlier, self._has_earlier = sees_earlier, has_earlier
        self._keys: dict[str, str] = {}  # by handle
        self._displaced: defaultdict[str, list[str]] = defaultdict(list)  # what a reused handle meant before
        self._prefixes = {"e", "entity"}  # of numbered handles
        self._tied: dict[str, str] = {}  # each word that the user gives as another name, with that name
        for key, entry in roster.known.items() if sees_earlier else ():
            for handle in entry.handles:
                self._note(handle, key)
        self.begin_turn("", Result())

    def begin_turn(self, text: str, result: Result) -> None:
        self.joins: list[tuple[str, str]] = []  # of this turn: the key that went, and the one that stayed
        self.warnings: list[str] = []
        self._text, self._result = text, result
        self._declared: set[str] = set()
        for first, second in tied_names(text):
            self._tied |= {first: second, second: first}

    def handles(self) -> dict[str, str]:
        """By key, the handle by which the model should call each entity."""
        handles = {USER: USER}
        for handle, key in self._keys.items():
            final = self.roster.final(key)
            if final not in handles or (final != USER and handle in self.roster.known[final].handles[:1]):
                handles[final] = handle
        return handles

    def known(self) -> tuple[Entity, ...]:
        """Each entity under that handle."""
        handles = self.handles()
        return tuple(
            entity
            if handles[entity.handle] == entity.handle
            else replace(entity, handle=handles[entity.handle])
            for entity in self.roster.in_order(handles)
        )

    def find(self, reference: str) -> str | None:
        """The entity that a subject or object means: by handle, as the speaker, or by name."""
        if key := self._key_of(reference):
            return key
        if is_speaker(reference):
            return USER
        bearers = self.roster.named(reference)
        return bearers[0] if len(bearers) == 1 else None

    def looks_like_handle(self, text: str) -> bool:
        """Numbered as handles are here: `e7`, but not `B12`."""
        shape = _NUMBERED.fullmatch(text.strip().casefold())
        return shape is not None and shape[1] in self._prefixes

    def declare(self, entity: Entity) -> str:
        """Take in a declaration, and give the key of the entity that it is of."""
        handle = entity.handle.strip().casefold()
        entity = named(entity, self._real_name(entity.name, entity))
        if handle == USER or is_speaker(entity.mention):
            key, before = self._declare_speaker(entity), self.roster.entity(USER)
        else:
            key = self._same_handle(handle, entity) or self._met_before(entity) or self.roster.spare(handle)
            before = self.roster.entity(key)
            self._store(key, entity)
        if handle != USER:
            self._point(handle, key)
        self.present.add(key)
        if before is None or key == USER or before.name != self.roster.known[key].entity.name:
            key = self._join(key, is_new=before is None)
        self._declared.add(key)
        return key

    def give_name(self, key: str, name: str, *, is_main: bool) -> None:
        """The first becomes its name, as does a fuller one, or the speaker's latest. Others are kept too."""
        entity = self.roster.entity(key) or Entity(USER, "Person", "I", "resolved")
        if not (real := self._real_name(name, entity)) or (key == USER and not is_main):
            return
        old, new = words(entity.name or ""), words(real)
        if old and forms_of_one_name(old, new) and len(new) <= len(old):
            return
        if is_main and (key == USER or not old or forms_of_one_name(old, new)):
            self.roster.set_entity(named(entity, real))
            self._join(key, is_new=False)
        else:
            self.roster.set_entity(described_too(entity, real))

    def withdraw_name(self, key: str, name: str | None, *, is_main: bool) -> None:
        if entity := self.roster.entity(key):
            spoken = words(name or (is_main and entity.name) or "")
            # A description that holds the name would go on vouching for it.
            also = tuple(text for text in entity.also if not spoken or not set(spoken) <= set(words(text)))
            kept = None if is_main and spoken == words(entity.name or "") else entity.name
            self.roster.set_entity(replace(named(entity, kept), also=also))

    def _key_of(self, handle: str) -> str | None:
        key = self._keys.get(handle) or self._keys.get(handle.strip().casefold())
        return key and self.roster.final(key)

    def _note(self, handle: str, key: str) -> None:
        self._keys[handle] = key
        if shape := _NUMBERED.fullmatch(handle):
            self._prefixes.add(shape[1])

    def _point(self, handle: str, key: str) -> None:
        """From now on the handle means this entity. One that is left with no handle gets a spare one."""
        old = self._key_of(handle)
        if old == key:
            return
        self._keys.pop(handle, None)
        self._note(handle, key)
        self.roster.give_handle(handle, key)
        if old and old != USER:
            self._displaced[handle].append(old)
            if old not in map(self.roster.final, self._keys.values()):
                self._point(self.roster.spare(handle), old)

    def _profile(self, entity: Entity) -> Profile:
        return profile(entity, self._ontology)

    def _real_name(self, name: str | None, entity: Entity) -> str | None:
        person = self._ontology.is_person(entity.type) or entity.handle == USER
        real = real_name(name, entity.mention, person=person)
        if name and not real and gives_as_name(self._text, name):
            return real_name(name, entity.mention, person=person, given=True)
        return real

    def _declare_speaker(self, entity: Entity) -> str:
        if not is_speaker(entity.mention) and self._profile(entity).familiar:
            self.warnings.append(
                f"`user` is the speaker, not {entity.mention!r}; that declaration was ignored"
            )
        elif entity.name or entity.attrs:
            self._store(USER, replace(entity, mention="I", resolution="resolved"))
        return USER

    def _same_handle(self, handle: str, entity: Entity) -> str | None:
        now = self._key_of(handle)
        if now is None:
            return None
        meant = [now, *map(self.roster.final, self._displaced[handle][-_REMEMBERED:])]
        key = next((key for key in meant if key != USER and self._continues(key, entity)), None)
        if key is None:
            before = "the speaker" if now == USER else repr(self.roster.label(now))
            self.warnings.append(
                f"{handle} was {before} and is now {entity.label!r}: taken as another entity"
            )
        elif (old := self.roster.known[key].entity).type.casefold() != entity.type.casefold():
            self.warnings.append(
                f"{old.label!r} was {old.type} and is now {entity.type}: taken as one entity"
            )
        elif old.name and compare_names(self.roster.profiles[key], self._profile(entity)) == "different":
            self.warnings.append(
                f"{handle} was {old.name!r} and is now {entity.name!r}: taken as a correction"
            )
        return key

    def _continues(self, key: str, new: Entity) -> bool:
        old = self.roster.known[key].entity
        if (old.type, old.mention, old.attrs) == (new.type, new.mention, new.attrs):
            return True
        return continues(
            new, self._placed(key), self._with_tied_names(self.roster.placed(self._profile(new)))
        )

    def _placed(self, key: str) -> Profile:
        return self.roster.placed(self.roster.profiles[key])

    def _with_tied_names(self, own: Profile) -> Profile:
        tied = (self._tied[word] for word in own.name if own.person and word in self._tied)
        return reduce(Profile.also_called, ((word,) for word in tied), own)

    def _met_before(self, entity: Entity) -> str | None:
        """The one relative from an earlier conversation whom this must be."""
        new = self._profile(entity)
        if not self._has_earlier or not new.is_relative:
            return None
        candidates = list(self._absent(self.roster.named_like(new.name)))
        for group in self.roster.relatives():
            candidates += islice(self._absent(group), 2)  # two are enough to show that it is not just one
        new = self.roster.placed(new)
        fits = {key: compare_entities(self._placed(key), new).likeness for key in candidates}
        best = [key for key, fit in fits.items() if fit == max(fits.values()) >= FITS]
        if len(best) == 1 and self._sees_earlier:
            self._warn_of_join(entity, self.roster.known[best[0]].entity)
        return best[0] if len(best) == 1 else None

    def _warn_of_join(self, new: Entity, known: Entity) -> None:
        self.warnings.append(
            f"{new.handle} {described(new)!r} was taken for {known.handle} {described(known)!r}"
        )

    def _absent(self, keys: Iterable[str]) -> Iterator[str]:
        return (key for key in keys if key not in self.present and key != USER)

    def _store(self, key: str, new: Entity) -> None:
        old = self.roster.entity(key)
        if old is None:
            self.roster.set_entity(new if new.handle == key else replace(new, handle=key))
        elif old != new:
            self.roster.set_entity(merged(old, new, self._ontology))

    def _join(self, key: str, *, is_new: bool) -> str:
        """Merge it with the one known entity that it must be, if there is just one."""
        entity = self.roster.entity(key)
        if entity is None:
            return key
        own = self._with_tied_names(self._placed(key))
        others = [other for name in own.names for other in self.roster.named_like(name)]
        if is_new:
            others += self.roster.in_the_place_of(own)
        fitting = [
            other
            for other in dict.fromkeys(others)
            if other != key and self._may_be(other, entity, own, is_new)
        ]
        same = [other for other in fitting if not self._are_two(other, key, own)]
        known = self.roster.known
        if len(same) != 1:
            if fitting and entity.name:
                namesake = described(known[fitting[0]].entity)
                self.warnings.append(f"{described(entity)!r} was kept apart from {namesake!r}")
            return key
        kept, gone = sorted((key, same[0]), key=lambda key: (key != USER, known[key].arrival))
        self._warn_of_join(known[gone].entity, known[kept].entity)
        self._store(kept, known[gone].entity)
        self.roster.join(gone, kept)
        self.present.discard(gone)
        self.present.add(kept)
        self.joins.append((gone, kept))
        return kept

    def _may_be(self, other: str, entity: Entity, own: Profile, is_new: bool) -> bool:
        """The very same name may; so may another form of it, or the same sole relation, in a later turn."""
        known = self.roster.profiles[other]
        if entity.name and same_name(known.name, own.name):
            return known.person == own.person
        if not is_new or other in self._declared or not (known.person and own.person):
            return False
        names = compare_names(known, own)
        return names == "same" or (names == "unknown" and other in self.roster.in_the_place_of(own))

    def _are_two(self, other: str, key: str, own: Profile) -> bool:
        old, new, known = self.roster.known[other].entity, self.roster.known[key].entity, self._placed(other)
        if USER in (other, key):
            return (own if other == USER else known).familiar
        if other in self._declared and (not own.person or may_be_namesakes(known, own)):
            return True  # one turn gave two handles, so it meant two
        return self._linked(other, key) or told_apart(old, new, known, own)

    def _linked(self, key: str, other: str) -> bool:
        """Mrs Pryce is not Edmund Pryce if this turn says that she is his wife."""
        for statement in self._result.statements:
            if {self._key_of(statement.subject), self._key_of(statement.object or "")} == {key, other}:
                return True
        return False

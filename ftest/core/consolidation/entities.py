"""The entities of a conversation, as its turns declare them: one handle, one entity."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice

from ftest.core.consolidation.declarations import described_too, merged, named
from ftest.core.consolidation.handles import Handles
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


class EntityTable:
    """The model's handles come and go; each entity keeps a key, which is its handle in the Memory."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._roster, self._handles = Roster(ontology), Handles()
        self.entities = self._roster.entities
        self.doubts: list[str] = []  # about declarations, until the caller has taken them
        self._present: set[str] = set()  # the keys that this conversation has used
        self._has_earlier = False
        self._saw_earlier = False  # the model was shown the entities of earlier conversations
        self._tied: dict[str, str] = {}  # each word that the talk gives as another name, with that name
        self.begin_turn("", Result())

    def begin_next(self, *, shared_handles: bool) -> None:
        self._present, self._has_earlier, self._saw_earlier = set(), True, shared_handles
        self._handles.begin_next(shared=shared_handles)

    def begin_turn(self, text: str, result: Result) -> None:
        self.joined: list[str] = []  # the keys that this turn has merged into others
        self._text, self._result = text, result
        self._declared: set[str] = set()
        for one, other in tied_names(text):
            self._tied |= {one: other, other: one}

    def key(self, key: str) -> str:
        """What became of a key, after any merges."""
        return self._handles.final(key)

    def label(self, key: str) -> str:
        entity = self.entities.get(self.key(key))
        return "the speaker" if key == USER else entity.label if entity else key

    def handles(self) -> dict[str, str]:
        """By key, the handle by which the model should call each entity."""
        return self._handles.by_key()

    def known(self) -> tuple[Entity, ...]:
        """Each entity under that handle."""
        handles = self.handles()
        entities = self._in_order(handles)
        return tuple(
            one if handles[one.handle] == one.handle else replace(one, handle=handles[one.handle])
            for one in entities
        )

    def present_entities(self) -> list[Entity]:
        return self._in_order(self._present)

    def find(self, reference: str) -> str | None:
        """The entity that a subject or object means: by handle, as the speaker, or by name."""
        key = self._handles.key_of(reference) or (USER if is_speaker(reference) else None)
        if key is None and len(bearers := self._roster.named(reference)) == 1:
            key = bearers[0]
        if key is not None:
            self._present.add(key)
        return key

    def looks_like_handle(self, text: str) -> bool:
        return self._handles.looks_like_one(text)

    def declare(self, entity: Entity) -> str:
        handle = entity.handle.strip().casefold()
        entity = named(entity, self._real_name(entity.name, entity))
        if handle == USER or is_speaker(entity.mention):
            key, before = self._declare_speaker(entity), self.entities.get(USER)
        else:
            key = (
                self._same_handle(handle, entity)
                or self._met_before(entity)
                or self._handles.fresh_key(handle)
            )
            before = self.entities.get(key)
            self._store(key, entity)
        if handle != USER:
            self._handles.point(handle, key)
        self._present.add(key)
        if before is None or key == USER or before.name != self.entities[key].name:
            key = self._join(key, is_new=before is None)
        self._declared.add(key)
        return key

    def update(self, entity: Entity) -> None:
        self._roster.put(entity)

    def give_name(self, key: str, name: str, *, is_main: bool) -> None:
        """The first becomes its name, as does a fuller one, or the speaker's latest. Others are kept too."""
        entity = self.entities.get(key) or Entity(USER, "Person", "I", "resolved")
        if not (real := self._real_name(name, entity)) or (key == USER and not is_main):
            return
        old, new = words(entity.name or ""), words(real)
        if old and forms_of_one_name(old, new) and len(new) <= len(old):
            return
        if is_main and (key == USER or not old or forms_of_one_name(old, new)):
            self.update(named(entity, real))
            self._join(key, is_new=False)
        else:
            self.update(described_too(entity, real))

    def withdraw_name(self, key: str, name: str | None, *, is_main: bool) -> None:
        if entity := self.entities.get(key):
            spoken = words(name or (is_main and entity.name) or "")
            # A description that holds the name would go on vouching for it.
            also = tuple(text for text in entity.also if not spoken or not set(spoken) <= set(words(text)))
            kept = None if is_main and spoken == words(entity.name or "") else entity.name
            self.update(replace(named(entity, kept), also=also))

    def _profile(self, entity: Entity) -> Profile:
        return profile(entity, self._ontology)

    def _in_order(self, keys: Iterable[str]) -> list[Entity]:
        found = (key for key in keys if key in self.entities)
        return [self.entities[key] for key in sorted(found, key=self._roster.places.__getitem__)]

    def _real_name(self, name: str | None, entity: Entity) -> str | None:
        person = self._ontology.is_person(entity.type) or entity.handle == USER
        real = real_name(name, entity.mention, person=person)
        if name and not real and gives_as_name(self._text, name):
            return real_name(name, entity.mention, person=person, given=True)
        return real

    def _declare_speaker(self, entity: Entity) -> str:
        if not is_speaker(entity.mention) and self._profile(entity).familiar:
            self.doubts.append(f"`user` is the speaker, not {entity.mention!r}; that declaration was ignored")
        elif entity.name or entity.attrs:
            self._store(USER, replace(entity, mention="I", resolution="resolved"))
        return USER

    def _same_handle(self, handle: str, entity: Entity) -> str | None:
        meant = self._handles.meanings(handle)
        key = next((key for key in meant if key != USER and self._continues(key, entity)), None)
        if meant and key is None:
            before = "the speaker" if meant[0] == USER else repr(self.label(meant[0]))
            self.doubts.append(f"{handle} was {before} and is now {entity.label!r}: taken as another entity")
        elif key is None:
            return None
        elif (old := self.entities[key]).type.casefold() != entity.type.casefold():
            self.doubts.append(f"{old.label!r} was {old.type} and is now {entity.type}: taken as one entity")
        elif old.name and compare_names(self._roster.profiles[key], self._profile(entity)) == "different":
            self.doubts.append(f"{handle} was {old.name!r} and is now {entity.name!r}: taken as a correction")
        return key

    def _continues(self, key: str, new: Entity) -> bool:
        old = self.entities[key]
        if (old.type, old.mention, old.attrs) == (new.type, new.mention, new.attrs):
            return True
        return continues(
            new, self._placed(key), self._with_tied_names(self._roster.placed(self._profile(new)))
        )

    def _placed(self, key: str) -> Profile:
        return self._roster.placed(self._roster.profiles[key])

    def _with_tied_names(self, one: Profile) -> Profile:
        tied = (self._tied[word] for word in one.name if one.person and word in self._tied)
        return reduce(Profile.also_called, ((word,) for word in tied), one)

    def _met_before(self, entity: Entity) -> str | None:
        """The one relative from an earlier conversation whom this must be."""
        new = self._profile(entity)
        if not self._has_earlier or not new.is_relative:
            return None
        # Two of a group are enough to show that it is not just one.
        groups = (
            self._roster.named_like(new.name),
            *(islice(self._absent(group), 2) for group in self._roster.relatives()),
        )
        new = self._roster.placed(new)
        fits = {
            key: compare_entities(self._placed(key), new).likeness
            for group in groups
            for key in self._absent(group)
        }
        best = [key for key, fit in fits.items() if fit == max(fits.values()) >= FITS]
        if len(best) == 1 and self._saw_earlier:
            self._warn_of_join(entity, self.entities[best[0]])
        return best[0] if len(best) == 1 else None

    def _warn_of_join(self, new: Entity, known: Entity) -> None:
        self.doubts.append(
            f"{new.handle} {described(new)!r} was taken for {known.handle} {described(known)!r}"
        )

    def _absent(self, keys: Iterable[str]) -> Iterator[str]:
        return (key for key in keys if key not in self._present and key != USER)

    def _store(self, key: str, new: Entity) -> None:
        old = self.entities.get(key)
        if old is None:
            self.update(new if new.handle == key else replace(new, handle=key))
        elif old != new:
            self.update(merged(old, new, self._ontology))

    def _join(self, key: str, *, is_new: bool) -> str:
        """Merge it with the one known entity that it must be, if there is just one."""
        if key not in self.entities:
            return key
        entity, own = self.entities[key], self._with_tied_names(self._placed(key))
        others = [other for name in own.names for other in self._roster.named_like(name)]
        others += self._roster.in_the_place_of(own) if is_new else []
        fitting = [
            other
            for other in dict.fromkeys(others)
            if other != key and self._may_be(other, entity, own, is_new)
        ]
        same = [other for other in fitting if not self._are_two(other, key, own)]
        if len(same) != 1:
            if fitting and entity.name:
                self.doubts.append(
                    f"{described(entity)!r} was kept apart from {described(self.entities[fitting[0]])!r}"
                )
            return key
        kept, gone = sorted((key, same[0]), key=lambda one: (one != USER, self._roster.places[one]))
        self._warn_of_join(self.entities[gone], self.entities[kept])
        self._store(kept, self._roster.remove(gone))
        self._handles.merge(gone, kept)
        self._present.discard(gone)
        self._present.add(kept)
        self.joined.append(gone)
        return kept

    def _may_be(self, other: str, entity: Entity, own: Profile, is_new: bool) -> bool:
        """The very same name may; so may another form of it, or the same sole relation, in a later turn."""
        known = self._roster.profiles[other]
        if entity.name and same_name(known.name, own.name):
            return known.person == own.person
        if not is_new or other in self._declared or not (known.person and own.person):
            return False
        return compare_names(known, own) == "same" or (
            compare_names(known, own) != "different" and other in self._roster.in_the_place_of(own)
        )

    def _are_two(self, other: str, key: str, own: Profile) -> bool:
        old, new, known = self.entities[other], self.entities[key], self._placed(other)
        if USER in (other, key):
            return (own if other == USER else known).familiar
        if other in self._declared and (not own.person or may_be_namesakes(known, own)):
            return True  # one turn gave two handles, so it meant two
        return self._linked(other, key) or told_apart(old, new, known, own)

    def _linked(self, one: str, other: str) -> bool:
        """Mrs Pryce is not Edmund Pryce if this turn says that she is his wife."""
        key_of = self._handles.key_of
        linked = (each for each in self._result.statements if each.object)
        return any({key_of(each.subject), key_of(each.object or "")} == {one, other} for each in linked)

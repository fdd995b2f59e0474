"""The entities of a conversation, as its turns declare them: one handle, one entity."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count

from ftest.core.identity.affinity import affinity, names_conflict, relations_conflict
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import real_name
from ftest.core.identity.profile import Profile, profile, relations_by_name, with_possessors
from ftest.core.identity.relation import FITS, ME, OTHER, UNSTATED
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity, Resolution

_NUMBERED = re.compile(r"([a-z]+)[_-]?\d+[a-z]?")


class EntityTable:
    """The model's handles come and go; each entity keeps a key, which is its handle in the Memory."""

    def __init__(self) -> None:
        self.entities: dict[str, Entity] = {}
        self.present: set[str] = set()  # the keys that this conversation has used
        self.doubts: list[str] = []  # about declarations, until the caller has taken them
        self._keys: dict[str, str] = {}  # by the model's handle
        self._merged: dict[str, str] = {}
        self._displaced: dict[str, list[str]] = {}  # the keys that a reused handle meant before

    def begin_next(self, *, shared_handles: bool) -> None:
        self.present = set()
        self._displaced = {}
        if not shared_handles:
            self._keys = {}

    def key(self, key: str) -> str:
        """What became of a key, after any merges."""
        while key in self._merged:
            key = self._merged[key]
        return key

    def handles(self) -> dict[str, str]:
        """By key, the handle by which the model should call each entity."""
        return {self.key(key): handle for handle, key in reversed(self._keys.items())} | {USER: USER}

    def known(self) -> tuple[Entity, ...]:
        """Each entity under that handle."""
        handles = self.handles()
        return tuple(
            entity if handles[key] == key else replace(entity, handle=handles[key])
            for key, entity in self.entities.items()
            if key in handles
        )

    def find(self, reference: str) -> str | None:
        """The entity that a subject or object means: by handle, as the speaker, or by name."""
        key = self._keys.get(reference) or self._keys.get(reference.strip().casefold())
        if key is None and is_speaker(reference):
            key = USER
        if key is None:
            spoken = words(reference)
            named = [
                key for key, entity in self.entities.items() if entity.name and words(entity.name) == spoken
            ]
            key = named[0] if len(named) == 1 else None
        if key is not None:
            key = self.key(key)
            self.present.add(key)
        return key

    def looks_like_handle(self, text: str) -> bool:
        """Numbered as handles are here: `e7`, but not `B12`."""
        shape = _NUMBERED.fullmatch(text.strip().casefold())
        prefixes = (found[1] for found in map(_NUMBERED.fullmatch, self._keys) if found)
        return shape is not None and (shape[1] in ("e", "entity") or shape[1] in prefixes)

    def declare(self, entity: Entity) -> str:
        handle = entity.handle.strip().casefold()
        entity = _named(entity, real_name(entity.name, entity.mention, entity.type))
        if handle == USER or is_speaker(entity.mention):
            key = self._declare_speaker(entity)
        else:
            key = self._same_handle(handle, entity) or self._met_before(entity) or self._fresh(handle)
            self._store(key, entity)
        if handle != USER:
            self._point(handle, key)
        self.present.add(key)
        return self._join_namesake(key)

    def give_name(self, key: str, name: str) -> None:
        entity = self.entities.get(key) or Entity(USER, "Person", "I")
        if not entity.name and real_name(name, entity.mention, entity.type):
            self.entities[key] = _named(entity, name.strip())
            self._join_namesake(key)

    def withdraw_name(self, key: str, name: str | None) -> None:
        entity = self.entities.get(key)
        if entity and entity.name and (name is None or words(name) == words(entity.name)):
            self.entities[key] = _named(entity, None)

    def _declare_speaker(self, entity: Entity) -> str:
        if not is_speaker(entity.mention) and profile(entity).familiar:
            self.doubts.append(f"`user` is the speaker, not {entity.mention!r}; that declaration was ignored")
        elif entity.name or entity.attrs:
            self._store(USER, replace(entity, mention="I", resolution="resolved"))
        return USER

    def _same_handle(self, handle: str, entity: Entity) -> str | None:
        if handle not in self._keys:
            return None
        meant = [self.key(key) for key in (self._keys[handle], *self._displaced.get(handle, ()))]
        key = next(
            (key for key in meant if key != USER and self._continues(self.entities[key], entity)), None
        )
        if key is None:
            before = "the speaker" if meant[0] == USER else repr(self.entities[meant[0]].label)
            self.doubts.append(f"{handle} was {before} and is now {entity.label!r}: taken as another entity")
        return key

    def _continues(self, old: Entity, new: Entity) -> bool:
        if old.type.casefold() != new.type.casefold():
            return False
        if old.mention == new.mention and old.attrs == new.attrs:
            return True
        before, after = self._placed(profile(old), profile(new))
        if relations_conflict(_only_sure(before), _only_sure(after)):
            return False
        if not before.person:
            refers_back = not new.name and words(new.mention)[:1] in (("the",), ("that",), ("this",))
            return refers_back or _fills(old, new) or bool(affinity(before, after))
        # A name that is nearly the old one is a correction; any other is somebody else.
        return not names_conflict(before, after) or (
            SequenceMatcher(None, " ".join(before.name), " ".join(after.name)).ratio() >= 0.7
            or (after.familiar and not set(after.name) & set(words(new.mention)))
        )

    def _placed(self, *people: Profile) -> list[Profile]:
        if all(relation.anchor in (ME, OTHER, UNSTATED) for one in people for relation in one.relations):
            return list(people)
        known = relations_by_name(map(profile, self.entities.values()))
        return [with_possessors(one, known) for one in people]

    def _met_before(self, entity: Entity) -> str | None:
        """The one relative from an earlier conversation whom this must be."""
        new = profile(entity)
        is_kin = new.person and any(relation.steps[-1].kin for relation in new.relations)
        if not is_kin or self.present.issuperset(self.entities):
            return None
        fits = {
            key: affinity(*self._placed(profile(old), new))
            for key, old in self.entities.items()
            if key not in self.present and key != USER
        }
        best = [key for key, fit in fits.items() if fit == max(fits.values()) >= FITS]
        return best[0] if len(best) == 1 else None

    def _fresh(self, handle: str) -> str:
        """With a letter, because a model that counts on would take the next number for somebody new."""
        if handle not in self.entities and handle not in self._merged and handle not in self._keys:
            return handle
        spares = (f"{handle}{chr(98 + number % 25) * (1 + number // 25)}" for number in count())
        return next(
            spare
            for spare in spares
            if not any(spare in used for used in (self.entities, self._merged, self._keys))
        )

    def _point(self, handle: str, key: str) -> None:
        old = self._keys.get(handle)
        self._keys[handle] = key
        if old is not None and (old := self.key(old)) not in (key, USER):
            self._displaced.setdefault(handle, []).append(old)
            if old not in map(self.key, self._keys.values()):
                self._keys[self._fresh(handle)] = old

    def _store(self, key: str, new: Entity) -> None:
        old = self.entities.get(key)
        if old is None:
            self.entities[key] = new if new.handle == key else replace(new, handle=key)
        elif old != new:
            mention = new.mention if _detail(new) > _detail(old) else old.mention
            keeps_name = old.name and set(words(new.name or "")) <= set(words(old.name))
            attrs = {**old.attrs, **new.attrs}
            if "rel" in old.attrs and _tells_relation(old) and not _tells_relation(new):
                attrs["rel"] = old.attrs["rel"]
            merged = replace(old, mention=mention, attrs=attrs)
            self.entities[key] = _named(merged, old.name if keeps_name else new.name)

    def _join_namesake(self, key: str) -> str:
        entity = self.entities.get(key)
        if entity is None or not entity.name:
            return key
        spoken = words(entity.name)
        same = [
            other
            for other, old in self.entities.items()
            if other != key and old.name and words(old.name) == spoken and old.type == entity.type
            if not _different(old, entity, *self._placed(profile(old), profile(entity)))
        ]
        if len(same) != 1:
            return key
        kept, gone = sorted((key, same[0]), key=lambda one: (one != USER, list(self.entities).index(one)))
        self._store(kept, self.entities.pop(gone))
        self._merged[gone] = kept
        self.present.add(kept)
        return kept


def _different(old: Entity, new: Entity, before: Profile, after: Profile) -> bool:
    """Namesakes are two people if their relations differ, whoever those are told from."""
    if USER in (old.handle, new.handle):
        return before.familiar or after.familiar
    return relations_conflict(before._replace(name=()), after._replace(name=()))


def _only_sure(one: Profile) -> Profile:
    """`His name is Bob` has no role that we know, and is no reason to take Bob for somebody else."""
    sure = one.familiar or not one.person or any(relation.anchor == ME for relation in one.relations)
    return one if sure else one._replace(relations=())


def _tells_relation(entity: Entity) -> bool:
    """Whether its `rel` does: small models also put `likes:tea` there."""
    return profile(replace(entity, mention="")).familiar


def _fills(old: Entity, new: Entity) -> bool:
    """A thing that gets its name: `a cafe`, and then `Blue Door`."""
    return bool(new.name and not old.name and not new.name.islower())


def _detail(entity: Entity) -> int:
    """How much a mention tells of who somebody is."""
    own = profile(replace(entity, attrs={}))
    if not own.person or not own.familiar:
        return 0 if own.anonymous else 1
    last = own.relations[0].steps[-1]
    return 2 + bool(last.order) + (own.relations[0].anchor not in (OTHER, UNSTATED))


def _named(entity: Entity, name: str | None) -> Entity:
    resolution: Resolution = "resolved" if name or entity.handle == USER else "nil_placeholder"
    if (entity.name, entity.resolution) == (name, resolution):
        return entity
    return replace(entity, name=name, resolution=resolution)

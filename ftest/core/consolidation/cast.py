"""The entities of one conversation: whom each of the model's declarations and references means."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice

from ftest.core.consolidation.declarations import described_too, merged, named
from ftest.core.consolidation.evidence import Evidence
from ftest.core.consolidation.handles import Handles
from ftest.core.consolidation.joins import (
    Sighting,
    TurnWords,
    is_under_two_handles,
    keeps_its_handle,
    may_be_namesakes,
    share_a_sole_route,
    singles_out,
)
from ftest.core.consolidation.speakers import FIRST_SPEAKER, Speakers
from ftest.core.consolidation.store import Store
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import described, forms_of_one_name, real_name
from ftest.core.identity.profile import Profile, profile
from ftest.core.identity.routes import FITS
from ftest.core.identity.transcript import gives_as_name, tied_names
from ftest.core.identity.verdict import Ground, compare_entities, compare_names
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity, Result
from ftest.core.records.fixture import Turn
from ftest.core.values import Values


class Cast:
    def __init__(self, store: Store, conversation: str, *, sees_earlier: bool) -> None:
        """`sees_earlier`: the model was shown the entities of earlier conversations, with their handles."""
        self.roster, self.handles = store.roster, Handles(store.roster)
        self.speakers = Speakers(store, self.handles, conversation)
        self.present: dict[str, None] = {}  # the keys that this conversation has used, the latest last
        self._store, self._ontology, self._conversation = store, store.ontology, conversation
        self._sees_earlier = sees_earlier
        self._was_recorded_apart = not sees_earlier and bool(store.conversations)
        self._tied: dict[str, str] = {}  # each word that the user gives as another name, with that name
        self._said_before: set[str] = set()
        self._said = TurnWords("", self._said_before)

    def begin_turn(self, turn: Turn, result: Result, values: Values) -> None:
        self.joins: list[tuple[str, str]] = []  # of this turn: the key that went, and the one that stayed
        self.warnings: list[str] = []
        self._said_before.update(words(self._said.text))
        self._said, self._result = TurnWords(turn.text, self._said_before), result
        self._evidence = Evidence(self._store, self.handles, result, values)
        self.declared: dict[str, None] = {}
        self._taken_from: dict[str, str] = {}  # by handle: whom it meant until this turn
        for first, second in tied_names(turn.text):
            self._tied |= {first: second, second: first}
        self.speakers.hear(turn, result, self._said)
        if turn.name or self.speakers.key != USER:
            self._note(self.speakers.key)

    def find(self, reference: str, *, as_before: bool = False) -> str | None:
        """The entity that a subject or object means: by handle, as the speaker, or by name.

        `as_before`: a withdrawal is of what a handle meant until this turn, such as the old boss.
        """
        handle = reference.strip().casefold()
        key = (as_before and self._taken_from.get(handle)) or self.handles.key_of(handle)
        if not key and is_speaker(reference):
            key = self.speakers.key
        if not key and self._sees_earlier:
            key = self.roster.key_of(handle)
        if not key and len(bearers := self.roster.named(reference)) == 1:
            key = bearers[0]
        return self._note(self.roster.final(key)) if key else None

    def recognise(self, entity: Entity) -> str | None:
        """The known entity that this must be. Nothing is stored, and nothing is guessed."""
        new = self._sighting(self.speakers.from_first_speakers_side(entity))
        if key := self.find(entity.handle):
            old = self._known(key) if key in self.roster.known else new
            is_another = compare_names(old.profile, new.profile) == "different"
            is_unlike = key != self.speakers.key and not keeps_its_handle(old, new, self._said)
            if not is_another and not is_unlike:
                return key
        fitting = []
        for key in dict.fromkeys(self._alike(new.profile, is_new=True)):
            if is_under_two_handles(self._known(key), new, self._said, in_one_conversation=False):
                fitting.append(key)
        return fitting[0] if len(fitting) == 1 else None

    def declare(self, entity: Entity) -> str:
        """Take in a declaration, and give the key of the entity that it is of."""
        handle, is_shared = entity.handle.strip().casefold(), words(entity.mention)[:1] == ("our",)
        entity = self.speakers.from_first_speakers_side(entity)
        entity = named(entity, self._real_name(entity.name, entity))
        if handle == USER or is_speaker(entity.mention):
            key, before = self._declare_speaker(entity), self.roster.entity(self.speakers.key)
        elif self.speakers.has_a_second and self.speakers.means_the_first(
            handle, self._sighting(entity).profile
        ):
            key, before = USER, self.roster.entity(USER)
        else:
            known = self._same_handle(handle, entity, is_shared=is_shared) or self._met_before(handle, entity)
            key = known or self.roster.spare(handle)
            before = self.roster.entity(key)
            self._keep(key, entity)
        if handle != USER:
            self.handles.point(handle, key)
        self._note(key)
        self._note_gender(key)
        if before is None or key == USER or before.name != self.roster.known[key].entity.name:
            key = self._join(handle, key, is_new=before is None)
        self.declared[key] = None
        return key

    def successor(self, handle: str, name: str) -> Entity | None:
        """The declaration that `boss name Philippa` amounts to, in a turn that says that Hugh has retired."""
        key = self.handles.key_of(handle)
        if not key or key in (USER, self.speakers.key) or key in self.declared:
            return None
        entity, old = self.roster.known[key].entity, self.roster.profiles[key]
        if not entity.name or not self._said.gives_a_successor(old, name):
            return None
        mention = entity.mention if set(old.name).isdisjoint(words(entity.mention)) else name
        return Entity(handle, entity.type, mention, "resolved", name)

    def give_name(self, key: str, name: str, *, is_main: bool) -> None:
        """The first becomes its name, as does a fuller one, or the speaker's latest. Others are kept too."""
        entity = self.roster.entity(key) or FIRST_SPEAKER
        if not (real := self._real_name(name, entity)) or (key == USER and not is_main):
            return
        old, new = words(entity.name or ""), words(real)
        if not old and "and" not in new and self._profile(entity).is_plural:
            return  # `my kids` never become Lev
        if old and forms_of_one_name(old, new) and len(new) <= len(old):
            return
        if is_main and (key == USER or not old or forms_of_one_name(old, new)):
            self.roster.set_entity(named(entity, real), self._conversation)
            self._join(USER if key == USER else self.handles.show(key), key, is_new=False)
        else:
            self.roster.set_entity(described_too(entity, real))

    def withdraw_name(self, key: str, name: str | None, *, is_main: bool) -> None:
        if entity := self.roster.entity(key):
            spoken = words(name or (is_main and entity.name) or "")
            # A description that holds the name would go on vouching for it.
            also = tuple(text for text in entity.also if not spoken or not set(spoken) <= set(words(text)))
            kept = None if is_main and spoken == words(entity.name or "") else entity.name
            self.roster.set_entity(replace(named(entity, kept), also=also))

    def _note(self, key: str) -> str:
        self.present.pop(key, None)
        self.present[key] = None
        return key

    def _profile(self, entity: Entity) -> Profile:
        return profile(entity, self._ontology)

    def _known(self, key: str) -> Sighting:
        entry = self.roster.known[key]
        if entry.met_in != self._conversation:
            self._said_before.update(words(entry.entity.name or ""))
        return Sighting(entry.entity, self.roster.placed(self.roster.profiles[key]), entry.gender)

    def _sighting(self, entity: Entity) -> Sighting:
        return Sighting(entity, self._with_tied_names(self.roster.placed(self._profile(entity))))

    def _with_tied_names(self, own: Profile) -> Profile:
        tied = (self._tied[word] for word in own.name if own.person and word in self._tied)
        return reduce(Profile.also_called, ((word,) for word in tied), own)

    def _note_gender(self, key: str) -> None:
        """From the pronouns of a turn that speaks of nobody else."""
        entry = self.roster.known.get(key)
        if not entry or entry.gender or key == self.speakers.key or not self.roster.profiles[key].person:
            return
        handles = {entity.handle for entity in self._result.entities if self._ontology.is_person(entity.type)}
        handles.update(statement.subject for statement in self._result.statements)
        if sum(not is_speaker(handle) for handle in handles) == 1 and self._said.gender:
            self.roster.put(replace(entry, gender=self._said.gender))

    def _real_name(self, name: str | None, entity: Entity) -> str | None:
        person = self._ontology.is_person(entity.type) or entity.handle == USER
        real = real_name(name, entity.mention, person=person)
        if name and not real and gives_as_name(self._said.text, name):
            return real_name(name, entity.mention, person=person, given=True)
        return real

    def _declare_speaker(self, entity: Entity) -> str:
        key = self.speakers.key
        if not is_speaker(entity.mention) and self._profile(entity).familiar:
            self.warnings.append(
                f"`user` is the speaker, not {entity.mention!r}; that declaration was ignored"
            )
        elif entity.name or entity.attrs:
            mention = "I" if key == USER else self.roster.known[key].entity.mention
            self._keep(key, replace(entity, mention=mention, resolution="resolved"))
        return key

    def _same_handle(self, handle: str, entity: Entity, *, is_shared: bool) -> str | None:
        now = self.handles.key_of(handle)
        if now is None:
            return None
        meant = [key for key in (now, *self.handles.meant_before(handle)) if key != USER]
        key = next((key for key in meant if self._continues(handle, key, entity, is_shared=is_shared)), None)
        if key is None:
            before = "the speaker" if now == USER else repr(self.roster.label(now))
            self.warnings.append(
                f"{handle} was {before} and is now {entity.label!r}: taken as another entity"
            )
            self._taken_from[handle] = now
        elif (old := self.roster.known[key].entity).undeclared:
            pass
        elif old.type.casefold() != entity.type.casefold():
            self.warnings.append(
                f"{old.label!r} was {old.type} and is now {entity.type}: taken as one entity"
            )
        elif old.name and compare_names(self.roster.profiles[key], self._profile(entity)) == "different":
            self.warnings.append(
                f"{handle} was {old.name!r} and is now {entity.name!r}: taken as a correction"
            )
        return key

    def _continues(self, handle: str, key: str, entity: Entity, *, is_shared: bool) -> bool:
        """`is_shared`: it was declared as `our son`, which is true from either parent's side."""
        stored = self.roster.known[key].entity
        if stored.undeclared and not stored.name:
            return True
        if not self.roster.profiles[key].person and self._evidence.is_somebody_elses(handle, key):
            return False
        is_as_before = (stored.type, stored.mention, stored.attrs) == (
            entity.type,
            entity.mention,
            entity.attrs,
        )
        if is_as_before and (entity.name == stored.name or not entity.name or not stored.name):
            return True
        old, new = self._known(key), self._sighting(entity)
        if keeps_its_handle(old, new, self._said):
            return True
        if self._said.brings_another(old, new):
            return False
        if compare_names(old.profile, new.profile) == "different":
            is_succeeded = self._said.gives_a_successor(old.profile, entity.label)
            return self._evidence.withdraws_a_name(handle) and not is_succeeded
        # A description may well change with its tie (not my sister, my cousin), or with the speaker.
        is_redescribed = self._evidence.withdraws_a_tie(handle) or (is_shared and self.speakers.key != USER)
        return is_redescribed and old.profile.person == new.profile.person

    def _met_before(self, handle: str, entity: Entity) -> str | None:
        """For answers that were given with no sight of earlier conversations: the one relative who fits."""
        if not self._was_recorded_apart or not (new := self._profile(entity)).is_relative:
            return None
        candidates = list(self._absent(self.roster.named_like(new.name)))
        for group in self.roster.relatives():
            candidates += islice(self._absent(group), 2)  # two are enough to show that it is not just one
        new = self.roster.placed(new)
        known = {key: self._known(key).profile for key in candidates}
        fits = {
            key: compare_entities(old, new).likeness
            for key, old in known.items()
            if old.is_plural == new.is_plural
        }
        best = [key for key, fit in fits.items() if fit == max(fits.values()) >= FITS]
        if len(best) != 1 or self._facts_deny(handle, None, best[0], new):
            return None
        return best[0]

    def _absent(self, keys: Iterable[str]) -> Iterator[str]:
        return (key for key in keys if key not in self.present and key != USER)

    def _keep(self, key: str, new: Entity) -> None:
        old = self.roster.entity(key)
        if old is None or (old.undeclared and not new.undeclared):
            new = named(new, new.name or (old.name if old else None))
            self.roster.set_entity(new if new.handle == key else replace(new, handle=key), self._conversation)
        elif old != new:
            self.roster.set_entity(merged(old, new, self._ontology))

    def _alike(self, own: Profile, *, is_new: bool) -> Iterator[str]:
        """Among them are all whom this may be."""
        for name in own.names:
            yield from self.roster.named_like(name)
        if is_new:
            yield from self.roster.in_the_place_of(own)
        if is_new and singles_out(own):
            yield from (key for key in self.roster.close_family() if key in self.present)
            yield from (key for key in self.roster.spoken_of(own.mention) if key in self.present)

    def _join(self, handle: str, key: str, *, is_new: bool) -> str:
        """Merge it with the one known entity that it must be, if there is just one."""
        known = self.roster.known
        if key not in known:
            return key
        new = self._sighting(known[key].entity)._replace(gender=known[key].gender)
        alike = [other for other in dict.fromkeys(self._alike(new.profile, is_new=is_new)) if other != key]
        same = [other for other in alike if self._are_one(handle, key, new, other, is_new=is_new)]
        if len(same) != 1:
            self._warn_of_namesakes(new, alike)
            return key
        kept, gone = sorted((key, same[0]), key=lambda key: (key != USER, known[key].arrival))
        leaving, staying = known[gone].entity, known[kept].entity
        self.warnings.append(f"{gone} {described(leaving)!r} was taken for {kept} {described(staying)!r}")
        self._keep(kept, leaving)
        self.roster.join(gone, kept)
        self.present.pop(gone, None)
        self.joins.append((gone, kept))
        return self._note(kept)

    def _warn_of_namesakes(self, new: Sighting, alike: Iterable[str]) -> None:
        for other in alike if new.entity.name else ():
            old = self.roster.profiles[other]
            is_a_form = other not in self.declared and compare_names(old, new.profile) == "same"
            if old.person == new.profile.person and (old.name == new.profile.name or is_a_form):
                namesake = described(self.roster.known[other].entity)
                self.warnings.append(f"{described(new.entity)!r} was kept apart from {namesake!r}")
                return

    def _are_one(self, handle: str, key: str, new: Sighting, other: str, *, is_new: bool) -> bool:
        """The very same name may show it. Less counts only when a later turn brings a new handle."""
        old, known = self._known(other), self.roster.known
        verdict = compare_entities(old.profile, new.profile)
        if verdict.ground != Ground.WHOLE_NAME and (not is_new or other in self.declared):
            return False
        if (known[key].speaks_as and known[other].speaks_as) or self._evidence.links(handle, other):
            return False
        if USER in (key, other):
            person = key if other == USER else other
            is_somebody = self.roster.profiles[person].familiar or self._store.facts.ledger.ties_of(person)
            return (
                verdict.by_name
                and not is_somebody
                and not known[person].speaks_as
                and person not in self.speakers.heard
            )
        if other in self.declared and (not new.profile.person or may_be_namesakes(old.profile, new.profile)):
            return False  # one turn gave two handles, so it meant two
        if not is_under_two_handles(old, new, self._said, in_one_conversation=other in self.present):
            return False
        return not self._facts_deny(handle, key, other, new.profile)

    def _facts_deny(self, handle: str, key: str | None, other: str, new: Profile) -> bool:
        if share_a_sole_route(self._known(other).profile, new):
            return False
        if key and new.person and self._evidence.ties_conflict(handle, key, other):
            return True
        return not self._said.corrects and self._evidence.values_conflict(handle, key, other)

"""The entities of one conversation: whom each of the model's declarations and references means."""

from dataclasses import replace
from itertools import pairwise

from ftest.core.consolidation.declarations import described_too, merged, named
from ftest.core.consolidation.evidence import Evidence
from ftest.core.consolidation.handles import Handles
from ftest.core.consolidation.recognising import Recogniser
from ftest.core.consolidation.speakers import FIRST_SPEAKER, Speakers
from ftest.core.consolidation.store import Store
from ftest.core.identity.mention import is_speaker, read_mention
from ftest.core.identity.names import described, forms_of_one_name, real_name
from ftest.core.identity.profile import profile
from ftest.core.identity.transcript import gives_a_namesake, gives_as_name
from ftest.core.identity.verdict import compare_names
from ftest.core.identity.words import POSSESSIVE, tokens, words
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
        self.declared: dict[str, None] = {}  # the keys that this turn has declared
        self._recogniser = Recogniser(store, self.speakers, conversation, self.present, self.declared)

    def begin_turn(self, turn: Turn, result: Result, values: Values) -> None:
        self.joins: list[tuple[str, str]] = []  # of this turn: the key that went, and the one that stayed
        self.warnings: list[str] = []
        self.declared.clear()
        self._taken_from: dict[str, str] = {}  # by handle: whom it meant until this turn
        self._result = result
        self._said = self._recogniser.begin_turn(
            turn.text, Evidence(self._store, self.handles, result, values)
        )
        self.speakers.hear(turn, result, self._said)
        self.warnings += self.speakers.warnings
        self.speakers.warnings.clear()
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
        return self._recogniser.only_fit(
            self.speakers.from_first_speakers_side(entity), self.find(entity.handle)
        )

    def declare(self, entity: Entity) -> str:
        """Take in a declaration, and give the key of the entity that it is of."""
        handle, is_shared = entity.handle.strip().casefold(), words(entity.mention)[:1] == ("our",)
        entity = self.speakers.from_first_speakers_side(entity)
        entity = named(entity, self._real_name(entity.name, entity))
        if handle == USER or is_speaker(entity.mention):
            key, before = self._declare_speaker(entity), self.roster.entity(self.speakers.key)
        elif self.speakers.means_the_first(handle, entity):
            key, before = USER, self.roster.entity(USER)
        else:
            known = self._same_handle(handle, entity, is_shared=is_shared)
            if not known and self._was_recorded_apart:
                known = self._recogniser.met_before(handle, entity)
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
        real = self._real_name(name, entity, is_later=key not in self.declared)
        if not real or (key == USER and not is_main):
            return
        old, new = words(entity.name or ""), words(real)
        if not old and "and" not in new and profile(entity, self._ontology).is_plural:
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

    def _note_gender(self, key: str) -> None:
        """From the pronouns of a turn that speaks of nobody else."""
        entry = self.roster.known.get(key)
        if not entry or entry.gender or key == self.speakers.key or not self._said.gender:
            return
        handles = {entity.handle for entity in self._result.entities if self._ontology.is_person(entity.type)}
        handles.update(statement.subject for statement in self._result.statements)
        if sum(not is_speaker(handle) for handle in handles) == 1 and self.roster.profiles[key].person:
            self.roster.put(replace(entry, gender=self._said.gender))

    def _real_name(self, name: str | None, entity: Entity, *, is_later: bool = False) -> str | None:
        """`is_later`: a statement gives it to somebody whom an earlier turn brought up."""
        person = self._ontology.is_person(entity.type) or entity.handle == USER
        real = real_name(name, entity.mention, person=person)
        if name and not real and self._is_given(name, entity, is_later):
            return real_name(name, entity.mention, person=person, given=True)
        return real

    def _is_given(self, name: str, entity: Entity, is_later: bool) -> bool:
        """Whether the user gave a name that reads as none: Baby, or Sam for `Sam's dad`."""
        text = self._said.text
        if not read_mention(entity.mention).possessors.issuperset(words(name)):
            return gives_as_name(text, name)
        if gives_a_namesake(text, name):
            return True
        if any(other.name == name and other.mention != entity.mention for other in self._result.entities):
            return False  # the turn named the possessor
        stands_alone = any(
            words(token) == words(name) and following != POSSESSIVE
            for token, following in pairwise([*tokens(text), ""])
        )
        return gives_as_name(text, name) or (is_later and stands_alone)

    def _declare_speaker(self, entity: Entity) -> str:
        key = self.speakers.key
        if not is_speaker(entity.mention) and profile(entity, self._ontology).familiar:
            self.warnings.append(
                f"`user` is the speaker, not {entity.mention!r}; that declaration was ignored"
            )
        elif entity.name or entity.attrs:
            mention = "I" if key == USER else self.roster.known[key].entity.mention
            self._keep(key, replace(entity, mention=mention, resolution="resolved"))
        return key

    def _keep(self, key: str, new: Entity) -> None:
        old = self.roster.entity(key)
        if old is None or (old.undeclared and not new.undeclared):
            new = named(new, new.name or (old.name if old else None))
            self.roster.set_entity(new if new.handle == key else replace(new, handle=key), self._conversation)
        elif old != new:
            self.roster.set_entity(merged(old, new, self._ontology))

    def _same_handle(self, handle: str, entity: Entity, *, is_shared: bool) -> str | None:
        """Whom the handle meant, if this is still they."""
        now = self.handles.key_of(handle)
        if now is None:
            return None
        for key in (now, *self.handles.meant_before(handle)):
            if key != USER and self._recogniser.continues(handle, key, entity, is_shared=is_shared):
                self._warn_of_change(handle, key, entity)
                return key
        before = "the speaker" if now == USER else repr(self.roster.label(now))
        self.warnings.append(f"{handle} was {before} and is now {entity.label!r}: taken as another entity")
        self._taken_from[handle] = now
        return None

    def _warn_of_change(self, handle: str, key: str, new: Entity) -> None:
        old = self.roster.known[key].entity
        if old.type.casefold() != new.type.casefold() and not old.undeclared:
            self.warnings.append(f"{old.label!r} was {old.type} and is now {new.type}: taken as one entity")
        elif old.name and new.name and old.name != new.name and self._has_another_name(key, new):
            self.warnings.append(f"{handle} was {old.name!r} and is now {new.name!r}: taken as a correction")

    def _has_another_name(self, key: str, new: Entity) -> bool:
        return compare_names(self.roster.profiles[key], profile(new, self._ontology)) == "different"

    def _join(self, handle: str, key: str, *, is_new: bool) -> str:
        """Merge it with the one known entity that it must be, if there is just one."""
        known = self.roster.known
        if key not in known or len(known) == 1:
            return key
        twin = self._recogniser.twin_of(handle, key, is_new=is_new)
        if twin is None:
            if namesake := self._recogniser.namesake_of(key):
                own, other = described(known[key].entity), described(known[namesake].entity)
                self.warnings.append(f"{own!r} was kept apart from {other!r}")
            return key
        kept, gone = self.roster.by_seniority(key, twin)
        leaving, staying = known[gone].entity, known[kept].entity
        self.warnings.append(f"{gone} {described(leaving)!r} was taken for {kept} {described(staying)!r}")
        self._keep(kept, leaving)
        self.roster.join(gone, kept)
        self.present.pop(gone, None)
        self.joins.append((gone, kept))
        return self._note(kept)

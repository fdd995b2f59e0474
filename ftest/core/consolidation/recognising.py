"""Which known entity a declaration is of, by the rules in `joins` and the `evidence`. Nothing is changed."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from ftest.core.consolidation.evidence import Evidence, described_by_ties
from ftest.core.consolidation.joins import (
    Sighting,
    TurnWords,
    is_under_two_handles,
    keeps_its_handle,
    may_be_namesakes,
    share_a_sole_route,
    singles_out,
)
from ftest.core.consolidation.speakers import Speakers
from ftest.core.consolidation.store import Store
from ftest.core.identity.profile import Profile, profile
from ftest.core.identity.routes import FITS
from ftest.core.identity.transcript import tied_names
from ftest.core.identity.verdict import Ground, compare_entities, compare_names
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity


class Recogniser:
    """Of one conversation. `present` and `declared` are the keys used so far, and in this turn."""

    def __init__(
        self,
        store: Store,
        speakers: Speakers,
        conversation: str,
        present: Container[str],
        declared: Container[str],
    ) -> None:
        self._store, self._roster, self._speakers = store, store.roster, speakers
        self._conversation, self._present, self._declared = conversation, present, declared
        self._tied: dict[str, str] = {}  # each word that the user gives as another name, with that name
        self._said_before: set[str] = set()
        self._said = TurnWords("", self._said_before)

    def begin_turn(self, text: str, evidence: Evidence) -> TurnWords:
        self._said_before.update(words(self._said.text))
        self._said, self._evidence = TurnWords(text, self._said_before), evidence
        for first, second in tied_names(text):
            self._tied |= {first: second, second: first}
        return self._said

    def continues(self, handle: str, key: str, entity: Entity, *, is_shared: bool) -> bool:
        """Whether a handle that is declared again still means this key.

        `is_shared`: it was declared as `our son`, which is true from either parent's side.
        """
        stored = self._roster.known[key].entity
        if stored.undeclared and not stored.name:
            return True
        if not self._roster.profiles[key].person and self._evidence.is_somebody_elses(handle, key):
            return False
        names_agree = entity.name == stored.name or not entity.name or not stored.name
        if names_agree and _description(stored) == _description(entity):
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
        is_redescribed = self._evidence.withdraws_a_tie(handle) or (is_shared and self._speakers.key != USER)
        return is_redescribed and old.profile.person == new.profile.person

    def twin_of(self, handle: str, key: str, *, is_new: bool) -> str | None:
        """The one other entity that this must be, now that it is new or has a new name."""
        entry = self._roster.known[key]
        new = self._sighting(entry.entity)._replace(gender=entry.gender)
        alike = [other for other in self._alike(new.profile, is_new=is_new) if other != key]
        fitting = (other for other in alike if self._are_one(handle, key, new, other, is_new=is_new))
        same = list(islice(fitting, 2))  # two are enough to show that it is not just one
        return same[0] if len(same) == 1 else None

    def namesake_of(self, key: str) -> str | None:
        own = self._roster.profiles[key]
        for other in self._roster.named_like(own.name) if self._roster.known[key].entity.name else ():
            old = self._roster.profiles[other]
            is_a_form = own.person and other not in self._declared and compare_names(old, own) == "same"
            if other != key and old.person == own.person and (old.name == own.name or is_a_form):
                return other
        return None

    def only_fit(self, entity: Entity, by_handle: str | None) -> str | None:
        """Whom its handle means, if nothing is against that; or else the one whom its name or tie shows."""
        new = self._sighting(entity)
        if by_handle:
            old = self._known(by_handle) if by_handle in self._roster.known else new
            fits = by_handle == self._speakers.key or keeps_its_handle(old, new, self._said)
            if fits and compare_names(old.profile, new.profile) != "different":
                return by_handle
        fitting = []
        for key in self._alike(new.profile, is_new=True):
            if is_under_two_handles(self._known(key), new, self._said, in_one_conversation=False):
                fitting.append(key)
        return fitting[0] if len(fitting) == 1 else None

    def met_before(self, handle: str, entity: Entity) -> str | None:
        """For answers that were given with no sight of earlier conversations: the one relative who fits."""
        new = profile(entity, self._store.ontology)
        if not new.is_relative:
            return None
        candidates = list(self._absent(self._roster.named_like(new.name)))
        for group in self._roster.relatives():
            candidates += islice(self._absent(group), 2)  # two are enough to show that it is not just one
        new, fits = self._roster.placed(new), {}
        for key in candidates:
            old = self._known(key).profile
            fits[key] = compare_entities(old, new).likeness if old.is_plural == new.is_plural else 0
        best = [key for key, fit in fits.items() if fit == max(fits.values()) >= FITS]
        if len(best) != 1 or self._facts_deny(handle, None, best[0], new):
            return None
        return best[0]

    def _absent(self, keys: Iterable[str]) -> Iterator[str]:
        return (key for key in keys if key not in self._present and key != USER)

    def _known(self, key: str) -> Sighting:
        entry = self._roster.known[key]
        if entry.met_in != self._conversation:
            self._said_before.update(words(entry.entity.name or ""))
        return Sighting(entry.entity, self._roster.placed(self._roster.profiles[key]), entry.gender)

    def _sighting(self, entity: Entity) -> Sighting:
        own = self._roster.placed(profile(entity, self._store.ontology))
        for word in own.name if own.person else ():
            if word in self._tied:
                own = own.also_called((self._tied[word],))
        return Sighting(entity, own)

    def _alike(self, own: Profile, *, is_new: bool) -> list[str]:
        """Among them are all whom this may be."""
        keys = [key for name in own.names for key in self._roster.named_like(name)]
        if is_new:
            keys += self._roster.in_the_place_of(own)
        if is_new and singles_out(own):
            described_alike = (*self._roster.close_family(), *self._roster.spoken_of(own.mention))
            keys += (key for key in described_alike if key in self._present)
        return list(dict.fromkeys(keys))

    def _are_one(self, handle: str, key: str, new: Sighting, other: str, *, is_new: bool) -> bool:
        """The very same name may show it. Less counts only when a later turn brings a new handle."""
        old, known = self._known(other), self._roster.known
        verdict = compare_entities(old.profile, new.profile)
        if verdict.ground != Ground.WHOLE_NAME and (not is_new or other in self._declared):
            return False
        if (known[key].speaks_as and known[other].speaks_as) or self._evidence.links(handle, other):
            return False
        if is_new and _sets_it_apart(handle, known[other].handles, new.profile):
            return False
        if USER in (key, other):
            return verdict.by_name and self._is_only_a_name(key if other == USER else other)
        if other in self._declared and (not new.profile.person or may_be_namesakes(old.profile, new.profile)):
            return False  # one turn gave two handles, so it meant two
        old = old._replace(is_kin=described_by_ties(self._store, other).is_relative)
        if not is_under_two_handles(old, new, self._said, in_one_conversation=other in self._present):
            return False
        return not self._facts_deny(handle, key, other, new.profile)

    def _is_only_a_name(self, key: str) -> bool:
        """Then they may be the first speaker, who is not `Maria from school`, nor a second speaker."""
        has_spoken = self._roster.known[key].speaks_as or key in self._speakers.heard
        return not (
            has_spoken or self._roster.profiles[key].described or self._store.facts.ledger.ties_of(key)
        )

    def _facts_deny(self, handle: str, key: str | None, other: str, new: Profile) -> bool:
        if share_a_sole_route(self._known(other).profile, new):
            return False
        if key and new.person and self._evidence.ties_conflict(handle, key, other):
            return True
        return not self._said.corrects and self._evidence.values_conflict(handle, key, other)


def _sets_it_apart(handle: str, others: Iterable[str], named: Profile) -> bool:
    """A model that sees `jack` and writes `jack2` or `jack_plumber` means another Jack."""
    parts = set(re.findall(r"[^\W\d_]+|\d+", handle))
    is_added = not parts <= {*named.name, *others}
    return is_added and any(other in parts and other in named.name for other in others)


def _description(entity: Entity) -> object:
    return entity.type, entity.mention, entity.attrs

"""Entities by their keys, and by whatever else a turn may look them up by, so that none searches them all."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import count

from ftest.core.consolidation.joins import sole_relations
from ftest.core.identity.mention import anchor_of
from ftest.core.identity.names import name_keys
from ftest.core.identity.profile import Profile, profile, routes_by_name
from ftest.core.identity.routes import ME, OTHER, UNSTATED
from ftest.core.identity.words import words
from ftest.core.records.facts import Entity
from ftest.core.records.ontology import Ontology


class Roster:
    def __init__(self, ontology: Ontology) -> None:
        self.entities: dict[str, Entity] = {}
        self.profiles: dict[str, Profile] = {}
        self.places: dict[str, int] = {}  # in the order of arrival
        self._ontology = ontology
        self._arrivals = count()
        self._index: defaultdict[Hashable, dict[str, None]] = defaultdict(dict)
        self._listed_in: dict[str, list[dict[str, None]]] = {}
        self._kin: defaultdict[Profile, dict[str, None]] = defaultdict(dict)  # by description alone

    def put(self, entity: Entity) -> None:
        key = entity.handle
        if key in self.entities:
            self._unlist(key)
        else:
            self.places[key] = next(self._arrivals)
        self.entities[key], self.profiles[key] = entity, profile(entity, self._ontology)
        self._listed_in[key] = list(self._listings(key))
        for listing in self._listed_in[key]:
            listing[key] = None

    def remove(self, key: str) -> Entity:
        self._unlist(key)
        del self.profiles[key]
        return self.entities.pop(key)

    def named(self, name: str) -> list[str]:
        """Those with just this name."""
        return list(self._index.get(("whole name", words(name)), ()))

    def named_like(self, name: tuple[str, ...]) -> list[str]:
        """Among them are all with some form of this name."""
        return self._listed(*(("name", part) for part in name_keys(name)))

    def in_the_place_of(self, one: Profile) -> list[str]:
        """Those who are, like this person, somebody's one wife or mother."""
        return self._listed(*sole_relations(one))

    def relatives(self) -> Iterator[Iterator[str]]:
        """In groups that are described alike, and all named or all unnamed."""
        return map(iter, self._kin.values())

    def placed(self, one: Profile) -> Profile:
        """With each named possessor followed to who they are."""
        anchors = {way.anchor for view in one.views for way in view.routes} - {ME, OTHER, UNSTATED}
        if not anchors:
            return one
        possessors = self._listed(*(("possessor", anchor.partition(" ")[0]) for anchor in anchors))
        return one.placed(routes_by_name(self.profiles[key] for key in possessors))

    def _listed(self, *entries: Hashable) -> list[str]:
        keys = {key for entry in entries for key in self._index.get(entry, ())}
        return sorted(keys, key=self.places.__getitem__)

    def _unlist(self, key: str) -> None:
        for listing in self._listed_in.pop(key):
            listing.pop(key, None)

    def _listings(self, key: str) -> Iterator[dict[str, None]]:
        entity, own = self.entities[key], self.profiles[key]
        entries: list[Hashable] = [("name", part) for name in own.names for part in name_keys(name)]
        entries += sole_relations(own)
        entries += [("whole name", words(entity.name))] if entity.name else []
        entries += [("possessor", anchor_of(own.name[:1]))] if own.name else []
        yield from (self._index[entry] for entry in entries)
        if own.is_relative:
            yield self._kin[
                own._replace(mention="", name=("*",) * bool(own.name), others=(), accents=frozenset())
            ]

"""The entities of a memory by their keys, and by all else that a turn may look them up by."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from ftest.core.consolidation.joins import sole_routes
from ftest.core.identity.mention import Name, anchor_of
from ftest.core.identity.names import name_keys
from ftest.core.identity.profile import Profile, profile, routes_by_name
from ftest.core.identity.routes import ME, OTHER, UNSTATED
from ftest.core.identity.words import words
from ftest.core.records.facts import USER, Entity
from ftest.core.records.memory import Known
from ftest.core.records.ontology import Ontology

_Listing = dict[str, None]  # keys, in order


class Roster:
    """An entity's key never changes, and is its `handle` here. What the model calls it may change."""

    def __init__(self, ontology: Ontology, known: Iterable[Known] = ()) -> None:
        self.known: dict[str, Known] = {}
        self.profiles: dict[str, Profile] = {}
        self._ontology = ontology
        self._arrivals = 0
        self._keys_by_handle: dict[str, str] = {}
        self._joined_to: dict[str, str] = {}
        self._spares_tried: Counter[str] = Counter()
        self._index: defaultdict[Hashable, _Listing] = defaultdict(dict)
        self._relatives: defaultdict[Profile, _Listing] = defaultdict(dict)  # by description alone
        self._listed_in: dict[str, list[_Listing]] = {}
        for entry in known:
            self.put(entry)

    def entity(self, key: str) -> Entity | None:
        entry = self.known.get(key)
        return entry.entity if entry else None

    def final(self, key: str) -> str:
        """What became of a key, after any joins."""
        return self._joined_to.get(key, key)

    def label(self, key: str) -> str:
        entity = self.entity(self.final(key))
        if key == USER:
            return "the speaker"
        return entity.label if entity else key

    def in_order(self, keys: Iterable[str]) -> list[Entity]:
        """In the order of their arrival, each relation pointing at a final key."""
        entries = sorted(filter(None, map(self.known.get, keys)), key=lambda entry: entry.arrival)
        return [self.with_final_relation(entry.entity) for entry in entries]

    def with_final_relation(self, entity: Entity) -> Entity:
        relation = entity.relation
        return entity.with_relation(relation and relation._replace(other=self.final(relation.other)))

    def set_entity(self, entity: Entity) -> None:
        """Add it, or replace the one that has its key."""
        entry = self.known.get(entity.handle)
        self.put(replace(entry, entity=entity) if entry else Known(entity, self._arrivals))

    def put(self, entry: Known) -> None:
        key, old = entry.entity.handle, self.known.get(entry.entity.handle)
        self.known[key] = entry
        self._arrivals = max(self._arrivals, entry.arrival + 1)
        self._keys_by_handle.update(dict.fromkeys(entry.handles, key))
        self._joined_to.update(dict.fromkeys(entry.joined, key))
        if old is None or old.entity is not entry.entity:
            self._unlist(key)
            self.profiles[key] = profile(entry.entity, self._ontology)
            self._list(key)

    def join(self, gone: str, kept: str) -> None:
        """The kept one takes over the other's key and handles."""
        self._unlist(gone)
        del self.profiles[gone]
        leaving, staying = self.known.pop(gone), self.known[kept]
        joined = (*staying.joined, gone, *leaving.joined)
        self.put(replace(staying, handles=staying.handles + leaving.handles, joined=joined))

    def key_of(self, handle: str) -> str | None:
        return self._keys_by_handle.get(handle)

    def give_handle(self, handle: str, key: str) -> None:
        """Whoever had it loses it."""
        holder = self.known.get(self._keys_by_handle.get(handle, ""))
        if holder:
            self.put(replace(holder, handles=tuple(other for other in holder.handles if other != handle)))
        if entry := self.known.get(key):
            self.put(replace(entry, handles=(*entry.handles, handle)))

    def spare(self, handle: str) -> str:
        """The handle itself if nobody has it as key or handle, or else the first free one like it.

        That adds a letter, because a model that counts on would take the next number for somebody new.
        """
        spare = handle
        while spare in self.known or spare in self._joined_to or spare in self._keys_by_handle:
            rounds, letter = divmod(self._spares_tried[handle], 25)
            self._spares_tried[handle] += 1
            spare = handle + chr(ord("b") + letter) * (1 + rounds)
        return spare

    def named(self, name: str) -> list[str]:
        """Those with just this name."""
        return self._listed([("whole name", words(name))])

    def named_like(self, name: Name) -> list[str]:
        """Among them are all with some form of this name."""
        return self._listed(("name", part) for part in name_keys(name))

    def in_the_place_of(self, person: Profile) -> list[str]:
        """Those who are, like this person, somebody's one wife or mother."""
        return self._listed(sole_routes(person))

    def relatives(self) -> Iterator[Iterable[str]]:
        """In groups that are described alike, and all named or all unnamed."""
        return iter(self._relatives.values())

    def placed(self, described: Profile) -> Profile:
        """With each named possessor followed to who they are."""
        anchors = {route.anchor for view in described.views for route in view.routes} - {ME, OTHER, UNSTATED}
        if not anchors:
            return described
        possessors = self._listed(("possessor", anchor.partition(" ")[0]) for anchor in anchors)
        return described.placed(routes_by_name(self.profiles[key] for key in possessors))

    def _listed(self, headings: Iterable[Hashable]) -> list[str]:
        keys = {key for heading in headings for key in self._index.get(heading, ())}
        return sorted(keys, key=lambda key: self.known[key].arrival)

    def _list(self, key: str) -> None:
        entity, own = self.known[key].entity, self.profiles[key]
        headings: list[Hashable] = [("name", part) for name in own.names for part in name_keys(name)]
        headings += sole_routes(own)
        if entity.name:
            headings.append(("whole name", words(entity.name)))
        if own.name:
            headings.append(("possessor", anchor_of(own.name[:1])))
        listings = [self._index[heading] for heading in headings]
        if own.is_relative:
            any_name = ("*",) if own.name else ()
            listings.append(
                self._relatives[own._replace(mention="", name=any_name, others=(), accents=frozenset())]
            )
        for listing in listings:
            listing[key] = None
        self._listed_in[key] = listings

    def _unlist(self, key: str) -> None:
        for listing in self._listed_in.pop(key, ()):
            listing.pop(key, None)

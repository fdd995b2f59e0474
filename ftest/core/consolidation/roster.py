"""The entities of a memory by their keys, and by all else that a turn may look them up by."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise, product

from ftest.core.consolidation.joins import sole_routes
from ftest.core.consolidation.ledger import COMMON
from ftest.core.identity import lexicon
from ftest.core.identity.mention import Name, anchor_of
from ftest.core.identity.names import name_keys
from ftest.core.identity.phrase import term_for
from ftest.core.identity.profile import Profile, profile, routes_by_name
from ftest.core.identity.routes import FITS, ME, OTHER, UNSTATED, route_fit
from ftest.core.identity.ties import is_close
from ftest.core.identity.words import is_unspaced, stem, words
from ftest.core.records.facts import USER, Entity
from ftest.core.records.memory import Known
from ftest.core.records.ontology import Ontology

_Listing = dict[str, None]  # keys, in order


class Roster:
    """An entity's key never changes, and is its `handle` here. What the model calls it may change."""

    def __init__(self, ontology: Ontology, known: Iterable[Known] = ()) -> None:
        self.known: dict[str, Known] = {}
        self.profiles: dict[str, Profile] = {}
        self.changed: set[str] = set()  # since whoever keeps a copy last cleared this
        self._ontology = ontology
        self._lists_descriptions = False  # a conversation on its own seldom looks one up
        self._keys_by_handle: dict[str, str] = {}
        self._joined_to: dict[str, str] = {}
        self._spares_tried: Counter[str] = Counter()
        self._index: defaultdict[Hashable, _Listing] = defaultdict(dict)
        self._relatives: defaultdict[Profile, _Listing] = defaultdict(dict)  # by description alone
        self._listed_in: dict[str, list[_Listing]] = {}
        for entry in known:
            self.put(entry)
        self.changed.clear()

    @property
    def next_arrival(self) -> int:
        return next(reversed(self.known.values())).arrival + 1 if self.known else 0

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

    def set_entity(self, entity: Entity, conversation: str = "") -> None:
        """Replace the one that has its key, or add it as met in that conversation."""
        entry = self.known.get(entity.handle)
        self.put(
            replace(entry, entity=entity) if entry else Known(entity, self.next_arrival, met_in=conversation)
        )

    def put(self, entry: Known) -> None:
        key, old = entry.entity.handle, self.known.get(entry.entity.handle)
        self.known[key] = entry
        self.changed.add(key)
        if old:
            self._release(old)
        self._keys_by_handle.update(dict.fromkeys(entry.handles, key))
        self._joined_to.update(dict.fromkeys(entry.joined, key))
        if old is None or old.entity is not entry.entity or old.speaks_as != entry.speaks_as:
            self._unlist(key)
            self.profiles[key] = profile(entry.entity, self._ontology)
            self._list(key)

    def remove(self, key: str) -> Known:
        self._unlist(key)
        self._release(self.known[key])
        self._spares_tried.clear()
        self.changed.add(key)
        del self.profiles[key]
        return self.known.pop(key)

    def join(self, gone: str, kept: str) -> None:
        """The kept one takes over the other's key and handles."""
        leaving, staying = self.remove(gone), self.known[kept]
        both = replace(
            staying,
            handles=staying.handles + leaving.handles,
            joined=(*staying.joined, gone, *leaving.joined),
            gender=staying.gender or leaving.gender,
            speaks_as=staying.speaks_as + leaving.speaks_as,
        )
        self.put(both)

    def by_seniority(self, *keys: str) -> list[str]:
        """Of two who are one, the first keeps its key."""
        return sorted(keys, key=lambda key: (key != USER, self.known[key].arrival))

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
        tried = self._spares_tried[handle]
        while (
            spare in self.known or spare in self._joined_to or spare in self._keys_by_handle or spare == USER
        ):
            self._spares_tried[handle] = tried
            rounds, letter = divmod(tried, 25)
            spare, tried = handle + chr(ord("b") + letter) * (1 + rounds), tried + 1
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

    def spoken_of(self, text: str) -> list[str]:
        """Those whom the text may name, and then those whom it may describe; the latest first."""
        self._list_descriptions()
        spoken = [word for word in dict.fromkeys(words(text)) if word not in lexicon.FILLER]
        names = [("name", part) for word in spoken for part in (stem(word), *_pairs_of_signs(word))]
        descriptions = [heading for word in spoken for heading in _described_by(word)]
        keys: list[str] = []
        for headings in (names, descriptions):
            rare = [heading for heading in headings if len(self._index.get(heading, ())) <= COMMON]
            keys += reversed(self._listed(rare))
        return list(dict.fromkeys(keys))

    def close_family(self) -> list[str]:
        """By their descriptions; and whoever else has spoken."""
        self._list_descriptions()
        return self._listed(["close"])

    def speaking_as(self, name: str) -> list[str]:
        return self._listed([("speaks as", words(name)), ("speaks as", words(masked(name)))])

    def relatives(self) -> Iterator[Iterable[str]]:
        """In groups that are described alike, and all named or all unnamed."""
        self._list_descriptions()
        return iter(self._relatives.values())

    def plurals(self) -> list[str]:
        """Those that stand for several relatives."""
        self._list_descriptions()
        return self._listed(["plural"])

    def has_named_members(self, key: str) -> bool:
        """Whether `my kids` are known one by one: as many of them as it says, and at least two."""
        plural = self.profiles.get(key)
        if plural is None or not plural.is_plural:
            return False
        self._list_descriptions()
        named = sum(
            len(keys)
            for alike, keys in self._relatives.items()
            if alike.name and any(route_fit(*pair) >= FITS for pair in product(plural.routes, alike.routes))
        )
        counts = (lexicon.NUMBERS.get(word, word) for word in words(plural.mention))
        return named >= max([2, *(int(count) for count in counts if count in lexicon.NUMBERS.values())])

    def placed(self, described: Profile) -> Profile:
        """With each named possessor followed to who they are."""
        anchors = {route.anchor for view in described.views for route in view.routes} - {ME, OTHER, UNSTATED}
        if not anchors:
            return described
        possessors = self._listed(("possessor", anchor.partition(" ")[0]) for anchor in anchors)
        return described.placed(routes_by_name(self.profiles[key] for key in possessors))

    def has_possessor(self, anchor: str) -> bool:
        """Whether somebody has the name that a route starts from."""
        return bool(self._index.get(("possessor", anchor.partition(" ")[0])))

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
        headings += (("speaks as", words(name)) for name in self.known[key].speaks_as)
        listings = [self._index[heading] for heading in headings]
        if self._lists_descriptions:
            listings += self._listings_by_description(key)
        for listing in listings:
            listing[key] = None
        self._listed_in[key] = listings

    def _list_descriptions(self) -> None:
        if not self._lists_descriptions:
            self._lists_descriptions = True
            for key in self.known:
                self._list(key)

    def _listings_by_description(self, key: str) -> Iterator[_Listing]:
        entry, own = self.known[key], self.profiles[key]
        if entry.speaks_as or is_close(route.steps for route in own.routes if route.anchor == ME):
            yield self._index["close"]
        for word in words(" ".join((entry.entity.mention, *entry.entity.also))):
            yield from (self._index[heading] for heading in _described_by(word))
        if own.is_relative and own.is_plural:
            yield self._index["plural"]
        if own.is_relative:
            any_name = ("*",) if own.name else ()
            yield self._relatives[own._replace(mention="", name=any_name, others=(), accents=frozenset())]

    def _release(self, entry: Known) -> None:
        key = entry.entity.handle
        for names, keys in ((entry.handles, self._keys_by_handle), (entry.joined, self._joined_to)):
            for name in names:
                if keys.get(name) == key:
                    del keys[name]

    def _unlist(self, key: str) -> None:
        for listing in self._listed_in.pop(key, ()):
            listing.pop(key, None)


def masked(name: str) -> str:
    """Stands for a forgotten name, which an application may go on giving as the speaker's."""
    return sha256(" ".join(words(name)).encode()).hexdigest()[:8]


@lru_cache(maxsize=8192)
def _described_by(word: str) -> tuple[Hashable, ...]:
    """The headings of a word in a description. `mum` and `mother` share one."""
    if word in lexicon.FILLER:
        return ()
    term = term_for(word)
    return (("word", stem(word)), ("term", term)) if term else (("word", stem(word)),)


def _pairs_of_signs(word: str) -> Iterator[str]:
    """Chinese puts no space round a name."""
    return map("".join, pairwise(word if is_unspaced(word) else ""))

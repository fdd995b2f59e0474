"""All that identifies an entity, apart from its facts."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.mention import Mention, Name, anchor_of, is_plural, is_speaker, read_mention
from ftest.core.identity.names import name_words
from ftest.core.identity.phrase import term_for
from ftest.core.identity.routes import ME, OTHER, UNSTATED, Route, Step, continued, route_fit
from ftest.core.identity.ties import plain_tie
from ftest.core.identity.words import POSSESSIVE, accents, stem, tokens, words
from ftest.core.records.facts import USER, Entity
from ftest.core.records.ontology import Ontology

GENERIC_STEMS = frozenset(map(stem, lexicon.GENERIC))

RoutesByName = Mapping[str, tuple[Route, ...]]
"""Who each named person is, by the anchor that their name makes."""


class Profile(NamedTuple):
    """An entity by its main description. Its other descriptions and names are Profiles in `others`."""

    type: str
    mention: str
    person: bool
    name: Name = ()
    routes: tuple[Route, ...] = ()  # of a thing: to its owner
    familiar: bool = False  # the lexicon has its noun
    gender: str | None = None
    wording: frozenset[str] = frozenset()  # stems that the lexicon does not explain
    generic: frozenset[str] = frozenset()  # of a thing: `lesson`, `club`
    others: tuple["Profile", ...] = ()
    accents: frozenset[tuple[str, frozenset[str]]] = frozenset()  # of a person's name, by word

    @property
    def views(self) -> tuple["Profile", ...]:
        """The main description, and then the others."""
        return (self, *self.others)

    @property
    def names(self) -> list[Name]:
        if not self.others:
            return [self.name] if self.name else []
        return list(dict.fromkeys(view.name for view in self.views if view.name))

    @property
    def last_steps(self) -> list[Step]:
        """What they are to somebody, by any description."""
        return [route.steps[-1] for view in self.views for route in view.routes if route.steps]

    @property
    def any_gender(self) -> str | None:
        """By the first description that gives one."""
        return next((view.gender for view in self.views if view.gender), None)

    @property
    def described(self) -> bool:
        if self.routes or self.wording or self.generic:
            return True
        return any(view.described for view in self.others)

    @property
    def anonymous(self) -> bool:
        """`he`, `someone`: it could be anybody."""
        return not (self.name or self.described or self.names)

    @property
    def understood(self) -> bool:
        """The lexicon explains every step of this one description."""
        return self.familiar and all(step.is_known for route in self.routes for step in route.steps)

    @property
    def is_relative(self) -> bool:
        return self.person and any(route.steps[-1].is_kin for route in self.routes)

    @property
    def is_plural(self) -> bool:
        """Several people. One with a name of their own is one, even if the mention is `my twins`."""
        has_own_name = bool(self.name) and "and" not in self.name
        return self.person and not has_own_name and is_plural(self.mention)

    def also_called(self, name: Name) -> "Profile":
        if name in self.names:
            return self
        return self._replace(others=(*self.others, Profile(self.type, "", self.person, name)))

    def as_possessor(self) -> list[Route]:
        """How a description of somebody else may begin with this person: `my sister's`, `Dana's`."""
        routes = list(self.routes)
        if self.name:
            routes.append(Route(anchor_of(self.name)))
        return routes

    def placed(self, known: RoutesByName) -> "Profile":
        """If Dana is my sister, `Dana's husband` is also `my sister's husband`, and nobody else's."""
        if not self.others and not any(route.anchor in known for route in self.routes):
            return self
        routes: list[Route] = []
        for route in self.routes:
            starts = known.get(route.anchor, ())
            routes.append(route._replace(placed=True) if starts else route)
            routes += continued(list(starts), [route.steps]) if route.steps else starts
        return self._replace(routes=tuple(routes), others=tuple(view.placed(known) for view in self.others))


def profile(entity: Entity, ontology: Ontology) -> Profile:
    """Of an entity by itself: a relation to another entity is only known to be somebody's."""
    if not entity.attrs and not entity.also:
        return _read(entity.type, ontology.is_person(entity.type), entity.mention, entity.name)
    to_the_speaker = entity.relation and is_speaker(entity.relation.other)
    return _read_whole(entity, ontology, [Route(ME if to_the_speaker else OTHER)])


def profiles(entities: Iterable[Entity], ontology: Ontology) -> dict[str, Profile]:
    """By handle, with a relation to another of these entities followed through."""
    entities = list(entities)
    found = {entity.handle: profile(entity, ontology) for entity in entities}
    for entity in entities:
        other = entity.relation and entity.relation.other
        if other and other != USER and other in found and (starts := found[other].as_possessor()):
            found[entity.handle] = _read_whole(entity, ontology, starts)
    return found


def routes_by_name(people: Iterable[Profile]) -> dict[str, tuple[Route, ...]]:
    """For `Profile.placed`. Somebody stands under their whole name, and under its first word."""
    known: dict[str, tuple[Route, ...]] = {}
    for person in people:
        if person.person and person.name and person.familiar:
            for anchor in {anchor_of(person.name), anchor_of(person.name[:1])}:
                known[anchor] = known.get(anchor, ()) + person.routes
    return known


def _read_whole(entity: Entity, ontology: Ontology, relation_starts: list[Route]) -> Profile:
    """With its `attrs.rel`, which starts from one of those routes, and its other descriptions."""
    person = ontology.is_person(entity.type)
    main = _read(entity.type, person, entity.mention, entity.name)
    if entity.relation and person:
        main = _with_relation(main, entity.relation.word.casefold(), relation_starts)
    others = list(main.others)
    for wording in entity.also:
        repeats_the_name = not set(main.name).isdisjoint(words(wording))
        other = _read(entity.type, person, wording, entity.name if repeats_the_name else None)
        others += (view._replace(others=()) for view in other.views)
    return main._replace(others=tuple(others))


@lru_cache(maxsize=8192)
def _read(entity_type: str, person: bool, mention: str, name: str | None) -> Profile:
    read = _read_person if person else _read_thing
    return read(entity_type.casefold(), mention, name or "")


def _read_person(entity_type: str, mention: str, name: str) -> Profile:
    own_name = name_words(name)
    said = read_mention(mention, own_name)
    title_gender = lexicon.TITLES.get(words(name)[0]) if own_name else None

    def view(part: Mention) -> Profile:
        return Profile(
            entity_type,
            mention,
            person=True,
            name=own_name or said.name,
            routes=part.routes,
            familiar=part.familiar,
            gender=part.gender or title_gender,
            wording=part.wording,
        )

    asides = list(said.asides)
    is_only_a_term = len(own_name) == 1 and term_for(own_name[0]) and own_name[0] not in lexicon.ALSO_NAMES
    if is_only_a_term and not said.routes:
        asides.append(read_mention(own_name[0]))  # somebody whose name is given as Mom is also a mother
    return view(said)._replace(others=tuple(map(view, asides)), accents=accents(name))


def _read_thing(entity_type: str, mention: str, name: str) -> Profile:
    spoken = tokens(mention)
    owners: tuple[Route, ...] = ()
    if POSSESSIVE in spoken[:-1] and POSSESSIVE not in tokens(name):  # Theo's Kumon, but not Luigi's Pizza
        last = len(spoken) - 1 - spoken[::-1].index(POSSESSIVE)
        owners, spoken = _owner_routes(spoken[:last]), spoken[last + 1 :]
    content = {stem(word) for word in words(" ".join(spoken)) if word not in lexicon.FILLER} - {"it"}
    return Profile(
        entity_type,
        mention,
        person=False,
        name=tuple(word for word in words(name) if word not in lexicon.ARTICLES),
        routes=owners,
        wording=frozenset(content - GENERIC_STEMS),
        generic=frozenset(content & GENERIC_STEMS),
    )


def _owner_routes(spoken: list[str]) -> tuple[Route, ...]:
    owner = read_mention(" ".join(spoken).replace(f" {POSSESSIVE}", POSSESSIVE))
    if owner.routes:
        return owner.routes
    return (Route(anchor_of(owner.name)),) if owner.familiar or owner.gender or owner.name else ()


def _with_relation(person: Profile, word: str, starts: list[Route]) -> Profile:
    """`attrs.rel` only fills what the mention leaves open, since models often write one backwards."""
    stated = read_mention(f"my {plain_tie(word)}")
    if not stated.familiar:
        return person
    if not person.routes or not person.familiar:
        routes = continued(starts, [route.steps for route in stated.routes]) + person.routes
        return person._replace(routes=routes, familiar=True, gender=person.gender or stated.gender)

    # The mention says what they are (`the mother`), so the relation can only say whose.
    ownerless = [route for route in person.routes if route.anchor in (UNSTATED, OTHER)]
    agreeing = []
    for route in ownerless:
        if any(route_fit(route._replace(anchor=ME), other) for other in stated.routes):
            agreeing.append(route.steps)
    if not agreeing or (ownerless[0].anchor == OTHER and starts == [Route(ME)]):
        return person
    return person._replace(routes=continued(starts, agreeing))

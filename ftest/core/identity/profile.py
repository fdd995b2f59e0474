"""All that identifies an entity, apart from its facts."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.mention import Mention, anchor_of, is_speaker, read_mention
from ftest.core.identity.names import name_words
from ftest.core.identity.phrase import term_for
from ftest.core.identity.relation import ME, OTHER, UNSTATED, Route, fit
from ftest.core.identity.ties import plain_tie
from ftest.core.identity.words import POSSESSIVE, accents, stem, tokens, words
from ftest.core.records.facts import USER, Entity
from ftest.core.records.ontology import Ontology

GENERIC = frozenset(map(stem, lexicon.GENERIC))


class Profile(NamedTuple):
    type: str
    mention: str
    person: bool
    name: tuple[str, ...] = ()
    relations: tuple[Route, ...] = ()  # of a thing: its owner's
    familiar: bool = False
    gender: str | None = None
    wording: frozenset[str] = frozenset()
    generic: frozenset[str] = frozenset()  # of a thing: `lesson`, `club`
    others: tuple["Profile", ...] = ()  # by its other descriptions and names
    accents: frozenset[tuple[str, frozenset[str]]] = frozenset()  # of a person's name, by word

    @property
    def views(self) -> tuple["Profile", ...]:
        return (self, *self.others)

    @property
    def names(self) -> list[tuple[str, ...]]:
        if not self.others:
            return [self.name] if self.name else []
        return list(dict.fromkeys(view.name for view in self.views if view.name))

    @property
    def described(self) -> bool:
        return bool(self.relations or self.wording or self.generic) or any(
            one.described for one in self.others
        )

    @property
    def anonymous(self) -> bool:
        """`he`, `someone`: it could be anybody."""
        return not (self.name or self.described or self.names)

    @property
    def understood(self) -> bool:
        """The lexicon explains every step of this one description."""
        return self.familiar and all(step.known for one in self.relations for step in one.steps)


def profile(entity: Entity, ontology: Ontology) -> Profile:
    """Of an entity by itself: a relation to another entity is only known to be somebody's."""
    if not entity.attrs and not entity.also:
        return _profile(entity.type, ontology.is_person(entity.type), entity.mention, entity.name)
    rel = entity.relation
    return _whole(entity, ontology, [Route(ME if rel and is_speaker(rel.other) else OTHER, ())])


def profiles(entities: Iterable[Entity], ontology: Ontology) -> dict[str, Profile]:
    """By handle, with a relation to another of these entities followed through."""
    entities = list(entities)
    found = {entity.handle: profile(entity, ontology) for entity in entities}
    for entity in entities:
        rel = entity.relation
        if rel and rel.other != USER and (target := found.get(rel.other)) and (starts := ways_to(target)):
            found[entity.handle] = _whole(entity, ontology, starts)
    return found


def ways_to(one: Profile) -> list[Route]:
    """How a description of somebody else may begin with this person: `my sister's`, `Dana's`."""
    return [*one.relations, *([Route(anchor_of(one.name), ())] if one.name else [])]


def also_called(one: Profile, name: tuple[str, ...]) -> Profile:
    if name in one.names:
        return one
    return one._replace(others=(*one.others, Profile(one.type, "", one.person, name)))


def _whole(entity: Entity, ontology: Ontology, rel_starts: list[Route]) -> Profile:
    person = ontology.is_person(entity.type)
    own = _profile(entity.type, person, entity.mention, entity.name)
    if rel := entity.relation:
        own = _with_rel(own, rel.word.casefold(), rel_starts)
    if not entity.also:
        return own
    others = (view for text in entity.also for view in _other(text, entity, own).views)
    return own._replace(others=(*own.others, *(view._replace(others=()) for view in others)))


def _other(wording: str, entity: Entity, own: Profile) -> Profile:
    """Another description, which may hold the name again, or another name."""
    repeats_name = not set(own.name).isdisjoint(words(wording))
    return _profile(entity.type, own.person, wording, entity.name if repeats_name else None)


def with_possessors(one: Profile, known: Mapping[str, tuple[Route, ...]]) -> Profile:
    """If Dana is my sister, `Dana's husband` is also `my sister's husband`, and nobody else's."""
    if one.others:
        one = one._replace(others=tuple(with_possessors(view, known) for view in one.others))
    if not any(relation.anchor in known for relation in one.relations):
        return one
    relations: list[Route] = []
    for relation in one.relations:
        starts = known.get(relation.anchor, ())
        relations.append(relation._replace(placed=bool(starts)))
        relations += [
            new for start in starts for new in (start.then(relation.steps) if relation.steps else [start])
        ]
    return one._replace(relations=tuple(relations))


def relations_by_name(people: Iterable[Profile]) -> dict[str, tuple[Route, ...]]:
    known: dict[str, tuple[Route, ...]] = {}
    for one in people:
        if one.person and one.name and one.familiar:
            for anchor in dict.fromkeys((anchor_of(one.name), anchor_of(one.name[:1]))):
                known[anchor] = known.get(anchor, ()) + one.relations
    return known


@lru_cache(maxsize=8192)
def _profile(entity_type: str, person: bool, mention: str, name: str | None) -> Profile:
    if not person:
        return _thing(entity_type, mention, name)
    own_name = name_words(name) if name else ()
    said = read_mention(mention, own_name)
    title = lexicon.TITLES.get(words(name)[0]) if name and own_name else None

    def view(part: Mention) -> Profile:
        return Profile(
            entity_type.casefold(), mention, True, own_name or said.name, part.relations, part.familiar,
            part.gender or title, part.wording,
        )  # fmt: skip

    parts = list(said.asides)
    if (
        len(own_name) == 1
        and not said.relations
        and own_name[0] not in lexicon.ALSO_NAMES
        and term_for(own_name[0])
    ):
        parts.append(read_mention(own_name[0]))  # somebody whose name is given as Mom is also a mother
    return view(said)._replace(others=tuple(map(view, parts)), accents=accents(name or ""))


def _thing(entity_type: str, mention: str, name: str | None) -> Profile:
    spoken = tokens(mention)
    owned = POSSESSIVE in spoken[:-1] and POSSESSIVE not in tokens(name or "")
    cut = len(spoken) - spoken[::-1].index(POSSESSIVE) if owned else 0
    owner = read_mention(" ".join(spoken[: cut - 1]).replace(f" {POSSESSIVE}", POSSESSIVE)) if cut else None
    owners: tuple[Route, ...] = ()
    if owner and (owner.relations or owner.familiar or owner.gender or owner.name):
        owners = owner.relations or (Route(anchor_of(owner.name), ()),)
    content = {stem(word) for word in words(" ".join(spoken[cut:])) if word not in lexicon.FILLER} - {"it"}
    own_name = tuple(word for word in words(name or "") if word not in lexicon.ARTICLES)
    return Profile(
        entity_type.casefold(),
        mention,
        False,
        own_name,
        owners,
        wording=frozenset(content - GENERIC),
        generic=frozenset(content & GENERIC),
    )


def _with_rel(own: Profile, word: str, starts: list[Route]) -> Profile:
    """The rel only fills what the mention leaves open, since models often write one backwards."""
    stated = read_mention(f"my {plain_tie(word)}")
    if not own.person or not stated.familiar:
        return own
    if not own.relations or not own.familiar:
        relations = tuple(
            new for start in starts for rel in stated.relations for new in start.then(rel.steps)
        )
        return own._replace(
            relations=relations + own.relations, familiar=True, gender=own.gender or stated.gender
        )
    vague = [relation for relation in own.relations if relation.anchor in (UNSTATED, OTHER)]
    agreed = [one for one in vague if any(fit(one._replace(anchor=ME), rel) for rel in stated.relations)]
    if not agreed or (vague[0].anchor == OTHER and starts == [Route(ME, ())]):
        return own
    return own._replace(
        relations=tuple(new for start in starts for one in agreed for new in start.then(one.steps))
    )

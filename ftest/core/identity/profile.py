"""All that identifies an entity, apart from its facts."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.mention import anchor_of, is_speaker, read_mention
from ftest.core.identity.names import is_person, name_words
from ftest.core.identity.relation import ME, OTHER, UNSTATED, Relation, fit
from ftest.core.identity.words import POSSESSIVE, stem, tokens, words
from ftest.core.records.facts import USER, Entity

_GENERIC = frozenset(map(stem, lexicon.GENERIC))


class Profile(NamedTuple):
    type: str
    mention: str
    person: bool
    name: tuple[str, ...] = ()
    relations: tuple[Relation, ...] = ()  # of a thing: its owner's
    familiar: bool = False
    gender: str | None = None
    wording: frozenset[str] = frozenset()
    generic: frozenset[str] = frozenset()  # of a thing: `lesson`, `club`

    @property
    def anonymous(self) -> bool:
        """`he`, `someone`: it could be anybody."""
        return not (self.name or self.relations or self.wording or self.generic)


def stated_relation(entity: Entity) -> tuple[str, str] | None:
    """`attrs.rel` taken apart: `spouse_of:user` is (spouse_of, user). A bare `husband` is the speaker's."""
    if not entity.attrs:
        return None
    rel = next(
        (entity.attrs[key] for key in ("rel", "relation", "relationship") if entity.attrs.get(key)), ""
    )
    word, _, target = rel.partition(":")
    return (word.strip().casefold(), target.strip() or USER) if word.strip() else None


def profile(entity: Entity) -> Profile:
    """Of an entity by itself: a relation to another entity is only known to be somebody's."""
    own = _profile(entity.type, entity.mention, entity.name)
    if rel := stated_relation(entity):
        return _with_rel(own, rel[0], [Relation(ME if is_speaker(rel[1]) else OTHER, ())])
    return own


def profiles(entities: Iterable[Entity]) -> dict[str, Profile]:
    """By handle, with a relation to another of these entities followed through."""
    entities = list(entities)
    found = {entity.handle: profile(entity) for entity in entities}
    for entity in entities:
        rel = stated_relation(entity)
        if rel and rel[1] != USER and (target := found.get(rel[1])):
            starts = [*target.relations, *([Relation(anchor_of(target.name), ())] if target.name else [])]
            if starts:
                found[entity.handle] = _with_rel(
                    _profile(entity.type, entity.mention, entity.name), rel[0], starts
                )
    return found


def with_possessors(one: Profile, known: Mapping[str, tuple[Relation, ...]]) -> Profile:
    """If Dana is my sister, `Dana's husband` is also `my sister's husband`, and nobody else's."""
    if not any(relation.anchor in known for relation in one.relations):
        return one
    relations: list[Relation] = []
    for relation in one.relations:
        starts = known.get(relation.anchor, ())
        relations.append(relation._replace(placed=bool(starts)))
        relations += [
            new for start in starts for new in (start.then(relation.steps) if relation.steps else [start])
        ]
    return one._replace(relations=tuple(relations))


def relations_by_name(people: Iterable[Profile]) -> dict[str, tuple[Relation, ...]]:
    known: dict[str, tuple[Relation, ...]] = {}
    for one in people:
        if one.person and one.name and one.familiar:
            for anchor in dict.fromkeys((anchor_of(one.name), anchor_of(one.name[:1]))):
                known[anchor] = known.get(anchor, ()) + one.relations
    return known


@lru_cache(maxsize=8192)
def _profile(entity_type: str, mention: str, name: str | None) -> Profile:
    if not is_person(entity_type):
        return _thing(entity_type, mention, name)
    own_name = name_words(name) if name else ()
    said = read_mention(mention, own_name)
    title = lexicon.TITLES.get(words(name)[0]) if name and own_name else None
    return Profile(
        entity_type.casefold(),
        mention,
        True,
        own_name or said.name,
        said.relations,
        said.familiar,
        said.gender or title,
        said.wording,
    )


def _thing(entity_type: str, mention: str, name: str | None) -> Profile:
    spoken = tokens(mention)
    cut = len(spoken) - spoken[::-1].index(POSSESSIVE) if POSSESSIVE in spoken[:-1] and not name else 0
    owner = read_mention(" ".join(spoken[: cut - 1]).replace(f" {POSSESSIVE}", POSSESSIVE)) if cut else None
    owners: tuple[Relation, ...] = ()
    if owner and (owner.relations or owner.familiar or owner.gender or owner.name):
        owners = owner.relations or (Relation(anchor_of(owner.name), ()),)
    content = {stem(word) for word in words(" ".join(spoken[cut:])) if word not in lexicon.FILLER} - {"it"}
    own_name = tuple(word for word in words(name or "") if word not in lexicon.ARTICLES)
    return Profile(
        entity_type.casefold(),
        mention,
        False,
        own_name,
        owners,
        wording=frozenset(content - _GENERIC),
        generic=frozenset(content & _GENERIC),
    )


def _with_rel(own: Profile, word: str, starts: list[Relation]) -> Profile:
    """The rel only fills what the mention leaves open, since models often write one backwards."""
    stated = read_mention("my " + word.removesuffix("_of").replace("_", " "))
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
    if not agreed or (vague[0].anchor == OTHER and starts == [Relation(ME, ())]):
        return own
    return own._replace(
        relations=tuple(new for start in starts for one in agreed for new in start.then(one.steps))
    )

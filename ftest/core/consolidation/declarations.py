"""What is kept of an entity that is declared more than once: its best name, and every description."""

from dataclasses import replace
from functools import reduce

from ftest.core.identity.names import name_words
from ftest.core.identity.profile import profile
from ftest.core.identity.routes import OTHER, UNSTATED
from ftest.core.identity.words import accents, words
from ftest.core.records.facts import USER, Entity, Resolution
from ftest.core.records.ontology import Ontology

_MOST_DESCRIPTIONS = 8  # kept beside the main one


def merged(old: Entity, new: Entity, ontology: Ontology) -> Entity:
    keeps_name = old.name and _says_no_more(new.name or "", old.name)
    both = replace(old, attrs={**old.attrs, **new.attrs})
    if old.relation and _tells_relation(old, ontology) and not _tells_relation(new, ontology):
        both = both.with_relation(old.relation)
    tells_more = new.mention != old.mention and _detail(new, ontology) > _detail(old, ontology)
    main, other = (new, old) if tells_more else (old, new)
    both = named(replace(both, mention=main.mention), old.name if keeps_name else new.name)
    return reduce(described_too, (other.mention, *new.also), both)


def _says_no_more(new: str, old: str) -> bool:
    """Neither `Pryce` nor `Mr Pryce` replaces `Edmund Pryce`."""
    if words(new) == words(old):
        return accents(new) <= accents(old)
    return set(words(new)) <= set(words(old)) or set(name_words(new)) < set(name_words(old))


def _tells_relation(entity: Entity, ontology: Ontology) -> bool:
    """Whether its `rel` does: small models also put `likes:tea` there."""
    return profile(replace(entity, mention="", also=()), ontology).familiar


def _detail(entity: Entity, ontology: Ontology) -> int:
    """How much a mention tells of who somebody is."""
    own = profile(replace(entity, attrs={}, also=()), ontology)
    if not own.person or not own.familiar:
        return 0 if own.anonymous else 1
    last = own.routes[0].steps[-1]
    return 2 + bool(last.order) + (own.routes[0].anchor not in (OTHER, UNSTATED))


def described_too(entity: Entity, wording: str) -> Entity:
    known = (entity.mention, entity.name or "", *entity.also)
    if len(entity.also) >= _MOST_DESCRIPTIONS or words(wording) in map(words, known) or entity.handle == USER:
        return entity
    return replace(entity, also=(*entity.also, wording))


def named(entity: Entity, name: str | None) -> Entity:
    resolution: Resolution = "resolved" if name or entity.handle == USER else "nil_placeholder"
    if (entity.name, entity.resolution) == (name, resolution):
        return entity
    return replace(entity, name=name, resolution=resolution)

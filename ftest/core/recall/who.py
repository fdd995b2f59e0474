"""Whom an application means by a name or a description."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import product
from typing import Literal

from ftest.core.consolidation.spells import holds_on
from ftest.core.consolidation.store import Store
from ftest.core.errors import InputError
from ftest.core.identity.mention import is_speaker
from ftest.core.identity.names import described
from ftest.core.identity.profile import Profile, profile
from ftest.core.identity.routes import FITS, UNSTATED, route_fit
from ftest.core.identity.ties import tie_from
from ftest.core.identity.verdict import compare_entities
from ftest.core.identity.words import stem, words
from ftest.core.phrasing import quoted
from ftest.core.records.facts import USER, Entity

_KEY = re.compile(r".*\[(.+)\]", re.DOTALL)
_OURS = re.compile(r"^(?:my|our) ", re.IGNORECASE)
_ANYBODYS = re.compile(r"^(?:my|our|the) ", re.IGNORECASE)


def only_one(store: Store, text: str, today: date | None) -> str | None:
    """The key of the entity that the text fits; None if it fits nobody. It never guesses.

    If it fits several, or may fit one, an InputError lists them, each in a form that then fits only that one.
    """
    text, known = text.strip(), store.roster.known
    if is_speaker(text):
        return USER
    if (exact := _KEY.fullmatch(text)) and (exact[1] in known or exact[1] == USER):
        return exact[1]
    fits = {key: _fit(store, text, key, today) for key in known} if words(text) else {}
    sure = [key for key, fit in fits.items() if fit in ("exact", "sure")]
    if any(store.roster.profiles[key].person for key in sure):  # `Tammy` is not `tea with Tammy`
        sure = [key for key in sure if store.roster.profiles[key].person or fits[key] == "exact"]
    candidates = sure or [key for key, fit in fits.items() if fit == "perhaps"]
    if len(sure) != 1 and candidates:
        listed = ", ".join(quoted(f"{described(known[key].entity)} [{key}]") for key in candidates)
        raise InputError(
            f"{quoted(text)} {'fits more than one' if sure else 'may not fit'}; say which: {listed}"
        )
    return sure[0] if sure else None


def _fit(store: Store, text: str, key: str, today: date | None) -> Literal["exact", "sure", "perhaps", "no"]:
    """`my daughter` perhaps fits `our kid`, and so does `my kids`."""
    entry = store.roster.known[key]
    entity = entry.entity
    if words(text) in map(words, (entity.name or "", entity.mention, *entity.also, *entry.speaks_as)):
        return "exact"
    wanted = store.roster.placed(profile(Entity("", entity.type, text), store.ontology))
    told = list(_told_as(store, key, today))
    if words(_OURS.sub("my ", text)) in map(words, told):
        return "sure"
    if all(route.anchor == UNSTATED for route in wanted.routes):  # `Mum` is not just anybody's
        told = [description for description in told if _OURS.match(description)]
    stored = store.roster.placed(profile(replace(entity, also=(*entity.also, *told)), store.ontology))
    verdict = compare_entities(stored, wanted)
    if verdict.answer != "same" or not _has_every_word(entity, wanted):
        species = _species(store, key)
        return "perhaps" if species and words(species) == words(_ANYBODYS.sub("", text)) else "no"
    if not stored.person and _OURS.match(text) and re.search(r"['’]s ", entity.mention):
        return "perhaps"  # `our dog`, of `Mia's dog`
    if verdict.by_name:
        return "sure"
    gender = stored.any_gender or entry.gender
    if wanted.name or not _has_the_possessor(stored, wanted) or len({gender, wanted.gender} - {None}) > 1:
        return "no"
    if stored.is_plural != wanted.is_plural:
        return "perhaps" if wanted.is_plural else "no"
    return "sure" if _details(wanted) <= _details(stored) | {gender} else "perhaps"


def _told_as(store: Store, key: str, today: date | None) -> Iterator[str]:
    """The descriptions that the facts which hold amount to: `my nanny`, `Noah's teacher`, `my dog`."""
    ledger = store.facts.ledger
    entries = (ledger.entries[fact_id] for fact_id in (ledger.touching(key) if key != USER else ()))
    for entry in entries:
        if not holds_on(entry.fact, today):
            continue
        other = next((end for end in entry.fact.ends if end != key), USER)
        if entry.predicate.name == "has_pet":
            word = _species(store, key)
        else:
            word = tie_from(entry.tie, other) if entry.tie and entry.tie.other else None
        if word and other == USER:
            yield f"my {word}"
        elif word and (name := store.roster.known[other].entity.name):
            yield f"{name}'s {word}"


def _species(store: Store, key: str) -> str | None:
    ledger = store.facts.ledger
    return next((ledger.entries[fact_id].value for fact_id in ledger.about(key, "species")), None)


def _details(person: Profile) -> set[str | None]:
    """Of the last step to them: female, older, second."""
    return {detail for step in person.last_steps for detail in step.details if detail}


def _has_every_word(entity: Entity, wanted: Profile) -> bool:
    """`my friend from work` is not my friend from choir, nor is `Grace Chen` any Grace."""
    own = words(" ".join((entity.name or "", entity.mention, *entity.also)))
    return wanted.wording.union(map(stem, wanted.name)) <= set(map(stem, own))


def _has_the_possessor(stored: Profile, wanted: Profile) -> bool:
    """`Dana's sister` is not just anybody's sister."""
    if all(route.anchor == UNSTATED for route in wanted.routes):
        return True
    routes = [route for view in stored.views for route in view.routes]
    return any(route_fit(*pair) >= FITS for pair in product(routes, wanted.routes))

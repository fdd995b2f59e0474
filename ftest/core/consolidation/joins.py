"""Whether two declarations are of one entity: under one handle, or under two."""

from difflib import SequenceMatcher

from ftest.core.identity import lexicon
from ftest.core.identity.descriptions import (
    descriptions_conflict,
    descriptions_differ,
)
from ftest.core.identity.names import same_name
from ftest.core.identity.profile import Profile
from ftest.core.identity.routes import OTHER, UNSTATED, Route, Step
from ftest.core.identity.verdict import accents_conflict, compare_entities, compare_names
from ftest.core.identity.words import stem, words
from ftest.core.records.facts import Entity


def continues(new: Entity, before: Profile, after: Profile) -> bool:
    """Whether a handle that is declared again still means the same. It is trusted where nothing denies it."""
    if before.person != after.person:
        return False
    if not before.person:
        return _is_the_thing_again(new, before, after)
    if compare_names(before, after) != "different":
        return compare_entities(before, after).answer != "different"
    # A name that is nearly the old one is a correction; any other is somebody else.
    return not descriptions_conflict(before, after) and (
        SequenceMatcher(None, " ".join(before.name), " ".join(after.name)).ratio() >= 0.7
        or (after.familiar and not set(after.name) & set(words(after.mention)))
    )


def told_apart(old: Entity, new: Entity, before: Profile, after: Profile) -> bool:
    """Whether two handles that might be one were described as two. Here the model is trusted too."""
    first, second = _describing_words(old), _describing_words(new)
    if before.person != after.person or not lexicon.ANOTHER.isdisjoint(
        set(words(new.mention)) - set(words(old.mention))
    ):
        return True
    if not before.person:
        return descriptions_conflict(before, after) or not (first <= second or second <= first)
    suffixes = lexicon.SUFFIXES.intersection(set(before.name) ^ set(after.name))
    unshared = before.wording and after.wording and before.wording.isdisjoint(after.wording)
    return (
        bool(suffixes or unshared)
        or accents_conflict(before, after)
        or _share_only_parts(old.name or "", new.name or "")
        or descriptions_conflict(before, after)
        or descriptions_differ(before, after)
    )


def may_be_namesakes(one: Profile, other: Profile) -> bool:
    """Both are described, as a family may have two of: two cousins called Nick, but just one wife."""
    return one.described and other.described and set(sole_routes(one)).isdisjoint(sole_routes(other))


def sole_routes(one: Profile) -> list[Route]:
    """The ways to them that lead to just one person: `my wife`, `Dana's mother`, but not `my sister`."""
    if not one.person or one.wording or not one.understood:
        return []
    ways = (way for way in one.routes if way.anchor not in (OTHER, UNSTATED))
    return [Route(way.anchor, tuple(map(_plain, way.steps))) for way in ways if all(map(_is_sole, way.steps))]


def _share_only_parts(one: str, other: str) -> bool:
    """José María is not María José, nor is Marie Anne-Marie."""
    first, second = words(one), words(other)
    if set(first) == set(second):
        return first != second
    short, long = (first, other) if len(first) < len(second) else (second, one)
    return any(short == words(part)[1:] for part in long.split() if short)


def _is_sole(step: Step) -> bool:
    is_partner = step.kind.partition("/")[0] == lexicon.PARTNER
    return not step.ordinal and (is_partner or (step.kind == lexicon.PARENT and step.gender is not None))


def _plain(step: Step) -> Step:
    """My wife is my partner too."""
    return Step(step.kind, step.gender) if step.kind == lexicon.PARENT else Step(lexicon.PARTNER)


def _is_the_thing_again(new: Entity, before: Profile, after: Profile) -> bool:
    if before.name and same_name(before.name, after.name):
        return True
    if descriptions_conflict(before, after):
        return False
    if before.type != after.type:
        return bool(compare_entities(before, after).likeness)
    refers_back = not after.name and words(after.mention)[:1] in (("the",), ("that",), ("this",))
    # `a cafe`, and then `Blue Door`
    gets_its_name = bool(new.name and not before.name and not new.name.islower())
    return refers_back or gets_its_name or bool(compare_entities(before, after).likeness)


def _describing_words(entity: Entity) -> set[str]:
    told = words(" ".join((entity.mention, *entity.attrs.values())))
    return set(map(stem, set(told) - set(words(entity.name or "")) - lexicon.ARTICLES))

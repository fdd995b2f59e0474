"""Whether a declaration is of somebody known. A wrong join is the worst outcome: two who were kept apart can
be joined later, but two who were made one put an allergy on the wrong child.

Where names and descriptions leave it `unknown`, the model's handles decide: one handle is one entity, and two
are two.
"""

from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.descriptions import (
    are_one_through_a_relative,
    cannot_be_one,
    description_fit,
    descriptions_conflict,
    descriptions_differ,
    descriptions_exclude,
)
from ftest.core.identity.names import name_words
from ftest.core.identity.phrase import term_for
from ftest.core.identity.profile import Profile
from ftest.core.identity.routes import FITS, ME, OTHER, UNSTATED, Route, Step
from ftest.core.identity.verdict import Ground, accents_conflict, compare_entities, compare_names
from ftest.core.identity.words import quotes, spaced, stem, words
from ftest.core.records.facts import Entity

_NEAR_SPELLING = 0.7  # Tomas and Thomas have 0.9


class Sighting(NamedTuple):
    """One of two entities that may be the same."""

    entity: Entity
    profile: Profile  # with its possessors placed
    gender: str | None = None  # by pronouns
    is_kin: bool = False  # to the speaker, by a description or a stored tie


class TurnWords:
    """What the user's own words show about who is meant."""

    def __init__(self, text: str, said_before: set[str]) -> None:
        """`said_before` holds the words of earlier turns, and of the names in earlier conversations."""
        self.text, self._said_before = text, said_before
        self._words = set(words(text))

    @property
    def gender(self) -> str | None:
        """If all the pronouns are of one."""
        genders = {lexicon.PRONOUNS[word] for word in self._words & lexicon.PRONOUNS.keys()}
        return genders.pop() if len(genders) == 1 else None

    def gives_a_successor(self, old: Profile, name: str) -> bool:
        """`Hugh has retired, so my boss is Philippa now.` A mother or a son has none."""
        if lexicon.SUCCEEDING.isdisjoint(self._words) or not lexicon.RENAMING.isdisjoint(self._words):
            return False
        last_steps = [route.steps[-1] for route in old.routes if route.steps]
        is_for_life = any(step.is_kin and step.family != lexicon.PARTNER for step in last_steps)
        return old.person and not is_for_life and set(old.name).isdisjoint(words(name))

    @property
    def corrects(self) -> bool:
        return not self._words.isdisjoint(lexicon.CORRECTING | lexicon.RENAMING)

    def mends(self, old: Sighting, new: Sighting) -> bool:
        """Whether another name is a correction of the old one, or another name of its bearer."""
        was, now = " ".join(old.profile.name), " ".join(new.profile.name)
        if self.gives_a_successor(old.profile, now):
            return False
        if self.corrects or quotes(self.text, f"not {was}"):
            return True
        # With no such word, a near spelling is the model's own slip, unless the user said both.
        both_said = self._words.issuperset(new.profile.name) and self._said_before.issuperset(
            old.profile.name
        )
        return not both_said and SequenceMatcher(None, was, now).ratio() >= _NEAR_SPELLING

    def sets_apart(self, old: Sighting, new: Sighting) -> bool:
        """`a different Clara`, `not my sister`, `I have two mums`."""
        if old.profile.described and f" not{spaced(old.entity.mention)}" in spaced(self.text):
            return True
        kinds = {term_for(word) for word in words(new.entity.mention)} - {None}
        if any(
            first in lexicon.A_PAIR and term_for(second) in kinds
            for first, second in pairwise(words(self.text))
        ):
            return new.profile.is_relative and not singles_out(new.profile)
        first_name = new.profile.name[:1]
        return any(quotes(self.text, f"{word} {name}") for word in lexicon.ANOTHER for name in first_name)

    def brings_another(self, old: Sighting, new: Sighting) -> bool:
        """`my new boss` or `my other mom`, unless they were that from the start."""
        described_as = words(" ".join((old.entity.mention, *old.entity.also)))
        return not lexicon.ANOTHER.difference(described_as, self._said_before).isdisjoint(
            words(new.entity.mention)
        )


def keeps_its_handle(old: Sighting, new: Sighting, turn: TurnWords) -> bool:
    """Whether a handle that is declared again still means the same.

    With another name it is somebody else (the new boss), unless the turn mends the name. With only another
    description it is the same, unless the two cannot be one.
    """
    before, after = old.profile, new.profile
    if before.person != after.person:
        return False
    if not before.person:
        return _is_the_thing_again(new.entity, before, after)
    if before.is_plural != after.is_plural and not after.anonymous and not before.anonymous:
        return False
    names = compare_names(before, after)
    if names == "different" and not (_may_be_no_name(old) or _may_be_no_name(new)):
        return turn.mends(old, new) and not descriptions_conflict(before, after)
    if names == "same":
        return not descriptions_exclude(before, after) and not _generations_differ(before, after, both=True)
    return not cannot_be_one(before, after) and not turn.brings_another(old, new)


def is_under_two_handles(old: Sighting, new: Sighting, turn: TurnWords, *, in_one_conversation: bool) -> bool:
    """Whether two handles are of one entity, though the model, who was shown the first, gave a second.

    That takes the same whole name, a form of the name, a relation that one has only one of or, within one
    conversation, a description that singles somebody out. And nothing may speak against it.
    """
    before, after = old.profile, new.profile
    verdict = compare_entities(before, after)
    if before.person != after.person or (verdict.answer != "same" and not share_a_sole_route(before, after)):
        return False
    if not before.person:
        return verdict.ground == Ground.WHOLE_NAME and not _things_differ(old, new)
    if verdict.ground == Ground.OTHER_NAME or _people_differ(old, new, turn):
        return False
    if verdict.ground == Ground.WHOLE_NAME or share_a_sole_route(before, after):
        return True
    if verdict.ground == Ground.NAME_FORM:
        return _is_a_usual_form(old, new)
    return in_one_conversation and singles_out(before) and _last_step(before) == _last_step(after)


def may_be_namesakes(a: Profile, b: Profile) -> bool:
    """Both are described, as a family may have two of: two cousins called Nick, but just one wife."""
    return a.described and b.described and not share_a_sole_route(a, b)


def sole_routes(person: Profile) -> list[Route]:
    """The ways to them that lead to just one person: `my wife`, `Dana's mother`, but not `my sister`."""
    if not person.person or person.wording or not person.understood or person.is_plural:
        return []
    routes = []
    for route in person.routes:
        if route.anchor not in (OTHER, UNSTATED) and all(map(_is_sole, route.steps)):
            routes.append(Route(route.anchor, tuple(map(_plain, route.steps))))
    return routes


def _may_be_no_name(sighting: Sighting) -> bool:
    """In a script with no capitals, a mention such as 어머니 looks like a name."""
    mention = sighting.entity.mention
    return not sighting.entity.name and mention.lower() == mention.upper()


def _people_differ(old: Sighting, new: Sighting, turn: TurnWords) -> bool:
    """Whether anything at all speaks against two handles being one person."""
    before, after = old.profile, new.profile
    if before.is_plural or after.is_plural or turn.sets_apart(old, new):
        return True
    if not lexicon.ANOTHER.difference(words(old.entity.mention)).isdisjoint(words(new.entity.mention)):
        return True
    if len({_gender(old), _gender(new)} - {None}) > 1:
        return True
    if accents_conflict(before, after) or _generations_differ(before, after, both=False):
        return True
    if before.name == after.name and before.accents != after.accents and not description_fit(before, after):
        return True  # Lan and Lân
    if _titles_differ(old, new):
        return True
    if _share_only_parts(old.entity.name or "", new.entity.name or ""):
        return True
    if before.wording and after.wording and before.wording.isdisjoint(after.wording):
        return True  # my friend from work, my friend from choir
    if are_one_through_a_relative(before, after):
        return False
    return descriptions_conflict(before, after) or descriptions_differ(before, after)


def _is_a_usual_form(old: Sighting, new: Sighting) -> bool:
    """`Ida` for Ida Lund, or `Mr Pryce` for Edmund Pryce. A later word alone may be another's: María José."""
    if description_fit(old.profile, new.profile) or not (old.profile.name and new.profile.name):
        return True
    short, full = sorted((old, new), key=lambda sighting: len("".join(sighting.profile.name)))
    if any(name[0] == other[0] for name in short.profile.names for other in full.profile.names):
        return True
    written = words(short.entity.name or short.entity.mention)
    if not "".join(written).isascii() and len(full.profile.name) == 1:
        return True  # Chinese and Korean put the family's name first, with no space
    if written[0] not in lexicon.TITLES and name_words(" ".join(written)) == written:
        return False
    if old.is_kin or new.profile.is_relative:
        return False  # a family shares its surname, and nobody calls their son Dr Patel
    # A wife often takes the surname, so Mrs Pryce is Jo Pryce only if Jo is known to be a woman.
    return lexicon.TITLES.get(written[0]) != "female" or _gender(full) == "female"


def _titles_differ(old: Sighting, new: Sighting) -> bool:
    """Coach Lee is not Mrs Lee, unless their descriptions show it."""
    first, second = (_titles(sighting) for sighting in (old, new))
    return (
        bool(first and second)
        and first.isdisjoint(second)
        and description_fit(old.profile, new.profile) < FITS
    )


def _titles(sighting: Sighting) -> set[str]:
    """The words that stand before a name of one word."""
    titles = set()
    for text in (sighting.entity.name or "", sighting.entity.mention):
        spoken = words(text)
        if len(spoken) == 2 and spoken[1:] == sighting.profile.name and spoken[0] not in lexicon.FILLER:
            titles.add(spoken[0])
    return titles


def _gender(sighting: Sighting) -> str | None:
    return sighting.profile.any_gender or sighting.gender


def _generations_differ(a: Profile, b: Profile, *, both: bool) -> bool:
    """Tom Reed Jr is not Tom Reed Sr; nor, unless `both` must have a suffix, is he Tom Reed."""
    first, second = (lexicon.SUFFIXES.intersection(person.name[1:]) for person in (a, b))
    return first != second and (not both or bool(first and second))


def _share_only_parts(name: str, other: str) -> bool:
    """José María is not María José, nor is Marie Anne-Marie."""
    first, second = words(name), words(other)
    if set(first) == set(second):
        return first != second
    short, long = (first, other) if len(first) < len(second) else (second, name)
    return bool(short) and any(short == words(part)[1:] for part in long.split())


def share_a_sole_route(a: Profile, b: Profile) -> bool:
    return not set(sole_routes(a)).isdisjoint(sole_routes(b))


def singles_out(person: Profile) -> bool:
    """`my younger son`, `my six year old`."""
    step = _last_step(person)
    return step is not None and bool(step.order or step.ordinal or step.age)


def _last_step(person: Profile) -> Step | None:
    """Of somebody in the speaker's own family, with no more than singles them out."""
    if (
        not person.understood
        or person.routes[0].anchor not in (ME, UNSTATED)
        or len(person.routes[0].steps) > 1
    ):
        return None
    return person.routes[0].steps[0]._replace(gender=None)


def _is_sole(step: Step) -> bool:
    is_mother_or_father = step.kind == lexicon.PARENT and step.gender is not None
    return not step.ordinal and (step.family == lexicon.PARTNER or is_mother_or_father)


def _plain(step: Step) -> Step:
    """My wife is my partner too."""
    return Step(step.kind, step.gender) if step.kind == lexicon.PARENT else Step(lexicon.PARTNER)


def _is_the_thing_again(new: Entity, before: Profile, after: Profile) -> bool:
    verdict = compare_entities(before, after)
    if verdict.ground == Ground.WHOLE_NAME:
        return True
    if descriptions_conflict(before, after):
        return False
    refers_back = not after.name and words(after.mention)[:1] in (("the",), ("that",), ("this",))
    gets_its_name = bool(
        new.name and not before.name and not new.name.islower()
    )  # `a cafe`, then `Blue Door`
    return bool(verdict.likeness) or (before.type == after.type and (refers_back or gets_its_name))


def _things_differ(old: Sighting, new: Sighting) -> bool:
    """Of two with one name: Theo's Zyrtec is not Priya's."""
    first, second = _describing_words(old.entity), _describing_words(new.entity)
    is_another = not lexicon.ANOTHER.isdisjoint(second - first)
    return (
        is_another
        or descriptions_conflict(old.profile, new.profile)
        or not (first <= second or second <= first)
    )


def _describing_words(entity: Entity) -> set[str]:
    told = words(" ".join((entity.mention, *entity.attrs.values())))
    return set(map(stem, set(told) - set(words(entity.name or "")) - lexicon.ARTICLES))

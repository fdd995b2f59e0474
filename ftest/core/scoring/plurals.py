"""What is true of several people at once. Gold may leave `my kids` out, and then it is not extra."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache

from ftest.core.consolidation.claims import Claim
from ftest.core.identity.mention import is_plural, read_mention
from ftest.core.identity.phrase import term_for
from ftest.core.identity.profile import Profile
from ftest.core.identity.routes import UNSTATED, Route, route_fit
from ftest.core.identity.words import words
from ftest.core.scoring.pairing.align import Pairing


def left_out(pairing: Pairing) -> set[str]:
    """The given handles of the plurals that gold lacks, and of those who are known only as their members.

    For `my parents`, a model may give one entity, or a mother and a father.
    """
    people, sides = pairing.profiles.given, pairing.sides
    spare = people.keys() - pairing.gold_handles.keys()
    handles = {handle for handle in spare if people[handle].is_plural}
    unnamed = {handle for handle in spare - handles if not sides.extracted.entities[handle].name}
    if not unnamed:
        return handles
    for plural in _left_out_in(pairing, sides.turn_texts.values()):
        members = _members(plural, pairing, people)
        in_gold = [handle for handle, person in pairing.profiles.wanted.items() if _fits(plural, person)]
        # Gold that has the members has not left them out.
        if (
            len(members) > 1
            and len(in_gold) < 2
            and all(handle in pairing.given_handles for handle in in_gold)
        ):
            for handle in members & unnamed:
                if not sides.transcript.has_phrase(people[handle].mention):
                    handles.add(handle)
    return handles


def of_plurals(pairing: Pairing, spare: Set[Claim], blamed: Set[Claim]) -> set[Claim]:
    """Of the `spare` claims, those about a plural that gold lacks, or about each of its members.

    One that is `blamed` for a miss is a mistake about a member, and is not among them.
    """
    if not spare:
        return set()
    handles, blameless = left_out(pairing), spare - blamed
    plurals = {handle for handle in handles if pairing.profiles.given[handle].is_plural}
    found = {given for given in spare if not plurals.isdisjoint((given.subject, given.object))}
    found.update(given for given in blameless if given.ties() and handles & {given.subject, given.object})
    found.update(_told_of_each(pairing, blameless))

    theirs = set()  # a thing that gold lacks, such as the kids' swimming
    for given in found:
        thing = pairing.profiles.given.get(given.object or "")
        if thing and not thing.person and given.object not in pairing.gold_handles:
            theirs.add(given.object)
    return found | {given for given in spare if given.subject in theirs}


def _told_of_each(pairing: Pairing, spare: Set[Claim]) -> Iterator[Claim]:
    """The same thing, of several members of a plural that its turn has.

    If gold has it of one of them, it is not left out: then the others are on the wrong person.
    """
    extracted = pairing.sides.extracted
    alike = defaultdict(list)
    for given in extracted.claims:
        if given.position is not None:
            place = extracted.memory.facts[given.position].place
            alike[place, given.name, given.values, given.object].append(given)
    for (place, *_), claims in alike.items():
        if len(claims) < 2:
            continue
        for plural in _left_out_in(pairing, [pairing.sides.turn_texts.get(place, "")]):
            members = _members(plural, pairing, [given.subject for given in claims])
            of_members = [given for given in claims if given.subject in members]
            if len(members) > 1 and all(given in spare for given in of_members):
                yield from of_members


def _left_out_in(pairing: Pairing, texts: Iterable[str]) -> list[tuple[Route, ...]]:
    """The plurals of these texts that gold has no entity for."""
    declared = [person for person in pairing.profiles.wanted.values() if person.is_plural]
    plurals = {plural for text in texts for plural in _plurals_in(text)}
    return [plural for plural in plurals if not any(_fits(plural, person) for person in declared)]


@lru_cache(maxsize=1024)
def _plurals_in(text: str) -> list[tuple[Route, ...]]:
    """Each as the routes to its members, whoever's they are."""
    plurals = []
    for word in words(text):
        if (term_for(word) or word.endswith("s")) and is_plural(f"my {word}"):
            routes = read_mention(f"my {word}").routes
            plurals.append(tuple(route._replace(anchor=UNSTATED) for route in routes))
    return plurals


def _members(plural: tuple[Route, ...], pairing: Pairing, handles: Iterable[str]) -> set[str]:
    """Those who fit it, as either side describes them."""
    members = set()
    for handle in handles:
        views = (
            pairing.profiles.given.get(handle),
            pairing.profiles.wanted.get(pairing.gold_handles.get(handle, "")),
        )
        if any(person and not person.is_plural and _fits(plural, person) for person in views):
            members.add(handle)
    return members


def _fits(plural: tuple[Route, ...], person: Profile) -> bool:
    routes = [route for view in person.views for route in view.routes]
    return person.person and any(route_fit(ours, theirs) for ours in plural for theirs in routes)

"""Which extracted entities each of gold's may be: what scoring does with identity's verdict on a pair.

same        A candidate for pairing, ranked by its likeness.
unknown     A candidate if the conversation's words tie the two, or as a last resort if one could be anybody.
            Otherwise they stay apart, and a statement that turns on them is a near miss.
different   Never a candidate. If it is only their names that differ, that too may be a near miss.

Gold has the last word: its `also` makes a candidate whatever the verdict, and its `unlike` rules one out.
A plural is never a candidate for one person, nor an undeclared handle that says nothing for anybody.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import dropwhile, product, takewhile
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.descriptions import description_fit, descriptions_conflict, descriptions_differ
from ftest.core.identity.mention import anchor_of
from ftest.core.identity.names import name_keys, name_words
from ftest.core.identity.profile import GENERIC_STEMS, Profile, routes_by_name
from ftest.core.identity.routes import FITS, FITS_LOOSELY, ME, Route
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.verdict import POSSIBLE, Ground, compare_entities, compare_names
from ftest.core.identity.words import script_of, stem, words
from ftest.core.records.facts import USER
from ftest.core.scoring.matches import HandlePair
from ftest.core.scoring.sides import Sides
from ftest.core.values import fold

Likenesses = dict[str, dict[str, int]]
"""For each gold handle, its candidates among the given ones, each with its likeness."""


class Profiles(NamedTuple):
    """The profiles of both sides, by handle, each read with what the other side and the talk add."""

    wanted: Mapping[str, Profile]
    given: Mapping[str, Profile]


def read_profiles(sides: Sides) -> Profiles:
    """If either side knows that Dana is my sister, `Dana's husband` is `my sister's husband` on both."""
    gold, extracted = sides.gold, sides.extracted
    known = routes_by_name(extracted.profiles.values()) | routes_by_name(gold.profiles.values())
    if speaker := gold.entities[USER].name:
        known.setdefault(anchor_of(name_words(speaker)[:1]), (Route(ME, ()),))
    wanted = {handle: profile.placed(known) for handle, profile in gold.profiles.items()}
    given = {}
    for handle, profile in extracted.profiles.items():
        if handle not in extracted.nobodies:
            given[handle] = profile.placed(known)

    # Bob is gold's Robert if the talk says so, unless either side has both.
    given_names = {profile.name for profile in given.values()}
    for person in wanted.values():
        if not person.person or not person.name or person.name in given_names:
            continue
        other_names = sides.transcript.other_names(person.name)
        if not other_names or _has_namesake(person, given):
            continue
        for handle, other in given.items():
            if other.person and other_names.intersection(other.name) and not _has_namesake(other, wanted):
                given[handle] = other.also_called(person.name)
    return Profiles(wanted, given)


def recognise(sides: Sides, profiles: Profiles) -> Likenesses:
    """The candidates for each of gold's entities. For `my son` they may be both `my kid` and `he`."""
    likenesses: Likenesses = {gold_handle: {} for gold_handle in profiles.wanted}

    def add(gold_handle: str, given_handle: str, likeness: int) -> None:
        is_better = likeness > likenesses[gold_handle].get(given_handle, 0)
        if _is_one_for_several(profiles.wanted[gold_handle], profiles.given[given_handle]):
            return
        if is_better and not _is_unlike(sides, gold_handle, given_handle):
            likenesses[gold_handle][given_handle] = likeness

    # The same; or unknown, with the least likeness, where one of the two could be anybody.
    for gold_handle, given_handle in _worth_comparing(profiles):
        verdict = compare_entities(profiles.wanted[gold_handle], profiles.given[given_handle])
        add(gold_handle, given_handle, verdict.likeness)
    for gold_handle, given_handle in _doubtful_namesakes(profiles, likenesses, sides.transcript):
        del likenesses[gold_handle][given_handle]

    # Unknown: among those that are left, the conversation's words may settle it.
    for gold_handle, given_handle in _leftovers(profiles, likenesses):
        likeness = _likeness_in_talk(
            profiles.wanted[gold_handle], profiles.given[given_handle], sides.transcript
        )
        add(gold_handle, given_handle, likeness)

    for gold_handle, given_handle in _listed_by_gold(sides, profiles):
        add(gold_handle, given_handle, FITS)
    return likenesses


def may_be_one(sides: Sides, profiles: Profiles, gold_handle: str, given_handle: str) -> bool:
    """Whether two that were left unpaired might still be one, so that a miss between them is near."""
    wanted, given = profiles.wanted[gold_handle], profiles.given[given_handle]
    if wanted.person != given.person or _is_unlike(sides, gold_handle, given_handle):
        return False
    if _is_one_for_several(wanted, given):
        return False
    if not wanted.person:  # a thing has many names: soccer may be football, if that was said
        label = sides.extracted.entities[given_handle].label
        return not descriptions_conflict(wanted, given) and sides.transcript.has_words(label)
    verdict = compare_entities(wanted, given)
    if verdict.ground is not Ground.OTHER_NAME:
        return verdict.answer != "different"
    # `my son Aleksandr` may be `my son Sasha`, unless either side has somebody else by that name.
    if not description_fit(wanted, given) or descriptions_conflict(wanted, given):
        return False
    return not _has_namesake(given, profiles.wanted) and not _has_namesake(wanted, profiles.given)


def _is_one_for_several(wanted: Profile, given: Profile) -> bool:
    """Gold's is plainly one person. In words that ftest does not know, it may be a plural itself."""
    if not given.is_plural or not wanted.person or any(view.is_plural for view in wanted.views):
        return False
    return bool(wanted.familiar or wanted.names or wanted.gender)


def _has_namesake(profile: Profile, side: Mapping[str, Profile]) -> bool:
    return any(compare_names(profile, other) == "same" for other in side.values())


def _is_unlike(sides: Sides, gold_handle: str, given_handle: str) -> bool:
    unlike = sides.gold.entities[gold_handle].unlike
    return bool(unlike) and fold(sides.extracted.described(given_handle)) in map(fold, unlike)


def _listed_by_gold(sides: Sides, profiles: Profiles) -> Iterator[HandlePair]:
    """The pairs in which the given one has the very wording that a review accepted."""
    listed = defaultdict(list)
    for gold_handle in profiles.wanted:
        for wording in sides.gold.entities[gold_handle].also:
            listed[fold(wording)].append(gold_handle)
    if not listed:
        return
    for given_handle in profiles.given:
        for gold_handle in listed[fold(sides.extracted.described(given_handle))]:
            yield gold_handle, given_handle


def _worth_comparing(profiles: Profiles) -> Iterator[HandlePair]:
    """Every pair, but for those with two names in one script that have nothing in common."""
    by_name, by_script = defaultdict(list), defaultdict(list)
    for given_handle, given in profiles.given.items():
        for key in _name_keys(given):
            by_name[key].append(given_handle)
        by_script[_script(given)].append(given_handle)
    for gold_handle, wanted in profiles.wanted.items():
        rivals = set()
        for key in _name_keys(wanted):
            rivals.update(by_name[key])
        for script, handles in by_script.items():
            if not script or script != _script(wanted):
                rivals.update(handles)
        yield from product([gold_handle], rivals)


def _name_keys(profile: Profile) -> set[str]:
    return set().union(*map(name_keys, profile.names))


def _script(profile: Profile) -> str:
    """Of its name; empty if it has none that tells it from others, as `Practice` does not."""
    if not profile.name or (not profile.person and GENERIC_STEMS.issuperset(map(stem, profile.name))):
        return ""
    return script_of(profile.name[0])


def _doubtful_namesakes(
    profiles: Profiles, likenesses: Likenesses, transcript: Transcript
) -> list[HandlePair]:
    """The candidates that share only a name, where somebody else could be meant.

    `my friend Dot` is `my neighbour Dot`, but not if either side has a second Dot who is unaccounted for.
    """
    differing, agreeing = [], []
    for gold_handle, candidates in likenesses.items():
        for given_handle in candidates:
            wanted, given = profiles.wanted[gold_handle], profiles.given[given_handle]
            if not compare_entities(wanted, given).by_name:
                continue
            if descriptions_differ(wanted, given):
                differing.append((gold_handle, given_handle))
            else:
                agreeing.append((gold_handle, given_handle))
    if not differing:
        return []

    gold_taken, given_taken = {pair[0] for pair in agreeing}, {pair[1] for pair in agreeing}
    still_open = {pair for pair in differing if pair[0] not in gold_taken and pair[1] not in given_taken}
    gold_uses, given_uses = Counter(pair[0] for pair in still_open), Counter(pair[1] for pair in still_open)
    firm = _firm(likenesses)
    doubtful = []
    for pair in differing:
        is_the_only_way = pair in still_open and gold_uses[pair[0]] == given_uses[pair[1]] == 1
        if not is_the_only_way or _is_misplaced_name(profiles, pair, firm, transcript):
            doubtful.append(pair)
    return doubtful


def _is_misplaced_name(
    profiles: Profiles, pair: HandlePair, firm: Mapping[str, list[str]], talk: Transcript
) -> bool:
    """Both descriptions are understood, and the given one was never said, or is somebody else's in gold."""
    gold_handle, given_handle = pair
    wanted, given = profiles.wanted[gold_handle], profiles.given[given_handle]
    if not wanted.understood or not given.understood:
        return False
    only_one_is_family = wanted.is_relative != given.is_relative and descriptions_conflict(wanted, given)
    if only_one_is_family and not talk.has_words(given.mention):
        return True
    claimants = (other for other in firm if other != gold_handle and firm[other] == [given_handle])
    return any(description_fit(profiles.wanted[other], given) >= FITS for other in claimants)


def _firm(likenesses: Likenesses) -> dict[str, list[str]]:
    """For each gold handle, the candidates that have something in common with it."""
    firm = {}
    for gold_handle, candidates in likenesses.items():
        firm[gold_handle] = [handle for handle, likeness in candidates.items() if likeness > POSSIBLE]
    return firm


def _leftovers(profiles: Profiles, likenesses: Likenesses) -> Iterator[HandlePair]:
    """The pairs of two that have nothing in common with anybody."""
    firm = _firm(likenesses)
    spare = set(profiles.given).difference(*firm.values())
    return product([gold_handle for gold_handle in firm if not firm[gold_handle]], spare)


def _likeness_in_talk(wanted: Profile, given: Profile, talk: Transcript) -> int:
    """How firmly the conversation's words make the two one; 0 if they do not."""
    if wanted.type != given.type or (wanted.name and given.name) or wanted.anonymous or given.anonymous:
        return 0
    if compare_entities(wanted, given).answer == "different":
        return 0
    named, other = (wanted, given) if wanted.name else (given, wanted)
    if named.name and talk.side_by_side(" ".join(named.name), other.mention):  # my landlord Dov
        return FITS
    if wanted.person:  # my egbon, my elder brother
        return FITS_LOOSELY if talk.side_by_side(wanted.mention, given.mention) else 0
    # Gold's `maths lesson` is the `lesson at home`, unless the talk has both.
    plainer, fuller = sorted((_head_words(wanted), _head_words(given)), key=len)
    if (
        plainer
        and plainer < fuller
        and not (talk.has_phrase(wanted.mention) and talk.has_phrase(given.mention))
    ):
        return FITS_LOOSELY
    return 0


def _head_words(thing: Profile) -> set[str]:
    """The words that say what it is, without those that say whose, where or with whom."""
    spoken = dropwhile(lambda word: word in lexicon.FILLER, words(thing.mention.rpartition("'s ")[2]))
    return set(map(stem, takewhile(lambda word: word not in lexicon.CLAUSE, spoken)))

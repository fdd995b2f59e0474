"""Which extracted entities each of gold's may be, by their names, their descriptions and the talk."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import dropwhile, takewhile

from ftest.core.identity import lexicon
from ftest.core.identity.descriptions import (
    description_fit,
    descriptions_conflict,
    descriptions_differ,
)
from ftest.core.identity.mention import anchor_of
from ftest.core.identity.names import name_keys, name_words
from ftest.core.identity.profile import GENERIC_STEMS, Profile, routes_by_name
from ftest.core.identity.routes import FITS, FITS_LOOSELY, ME, Route
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.verdict import POSSIBLE, compare_entities, compare_names
from ftest.core.identity.words import script_of, stem, words
from ftest.core.records.facts import USER
from ftest.core.scoring.sides import ExtractedSide, GoldSide
from ftest.core.values import fold

_Pair = tuple[str, str]  # a gold handle and an extracted one


class Recognition:
    def __init__(self, gold: GoldSide, extracted: ExtractedSide, transcript: Transcript) -> None:
        self.transcript = transcript
        self._gold, self._extracted = gold, extracted
        known = routes_by_name(extracted.profiles.values()) | routes_by_name(gold.profiles.values())
        if speaker := gold.entities[USER].name:
            known.setdefault(anchor_of(name_words(speaker)[:1]), (Route(ME, ()),))
        self.wanted = {handle: one.placed(known) for handle, one in gold.profiles.items()}
        self._own = {handle: one.placed(known) for handle, one in extracted.profiles.items()}
        self._add_tied_names()
        self.fits: dict[str, dict[str, int]] = {handle: {} for handle in self.wanted}
        """By gold's handle and the extracted one: how strongly they are one, if at all."""
        self._add(
            (pair, compare_entities(*self._profiles(pair)).likeness) for pair in self._worth_comparing()
        )
        for handle, own in self._doubtful_namesakes():
            del self.fits[handle][own]
        self._add([(pair, self._tied_by_the_talk(pair)) for pair in self._leftovers()])
        self._add((pair, FITS) for pair in self._listed_by_gold())

    def possible_partners(self, pairing: Mapping[str, str]) -> dict[str, set[str]]:
        """For each of gold's, the one paired with it, or else all those left over that it might be."""
        taken = set(pairing.values())
        unpaired = [own for own in self._own if own not in taken]
        return {handle: {own} for handle, own in pairing.items()} | {
            handle: {own for own in unpaired if self.undecided(handle, own)}
            for handle in self.wanted
            if handle not in pairing
        }

    def undecided(self, handle: str, own: str) -> bool:
        """Whether two that were left unpaired might still be one."""
        a, b = self._profiles((handle, own))
        if a.person != b.person or self._is_unlike(handle, own):
            return False
        if a.person:
            return compare_entities(a, b).answer != "different" or self._may_have_two_names(a, b)
        return not descriptions_conflict(a, b) and self.transcript.has_words(
            self._extracted.entities[own].label
        )

    def _may_have_two_names(self, a: Profile, b: Profile) -> bool:
        """`my son Aleksandr` may be `my son Sasha`, unless either side has somebody else by that name."""
        is_alike = description_fit(a, b) and not descriptions_conflict(a, b)
        return bool(is_alike) and not _has_namesake(b, self.wanted) and not _has_namesake(a, self._own)

    def _profiles(self, pair: _Pair) -> tuple[Profile, Profile]:
        return self.wanted[pair[0]], self._own[pair[1]]

    def _add(self, fits: Iterable[tuple[_Pair, int]]) -> None:
        for (handle, own), fit in fits:
            if fit > self.fits[handle].get(own, 0) and not self._is_unlike(handle, own):
                self.fits[handle][own] = fit

    def _is_unlike(self, handle: str, own: str) -> bool:
        unlike = self._gold.entities[handle].unlike
        return bool(unlike) and fold(self._extracted.described(own)) in map(fold, unlike)

    def _add_tied_names(self) -> None:
        """Bob is gold's Robert if the talk says so, unless either side has both."""
        given = {one.name for one in self._own.values()}
        for one in self.wanted.values():
            is_missing = one.person and one.name and one.name not in given
            tied = self.transcript.other_names(one.name) if is_missing else set()
            for own, other in self._own.items() if tied and not _has_namesake(one, self._own) else ():
                if other.person and not tied.isdisjoint(other.name) and not _has_namesake(other, self.wanted):
                    self._own[own] = other.also_called(one.name)

    def _worth_comparing(self) -> Iterator[_Pair]:
        """Two with names in one script are one only if those have something in common."""
        by_name, by_script = defaultdict(list), defaultdict(list)
        for own, one in self._own.items():
            for key in _keys(one):
                by_name[key].append(own)
            by_script[_script(one)].append(own)
        for handle, one in self.wanted.items():
            groups = [by_name.get(key, []) for key in _keys(one)]
            groups += [owns for script, owns in by_script.items() if not script or script != _script(one)]
            yield from ((handle, own) for own in set().union(*groups))

    def _doubtful_namesakes(self) -> list[_Pair]:
        """A name outweighs descriptions that differ, but only where nobody else could be meant."""
        pairs = [(handle, own) for handle, fits in self.fits.items() for own in fits]
        named = [pair for pair in pairs if compare_entities(*self._profiles(pair)).by_name]
        differing = [pair for pair in named if descriptions_differ(*self._profiles(pair))]
        if not differing:
            return []
        alike = set(named) - set(differing)
        golds, owns = {handle for handle, _ in alike}, {own for _, own in alike}
        still_open = [pair for pair in differing if pair[0] not in golds and pair[1] not in owns]
        rows, columns = Counter(handle for handle, _ in still_open), Counter(own for _, own in still_open)
        unique = {pair for pair in still_open if rows[pair[0]] == columns[pair[1]] == 1}
        return [pair for pair in differing if pair not in unique or self._is_misplaced_name(pair)]

    def _is_misplaced_name(self, pair: _Pair) -> bool:
        """Both descriptions are understood, and the extracted one is somebody else's, or was never said."""
        a, b = self._profiles(pair)
        if not (a.understood and b.understood):
            return False
        if (
            a.is_relative != b.is_relative
            and descriptions_conflict(a, b)
            and not self.transcript.has_words(b.mention)
        ):
            return True
        return any(
            self._firm_fits(handle) == [pair[1]] and description_fit(self.wanted[handle], b) >= FITS
            for handle in self.fits
            if handle != pair[0]
        )

    def _firm_fits(self, handle: str) -> list[str]:
        return [own for own, fit in self.fits[handle].items() if fit > POSSIBLE]

    def _leftovers(self) -> Iterator[_Pair]:
        firm = {handle: self._firm_fits(handle) for handle in self.fits}
        taken = {own for owns in firm.values() for own in owns}
        spare = [own for own in self._own if own not in taken]
        return ((handle, own) for handle in firm if not firm[handle] for own in spare)

    def _tied_by_the_talk(self, pair: _Pair) -> int:
        a, b = self._profiles(pair)
        if (
            a.type != b.type
            or (a.name and b.name)
            or a.anonymous
            or b.anonymous
            or compare_entities(a, b).answer == "different"
        ):
            return 0
        named, other = (a, b) if a.name else (b, a)
        if named.name and self.transcript.side_by_side(" ".join(named.name), other.mention):
            return FITS
        if a.person:  # my egbon, my elder brother
            return FITS_LOOSELY * self.transcript.side_by_side(a.mention, b.mention)
        # Gold's `maths lesson` is the `lesson at home`, unless the talk has both.
        is_plainer = _head(a) < _head(b) or _head(b) < _head(a)
        both_said = all(self.transcript.has_phrase(one.mention) for one in (a, b))
        return FITS_LOOSELY * bool(is_plainer and _head(a) & _head(b) and not both_said)

    def _listed_by_gold(self) -> Iterator[_Pair]:
        """The very wording that a review accepted holds, whatever the rules make of it."""
        listed = defaultdict(list)
        for handle in self.wanted:
            for wording in self._gold.entities[handle].also:
                listed[fold(wording)].append(handle)
        for own in self._own if listed else ():
            yield from ((handle, own) for handle in listed.get(fold(self._extracted.described(own)), ()))


def _head(thing: Profile) -> set[str]:
    """The words that say what it is, without those that say where or with whom."""
    spoken = dropwhile(lexicon.FILLER.__contains__, words(thing.mention.rpartition("'s ")[2]))
    return set(map(stem, takewhile(lambda word: word not in lexicon.CLAUSE, spoken)))


def _script(one: Profile) -> str:
    """Of its name; empty if it has none that tells it from others."""
    is_plain = not one.person and GENERIC_STEMS.issuperset(map(stem, one.name))
    return script_of(one.name[0]) if one.name and not is_plain else ""


def _keys(one: Profile) -> set[str]:
    return {key for name in one.names for key in name_keys(name)}


def _has_namesake(one: Profile, side: Mapping[str, Profile]) -> bool:
    return any(compare_names(one, other) == "same" for other in side.values())

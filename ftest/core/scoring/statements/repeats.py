"""Names and ties that gold has no statement for, but that only repeat who somebody is. They are not extra."""

from collections.abc import Mapping
from functools import cached_property

from ftest.core.consolidation.claims import NAMING, RELATED_TO, Claim
from ftest.core.identity.descriptions import (
    description_fit,
    descriptions_exclude,
)
from ftest.core.identity.names import forms_of_one_name, name_words
from ftest.core.identity.profile import Profile
from ftest.core.identity.routes import FITS, ME, Route, Step
from ftest.core.identity.ties import plain_tie, read_tie
from ftest.core.identity.words import spaced, words
from ftest.core.records.facts import USER
from ftest.core.scoring.pairing.recognition import Recognition
from ftest.core.scoring.sides import GoldSide


class Repeats:
    def __init__(self, gold: GoldSide, recognition: Recognition, pairing: Mapping[str, str]) -> None:
        self._gold, self._pairing = gold, pairing
        self._profiles, self._talk = recognition.wanted, recognition.transcript

    def __contains__(self, one: Claim) -> bool:
        if one.name not in (*NAMING, RELATED_TO) or not one.values or one.subject not in self._gold_handles:
            return False
        subject, text = self._gold_handles[one.subject], one.values[0]
        if one.name in NAMING:
            return self._is_their_name(subject, text, is_nickname=one.name == "nickname")
        other = self._gold_handles.get(one.object or USER)
        return other is not None and self._is_their_tie(subject, text, other)

    @cached_property
    def _gold_handles(self) -> dict[str, str]:
        return {own: handle for handle, own in self._pairing.items()}

    def _names(self, handle: str) -> list[tuple[str, ...]]:
        if handle in self._profiles:
            return self._profiles[handle].names
        entity = self._gold.entities.get(handle)
        return [name_words(entity.name)] if entity and entity.name else []

    def _is_their_name(self, handle: str, text: str, *, is_nickname: bool) -> bool:
        name = name_words(text)

        def has_it(one: str) -> bool:
            return any(forms_of_one_name(name, known) for known in self._names(one))

        if not name or self._talk.invents(text, person=True):
            return False
        if has_it(handle) or any(set(name) & self._talk.other_names(known) for known in self._names(handle)):
            return True
        return is_nickname and not any(map(has_it, self._gold.entities))

    def _is_their_tie(self, subject: str, word: str, other: str) -> bool:
        """Gold's descriptions say as much; or else they do not deny it, and it may be a word for them."""
        readings = [
            (self._profiles[end], self._reached(start, read_tie(word, backwards=backwards)))
            for end, start, backwards in ((subject, other, False), (other, subject, True))
            if end in self._profiles
        ]
        if any(description_fit(known, told) or self._mentions(known, word) for known, told in readings):
            return True
        if not readings or any(descriptions_exclude(known, told) for known, told in readings):
            return False
        known, told = readings[0]
        others = (one for handle, one in self._profiles.items() if handle not in (subject, other))
        if known.described and not known.understood:
            return True  # `the fella next door` may well be a neighbour
        is_anothers = any(description_fit(one, told) >= FITS or self._mentions(one, word) for one in others)
        return self._talk.has_words(word) and not is_anothers

    def _mentions(self, one: Profile, word: str) -> bool:
        """An unknown word, at the end of a description."""
        ending = spaced(plain_tie(word))
        return not read_tie(word) and any(
            f" {' '.join(each for each in words(view.mention) if each not in view.name)} ".endswith(ending)
            for view in one.views
        )

    def _reached(self, start: str, paths: tuple[tuple[Step, ...], ...]) -> Profile:
        """Whoever lies at the end of one of these paths from that person."""
        if start == USER:
            starts = [Route(ME, ())]
        else:
            starts = self._profiles[start].as_possessor() if start in self._profiles else []
        ways = tuple(way for first in starts for path in paths for way in first.then(path))
        gender = paths[0][-1].gender if paths else None
        return Profile("person", "", True, routes=ways, familiar=bool(ways), gender=gender)

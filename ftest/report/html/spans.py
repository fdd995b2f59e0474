"""Finds quotations in the turns. The model and gold only quote; where the words stand is worked out here.

An extracted fact is looked for in its own turn: by its `source_span`, then by gold's, then by its value or
object. A miss is looked for by gold's span, then by its value. Words that were said more than once go to
the place beside the fact's person, or else to one that no other fact has taken.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ftest.core.values import fold

_CLAUSE_END = re.compile(r"[.,;!?\n。，、；！？]")


class Passage(NamedTuple):
    turn: int  # among the user's, from 1
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Quotation:
    """Words to look for in the talk."""

    wordings: tuple[str | None, ...]  # the first that stands in the talk is taken
    people: tuple[str, ...] = ()  # what the talk may call those whom it is about
    turn: int | None = None  # where it was extracted
    elsewhere: bool = False  # whether it may stand in another turn than that
    fact: int | None = None  # quotations of one fact may share their words
    mentions: tuple[str, ...] = ()  # of `people`, the wordings that can mean nobody else


class Talk:
    """The user's turns. Case, spacing and Unicode form are ignored."""

    def __init__(self, texts: Sequence[str], descriptions: Iterable[str] = ()) -> None:
        """`descriptions` are those of all its people, since one may hold another."""
        self._descriptions = {_wanted(description) for description in descriptions}
        self._texts = dict(enumerate(texts, start=1))
        self._folded = {turn: _folded(text) for turn, text in self._texts.items()}

    def place(self, quotations: Sequence[Quotation]) -> list[Passage | None]:
        """Where each quotation stands, or None.

        Words said twice go to whom they stand beside, or else to the place that is still free.
        """
        options = [self._options(quotation) for quotation in quotations]
        places: list[Passage | None] = [None] * len(quotations)
        taken: defaultdict[int, list[tuple[Passage, int | None]]] = defaultdict(list)

        def doubt(index: int, place: Passage) -> tuple[float, ...]:
            quotation, (clauses, letters) = quotations[index], options[index][place]
            others = [other for other, fact in taken[place.turn] if fact is None or fact != quotation.fact]
            is_taken = any(_overlap(place, other) for other in others)
            return clauses > 0, place.turn != quotation.turn, is_taken, clauses, letters

        # Those with only one place choose first, and then those nearest to their people.
        located = (index for index, own in enumerate(options) if own)
        for index in sorted(located, key=lambda at: (len(options[at]) > 1, min(options[at].values()))):
            places[index] = best = min(options[index], key=lambda place: doubt(index, place))
            taken[best.turn].append((best, quotations[index].fact))
        return places

    def first_mention(self, quotation: Quotation) -> Passage | None:
        """The first of its `mentions`, for words that stand nowhere. `my sister's husband` is no sister."""
        turns, places = self._turns(quotation), []
        for mention in map(_wanted, quotation.mentions):
            longer = [other for other in self._descriptions if mention in other and mention != other]
            others = [place for other in longer for place in self._whole(other, turns)]
            for place in self._whole(mention, turns):
                if not any(_overlap(place, other) for other in others):
                    places.append(place)
        return min(places, default=None)

    def _turns(self, quotation: Quotation) -> list[int]:
        if quotation.elsewhere or quotation.turn is None:
            return list(self._texts)
        return [quotation.turn] if quotation.turn in self._texts else []

    def _options(self, quotation: Quotation) -> dict[Passage, tuple[float, float]]:
        """Each place where it stands, with how far that is from its people."""
        turns = self._turns(quotation)
        found = (self._occurrences(wording, turns) for wording in quotation.wordings if wording)
        places: list[Passage] = next(filter(None, found), [])
        people = quotation.people if len(places) > 1 else ()
        return {place: self._distance(place, people) for place in places}

    def _distance(self, place: Passage, people: Sequence[str]) -> tuple[float, float]:
        """In clauses and in letters, to the nearest mention in the same turn."""
        text = self._texts[place.turn]
        nearest = (inf, inf)
        for name in people:
            for mention in self._whole(name, [place.turn]):
                between = text[min(place.end, mention.end) : max(place.start, mention.start)]
                nearest = min(nearest, (len(_CLAUSE_END.findall(between)), len(between)))
        return nearest

    def _occurrences(self, wording: str, turns: Sequence[int]) -> list[Passage]:
        """As whole words if possible; at worst with other punctuation, which models tidy when they quote."""
        wanted = _wanted(wording)
        words = re.findall(r"\w+", wanted)
        return (
            self._whole(wording, turns)
            or self._matches(re.escape(wanted), turns)
            or self._matches(r"\W+".join(words), turns)
        )

    def _whole(self, wording: str, turns: Sequence[int]) -> list[Passage]:
        wanted = _wanted(wording)
        if not wanted:
            return []
        places = []
        for turn in turns:
            folded, starts, ends = self._folded[turn]
            at = -1
            while (at := folded.find(wanted, at + 1)) >= 0:
                end = at + len(wanted)
                if not folded[at - 1 : at].isalnum() and not folded[end : end + 1].isalnum():
                    places.append(Passage(turn, starts[at], ends[end - 1]))
        return places

    def _matches(self, pattern: str, turns: Sequence[int]) -> list[Passage]:
        if not pattern:
            return []
        places = []
        for turn in turns:
            folded, starts, ends = self._folded[turn]
            for found in re.finditer(pattern, folded):
                places.append(Passage(turn, starts[found.start()], ends[found.end() - 1]))
        return places


def cut_at_places(text: str, places: Mapping[int, Passage]) -> list[tuple[str, list[int]]]:
    """The whole text, cut wherever a place starts or ends, each piece with the places that cover it."""
    cuts = {0, len(text)}
    for place in places.values():
        cuts |= {place.start, place.end}
    pieces = []
    for start, end in pairwise(sorted(cuts)):
        covering = [key for key, place in places.items() if place.start <= start and end <= place.end]
        pieces.append((text[start:end], covering))
    return pieces


def _overlap(a: Passage, b: Passage) -> bool:
    return a.turn == b.turn and a.start < b.end and b.start < a.end


def _wanted(wording: str) -> str:
    return _folded(wording)[0].strip()


def _folded(text: str) -> tuple[str, Sequence[int], Sequence[int]]:
    """The folded text, and for each of its characters where that starts and ends in the original."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.lower(), range(len(text)), range(1, len(text) + 1)
    folded: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for start, end in _letters(text):
        form = " " if text[start:end].isspace() else unicodedata.normalize("NFD", fold(text[start:end]))
        if form != " " or folded[-1:] != [" "]:
            folded += form
            starts += [start] * len(form)
            ends += [end] * len(form)
    return "".join(folded), starts, ends


def _letters(text: str) -> Iterable[tuple[int, int]]:
    """Each character with the accents that follow it."""
    starts = [at for at, character in enumerate(text) if not at or not unicodedata.combining(character)]
    return pairwise([*starts, len(text)])

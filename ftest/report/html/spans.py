"""Finds quotations in a turn. The model only quotes; where the words stand is worked out here."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ftest.core.values import fold

_BY_URGENCY = ("extra", "missed", "found", "stored")


@dataclass(frozen=True, slots=True)
class Highlight:
    start: int
    end: int
    outcome: str  # one of _BY_URGENCY
    label: str


def locate(quotation: str, text: str) -> tuple[int, int] | None:
    """Where it first stands, as whole words if possible, ignoring case, spacing and Unicode form."""
    folded, starts, ends = _folded(text)
    wanted = _folded(quotation)[0].strip()
    if wanted and (at := _find(wanted, folded)) >= 0:
        return starts[at], ends[at + len(wanted) - 1]
    # Models tidy punctuation when they quote.
    words = re.findall(r"\w+", wanted)
    found = re.search(r"\W+".join(words), folded) if words else None
    return (starts[found.start()], ends[found.end() - 1]) if found else None


def pieces(text: str, highlights: Sequence[Highlight]) -> list[tuple[str, ...]]:
    """The whole text as (words,) and (words, outcome, labels). Where highlights overlap, the worst shows."""
    cuts = sorted({0, len(text), *(cut for each in highlights for cut in (each.start, each.end))})
    return [
        _piece(text[start:end], [each for each in highlights if each.start <= start and end <= each.end])
        for start, end in pairwise(cuts)
    ]


def _piece(words: str, over: Sequence[Highlight]) -> tuple[str, ...]:
    if not over:
        return (words,)
    worst = min((each.outcome for each in over), key=_BY_URGENCY.index)
    return words, worst, "\n".join(dict.fromkeys(f"{each.outcome}: {each.label}" for each in over))


def _find(form: str, folded: str) -> int:
    first = at = folded.find(form)
    while at >= 0:
        before, after = folded[at - 1 : at], folded[at + len(form) : at + len(form) + 1]
        if not before.isalnum() and not after.isalnum():
            return at
        at = folded.find(form, at + 1)
    return first


@lru_cache(maxsize=256)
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

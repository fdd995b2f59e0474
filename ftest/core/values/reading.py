"""What the readers of this package share. Each takes folded text, and gives a Reading or None."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_PLAIN = (
    dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff", "")
)
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN)}]")
# Compatibility forms would turn 10² into 102, so raised and lowered digits and fractions stay as they are.
# Runs are bounded because normalising a run of combining marks takes quadratic time.
_NORMALISED = re.compile(r"[^²³¹¼-¾⁰-₉⅐-⅟]{1,1000}")


class Reading(NamedTuple):
    """What a reader makes of one value."""

    canonical: str | None  # None where the value is incomplete, such as a time with no am or pm
    key: str  # equal keys are the same value


def exactly(canonical: str | None) -> Reading | None:
    """The reading of a value whose canonical form says all of it."""
    return None if canonical is None else Reading(canonical, canonical)


def fold(text: str) -> str:
    """Text ignoring case, spacing and Unicode form."""
    if text.isascii():
        return " ".join(text.lower().split())
    words = (word if word.isascii() else _NORMALISED.sub(_normalise, word) for word in text.split())
    return " ".join(" ".join(words).lower().split())


def _normalise(run: re.Match[str]) -> str:
    caseless = unicodedata.normalize("NFKC", _plain(run[0])).casefold()
    return _plain(unicodedata.normalize("NFKC", caseless))


def _plain(text: str) -> str:
    return _TYPOGRAPHIC.sub(lambda sign: _PLAIN[sign[0]], text)


def any_of(phrases: Iterable[str]) -> str:
    """The alternatives of a pattern for these phrases, the longest first. It goes inside a group."""
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))


def by_spelling(spellings: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """A word list that gives the spellings of each meaning, turned round to look a spelling up."""
    meanings: dict[str, str] = {}
    for meaning, written in spellings.items():
        meanings |= dict.fromkeys(written, meaning)
    return meanings

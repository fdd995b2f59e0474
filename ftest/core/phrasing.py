"""Small phrases that every message shares."""

import difflib
from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """`1 turn`, `1,200 turns`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: object) -> str:
    """In double quotes, and cut to 60 characters."""
    shown = str(text)
    return f'"{shown}"' if len(shown) <= 60 else f'"{shown[:57]}..."'


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that this one is likeliest a slip for, whatever its case."""
    spellings = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word[:200].casefold(), spellings, 1, cutoff)
    return spellings[close[0]] if close else None


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """`unknown speaker "usre"; did you mean "user"?`, or else what would do."""
    return f"unknown {what} {quoted(word)}{advice(word, known)}"


def advice(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else the first thirty."""
    names = list(known)
    if close := nearest(word, names):
        return f"; did you mean {quoted(close)}?"
    if len(names) > 30:
        names[30:] = ["..."]
    return f"; use {', '.join(names)}" if names else ""

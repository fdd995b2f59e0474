"""Text without its case, spacing and Unicode form. Every reader in this package takes folded text."""

import re
import unicodedata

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

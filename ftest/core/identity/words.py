"""Text as whole words, without case, accents or punctuation."""

import re
import unicodedata
from functools import lru_cache

POSSESSIVE = "'s"

_WORD = re.compile(r"(?<=\w)'s\b|(?<=s)'(?!\w)|[^\W_]+(?:'(?!s\b)[^\W_]+)*|[,(;]")
# Letters whose accent Unicode does not take apart.
_PLAIN = str.maketrans(
    {"’": "'", "ʼ": "'", "‘": "'", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i"}
)


def tokens(text: str) -> list[str]:
    """Words in their own case, with each possessive and each `,` `(` `;` as a token."""
    if not text.isascii():
        apart = unicodedata.normalize("NFKD", text.translate(_PLAIN))
        text = "".join(letter for letter in apart if not unicodedata.category(letter).startswith("M"))
    found = _WORD.findall(text.replace("'S", POSSESSIVE))
    return [
        POSSESSIVE if token == "'" else token.replace("'", "") if token[0] != "'" else token
        for token in found
    ]


@lru_cache(maxsize=8192)
def words(text: str) -> tuple[str, ...]:
    return tuple(token.casefold() for token in tokens(text) if token[0].isalnum())


def stem(word: str) -> str:
    """Enough to join `swim` with `swimming`, and `dance` with `dances`."""
    for ending in ("ing", "es", "s"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


@lru_cache(maxsize=8192)
def spaced(text: str) -> str:
    """Its words, each between spaces: one such text is in another only as whole words."""
    return f" {' '.join(words(text))} "


def quotes(text: str, span: str) -> bool:
    """Whether the span is a run of the text's words."""
    return span in text or spaced(span) in spaced(text)

"""Text as whole words, without case, accents or punctuation."""

import re
import unicodedata
from functools import cache, lru_cache

POSSESSIVE = "'s"

# Accents, and the vowel points that Hebrew and Arabic may leave out. Other marks make another word.
_OPTIONAL_MARKS = re.compile(
    "[\u0300-\u036f\u1dc0-\u1dff\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\u200c\u200d\ufe00-\ufe0f]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
# Letters whose accent Unicode does not take apart.
_PLAIN = str.maketrans(
    {"’": "'", "ʼ": "'", "‘": "'", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i"}
)


@cache
def _token_pattern(*, with_marks: bool) -> re.Pattern[str]:
    """Python's `\\w` leaves out the vowel signs of Hindi or Thai. Listing them is slow, so it is put off."""
    signs = map(chr, range(0x300, 0xD800) if with_marks else ())
    marks = "".join(sign for sign in signs if unicodedata.category(sign).startswith("M"))
    run = rf"[^\W_](?:[^\W_]|[{marks}])*" if marks else r"[^\W_]+"
    return re.compile(rf"(?<=[\w{marks}])'s\b|(?<=s)'(?!\w)|{run}(?:'(?!s\b){run})*|[,(;]")


def tokens(text: str) -> list[str]:
    """Words in their own case, with each possessive and each `,` `(` `;` as a token."""
    if not text.isascii():
        apart = unicodedata.normalize("NFKD", text.translate(_PLAIN))
        text = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", apart))
    found = _token_pattern(with_marks=not text.isascii()).findall(text.replace("'S", POSSESSIVE))
    return [POSSESSIVE if token[0] == "'" else token.replace("'", "") for token in found]


@lru_cache(maxsize=8192)
def words(text: str) -> tuple[str, ...]:
    """In lower case: `Zoë's O'Neil` is (zoe, oneil)."""
    return tuple(token.casefold() for token in tokens(text) if token[0].isalnum())


def accents(text: str) -> frozenset[tuple[str, frozenset[str]]]:
    """Each word that has accents, with them."""
    written = unicodedata.normalize("NFD", text).split() if not text.isascii() else ()
    marked = ((word, frozenset(_ACCENTS.findall(word))) for word in written)
    return frozenset(("".join(words(word)), marks) for word, marks in marked if marks)


def is_unspaced(word: str) -> bool:
    """Chinese, Japanese or Korean, where the parts of a name need no space between them."""
    return bool(_UNSPACED.fullmatch(word))


def script_of(word: str) -> str:
    """LATIN, GREEK, HANGUL..."""
    return "LATIN" if word[0].isascii() else unicodedata.name(word[0], "").partition(" ")[0]


def stem(word: str) -> str:
    """Enough to join `swim` with `swimming`, and `dance` with `dances`."""
    for ending in ("ings", "ing", "es", "s"):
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

"""Free text without what does not change its meaning: a leading article, and a gloss that renames it."""

import re
from typing import NamedTuple

from ftest.core.values.text import fold

# In "A levels" and "A positive" the letter is no article, and "a few" is not "few".
_ARTICLE = re.compile(
    r"the |an? (?=[^\W\d_])"
    r"(?!(?:levels?|pos(?:itive)?|neg(?:ative)?|plus|minus|major|minor|and|or|few|little$)\b)"
)
_GLOSSED = re.compile(r"([^()\[\]]+?) (?:\(([^()]+)\)|\[([^\[\]]+)\])")
_ALIAS = re.compile(r"(?:a\.?k\.?a\.?|i\.e\.|also (?:called|known as)|known as|that is),? ")
_NAME = re.compile(r"[^\d:;?!<>=%]+")
_LONGEST_NAME = 4  # words
# Words that narrow, deny, doubt or date what they follow.
_QUALIFYING = re.compile(
    r"\b(?:no|not|non|never|none|nor|except|excluding|but|only|just|without|with|unless|if|when|while|until|since"
    r"|before|after|during|from|for|in|on|at|as|to|and|or|plus|also|including|incl|some|most|all|other|is|was|are"
    r"|were|has|had|ex|former|formerly|previous|previously|old|new|past|future|now|soon|currently|once|maybe"
    r"|perhaps|possible|possibly|probably|likely|unsure|unknown|pending|temporary|trainee|student|raw|fresh"
    r"|mild|severe|free|ok|okay|fine|safe|quit|left|outgrown|outgrew|\w+n't|\w{2,}[^\We]ed)\b"
)
# What stands between two names of one thing in talk.
_RENAMING = (
    r"(?:a\.?k\.?a\.?|i\.?e\.?|that is|that's|which is|meaning|means|short for|known as|you know|i mean"
    r"|(?:(?:what|as) )?(?:\w+ ){0,2}call(?:s|ed)?(?: it| them)?)"
)
_SMALL_WORDS = ("of", "and", "the", "for")
# Everyday things that English-speaking countries name differently.
_REGIONAL_NAMES = (
    {"groundnut", "peanut"}, {"aubergine", "eggplant", "brinjal"}, {"courgette", "zucchini"},
    {"coriander", "cilantro"}, {"prawn", "shrimp"}, {"chickpea", "garbanzo"}, {"maize", "corn"},
    {"flax", "flaxseed", "linseed"}, {"rocket", "arugula"}, {"capsicum", "bell pepper"},
    {"football", "soccer"}, {"table tennis", "ping pong"}, {"paracetamol", "acetaminophen"},
    {"adrenaline", "epinephrine"}, {"salbutamol", "albuterol"},
)  # fmt: skip


class Glossed(NamedTuple):
    """`groundnut (peanuts)`: a head, and the gloss in brackets that closes it."""

    head: str
    gloss: str
    is_alias: bool  # the gloss opened with `aka` or the like

    def could_rename(self) -> bool:
        """`except goat` and `2019` could not."""
        is_short = len(self.gloss.split()) <= _LONGEST_NAME
        return is_short and bool(_NAME.fullmatch(self.gloss)) and not _QUALIFYING.search(self.gloss)

    def plainly_renames(self) -> bool:
        """The two are initials and their words, or regional names; or the gloss says that it renames."""
        head, gloss = (without_article(text).replace(".", "") for text in (self.head, self.gloss))
        names = {head.removesuffix("s"), gloss.removesuffix("s")}
        return (
            (self.is_alias and self.could_rename())
            or gloss in _initials(head)
            or head in _initials(gloss)
            or any(names <= group for group in _REGIONAL_NAMES)
        )

    def is_renamed_in(self, talk: str) -> bool:
        """`Paris, France`, or `peanuts, we call them epa`. In `goat milk` and `nuts and eggs` it is not."""
        head, gloss = (re.escape(without_article(text)) for text in (self.head, self.gloss))
        pause, article = r"(?:, | ?[(\[] ?| - )", "(?:the |an? )?"
        link = rf"(?:{pause}| )(?:or )?{_RENAMING},? {article}"
        set_off = rf"{head}(?:{pause}| ){article}{gloss}(?=[.!?;)\]]|$|,? (?:and |but |so )?(?:i|we)\b)"
        either = re.compile(rf"\b(?:{set_off}|{head}{link}{gloss}\b|{gloss}{link}{head}\b)")
        return self.could_rename() and any(either.search(fold(line)) for line in talk.splitlines())


def without_article(text: str) -> str:
    article = _ARTICLE.match(text)
    return text[article.end() :] if article else text


def glossed(text: str) -> Glossed | None:
    found = _GLOSSED.fullmatch(text) if text.endswith((")", "]")) else None
    if not found:
        return None
    gloss = found[2] or found[3]
    alias = _ALIAS.match(gloss)
    return Glossed(found[1], gloss[alias.end() :] if alias else gloss, bool(alias))


def _initials(text: str) -> set[str]:
    """With and without the small words: `dwp` and `dfwap`."""
    every = text.replace("-", " ").split()
    main = [word for word in every if word not in _SMALL_WORDS]
    return {"".join(word[0] for word in words) for words in (every, main) if len(words) > 1}

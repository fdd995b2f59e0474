"""Free text without what does not change its meaning: a leading article, and a gloss that renames it."""

import re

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


def without_article(text: str) -> str:
    article = _ARTICLE.match(text)
    return text[article.end() :] if article else text


def without_gloss(text: str) -> str:
    """`groundnut (peanuts)` is `groundnut`; `milk (except goat)` stays whole."""
    glossed = _GLOSSED.fullmatch(text) if text.endswith((")", "]")) else None
    if not glossed:
        return text
    gloss = _ALIAS.sub("", glossed[2] or glossed[3], count=1)
    renames = _NAME.fullmatch(gloss) and len(gloss.split()) <= _LONGEST_NAME and not _QUALIFYING.search(gloss)
    return glossed[1] if renames else text

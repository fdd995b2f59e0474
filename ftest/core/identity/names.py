"""Whether a "name" is one, and whether two are the same."""

import re
from functools import lru_cache
from itertools import pairwise

from ftest.core.identity import lexicon
from ftest.core.identity.mention import is_speaker, read_mention
from ftest.core.identity.phrase import explained, term_for
from ftest.core.identity.relation import UNSTATED, fit
from ftest.core.identity.words import POSSESSIVE, is_unspaced, stem, tokens, words
from ftest.core.values.dates import MONTHS, read_day

_STAND_IN = re.compile(r"[<\[{(].*[>\]})]|e\d+[a-z]?", re.IGNORECASE | re.DOTALL)
_HONORIFIC = re.compile(r"-(?:san|sama|kun|sensei)$")
_NUMBERED = re.compile(r"([a-z]+)\d")


@lru_cache(maxsize=8192)
def name_words(name: str) -> tuple[str, ...]:
    """A person's name without its titles: `Dr Okafor` and `Aunt Rosa` are Okafor and Rosa."""
    spoken = words(_HONORIFIC.sub("", name))
    while len(spoken) > 1 and (spoken[0] in lexicon.TITLES or _is_title(spoken[0])):
        spoken = spoken[1:]
    return spoken


def _is_title(word: str) -> bool:
    return word in lexicon.TERMS and word not in lexicon.ALSO_NAMES


@lru_cache(maxsize=8192)
def real_name(name: str | None, mention: str, *, person: bool, given: bool = False) -> str | None:
    """The name, unless it is only a description, a pronoun or a stand-in such as `unknown`.
    `given`: gold or the talk gives it as a name, so that even `Baby` may be one."""
    name = (name or "").strip()
    spoken = words(name)
    if not spoken or _STAND_IN.fullmatch(name) or is_speaker(name):
        return None
    if spoken == ("n", "a") or all(word in lexicon.NO_NAME for word in spoken):
        return None
    if person:
        return None if _is_other_data(name) or _describes_a_person(name, mention, given) else name
    determined = spoken[0] in lexicon.MINE | lexicon.THEIRS | lexicon.ARTICLES
    return None if determined and len(spoken) > 1 and name[1:].islower() else name


def _is_a_noun(word: str) -> bool:
    return explained(word) and word not in lexicon.SOMEONE


@lru_cache(maxsize=8192)
def _is_other_data(name: str) -> bool:
    """What a model puts in the field for want of a name: an address, a number, a date or its own `mum2`."""
    spoken = words(name)
    has_digits = [word for word in spoken if word[0].isdigit()]
    in_figures = has_digits and all(word in (*has_digits, *MONTHS, "of", "the") for word in spoken)
    is_date = bool(in_figures or (not MONTHS.keys().isdisjoint(spoken) and read_day(" ".join(spoken), "US")))
    numbered = (found[1] for found in map(_NUMBERED.fullmatch, spoken) if found)
    return "@" in name.lstrip("@") or is_date or any(map(term_for, numbered))


def _describes_a_person(name: str, mention: str, given: bool) -> bool:
    spoken = words(name)
    if len(spoken) == 1 and (spoken[0] in lexicon.ALSO_NAMES or (given and _is_a_noun(spoken[0]))):
        # Tia is a name, unless she is the aunt.
        as_term, around = read_mention(name).relations, read_mention(mention, spoken).relations
        agrees = any(fit(one, other) for one in as_term for other in around)
        return agrees or (not around and words(mention) != spoken)
    if len(spoken) == 1 and spoken[0] in ("an", "my") and name.istitle():
        return False
    if all(explained(word) or word.isdigit() or word in lexicon.NO_NAME for word in spoken):
        return True
    if words(mention).count(spoken[0]) == 1 and set(spoken) <= read_mention(mention, spoken).possessors:
        return True  # `Erin's mother` is not called Erin
    itself = read_mention(name)
    if itself.name:
        return False
    if itself.relations and (itself.relations[0].anchor != UNSTATED or spoken[0] in ("the", "a")):
        return True
    if itself.familiar and not itself.wording:
        return True  # `Stepdad`, `Mother-in-law`
    if itself.familiar and (POSSESSIVE in tokens(name) or (term_for(spoken[-1]) and not name.istitle())):
        return True
    # `luthier`, taken from `my luthier`
    if not set(spoken) < set(words(mention)):
        return False
    whole = read_mention(mention)
    return bool(whole.relations) and not whole.name and not read_mention(mention, spoken).relations


def same_name(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    return "".join(a) == "".join(b)


def forms_of_one_name(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """`Dana` may be `Dana Reyes`; `Dana Cole` and `Dan` may not."""
    first, second = _own_words(a), _own_words(b)
    if same_name(a, b) or first <= second or second <= first:
        return True
    short, long = sorted(("".join(a), "".join(b)), key=len)
    # One more sign before a name is a family's; one more after it makes another name.
    is_part = long.endswith(short) or long[:-2].startswith(short)
    return len(short) > 1 and is_unspaced(long) and is_part


def _own_words(name: tuple[str, ...]) -> set[str]:
    """Abu Ali is not Ali."""
    if lexicon.NAMED_AFTER.isdisjoint(name):
        return set(name)
    return {
        before + word if before in lexicon.NAMED_AFTER else word for before, word in pairwise(("", *name))
    }


def name_keys(name: tuple[str, ...]) -> set[str]:
    """Two forms of one name share one of these."""
    whole = "".join(name)
    return {whole, *map(stem, name), *((whole[:2], whole[-2:]) if is_unspaced(whole) else ())}

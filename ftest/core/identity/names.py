"""Whether a "name" is one, and whether two are the same."""

import re
from functools import lru_cache
from itertools import pairwise, product

from ftest.core.identity import lexicon
from ftest.core.identity.mention import Name, is_speaker, read_mention
from ftest.core.identity.phrase import is_explained, term_for
from ftest.core.identity.routes import UNSTATED, route_fit
from ftest.core.identity.words import POSSESSIVE, is_unspaced, stem, tokens, words
from ftest.core.records.facts import Entity
from ftest.core.values.dates import MONTHS, read_day

_STAND_IN = re.compile(r"[<\[{(].*[>\]})]|e\d+[a-z]?", re.IGNORECASE | re.DOTALL)
_HONORIFIC = re.compile(rf"-(?:{'|'.join(lexicon.HONORIFICS)})$")
_NUMBERED = re.compile(r"([a-z]+)\d")


@lru_cache(maxsize=8192)
def name_words(name: str) -> Name:
    """A person's name without its titles: `Dr Okafor` and `Aunt Rosa` are Okafor and Rosa."""
    spoken = words(_HONORIFIC.sub("", name))
    while len(spoken) > 1 and _is_title(spoken[0]):
        spoken = spoken[1:]
    return spoken


@lru_cache(maxsize=8192)
def real_name(name: str | None, mention: str, *, person: bool, given: bool = False) -> str | None:
    """The name, unless it is only a description, a pronoun or a stand-in such as `unknown`.

    `given`: gold or the conversation gives it as a name, so that even `Baby` may be one.
    """
    name = (name or "").strip()
    spoken = words(name)
    if not spoken or _STAND_IN.fullmatch(name) or is_speaker(name):
        return None
    if spoken == ("n", "a") or lexicon.NO_NAME.issuperset(spoken):
        return None
    if person:
        is_no_name = _is_other_data(name) or _describes_a_person(name, mention, given)
    else:
        is_no_name = spoken[0] in lexicon.DETERMINERS and len(spoken) > 1 and name[1:].islower()
    return None if is_no_name else name


def described(entity: Entity) -> str:
    """For a report: its name and its mention, or whichever of them holds the other."""
    name, mention = set(words(entity.name or "")), set(words(entity.mention))
    if mention and name <= mention:
        return entity.mention
    return entity.label if mention <= name else f"{entity.name} ({entity.mention})"


def same_name(a: Name, b: Name) -> bool:
    """But for spaces: `Mary Ann`, `Maryann`."""
    return "".join(a) == "".join(b)


def forms_of_one_name(a: Name, b: Name) -> bool:
    """`Dana` may be `Dana Reyes`; `Dana Cole` and `Dan` may not."""
    first, second = _own_words(a), _own_words(b)
    if same_name(a, b) or first <= second or second <= first:
        return True
    short, long = sorted(("".join(a), "".join(b)), key=len)
    # One more sign before a name is a family's; one more after it makes another name.
    is_part = long.endswith(short) or long[:-2].startswith(short)
    return len(short) > 1 and is_unspaced(long) and is_part


def name_keys(name: Name) -> set[str]:
    """For an index: two forms of one name share one of these."""
    whole = "".join(name)
    keys = {whole, *map(stem, name)}
    if is_unspaced(whole):
        keys |= {whole[:2], whole[-2:]}
    return keys


def _is_title(word: str) -> bool:
    return word in lexicon.TITLES or (word in lexicon.TERMS and word not in lexicon.ALSO_NAMES)


def _own_words(name: Name) -> set[str]:
    """Abu Ali is not Ali."""
    own = set()
    for before, word in pairwise(("", *name)):
        own.add(before + word if before in lexicon.NAMED_AFTER else word)
    return own


@lru_cache(maxsize=8192)
def _is_other_data(name: str) -> bool:
    """What a model puts in the field for want of a name: an address, a number, a date or its own `mum2`."""
    spoken = words(name)
    if "@" in name.lstrip("@"):
        return True
    figures = {word for word in spoken if word[0].isdigit()}
    if figures and set(spoken) <= {*figures, *MONTHS, "of", "the"}:
        return True
    if not MONTHS.keys().isdisjoint(spoken) and read_day(" ".join(spoken), "US"):
        return True
    return any(term_for(found[1]) for found in map(_NUMBERED.fullmatch, spoken) if found)


def _describes_a_person(name: str, mention: str, given: bool) -> bool:
    spoken = words(name)
    if len(spoken) == 1:
        word = spoken[0]
        if word in lexicon.ALSO_NAMES or (given and is_explained(word) and word not in lexicon.SOMEONE):
            return _is_used_as_a_term(name, mention)
        if word in ("an", "my") and name.istitle():  # Vietnamese names
            return False
    if all(is_explained(word) or word.isdigit() or word in lexicon.NO_NAME for word in spoken):
        return True
    if words(mention).count(spoken[0]) == 1 and set(spoken) <= read_mention(mention, spoken).possessors:
        return not given  # `Erin's mother` is not called Erin, unless somebody says so
    if read_mention(name).name:
        return False
    return _reads_as_a_description(name) or _is_the_mentions_noun(spoken, mention)


def _is_used_as_a_term(name: str, mention: str) -> bool:
    """Tia is a name, unless she is the aunt."""
    as_term, without_it = read_mention(name).routes, read_mention(mention, words(name)).routes
    if without_it:
        return any(route_fit(*pair) for pair in product(as_term, without_it))
    return words(mention) != words(name)


def _reads_as_a_description(name: str) -> bool:
    """`my luthier`, `Stepdad`, `Mother-in-law`, `piano teacher`."""
    itself, spoken = read_mention(name), words(name)
    if itself.routes and (itself.routes[0].anchor != UNSTATED or spoken[0] in ("the", "a")):
        return True
    if not itself.familiar:
        return False
    ends_in_a_noun = bool(term_for(spoken[-1])) and not name.istitle()
    return not itself.wording or POSSESSIVE in tokens(name) or ends_in_a_noun


def _is_the_mentions_noun(spoken: Name, mention: str) -> bool:
    """`luthier`, taken from `my luthier`."""
    if not set(spoken) < set(words(mention)):
        return False
    whole = read_mention(mention)
    return bool(whole.routes) and not whole.name and not read_mention(mention, spoken).routes

"""One noun phrase, such as `older sister` or `piano teacher`, as steps from its possessor."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.lexicon import CHILD, PARENT, PARTNER, SIBLING, TERMS, Kinds, Term
from ftest.core.identity.routes import Step, Steps
from ftest.core.identity.words import stem

_MODIFIERS = frozenset().union(
    lexicon.PREFIXES, lexicon.FORMER, lexicon.ORDER, lexicon.ORDINALS, lexicon.SIDE, lexicon.SOMEONE,
    lexicon.AGE_UNITS, ["old"],
)  # fmt: skip
_GENDERED = lexicon.SOMEONE | lexicon.TITLES


class Phrase(NamedTuple):
    readings: tuple[Steps, ...] = ()
    familiar: bool = False  # its head is in the lexicon, not a role that we only assume
    gender: str | None = None
    rest: tuple[str, ...] = ()  # the words that the lexicon does not explain


@lru_cache(maxsize=8192)
def term_for(word: str) -> Term | None:
    """What the lexicon has for a word, or for its singular."""
    for singular in (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"):
        if singular in TERMS:
            return TERMS[singular]
    return None


def is_explained(word: str) -> bool:
    return word in _MODIFIERS or word in lexicon.FILLER or term_for(word) is not None


@lru_cache(maxsize=8192)
def read_phrase(words: tuple[str, ...], *, owned: bool) -> Phrase:
    """What these words in lower case say of somebody.

    `owned`: they have a possessor, so that `my boy` and `my youngest` are children. A noun that the lexicon
    lacks is taken for a role of that name: `luthier` is one step, of the kind `luthier`.
    """
    rest = tuple(word for word in words if not is_explained(word) and word not in lexicon.TITLES)
    head = _head(words)
    modifiers = [word for position, word in enumerate(words) if position != head]
    gender, order, age = _first(_GENDERED, words), _first(lexicon.ORDER, modifiers), _age(words)
    if head is None:
        term, field = _implied_term(words, owned=owned, ranked=bool(order or age)), rest[:-1]
    else:
        term, field = term_for(words[head]), tuple(word for word in words[:head] if word in rest)
    familiar = term is not None
    if term is None:
        if not rest or any(word in lexicon.SOMEONE for word in words):
            return Phrase(gender=gender, rest=rest)
        term = Term(((stem(rest[-1]),),))

    gender = term.gender or gender
    readings = []
    for *way, kind in _modified(term.readings, modifiers, owned=owned):
        steps = [Step(passed) for passed in way]
        if steps:
            steps[0] = Step(way[0], gender=_first(lexicon.SIDE, words))  # a maternal aunt is a mother's
        last = Step(kind, gender, term.order or order, _first(lexicon.ORDINALS, words), age)
        if not last.is_kin:
            last = last._replace(field=frozenset(map(stem, set(field) - lexicon.NO_FIELD)))
        readings.append((*steps, last))
    return Phrase(tuple(readings), familiar, gender, rest)


def _first(meanings: Mapping[str, str | None], words: Sequence[str]) -> str | None:
    return next(filter(None, map(meanings.get, words)), None)


def _head(words: Sequence[str]) -> int | None:
    """The position of the last term: a `doctor friend` is a friend. `in-law` is a head only by itself."""
    terms = [position for position, word in enumerate(words) if term_for(word)]
    nouns = [position for position in terms if words[position] not in lexicon.PREFIXES]
    return max(nouns or terms, default=None)


def _implied_term(words: Sequence[str], *, owned: bool, ranked: bool) -> Term | None:
    """What is meant with no noun: `my ex`, `my youngest`, `my girl`."""
    if "ex" in words and all(map(is_explained, words)):
        return Term(((PARTNER,),))
    if ranked and all(is_explained(word) or word.isdigit() or word in lexicon.NUMBERS for word in words):
        return Term(((CHILD,),) if owned else ((CHILD,), (SIBLING,)))
    young = [word.removesuffix("s") for word in words if word.removesuffix("s") in lexicon.YOUNG]
    if owned and young:
        return Term(((CHILD,),), lexicon.SOMEONE[young[0]])
    return None


def _age(words: Sequence[str]) -> str | None:
    """`6y`, of `six year old`."""
    for number, unit in pairwise(words):
        count = number if number.isdigit() else lexicon.NUMBERS.get(number)
        if count and unit in lexicon.AGE_UNITS:
            return count + unit[0]
    return None


def _modified(readings: Sequence[Kinds], modifiers: Sequence[str], *, owned: bool) -> Sequence[Kinds]:
    """With `step`, `great`, `ex` and the like applied, from the one nearest the noun."""
    for word in reversed(modifiers):
        if word in lexicon.PREFIXES:
            readings = [new for kinds in readings for new in _prefixed(word, kinds)]
        elif word == "great":
            readings = [_a_generation_further(kinds) for kinds in readings]
        elif word in lexicon.FORMER or (word == "old" and owned and readings[0][0] == lexicon.BOSS):
            readings = [(f"former {first}", *others) for first, *others in readings]
    return readings


def _prefixed(prefix: str, kinds: Kinds) -> Sequence[Kinds]:
    if len(kinds) == 1 and kinds[0] in lexicon.PREFIXES[prefix]:
        return lexicon.PREFIXES[prefix][kinds[0]]
    return [kinds]


def _a_generation_further(kinds: Kinds) -> Kinds:
    """A great-aunt is further off; a great friend or a great dad is not."""
    if len(kinds) == 1:
        return kinds
    return (PARENT, *kinds) if kinds[0] == PARENT else (*kinds, CHILD)

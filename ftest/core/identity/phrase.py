"""One noun phrase, such as `older sister` or `piano teacher`, as steps from its possessor."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.lexicon import CHILD, PARENT, PARTNER, SIBLING, TERMS, Term
from ftest.core.identity.relation import Step
from ftest.core.identity.words import stem

Paths = tuple[tuple[Step, ...], ...]

_MODIFIERS = frozenset(
    (*lexicon.PREFIXED, *lexicon.FORMER, *lexicon.ORDER, *lexicon.ORDINALS, *lexicon.SIDE, *lexicon.SOMEONE)
) | {"year", "years", "yr", "yo", "month", "months", "old"}
_NO_FIELD = frozenset(("best", "close", "closest", "favourite", "favorite", "other", "longtime", "nice"))


class Phrase(NamedTuple):
    paths: Paths = ()
    familiar: bool = False  # its head is in the lexicon, not a role that we only assume
    gender: str | None = None
    rest: tuple[str, ...] = ()  # the words that the lexicon does not explain


@lru_cache(maxsize=8192)
def term_for(word: str) -> Term | None:
    for singular in (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"):
        if singular in TERMS:
            return TERMS[singular]
    return None


def explained(word: str) -> bool:
    return word in _MODIFIERS or word in lexicon.FILLER or term_for(word) is not None


@lru_cache(maxsize=8192)
def read_phrase(words: tuple[str, ...], *, owned: bool) -> Phrase:
    """`owned`: it has a possessor, so that `my boy` and `my youngest` are children."""
    rest = tuple(word for word in words if not explained(word) and word not in lexicon.TITLES)
    genders = (lexicon.SOMEONE.get(word) or lexicon.TITLES.get(word) for word in words)
    gender = next(filter(None, genders), None)
    head = _head(words)
    modifiers = [word for position, word in enumerate(words) if position != head]
    age = _age(words)
    order = next((lexicon.ORDER[word] for word in modifiers if word in lexicon.ORDER), None)
    term = term_for(words[head]) if head is not None else _implied_term(words, owned, bool(order or age))
    familiar = term is not None
    if term is None:
        if not rest or any(word in lexicon.SOMEONE for word in words):
            return Phrase(gender=gender, rest=rest)
        term = Term(((stem(rest[-1]),),))
    gender = term.gender or gender
    ordinal = next((lexicon.ORDINALS[word] for word in words if word in lexicon.ORDINALS), None)
    before_head = rest[:-1] if head is None else [word for word in words[:head] if word in rest]
    field = frozenset(stem(word) for word in before_head if word not in _NO_FIELD)
    side = next((lexicon.SIDE[word] for word in words if word in lexicon.SIDE), None)
    paths = []
    for *way, kind in _modified(term.paths, modifiers, owned=owned):
        last = Step(kind, gender, term.order or order, ordinal, age)
        if not last.kin:
            last = last._replace(field=field)
        paths.append((*(Step(kind, None if place else side) for place, kind in enumerate(way)), last))
    return Phrase(tuple(paths), familiar, gender, rest)


def _head(words: Sequence[str]) -> int | None:
    """The last term: a `doctor friend` is a friend. But a `cousin brother` is a cousin."""
    heads = [position for position, word in enumerate(words) if term_for(word)]
    proper = [at for at in heads if words[at] != "inlaw" and not _is_a_cousin(words, at)]
    return (proper or heads)[-1] if heads else None


def _is_a_cousin(words: Sequence[str], at: int) -> bool:
    return tuple(words[at - 1 : at + 1]) in (("cousin", "brother"), ("cousin", "sister"))


def _implied_term(words: Sequence[str], owned: bool, ranked: bool) -> Term | None:
    if "ex" in words and all(map(explained, words)):
        return Term(((PARTNER,),))
    if ranked and all(explained(word) or word.isdigit() or word in lexicon.NUMBERS for word in words):
        return Term(((CHILD,),) if owned else ((CHILD,), (SIBLING,)))
    if owned and any(word.removesuffix("s") in lexicon.YOUNG for word in words):
        return Term(((CHILD,),), "female" if {"girl", "girls", "lass"} & set(words) else "male")
    return None


def _age(words: Sequence[str]) -> str | None:
    for number, unit in zip(words, words[1:], strict=False):  # noqa: RUF007
        count = number if number.isdigit() else lexicon.NUMBERS.get(number)
        if count and unit in ("year", "years", "yr", "yo", "month", "months"):
            return count + unit[0]
    return None


def _modified(
    paths: tuple[tuple[str, ...], ...], modifiers: Sequence[str], *, owned: bool
) -> tuple[tuple[str, ...], ...]:
    for word in reversed(modifiers):
        if word in lexicon.PREFIXED:
            meanings = lexicon.PREFIXED[word]
            paths = tuple(
                new
                for path in paths
                for new in (meanings.get(path[0], (path,)) if len(path) == 1 else (path,))
            )
        elif word == "great":
            paths = tuple(_a_generation_further(path) for path in paths)
        elif word in lexicon.FORMER or (word == "old" and owned and paths[0][0] == lexicon.BOSS):
            paths = tuple((f"former {path[0]}", *path[1:]) for path in paths)
    return paths


def _a_generation_further(path: tuple[str, ...]) -> tuple[str, ...]:
    """A great-aunt is further off; a great friend or a great dad is not."""
    if len(path) == 1:
        return path
    return (PARENT, *path) if path[0] == PARENT else (*path, CHILD)

"""What a mention says: `my sister's husband`, `the mother of Erin`, `Dana, my boss`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.phrase import Phrase, is_explained, read_phrase, term_for
from ftest.core.identity.routes import ME, OTHER, UNSTATED, Route, continued
from ftest.core.identity.words import POSSESSIVE, stem, tokens, words

Name = tuple[str, ...]
"""A name's words, in lower case and without titles."""

_LONGEST = 40  # words; more than that is no description of anyone
_MOST_READINGS = 64
_COMPOUNDS = re.compile(rf"\b(?:{'|'.join(lexicon.COMPOUNDS)})s?\b", re.IGNORECASE)
_FUSED = re.compile(rf"({'|'.join(lexicon.FUSED_PREFIXES)})(.+)")
_MY = re.compile(r"(?<![\w'])(?:my|our)(?= \w)", re.IGNORECASE)
_PARTITIVE = re.compile(r"^(?:one|two|each|both) of ", re.IGNORECASE)


class Mention(NamedTuple):
    routes: tuple[Route, ...] = ()  # each way to read it
    familiar: bool = False  # its head is in the lexicon
    gender: str | None = None
    name: Name = ()  # what looks like their own name
    wording: frozenset[str] = frozenset()  # stems that nothing above accounts for
    possessors: frozenset[str] = frozenset()
    asides: tuple["Mention", ...] = ()  # descriptions beside the main one: the `bua` of `bua, papa's sister`


@lru_cache(maxsize=8192)
def is_speaker(mention: str) -> bool:
    """I, me, the user; also with a name in brackets."""
    spoken = set(words(mention.partition("(")[0])) - {"the"}
    return bool(spoken) and spoken <= lexicon.SPEAKER


@lru_cache(maxsize=8192)
def read_mention(mention: str, own_name: Name = ()) -> Mention:
    """What a person's mention says of them. The words of `own_name` are not read as a description.

    `Dana, my sister's boss` has the name Dana, and one route: from ME to a sibling, and on to a boss.
    """
    parts = [_read_description(part, own_name) for part in _descriptions(_prepared(mention))]
    if len(parts) == 1:
        return parts[0]
    main = max(parts, key=_authority, default=Mention())
    asides = tuple(part for part in parts if part is not main and part.routes)
    wording = set().union(*(part.wording for part in parts))
    for aside in asides:
        wording.update(step.kind for route in aside.routes for step in route.steps)
    name = next((part.name for part in parts if part.name), ())
    return main._replace(name=name, wording=frozenset(wording), asides=asides)


@lru_cache(maxsize=8192)
def is_plural(mention: str) -> bool:
    """`both kids`, `my parents`, `mum and dad`; but not `one of my kids`, or `my kids' teacher`."""
    described = _descriptions(_prepared(mention))
    if not described or words(mention)[:1] == ("one",):
        return False
    main = described[0][: _clause_start(_lower(described[0]))]
    spoken = _lower(_possessors_first(main)[-1])
    if not spoken:
        return False
    if "and" in spoken[1:-1] or not lexicon.SEVERAL.isdisjoint(spoken):
        return True
    noun, written = spoken[-1], words(mention)
    is_a_noun = term_for(noun) or noun.removesuffix("s") in lexicon.SOMEONE
    if noun in ("inlaw", "folks", "wives"):  # the first has lost its s as a compound
        return noun != "inlaw" or "laws" in written or "inlaws" in written
    return bool(is_a_noun) and noun not in lexicon.TERMS and noun not in lexicon.SOMEONE


def with_possessor(mention: str, possessor: str) -> str:
    """`my sister`, as somebody else would say it: `Dario's sister`."""
    return _MY.sub(lambda _: f"{possessor}'s", mention)


def anchor_of(name: Name) -> str:
    """A name as a route's anchor: without a final s, which speech-to-text does not tell from a possessive."""
    return " ".join(word.removesuffix("s") for word in name)


def _authority(part: Mention) -> tuple[bool, bool, bool]:
    """Of `the nurse, my sister`, the part that ties them to somebody says who they are."""
    return part.familiar, any(route.anchor != UNSTATED for route in part.routes), bool(part.routes)


def _prepared(mention: str) -> list[str]:
    """Tokens, with each term as one word and each prefix as another: `step`, `sister`, `inlaw`."""
    text = _PARTITIVE.sub("", " ".join(tokens(mention)[:_LONGEST]))
    text = _COMPOUNDS.sub(lambda found: found[0].replace(" ", "").lower().removesuffix("s"), text)
    prepared: list[str] = []
    for token in text.split():
        fused = None if term_for(token.casefold()) else _FUSED.fullmatch(token.casefold())
        prepared += fused.groups() if fused and term_for(fused[2]) else [token]
    return prepared


def _descriptions(prepared: list[str]) -> list[list[str]]:
    """Split where a new description starts: `Dana, my boss`, `Dana my boss` and `my mum the vet` have two."""
    parts: list[list[str]] = [[]]
    for token in prepared:
        if token in (",", "(", ";"):
            parts.append([])
        elif token.casefold() in lexicon.STARTS_A_DESCRIPTION and _is_complete(parts[-1]):
            parts.append([token])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def _is_complete(part: list[str]) -> bool:
    """It ends in a noun, or is a name."""
    if not part or part[-1].casefold() in lexicon.FILLER:
        return False
    return bool(term_for(part[-1].casefold())) or all(map(_is_capitalised, part))


def _read_description(part: list[str], own_name: Name) -> Mention:
    cut = _clause_start(_lower(part))
    *owners, person = _possessors_first(part[:cut])
    clause = _lower(part[cut:])
    anchor = _anchor(owners, person)
    name, person = _take_name(person, own_name, described=anchor != UNSTATED or bool(owners))
    if len(clause) > 1 and clause[0] in ("named", "called"):
        name = clause[1:]

    routes = [Route(anchor)]
    for owner in owners:
        if named := _named_anchor(owner):
            routes = [Route(named)]
        else:
            routes = _followed(routes, owner)[0] or [Route(OTHER)]
    routes, phrase = _followed(routes, person)

    added = [word for word in clause if word not in lexicon.FILLER and word != POSSESSIVE]
    wording = frozenset(map(stem, (*phrase.rest, *added)))
    possessors = frozenset().union(*map(_lower, owners))
    return Mention(tuple(routes), phrase.familiar, phrase.gender, name, wording, possessors)


def _followed(routes: list[Route], segment: list[str]) -> tuple[list[Route], Phrase]:
    """The routes so far, continued by one more phrase."""
    spoken = _lower(segment)
    if len(spoken) > 1:
        spoken = tuple(word for word in spoken if word not in lexicon.THEIRS)
    phrase = read_phrase(spoken, owned=routes[0] != Route(UNSTATED))
    return list(continued(routes, list(phrase.readings))[:_MOST_READINGS]), phrase


def _clause_start(lowered: tuple[str, ...]) -> int:
    """Where `from work` or `who drives` begins. In `my live in nanny` nothing does."""
    for position in range(1, len(lowered)):
        if lowered[position] not in lexicon.CLAUSE:
            continue
        follows_a_noun = any(term_for(word) or word in lexicon.SOMEONE for word in lowered[:position])
        has_its_own_noun = not lexicon.DETERMINERS.isdisjoint(lowered[position:])
        if follows_a_noun or has_its_own_noun or not term_for(lowered[-1]):
            return position
    return len(lowered)


def _possessors_first(part: list[str]) -> list[list[str]]:
    """The phrases of a chain, whether it is written with `'s`, with `of`, or as speech-to-text leaves it."""
    lowered = _lower(part)
    if "of" in lowered[1:-1]:
        position = lowered.index("of", 1)
        owner = part[position + 1 :]
        if owner[-1] == POSSESSIVE:  # a friend of Dana's
            owner.pop()
        return [*_possessors_first(owner), *_possessors_first(part[:position])]
    chain: list[list[str]] = [[]]
    for position, token in enumerate(part):
        if token == POSSESSIVE:
            chain.append([])
        elif _is_bare_possessive(lowered, position):
            chain[-1].append(token[:-1])
            chain.append([])
        else:
            chain[-1].append(token)
    return [segment for segment in chain if segment] or [[]]


def _is_bare_possessive(lowered: tuple[str, ...], position: int) -> bool:
    """`my sisters husband`, `erins mom`."""
    word, later = lowered[position], lowered[position + 1 :]
    if not word.endswith("s") or not later or later[0] in (POSSESSIVE, "inlaw"):
        return False
    later_terms = list(filter(None, map(term_for, later)))
    if word[:-1] in lexicon.TERMS and word not in lexicon.TERMS:
        return bool(later_terms)
    may_be_a_name = position == 0 and not is_explained(word) and word not in lexicon.TITLES
    return may_be_a_name and any(
        lexicon.family_of(term.readings[0][0]) in lexicon.KIN for term in later_terms
    )


def _anchor(owners: list[list[str]], person: list[str]) -> str:
    """Whom the first word starts from. `her` by itself is the person, not a possessor."""
    if not owners and len(person) < 2:
        return UNSTATED
    first_word = (owners[0] if owners else person)[0].casefold()
    if first_word in lexicon.MINE:
        return ME
    return OTHER if first_word in lexicon.THEIRS else UNSTATED


def _named_anchor(segment: list[str]) -> str | None:
    """The possessor, if the route starts anew from them: the speaker, or a bare name."""
    spoken = _lower(segment)
    if is_speaker(" ".join(spoken)) or spoken in (("mine",), ("ours",)):
        return ME
    name = tuple(word for word in spoken if word not in lexicon.TITLES)
    if name and (not any(map(is_explained, name)) or (len(name) == 1 and name[0] in lexicon.ALSO_NAMES)):
        return anchor_of(name)
    return None


def _take_name(segment: list[str], own_name: Name, *, described: bool) -> tuple[Name, list[str]]:
    """The name in `my sister Dana`, or in a mention that is nothing else, and the rest without it."""
    if own_name:
        return (), [token for token in segment if token.casefold() not in own_name]
    lowered = _lower(segment)
    head = max((position for position, word in enumerate(lowered) if is_explained(word)), default=-1)
    after = segment[head + 1 :]
    titles = [token for token in after if token.casefold() in lexicon.TITLES]
    capitalised = all(map(_is_capitalised, after))
    if head >= 0 and term_for(lowered[head]):
        is_name = capitalised
    else:
        # With no noun, `my Tita` and `Tita` are names, and `my old Luthier` is not.
        is_name = bool(titles) or (capitalised and (head == 0 or (head < 0 and not described)))
    if not is_name:
        return (), segment
    return tuple(word for word in _lower(after) if word not in lexicon.TITLES), segment[: head + 1] + titles


def _is_capitalised(token: str) -> bool:
    """Scripts without capitals pass too."""
    return token[0].isalpha() and not token[0].islower()


def _lower(part: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str.casefold, part))

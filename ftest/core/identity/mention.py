"""What a mention says: `my sister's husband`, `the mother of Erin`, `Dana, my boss`."""

import re
from functools import lru_cache
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.phrase import Phrase, explained, read_phrase, term_for
from ftest.core.identity.relation import ME, OTHER, UNSTATED, Route
from ftest.core.identity.words import POSSESSIVE, stem, tokens, words

_LONGEST = 40  # words; more than that is no description of anyone
_MOST_READINGS = 64

_COMPOUNDS = re.compile(
    r"\b(?:in laws?|co (?:worker|founder)|(?:room|flat|house|class|team|work|school) mate|baby sitter|"
    r"au pair|(?:girl|boy) friend|significant other|(?:other|better) half|first born|family member|"
    r"business partner)s?\b",
    re.IGNORECASE,
)
_FUSED = re.compile(r"(step|god|half|ex|great|grand)(.+)")
_LEADING = re.compile(r"^(?:one|two|each|both) of ", re.IGNORECASE)


class Mention(NamedTuple):
    relations: tuple[Route, ...] = ()  # each way to read it
    familiar: bool = False
    gender: str | None = None
    name: tuple[str, ...] = ()  # what looks like their own name
    wording: frozenset[str] = frozenset()  # stems that nothing above accounts for
    possessors: frozenset[str] = frozenset()
    asides: tuple["Mention", ...] = ()  # descriptions beside the main one: the `bua` of `bua, papa's sister`


@lru_cache(maxsize=8192)
def is_speaker(mention: str) -> bool:
    """I, me, the user; also with a name in brackets."""
    spoken = [word for word in words(mention.partition("(")[0]) if word != "the"]
    return bool(spoken) and all(word in lexicon.SPEAKER for word in spoken)


@lru_cache(maxsize=8192)
def read_mention(mention: str, own_name: tuple[str, ...] = ()) -> Mention:
    parts = [_read_part(part, own_name) for part in _parts(_prepared(mention))]
    if len(parts) == 1:
        return parts[0]
    main = max(parts, key=_authority, default=Mention())
    asides = tuple(part for part in parts if part is not main and part.relations)
    kinds = (step.kind for part in asides for one in part.relations for step in one.steps)
    return main._replace(
        name=next((part.name for part in parts if part.name), ()),
        wording=frozenset(kinds).union(*(part.wording for part in parts)),
        asides=asides,
    )


def _authority(part: Mention) -> tuple[bool, bool, bool]:
    """Of `the nurse, my sister`, the part that ties them to somebody says who they are."""
    return part.familiar, any(one.anchor != UNSTATED for one in part.relations), bool(part.relations)


def _prepared(mention: str) -> list[str]:
    """Tokens, with each term as one word and each prefix as another."""
    text = _LEADING.sub("", " ".join(tokens(mention)[:_LONGEST]))
    text = _COMPOUNDS.sub(lambda found: found[0].replace(" ", "").lower().removesuffix("s"), text)
    prepared = []
    for token in text.split():
        while not term_for(token.casefold()) and (fused := _FUSED.fullmatch(token.casefold())):
            if not term_for(fused[2]):
                break
            prepared.append(fused[1])
            token = fused[2]
        prepared.append(token)
    return prepared


def _parts(prepared: list[str]) -> list[list[str]]:
    """Split where a new description starts: `Dana, my boss`, `Dana my boss` and `my mum the vet` have two."""
    parts: list[list[str]] = [[]]
    for token in prepared:
        if token in (",", "(", ";"):
            parts.append([])
        elif parts[-1] and _starts_anew(token.casefold(), parts[-1]):
            parts.append([token])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def _starts_anew(word: str, before: list[str]) -> bool:
    after_a_noun = term_for(before[-1].casefold()) or all(map(_capitalised, before))
    last = before[-1].casefold()
    return word in ("my", "our", "the", "a", "an") and bool(after_a_noun) and last not in lexicon.FILLER


def _read_part(part: list[str], own_name: tuple[str, ...]) -> Mention:
    cut = _clause_start(_lower(part))
    *owners, last = _chain(part[:cut])
    first = (owners[0] if owners else last)[:1]
    anchor = _anchor(first[0].casefold() if first and (owners or len(last) > 1) else "")
    name, last = _without_name(last, own_name, described=anchor != UNSTATED or bool(owners))
    if cut + 1 < len(part) and part[cut].casefold() in ("named", "called"):
        name = _lower(part[cut + 1 :])
    relations = [Route(anchor, ())]
    phrase = Phrase()
    for segment in [*owners, last]:
        spoken = tuple(word for word in _lower(segment) if word not in lexicon.THEIRS or len(segment) == 1)
        if segment is not last and (named := _named_anchor(segment)):
            relations = [Route(named, ())]
            continue
        phrase = read_phrase(spoken, owned=relations[0] != Route(UNSTATED, ()))
        relations = [new for old in relations for path in phrase.paths for new in old.then(path)][
            :_MOST_READINGS
        ]
        if not relations and segment is not last:
            relations = [Route(OTHER, ())]
    clause = [word for word in _lower(part[cut:]) if word not in lexicon.FILLER and word != POSSESSIVE]
    return Mention(
        tuple(relations),
        phrase.familiar,
        phrase.gender,
        name,
        frozenset(map(stem, (*phrase.rest, *clause))),
        frozenset(word for owner in owners for word in _lower(owner)),
    )


def _clause_start(lowered: tuple[str, ...]) -> int:
    """Where `from work` or `who drives` begins. In `my live in nanny` nothing does."""
    for at, word in enumerate(lowered):
        if at and word in lexicon.CLAUSE:
            has_a_head = any(term_for(earlier) or earlier in lexicon.SOMEONE for earlier in lowered[:at])
            determined = (lexicon.ARTICLES | lexicon.MINE | lexicon.THEIRS).intersection(lowered[at:])
            if has_a_head or determined or not term_for(lowered[-1]):
                return at
    return len(lowered)


def _chain(part: list[str]) -> list[list[str]]:
    """Possessors first, whether written with `'s`, with `of`, or as speech-to-text leaves them."""
    lowered = _lower(part)
    if "of" in lowered[1:-1]:
        at = lowered.index("of", 1)
        owner = [token for token in part[at + 1 :] if token != POSSESSIVE or token is not part[-1]]
        return [*_chain(owner), *_chain(part[:at])]
    chain: list[list[str]] = [[]]
    for at, token in enumerate(part):
        if token == POSSESSIVE:
            chain.append([])
        elif _bare_possessive(lowered, at):
            chain[-1].append(token[:-1])
            chain.append([])
        else:
            chain[-1].append(token)
    return [segment for segment in chain if segment] or [[]]


def _bare_possessive(lowered: tuple[str, ...], at: int) -> bool:
    """`my sisters husband`, `erins mom`."""
    word, later = lowered[at], lowered[at + 1 :]
    if not word.endswith("s") or not later or later[0] in (POSSESSIVE, "inlaw"):
        return False
    heads = [term for term in map(term_for, later) if term]
    if word[:-1] in lexicon.TERMS and word not in lexicon.TERMS:
        return bool(heads)
    kin = any(term.paths[0][0].partition("/")[0] in lexicon.KIN for term in heads)
    return at == 0 and kin and not explained(word) and word not in lexicon.TITLES


def _anchor(first_word: str) -> str:
    return ME if first_word in lexicon.MINE else OTHER if first_word in lexicon.THEIRS else UNSTATED


def _named_anchor(segment: list[str]) -> str | None:
    """The possessor, if the path starts anew from them: the speaker, or a bare name."""
    spoken = _lower(segment)
    if is_speaker(" ".join(spoken)) or spoken in (("mine",), ("ours",)):
        return ME
    name = [word for word in spoken if word not in lexicon.TITLES]
    if name and (not any(map(explained, name)) or (len(name) == 1 and name[0] in lexicon.ALSO_NAMES)):
        return anchor_of(tuple(name))
    return None


def anchor_of(name: tuple[str, ...]) -> str:
    """Without a final s, which speech-to-text does not tell from a possessive."""
    return " ".join(word.removesuffix("s") for word in name)


def _without_name(
    segment: list[str], own_name: tuple[str, ...], *, described: bool
) -> tuple[tuple[str, ...], list[str]]:
    """Take the name out of `my sister Dana`, or out of a mention that is nothing else."""
    head = max(
        (at for at, word in enumerate(_lower(segment)) if explained(word) and word not in own_name),
        default=-1,
    )
    after = segment[head + 1 :]
    described = described or (head >= 0 and not term_for(segment[head].casefold()))
    if own_name:
        return (), [token for token in segment if token.casefold() not in own_name]
    titled = [token for token in after if token.casefold() in lexicon.TITLES]
    if head >= 0 and term_for(segment[head].casefold()):
        looks_named = all(map(_capitalised, after))
    else:
        looks_named = bool(titled) or (all(map(_capitalised, after)) and (not described or head == 0))
    if not looks_named:
        return (), segment
    return tuple(word for word in _lower(after) if word not in lexicon.TITLES), segment[: head + 1] + titled


def _capitalised(token: str) -> bool:
    """Scripts without capitals pass too."""
    return token[0].isalpha() and not token[0].islower()


def _lower(part: list[str]) -> tuple[str, ...]:
    return tuple(map(str.casefold, part))

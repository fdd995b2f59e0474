"""The words for relatives and roles, read from `people.toml`, and how the kinds of tie bear on each other."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ftest.core.language import word_lists, word_set

PARENT, CHILD, SIBLING, PARTNER = "parent", "child", "sibling", "partner"
FRIEND, BOSS, RELATIVE = "friend", "colleague/boss", "relative"
KIN = frozenset((PARENT, CHILD, SIBLING, PARTNER))

Kinds = tuple[str, ...]
"""The kind of each step from one person to another: to an aunt, (parent, sibling)."""


class Term(NamedTuple):
    """What a word such as `aunt` means. She may be a parent's sibling, or that sibling's partner."""

    readings: tuple[Kinds, ...]
    gender: str | None = None
    order: str | None = None


def _readings(routes: Iterable[str]) -> tuple[Kinds, ...]:
    return tuple(tuple(route.split(" > ")) for route in routes)


def _by_word(table: Mapping[str, str]) -> dict[str, str | None]:
    """Each word with the heading that it stands under; None for `anyone`."""
    meanings: dict[str, str | None] = {}
    for heading, listed in table.items():
        meanings |= dict.fromkeys(listed.split(), None if heading == "anyone" else heading)
    return meanings


def _terms() -> dict[str, Term]:
    terms = {}
    for entry in _DATA["relatives"]:
        spellings = {gender: entry.get(gender, "") for gender in ("anyone", "female", "male")}
        for word, gender in _by_word(spellings).items():
            terms[word] = Term(_readings(entry["routes"]), gender, entry.get("order"))
    for kind, listed in _DATA["roles"].items():
        terms |= dict.fromkeys(listed.split(), Term(((kind,),)))
    for role in _WORDS["plain_roles"].split():
        terms[role] = Term(((role,),))
    return terms


def _kinds() -> frozenset[str]:
    readings = [reading for term in TERMS.values() for reading in term.readings]
    for meanings in PREFIXES.values():
        for prefixed in meanings.values():
            readings += prefixed
    return frozenset().union(*readings)


_DATA = word_lists("people")
_WORDS = _DATA["words"]

TERMS = _terms()
PREFIXES = {
    prefix: {kind: _readings(routes) for kind, routes in meanings.items()}
    for prefix, meanings in _DATA["prefixes"].items()
}
KINDS = _kinds()

ORDER = _by_word(_DATA["order"])
ORDINALS = _by_word(_DATA["ordinals"])
SIDE = _by_word(_DATA["side"])
TITLES = _by_word(_DATA["titles"])
SOMEONE = _by_word(_DATA["someone"])
PRONOUNS = _by_word(_DATA["pronouns"])
NUMBERS = {word: str(number) for number, word in enumerate(_WORDS["numbers"].split(), start=1)}
COMPOUNDS: list[str] = _WORDS["compounds"]

A_PAIR = word_set(_WORDS["a_pair"])
AFTER_AN_AGE = word_set(_WORDS["after_an_age"])
AGE_UNITS = word_set(_WORDS["age_units"])
ALSO_NAMES = word_set(_WORDS["also_names"])
AMBIGUOUS = word_set(_WORDS["ambiguous"])
ANOTHER = word_set(_WORDS["another"])
ARTICLES = word_set(_WORDS["articles"])
AT_HOME = word_set(_WORDS["at_home"])
CLAUSE = word_set(_WORDS["clause"])
CORRECTING = word_set(_WORDS["correcting"])
EVERYDAY_NAMES = word_set(_WORDS["everyday_names"])
FORMER = word_set(_WORDS["former"])
FUSED_PREFIXES = word_set(_WORDS["fused_prefixes"])
GENERIC = word_set(_WORDS["generic"])
GREETINGS: list[str] = _WORDS["greetings"]
HONORIFICS = word_set(_WORDS["honorifics"])
LEAD_IN = word_set(_WORDS["lead_in"])
MINE = word_set(_WORDS["mine"])
NAMED_AFTER = word_set(_WORDS["named_after"])
NO_DESCRIPTION = word_set(_WORDS["no_description"])
NO_FIELD = word_set(_WORDS["no_field"])
NO_NAME = word_set(_WORDS["no_name"])
OF_A_JOB = word_set(_WORDS["of_a_job"])
ORIGINS = word_set(_WORDS["origins"])
RENAMING = word_set(_WORDS["renaming"])
SEVERAL = word_set(_WORDS["several"])
SPEAKER = word_set(_WORDS["speaker"])
STARTS_A_DESCRIPTION = word_set(_WORDS["starts_a_description"])
SUCCEEDING = word_set(_WORDS["succeeding"])
SUFFIXES = word_set(_WORDS["suffixes"])
THEIRS = word_set(_WORDS["theirs"])
YOUNG = word_set(_WORDS["young"])
DETERMINERS = ARTICLES | MINE | THEIRS
FILLER = DETERMINERS | CLAUSE | word_set(_WORDS["filler"])

SHORTCUTS = {(CHILD, SIBLING): CHILD, (SIBLING, SIBLING): SIBLING, (SIBLING, PARENT): PARENT}
"""Two steps that lead where one does: my daughter's brother is my son."""

MAY_LEAD_TO: dict[Kinds, tuple[Kinds, ...]] = {
    (CHILD, PARENT): ((), (PARTNER,)),
    (CHILD, SIBLING): ((CHILD,),),
    (PARENT, CHILD): ((), (SIBLING,)),
    (PARENT, PARTNER): ((PARENT,),),
    (PARTNER, CHILD): ((CHILD,),),
    (PARTNER, PARTNER): ((),),
    (SIBLING, PARENT): ((PARENT,),),
    (SIBLING, SIBLING): ((), (SIBLING,)),
}
"""Where two steps may lead in some family: my son's mother is me, or my partner."""

_OPPOSITES = {
    PARENT: CHILD,
    BOSS: "colleague/employee",
    "parent/foster": "child/foster",
    "godparent": "godchild",
    "landlord": "tenant",
    "teacher": "student",
}
OPPOSITE = _OPPOSITES | {second: first for first, second in _OPPOSITES.items()}
"""What I am to my boss. Of any other kind that is not MUTUAL, ftest knows no word for the other end."""

MUTUAL = frozenset((
    SIBLING, PARTNER, RELATIVE, FRIEND, "acquaintance", "neighbour", "housemate", "classmate", "teammate",
    "business partner", "colleague",
))  # fmt: skip


def family_of(kind: str) -> str:
    """The widest kind that includes this one: `partner`, for `partner/spouse`."""
    return kind.partition("/")[0]

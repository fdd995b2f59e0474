"""What shows two entities to be different ones. Words that the lexicon does not explain never do."""

from collections.abc import Callable
from itertools import pairwise, product

from ftest.core.identity import lexicon
from ftest.core.identity.lexicon import CHILD, PARENT, PARTNER, SIBLING
from ftest.core.identity.mention import anchor_of
from ftest.core.identity.names import forms_of_one_name, same_name
from ftest.core.identity.phrase import term_for
from ftest.core.identity.profile import GENERIC, Profile
from ftest.core.identity.relation import ME, OTHER, UNSTATED, Route, fit
from ftest.core.identity.words import script_of, stem, words

# Where two steps may lead in some family: my son's mother is me, or my partner.
_MAY_LEAD_TO: dict[tuple[str, ...], tuple[tuple[str, ...], ...]] = {
    (CHILD, PARENT): ((), (PARTNER,)),
    (CHILD, SIBLING): ((CHILD,),),
    (PARENT, CHILD): ((), (SIBLING,)),
    (PARENT, PARTNER): ((PARENT,),),
    (PARTNER, CHILD): ((CHILD,),),
    (PARTNER, PARTNER): ((),),
    (SIBLING, PARENT): ((PARENT,),),
    (SIBLING, SIBLING): ((), (SIBLING,)),
}


def names_agree(a: Profile, b: Profile) -> bool:
    """Whether some name of one is a form of some name of the other."""
    if accents_conflict(a, b):
        return False
    if a.name and a.name == b.name:
        return True
    return any(_one_name(first, second, a, b) for first, second in product(a.names, b.names))


def accents_conflict(a: Profile, b: Profile) -> bool:
    """Hung may be Hùng or Hưng, but those are two names."""
    return any(word == other and marks != own for word, marks in a.accents for other, own in b.accents)


def names_conflict(a: Profile, b: Profile) -> bool:
    """Ελένη may be Eleni: names in two scripts neither agree nor conflict."""
    return bool(a.name and b.name) and script_of(a.name[0]) == script_of(b.name[0]) and not names_agree(a, b)


def namesakes_conflict(a: Profile, b: Profile) -> bool:
    """Even one name cannot make them one person: my husband, and my cousin."""
    if a == b:
        return False
    pairs = list(product(_firm(a), _firm(b)))
    return _genders_conflict(a, b, _unambiguous) or (
        bool(pairs) and all(_other_relatives(one, other) for one, other in pairs)
    )


def descriptions_conflict(a: Profile, b: Profile) -> bool:
    """With no name to go by, they are two: my landlord, and my friend."""
    if not a.person:
        return _owners_conflict(a, b)
    if _genders_conflict(a, b) or _starts_from(a, b) or _starts_from(b, a):
        return True
    pairs = list(product(_understood(a), _understood(b)))
    return bool(pairs) and all(_other_people(one, other) for one, other in pairs)


def relations_fit(a: Profile, b: Profile) -> int:
    """Of one description of each."""
    return max((fit(one, other) for one in a.relations for other in b.relations), default=0)


def _one_name(first: tuple[str, ...], second: tuple[str, ...], a: Profile, b: Profile) -> bool:
    if a.person or b.person or same_name(first, second):
        return forms_of_one_name(first, second)
    if a.type == b.type == "place" and first[0] != second[0]:
        return False  # Leeds may be Leeds, England; York is not New York
    one, other = (frozenset(map(stem, name)) - GENERIC for name in (first, second))
    return one <= other or other <= one


def _owners_conflict(a: Profile, b: Profile) -> bool:
    owners = ([relation for view in one.views for relation in view.relations] for one in (a, b))
    pairs = [(one, other) for one, other in product(*owners) if bool(one.steps) == bool(other.steps)]
    return bool(pairs) and not any(fit(one, other) for one, other in pairs)


def _genders_conflict(a: Profile, b: Profile, counts: Callable[[Profile], bool] = bool) -> bool:
    first, second = ({view.gender for view in one.views if view.gender and counts(view)} for one in (a, b))
    return bool(first and second) and first.isdisjoint(second)


def _starts_from(one: Profile, other: Profile) -> bool:
    """`Erin's mother` is not Erin."""
    return bool(other.name) and any(way.anchor == anchor_of(other.name[:1]) for way in one.relations)


def _telling(one: Profile) -> list[Profile]:
    """The understood descriptions. Once `my older kid`, they are not just any `my kid`."""
    echoes = [view for view in one.others if one.understood and relations_fit(one, view)]
    return [view for view in one.views if view.understood and view not in echoes]


def _understood(one: Profile) -> list[Profile]:
    """`The kid` and `the little one` may be anybody's."""
    return [
        view
        for view in _telling(one)
        if not (_is_unowned(view) and view.relations[0].steps[-1][:2] == (CHILD, None))
    ]


def _firm(one: Profile) -> list[Profile]:
    """Those that say whose relative somebody is. `The dad`, `Uncle Fitz` and `my girl` do not."""
    return [
        view
        for view in _telling(one)
        if _unambiguous(view) and not _is_implied(view)
        if not _is_unowned(view) or {*lexicon.ARTICLES, *view.name}.isdisjoint(words(view.mention))
    ]


def _is_implied(view: Profile) -> bool:
    spoken = [word for word in words(view.mention) if word not in view.name]
    return not lexicon.SOMEONE.keys().isdisjoint(spoken[-1:]) and not any(map(term_for, spoken))


def _is_unowned(view: Profile) -> bool:
    return view.relations[0].anchor == UNSTATED


def _unambiguous(view: Profile) -> bool:
    return lexicon.AMBIGUOUS.isdisjoint(set(words(view.mention)) - set(view.name))


def _other_people(a: Profile, b: Profile) -> bool:
    if relations_fit(a, b):
        return False
    first, second = a.relations[0], b.relations[0]
    if _start(first) == _start(second):
        # My son's father may be my ex, though the ways to him differ.
        doubles_back = any((CHILD, PARENT) in pairwise(_family_path(way)) for way in (first, second))
        return not doubles_back or _other_relatives(a, b)
    same_role = first.steps[-1].kind == second.steps[-1].kind
    return (same_role and len(first.steps) == len(second.steps)) or _other_relatives(a, b)


def _other_relatives(a: Profile, b: Profile) -> bool:
    """Both are relatives of one person, and no family has somebody who is both."""
    pairs = [(one, other) for one, other in product(a.relations, b.relations) if _start(one) == _start(other)]
    pairs = [(one, other) for one, other in pairs if one.anchor != OTHER]
    return bool(pairs) and not relations_fit(a, b) and all(_exclude(one, other) for one, other in pairs)


def _exclude(a: Route, b: Route) -> bool:
    first, second = _family_path(a), _family_path(b)
    if not lexicon.KIN.issuperset((*first, *second)):
        return False
    if [step.kind for step in a.steps] == [step.kind for step in b.steps]:
        # The same way, and yet no fit: the older and the younger. A middle one is both.
        return "middle" not in (a.steps[-1].order, b.steps[-1].order)
    return set(_shortened(first)).isdisjoint(_shortened(second))


def _start(way: Route) -> str:
    return ME if way.anchor == UNSTATED else way.anchor


def _family_path(way: Route) -> tuple[str, ...]:
    return tuple(step.kind.removeprefix("former ").partition("/")[0] for step in way.steps)


def _shortened(path: tuple[str, ...]) -> set[tuple[str, ...]]:
    """The path, and every shorter one that may lead to the same person."""
    found, waiting = {path}, [path]
    for one in waiting:
        for at in range(len(one) - 1):
            shorter = {(*one[:at], *part, *one[at + 2 :]) for part in _MAY_LEAD_TO.get(one[at : at + 2], ())}
            waiting += shorter - found
            found |= shorter
    return found

"""What two descriptions show, whatever the names. Words that the lexicon does not explain show nothing.

There are three strengths of difference. Descriptions *exclude* each other if no family has somebody who is
both (my husband, my cousin). They *conflict* if, with no name to go by, they are two people (my landlord,
my friend). And they merely *differ* if they have nothing in common.
"""

from collections.abc import Iterable
from itertools import pairwise, product

from ftest.core.identity import lexicon
from ftest.core.identity.lexicon import CHILD, PARENT, Kinds
from ftest.core.identity.mention import anchor_of
from ftest.core.identity.phrase import term_for
from ftest.core.identity.profile import GENERIC_STEMS, Profile
from ftest.core.identity.routes import FITS, FITS_LOOSELY, ME, OTHER, UNSTATED, Route, route_fit
from ftest.core.identity.words import stem, words

# Likeness, as in `routes`.
_SHARED_WORD = 2  # for each of up to three words that the lexicon does not explain
_SAME_OWNER, _SAME_WORDS = 4, 2  # of things that fit already
_ASIDE = -2  # for a description that is not the main one


def description_fit(a: Profile, b: Profile) -> int:
    """The likeness of the two descriptions that agree best; 0 if none do."""
    view_fit = _person_fit if a.person else _thing_fit
    if not a.others and not b.others:
        return view_fit(a, b)
    best = 0
    for first, second in product(a.views, b.views):
        if likeness := view_fit(first, second):
            best = max(best, likeness if first is a and second is b else likeness + _ASIDE)
    return best


def descriptions_differ(a: Profile, b: Profile) -> bool:
    if not a.person:
        return descriptions_conflict(a, b)
    return a.described and b.described and not description_fit(a, b)


def descriptions_conflict(a: Profile, b: Profile) -> bool:
    if not a.person:
        return _owners_conflict(a, b)
    if _genders_conflict(a.views, b.views) or _starts_from(a, b) or _starts_from(b, a):
        return True
    pairs = list(product(_distinctive_views(a), _distinctive_views(b)))
    return bool(pairs) and all(_are_other_people(*pair) for pair in pairs)


def descriptions_exclude(a: Profile, b: Profile) -> bool:
    if a == b:
        return False
    if _genders_conflict(filter(_is_unambiguous, a.views), filter(_is_unambiguous, b.views)):
        return True
    pairs = list(product(_firm_views(a), _firm_views(b)))
    return bool(pairs) and all(_are_other_relatives(*pair) for pair in pairs)


def cannot_be_one(a: Profile, b: Profile) -> bool:
    """Of two people's descriptions, when something else says that they are one.

    My landlord may be my friend too. But my husband is not my cousin, nor Theo's teacher Priya's.
    """
    if descriptions_exclude(a, b) or _starts_from(a, b) or _starts_from(b, a):
        return True
    if _genders_conflict(a.views, b.views):
        return True
    pairs = list(product(_distinctive_views(a), _distinctive_views(b)))
    if not pairs or are_one_through_a_relative(a, b):
        return False
    return all(_have_one_role(*pair) and not _routes_fit(*pair) for pair in pairs)


def are_one_through_a_relative(a: Profile, b: Profile) -> bool:
    """If Dario is my husband, `Dario's son` may well be `my son`."""
    if _genders_conflict(a.views, b.views) or not any(route.placed for route in (*a.routes, *b.routes)):
        return False
    for first, second in product(a.routes, b.routes):
        if _start(first) == _start(second) == ME and len(first.steps) != len(second.steps):
            ends_fit = route_fit(Route(ME, first.steps[-1:]), Route(ME, second.steps[-1:]))
            if ends_fit and not _shortened(_family_kinds(first)).isdisjoint(
                _shortened(_family_kinds(second))
            ):
                return True
    return False


def may_be_the_speaker(person: Profile) -> bool:
    """If Dario is my husband, `Dario's wife` is me and `Dario's sister` is not. Otherwise either may be."""
    from_me = [route for route in person.routes if route.anchor == ME]
    return not from_me or any(() in _shortened(_family_kinds(route)) for route in from_me)


def _have_one_role(a: Profile, b: Profile) -> bool:
    first, second = a.routes[0].steps, b.routes[0].steps
    return first[-1].kind == second[-1].kind and len(first) == len(second)


def _routes_fit(a: Profile, b: Profile) -> int:
    return max((route_fit(*pair) for pair in product(a.routes, b.routes)), default=0)


def _person_fit(a: Profile, b: Profile) -> int:
    if a.gender and b.gender and a.gender != b.gender:
        return 0
    shared = min(len(a.wording & b.wording), 3)
    if a.routes and b.routes:
        likeness = _routes_fit(a, b)
        return likeness + _SHARED_WORD * shared if likeness else 0
    return FITS_LOOSELY + shared - 1 if shared else 0


def _thing_fit(a: Profile, b: Profile) -> int:
    likeness = max(_wording_fit(*pair) for pair in product(_wordings(a), _wordings(b)))
    if likeness and _routes_fit(a, b):
        likeness += _SAME_OWNER
    if likeness and a.generic & b.generic:
        likeness += _SAME_WORDS
    return likeness


def _wordings(thing: Profile) -> list[frozenset[str]]:
    wordings = [thing.wording | thing.generic]
    if thing.name:
        wordings.append(frozenset(map(stem, thing.name)))
    return wordings


def _wording_fit(a: frozenset[str], b: frozenset[str]) -> int:
    """`swimming` fits `swim class`, and `the class` fits it loosely."""
    first, second = a - GENERIC_STEMS, b - GENERIC_STEMS
    identical = _SAME_WORDS if a == b else 0
    if not first or not second:
        return FITS_LOOSELY + identical if a & b else 0
    if first == second:
        return FITS + _SAME_WORDS + identical
    return FITS if first < second or second < first else 0


def _owners_conflict(a: Profile, b: Profile) -> bool:
    """Theo's Kumon is not Priya's. An owner known only by name says nothing against one known by relation."""
    owners = [[route for view in thing.views for route in view.routes] for thing in (a, b)]
    pairs = [(first, second) for first, second in product(*owners) if bool(first.steps) == bool(second.steps)]
    return bool(pairs) and not any(route_fit(*pair) for pair in pairs)


def _genders_conflict(views: Iterable[Profile], other_views: Iterable[Profile]) -> bool:
    first, second = ({view.gender for view in side if view.gender} for side in (views, other_views))
    return bool(first and second) and first.isdisjoint(second)


def _starts_from(relative: Profile, named: Profile) -> bool:
    """`Erin's mother` is not Erin, but may be an Erin who is `Erin's mother` herself."""
    anchor = anchor_of(named.name[:1])
    if not anchor or all(route.anchor != anchor for route in relative.routes):
        return False
    return all(route.anchor != anchor for route in named.routes)


def _understood_views(person: Profile) -> list[Profile]:
    """Less those that only echo the main one: once `my older kid`, they are not just any `my kid`."""
    echoes = [view for view in person.others if person.understood and _routes_fit(person, view)]
    return [view for view in person.views if view.understood and view not in echoes]


def _distinctive_views(person: Profile) -> list[Profile]:
    """`The kid` and `the little one` may be anybody's, and so are left out."""
    views = []
    for view in _understood_views(person):
        last = view.routes[0].steps[-1]
        if view.routes[0].anchor != UNSTATED or last.kind != CHILD or last.gender:
            views.append(view)
    return views


def _firm_views(person: Profile) -> list[Profile]:
    """Those that say whose relative somebody is. `The dad`, `Uncle Fitz` and `my girl` do not."""
    views = []
    for view in _understood_views(person):
        as_article_or_title = not {*lexicon.ARTICLES, *view.name}.isdisjoint(words(view.mention))
        is_nobodys = view.routes[0].anchor == UNSTATED and as_article_or_title
        if _is_unambiguous(view) and not _only_implies_a_child(view) and not is_nobodys:
            views.append(view)
    return views


def _only_implies_a_child(view: Profile) -> bool:
    spoken = [word for word in words(view.mention) if word not in view.name]
    return bool(spoken) and spoken[-1] in lexicon.SOMEONE and not any(map(term_for, spoken))


def _is_unambiguous(view: Profile) -> bool:
    return lexicon.AMBIGUOUS.isdisjoint(set(words(view.mention)) - set(view.name))


def _are_other_people(a: Profile, b: Profile) -> bool:
    """Of two understood descriptions."""
    if _routes_fit(a, b):
        return False
    first, second = a.routes[0], b.routes[0]
    if _start(first) == _start(second):
        # My son's father may be my ex, though the ways to him differ.
        doubles_back = any((CHILD, PARENT) in pairwise(_family_kinds(route)) for route in (first, second))
        return not doubles_back or _are_other_relatives(a, b)
    return _have_one_role(a, b) or _are_other_relatives(a, b)


def _are_other_relatives(a: Profile, b: Profile) -> bool:
    """Both are relatives of one person, and no family has somebody who is both."""
    pairs = [pair for pair in product(a.routes, b.routes) if OTHER != _start(pair[0]) == _start(pair[1])]
    return bool(pairs) and not _routes_fit(a, b) and all(_never_meet(*pair) for pair in pairs)


def _never_meet(a: Route, b: Route) -> bool:
    """Of two routes that start from one person and do not fit."""
    first, second = _family_kinds(a), _family_kinds(b)
    if not lexicon.KIN.issuperset((*first, *second)):
        return False
    if [step.kind for step in a.steps] == [step.kind for step in b.steps]:
        # The same way, and yet no fit: the older and the younger. A middle one is both.
        return "middle" not in (a.steps[-1].order, b.steps[-1].order)
    return _shortened(first).isdisjoint(_shortened(second))


def _start(route: Route) -> str:
    return ME if route.anchor == UNSTATED else route.anchor


def _family_kinds(route: Route) -> Kinds:
    return tuple(step.family.removeprefix("former ") for step in route.steps)


def _shortened(kinds: Kinds) -> set[Kinds]:
    """The way itself, and every shorter one that may lead to the same person."""
    found, waiting = {kinds}, [kinds]
    while waiting:
        longer = waiting.pop()
        for position in range(len(longer) - 1):
            for part in lexicon.MAY_LEAD_TO.get(longer[position : position + 2], ()):
                shorter = (*longer[:position], *part, *longer[position + 2 :])
                if shorter not in found:
                    found.add(shorter)
                    waiting.append(shorter)
    return found

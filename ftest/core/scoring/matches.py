"""Which extracted claims would satisfy which of gold's, if their entities were paired."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ftest.core.consolidation.claims import RELATED_TO, Claim
from ftest.core.identity.names import name_words, same_name
from ftest.core.identity.profile import profile
from ftest.core.identity.ties import is_described_kind, read_tie, same_tie
from ftest.core.identity.verdict import POSSIBLE, compare_entities
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import ANYONE
from ftest.core.scoring.candidates import Partners, values_naming
from ftest.core.scoring.sides import GoldSide, Sides
from ftest.core.values import QUALIFIER_KINDS, RULE, Values, weekly_days

HandlePair = tuple[str, str]
"""A gold handle and a given one."""

Needs = frozenset[HandlePair]
"""The pairs that must each be one entity, for two claims to say the same."""


class Match(NamedTuple):
    wanted: Claim
    given: Claim
    needs: Needs
    union: tuple[Claim, ...] = ()  # if weekly statements match only together: all of them, `given` first

    @property
    def all_given(self) -> tuple[Claim, ...]:
        return self.union or (self.given,)

    @property
    def spends(self) -> Hashable:
        """What no other match may use. A union serves every gold claim that has some of its days."""
        return (self.wanted, self.union) if self.union else self.given


def find_matches(sides: Sides, partners: Partners) -> list[Match]:
    """Every way in which a claim of gold's, stated or implied, is satisfied among these partners."""
    matches = []
    weekly: defaultdict[tuple[Claim, Needs], list[tuple[Claim, Claim]]] = defaultdict(list)
    for wanted in sides.gold.claims + sides.gold.implied:
        for given in sides.extracted.candidates.likely(wanted, partners, dated=True):
            for needs in ways_to_agree(sides, wanted, given, partners):
                wrong = wrong_qualifiers(wanted, given, sides.values)
                if not wrong:
                    matches.append(Match(wanted, given, needs))
                if wrong in ([], ["recurrence"]) and (
                    rule := _shared_weekly_rule(wanted, given, sides.values)
                ):
                    weekly[wanted._replace(recurrence=rule, position=None), needs].append((wanted, given))
    for (_, needs), pairs in weekly.items():
        matches += _union_matches(sides.gold, pairs, needs)
    return matches


def _shared_weekly_rule(wanted: Claim, given: Claim, values: Values) -> str | None:
    """Gold's rule without its days, if both are weekly and differ in nothing else."""
    if not wanted.recurrence or not given.recurrence:
        return None
    gold_rule, rule = weekly_days(wanted.recurrence), weekly_days(given.recurrence)
    return gold_rule[0] if gold_rule and rule and values.satisfies(RULE, rule[0], gold_rule[0]) else None


def _union_matches(gold: GoldSide, pairs: Sequence[tuple[Claim, Claim]], needs: Needs) -> list[Match]:
    """Weekly statements match if their days add up to the same: Tuesday and Thursday, in one or in two."""
    all_wanted = tuple(dict.fromkeys(wanted for wanted, _ in pairs))
    union = tuple(dict.fromkeys(given for _, given in pairs))
    if len(pairs) > 1 and _days(filter(gold.requires, all_wanted)) <= _days(union) <= _days(all_wanted):
        return [Match(wanted, union[0], needs, union) for wanted in all_wanted]
    return []


def _days(claims: Iterable[Claim]) -> set[str]:
    days: set[str] = set()
    for stated in claims:
        if rule := weekly_days(stated.recurrence or ""):
            days.update(rule[1])
    return days


def forbidden_matches(sides: Sides, partners: Partners) -> Iterator[Match]:
    """Every way in which a claim that gold forbids is stored. History is never forbidden."""
    for ban in sides.gold.forbidden:
        banned_days = _banned_days(sides, ban)
        for given in sides.extracted.candidates.likely(ban, partners):
            wrong = wrong_qualifiers(ban, given, sides.values)
            is_on_a_banned_day = wrong == ["recurrence"] and banned_days & _days([given])
            if given.past or (wrong and not is_on_a_banned_day):
                continue
            # No gloss lifts a ban: `peanuts (mild)` stores `peanuts`.
            heads = tuple(sides.values.head(given.predicate, text) for text in given.values)
            for needs in ways_to_agree(sides, ban, given._replace(values=given.values + heads), partners):
                yield Match(ban, given, needs)


def _banned_days(sides: Sides, ban: Claim) -> set[str]:
    """A class that moved from Monday and Thursday to Tuesday and Thursday is still on Thursday."""
    if not ban.recurrence:
        return set()
    days = _days([ban])
    for wanted in sides.gold.claims:
        if wanted.past or (wanted.subject, wanted.name, wanted.object) != (ban.subject, ban.name, ban.object):
            continue
        if not ban.values or _any_satisfies(sides, ban, wanted.values, ban.values):
            days -= _days([wanted])
    return days


def ways_to_agree(sides: Sides, wanted: Claim, given: Claim, partners: Partners) -> Iterator[Needs]:
    """What each way needs in which the subject, predicate, value and object of two claims agree.

    Gold's `user parent_of e1` agrees with `e5 child_of user`, and needs (e1, e5) and (user, user).
    """
    if compares_ties(wanted, given):
        described = _described_kinds(sides.gold, wanted)
        yield from (way.needs for way in tie_ways(wanted, given, partners) if way.agrees(described))
        return
    gold_forms, forms = list(wanted.forms()), list(given.forms())
    if wanted.object:
        del forms[1:]  # turning one of the two round is enough
    for (gold_subject, gold_name, gold_object), (subject, name, other) in product(gold_forms, forms):
        needs = [] if gold_subject == ANYONE else [(gold_subject, subject)]
        if gold_object and other:
            needs.append((gold_object, other))
            if (gold_subject == gold_object) != (subject == other):
                continue
        if gold_name != name or not _may_pair(needs, partners):
            continue
        if gold_object and not other:
            agrees = _stands_for(sides, wanted, given, gold_object)
        else:
            agrees = not wanted.values or _value_agrees(sides, wanted, given_texts(sides, given, other))
        if agrees:
            yield frozenset(needs)


def _may_pair(needs: Iterable[HandlePair], partners: Partners) -> bool:
    return partners is None or all(handle in partners.get(gold_handle, ()) for gold_handle, handle in needs)


def given_texts(sides: Sides, given: Claim, other: str | None) -> Sequence[str]:
    """An extracted claim's value, or else what the entity at its `other` end is called."""
    if given.values or not other or other not in sides.extracted.entities:
        return given.values
    return values_naming(sides.extracted.entities[other])


def _value_agrees(sides: Sides, wanted: Claim, texts: Sequence[str]) -> bool:
    """A person's name is also right with a title or without, and as fully as gold's entity has it."""
    if _any_satisfies(sides, wanted, texts, wanted.values):
        return True
    entity = sides.gold.entities.get(wanted.subject)
    if wanted.name != "name" or sides.values.exact or not entity or not sides.ontology.is_person(entity.type):
        return False
    right_names, whole_name = list(map(name_words, wanted.values)), name_words(entity.name or "")
    if any(set(name) < set(whole_name) for name in right_names):
        right_names.append(whole_name)
    return any(same_name(name_words(text), name) for text, name in product(texts, right_names))


def _stands_for(sides: Sides, wanted: Claim, given: Claim, gold_handle: str) -> bool:
    """Whether an extracted value names gold's object, as well as an entity so mentioned would."""
    entity = sides.gold.entities.get(gold_handle)
    if entity is None or not given.values:
        return False
    if wanted.values and not _any_satisfies(sides, wanted, given.values, wanted.values):
        return False
    if _any_satisfies(sides, wanted, given.values, values_naming(entity)):
        return True
    meant = sides.gold.profiles.get(gold_handle)
    if meant is None or (meant.name and not meant.person):
        return False  # `New York` is not York
    as_entity = profile(Entity("", entity.type, given.values[0]), sides.ontology)
    if not as_entity.wording <= meant.wording:
        return False  # `not judo` is not judo
    rivals = (rival for rival in sides.gold.profiles.values() if rival.type == as_entity.type)
    best = max(compare_entities(rival, as_entity).likeness for rival in rivals)
    return best > POSSIBLE and compare_entities(meant, as_entity).likeness == best


def _any_satisfies(sides: Sides, wanted: Claim, texts: Iterable[str], right_texts: Sequence[str]) -> bool:
    return any(sides.values.satisfies_any(wanted.predicate, text, right_texts) for text in texts)


def wrong_qualifiers(wanted: Claim, given: Claim, values: Values) -> list[str]:
    """The keys of those that gold states and the given claim has otherwise, or lacks.

    The end of what is over is wrong even where gold states none, since history is not the present.
    """
    wrong = []
    for key, kind in QUALIFIER_KINDS.items():
        gold_text, text = getattr(wanted, key), getattr(given, key)
        if gold_text:
            right_texts = (gold_text, *wanted.wordings(key))
            pairs = product((text, *given.wordings(key)), right_texts)
            if not text or not any(values.satisfies(kind, *pair) for pair in pairs):
                wrong.append(key)
        elif given.past and key == "valid_until":
            wrong.append(key)
    return wrong


class TieWay(NamedTuple):
    """One way to set the two people of an extracted tie beside gold's."""

    needs: Needs
    wanted: tuple[str, ...]  # gold's word, and its other right ones
    given: str
    backwards: bool

    def agrees(self, described: Container[str]) -> bool:
        """`described` holds the kinds of relation by which gold describes the two people."""
        if any(same_tie(word, self.given, backwards=self.backwards) for word in self.wanted):
            return True
        # Gold cannot say from which end an unknown word among its `also` is meant.
        if any(
            not read_tie(word) and same_tie(word, self.given, backwards=False) for word in self.wanted[1:]
        ):
            return True
        return is_described_kind(self.wanted[0], self.given, described, backwards=self.backwards)


def compares_ties(wanted: Claim, given: Claim) -> bool:
    """Whether the two are compared as ties, by meaning and from either end: one is a `related_to`."""
    return RELATED_TO in (wanted.name, given.name) and bool(wanted.ties())


def tie_ways(wanted: Claim, given: Claim, partners: Partners) -> Iterator[TieWay]:
    """Each way that the partners allow, whatever the words for the tie."""
    gold_ties = wanted.ties()
    gold_ends = (gold_ties[0].subject, gold_ties[0].other)
    for tie, backwards in product(given.ties(), (False, True)):
        ends = (tie.other, tie.subject) if backwards else (tie.subject, tie.other)
        needs = set()
        for gold_end, end in zip(gold_ends, ends, strict=True):
            if gold_end and gold_end != ANYONE:
                needs.add((gold_end, end or ""))
        if all(end for _, end in needs) and _may_pair(needs, partners):
            yield TieWay(frozenset(needs), tuple(right.word for right in gold_ties), tie.word, backwards)


def _described_kinds(gold: GoldSide, wanted: Claim) -> set[str]:
    kinds: set[str] = set()
    for end in (wanted.subject, wanted.object):
        if end and end in gold.profiles:
            kinds.update(route.steps[-1].kind for route in gold.profiles[end].routes if route.steps)
    return kinds


def serve_once(matches: Iterable[Match]) -> dict[Claim, Match]:
    """A match for as many gold claims as can have one, when no two may spend the same extracted claim.

    Each gold claim in turn takes a free one. If it has none, others move to their next choices to free one.
    """
    options: defaultdict[Claim, list[Match]] = defaultdict(list)
    for match in matches:
        options[match.wanted].append(match)
    chosen: dict[Claim, Match] = {}
    spent_by: dict[Hashable, Claim] = {}
    for newcomer in options:
        reached_by: dict[Hashable, Match] = {}
        waiting = [newcomer]
        for wanted in waiting:
            fresh = [match for match in options[wanted] if match.spends not in reached_by]
            reached_by.update((match.spends, match) for match in fresh)
            move = next((match for match in fresh if match.spends not in spent_by), None)
            if move is None:
                waiting += [spent_by[match.spends] for match in fresh]
                continue
            while move is not None:
                released = chosen.get(move.wanted)
                chosen[move.wanted], spent_by[move.spends] = move, move.wanted
                move = reached_by[released.spends] if released else None
            break
    return chosen

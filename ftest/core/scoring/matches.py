"""Which extracted claims would satisfy which of gold's, if their entities were paired."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ftest.core.consolidation.claims import RELATED_TO, Claim
from ftest.core.identity.names import name_words, same_name
from ftest.core.identity.profile import profile
from ftest.core.identity.ties import is_described_kind, read_tie, same_tie
from ftest.core.identity.verdict import POSSIBLE, compare_entities
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import ANYONE
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.candidates import Candidates, Partners
from ftest.core.scoring.sides import ExtractedSide, GoldSide, called
from ftest.core.values import QUALIFIER_KINDS, RULE, Values, weekly_days

Needs = frozenset[tuple[str, str]]
"""The pairs of a gold and an extracted handle that must be one person."""

MayPair = Callable[[str, str], bool]


def among(partners: Partners) -> MayPair:
    return lambda wanted, own: own in partners.get(wanted, ())


class Match(NamedTuple):
    gold: Claim
    extracted: tuple[Claim, ...]  # several only for weekly statements that add up
    needs: Needs
    uses: Hashable  # what it spends, since each extracted statement serves once


class Comparer:
    def __init__(self, gold: GoldSide, extracted: ExtractedSide, values: Values, ontology: Ontology) -> None:
        self.gold, self.extracted, self.values = gold, extracted, values
        self.candidates = Candidates([*extracted.claims, *extracted.implied], extracted.entities, values)
        self._ontology = ontology

    def matches(self, wanted: Sequence[Claim], partners: Partners) -> list[Match]:
        found, may_pair = [], among(partners)
        weekly: defaultdict[tuple[Claim, Needs], list[tuple[Claim, Claim]]] = defaultdict(list)
        for gold in wanted:
            days = gold.recurrence and weekly_days(gold.recurrence)
            for one in self.candidates.likely(gold, partners, dated=True):
                for needs in self.content(gold, one, may_pair):
                    wrong = self.wrong_qualifiers(gold, one)
                    if not wrong:
                        found.append(Match(gold, (one,), needs, one))
                    own_days = days and one.recurrence and weekly_days(one.recurrence)
                    if (
                        days
                        and own_days
                        and wrong in ([], ["recurrence"])
                        and self.values.satisfies(RULE, own_days[0], days[0])
                    ):
                        weekly[gold._replace(recurrence=days[0], position=None), needs].append((gold, one))
        for (_, needs), pairs in weekly.items():
            found += self._by_union(pairs, needs)
        return found

    def forbidden(self, partners: Partners) -> Iterator[Match]:
        """One forbidden day among others is enough. History is never forbidden."""
        may_pair = among(partners)
        for ban in self.gold.forbidden:
            banned_days = self._banned_days(ban)
            for one in self.candidates.likely(ban, partners):
                wrong = self.wrong_qualifiers(ban, one)
                on_a_day = wrong == ["recurrence"] and banned_days & _days([one])
                if not one.past and (not wrong or on_a_day):
                    ways = self.content(ban, self._with_heads(one), may_pair)
                    yield from (Match(ban, (one,), needs, one) for needs in ways)

    def _with_heads(self, one: Claim) -> Claim:
        """No gloss lifts a ban: `peanuts (mild)` stores `peanuts`."""
        heads = (self.values.head(one.predicate, text) for text in one.values)
        return one._replace(values=tuple(dict.fromkeys((*one.values, *heads))))

    def _banned_days(self, ban: Claim) -> set[str]:
        """A class that moved from Monday and Thursday to Tuesday and Thursday is still on Thursday."""
        if not ban.recurrence:
            return set()
        wanted = (
            one
            for one in self.gold.claims
            if (one.subject, one.name, one.object) == (ban.subject, ban.name, ban.object) and not one.past
            if not ban.values or self._any_satisfies(ban, one.values, ban.values)
        )
        return _days([ban]) - _days(wanted)

    def content(self, gold: Claim, one: Claim, may_pair: MayPair) -> Iterator[Needs]:
        """Each way in which subject, predicate, value and object agree."""
        if compares_ties(gold, one):
            ends = (
                self.gold.profiles[end] for end in (gold.subject, gold.object) if end in self.gold.profiles
            )
            kinds = {step.kind for end in ends for relation in end.routes for step in relation.steps[-1:]}
            yield from (way.needs for way in tie_ways(gold, one, may_pair) if way.agrees(kinds))
            return
        if gold.object:
            ways = [(form, (one.subject, one.name, one.object)) for form in gold.forms()]
        else:
            ways = [((gold.subject, gold.name, None), form) for form in one.forms()]
        for (subject, name, other), (own_subject, own_name, own_other) in ways:
            if name != own_name or not (subject == ANYONE or may_pair(subject, own_subject)):
                continue
            needs = set() if subject == ANYONE else {(subject, own_subject)}
            if other and own_other:
                agrees = may_pair(other, own_other) and (subject == other) == (own_subject == own_other)
                agrees = agrees and (not gold.values or self._value_agrees(gold, one, own_other))
                needs.add((other, own_other))
            elif other:
                agrees = bool(one.values) and self._stands_for(gold, one, other)
            else:
                agrees = not gold.values or self._value_agrees(gold, one, own_other)
            if agrees:
                yield frozenset(needs)

    def wrong_qualifiers(self, gold: Claim, one: Claim) -> list[str]:
        """Of those that gold states; and the end of what is over, which only gold that states it wants."""
        return [key for key in QUALIFIER_KINDS if not self._qualifier_agrees(gold, one, key)]

    def _qualifier_agrees(self, gold: Claim, one: Claim, key: str) -> bool:
        wanted, given = getattr(gold, key), getattr(one, key)
        if not wanted:
            return not (one.past and key == "valid_until")
        rights = (wanted, *gold.wordings(key))
        return bool(given) and any(
            self.values.satisfies(QUALIFIER_KINDS[key], given, right) for right in rights
        )

    def texts(self, one: Claim, other: str | None) -> Sequence[str]:
        """An extracted claim's value, or else what its object is called."""
        entity = self.extracted.entities.get(other or "")
        return one.values or (called(entity) if entity else ())

    def _by_union(self, pairs: Sequence[tuple[Claim, Claim]], needs: Needs) -> list[Match]:
        """Weekly statements that differ only in their days match if the days add up to the same."""
        golds, owns = (tuple(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
        if len(pairs) == 1 or not _days(filter(self.gold.requires, golds)) <= _days(owns) <= _days(golds):
            return []
        return [Match(gold, owns, needs, (gold, owns)) for gold in golds]

    def _value_agrees(self, gold: Claim, one: Claim, other: str | None) -> bool:
        given = self.texts(one, other)
        return self._any_satisfies(gold, given, gold.values) or self._is_the_name(gold, given)

    def _is_the_name(self, gold: Claim, given: Sequence[str]) -> bool:
        """A person's name is right with a title or without, and as fully as gold's entity has it."""
        entity = self.gold.entities.get(gold.subject)
        if (
            gold.name != "name"
            or self.values.exact
            or not entity
            or not self._ontology.is_person(entity.type)
        ):
            return False
        rights, whole = list(map(name_words, gold.values)), name_words(entity.name or "")
        rights += [whole] if any(set(right) < set(whole) for right in rights) else []
        return any(same_name(name_words(text), right) for text in given for right in rights)

    def _stands_for(self, gold: Claim, one: Claim, handle: str) -> bool:
        """Whether an extracted value names gold's object, as well as an entity so mentioned would."""
        entity = self.gold.entities.get(handle)
        if entity is None or (gold.values and not self._any_satisfies(gold, one.values, gold.values)):
            return False
        if self._any_satisfies(gold, one.values, called(entity)):
            return True
        if handle not in self.gold.profiles:
            return False
        as_entity = profile(Entity("", entity.type, one.values[0]), self._ontology)
        wanted = self.gold.profiles[handle]
        if (wanted.name and not wanted.person) or not as_entity.wording <= wanted.wording:
            return False  # `New York` is not York, nor is `not judo` judo
        fits = {
            other: compare_entities(own, as_entity).likeness
            for other, own in self.gold.profiles.items()
            if own.type == as_entity.type
        }
        return POSSIBLE < fits[handle] == max(fits.values())

    def _any_satisfies(self, gold: Claim, given: Iterable[str], wanted: Sequence[str]) -> bool:
        return any(self.values.satisfies_any(gold.predicate, text, wanted) for text in given)


def _days(claims: Iterable[Claim]) -> set[str]:
    return {day for one in claims if (days := weekly_days(one.recurrence or "")) for day in days[1]}


def serve_once(matches: Iterable[Match]) -> Mapping[Claim, Match]:
    """The most gold claims that can be found, when no two may use the same extracted one."""
    options: defaultdict[Claim, list[Match]] = defaultdict(list)
    for match in matches:
        options[match.gold].append(match)
    chosen: dict[Claim, Match] = {}
    users: dict[Hashable, Claim] = {}
    for start in options:
        came_by: dict[Hashable, Match] = {}
        waiting = [start]
        for gold in waiting:
            fresh = [match for match in options[gold] if match.uses not in came_by]
            came_by.update((match.uses, match) for match in fresh)
            free = next((match for match in fresh if match.uses not in users), None)
            if free is None:
                waiting += [users[match.uses] for match in fresh]
                continue
            while free is not None:
                released = chosen.get(free.gold)
                chosen[free.gold], users[free.uses] = free, free.gold
                free = released and came_by[released.uses]
            break
    return chosen


class TieWay(NamedTuple):
    """One way to set the two people of an extracted tie beside gold's."""

    needs: frozenset[tuple[str, str]]
    wanted: tuple[str, ...]  # gold's word, and its other right ones
    given: str
    backwards: bool

    def agrees(self, described: Container[str]) -> bool:
        """`described` holds the kinds of relation by which gold describes the two people."""
        # Gold cannot say from which end an unknown word among its `also` is meant.
        unknown = (word for word in self.wanted[1:] if not read_tie(word))
        return (
            any(same_tie(word, self.given, backwards=self.backwards) for word in self.wanted)
            or any(same_tie(word, self.given, backwards=False) for word in unknown)
            or is_described_kind(self.wanted[0], self.given, described, backwards=self.backwards)
        )


def compares_ties(gold: Claim, one: Claim) -> bool:
    return RELATED_TO in (gold.name, one.name) and bool(gold.ties())


def tie_ways(gold: Claim, one: Claim, may_pair: Callable[[str, str], bool]) -> Iterator[TieWay]:
    wanted = gold.ties()
    for given in one.ties():
        for backwards, ends in ((False, (given.subject, given.other)), (True, (given.other, given.subject))):
            pairs = zip((wanted[0].subject, wanted[0].other), ends, strict=True)
            needs = frozenset((end, own or "") for end, own in pairs if end and end != ANYONE)
            if all(own and may_pair(end, own) for end, own in needs):
                yield TieWay(needs, tuple(tie.word for tie in wanted), given.word, backwards)

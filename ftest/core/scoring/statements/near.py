"""Near misses: pairs of claims that differ only in what the rules cannot decide, and how one is settled."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ftest.core.consolidation.claims import Claim
from ftest.core.identity.ties import ties_differ
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import Gold, GoldStatement, keyed
from ftest.core.records.grade import Doubt
from ftest.core.records.ontology import Predicate
from ftest.core.scoring.candidates import Candidates, values_naming
from ftest.core.scoring.matches import (
    Match,
    Needs,
    compares_ties,
    given_texts,
    tie_ways,
    ways_to_agree,
    wrong_qualifiers,
)
from ftest.core.scoring.pairing.align import Pairing
from ftest.core.values import QUALIFIER_KINDS, fold

_Item = TypeVar("_Item", bound=Entity | GoldStatement)


class NearMatch(NamedTuple):
    """It is a match if each doubt is settled as the same."""

    match: Match
    doubts: tuple[Doubt, ...]
    said: bool  # the talk has the words in doubt; if not, it is no near miss, but a judge may still be asked
    is_bare_time: bool = False  # `4:30` for 16:30. No judge is asked, since what is stored stays unclear

    def is_about_who(self, doubt: Doubt) -> bool:
        """Whether the doubt is between two entities, and not between an entity and a value."""
        return doubt.kind == "entity" and doubt.about in dict(self.match.needs)


def near_matches(pairing: Pairing, unmatched: Iterable[Claim], spare: Candidates) -> list[NearMatch]:
    """For each gold claim in turn, the spare claims that may match it, with the fewest doubts first.

    For the role `nurse`, `night nurse` may. For the birthday `05-15`, `May 16` may not: both are understood.
    """
    doubter = _Doubter(pairing)
    found = []
    for wanted in unmatched:
        nears: list[NearMatch] = []
        for given in spare.likely(wanted._replace(values=()), pairing.possible_partners):
            nears += doubter.between(wanted, given)
        found += sorted(nears, key=lambda near: len(near.doubts))
    return found


class _Doubter:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing, self._sides = pairing, pairing.sides
        self._gold, self._values = pairing.sides.gold, pairing.sides.values
        self._gold_keys: dict[Predicate, set[str]] = {}

    def between(self, wanted: Claim, given: Claim) -> Iterator[NearMatch]:
        for needs, content_doubt in self._contents(wanted, given):
            qualifier_doubts = self._qualifier_doubts(wanted, given)
            if qualifier_doubts is None:
                return
            doubts, said, is_bare = list(self._entity_doubts(needs)), True, False
            if content_doubt:
                if self._is_ruled_out(wanted, content_doubt):
                    continue
                doubts.append(content_doubt)
                is_bare = self._values.settles(wanted.predicate, content_doubt.gold, content_doubt.extracted)
                said = is_bare or self._is_said(wanted.predicate, content_doubt)
            if doubts or qualifier_doubts:
                yield NearMatch(Match(wanted, given, needs), (*doubts, *qualifier_doubts), said, is_bare)

    def _contents(self, wanted: Claim, given: Claim) -> Iterator[tuple[Needs, Doubt | None]]:
        """Each way in which the two agree but for a value, with the doubt about that, if there is one."""
        sides, partners, predicate = self._sides, self._pairing.possible_partners, wanted.predicate
        if agreeing := list(ways_to_agree(sides, wanted, given, partners)):
            yield from ((needs, None) for needs in agreeing)
        elif compares_ties(wanted, given):
            for way in tie_ways(wanted, given, partners):
                if not ties_differ(way.wanted[0], way.given, backwards=way.backwards):
                    word = f"the other end of {way.wanted[0]}" if way.backwards else way.wanted[0]
                    yield way.needs, Doubt("value", predicate.name, word, way.given)
        elif wanted.values:
            for needs in ways_to_agree(sides, wanted._replace(values=()), given, partners):
                is_turned = given.object and not wanted.object and (wanted.subject, given.object) in needs
                texts = given_texts(sides, given, given.subject if is_turned else given.object)
                if texts and self._is_open(predicate, wanted.values[0], texts[0]):
                    yield needs, Doubt("value", predicate.name, wanted.values[0], texts[0])
        elif wanted.object and wanted.object in self._gold.profiles and given.values and not given.object:
            # The value may name gold's object.
            doubt = Doubt("entity", wanted.object, self._gold.described(wanted.object), given.values[0])
            if self._is_open(predicate, doubt.gold, doubt.extracted):
                for needs in ways_to_agree(sides, wanted._replace(object=None), given, partners):
                    yield needs, doubt

    def _entity_doubts(self, needs: Needs) -> Iterator[Doubt]:
        for gold_handle, given_handle in sorted(needs):
            if gold_handle not in self._pairing.given_handles:
                given = self._sides.extracted.described(given_handle)
                yield Doubt("entity", gold_handle, self._gold.described(gold_handle), given)

    def _qualifier_doubts(self, wanted: Claim, given: Claim) -> list[Doubt] | None:
        """One for each wrong qualifier; None if any is wrong beyond doubt."""
        doubts = []
        for key in wrong_qualifiers(wanted, given, self._values):
            kind, gold_text, text = QUALIFIER_KINDS[key], getattr(wanted, key), getattr(given, key)
            if not gold_text or not text or not self._unread(kind, gold_text, text):
                return None
            doubt = Doubt("qualifier", key, gold_text, text)
            if self._is_ruled_out(wanted, doubt) or not self._is_said(kind, doubt):
                return None
            doubts.append(doubt)
        return doubts

    def _is_open(self, predicate: Predicate, gold_text: str, text: str) -> bool:
        """Not if both are understood, or if gold has the given value elsewhere and so shows it is another."""
        if self._values.settles(predicate, gold_text, text):
            return True
        if predicate.value == "choice" or self._values.key(predicate, text) in self._keys_in_gold(predicate):
            return False
        return bool(self._unread(predicate, gold_text, text))

    def _keys_in_gold(self, predicate: Predicate) -> set[str]:
        if predicate not in self._gold_keys:
            texts: list[str] = []
            for stated in self._gold.claims + self._gold.forbidden:
                if stated.name == predicate.name.casefold():
                    other = self._gold.entities.get(stated.object or "")
                    texts += values_naming(other) if other and not stated.values else stated.values
            self._gold_keys[predicate] = {self._values.key(predicate, text) for text in texts}
        return self._gold_keys[predicate]

    def _unread(self, kind: Predicate, gold_text: str, text: str) -> str:
        """The one that no grammar reads: the extracted one if neither is read, and empty if both are."""
        if not self._values.understands(kind, text):
            return text
        return "" if self._values.understands(kind, gold_text) else gold_text

    def _is_said(self, kind: Predicate, doubt: Doubt) -> bool:
        if self._values.satisfies(kind, self._values.head(kind, doubt.extracted), doubt.gold):
            return True  # only a gloss is in doubt, and that is in the model's own words
        return self._sides.transcript.has_words(self._unread(kind, doubt.gold, doubt.extracted))

    def _is_ruled_out(self, wanted: Claim, doubt: Doubt) -> bool:
        unlike: tuple[str, ...] = ()
        if doubt.kind == "entity":
            unlike = self._gold.entities[doubt.about].unlike
        elif wanted.position is not None:
            unlike = self._gold.written.statements[wanted.position].unlike
        return fold(_wording(doubt)) in map(fold, unlike)


def settled(gold: Gold, gold_index: int, doubt: Doubt, *, same: bool) -> Gold:
    """Gold with the answer to a doubt in an `also` or an `unlike`, so that it is never asked again.

    `gold_index` is the near mark's. No item of gold changes its place.
    """
    if doubt.kind == "entity":
        entities = list(gold.entities)
        for position, entity in enumerate(entities):
            if entity.handle == doubt.about:
                entities[position] = _ruled(entity, _wording(doubt), same)
        return replace(gold, entities=tuple(entities))
    statements = list(gold.statements)
    statements[gold_index] = _ruled(statements[gold_index], _wording(doubt), same)
    return replace(gold, statements=tuple(statements))


def _wording(doubt: Doubt) -> str:
    """The extracted side of a doubt, as `also` and `unlike` hold it."""
    return keyed(doubt.about, doubt.extracted) if doubt.kind == "qualifier" else doubt.extracted


def _ruled(item: _Item, wording: str, same: bool) -> _Item:
    also = tuple(text for text in item.also if text != wording)
    unlike = tuple(text for text in item.unlike if text != wording)
    if same:
        return replace(item, also=(*also, wording), unlike=unlike)
    return replace(item, also=also, unlike=(*unlike, wording))

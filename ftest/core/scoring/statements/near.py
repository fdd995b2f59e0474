"""Near misses: pairs of claims that differ only in what the rules cannot decide."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ftest.core.consolidation.claims import Claim
from ftest.core.identity.ties import ties_differ
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import Gold, GoldStatement, keyed
from ftest.core.records.grade import Doubt
from ftest.core.records.ontology import Predicate
from ftest.core.scoring.candidates import Candidates, Partners
from ftest.core.scoring.matches import Comparer, Match, Needs, among, compares_ties, tie_ways
from ftest.core.scoring.pairing.recognition import Recognition
from ftest.core.scoring.sides import called
from ftest.core.values import QUALIFIER_KINDS, fold


class NearMatch(NamedTuple):
    """It is a match if each doubt is settled as the same."""

    match: Match
    doubts: tuple[Doubt, ...]
    said: bool  # the talk has the words in doubt; if not, it is no near miss, but a judge may still be asked


class NearMatches:
    def __init__(
        self,
        comparer: Comparer,
        recognition: Recognition,
        pairing: Mapping[str, str],
        partners: Partners,
        spare: Candidates,
    ) -> None:
        self._comparer, self._recognition, self._pairing, self._spare = comparer, recognition, pairing, spare
        self._gold, self._extracted, self._values = comparer.gold, comparer.extracted, comparer.values
        self._partners = partners
        self._known_values: dict[Predicate, set[str]] = {}

    def of(self, gold: Claim) -> list[NearMatch]:
        """Those with the fewest doubts first."""
        found = []
        for one in self._spare.likely(gold._replace(values=()), self._partners):
            for needs, doubts in self._contents(gold, one):
                qualifiers = [
                    self._qualifier_doubt(gold, one, key)
                    for key in self._comparer.wrong_qualifiers(gold, one)
                ]
                every = (*self._entity_doubts(needs), *doubts, *filter(None, qualifiers))
                if every and all(qualifiers) and not any(self._is_ruled_out(gold, doubt) for doubt in doubts):
                    said = all(self._is_said(gold, doubt) for doubt in doubts)
                    found.append(NearMatch(Match(gold, (one,), needs, one), every, said))
        return sorted(found, key=lambda near: len(near.doubts))

    def _contents(self, gold: Claim, one: Claim) -> Iterator[tuple[Needs, Sequence[Doubt]]]:
        """Each way in which the two agree but for a value, with the doubt about that, if there is one."""
        content, may_pair = self._comparer.content, among(self._partners)
        if agreeing := list(content(gold, one, may_pair)):
            yield from ((needs, ()) for needs in agreeing)
        elif compares_ties(gold, one):
            for way in tie_ways(gold, one, may_pair):
                if not ties_differ(way.wanted[0], way.given, backwards=way.backwards):
                    wanted = f"the other end of {way.wanted[0]}" if way.backwards else way.wanted[0]
                    yield way.needs, [Doubt("value", gold.predicate.name, wanted, way.given)]
        elif gold.values:
            for needs in content(gold._replace(values=()), one, may_pair):
                is_turned = one.object and not gold.object and (gold.subject, one.object) in needs
                given = self._comparer.texts(one, one.subject if is_turned else one.object)
                if given and self._is_open(gold.predicate, gold.values[0], given[0]):
                    yield needs, [Doubt("value", gold.predicate.name, gold.values[0], given[0])]
        elif doubt := self._object_doubt(gold, one):
            yield from ((needs, [doubt]) for needs in content(gold._replace(object=None), one, may_pair))

    def _object_doubt(self, gold: Claim, one: Claim) -> Doubt | None:
        """Whether an extracted value names gold's object."""
        if gold.object not in self._gold.profiles or one.object or not one.values:
            return None
        doubt = Doubt("entity", gold.object, self._gold.described(gold.object), one.values[0])
        return doubt if self._is_open(gold.predicate, doubt.gold, doubt.extracted) else None

    def _entity_doubts(self, needs: Needs) -> Iterator[Doubt]:
        for handle, own in sorted(needs):
            if handle not in self._pairing:
                yield Doubt("entity", handle, self._gold.described(handle), self._extracted.described(own))

    def _qualifier_doubt(self, gold: Claim, one: Claim, key: str) -> Doubt | None:
        wanted, given = getattr(gold, key), getattr(one, key)
        if not wanted or not given:
            return None
        doubt = Doubt("qualifier", key, wanted, given)
        is_open = self._unread(QUALIFIER_KINDS[key], wanted, given) and not self._is_ruled_out(gold, doubt)
        return doubt if is_open and self._is_said(gold, doubt) else None

    def _is_open(self, predicate: Predicate, wanted: str, given: str) -> bool:
        """Not if gold has the extracted value elsewhere, and so shows it to be another."""
        if predicate not in self._known_values:
            claims = (
                one
                for one in (*self._gold.claims, *self._gold.forbidden)
                if one.name == predicate.name.casefold()
            )
            texts = (text for one in claims for text in one.values or self._object_names(one))
            self._known_values[predicate] = {self._values.key(predicate, text) for text in texts}
        is_known = self._values.key(predicate, given) in self._known_values[predicate]
        return predicate.value != "choice" and not is_known and bool(self._unread(predicate, wanted, given))

    def _object_names(self, one: Claim) -> Sequence[str]:
        entity = self._gold.entities.get(one.object or "")
        return called(entity) if entity else ()

    def _unread(self, kind: Predicate, wanted: str, given: str) -> str:
        """The one that no grammar reads; the extracted one, if neither is read."""
        return next((text for text in (given, wanted) if not self._values.understands(kind, text)), "")

    def _is_said(self, gold: Claim, doubt: Doubt) -> bool:
        kind = QUALIFIER_KINDS[doubt.about] if doubt.kind == "qualifier" else gold.predicate
        if self._values.satisfies(kind, self._values.head(kind, doubt.extracted), doubt.gold):
            return True  # only a gloss is in doubt, and that is in the model's own words
        return self._recognition.transcript.has_words(self._unread(kind, doubt.gold, doubt.extracted))

    def _is_ruled_out(self, gold: Claim, doubt: Doubt) -> bool:
        if doubt.kind == "entity":
            return fold(doubt.extracted) in map(fold, self._gold.entities[doubt.about].unlike)
        wording = keyed(doubt.about if doubt.kind == "qualifier" else "value", doubt.extracted)
        return fold(wording) in map(fold, self._gold.unlike.get(gold.position, ()))


_Item = TypeVar("_Item", bound=Entity | GoldStatement)


def settled(gold: Gold, gold_index: int, doubt: Doubt, *, same: bool) -> Gold:
    """`gold_index` is the near mark's. No item of gold changes its place."""
    if doubt.kind == "entity":
        entities = (
            _ruled(one, doubt.extracted, same) if one.handle == doubt.about else one for one in gold.entities
        )
        return replace(gold, entities=tuple(entities))
    wording = keyed(doubt.about if doubt.kind == "qualifier" else "value", doubt.extracted)
    statements = list(gold.statements)
    statements[gold_index] = _ruled(statements[gold_index], wording, same)
    return replace(gold, statements=tuple(statements))


def _ruled(item: _Item, wording: str, same: bool) -> _Item:
    also = tuple(text for text in item.also if text != wording)
    unlike = tuple(text for text in item.unlike if text != wording)
    if same:
        return replace(item, also=(*also, wording), unlike=unlike)
    return replace(item, also=also, unlike=(*unlike, wording))

"""A household's whole memory, graded: against `remembered`, and against what `gold` forbids."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ftest.core.consolidation.claims import DATED, Claim
from ftest.core.identity.words import quotes
from ftest.core.records.facts import USER, qualifiers_of
from ftest.core.records.fixture import Fixture, Gold, GoldStatement, SoFar, keyed
from ftest.core.records.grade import ON_FACTS, Mark
from ftest.core.records.memory import Memory, Place
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.matches import ways_to_agree
from ftest.core.scoring.pairing.align import Pairing, pair_entities
from ftest.core.scoring.sides import read_sides
from ftest.core.scoring.statements.judge import Judge
from ftest.core.scoring.statements.marks import NOT_IN_GOLD, forbidden_marks, statement_marks
from ftest.core.scoring.statements.reasons import share_a_topic
from ftest.core.values import DAY, Period, Values, days_meant


def remembered_pairing(
    fixture: Fixture, so_far: SoFar, ontology: Ontology, *, exact: bool = False
) -> Pairing:
    """Who is who, between a fixture's `remembered` and the whole memory."""
    gold, talks = fixture.remembered or Gold(), _Talks(so_far)
    dated = tuple(_in_days(statement, talks, ontology) for statement in gold.statements)
    sides = read_sides(replace(gold, statements=dated), so_far.memory, fixture, ontology, so_far, exact=exact)
    return pair_entities(sides)


def remembered_marks(pairing: Pairing, so_far: SoFar, judge: Judge | None) -> list[Mark]:
    """A mark for each statement that `remembered` requires, and for each fault in the whole memory."""
    return _placed(statement_marks(pairing, judge, "remembered"), pairing, so_far)


def stale_marks(own: Pairing, fixture: Fixture, so_far: SoFar) -> list[Mark]:
    """A mark for each fact of an earlier conversation that this one's gold forbids.

    `own` is the pairing within this conversation. It stands, since it knows which sister was spoken of.
    """
    gold, sides = own.sides.gold.written, own.sides
    this_one = list(so_far.conversations)[-1]
    if not gold.forbidden or all(fact.conversation == this_one for fact in so_far.memory.facts):
        return []
    whole = pair_entities(
        read_sides(
            gold,
            so_far.memory,
            fixture,
            sides.ontology,
            so_far,
            speaker=sides.speaker,
            exact=sides.values.exact,
        )
    )
    handles = {
        wanted: given for wanted, given in whole.given_handles.items() if given not in own.gold_handles
    }
    for wanted, given in own.given_handles.items():
        if given == USER or given in whole.profiles.given:
            handles[wanted] = given
    whole = replace(whole, given_handles=handles)
    marks = []
    for mark in forbidden_marks(whole, "remembered"):
        if mark.fact_index is None or so_far.memory.facts[mark.fact_index].conversation != this_one:
            marks.append(mark)
    return _placed(marks, whole, so_far)


def without_repeats(marks: Sequence[Mark], own: Memory, whole: Memory, ontology: Ontology) -> list[Mark]:
    """Each fault of a stored fact once, though both `gold` and `remembered` find it. The first mark stays."""
    values = Values(ontology.region)
    seen: defaultdict[Hashable, list[set[Hashable]]] = defaultdict(list)
    kept = []
    for mark in marks:
        if mark.question not in ON_FACTS or mark.outcome not in ("extra", "forbidden", "note"):
            kept.append(mark)
            continue
        content: Hashable = mark.label, mark.who  # of what an entity implies
        qualifiers: set[Hashable] = set()
        if mark.fact_index is not None:
            fact = (whole if mark.question == "remembered" else own).facts[mark.fact_index].canonical
            value = values.key(ontology.predicate_of(fact), fact.value or "")
            content = fact.predicate, frozenset((fact.subject, fact.object)), value
            qualifiers.update(item for item in qualifiers_of(fact).items() if item[1])
        # In the whole memory, a fact may have more qualifiers, from another telling.
        earlier = seen[mark.outcome, content]
        if mark.question == "statements" or not any(known <= qualifiers for known in earlier):
            kept.append(mark)
            earlier.append(qualifiers)
    return kept


class _Talks:
    """The user turns of a household, in order."""

    def __init__(self, so_far: SoFar) -> None:
        self.texts: dict[Place, str] = {}
        for name, fixture in so_far.conversations.items():
            self.texts.update(((name, turn), text) for turn, text in enumerate(fixture.user_texts, start=1))
        self._conversations = so_far.conversations
        self._order = {place: position for position, place in enumerate(self.texts)}

    def saying(self, statement: GoldStatement, after: Place | None = None) -> Place | None:
        """The first turn that holds its source span; with `after`, the first that is later than that one."""
        if not statement.source_span:
            return None
        start = self._order.get(after, -1) + 1 if after else 0
        later = islice(self.texts.items(), start, None)
        return next((place for place, text in later if quotes(text, statement.source_span)), None)

    def values_in(self, place: Place, ontology: Ontology) -> Values:
        return Values(ontology.region, self._conversations[place[0]].today).told_in(self.texts[place])


def _in_days(statement: GoldStatement, talks: _Talks, ontology: Ontology) -> GoldStatement:
    """With its days as they were meant in the turn that said it: in March, `last month` ends in February."""
    predicate = ontology.predicate_of(statement)
    if predicate.value not in DATED and not statement.valid_from and not statement.valid_until:
        return statement
    place = talks.saying(statement)
    values = talks.values_in(place, ontology) if place else Values(ontology.region)
    first, last = (
        day and values.canonical(DAY, day) for day in (statement.valid_from, statement.valid_until)
    )
    days = days_meant(Period(statement.valid_from, statement.valid_until), values)
    if statement.value and predicate.value in DATED:
        statement = replace(statement, value=values.canonical(predicate, statement.value))
    also = list(statement.also)
    for key, day in (("valid_from", days.first), ("valid_until", days.last)):
        if day:
            also.append(keyed(key, day))
    return replace(statement, valid_from=first, valid_until=last, also=tuple(also))


def _placed(marks: Sequence[Mark], pairing: Pairing, so_far: SoFar) -> list[Mark]:
    """With the turn that said each missed or stale fact, and the one that should have changed it."""
    talks, gold = _Talks(so_far), pairing.sides.gold.written
    claims = {given.position: given for given in pairing.sides.extracted.claims}
    placed = []
    for mark in marks:
        said_in = None if mark.fact_index is None else so_far.memory.facts[mark.fact_index].place
        changed_in = None
        if mark.outcome == "missed" and mark.gold_index is not None:
            wanted = gold.statements[mark.gold_index]
            told_in = talks.saying(wanted)
            if said_in and told_in and told_in == talks.saying(wanted, after=said_in):
                changed_in = told_in  # what is stored in its place is older
            else:
                said_in = told_in or said_in
        elif mark.outcome not in ("extra", "forbidden"):
            said_in = None
        elif said_in and mark.why != NOT_IN_GOLD:
            changes = _changes(pairing, claims[mark.fact_index])
            changed_in = next(filter(None, (talks.saying(change, after=said_in) for change in changes)), None)
        placed.append(replace(mark, said_in=said_in, changed_in=changed_in))
    return placed


def _changes(pairing: Pairing, stale: Claim) -> Iterator[GoldStatement]:
    """What gold has that may have ended a stored claim: a ban on it, or else what took its place."""
    gold = pairing.sides.gold

    def agrees(wanted: Claim) -> bool:
        return next(ways_to_agree(pairing.sides, wanted, stale, pairing.partners), None) is not None

    for ban, written in zip(gold.forbidden, gold.written.forbidden, strict=True):
        if agrees(ban):
            yield written
    on_the_topic = []
    for wanted, written in zip(gold.claims, gold.written.statements, strict=True):
        if agrees(wanted):  # the same, on other days
            yield written
        elif share_a_topic(pairing, wanted, stale):
            on_the_topic.append(written)
    if len(on_the_topic) == 1:  # of several likes, none need have replaced another
        yield on_the_topic[0]

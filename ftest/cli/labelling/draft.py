"""Where a review starts: from the recorded extraction, from gold that is there, or from both."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from ftest.cli.labelling.review import Item, Part, Review, handles_in, rehandled
from ftest.core.records.facts import USER, Entity, Followup, Statement, as_kind
from ftest.core.records.fixture import ANYONE, Fixture, Gold, GoldStatement
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.records.progress_note import ProgressNote
from ftest.core.values import fold
from ftest.runner.state import ConversationState


def user_turns(fixture: Fixture) -> list[str]:
    return [turn.text for turn in fixture.turns if turn.speaker == "user"]


def needs_draft(fixture: Fixture) -> bool:
    """Whether some turn has never been reviewed. Gold that a person wrote covers every turn."""
    if note := ProgressNote.within(fixture.origin):
        erased = fixture.gold is None and not note.unfinished
        return note.unfinished or erased or note.turn < len(user_turns(fixture))
    return fixture.gold in (None, Gold())


class Draft:
    """The consolidated extraction, with the turn at which each part of it was first heard."""

    def __init__(self, fixture: Fixture, ontology: Ontology) -> None:
        self._fixture, self._ontology = fixture, ontology
        self._met: dict[str, int] = {}
        self._named: dict[str, int] = {}
        conversation = ConversationState(ontology, fixture.name, fixture.place, fixture.today)
        for number, turn in enumerate((turn for turn in fixture.turns if turn.speaker == "user"), 1):
            conversation.add(turn, turn.recorded)
            for entity in conversation.context("").known:
                self._met.setdefault(entity.handle, number)
                if entity.name:
                    self._named.setdefault(entity.handle, number)
        self._memory: Memory = conversation.memory()

    def review(self, *, row: bool) -> Review:
        fixture, note = self._fixture, ProgressNote.within(self._fixture.origin)
        gold = fixture.gold or Gold()
        offered = list(self._row_items() if row else self._items())
        parts: list[Part] = [*gold.entities, *gold.statements, *gold.followups]
        if not needs_draft(fixture):
            return Review(
                tuple(Item(self._turn_of(part, offered), part, part) for part in parts), gold.forbidden
            )
        reviewed = note.turn if note and (fixture.gold or note.unfinished) else 0
        reviewed = min(reviewed, len(user_turns(fixture)) - 1)
        review = Review(
            tuple(Item(reviewed, part, part, done=True) for part in parts), gold.forbidden, reviewed + 1
        )
        return self._resumed(review, offered) if parts or reviewed else replace(review, items=tuple(offered))

    def _items(self) -> Iterator[Item]:
        memory = self._memory
        for entity in memory.entities:
            spelt = self._ontology.entity_type(entity.type) or entity.type
            yield Item(self._met.get(entity.handle, 1), replace(entity, type=spelt))
        yield from (Item(fact.turn, _as_gold(fact.canonical)) for fact in memory.facts if fact.current)
        yield from (Item(asked.turn, replace(asked.followup, reason=None)) for asked in memory.questions)

    def _row_items(self) -> Iterator[Item]:
        labels = {entity.handle: entity.label for entity in self._memory.entities}
        for fact in (fact.canonical for fact in self._memory.facts if fact.current):
            yield Item(1, GoldStatement(ANYONE, fact.predicate, fact.value or labels.get(fact.object or "")))

    def _resumed(self, review: Review, offered: list[Item]) -> Review:
        """Adds what later turns brought, and takes up again what they changed."""
        handles = self._gold_handles(review)
        names = {
            handles[e.handle]: e for e in self._memory.entities if self._named.get(e.handle, 0) >= review.turn
        }
        ended = {
            rehandled(_as_gold(fact.canonical), handles): fact.ended_turn
            for fact in self._memory.facts
            if fact.ended_turn and fact.ended_turn >= review.turn
        }
        items = [self._reopened(item, names, ended) for item in review.items]
        moved = [replace(item, offer=rehandled(item.offer, handles)) for item in offered]
        saved = [item.saved for item in items]
        later = [item for item in moved if item.turn >= review.turn and item.offer not in saved]
        wanted = {handle for item in later for handle in handles_in(item.offer)}
        wanted -= {entity.handle for entity in review.entities}
        items += [item for item in moved if isinstance(item.offer, Entity) and item.offer.handle in wanted]
        items += [item for item in later if not isinstance(item.offer, Entity)]
        return replace(review, items=tuple(items))

    def _reopened(self, item: Item, names: dict[str, Entity], ended: dict[GoldStatement, int]) -> Item:
        part = item.offer
        if isinstance(part, Entity) and not part.name and (named := names.get(part.handle)):
            offer = replace(part, name=named.name, resolution="resolved")
            return Item(self._named[named.handle], offer, part, note="named in this turn")
        if isinstance(part, GoldStatement) and part in ended:
            return Item(ended[part], part, part, note="the model took this back here")
        return item

    def _gold_handles(self, review: Review) -> dict[str, str]:
        """Gold's handle for each of the draft's: the two part ways when people are added or re-extracted."""
        unpaired = {entity.handle: entity for entity in review.entities}
        handles = {USER: USER}
        for alike in (_same_words_and_handle, _same_words, self._reworded):
            for entity in (entity for entity in self._memory.entities if entity.handle not in handles):
                if twin := next((other for other in unpaired.values() if alike(entity, other)), None):
                    handles[entity.handle] = unpaired.pop(twin.handle).handle
        taken = {entity.handle for entity in (*review.entities, *self._memory.entities)}
        spare = (handle for number in count(1) if (handle := f"e{number}") not in taken)
        in_gold = {entity.handle for entity in review.entities}
        for entity in self._memory.entities:
            if entity.handle not in handles:
                handles[entity.handle] = next(spare) if entity.handle in in_gold else entity.handle
        return handles

    def _reworded(self, drafted: Entity, kept: Entity) -> bool:
        """Only someone whom the reviewer has been shown can have been put in other words."""
        note = ProgressNote.within(self._fixture.origin)
        shown = note.turn + note.unfinished if note else 0
        return drafted.handle == kept.handle and self._met.get(drafted.handle, 1) <= shown

    def _turn_of(self, part: Part, offered: list[Item]) -> int:
        """The turn beside which to show a part of existing gold: a best guess that affects nothing else."""
        if isinstance(part, Followup):
            entities = self._fixture.gold.entities if self._fixture.gold else ()
            about = next((entity for entity in entities if entity.handle in handles_in(part)), None)
            return self._turn_of(about, offered) if about else 1
        clues = (part.mention, part.name) if isinstance(part, Entity) else (part.source_span, part.value)
        texts = [fold(text) for text in user_turns(self._fixture)]
        said = (n for clue in clues if clue for n, text in enumerate(texts, 1) if fold(clue) in text)
        if isinstance(part, Entity):
            return next(said, 1)
        facts = [(item.turn, item.offer) for item in offered if isinstance(item.offer, GoldStatement)]
        alike = sorted(
            (fact.value != part.value, turn) for turn, fact in facts if fact.predicate == part.predicate
        )
        return next(said, alike[0][1] if alike else len(texts))


def _as_gold(fact: Statement) -> GoldStatement:
    return as_kind(GoldStatement, fact, confidence=None, source_span=None)


def _same_words(one: Entity, other: Entity) -> bool:
    if one.name and other.name:
        return fold(one.name) == fold(other.name)
    return fold(one.mention) == fold(other.mention)


def _same_words_and_handle(one: Entity, other: Entity) -> bool:
    return one.handle == other.handle and _same_words(one, other)

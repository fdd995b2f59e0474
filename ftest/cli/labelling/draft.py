"""Where a review starts: from what models extracted, from gold that is there, or from both."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ftest.cli.labelling.agreement import Agreement
from ftest.cli.labelling.items import Item
from ftest.cli.labelling.offers import Offers
from ftest.cli.labelling.parts import Part, handles_in, rehandled, spare_handles
from ftest.cli.labelling.review import Review
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.ontology import Ontology
from ftest.core.values import fold


def user_turns(fixture: Fixture) -> list[str]:
    return fixture.user_texts


def needs_draft(fixture: Fixture) -> bool:
    """Whether some turn has never been reviewed. Gold that a person wrote covers every turn."""
    if note := fixture.labelling:
        erased = fixture.gold is None and not note.unfinished
        return note.unfinished or erased or note.reviewed_to < len(user_turns(fixture))
    return fixture.gold in (None, Gold())


class Draft:
    def __init__(
        self, fixture: Fixture, ontology: Ontology, answers: Sequence[Fixture], *, row: bool
    ) -> None:
        """`answers` are the fixture as one or two saved runs answered it. With none, its own serve."""
        self._fixture, self._ontology = fixture, ontology
        self._gold, self._note = fixture.gold or Gold(), fixture.labelling
        self._first, *second = (
            Offers(one, ontology, row=row, optional_notes=bool(answers)) for one in answers or [fixture]
        )
        source = Agreement(fixture, self._first, second[0], ontology) if second else self._first
        self._offered = source.items()

    def review(self) -> Review:
        fixture, gold, note = self._fixture, self._gold, self._note
        parts: list[Part] = [*gold.entities, *gold.statements, *gold.followups]
        bans = [Item(1, ban, ban, done=True, forbidden=True) for ban in gold.forbidden]
        if not needs_draft(fixture):
            items = [Item(self._turn_of(part), part, part) for part in parts]
            return Review([*items, *bans], fixture, self._ontology)
        reviewed = note.reviewed_to if note and (fixture.gold or note.unfinished) else 0
        reviewed = min(reviewed, len(user_turns(fixture)) - 1)
        kept = [Item(reviewed, part, part, done=True) for part in parts]
        items = self._resumed(kept, reviewed + 1) if parts or reviewed else self._offered
        return Review([*items, *bans], fixture, self._ontology, reviewed + 1)

    def _resumed(self, kept: list[Item], turn: int) -> list[Item]:
        """Adds what later turns brought, and takes up again what they changed."""
        handles, first = self._gold_handles(), self._first
        names = {handles[e.handle]: e for e in first.entities if first.named.get(e.handle, 0) >= turn}
        ended = {
            rehandled(first.statement(fact), handles): fact.ended_turn
            for fact in first.memory.facts
            if fact.ended_turn and fact.ended_turn >= turn
        }
        moved = [
            replace(
                item,
                offer=rehandled(item.offer, handles),
                rival=item.rival and rehandled(item.rival, handles),
            )
            for item in self._offered
        ]
        saved = {
            *map(as_drafted, [*self._gold.statements, *self._gold.forbidden]),
            *map(as_drafted, self._gold.followups),
        }
        people = [item for item in moved if isinstance(item.offer, Entity)]
        # An agreed fact brings its person into gold before their name has been asked about.
        disputed = {next(handles_in(item.offer)): item for item in people if item.rival and item.turn >= turn}
        items = [self._reopened(item, names, ended, disputed) for item in kept]
        later = [
            item
            for item in moved
            if item.turn >= turn
            and not isinstance(item.offer, Entity)
            and saved.isdisjoint(as_drafted(part) for part in (item.offer, item.rival))
        ]
        speaking = [*later, *(item for item in people if item.turn >= turn)]
        wanted = {
            h for item in speaking for part in (item.offer, item.rival) if part for h in handles_in(part)
        }
        wanted -= {entity.handle for entity in self._gold.entities}
        return [*items, *(item for item in people if next(handles_in(item.offer)) in wanted), *later]

    def _reopened(
        self, item: Item, names: dict[str, Entity], ended: dict[GoldStatement, int], disputed: dict[str, Item]
    ) -> Item:
        part = item.offer
        if isinstance(part, Entity) and part.handle in disputed:
            return replace(disputed[part.handle], saved=part) if disputed[part.handle].offer == part else item
        if isinstance(part, Entity) and not part.name and (named := names.get(part.handle)):
            offer = replace(part, name=named.name, resolution="resolved")
            return Item(self._first.named[named.handle], offer, part, note="named in this turn")
        if isinstance(part, GoldStatement) and part in ended:
            return Item(ended[part], part, part, note="the model took this back here")
        return item

    def _gold_handles(self) -> dict[str, str]:
        """Gold's handle for each of the draft's: the two part ways when people are added or re-extracted."""
        drafted = [item.offer for item in self._offered if isinstance(item.offer, Entity)]
        unpaired = {entity.handle: entity for entity in self._gold.entities}
        in_gold, handles = set(unpaired), {USER: USER}
        for alike in (_same_words_and_handle, _same_words, self._reworded):
            for entity in (entity for entity in drafted if entity.handle not in handles):
                if twin := next((other for other in unpaired.values() if alike(entity, other)), None):
                    handles[entity.handle] = unpaired.pop(twin.handle).handle
        spare = spare_handles(in_gold | {entity.handle for entity in drafted})
        for entity in drafted:
            if entity.handle not in handles:
                handles[entity.handle] = next(spare) if entity.handle in in_gold else entity.handle
        return handles

    def _reworded(self, drafted: Entity, kept: Entity) -> bool:
        """Only someone whom the reviewer has been shown can have been put in other words."""
        shown = self._note.reviewed_to + self._note.unfinished if self._note else 0
        return drafted.handle == kept.handle and self._first.met.get(drafted.handle, 1) <= shown

    @cached_property
    def _texts(self) -> list[str]:
        return [fold(text) for text in user_turns(self._fixture)]

    def _turn_of(self, part: Part) -> int:
        """The turn beside which to show a part of existing gold: a best guess that affects nothing else."""
        if isinstance(part, Followup):
            handle = next(handles_in(part))
            about = next((entity for entity in self._gold.entities if entity.handle == handle), None)
            return self._turn_of(about) if about else 1
        clues = (part.mention, part.name) if isinstance(part, Entity) else (part.source_span, part.value)
        folded = map(fold, filter(None, clues))
        said = next((n for clue in folded for n, text in enumerate(self._texts, 1) if clue in text), 0)
        if said or isinstance(part, Entity):
            return said or 1
        facts = [(item.turn, item.offer) for item in self._offered if isinstance(item.offer, GoldStatement)]
        alike = ((fact.value != part.value, turn) for turn, fact in facts if fact.predicate == part.predicate)
        return min(alike, default=(True, len(self._texts)))[1]


def as_drafted(part: Part | None) -> Part | None:
    """Without what keeping it may have added, so that it is not offered again."""
    if isinstance(part, GoldStatement):
        return replace(part, also=(), optional=False)
    return replace(part, turn=None) if isinstance(part, Followup) else part


def _same_words(one: Entity, other: Entity) -> bool:
    if one.name and other.name:
        return fold(one.name) == fold(other.name)
    return fold(one.mention) == fold(other.mention)


def _same_words_and_handle(one: Entity, other: Entity) -> bool:
    return one.handle == other.handle and _same_words(one, other)

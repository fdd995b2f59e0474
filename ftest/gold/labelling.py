"""Labelling one fixture: where the work starts, and what is saved as it goes on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ftest.adapters.files.open_fixture import OpenFixture, Unfit
from ftest.core.identity.transcript import Transcript
from ftest.core.records.facts import USER, Entity, rehandled
from ftest.core.records.fixture import GOLD, Block, Fixture, Gold, GoldStatement, Labelling, Labels
from ftest.core.records.ontology import Ontology
from ftest.core.values import fold
from ftest.gold.drafts import Draft, draft_of, entries_of_both, whole_draft
from ftest.gold.households import Stop, Walk
from ftest.gold.parts import Part, as_drafted, gold_parts, handles_in, spare_handles
from ftest.gold.session import EditingSession
from ftest.gold.worksheet import Entry, Worksheet, forbidden_entries
from ftest.runner.recordings import memory_before


def needs_draft(fixture: Fixture, block: Block = GOLD) -> bool:
    """Whether some turn has never been reviewed. Gold that a person wrote covers every turn."""
    gold, labelling = block.of(fixture)
    if labelling is None:
        return gold in (None, Gold())
    return (
        gold is None
        or labelling.unfinished
        or (block == GOLD and labelling.reviewed_to < len(fixture.user_turns))
    )


class LabelTask:
    """A walk through the turns that one block of a fixture's gold is about.

    It drafts the gold that is lacking, or else shows what is there.
    """

    def __init__(
        self,
        file: OpenFixture,
        ontology: Ontology,
        answers: Sequence[Fixture] = (),
        block: Block = GOLD,
        earlier: Sequence[Fixture] = (),
    ) -> None:
        """`answers` are the fixture as one or two saved runs answered it. With none, its own serve.

        `earlier` are the conversations of its household that come before it.
        """
        self.original, self.block = file.fixture, block
        self.from_runs, self.drafting = bool(answers), needs_draft(file.fixture, block)
        self.answers = answers or [
            replace(file.fixture, earlier=memory_before(file.fixture, earlier, ontology))
        ]
        self._walk = Walk([file.fixture] if block == GOLD else [*earlier, file.fixture])
        sheet = self._first_sheet(ontology, earlier, is_row=file.is_row)
        self.session = EditingSession([file.fixture], sheet, open_file=lambda _: file)

    @property
    def fixture(self) -> Fixture:
        """As it was last saved."""
        return self.session.fixtures[0]

    @property
    def sheet(self) -> Worksheet:
        return self.session.position

    @property
    def stop(self) -> Stop:
        """The turn in hand."""
        return self._walk.stops[self.sheet.turn - 1]

    @property
    def turn_is_drafted(self) -> bool:
        """Whether every model has an answer to the turn in hand."""
        if self.block != GOLD:
            return self.from_runs or self._walk.talk.user_turns[self.sheet.turn - 1].recorded is not None
        return all(answered.user_turns[self.sheet.turn - 1].recorded is not None for answered in self.answers)

    @property
    def turn_needs_asking(self) -> bool:
        """Only where two drafts do not differ is a turn passed over."""
        return bool(self.sheet.waiting) or len(self.answers) == 1 or not self.turn_is_drafted

    def commit(self, sheet: Worksheet) -> None:
        """Saves a changed copy of `sheet`, and goes on from it. Raises Unfit if gold cannot hold it."""
        self.session.save(0, self.block, self._labels(sheet))
        self.session.position = sheet

    def keep_turn(self) -> list[Part]:
        """Keeps the rest of this turn, and goes on to the next. Returns what that displaced."""
        sheet = self.sheet.copy()
        displaced = sheet.keep_waiting()
        sheet.turn += 1
        self.commit(sheet)
        return displaced

    def keep_agreed(self) -> tuple[list[Entry], list[Part]]:
        """Keeps what two drafts agree on in this turn. Returns those entries, and what they displaced."""
        agreed = [entry for entry in self.sheet.waiting if entry.agreed]
        if not agreed:
            return [], []
        sheet = self.sheet.copy()
        displaced = sheet.keep_waiting(only_agreed=True)
        try:
            self.commit(sheet)
        except Unfit:  # two models can agree on a predicate that the ontology lacks, so ask after all
            sheet = self.sheet.copy()
            for entry in agreed:
                sheet.put(replace(entry, agreed=False))
            self.session.position = sheet
            return [], []
        return agreed, displaced

    def _first_sheet(self, ontology: Ontology, earlier: Sequence[Fixture], *, is_row: bool) -> Worksheet:
        talk, drafts = self._walk.talk, []
        for answered in self.answers:
            if self.block == GOLD:
                drafts.append(draft_of(answered, ontology, is_row=is_row, optional_notes=self.from_runs))
            else:
                drafts.append(whole_draft(answered, self._walk, ontology, optional_notes=self.from_runs))
        if len(drafts) == 2:
            said_before = Transcript.of(turn for fixture in earlier for turn in fixture.turns)
            offered = entries_of_both(talk, drafts[0], drafts[1], ontology, said_before)
        else:
            offered = drafts[0].entries()
        labels = self.block.of(self.original)
        start = _Start(talk, labels.gold or Gold(), labels.labelling or Labelling(), drafts[0], offered)
        if self.drafting:
            turn = min(_labelling_so_far(labels).reviewed_to + 1, len(talk.user_turns))
            entries = start.resumed(turn) if turn > 1 or gold_parts(start.gold) else offered
        else:
            turn, entries = 1, [Entry(start.turn_of(part), part, part) for part in gold_parts(start.gold)]
        return Worksheet([*entries, *forbidden_entries(start.gold)], talk, ontology, is_row=is_row, turn=turn)

    def _labels(self, sheet: Worksheet) -> Labels:
        """The sheet's gold, and a true account of how it came about."""
        labels = self.block.of(self.original)
        earlier = _labelling_so_far(labels)
        stays_partial = sheet.is_row or bool(labels.gold and labels.gold.partial and not earlier.made_partial)
        if not self.drafting:
            all_read = sheet.finished and earlier.unread is not None
            labelling = replace(earlier, unread=None) if all_read else labels.labelling
            return Labels(sheet.gold(partial=stays_partial), labelling)
        labelling = Labelling(
            drafted_by=tuple(dict.fromkeys([*earlier.drafted_by, *self._models()])),
            reviewed_to=sheet.turn - 1,
            unfinished=not sheet.finished,
            made_partial=not sheet.finished and not stays_partial,
            unread=earlier.unread,
        )
        if len(self.answers) == 2:
            labelling = replace(labelling, unread=(earlier.unread or 0) + _unread(sheet))
        gold = sheet.gold(partial=stays_partial or not sheet.finished)
        # Partial gold with nothing in it would grade any answer as perfect.
        return Labels(None if gold == Gold(partial=True) else gold, labelling)

    def _models(self) -> list[str]:
        models = []
        for answered in self.answers:
            if any(turn.recorded for turn in answered.turns):
                models.append(answered.model or "an unnamed model")
        return models


def _labelling_so_far(labels: Labels) -> Labelling:
    """It speaks of gold that is there, or of turns that were found to hold none; not of deleted gold."""
    if labels.labelling and (labels.gold or labels.labelling.unfinished):
        return labels.labelling
    return Labelling()


def _unread(sheet: Worksheet) -> int:
    agreed = [entry.saved for entry in sheet.entries if entry.agreed]
    return sum(isinstance(part, GoldStatement) and not part.optional for part in agreed)


@dataclass(frozen=True)
class _Start:
    """Gold that is already there, set beside what the drafts offer."""

    fixture: Fixture
    gold: Gold
    labelling: Labelling
    draft: Draft  # the first, if there are two
    offered: list[Entry]

    def resumed(self, turn: int) -> list[Entry]:
        """Gold as it stands, with what the turns from this one on bring or change."""
        handles = self._gold_handles()
        offered = [entry.rehandled(handles) for entry in self.offered]
        people = {entry.offer.handle: entry for entry in offered if isinstance(entry.offer, Entity)}
        entries = self._reopened(turn, handles, people)
        claims: list[Part] = [*self.gold.statements, *self.gold.forbidden, *self.gold.followups]
        decided = set(map(as_drafted, claims))
        later, spoken_of = [], set[str]()
        for entry in offered:
            if entry.turn < turn:
                continue
            if not isinstance(entry.offer, Entity):
                if as_drafted(entry.offer) in decided or (entry.rival and as_drafted(entry.rival) in decided):
                    continue
                later.append(entry)
            spoken_of.update(handles_in(entry.offer, entry.rival))
        newcomers = spoken_of - {entity.handle for entity in self.gold.entities}
        return [*entries, *(entry for handle, entry in people.items() if handle in newcomers), *later]

    def _reopened(self, turn: int, handles: dict[str, str], people: dict[str, Entry]) -> list[Entry]:
        """An entry for each part of gold. It is done, unless a turn from this one on bears on it."""
        namings = {}
        for entity in self.draft.entities:
            if self.draft.named.get(entity.handle, 0) >= turn:
                namings[handles[entity.handle]] = (self.draft.named[entity.handle], entity.name)
        ended = {rehandled(statement, handles): when for statement, when in self.draft.ended.items()}
        entries = []
        for part in gold_parts(self.gold):
            entry = Entry(turn - 1, part, part, done=True)
            if isinstance(part, GoldStatement) and ended.get(part, 0) >= turn:
                entry = Entry(ended[part], part, part, note="the model took this back here")
            elif isinstance(part, Entity):
                offered = people.get(part.handle)
                if offered and offered.rival and offered.turn >= turn:
                    # An agreed fact brings its person into gold before their name has been asked about.
                    if offered.offer == part:
                        entry = replace(offered, saved=part)
                elif not part.name and part.handle in namings:
                    when, name = namings[part.handle]
                    named = replace(part, name=name, resolution="resolved")
                    entry = Entry(when, named, part, note="named in this turn")
            entries.append(entry)
        return entries

    def _gold_handles(self) -> dict[str, str]:
        """Gold's handle for each of the drafts': the two part ways when people are added or re-extracted."""
        drafted = [entry.offer for entry in self.offered if isinstance(entry.offer, Entity)]
        unpaired = list(self.gold.entities)
        handles = {USER: USER}
        for alike in (_same_words_and_handle, _same_words, self._reworded):
            for entity in drafted:
                twins = [kept for kept in unpaired if entity.handle not in handles and alike(entity, kept)]
                if twins:
                    handles[entity.handle] = twins[0].handle
                    unpaired.remove(twins[0])
        in_gold = {entity.handle for entity in self.gold.entities}
        spare = spare_handles(in_gold | {entity.handle for entity in drafted})
        for entity in drafted:
            if entity.handle not in handles:
                handles[entity.handle] = next(spare) if entity.handle in in_gold else entity.handle
        return handles

    def _reworded(self, drafted: Entity, kept: Entity) -> bool:
        """Only someone whom the reviewer has been shown can have been put in other words."""
        last_shown = self.labelling.reviewed_to + (1 if self.labelling.unfinished else 0)
        return drafted.handle == kept.handle and self.draft.met.get(drafted.handle, 1) <= last_shown

    def turn_of(self, part: Part) -> int:
        """The turn beside which to show a part of gold: a best guess that affects nothing else."""
        if isinstance(part, Entity):
            return self._turn_that_says(part.mention, part.name) or 1
        if isinstance(part, GoldStatement):
            return self._turn_that_says(part.source_span, part.value) or self._turn_drafted_alike(part)
        about = next(handles_in(part))
        for entity in self.gold.entities:
            if entity.handle == about:
                return self.turn_of(entity)
        return 1

    def _turn_that_says(self, *clues: str | None) -> int | None:
        for clue in map(fold, filter(None, clues)):
            for number, text in enumerate(self._folded_texts, 1):
                if clue in text:
                    return number
        return None

    def _turn_drafted_alike(self, statement: GoldStatement) -> int:
        """The first with that predicate and value; or else with that predicate; or else the last of all."""
        same_predicate, same_value = [], []
        for entry in self.offered:
            if isinstance(entry.offer, GoldStatement) and entry.offer.predicate == statement.predicate:
                same_predicate.append(entry.turn)
                if entry.offer.value == statement.value:
                    same_value.append(entry.turn)
        return min(same_value or same_predicate or [len(self._folded_texts)])

    @cached_property
    def _folded_texts(self) -> list[str]:
        return [fold(text) for text in self.fixture.user_texts]


def _same_words(drafted: Entity, kept: Entity) -> bool:
    if drafted.name and kept.name:
        return fold(drafted.name) == fold(kept.name)
    return fold(drafted.mention) == fold(kept.mention)


def _same_words_and_handle(drafted: Entity, kept: Entity) -> bool:
    return drafted.handle == kept.handle and _same_words(drafted, kept)

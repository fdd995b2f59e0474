"""A review's gold on disk, with the note that says truthfully how it came about."""

from collections.abc import Sequence
from dataclasses import replace

from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.labelling.draft import needs_draft
from ftest.cli.labelling.review import Review
from ftest.core.records.fixture import Fixture, Gold, Labelling


class Saver:
    def __init__(self, file: OpenFixture, review: Review, answers: Sequence[Fixture]) -> None:
        self._file, self._review = file, review
        self._original = original = file.fixture
        self._start = review.checkpoint
        self._drafting, self._two_drafts = needs_draft(original), len(answers) == 2
        note = original.labelling
        # A note speaks of gold that is there, or of turns that were found to hold none.
        self._note = note if note and (original.gold or note.unfinished) else Labelling()
        self._partial = file.is_row or bool(
            original.gold and original.gold.partial and not self._note.made_partial
        )
        drafts = [one for one in answers or [original] if any(turn.recorded for turn in one.turns)]
        models = [*self._note.drafted_by, *(one.model or "an unnamed model" for one in drafts)]
        self._models = tuple(dict.fromkeys(models))

    def save(self) -> None:
        review, original = self._review, self._original
        unfinished = review.turn <= review.last_turn
        if review.checkpoint == self._start:
            self._file.set_gold(original.gold, original.labelling)
        elif self._drafting:
            self._save_draft(unfinished)
        else:
            all_read = self._note.unread is not None and not unfinished
            origin = replace(self._note, unread=None) if all_read else original.labelling
            self._file.set_gold(review.items.gold(self._partial), origin)

    def _save_draft(self, unfinished: bool) -> None:
        items, unread = self._review.items, self._note.unread
        if self._two_drafts:
            unread = (unread or 0) + items.unread
        made_partial = unfinished and not self._partial
        note = Labelling(self._models, self._review.turn - 1, unfinished, made_partial, unread)
        gold = items.gold(self._partial or unfinished)
        # Partial gold with nothing in it would grade any answer as perfect.
        self._file.set_gold(None if gold == Gold(partial=True) else gold, note)

"""Walks through one fixture's gold beside its turns, and saves after every decision."""

from dataclasses import replace

from ftest.adapters.files.open_fixture import OpenFixture, Unfit
from ftest.cli.labelling.console import ENTER, Console
from ftest.cli.labelling.draft import Draft, needs_draft, user_turns
from ftest.cli.labelling.forms import Forms
from ftest.cli.labelling.review import Item, Part, Review
from ftest.cli.output import to_stderr
from ftest.core.phrasing import counted
from ftest.core.records.fixture import Gold, GoldStatement
from ftest.core.records.ontology import Ontology
from ftest.core.records.progress_note import ProgressNote

_ALWAYS = {"a": "add", "u": "undo", "q": "quit"}
_ON_AN_ITEM = {ENTER: "keep", "f": "fix", "d": "drop", **_ALWAYS}


def walk(file: OpenFixture, ontology: Ontology, console: Console) -> bool:
    """Whether the review came to its end."""
    walker = _Walk(file, ontology, console)
    try:
        walker.run()
    except EOFError:
        pass
    finally:
        walker.sum_up()
    return walker.finished


class _Walk:
    def __init__(self, file: OpenFixture, ontology: Ontology, console: Console) -> None:
        self._file, self._ontology, self._console = file, ontology, console
        self._original, self._row = file.fixture, file.is_row
        self._last_turn = len(user_turns(file.fixture))
        self._drafting = needs_draft(file.fixture)
        self._history = [Draft(file.fixture, ontology).review(row=self._row)]

    @property
    def _review(self) -> Review:
        return self._history[-1]

    @property
    def finished(self) -> bool:
        return self._review.turn > self._last_turn

    def run(self) -> None:
        shown = 0
        while not self.finished:
            if shown != self._review.turn:
                shown = self._review.turn
                self._show_turn(shown)
            item = self._review.current
            key = self._ask(item)
            if key == "q":
                return
            try:
                self._act(key, item)
            except Unfit as error:
                self._console.refuse(f"gold cannot hold this: {error.faults[0]}")

    def sum_up(self) -> None:
        fixture = self._file.fixture
        gold = fixture.gold or Gold()
        holds = f"{counted(len(gold.statements), 'fact')} and {counted(len(gold.followups), 'question')}"
        if fixture == self._original:
            to_stderr(f"{fixture.place} is unchanged")
        else:
            to_stderr(f"saved to {fixture.place}: gold has {holds}")
            if self._drafting and not self.finished:
                to_stderr(f"it counts as partial until the review is finished, from turn {self._review.turn}")

    def _ask(self, item: Item | None) -> str:
        if item is None:
            onward = "finish" if self._review.turn == self._last_turn else "next turn"
            return self._console.key("Anything missing from this turn?", {ENTER: onward, **_ALWAYS})
        return self._console.key(self._words(item.offer) + f"  ({item.note})" * bool(item.note), _ON_AN_ITEM)

    def _act(self, key: str, item: Item | None) -> None:
        if key == "u":
            self._undo()
        elif key in ("a", "f"):
            self._fill_in(item if key == "f" else None)
        elif item is None:
            self._save(replace(self._review, turn=self._review.turn + 1))
        elif key == "d":
            self._drop(item)
        else:
            self._save(self._review.keep(item))
            to_stderr(f"  kept     {self._words(item.offer)}")

    def _drop(self, item: Item) -> None:
        words, review = self._words(item.offer), self._review.drop(item)
        others = len(self._review.items) - len(review.items) - 1
        self._save(review)
        to_stderr(f"  dropped  {words}" + f", with {counted(others, 'item')} about them" * bool(others))

    def _fill_in(self, item: Item | None) -> None:
        if item:
            to_stderr(f"  fixing   {self._words(item.offer)}")
        forms = Forms(self._review, self._ontology, self._original.today, self._console, self._row)
        try:
            answer = forms.fixed(item.offer) if item else forms.new()
        except KeyboardInterrupt:
            return
        if isinstance(answer, str) and item:
            words = f"{self._words(item.offer)} is {forms.review.wording(self._ontology).who(answer)}"
            self._save(forms.review.merge(item, answer))
            to_stderr(f"  merged   {words}")
        elif answer and not isinstance(answer, str):
            self._put(forms.review, item, answer)

    def _put(self, review: Review, item: Item | None, part: Part) -> None:
        if item is None:
            self._save(review.add(part, in_hand=isinstance(part, GoldStatement) and not self._row))
            if not self._review.current or self._review.current.offer != part:
                to_stderr(f"  added    {self._words(part)}")
            return
        try:
            self._save(review.fix(item, part))
        except Unfit:  # a second fix may make it whole; keeping it as it is will be refused with the cause
            self._save(review.offer(item, part))

    def _undo(self) -> None:
        if len(self._history) == 1:
            return to_stderr("  nothing to undo")
        self._history.pop()
        self._write(self._review)
        return to_stderr("  undone")

    def _save(self, review: Review) -> None:
        self._write(review)
        self._history.append(review)

    def _write(self, review: Review) -> None:
        original = self._original
        note = ProgressNote.within(original.origin)
        own_partial = self._row or bool(
            original.gold and original.gold.partial and not (note and note.made_partial)
        )
        if review is self._history[0]:
            return self._file.set_gold(original.gold, original.origin)
        if not self._drafting:
            return self._file.set_gold(review.gold(own_partial), original.origin)
        unfinished = review.turn <= self._last_turn
        gold = review.gold(own_partial or unfinished)
        drafted = any(turn.recorded for turn in original.turns)
        model = (original.model or "an unnamed model") if drafted else None
        note = ProgressNote(model, review.turn - 1, unfinished, unfinished and not own_partial)
        # Partial gold with nothing in it would grade any answer as perfect.
        return self._file.set_gold(
            None if gold == Gold(partial=True) else gold, note.added_to(original.origin)
        )

    def _words(self, part: Part) -> str:
        return self._review.wording(self._ontology).of(part)

    def _show_turn(self, number: int) -> None:
        turns = self._original.turns
        spoken = [index for index, turn in enumerate(turns) if turn.speaker == "user"]
        start, index = spoken[number - 2] + 1 if number > 1 else 0, spoken[number - 1]
        to_stderr("")
        to_stderr(f"--- {self._original.name}, turn {number} of {self._last_turn} ---")
        for turn in turns[start:index]:
            to_stderr(f"a: {turn.text}")
        to_stderr(f"> {turns[index].text}")
        if self._drafting and turns[index].recorded is None:
            to_stderr("  (no extraction is recorded for this turn, so there is no draft)")

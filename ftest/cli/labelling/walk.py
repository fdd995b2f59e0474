"""Walks through one fixture's gold beside its turns, and saves after every decision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ftest.adapters.files.open_fixture import OpenFixture, Unfit
from ftest.cli.labelling.console import ENTER, LEAVING, Console
from ftest.cli.labelling.decisions import Decisions
from ftest.cli.labelling.draft import Draft, needs_draft
from ftest.cli.labelling.fields import warn_unless_understood
from ftest.cli.labelling.items import Item
from ftest.cli.labelling.review import Checkpoint
from ftest.cli.labelling.saving import Saver
from ftest.cli.labelling.turns import TurnDisplay
from ftest.cli.output import to_stderr
from ftest.core.phrasing import counted
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.ontology import Ontology
from ftest.core.values import QUALIFIER_KINDS

Ending = Literal["finished", "left", "back"]

_ALWAYS = {"t": "keep the turn", "a": "add", **LEAVING}


def walk(file: OpenFixture, ontology: Ontology, console: Console) -> bool:
    """Whether the review came to its end."""
    return Walk(file, ontology, console).run() == "finished"


class Walk:
    def __init__(
        self, file: OpenFixture, ontology: Ontology, console: Console, answers: Sequence[Fixture] = ()
    ) -> None:
        """`answers` are the fixture as one or two saved runs answered it."""
        self.file, self._original, self._console = file, file.fixture, console
        self._drafting, self._drafts = needs_draft(file.fixture), answers or [file.fixture]
        self._from_runs = bool(answers)
        self._turns = TurnDisplay(file.fixture)
        self.review = Draft(file.fixture, ontology, answers, row=file.is_row).review()
        self._save = Saver(file, self.review, answers).save
        self._decisions = Decisions(self.review, self._save, console, row=file.is_row)
        self._history: list[Checkpoint] = []  # before each decision
        self._shown = 0
        self.ended_on_a_decision = False  # and not on the question whether anything is missing

    def run(self, *, may_go_back: bool = False) -> Ending:
        """With `may_go_back`, an undo with nothing left to undo ends it."""
        self._shown = 0
        try:
            while self._keep_what_is_agreed():
                key, item = self._ask()
                if key == "q":
                    return "left"
                if key == "u" and may_go_back and not self._history:
                    return "back"
                if key == "u":
                    self.undo()
                else:
                    self._decide(key, item)
            return "finished"
        except EOFError:
            return "left"
        finally:
            self._sum_up()

    @property
    def decided(self) -> bool:
        return bool(self._history)

    def undo(self) -> None:
        if self._history:
            self.review.go_back(self._history.pop())
            self._save()
            to_stderr("  undone")
        else:
            to_stderr("  nothing to undo")

    def _keep_what_is_agreed(self) -> bool:
        """Goes on to the next thing to ask; False if there is none."""
        review = self.review
        while review.turn <= review.last_turn:
            if agreed := [item for item in review.waiting if item.agreed]:
                self._keep_unasked(agreed)
            if review.waiting or len(self._drafts) == 1 or not self._is_drafted():
                return True
            self._next_turn()
        return False

    def _keep_unasked(self, agreed: list[Item]) -> None:
        try:
            self._decisions.keep_all(only_agreed=True)
        except Unfit:  # two models can agree on a predicate that the ontology lacks
            for item in agreed:
                self.review.items.put(replace(item, agreed=False))
        else:
            for item in agreed:
                self._warn_of(item, f"{self._original.name}, turn {item.turn}: ")

    def _is_drafted(self) -> bool:
        at = self._turns.index(self.review.turn)
        return all(one.turns[at].recorded is not None for one in self._drafts)

    def _ask(self) -> tuple[str, Item | None]:
        review = self.review
        if self._shown != review.turn:
            self._show_turn()
        if not review.waiting:
            onward = "finish" if review.turn == review.last_turn else "next turn"
            return self._console.key("Anything missing from this turn?", {ENTER: onward, **_ALWAYS}), None
        item = review.waiting[0]
        return self._console.key(self._words(item), self._decisions.keys(item) | _ALWAYS), item

    def _decide(self, key: str, item: Item | None) -> None:
        before = self.review.checkpoint
        try:
            if key == "a":
                self._decisions.fill_in(None)
            elif item is None or key == "t":
                self._keep_turn()
            else:
                self._decisions.act(key, item)
        except Unfit as error:
            self._console.refuse(f"gold cannot hold this: {error.faults[0]}")
        if self.review.checkpoint != before:
            self._history.append(before)
            self.ended_on_a_decision = item is not None or key == "t"

    def _keep_turn(self) -> None:
        self._decisions.keep_all()
        self._next_turn()

    def _next_turn(self) -> None:
        self.review.turn += 1
        self._save()

    def _words(self, item: Item) -> str:
        wording = self.review.items.wording
        words = wording.either(item.offer, item.rival) if item.rival else wording.of(item.offer)
        notes = [item.note, *(f"replaces {wording.of(one.offer)}" for one in self.review.displaced_by(item))]
        return words + "".join(f"  ({note})" for note in notes if note)

    def _show_turn(self) -> None:
        """With all that `t` would keep."""
        review = self.review
        self._shown = review.turn
        self._turns.show(review.turn)
        if self._drafting and not self._is_drafted():
            lacks = "there is no draft" if len(self._drafts) == 1 else "a draft is lacking"
            to_stderr(f"  (no extraction is recorded for this turn, so {lacks})")
        for item in review.items.of_turn(review.turn):
            if item.agreed and item.saved:
                to_stderr(f"  agreed   {review.items.wording.of(item.offer)}")
        for item in review.waiting:
            to_stderr(f"  ·        {self._words(item)}")
            self._warn_of(item, "")

    def _warn_of(self, item: Item, place: str) -> None:
        for fact in (item.offer, item.rival):
            if isinstance(fact, GoldStatement):
                kinds = {"value": self.review.ontology.predicate(fact.predicate), **QUALIFIER_KINDS}
                for key, kind in kinds.items():
                    if kind and (text := getattr(fact, key)):
                        warn_unless_understood(self.review.values, kind, text, place)

    def _sum_up(self) -> None:
        fixture, review = self.file.fixture, self.review
        gold = fixture.gold or Gold()
        holds = f"{counted(len(gold.statements), 'fact')} and {counted(len(gold.followups), 'question')}"
        if fixture == self._original:
            to_stderr(f"{fixture.place} is unchanged")
        else:
            to_stderr(f"saved to {fixture.place}: gold has {holds}")
            if self._drafting and review.turn <= review.last_turn:
                same = ", with the same -from" * self._from_runs
                to_stderr(f"it counts as partial until the review is finished{same}, from turn {review.turn}")

"""The questions of a review in order, each answer saved at once and open to undo."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from ftest.adapters.files.open_fixture import Unfit
from ftest.cli.labelling.console import ENTER, LEAVING, Console
from ftest.cli.labelling.turns import TurnDisplay
from ftest.cli.labelling.wording import spaced
from ftest.cli.output import to_stderr
from ftest.cli.reviewing.cases import Case, Cases
from ftest.cli.reviewing.changes import Change
from ftest.cli.reviewing.questions import Question, Topic, doubts, extras, misses
from ftest.core.phrasing import counted
from ftest.core.records.fixture import Gold
from ftest.core.scoring.settle import settled

_FURTHER: dict[str, tuple[str, Topic]] = {"e": ("extras", extras), "m": ("other misses", misses)}


@dataclass(frozen=True)
class _Before:
    """All that an answer may change."""

    topic: Topic
    golds: dict[Case, Gold]
    passed: frozenset[Hashable]
    rulings: dict[Hashable, bool]


class Session:
    def __init__(self, cases: Cases, console: Console) -> None:
        self._cases, self._console = cases, console
        self._topic: Topic = doubts
        self._passed: frozenset[Hashable] = frozenset()  # asked, and not to be asked again
        self._rulings: dict[Hashable, bool] = {}
        self._history: list[_Before] = []

    def run(self) -> None:
        """Until the user leaves. Raises EOFError if the input ends first."""
        if not self._open(doubts):
            to_stderr("there is no near miss to settle")
        while True:
            waiting = self._open(self._topic)
            golds = {case: case.gold for case in self._cases}
            before = _Before(self._topic, golds, self._passed, dict(self._rulings))
            try:
                key = self._ask(waiting[0], len(waiting)) if waiting else self._go_on()
            except Unfit as error:
                self._console.refuse(f"gold cannot hold this: {error.faults[0]}")
                continue
            if key == "q":
                return
            if key == "u":
                self._undo()
            else:
                self._history.append(before)
                self._apply_rulings()

    def _open(self, topic: Topic) -> list[Question]:
        """The first of each distinct question."""
        first: dict[Hashable, Question] = {}
        for question in self._every(topic):
            if question.key not in self._passed:
                first.setdefault(question.key, question)
        return list(first.values())

    def _every(self, topic: Topic) -> Iterator[Question]:
        return (question for case in self._cases for question in topic(case))

    def _go_on(self) -> str:
        counts = {key: len(self._open(topic)) for key, (_, topic) in _FURTHER.items()}
        further = {key: f"{_FURTHER[key][0]} ({number})" for key, number in counts.items() if number}
        if not further and not self._history:
            return "q"
        to_stderr("")
        key = self._console.key(
            "Go on?" if further else "That was all.", {ENTER: "finish", **further, **LEAVING}
        )
        if key in further:
            self._topic = _FURTHER[key][1]
        return key or "q"

    def _ask(self, question: Question, left: int) -> str:
        change, mark, doubt = Change(question, self._cases, self._console), question.mark, question.doubt
        display = TurnDisplay(question.case.fixture)
        for number in question.turns():
            display.show(number)
        to_stderr(
            f"  {mark.outcome} {mark.label} of {mark.who}: "
            + ", ".join(filter(None, (mark.why, mark.detail)))
        )
        edits = {key: meaning for key, meaning in change.keys.items() if key != ENTER}
        if doubt:
            about, keys = self._doubt_in_words(question), {"y": "same", "n": "different", ENTER: "skip"}
            edits = {key: edits[key] for key in ("f", "d") if key == "f" or doubt.kind != "entity"}
        elif mark.outcome == "extra":
            about, keys = f"Extra {change.words}", {ENTER: "leave", "a": "add"}
            edits = {key: edits[key] for key in ("o", "x") if key in edits}
        else:
            about, keys = f"Missed {change.words}", {ENTER: "leave"}
        key = self._console.key(f"{about}  ({left} to go)", keys | edits | LEAVING)
        if key in ("y", "n"):
            self._rulings[question.key] = key == "y"
            to_stderr(f"  {keys[key]}: {about}")
        elif key in ("a", *edits):
            change.make(key if key in edits else ENTER)
        if key == ENTER or (key in ("a", *edits) and key != "f"):
            self._passed |= {question.key}
        return key

    def _doubt_in_words(self, question: Question) -> str:
        doubt = question.doubt
        assert doubt
        others = len({one.case for one in self._every(doubts) if one.key == question.key}) - 1
        what = "Who" if doubt.kind == "entity" else spaced(doubt.about).capitalize()
        elsewhere = f" Also in {counted(others, 'other conversation')}." * bool(others)
        return f'{what}: is "{doubt.extracted}" the same as gold\'s "{doubt.gold}"?{elsewhere}'

    def _apply_rulings(self) -> None:
        """Wherever a settled question stands, or comes up once another is settled."""
        for case in self._cases:
            changed = True
            while changed:
                gold = case.gold
                for one in doubts(case):
                    if one.doubt and one.key in self._rulings and one.mark.gold_index is not None:
                        gold = settled(gold, one.mark.gold_index, one.doubt, same=self._rulings[one.key])
                before = case.gold
                if gold != before:
                    self._cases.set_gold(case, gold)
                changed = case.gold != before

    def _undo(self) -> None:
        if not self._history:
            return to_stderr("  nothing to undo")
        before = self._history.pop()
        self._topic, self._passed, self._rulings = before.topic, before.passed, before.rulings
        for case, gold in before.golds.items():
            if case.gold != gold:
                self._cases.set_gold(case, gold)
        return to_stderr("  undone")

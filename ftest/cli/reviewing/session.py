"""The questions of a review in order, each answer saved at once and open to undo."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from ftest.adapters.files.open_fixture import Unfit
from ftest.cli.labelling.console import ENTER, LEAVING, Console
from ftest.cli.labelling.turns import TurnDisplay
from ftest.cli.labelling.wording import spaced, weekly_in_words
from ftest.cli.output import to_stderr
from ftest.cli.reviewing.cases import Case, Cases
from ftest.cli.reviewing.changes import Change
from ftest.cli.reviewing.questions import FlaggedGap, Topic, doubts, extras, misses
from ftest.core.phrasing import counted
from ftest.core.records.fixture import Gold
from ftest.core.records.grade import Doubt
from ftest.core.scoring.statements.near import settled

_FURTHER: dict[str, tuple[str, Topic]] = {"e": ("extras", extras), "m": ("other misses", misses)}


@dataclass(frozen=True)
class _State:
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
        self._history: list[_State] = []

    def run(self) -> None:
        """Until the user leaves. Raises EOFError if the input ends first."""
        if not self._open(doubts):
            to_stderr("there is no near miss to settle")
        while True:
            waiting, before = self._open(self._topic), self._state()
            try:
                key = self._ask(waiting[0], len(waiting)) if waiting else self._go_on()
                self._apply_rulings()
            except Unfit as error:
                self._restore(before)
                self._console.refuse(f"gold cannot hold this: {error.faults[0]}")
                continue
            if key == "q":
                return
            if key == "u":
                self._undo()
            elif self._state() != before:
                self._history.append(before)

    def _state(self) -> _State:
        golds = {case: case.gold for case in self._cases}
        return _State(self._topic, golds, self._passed, dict(self._rulings))

    def _restore(self, state: _State) -> None:
        self._topic, self._passed, self._rulings = state.topic, state.passed, state.rulings
        for case, gold in state.golds.items():
            if case.gold != gold:
                self._cases.set_gold(case, gold)

    def _open(self, topic: Topic) -> list[FlaggedGap]:
        """The first of each distinct question."""
        first: dict[Hashable, FlaggedGap] = {}
        for question in self._every(topic):
            if question.key not in self._passed:
                first.setdefault(question.key, question)
        return list(first.values())

    def _every(self, topic: Topic) -> Iterator[FlaggedGap]:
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

    def _ask(self, question: FlaggedGap, left: int) -> str:
        _show(question)
        change = Change(question, self._cases, self._console)
        if doubt := question.doubt:
            about = _in_words(doubt) + self._elsewhere(question)
            keys, edits = (
                {"y": "same", "n": "different", ENTER: "skip"},
                "f" if doubt.kind == "entity" else "fd",
            )
        elif question.mark.outcome == "extra":
            about, keys, edits = f"Extra: {change.words}", {ENTER: "leave", "a": "add"}, "ox"
        else:
            about, keys, edits = f"Missed: {change.words}", {ENTER: "leave"}, "sfdox"
        keys |= {key: change.keys[key] for key in edits if key in change.keys}
        key = self._console.key(f"{about}  ({left} to go)", keys | LEAVING)
        if key in ("y", "n"):
            self._rulings[question.key] = key == "y"
            to_stderr(f"  {keys[key]:9} {about}")
        elif key not in (ENTER, *LEAVING):
            change.make(ENTER if key == "a" else key)
        # A fix may leave the question open, and dropped gold takes only its own instance of it.
        if key not in ("f", "d", *LEAVING):
            self._passed |= {question.key}
        return key

    def _elsewhere(self, question: FlaggedGap) -> str:
        others = len({one.case for one in self._every(doubts) if one.key == question.key}) - 1
        return f" Also in {counted(others, 'other conversation')}." * bool(others)

    def _apply_rulings(self) -> None:
        """Wherever a settled question stands, or comes up once another is settled."""
        for case in self._cases:
            tried = case.gold
            while (gold := self._ruled(case)) not in (case.gold, tried):
                self._cases.set_gold(case, tried := gold)

    def _ruled(self, case: Case) -> Gold:
        gold = case.gold
        for one in doubts(case):
            if one.doubt and one.key in self._rulings and one.mark.gold_index is not None:
                gold = settled(gold, one.mark.gold_index, one.doubt, same=self._rulings[one.key])
        return gold

    def _undo(self) -> None:
        if self._history:
            self._restore(self._history.pop())
            to_stderr("  undone")
        else:
            to_stderr("  nothing to undo")


def _show(question: FlaggedGap) -> None:
    display, mark = TurnDisplay(question.case.fixture), question.mark
    for number in question.turns():
        display.show(number)
    reason = ", ".join(filter(None, (mark.why, mark.detail)))
    to_stderr(f"  {mark.outcome} {mark.label} of {mark.who}: {reason}")


def _in_words(doubt: Doubt) -> str:
    what = "Who" if doubt.kind == "entity" else spaced(doubt.about).capitalize()
    gold, extracted = map(weekly_in_words, (doubt.gold, doubt.extracted))
    return f'{what}: is "{extracted}" the same as gold\'s "{gold}"?'

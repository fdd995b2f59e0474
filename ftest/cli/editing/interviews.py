"""What `label` and `review` show and ask. The session that runs them saves and undoes."""

from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.editing.console import ENTER, Console
from ftest.cli.editing.decisions import Decisions
from ftest.cli.editing.forms import warn_unless_understood
from ftest.cli.output import to_stderr
from ftest.core.phrasing import counted
from ftest.core.records.fixture import GOLD, Fixture, Gold, GoldStatement
from ftest.core.records.grade import Doubt
from ftest.core.records.ontology import Ontology
from ftest.core.values import QUALIFIER_KINDS
from ftest.gold.labelling import LabelTask
from ftest.gold.points import OpenPoint, Topic
from ftest.gold.reviewing import Amendment, ReviewTask
from ftest.gold.session import Ending, Wish
from ftest.gold.wording import in_plain_words, weekly_in_words
from ftest.gold.worksheet import Entry

_WISHES: dict[str, Wish] = {"u": "undo", "q": "quit"}
_IN_EVERY_TURN = {"t": "keep the turn", "a": "add", **_WISHES}
_FURTHER_TOPICS: dict[str, Topic] = {"e": "extras", "m": "other misses"}


def label_fixture(file: OpenFixture, ontology: Ontology, console: Console) -> None:
    """Labels one fixture from its own `recorded`."""
    LabelInterview(LabelTask(file, ontology), console).run()


class _AtConsole:
    def __init__(self, console: Console) -> None:
        self._console = console

    def tell(self, message: str) -> None:
        to_stderr(f"  {message}")

    def refuse(self, reason: str) -> None:
        self._console.refuse(reason)


class LabelInterview(_AtConsole):
    """Lists each turn's people, facts and questions under the turn, and then asks about them one by one."""

    def __init__(self, task: LabelTask, console: Console) -> None:
        super().__init__(console)
        self.task, self._decisions = task, Decisions(task, console)
        self.ended_on_a_decision = False  # and not on the question whether anything is missing
        self._turn_shown = 0

    def run(self, *, may_go_back: bool = False) -> Ending:
        """Runs the session, and says what was saved however it ends."""
        self._turn_shown = 0
        try:
            return self.task.session.run(self, may_go_back=may_go_back)
        finally:
            self._sum_up()

    def advance(self) -> bool:
        while not self.task.sheet.finished:
            agreed, displaced = self.task.keep_agreed()
            self._decisions.tell_displaced(displaced)
            for entry in agreed:
                self._warn_of(entry, f"{self.task.stop.fixture.name}, turn {self.task.stop.turn}: ")
            if self.task.turn_needs_asking:
                return True
            self.task.keep_turn()
        return False

    def ask(self) -> Wish:
        sheet = self.task.sheet
        if self._turn_shown != sheet.turn:
            self._show_turn()
        entry = next(iter(sheet.waiting), None)
        if entry:
            key = self._console.key(self._words(entry), self._decisions.keys(entry) | _IN_EVERY_TURN)
        else:
            onward = "finish" if sheet.turn == sheet.last_turn else "next turn"
            key = self._console.key("Anything missing from this turn?", {ENTER: onward, **_IN_EVERY_TURN})
        if key in _WISHES:
            return _WISHES[key]
        if key == "a":
            self._decisions.add()
        elif entry is None or key == "t":
            self._decisions.tell_displaced(self.task.keep_turn())
        else:
            self._decisions.act(key, entry)
        if self.task.sheet is not sheet:
            self.ended_on_a_decision = entry is not None or key == "t"
        return "go on"

    def _words(self, entry: Entry) -> str:
        sheet = self.task.sheet
        words = (
            sheet.wording.either(entry.offer, entry.rival) if entry.rival else sheet.wording.of(entry.offer)
        )
        if entry.note:
            words += f"  ({entry.note})"
        for other in sheet.displaced_by(entry):
            words += f"  (replaces {sheet.wording.of(other.offer)})"
        return words

    def _show_turn(self) -> None:
        """With all that `t` would keep."""
        task, sheet = self.task, self.task.sheet
        self._turn_shown = sheet.turn
        _show_user_turn(*task.stop)
        if task.drafting and not task.turn_is_drafted:
            lacks = "there is no draft" if len(task.answers) == 1 else "a draft is lacking"
            self.tell(f"(no extraction is recorded for this turn, so {lacks})")
        for entry in sheet.entries:
            if entry.turn == sheet.turn and entry.agreed and entry.saved:
                self._decisions.tell("agreed", entry.offer)
        for entry in sheet.waiting:
            self.tell(f"·        {self._words(entry)}")
            self._warn_of(entry, "")

    def _warn_of(self, entry: Entry, place: str) -> None:
        """Of each value and qualifier that ftest does not understand."""
        sheet = self.task.sheet
        for part in (entry.offer, entry.rival):
            if not isinstance(part, GoldStatement):
                continue
            for key, kind in {"value": sheet.ontology.predicate(part.predicate), **QUALIFIER_KINDS}.items():
                if kind and (text := getattr(part, key)):
                    warn_unless_understood(sheet.values, kind, text, place)

    def _sum_up(self) -> None:
        task, fixture = self.task, self.task.fixture
        if fixture == task.original:
            to_stderr(f"{fixture.place} is unchanged")
            return
        gold = task.block.of(fixture).gold or Gold()
        holds = counted(len(gold.statements), "fact")
        if task.block == GOLD:
            holds += f" and {counted(len(gold.followups), 'question')}"
        to_stderr(f"saved to {fixture.place}: {task.block.gold_key} has {holds}")
        if task.drafting and not task.sheet.finished:
            same = ", with the same -from" if task.from_runs else ""
            turn = f"turn {task.stop.turn}" + ("" if task.block == GOLD else f" of {task.stop.fixture.name}")
            to_stderr(f"it counts as partial until the review is finished{same}, from {turn}")


class ReviewInterview(_AtConsole):
    """Asks about each near miss beside its turn, and then offers the extras and the other misses."""

    def __init__(self, task: ReviewTask, console: Console) -> None:
        super().__init__(console)
        self._task = task

    def run(self) -> None:
        if not self._task.waiting("near misses"):
            to_stderr("there is no near miss to settle")
        self._task.session.run(self)

    def advance(self) -> bool:
        """After a decision there is always a question, so that the last one too can be undone."""
        task = self._task
        return task.session.can_undo or bool(task.waiting(task.topic) or self._further_topics())

    def ask(self) -> Wish:
        waiting = self._task.waiting(self._task.topic)
        if not waiting:
            return self._ask_for_a_topic()
        wish = self._ask_about(waiting[0], len(waiting))
        self._task.apply_rulings()
        return wish

    def _further_topics(self) -> dict[str, str]:
        keys = {}
        for key, topic in _FURTHER_TOPICS.items():
            if waiting := self._task.waiting(topic):
                keys[key] = f"{topic} ({len(waiting)})"
        return keys

    def _ask_for_a_topic(self) -> Wish:
        further = self._further_topics()
        to_stderr("")
        key = self._console.key(
            "Go on?" if further else "That was all.", {ENTER: "finish", **further, **_WISHES}
        )
        if key not in further:
            return _WISHES.get(key, "quit")
        self._task.take_up(_FURTHER_TOPICS[key])
        return "go on"

    def _ask_about(self, point: OpenPoint, left: int) -> Wish:
        _show_point(point)
        amendment = self._task.amendment(point)
        about, keys = self._question(point, amendment)
        key = self._console.key(f"{about}  ({left} to go)", {**keys, **_WISHES})
        if key in _WISHES:
            return _WISHES[key]
        if key in ("y", "n"):
            self._task.rule(point, same=key == "y")
            self.tell(f"{keys[key]:9} {about}")
        elif key != ENTER:
            self._amend(amendment, ENTER if key == "a" else key)
        # A fix may leave the point open, and dropped gold takes only its own instance of it.
        if key not in ("f", "d"):
            self._task.mark_asked(point)
        return "go on"

    def _question(self, point: OpenPoint, amendment: Amendment) -> tuple[str, dict[str, str]]:
        """Its words, and its keys: some of its own, and some of those that `label` has."""
        entry = amendment.sheet.waiting[0]
        words = amendment.sheet.wording.of(entry.offer)
        if point.doubt:
            about, keys = _doubt_in_words(point.doubt), {"y": "same", "n": "different", ENTER: "skip"}
            borrowed = "f" if point.doubt.kind == "entity" else "fd"
            if others := self._task.other_cases_with(point):
                about += f" Also in {counted(others, 'other conversation')}."
        elif point.mark.outcome == "extra":
            about, keys, borrowed = f"Extra: {words}", {ENTER: "leave", "a": "add"}, "ox"
        else:
            about, keys, borrowed = f"Missed: {words}", {ENTER: "leave"}, "sfdox"
        possible = Decisions(amendment, self._console).keys(entry)
        return about, keys | {key: possible[key] for key in borrowed if key in possible}

    def _amend(self, amendment: Amendment, key: str) -> None:
        """As the key does in `label`, but what is fixed is kept at once."""
        decisions, before = Decisions(amendment, self._console), amendment.sheet
        undeclared = [entry.offer for entry in before.entries if not entry.saved]
        decisions.act(key, before.waiting[0])
        if amendment.sheet is before:
            return
        for entry in amendment.sheet.waiting:
            decisions.keep(entry)
        for entity in amendment.sheet.gold(partial=False).entities:
            if entity in undeclared:
                decisions.tell("added", entity)


def _show_user_turn(fixture: Fixture, number: int) -> None:
    """With what the assistant said just before it. User turns are numbered from 1."""
    spoken = [index for index, turn in enumerate(fixture.turns) if turn.by_user]
    start = spoken[number - 2] + 1 if number > 1 else 0
    to_stderr("")
    to_stderr(f"--- {fixture.name}, turn {number} of {len(spoken)} ---")
    for turn in fixture.turns[start : spoken[number - 1] + 1]:
        sign = f"{turn.name or ''}>" if turn.by_user else "a:"
        to_stderr(f"{sign} {turn.text}")


def _show_point(point: OpenPoint) -> None:
    for stop in point.stops():
        _show_user_turn(*stop)
    mark = point.mark
    if point.block != GOLD:
        to_stderr("")
        to_stderr(f"--- remembered after {point.case.fixture.name} ---")
    reason = ", ".join(filter(None, (mark.why, mark.detail)))
    to_stderr(f"  {mark.outcome} {mark.label} of {mark.who}: {reason}")


def _doubt_in_words(doubt: Doubt) -> str:
    what = "Who" if doubt.kind == "entity" else in_plain_words(doubt.about).capitalize()
    gold, extracted = weekly_in_words(doubt.gold), weekly_in_words(doubt.extracted)
    return f'{what}: is "{extracted}" the same as gold\'s "{gold}"?'

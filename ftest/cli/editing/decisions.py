"""What each key does to one entry of a worksheet. `label` and `review` share them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from ftest.adapters.files.open_fixture import Unfit
from ftest.cli.editing.console import ENTER, Console
from ftest.cli.editing.forms import Ban, Forms, SameAs
from ftest.cli.output import to_stderr
from ftest.core.phrasing import counted
from ftest.core.records.fixture import GoldStatement
from ftest.gold.parts import Part, with_words_of
from ftest.gold.worksheet import Entry, Worksheet


class Desk(Protocol):
    """Holds the worksheet that is in hand."""

    @property
    def sheet(self) -> Worksheet: ...

    def commit(self, sheet: Worksheet) -> None:
        """Saves a changed copy of `sheet`, and goes on from it. Raises Unfit if gold cannot hold it."""


class Decisions:
    """Each is saved before it is told. One that gold cannot hold raises Unfit."""

    def __init__(self, desk: Desk, console: Console) -> None:
        self._desk, self._console = desk, console

    def keys(self, entry: Entry) -> dict[str, str]:
        """Those that apply to the entry, each with its meaning."""
        sheet, keys = self._desk.sheet, {ENTER: "keep"}
        if entry.rival:
            keys["2"] = "keep 2"
        if entry.rival and with_words_of(entry.offer, entry.rival):
            keys["s"] = "same"
        if isinstance(entry.rival, GoldStatement) and not sheet.clash(entry.offer, entry.rival):
            keys["b"] = "both"
        keys |= {"f": "fix", "d": "drop"}
        if isinstance(entry.offer, GoldStatement) and not sheet.is_row:
            keys |= {"o": "optional", "x": "forbid"}
        return keys

    def act(self, key: str, entry: Entry) -> None:
        """Carries out one of `keys`."""
        part, rival = entry.offer, entry.rival
        if key == "f":
            self._fix(entry)
        elif key == "d":
            self._drop(entry)
        elif key == "x" and isinstance(part, GoldStatement):
            sheet = self._desk.sheet.copy()
            sheet.drop(entry)
            self._forbid(sheet, part)
        elif key == "o" and isinstance(part, GoldStatement):
            self.keep(replace(entry, offer=replace(part, optional=True)))
        elif key == "2" and rival:
            self.keep(replace(entry, offer=rival))
        elif key == "s" and rival:
            self.keep(replace(entry, offer=with_words_of(part, rival) or part))
        elif key == "b" and rival:
            self.keep(entry, Entry(entry.turn, rival))
        else:
            self.keep(entry)

    def keep(self, *entries: Entry) -> None:
        sheet = self._desk.sheet.copy()
        displaced = []
        for entry in entries:
            displaced += sheet.keep(entry)
        self._desk.commit(sheet)
        for entry in entries:
            self.tell("kept", entry.offer)
        self.tell_displaced(displaced)

    def add(self) -> None:
        """Asks for something that no draft offered."""
        sheet = self._desk.sheet.copy()
        answer = Forms(sheet, self._console).new()
        if isinstance(answer, Ban):
            self._forbid(sheet, answer.statement)
        elif isinstance(answer, GoldStatement) and not sheet.is_row:
            sheet.add_in_hand(answer)
            self._desk.commit(sheet)
        elif answer:
            displaced = sheet.add(answer)
            self._desk.commit(sheet)
            self.tell_displaced(displaced)
            self.tell("added", answer)

    def tell(self, verb: str, part: Part, remark: str = "") -> None:
        to_stderr(f"  {verb:8} {self._desk.sheet.wording.of(part)}{remark}")

    def tell_displaced(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self.tell("replaced", part, "  (it has one value at a time)")

    def _fix(self, entry: Entry) -> None:
        self.tell("fixing", entry.offer)
        sheet = self._desk.sheet.copy()
        answer = Forms(sheet, self._console).fixed(entry.offer)
        if isinstance(answer, SameAs):
            self._merge(sheet, entry, answer.handle)
        elif answer:
            fixed = sheet.copy()
            fixed.fix(entry, answer)
            try:
                self._desk.commit(fixed)
            except (
                Unfit
            ):  # a second fix may make it whole; keeping it as it is will be refused with the cause
                sheet.put(replace(entry, offer=answer))
                self._desk.commit(sheet)

    def _merge(self, sheet: Worksheet, entry: Entry, handle: str) -> None:
        wording = sheet.wording  # which still has both people
        withdrawn = sheet.merge(entry, handle)
        self._desk.commit(sheet)
        to_stderr(f"  merged   {wording.of(entry.offer)} is {wording.who(handle)}")
        self.tell_displaced(withdrawn)

    def _drop(self, entry: Entry) -> None:
        sheet = self._desk.sheet.copy()
        words = sheet.wording.of(entry.offer)
        others = sheet.drop(entry)
        self._desk.commit(sheet)
        if others:
            words += f", with {counted(others, 'item')} about them"
        to_stderr(f"  dropped  {words}")

    def _forbid(self, sheet: Worksheet, statement: GoldStatement) -> None:
        sheet.forbid(statement)
        self._desk.commit(sheet)
        self.tell("forbade", statement)

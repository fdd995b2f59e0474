"""One fixture's text within its file, and the changes that `record`, `label` and `review` make to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any

from ftest.adapters.files import fixture_edit, gold_edit, jsonc
from ftest.adapters.files.fixtures import json_lines, read_fixture
from ftest.adapters.files.gold_edit import Step
from ftest.adapters.files.jsonc_edit import Editor
from ftest.adapters.files.jsonc_folds import Folded
from ftest.adapters.files.models import MAX_TURNS
from ftest.adapters.files.text import FileText
from ftest.core.errors import InputError
from ftest.core.printable import printable
from ftest.core.records.facts import Result, result_json
from ftest.core.records.fixture import Fixture, Gold, Turn
from ftest.core.records.ontology import Ontology

_GROWING: list[jsonc.Path] = [("turns",), *(("gold", key) for key in gold_edit.LISTS)]


class Unfit(InputError):
    """A change that `ftest check` would refuse. Its faults are causes, without file or line."""


@dataclass(frozen=True)
class FixtureText:
    """A change at the end of the turns or of gold is checked alone, so its cost does not grow with them.
    After any other, the whole fixture is read again."""

    above: FileText
    own: Folded
    below: str
    fixture: Fixture
    ontology: Ontology

    @classmethod
    def within(cls, file: FileText, path: str, line: int | None, ontology: Ontology) -> "FixtureText":
        above, own, below = _split(file, line)
        fixture = read_fixture(own, path, line, ontology, unfinished=True)
        return cls(above, Folded.of(own, _GROWING), below, fixture, ontology)

    @cached_property
    def file(self) -> FileText:
        return replace(self.above, text=self.above.text + self.own.whole() + self.below)

    @cached_property
    def is_row(self) -> bool:
        return Editor(self.own.short).root.get("turns") is None

    def in_file(self, file: FileText, *, same_gold: bool) -> "FixtureText | None":
        """In a file that someone has edited; None if they changed its turns or, if asked, its gold."""
        above, own, below = _split(file, self.fixture.line)
        if own == self.own.whole():
            return replace(self, above=above, below=below)
        new = FixtureText.within(file, self.fixture.path, self.fixture.line, self.ontology)
        then, now = self._read(self.own.whole()), new.fixture
        return new if then.turns == now.turns and (then.gold == now.gold or not same_gold) else None

    def with_turn(self, turn: Turn) -> "FixtureText":
        step = partial(fixture_edit.append_turn, turn=turn)
        if len(self.fixture.turns) >= MAX_TURNS:
            return self._edited([step])
        return self._extended(
            [step], turns=(*self.fixture.turns, self._as_read(replace(turn, recorded=None)))
        )

    def without_last_turn(self) -> "FixtureText":
        return self._edited([fixture_edit.remove_last_turn])

    def with_recorded(self, results: Sequence[Result | None], model: str) -> "FixtureText":
        """One for each user turn; None keeps the old."""
        turns, put = self.fixture.turns, partial(fixture_edit.put_recorded, model=model)
        only_last = len(results) == sum(turn.by_user for turn in turns) and not any(results[:-1])
        if self.is_row or not (only_last and results and results[-1] and turns[-1].by_user):
            return self._edited([partial(put, fixture=self.fixture, results=results)])
        step = partial(put, fixture=replace(self.fixture, turns=turns[-1:]), results=results[-1:])
        last = self._as_read(replace(turns[-1], recorded=results[-1]))
        return self._extended([step], turns=(*turns[:-1], last), model=model)

    def with_gold(self, gold: Gold | None, origin: str | None) -> "FixtureText":
        old = self.fixture.gold
        steps: list[Step] = []
        if origin != self.fixture.origin:
            steps.append(
                partial(gold_edit.put_or_remove, owner=(), key="origin", value=origin, before="turns")
            )
        if gold == old:
            return self._extended(steps, origin=origin)
        added = old and gold and not self.is_row and gold_edit.additions(old, gold)
        if old and gold and added and self._is_sound(gold_edit.excerpt(gold, added)):
            return self._extended([*steps, *gold_edit.adding_steps(old, added)], gold=gold, origin=origin)
        return self._edited(
            [*steps, *(gold_edit.expect_steps if self.is_row else gold_edit.gold_steps)(old, gold)]
        )

    def _extended(self, steps: Iterable[Step], **outcome: Any) -> "FixtureText":
        own = reduce(Folded.edited, steps, self.own)
        return replace(self, own=own, fixture=replace(self.fixture, **outcome))

    def _edited(self, steps: Iterable[Step]) -> "FixtureText":
        text = self.own.whole()
        for step in steps:
            step(editor := Editor(text))
            text = editor.text()
        return replace(self, fixture=self._read(text), own=Folded.of(text, _GROWING))

    def _as_read(self, turn: Turn) -> Turn:
        recorded = result_json(turn.recorded) if turn.recorded else None
        alone = {"turns": [{"speaker": turn.speaker, "text": turn.text, "recorded": recorded}]}
        return self._read(jsonc.dumps(alone)).turns[0]

    def _is_sound(self, gold: object) -> bool:
        try:
            self._read(jsonc.dumps({"turns": [], "gold": gold}))
        except Unfit:
            return False
        return True

    def _read(self, text: str) -> Fixture:
        path = self.fixture.path
        try:
            return read_fixture(text, path, self.fixture.line, self.ontology, unfinished=True)
        except InputError as error:
            causes = (fault[len(printable(path)) :].partition(": ")[2] for fault in error.faults)
            raise Unfit(*causes) from None


def _split(file: FileText, line: int | None) -> tuple[FileText, str, str]:
    """What stands above the fixture, its own text, and what stands below. No comment is cut in two."""
    start, end = 0, len(file.text)
    if line is not None:
        at, row = next(((at, row) for number, at, row in json_lines(file.text) if number == line), (0, ""))
        start, end = at + len(row) - len(row.lstrip()), at + len(row.rstrip())
    return replace(file, text=file.text[:start]), file.text[start:end], file.text[end:]

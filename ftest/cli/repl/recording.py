"""A conversation being recorded: a Dialogue whose turns are on disk, and which shows what it extracts."""

import sys
from dataclasses import replace

from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.output import complain, to_stderr, to_stdout, warn
from ftest.cli.progress import Spinner
from ftest.core.errors import InputError
from ftest.core.records.extraction import Extraction
from ftest.core.records.fixture import Gold, Turn
from ftest.core.records.memory import Memory
from ftest.gold.unsaying import unsay
from ftest.report.text import result_lines
from ftest.report.words import drift_warning
from ftest.runner.dialogue import Dialogue


def as_typed(turn: Turn) -> str:
    """Its text, after `a: ` if it is the assistant's."""
    return turn.text if turn.by_user else f"a: {turn.text}"


class Recording:
    """`add_turn` saves a turn, and `extract_from` then calls the model. So no failed call can lose a turn."""

    def __init__(
        self, dialogue: Dialogue, progress: Spinner, file: OpenFixture | None, speaker: str | None
    ) -> None:
        """`file` is the fixture that the dialogue keeps its turns in; a household's has none."""
        self.dialogue, self._file, self._speaker = dialogue, file, speaker
        self.turns_at_start = len(dialogue.turns)  # those that -append found in the file
        self.lost_a_turn = False  # it was refused, being over a limit, or could not be written anywhere
        self._progress = progress
        self._drift_told = False
        self._gold_before: dict[int, Gold | None] = {}  # each turn of this recording, by its index

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.dialogue.turns

    @property
    def is_a_fixture(self) -> bool:
        return self._file is not None

    @property
    def file(self) -> OpenFixture:
        if self._file is None:
            raise InputError(
                "that needs a fixture, and a household keeps what it has stored: say what is wrong, "
                "or use `ftest memory` with -forget or -export"
            )
        return self._file

    @property
    def failed(self) -> bool:
        """Whether a turn typed in this recording was lost, or is still not extracted."""
        return self.lost_a_turn or any(index >= self.turns_at_start for index in self.dialogue.unextracted)

    def to_ask(self) -> Memory:
        return self.dialogue.to_ask(self._speaker)

    def add_turn(self, turn: Turn) -> None:
        """Save it, without extracting it. Raises InputError if it cannot be saved."""
        self._gold_before[len(self.turns)] = self.dialogue.fixture.gold
        self.dialogue.add_turn(replace(turn, name=self._speaker) if turn.by_user else turn)

    def remove_last_turn(self) -> list[str]:
        """Its gold goes with it. Returns warnings of what could not be told from the rest."""
        fixture, warnings = self.file.fixture, []
        if fixture.turns[-1].by_user:
            unsaid = unsay(fixture, self._gold_before[len(fixture.turns) - 1], self.dialogue.ontology)
            # Gold goes first: a kill in between then leaves only a turn that is still to be labelled.
            if (unsaid.gold, unsaid.labelling) != (fixture.gold, fixture.labelling):
                self.file.set_gold(unsaid.gold, unsaid.labelling)
            warnings = unsaid.warnings
        self.file.remove_last_turn()
        return warnings

    def extract_from(self, first: int, *, again: bool = False) -> None:
        """Extract each user turn from this index on, and show its Result. `again` is for /retry."""
        if again and not sys.stderr.isatty():  # with someone watching, every call is tried
            self.dialogue.wait_out_outage()
        for index in range(first, len(self.turns)):
            turn = self.turns[index]
            if not turn.by_user:
                continue
            if len(self.turns) - first > 1:  # of several answers, show which turn each is for
                to_stderr(f"> {turn.text}")
            with self._progress.shown():
                extraction = self.dialogue.extract(index, again=again)
            self._show(extraction, self.dialogue.last_warnings)

    def _show(self, extraction: Extraction, warnings: list[str]) -> None:
        if extraction.result is None:
            complain(f"{extraction.message} (the turn is saved; /retry extracts it again)")
            return
        to_stdout(result_lines(extraction.result))
        for warning in (*extraction.warnings, *warnings):
            warn(warning)
        if not self._drift_told and (drift := self.dialogue.answerer.drift()):
            self._drift_told = True
            warn(drift_warning(drift))

"""A conversation being recorded: a Dialogue whose turns are on disk, and which shows what it extracts."""

import sys

from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.output import complain, to_stderr, to_stdout, warn
from ftest.cli.progress import Spinner
from ftest.core.records.extraction import Extraction
from ftest.core.records.fixture import Gold, Turn
from ftest.core.records.ontology import Ontology
from ftest.gold.unsaying import unsay
from ftest.report.text import result_lines
from ftest.report.words import drift_warning
from ftest.runner.dialogue import Dialogue
from ftest.runner.sources import Answerer


def as_typed(turn: Turn) -> str:
    """Its text, after `a: ` if it is the assistant's."""
    return turn.text if turn.by_user else f"a: {turn.text}"


class Recording(Dialogue):
    """`add_turn` saves a turn, and `extract_from` then calls the model. So no failed call can lose a turn."""

    def __init__(self, file: OpenFixture, ontology: Ontology, answerer: Answerer, progress: Spinner) -> None:
        super().__init__(file, ontology, answerer)
        self.file, self.model = file, answerer.name
        self.turns_at_start = len(self.turns)  # those that -append found in the file
        self.lost_a_turn = False  # it was refused, being over a limit, or could not be written anywhere
        self._progress = progress
        self._drift_told = False
        self._gold_before: dict[int, Gold | None] = {}  # each turn of this recording, by its index

    @property
    def failed(self) -> bool:
        """Whether a turn typed in this recording was lost, or is still not extracted."""
        return self.lost_a_turn or any(index >= self.turns_at_start for index in self.unextracted)

    def add_turn(self, turn: Turn) -> None:
        """Save it, without extracting it. Raises InputError if it cannot be saved."""
        self._gold_before[len(self.turns)] = self.file.fixture.gold
        self.file.add_turn(turn)

    def remove_last_turn(self) -> list[str]:
        """Its gold goes with it. Returns warnings of what could not be told from the rest."""
        fixture, warnings = self.file.fixture, []
        if fixture.turns[-1].by_user:
            unsaid = unsay(fixture, self._gold_before[len(fixture.turns) - 1], self.ontology)
            # Gold goes first: a kill in between then leaves only a turn that is still to be labelled.
            if (unsaid.gold, unsaid.labelling) != (fixture.gold, fixture.labelling):
                self.file.set_gold(unsaid.gold, unsaid.labelling)
            warnings = unsaid.warnings
        self.file.remove_last_turn()
        return warnings

    def extract_from(self, first: int, *, again: bool = False) -> None:
        """Extract each user turn from this index on, and show its Result. `again` is for /retry."""
        if again and not sys.stderr.isatty():  # with someone watching, every call is tried
            self.wait_out_outage()
        for index in range(first, len(self.turns)):
            turn = self.turns[index]
            if not turn.by_user:
                continue
            if len(self.turns) - first > 1:  # of several answers, show which turn each is for
                to_stderr(f"> {turn.text}")
            warnings_before = len(self.after(index).warnings)
            with self._progress.shown():
                extraction = self.extract(index, again=again)
            new_warnings = self.after(index + 1).warnings[warnings_before:]
            self._show(extraction, new_warnings)

    def _show(self, extraction: Extraction, warnings: list[str]) -> None:
        if extraction.result is None:
            complain(f"{extraction.message} (the turn is saved; /retry extracts it again)")
            return
        to_stdout(result_lines(extraction.result))
        for warning in (*extraction.warnings, *warnings):
            warn(warning)
        if not self._drift_told and (drift := self.answerer.drift()):
            self._drift_told = True
            warn(drift_warning(drift))

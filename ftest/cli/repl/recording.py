"""A conversation being recorded. Its turns are read from the file, so none is ever only in memory."""

import sys
import time
from collections.abc import Sequence

from ftest.adapters.files.open_fixture import OpenFixture
from ftest.adapters.model.client import ModelClient
from ftest.cli.output import complain, to_stderr, to_stdout, warn
from ftest.cli.repl.progress import Progress
from ftest.core.records.extraction import Extraction
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Turn
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.report.summary import drift_warning
from ftest.report.text import result_lines
from ftest.runner.extractors import model_extractor
from ftest.runner.sources import model_name
from ftest.runner.state import ConversationState


class Recording:
    def __init__(
        self, file: OpenFixture, ontology: Ontology, client: ModelClient, progress: Progress
    ) -> None:
        self.file, self.ontology, self.model = file, ontology, model_name(client)
        self.earlier = len(self.turns)  # those that -append found in the file
        self.lost = False  # a turn was refused, being over a limit, or could not be written anywhere
        self._client, self._progress = client, progress
        self._followed: tuple[Turn, ...] = ()
        self._conversation = self._begin()
        self._attempts = 0
        self._failed_at: float | None = None
        self._drift_told = False

    @property
    def turns(self) -> Sequence[Turn]:
        return self.file.fixture.turns

    @property
    def unextracted(self) -> list[int]:
        return [at for at, turn in enumerate(self.turns) if turn.speaker == "user" and turn.recorded is None]

    @property
    def failed(self) -> bool:
        return self.lost or any(index >= self.earlier for index in self.unextracted)

    def memory(self) -> Memory:
        return self._after(len(self.turns)).memory()

    def extract_from(self, first: int, *, again: bool = False) -> None:
        """Extract each user turn from this index on. `again` varies the seed, if one is fixed."""
        self._attempts += again
        if again and self._failed_at is not None and not sys.stderr.isatty():
            from ftest.adapters.model.endpoint import DOWN_SECONDS

            # With nobody watching, the client leaves a failing server alone for this long.
            time.sleep(max(0, self._failed_at + DOWN_SECONDS - time.monotonic()))
        for index in range(first, len(self.turns)):
            if self.turns[index].speaker == "user":
                if len(self.turns) - first > 1:
                    to_stderr(f"> {self.turns[index].text}")
                self._extract(index, repeat=1 + self._attempts * again)

    def _extract(self, index: int, repeat: int) -> None:
        conversation = self._after(index)
        with self._progress.shown():
            extraction = model_extractor(self._client, repeat)(conversation.context(self.turns[index].text))
        self._failed_at = time.monotonic() if extraction.failure == "endpoint" else None
        if extraction.result is None:
            complain(f"{extraction.message} (the turn is saved; /retry extracts it again)")
            return
        self._save(index, extraction.result)
        to_stdout(result_lines(extraction.result))
        self._warn_of(extraction, index)

    def _save(self, index: int, result: Result) -> None:
        spoken = [at for at, turn in enumerate(self.turns) if turn.speaker == "user"]
        kept = any(self.turns[at].recorded for at in spoken if at != index)
        models = self.file.fixture.model.split(" + ") if kept and self.file.fixture.model else []
        results = [result if at == index else None for at in spoken]
        self.file.set_recorded(results, " + ".join(dict.fromkeys([*models, self.model])))

    def _warn_of(self, extraction: Extraction, index: int) -> None:
        known = len(self._after(index).warnings)
        for warning in (*extraction.warnings, *self._after(index + 1).warnings[known:]):
            warn(warning)
        if not self._drift_told and (drift := self._client.drift()):
            self._drift_told = True
            warn(drift_warning(drift))

    def _after(self, count: int) -> ConversationState:
        """The conversation after that many turns. It starts afresh only if an earlier one has changed."""
        wanted = tuple(self.turns[:count])
        if wanted[: len(self._followed)] != self._followed:
            self._conversation, self._followed = self._begin(), ()
        for turn in wanted[len(self._followed) :]:
            self._conversation.add(turn, turn.recorded)
        self._followed = wanted
        return self._conversation

    def _begin(self) -> ConversationState:
        fixture = self.file.fixture
        return ConversationState(self.ontology, fixture.name, fixture.place, fixture.today)

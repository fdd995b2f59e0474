"""A set of fixtures that imported conversations are added to, each once and under a name of its own."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from ftest.adapters.files.fixture_edit import fixture_json
from ftest.adapters.files.fixture_store import FileChanged, changing
from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.text import MAX_FILE_BYTES, FileText, read_text
from ftest.adapters.logs.days import LoggedConversation
from ftest.adapters.logs.held import AlreadyImported
from ftest.adapters.logs.messages import LeftOut
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology


class GrowingSet:
    def __init__(self, path: str, ontology: Ontology, left_out: LeftOut, *, append: bool) -> None:
        """Without `append`, a file that exists is refused."""
        self._path, self._ontology, self._left_out, self._append = path, ontology, left_out, append
        self.conversations = self.turns = self.undated = self.renamed = 0  # of what was added
        self._ensure_free()

    def add(self, conversations: Iterable[LoggedConversation]) -> None:
        """All of the new ones or, if reading them fails, none. With nothing new, the file is not touched."""
        rest = iter(conversations)
        ready = list(islice(rest, 1))  # before the lock, so that no other writer waits on an idle pipe
        with changing(self._path) as write:
            self._ensure_free()
            self._read()
            lines = map(self._line, filter(self._is_new, chain(ready, rest)))
            if first := next(lines, None):
                write(self._contents(chain([first], lines)))

    def _ensure_free(self) -> None:
        if not self._append and os.path.exists(self._path):
            raise InputError(f"{self._path}: already exists; -append adds the new conversations to it")

    def _read(self) -> None:
        self._old = self._on_disk()
        fixtures = load_fixtures([self._path], self._ontology) if self._old and self._old.text.strip() else []
        self._names = Counter(fixture.name for fixture in fixtures)
        self._held = AlreadyImported(fixtures)

    def _on_disk(self) -> FileText | None:
        return read_text(self._path) if os.path.exists(self._path) else None

    def _is_new(self, conversation: LoggedConversation) -> bool:
        if how := self._held.holds(conversation):
            self._left_out["conversation", how] += 1
            return False
        self._held.add(conversation)
        return True

    def _line(self, conversation: LoggedConversation) -> str:
        self.conversations += 1
        self.turns += len(conversation.turns)
        self.undated += conversation.today is None
        name = self._free_name(conversation.name or f"conversation-{len(self._names) + 1}")
        self.renamed += conversation.name not in ("", name)
        fixture = Fixture(
            name, conversation.turns, today=conversation.today, household=conversation.household
        )
        return json.dumps(fixture_json(fixture), ensure_ascii=False)

    def _free_name(self, wanted: str) -> str:
        name = wanted
        while name in self._names:
            self._names[wanted] += 1
            name = f"{wanted} ({self._names[wanted]})"
        self._names[name] = 1
        return name

    def _contents(self, lines: Iterable[str]) -> Iterator[bytes]:
        """The old bytes, then the new lines in the same encoding and with the same line ends."""
        old = self._old or FileText("")
        newline = old.newline
        mark = len(replace(old, text="").encoded())
        start = old.with_last_line_ended().encoded()
        size = 0
        for piece in chain([start], (replace(old, text=line + newline).encoded()[mark:] for line in lines)):
            size += len(piece)
            if size > MAX_FILE_BYTES:
                raise InputError(f"{self._path}: would pass the limit of {MAX_FILE_BYTES >> 20} MB a file")
            yield piece
        if self._on_disk() != self._old:
            raise FileChanged(self._path)

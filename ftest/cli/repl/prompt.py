"""The prompt: completion, history, pasted lines and the toolbar."""

import sys
from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.output import create_output

from ftest.adapters.files.text import LINE_END
from ftest.cli.repl.commands import COMMANDS
from ftest.cli.repl.recording import Recording, as_typed
from ftest.core.phrasing import counted
from ftest.core.printable import printable, without_surrogates


class _Completer(Completer):
    """Commands as they are typed; the names heard so far on Tab."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line, word = document.current_line_before_cursor, document.get_word_before_cursor()
        if line.startswith("/"):
            for name, command in COMMANDS.items():
                if name.startswith(line.lower()):
                    yield Completion(name, -len(line), display_meta=command.help)
        elif complete_event.completion_requested:
            for name in self.names:
                if name.lower().startswith(word.lower()):
                    yield Completion(name, -len(word))


class Prompt:
    """Asks for lines at a terminal. It draws on stderr, so that stdout holds only each turn's JSON."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._completer = recording, _Completer()
        # In memory only: conversations are personal, and belong in no file but their own.
        said = [as_typed(turn) for turn in recording.turns]
        self._session: PromptSession[str] = PromptSession(
            [("bold", "> ")],
            history=InMemoryHistory(said),
            completer=self._completer,
            reserve_space_for_menu=5,
            enable_suspend=True,
            output=create_output(sys.stderr),
        )

    def lines(self) -> list[str]:
        """One typed line, several pasted ones, or none after Ctrl-C. Ctrl-D raises EOFError."""
        memory = self._recording.to_ask()
        self._completer.names = sorted({printable(entity.name) for entity in memory.entities if entity.name})
        open_questions = sum(not question.answered for question in memory.questions)
        try:
            typed = self._session.prompt(bottom_toolbar=self._toolbar(open_questions))
        except KeyboardInterrupt:
            return []
        return LINE_END.split(without_surrogates(typed))

    def _toolbar(self, open_questions: int) -> str:
        recording = self._recording
        failed = len(recording.dialogue.unextracted)
        parts = [
            recording.dialogue.answerer.name.rpartition("/")[2],
            counted(len(recording.turns), "turn"),
            counted(open_questions, "open question"),
            f"{failed} to /retry" if failed else "/help",
        ]
        return " " + printable(" · ".join(parts))

"""Two ways to be asked: single keys and completion on a terminal, or a line an answer from a pipe."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ftest.cli.output import to_stderr
from ftest.cli.repl.piped import piped_lines
from ftest.core.errors import InputError
from ftest.core.printable import printable

ENTER = ""


class Console(Protocol):
    """Both questions raise EOFError when the input ends, and KeyboardInterrupt on Ctrl-C."""

    def key(self, about: str, keys: Mapping[str, str]) -> str:
        """One of the keys, each given with its meaning."""

    def line(self, label: str, completions: Sequence[str] = ()) -> str:
        """What is typed, which may be nothing, or none of the completions."""

    def refuse(self, reason: str) -> None:
        """The last answer will not do."""


def on_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def open_console() -> Console:
    return TerminalConsole() if on_a_terminal() else PipedConsole()


class PipedConsole:
    """A line is a key, or its meaning spelt out. An empty line is Enter."""

    def __init__(self) -> None:
        self._lines = piped_lines()

    def key(self, about: str, keys: Mapping[str, str]) -> str:
        answer = self.line(f"{about}  [{_legend(keys)}]".strip()).lower()
        meanings = {meaning: key for key, meaning in keys.items()}
        if ENTER in keys:
            meanings |= dict.fromkeys({"k", "y"} - set(keys), ENTER)
        if answer not in keys and answer not in meanings:
            self.refuse(f"{answer!r} is none of: {_legend(keys)}")
        return answer if answer in keys else meanings[answer]

    def line(self, label: str, completions: Sequence[str] = ()) -> str:
        to_stderr(f"  {label}")
        answer = next(self._lines, None)
        if answer is None:
            raise EOFError
        return answer.strip()

    def refuse(self, reason: str) -> None:
        """Asking again would give every later answer to the wrong question."""
        raise InputError(reason)


class TerminalConsole:
    """Each question is erased once it is answered."""

    def __init__(self) -> None:
        from prompt_toolkit.output import create_output

        self._output = create_output(sys.stderr)

    def key(self, about: str, keys: Mapping[str, str]) -> str:
        from prompt_toolkit.application import Application
        from prompt_toolkit.formatted_text import StyleAndTextTuples
        from prompt_toolkit.layout import FormattedTextControl, Layout, Window

        text: StyleAndTextTuples = [("fg:ansicyan", f"  {_legend(keys)}")]
        if about:
            text.insert(0, ("bold", f"? {printable(about)}\n"))
        window = Window(
            FormattedTextControl(text, show_cursor=False), wrap_lines=True, dont_extend_height=True
        )
        application: Application[str] = Application(
            Layout(window), key_bindings=_bindings(keys), erase_when_done=True, output=self._output
        )
        return application.run()

    def line(self, label: str, completions: Sequence[str] = ()) -> str:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter

        words = WordCompleter(
            list(map(printable, completions)), ignore_case=True, match_middle=True, sentence=True
        )
        session: PromptSession[str] = PromptSession(
            f"  {printable(label)}: ",
            completer=words,
            reserve_space_for_menu=6 if completions else 0,
            erase_when_done=True,
            output=self._output,
        )
        return " ".join(session.prompt(pre_run=session.default_buffer.start_completion).split())

    def refuse(self, reason: str) -> None:
        to_stderr(f"! {reason}")


def _legend(keys: Mapping[str, str]) -> str:
    return " · ".join(f"{key or 'Enter'} {meaning}" for key, meaning in keys.items())


def _bindings(keys: Mapping[str, str]) -> Any:
    from prompt_toolkit.key_binding import KeyBindings

    pressed = {key: key for key in keys if key} | {key.upper(): key for key in keys if key}
    if ENTER in keys:
        pressed = dict.fromkeys(("enter", "c-j", "k", "y"), ENTER) | pressed
    bindings = KeyBindings()
    for name, key in pressed.items():
        bindings.add(name)(lambda event, key=key: event.app.exit(result=key))
    for name, ending in (("c-c", KeyboardInterrupt), ("<sigint>", KeyboardInterrupt), ("c-d", EOFError)):
        bindings.add(name)(lambda event, ending=ending: event.app.exit(exception=ending))
    return bindings

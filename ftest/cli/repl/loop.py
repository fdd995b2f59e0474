"""Reads lines, from a terminal or a pipe, and takes each as a turn or a command."""

import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby

from ftest.cli.editing.console import on_a_terminal
from ftest.cli.output import complain, to_stderr
from ftest.cli.repl.commands import Leave, run_command
from ftest.cli.repl.piped import piped_lines
from ftest.cli.repl.recording import Recording
from ftest.core.errors import InputError
from ftest.core.phrasing import counted
from ftest.core.records.fixture import Turn

_SPEAKER = re.compile(r"(?:([au]):)?\s*(.*)", re.IGNORECASE | re.DOTALL)


def converse(recording: Recording) -> None:
    try:
        with suppress(Leave):
            if on_a_terminal():
                _at_the_terminal(recording)
            else:
                for line in piped_lines():
                    _take([line], recording)
    finally:
        _sum_up(recording)


def _at_the_terminal(recording: Recording) -> None:
    from ftest.cli.repl.prompt import Prompt

    _greet(recording)
    prompt = Prompt(recording)
    while True:
        try:
            _take(prompt.lines(), recording)
        except EOFError:
            return
        except KeyboardInterrupt:
            to_stderr("")
            to_stderr("cancelled" + "; the turn is saved, and /retry extracts it" * recording.failed)


def _take(lines: Iterable[str], recording: Recording) -> None:
    for are_commands, group in groupby(
        filter(None, map(str.strip, lines)), lambda line: line.startswith("/")
    ):
        # All the turns of a paste are saved before the first is extracted, so Ctrl-C loses none.
        first = len(recording.turns)
        for line in group:
            try:
                (run_command if are_commands else _add_turn)(line, recording)
            except InputError as error:
                complain(error.faults[0])
                recording.lost |= not are_commands
        if not are_commands:
            try:
                recording.extract_from(first)
            except InputError as error:
                complain(error.faults[0])


def _add_turn(line: str, recording: Recording) -> None:
    found = _SPEAKER.match(line)
    prefix, text = found.groups("") if found else ("", line)
    if text:
        recording.add_turn(Turn("assistant" if prefix.lower() == "a" else "user", text))
    else:
        complain(f"nothing follows {line}")


def _greet(recording: Recording) -> None:
    fixture = recording.file.fixture
    to_stderr(f"Recording to {fixture.place}.")
    to_stderr("Type a turn, or `a: ...` for the assistant's. /help lists commands; Ctrl-D leaves.")
    if recording.earlier:
        dated = f", dated {fixture.today}" if fixture.today else ""
        to_stderr(f"Going on after {counted(recording.earlier, 'turn')}{dated}:")
        for turn in fixture.turns[-3:]:
            to_stderr(f"{'>' if turn.speaker == 'user' else 'a:'} {turn.text}")
    if recording.unextracted:
        to_stderr(f"{counted(len(recording.unextracted), 'turn')} not extracted yet; /retry does that.")


def _sum_up(recording: Recording) -> None:
    fixture = recording.file.fixture
    if not fixture.turns:
        return to_stderr("nothing was said, so nothing was saved")
    path = shlex.quote(fixture.path)
    to_stderr(f"saved {counted(len(fixture.turns), 'turn')} to {fixture.place}")
    if missing := len(recording.unextracted):
        to_stderr(f"{counted(missing, 'turn')} not extracted; `ftest run -update {path}` does that")
    elif not any(turn.by_user for turn in fixture.turns):
        to_stderr("it has no user turn yet, so it cannot be run; go on with -append")
    elif fixture.gold is None:
        to_stderr(f"next: ftest label {path}")
    return None

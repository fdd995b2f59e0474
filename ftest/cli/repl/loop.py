"""Reads lines, from a terminal or a pipe, and takes each as a turn or a command."""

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
from ftest.core.records.fixture import Speaker, Turn

_SPEAKERS: dict[str, Speaker] = {"a:": "assistant", "u:": "user"}


def converse(recording: Recording) -> None:
    """Record until /done or the end of the input. However it ends, say what was saved."""
    try:
        with suppress(Leave):
            if on_a_terminal():
                _at_the_terminal(recording)
            else:
                for line in piped_lines():
                    _take_lines([line], recording)
    finally:
        _sum_up(recording)


def _at_the_terminal(recording: Recording) -> None:
    from ftest.cli.repl.prompt import Prompt

    _greet(recording)
    prompt = Prompt(recording)
    while True:
        try:
            _take_lines(prompt.lines(), recording)
        except EOFError:
            return
        except KeyboardInterrupt:
            to_stderr("")
            if recording.failed:
                to_stderr("cancelled; the turn is saved, and /retry extracts it")
            else:
                to_stderr("cancelled")


def _take_lines(lines: Iterable[str], recording: Recording) -> None:
    """Take one line, or those of a paste, in order. A line that is refused does not stop the rest."""
    filled = [line.strip() for line in lines if line.strip()]
    for are_commands, group in groupby(filled, lambda line: line.startswith("/")):
        if are_commands:
            _take_commands(group, recording)
        else:
            _take_turns(group, recording)


def _take_commands(lines: Iterable[str], recording: Recording) -> None:
    for line in lines:
        try:
            run_command(line, recording)
        except InputError as error:
            complain(error.faults[0])


def _take_turns(lines: Iterable[str], recording: Recording) -> None:
    """All the turns of a paste are saved before the first is extracted, so Ctrl-C loses none."""
    first = len(recording.turns)
    for line in lines:
        try:
            _add_turn(line, recording)
        except InputError as error:
            complain(error.faults[0])
            recording.lost_a_turn = True
    try:
        recording.extract_from(first)
    except InputError as error:
        complain(error.faults[0])


def _add_turn(line: str, recording: Recording) -> None:
    """A line is the user's, unless it begins with `a:`."""
    turn = Turn("user", line)
    if speaker := _SPEAKERS.get(line[:2].lower()):
        turn = Turn(speaker, line[2:].lstrip())
    if turn.text:
        recording.add_turn(turn)
    else:
        complain(f"nothing follows {line}")


def _greet(recording: Recording) -> None:
    fixture = recording.dialogue.fixture
    to_stderr(f"Recording to {fixture.place}.")
    to_stderr("Type a turn, or `a: ...` for the assistant's. /help lists commands; Ctrl-D leaves.")
    if recording.turns_at_start:
        dated = f", dated {fixture.today}" if fixture.today else ""
        to_stderr(f"Going on after {counted(recording.turns_at_start, 'turn')}{dated}:")
        for turn in fixture.turns[-3:]:
            prefix = ">" if turn.by_user else "a:"
            to_stderr(f"{prefix} {turn.text}")
    if recording.dialogue.unextracted:
        to_stderr(
            f"{counted(len(recording.dialogue.unextracted), 'turn')} not extracted yet; /retry does that."
        )


def _sum_up(recording: Recording) -> None:
    """Say what was saved, and what to do next."""
    fixture = recording.dialogue.fixture
    if not fixture.turns:
        to_stderr("nothing was said, so nothing was saved")
        return
    path = shlex.quote(fixture.path)
    to_stderr(f"saved {counted(len(fixture.turns), 'turn')} to {fixture.place}")
    missing = len(recording.dialogue.unextracted)
    if not recording.is_a_fixture:
        if missing:
            to_stderr(
                f"{counted(missing, 'turn')} not extracted; the next `ftest record -household` does that"
            )
        to_stderr(f"next: ftest memory {path}")
    elif missing:
        to_stderr(f"{counted(missing, 'turn')} not extracted; `ftest run -update {path}` does that")
    elif not any(turn.by_user for turn in fixture.turns):
        to_stderr("it has no user turn yet, so it cannot be run; go on with -append")
    elif fixture.gold is None:
        to_stderr(f"next: ftest label {path}")

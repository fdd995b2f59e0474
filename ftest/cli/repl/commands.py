"""The slash commands. They write to stderr, so that stdout holds only each turn's JSON."""

from collections.abc import Callable
from dataclasses import dataclass

from ftest.cli.output import to_stderr, warn
from ftest.cli.repl.recording import Recording, as_typed
from ftest.core.errors import InputError
from ftest.core.graph.cypher import compile_cypher
from ftest.core.graph.ranking import ranked_gaps
from ftest.core.phrasing import counted, nearest
from ftest.core.records.fixture import Turn
from ftest.gold.wording import Wording


class Leave(Exception):
    """The recording is over."""


@dataclass(frozen=True)
class Command:
    """What a slash command does, and its line in /help and in the prompt's menu."""

    run: Callable[[Recording], None]
    help: str


def run_command(line: str, recording: Recording) -> None:
    """Do what a line such as `/undo` says. Raises InputError if that cannot be done, and Leave to end."""
    word, *rest = line.split()
    command = COMMANDS.get(word.lower())
    if command is None:
        meant = nearest(word, COMMANDS)
        hint = f"did you mean {meant}?" if meant else "/help lists them, and `u: /...` says it as a turn"
        raise InputError(f"no command {word}; {hint}")
    if rest:
        raise InputError(f"{word} takes nothing after it")
    command.run(recording)


def _leave(_: Recording) -> None:
    raise Leave


def _undo(recording: Recording) -> None:
    if len(recording.turns) <= recording.turns_at_start:
        if recording.turns_at_start:
            raise InputError("nothing to undo; the turns that were in the file stay")
        raise InputError("nothing to undo")
    turn = recording.turns[-1]
    gold_before = recording.file.fixture.gold
    warnings = recording.remove_last_turn()
    to_stderr(f"took back: {as_typed(turn)}")
    if recording.file.fixture.gold != gold_before:
        to_stderr("and the gold that was drafted from it")
    for warning in warnings:
        warn(warning)


def _retry(recording: Recording) -> None:
    recording.extract_from(recording.dialogue.begin_retry(), again=True)


def _facts(recording: Recording) -> None:
    memory = recording.dialogue.whole_memory()
    wording = Wording(memory.entities, recording.dialogue.ontology)
    for entity in memory.entities:
        to_stderr(wording.of(entity))
    facts = [fact.canonical for fact in memory.facts if fact.current]
    for fact in facts:
        to_stderr(wording.of(fact))
    if not facts:
        to_stderr("no facts yet")


def _gaps(recording: Recording) -> None:
    memory = recording.to_ask()
    wording = Wording(memory.entities, recording.dialogue.ontology)
    gaps = ranked_gaps(memory)
    for number, gap in enumerate(gaps, 1):
        to_stderr(f"{number}. {wording.of(gap.question.followup)}  [{counted(gap.facts, 'fact')}]")
    if not gaps:
        to_stderr("no open questions")


def _ask(recording: Recording) -> None:
    """The best question that the assistant has not asked yet; if it has asked them all, the best again."""
    memory = recording.to_ask()
    wording = Wording(memory.entities, recording.dialogue.ontology)
    questions = [wording.question(gap.question.followup) for gap in ranked_gaps(memory)]
    if not questions:
        raise InputError("there is no open question")
    asked = {turn.text for turn in recording.turns if turn.speaker == "assistant"}
    question = next((text for text in questions if text not in asked), questions[0])
    recording.add_turn(Turn("assistant", question))
    to_stderr(f"a: {question}")


def _cypher(recording: Recording) -> None:
    (lines,) = compile_cypher([recording.dialogue.whole_memory()])
    for line in lines:
        to_stderr(line)
    if not lines:
        to_stderr("nothing to store yet")


def _gold(recording: Recording) -> None:
    from ftest.cli.editing.console import TerminalConsole, on_a_terminal
    from ftest.cli.editing.interviews import label_fixture

    if not on_a_terminal():  # it would take the turns that follow for its answers
        raise InputError("/gold needs a terminal; use `ftest label` afterwards")
    if not any(turn.by_user for turn in recording.turns):
        raise InputError("there is no turn to label yet")
    label_fixture(recording.file, recording.dialogue.ontology, TerminalConsole())


def _help(_: Recording) -> None:
    to_stderr("TEXT      the user's turn: saved, then extracted")
    to_stderr("a: TEXT   the assistant's turn: context only")
    to_stderr("u: TEXT   the user's turn, even if it begins with / or a:")
    for name, command in COMMANDS.items():
        to_stderr(f"{name:<9} {command.help}")
    to_stderr("Ctrl-C cancels the line or the call. Ctrl-D leaves. Everything is saved as you go.")


COMMANDS = {
    "/ask": Command(_ask, "add the best open question as the assistant's turn"),
    "/facts": Command(_facts, "show what is remembered so far"),
    "/gaps": Command(_gaps, "show the open questions, best first"),
    "/cypher": Command(_cypher, "show the queries that would store it"),
    "/undo": Command(_undo, "take back the last turn"),
    "/retry": Command(_retry, "extract again: from the first failed turn, or else the last turn"),
    "/gold": Command(_gold, "review the extraction and save it as gold"),
    "/help": Command(_help, "show this"),
    "/done": Command(_leave, "leave"),
    "/quit": Command(_leave, "the same as /done"),
}

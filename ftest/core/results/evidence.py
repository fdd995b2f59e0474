"""What was sent for each turn, kept in space that grows only with the turns.

A turn's message repeats the talk and the entities before it, so it is saved as edits of the message before.
"""

from collections.abc import Mapping
from typing import Any

from ftest.core.results.run import FixtureRun, PromptLines, TurnRun


class PromptWriter:
    def __init__(self) -> None:
        self._before: list[str] = []

    def write(self, message: str) -> PromptLines:
        lines, before = message.split("\n"), self._before
        first_at = {line: at for at, line in reversed(list(enumerate(before)))}
        edits: list[str | tuple[int, int]] = []
        at = 0
        while at < len(lines):
            start = end = first_at.get(lines[at], len(before))
            while end < len(before) and at < len(lines) and lines[at] == before[end]:
                at, end = at + 1, end + 1
            edits.append((start, end) if end > start else lines[at])
            at += end == start
        self._before = lines
        return tuple(edits)


class PromptReader:
    """Give it a run's fixtures in order: conversations taken together go on from one another."""

    def __init__(self) -> None:
        self._before: dict[int, list[str]] = {}  # by repeat

    def read(self, fixture: FixtureRun) -> list[str | None]:
        """The message of each user turn, if one was sent."""
        return [self._message(turn, fixture.repeat) for turn in fixture.user_turns]

    def _message(self, turn: TurnRun, repeat: int) -> str | None:
        if turn.prompt is None:
            return None
        before, lines = self._before.get(repeat, []), []
        for edit in turn.prompt:
            lines += [edit] if isinstance(edit, str) else before[edit[0] : edit[1]]
        self._before[repeat] = lines
        return "\n".join(lines)


def differences(usual: Mapping[str, Any], sent: Mapping[str, Any]) -> dict[str, Any]:
    return {key: sent.get(key) for key in {**usual, **sent} if sent.get(key) != usual.get(key)}

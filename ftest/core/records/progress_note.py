"""The note in `origin` that says which models drafted the gold, and how much of it has been reviewed."""

import re
from dataclasses import dataclass

from ftest.core.phrasing import counted
from ftest.core.records.fixture import Gold

_NOTE = re.compile(
    r"(?:; )?gold (?:drafted by (?P<model>.+?)|entered with no draft), reviewed to turn (?P<turn>\d{1,9})"
    r"(?P<unfinished> so far(?P<partial>, hence partial)?)?"
    r"(?:, but only where they differed: (?P<unread>\d[\d,]{0,9}) statements? agreed and unread)?"
)


@dataclass(frozen=True)
class ProgressNote:
    model: str | None
    turn: int  # every user turn up to this one has been reviewed
    unfinished: bool = False
    made_partial: bool = False  # `partial` was set for the time being, and not by the gold's writer
    unread: int | None = None  # statements kept because two drafts agreed; None if everything was asked

    @classmethod
    def within(cls, origin: str | None) -> "ProgressNote | None":
        found = _NOTE.search(origin or "")
        if not found:
            return None
        unread = int(found["unread"].replace(",", "")) if found["unread"] else None
        return cls(
            found["model"], int(found["turn"]), bool(found["unfinished"]), bool(found["partial"]), unread
        )

    def added_to(self, origin: str | None) -> str:
        source = f"drafted by {self.model}" if self.model else "entered with no draft"
        state = " so far" * self.unfinished + ", hence partial" * self.made_partial
        if self.unread is not None:
            state += f", but only where they differed: {counted(self.unread, 'statement')} agreed and unread"
        rest = without_note(origin) or ""
        return f"{rest}{'; ' * bool(rest)}gold {source}, reviewed to turn {self.turn}{state}"


def without_note(origin: str | None) -> str | None:
    return _NOTE.sub("", origin or "").removeprefix("; ") or None


def unread_statements(gold: Gold | None, origin: str | None) -> int:
    """How many of the statements that gold requires are there only because two drafts agreed."""
    note = ProgressNote.within(origin)
    required = sum(not statement.optional for statement in gold.statements) if gold else 0
    return min(note.unread or 0, required) if note else 0

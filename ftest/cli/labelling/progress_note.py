"""The note in `origin` that says which model drafted the gold, and how far its review has come."""

import re
from dataclasses import dataclass

_NOTE = re.compile(
    r"(?:; )?gold (?:drafted by (?P<model>.+?)|entered with no draft), reviewed to turn (?P<turn>\d{1,9})"
    r"(?P<unfinished> so far(?P<partial>, hence partial)?)?"
)


@dataclass(frozen=True)
class ProgressNote:
    model: str | None
    turn: int  # every user turn up to this one has been reviewed
    unfinished: bool = False
    made_partial: bool = False  # `partial` was set for the time being, and not by the gold's writer

    @classmethod
    def within(cls, origin: str | None) -> "ProgressNote | None":
        found = _NOTE.search(origin or "")
        return (
            cls(found["model"], int(found["turn"]), bool(found["unfinished"]), bool(found["partial"]))
            if found
            else None
        )

    def added_to(self, origin: str | None) -> str:
        source = f"drafted by {self.model}" if self.model else "entered with no draft"
        state = " so far" * self.unfinished + ", hence partial" * self.made_partial
        rest = _NOTE.sub("", origin or "").removeprefix("; ")
        return f"{rest}{'; ' * bool(rest)}gold {source}, reviewed to turn {self.turn}{state}"

"""Where each value stands in the text: for a fault's line number, and for edits in place."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ftest.adapters.files.jsonc import Path

_GAP = re.compile(r"[ \t\r\n,:]*")
_DECODER = json.JSONDecoder(strict=False, parse_int=len, parse_float=len, object_pairs_hook=len)


@dataclass(frozen=True)
class Span:
    """One value in valid, blanked JSON. Its members are found only when asked for."""

    text: str
    start: int
    end: int
    key: str | None = None
    key_start: int | None = None

    @classmethod
    def of(cls, text: str) -> "Span":
        return cls(text, _skip(text, 0), len(text.rstrip()))

    @property
    def head(self) -> int:
        """Where the value begins, or its key if it has one."""
        return self.start if self.key_start is None else self.key_start

    @property
    def source(self) -> str:
        return self.text[self.start : self.end]

    @cached_property
    def members(self) -> list["Span"]:
        return list(self._scan()) if self.text[self.start] in "[{" else []

    def get(self, step: str | int) -> "Span | None":
        """A member by index, or by key: as spelt if there is one, or else in any letter case."""
        if isinstance(step, int):
            return self.members[step] if step < len(self.members) else None
        return self._by_key.get(step)

    def nearest(self, path: Path) -> "Span":
        """The value at that path, or the last one on the way to it."""
        member = self.get(path[0]) if path else None
        return member.nearest(path[1:]) if member else self

    @cached_property
    def _by_key(self) -> dict[str, "Span"]:
        spelt = {member.key: member for member in self.members if member.key is not None}
        return {key.strip().lower(): member for key, member in spelt.items()} | spelt

    def _scan(self) -> Iterator["Span"]:
        text, at = self.text, _skip(self.text, self.start + 1)
        while at < self.end - 1:
            key = key_start = None
            if text[self.start] == "{":
                key_start = at
                key, at = _DECODER.raw_decode(text, at)
                at = _skip(text, at)
            _, end = _DECODER.raw_decode(text, at)
            yield Span(text, at, end, key, key_start)
            at = _skip(text, end)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at

"""What the readers of JSON share: keys in any spelling, values, a message's parts, and refusals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ftest.adapters.logs.messages import Field, LeftOut, LogSettings, Message, Piece, plain
from ftest.core.errors import InputError

Record = dict[str, Any]
"""A JSON object, under the `plain` spellings of its keys."""

_WRAPPERS = ("$oid", "$uuid", "$date", "$numberLong", "$numberInt", "id", "uuid", "seconds", "_seconds")
_SPOKEN_PARTS = ("", "refusal", "audio_transcription", "voice_note")  # and every kind of text


@dataclass
class LogReading:
    path: str
    settings: LogSettings
    left_out: LeftOut
    line: int = 1

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path}:{self.line}: {cause}")

    def field(self, record: Record, wanted: Field, ranks: int | None = None) -> str:
        """Under the name that the user gave, or else the best of its usual ones."""
        return first_of(record, chain.from_iterable(self.settings.names(wanted)[:ranks]))

    def whole(self, record: Record, messages: Sequence[Message]) -> Piece:
        """A conversation in its order, with what the record around it says of it."""
        if not messages:
            self.left_out["empty conversation", ""] += 1
        conversation, user = self.field(record, "conversation"), self.field(record, "household")
        return Piece("whole", self.line, messages, conversation, user, self.field(record, "date"))

    def text(self, content: object) -> str:
        """Of plain content, or of those of its parts that were said. The others are counted."""
        if isinstance(content, list):
            return "\n".join(filter(None, map(self.text, content)))
        if not isinstance(content, dict):
            return scalar(content)
        part = record_of(content)
        kind = "reasoning" if part.get("thought") else scalar(part.get("type") or part.get("contenttype"))
        if transcript := scalar(part.get("transcript")):
            return transcript
        inner = [part[key] for key in ("text", "value", "parts", "content", "refusal") if key in part]
        is_text = kind.casefold().endswith("text") and not kind.startswith("reasoning")
        if inner and (is_text or kind in _SPOKEN_PARTS):
            return self.text(inner[0])
        self.left_out[f"{kind[:30] or 'other'} part", ""] += 1
        return ""


def record_of(data: object) -> Record:
    """Empty for anything but an object."""
    return {plain(key): value for key, value in data.items()} if isinstance(data, dict) else {}


def records_of(data: object) -> list[Record]:
    """Empty for anything but a list."""
    return list(map(record_of, data)) if isinstance(data, list) else []


def first_of(record: Record, keys: Iterable[str]) -> str:
    """The `scalar` under the first of these keys that has one."""
    return next(filter(None, (scalar(record[key]) for key in keys if key in record)), "")


def scalar(value: object) -> str:
    """A string or number, also as databases wrap one: `{"$oid": ...}`. Empty for anything else."""
    while isinstance(value, dict):
        value = next((value[key] for key in _WRAPPERS if key in value), None)
    return value.strip() if isinstance(value, str) else ""

"""The fields of one item in a reply, read leniently. Every repair is noted."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ftest.core.printable import printable, without_surrogates
from ftest.core.reply.pieces import Number, Repeated, parse


class UnusableError(Exception):
    """Something in a reply that cannot be read without guessing."""


def shown(text: object, limit: int = 60) -> str:
    """A model's text, short and safe enough for a message."""
    whole = str(text)
    return printable(whole if len(whole) <= limit else whole[:limit] + "...")


def plain_key(key: object) -> str:
    """The same for `followups`, `follow_ups` and `Follow-Ups`."""
    return re.sub(r"[\s_-]+", "", str(key)).lower()


def decoded(value: object) -> object:
    """The value that a string encodes, if it is JSON; else the value itself."""
    if isinstance(value, str):
        with suppress(ValueError):
            return parse(value)
    return value


class Fields:
    def __init__(self, item: Mapping[Any, Any], keys: frozenset[str], notes: list[str]) -> None:
        self._notes = notes
        self._values = item if keys.issuperset(item) else self._respelt(item, keys)

    def raw(self, key: str) -> object:
        return self._values.get(key)

    def text(self, key: str) -> str | None:
        """None if absent or empty. Raises UnusableError if it is there but is no text."""
        return self.as_text(key, self._values.get(key))

    def required(self, key: str) -> str:
        text = self.text(key)
        if text is None:
            raise UnusableError(f"it has no {key}")
        return text.strip()

    def descriptive(self, key: str, *, expected: bool = False) -> str | None:
        """Text that the item can do without."""
        try:
            text = self.text(key)
        except UnusableError as reason:
            self._notes.append(f"{reason}, and was left out")
            return None
        if text is None and expected:
            self._notes.append(f"it has no {key}")
        return text

    def flag(self, key: str) -> bool:
        value = self._values.get(key)
        if value is None or isinstance(value, bool):
            return bool(value)
        word = str(value).strip().lower() if isinstance(value, str | int) else "?"
        if word not in ("true", "false", "yes", "no", "1", "0", ""):
            raise UnusableError(f"its {key} is neither true nor false")
        self._notes.append(f"its {key} was not a boolean")
        return word in ("true", "yes", "1")

    def fraction(self, key: str) -> float | None:
        value = self._values.get(key)
        if value is None or value == "":
            return None
        number = math.nan
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            with suppress(ValueError, OverflowError):
                number = float(value)
        if not 0 <= number <= 1:
            self._notes.append(f"its {key} is not a number from 0 to 1, and was left out")
            return None
        if type(value) is str:
            self._notes.append(f"its {key} was a string")
        return number

    def as_text(self, key: str, value: object) -> str | None:
        if value is None:
            return None
        if isinstance(value, Number | int) or (isinstance(value, float) and math.isfinite(value)):
            self._notes.append(f"its {shown(key)} was not a string")
            return str(value).lower() if isinstance(value, bool) else str(value)
        if isinstance(value, Repeated):
            raise UnusableError(f"its {shown(key)} is given twice")
        if not isinstance(value, str):
            raise UnusableError(f"its {shown(key)} is not text")
        if not value.isascii() and without_surrogates(value) != value:
            self._notes.append(f"its {shown(key)} had half a Unicode character, which was replaced")
            return without_surrogates(value)
        return value if value.strip() else None

    def _respelt(self, item: Mapping[Any, Any], keys: frozenset[str]) -> dict[str, Any]:
        spellings = {plain_key(key): key for key in keys}
        values: dict[str, Any] = {}
        for written, value in item.items():
            key = spellings.get(plain_key(written))
            if key is None:
                self._notes.append(f"its unknown key `{shown(written)}` was ignored")
                continue
            if key != written:
                self._notes.append(f"its key `{shown(written)}` was read as `{key}`")
            values[key] = Repeated() if values.get(key, value) not in (value, None) else value
        return values

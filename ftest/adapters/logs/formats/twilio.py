"""Twilio's messages, as a table or from its API. They have no conversation, only two phone numbers."""

from collections.abc import Collection

from ftest.adapters.logs.formats.reading import Record, first_of, scalar
from ftest.adapters.logs.messages import LogSettings, Message, Piece

_KEYS = ("sid", "from", "to", "body", "direction")
_DATES = ("datesent", "sentdate", "datecreated")


def fits(keys: Collection[str], settings: LogSettings) -> bool:
    """Not where the user has said how to read it."""
    is_told = any(field in settings.columns for field in ("conversation", "role", "text"))
    return not is_told and all(key in keys for key in _KEYS)


def piece(row: Record, line: int) -> Piece:
    direction = scalar(row["direction"])
    person = scalar(row["to" if direction.casefold().startswith("out") else "from"])
    date = first_of(row, _DATES)
    return Piece("row", line, [Message(direction, scalar(row["body"]), date)], person, person)

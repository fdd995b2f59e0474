"""What a reader makes of one value."""

from typing import NamedTuple


class Reading(NamedTuple):
    canonical: str | None  # None where the value is incomplete, such as a time with no am or pm
    key: str  # equal keys are the same value


def exactly(canonical: str | None) -> Reading | None:
    """The reading of a value whose canonical form says all of it."""
    return None if canonical is None else Reading(canonical, canonical)

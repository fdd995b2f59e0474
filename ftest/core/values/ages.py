"""Ages: `7` for years, and `6 months` for anything smaller."""

import re

from ftest.core.values.numbers import read_count, unhyphenated
from ftest.core.values.reading import Reading, exactly

_AGE = re.compile(
    r"(?:aged? )?(?P<count>.+?)(?P<half> and a half|\.5|½)?"
    r"(?:[ -](?P<unit>year|yr|month|week|day)s?)?(?:[ -]old| of age)?"
)


def read_age(text: str) -> Reading | None:
    """`seven years old` is `7`. `nearly seven` and `in her fifties` are no age that can be compared."""
    found = _AGE.fullmatch(text)
    count = read_count(unhyphenated(found["count"])) if found else None
    if not found or count is None:
        return None
    amount = f"{count}.5" if found["half"] else str(count)
    if found["unit"] in (None, "year", "yr"):
        return exactly(amount)
    return exactly(f"{amount} {found['unit']}{'' if amount == '1' else 's'}")

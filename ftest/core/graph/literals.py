"""Values as Cypher that stays on one line and cannot close the `$$` around it."""

import json
from collections.abc import Mapping

from ftest.core.printable import printable

_KEY_BYTES = 63  # AGE cuts a longer identifier without a word
_PAIRS_PER_MAP = 50  # in AGE 1.5 a map is one call, of at most 100 arguments


def literal(value: object) -> str:
    if isinstance(value, str):
        return one_line(json.dumps(value, ensure_ascii=False))
    if isinstance(value, Mapping):
        return _map(value)
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    return json.dumps(value)


def properties_literal(properties: Mapping[str, object]) -> str:
    """The outer keys are ftest's own, and need no quoting."""
    return "{" + ", ".join(f"{key}: {literal(value)}" for key, value in properties.items()) + "}"


def one_line(text: str) -> str:
    return printable(text).replace("$", "\\u0024")


def _map(items: Mapping[str, object]) -> str:
    """A sum of maps, since backticks know no escapes: a key that they cannot hold is given as a string."""
    pairs, built = [], []
    for key, value in items.items():
        if _fits_backticks(key):
            pairs.append(f"`{key.replace('`', '``')}`: {literal(value)}")
        else:
            text = f"ag_catalog.agtype_to_text({literal(key)})"
            built.append(f"ag_catalog.agtype_build_map({text}, {literal(value)})")
    starts = range(0, len(pairs) or 1, _PAIRS_PER_MAP)
    return _sum(["{" + ", ".join(pairs[start : start + _PAIRS_PER_MAP]) + "}" for start in starts] + built)


def _sum(maps: list[str]) -> str:
    """Balanced, as a long chain of `+` would exhaust the server's stack."""
    half = len(maps) // 2
    return f"({_sum(maps[:half])} + {_sum(maps[half:])})" if half else maps[0]


def _fits_backticks(key: str) -> bool:
    return one_line(key) == key and 0 < len(key.encode()) <= _KEY_BYTES and key.lower() != "unwind"

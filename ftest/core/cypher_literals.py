"""Values as Cypher that stays on one line and cannot close the `$$` around it."""

import json
import re
from collections.abc import Mapping

from ftest.core.printable import printable

_BARE_KEY = re.compile(r"[a-z_]+")


def literal(value: object) -> str:
    if isinstance(value, str):
        return one_line(json.dumps(value, ensure_ascii=False))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_quoted(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    return json.dumps(value)


def properties_literal(properties: Mapping[str, object]) -> str:
    """The outer keys are ftest's own, and need no quoting."""
    return "{" + ", ".join(f"{key}: {literal(value)}" for key, value in properties.items()) + "}"


def one_line(text: str) -> str:
    return printable(text).replace("$", "\\u0024")


def _quoted(key: str) -> str:
    return "`" + one_line(key).replace("`", "``") + "`"

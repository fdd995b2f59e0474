"""The word lists that the rules read. They are data, in a folder for each language: `ftest/data/en/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LANGUAGE = "en"


@cache
def word_lists(subject: str) -> dict[str, Any]:
    """The tables of `SUBJECT.toml`. A list of single words is written as one string, with spaces between."""
    return tomllib.loads((files("ftest") / "data" / LANGUAGE / f"{subject}.toml").read_text("utf-8"))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())

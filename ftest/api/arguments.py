"""The arguments that several functions of the API share, and how messages name them."""

import re
import warnings
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from os import PathLike, environ, fspath
from typing import Any, TypedDict

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.errors import EndpointError, InputError
from ftest.core.phrasing import unknown
from ftest.core.records.extraction import Context
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import ModelSettings, model_settings

FilePath = str | PathLike[str]
Document = FilePath | Mapping[str, Any]
"""A file, or what the file would hold."""

ExtractorAnswer = Mapping[str, object] | str
ExtractorFunction = Callable[[Context], ExtractorAnswer | Awaitable[ExtractorAnswer]]


class RequestKeywords(TypedDict, total=False):
    """The fields of ModelSettings that a caller may set. The first three default to the environment's."""

    model: str | None
    url: str | None
    api_key: str | None
    temperature: float
    max_tokens: int
    timeout: float
    retries: int
    seed: int | None
    thinking: bool
    schema: bool
    extra_body: Mapping[str, Any]


# What a caller in Python writes for each flag that a message may name.
_KEYWORDS = {"-from": "saved_run=", "-no-schema": "schema=False"} | {
    f"-{name.replace('_', '-')}": f"{name}="
    for name in (
        *RequestKeywords.__annotations__,
        *("ontology", "extractor", "replay", "cache", "jobs", "repeat", "together", "scoring", "judge"),
    )
}
_FLAG = re.compile(
    r"""
      "[^"]*" | `[^`]*`                      # quoted: somebody's own words, or a command for a shell
    | (?<![^\s(]) (?P<flag>-[a-z][a-z-]*)    # a word of its own, and so no part of a path
      (?: [ ](?=\S+:[ ]) | (?=[,;:.)]*(?:\s|$)) )  # the value in `-model NAME: ...` joins its keyword
    """,
    re.X,
)


def with_keywords(message: str) -> str:
    """The message as a caller in Python reads it: `-replay needs...` becomes `replay= needs...`."""
    return _FLAG.sub(lambda found: _KEYWORDS.get(found["flag"], found[0]), message)


@contextmanager
def errors_with_keywords() -> Iterator[None]:
    """Respells the flags in any error of ftest's. Every entry to the API goes through it."""
    try:
        yield
    except (InputError, EndpointError) as error:
        if isinstance(error, InputError):
            error.faults = tuple(map(with_keywords, error.faults))
            error.args = ("\n".join(error.faults),)
        else:
            error.args = (with_keywords(str(error)),)
        raise


def warn_with_keywords(message: str) -> None:
    warnings.warn(with_keywords(message), stacklevel=2)


def settings_from(given: RequestKeywords, jobs: int = 1) -> ModelSettings:
    """Raises TypeError for an unknown keyword, as any function would, and InputError for a bad value."""
    if strays := given.keys() - RequestKeywords.__annotations__:
        raise TypeError(unknown("argument", min(strays), RequestKeywords.__annotations__))
    return model_settings(environ, {**given, "jobs": jobs})


def ontology_from(given: Document | Ontology | None) -> Ontology:
    if isinstance(given, Ontology):
        return given
    if given is None or isinstance(given, Mapping):
        return load_ontology(given)
    return load_ontology(fspath(given))


def date_from(given: object, keyword: str = "today") -> date:
    try:
        return date.fromisoformat(str(given)[:10])
    except ValueError:
        raise InputError(f"{keyword}= takes a date, such as date(2026, 3, 10), not {given!r}") from None

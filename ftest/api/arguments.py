"""The arguments that several functions of the API share."""

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from os import PathLike, environ, fspath
from typing import Any, TypedDict

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.errors import InputError
from ftest.core.phrasing import unknown
from ftest.core.records.extraction import Context
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import ModelSettings, from_environment

FilePath = str | PathLike[str]
Document = FilePath | Mapping[str, Any]
"""A file, or what the file would hold."""

Answer = Mapping[str, object] | str
ExtractorFunction = Callable[[Context], Answer | Awaitable[Answer]]


class RequestSettings(TypedDict, total=False):
    """As the flags of the same names. The model, URL and key default to those of the environment."""

    model: str | None
    url: str | None
    api_key: str | None
    temperature: float
    max_tokens: int
    timeout: float
    seed: int | None
    thinking: bool
    schema: bool
    extra_body: Mapping[str, Any]


def model_settings(given: RequestSettings, jobs: int = 1) -> ModelSettings:
    if strays := given.keys() - RequestSettings.__annotations__:
        raise TypeError(unknown("argument", min(strays), RequestSettings.__annotations__))
    changes: dict[str, Any] = {key: value for key, value in given.items() if value not in (None, "")}
    settings = replace(from_environment(environ), **changes, jobs=jobs)
    if not (
        0 <= settings.temperature < math.inf and 0 < settings.timeout < math.inf and settings.max_tokens > 0
    ):
        raise InputError("temperature must be 0 or more, and timeout and max_tokens above 0")
    return settings


def ontology_from(given: Document | None) -> Ontology:
    return load_ontology(given if given is None or isinstance(given, Mapping) else fspath(given))

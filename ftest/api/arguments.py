"""The arguments that several functions of the API share."""

from collections.abc import Awaitable, Callable, Mapping
from os import PathLike, environ, fspath
from typing import Any, TypedDict

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.phrasing import unknown
from ftest.core.records.extraction import Context
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import ModelSettings, model_settings

FilePath = str | PathLike[str]
Document = FilePath | Mapping[str, Any]
"""A file, or what the file would hold."""

Answer = Mapping[str, object] | str
ExtractorFunction = Callable[[Context], Answer | Awaitable[Answer]]


class RequestKeywords(TypedDict, total=False):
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


def settings_from(given: RequestKeywords, jobs: int = 1) -> ModelSettings:
    if strays := given.keys() - RequestKeywords.__annotations__:
        raise TypeError(unknown("argument", min(strays), RequestKeywords.__annotations__))
    return model_settings(environ, {**given, "jobs": jobs})


def ontology_from(given: Document | None) -> Ontology:
    return load_ontology(given if given is None or isinstance(given, Mapping) else fspath(given))

"""Loading fixtures, and measuring a model or a function on them."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, environ, fspath
from pathlib import Path
from typing import Literal, Unpack

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.saved_runs import load_all
from ftest.api.arguments import (
    Answer,
    Document,
    ExtractorFunction,
    FilePath,
    RequestKeywords,
    ontology_from,
    settings_from,
)
from ftest.api.report import Report
from ftest.core.errors import EndpointError, InputError
from ftest.core.graph.cypher import compile_cypher
from ftest.core.records.extraction import Context
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import read_judge_kind, settings_for_judge
from ftest.core.scoring.score import REVIEW_BELOW
from ftest.runner.grading import read_grading
from ftest.runner.measure import Measurement, measure
from ftest.runner.sources import Sources


@dataclass(frozen=True)
class Suite:
    """Fixtures with the ontology that they were checked against. Iterating gives a Suite of each."""

    _fixtures: tuple[Fixture, ...]
    _ontology: Ontology

    def __len__(self) -> int:
        return len(self._fixtures)

    def __getitem__(self, position: int | slice) -> "Suite":
        chosen = self._fixtures[position] if isinstance(position, slice) else (self._fixtures[position],)
        return Suite(chosen, self._ontology)

    def __iter__(self) -> "Iterator[Suite]":
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return self._fixtures[0].name if len(self) == 1 else f"{len(self)} fixtures"


def load(*fixtures: Document | Iterable[Document], ontology: Document | None = None) -> Suite:
    """Read and check files, folders, or fixtures given as dicts. Raises InputError with every fault."""
    vocabulary = ontology_from(ontology)
    groups = ([one] if isinstance(one, str | PathLike | Mapping) else one for one in fixtures)
    given = [one if isinstance(one, Mapping) else fspath(one) for group in groups for one in group]
    return Suite(tuple(load_fixtures(given, vocabulary)), vocabulary)


def run(
    suite: Suite,
    extractor: ExtractorFunction | None = None,
    *,
    replay: bool = False,
    saved_run: FilePath | None = None,
    jobs: int = 4,
    cache: FilePath | None = None,
    repeat: int = 1,
    together: bool = False,
    scoring: Literal["identity", "classic"] = "identity",
    judge: Literal["table", "llm", "exact"] = "table",
    judge_model: str | None = None,
    judge_url: str | None = None,
    judge_settings: RequestKeywords | None = None,
    review_below: float = REVIEW_BELOW,
    **request: Unpack[RequestKeywords],
) -> Report:
    """Extract and grade: with your function, from the recordings or a saved run, or else on a model.

    An outage raises EndpointError, since a score over the fixtures that were left would mislead.
    """
    if sum(map(bool, (extractor, replay, saved_run, request.get("model")))) > 1:
        raise InputError("an extractor, replay, a saved run and a model each answer alone: choose one")
    if repeat < 1 or scoring not in ("identity", "classic"):
        raise InputError("repeat must be 1 or more, and scoring identity or classic")
    judge_kind = read_judge_kind({}, judge)
    if judge_kind != "llm" and (judge_model or judge_url or judge_settings):
        raise InputError('judge_model, judge_url and judge_settings need judge="llm"')
    settings, saved = settings_from(request, jobs), load_all([fspath(saved_run)]) if saved_run else []
    if len(saved) > 1:
        raise InputError(f"{saved_run}: holds {len(saved)} runs, and a Report is of one")
    judging = None
    if judge_kind == "llm":
        given = {"model": judge_model, "url": judge_url, **(judge_settings or {})}
        judging = settings_for_judge(environ, settings, given)
    measurement = Measurement(
        sets=[(suite._ontology, suite._fixtures)],
        sources=Sources([settings], Path(cache) if cache else None, replay, extractor, saved=saved),
        grading=read_grading(scoring, judge_kind, review_below),
        judge=judging,
        jobs=jobs,
        repeats=repeat,
        together=together,
    )
    measured = measure(measurement, warnings.warn)
    if measured.interrupted:
        raise KeyboardInterrupt
    (done,) = measured.runs
    for fixture in done.fixtures:
        for failure in (one for one in fixture.failures if one.kind != "reply"):
            raise (
                EndpointError(failure.message)
                if failure.kind == "endpoint"
                else InputError(f"{fixture.name}: {failure.message}")
            )
    return Report(done)


def score(suite: Suite, results: Iterable[Answer]) -> Report:
    """Grade Results that you already have: one for each user turn of the suite, in order."""
    answers: Sequence[Answer] = list(results)
    turns = sum(len(fixture.user_turns) for fixture in suite._fixtures)
    if len(answers) != turns:
        raise InputError(f"{len(answers)} results for {turns} user turns")
    remaining = iter(answers)

    def given(_context: Context) -> Answer:
        return next(remaining)

    return run(suite, given, jobs=1)


def compile(report: Report) -> list[str]:
    """The run's graph as openCypher: a whole query a line, and open questions as `//` comments."""
    return [line for lines in compile_cypher(report._run.memories()) for line in lines]

"""Loading fixtures, and measuring a model or a function on them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from os import PathLike, environ, fspath
from pathlib import Path
from typing import Any, Literal, Unpack

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.own_ontology import ontology_for
from ftest.adapters.files.saved_runs import load_all
from ftest.api.arguments import (
    Document,
    ExtractorAnswer,
    ExtractorFunction,
    FilePath,
    RequestKeywords,
    errors_with_keywords,
    ontology_from,
    settings_from,
    warn_with_keywords,
)
from ftest.api.report import Report
from ftest.core.errors import EndpointError, InputError
from ftest.core.graph.cypher import compile_cypher
from ftest.core.records.extraction import Context
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import read_judge_kind, settings_for_judge
from ftest.core.results.run import Run
from ftest.core.scoring.score import REVIEW_BELOW
from ftest.runner.grading import read_grading
from ftest.runner.households import running_order, sharing_a_memory, with_earlier
from ftest.runner.measure import Measurement, measure
from ftest.runner.regrading import ontology_of
from ftest.runner.sources import Sources


@dataclass(frozen=True)
class Suite:
    """Fixtures with the ontology that they were checked against. Iterating gives a Suite of each."""

    _loaded: tuple[Fixture, ...]
    _ontology: Ontology
    _positions: range  # of its own fixtures, among all that were loaded
    _open_to_any: tuple[
        str | Mapping[str, Any], ...
    ] = ()  # what `load` was given, if it was named no ontology

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, position: int | slice) -> "Suite":
        if isinstance(position, slice):
            return replace(self, _positions=self._positions[position])
        chosen = self._positions[position]
        return replace(self, _positions=range(chosen, chosen + 1))

    def _for_regrading(self, saved: Run) -> "Suite":
        """Read by the saved run's own ontology, unless `load` was given one."""
        if not self._open_to_any or (own := ontology_of(saved)) is self._ontology:
            return self
        loaded = load_fixtures(self._open_to_any, own)
        if [one.place for one in loaded] != [one.place for one in self._loaded]:
            raise InputError("the fixtures have changed since they were loaded; load them again")
        return replace(self, _loaded=tuple(loaded), _ontology=own)

    def _to_run(self) -> list[Fixture]:
        """Its own fixtures, and the earlier conversations of their households."""
        own = [self._loaded[position] for position in self._positions]
        if not any(fixture.household for fixture in own):
            return own
        return with_earlier(self._loaded, self._positions, together=False)

    def __iter__(self) -> "Iterator[Suite]":
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return self._loaded[self._positions[0]].name if len(self) == 1 else f"{len(self)} fixtures"


@errors_with_keywords()
def load(*fixtures: Document | Iterable[Document], ontology: Document | None = None) -> Suite:
    """Read and check files, folders, or fixtures given as dicts. Raises InputError with every fault."""
    documents: list[Document] = []
    for argument in fixtures:
        if isinstance(argument, str | PathLike | Mapping):
            documents.append(argument)
        else:
            documents += argument
    given = [document if isinstance(document, Mapping) else fspath(document) for document in documents]
    vocabulary = ontology_for(given, None) if ontology is None else ontology_from(ontology)
    loaded = load_fixtures(given, vocabulary)
    return Suite(tuple(loaded), vocabulary, range(len(loaded)), tuple(given) if ontology is None else ())


@errors_with_keywords()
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
    if request.get("model") and (extractor or replay or saved_run):
        raise InputError("extractor=, replay= and saved_run= stand in for the model, so they take no model=")
    if repeat < 1:
        raise InputError("repeat= must be 1 or more")
    judge_kind = read_judge_kind({}, judge)
    if judge_kind != "llm" and (judge_model or judge_url or judge_settings):
        raise InputError('judge_model=, judge_url= and judge_settings= need judge="llm"')
    settings = settings_from(request, jobs)
    saved = load_all([fspath(saved_run)]) if saved_run else []
    if len(saved) > 1:
        raise InputError(f"{saved_run}: holds {len(saved)} runs, and a Report is of one")
    if saved:
        suite = suite._for_regrading(saved[0])
    judging = None
    if judge_kind == "llm":
        given = {"model": judge_model, "url": judge_url, **(judge_settings or {})}
        judging = settings_for_judge(environ, settings, given)
    measurement = Measurement(
        sets=[(suite._ontology, suite._to_run())],
        sources=Sources([settings], Path(cache) if cache else None, replay, extractor, saved=saved),
        grading=read_grading(scoring, judge_kind, review_below),
        judge=judging,
        jobs=jobs,
        repeats=repeat,
        together=together,
    )
    measured = measure(measurement, warn_with_keywords)
    if measured.interrupted:
        raise KeyboardInterrupt
    (done,) = measured.runs
    for fixture in done.fixtures:
        for failure in fixture.failures:
            if failure.kind == "endpoint":
                raise EndpointError(failure.message)
            if failure.kind == "absent":
                raise InputError(f"{fixture.name}: {failure.message}")
    return Report(done)


def score(suite: Suite, results: Iterable[ExtractorAnswer]) -> Report:
    """Grade Results that you already have: one for each user turn of the suite, in order."""
    answers, fixtures = list(results), suite._to_run()
    for fixture in fixtures:
        if not fixture.selected:
            raise InputError(
                f"the suite lacks {fixture.name}, an earlier conversation of {fixture.household}"
            )
    turns = sum(len(fixture.user_turns) for fixture in fixtures)
    if len(answers) != turns:
        raise InputError(f"{len(answers)} results for {turns} user turns")
    remaining = iter(answers)
    by_fixture = [list(islice(remaining, len(fixture.user_turns))) for fixture in fixtures]
    # A run asks in another order than the suite's: for a household's conversations by date, and all at once.
    order = running_order(fixtures, together=False)
    in_order = [fixtures[position] for position in order]
    places = chain.from_iterable(sharing_a_memory(in_order, together=False))
    asked = chain.from_iterable(by_fixture[order[place]] for place in places)

    def given(_context: Context) -> ExtractorAnswer:
        return next(asked)

    return run(suite, given, jobs=1)


def compile(report: Report) -> list[str]:
    """The run's graph as openCypher: a whole query a line, and open questions as `//` comments."""
    memories = [memory for memory, _ in report._run.memories()]
    return list(chain.from_iterable(compile_cypher(memories)))

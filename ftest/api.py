"""The public Python API: load, run, score, compile."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike, environ, fspath
from pathlib import Path

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.core.errors import EndpointError, InputError
from ftest.core.graph.cypher import compile_cypher
from ftest.core.printable import printable
from ftest.core.records.extraction import Context
from ftest.core.records.fixture import Fixture
from ftest.core.records.grade import Count
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import ModelSettings, from_environment
from ftest.core.results.run import Run
from ftest.core.results.run_json import runs_json
from ftest.core.results.totals import Totals, totals
from ftest.report.summary import summary_lines
from ftest.report.text import miss_lines
from ftest.runner.measure import Measurement, measure
from ftest.runner.sources import Sources

__all__ = ["Context", "EndpointError", "InputError", "Report", "Suite", "compile", "load", "run", "score"]

_Path = str | PathLike[str]
_Answer = Mapping[str, object] | str


@dataclass(frozen=True)
class Suite:
    """Fixtures with the ontology that they were checked against. Iterating gives a Suite of each."""

    _fixtures: tuple[Fixture, ...]
    _ontology: Ontology

    def __len__(self) -> int:
        return len(self._fixtures)

    def __getitem__(self, position: int) -> "Suite":
        return Suite((self._fixtures[position],), self._ontology)

    def __iter__(self) -> "Iterator[Suite]":
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return self._fixtures[0].name if len(self) == 1 else f"{len(self)} fixtures"


@dataclass(frozen=True)
class Report:
    """A graded run. As text it is the misses and the summary, so it serves as an assertion's message."""

    _run: Run

    @property
    def statements(self) -> Count:
        return self._totals.count("statements")

    @property
    def placeholders(self) -> Count:
        return self._totals.count("placeholders")

    @property
    def immediate(self) -> Count:
        return self._totals.count("immediate")

    @property
    def banked(self) -> Count:
        return self._totals.count("banked")

    @property
    def invented_names(self) -> int:
        return self._totals.tallies.get("invented_names", 0)

    @property
    def accuracy(self) -> float:
        """The lowest question. With nothing to grade it is NaN, which passes no comparison."""
        accuracy = self._totals.accuracy
        return float("nan") if accuracy is None else accuracy

    @property
    def perfect(self) -> bool:
        return self._totals.perfect.recall == 1

    @property
    def failures(self) -> list[str]:
        """The turns whose answer could not be read. They were graded as adding nothing."""
        return [
            f"{one.name}, turn {turn.turn}: {turn.message}"
            for one in self._run.fixtures
            for turn in one.failures
        ]

    def to_json(self) -> str:
        """The saved run, as `ftest compare` and `ftest report` read it."""
        return runs_json([self._run])

    def __repr__(self) -> str:
        misses = [line for fixture in self._run.fixtures for line in miss_lines(fixture, self._run)]
        return "\n".join(map(printable, (*self.failures, *misses, *summary_lines(self._run, self._totals))))

    @cached_property
    def _totals(self) -> Totals:
        return totals(self._run)


def load(*paths: _Path, ontology: _Path | None = None) -> Suite:
    """Read and check fixture files or folders. Raises InputError with every fault."""
    vocabulary = load_ontology(None if ontology is None else fspath(ontology))
    return Suite(tuple(load_fixtures([fspath(path) for path in paths], vocabulary)), vocabulary)


def run(
    suite: Suite,
    extractor: Callable[[Context], _Answer] | None = None,
    *,
    replay: bool = False,
    model: str | None = None,
    url: str | None = None,
    temperature: float = ModelSettings.temperature,
    jobs: int = 4,
    cache: _Path | None = None,
) -> Report:
    """Extract and grade: with your function, from the recordings, or else on a model.

    An outage raises EndpointError, since a score over the fixtures that were left would mislead.
    """
    if sum((extractor is not None, replay, model is not None)) > 1:
        raise InputError("an extractor, replay and a model each answer alone: choose one")
    settings = replace(from_environment(environ, model, url), temperature=temperature, jobs=jobs)
    sources = Sources([settings], Path(cache) if cache else None, replay, extractor)
    (done,) = measure(Measurement([(suite._ontology, suite._fixtures)], sources, jobs=jobs), warnings.warn)
    if done.interrupted:
        raise KeyboardInterrupt
    if outages := [turn.message for one in done.fixtures for turn in one.failures if turn.kind == "endpoint"]:
        raise EndpointError(outages[0])
    return Report(done)


def score(suite: Suite, results: Iterable[_Answer]) -> Report:
    """Grade Results that you already have: one for each user turn of the suite, in order."""
    answers: Sequence[_Answer] = list(results)
    turns = sum(turn.speaker == "user" for fixture in suite._fixtures for turn in fixture.turns)
    if len(answers) != turns:
        raise InputError(f"{len(answers)} results for {turns} user turns")
    remaining = iter(answers)

    def given(_context: Context) -> _Answer:
        return next(remaining)

    return run(suite, given, jobs=1)


def compile(report: Report) -> list[str]:
    """The run's graph as openCypher: a whole query a line, and open questions as `//` comments."""
    return [line for lines in compile_cypher(report._run.memories()) for line in lines]

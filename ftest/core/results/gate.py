"""Thresholds that turn a run into a pass or a failure."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.records.fixture import Fixture
from ftest.core.records.grade import ON_FACTS, QUESTIONS, TALLIES, Count, Grade, QuestionName
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.totals import Totals

_Reader = Callable[[Totals], float | None]


def _recall(question: QuestionName) -> _Reader:
    return lambda total: total.count(question).recall


def _tally(key: str) -> _Reader:
    return lambda total: total.tallies.get(key)


RATES: dict[str, _Reader] = {
    **{question: _recall(question) for question in QUESTIONS},
    "accuracy": lambda total: total.accuracy,
    "precision": lambda total: total.precision,
    "immediate_precision": lambda total: total.immediate_precision,
    "perfect": lambda total: total.perfect.recall,
}
_OF_TURNS: dict[str, _Reader] = {  # these need no gold
    "failed_turns": lambda total: total.failed_turns,
    "retried": lambda total: total.retried,
}
COUNTS: dict[str, _Reader] = {
    **{tally.key: _tally(tally.key) for tally in TALLIES},
    "extra": lambda total: total.extra,
    **_OF_TURNS,
}
SECONDS: dict[str, _Reader] = {
    "median": lambda total: total.latency.median if total.latency else None,
    "p95": lambda total: total.latency.p95 if total.latency else None,
}


class Gate(NamedTuple):
    """`-min` bounds a rate or a predicate's recall from below; `-max` a count or a time from above."""

    measure: str
    bound: float
    at_most: bool = False

    def value(self, totals: Totals) -> float | None:
        """None if the run has nothing to measure."""
        readers = COUNTS | SECONDS if self.at_most else RATES
        if self.measure in readers:
            return readers[self.measure](totals)
        return totals.by_predicate.get(self.measure, Count()).recall

    def holds(self, totals: Totals) -> bool:
        """0/0 never does, nor what was not measured."""
        value = self.value(totals)
        if value is None:
            return False
        return value <= self.bound if self.at_most else value >= self.bound - 1e-12


def read_gates(
    min_accuracy: str | None, minimums: Sequence[str], maximums: Sequence[str], ontology: Ontology
) -> list[Gate]:
    """The gates of `-min-accuracy`, and of `NAME=BOUND` in `-min` and `-max`. Raises InputError."""
    gates = [] if min_accuracy is None else [Gate("accuracy", _rate(min_accuracy, "-min-accuracy"))]
    predicates = [predicate.name for predicate in ontology.offered]
    for name, bound in _named("-min", "RATE", minimums, [*RATES, *predicates]):
        predicate = None if name in RATES else ontology.predicate(name)
        gates.append(Gate(predicate.filed_under if predicate else name, _rate(bound, f"-min {name}")))
    for name, bound in _named("-max", "N", maximums, [*COUNTS, *SECONDS]):
        figure = bound.removesuffix("s") if name in SECONDS else bound
        gates.append(Gate(name, _number(figure, name), at_most=True))
    return gates


def _named(flag: str, unit: str, given: Sequence[str], names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each `NAME=BOUND`, with its name as `names` spells it. Several may share a flag, with commas."""
    spellings = {name.casefold().replace("-", "_"): name for name in reversed(names)}
    for spelt in (part for listed in given for part in listed.split(",")):
        written, equals, bound = spelt.partition("=")
        name = spellings.get(written.strip().casefold().replace("-", "_"))
        if not equals or name is None:
            close = equals and nearest(written.strip(), names)
            hint = f"did you mean {close}?" if close else f"NAME is one of {', '.join(names)}"
            raise InputError(f"{flag} takes NAME={unit}, not {spelt!r}; {hint}")
        yield name, bound.strip()


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _rate(text: str, flag: str) -> float:
    figure = text.strip()
    rate = _float(figure[:-1]) / 100 if figure.endswith("%") else _float(figure)
    if not 0 <= rate <= 1:
        raise InputError(f"{flag} takes a rate from 0 to 1, such as 0.9 or 90%, not {text!r}")
    return rate


def _number(text: str, name: str) -> float:
    if not 0 <= _float(text) < math.inf:
        raise InputError(f"-max {name} takes a number, 0 or more, not {text!r}")
    return _float(text)


def as_gated(run: Run) -> Run:
    """As every gate sees it: a statement that the judge left unscored is missed, and its answer extra."""
    return replace(run, fixtures=tuple(map(_without_unscored, run.fixtures)))


def _without_unscored(fixture: FixtureRun) -> FixtureRun:
    grade = fixture.grade
    if not grade or not grade.tallies.get("unscored"):
        return fixture
    marks = [replace(mark, outcome="missed") if mark.outcome == "unscored" else mark for mark in grade.marks]
    of_the_whole = sum(mark.outcome == "unscored" and mark.question == "remembered" for mark in grade.marks)
    own = grade.tallies["unscored"] - of_the_whole
    statements = grade.statements + Count(gold=own, extra=own)
    remembered = grade.remembered + Count(gold=of_the_whole, extra=of_the_whole)
    return replace(
        fixture, grade=replace(grade, statements=statements, remembered=remembered, marks=tuple(marks))
    )


def ensure_gradable(gates: Sequence[Gate], blanks: Iterable[tuple[Fixture, Grade]]) -> None:
    """Refuse a gate that has nothing to measure. `blanks`: each fixture with gold, graded on no answer."""
    empty = [gate for gate in gates if not gate.at_most or gate.measure not in (*SECONDS, *_OF_TURNS)]
    if not empty:
        return
    for fixture, grade in blanks:
        empty = [gate for gate in empty if not _can_fail(gate, fixture, grade)]
        if not empty:
            return
    cause = "has nothing to grade: the gold holds no such items, or this run does not count them"
    raise InputError(*(f"the gate on {gate.measure} {cause}" for gate in empty))


def _can_fail(gate: Gate, fixture: Fixture, blank: Grade) -> bool:
    """Whether any answer to this fixture could move the gate's measure."""
    blocks = [gold for gold in (fixture.gold, fixture.remembered) if gold]
    forbids = any(gold.forbidden for gold in blocks)
    rules_out = forbids or any(not gold.partial for gold in blocks)
    has: dict[str, bool] = {question: blank.count(question).gold > 0 for question in QUESTIONS}
    has_facts = any(has[question] for question in ON_FACTS)
    if gate.at_most:
        needs = {
            "forbidden": forbids and "forbidden" in blank.tallies,
            "extra": rules_out or has_facts,
        }
        return needs.get(gate.measure, gate.measure in blank.tallies)
    rates = {
        **has,
        "accuracy": any(has.values()),
        "precision": has_facts,
        "immediate_precision": has["immediate"],
        "perfect": rules_out or any(has.values()),
    }
    return rates.get(gate.measure, any(mark.predicate == gate.measure for mark in blank.marks))

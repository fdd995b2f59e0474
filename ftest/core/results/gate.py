"""Thresholds that turn a run into a pass or a failure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.records.fixture import Fixture
from ftest.core.records.grade import QUESTIONS, Grade
from ftest.core.results.totals import Totals

MEASURES = (*QUESTIONS, "accuracy", "precision", "immediate_precision", "perfect")


class Gate(NamedTuple):
    measure: str
    minimum: float

    def rate(self, totals: Totals) -> float | None:
        if self.measure == "perfect":
            return totals.perfect.recall
        for question in QUESTIONS:
            if self.measure == question:
                return totals.count(question).recall
        rate: float | None = getattr(totals, self.measure)
        return rate

    def holds(self, totals: Totals) -> bool:
        """0/0 never does."""
        rate = self.rate(totals)
        return rate is not None and rate >= self.minimum - 1e-12


def read_gates(min_accuracy: str | None, minimums: Sequence[str]) -> list[Gate]:
    gates = [] if min_accuracy is None else [Gate("accuracy", read_rate(min_accuracy, "-min-accuracy"))]
    for spelt in (part for listed in minimums for part in listed.split(",")):
        name, equals, rate = spelt.partition("=")
        measure = name.strip().lower().replace("-", "_")
        if not equals or measure not in MEASURES:
            close = equals and nearest(measure, MEASURES)
            hint = f"did you mean {close}?" if close else f"NAME is one of {', '.join(MEASURES)}"
            raise InputError(f"-min takes NAME=RATE, not {spelt!r}; {hint}")
        gates.append(Gate(measure, read_rate(rate, f"-min {measure}")))
    return gates


def read_rate(text: str, flag: str) -> float:
    try:
        rate = float(text.strip().removesuffix("%")) / (100 if text.strip().endswith("%") else 1)
    except ValueError:
        rate = -1
    if not 0 <= rate <= 1:
        raise InputError(f"{flag} takes a rate from 0 to 1, such as 0.9 or 90%, not {text!r}")
    return rate


def ensure_gradable(gates: Sequence[Gate], blanks: Iterable[tuple[Fixture, Grade]]) -> None:
    """Refuse a gate that has nothing to measure. `blanks`: each fixture with gold, graded on no answer."""
    empty = [gate.measure for gate in gates]
    for fixture, grade in blanks:
        measurable = _measurable(fixture, grade)
        empty = [measure for measure in empty if not measurable[measure]]
        if not empty:
            break
    if empty:
        raise InputError(
            *(f"the gate on {name} has nothing to grade: the gold holds no such items" for name in empty)
        )


def _measurable(fixture: Fixture, blank: Grade) -> dict[str, bool]:
    has: dict[str, bool] = {question: blank.count(question).gold > 0 for question in QUESTIONS}
    rules_out = bool(fixture.gold and (not fixture.gold.partial or fixture.gold.forbidden))
    return {
        **has,
        "accuracy": any(has.values()),
        "precision": has["statements"],
        "immediate_precision": has["immediate"],
        "perfect": rules_out or any(has.values()),
    }

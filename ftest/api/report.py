"""A graded run, for a program to read."""

from dataclasses import dataclass
from functools import cached_property

from ftest.api.arguments import with_keywords
from ftest.core.printable import printable
from ftest.core.records.grade import TALLIES, Count
from ftest.core.results.gate import COUNTS
from ftest.core.results.run import Run
from ftest.core.results.run_json import runs_json
from ftest.core.results.totals import Latency, Totals, totals
from ftest.report.summary import summary_lines
from ftest.report.text import miss_lines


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
    def remembered(self) -> Count:
        return self._totals.count("remembered")

    @property
    def invented_names(self) -> int:
        return self._totals.tallies.get("invented_names", 0)

    @property
    def counts(self) -> dict[str, int]:
        """Every count of the summary, by the name that `-max` takes. One that was not measured is absent."""
        counts = {}
        for name, count in COUNTS.items():
            number = count(self._totals)
            if number is not None:
                counts[name] = int(number)
        return counts

    @property
    def asking(self) -> dict[str, int]:
        """The faults in asking: `late`, `known`, `unfit` and `repeated`."""
        counted = self._totals.tallies
        return {tally.key: counted.get(tally.key, 0) for tally in TALLIES if tally.group == "asking"}

    @property
    def latency(self) -> Latency | None:
        """`median`, `p95` and `max` seconds a turn; None for a replay."""
        return self._totals.latency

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
        lines = []
        for fixture in self._run.fixtures:
            for failure in fixture.failures:
                lines.append(f"{fixture.name}, turn {failure.turn}: {with_keywords(failure.message)}")
        return lines

    def to_json(self) -> str:
        """The saved run, as `ftest compare` and `ftest report` read it."""
        return runs_json([self._run])

    def __repr__(self) -> str:
        lines = self.failures
        for fixture in self._run.fixtures:
            lines += miss_lines(fixture, self._run.repeats)
        lines += summary_lines(self._run, self._totals)
        return "\n".join(map(printable, lines))

    @cached_property
    def _totals(self) -> Totals:
        return totals(self._run)

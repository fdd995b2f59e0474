"""Mutation testing for a gold set: score known wrong answers, and see whether the gates notice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ftest.core.records.extraction import Extraction
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture
from ftest.core.records.grade import QUESTIONS, TALLIES, Grade
from ftest.core.records.ontology import Ontology
from ftest.core.results.gate import Gate
from ftest.core.results.run import Run
from ftest.core.results.totals import Totals, totals
from ftest.core.scoring.damage import DAMAGES, Damage
from ftest.core.scoring.right_answer import as_turns, right_answer
from ftest.runner.extractors import Extractor
from ftest.runner.grading import Grading
from ftest.runner.runs import Plan, execute
from ftest.runner.sources import Answerer


@dataclass(frozen=True)
class Trial:
    damage: str
    needs: str  # what gold must hold to test it
    noticed: int  # the fixtures in which it worsened any count
    totals: Totals
    stopped_by: tuple[Gate, ...]

    @property
    def verdict(self) -> str:
        return "cannot test" if not self.noticed else "caught" if self.stopped_by else "gets through"

    @property
    def outcome(self) -> str:
        if not self.noticed:
            return f"cannot test: that takes gold with {self.needs}"
        return (
            f"caught by {', '.join(gate.measure for gate in self.stopped_by)}"
            if self.stopped_by
            else "GETS THROUGH"
        )


def audit_gold(
    fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading, gates: Sequence[Gate]
) -> tuple[Run, list[Trial]]:
    """The run of gold against itself, and a trial for each kind of damage."""

    def scored(damage: Damage) -> Run:
        def extractor(fixture: Fixture, _repeat: int) -> Extractor:
            answers = iter(as_turns(damage(_right(fixture, ontology), fixture, ontology), fixture))
            return lambda _context: Extraction(next(answers))

        return execute(Plan(fixtures, ontology, Answerer("gold", "gold", extractor), grading))

    sound = scored(lambda right, *_: right)
    trials = []
    for name, (damage, needs) in DAMAGES.items():
        run = scored(damage)
        if run.interrupted or sound.interrupted:
            raise KeyboardInterrupt
        total = totals(run)
        noticed = sum(
            _is_worse(after.grade, before.grade)
            for before, after in zip(sound.fixtures, run.fixtures, strict=True)
        )
        trials.append(
            Trial(name, needs, noticed, total, tuple(gate for gate in gates if not gate.holds(total)))
        )
    return sound, trials


def _right(fixture: Fixture, ontology: Ontology) -> Result:
    if not fixture.gold:
        return Result()
    required = tuple(statement for statement in fixture.gold.statements if not statement.optional)
    return right_answer(replace(fixture, gold=replace(fixture.gold, statements=required)), ontology)


def _is_worse(after: Grade | None, before: Grade | None) -> bool:
    return any(now > was for now, was in zip(_faults(after), _faults(before), strict=True))


def _faults(grade: Grade | None) -> Iterator[int]:
    """Every count of which more is worse."""
    if grade:
        for count in map(grade.count, QUESTIONS):
            yield from (count.gold - count.found, count.extra)
        yield from (grade.tallies.get(tally.key, 0) for tally in TALLIES)

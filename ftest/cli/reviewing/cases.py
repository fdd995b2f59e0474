"""Each fixture under review with the answers that it got, graded on its gold as that changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ftest.adapters.files.fixture_store import FileChanged
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.output import warn
from ftest.core.identity.transcript import Transcript
from ftest.core.records.fixture import Fixture, Gold
from ftest.core.records.grade import Mark
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import Run
from ftest.core.results.signature import paired
from ftest.runner.grading import Grading
from ftest.runner.regrading import regraded, saved_fixtures


@dataclass
class Answer:
    """One pass of one run."""

    run: Run
    position: int  # among its fixtures
    marks: Sequence[Mark]

    @property
    def memory(self) -> Memory:
        return self.run.fixtures[self.position].memory

    def grade_on(self, fixture: Fixture, ontology: Ontology) -> None:
        earlier = self.run.fixtures[: self.position] if self.run.shares_memory else ()
        talk = Transcript(turn.text for one in earlier for turn in one.turns)
        grade = _grading(self.run).grade(fixture, (), self.memory, ontology, talk)
        self.marks = grade.marks if grade else ()


@dataclass(eq=False)
class Case:
    fixture: Fixture
    answers: list[Answer] = field(default_factory=list)

    @property
    def gold(self) -> Gold:
        return self.fixture.gold or Gold()

    def marks(self) -> Iterator[tuple[Answer, Mark]]:
        return ((answer, mark) for answer in self.answers for mark in answer.marks)


class Cases:
    def __init__(self, runs: Sequence[Run], fixtures: Sequence[Fixture], ontology: Ontology) -> None:
        self._runs, self.ontology = runs, ontology
        self._cases = [Case(fixture) for fixture in fixtures]
        self.at_first = self.graded()
        by_place = {case.fixture.place: case for case in self._cases}
        for run in self.at_first:
            for at, one in enumerate(run.fixtures):
                if one.grade and one.path in by_place:
                    by_place[one.path].answers.append(Answer(run, at, one.grade.marks))

    def __iter__(self) -> Iterator[Case]:
        return iter(self._cases)

    def graded(self) -> list[Run]:
        """The runs on the gold of this moment, with no model as judge."""
        fixtures = [case.fixture for case in self._cases]
        graded = []
        for run in self._runs:
            own = [fixtures[at] for at in sorted(paired(saved_fixtures(run), fixtures).values())]
            graded += [regraded(run, own, self.ontology, _grading(run))] if own else []
        return graded

    def is_row(self, case: Case) -> bool:
        return self._opened(case.fixture).is_row

    def set_gold(self, case: Case, gold: Gold) -> None:
        """Saves it, and grades the case's answers again."""
        old, file = case.fixture, self._opened(case.fixture)
        if (file.fixture.turns, file.fixture.gold) != (old.turns, old.gold):
            raise FileChanged(old.place)
        file.set_gold(gold, file.fixture.labelling)
        if file.fixture.path != old.path:  # it goes on in a copy
            for other in (other for other in self._cases if other.fixture.path == old.path):
                other.fixture = replace(other.fixture, path=file.fixture.path)
        case.fixture = self._opened(file.fixture).fixture
        for answer in case.answers:
            answer.grade_on(case.fixture, self.ontology)

    def _opened(self, fixture: Fixture) -> OpenFixture:
        return OpenFixture(fixture.path, fixture.line, self.ontology, warn)


def _grading(run: Run) -> Grading:
    return Grading(judge_kind="exact" if run.judge_kind == "exact" else "table")

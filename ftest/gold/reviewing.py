"""Reviewing saved runs: their fixtures are found, and graded again whenever an answer changes the gold."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from ftest.adapters.files.atomic import ensure_writable
from ftest.adapters.files.fixtures import load_fixtures, split_place
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.core.errors import InputError, Warn
from ftest.core.phrasing import counted, quoted
from ftest.core.records.fixture import Block, Fixture, Gold, Labels
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import Run
from ftest.core.results.signature import paired
from ftest.core.scoring.statements.near import settled
from ftest.gold.points import Case, GradedPass, OpenPoint, Topic
from ftest.gold.session import BLOCKS, EditingSession
from ftest.gold.worksheet import Worksheet
from ftest.runner.grading import Grading
from ftest.runner.regrading import regraded, saved_fixtures

_HINT = "if the fixtures have moved, name their files or folder with -in"


def fixtures_to_review(
    runs: Sequence[Run], paths: Sequence[str], ontology: Ontology, warn: Warn
) -> list[Fixture]:
    """The runs' fixtures that have gold or `remembered`, as their files hold them today, in the runs' order.

    Without `paths`, they are looked for where the runs found them. Raises InputError if there are none.
    """
    fixtures = load_fixtures(paths or _files_of(runs), ontology)
    found: dict[int, Fixture] = {}
    for run in runs:
        held = saved_fixtures(run)
        pairs = paired(held, fixtures)
        if not pairs:
            raise InputError(f"{run.file}: no fixture has the turns of its conversations; {_HINT}")
        if lost := [fixture.name for position, fixture in enumerate(held) if position not in pairs]:
            first = f"{counted(len(lost), 'conversation')}, first {quoted(lost[0])}"
            warn(f"{run.file}: no fixture has the turns of {first}; {_HINT}")
        for _, index in sorted(pairs.items()):
            if fixtures[index].has_gold:
                found[index] = fixtures[index]
    if not found:
        files = ", ".join(list(dict.fromkeys(fixture.path for fixture in fixtures))[:3])
        raise InputError(
            f"there is no gold to review in {files}; if it is in another file, name that with -in FILE; "
            f"if there is none yet, `ftest label FILE -from {runs[-1].file}` drafts it"
        )
    for path in {fixture.path for fixture in found.values()}:
        ensure_writable(path)
    return list(found.values())


def _files_of(runs: Sequence[Run]) -> list[str]:
    files = []
    for run in runs:
        named = list(dict.fromkeys(split_place(fixture.path)[0] for fixture in run.fixtures))
        present = []
        for name in named:
            # A path is relative to where the run was made, which is often where it was saved.
            beside_run = os.path.join(os.path.dirname(run.file), name)
            if os.path.isfile(name):
                present.append(name)
            elif os.path.isfile(beside_run):
                present.append(beside_run)
        if not present:
            raise InputError(
                f"{run.file}: its fixtures are not in {', '.join(named[:3]) or 'a file'}; {_HINT}"
            )
        files += present
    return files


def graded_on(runs: Sequence[Run], fixtures: Sequence[Fixture], ontology: Ontology) -> list[Run]:
    """The runs on the gold of these fixtures, with no model as judge. A run with none is left out."""
    graded = []
    for run in runs:
        own = [fixtures[index] for index in sorted(paired(saved_fixtures(run), fixtures).values())]
        if own:
            graded.append(regraded(run, own, ontology, _grading(run)))
    return graded


@dataclass(frozen=True)
class _Standing:
    cases: tuple[Case, ...]
    topic: Topic = "near misses"
    asked: frozenset[Hashable] = frozenset()  # the keys of points that are not to be asked again
    rulings: Mapping[Hashable, bool] = field(default_factory=dict)  # by key: do the two mean the same?


class ReviewTask:
    """The open points of some runs, one topic at a time. A ruling on a doubt goes wherever that stands."""

    def __init__(
        self,
        runs: Sequence[Run],
        fixtures: Sequence[Fixture],
        ontology: Ontology,
        warn: Warn,
    ) -> None:
        """`runs` have been `graded_on` these fixtures."""
        self._ontology = ontology

        # A set may be large, so its file is read for each change rather than kept open for each fixture.
        def open_file(fixture: Fixture) -> OpenFixture:
            return OpenFixture(fixture.path, fixture.line, ontology, warn)

        self.session = EditingSession(fixtures, _Standing(_cases(runs, fixtures)), open_file)

    @property
    def topic(self) -> Topic:
        return self._standing.topic

    def take_up(self, topic: Topic) -> None:
        self.session.position = replace(self._standing, topic=topic)

    def waiting(self, topic: Topic) -> list[OpenPoint]:
        """The first of each distinct point that has not been asked."""
        first: dict[Hashable, OpenPoint] = {}
        asked = self._standing.asked
        for case in self._standing.cases:
            for key, point in case.distinct_points[topic].items():
                if key not in asked:
                    first.setdefault(key, point)
        return list(first.values())

    def other_cases_with(self, doubt: OpenPoint) -> int:
        """How many other conversations a ruling on it would reach."""
        key = doubt.key
        return sum(key in case.distinct_points["near misses"] for case in self._standing.cases) - 1

    def amendment(self, point: OpenPoint) -> "Amendment":
        is_row = self.session.open_file(self.session.fixtures[point.case.index]).is_row
        return Amendment(self, point.case, point.block, point.worksheet(self._ontology, is_row=is_row))

    def mark_asked(self, point: OpenPoint) -> None:
        self.session.position = replace(self._standing, asked=self._standing.asked | {point.key})

    def rule(self, doubt: OpenPoint, *, same: bool) -> None:
        """Notes the answer to a doubt; `apply_rulings` writes it."""
        self.session.position = replace(self._standing, rulings={**self._standing.rulings, doubt.key: same})

    def apply_rulings(self) -> None:
        """Writes each into gold wherever its doubt stands, or comes up once another is settled."""
        ruled = self._standing.rulings.keys()
        reached = [
            case.index
            for case in self._standing.cases
            if not ruled.isdisjoint(case.distinct_points["near misses"])
        ]
        for index, block in product(reached, BLOCKS):
            case = self._standing.cases[index]
            tried = case.gold(block)  # a flat row cannot keep every ruling, so a second try would never end
            while (gold := self._ruled(case, block)) not in (case.gold(block), tried):
                case, tried = self.set_gold(case, block, gold), gold

    def set_gold(self, case: Case, block: Block, gold: Gold) -> Case:
        """Saves it, and returns the case graded again. Raises Unfit or FileChanged."""
        session = self.session
        session.save(case.index, block, Labels(gold, block.of(case.fixture).labelling))
        fixture = session.fixtures[case.index]
        passes = tuple(self._graded_again(graded, fixture) for graded in case.passes)
        cases = list(self._standing.cases)
        cases[case.index] = Case(case.index, fixture, passes)
        session.position = replace(self._standing, cases=tuple(cases))
        return cases[case.index]

    @property
    def _standing(self) -> _Standing:
        return self.session.position

    def _ruled(self, case: Case, block: Block) -> Gold:
        gold, rulings = case.gold(block), self._standing.rulings
        for point in case.points("near misses"):
            if point.block != block:
                continue
            if point.doubt and point.key in rulings and point.mark.gold_index is not None:
                gold = settled(gold, point.mark.gold_index, point.doubt, same=rulings[point.key])
        return gold

    def _graded_again(self, graded: GradedPass, fixture: Fixture) -> GradedPass:
        memory, talk, so_far = graded.outcome.memory, graded.earlier_talk(), graded.so_far(fixture)
        grade = _grading(graded.run).grade(fixture, (), memory, self._ontology, talk, so_far=so_far)
        return replace(graded, marks=grade.marks if grade else ())


@dataclass
class Amendment:
    """One point's worksheet, on which a case's gold is changed by the same decisions as in labelling."""

    task: ReviewTask
    case: Case
    block: Block
    sheet: Worksheet

    def commit(self, sheet: Worksheet) -> None:
        """Saves a changed copy of `sheet`, and goes on from it. Raises Unfit if gold cannot hold it."""
        gold = sheet.gold(partial=self.case.gold(self.block).partial)
        self.case = self.task.set_gold(self.case, self.block, gold)
        self.sheet = sheet


def _cases(runs: Sequence[Run], fixtures: Sequence[Fixture]) -> tuple[Case, ...]:
    passes: dict[str, list[GradedPass]] = {fixture.place: [] for fixture in fixtures}
    for run in runs:
        for position, outcome in enumerate(run.fixtures):
            if outcome.grade and outcome.path in passes:
                passes[outcome.path].append(GradedPass(run, position, outcome.grade.marks))
    cases = []
    for index, fixture in enumerate(fixtures):
        cases.append(Case(index, fixture, tuple(passes[fixture.place])))
    return tuple(cases)


def _grading(run: Run) -> Grading:
    return Grading(judge_kind="exact" if run.judge_kind == "exact" else "table")

"""A run on stdout: each fixture as soon as those before it are done, then the summary and the gates."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ftest.cli.output import OutputLost, to_stderr, to_stdout
from ftest.cli.progress import run_progress
from ftest.cli.run import OutputFlags
from ftest.core.graph.build import build_graph
from ftest.core.graph.cypher import compile_cypher, graph_lines
from ftest.core.graph.names import conversation_names
from ftest.core.results.run import FixtureRun, PromptReader, Run, household_key, leading_up
from ftest.core.results.run_json import runs_json
from ftest.core.results.totals import totals
from ftest.report.summary import summary_lines
from ftest.report.text import CYPHER_MARKER, fixture_lines, heading, miss_lines, request_lines
from ftest.runner.households import members
from ftest.runner.measure import Measured
from ftest.runner.runs import Plan, Watcher
from ftest.runner.saving import count_answered
from ftest.runner.selection import whole_memories


class RunPrinter:
    """Give `watching` to `measure`, and call `finish` with what that returns."""

    def __init__(self, output: OutputFlags, *, has_files_to_write: bool) -> None:
        """When the reader of stdout leaves, as `head` does, the run stops unless it `has_files_to_write`."""
        self.reader_left = False
        self._output, self._has_files_to_write = output, has_files_to_write

    @contextmanager
    def watching(self, plan: Plan) -> Iterator[Watcher]:
        """A Watcher that shows progress and, except under -json, prints each fixture and the summary."""
        lines = _RunLines(plan, self._output)
        with run_progress(plan, quiet=self._output.quiet) as progress:

            def fixture_done(position: int, fixture: FixtureRun) -> None:
                progress.fixture_done(position, fixture)
                self._print(lines.ready(position, fixture))

            if self._output.json:
                yield progress
            else:
                yield Watcher(progress.turn_done, fixture_done, lambda run: self._print(lines.rest(run)))

    def finish(self, measured: Measured) -> None:
        """Print what needs all the runs: their JSON or their table, and the gates."""
        runs = measured.runs
        verdicts = [verdict.line for verdict in measured.verdicts]
        if self._output.json:
            self._print(runs_json(runs).split("\n"))
            for line in verdicts:
                to_stderr(line)
            return
        if len(runs) > 1 and count_answered(runs):
            from ftest.report.comparison import side_by_side_lines

            self._print(side_by_side_lines(runs))
        self._print(verdicts)

    def _print(self, lines: Iterable[str]) -> None:
        try:
            to_stdout(lines)
        except OutputLost:
            self.reader_left = True
            if not self._has_files_to_write:
                raise


class _RunLines:
    """The lines of one run, in the plan's order whatever order its fixtures finish in."""

    def __init__(self, plan: Plan, output: OutputFlags) -> None:
        self._plan, self._output = plan, output
        self._waiting: dict[int, FixtureRun] = {}  # by their place in the report
        self._printed = 0
        self._answered = False  # until then there is nothing to report but an outage
        self._prompts = PromptReader()
        self._leading_up = leading_up(plan.fixtures, plan.together)
        self._names: list[str] = []  # of the conversations in the graph
        self._household_cypher: dict[str, list[str]] = {}
        self._held_from = len(plan.fixtures)  # the position from which nothing is printed before the end
        if output.cypher:
            # A household's Cypher goes with its last fixture, and is known only at the end.
            lasts = [positions[-1] for positions in members(plan.fixtures, plan.together).values()]
            self._held_from = min(lasts, default=len(plan.fixtures))
            self._names = conversation_names([(fixture.name, fixture.place) for fixture in plan.fixtures])

    def ready(self, position: int, fixture: FixtureRun) -> Iterator[str]:
        """Takes a finished fixture, and gives the lines of those that now wait for no other."""
        plan = self._plan
        self._waiting[position * plan.repeats + fixture.repeat - 1] = fixture
        self._answered |= fixture.answered
        end = self._held_from * plan.repeats
        while self._answered and self._printed in self._waiting and self._printed < end:
            yield from self._lines(self._printed)

    def rest(self, run: Run) -> Iterator[str]:
        """The lines of the fixtures that are left, and the summary."""
        if self._output.cypher and run.households:
            self._household_cypher = _cypher_by_last_fixture(run)
        if self._answered:
            for place in sorted(self._waiting):
                yield from self._lines(place)
            yield from (*summary_lines(run, totals(run), verbose=self._output.verbose), "")

    def _lines(self, place: int) -> Iterator[str]:
        """Takes the fixture at this place off the waiting list."""
        fixture, repeats, output = self._waiting.pop(place), self._plan.repeats, self._output
        if output.verbose and not self._printed:
            yield from request_lines(self._plan.answerer.request(self._plan.ontology))
        self._printed += 1
        prompts = self._prompts.read(fixture) if output.verbose else None
        cypher = self._cypher(place // repeats, fixture)
        if not output.quiet or (output.verbose and fixture.faulty):
            leads_up = place // repeats in self._leading_up
            yield from fixture_lines(fixture, repeats, cypher, prompts, leads_up=leads_up)
            return
        if cypher is not None:
            yield from (heading(fixture, repeats), CYPHER_MARKER, *cypher, "")
        yield from miss_lines(fixture, repeats)

    def _cypher(self, position: int, fixture: FixtureRun) -> list[str] | None:
        """The queries to print with this fixture, if any. Half a conversation or household has none."""
        if not self._output.cypher or fixture.repeat > 1 or not fixture.complete:
            return None
        if household_key(fixture.household, self._plan.together) is None:
            return graph_lines(fixture.memory, build_graph(fixture.memory, [self._names[position]]))
        return self._household_cypher.get(fixture.id)


def _cypher_by_last_fixture(run: Run) -> dict[str, list[str]]:
    whole = whole_memories(run, lambda _warning: None)  # each failure has been told already
    compiled = compile_cypher([memory for memory, _ in whole])
    return {fixtures[-1].id: lines for (_, fixtures), lines in zip(whole, compiled, strict=True)}

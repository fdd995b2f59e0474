"""Progress on stderr: of a run, fixture by fixture, and of one slow reply."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import TYPE_CHECKING

from ftest.cli.output import complain, to_stderr
from ftest.core.printable import printable
from ftest.core.results.run import FixtureRun
from ftest.runner.runs import Plan, Watcher

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn


@contextmanager
def run_progress(plan: Plan, *, quiet: bool) -> Iterator[Watcher]:
    """A bar on a terminal, otherwise a line for each fixture; with `quiet`, neither.

    Failures are always told as they happen; an outage only once, however many fixtures it costs.
    """
    outages: set[str] = set()
    numbers = count(1)

    def report_failures(_position: int, fixture: FixtureRun) -> None:
        for failure in fixture.failures:
            if failure.kind == "reply":
                complain(f"{fixture.name}, turn {failure.turn}: {failure.message}")
            elif failure.kind == "absent":
                complain(f"{fixture.name} ({fixture.path}): {failure.message}")
            elif failure.message not in outages:
                outages.add(failure.message)
                complain(failure.message)

    def report_line(position: int, fixture: FixtureRun) -> None:
        report_failures(position, fixture)
        place = f"[{next(numbers)}/{len(plan.fixtures) * plan.repeats}]"
        if fixture.complete:
            to_stderr(f"{place} {'miss' if fixture.faulty else 'ok  '} {fixture.name}")

    if quiet:
        yield Watcher(fixture_done=report_failures)
    elif not sys.stderr.isatty():
        yield Watcher(fixture_done=report_line)
    else:
        from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn

        name = TextColumn("{task.description}", markup=False)
        turns = sum(len(fixture.user_turns) for fixture in plan.fixtures) * plan.repeats
        with _live(name, BarColumn(), MofNCompleteColumn(), "turns", TimeElapsedColumn()) as bar:
            task = bar.add_task(printable(plan.answerer.name), total=turns)
            yield Watcher(lambda: bar.advance(task), report_failures)


class Spinner:
    """A line on the terminal that counts seconds and tokens while a model is at work."""

    def __init__(self, model: str) -> None:
        self._model = printable(model.rpartition("/")[2])
        self._line: Progress | None = None

    def wrote(self, tokens: int) -> None:
        if self._line:
            self._line.update(self._line.task_ids[0], description=f"writing, {tokens} tokens")

    @contextmanager
    def shown(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from rich.progress import TextColumn

        text = "{task.elapsed:.0f} s · {task.description} · Ctrl-C cancels · {task.fields[model]}"
        with _live(TextColumn(text, style="dim", markup=False)) as line:
            line.add_task("waiting", model=self._model)
            self._line = line
            yield


@contextmanager
def _live(*columns: "str | ProgressColumn") -> "Iterator[Progress]":
    """A line that is redrawn until the block ends, and then erased. What is printed goes above it."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    line = Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty())
    try:
        line.start()
        yield line
    finally:
        with suppress(OSError):  # the terminal may have been closed
            line.stop()

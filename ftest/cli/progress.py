"""Progress on stderr: a bar on a terminal, otherwise a line for each fixture."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from ftest.cli.output import complain, to_stderr
from ftest.core.printable import printable
from ftest.core.results.run import FixtureRun
from ftest.runner.runs import Plan, Watcher


@contextmanager
def watching(plan: Plan, *, quiet: bool) -> Iterator[Watcher]:
    """Failures are told as they happen; an outage only once, however many fixtures it costs."""
    outages: set[str] = set()

    def report_failures(_position: int, fixture: FixtureRun) -> None:
        for failure in fixture.failures:
            if failure.kind == "reply":
                complain(f"{fixture.name}, turn {failure.turn}: {failure.message}")
            elif failure.kind == "absent":
                complain(f"{fixture.name} ({fixture.path}): {failure.message}")
            elif failure.message not in outages:
                outages.add(failure.message)
                complain(failure.message)

    if quiet:
        yield Watcher(fixture_done=report_failures)
    elif not sys.stderr.isatty():
        yield Watcher(fixture_done=_lines(plan, report_failures))
    else:
        with _bar(plan) as advance:
            yield Watcher(advance, report_failures)


def _lines(
    plan: Plan, report_failures: Callable[[int, FixtureRun], None]
) -> Callable[[int, FixtureRun], None]:
    numbers, total = count(1), len(plan.fixtures) * plan.repeats

    def fixture_done(position: int, fixture: FixtureRun) -> None:
        report_failures(position, fixture)
        number = next(numbers)
        if fixture.complete:
            to_stderr(f"[{number}/{total}] {'miss' if fixture.faulty else 'ok  '} {fixture.name}")

    return fixture_done


@contextmanager
def _bar(plan: Plan) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    turns = sum(len(fixture.user_turns) for fixture in plan.fixtures) * plan.repeats
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        "turns",
        TimeElapsedColumn(),
    )
    # A report on the same terminal is printed above the bar.
    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty())
    task = bar.add_task(printable(plan.answerer.name), total=turns)
    bar.start()
    try:
        yield lambda: bar.advance(task)
    finally:
        with suppress(OSError):  # the terminal may have been closed
            bar.stop()

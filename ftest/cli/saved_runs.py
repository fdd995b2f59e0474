"""The commands that only read saved runs: `compare` and `report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ftest.cli.flags import JsonFlag
from ftest.cli.output import to_stderr, to_stdout, write_stdout
from ftest.core.errors import InputError


def compare_saved(
    files: Annotated[
        list[str],
        Argument(metavar="A.json B.json...", help="Runs saved with -o. One file may hold several."),
    ],
    as_json: JsonFlag = False,
) -> None:
    """Tell whether one saved run is better than another, or rank several.

    Of two runs, for each question: the difference B - A, its interval and a verdict, with the facts gained
    and lost. Three or more are ranked, and each is tested against the best.
    The exit status is 0 whatever the verdict; `ftest run -baseline` is the gate.
    """
    from ftest.adapters.files.saved_runs import load_all
    from ftest.core.results.compare import compare_runs
    from ftest.core.results.ranking import rank_runs
    from ftest.report.comparison import comparison_json, comparison_lines, ranking_json, ranking_lines
    from ftest.runner.regrading import graded_alike

    runs = graded_alike(load_all(files))
    if len(runs) < 2:
        raise InputError(f"compare takes two runs or more, but was given {len(runs)} in {', '.join(files)}")
    if len(runs) == 2:
        comparison = compare_runs(*runs)
        to_stdout(comparison_json(comparison).split("\n") if as_json else comparison_lines(comparison))
    else:
        ranking = rank_runs(runs)
        to_stdout(ranking_json(ranking).split("\n") if as_json else ranking_lines(ranking))


def report_saved(
    files: Annotated[list[str], Argument(metavar="RUN.json...", help="Runs saved with -o.")],
    html: Annotated[
        str | None,
        Option(
            "-o",
            "-html",
            metavar="FILE",
            help="Where to write the page. Default: stdout; on a terminal, RUN.html beside the first run.",
        ),
    ] = None,
) -> None:
    """Turn saved runs into one self-contained HTML page.

    Several runs stand side by side, each compared with the first. No model is called.
    """
    from ftest.adapters.files.atomic import write_atomically
    from ftest.adapters.files.saved_runs import ensure_replaceable, load_all
    from ftest.report.html import page
    from ftest.runner.regrading import graded_alike

    runs = graded_alike(load_all(files))
    if not html and sys.stdout.isatty():
        html = str(Path(files[0]).with_suffix(".html"))
    if not html or html == "-":
        write_stdout(page(runs))
        return
    ensure_replaceable(html, "page")
    write_atomically(html, page(runs))
    to_stderr(f"wrote {html}")

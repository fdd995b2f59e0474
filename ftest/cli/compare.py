"""ftest compare"""

from typing import Annotated

from typer import Argument

from ftest.cli.flags import JsonFlag
from ftest.cli.output import to_stdout
from ftest.core.errors import InputError


def compare(
    files: Annotated[
        list[str], Argument(metavar="A.json B.json", help="Runs saved with -o; or one file that holds two.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Tell whether one saved run is better than another.

    For each question: the difference B - A, its interval and a verdict, with the facts gained and lost.
    The exit status is 0 whatever the verdict; `ftest run -baseline` is the gate.
    """
    from ftest.adapters.files.saved_runs import load_all
    from ftest.core.results.compare import compare_runs
    from ftest.report.comparison import comparison_json, comparison_lines
    from ftest.runner.regrading import graded_alike

    runs = load_all(files)
    if len(runs) != 2:
        hint = "; `ftest report` sets more side by side" if len(runs) > 2 else ""
        raise InputError(f"compare takes two runs, but was given {len(runs)} in {', '.join(files)}{hint}")
    comparison = compare_runs(*graded_alike(runs))
    if as_json:
        to_stdout(comparison_json(comparison).split("\n"))
    else:
        to_stdout(comparison_lines(comparison))

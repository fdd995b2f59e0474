"""ftest report"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ftest.cli.output import to_stderr, write_stdout


def report(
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
    from ftest.adapters.files.reports import ensure_replaceable
    from ftest.adapters.files.saved_runs import load_all
    from ftest.report.html import page
    from ftest.runner.regrading import graded_alike

    runs = graded_alike(load_all(files))
    if not html and sys.stdout.isatty():
        html = str(Path(files[0]).with_suffix(".html"))
    if not html or html == "-":
        return write_stdout(page(runs))
    ensure_replaceable(html, "page")
    write_atomically(html, page(runs))
    return to_stderr(f"wrote {html}")

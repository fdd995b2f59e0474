"""ftest report"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ftest.cli.output import to_stderr
from ftest.core.errors import InputError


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
    from ftest.adapters.files.atomic import ensure_writable, write_atomically
    from ftest.adapters.files.saved_runs import is_saved_run, load_all
    from ftest.report.html import page

    runs = load_all(files)
    if not html and sys.stdout.isatty():
        html = str(Path(files[0]).with_suffix(".html"))
    if not html or html == "-":
        sys.stdout.write(page(runs))
        sys.stdout.flush()
        return
    if is_saved_run(html) or Path(html).suffix.lower() in (".json", ".jsonl"):
        raise InputError(f"{html}: the page would take the place of a run or fixture; name an .html file")
    ensure_writable(html)
    write_atomically(html, page(runs))
    to_stderr(f"wrote {html}")

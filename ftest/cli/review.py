"""ftest review"""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ftest.cli.output import to_stdout

if TYPE_CHECKING:
    from ftest.core.results.run import Run


def review(
    files: Annotated[list[str], Argument(metavar="RUN.json...", help="Saved by `ftest run -o`.")],
    paths: Annotated[
        list[str] | None,
        Option(
            "-in", metavar="PATH", help="Where the fixtures are now, if they have moved; may be repeated."
        ),
    ] = None,
    ontology: Annotated[
        str | None, Option("-ontology", metavar="FILE", help="Default: that of the last run.")
    ] = None,
) -> None:
    """Settle the near misses of saved runs in gold, with no model.

    Each is shown beside its turn: y says that the two wordings mean the same, n that they differ, and f
    fixes the gold. Every answer is saved at once, and never asked for again. The extras and the other
    misses can follow. It ends with the new score.
    """
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.adapters.files.saved_runs import load_all
    from ftest.cli.labelling.console import console
    from ftest.cli.reviewing.cases import Cases
    from ftest.cli.reviewing.finding import fixtures_of
    from ftest.cli.reviewing.session import Session
    from ftest.runner.regrading import ontology_of

    runs = load_all(files)
    vocabulary = load_ontology(ontology) if ontology else ontology_of(runs[-1])
    cases = Cases(runs, fixtures_of(runs, paths or [], vocabulary), vocabulary)
    with suppress(EOFError):
        Session(cases, console()).run()
    to_stdout(_score(before, after) for before, after in zip(cases.at_first, cases.graded(), strict=True))


def _score(before: "Run", after: "Run") -> str:
    then, now = _figures(before), _figures(after)
    return f"{after.file} ({after.model}): statements {now}" + f"; it was {then}" * (then != now)


def _figures(run: "Run") -> str:
    from ftest.core.results.totals import totals

    total = totals(run)
    count, near = total.counts["statements"], total.tallies.get("near", 0)
    share = "" if count.recall is None else f" ({count.recall:.1%})"
    return f"{count.found}/{count.gold} found{share}, {count.extra} extra, {near} near"

"""Where a run's reports go."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ftest.cli.flags import JsonFlag
from ftest.cli.output import to_stdout, warn
from ftest.core.errors import InputError

if TYPE_CHECKING:
    from ftest.core.results.run import Run


@dataclass(frozen=True)
class OutputFlags:
    cypher: Annotated[bool, Option("-cypher", help="Print each conversation's openCypher.")] = False
    quiet: Annotated[bool, Option("-quiet", help="Only the misses and the summary.")] = False
    json: JsonFlag = False
    saved: Annotated[str | None, Option("-o", metavar="FILE", help="Save the run as JSON.")] = None
    junit: Annotated[str | None, Option("-junit", metavar="FILE", help="Write a test case a fixture.")] = None
    html: Annotated[str | None, Option("-html", metavar="FILE", help="Write one self-contained page.")] = None

    def ensure_writable(self) -> None:
        """`ftest run -o fixtures/*.json` must not cost a recording."""
        from ftest.adapters.files.atomic import ensure_writable
        from ftest.adapters.files.saved_runs import is_saved_run

        targets = [target for target in (self.saved, self.junit, self.html) if target]
        if len({Path(target).resolve() for target in targets}) < len(targets):
            raise InputError("-o, -junit and -html each need a file of their own")
        for target in targets:
            ensure_writable(target)
            path = Path(target)
            holds_data = path.suffix.lower() in (".json", ".jsonl") and path.is_file() and path.stat().st_size
            if holds_data and not (target == self.saved and is_saved_run(path)):
                raise InputError(
                    f"{target}: exists, and is not an earlier report of this kind; name another file"
                )

    def write_files(self, runs: "Sequence[Run]") -> None:
        from ftest.adapters.files.atomic import write_atomically

        if self.saved:
            from ftest.core.results.run_json import runs_json

            if Path(self.saved).is_file() and not any(map(_answered, runs)):
                warn(f"{self.saved} was left as it is, since nothing was extracted")
            else:
                write_atomically(self.saved, runs_json(runs))
        if self.junit:
            from ftest.report.junit import junit_xml

            write_atomically(self.junit, junit_xml(runs))
        if self.html:
            from ftest.report.html import page

            write_atomically(self.html, page(runs))

    def print(self, runs: "Sequence[Run]") -> None:
        if self.json:
            from ftest.core.results.run_json import runs_json

            sys.stdout.write(runs_json(runs).rstrip("\n") + "\n")
            return
        for run in filter(_answered, runs):
            to_stdout(self._lines(run))
        if len(runs) > 1 and any(map(_answered, runs)):
            from ftest.report.comparison import side_by_side_lines

            to_stdout(side_by_side_lines(runs))

    def _lines(self, run: "Run") -> Iterator[str]:
        from ftest.core.results.totals import totals
        from ftest.report.summary import summary_lines
        from ftest.report.text import CYPHER_MARKER, fixture_lines, heading, miss_lines

        queries = self._queries(run)
        for position, fixture in enumerate(run.fixtures):
            if not self.quiet:
                yield from fixture_lines(fixture, run, queries.get(position))
                continue
            if position in queries:
                yield from (heading(fixture, run), CYPHER_MARKER, *queries[position], "")
            yield from miss_lines(fixture, run)
        yield from summary_lines(run, totals(run))
        yield ""

    def _queries(self, run: "Run") -> dict[int, list[str]]:
        """By the fixture that they are printed with. Conversations taken together print with the last."""
        if not self.cypher:
            return {}
        from ftest.core.graph.cypher import compile_cypher

        firsts = [position for position, fixture in enumerate(run.fixtures) if fixture.repeat == 1]
        whole = [position for position in firsts if run.fixtures[position].complete]
        if run.shared_memory:
            return {whole[-1]: compile_cypher([run.shared_memory])[0]} if whole == firsts else {}
        return dict(
            zip(whole, compile_cypher([run.fixtures[position].memory for position in whole]), strict=True)
        )


def _answered(run: "Run") -> bool:
    """False after an outage from the start: there is nothing to report but that."""
    return any(fixture.complete or any(turn.result for turn in fixture.turns) for fixture in run.fixtures)

"""The flags for a run's reports, and the files that it leaves. One that cannot be written costs no other."""

import os
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ftest.cli.flags import JsonFlag
from ftest.cli.output import to_stderr, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted

if TYPE_CHECKING:
    from ftest.adapters.files.reports import ReportKind
    from ftest.runner.measure import Measured, Measurement


@dataclass(frozen=True)
class OutputFlags:
    cypher: Annotated[bool, Option("-cypher", help="Print each conversation's openCypher.")] = False
    quiet: Annotated[bool, Option("-quiet", help="Only the misses and the summary.")] = False
    verbose: Annotated[bool, Option("-verbose", help="Print each turn's request, raw reply and time.")] = (
        False
    )
    json: JsonFlag = False
    saved: Annotated[str | None, Option("-o", metavar="FILE", help="Save the run as JSON.")] = None
    junit: Annotated[str | None, Option("-junit", metavar="FILE", help="Write a test case a fixture.")] = None
    html: Annotated[str | None, Option("-html", metavar="FILE", help="Write one self-contained page.")] = None

    @property
    def targets(self) -> "dict[ReportKind, str]":
        given: dict[ReportKind, str | None] = {
            "saved run": self.saved,
            "JUnit file": self.junit,
            "page": self.html,
        }
        return {kind: target for kind, target in given.items() if target}

    def ensure_writable(self) -> None:
        from ftest.adapters.files.reports import ensure_replaceable

        if len(set(map(os.path.realpath, self.targets.values()))) < len(self.targets):
            raise InputError("-o, -junit and -html each need a file of their own")
        for kind, target in self.targets.items():
            ensure_replaceable(target, kind)

    def keep(self, measurement: "Measurement", measured: "Measured", *, update: bool) -> list[str]:
        """Write all that can be written, and give the faults of the rest."""
        steps = [
            partial(_write, kind, target, measurement, measured) for kind, target in self.targets.items()
        ]
        faults: list[str] = []
        for step in [*steps, partial(_update, measurement, measured)] if update else steps:
            try:
                step()
            except InputError as error:
                faults += error.faults
        return faults


def _write(kind: "ReportKind", target: str, measurement: "Measurement", measured: "Measured") -> None:
    from ftest.adapters.files.atomic import write_atomically

    if kind == "saved run":
        _save(target, measurement, measured)
    elif kind == "JUnit file":
        from ftest.report.junit import junit_xml

        write_atomically(target, junit_xml(measured.runs))
    else:
        from ftest.report.html import page

        write_atomically(target, page(measured.runs))


def _save(target: str, measurement: "Measurement", measured: "Measured") -> None:
    from ftest.adapters.files.atomic import write_atomically, write_copy
    from ftest.core.results.run_json import runs_json
    from ftest.runner.sparing import why_spared

    if os.path.isfile(target) and not any(
        fixture.answered for run in measured.runs for fixture in run.fixtures
    ):
        return warn(f"{target} was left as it is, since nothing was extracted")
    text = runs_json(measured.runs)
    if reason := why_spared(target, measurement, measured):
        return warn(f"{target} was left as it is, since {reason}; this run is in {write_copy(target, text)}")
    try:
        return write_atomically(target, text)
    except InputError as error:
        raise InputError(f"{error.faults[0]}; the run is in {write_copy(target, text)}") from None


def _update(measurement: "Measurement", measured: "Measured") -> None:
    from ftest.runner.updating import rewrite_recorded

    if updated := rewrite_recorded(measurement.sets[0][1], measured.runs[0], warn):
        to_stderr(f"updated `recorded` in {counted(updated, 'fixture')}")

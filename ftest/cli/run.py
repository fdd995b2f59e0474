"""`ftest run`: its flags, how it stops, and its exit status."""

import signal
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from ftest.cli.flags import (
    GateFlags,
    JsonFlag,
    JudgeFlags,
    ModelFlags,
    PathsArgument,
    ScoringFlag,
    SourceFlags,
)
from ftest.cli.output import to_stderr, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted

if TYPE_CHECKING:
    from ftest.adapters.files.saved_runs import ReportKind
    from ftest.runner.measure import Measured, Measurement

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@dataclass(frozen=True)
class OutputFlags:
    """What a run prints, and the files that it writes."""

    cypher: Annotated[bool, Option("-cypher", help="Print each conversation's openCypher.")] = False
    quiet: Annotated[bool, Option("-quiet", help="Only the misses and the summary.")] = False
    verbose: Annotated[
        bool,
        Option(
            "-verbose",
            help="Print each turn's request, raw reply and time, and the scores by predicate and by tag.",
        ),
    ] = False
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


def run_fixtures(
    paths: PathsArgument,
    *,
    ontology_files: Annotated[
        list[str] | None,
        Option(
            "-ontology",
            metavar="FILE",
            help="Predicates, types and prompt. Default: $AATOOLKIT_FTEST_ONTOLOGY, or `built-in`.",
        ),
    ] = None,
    model: ModelFlags,
    source: SourceFlags,
    saved_runs: Annotated[
        list[str] | None,
        Option("-from", metavar="RUN.json", help="Use a saved run's answers in place of a model."),
    ] = None,
    repeat: Annotated[int, Option("-repeat", metavar="N", min=1, help="Run each fixture this often.")] = 1,
    update: Annotated[bool, Option("-update", help="Rewrite each turn's `recorded` from this run.")] = False,
    output: OutputFlags,
    scoring: ScoringFlag = "identity",
    judge: JudgeFlags,
    review_below: Annotated[
        float, Option("-review-below", metavar="C", min=0, max=1, help="Count a lower confidence as unsure.")
    ] = 0.7,
    gate: GateFlags,
    baseline: Annotated[
        str | None, Option("-baseline", metavar="RUN.json", help="Fail on a significant drop from this run.")
    ] = None,
) -> None:
    """Extract every user turn, consolidate, and grade against gold.

    -model, -ontology and -from may be repeated, for a table of all side by side.
    """
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.adapters.files.own_ontology import ontology_for
    from ftest.adapters.files.saved_runs import load_all
    from ftest.cli.run_printer import RunPrinter
    from ftest.runner.gating import Gating, read_baseline
    from ftest.runner.grading import read_grading
    from ftest.runner.measure import Measurement, measure
    from ftest.runner.regrading import ontology_of
    from ftest.runner.saving import ensure_reportable, ensure_updatable
    from ftest.runner.selection import select_fixtures

    ensure_reportable(output.targets)
    sources = source.sources(model, saved=load_all(saved_runs or []))
    if ontology_files:
        ontologies = list(map(load_ontology, ontology_files))
    elif sources.saved:
        ontologies = [ontology_of(sources.saved[0])]
    else:
        ontologies = [ontology_for(paths, None)]
    sets = []
    for ontology in ontologies:  # gold is checked against each, so the fixtures are read once for each
        fixtures = select_fixtures(
            paths, ontology, source.tags, source.names, together=source.together, whole_households=update
        )
        sets.append((ontology, fixtures))
    grading = read_grading(scoring, judge.kind, review_below)
    if grading.scoring == "classic" and judge.judge and judge.kind == "llm":
        raise InputError("-scoring classic compares text exactly, and takes no -judge")
    measurement = Measurement(
        sets,
        sources,
        grading,
        judge=judge.settings(sources.models[0]) if grading.judge_kind == "llm" else None,
        gating=Gating(gate.gates(ontologies[0]), read_baseline(baseline) if baseline else None),
        jobs=source.jobs,
        repeats=repeat,
        together=source.together,
    )
    if update:
        ensure_updatable(measurement)

    printer = RunPrinter(output, has_files_to_write=update or bool(output.targets))
    with _Stopping() as stopping:
        measured = measure(measurement, warn, printer.watching)
        stopping.ignore()
        faults = _write_files(output, measurement, measured, update=update)
    printer.finish(measured)
    if faults:
        raise InputError(*faults)
    if measured.interrupted:
        to_stderr("interrupted")
        raise Exit(stopping.status)
    turn_failed = any(fixture.failures for run in measured.runs for fixture in run.fixtures)
    if turn_failed or printer.reader_left or not measured.passed:
        raise Exit(1)


def _write_files(
    output: OutputFlags, measurement: "Measurement", measured: "Measured", *, update: bool
) -> list[str]:
    """Write all that can be written, and give the faults of the rest."""
    from ftest.runner.saving import rewrite_recorded, write_report

    faults: list[str] = []
    for kind, target in output.targets.items():
        try:
            write_report(kind, target, measurement, measured, warn)
        except InputError as error:
            faults += error.faults
    try:
        if update and (updated := rewrite_recorded(measurement, measured.runs[0], warn)):
            to_stderr(f"updated `recorded` in {counted(updated, 'fixture')}")
    except InputError as error:
        faults += error.faults
    return faults


class _Stopping:
    """Makes Ctrl-C, a closed terminal and CI's SIGTERM stop a run alike, so that finished work is kept.

    The first signal raises KeyboardInterrupt. Later ones do nothing: a closing terminal sends several.
    """

    def __init__(self) -> None:
        self.status = 128 + signal.SIGINT
        self._listening = True
        self._usual: dict[int, Any] = {}

    def __enter__(self) -> "_Stopping":
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                self._usual[number] = signal.signal(number, self._stop)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def ignore(self) -> None:
        """From here on there is only saving to do."""
        self._listening = False

    def _stop(self, number: int, _frame: object) -> None:
        if self._listening:
            self._listening, self.status = False, 128 + number
            raise KeyboardInterrupt

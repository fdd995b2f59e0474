"""ftest run"""

from typing import Annotated

from typer import Exit, Option

from ftest.cli.flags import ModelFlags, Paths, SourceFlags
from ftest.cli.grading_flags import GateFlags, JudgeFlags, ScoringFlag
from ftest.cli.output import to_stderr, warn
from ftest.cli.run_files import OutputFlags
from ftest.core.errors import InputError


def run(
    paths: Paths,
    *,
    ontology: Annotated[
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
    from ftest.adapters.files.saved_runs import load_all
    from ftest.cli.run_printer import RunPrinter
    from ftest.cli.stopping import Stopping
    from ftest.runner.gating import Gating, read_baseline
    from ftest.runner.grading import read_grading
    from ftest.runner.measure import Measurement, measure
    from ftest.runner.regrading import ontology_of
    from ftest.runner.selection import selected
    from ftest.runner.updating import ensure_updatable

    output.ensure_writable()
    sources = source.sources(model, saved=load_all(saved_runs or []))
    ontologies = [load_ontology(path) for path in ontology or ()]
    ontologies = ontologies or [ontology_of(sources.saved[0]) if sources.saved else load_ontology(None)]
    measurement = Measurement(
        sets=[(one, selected(paths, one, source.tags, source.names)) for one in ontologies],
        sources=sources,
        grading=read_grading(scoring, judge.kind, review_below),
        judge=judge.settings(sources.models[0]) if scoring.lower() != "classic" else None,
        gating=Gating(gate.gates(ontologies[0]), read_baseline(baseline) if baseline else None),
        jobs=source.jobs,
        repeats=repeat,
        together=source.together,
    )
    if measurement.grading.scoring == "classic" and judge.judge and judge.kind == "llm":
        raise InputError("-scoring classic compares text exactly, and takes no -judge")
    if update:
        ensure_updatable(measurement)
    printer = RunPrinter(output, goes_on_unread=update or bool(output.targets))
    with Stopping() as stopping:
        measured = measure(measurement, warn, printer.watching)
        stopping.ignore()
        faults = output.keep(measurement, measured, update=update)
    printer.finish(measured)
    if faults:
        raise InputError(*faults)
    if measured.interrupted:
        to_stderr("interrupted")
        raise Exit(stopping.status)
    if (
        not measured.passed
        or printer.unread
        or any(one.failures for run in measured.runs for one in run.fixtures)
    ):
        raise Exit(1)

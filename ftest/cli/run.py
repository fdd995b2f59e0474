"""ftest run"""

from typing import Annotated

from typer import Exit, Option

from ftest.cli.flags import ModelFlags, Paths, SourceFlags
from ftest.cli.grading_flags import GateFlags, JudgeFlags, ScoringFlag, scoring_method
from ftest.cli.output import to_stderr, to_stdout, warn
from ftest.cli.run_outputs import OutputFlags
from ftest.core.errors import InputError
from ftest.core.phrasing import counted


def run(
    paths: Paths,
    *,
    ontology: Annotated[
        list[str] | None,
        Option(
            "-ontology",
            metavar="FILE",
            help="Predicates, types and prompt. Default, or `built-in`: ftest's own.",
        ),
    ] = None,
    model: ModelFlags,
    source: SourceFlags,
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

    -model and -ontology may be repeated, for a table of all side by side.
    """
    from ftest.adapters.files.atomic import ensure_writable
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.cli.progress import watching
    from ftest.runner.gating import Gating, read_baseline
    from ftest.runner.grading import Grading
    from ftest.runner.measure import Measurement, measure
    from ftest.runner.selection import selected
    from ftest.runner.updating import rewrite_recorded

    method, gates = scoring_method(scoring), gate.gates()
    if method == "classic" and judge.judge not in (None, "table", "exact"):
        raise InputError("-scoring classic compares text exactly, and takes no -judge")
    if update and (
        source.replay or source.together or max(repeat, len(ontology or ()), len(model.models or ())) > 1
    ):
        raise InputError(
            "-update takes one live run: no -replay, -together or -repeat, one model and one ontology"
        )
    output.ensure_writable()
    ontologies = [
        judge.applied_to(load_ontology(None if path == "built-in" else path))
        for path in ontology or ["built-in"]
    ]
    sets = [(one, selected(paths, one, source.tags)) for one in ontologies]
    fixtures = sets[0][1]
    for path in dict.fromkeys(fixture.path for fixture in fixtures if update):
        ensure_writable(path)
    sources, gating = source.sources(model), Gating(gates, read_baseline(baseline) if baseline else None)
    grading = Grading(method, None, judge.kind, review_below)
    measurement = Measurement(
        sets,
        sources,
        grading,
        judge.settings(sources.models[0]),
        gating,
        source.jobs,
        repeat,
        source.together,
    )
    runs = measure(measurement, warn, lambda plan: watching(plan, quiet=output.quiet))
    try:
        output.write_files(runs)
        if update and (updated := rewrite_recorded(fixtures, runs[0], warn)):
            to_stderr(f"updated `recorded` in {counted(updated, 'fixture')}")
    finally:
        output.print(runs)
    if any(done.interrupted for done in runs):
        to_stderr("interrupted")
        raise Exit(130)
    verdicts = [verdict for done in runs for verdict in gating.verdicts(done, warn)]
    for verdict in verdicts:
        (to_stderr if output.json else to_stdout)(verdict.line)
    if not all(verdict.holds for verdict in verdicts) or any(
        fixture.failures for done in runs for fixture in done.fixtures
    ):
        raise Exit(1)

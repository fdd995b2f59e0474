"""The commands that test what a measurement rests on: fixtures, gates, the judge and the endpoint."""

import json
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ftest.cli.flags import (
    GateFlags,
    JsonFlag,
    JudgeFlags,
    ModelFlags,
    OntologyFlag,
    PathsArgument,
    ScoringFlag,
    TagFlag,
)
from ftest.cli.output import to_stderr, to_stdout, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted


def check_fixtures(paths: PathsArgument, ontology: OntologyFlag = None, tags: TagFlag = None) -> None:
    """Validate fixtures and the ontology, with no model.

    It also warns of gold that is legal but probably not what its writer means.
    """
    from ftest.adapters.files.own_ontology import ontology_for
    from ftest.core.records.grade import questions_shown
    from ftest.core.reply.schema import unoffered_keys
    from ftest.core.results.totals import summed
    from ftest.core.scoring.right_answer import gold_warnings
    from ftest.runner.grading import Grading
    from ftest.runner.selection import select_fixtures

    vocabulary = ontology_for(paths, ontology)
    fixtures = [fixture for fixture in select_fixtures(paths, vocabulary, tags) if fixture.selected]
    for fixture in fixtures:
        for doubt in gold_warnings(fixture, vocabulary):
            warn(f"{fixture.place}: {doubt}")
    for warning in unoffered_keys(fixtures, vocabulary):
        warn(warning)
    blanks = list(Grading().blanks(fixtures, vocabulary))
    counts = []
    grades = [grade for _, grade in blanks]
    for question in questions_shown(lambda question: summed(grades, question).gold):
        counts.append(f"{question} {summed(grades, question).gold:,}")
    to_stdout(f"ok: {counted(len(fixtures), 'fixture')}, {len(blanks):,} with gold ({', '.join(counts)})")


def audit_gates(
    paths: PathsArgument,
    *,
    ontology: OntologyFlag = None,
    tags: TagFlag = None,
    bounds: GateFlags,
    scoring: ScoringFlag = "identity",
    as_json: JsonFlag = False,
) -> None:
    """Show which kinds of wrong answer a gate would let through.

    With no model, it damages the gold in known ways and scores each. It exits 1 if one gets through.
    """
    from ftest.adapters.files.own_ontology import ontology_for
    from ftest.core.results.gate import SECONDS, Gate
    from ftest.report.words import percent, table
    from ftest.runner.audit import audit_gold
    from ftest.runner.grading import read_grading
    from ftest.runner.selection import select_fixtures

    vocabulary, grading = ontology_for(paths, ontology), read_grading(scoring)
    gates = bounds.gates(vocabulary)
    for gate in gates:
        if gate.at_most and gate.measure in SECONDS:
            raise InputError(f"-max {gate.measure}: audit calls no model, so it has no time to measure")
    fixtures = select_fixtures(paths, vocabulary, tags)
    if not gates:
        to_stderr("no gate given: trying -min-accuracy 1")
        gates = [Gate("accuracy", 1)]
    trials = audit_gold(fixtures, vocabulary, grading, gates)
    if as_json:
        rows = []
        for trial in trials:
            figures = {"fixtures": trial.noticed, "accuracy": trial.totals.accuracy}
            rows.append({"damage": trial.damage, "verdict": trial.verdict, **figures})
        to_stdout(json.dumps({"trials": rows}, indent=2).splitlines())
    else:
        cells = [["damage", "fixtures hit", "accuracy", "outcome"]]
        for trial in trials:
            hit = f"{trial.noticed}/{trial.totals.graded}"
            cells.append([trial.damage, hit, percent(trial.totals.accuracy), trial.outcome])
        to_stdout(table(cells, last_is_text=True))
    if any(trial.verdict == "gets through" for trial in trials):
        raise Exit(1)


def check_judge(
    pairs: Annotated[
        str | None,
        Argument(metavar="[PAIRS.jsonl]", help="Labelled pairs. Default: the set that ships with ftest."),
    ] = None,
    *,
    ontology: OntologyFlag = None,
    judging: JudgeFlags,
    model: ModelFlags,
    cache: Annotated[Path | None, Option("-cache", metavar="DIR", help="Keep verdicts here.")] = None,
) -> None:
    """Score a judge of free text on labelled pairs, and list what it gets wrong."""
    from ftest.adapters.files.judge_pairs import load_pairs
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.runner.grading import Grading
    from ftest.runner.measure import with_judge

    vocabulary = load_ontology(ontology)
    labelled = load_pairs(pairs)
    # The judge is this command's only model, so the model's flags are its own.
    main = model.settings()
    own = {"thinking": main.thinking, "extra_body": main.extra_body, "seed": main.seed}
    settings = judging.settings(main, temperature=model.temperature, **own)
    with with_judge(Grading(judge_kind=judging.kind), settings, cache, warn) as grading:
        verdicts = [grading.judge_pair(pair, vocabulary) for pair, _ in labelled]
    mistakes = {False: "MISSED", True: "FALSELY EQUAL", None: "UNREADABLE"}  # by the wrong verdict
    wrong: Counter[bool | None] = Counter()
    for verdict, (pair, same) in zip(verdicts, labelled, strict=True):
        if verdict != same:
            wrong[verdict] += 1
            to_stdout(f"  {mistakes[verdict]}: {pair.predicate}: {pair.extracted!r} for {pair.gold!r}")
    counts = ", ".join(f"{wrong[verdict]} {mistake.lower()}" for verdict, mistake in mistakes.items())
    to_stdout(f"judge {grading.judge_name}: {len(labelled) - wrong.total()}/{len(labelled)} right; {counts}")


def check_endpoint(model: ModelFlags, ontology: OntologyFlag = None, as_json: JsonFlag = False) -> None:
    """Test the endpoint: does it answer, list the model, enforce a schema, cache prompts, and how fast?

    It sends a run's own request, for a made-up conversation. The exit status is 1 if it does not answer.
    """
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.adapters.model.client import ModelClient
    from ftest.runner.doctor import examine

    vocabulary = load_ontology(ontology)
    findings = []
    with closing(ModelClient(model.settings(), warn=warn)) as client:
        if not as_json:
            to_stdout([f"endpoint: {client.where}", f"model:    {client.settings.model}"])
        for question, finding in examine(client, vocabulary):
            findings.append({"question": question, **asdict(finding)})
            if not as_json:
                to_stdout(f"{question + ':':<21}{finding.verdict} ({finding.detail})")
                if finding.remedy:
                    to_stdout(f"  {finding.remedy}")
    if as_json:
        to_stdout(
            json.dumps({"endpoint": client.where, "model": client.settings.model, "findings": findings})
        )
    if findings[0]["verdict"] != "yes":
        raise Exit(1)

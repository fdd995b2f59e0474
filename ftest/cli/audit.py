"""ftest audit"""

import json

from typer import Exit

from ftest.cli.flags import JsonFlag, OntologyFlag, Paths, TagFlag
from ftest.cli.grading_flags import GateFlags, ScoringFlag
from ftest.cli.output import to_stderr, to_stdout
from ftest.core.errors import InputError


def audit(
    paths: Paths,
    *,
    ontology: OntologyFlag = None,
    tags: TagFlag = None,
    gate: GateFlags,
    scoring: ScoringFlag = "identity",
    as_json: JsonFlag = False,
) -> None:
    """Show which kinds of wrong answer a gate would let through.

    With no model, it damages the gold in known ways and scores each. It exits 1 if one gets through.
    """
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.core.results.gate import SECONDS, Gate, ensure_gradable
    from ftest.core.results.totals import totals
    from ftest.report.words import percent, table
    from ftest.runner.audit import audit_gold
    from ftest.runner.grading import read_grading
    from ftest.runner.selection import selected

    vocabulary, grading = load_ontology(ontology), read_grading(scoring)
    gates = gate.gates(vocabulary)
    if timed := [one.measure for one in gates if one.at_most and one.measure in SECONDS]:
        raise InputError(f"-max {timed[0]}: audit calls no model, so it has no time to measure")
    fixtures = selected(paths, vocabulary, tags)
    if not gates:
        to_stderr("no gate given: trying -min-accuracy 1")
        gates = [Gate("accuracy", 1)]
    ensure_gradable(gates, grading.blanks(fixtures, vocabulary))
    sound, trials = audit_gold(fixtures, vocabulary, grading, gates)
    if failing := [one.measure for one in gates if not one.holds(totals(sound))]:
        raise InputError(f"the gold itself fails the gate on {failing[0]}; `ftest check` says where")
    if as_json:
        rows = [
            {
                "damage": one.damage,
                "verdict": one.verdict,
                "fixtures": one.noticed,
                "accuracy": one.totals.accuracy,
            }
            for one in trials
        ]
        to_stdout(json.dumps({"trials": rows}, indent=2).splitlines())
    else:
        cells = [
            [one.damage, f"{one.noticed}/{one.totals.graded}", percent(one.totals.accuracy), one.outcome]
            for one in trials
        ]
        to_stdout(table([["damage", "fixtures hit", "accuracy", "outcome"], *cells], last_is_text=True))
    if any(trial.verdict == "gets through" for trial in trials):
        raise Exit(1)

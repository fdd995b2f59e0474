"""ftest judge"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ftest.cli.flags import ModelFlags, OntologyFlag
from ftest.cli.grading_flags import JudgeFlags
from ftest.cli.output import to_stdout, warn


def judge(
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
    from ftest.runner.judge_check import check_judge
    from ftest.runner.measure import with_judge

    vocabulary = load_ontology(ontology)
    labelled = load_pairs(pairs)
    # The judge is this command's only model, so the model's flags are its own.
    main = model.settings()
    own = {key: getattr(main, key) for key in ("thinking", "extra_body", "seed")}
    settings = judging.settings(main, temperature=model.temperature or 0, **own)
    with with_judge(Grading(judge_kind=judging.kind), settings, cache, warn) as grading:
        verdicts = check_judge([pair for pair, _ in labelled], vocabulary, grading)
    kinds = {
        (False, True): "MISSED",
        (True, False): "FALSELY EQUAL",
        (None, True): "UNREADABLE",
        (None, False): "UNREADABLE",
    }
    outcomes = [kinds.get((verdict, same)) for verdict, (_, same) in zip(verdicts, labelled, strict=True)]
    to_stdout(
        f"  {outcome}: {pair.predicate}: {pair.extracted!r} for {pair.gold!r}"
        for outcome, (pair, _) in zip(outcomes, labelled, strict=True)
        if outcome
    )
    wrong = ", ".join(f"{outcomes.count(kind)} {kind.lower()}" for kind in dict.fromkeys(kinds.values()))
    to_stdout(f"judge {grading.judge_name}: {outcomes.count(None)}/{len(outcomes)} right; {wrong}")

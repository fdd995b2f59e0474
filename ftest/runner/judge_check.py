"""A judge's verdicts on pairs, reached as they are in a run."""

from collections.abc import Sequence

from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.scoring.statements.judge import ValuePair
from ftest.core.values import Values
from ftest.runner.grading import Grading


def check_judge(pairs: Sequence[ValuePair], ontology: Ontology, grading: Grading) -> list[bool | None]:
    """The table first; a model only for free text that the table leaves unmatched."""
    values, judge = Values(ontology.region, exact=grading.judge_kind == "exact"), grading.judge
    verdicts: list[bool | None] = []
    for pair in pairs:
        predicate = ontology.predicate(pair.predicate) or Predicate(pair.predicate)
        same = values.satisfies(predicate, pair.extracted, pair.gold)
        verdicts.append(judge([pair])[0] if judge and not same and predicate.value == "text" else same)
    return verdicts

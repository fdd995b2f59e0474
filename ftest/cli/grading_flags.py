"""The flags that say how a run is scored and gated."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from ftest.core.errors import InputError
from ftest.core.request.judge_settings import judge_settings
from ftest.core.request.settings import ModelSettings

if TYPE_CHECKING:
    from ftest.core.records.ontology import Ontology
    from ftest.core.results.gate import Gate

_JUDGES = ("table", "llm", "exact")

ScoringFlag = Annotated[
    str, Option("-scoring", metavar="METHOD", help="identity; or classic, the Go program's numbers.")
]


def scoring_method(spelt: str) -> Literal["identity", "classic"]:
    match spelt.lower():
        case "identity":
            return "identity"
        case "classic":
            return "classic"
    raise InputError(f"-scoring is identity or classic, not {spelt!r}")


@dataclass(frozen=True)
class JudgeFlags:
    judge: Annotated[
        str | None,
        Option(
            "-judge",
            metavar="JUDGE",
            help="Of free text: table (the ontology's synonyms), llm or exact. "
            "Default: $AATOOLKIT_FTEST_JUDGE, or table.",
        ),
    ] = None
    judge_model: Annotated[
        str | None,
        Option(
            "-judge-model", metavar="NAME", help="Default: $AATOOLKIT_FTEST_JUDGE_MODEL, or the first -model."
        ),
    ] = None
    judge_url: Annotated[
        str | None, Option("-judge-url", metavar="URL", help="Default: $AATOOLKIT_FTEST_JUDGE_URL, or -url.")
    ] = None

    @property
    def kind(self) -> str:
        kind = (self.judge or os.environ.get("AATOOLKIT_FTEST_JUDGE") or "table").lower()
        if kind not in _JUDGES:
            raise InputError(f"-judge is table, llm or exact, not {kind!r}")
        if kind != "llm" and (self.judge_model or self.judge_url):
            raise InputError("-judge-model and -judge-url need -judge llm")
        return kind

    def applied_to(self, ontology: "Ontology") -> "Ontology":
        from ftest.runner.grading import without_synonyms

        return without_synonyms(ontology) if self.kind == "exact" else ontology

    def settings(self, main: ModelSettings) -> ModelSettings | None:
        return (
            judge_settings(os.environ, main, self.judge_model, self.judge_url) if self.kind == "llm" else None
        )


@dataclass(frozen=True)
class GateFlags:
    min_accuracy: Annotated[
        str | None, Option("-min-accuracy", metavar="RATE", help="Fail if the lowest question is below this.")
    ] = None
    minimums: Annotated[
        list[str] | None,
        Option(
            "-min",
            metavar="NAME=RATE",
            help="Fail if statements, placeholders, immediate, banked, precision, immediate_precision or "
            "perfect is below this; may be repeated.",
        ),
    ] = None

    def gates(self) -> "list[Gate]":
        from ftest.core.results.gate import read_gates

        return read_gates(self.min_accuracy, self.minimums or [])

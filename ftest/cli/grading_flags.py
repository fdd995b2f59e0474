"""The flags that say how a run is scored and gated."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from ftest.cli.output import warn
from ftest.core.errors import InputError
from ftest.core.request.settings import ModelSettings

if TYPE_CHECKING:
    from ftest.core.records.ontology import Ontology
    from ftest.core.results.gate import Gate
    from ftest.core.scoring.judge import Judge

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

    @contextmanager
    def opened(self, main: ModelSettings, cache: Path | None) -> "Iterator[tuple[Judge | None, str]]":
        """The model judge if one is wanted, and the judge's name."""
        if self.kind != "llm":
            yield None, self.kind
            return
        from ftest.adapters.model.client import ModelClient
        from ftest.report.summary import drift_warning
        from ftest.runner.grading import model_judge
        from ftest.runner.sources import model_name

        settings = ModelSettings(
            model=self.judge_model or os.environ.get("AATOOLKIT_FTEST_JUDGE_MODEL") or main.model,
            url=self.judge_url or os.environ.get("AATOOLKIT_FTEST_JUDGE_URL") or main.url,
            api_key=main.api_key,
            temperature=0,
            max_tokens=main.max_tokens,
            timeout=main.timeout,
            jobs=main.jobs,
        )
        with closing(ModelClient(settings, cache, warn)) as client:
            yield model_judge(client), f"llm({model_name(client)})"
            if drift := client.drift():
                warn(f"the judge: {drift_warning(drift)}")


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

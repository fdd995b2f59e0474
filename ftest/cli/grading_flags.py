"""The flags that say how a run is scored and gated."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ftest.cli.flags import extra_fields
from ftest.core.errors import InputError
from ftest.core.request.settings import JudgeKind, ModelSettings, read_judge_kind, settings_for_judge

if TYPE_CHECKING:
    from ftest.core.records.ontology import Ontology
    from ftest.core.results.gate import Gate


ScoringFlag = Annotated[
    str, Option("-scoring", metavar="METHOD", help="identity; or classic, the Go program's numbers.")
]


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

    judge_temperature: Annotated[
        float | None, Option("-judge-temperature", metavar="T", min=0, help="Default: 0.")
    ] = None
    judge_max_tokens: Annotated[
        int | None, Option("-judge-max-tokens", metavar="N", min=1, help="Default: -max-tokens.")
    ] = None
    judge_thinking: Annotated[bool | None, Option("-judge-thinking", help="Let the judge reason first.")] = (
        None
    )
    judge_schema: Annotated[
        bool | None, Option("-judge-schema/-judge-no-schema", help="Default: as -schema.")
    ] = None
    judge_extra_body: Annotated[
        str | None,
        Option("-judge-extra-body", metavar="JSON", help="Further fields of the judge's requests."),
    ] = None

    @property
    def kind(self) -> JudgeKind:
        kind = read_judge_kind(os.environ, self.judge)
        if kind != "llm" and self._request_settings():
            raise InputError("-judge-model, -judge-url and the judge's other flags need -judge llm")
        return kind

    def settings(self, main: ModelSettings, **defaults: Any) -> ModelSettings | None:
        if self.kind != "llm":
            return None
        return settings_for_judge(os.environ, main, defaults | self._request_settings())

    def _request_settings(self) -> dict[str, Any]:
        given = {
            "model": self.judge_model,
            "url": self.judge_url,
            "temperature": self.judge_temperature,
            "max_tokens": self.judge_max_tokens,
            "thinking": self.judge_thinking,
            "schema": self.judge_schema,
            "extra_body": extra_fields(self.judge_extra_body, "-judge-extra-body") or None,
        }
        return {key: value for key, value in given.items() if value is not None}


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
            help="Fail if a question, a predicate, precision, immediate_precision or perfect is below this; "
            "may be repeated.",
        ),
    ] = None
    maximums: Annotated[
        list[str] | None,
        Option(
            "-max",
            metavar="NAME=N",
            help="Fail if a count of the summary (forbidden, invented_names, late, extra...) or the median "
            "or p95 seconds a turn is above this; may be repeated.",
        ),
    ] = None

    def gates(self, ontology: "Ontology") -> "list[Gate]":
        from ftest.core.results.gate import read_gates

        return read_gates(self.min_accuracy, self.minimums or [], self.maximums or [], ontology)

"""The flags that several commands share. A command takes a group as one parameter, without a default."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ftest.core.errors import InputError
from ftest.core.request.settings import (
    JudgeKind,
    ModelSettings,
    model_settings,
    read_judge_kind,
    settings_for_judge,
)

if TYPE_CHECKING:
    from ftest.core.records.ontology import Ontology
    from ftest.core.results.gate import Gate
    from ftest.core.results.run import Run
    from ftest.runner.sources import Sources

PathsArgument = Annotated[
    list[str], Argument(metavar="PATH...", help="A .json or .jsonl file, FILE.jsonl:LINE, or a folder.")
]
OntologyFlag = Annotated[
    str | None,
    Option(
        "-ontology",
        metavar="FILE",
        help="Predicates, types and prompt. Default: $AATOOLKIT_FTEST_ONTOLOGY, or built-in.",
    ),
]
TagFlag = Annotated[
    list[str] | None, Option("-tag", metavar="TAG", help="Only the fixtures with this tag; may be repeated.")
]
ScoringFlag = Annotated[
    str, Option("-scoring", metavar="METHOD", help="identity; or classic, the Go program's numbers.")
]
JsonFlag = Annotated[bool, Option("-json", help="Print JSON in place of text.")]


def _extra_fields(given: str | None, flag: str) -> dict[str, Any]:
    try:
        fields = json.loads(given or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{flag} is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise InputError(f"""{flag} must be a JSON object, such as '{{"top_p": 0.9}}'""")
    return fields


@dataclass(frozen=True)
class ModelFlags:
    """Each but `models` sets the field of that name in ModelSettings."""

    models: Annotated[
        list[str] | None,
        Option(
            "-model",
            metavar="NAME",
            help="A model of the server, FILE.gguf or hf:OWNER/REPO/FILE. "
            f"Default: $AATOOLKIT_FTEST_MODEL, or {ModelSettings.model}.",
        ),
    ] = None
    url: Annotated[
        str | None,
        Option(
            "-url",
            metavar="URL",
            help=f"The endpoint. Default: $AATOOLKIT_FTEST_URL, or {ModelSettings.url}.",
        ),
    ] = None
    temperature: Annotated[
        float | None,
        Option("-temperature", metavar="T", min=0, help="0 is greedy. Default: 0.2; a judge's, 0."),
    ] = None
    max_tokens: Annotated[int, Option("-max-tokens", metavar="N", min=1, help="The longest reply.")] = (
        ModelSettings.max_tokens
    )
    timeout: Annotated[float, Option("-timeout", metavar="SECONDS", help="For one reply.")] = (
        ModelSettings.timeout
    )
    retries: Annotated[
        int, Option("-retries", metavar="N", min=0, help="Further tries after a reply that cannot be read.")
    ] = ModelSettings.retries
    seed: Annotated[int | None, Option("-seed", metavar="N", help="For servers that take one.")] = None
    thinking: Annotated[bool, Option("-thinking", help="Let the model reason first.")] = False
    schema: Annotated[bool, Option("-schema/-no-schema", help="Hold the reply to a JSON schema.")] = True
    extra_body: Annotated[
        str | None, Option("-extra-body", metavar="JSON", help="An object of further request fields.")
    ] = None

    def all_settings(self, jobs: int = 1) -> list[ModelSettings]:
        """One for each -model."""
        given = {**vars(self), "extra_body": _extra_fields(self.extra_body, "-extra-body"), "jobs": jobs}
        names = given.pop("models") or [None]
        return [model_settings(os.environ, {**given, "model": name}) for name in names]

    def settings(self, jobs: int = 1) -> ModelSettings:
        """For the commands that work with one model."""
        first, *others = self.all_settings(jobs)
        if others:
            raise InputError("this command takes one -model; `ftest run` compares several")
        return first


@dataclass(frozen=True)
class SourceFlags:
    """Where each turn's Result comes from, and for which fixtures."""

    replay: Annotated[bool, Option("-replay", help="Use each turn's `recorded` in place of a model.")] = False
    extractor: Annotated[
        str | None,
        Option("-extractor", metavar="MODULE:FUNCTION", help="Use your function in place of a model."),
    ] = None
    together: Annotated[
        bool, Option("-together", help="Make one household of the fixtures that name none.")
    ] = False
    tags: TagFlag = None
    names: Annotated[
        list[str] | None,
        Option("-name", metavar="NAME", help="Only the fixture of this name; may be repeated."),
    ] = None
    jobs: Annotated[int, Option("-jobs", metavar="N", min=1, help="Fixtures, or households, at once.")] = 4
    cache: Annotated[
        Path | None, Option("-cache", metavar="DIR", help="Keep raw replies here, and reuse them.")
    ] = None

    def sources(self, model: ModelFlags, *, gold: bool = False, saved: "Sequence[Run]" = ()) -> "Sources":
        from ftest.runner.sources import Sources

        models = model.all_settings(self.jobs)
        return Sources(models, self.cache, self.replay, self.extractor, gold, saved)


@dataclass(frozen=True)
class JudgeFlags:
    """Who decides whether two free texts mean the same, and how a model is asked that."""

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
    judge_thinking: Annotated[
        bool | None,
        Option("-judge-thinking", help="Let the judge reason first."),
    ] = None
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
        if kind != "llm" and self._given():
            raise InputError("-judge-model, -judge-url and the judge's other flags need -judge llm")
        return kind

    def settings(self, main: ModelSettings, **defaults: Any) -> ModelSettings | None:
        """None unless a model judges. These flags win over `defaults`."""
        if self.kind != "llm":
            return None
        return settings_for_judge(os.environ, main, defaults | self._given())

    def _given(self) -> dict[str, Any]:
        given = {
            "model": self.judge_model,
            "url": self.judge_url,
            "temperature": self.judge_temperature,
            "max_tokens": self.judge_max_tokens,
            "thinking": self.judge_thinking,
            "schema": self.judge_schema,
            "extra_body": _extra_fields(self.judge_extra_body, "-judge-extra-body") or None,
        }
        return {key: value for key, value in given.items() if value is not None}


@dataclass(frozen=True)
class GateFlags:
    """The bounds that a run must keep."""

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

"""The flags that several commands share. A command takes a group as one parameter, without a default."""

import json
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ftest.core.errors import InputError
from ftest.core.request.settings import DEFAULT_MODEL, DEFAULT_URL, ModelSettings, from_environment

if TYPE_CHECKING:
    from ftest.runner.sources import Sources

Paths = Annotated[list[str], Argument(metavar="PATH...", help="A .json or .jsonl file, or a folder of them.")]
OntologyFlag = Annotated[
    str | None, Option("-ontology", metavar="FILE", help="Predicates, types and prompt. Default: built in.")
]
TagFlag = Annotated[
    list[str] | None, Option("-tag", metavar="TAG", help="Only the fixtures with this tag; may be repeated.")
]
JsonFlag = Annotated[bool, Option("-json", help="Print JSON in place of text.")]


@dataclass(frozen=True)
class ModelFlags:
    models: Annotated[
        list[str] | None,
        Option(
            "-model",
            metavar="NAME",
            help="A model of the server, FILE.gguf or hf:OWNER/REPO/FILE. "
            f"Default: $AATOOLKIT_FTEST_MODEL, or {DEFAULT_MODEL}.",
        ),
    ] = None
    url: Annotated[
        str | None,
        Option("-url", metavar="URL", help=f"The endpoint. Default: $AATOOLKIT_FTEST_URL, or {DEFAULT_URL}."),
    ] = None
    temperature: Annotated[float, Option("-temperature", metavar="T", min=0, help="0 is greedy.")] = 0.2
    max_tokens: Annotated[int, Option("-max-tokens", metavar="N", min=1, help="The longest reply.")] = 2048
    timeout: Annotated[float, Option("-timeout", metavar="SECONDS", help="For one reply.")] = 300
    seed: Annotated[int | None, Option("-seed", metavar="N", help="For servers that take one.")] = None
    thinking: Annotated[bool, Option("-thinking", help="Let the model reason first.")] = False
    schema: Annotated[bool, Option("-schema/-no-schema", help="Hold the reply to a JSON schema.")] = True
    extra_body: Annotated[
        str | None, Option("-extra-body", metavar="JSON", help="An object of further request fields.")
    ] = None

    def all_settings(self, jobs: int = 1) -> list[ModelSettings]:
        """One for each -model."""
        if not 0 < self.timeout < math.inf or not math.isfinite(self.temperature):
            raise InputError("-timeout must be a number above 0, and -temperature a number")
        return [
            replace(
                from_environment(os.environ, model, self.url),
                temperature=self.temperature,
                max_tokens=self.max_tokens,
                timeout=self.timeout,
                seed=self.seed,
                thinking=self.thinking,
                schema=self.schema,
                extra_body=self._extra_fields(),
                jobs=jobs,
            )
            for model in self.models or [""]
        ]

    def settings(self, jobs: int = 1) -> ModelSettings:
        """For the commands that work with one model."""
        first, *others = self.all_settings(jobs)
        if others:
            raise InputError("this command takes one -model; `ftest run` compares several")
        return first

    def _extra_fields(self) -> dict[str, Any]:
        try:
            fields = json.loads(self.extra_body or "{}")
        except (ValueError, RecursionError) as error:
            raise InputError(f"-extra-body is not JSON: {error}") from None
        if not isinstance(fields, dict):
            raise InputError("""-extra-body must be a JSON object, such as '{"top_p": 0.9}'""")
        return fields


@dataclass(frozen=True)
class SourceFlags:
    """Where each turn's Result comes from, and for which fixtures."""

    replay: Annotated[bool, Option("-replay", help="Use each turn's `recorded` in place of a model.")] = False
    extractor: Annotated[
        str | None,
        Option("-extractor", metavar="MODULE:FUNCTION", help="Use your function in place of a model."),
    ] = None
    together: Annotated[
        bool, Option("-together", help="Take the fixtures as successive conversations of one speaker.")
    ] = False
    tags: TagFlag = None
    jobs: Annotated[int, Option("-jobs", metavar="N", min=1, help="Fixtures at once.")] = 4
    cache: Annotated[
        Path | None, Option("-cache", metavar="DIR", help="Keep raw replies here, and reuse them.")
    ] = None

    def sources(self, model: ModelFlags, *, gold: bool = False) -> "Sources":
        from ftest.runner.sources import Sources

        models = model.all_settings(1 if self.together else self.jobs)
        return Sources(models, self.cache, self.replay, self.extractor, gold)

"""The flags that several commands share. A command takes a group as one parameter, without a default."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ftest.core.errors import InputError
from ftest.core.request.settings import DEFAULT_MODEL, DEFAULT_URL, ModelSettings, from_environment

if TYPE_CHECKING:
    from ftest.core.results.run import Run
    from ftest.runner.sources import Sources

Paths = Annotated[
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
NameFlag = Annotated[
    list[str] | None, Option("-name", metavar="NAME", help="Only the fixture of this name; may be repeated.")
]
JsonFlag = Annotated[bool, Option("-json", help="Print JSON in place of text.")]


def extra_fields(given: str | None, flag: str) -> dict[str, Any]:
    try:
        fields = json.loads(given or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{flag} is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise InputError(f"""{flag} must be a JSON object, such as '{{"top_p": 0.9}}'""")
    return fields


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
    temperature: Annotated[
        float | None,
        Option("-temperature", metavar="T", min=0, help="0 is greedy. Default: 0.2; a judge's, 0."),
    ] = None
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
        if not 0 < self.timeout < math.inf or not math.isfinite(self.temperature or 0):
            raise InputError("-timeout must be a number above 0, and -temperature a number")
        return [
            replace(
                from_environment(os.environ, model, self.url),
                temperature=ModelSettings.temperature if self.temperature is None else self.temperature,
                max_tokens=self.max_tokens,
                timeout=self.timeout,
                seed=self.seed,
                thinking=self.thinking,
                schema=self.schema,
                extra_body=extra_fields(self.extra_body, "-extra-body"),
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
    names: NameFlag = None
    jobs: Annotated[int, Option("-jobs", metavar="N", min=1, help="Fixtures at once.")] = 4
    cache: Annotated[
        Path | None, Option("-cache", metavar="DIR", help="Keep raw replies here, and reuse them.")
    ] = None

    def sources(self, model: ModelFlags, *, gold: bool = False, saved: "Sequence[Run]" = ()) -> "Sources":
        from ftest.runner.sources import Sources

        models = model.all_settings(1 if self.together else self.jobs)
        return Sources(models, self.cache, self.replay, self.extractor, gold, saved)

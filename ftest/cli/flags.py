"""The flags that several commands share. A command takes a group as one parameter, without a default."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ftest.core.errors import InputError
from ftest.core.request.settings import ModelSettings, model_settings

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
    seed: Annotated[int | None, Option("-seed", metavar="N", help="For servers that take one.")] = None
    thinking: Annotated[bool, Option("-thinking", help="Let the model reason first.")] = False
    schema: Annotated[bool, Option("-schema/-no-schema", help="Hold the reply to a JSON schema.")] = True
    extra_body: Annotated[
        str | None, Option("-extra-body", metavar="JSON", help="An object of further request fields.")
    ] = None

    def all_settings(self, jobs: int = 1) -> list[ModelSettings]:
        """One for each -model."""
        given = {**vars(self), "extra_body": extra_fields(self.extra_body, "-extra-body"), "jobs": jobs}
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

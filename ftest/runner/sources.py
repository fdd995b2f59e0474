"""Who answers in a run, and what the report calls them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from ftest.core.errors import InputError
from ftest.core.records.extraction import Context
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import Drift, Source
from ftest.runner.extractors import (
    Extractor,
    ensure_recorded,
    function_extractor,
    gold_player,
    model_extractor,
    replayer,
)

if TYPE_CHECKING:
    from ftest.adapters.model.client import ModelClient


@dataclass(frozen=True)
class Answerer:
    source: Source
    name: str
    extractor: Callable[[Fixture, int], Extractor]  # for a fixture and a repeat
    drift: Callable[[], Drift | None] = lambda: None

    @property
    def sees_context(self) -> bool:
        """A recording cannot take up the known entities' handles, and gains nothing from threads."""
        return self.source in ("live", "extractor")


def from_model(client: "ModelClient") -> Answerer:
    return Answerer(
        "live", model_name(client), lambda _, repeat: model_extractor(client, repeat), client.drift
    )


def model_name(client: "ModelClient") -> str:
    """A model file goes by its name alone: its folder is of no use in a shared fixture or report."""
    model = client.settings.model
    return PurePath(model).name if client.embedded and not model.startswith("hf:") else model


def from_function(function: Callable[[Context], object], name: str) -> Answerer:
    return Answerer("extractor", name, lambda *_: function_extractor(function))


def from_recordings(fixtures: Sequence[Fixture]) -> Answerer:
    ensure_recorded(fixtures)
    models = dict.fromkeys(fixture.model or "an unnamed model" for fixture in fixtures)
    return Answerer("replay", ", ".join(models), lambda fixture, _: replayer(fixture))


def from_gold(fixtures: Sequence[Fixture], ontology: Ontology) -> Answerer:
    if bare := [f"{fixture.place}: -gold needs a gold block" for fixture in fixtures if not fixture.gold]:
        raise InputError(*bare)
    return Answerer("gold", "gold", lambda fixture, _: gold_player(fixture, ontology))

"""Who answers in a run, and what the report calls them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from ftest.adapters.user_function import load_function
from ftest.core.errors import InputError
from ftest.core.records.extraction import Context
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.request.settings import ModelSettings, RequestSettings
from ftest.core.results.run import Drift, Run, Source
from ftest.runner.extractors import (
    Extractor,
    ensure_recorded,
    function_extractor,
    gold_player,
    model_extractor,
    replayer,
    usual_request,
)

if TYPE_CHECKING:
    from ftest.adapters.model.client import ModelClient

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Answerer:
    source: Source
    name: str
    extractor: Callable[[Fixture, int], Extractor]  # for a fixture and a repeat
    drift: Callable[[], Drift | None] = lambda: None
    close: Callable[[], None] = lambda: None
    settings: RequestSettings | None = None
    request: Callable[[Ontology], Mapping[str, Any] | None] = lambda _: None
    instant: bool = False  # its answers are there already, so threads gain nothing
    file: str | None = None  # the saved run that holds them

    @property
    def sees_context(self) -> bool:
        """A recording cannot take up the known entities' handles."""
        return self.source in ("live", "extractor")


@dataclass(frozen=True)
class Sources:
    """The models to ask, unless one of the others stands in for them."""

    models: Sequence[ModelSettings]
    cache: Path | None = None
    replay: bool = False
    extractor: str | Callable[[Context], object] | None = None
    gold: bool = False
    saved: Sequence[Run] = ()

    def __post_init__(self) -> None:
        given = {
            "-replay": self.replay,
            "-extractor": self.extractor,
            "-gold": self.gold,
            "-from": self.saved,
        }
        chosen = [flag for flag, value in given.items() if value]
        if len(chosen) > 1:
            raise InputError(f"{' and '.join(chosen)} each stand in for the model: choose one")
        if chosen and len(self.models) > 1:
            raise InputError(f"several -model flags need a live run, without {chosen[0]}")

    @property
    def use_schema(self) -> bool:
        return not (self.replay or self.extractor or self.gold or self.saved) and self.models[0].schema

    def answerers(self, fixtures: Sequence[Fixture], ontology: Ontology, warn: Warn) -> list[Answerer]:
        if self.replay:
            return [from_recordings(fixtures)]
        if self.gold:
            return [from_gold(fixtures, ontology)]
        if self.extractor:
            return [from_function(self.extractor)]
        from ftest.adapters.model.client import ModelClient
        from ftest.runner.listing import require_listing

        clients = [ModelClient(settings, self.cache, warn) for settings in self.models]
        if len(clients) > 1:
            require_listing(clients)
        return list(map(from_model, clients))


def from_model(client: "ModelClient") -> Answerer:
    return Answerer(
        "live",
        model_name(client),
        lambda _, repeat: model_extractor(client, repeat),
        drift=client.drift,
        close=client.close,
        settings=settings_of(client),
        request=lambda ontology: {**usual_request(client, ontology), "model": model_name(client)},
    )


def settings_of(client: "ModelClient") -> RequestSettings:
    public = replace(client.public_settings, model=model_name(client))
    return RequestSettings(**{key.name: getattr(public, key.name) for key in fields(RequestSettings)})


def model_name(client: "ModelClient") -> str:
    """A model file goes by its name alone: its folder is of no use in a shared fixture or report."""
    model = client.settings.model
    return PurePath(model).name if client.embedded and not model.startswith("hf:") else model


def from_function(given: str | Callable[[Context], object]) -> Answerer:
    function = load_function(given) if isinstance(given, str) else given
    name = given if isinstance(given, str) else getattr(given, "__name__", "extractor")
    return Answerer("extractor", name, lambda *_: function_extractor(function))


def from_recordings(fixtures: Sequence[Fixture]) -> Answerer:
    ensure_recorded(fixtures)
    models = dict.fromkeys(fixture.model or "an unnamed model" for fixture in fixtures)
    return Answerer("replay", ", ".join(models), lambda fixture, _: replayer(fixture), instant=True)


def from_gold(fixtures: Sequence[Fixture], ontology: Ontology) -> Answerer:
    if bare := [f"{fixture.place}: -gold needs a gold block" for fixture in fixtures if not fixture.gold]:
        raise InputError(*bare)
    return Answerer("gold", "gold", lambda fixture, _: gold_player(fixture, ontology), instant=True)

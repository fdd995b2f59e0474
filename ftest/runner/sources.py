"""Who answers in a run, and what the report calls them.

`Sources` is what the user chose. It gives an `Answerer` for each Run, and that gives an `Extractor` for each
pass through a fixture.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path, PurePath
from threading import Lock
from typing import TYPE_CHECKING, Any

from ftest.adapters.user_function import load_function
from ftest.core.errors import InputError, Warn
from ftest.core.phrasing import nearest
from ftest.core.records.extraction import Context
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.request.drift import listed_as
from ftest.core.request.settings import ModelSettings, RequestSettings
from ftest.core.results.run import Drift, Run, Source
from ftest.runner.extractors import (
    Extractor,
    ensure_recorded,
    function_extractor,
    gold_player,
    model_extractor,
    recorded_player,
    usual_request,
)

if TYPE_CHECKING:
    from ftest.adapters.model.client import ModelClient


@dataclass(frozen=True)
class Answerer:
    """One source of answers, with what a Run records about it."""

    source: Source
    name: str
    extractor: Callable[[Fixture, int], Extractor]  # makes a fresh one, for a fixture and a repeat
    drift: Callable[[], Drift | None] = lambda: None  # whether another model answered
    close: Callable[[], None] = lambda: None
    settings: RequestSettings | None = None
    request: Callable[[Ontology], Mapping[str, Any] | None] = lambda _: None  # what all turns share
    instant: bool = False  # its answers are there already, so threads gain nothing
    file: str | None = None  # the saved run that holds them
    saw_earlier: Callable[[Fixture], bool] | None = None  # of answers that exist already

    @property
    def ignores_context(self) -> bool:
        """Gold's answers are there already too, but it puts them on the handles that the context shows."""
        return self.instant and self.source != "gold"

    def sees_earlier(self, fixture: Fixture) -> bool:
        """Whether this fixture's answers are given with sight of its household's earlier conversations."""
        if self.saw_earlier:
            return self.saw_earlier(fixture)
        return self.source in ("live", "extractor") or (self.source == "gold" and bool(fixture.household))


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
        """Whether a model answers, and is held to the reply's schema."""
        return not (self.replay or self.extractor or self.gold or self.saved) and self.models[0].schema

    def answerers(self, fixtures: Sequence[Fixture], ontology: Ontology, warn: Warn) -> list[Answerer]:
        """One for each model, or the one that stands in for them. Nothing is contacted yet."""
        if self.replay:
            return [_from_recordings(fixtures)]
        if self.gold:
            return [_from_gold(fixtures, ontology)]
        if self.extractor:
            return [_from_function(self.extractor)]
        from ftest.adapters.model.client import ModelClient

        clients = [ModelClient(settings, self.cache, warn) for settings in self.models]
        if len(clients) > 1:
            _require_listing(clients)
        return list(map(from_model, clients))


def from_model(client: "ModelClient") -> Answerer:
    return Answerer(
        "live",
        _model_name(client),
        lambda _, repeat: model_extractor(client, repeat),
        drift=client.drift,
        close=client.close,
        settings=saved_settings(client),
        request=lambda ontology: {**usual_request(client, ontology), "model": _model_name(client)},
    )


def saved_settings(client: "ModelClient") -> RequestSettings:
    """How the client asks, with no key, password or folder in it."""
    public = replace(client.public_settings, model=_model_name(client))
    return RequestSettings(**{key.name: getattr(public, key.name) for key in fields(RequestSettings)})


def _model_name(client: "ModelClient") -> str:
    """A model file goes by its name alone: its folder is of no use in a shared fixture or report."""
    model = client.settings.model
    if client.embedded and not model.startswith("hf:"):
        return PurePath(model).name
    return model


def _from_function(given: str | Callable[[Context], object]) -> Answerer:
    if isinstance(given, str):
        function, name = load_function(given), given
    else:
        function, name = given, getattr(given, "__name__", "extractor")
    return Answerer("extractor", name, lambda *_: function_extractor(function))


def _from_recordings(fixtures: Sequence[Fixture]) -> Answerer:
    ensure_recorded(fixtures)
    models = dict.fromkeys(fixture.model or "an unnamed model" for fixture in fixtures)
    return Answerer(
        "replay",
        ", ".join(models),
        lambda fixture, _: recorded_player(fixture),
        instant=True,
        saw_earlier=lambda fixture: bool(fixture.household or fixture.earlier),
    )


def _from_gold(fixtures: Sequence[Fixture], ontology: Ontology) -> Answerer:
    described = {fixture.household for fixture in fixtures if fixture.household and fixture.remembered}
    bare = [fixture for fixture in fixtures if not fixture.has_gold and fixture.household not in described]
    if bare:
        raise InputError(*(f"{fixture.place}: -gold needs a gold block" for fixture in bare))
    return Answerer("gold", "gold", lambda fixture, _: gold_player(fixture, ontology), instant=True)


def _require_listing(clients: Sequence["ModelClient"]) -> None:
    """Have the clients check their names before the first real call, so a cached run needs no server."""
    check = cache(lambda: _ensure_listed(clients))
    lock = Lock()

    def before_call() -> None:
        with lock:
            check()

    for client in clients:
        client.before_call = before_call


def _ensure_listed(clients: Sequence["ModelClient"]) -> None:
    """mlx-serve answers an unknown name with its default model, which would be compared with itself."""
    served = [client for client in clients if not client.embedded]
    listed = served[0].listed_models() if served else None
    if listed is None:
        return
    faults = []
    first_names: dict[str, str] = {}  # by the id of the model that answers to them
    for client in served:
        name = client.settings.model
        entry = listed_as(name, listed)
        if entry is None:
            offered = nearest(name, list(listed)) or ", ".join(list(listed)[:10]) or "nothing"
            faults.append(f"-model {name}: {client.where} does not list it; it has {offered}")
        elif first_names.setdefault(listed[entry], name) != name:
            first = first_names[listed[entry]]
            faults.append(
                f"-model {name} and -model {first} are one model at {client.where}: {listed[entry]}"
            )
    if faults:
        raise InputError(*faults)

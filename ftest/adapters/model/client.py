"""The model as the rest of ftest sees it: a server or an embedded model, behind an optional cache."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ftest.adapters.model.address import parse_address
from ftest.adapters.model.cache import Cache, cache_keys
from ftest.adapters.model.completion import Completion, OnTokens
from ftest.adapters.model.cuts import CutCheck
from ftest.adapters.model.embedded import embedded_model
from ftest.adapters.model.masking import mask_reply, masked_fields
from ftest.core.errors import EndpointError, InputError, Warn
from ftest.core.records.extraction import Usage
from ftest.core.reply.text import raw_text
from ftest.core.request.body import chat_request, rejection_warning
from ftest.core.request.drift import is_listed, same_model
from ftest.core.request.settings import ModelSettings
from ftest.core.results.run import Drift

if TYPE_CHECKING:
    from ftest.adapters.model.endpoint import Endpoint

_THINKING_WITH_SCHEMA = "-thinking: on some servers a schema leaves a model no room to think; add -no-schema"
_NO_REASONING = (
    "-thinking: a reply shows no reasoning; a model may copy the ontology's examples, which have none"
)


@dataclass(frozen=True, slots=True)
class Reply:
    body: dict[str, Any]  # with no key or password in it
    usage: Usage
    rejected: tuple[str, ...] = ()  # `as_sent` makes of these the request that was sent


class ModelClient:
    """Safe to share between threads. Nothing is imported, loaded or contacted until a call needs it."""

    def __init__(
        self,
        settings: ModelSettings,
        cache: Path | None = None,
        warn: Warn = lambda _: None,
        progress: OnTokens | None = None,
    ) -> None:
        self.settings = settings
        self.before_call: Callable[[], None] = lambda: None  # a check that a reply from the cache can skip
        self._embedded = embedded_model(settings)
        self._address = parse_address(settings.url, settings.api_key, settings.key_variable)
        self._cache = Cache(cache, self._warn_once) if cache else None
        self._cuts = CutCheck(self.where)
        self._warn, self._progress = warn, progress
        self._warned: dict[str, object] = {}
        self._lock = threading.RLock()
        self._endpoint: Endpoint | None = None
        self._cannot_start: InputError | EndpointError | None = None
        self._called = False
        self._listed: bool | None = None  # None: not asked yet
        self._answered_as: str | None = None
        self._unlisted = False

    @property
    def embedded(self) -> bool:
        return self._embedded is not None

    @property
    def where(self) -> str:
        """The endpoint, safe to show."""
        return "llama.cpp, embedded" if self._embedded else self._address.base

    @property
    def public_settings(self) -> ModelSettings:
        """The settings, safe to save."""
        extra_body = masked_fields(self.settings.extra_body, self._address.secrets)
        return replace(self.settings, url=self.where, api_key=None, extra_body=extra_body)

    def complete(
        self,
        messages: Sequence[Mapping[str, Any]],
        schema: Mapping[str, Any] | None,
        repeat: int = 1,
        *,
        retry: int = 0,
        max_tokens: int | None = None,
    ) -> Reply:
        """The model's reply to these messages, from the cache if it is there.

        Each `repeat`, and each `retry` of it, is a sample of its own. Raises EndpointError; or InputError, if
        the cache folder or the embedded model is unusable.
        """
        settings = replace(self.settings, max_tokens=max_tokens) if max_tokens else self.settings
        request = chat_request(settings, messages, schema, repeat, retry)
        if self.settings.thinking and "response_format" in request:
            self._warn_once(_THINKING_WITH_SCHEMA)
        reply = self._reply(request, repeat, retry)
        if self.settings.thinking and not (raw_text(reply.body)[1] or reply.usage.reasoning_tokens):
            self._warn_once(_NO_REASONING)
        return reply

    def prepare(self) -> None:
        """Does now what the first call would: checks the cache folder, and loads an embedded model."""
        self._connect()

    def listed_models(self) -> dict[str, str] | None:
        """As `Endpoint.models`. Raises EndpointError if the server is down."""
        return {self.settings.model: self.settings.model} if self._embedded else self._connect().models()

    def drift(self) -> Drift | None:
        """How the model that gave the replies so far differs from the one asked for."""
        if self._answered_as:
            return Drift(self.settings.model, self._answered_as)
        if self._unlisted or (self._called and not self._is_listed()):
            return Drift(self.settings.model, None)
        return None

    def close(self) -> None:
        self._cannot_start = EndpointError("the run was stopped", down=True)
        endpoint, self._endpoint = self._endpoint, None
        if endpoint:
            endpoint.close()
        if self._embedded:
            self._embedded.stop()

    def _reply(self, request: Mapping[str, Any], repeat: int, retry: int) -> Reply:
        completion, from_cache = self._kept_or_new(request, repeat, retry)
        for part in completion.rejected:
            self._warn_once(rejection_warning(part))
        answered_as = completion.body.get("model")
        is_named = isinstance(answered_as, str) and answered_as and not self._embedded
        if is_named and not same_model(self.settings.model, str(answered_as)):
            self._answered_as = answered_as
        if completion.unlisted:
            self._unlisted = True
        return Reply(completion.body, completion.usage(from_cache=from_cache), completion.rejected)

    def _kept_or_new(self, request: Mapping[str, Any], repeat: int, retry: int) -> tuple[Completion, bool]:
        """The completion, and whether it came from the cache."""
        if not self._cache:
            return self._call(request), False
        keys = cache_keys((self._embedded or self._address).identity, request, repeat, retry)
        with self._cache.reserved(keys[0]):
            for key in keys:
                if kept := self._cache.get(key):
                    # An earlier release may have kept it unmasked.
                    if mask_reply(kept.body, self._address.secrets, request):
                        self._cache.put(key, kept)
                    return kept, True
            completion = self._call(request)
            self._cache.put(keys[0], completion)
        return completion, False

    def _call(self, request: Mapping[str, Any]) -> Completion:
        self.before_call()
        endpoint = self._connect()
        # Waiting for a slot here keeps the wait out of -timeout.
        with self._embedded.slot() if self._embedded else nullcontext():
            completion = endpoint.complete(request, self._progress)
        self._called = True
        if not self._embedded:
            self._cuts.ensure_whole(request, completion, endpoint.complete)
        mask_reply(completion.body, self._address.secrets, request)
        return replace(completion, unlisted=self._cache is not None and not self._is_listed())

    def _is_listed(self) -> bool:
        """mlx-serve answers any name with its default model and echoes the name; only its list tells."""
        with self._lock:
            if self._listed is None:
                listed = None
                with suppress(EndpointError):
                    listed = self.listed_models()
                self._listed = listed is None or is_listed(self.settings.model, listed)
            return self._listed

    def _connect(self) -> "Endpoint":
        """The endpoint, started once. A failure to start is raised again at every later call."""
        if endpoint := self._endpoint:
            return endpoint
        with self._lock:
            if self._cannot_start:
                raise self._cannot_start.with_traceback(None)
            try:
                self._endpoint = self._endpoint or self._start()
            except (InputError, EndpointError) as error:
                self._cannot_start = error
                raise
            return self._endpoint

    def _start(self) -> "Endpoint":
        if self._cache:
            self._cache.prepare()
        address = self._embedded.start() if self._embedded else self._address
        from ftest.adapters.model.endpoint import Endpoint

        endpoint = Endpoint(address, self.settings.timeout)
        if not self._embedded and self.settings.model.lower().endswith(".gguf"):
            _ensure_served(self.settings.model, endpoint, self.where)
        return endpoint

    def _warn_once(self, warning: str) -> None:
        mine = object()  # setdefault is atomic, so only one thread finds its own
        if self._warned.setdefault(warning, mine) is mine:
            self._warn(warning)


def _ensure_served(name: str, endpoint: "Endpoint", where: str) -> None:
    """A .gguf that is neither a file here nor a model of the server is a mistyped path."""
    try:
        listed = endpoint.models()
    except EndpointError:
        raise InputError(f"-model {name}: no such file, and no server answers at {where}") from None
    if listed is not None and not is_listed(name, listed):
        endpoint.close()
        raise InputError(f"-model {name}: no such file, and {where} does not list it")

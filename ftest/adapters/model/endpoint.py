"""An OpenAI-compatible server: retries, rejected fields, and knowing when it is down."""

import json
import random
import threading
import time
from collections.abc import Mapping
from typing import Any

from ftest.adapters.model.address import Address
from ftest.adapters.model.completion import Completion, OnTokens, is_completion
from ftest.adapters.model.failures import RequestFailure
from ftest.adapters.model.transport import Connections
from ftest.core.errors import EndpointError
from ftest.core.request.body import as_sent, rejected_parts

ATTEMPTS = 3
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 120.0
PROBE_SECONDS = 30.0
LISTING_SECONDS = 10.0
# A run's remaining calls come in quick succession; a person's retry comes later, and is really tried.
DOWN_SECONDS = 2.0


class Endpoint:
    """Safe to share between threads."""

    def __init__(self, address: Address, timeout: float) -> None:
        self._address, self._timeout = address, timeout
        self._connections = Connections(address)
        self._rejected: tuple[str, ...] = ()
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._failing_since: float | None = None  # the end of the first failed call since one worked
        self._down_message, self._down_until = "", 0.0

    def complete(self, request: Mapping[str, Any], progress: OnTokens | None = None) -> Completion:
        """Raises EndpointError once retries are spent; at once, for a moment after the server was down."""
        if progress:  # someone is watching, and may just have started the server
            request = {**request, "stream": True, "stream_options": {"include_usage": True}}
        else:
            self._refuse_if_down()
        started = time.monotonic()
        try:
            completion = self._negotiate(request, progress)
        except RequestFailure as fault:
            raise self._give_up(fault, request, started) from None
        self._failing_since, self._down_until = None, 0.0
        return completion

    def models(self) -> dict[str, str] | None:
        """Each name that the server lists, in order, with its model's id; None if it has no usable list."""
        timeout = min(self._timeout, LISTING_SECONDS)
        try:
            response = self._connections.exchange("models", None, timeout)
        except RequestFailure as fault:
            if fault.kind in ("unreachable", "silent"):
                raise EndpointError(fault.message(self._address, timeout), down=True) from None
            return None
        listed = response.body.get("data") if isinstance(response.body, dict) else response.body
        if response.status != 200 or not isinstance(listed, list):
            return None
        ids: dict[str, str] = {}
        for model in listed:
            if isinstance(model, dict) and (names := _names(model)):
                ids |= dict.fromkeys(names, names[0])
        return ids or None

    def close(self) -> None:
        self._closed.set()
        self._connections.close()

    def _negotiate(self, request: Mapping[str, Any], progress: OnTokens | None) -> Completion:
        """Changes what the server objects to. A change is kept only if it helped."""
        rejected = self._rejected
        while True:
            sent = as_sent(request, rejected)
            try:
                body, seconds = self._persist(json.dumps(sent, separators=(",", ":")).encode(), progress)
            except RequestFailure as fault:
                more = rejected_parts(sent, fault.detail) if fault.status in (400, 422, 501) else []
                if not more:
                    raise
                rejected = (*rejected, *more)
            else:
                self._rejected = tuple(dict.fromkeys((*self._rejected, *rejected)))
                return Completion(body, seconds, rejected)

    def _persist(self, data: bytes, progress: OnTokens | None) -> tuple[dict[str, Any], float]:
        """The body and its seconds, trying again after a fault that may pass."""
        for attempt in range(ATTEMPTS - 1):
            try:
                return self._attempt(data, self._timeout, progress)
            except RequestFailure as fault:
                pause = max(fault.retry_after or 0, FIRST_PAUSE * 2**attempt * random.uniform(1, 1.25))
                if not fault.transient or pause > LONGEST_PAUSE or self._closed.wait(pause):
                    raise
        return self._attempt(data, self._timeout, progress)

    def _attempt(
        self, data: bytes, timeout: float, progress: OnTokens | None
    ) -> tuple[dict[str, Any], float]:
        started = time.monotonic()
        response = self._connections.exchange("chat/completions", data, timeout, progress)
        if response.status >= 300 or not is_completion(response.body):
            raise RequestFailure.of(response)
        return response.body, time.monotonic() - started

    def _refuse_if_down(self) -> None:
        now = time.monotonic()
        if now < self._down_until:
            self._down_until = now + DOWN_SECONDS
            raise EndpointError(self._down_message, down=True)

    def _give_up(self, fault: RequestFailure, request: Mapping[str, Any], started: float) -> EndpointError:
        """The error for a failed call. If the server is down, the next calls get the same one untried."""
        message = fault.message(self._address, self._timeout)
        with self._lock:
            if time.monotonic() >= self._down_until:
                is_down = fault.fatal or (fault.may_be_outage and self._is_outage(request, started))
                if not is_down:
                    return EndpointError(message)
                self._down_message = message
            self._down_until = time.monotonic() + DOWN_SECONDS
            return EndpointError(self._down_message, down=True)

    def _is_outage(self, request: Mapping[str, Any], started: float) -> bool:
        """After two failures one after the other, a trivial request tells hard turns from a dead server."""
        since = self._failing_since
        if since is None:
            self._failing_since = time.monotonic()
        if since is None or started < since or self._closed.is_set():
            return False
        probe = {"model": request["model"], "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
        data = json.dumps(as_sent(probe, self._rejected)).encode()
        try:
            self._attempt(data, min(self._timeout, PROBE_SECONDS), None)
        except RequestFailure as fault:
            if fault.may_be_outage and self._failing_since is not None:
                return True
        self._failing_since = None
        return False


def _names(model: Mapping[str, Any]) -> list[str]:
    """Its id, then its aliases. mlx-serve has listed those under `alias` since 26.10.1."""
    names = [model.get("id")]
    for key in ("alias", "aliases"):
        names += model[key] if isinstance(model.get(key), list) else [model.get(key)]
    return [name for name in names if isinstance(name, str) and name]

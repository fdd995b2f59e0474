"""One HTTP exchange through the openai package, which no other module imports."""

import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import httpx2
import openai

from ftest.adapters.endpoint_address import Address
from ftest.adapters.endpoint_body import assemble_stream, parse_body
from ftest.adapters.endpoint_faults import Fault, Response
from ftest.core.reply import MAX_REPLY_BYTES

CONNECT_SECONDS = 5.0
_EVENT_OVERHEAD = 16  # a stream wraps every token in a JSON object of its own


class _Client(openai.OpenAI):
    """Sends only the headers that ftest gives it: none made from the OPENAI_* variables."""

    headers: dict[str, str]

    def _build_headers(self, options: object, *, retries_taken: int = 0) -> httpx2.Headers:
        return httpx2.Headers(self.headers)

    def _make_status_error_from_response(self, response: httpx2.Response) -> openai.APIStatusError:
        return openai.APIStatusError("", response=response, body=None)


class Connections:
    """A client for each request in flight: a shared pool walks all its connections on every request."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: list[_Client] = []
        self._closed = False
        self._tls: ssl.SSLContext | None = None

    def exchange(
        self, route: str, data: bytes | None, timeout: float, progress: Callable[[int], None] | None = None
    ) -> Response:
        """POSTs the data, or GETs without any. Raises Fault if no whole response comes in time."""
        deadline = time.monotonic() + timeout
        try:
            with self._client() as client, closing(self._send(client, route, data, timeout)) as response:
                return Response(response.status_code, _body(response, deadline, progress), response.headers)
        except openai.APIConnectionError as error:
            raise _fault(error.__cause__ or error) from None
        except (httpx2.HTTPError, OSError) as error:
            raise _fault(error) from None

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def _send(self, client: _Client, route: str, data: bytes | None, timeout: float) -> httpx2.Response:
        options: Any = {"timeout": httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS))}
        path = self._address.path(route)
        response: Any
        try:
            if data is None:
                response = client.get(path, cast_to=httpx2.Response, options=options, stream=True)
            else:
                response = client.post(
                    path, cast_to=httpx2.Response, content=data, options=options, stream=True
                )
        except openai.APIStatusError as error:
            return error.response
        assert isinstance(response, httpx2.Response)
        return response

    @contextmanager
    def _client(self) -> Iterator[_Client]:
        try:
            client = self._idle.pop()
        except IndexError:
            client = self._new_client()
        try:
            yield client
        except BaseException:
            client.close()  # hanging up tells the server to stop writing
            raise
        if self._closed:
            client.close()
        else:
            self._idle.append(client)

    def _new_client(self) -> _Client:
        address = self._address
        if self._tls is None:  # loading certificates is slow, and plain HTTP needs none
            secure = address.base.startswith("https:")
            self._tls = httpx2.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            http = httpx2.Client(verify=self._tls, trust_env=not address.local, follow_redirects=False)
        except (ImportError, ValueError, httpx2.InvalidURL):
            raise Fault(
                "unreachable", "the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is unusable"
            ) from None
        client = _Client(api_key="unused", base_url=address.base, max_retries=0, http_client=http)
        client.headers = {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "ftest",
        }
        if address.authorization:
            client.headers["Authorization"] = address.authorization
        return client


def _body(response: httpx2.Response, deadline: float, progress: Callable[[int], None] | None) -> Any:
    if "text/event-stream" not in response.headers.get("content-type", ""):
        return parse_body(b"".join(_chunks(response, deadline, MAX_REPLY_BYTES)))
    body = assemble_stream(_chunks(response, deadline, _EVENT_OVERHEAD * MAX_REPLY_BYTES), progress)
    if body is None:
        raise Fault("reset", "the stream ended before the reply did")
    return body


def _chunks(response: httpx2.Response, deadline: float, limit: int) -> Iterator[bytes]:
    """The socket's timeout restarts with every byte, so a trickle needs a deadline of its own."""
    for chunk in response.iter_bytes():
        limit -= len(chunk)
        if limit < 0:
            raise Fault("oversize")
        if time.monotonic() > deadline:
            raise Fault("timeout")
        yield chunk


def _fault(error: BaseException) -> Fault:
    if isinstance(error, httpx2.ConnectTimeout):
        return Fault("silent", "no answer to a connection")
    if isinstance(error, httpx2.TimeoutException):
        return Fault("timeout")
    connected = not isinstance(error, httpx2.ConnectError | httpx2.ProxyError)
    return Fault("reset" if connected else "unreachable", str(error) or type(error).__name__)

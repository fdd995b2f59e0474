"""One HTTP exchange through the openai package, which no other module imports."""

import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import httpx2
import openai

from ftest.adapters.model.address import Address
from ftest.adapters.model.completion import OnTokens, assemble_stream, parse_body
from ftest.adapters.model.failures import RequestFailure, Response
from ftest.core.errors import InputError
from ftest.core.reply.read import MAX_REPLY_BYTES

CONNECT_SECONDS = 5.0
_WATCH_SECONDS = 0.05  # how often deadlines are looked at; a timer for each request costs a thread
_LONGEST_WAIT = 1e6  # a larger timeout overflows the system's clock type
_EVENT_OVERHEAD = 16  # a stream wraps every token in a JSON object of its own


class _RefusedError(openai.OpenAIError):
    """Carries a response of another status than 2xx out past the SDK, which would read it without limit."""

    def __init__(self, response: Response) -> None:
        self.response = response


class _Line:
    """A client with its one connection, which another thread can cut."""

    client: openai.OpenAI

    def __init__(self) -> None:
        self.is_cut = self.is_late = False
        self.deadline = 0.0  # of its present request, by `time.monotonic`
        self._socket: socket.socket | None = None

    def cut(self) -> None:
        self.is_cut = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def watch(self, request: httpx2.Request) -> None:
        request.extensions["trace"] = self._note_socket

    def _note_socket(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
            if self.is_cut:
                self.cut()


class Connections:
    """A line for each request in flight: a shared pool walks all its connections on every request."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: list[_Line] = []
        self._busy: set[_Line] = set()
        self._closed = self._is_watched = False
        self._lock = threading.Lock()
        self._headers = {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "ftest",
        }
        if address.authorization:
            self._headers["Authorization"] = address.authorization
        self._tls = _tls_context(address)

    def exchange(
        self, route: str, data: bytes | None, timeout: float, progress: OnTokens | None = None
    ) -> Response:
        """POSTs the data, or GETs without any. Raises RequestFailure if no whole response comes in time."""
        seconds = min(timeout, _LONGEST_WAIT)
        try:
            with (
                self._line(seconds) as line,
                _as_failures(line),
                closing(self._send(line.client, route, data, seconds)) as response,
            ):
                return Response(response.status_code, _body(response, progress), response.headers)
        except _RefusedError as refused:
            return refused.response

    def close(self) -> None:
        """Also hangs up on the requests in flight, which frees both their threads and the server."""
        with self._lock:
            self._closed = True
            for line in self._busy:
                line.cut()
            while self._idle:
                self._idle.pop().client.close()

    def _send(self, client: openai.OpenAI, route: str, data: bytes | None, seconds: float) -> httpx2.Response:
        """The untyped calls: the typed ones spend more time on models of the JSON than on HTTP."""
        options: Any = {"timeout": httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))}
        url, raw = self._address.url(route), httpx2.Response
        response: Any
        if data is None:
            response = client.get(url, cast_to=raw, options=options, stream=True)
        else:
            response = client.post(url, cast_to=raw, content=data, options=options, stream=True)
        assert isinstance(response, httpx2.Response)
        return response

    @contextmanager
    def _line(self, seconds: float) -> Iterator[_Line]:
        with self._lock:
            if self._closed:
                raise RequestFailure("reset", "ftest hung up")
            line = self._idle.pop() if self._idle else self._new_line()
            line.deadline = time.monotonic() + seconds
            self._busy.add(line)
            if not self._is_watched:
                self._is_watched = True
                threading.Thread(target=self._cut_late_lines, daemon=True).start()
        try:
            yield line
        except BaseException:
            line.cut()  # hanging up tells the server to stop writing
            raise
        finally:
            with self._lock:
                self._busy.remove(line)
                if line.is_cut:
                    line.client.close()
                else:
                    self._idle.append(line)

    def _cut_late_lines(self) -> None:
        """A socket's timeout restarts with every byte, so it ends no trickle of headers, 102s or body."""
        while True:
            time.sleep(_WATCH_SECONDS)
            with self._lock:
                if not self._busy:
                    self._is_watched = False
                    return
                for line in self._busy:
                    if time.monotonic() > line.deadline:
                        line.is_late = True
                        line.cut()

    def _new_line(self) -> _Line:
        line = _Line()
        try:
            http = httpx2.Client(
                verify=self._tls,
                trust_env=not self._address.local,
                follow_redirects=False,
                event_hooks={"request": [self._replace_headers, line.watch], "response": [_take_refusal]},
            )
            line.client = openai.OpenAI(
                api_key="unused", base_url=self._address.base, max_retries=0, http_client=http
            )
        except (ImportError, ValueError, httpx2.InvalidURL):
            raise RequestFailure(
                "unreachable", "the URL, or the proxy that the environment names, is unusable"
            ) from None
        return line

    def _replace_headers(self, request: httpx2.Request) -> None:
        """The SDK adds headers from the OPENAI_* variables, which are not meant for this server."""
        framing = {}
        for name in ("Host", "Content-Length"):
            if name in request.headers:
                framing[name] = request.headers[name]
        request.headers = httpx2.Headers({**framing, **self._headers})


def _tls_context(address: Address) -> ssl.SSLContext:
    """One for all clients. Loading certificates is slow, and plain HTTP needs none."""
    if not address.base.startswith("https:"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise InputError(
            f"the certificates in SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error}"
        ) from None


@contextmanager
def _as_failures(line: _Line) -> Iterator[None]:
    """Raises RequestFailure for whatever went wrong on the line."""
    try:
        yield
    except (openai.APIConnectionError, httpx2.HTTPError, RequestFailure) as error:
        fault = _fault(error)
        if fault.kind == "silent" or not line.is_late:
            raise fault from None
    if line.is_late:  # a body of no stated length ends without an error when it is cut
        raise RequestFailure("timeout")


def _take_refusal(response: httpx2.Response) -> None:
    """Reads the start of an error's body, and raises it as _RefusedError."""
    if not response.is_success:
        start, enough = bytearray(), time.monotonic() + CONNECT_SECONDS
        with suppress(RequestFailure):
            for chunk in _chunks(response, MAX_REPLY_BYTES):
                start += chunk
                if time.monotonic() > enough:
                    break
        raise _RefusedError(Response(response.status_code, parse_body(bytes(start)), response.headers))


def _body(response: httpx2.Response, progress: OnTokens | None) -> Any:
    if "text/event-stream" not in response.headers.get("content-type", ""):
        return parse_body(b"".join(_chunks(response, MAX_REPLY_BYTES)))
    body = assemble_stream(_chunks(response, _EVENT_OVERHEAD * MAX_REPLY_BYTES), progress)
    if body is None:
        raise RequestFailure("reset", "the stream ended before the reply did")
    return body


def _chunks(response: httpx2.Response, limit: int) -> Iterator[bytes]:
    for chunk in response.iter_bytes():
        limit -= len(chunk)
        if limit < 0:
            raise RequestFailure("oversize")
        yield chunk


def _fault(error: BaseException) -> RequestFailure:
    if isinstance(error, RequestFailure):
        return error
    if isinstance(error, openai.APIConnectionError):
        error = error.__cause__ or error
    if isinstance(error, httpx2.ConnectTimeout):
        return RequestFailure("silent", "no answer to a connection")
    if isinstance(error, httpx2.TimeoutException):
        return RequestFailure("timeout")
    detail = str(error) or type(error).__name__
    if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
        return RequestFailure("unreachable", detail)
    return RequestFailure("reset", detail)

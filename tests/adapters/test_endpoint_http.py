"""What goes over the wire: addresses, headers, streams and limits."""

import gzip
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from ftest.adapters.model.address import parse_address
from ftest.core.errors import InputError
from ftest.core.reply.read import MAX_REPLY_BYTES, answer_text
from tests.adapters import scripted
from tests.adapters.scripted import FINE, ask, failure, in_turn
from tests.support import MockModel

client_of = scripted.client_of
EVENTS = {"Content-Type": "text/event-stream"}


def events(*values):
    return "".join(
        f"data: {value if isinstance(value, str) else json.dumps(value)}\r\n\r\n" for value in values
    )


def delta(finish=None, **fields):
    return {"model": "mock", "choices": [{"delta": fields, "finish_reason": finish}]}


@contextmanager
def raw_server(serve):
    """For what MockModel is too well-behaved to do. `serve` gets each connection and the request's start."""

    def accept():
        try:
            while True:
                with listener.accept()[0] as connection:
                    serve(connection, connection.recv(65536))
        except OSError:
            return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"


@pytest.mark.parametrize(
    ("url", "base", "local"),
    [
        ("http://127.0.0.1:8/v1/chat/completions", "http://127.0.0.1:8/v1", True),
        ("http://localhost:8/v1/", "http://localhost:8/v1", True),
        ("studio.local:8", "http://studio.local:8/v1", True),
        ("http://[::1]:8/chat/completions", "http://[::1]:8", True),
        ("http://me:secret@192.168.1.9/api/v1?key=secret", "http://192.168.1.9/api/v1", True),
        ("http://gpu-box/v1", "http://gpu-box/v1", True),
        ("https://models.example.com/v1", "https://models.example.com/v1", False),
    ],
)
def test_addresses_as_users_write_them(url, base, local):
    address = parse_address(url)
    assert (address.base, address.local) == (base, local)
    assert "secret" not in repr(address) + address.identity


@pytest.mark.parametrize(
    "url", ["", "ftp://x/v1", "http://", "http://me:secret@x:port/v1", "http://[::1", "http://a b"]
)
def test_a_bad_url_is_refused(url):
    with pytest.raises(InputError, match="-url") as raised:
        parse_address(url)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("start", "drop"),
    [
        (b"HTTP/1.1 200 OK\r\n\r\n", b" "),
        (b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n", b": ping\n\n"),
        (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"),
        (b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
    ],
)
def test_a_trickle_times_out_and_is_hung_up_on(client_of, start, drop):
    outlasted = threading.Event()

    def trickle(connection, _):
        connection.sendall(start)
        for _ in range(500):
            connection.sendall(drop)
            time.sleep(0.02)
        outlasted.set()

    with raw_server(trickle) as url:
        assert "timed out after 0.3 s" in str(failure(client_of(url, timeout=0.3)))
    assert not outlasted.is_set()


def test_a_finished_calls_deadline_does_not_cut_the_next(client_of):
    with MockModel(lambda _: FINE, latency=0.3) as model:
        client = client_of(model.url, timeout=1)
        assert [answer_text(ask(client).body) for _ in range(4)] == ["fine"] * 4
    assert len(model.requests) == 4


@pytest.mark.parametrize(("status", "cause"), [(b"200 OK", "8 MB"), (b"400 Bad", "HTTP 400")])
def test_an_endless_body_is_cut_off(client_of, status, cause):
    def flood(connection, _):
        connection.sendall(b"HTTP/1.1 " + status + b"\r\n\r\n")
        while True:
            connection.sendall(b" " * 65536)

    with raw_server(flood) as url:
        assert cause in str(failure(client_of(url)))


def test_the_limit_is_on_the_unpacked_size(client_of):
    packed = gzip.compress(b" " * (MAX_REPLY_BYTES + 1))
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(packed)

    def serve(connection, _):
        connection.sendall(head + packed)
        while connection.recv(65536):
            pass

    with raw_server(serve) as url:
        assert "8 MB" in str(failure(client_of(url)))


def test_nothing_from_the_openai_variables_is_sent_and_no_proxy_is_used(client_of, monkeypatch):
    with in_turn(FINE) as model, in_turn(FINE) as proxy:
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private\nX-Team: private")
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        ask(client_of(model.url)), ask(client_of(model.url, api_key="ours"))
    assert [headers.get("Authorization") for headers in model.headers] == [None, "Bearer ours"]
    assert "private" not in str(model.headers)
    assert not proxy.requests


def test_a_redirect_is_not_followed(client_of):
    with in_turn(FINE) as other, in_turn((307, {}, {"Location": f"{other.url}/chat/completions"})) as model:
        assert f"a redirect to {other.url}" in str(failure(client_of(model.url)))
    assert not other.requests


def test_secrets_stay_out_of_messages(client_of):
    with in_turn((401, {"error": "neither sk-123 nor hunter2 will do"})) as model:
        url = model.url.replace("//", "//me:hunter2@")
        message = str(failure(client_of(url, api_key="sk-123")))
        failure(client_of(url))
    assert "neither *** nor ***" in message
    assert "hunter2" not in message
    assert model.headers[1]["Authorization"] == "Basic bWU6aHVudGVyMg=="


def test_256_requests_are_held_at_once(client_of):
    together = threading.Barrier(256, timeout=60)

    def echo(request):
        together.wait()
        return request["messages"][0]["content"]

    with MockModel.answering(echo) as model, ThreadPoolExecutor(256) as pool:
        client, texts = client_of(model.url, jobs=256), [str(number) for number in range(256)]
        assert list(pool.map(lambda text: answer_text(ask(client, text).body), texts)) == texts


def test_a_stream_adds_up_to_a_completion(client_of):
    stream = ": ping\n\n" + events(
        delta(role="assistant"), delta(reasoning="hm"), delta(content="fi"), delta(content="né"),
        delta("stop"), {"choices": [], "usage": {"completion_tokens": 3}}, "[DONE]",
    )  # fmt: skip
    counts = []
    with in_turn((200, stream, EVENTS)) as model:
        reply = ask(client_of(model.url, progress=counts.append))
    assert (answer_text(reply.body), reply.usage.completion_tokens, counts) == ("finé", 3, [1, 2, 3])
    assert reply.body["choices"][0]["finish_reason"] == "stop"
    assert model.requests[0]["stream"]


@pytest.mark.parametrize(
    ("end", "cause"), [([], "stream ended"), ([{"error": {"message": "no memory"}}], "no memory")]
)
def test_a_stream_that_breaks_is_the_servers_fault(client_of, end, cause):
    with in_turn((200, events(delta(content="{"), *end), EVENTS)) as model:
        assert cause in str(failure(client_of(model.url, progress=lambda _: None)))


def test_an_interrupt_hangs_up_and_leaves_the_client_usable(client_of):
    hung_up = threading.Event()

    def serve(connection, _):
        whole = [delta("stop", content="b")] if hung_up.is_set() else []
        stream = events(delta(content="a"), *whole).encode()
        length = b"Content-Length: %d\r\n" % len(stream) if whole else b""
        connection.sendall(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n" + length + b"\r\n" + stream
        )
        while connection.recv(65536):
            pass
        hung_up.set()

    def interrupt(_):
        if not hung_up.is_set():
            raise KeyboardInterrupt

    with raw_server(serve) as url, closing(client_of(url, progress=interrupt)) as client:
        with pytest.raises(KeyboardInterrupt):
            ask(client)
        assert hung_up.wait(10)
        assert answer_text(ask(client).body) == "ab"

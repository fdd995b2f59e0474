"""The client against scripted servers on loopback."""

import gzip
import itertools
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from email.utils import formatdate

import pytest

from ftest.adapters import endpoint
from ftest.adapters.client import ModelClient
from ftest.adapters.endpoint_address import parse_address
from ftest.adapters.endpoint_faults import Fault, Response
from ftest.core.errors import EndpointError, InputError
from ftest.core.reply import MAX_REPLY_BYTES, answer_text
from ftest.core.run import Drift
from ftest.core.settings import ModelSettings
from tests.support import MockModel, completion, free_port

FINE = (200, completion("fine"))
EVENTS = {"Content-Type": "text/event-stream"}


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_PAUSE", 0.001)


@pytest.fixture
def client_of():
    made = []

    def make(url, warn=lambda _: None, progress=None, **settings):
        made.append(
            ModelClient(ModelSettings(**{"model": "mock", "url": url, **settings}), None, warn, progress)
        )
        return made[-1]

    yield make
    for client in made:
        client.close()


def ask(client, text="Hello", **options):
    return client.complete([{"role": "user", "content": text}], {"type": "object"}, **options)


def failure(client, text="Hello"):
    with pytest.raises(EndpointError) as raised:
        ask(client, text)
    return raised.value


def in_turn(*replies):
    script = itertools.chain(replies, itertools.repeat(replies[-1]))
    return MockModel(lambda _: next(script))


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


def test_the_request_and_its_usage(client_of):
    body = {**completion("fine"), "timings": {"cached_n": 100}}
    extra = {"top_p": 0.9, "temperature": None, "chat_template_kwargs": {"terse": True}}
    with in_turn((200, body)) as model:
        usage = ask(client_of(model.url, seed=7, extra_body=extra), repeat=3).usage
    assert model.requests[0] == {
        "model": "mock",
        "messages": [{"role": "user", "content": "Hello"}],
        "max_tokens": 2048,
        "seed": 9,
        "top_p": 0.9,
        "enable_thinking": False,
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False, "terse": True},
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": {"type": "object"}},
        },
    }
    assert (usage.calls, usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens) == (
        1,
        120,
        100,
        40,
    )


def test_thinking_sets_every_servers_switch(client_of):
    with in_turn(FINE) as model:
        ask(client_of(model.url, thinking=True, schema=False))
    sent = model.requests[0]
    assert sent["enable_thinking"] is sent["chat_template_kwargs"]["enable_thinking"] is True
    assert (sent["reasoning_effort"], "response_format" in sent) == ("medium", False)


def test_no_server(client_of):
    url = f"http://127.0.0.1:{free_port()}/v1"
    client = client_of(url)
    first, second = failure(client), failure(client)
    assert f"no server is listening at {url}" in str(first)
    assert (first.down, second.down, str(second)) == (True, True, str(first))
    with pytest.raises(EndpointError):
        client.listed_models()


@pytest.mark.parametrize(("status", "attempts"), [(429, 3), (500, 3), (503, 3), (400, 1), (401, 1), (404, 1)])
def test_only_passing_errors_are_retried(client_of, status, attempts):
    with in_turn((status, {"error": {"message": "not\x1b[2J now"}})) as model:
        message = str(failure(client_of(model.url)))
    assert len(model.requests) == attempts
    assert f"{model.url} answered HTTP {status}: not\\u001b[2J now" in message


def test_retry_after_is_obeyed(client_of):
    with in_turn((429, {}, {"Retry-After": "0.3"}), FINE) as model:
        client, started = client_of(model.url), time.monotonic()
        assert answer_text(ask(client).body) == "fine"
    assert time.monotonic() - started >= 0.3
    dated = Response(503, {}, {"retry-after": formatdate(time.time() + 60, usegmt=True)})
    assert 30 < Fault.of(dated).retry_after <= 60


def test_a_very_long_retry_after_is_not_waited_for(client_of):
    with in_turn((429, {}, {"Retry-After": "86400"})) as model:
        failure(client_of(model.url))
    assert len(model.requests) == 1


def test_a_reset_is_retried(client_of):
    with in_turn((), FINE) as model:  # an empty reply makes the mock hang up
        assert answer_text(ask(client_of(model.url)).body) == "fine"


@pytest.mark.parametrize(
    "body",
    ["", "<html><b>Welcome</b></html>", "{broken", "[]", '{"choices": []}', '{"error": "x"}', "[" * 9999],
)
def test_a_200_without_a_completion_is_the_servers_fault(client_of, body):
    with in_turn((200, body)) as model:
        assert "no chat completion" in str(failure(client_of(model.url)))


def stalling(release, slow):
    def reply(request):
        if slow(request["messages"][-1]["content"]):
            release.wait()
        return FINE

    return MockModel(reply)


def test_a_stalled_server_does_not_cost_a_timeout_each_time(client_of):
    release = threading.Event()
    with stalling(release, lambda _: True) as model:
        client = client_of(model.url, timeout=0.2)
        errors = [failure(client) for _ in range(20)]
        release.set()
    assert [error.down for error in errors] == [False] + [True] * 19
    assert "-timeout" in str(errors[-1])
    assert len(model.requests) <= 3  # two calls, never retried, and one trivial request


def test_slow_turns_on_a_healthy_server_do_not_end_the_run(client_of):
    release = threading.Event()
    with stalling(release, lambda text: text == "slow") as model:
        client = client_of(model.url, timeout=1)
        assert not any(failure(client, "slow").down for _ in range(2))
        assert answer_text(ask(client).body) == "fine"
        release.set()


def test_closing_frees_the_calls_in_flight(client_of):
    arrived, release = threading.Event(), threading.Event()
    with stalling(release, lambda _: arrived.set() or True) as model, ThreadPoolExecutor(1) as pool:
        client = client_of(model.url, timeout=60)
        call = pool.submit(failure, client)
        arrived.wait()
        client.close()
        assert "timed out" not in str(call.result())
        release.set()
    assert len(model.requests) == 1


def test_a_server_that_comes_back_is_tried_again(client_of, monkeypatch):
    monkeypatch.setattr(endpoint, "DOWN_SECONDS", 0)
    with in_turn((404, {}), FINE) as model:
        client = client_of(model.url)
        assert failure(client).down
        assert answer_text(ask(client).body) == "fine"


def test_a_trickle_times_out(client_of):
    def trickle(connection, _):
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            connection.sendall(b" ")
            time.sleep(0.02)

    with raw_server(trickle) as url:
        assert "timed out" in str(failure(client_of(url, timeout=0.5)))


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


@pytest.mark.parametrize(
    ("field", "error"),
    [
        (
            "chat_template_kwargs",
            {"error": {"message": "Unrecognized request argument: chat_template_kwargs"}},
        ),
        ("enable_thinking", {"detail": [{"loc": ["body", "enable_thinking"], "msg": "Not permitted"}]}),
        ("reasoning_effort", {"error": {"message": '"mock" does not support thinking'}}),
        ("temperature", {"error": {"message": "Only the default is supported", "param": "temperature"}}),
        ("max_tokens", {"error": "'max_tokens' is not supported. Use 'max_completion_tokens' instead."}),
        ("response_format", {"error": {"message": "Failed to parse grammar"}}),
        ("seed", "unknown field `seed`, expected one of `model`, `temperature`, `max_tokens`"),
    ],
)
def test_a_rejected_field_is_dropped_once_with_a_warning(client_of, field, error):
    warnings = []
    with MockModel(lambda request: (400, error) if field in request else FINE) as model:
        client = client_of(model.url, warnings.append, seed=1)
        ask(client), ask(client)
    first, second, third = model.requests
    assert (set(first) - set(second), second) == ({field}, third)
    assert 2048 in (third.get("max_tokens"), third.get("max_completion_tokens"))
    assert [field in warning for warning in warnings] == [True]


@pytest.mark.parametrize(
    "message", ["'max_tokens' is too large for the context length", "bad temperature of tea"]
)
def test_a_complaint_about_one_turn_drops_nothing_for_the_others(client_of, message):
    warnings = []
    with MockModel(lambda request: FINE if "Hello" in str(request) else (400, {"error": message})) as model:
        client = client_of(model.url, warnings.append)
        assert not failure(client, "long").down
        ask(client)
    assert (set(model.requests[-1]), warnings) == (set(model.requests[0]), [])


def test_a_prompt_cut_by_the_server_is_noticed(client_of):
    warnings = []
    with in_turn((200, {**completion("fine"), "usage": {"prompt_tokens": 4096}})) as model:
        client = client_of(model.url, warnings.append)
        ask(client, "word " * 4000)
        assert not warnings
        ask(client, "word " * 8000)
    assert "larger context" in warnings[0]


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


@pytest.mark.parametrize(
    ("asked", "answered", "listed", "drift"),
    [
        ("a", "a", ["b", "a"], None),
        ("a", "a", [], None),
        ("a", None, ["a"], None),
        ("a", "a", ["a:latest"], None),
        ("a", "/models/A.gguf", ["/models/A.gguf"], None),
        ("a.gguf", "a.gguf", ["a.gguf"], None),
        ("a", "b", ["a"], Drift("a", "b")),
        ("a", "b.gguf", ["b.gguf"], Drift("a", "b.gguf")),
        ("a", "a", ["a:7b"], Drift("a", None)),
        ("a", "a", ["owner/a"], Drift("a", None)),
    ],
)
def test_drift(client_of, asked, answered, listed, drift):
    with MockModel(lambda _: (200, completion("fine", answered)), models=listed) as model:
        client = client_of(model.url, model=asked)
        assert client.drift() is None
        ask(client)
        assert client.drift() == drift

"""Requests, retries, outages and drift, against scripted servers."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from ftest.adapters.model import endpoint
from ftest.adapters.model.failures import RequestFailure, Response
from ftest.core.errors import EndpointError
from ftest.core.reply.read import answer_text
from ftest.core.results.run import Drift
from tests.adapters import scripted
from tests.adapters.scripted import FINE, ask, failure, in_turn
from tests.support import EMPTY, MockModel, completion, conversation, free_port, ftest, write

client_of = scripted.client_of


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


@pytest.mark.parametrize(
    "usage", [{"completion_tokens_details": {"reasoning_tokens": 7}}, {"reasoning_tokens": 7}]
)
def test_reasoning_tokens_are_counted(client_of, usage):
    with in_turn((200, {**completion("fine"), "usage": usage})) as model:
        counted = ask(client_of(model.url)).usage
    assert (counted + counted).reasoning_tokens == 14


def test_thinking_sets_every_servers_switch(client_of):
    with in_turn(FINE) as model:
        ask(client_of(model.url, thinking=True, schema=False))
    sent = model.requests[0]
    assert sent["enable_thinking"] is sent["chat_template_kwargs"]["enable_thinking"] is True
    assert (sent["reasoning_effort"], "response_format" in sent) == ("medium", False)


@pytest.mark.parametrize(("content", "warned"), [("fine", True), ("<think>Hm.</think>fine", False)])
def test_thinking_that_does_not_happen_is_warned_of(client_of, content, warned):
    warnings = []
    with MockModel.answering(content) as model:
        ask(client_of(model.url, warnings.append, thinking=True, schema=False))
    assert ["no reasoning" in warning for warning in warnings] == [True] * warned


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
    assert 30 < RequestFailure.of(dated).retry_after <= 60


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


@pytest.mark.parametrize("entry", [{"alias": "big"}, {"alias": ["big"]}, {"aliases": ["big"], "alias": None}])
def test_an_alias_is_its_model(client_of, tmp_path, entry):
    path = write(tmp_path / "a.json", conversation("a", ["Hi."]))
    with MockModel.answering(EMPTY, models=["small", {"id": "owner/a-31b", **entry}]) as model:
        client = client_of(model.url, model="big")
        ask(client)
        assert client.drift() is None
        assert ftest("run", "-model", "big", "-model", "small", path, model=model).returncode == 0
        twice = ftest("run", "-model", "big", "-model", "owner/a-31b", path, model=model)
    assert (twice.returncode, "are one model" in twice.stderr) == (2, True)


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
        ("gpt-4o", "gpt-4o-2024-08-06", ["gpt-4o-mini", "gpt-4o"], None),
        ("gpt-4", "gpt-4-0613", ["gpt-4"], None),
        ("openai/gpt-4o", "gpt-4o-2024-08-06", ["openai/gpt-4o"], None),
        ("sonnet-4-5", "sonnet-4-5-20250929", ["b", "sonnet-4-5-20250929"], None),
        ("large-latest", "large-2411", ["large-latest"], None),
        ("gemini-pro", "gemini-pro", ["models/b", "models/gemini-pro"], None),
        ("models/gemini-pro", "gemini-pro", ["models/b", "models/gemini-pro"], None),
        ("owner/a-8bit", "owner/a-8bit", ["a-8bit"], None),
        ("/models/a-8bit/", "/models/a-8bit/", ["a-8bit"], None),
        ("owner/a-8bit", "owner/a-8bit", ["default", "a-8bit"], Drift("owner/a-8bit", None)),
        ("owner/a-8bit", "owner/a-8bit", ["a-4bit"], Drift("owner/a-8bit", None)),
        ("owner/a", "owner/a", ["other/a"], Drift("owner/a", None)),
        ("owner/a", "other/a", [], Drift("owner/a", "other/a")),
        ("gpt-4o", "gpt-4o-mini", [], Drift("gpt-4o", "gpt-4o-mini")),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", [], Drift("gpt-4o", "gpt-4o-mini-2024-07-18")),
        ("a-2024-05-13", "a-2024-08-06", [], Drift("a-2024-05-13", "a-2024-08-06")),
        ("Qwen3-4B", "Qwen3-4B", ["Qwen3-4B-2507"], Drift("Qwen3-4B", None)),
        ("owner/R1", "owner/R1", ["owner/R1-0528"], Drift("owner/R1", None)),
    ],
)
def test_drift(client_of, asked, answered, listed, drift):
    with MockModel(lambda _: (200, completion("fine", answered)), models=listed) as model:
        client = client_of(model.url, model=asked)
        assert client.drift() is None
        ask(client)
        assert client.drift() == drift

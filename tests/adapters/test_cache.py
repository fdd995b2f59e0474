import hashlib
import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ftest.adapters.model.client import ModelClient
from ftest.core.errors import EndpointError, InputError
from ftest.core.reply.read import answer_text
from ftest.core.request.settings import ModelSettings
from ftest.core.results.run import Drift
from tests.support import MockModel, completion

HELLO = [{"role": "user", "content": "Hello"}]


def counting(**options):
    numbers = itertools.count(1)
    return MockModel.answering(lambda _: str(next(numbers)), **options)


def ask(url, folder, messages=HELLO, schema=None, repeat=1, **settings):
    with closing(ModelClient(ModelSettings(**{"model": "mock", "url": url, **settings}), folder)) as client:
        return client.complete(messages, schema, repeat)


def test_a_finished_call_is_not_repeated(tmp_path):
    with counting() as model:
        first = ask(model.url, tmp_path)
        again = ask(model.url + "/chat/completions", tmp_path, timeout=9, jobs=2, api_key="new")
    assert (again.body, again.usage.seconds) == (first.body, first.usage.seconds)
    assert (first.usage.calls_from_cache, again.usage.calls_from_cache, len(model.requests)) == (0, 1, 1)


def test_another_request_endpoint_or_repeat_is_a_miss(tmp_path):
    changes = [{}, {"repeat": 2}, {"temperature": 0}, {"model": "b"}, {"schema": {}}, {"messages": HELLO * 2}]
    with counting() as model, counting() as other:
        replies = [ask(model.url, tmp_path, **change) for change in changes] + [ask(other.url, tmp_path)]
    assert not any(reply.usage.calls_from_cache for reply in replies)


def test_a_whole_temperature_is_one_request_however_it_is_written(tmp_path):
    with counting() as model:
        replies = [ask(model.url, tmp_path, temperature=written) for written in (0, 0.0, 1.0, 1)]
    assert [answer_text(reply.body) for reply in replies] == ["1", "1", "2", "2"]


@pytest.mark.parametrize("kept_as", [0, 0.0], ids=repr)
@pytest.mark.parametrize("asked_as", [0, 0.0], ids=repr)
def test_an_entry_is_found_under_either_key_of_earlier_releases(tmp_path, kept_as, asked_as):
    request = [
        ["chat_template_kwargs", {"enable_thinking": False}],
        ["enable_thinking", False],
        ["max_tokens", 2048],
        ["messages", HELLO],
        ["model", "mock"],
        ["reasoning_effort", "none"],
        ["temperature", kept_as],
    ]
    entry = {"body": completion("kept"), "seconds": 1, "rejected": [], "unlisted": False}
    with counting() as model:
        key = hashlib.sha256(json.dumps([f"{model.url}?", 1, request]).encode()).hexdigest()
        (tmp_path / f"{key}.reply").write_text(json.dumps(entry))
        assert answer_text(ask(model.url, tmp_path, temperature=asked_as).body) == "kept"
    assert not model.requests


def test_an_outage_is_not_kept_but_a_bad_reply_is(tmp_path):
    script = iter([(400, {}), (200, completion("{", finish_reason="length"))])
    with MockModel(lambda _: next(script)) as model:
        with pytest.raises(EndpointError):
            ask(model.url, tmp_path)
        assert not list(tmp_path.iterdir())
        assert [answer_text(ask(model.url, tmp_path).body) for _ in range(2)] == ["{", "{"]


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\0", b"[]", b'{"body": {}, "seconds": 1, "rejected": [], "unlisted": false}']
)
def test_a_damaged_entry_is_a_miss(tmp_path, damage):
    with counting() as model:
        ask(model.url, tmp_path)
        next(tmp_path.iterdir()).write_bytes(damage)
        assert [answer_text(ask(model.url, tmp_path).body) for _ in range(2)] == ["2", "2"]


def test_entries_are_private_and_hold_no_secret(tmp_path):
    with counting() as model:
        ask(model.url.replace("//", "//me:hunter2@"), tmp_path / "new", api_key="hunter3")
    (entry,) = (tmp_path / "new").iterdir()
    assert (entry.stat().st_mode & 0o777, entry.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert "hunter" not in entry.read_text()


def test_an_unusable_folder_is_refused_before_a_call(tmp_path):
    (tmp_path / "file").touch()
    with counting() as model, pytest.raises(InputError, match="not a folder"):
        ask(model.url, tmp_path / "file")
    assert not model.requests


def test_equal_requests_at_once_get_the_reply_that_is_kept(tmp_path):
    with counting(latency=0.1) as model, ThreadPoolExecutor(4) as pool:
        client = ModelClient(ModelSettings("mock", model.url), tmp_path)
        answers = list(pool.map(lambda _: answer_text(client.complete(HELLO, None).body), range(4)))
        client.close()
    assert answers == ["1"] * 4


def test_a_cached_run_needs_no_server_nor_openai_and_still_reports_drift_and_warnings(tmp_path):
    def reply(request):
        return (
            (400, {"error": "no temperature"}) if "temperature" in request else (200, completion("1", "typo"))
        )

    with MockModel(reply) as model:
        ask(model.url, tmp_path, model="typo")
    script = f"""
import pathlib, sys
from ftest.adapters.model.client import ModelClient, ModelSettings
client = ModelClient(ModelSettings("typo", {model.url!r}), pathlib.Path({str(tmp_path)!r}), print)
client.complete({HELLO!r}, None)
print(client.drift(), "openai" in sys.modules)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "`temperature`" in printed
    assert printed.endswith(f"{Drift('typo', None)} False\n")

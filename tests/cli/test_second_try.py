"""A reply that cannot be read is asked for once more."""

import json

import pytest

import ftest as api
from ftest.core.request.body import chat_request
from ftest.core.request.settings import RequestSettings
from tests.adapters.scripted import in_turn
from tests.support import birthday, completion, conversation, ftest, write

SAID = "My uncle's birthday is May 3."
UNCLE = birthday("my uncle", "05-03")
LOOP = '{"entities":[' + '{"handle":"looping"},' * 80
LOOPED = (200, completion(LOOP, finish_reason="length"))
RIGHT = (200, completion(UNCLE))
REFUSED = (400, {"error": {"message": "no"}})


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "a.json", conversation("a", [SAID], UNCLE))


def run(*args, model=None):
    done = ftest("run", "-json", *args, model=model)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("replies", "flags", "calls", "retried", "failures"),
    [
        ([RIGHT], [], 1, 0, []),
        ([LOOPED, RIGHT], [], 2, 1, []),
        ([(200, completion("Sure!")), RIGHT], [], 2, 1, []),
        ([(200, completion('{"statements":[{"sub', finish_reason="length")), RIGHT], [], 2, 1, []),
        ([LOOPED, LOOPED, RIGHT], [], 2, 1, ["reply"]),
        ([LOOPED, LOOPED, RIGHT], ["-retries", 2], 3, 1, []),
        ([LOOPED, RIGHT], ["-retries", 0], 1, 0, ["reply"]),
        ([REFUSED, RIGHT], [], 1, 0, ["endpoint"]),
        ([LOOPED, REFUSED], [], 2, 1, ["endpoint"]),
    ],
)
def test_only_an_unreadable_reply_is_asked_for_again(path, replies, flags, calls, retried, failures):
    with in_turn(*replies) as model:
        status, saved = run(*flags, path, model=model)
    (fixture,) = saved["fixtures"]
    assert len(model.requests) == calls
    assert fixture["retried"] == saved["totals"]["retried"] == retried
    assert [failure["kind"] for failure in fixture["failures"]] == failures
    assert (status, fixture["statements"]["found"]) == ((1, 0) if failures else (0, 1))


def test_both_replies_are_kept_and_paid_for(path, tmp_path):
    file, page = tmp_path / "run.json", tmp_path / "run.html"
    with in_turn(LOOPED, RIGHT) as model:
        done = ftest("run", "-verbose", "-o", file, "-html", page, "-max", "retried=0", path, model=model)
    assert "gate FAILED: retried is 1" in done.stdout + done.stderr
    assert "retried turns" in done.stdout
    assert LOOP in done.stdout
    assert page.read_text("utf-8").count("looping") >= 80
    for saved in (json.loads(file.read_text()), run("-from", file, path)[1]):
        (turn,) = saved["fixtures"][0]["turns"]
        assert [failed["reply"] for failed in turn["failed_tries"]] == [LOOP]
        assert (json.loads(turn["reply"]), turn["changed"]) == (UNCLE, {"temperature": 1.0})
        assert (turn["usage"]["calls"], turn["usage"]["completion_tokens"]) == (2, 80)
        assert saved["totals"]["retried"] == 1


@pytest.mark.parametrize("temperature", [0, 0.2, 1])
def test_the_cache_keeps_both_even_where_their_requests_are_equal(path, tmp_path, temperature):
    with in_turn(LOOPED, RIGHT) as model:
        for _ in range(2):
            status, saved = run("-cache", tmp_path / "kept", "-temperature", temperature, path, model=model)
            assert (status, saved["totals"]["retried"], len(model.requests)) == (0, 1, 2)


@pytest.mark.parametrize(
    ("settings", "changed"),
    [
        ({}, {"temperature": 1.0}),
        ({"temperature": 0}, {"temperature": 1.0, "seed": 1001}),
        ({"temperature": 1.3, "seed": 7}, {"seed": 1007}),
        ({"extra_body": {"temperature": 0.1, "seed": -1}}, {"temperature": 1.0}),
        ({"extra_body": {"temperature": None}}, {}),
    ],
)
def test_a_retry_differs_only_in_its_sampling(settings, changed):
    first, second = (chat_request(RequestSettings(**settings), [], {}, retry=retry) for retry in (0, 1))
    assert second == first | changed


def test_an_application_gets_the_second_try_too(tmp_path):
    with in_turn(LOOPED, RIGHT, LOOPED, RIGHT, LOOPED, RIGHT) as model:
        asking = {"url": model.url, "model": "mock"}
        assert api.Conversation(**asking).user(SAID)["statements"]
        assert api.Household(tmp_path / "home.json", **asking).conversation().user(SAID)["statements"]
        with pytest.raises(api.ReplyError):
            api.Conversation(retries=0, **asking).user(SAID)
    with pytest.raises(api.InputError, match="retries= must be"):
        api.Conversation(retries=-1, **asking)

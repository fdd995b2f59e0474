"""No key or password comes back out of the client, and a dummy key changes no answer."""

import json
from contextlib import closing

import pytest

from ftest.adapters.model.client import ModelClient
from ftest.core.reply.read import answer_text
from ftest.core.request.settings import ModelSettings
from tests.adapters import scripted
from tests.adapters.scripted import ask, failure, in_turn
from tests.support import MockModel, completion

client_of = scripted.client_of


def cached_answer(folder, url, **settings):
    with closing(ModelClient(ModelSettings("mock", url, **settings), folder)) as client:
        return ask(client).body


@pytest.mark.parametrize(
    ("login", "query", "key", "quoted"),
    [
        ("", "", "sk-hunter-123", "sk-hunter-123"),
        ("", "", "hunterhorse", "hunterhorse"),
        ("", "", 'hunter"2/3', 'hunter"2/3'),
        ("me:hunter2@", "", None, "hunter2"),
        ("me:hunter%40caf%C3%A9@", "", None, "hunter@café"),
        ("hunter-token@", "", None, "hunter-token"),
        ("", "?api_key=hunter%2B2", None, "hunter+2"),
        ("", "?v=1&password=hunter2", None, "hunter2"),
    ],
)
def test_a_quoted_secret_reaches_neither_the_reply_nor_the_cache(tmp_path, login, query, key, quoted):
    body = {**completion({"value": f"is\n{quoted}s"}), "debug": [{"seen": quoted}]}
    with in_turn((200, body)) as model:
        reply = cached_answer(tmp_path, model.url.replace("//", f"//{login}") + query, api_key=key)
    assert json.loads(answer_text(reply)) == {"value": "is\n***s"}
    assert "hunter" not in str(reply) + next(tmp_path.iterdir()).read_text()


@pytest.mark.parametrize("key", ["x", "e1", "local", "08-08", "1234", "anything", "not-needed"])
def test_a_dummy_key_changes_no_word(client_of, key):
    answer = "e1 got an x at the local school on 08-08, room 1234; anything else is not-needed"
    with MockModel.answering(f"{answer}. Bearer {key}") as model:
        reply = ask(client_of(model.url, api_key=key), "A lift is Not-Needed")
    assert answer_text(reply.body) == f"{answer}. ***"


def test_an_entry_of_the_first_release_is_found_and_its_key_masked(tmp_path):
    url = "http://127.0.0.1:1/v1"
    entry = tmp_path / "78ac64bee66fd9cda146bef8a572d66072071c390831e9a7d2965c4f5128e105.reply"
    entry.write_text(
        json.dumps({"body": completion("hunter2"), "seconds": 1, "rejected": [], "unlisted": False})
    )
    assert answer_text(cached_answer(tmp_path, f"{url}?key=hunter2&code=7")) == "***"
    assert "hunter" not in entry.read_text()


def test_the_public_settings_hold_no_secret(client_of):
    extra = {"max_tokens": 9, "api_key": "hunter4", "headers": {"X-Api-Key": "hunter5", "via": "hunter2"}}
    public = client_of(
        "http://me:hunter1@127.0.0.1:1/v1?key=hunter3", api_key="hunter2", extra_body=extra
    ).public_settings
    assert (public.url, public.api_key, public.extra_body["max_tokens"]) == ("http://127.0.0.1:1/v1", None, 9)
    assert "hunter" not in repr(public)


def test_a_refused_key_names_its_own_variable(client_of):
    with in_turn((401, {"error": "no such key: Bearer%20sk-hunter2"})) as model:
        message = str(failure(client_of(model.url, api_key="sk-hunter2", key_variable="THE_JUDGES_KEY")))
    assert message.endswith("Bearer%20***. Put the server's key in THE_JUDGES_KEY")

"""A prompt that the server cut is its failure, and a whole one never is."""

import json
import random
from contextlib import closing
from math import ceil

import pytest

from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.model.client import ModelClient
from ftest.core.errors import PromptCutError
from ftest.core.records.extraction import Context
from ftest.core.request.prompt import messages
from ftest.core.request.settings import ModelSettings
from tests.support import EMPTY, MockModel, completion, conversation, ftest, write

OLLAMA = {"system_fingerprint": "fp_ollama"}
TEXTS = ["We went to the coast. ", "我们去了海边。", "Мы поехали на море. ", '{"a":[1,2]},', "-" * 24]


def tokens(sent):
    """Four bytes make a token, but a character of Chinese is one, and a row of dashes next to none."""
    texts = [message["content"].replace("-" * 24, "-") for message in sent]
    return sum(4 + ceil(sum(1 if ord(letter) > 0x3000 else 0.25 for letter in text)) for text in texts)


def cutting(context, marks=OLLAMA):
    """As Ollama: it drops messages from the front, but for the system's and the last, and then tokens."""

    def reply(request):
        kept = list(request["messages"])
        while tokens(kept) > context and len(kept) > 2:
            del kept[1]
        return 200, {**completion(EMPTY), **marks, "usage": {"prompt_tokens": min(tokens(kept), context)}}

    return MockModel(reply)


def prompt(text):
    return messages(Context(text, (), (), None, load_ontology(None)))


def client_for(model):
    return closing(ModelClient(ModelSettings(model="mock", url=model.url)))


def is_refused(client, sent):
    try:
        client.complete(sent, None)
    except PromptCutError:
        return True
    return False


@pytest.mark.parametrize(("context", "marks"), [(4096, OLLAMA), (5000, OLLAMA), (2048, OLLAMA), (4096, {})])
def test_a_prompt_is_refused_exactly_when_it_was_cut(context, marks):
    chance = random.Random(context)
    with cutting(context, marks) as model, client_for(model) as client:
        for _ in range(40):
            sent = prompt(chance.choice(TEXTS) * int(2 ** chance.uniform(4, 10)))
            assert is_refused(client, sent) == (tokens(sent) > context)


@pytest.mark.parametrize("spare", [-1, 0, 1])
def test_one_token_decides(spare):
    sent = prompt("Hello.")
    with cutting(tokens(sent) + spare) as model, client_for(model) as client:
        assert is_refused(client, sent) == (spare < 0)


def only_what_is_not_cached(sent):
    return tokens(sent[-1:]) if sent[1:2] == prompt("")[1:2] else tokens(sent[1:])


@pytest.mark.parametrize("marks", [OLLAMA, {}])
@pytest.mark.parametrize("count", [tokens, only_what_is_not_cached, lambda _: 4096, lambda _: None])
def test_a_server_that_reads_all_raises_no_alarm_however_it_counts(count, marks):
    def reply(request):
        return 200, {**completion(EMPTY), **marks, "usage": {"prompt_tokens": count(request["messages"])}}

    with MockModel(reply) as model, client_for(model) as client:
        assert not any(is_refused(client, prompt(text * times)) for text in TEXTS for times in (1, 170, 2000))


def test_a_server_that_refuses_an_overflow_is_checked_once():
    def reply(request):
        if request["max_tokens"] == 1:
            return 400, {"error": {"message": "over the maximum context length"}}
        return 200, {**completion(EMPTY), "usage": {"prompt_tokens": 4090}}

    with MockModel(reply) as model, client_for(model) as client:
        assert not any(is_refused(client, prompt("Hello.")) for _ in range(3))
    assert len(model.requests) == 4


@pytest.mark.parametrize(("marks", "most_checks"), [(OLLAMA, 2), ({}, 1), ({"timings": {}}, 0)])
def test_a_roomy_server_is_seldom_checked(marks, most_checks):
    with cutting(32768, marks) as model, client_for(model) as client:
        for turn in range(40):
            client.complete(prompt(TEXTS[0] * 8 * turn), None)
    assert len(model.requests) <= 40 + most_checks


def test_a_cut_turn_is_not_graded_kept_or_asked_for_again(tmp_path):
    path, cache = write(tmp_path / "a.json", conversation("a", [TEXTS[0] * 300], EMPTY)), tmp_path / "kept"
    with cutting(4096) as model:
        done = ftest("run", "-json", "-cache", cache, path, model=model)
    (fixture,) = json.loads(done.stdout)["fixtures"]
    assert (done.returncode, fixture["graded"], fixture["retried"]) == (1, False, 0)
    assert fixture["failures"][0]["kind"] == "endpoint"
    assert "OLLAMA_CONTEXT_LENGTH" in fixture["failures"][0]["message"]
    assert not list(cache.iterdir())


def test_doctor_names_a_cut():
    with cutting(2048) as model:
        assert "reads the prompt:    no (" in ftest("doctor", model=model).stdout

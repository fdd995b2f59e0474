import json
import time

import pytest

from tests.support import EMPTY, MockModel, completion, conversation, ftest, write


def schema_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("schema", {})


def server(*, enforces, cached, models, **message):
    def reply(request):
        forced = enforces and "heron" in str(schema_of(request)) and {"heron": "k7"}
        body = completion(forced or "Once upon\x1b[2J a time", request["model"])
        body["choices"][0]["message"].update(message)
        body["usage"]["prompt_tokens_details"] = {"cached_tokens": cached}
        return 200, body

    return MockModel(reply, models=models)


def shared_start(one, other):
    pairs = list(zip(one, other, strict=False))
    return next((place for place, (a, b) in enumerate(pairs) if a != b), len(pairs))


def caching_server(*, hybrid, counts):
    """A word is a token. A hybrid model resumes only from 30 tokens before the end of an earlier prompt."""
    seen = []

    def reply(request):
        prompt = " ".join(message["content"] for message in request["messages"]).split()
        shared = [(shared_start(old, prompt), len(old) - 30) for old in seen]
        cached = max([0, *((point if point <= same else 0) if hybrid else same for same, point in shared)])
        seen.append(prompt)
        body = completion(EMPTY)
        body["usage"]["prompt_tokens"] = len(prompt)
        if counts:
            body["timings"] = {"cached_n": cached}
        elif request["max_tokens"] == 1:
            time.sleep(0.6 * (1 - cached / len(prompt)))
        return 200, body

    return MockModel(reply)


def finding(question, model, *flags):
    findings = json.loads(ftest("doctor", "-json", *flags, model=model).stdout)["findings"]
    return next(one for one in findings if one["question"] == question)


def test_a_good_server_gets_only_yeses():
    with server(enforces=True, cached=110, models=["mock"]) as model:
        done = ftest("doctor", "-json", model=model)
    assert done.returncode == 0
    assert [finding["verdict"] for finding in json.loads(done.stdout)["findings"]] == ["yes"] * 5


def test_each_no_has_a_remedy():
    with server(enforces=False, cached=0, models=["other"], reasoning="Hm.") as model:
        lines = ftest("doctor", model=model).stdout.splitlines()
    noes = [number for number, line in enumerate(lines) if " no (" in line]
    assert [lines[number].partition(":")[0] for number in noes] == [
        "lists the model",
        "enforces the schema",
        "caches the prompt",
        "turns thinking off",
    ]
    assert all(lines[number + 1].startswith("  ") for number in noes)
    assert "it lists other" in lines[noes[0]]
    assert "\x1b" not in "".join(lines)


def test_a_slow_server_is_told_to_raise_the_timeout():
    body = {**completion("Once"), "usage": {"completion_tokens": 1}}
    with MockModel(lambda _: (200, body), latency=0.1) as model:
        assert "Raise -timeout" in ftest("doctor", "-timeout", 20, model=model).stdout


def test_what_a_server_does_not_tell_is_unknown():
    with MockModel(lambda _: (200, {**completion("Once"), "usage": None}), models=[]) as model:
        findings = json.loads(ftest("doctor", "-json", model=model).stdout)["findings"]
    verdicts = {finding["question"]: finding["verdict"] for finding in findings}
    assert verdicts["lists the model"] == verdicts["writes fast enough"] == "unknown"


def test_no_server_is_exit_1_with_the_address():
    done = ftest("doctor")
    assert done.returncode == 1
    assert "no server is listening at http://127.0.0.1:" in done.stdout


def test_the_probe_is_a_runs_own_request_on_two_successive_turns(tmp_path):
    ontology = write(tmp_path / "o.json", {"extends": "built-in", "predicates": ["sails"]})
    with server(enforces=True, cached=110, models=["mock"]) as model:
        path = write(tmp_path / "a.json", conversation("a", ["Hi."]))
        ftest("run", "-retries", 0, "-ontology", ontology, path, model=model)
        ftest("doctor", "-ontology", ontology, model=model)
    real, first, second = [one for one in model.requests if "sails" in str(schema_of(one))]
    for probe in (first, second):
        assert (probe["messages"][:-1], schema_of(probe)) == (real["messages"][:-1], schema_of(real))
    assert f"user: {first['messages'][-1]['content'].splitlines()[-1]}" in second["messages"][-1]["content"]


@pytest.mark.parametrize("counts", [True, False])
@pytest.mark.parametrize(("hybrid", "verdict"), [(False, "yes"), (True, "no")])
def test_a_cache_that_real_turns_cannot_use_is_no_cache_however_often_it_is_tried(hybrid, counts, verdict):
    with caching_server(hybrid=hybrid, counts=counts) as model:
        assert [finding("caches the prompt", model)["verdict"] for _ in range(2)] == [verdict] * 2


@pytest.mark.parametrize(
    ("cached", "verdict", "said", "setting"),
    [
        (3300, "yes", "150 of 3450 prompt tokens again: 4%, or 0.8 s a turn", ""),
        (2400, "no", "1050 of 3450 prompt tokens again: 30%, or 5.2 s a turn", "--prefix-cache-mem"),
        (3, "no", "100%, or 17.2 s a turn", "--prefix-cache-entries"),
    ],
)
def test_the_share_that_is_read_again_is_told_with_its_cost(cached, verdict, said, setting):
    timings = {"cached_n": cached, "prompt_ms": 5 * (3450 - cached)}
    body = {**completion(EMPTY), "usage": {"prompt_tokens": 3450}, "timings": timings}
    with MockModel(lambda _: (200, body)) as model:
        caching = finding("caches the prompt", model)
    assert caching["verdict"] == verdict
    assert said in caching["detail"]
    assert setting in caching["remedy"]


@pytest.mark.parametrize(
    ("without_schema", "flags", "verdict"),
    [(0, [], "no"), (0, ["-timeout", 0.4], "no"), (0, ["-no-schema"], "yes"), (0.6, [], "yes")],
)
def test_a_server_that_is_slow_only_under_the_schema_is_told_to_update(without_schema, flags, verdict):
    def reply(request):
        time.sleep(0.6 if "statements" in str(schema_of(request)) else without_schema)
        return 200, {**completion(EMPTY), "timings": {"cached_n": 110}}

    with MockModel(reply) as model:
        speed = finding("writes fast enough", model, *flags)
    assert (speed["verdict"], "26.9.3" in speed["remedy"]) == (verdict, verdict == "no")

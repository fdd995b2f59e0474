import json

from tests.support import MockModel, completion, ftest


def server(*, enforces, cached, models, **message):
    def reply(request):
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
        forced = schema and enforces and {key: rule["enum"][0] for key, rule in schema["properties"].items()}
        body = completion(forced or "Once upon\x1b[2J a time", request["model"])
        body["choices"][0]["message"].update(message)
        body["usage"]["prompt_tokens_details"] = {"cached_tokens": cached}
        return 200, body

    return MockModel(reply, models=models)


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

import asyncio
import json
import urllib.request

import httpx2
import openai
import pytest

import ftest
from tests.support import EMPTY, MockModel, birthday, conversation, free_port, write

AUNT = birthday("my aunt", "05-09")


@pytest.fixture
def suite(tmp_path):
    rows = [conversation(name, ["My aunt: May 9."], AUNT, [AUNT]) for name in ("one", "two")]
    return ftest.load(write(tmp_path / "set.jsonl", rows))


def test_an_extractor_sees_the_turn_and_neither_gold_nor_recordings(tmp_path):
    seen = []
    talk = conversation(
        "a", ["First.", "Second."], birthday("my aunt", "12-31"), [birthday("stale", "01-01")]
    )
    ftest.run(ftest.load(write(tmp_path / "a.json", talk)), lambda context: seen.append(context) or AUNT)
    assert (seen[1].text, [turn.text for turn in seen[1].history], seen[1].known[0].mention) == (
        "Second.",
        ["First."],
        "my aunt",
    )
    assert not any(secret in repr(seen) for secret in ("12-31", "stale"))


def test_score_grades_results_in_order_and_its_report_reads_as_the_misses(suite):
    report = ftest.score(suite, [AUNT, EMPTY])
    assert (report.statements.found, report.statements.gold, report.accuracy, report.perfect) == (
        1,
        2,
        0.5,
        False,
    )
    assert "=== two" in repr(report)
    assert "MISSED: birthday=05-09" in repr(report)
    with pytest.raises(ftest.InputError, match="1 results for 2 user turns"):
        ftest.score(suite, [AUNT])


def test_a_model_a_replay_and_an_async_function_can_each_answer(suite):
    async def extract(_context):
        return json.dumps(AUNT)

    with MockModel.answering(AUNT) as model:
        assert ftest.run(suite, model="mock", url=model.url).perfect
    assert all(ftest.run(one, replay=True).perfect for one in suite)
    assert ftest.run(suite, extract).perfect


def test_an_outage_raises(suite):
    with pytest.raises(ftest.EndpointError, match=r"127\.0\.0\.1"):
        ftest.run(suite, url=f"http://127.0.0.1:{free_port()}/v1")


def test_nothing_to_grade_passes_no_threshold(tmp_path):
    report = ftest.score(ftest.load(write(tmp_path / "a.json", conversation("a", ["Hi."]))), [EMPTY])
    assert not report.accuracy >= 0
    assert not report.perfect


def test_a_slice_of_a_suite_is_measured():
    chosen = ftest.load(conversation(name, ["Hi."], birthday("my aunt", "05-09")) for name in "abc")[1:]
    assert list(map(repr, chosen)) == ["b", "c"]
    assert ftest.score(chosen, [EMPTY, EMPTY]).accuracy == 0


def test_compile_gives_the_queries(suite):
    assert any(
        '"05-09"' in line and line.endswith(";") for line in ftest.compile(ftest.run(suite[0], replay=True))
    )


def test_fixtures_and_an_ontology_may_be_dicts():
    ontology = {"predicates": ["hue"], "entity_types": ["Thing"], "system_prompt": "Name the hue."}
    rows = [{"text": "Red.", "expect": {"hue": "red"}}, {"text": "Blue.", "expect": {"hue": "blue"}}]
    answer = {"statements": [{"subject": "user", "predicate": "hue", "value": "red"}]}
    assert ftest.score(ftest.load(rows, ontology=ontology), [answer, answer]).statements.found == 1
    with pytest.raises(ftest.InputError, match=r'fixture-1:1: unknown predicate "hue"'):
        ftest.load(rows[0])


def test_run_takes_what_the_command_takes(suite, tmp_path):
    with MockModel.answering(AUNT) as model:
        report = ftest.run(
            suite, model="mock", url=model.url, repeat=2, seed=5, schema=False, extra_body={"top_p": 1}
        )
    assert sorted(request["seed"] for request in model.requests) == [5, 5, 6, 6]
    assert all("response_format" not in request and request["top_p"] == 1 for request in model.requests)
    assert (report.statements.found, report.counts["forbidden"], report.latency.max > 0) == (4, 0, True)
    assert ftest.run(suite, saved_run=write(tmp_path / "run.json", report.to_json())).statements.found == 4
    with pytest.raises(TypeError, match='did you mean "temperature"'):
        ftest.run(suite, temprature=1)


def test_a_shared_async_client_keeps_every_turn_even_inside_a_running_loop(suite):
    async def extract(context):
        reply = await client.chat.completions.create(
            model="mock", messages=[{"role": "user", "content": context.text}]
        )
        return reply.choices[0].message.content

    async def application():
        return [ftest.run(suite, extract, jobs=jobs) for jobs in (1, 2)]

    with MockModel.answering(AUNT) as model:
        http = openai.DefaultAsyncHttpxClient(trust_env=False)
        client = openai.AsyncOpenAI(base_url=model.url, api_key="unused", max_retries=0, http_client=http)
        assert all(report.perfect for report in asyncio.run(application()))
    assert len(model.requests) == 4


def by_openai(url):
    http = openai.DefaultHttpxClient(trust_env=False)
    client = openai.OpenAI(base_url=url, api_key="unused", max_retries=0, http_client=http)
    client.chat.completions.create(model="mock", messages=[])


def by_httpx(url):
    httpx2.post(url, json={}, trust_env=False).raise_for_status()


def by_urllib(url):
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, b"{}")


@pytest.mark.parametrize("call", [by_openai, by_httpx, by_urllib])
@pytest.mark.parametrize(("status", "is_outage"), [(None, True), (429, True), (503, True), (400, False)])
def test_an_extractors_outage_is_no_miss_however_it_is_wrapped(suite, call, status, is_outage):
    def extract(_context):
        try:
            call(model.url if status else f"http://127.0.0.1:{free_port()}/v1")
        except Exception as error:
            raise RuntimeError("my pipeline failed") from ExceptionGroup("its tasks", [error])

    with MockModel(lambda _: (status, {"error": "no"})) as model:
        if is_outage:
            with pytest.raises(ftest.EndpointError, match="my pipeline failed"):
                ftest.run(suite, extract)
        else:
            assert len(ftest.run(suite, extract).failures) == 2

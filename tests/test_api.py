import asyncio
import json
import math
import re
import urllib.request
from dataclasses import fields

import httpx2
import openai
import pytest

import ftest
from ftest.api.arguments import RequestKeywords
from ftest.cli.flags import ModelFlags
from ftest.core.request.settings import RequestSettings
from tests.support import EMPTY, MockModel, birthday, completion, conversation, free_port, write
from tests.support import ftest as command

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


def message_of(call):
    with pytest.raises((ftest.InputError, ftest.EndpointError)) as raised:
        call()
    return str(raised.value)


@pytest.mark.parametrize(
    ("flags", "keywords", "by_flag", "by_keyword"),
    [
        (["-replay"], {"replay": True}, "-replay needs `recorded`", "replay= needs `recorded`"),
        (["-scoring", "new"], {"scoring": "new"}, "-scoring is identity", "scoring= is identity"),
        (["-timeout", "0"], {"timeout": 0}, "-timeout must be", "timeout= must be"),
        (["-model", "hf:x"], {"model": "hf:x"}, "-model hf:x: a model", "model=hf:x: a model"),
        ([], {}, "with -url or AATOOLKIT_FTEST_URL", "with url= or AATOOLKIT_FTEST_URL"),
        (
            ["-replay", "-extractor", "json:loads"],
            {"replay": True, "extractor": json.loads},
            "-replay and -extractor each",
            "replay= and extractor= each",
        ),
    ],
)
def test_a_fault_names_a_flag_to_the_command_and_a_keyword_to_python(
    tmp_path, flags, keywords, by_flag, by_keyword
):
    path = write(tmp_path / "a.json", conversation("a", ["Hi."]))
    url = f"http://127.0.0.1:{free_port()}/v1"
    assert by_flag in command("run", "-url", url, *flags, path).stderr
    message = message_of(lambda: ftest.run(ftest.load(path), url=url, **keywords))
    assert by_keyword in message
    assert not re.search(r"(^|\s)-[a-z]", re.sub("`.*?`", "", message))


def test_failures_warnings_and_a_conversation_name_keywords_too(suite):
    with MockModel(lambda _: (200, completion("{", finish_reason="length"))) as model:
        with pytest.warns(UserWarning, match="^thinking=: ") as warned:
            report = ftest.run(suite, model="mock", url=model.url, thinking=True)
        with ftest.Conversation(model="mock", url=model.url) as talk:
            assert "raise max_tokens=," in message_of(lambda: talk.user("Hi."))
    assert "raise max_tokens=," in report.failures[0]
    assert str(warned[0].message).endswith("add schema=False")
    assert message_of(lambda: ftest.Conversation(url="ftp://x")).startswith("url=: `ftp://x`")


def test_a_users_own_words_and_a_shell_command_keep_their_dashes(tmp_path):
    path = write(tmp_path / "my -cache.json", {"text": "Hi.", "expect": {"a -model b": "c"}})
    message = message_of(lambda: ftest.load(path))
    assert all(kept in message for kept in ("my -cache.json", '"a -model b"', "ontology= names another"))
    unrecorded = ftest.load(conversation("a", ["Hi."]))
    assert "`ftest run -update`" in message_of(lambda: ftest.run(unrecorded, replay=True))


@pytest.mark.parametrize(
    "setting", [{"temperature": -1}, {"temperature": math.nan}, {"max_tokens": 0}, {"timeout": math.inf}]
)
def test_the_models_and_the_judges_settings_are_checked_alike(suite, setting):
    message = message_of(lambda: ftest.run(suite, replay=True, **setting))
    assert f"{next(iter(setting))}=" in message
    assert message_of(lambda: ftest.run(suite, replay=True, judge="llm", judge_settings=setting)) == message


def test_every_request_setting_has_a_flag_and_a_keyword():
    settings = {field.name for field in fields(RequestSettings)}
    flags = {field.name.replace("models", "model") for field in fields(ModelFlags)}
    assert flags == settings | {"timeout"}
    assert RequestKeywords.__annotations__.keys() == settings | {"timeout", "api_key"}

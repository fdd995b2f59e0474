import json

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


def test_compile_gives_the_queries(suite):
    assert any(
        '"05-09"' in line and line.endswith(";") for line in ftest.compile(ftest.run(suite[0], replay=True))
    )

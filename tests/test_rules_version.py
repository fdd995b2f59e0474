"""A saved run is graded again only if `RULES` has changed, so no verdict may change in silence."""

import hashlib
import json
import subprocess
import sys

import pytest

from ftest.core.results.signature import RULES
from tests.support import ROOT, environment, ftest

BENCHMARKS = ROOT / "benchmarks"
DIGESTS = {3: "918197a24cf95cd5"}


def replayed(*paths):
    return json.loads(ftest("run", "-replay", "-json", *paths).stdout)


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    recorded = tmp_path_factory.mktemp("answered") / "hard.jsonl"
    files = (ROOT / "fixtures" / "suite" / "hard.jsonl", BENCHMARKS / "hard-answers.jsonl")
    command = [sys.executable, BENCHMARKS / "blind.py", *files, "--recorded", recorded]
    subprocess.run(command, check=True, env=environment())
    return replayed(recorded)


def test_a_capable_models_answers_to_the_hard_part_are_all_credited(hard):
    assert hard["totals"]["statements"] == {"gold": 291, "found": 291, "extra": 0}


def test_the_verdicts_are_those_of_this_version_of_the_rules(hard):
    runs = [hard, *map(replayed, sorted((BENCHMARKS / "everyday").glob("*.jsonl")))]
    verdicts = [
        [(mark["question"], mark["outcome"], mark.get("gold_index")) for mark in fixture["marks"]]
        for run in runs
        for fixture in run["fixtures"]
    ]
    digest = hashlib.sha256(json.dumps(verdicts).encode()).hexdigest()[:16]
    assert DIGESTS.get(RULES) == digest, "a verdict changed: raise RULES, and add its digest here"

"""Runs that the first release saved, with a scripted model. Never regenerate them: users have such files."""

import json

import pytest

from ftest.adapters.files.saved_runs import load_runs
from ftest.core.results.compare import compare_runs
from ftest.core.results.run_json import runs_json
from ftest.report.html import page
from tests.support import ROOT

SAMPLES = ROOT / "tests" / "samples"


def assert_keeps(new, old, place=""):
    """Keys may be added, but none may be lost or change its value."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place}.{key} is gone"
            assert_keeps(new[key], value, f"{place}.{key}")
    elif isinstance(old, list):
        for index, pair in enumerate(zip(new, old, strict=True)):
            assert_keeps(*pair, f"{place}[{index}]")
    else:
        assert new == (pytest.approx(old) if isinstance(old, float) else old), place


@pytest.mark.parametrize("name", ["format-1-two-models.json", "format-1-together.json"])
def test_it_opens_with_nothing_lost_and_the_same_totals(name):
    runs = load_runs(SAMPLES / name)
    assert_keeps(json.loads(runs_json(runs)), json.loads((SAMPLES / name).read_text()))
    assert runs[0].fixtures[0].name in page(runs)


def test_it_gets_the_same_verdict():
    change = compare_runs(*load_runs(SAMPLES / "format-1-two-models.json")).questions["statements"]
    assert (change.difference, change.p, change.verdict) == (11 / 36, 2 / 64, "better")

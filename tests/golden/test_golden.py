"""No verdict and no line of Cypher changes in silence."""

import json
from difflib import unified_diff
from itertools import islice

import pytest

from tests.golden.sets import SETS, answered, changes_a_grade, outputs
from tests.support import ftest, write


@pytest.mark.parametrize("name", SETS)
def test_the_golden_files_are_what_the_rules_give(name):
    for path, text in outputs(name).items():
        assert text, f"{path.name} would hold nothing"
        changes = unified_diff(path.read_text("utf-8").splitlines(), text.splitlines(), lineterm="")
        shown = "\n".join(islice(changes, 80))
        assert not shown, f"{path.name} changed; if that is meant, run `make golden`\n{shown}"


@pytest.mark.parametrize(
    ("new", "needs_new_rules"),
    [
        ("rules 3\n=== a\nmissed statements role=vet | me\n", True),
        ("rules 4\n=== a\nmissed statements role=vet | me\n", False),
        ("rules 3\n=== a\nfound statements role=vet | the speaker\nwarning: turn 1\n=== b\n", False),
    ],
)
def test_a_changed_grade_needs_a_new_number_of_the_rules(new, needs_new_rules):
    assert changes_a_grade("rules 3\n=== a\nfound statements role=vet | me\n", new) == needs_new_rules


def test_a_capable_models_answers_to_the_hard_part_are_all_credited(tmp_path):
    run = json.loads(
        ftest("run", "-replay", "-json", write(tmp_path / "hard.jsonl", answered("hard"))).stdout
    )
    assert run["totals"]["statements"] == {"gold": 291, "found": 291, "extra": 0}


def test_a_capable_models_households_end_with_every_fact_and_no_other(tmp_path):
    run = json.loads(
        ftest("run", "-replay", "-json", write(tmp_path / "homes.jsonl", answered("households"))).stdout
    )
    assert run["totals"]["remembered"] == {"gold": 1308, "found": 1308, "extra": 0}

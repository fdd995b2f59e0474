import re
from dataclasses import replace

import pytest

from ftest.core.results.compare import compare_runs
from ftest.core.results.run import Drift
from ftest.report import words
from ftest.report.comparison import comparison_lines, side_by_side_lines
from tests.made_runs import SIGNATURE, cut_off, graded, run_of, slipping


def compared(a, b):
    return "\n".join(comparison_lines(compare_runs(a, b)))


def row(text, label):
    return re.split(r" {2,}", next(line for line in text.split("\n") if line.startswith(f"{label}  ")))[1:]


def test_a_drop_is_told_with_its_size_its_facts_and_its_cost():
    text = compared(slipping(30, 0, seconds=12), slipping(30, 15, seconds=300))
    assert row(text, "statements") == ["100%", "50.0%", "-50.0", "-67.4 to -26.4", "<0.001", "B is worse"]
    assert row(text, "time") == ["12.0 s", "5.0 min"]
    assert row(text, "tokens out") == ["600", "600"]
    assert "--- lost in B ---\n  talk-0: likes=0  (user)  now: absent\n" in text


@pytest.mark.parametrize(
    ("b", "advice"),
    [
        (slipping(30, 2), "statements: about 120 conversations would settle it (now 30)"),
        (slipping(30, 0), "statements: the same score in every conversation"),
        (slipping(5, 5), "too few for any verdict: 5 conversations, and the test needs 6"),
        (slipping(5, 5), "25 conversations left out, not graded in both: talk-5, talk-6"),
        (slipping(30, 0, drift=Drift("m", "other")), "caution: answered by other"),
        (slipping(30, 0, interrupted=True), "caution: interrupted"),
    ],
)
def test_doubts_are_put_in_words(b, advice):
    assert advice in compared(slipping(30, 0), b)


def test_each_run_has_a_column_and_a_verdict_against_the_best():
    runs = slipping(20, 10, model="one"), slipping(20, 0, model="two"), slipping(20, 2, ontology="short.json")
    text = "\n".join(side_by_side_lines(runs))
    assert row(text, "statements") == ["50.0%", "100%", "90.0%"]
    assert "A: one (ontology built-in)\nB: two (ontology built-in)\nC: m (ontology short.json)" in text
    assert row(text, "1. B: two") == ["100%", "82 to 100", "ranked first"]
    assert row(text, "2. C: m")[2:] == ["-10.0", "1.000", "too close"]
    assert row(text, "3. A: one") == ["50.0%", "28 to 72", "-50.0", "0.006", "worse than B"]
    assert "placeholders" not in text


def test_a_ranking_says_what_the_rank_would_hide():
    guesser = run_of(*(graded(f"talk-{n}", "1", extras="ab") for n in range(12)))
    text = "\n".join(
        side_by_side_lines([guesser, slipping(12, 1), slipping(11, 2), run_of(cut_off("talk-0"))])
    )
    assert "B against A: better on extras" in text
    assert "D is not ranked: no conversation was graded" in text
    assert "1 conversation left out, not graded in all: talk-11" in text
    few = side_by_side_lines([slipping(6, 0), slipping(6, 6), slipping(6, 6)])
    assert "too few for any verdict: 6 conversations, and the test needs 7" in few


@pytest.mark.parametrize(("household", "said"), [(None, True), ("okafors", False)])
def test_a_named_household_is_not_taken_together(household, said):
    run = run_of(graded("a", "1", household=household), together=True)
    assert ("taken together" in compared(run, run)) == said


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (slipping(3, 0, signature=replace(SIGNATURE, scoring="classic")), "their scoring differs"),
        (run_of(cut_off("talk-0")), "no conversation was graded in both"),
    ],
)
def test_a_run_that_cannot_be_compared_keeps_its_column(other, reason):
    text = "\n".join(side_by_side_lines([slipping(3, 0), other]))
    assert len(row(text, "statements")) == 2
    assert reason in text


def test_names_cannot_control_the_terminal():
    name = "a\x1b[2J\nb"
    lines = comparison_lines(compare_runs(run_of(graded(name, "1"), model=name), run_of(graded(name, "0"))))
    assert all(line.isprintable() for line in lines)
    assert sum("a\\u001b[2J\\nb" in line for line in lines) == 2


@pytest.mark.parametrize(("rate", "text"), [(0.99999, "99.9%"), (1e-6, "0.1%"), (1, "100%"), (None, "n/a")])
def test_rounding_never_makes_a_score_perfect(rate, text):
    assert words.percent(rate) == text

from dataclasses import replace

import pytest

from ftest.core.errors import InputError
from ftest.core.results.compare import compare_runs
from tests.made_runs import SIGNATURE, cut_off, graded, run_of, slipping, without_gold


def statements(a, b):
    return compare_runs(a, b).questions["statements"]


@pytest.mark.parametrize(
    ("wrong", "p", "verdict"),
    [(0, 1, "too close"), (2, 0.5, "too close"), (5, 1 / 16, "too close"), (6, 1 / 32, "worse")],
)
def test_a_drop_needs_enough_conversations(wrong, p, verdict):
    comparison = compare_runs(slipping(30, 0), slipping(30, wrong))
    change = comparison.questions["statements"]
    assert (change.difference, change.p, change.verdict) == (pytest.approx(-wrong / 30), p, verdict)
    others = [other.verdict for other in comparison.questions.values() if other is not change]
    assert set(others) == {"too close"}
    assert (len(comparison.lost), comparison.gained) == (wrong, ())


def test_swapping_the_runs_mirrors_the_result():
    down, up = statements(slipping(30, 1), slipping(30, 9)), statements(slipping(30, 9), slipping(30, 1))
    assert (up.verdict, up.p, up.difference) == ("better", down.p, -down.difference)
    assert up.interval == pytest.approx((-down.interval[1], -down.interval[0]))


def test_one_conversation_with_many_facts_is_one_piece_of_evidence():
    others = slipping(20, 0).fixtures
    change = statements(run_of(graded("big", "1" * 50), *others), run_of(graded("big", "0" * 50), *others))
    assert (change.p, change.differing) == (1, 1)
    assert change.conversations_needed > 100


def test_conversations_pair_by_id_and_not_by_order():
    a = slipping(10, 5)
    assert statements(a, run_of(*reversed(a.fixtures))).differing == 0


def test_only_what_both_graded_is_compared():
    a = run_of(graded("x", "1"), graded("y", "0"), graded("z", "0"), without_gold("free"))
    comparison = compare_runs(a, run_of(graded("x", "1"), cut_off("y"), without_gold("free")))
    assert (comparison.conversations, comparison.left_out) == (1, ("y", "z"))
    assert comparison.questions["statements"].difference == 0


def test_repeats_are_averaged_so_that_their_number_may_differ():
    b = run_of(*(graded("x", hits, repeat=n) for n, hits in enumerate(["11", "10", "00", "10"], 1)))
    comparison = compare_runs(run_of(graded("x", "10")), b)
    assert comparison.questions["statements"].difference == 0
    assert [(item.mark.label, item.a, item.b) for item in comparison.gained] == [("likes=1", 0, 0.25)]
    assert [(item.mark.label, item.mark.why, item.b) for item in comparison.lost] == [
        ("likes=0", "absent", 0.75)
    ]


def test_gold_left_unscored_is_no_loss():
    comparison = compare_runs(run_of(graded("x", "111")), run_of(graded("x", "11")))
    assert (comparison.questions["statements"].difference, comparison.lost) == (0, ())


def test_more_extra_statements_are_worse_but_turn_no_question():
    comparison = compare_runs(slipping(8, 0), run_of(*(graded(f"talk-{n}", "1", "xy") for n in range(8))))
    assert (comparison.extra.difference, comparison.extra.verdict) == (2, "worse")
    assert {change.verdict for change in comparison.questions.values()} == {"too close"}


def test_a_question_without_gold_has_no_figures():
    change = compare_runs(slipping(8, 0), slipping(8, 8)).questions["banked"]
    assert (change.difference, change.interval, change.verdict) == (None, None, "too close")


@pytest.mark.parametrize(("size", "too_few"), [(5, True), (6, False)])
def test_too_few_means_that_no_outcome_could_get_a_verdict(size, too_few):
    change = statements(slipping(size, 0), slipping(size, size))
    assert change.too_few is too_few is (change.verdict == "too close")


def test_other_scoring_is_refused_with_the_reason():
    with pytest.raises(InputError, match=r"their scoring differs .* and other"):
        compare_runs(slipping(3, 0), slipping(3, 0, signature=replace(SIGNATURE, scoring="other")))


def with_misses(run, **changes):
    def changed(fixture):
        marks = tuple(
            replace(one, **changes) if one.outcome == "missed" else one for one in fixture.grade.marks
        )
        return replace(fixture, grade=replace(fixture.grade, marks=marks))

    return replace(run, fixtures=tuple(map(changed, run.fixtures)))


@pytest.mark.parametrize(("wrong", "near", "turns"), [(8, True, True), (8, False, False), (2, True, False)])
def test_it_says_when_near_misses_could_turn_the_verdict(wrong, near, turns):
    assert statements(slipping(20, 0), with_misses(slipping(20, wrong), near=near)).turns_on_near is turns


def test_misses_that_change_their_reason_show_though_none_is_gained_or_lost():
    comparison = compare_runs(
        *(with_misses(slipping(9, 6), why=why) for why in ("wrong person", "wrong value"))
    )
    assert (comparison.gained, comparison.lost) == ((), ())
    assert comparison.reasons == {"wrong person": (6, 0), "wrong value": (0, 6)}


def test_another_prompt_is_not_refused():
    assert (
        compare_runs(
            slipping(3, 0), slipping(3, 0, signature=replace(SIGNATURE, ontology="new"))
        ).conversations
        == 3
    )


def test_runs_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="no conversation was graded in both"):
        compare_runs(run_of(graded("x", "1")), run_of(cut_off("x")))

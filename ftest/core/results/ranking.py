"""Several runs in order, each tested against the best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import comb
from statistics import median

from ftest.core.errors import InputError
from ftest.core.records.grade import ON_FACTS, QUESTIONS, QuestionName
from ftest.core.results.compare import Difference, extra_difference, found_difference, paired_grades
from ftest.core.results.run import Run
from ftest.core.results.stats import Interval
from ftest.core.results.totals import found_interval, grades_by_conversation, summed


@dataclass(frozen=True)
class Standing:
    """One run's place. In each Difference, A is the best run and B is this one, and p is corrected."""

    index: int  # among the runs that were given
    rank: int  # from 1; runs that nothing tells apart share one
    found: Difference  # on the questions that the runs are ranked on
    interval: Interval | None  # of its own rate on those
    questions: Mapping[QuestionName, Difference]  # each that has gold
    extra: Difference


@dataclass(frozen=True)
class Ranking:
    runs: Sequence[Run]  # as they were given
    standings: tuple[Standing, ...]  # the best first
    ranked_on: tuple[QuestionName, ...]
    comparisons: int  # what each p was multiplied by
    conversations: int
    left_out: tuple[str, ...]  # these have gold, but were not graded in every ranked run
    unranked: Mapping[int, str]  # why, by the run's index


def rank_runs(runs: Sequence[Run]) -> Ranking:
    """The runs by the share of gold's facts that they found, on the conversations that all of them graded.

    Ties go to the other questions, and then to fewer extras. Any pair could have come out as the best and
    another, so each p is corrected for the number of pairs. Raises InputError if no two can be ranked.
    """
    unranked = _unranked(runs)
    whole = {index: run for index, run in enumerate(runs) if index not in unranked}
    if len(whole) < 2:
        raise InputError(f"the runs cannot be ranked: {'; '.join(dict.fromkeys(unranked.values()))}")
    common = set.intersection(*(set(grades_by_conversation(run)) for run in whole.values()))
    if not common:
        raise InputError("the runs cannot be ranked: no conversation was graded in all of them")
    left_out: dict[str, str] = {}
    ranked = {}
    for index, run in whole.items():
        ranked[index] = replace(run, fixtures=tuple(one for one in run.fixtures if one.id in common))
        left_out |= {one.id: one.name for one in run.fixtures if one.has_gold and one.id not in common}

    grades = [fixture.grade for run in ranked.values() for fixture in run.fixtures if fixture.grade]
    with_gold = [question for question in QUESTIONS if summed(grades, question).gold]
    ranked_on = tuple([question for question in with_gold if question in ON_FACTS] or with_gold)
    merits = {index: _merit(run, ranked_on) for index, run in ranked.items()}
    order = sorted(ranked, key=merits.__getitem__, reverse=True)
    comparisons = comb(len(ranked), 2)
    standings = []
    for index in order:
        pairs = list(paired_grades(ranked[order[0]], ranked[index]).values())
        standing = Standing(
            index,
            rank=1 + sum(merit > merits[index] for merit in merits.values()),
            found=found_difference(pairs, ranked_on, comparisons),
            interval=found_interval(ranked[index], ranked_on),
            questions={question: found_difference(pairs, [question], comparisons) for question in with_gold},
            extra=extra_difference(pairs, comparisons),
        )
        standings.append(standing)
    return Ranking(
        runs, tuple(standings), ranked_on, comparisons, len(common), tuple(left_out.values()), unranked
    )


def _unranked(runs: Sequence[Run]) -> dict[int, str]:
    """A run that an outage cut short must not shrink the set that the others are ranked on to a few."""
    sizes = [len(grades_by_conversation(run)) for run in runs]
    scoring = Counter(run.signature.scoring for run in runs).most_common(1)[0][0]
    reasons = {}
    for index, (run, size) in enumerate(zip(runs, sizes, strict=True)):
        if not size:
            reasons[index] = "no conversation was graded"
        elif size < median(sizes) / 2:
            reasons[index] = f"too few conversations were graded ({size:,})"
        elif run.signature.scoring != scoring:
            reasons[index] = f"its scoring differs ({run.signature.scoring}, not {scoring})"
    return reasons


def _merit(run: Run, ranked_on: Sequence[QuestionName]) -> tuple[Fraction, Fraction, Fraction]:
    """Higher is better. Repeats are averaged within their conversation."""
    conversations = grades_by_conversation(run).values()

    def rate(questions: Sequence[QuestionName]) -> Fraction:
        found = gold = Fraction()
        for repeats in conversations:
            count = summed(repeats, *questions)
            found += Fraction(count.found, len(repeats))
            gold += Fraction(count.gold, len(repeats))
        return found / gold if gold else Fraction()

    extras = (Fraction(summed(repeats, *ON_FACTS).extra, len(repeats)) for repeats in conversations)
    return rate(ranked_on), rate(QUESTIONS), -sum(extras, Fraction())

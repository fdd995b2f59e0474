"""Is run B better than run A? Each conversation is set against itself, and a household's count as one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

from ftest.core.errors import InputError
from ftest.core.records.grade import ON_FACTS, Grade, Mark, QuestionName, questions_shown
from ftest.core.results import stats
from ftest.core.results.run import Run
from ftest.core.results.totals import (
    grades_by_conversation,
    households_by_conversation,
    misses_by_reason,
    summed,
)


class PairedGrades(NamedTuple):
    """One conversation's repeats, in A and in B."""

    a: Sequence[Grade]
    b: Sequence[Grade]
    household: str | None


class _Row(NamedTuple):
    """One conversation's score in both runs, and its weight."""

    a: Fraction
    b: Fraction
    size: Fraction
    household: str | None


@dataclass(frozen=True, slots=True)
class Difference:
    """One measure in both runs. The figures are None if no conversation has gold for it."""

    a: float | None
    b: float | None
    difference: float | None  # B - A
    interval: stats.Interval | None
    p: float
    verdict: Literal["better", "worse", "too close"]  # of B
    conversations: int  # here and below, a household is one
    differing: int
    conversations_needed: int | None  # in all, to settle a difference that is too close
    could_drop: int = 0  # conversations in which A found something
    turns_on_near: bool = False  # whether settling the near misses could give another verdict
    unit: Literal["conversation", "household"] = "conversation"  # what to call those that were counted

    @property
    def too_few(self) -> bool:
        """Whether the verdict would be `too close` whatever the runs had done."""
        return self.conversations < stats.FEWEST_FOR_A_VERDICT


@dataclass(frozen=True, slots=True)
class Moved:
    """A gold item that one run found more often than the other."""

    fixture: str
    mark: Mark  # the miss, from the run that did worse
    a: float  # the share of repeats that found it
    b: float


@dataclass(frozen=True)
class Comparison:
    """Run B against run A."""

    a: Run
    b: Run
    questions: Mapping[QuestionName, Difference]
    extra: Difference  # extra statements per conversation, where fewer is better
    gained: tuple[Moved, ...]
    lost: tuple[Moved, ...]
    reasons: Mapping[str, tuple[float, float]]  # the misses of A and of B, averaged over repeats
    conversations: int
    left_out: tuple[str, ...]  # these have gold, but were not graded in both


def compare_runs(a: Run, b: Run) -> Comparison:
    """B against A, on the conversations that both graded. `graded_alike` in the runner prepares them.

    Raises InputError if the runs were scored differently, or have no graded conversation in common.
    """
    if a.signature.scoring != b.signature.scoring:
        scorings = f"{a.signature.scoring} and {b.signature.scoring}"
        raise InputError(f"the runs cannot be compared: their scoring differs ({scorings})")
    pairs = paired_grades(a, b)
    if not pairs:
        raise InputError(f"the runs cannot be compared: no conversation was graded in both; {_remedy(a, b)}")
    names = {
        fixture.id: fixture.name for fixture in b.fixtures + a.fixtures if fixture.has_gold or fixture.grade
    }
    moved: list[Moved] = []
    for key, pair in pairs.items():
        moved += _moved(names[key], pair)
    questions = questions_shown(
        lambda question: any(summed([*a, *b], question).gold for a, b, _ in pairs.values())
    )
    return Comparison(
        a,
        b,
        questions={question: found_difference(list(pairs.values()), [question]) for question in questions},
        extra=extra_difference(list(pairs.values())),
        gained=tuple(item for item in moved if item.b > item.a),
        lost=tuple(item for item in moved if item.b < item.a),
        reasons=_reasons(list(pairs.values())),
        conversations=len(pairs),
        left_out=tuple(name for key, name in names.items() if key not in pairs),
    )


def paired_grades(a: Run, b: Run) -> dict[str, PairedGrades]:
    """The conversations that both runs graded, by their ids."""
    in_a, in_b = grades_by_conversation(a), grades_by_conversation(b)
    households = households_by_conversation(a) | households_by_conversation(b)
    return {key: PairedGrades(in_a[key], in_b[key], households.get(key)) for key in in_a if key in in_b}


def found_difference(
    pairs: Sequence[PairedGrades], questions: Sequence[QuestionName], comparisons: int = 1
) -> Difference:
    """The test of the share found, with the gold of these questions pooled.

    As one of several `comparisons`, its p is multiplied by their number, and it has no interval.
    """

    def tested(*, near_a: bool = False, near_b: bool = False) -> Difference:
        rows = _found_rows(pairs, questions, near_a=near_a, near_b=near_b)
        return _tested(rows, comparisons, is_rate=True)

    seen = tested()
    if not any(_near_misses([*a, *b], questions) for a, b, _ in pairs):
        return seen
    extremes = (tested(near_a=True), tested(near_b=True))
    return replace(seen, turns_on_near=any(extreme.verdict != seen.verdict for extreme in extremes))


def _found_rows(
    pairs: Sequence[PairedGrades], questions: Sequence[QuestionName], *, near_a: bool, near_b: bool
) -> list[_Row]:
    """With `near_a` or `near_b`, that run's near misses count as found."""
    rows = []
    for a, b, household in pairs:
        in_a, in_b = summed(a, *questions), summed(b, *questions)
        if not in_a.gold or not in_b.gold:
            continue
        found_a = in_a.found + (_near_misses(a, questions) if near_a else 0)
        found_b = in_b.found + (_near_misses(b, questions) if near_b else 0)
        # Rates, not counts: gold that a judge left unscored must not look like a change.
        size = (Fraction(in_a.gold, len(a)) + Fraction(in_b.gold, len(b))) / 2
        rows.append(_Row(size * found_a / in_a.gold, size * found_b / in_b.gold, size, household))
    return rows


def _near_misses(grades: Sequence[Grade], questions: Sequence[QuestionName]) -> int:
    return sum(mark.near and mark.question in questions for grade in grades for mark in grade.marks)


def _reasons(pairs: Sequence[PairedGrades]) -> dict[str, tuple[float, float]]:
    sums: defaultdict[str, list[float]] = defaultdict(lambda: [0, 0])
    for pair in pairs:
        for side, repeats in enumerate((pair.a, pair.b)):
            for reason, misses in misses_by_reason(repeats).items():
                sums[reason][side] += misses / len(repeats)
    return {reason: (a, b) for reason, (a, b) in sorted(sums.items(), key=lambda item: -sum(item[1]))}


def extra_difference(pairs: Sequence[PairedGrades], comparisons: int = 1) -> Difference:
    """As `found_difference`, of the extra statements in a conversation."""

    def mean(repeats: Sequence[Grade]) -> Fraction:
        return Fraction(summed(repeats, *ON_FACTS).extra, len(repeats))

    rows = [_Row(mean(a), mean(b), Fraction(1), household) for a, b, household in pairs]
    return _tested(rows, comparisons, is_rate=False)


def _pooled(unit: Sequence[_Row]) -> _Row:
    a, b, size = (sum(column, Fraction()) for column in zip(*(row[:3] for row in unit), strict=True))
    return _Row(a, b, size, unit[0].household)


def _tested(conversations: Sequence[_Row], comparisons: int, *, is_rate: bool) -> Difference:
    """The paired test of one measure. A rate is better high; a count of faults is better low."""
    rows = [_pooled(unit) for unit in stats.units((row.household, row) for row in conversations)]
    if not rows:
        return Difference(None, None, None, None, 1.0, "too close", 0, 0, None)
    a, b, size, _ = _pooled(rows)
    p = min(1.0, comparisons * stats.sign_flip_p([row.b - row.a for row in rows]))
    sized = [(float(row.b - row.a), float(row.size)) for row in rows]
    measured = Difference(
        a=float(a / size),
        b=float(b / size),
        difference=float((b - a) / size),
        interval=stats.difference_interval(sized, p) if is_rate and comparisons == 1 else None,
        p=p,
        verdict="too close",
        conversations=len(rows),
        could_drop=sum(1 for row in rows if row.a),
        differing=sum(1 for row in rows if row.a != row.b),
        conversations_needed=None,
        unit="conversation" if all(row.household is None for row in rows) else "household",
    )
    if p >= stats.ALPHA:
        needed = stats.conversations_needed(sized) if comparisons == 1 else None
        return replace(measured, conversations_needed=needed)
    return replace(measured, verdict="better" if (b > a) == is_rate else "worse")


def _moved(fixture: str, pair: PairedGrades) -> Iterator[Moved]:
    shares_a, misses_a = _gold_items(pair.a)
    shares_b, misses_b = _gold_items(pair.b)
    for item, a in shares_a.items():
        b = shares_b.get(item, a)
        if a != b:
            yield Moved(fixture, misses_a[item] if a < b else misses_b[item], a, b)


def _gold_items(repeats: Sequence[Grade]) -> tuple[dict[object, float], dict[object, Mark]]:
    """For each gold item, the share of repeats that found it, and a miss if there was one."""
    seen: Counter[object] = Counter()
    found: Counter[object] = Counter()
    misses: dict[object, Mark] = {}
    for grade in repeats:
        for mark in grade.marks:
            item = mark.question, mark.label if mark.gold_index is None else mark.gold_index
            if mark.outcome == "found":
                seen[item] += 1
                found[item] += 1
            elif mark.outcome == "missed":
                seen[item] += 1
                misses.setdefault(item, mark)
    return {item: found[item] / times for item, times in seen.items()}, misses


def _remedy(a: Run, b: Run) -> str:
    if any(fixture.has_gold for fixture in a.fixtures + b.fixtures):
        return "run both to the end on the same fixtures, with gold"
    newer = max(b, a, key=lambda run: run.graded_at).file or "RUN.json"
    return (
        f"both are graded on the newer one's gold, and {newer} has none. Once the fixtures have it, "
        f"grade that with `ftest run -from {newer} -o GRADED.json PATH`, and compare with the result"
    )

"""Is run B better than run A? Each conversation is set against itself."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from ftest.core.errors import InputError
from ftest.core.records.grade import QUESTIONS, Grade, Mark, QuestionName
from ftest.core.results import stats
from ftest.core.results.run import Run
from ftest.core.results.totals import grades_by_conversation, misses_by_reason

Verdict = Literal["better", "worse", "too close"]
_Pair = tuple[Sequence[Grade], Sequence[Grade]]  # one conversation's repeats, in A and in B


@dataclass(frozen=True, slots=True)
class Change:
    """One measure in both runs. The figures are None if no conversation has gold for it."""

    a: float | None
    b: float | None
    difference: float | None  # B - A
    interval: stats.Interval | None
    p: float
    verdict: Verdict  # of B
    conversations: int
    differing: int
    conversations_needed: int | None  # in all, to settle a difference that is too close
    could_drop: int = 0  # conversations in which A found something
    turns_on_near: bool = False  # whether settling the near misses could give another verdict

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
    a: Run
    b: Run
    questions: Mapping[QuestionName, Change]
    extra: Change  # extra statements per conversation, where fewer is better
    gained: tuple[Moved, ...]
    lost: tuple[Moved, ...]
    reasons: Mapping[str, tuple[float, float]]  # the misses of A and of B, averaged over repeats
    conversations: int
    left_out: tuple[str, ...]  # these have gold, but were not graded in both

    @property
    def worse(self) -> list[str]:
        return [question for question, change in self.questions.items() if change.verdict == "worse"]


def compare_runs(a: Run, b: Run) -> Comparison:
    """Of the conversations that both runs graded alike; `runner.regrading.graded_alike` brings that about."""
    if a.signature.scoring != b.signature.scoring:
        scorings = f"{a.signature.scoring} and {b.signature.scoring}"
        raise InputError(f"the runs cannot be compared: their scoring differs ({scorings})")
    in_a, in_b = grades_by_conversation(a), grades_by_conversation(b)
    pairs = {key: (grades, in_b[key]) for key, grades in in_a.items() if key in in_b}
    if not pairs:
        raise InputError(f"the runs cannot be compared: no conversation was graded in both; {_remedy(a, b)}")
    names = {fixture.id: fixture.name for fixture in b.fixtures + a.fixtures if fixture.gold or fixture.grade}
    moved = [item for key, pair in pairs.items() for item in _moved(names[key], pair)]
    return Comparison(
        a,
        b,
        questions={question: _question(list(pairs.values()), question) for question in QUESTIONS},
        extra=_extra(list(pairs.values())),
        gained=tuple(item for item in moved if item.b > item.a),
        lost=tuple(item for item in moved if item.b < item.a),
        reasons=_reasons(list(pairs.values())),
        conversations=len(pairs),
        left_out=tuple(name for key, name in names.items() if key not in pairs),
    )


def _question(pairs: Sequence[_Pair], question: QuestionName) -> Change:
    def change(*, near_a: bool, near_b: bool) -> Change:
        rows = []
        for a, b in pairs:
            (found_a, gold_a), (found_b, gold_b) = _sums(a, question, near_a), _sums(b, question, near_b)
            if gold_a and gold_b:
                # Rates, not counts: gold that a judge left unscored must not look like a change.
                size = Fraction(gold_a * len(b) + gold_b * len(a), 2 * len(a) * len(b))
                rows.append((size * Fraction(found_a, gold_a), size * Fraction(found_b, gold_b), size))
        return _change(rows, is_rate=True)

    seen = change(near_a=False, near_b=False)
    marks = (mark for a, b in pairs for grade in (*a, *b) for mark in grade.marks)
    if not any(mark.near and mark.question == question for mark in marks):
        return seen
    extremes = (change(near_a=True, near_b=False), change(near_a=False, near_b=True))
    return replace(seen, turns_on_near=any(one.verdict != seen.verdict for one in extremes))


def _sums(repeats: Sequence[Grade], question: QuestionName, with_near: bool) -> tuple[int, int]:
    counts = [grade.count(question) for grade in repeats]
    found = sum(count.found for count in counts)
    if with_near:
        found += sum(mark.near and mark.question == question for grade in repeats for mark in grade.marks)
    return found, sum(count.gold for count in counts)


def _reasons(pairs: Sequence[_Pair]) -> dict[str, tuple[float, float]]:
    sums: defaultdict[str, list[float]] = defaultdict(lambda: [0, 0])
    for pair in pairs:
        for side, repeats in enumerate(pair):
            for reason, misses in misses_by_reason(repeats).items():
                sums[reason][side] += misses / len(repeats)
    return {reason: (a, b) for reason, (a, b) in sorted(sums.items(), key=lambda item: -sum(item[1]))}


def _extra(pairs: Sequence[_Pair]) -> Change:
    def mean(repeats: Sequence[Grade]) -> Fraction:
        return Fraction(sum(grade.statements.extra for grade in repeats), len(repeats))

    return _change([(mean(a), mean(b), Fraction(1)) for a, b in pairs], is_rate=False)


def _change(rows: Sequence[tuple[Fraction, Fraction, Fraction]], *, is_rate: bool) -> Change:
    """From each conversation's (A, B, size). A rate is better high; a count of faults is better low."""
    if not rows:
        return Change(None, None, None, None, 1.0, "too close", 0, 0, None)
    a, b, size = (sum(column) for column in zip(*rows, strict=True))
    differences = [after - before for before, after, _ in rows]
    p = stats.sign_flip_p(differences)
    verdict: Verdict = "too close" if p >= stats.ALPHA else "better" if (b > a) == is_rate else "worse"
    sized = [(float(difference), float(row[2])) for difference, row in zip(differences, rows, strict=True)]
    return Change(
        a=float(a / size),
        b=float(b / size),
        difference=float((b - a) / size),
        interval=stats.difference_interval(sized, p) if is_rate else None,
        p=p,
        verdict=verdict,
        conversations=len(rows),
        could_drop=sum(1 for before, _, _ in rows if before),
        differing=sum(1 for difference in differences if difference),
        conversations_needed=stats.conversations_needed(sized) if verdict == "too close" else None,
    )


def _moved(fixture: str, pair: _Pair) -> list[Moved]:
    (shares_a, misses_a), (shares_b, misses_b) = (_gold_items(repeats) for repeats in pair)
    return [
        Moved(fixture, (misses_a if a < b else misses_b)[item], a, b)
        for item, a in shares_a.items()
        if (b := shares_b.get(item, a)) != a
    ]


def _gold_items(repeats: Sequence[Grade]) -> tuple[dict[object, float], dict[object, Mark]]:
    """For each gold item, the share of repeats that found it, and a miss if there was one."""
    seen: Counter[object] = Counter()
    found: Counter[object] = Counter()
    misses: dict[object, Mark] = {}
    for mark in (mark for grade in repeats for mark in grade.marks if mark.outcome in ("found", "missed")):
        item = mark.question, mark.label if mark.gold_index is None else mark.gold_index
        seen[item] += 1
        if mark.outcome == "found":
            found[item] += 1
        else:
            misses.setdefault(item, mark)
    return {item: found[item] / times for item, times in seen.items()}, misses


def _remedy(a: Run, b: Run) -> str:
    if any(fixture.gold for fixture in a.fixtures + b.fixtures):
        return "run both to the end on the same fixtures, with gold"
    again = f"`ftest run -from {b.file or 'RUN.json'} -o GRADED.json PATH`"
    return f"neither had gold. Once the fixtures have it, grade one with {again}, and compare with that"

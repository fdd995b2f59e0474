"""A run added up. Counts sum over repeats; intervals average the repeats within a conversation."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median

from ftest.core.recall.facts import labels_of
from ftest.core.records.extraction import Usage
from ftest.core.records.facts import USER, qualifiers_of
from ftest.core.records.grade import ON_FACTS, QUESTIONS, TALLIES, Count, Grade, Mark, QuestionName
from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.stats import Interval, rate_interval, units

_COMMONEST = 5


@dataclass(frozen=True, slots=True)
class Latency:
    """Seconds for a turn."""

    median: float
    p95: float
    max: float


@dataclass(frozen=True)
class Totals:
    """A run's figures. `counts` and `intervals` have one for each question."""

    counts: Mapping[QuestionName, Count]
    intervals: Mapping[QuestionName, Interval | None]
    packed: Count
    by_predicate: dict[str, Count]
    by_tag: dict[str, Count]
    perfect: Count
    tallies: Mapping[str, int]  # one that was not measured is absent
    misses: dict[str, int]  # by reason, commonest first
    failed_turns: int
    retried: int  # turns that were asked for again, whatever came of it
    usage: Usage
    latency: Latency | None
    graded: int  # fixtures, each repeat counted
    conversations: int  # distinct ones, graded at least once

    def count(self, question: QuestionName) -> Count:
        return self.counts[question]

    def interval(self, question: QuestionName) -> Interval | None:
        return self.intervals[question]

    @property
    def accuracy(self) -> float | None:
        """The lowest question: an average would let a strong one hide a weak one."""
        return min((count.found / count.gold for count in self.counts.values() if count.gold), default=None)

    @property
    def precision(self) -> float | None:
        """The lower of the two, where both statements and `remembered` have one."""
        rates = (self.counts[question].precision for question in ON_FACTS)
        return min((rate for rate in rates if rate is not None), default=None)

    @property
    def extra(self) -> int:
        """The extra statements, in conversations and in whole memories."""
        return sum(self.counts[question].extra for question in ON_FACTS)

    @property
    def immediate_precision(self) -> float | None:
        return self.counts["immediate"].precision


@dataclass(frozen=True, slots=True)
class Unstable:
    """A mark that some repeats earned and others did not. Without gold, a stored fact counts as found."""

    fixture: str
    mark: Mark
    times: int
    of: int  # the repeats that finished


def totals(run: Run) -> Totals:
    grades = [fixture.grade for fixture in run.fixtures if fixture.grade]
    conversations = grades_by_conversation(run)
    return Totals(
        counts={question: summed(grades, question) for question in QUESTIONS},
        intervals={question: found_interval(run, [question]) for question in QUESTIONS},
        packed=_sum([grade.packed for grade in grades]),
        by_predicate=_by_predicate(grades),
        by_tag=_by_tag(run.fixtures),
        perfect=Count(len(grades), sum(grade.perfect for grade in grades)),
        tallies=_tallies(grades),
        misses=misses_by_reason(grades),
        failed_turns=sum(len(fixture.failures) for fixture in run.fixtures),
        retried=sum(fixture.retried for fixture in run.fixtures),
        latency=_latency(run),
        usage=sum((fixture.usage for fixture in run.fixtures), Usage()),
        graded=len(grades),
        conversations=len(conversations),
    )


def misses_by_reason(grades: Iterable[Grade]) -> dict[str, int]:
    """How many misses have each reason, the commonest first."""
    reasons = Counter(reason_of(mark) for grade in grades for mark in grade.marks if mark.outcome == "missed")
    return dict(reasons.most_common())


def reason_of(miss: Mark) -> str:
    return miss.why or "absent"  # classic scoring gives none


def commonest_misses(run: Run) -> list[list[tuple[FixtureRun, Mark]]]:
    """The five largest groups of misses that share a reason and a predicate, or a reason and a question."""
    groups = defaultdict(list)
    for fixture in run.fixtures:
        for mark in fixture.marks:
            if mark.outcome == "missed":
                groups[reason_of(mark), mark.predicate or mark.question].append((fixture, mark))
    return sorted(groups.values(), key=len, reverse=True)[:_COMMONEST]


def _latency(run: Run) -> Latency | None:
    times = sorted(
        turn.seconds for fixture in run.fixtures for turn in fixture.turns if turn.seconds is not None
    )
    # The 95th percentile is by rank, so that it is a time that some turn really took.
    return Latency(median(times), times[ceil(0.95 * len(times)) - 1], times[-1]) if times else None


def by_conversation(run: Run) -> dict[str, list[FixtureRun]]:
    """Each conversation's repeats, by its id, in input order."""
    conversations = defaultdict(list)
    for fixture in run.fixtures:
        conversations[fixture.id].append(fixture)
    return dict(conversations)


def grades_by_conversation(run: Run) -> dict[str, list[Grade]]:
    """As `by_conversation`, of the repeats that were graded."""
    conversations = defaultdict(list)
    for fixture in run.fixtures:
        if fixture.grade:
            conversations[fixture.id].append(fixture.grade)
    return dict(conversations)


def households_by_conversation(run: Run) -> dict[str, str]:
    """The `household_of` each conversation that shares a memory, by its id."""
    households = {fixture.id: run.household_of(fixture) for fixture in run.fixtures}
    return {key: household for key, household in households.items() if household is not None}


def summed(grades: Iterable[Grade], *questions: QuestionName) -> Count:
    """The count of these questions over all these grades."""
    return _sum([grade.count(question) for grade in grades for question in questions])


def _sum(counts: Sequence[Count]) -> Count:
    gold = found = extra = 0
    for count in counts:
        gold += count.gold
        found += count.found
        extra += count.extra
    return Count(gold, found, extra)


def _tallies(grades: Iterable[Grade]) -> dict[str, int]:
    peaks = {tally.key for tally in TALLIES if tally.peak}
    total: dict[str, int] = {}
    for grade in grades:
        for key, count in grade.tallies.items():
            so_far = total.get(key, 0)
            total[key] = max(so_far, count) if key in peaks else so_far + count
    return total


def found_interval(run: Run, questions: Sequence[QuestionName]) -> Interval | None:
    """The 95% interval of the share found, with the gold of these questions pooled."""
    households = households_by_conversation(run)
    means = []
    for key, repeats in grades_by_conversation(run).items():
        count = summed(repeats, *questions)
        means.append((households.get(key), (count.found / len(repeats), count.gold / len(repeats))))
    sums = []
    for unit in units(means):
        found, gold = map(sum, zip(*unit, strict=True))
        sums.append((found, gold))
    return rate_interval(sums)


def _by_predicate(grades: Iterable[Grade]) -> dict[str, Count]:
    outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for grade in grades:
        for mark in grade.marks:
            if mark.predicate and mark.question in ON_FACTS and mark.outcome in ("found", "missed", "extra"):
                outcomes[mark.predicate][mark.outcome] += 1
    return {
        name: Count(seen["found"] + seen["missed"], seen["found"], seen["extra"])
        for name, seen in sorted(outcomes.items())
    }


def _by_tag(fixtures: Iterable[FixtureRun]) -> dict[str, Count]:
    counts = defaultdict(list)
    for fixture in fixtures:
        if fixture.grade:
            for tag in set(fixture.tags):
                counts[tag].append(fixture.grade.statements + fixture.grade.remembered)
    return {tag: _sum(counts[tag]) for tag in sorted(counts)}


def unstable(run: Run) -> list[Unstable]:
    """What came and went between the repeats of a conversation."""
    if run.repeats < 2:
        return []
    return [item for repeats in by_conversation(run).values() for item in unstable_in(repeats)]


def unstable_in(repeats: Sequence[FixtureRun]) -> list[Unstable]:
    """What some of one conversation's finished repeats earned, and others did not."""
    finished = [fixture for fixture in repeats if fixture.complete]
    earned: defaultdict[Hashable, list[Mark]] = defaultdict(list)
    for fixture in finished:
        marks = fixture.grade.marks if fixture.grade else _stored(fixture.memory)
        # A miss is only the other face of a find, and a forbidden statement is listed as extra.
        claims = {_sameness(mark): mark for mark in marks if mark.outcome in ("found", "extra", "invented")}
        for key, mark in claims.items():
            earned[key].append(mark)
    return [
        Unstable(repeats[0].name, marks[0], len(marks), len(finished))
        for marks in earned.values()
        if len(marks) < len(finished)
    ]


def _sameness(mark: Mark) -> Hashable:
    """Equal for marks that say the same in two repeats."""
    if mark.outcome == "found" and mark.gold_index is not None:
        return mark.question, mark.gold_index
    return mark.question, mark.outcome, mark.label.casefold(), mark.who.casefold()


def _stored(memory: Memory) -> list[Mark]:
    """Current facts as marks, with people named by label, since handles differ between repeats."""
    labels = labels_of(memory.entities) | {USER: USER}
    marks = []
    for statement in (fact.canonical for fact in memory.facts if fact.current):
        value = labels.get(statement.object, statement.object) if statement.object else statement.value
        qualifiers = (f"{key}={text}" for key, text in qualifiers_of(statement).items() if text)
        label = " ".join((f"{statement.predicate}={value or ''}", *qualifiers))
        who = labels.get(statement.subject, statement.subject)
        marks.append(Mark("statements", "found", label, who, predicate=statement.predicate))
    return marks

"""What went wrong in each run, with a way from each figure to its conversations."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ftest.core.phrasing import counted
from ftest.core.results.run import Run
from ftest.core.results.totals import Totals, by_conversation, commonest_misses, reason_of, unstable_in
from ftest.report import words
from ftest.report.html.markup import Markup, joined, table, tag
from ftest.report.html.parts import chip_among, heads, link, panel, row_link
from ftest.report.html.rows import marks_of

_COMMONEST = 5


def misses(runs: Sequence[Run], sums: Sequence[Totals]) -> Markup:
    reasons = sum((Counter(total.misses) for total in sums), Counter[str]())
    if not reasons:
        return Markup()
    rows = (
        [link(reason, finding=reason), *(f"{total.misses.get(reason, 0):,}" for total in sums)]
        for reason, _ in reasons.most_common()
    )
    by_reason = table(["reason", *heads(len(runs), "misses")], rows, name="Misses by reason")
    examples = [row for index in range(len(runs)) for row in _commonest(runs, index)]
    commonest = table(["kind", "misses", "for example"], examples, name="Commonest misses", style="prose")
    return tag(
        "div", panel("Misses by reason", by_reason), panel("Commonest misses", commonest), class_="why"
    )


def _commonest(runs: Sequence[Run], index: int) -> Iterator[list[str]]:
    for group in commonest_misses(runs[index])[:_COMMONEST]:
        fixture, mark = group[0]
        kind = joined(f" {reason_of(mark)}: ", tag("code", mark.predicate or mark.question))
        example = row_link(tag("code", words.item(mark)), index, fixture, mark)
        about = tag("small", " · ".join(filter(None, (mark.who, mark.detail, fixture.name))))
        yield [joined(chip_among(index, len(runs)), kind), f"{len(group):,}", joined(example, " ", about)]


def unstable_facts(runs: Sequence[Run]) -> Markup:
    lists = []
    for index, run in enumerate(runs):
        if rows := list(_unstable(run, index)):
            what = f" {counted(len(rows), 'fact')} came and went between repeats"
            listing = table(
                ["conversation", "fact", "about", "repeats"], rows, name="Unstable", style="prose"
            )
            lists.append(tag("details", tag("summary", chip_among(index, len(runs)), what), listing))
    return panel("Unstable facts", *lists) if lists else Markup()


def _unstable(run: Run, index: int) -> Iterator[list[str]]:
    for repeats in by_conversation(run).values() if run.repeats > 1 else ():
        for item in unstable_in(repeats):
            mark = item.mark
            holder = next((fixture for fixture in repeats if mark in marks_of(fixture)), repeats[0])
            fact = row_link(tag("code", words.item(mark)), index, holder, mark)
            yield [item.fixture, fact, mark.who, f"{mark.outcome} in {item.times} of {item.of}"]

"""The top of the page: the figures of every run. It needs no script."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from ftest.core.phrasing import counted
from ftest.core.records.grade import FAULTS, TALLIES, Count, QuestionName
from ftest.core.request.settings import RequestSettings
from ftest.core.results.run import Run
from ftest.core.results.totals import (
    Totals,
    by_conversation,
    commonest_misses,
    reason_of,
    totals,
    unstable_in,
)
from ftest.report import words
from ftest.report.html.differences import compared
from ftest.report.html.markup import (
    Markup,
    chip_among,
    colour,
    gauge,
    heads,
    html_table,
    joined,
    link,
    panel,
    row_link,
    tag,
    turn_link,
)
from ftest.report.html.rows import FAILED_TURNS, findings

_THREE_QUESTIONS: dict[str, dict[QuestionName, str]] = {
    "Are the facts right?": {"statements": "on the right person"},
    "Are unknowns left open?": {"placeholders": "for the unnamed"},
    "Does it ask at the right time?": {"immediate": "gaps asked about now", "banked": "gaps left for later"},
}


def overview(runs: Sequence[Run]) -> Markup:
    """Everything above the list of conversations."""
    sums = [totals(run) for run in runs]
    graded = any(total.graded for total in sums)
    if graded:
        headline, differences = compared(runs)
        scores = joined(differences, _questions(runs, sums))
    else:
        headline = Markup()
        scores = tag("p", "Nothing was graded, so there are no scores.", class_="note")
    columns = [tag("div", _measures(runs, sums, graded), _how_it_was_run(runs))]
    by_predicate = _breakdown("By predicate", "predicate", [total.by_predicate for total in sums])
    by_tag = _breakdown("By tag", "tag", [total.by_tag for total in sums], lambda name: link(name, tag=name))
    if by_predicate or by_tag:
        columns.append(tag("div", by_predicate, by_tag))
    details = tag("div", *columns, class_="pair")
    return joined(_header(runs, headline), scores, _misses(runs, sums), details, _unstable_facts(runs))


def _header(runs: Sequence[Run], headline: Markup) -> Markup:
    """Only a phone shows the headline: there, the list of runs can fill the first screen."""
    legend = []
    for index, run in enumerate(runs):
        traits = tag("small", " · ".join(words.traits(run, runs)))
        cautions = [tag("p", text, class_="caution") for text in words.cautions(run)]
        about = tag("div", tag("strong", run.model), traits, _failures(run, index), *cautions)
        legend.append(tag("li", chip_among(index, len(runs)), about))
    count = len({fixture.id for run in runs for fixture in run.fixtures})
    jumps = [tag("a", counted(count, "conversation"), href="#conversations", class_="jump")]
    if households := {memory.household for run in runs for memory in run.households}:
        jumps.insert(0, tag("a", counted(len(households), "household"), href="#households", class_="jump"))
    title = tag("div", tag("h1", "ftest report"), tag("nav", *jumps))
    return tag("header", title, headline, tag("ul", *legend, class_="legend"))


def _failures(run: Run, index: int) -> Markup:
    failed = [(fixture, failure) for fixture in run.fixtures for failure in fixture.failures]
    if not failed:
        return Markup()
    fixture, failure = failed[0]
    every = link(f"{counted(len(failed), 'turn')} failed", finding=FAILED_TURNS)
    first = turn_link(index, fixture, failure.turn)
    return tag("p", every, ", first " if len(failed) > 1 else ": ", first, class_="caution failure")


def _questions(runs: Sequence[Run], sums: Sequence[Totals]) -> Markup:
    cards = []
    for title, meanings in _THREE_QUESTIONS.items():
        scores = [_question(runs, sums, question, meaning) for question, meaning in meanings.items()]
        cards.append(panel(title, *scores))
    remembered = Markup()
    if any(total.count("remembered") != Count() for total in sums):
        score = _question(runs, sums, "remembered", "by a household, after all its conversations so far")
        remembered = tag("div", panel("Is the memory still right?", score), class_="questions whole")
    units = "households or lone conversations" if any(run.shares_memory for run in runs) else "conversations"
    key = f"The band is a 95% interval. It counts {units}, since their facts are missed together."
    if not any(any(total.intervals.values()) for total in sums):
        key = f"An interval needs at least two {units}."
    return joined(tag("div", *cards, class_="questions"), remembered, tag("p", key, class_="note"))


def _question(runs: Sequence[Run], sums: Sequence[Totals], question: QuestionName, meaning: str) -> Markup:
    scores = []
    for index, total in enumerate(sums):
        count, interval = total.count(question), total.interval(question)
        share = tag("span", words.share(count) if count.gold else "no gold")
        band = tag("span", f"{words.rate_span(interval)}%" if interval else "")
        parts = [
            chip_among(index, len(sums)),
            tag("b", words.percent(count.recall)),
            tag("small", share, band),
        ]
        parts += [gauge(count.recall, interval), *_beside_the_score(runs[index], question, count)]
        scores.append(tag("div", *parts, class_=f"score {colour(index)}"))
    return tag("div", tag("h3", tag("code", question), " ", meaning), *scores, id=question)


def _beside_the_score(run: Run, question: QuestionName, count: Count) -> Iterator[Markup]:
    """The tallies of this question's faults, and of how it was asked."""
    marks = [mark for fixture in run.fixtures for mark in fixture.marks if mark.question == question]
    for tally in TALLIES:
        own = list(filter(tally.counts, marks))
        if own and (tally.group or own[0].outcome in FAULTS):
            reach = words.percent((count + Count(found=len(own))).recall)
            hope = f"; review could reach {reach}" if tally.key == "near" else ""
            yield tag("p", link(tally.label, finding=tally.label), f": {len(own):,}{hope}")


def _measures(runs: Sequence[Run], sums: Sequence[Totals], graded: bool) -> Markup:
    rows = list(words.quality_rows(runs, sums)) if graded else []
    rows += words.cost_rows(runs, sums)
    found = {label for run in runs for fixture in run.fixtures for label in findings(fixture)}
    for row in rows:
        if row[0] in found:
            row[0] = link(row[0], finding=row[0])
    title = "Other measures"
    return panel(title, html_table(["measure", *heads(len(runs), "value")], rows, name=title))


def _how_it_was_run(runs: Sequence[Run]) -> Markup:
    items = []
    for index, run in enumerate(runs):
        lines = [tag("p", _asked(run.settings) if run.settings else run.model)]
        if run.judge:
            lines.append(tag("p", f"judge: {_asked(run.judge)}"))
        release = run.version and f"ftest {run.version}"
        versions = words.separated(" · ", f"ontology {run.ontology}", release, f"signature {run.signature}")
        lines.append(tag("p", tag("small", versions)))
        items.append(tag("li", chip_among(index, len(runs)), tag("div", *lines)))
    return panel("Settings", tag("ul", *items, class_="settings"))


def _asked(settings: RequestSettings) -> str:
    return " · ".join((settings.model, *words.setting_words(settings).values()))


def _breakdown(
    title: str, noun: str, counts: Sequence[Mapping[str, Count]], label: Callable[[str], str] = str
) -> Markup:
    """Statements found, with what has the most gold first."""
    most_gold: Counter[str] = Counter()
    for by_name in counts:
        for name, count in by_name.items():
            most_gold[name] = max(most_gold[name], count.gold)
    rows = []
    for name in sorted(most_gold, key=lambda name: (-most_gold[name], name)):
        cells = [_cell(by_name.get(name, Count()), index) for index, by_name in enumerate(counts)]
        rows.append([label(name), *cells])
    head = [noun, *heads(len(counts), "statements found")]
    return panel(title, html_table(head, rows, name=title, style="bars")) if rows else Markup()


def _cell(count: Count, index: int) -> Markup:
    bar = tag("rect", width=f"{count.recall or 0:.1%}", height="100%")
    return joined(
        tag("span", words.share(count) if count.gold else words.NOT_APPLICABLE),
        tag("small", f" +{count.extra:,}", tag("span", " extra")) if count.extra else "",
        tag("svg", bar, class_=f"bar {colour(index)}", aria_hidden="true"),
    )


def _misses(runs: Sequence[Run], sums: Sequence[Totals]) -> Markup:
    """What went wrong in each run, with a way from each figure to its conversations."""
    reasons: Counter[str] = Counter()
    examples: list[list[str]] = []
    for index, total in enumerate(sums):
        reasons.update(total.misses)
        examples += _commonest(runs, index)
    if not reasons:
        return Markup()
    rows = []
    for reason, _ in reasons.most_common():
        rows.append([link(reason, finding=reason), *(f"{total.misses.get(reason, 0):,}" for total in sums)])
    by_reason = html_table(["reason", *heads(len(runs), "misses")], rows, name="Misses by reason")
    commonest = html_table(
        ["kind", "misses", "for example"], examples, name="Commonest misses", style="prose"
    )
    panels = panel("Misses by reason", by_reason), panel("Commonest misses", commonest)
    return tag("div", *panels, class_="why")


def _commonest(runs: Sequence[Run], index: int) -> Iterator[list[str]]:
    for group in commonest_misses(runs[index]):
        fixture, mark = group[0]
        kind = joined(f" {reason_of(mark)}: ", tag("code", mark.predicate or mark.question))
        example = row_link(index, fixture, mark)
        about = tag("small", words.separated(" · ", mark.who, mark.detail, fixture.name))
        yield [joined(chip_among(index, len(runs)), kind), f"{len(group):,}", joined(example, " ", about)]


def _unstable_facts(runs: Sequence[Run]) -> Markup:
    lists = []
    for index, run in enumerate(runs):
        if run.repeats > 1 and (rows := list(_unstable(run, index))):
            what = f" {counted(len(rows), 'fact')} came and went between repeats"
            head = ["conversation", "fact", "about", "repeats"]
            listing = html_table(head, rows, name="Unstable", style="prose")
            lists.append(tag("details", tag("summary", chip_among(index, len(runs)), what), listing))
    return panel("Unstable facts", *lists) if lists else Markup()


def _unstable(run: Run, index: int) -> Iterator[list[str]]:
    for repeats in by_conversation(run).values():
        for item in unstable_in(repeats):
            mark = item.mark
            holder = next((fixture for fixture in repeats if mark in fixture.marks), repeats[0])
            fact = row_link(index, holder, mark)
            yield [item.fixture, fact, mark.who, words.how_often(item)]

"""The top of the page: the figures of every run. It needs no script."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ftest.core.phrasing import counted
from ftest.core.records.grade import FAULTS, TALLIES, Count, QuestionName
from ftest.core.request.settings import RequestSettings
from ftest.core.results.run import Run
from ftest.core.results.totals import Totals, totals
from ftest.report import words
from ftest.report.html.differences import against_first
from ftest.report.html.markup import Markup, joined, table, tag
from ftest.report.html.misses import misses, unstable_facts
from ftest.report.html.parts import chip_among, colour, gauge, heads, link, panel
from ftest.report.html.rows import marks_of

_THREE_QUESTIONS: dict[str, dict[QuestionName, str]] = {
    "Are the facts right?": {"statements": "on the right person"},
    "Are unknowns left open?": {"placeholders": "for the unnamed"},
    "Does it ask at the right time?": {"immediate": "gaps asked about now", "banked": "gaps left for later"},
}


def overview(runs: Sequence[Run]) -> Markup:
    sums = [totals(run) for run in runs]
    graded = any(total.graded for total in sums)
    by_predicate = _breakdown("By predicate", "predicate", [total.by_predicate for total in sums])
    by_tag = _breakdown("By tag", "tag", [total.by_tag for total in sums], lambda name: link(name, tag=name))
    headline, differences = against_first(runs) if graded else ("", "")
    return joined(
        _header(runs, headline),
        differences,
        _questions(runs, sums)
        if graded
        else tag("p", "Nothing was graded, so there are no scores.", class_="note"),
        misses(runs, sums),
        tag(
            "div",
            tag("div", _measures(runs, sums, graded), _how_it_was_run(runs)),
            tag("div", by_predicate, by_tag) if by_predicate or by_tag else "",
            class_="pair",
        ),
        unstable_facts(runs),
    )


def _header(runs: Sequence[Run], headline: str) -> Markup:
    """Only a phone shows the headline: there, the list of runs can fill the first screen."""
    count = len({fixture.id for run in runs for fixture in run.fixtures})
    legend = (
        tag(
            "li",
            chip_among(index, len(runs)),
            tag(
                "div",
                tag("strong", run.model),
                tag("small", " · ".join(words.settings(run, runs))),
                *(tag("p", text, class_="caution") for text in words.cautions(run)),
            ),
        )
        for index, run in enumerate(runs)
    )
    jump = tag("a", counted(count, "conversation"), href="#conversations", id="jump")
    return tag(
        "header", tag("div", tag("h1", "ftest report"), jump), headline, tag("ul", *legend, class_="legend")
    )


def _questions(runs: Sequence[Run], sums: Sequence[Totals]) -> Markup:
    cards = (
        panel(title, *(_question(runs, sums, question, meaning) for question, meaning in questions.items()))
        for title, questions in _THREE_QUESTIONS.items()
    )
    key = "The band is a 95% interval. It counts conversations, since their facts are missed together."
    if not any(interval for total in sums for interval in total.intervals.values()):
        key = "An interval needs at least two conversations."
    return joined(tag("div", *cards, class_="questions"), tag("p", key, class_="note"))


def _question(runs: Sequence[Run], sums: Sequence[Totals], question: QuestionName, meaning: str) -> Markup:
    scores = []
    for index, total in enumerate(sums):
        count, interval = total.count(question), total.interval(question)
        scores.append(
            tag(
                "div",
                chip_among(index, len(sums)),
                tag("b", words.percent(count.recall)),
                tag(
                    "small",
                    tag("span", words.share(count) if count.gold else "no gold"),
                    tag("span", f"{words.span(interval)}%" if interval else ""),
                ),
                gauge(count.recall, interval),
                *_beside_the_score(runs[index], question, count),
                class_=f"score {colour(index)}",
            )
        )
    return tag("div", tag("h3", tag("code", question), " ", meaning), *scores, id=question)


def _beside_the_score(run: Run, question: QuestionName, count: Count) -> Iterator[Markup]:
    """The tallies of this question's faults, and of how it was asked."""
    marks = [mark for fixture in run.fixtures for mark in marks_of(fixture) if mark.question == question]
    for tally in TALLIES:
        own = list(filter(tally.counts, marks))
        if own and (tally.group or own[0].outcome in FAULTS):
            reach = words.percent((count + Count(found=len(own))).recall)
            hope = f"; review could reach {reach}" if tally.key == "near" else ""
            yield tag("p", link(tally.label, finding=tally.label), f": {len(own):,}{hope}")


def _measures(runs: Sequence[Run], sums: Sequence[Totals], graded: bool) -> Markup:
    marks = [mark for run in runs for fixture in run.fixtures for mark in marks_of(fixture)]
    findings = {tally.label for tally in TALLIES if any(map(tally.counts, marks))}
    rows = (
        [link(label, finding=label) if label in findings else label, *cells]
        for label, *cells in (words.quality_rows(runs, sums) if graded else []) + words.cost_rows(runs, sums)
    )
    return panel(
        "Other measures", table(["measure", *heads(len(runs), "value")], rows, name="Other measures")
    )


def _how_it_was_run(runs: Sequence[Run]) -> Markup:
    items = (
        tag("li", chip_among(index, len(runs)), tag("div", *(tag("p", line) for line in _settings(run))))
        for index, run in enumerate(runs)
    )
    return panel("Settings", tag("ul", *items, class_="settings"))


def _settings(run: Run) -> Iterator[str]:
    def asked(settings: RequestSettings) -> str:
        return " · ".join((settings.model, *words.setting_words(settings).values()))

    yield asked(run.settings) if run.settings else run.model
    if run.judge:
        yield f"judge: {asked(run.judge)}"
    release = f" · ftest {run.version}" if run.version else ""
    yield tag("small", f"ontology {run.ontology}{release} · signature {run.signature}")


def _breakdown(
    title: str, noun: str, counts: Sequence[Mapping[str, Count]], label: Callable[[str], str] = str
) -> Markup:
    """Statements found, with what has the most gold first."""
    names = {name for run in counts for name in run}
    if not names:
        return Markup()
    order = sorted(names, key=lambda name: (-max(run.get(name, Count()).gold for run in counts), name))
    rows = (
        [label(name), *(_cell(run.get(name, Count()), i) for i, run in enumerate(counts))] for name in order
    )
    return panel(
        title, table([noun, *heads(len(counts), "statements found")], rows, name=title, style="bars")
    )


def _cell(count: Count, index: int) -> Markup:
    bar = tag("rect", width=f"{count.recall or 0:.1%}", height="100%")
    return joined(
        tag("span", words.share(count) if count.gold else words.NOT_APPLICABLE),
        tag("small", f" +{count.extra:,}", tag("span", " extra")) if count.extra else "",
        tag("svg", bar, class_=f"bar {colour(index)}", aria_hidden="true"),
    )

"""The top of the page: the figures of every run. It needs no script."""

from collections.abc import Mapping, Sequence

from ftest.core.errors import InputError
from ftest.core.phrasing import counted
from ftest.core.records.grade import Count, QuestionName
from ftest.core.results.compare import Change, Comparison, Moved, compare
from ftest.core.results.run import Run
from ftest.core.results.stats import Interval
from ftest.core.results.totals import Totals, totals, unstable
from ftest.report import scoreboard as words
from ftest.report.html.markup import Markup, joined, table, tag

_THREE_QUESTIONS: dict[str, dict[QuestionName, str]] = {
    "Are the facts right?": {"statements": "on the right person"},
    "Are unknowns left open?": {"placeholders": "for the unnamed"},
    "Does it ask at the right time?": {"immediate": "gaps asked about now", "banked": "gaps left for later"},
}
_COLOURS = 6  # as many as page.css has


def overview(runs: Sequence[Run]) -> Markup:
    sums = [totals(run) for run in runs]
    graded = any(total.graded for total in sums)
    return joined(
        _header(runs),
        _questions(sums)
        if graded
        else tag("p", "Nothing was graded, so there are no scores.", class_="note"),
        *(_against_first(runs, index) for index in range(1, len(runs)) if graded),
        tag(
            "div",
            _breakdown("By predicate", "predicate", [total.by_predicate for total in sums]),
            tag("div", _measures(runs, sums, graded), _breakdown("By tag", "tag", [t.by_tag for t in sums])),
            class_="pair",
        ),
        _unstable(runs),
    )


def signatures(runs: Sequence[Run]) -> Markup:
    lines = (
        joined(_chip(i) if len(runs) > 1 else "", f" signature {run.signature}") for i, run in enumerate(runs)
    )
    return tag("footer", *(tag("p", line, class_="note") for line in lines))


def _chip(index: int) -> Markup:
    return tag("span", words.letter(index), class_=f"chip run{index % _COLOURS}")


def _heads(count: int, alone: str) -> list[str]:
    return [_chip(index) for index in range(count)] if count > 1 else [alone]


def _panel(title: str, *content: str) -> Markup:
    return tag("section", tag("h2", title), *content, class_="panel")


def _header(runs: Sequence[Run]) -> Markup:
    count = len({fixture.id for run in runs for fixture in run.fixtures})
    legend = (
        tag(
            "li",
            _chip(index) if len(runs) > 1 else "",
            tag(
                "div",
                tag("strong", run.model),
                tag("small", " · ".join(words.settings(run, runs))),
                *(tag("p", text, class_="caution") for text in words.cautions(run)),
            ),
        )
        for index, run in enumerate(runs)
    )
    jump = tag("a", counted(count, "conversation"), href="#conversations")
    return tag("header", tag("div", tag("h1", "ftest report"), jump), tag("ul", *legend, class_="legend"))


def _questions(sums: Sequence[Totals]) -> Markup:
    cards = (
        _panel(title, *(_question(sums, question, meaning) for question, meaning in questions.items()))
        for title, questions in _THREE_QUESTIONS.items()
    )
    key = "The band is a 95% interval. It counts conversations, since their facts are missed together."
    if not any(interval for total in sums for interval in total.intervals.values()):
        key = "An interval needs at least two conversations."
    return joined(tag("div", *cards, class_="questions"), tag("p", key, class_="note"))


def _question(sums: Sequence[Totals], question: QuestionName, meaning: str) -> Markup:
    scores = []
    for index, total in enumerate(sums):
        count, interval = total.count(question), total.interval(question)
        scores.append(
            tag(
                "div",
                _chip(index) if len(sums) > 1 else "",
                tag("b", words.percent(count.recall)),
                tag(
                    "small",
                    tag("span", words.share(count) if count.gold else "no gold"),
                    tag("span", f"{words.span(interval)}%" if interval else ""),
                ),
                _gauge(count.recall, interval),
                class_=f"score run{index % _COLOURS}",
            )
        )
    return tag("div", tag("h3", tag("code", question), " ", meaning), *scores, id=question)


def _gauge(point: float | None, band: Interval | None, *, zero: bool = False) -> Markup:
    """A dot and its band on a scale from 0 to 1; with `zero`, a tick marks the middle."""
    shapes = [tag("line", x1="0", x2="100%", y1="50%", y2="50%", class_="track")]
    if band:
        shapes.append(
            tag("line", x1=f"{band[0]:.1%}", x2=f"{band[1]:.1%}", y1="50%", y2="50%", class_="band")
        )
    if zero:
        shapes.append(tag("line", x1="50%", x2="50%", y1="0", y2="100%", class_="zero"))
    if point is not None:
        shapes.append(tag("circle", cx=f"{point:.1%}", cy="50%", r="5"))
    return tag("svg", *shapes, class_="gauge", aria_hidden="true")


def _against_first(runs: Sequence[Run], index: int) -> Markup:
    title = joined(_chip(index), " against ", _chip(0))
    try:
        comparison = compare(runs[0], runs[index])
    except InputError as error:
        return _panel(title, tag("p", str(error), class_="caution"))
    name, changes = words.letter(index), comparison.questions
    reach = max(
        0.1, *(abs(end) for c in changes.values() for end in (c.difference or 0, *(c.interval or ()))), 0
    )
    rows = [_change(question, change, name, reach) for question, change in changes.items()]
    return _panel(
        title,
        tag("ul", *rows, _extra_change(comparison.extra, name), class_="changes"),
        tag("p", words.left_out_note(comparison), class_="caution") if comparison.left_out else "",
        _moved(f"gained in {name}", comparison.gained, comparison, name),
        _moved(f"lost in {name}", comparison.lost, comparison, name),
    )


def _change(question: str, change: Change, name: str, reach: float) -> Markup:
    if change.difference is None:
        return _change_row(question, change, name, words.NOT_APPLICABLE, "", tag("span"))
    interval = change.interval
    band = (0.5 + interval[0] / reach / 2, 0.5 + interval[1] / reach / 2) if interval else None
    gauge = _gauge(0.5 + change.difference / reach / 2, band, zero=True)
    span = words.points_span(interval) if interval else ""
    return _change_row(question, change, name, f"{words.points(change.difference)} points", span, gauge)


def _extra_change(change: Change, name: str) -> Markup:
    size = f"{change.difference:+.2f}" if change.difference else "0"
    return _change_row("extra", change, name, size, "a conversation", tag("span"))


def _change_row(label: str, change: Change, name: str, size: str, span: str, gauge: Markup) -> Markup:
    p = f"p = {words.p_value(change.p)}".replace("= <", "< ") if change.conversations else ""
    return tag(
        "li",
        tag("code", label),
        tag("span", words.verdict(change, name), class_="verdict"),
        tag("span", tag("b", size), " ", tag("small", span), class_="size"),
        gauge,
        tag("small", tag("span", p), " ", tag("span", words.why_too_close(change)), class_="advice"),
        class_=change.verdict.replace(" ", "-"),
    )


def _moved(title: str, moved: Sequence[Moved], comparison: Comparison, name: str) -> Markup:
    if not moved:
        return Markup()
    repeated = max(comparison.a.repeats, comparison.b.repeats) > 1
    rows = (
        [item.fixture, tag("code", words.item(item.mark)), item.mark.who, words.cause(item.mark)]
        + ([f"{item.a:.0%} → {item.b:.0%}"] if repeated else [])
        for item in moved
    )
    head = ["conversation", "gold", "about", "the miss"] + ([f"found, A → {name}"] if repeated else [])
    summary = tag("summary", f"{counted(len(moved), 'gold item')} {title}")
    return tag("details", summary, table(head, rows, name=title, style="prose"))


def _measures(runs: Sequence[Run], sums: Sequence[Totals], graded: bool) -> Markup:
    rows = (words.quality_rows(runs, sums) if graded else []) + words.cost_rows(runs, sums)
    return _panel(
        "Other measures", table(["measure", *_heads(len(runs), "value")], rows, name="Other measures")
    )


def _breakdown(title: str, noun: str, counts: Sequence[Mapping[str, Count]]) -> Markup:
    """Statements found, with what has the most gold first."""
    names = {name for run in counts for name in run}
    if not names:
        return Markup()
    order = sorted(names, key=lambda name: (-max(run.get(name, Count()).gold for run in counts), name))
    rows = ([name, *(_cell(run.get(name, Count()), i) for i, run in enumerate(counts))] for name in order)
    return _panel(
        title, table([noun, *_heads(len(counts), "statements found")], rows, name=title, style="bars")
    )


def _cell(count: Count, index: int) -> Markup:
    bar = tag("rect", width=f"{count.recall or 0:.1%}", height="100%")
    return joined(
        tag("span", words.share(count) if count.gold else words.NOT_APPLICABLE),
        tag("small", f" +{count.extra:,}", tag("span", " extra")) if count.extra else "",
        tag("svg", bar, class_=f"bar run{index % _COLOURS}", aria_hidden="true"),
    )


def _unstable(runs: Sequence[Run]) -> Markup:
    lists = []
    for index, run in enumerate(runs):
        rows = [
            [
                item.fixture,
                tag("code", words.item(mark)),
                mark.who,
                f"{mark.outcome} in {item.times} of {item.of}",
            ]
            for item in unstable(run)
            if (mark := item.mark)
        ]
        if rows:
            what = f" {counted(len(rows), 'fact')} came and went between repeats"
            listing = table(
                ["conversation", "fact", "about", "repeats"], rows, name="Unstable", style="prose"
            )
            lists.append(tag("details", tag("summary", _chip(index) if len(runs) > 1 else "", what), listing))
    return _panel("Unstable facts", *lists) if lists else Markup()

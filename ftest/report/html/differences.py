"""A run against the first: the verdicts, and what moved."""

from collections.abc import Sequence

from ftest.core.errors import InputError
from ftest.core.phrasing import counted
from ftest.core.results.compare import Comparison, Difference, Moved, compare_runs
from ftest.core.results.run import Run
from ftest.report import words
from ftest.report.html.markup import Markup, chip, gauge, html_table, joined, link, panel, row_link, tag


def against_first(runs: Sequence[Run]) -> tuple[Markup, Markup]:
    """A line with each later run's first verdict, and a panel for each."""
    verdicts, panels = [], []
    for index, run in enumerate(runs[1:], start=1):
        title = joined(chip(index), " against ", chip(0))
        try:
            comparison = compare_runs(runs[0], run)
        except InputError as error:
            panels.append(panel(title, tag("p", str(error), class_="caution")))
        else:
            verdicts.append(_first_verdict(title, comparison, words.letter(index)))
            panels.append(_verdicts(title, comparison, index))
    return tag("ul", *verdicts, class_="headline"), joined(*panels)


def _first_verdict(title: Markup, comparison: Comparison, name: str) -> Markup:
    for question, change in comparison.questions.items():
        if change.conversations:
            verdict = tag("span", words.verdict(change, name), class_="verdict")
            return tag("li", title, " ", tag("code", question), " ", verdict, class_=_style(change))
    return Markup()


def _style(change: Difference) -> str:
    return change.verdict.replace(" ", "-")


def _verdicts(title: Markup, comparison: Comparison, index: int) -> Markup:
    name = words.letter(index)
    reach = 0.1  # of every gauge, on either side of zero
    for change in comparison.questions.values():
        reach = max(reach, abs(change.difference or 0), *map(abs, change.interval or ()))
    rows = [_change(question, change, name, reach) for question, change in comparison.questions.items()]
    paired = f"on the {counted(comparison.conversations, 'conversation')} graded in both"
    cautions = filter(None, (words.left_out_note(comparison), words.near_note(comparison)))
    return panel(
        joined(title, " ", tag("small", paired)),
        tag("ul", *rows, _extra_change(comparison.extra, name), class_="changes"),
        *(tag("p", text, class_="caution") for text in cautions),
        _moved(f"gained in {name}", comparison.gained, comparison, name, missed_in=0),
        _moved(f"lost in {name}", comparison.lost, comparison, name, missed_in=index),
        _shifted_reasons(comparison, name),
    )


def _change(question: str, change: Difference, name: str, reach: float) -> Markup:
    if change.difference is None:
        return _change_row(question, change, name, "", _size(words.NOT_APPLICABLE, ""), tag("span"))
    interval = change.interval
    band = (0.5 + interval[0] / reach / 2, 0.5 + interval[1] / reach / 2) if interval else None
    picture = gauge(0.5 + change.difference / reach / 2, band, zero=True)
    size = _size(f"{words.points(change.difference)} points", words.points_span(interval) if interval else "")
    scores = f"{words.percent(change.a)} → {words.percent(change.b)}"
    return _change_row(question, change, name, scores, size, picture)


def _extra_change(change: Difference, name: str) -> Markup:
    a, b, shift = words.extra_figures(change)
    return _change_row("extra", change, name, f"{a} → {b}", _size(shift, "a conversation"), tag("span"))


def _size(difference: str, remark: str) -> Markup:
    return tag("span", tag("b", difference), " ", tag("small", remark), class_="size")


def _change_row(
    label: str, change: Difference, name: str, scores: str, size: Markup, picture: Markup
) -> Markup:
    p = f"p = {words.p_value(change.p)}".replace("= <", "< ") if change.conversations else ""
    return tag(
        "li",
        tag("code", label),
        tag("span", words.verdict(change, name), class_="verdict"),
        tag("span", scores, class_="paired"),
        size,
        picture,
        tag("small", tag("span", p), " ", tag("span", words.why_too_close(change)), class_="advice"),
        class_=_style(change),
    )


def _moved(title: str, moved: Sequence[Moved], comparison: Comparison, name: str, missed_in: int) -> Markup:
    """Each item leads to its miss."""
    if not moved:
        return Markup()
    repeated = max(comparison.a.repeats, comparison.b.repeats) > 1
    run = comparison.b if missed_in else comparison.a
    # By identity: two conversations may share a name, and have equal marks.
    holders = {id(mark): fixture for fixture in run.fixtures for mark in fixture.marks}
    head = ["conversation", "gold", "about", "the miss"]
    if repeated:
        head.append(f"found, A → {name}")
    rows = []
    for item in moved:
        mark = item.mark
        row = [item.fixture, row_link(missed_in, holders[id(mark)], mark), mark.who, words.cause(mark)]
        if repeated:
            row.append(f"{item.a:.0%} → {item.b:.0%}")
        rows.append(row)
    summary = tag("summary", f"{counted(len(moved), 'gold item')} {title}")
    return tag("details", summary, html_table(head, rows, name=title, style="prose"))


def _shifted_reasons(comparison: Comparison, name: str) -> Markup:
    rows = list(words.reason_rows(comparison))
    shifts = ", ".join(f"{reason} {shift}" for reason, _, _, shift in rows if shift != "0")
    if not shifts:
        return Markup()
    linked = ([link(reason, finding=reason), *cells] for reason, *cells in rows)
    head = ["reason", "A", name, f"{name} - A"]
    listing = html_table(head, linked, name="Shifted reasons", style="figures brief")
    return tag("details", tag("summary", f"Misses by reason: {shifts}"), listing)

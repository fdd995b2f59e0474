"""Runs against each other: the verdicts on two or the ranking of more, and what moved."""

from collections.abc import Iterator, Sequence

from ftest.core.errors import InputError
from ftest.core.phrasing import counted
from ftest.core.results.compare import Comparison, Difference, Moved, compare_runs
from ftest.core.results.ranking import Ranking, rank_runs
from ftest.core.results.run import Run
from ftest.report import words
from ftest.report.comparison import ranking_notes, standing_rows
from ftest.report.html.markup import Markup, chip, gauge, html_table, joined, link, panel, row_link, tag


def compared(runs: Sequence[Run]) -> tuple[Markup, Markup]:
    """A line with the chief verdict, and a panel with them all. Both are empty for a single run."""
    if len(runs) == 1:
        return Markup(), Markup()
    title = joined(chip(1), " against ", chip(0)) if len(runs) == 2 else "Ranking"
    try:
        if len(runs) == 2:
            comparison = compare_runs(*runs)
            headline, whole = _first_verdict(title, comparison), _verdicts(title, comparison)
        else:
            ranking = rank_runs(runs)
            headline, whole = _first_place(ranking), _ranking(title, ranking)
    except InputError as error:
        return Markup(), panel(title, tag("p", str(error), class_="caution"))
    return tag("ul", headline, class_="headline"), whole


def _first_place(ranking: Ranking) -> Markup:
    best, *others = ranking.standings
    close = [other for other in others if other.found.verdict == "too close"]
    letters = ", ".join(words.letter(other.index) for other in close or others)
    verdict = f"too close to {letters}" if close else f"better than {letters}"
    return tag("li", chip(best.index), " ranks first ", tag("span", verdict, class_="verdict"))


def _ranking(title: str, ranking: Ranking) -> Markup:
    head, *rows = standing_rows(ranking)
    best, *others = (standing.index for standing in ranking.standings)
    parts = [html_table(head, rows, name=title)]
    parts += [tag("p", note, class_="note") for note in ranking_notes(ranking)]
    for index in others:
        if moved := joined(*_what_moved(compare_runs(ranking.runs[best], ranking.runs[index]), best, index)):
            parts += [tag("h3", chip(index), " against ", chip(best)), moved]
    return panel(title, *parts)


def _first_verdict(title: str, comparison: Comparison) -> Markup:
    for question, change in comparison.questions.items():
        if change.conversations:
            verdict = tag("span", words.verdict(change, "B"), class_="verdict")
            return tag("li", title, " ", tag("code", question), " ", verdict, class_=_style(change))
    return Markup()


def _style(change: Difference) -> str:
    return change.verdict.replace(" ", "-")


def _verdicts(title: str, comparison: Comparison) -> Markup:
    reach = 0.1  # of every gauge, on either side of zero
    for change in comparison.questions.values():
        reach = max(reach, abs(change.difference or 0), *map(abs, change.interval or ()))
    rows = [_change(question, change, reach) for question, change in comparison.questions.items()]
    paired = f"on the {counted(comparison.conversations, 'conversation')} graded in both"
    cautions = filter(None, (words.left_out_note(comparison), words.near_note(comparison)))
    return panel(
        joined(title, " ", tag("small", paired)),
        tag("ul", *rows, _extra_change(comparison.extra), class_="changes"),
        *(tag("p", text, class_="caution") for text in cautions),
        *_what_moved(comparison, 0, 1),
    )


def _change(question: str, change: Difference, reach: float) -> Markup:
    if change.difference is None:
        return _change_row(question, change, "", _size(words.NOT_APPLICABLE, ""), tag("span"))
    interval = change.interval
    band = (0.5 + interval[0] / reach / 2, 0.5 + interval[1] / reach / 2) if interval else None
    picture = gauge(0.5 + change.difference / reach / 2, band, zero=True)
    size = _size(f"{words.points(change.difference)} points", words.points_span(interval) if interval else "")
    scores = f"{words.percent(change.a)} → {words.percent(change.b)}"
    return _change_row(question, change, scores, size, picture)


def _extra_change(change: Difference) -> Markup:
    a, b, shift = words.extra_figures(change)
    return _change_row("extra", change, f"{a} → {b}", _size(shift, "a conversation"), tag("span"))


def _size(difference: str, remark: str) -> Markup:
    return tag("span", tag("b", difference), " ", tag("small", remark), class_="size")


def _change_row(label: str, change: Difference, scores: str, size: Markup, picture: Markup) -> Markup:
    p = f"p = {words.p_value(change.p)}".replace("= <", "< ") if change.conversations else ""
    return tag(
        "li",
        tag("code", label),
        tag("span", words.verdict(change, "B"), class_="verdict"),
        tag("span", scores, class_="paired"),
        size,
        picture,
        tag("small", tag("span", p), " ", tag("span", words.why_too_close(change)), class_="advice"),
        class_=_style(change),
    )


def _what_moved(comparison: Comparison, a: int, b: int) -> Iterator[Markup]:
    """`a` and `b` are the positions of its runs on the page."""
    before, after = words.letter(a), words.letter(b)
    shares = f"found, {before} → {after}" if max(comparison.a.repeats, comparison.b.repeats) > 1 else ""
    yield _moved(f"gained in {after}", comparison.gained, comparison.a, a, shares)
    yield _moved(f"lost in {after}", comparison.lost, comparison.b, b, shares)
    yield _shifted_reasons(comparison, before, after)


def _moved(title: str, moved: Sequence[Moved], run: Run, missed_in: int, shares: str) -> Markup:
    """Each item leads to its miss in `run`. `shares` heads a column for repeats, if there are any."""
    if not moved:
        return Markup()
    # By identity: two conversations may share a name, and have equal marks.
    holders = {id(mark): fixture for fixture in run.fixtures for mark in fixture.marks}
    head = ["conversation", "gold", "about", "the miss"]
    if shares:
        head.append(shares)
    rows = []
    for item in moved:
        mark = item.mark
        row = [item.fixture, row_link(missed_in, holders[id(mark)], mark), mark.who, words.cause(mark)]
        if shares:
            row.append(f"{item.a:.0%} → {item.b:.0%}")
        rows.append(row)
    summary = tag("summary", f"{counted(len(moved), 'gold item')} {title}")
    return tag("details", summary, html_table(head, rows, name=title, style="prose"))


def _shifted_reasons(comparison: Comparison, a: str, b: str) -> Markup:
    rows = list(words.reason_rows(comparison))
    shifts = ", ".join(f"{reason} {shift}" for reason, _, _, shift in rows if shift != "0")
    if not shifts:
        return Markup()
    linked = ([link(reason, finding=reason), *cells] for reason, *cells in rows)
    head = ["reason", a, b, f"{b} - {a}"]
    listing = html_table(head, linked, name="Shifted reasons", style="figures brief")
    return tag("details", tag("summary", f"Misses by reason: {shifts}"), listing)

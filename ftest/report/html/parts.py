"""What the panels of the overview are made of."""

from urllib.parse import urlencode

from ftest.core.records.grade import Mark
from ftest.core.results.run import FixtureRun
from ftest.core.results.stats import Interval
from ftest.report.html.markup import Markup, tag, visible
from ftest.report.html.rows import row_key
from ftest.report.words import letter

_COLOURS = 6  # as many as page.css has


def colour(run: int) -> str:
    return f"run{run % _COLOURS}"


def chip(run: int) -> Markup:
    return tag("span", letter(run), class_=f"chip {colour(run)}")


def chip_among(run: int, count: int) -> Markup:
    """A run that stands alone needs no letter."""
    return chip(run) if count > 1 else Markup()


def heads(count: int, alone: str) -> list[str]:
    return [chip(run) for run in range(count)] if count > 1 else [alone]


def panel(title: str, *content: str) -> Markup:
    return tag("section", tag("h2", title), *content, class_="panel")


def link(text: str, **state: str) -> Markup:
    """To the list of conversations in this state; address.js reads it."""
    return tag("a", text, href="#" + urlencode({key: visible(value) for key, value in state.items()}))


def row_link(text: str, run: int, fixture: FixtureRun, mark: Mark) -> Markup:
    return link(text, open=f"{fixture.id}.{letter(run)}.{fixture.repeat}.{row_key(mark)}")


def gauge(point: float | None, band: Interval | None, *, zero: bool = False) -> Markup:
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

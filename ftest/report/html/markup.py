"""What the overview is made of. Every plain string is text: only `tag` makes markup."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from urllib.parse import urlencode

from ftest.core.printable import printable
from ftest.core.records.grade import Mark
from ftest.core.results.run import FixtureRun
from ftest.core.results.stats import Interval
from ftest.report.html.rows import row_key
from ftest.report.words import item, letter

_LINE = re.compile(r"[^\n\t]+")


class Markup(str):
    """HTML that is safe to write as it is."""

    __slots__ = ()


def visible(text: str) -> str:
    """Line breaks and tabs stay; what would hide or reorder text is shown as its escape."""
    if text.isprintable():
        return text
    return _LINE.sub(lambda line: printable(line[0]), text.replace("\r\n", "\n"))


def tag(name: str, /, *children: str, **attributes: str) -> Markup:
    """An element. `class_` is `class` and `aria_label` is `aria-label`."""
    written = ""
    for key, value in attributes.items():
        written += f' {key.rstrip("_").replace("_", "-")}="{escape(visible(value))}"'
    return Markup(f"<{name}{written}>{joined(*children)}</{name}>")


def joined(*parts: str) -> Markup:
    """The parts in a row. Those that are not Markup are escaped."""
    return Markup("".join(part if isinstance(part, Markup) else escape(visible(part)) for part in parts))


def html_table(
    head: Sequence[str], rows: Iterable[Sequence[str]], *, name: str, style: str = "figures"
) -> Markup:
    """Each row's first cell is its heading. A wide table scrolls, also by keyboard."""
    heading = tag("tr", *(tag("th", cell, scope="col") for cell in head))
    body = []
    for label, *cells in rows:
        body.append(tag("tr", tag("th", label, scope="row"), *(tag("td", cell) for cell in cells)))
    whole = tag("table", tag("thead", heading), tag("tbody", *body), class_=style)
    return tag("div", whole, class_="scroll", role="region", aria_label=name, tabindex="0")


_COLOURS = 6  # as many as page.css has


def colour(run: int) -> str:
    """The class of the run in that position."""
    return f"run{run % _COLOURS}"


def chip(run: int) -> Markup:
    """The run's letter, in its colour."""
    return tag("span", letter(run), class_=f"chip {colour(run)}")


def chip_among(run: int, count: int) -> Markup:
    """A run that stands alone needs no letter."""
    return chip(run) if count > 1 else Markup()


def heads(count: int, alone: str) -> list[str]:
    """The heads of a column for each of `count` runs; of a single run, the word `alone`."""
    return [chip(run) for run in range(count)] if count > 1 else [alone]


def panel(title: str, *content: str) -> Markup:
    return tag("section", tag("h2", title), *content, class_="panel")


def link(text: str, **state: str) -> Markup:
    """To the list of conversations in this state; address.js reads it."""
    return tag("a", text, href="#" + urlencode({key: visible(value) for key, value in state.items()}))


def row_link(run: int, fixture: FixtureRun, mark: Mark) -> Markup:
    """What a mark is about, leading to its row in the conversation."""
    address = f"{fixture.id}.{letter(run)}.{fixture.repeat}.{row_key(mark)}"
    return link(tag("code", item(mark)), open=address, at=fixture.id)


def turn_link(run: int, fixture: FixtureRun, turn: int) -> Markup:
    address = f"{fixture.id}.{letter(run)}.{fixture.repeat}.turn{turn}"
    return link(f"{fixture.name}, turn {turn}", open=address, at=fixture.id)


def gauge(point: float | None, band: Interval | None, *, zero: bool = False) -> Markup:
    """A dot and its band on a scale from 0 to 1; with `zero`, a tick marks the middle."""
    shapes = [tag("line", x1="0", x2="100%", y1="50%", y2="50%", class_="track")]
    if band:
        low, high = band
        shapes.append(tag("line", x1=f"{low:.1%}", x2=f"{high:.1%}", y1="50%", y2="50%", class_="band"))
    if zero:
        shapes.append(tag("line", x1="50%", x2="50%", y1="0", y2="100%", class_="zero"))
    if point is not None:
        shapes.append(tag("circle", cx=f"{point:.1%}", cy="50%", r="5"))
    return tag("svg", *shapes, class_="gauge", aria_hidden="true")

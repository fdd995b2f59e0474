"""HTML in which every plain string is text: only `tag` makes markup."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from ftest.core.printable import printable

_LINE = re.compile(r"[^\n\t]+")


class Markup(str):
    __slots__ = ()


def visible(text: str) -> str:
    """Line breaks and tabs stay; what would hide or reorder text is shown as its escape."""
    if text.isprintable():
        return text
    return _LINE.sub(lambda line: printable(line[0]), text.replace("\r\n", "\n"))


def tag(name: str, /, *children: str, **attributes: str) -> Markup:
    """`class_` is `class` and `aria_label` is `aria-label`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(visible(value))}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{written}>{joined(*children)}</{name}>")


def joined(*parts: str) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else escape(visible(part)) for part in parts))


def table(head: Sequence[str], rows: Iterable[Sequence[str]], *, name: str, style: str = "figures") -> Markup:
    """Each row's first cell is its heading. A wide table scrolls, also by keyboard."""
    heading = tag("tr", *(tag("th", cell, scope="col") for cell in head))
    body = (tag("tr", tag("th", row[0], scope="row"), *(tag("td", cell) for cell in row[1:])) for row in rows)
    whole = tag("table", tag("thead", heading), tag("tbody", *body), class_=style)
    return tag("div", whole, class_="scroll", role="region", aria_label=name, tabindex="0")

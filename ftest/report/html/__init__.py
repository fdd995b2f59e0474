"""Runs as one self-contained page: the overview as HTML, and the conversations as data for its script."""

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from ftest.core.results.run import Run
from ftest.report.html.conversations import script_data
from ftest.report.html.markup import joined
from ftest.report.html.overview import overview

_SCRIPTS = (
    "dom.js", "address.js", "graph.js", "grade.js", "exchange.js", "turns.js", "conversation.js", "list.js",
    "households.js", "place.js", "page.js",
)  # fmt: skip


def page(runs: Sequence[Run]) -> str:
    """An HTML document in ASCII that loads nothing, and runs no script or style but its own."""
    style = _assets("page.css", "conversation.css")
    script = _assets(*_SCRIPTS)
    allowed = f"style-src {_hash(style)}; script-src {_hash(script)}"
    document = Template(_assets("page.html")).substitute(
        policy=f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'",
        title=joined("ftest: " + " · ".join(dict.fromkeys(run.model for run in runs))),
        style=style,
        overview=overview(runs),
        # With no `<` in it, nothing in the data can end the element that holds it.
        data=json.dumps(script_data(runs), separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )
    return document.encode("ascii", "xmlcharrefreplace").decode()


def _assets(*names: str) -> str:
    """The style and the script must be ASCII: a character reference means nothing inside them."""
    return "\n".join(files("ftest.report.html").joinpath(name).read_text("ascii") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"

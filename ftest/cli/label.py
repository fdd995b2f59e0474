"""ftest label"""

import os
from typing import Annotated

from typer import Argument, Option

from ftest.cli.flags import OntologyFlag
from ftest.cli.output import to_stderr, warn
from ftest.core.errors import InputError


def label(
    file: Annotated[str, Argument(metavar="FILE", help="A recorded fixture, or a .jsonl file of them.")],
    name: Annotated[
        str | None, Option("-name", metavar="NAME", help="Only the fixture of this name, in a .jsonl file.")
    ] = None,
    ontology: OntologyFlag = None,
) -> None:
    """Draft gold from the recorded extraction, and review it in plain words.

    Enter keeps a person, fact or question; f fixes it, d drops it and a adds another. Every decision is
    saved at once, and an unfinished review goes on where it stopped. Finished gold is walked through again.
    """
    from ftest.adapters.files.atomic import ensure_writable
    from ftest.adapters.files.fixtures import load_fixtures
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.adapters.files.open_fixture import OpenFixture
    from ftest.cli.labelling.console import PipedConsole, TerminalConsole, on_a_terminal
    from ftest.cli.labelling.draft import needs_draft
    from ftest.cli.labelling.walk import walk
    from ftest.core.phrasing import advice, quoted

    if os.path.exists(file) and not os.path.isfile(file):
        raise InputError(f"{file}: label takes one .json or .jsonl file")
    vocabulary = load_ontology(ontology)
    fixtures = load_fixtures([file], vocabulary)
    ensure_writable(file)
    chosen = [fixture for fixture in fixtures if name in (None, fixture.name)]
    if name and not chosen:
        raise InputError(
            f"{file}: no fixture is named {quoted(name)}{advice(name, [f.name for f in fixtures])}"
        )
    unlabelled = [fixture for fixture in chosen if needs_draft(fixture)]
    if len(chosen) > 1:
        to_stderr(
            f"{len(unlabelled)} of {len(chosen)} fixtures to label"
            if unlabelled
            else "all have gold; reviewing it"
        )
    console = TerminalConsole() if on_a_terminal() else PipedConsole()
    for fixture in unlabelled or chosen:
        opened = OpenFixture(file, fixture.line, vocabulary, warn)
        if not walk(opened, vocabulary, console):
            break
        file = opened.fixture.path

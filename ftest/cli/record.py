"""ftest record"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ftest.cli.flags import ModelFlags, OntologyFlag
from ftest.cli.output import warn
from ftest.core.errors import InputError
from ftest.core.records.ontology import Ontology

if TYPE_CHECKING:
    from ftest.adapters.files.open_fixture import OpenFixture
    from ftest.cli.progress import Spinner
    from ftest.runner.dialogue import Dialogue
    from ftest.runner.sources import Answerer

_UNNAMED = "conversation"


def record(
    model: ModelFlags,
    name: Annotated[str, Option("-name", metavar="NAME", help="The fixture's name.")] = _UNNAMED,
    output: Annotated[str | None, Option("-o", metavar="FILE", help="Default: NAME.json.")] = None,
    append: Annotated[
        bool, Option("-append", help="Go on with the conversation in an existing file.")
    ] = False,
    force: Annotated[bool, Option("-force", help="Replace an existing file, at the first turn.")] = False,
    household: Annotated[
        str | None, Option("-household", metavar="FILE", help="Add to a household's file, not a fixture.")
    ] = None,
    speaker: Annotated[str | None, Option("-speaker", metavar="NAME", help="Who is typing.")] = None,
    ontology: OntologyFlag = None,
) -> None:
    """Type a conversation, see what the model extracts from each turn, and save it as a fixture.

    Every turn is on disk before the model is called. Begin a line with `a:` for the assistant's turn;
    /help lists the commands. Piped input works too, and stdout then holds only each turn's JSON.
    """
    from ftest.adapters.files.lock import locked
    from ftest.adapters.files.own_ontology import ontology_for
    from ftest.adapters.model.client import ModelClient
    from ftest.cli.progress import Spinner
    from ftest.cli.repl.loop import converse
    from ftest.cli.repl.recording import Recording
    from ftest.runner.dialogue import FixtureDialogue
    from ftest.runner.sources import from_model

    if append and force:
        raise InputError("-append keeps the file and -force replaces it; give one of them")
    if household is not None and (append or force or output or name != _UNNAMED):
        raise InputError(
            "-household takes the place of a fixture, so it takes no -name, -o, -append or -force"
        )
    settings = model.settings()
    progress = Spinner(settings.model)
    watched = progress.wrote if sys.stderr.isatty() else None
    with ExitStack() as stack:
        client = stack.enter_context(closing(ModelClient(settings, warn=warn, progress=watched)))
        file: OpenFixture | None = None
        if household is None:
            name = name.strip() or _UNNAMED
            path = output or f"{name}.json"
            vocabulary = ontology_for([path] if append else [], ontology)
            about = {"name": name, "today": date.today().isoformat(), "model": settings.model}
            with locked(path):
                file = _open(path, about, vocabulary, append=append, force=force)
        if client.embedded:  # a mistyped model file is better found before anything is typed
            client.prepare()
        if file:
            dialogue: Dialogue = FixtureDialogue(file, vocabulary, from_model(client))
        else:
            dialogue = stack.enter_context(
                _in_household(household or "", ontology, from_model(client), progress)
            )
        recording = Recording(dialogue, progress, file, (speaker or "").strip() or None)
        converse(recording)
    if recording.failed:
        raise Exit(1)


@contextmanager
def _in_household(
    path: str, ontology: str | None, answerer: "Answerer", progress: "Spinner"
) -> "Iterator[Dialogue]":
    """A new conversation, after the turns that earlier ones left unextracted have been tried again."""
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.runner.household_dialogue import HouseholdDialogue, retry_unfinished
    from ftest.runner.kept_memory import KeptMemory

    with closing(KeptMemory(path, load_ontology(ontology) if ontology else None, None, create=True)) as home:
        with progress.shown():
            failures = retry_unfinished(home, answerer)
        for failure in failures:
            warn(f"an earlier turn is still not extracted: {failure.message}")
        yield HouseholdDialogue(home, answerer, date.today())


def _open(
    path: str, about: dict[str, str], ontology: Ontology, *, append: bool, force: bool
) -> "OpenFixture":
    from ftest.adapters.files.atomic import ensure_writable
    from ftest.adapters.files.open_fixture import OpenFixture
    from ftest.adapters.logs.recognise import faults_of_file

    ensure_writable(path)
    exists = os.path.exists(path)
    if exists and not os.path.isfile(path):
        raise InputError(f"{path}: a recording needs an ordinary file")
    if exists and not (append or force):
        raise InputError(
            f"{path} exists; use -append to go on with it, -force to replace it, or another -name"
        )
    if not (exists and append and os.path.getsize(path)):
        return OpenFixture.new(path, about, ontology, warn, add=append)
    try:
        return _reopened(path, about, ontology)
    except InputError as error:
        raise InputError(*faults_of_file(path, error)) from None


def _reopened(path: str, about: dict[str, str], ontology: Ontology) -> "OpenFixture":
    from ftest.adapters.files.fixtures import unfinished_fixtures
    from ftest.adapters.files.open_fixture import OpenFixture
    from ftest.adapters.files.text import is_json_lines

    line = None
    if is_json_lines(path):
        fixtures = unfinished_fixtures(path, ontology)
        line = next((fixture.line for fixture in reversed(fixtures) if fixture.name == about["name"]), None)
        if line is None:
            return OpenFixture.new(path, about, ontology, warn, add=True)
    return OpenFixture.for_more_turns(path, line, ontology, warn)

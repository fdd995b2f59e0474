"""ftest label"""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ftest.cli.output import to_stderr, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import advice, counted, quoted

if TYPE_CHECKING:
    from ftest.cli.labelling.saved_answers import SavedAnswers
    from ftest.core.records.fixture import Fixture
    from ftest.core.records.ontology import Ontology


def label(
    file: Annotated[str, Argument(metavar="FILE", help="A fixture, or a .jsonl file of them.")],
    name: Annotated[
        str | None, Option("-name", metavar="NAME", help="Only the fixture of this name, in a .jsonl file.")
    ] = None,
    runs: Annotated[
        list[str] | None,
        Option(
            "-from",
            metavar="RUN.json",
            help="Draft from this saved run. Given twice, keep what both runs agree on, and ask the rest.",
        ),
    ] = None,
    ontology: Annotated[
        str | None,
        Option(
            "-ontology",
            metavar="FILE",
            help="Predicates and types. Default: that of -from, $AATOOLKIT_FTEST_ONTOLOGY, or built-in.",
        ),
    ] = None,
) -> None:
    """Draft gold from what a model extracted, and review it in plain words.

    Enter keeps a person, fact or question, and t the whole turn; f fixes it, d drops it and a adds another.
    Every decision is saved at once, and an unfinished review goes on where it stopped. Finished gold is
    walked through again.
    """
    from ftest.adapters.files.atomic import ensure_writable
    from ftest.adapters.files.fixtures import load_fixtures
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.cli.labelling.saved_answers import SavedAnswers

    if os.path.exists(file) and not os.path.isfile(file):
        raise InputError(f"{file}: label takes one .json or .jsonl file")
    saved = SavedAnswers(runs or [])
    vocabulary = saved.ontology() if runs and not ontology else load_ontology(ontology)
    fixtures = load_fixtures([file], vocabulary)
    ensure_writable(file)
    chosen = [fixture for fixture in fixtures if name in (None, fixture.name)]
    if name and not chosen:
        raise InputError(
            f"{file}: no fixture is named {quoted(name)}{advice(name, [f.name for f in fixtures])}"
        )
    _walk_all(_answered(chosen, saved) if runs else _next_in_need(chosen), vocabulary, saved.of)


def _next_in_need(chosen: list["Fixture"]) -> list["Fixture"]:
    """Those without gold; failing that, those with gold that nobody has read; failing that, all."""
    from ftest.cli.labelling.draft import needs_draft

    unlabelled = [fixture for fixture in chosen if needs_draft(fixture)]
    notes = ((fixture, fixture.labelling) for fixture in chosen)
    unread = [fixture for fixture, note in notes if note and note.unread is not None]
    if len(chosen) > 1 and unlabelled:
        to_stderr(f"{len(unlabelled)} of {len(chosen)} fixtures to label")
    elif len(chosen) > 1:
        to_stderr(
            f"all have gold; reviewing {f'the {len(unread)} that nobody has read whole' if unread else 'it'}"
        )
    return unlabelled or unread or chosen


def _answered(chosen: list["Fixture"], saved: "SavedAnswers") -> list["Fixture"]:
    from ftest.cli.labelling.draft import needs_draft

    unlabelled = [fixture for fixture in chosen if needs_draft(fixture)]
    drafts = [len(saved.of(fixture)) for fixture in unlabelled]
    if not unlabelled:
        to_stderr("all have gold, so there is nothing to draft; without -from, label walks through it")
        return []
    if not any(drafts):
        raise InputError(f"-from: no answer is to the turns of a fixture that {chosen[0].path} has to label")
    if lacking := drafts.count(0):
        warn(f"{counted(lacking, 'fixture')} left unlabelled: no run has answers to the same turns")
    if len(saved.models) == 2 and (alone := drafts.count(1)):
        warn(f"{counted(alone, 'fixture')} in only one of the runs: everything is asked there")
    to_stderr(
        f"{len(drafts) - lacking} of {len(chosen)} fixtures to label, from {' and '.join(saved.models)}"
    )
    return [fixture for fixture, number in zip(unlabelled, drafts, strict=True) if number]


def _walk_all(
    fixtures: Sequence["Fixture"], ontology: "Ontology", answers: Callable[["Fixture"], list["Fixture"]]
) -> None:
    from ftest.adapters.files.open_fixture import OpenFixture
    from ftest.cli.labelling.console import console
    from ftest.cli.labelling.walk import Walk

    asker = console()
    path = fixtures[0].path if fixtures else ""
    previous: Walk | None = None  # its last key left no time to undo it, so the next fixture allows that
    for fixture in fixtures:
        walk = Walk(OpenFixture(path, fixture.line, ontology, warn), ontology, asker, answers(fixture))
        while (ending := walk.run(may_go_back=previous is not None)) == "back" and previous:
            previous.undo()
            if previous.run() == "left":
                return
        if ending == "left":
            return
        path = walk.file.fixture.path
        if walk.decided:
            previous = walk if walk.ended_on_a_decision else None

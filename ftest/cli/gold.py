"""ftest label and ftest review"""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ftest.cli.output import to_stderr, to_stdout, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import advice, counted, quoted

if TYPE_CHECKING:
    from ftest.core.records.fixture import Block, Fixture
    from ftest.core.records.grade import QuestionName
    from ftest.core.records.ontology import Ontology
    from ftest.core.results.run import Run
    from ftest.gold.saved_answers import SavedAnswers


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
    remembered: Annotated[
        bool,
        Option("-remembered", help="Label all that each household should remember in the end, not gold."),
    ] = False,
    paths: Annotated[
        list[str] | None,
        Option(
            "-in",
            metavar="PATH",
            help="Where a household's other conversations are. Default: beside a .json FILE.",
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
    from ftest.adapters.files.own_ontology import ontology_for
    from ftest.core.records.fixture import GOLD, REMEMBERED
    from ftest.gold.households import earlier_conversations, those_to_remember
    from ftest.gold.saved_answers import SavedAnswers

    if os.path.exists(file) and not os.path.isfile(file):
        raise InputError(f"{file}: label takes one .json or .jsonl file")
    saved = SavedAnswers.load(runs or [])
    vocabulary = saved.ontology() if runs and not ontology else ontology_for([file], ontology)
    fixtures = load_fixtures([file], vocabulary)
    ensure_writable(file)
    chosen = [fixture for fixture in fixtures if name in (None, fixture.name)]
    if name and not chosen:
        names = [fixture.name for fixture in fixtures]
        raise InputError(f"{file}: no fixture is named {quoted(name)}{advice(name, names)}")
    earlier, block = earlier_conversations(fixtures, paths or [], vocabulary), GOLD
    if remembered:
        chosen, block = those_to_remember(chosen, earlier), REMEMBERED
    to_label = _answered(chosen, saved, block) if runs else _next_in_need(chosen, block)
    _label_in_order(to_label, vocabulary, saved, block, earlier)


def _next_in_need(chosen: list["Fixture"], block: "Block") -> list["Fixture"]:
    """Those without gold; failing that, those with gold that nobody has read; failing that, all."""
    from ftest.gold.labelling import needs_draft

    unlabelled = [fixture for fixture in chosen if needs_draft(fixture, block)]
    unread = [
        fixture for fixture in chosen if (known := block.of(fixture).labelling) and known.unread is not None
    ]
    if unlabelled:
        plan = f"{len(unlabelled)} of {len(chosen)} fixtures to label"
    elif unread:
        plan = f"all have gold; reviewing the {len(unread)} that nobody has read whole"
    else:
        plan = "all have gold; reviewing it"
    if len(chosen) > 1:
        to_stderr(plan)
    return unlabelled or unread or chosen


def _answered(chosen: list["Fixture"], saved: "SavedAnswers", block: "Block") -> list["Fixture"]:
    """Those without gold for which a saved run has answers."""
    from ftest.core.records.fixture import REMEMBERED
    from ftest.gold.labelling import needs_draft

    whole = block == REMEMBERED
    unlabelled = [fixture for fixture in chosen if needs_draft(fixture, block)]
    if not unlabelled:
        to_stderr("all have gold, so there is nothing to draft; without -from, label walks through it")
        return []
    answered = [fixture for fixture in unlabelled if saved.count(fixture, whole=whole)]
    if not answered:
        raise InputError(f"-from: no answer is to the turns of a fixture that {chosen[0].path} has to label")
    if lacking := len(unlabelled) - len(answered):
        warn(f"{counted(lacking, 'fixture')} left unlabelled: no run has answers to the same turns")
    if alone := sum(saved.count(fixture, whole=whole) < len(saved.models) for fixture in answered):
        warn(f"{counted(alone, 'fixture')} in only one of the runs: everything is asked there")
    to_stderr(f"{len(answered)} of {len(chosen)} fixtures to label, from {' and '.join(saved.models)}")
    return answered


def _label_in_order(
    fixtures: list["Fixture"],
    ontology: "Ontology",
    saved: "SavedAnswers",
    block: "Block",
    earlier: dict[str, list["Fixture"]],
) -> None:
    """They are all of one file. `earlier` has the conversations before each, by its place."""
    from ftest.adapters.files.open_fixture import OpenFixture
    from ftest.cli.editing.console import open_console
    from ftest.cli.editing.interviews import LabelInterview
    from ftest.core.records.fixture import REMEMBERED
    from ftest.gold.labelling import LabelTask

    console = open_console()
    path = fixtures[0].path if fixtures else ""
    previous: LabelInterview | None = None  # its last key left no time to undo it, so the next allows that
    for fixture in fixtures:
        file = OpenFixture(path, fixture.line, ontology, warn)
        answers = saved.of(fixture, ontology, whole=block == REMEMBERED)
        task = LabelTask(file, ontology, answers, block, earlier.get(fixture.place, ()))
        interview = LabelInterview(task, console)
        while (ending := interview.run(may_go_back=previous is not None)) == "back" and previous:
            previous.task.session.undo(previous)
            if previous.run() == "left":
                return
        if ending == "left":
            return
        path = task.fixture.path  # which is a copy's, if the file could not be written
        if task.session.can_undo:
            previous = interview if interview.ended_on_a_decision else None


def review(
    files: Annotated[list[str], Argument(metavar="RUN.json...", help="Saved by `ftest run -o`.")],
    paths: Annotated[
        list[str] | None,
        Option(
            "-in", metavar="PATH", help="Where the fixtures are now, if they have moved; may be repeated."
        ),
    ] = None,
    ontology: Annotated[
        str | None, Option("-ontology", metavar="FILE", help="Default: that of the last run.")
    ] = None,
) -> None:
    """Settle the near misses of saved runs in gold, with no model.

    Each is shown beside its turn: y says that the two wordings mean the same, n that they differ, and f
    fixes the gold. Every answer is saved at once, and never asked for again. The extras and the other
    misses can follow. It ends with the new score.
    """
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.adapters.files.saved_runs import load_all
    from ftest.cli.editing.console import open_console
    from ftest.cli.editing.interviews import ReviewInterview
    from ftest.gold.reviewing import ReviewTask, fixtures_to_review, graded_on
    from ftest.runner.regrading import ontology_of

    runs = load_all(files)
    vocabulary = load_ontology(ontology) if ontology else ontology_of(runs[-1])
    fixtures = fixtures_to_review(runs, paths or [], vocabulary, warn)
    at_first = graded_on(runs, fixtures, vocabulary)
    task = ReviewTask(at_first, fixtures, vocabulary, warn)
    ReviewInterview(task, open_console()).run()
    at_last = graded_on(runs, task.session.fixtures, vocabulary)
    for before, after in zip(at_first, at_last, strict=True):
        for question in _questions_on_facts(before, after):
            then, now = _figures(before, question), _figures(after, question)
            change = "" if then == now else f"; it was {then}"
            to_stdout(f"{after.file} ({after.model}): {question} {now}{change}")


def _questions_on_facts(*runs: "Run") -> list["QuestionName"]:
    fixtures = [fixture for run in runs for fixture in run.fixtures]
    questions: list[QuestionName] = []
    if any(fixture.gold for fixture in fixtures):
        questions.append("statements")
    if any(fixture.remembered for fixture in fixtures):
        questions.append("remembered")
    return questions


def _figures(run: "Run", question: "QuestionName") -> str:
    from ftest.core.results.totals import totals

    count = totals(run).counts[question]
    near = sum(mark.near and mark.question == question for fixture in run.fixtures for mark in fixture.marks)
    share = "" if count.recall is None else f" ({count.recall:.1%})"
    return f"{count.found}/{count.gold} found{share}, {count.extra} extra, {near} near"

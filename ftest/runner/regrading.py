"""A saved run's answers graded again, with no model: for `-from`, and to set two runs on the same footing."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from ftest.adapters.files.fixtures import split_place
from ftest.adapters.files.ontologies import load_ontology
from ftest.core.errors import InputError
from ftest.core.records.extraction import Extraction, PromptLines
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import BUILT_IN, Ontology
from ftest.core.results.run import FixtureRun, PromptReader, Run
from ftest.core.results.signature import fixture_ids, paired
from ftest.core.results.totals import by_conversation
from ftest.runner.extractors import Extractor, saved_player
from ftest.runner.grading import Grading
from ftest.runner.households import running_order
from ftest.runner.runs import Plan, execute
from ftest.runner.sources import Answerer


def saved_fixtures(run: Run) -> list[Fixture]:
    """The run's conversations with their gold, as they were when it was graded."""
    return [repeats[0].fixture() for repeats in by_conversation(run).values()]


def ontology_of(run: Run) -> Ontology:
    """The very file that a run used, as it is today; failing that, the copy that the run kept.

    A file of the same name in another folder is a stranger.
    """
    if run.ontology == BUILT_IN:
        return load_ontology(run.ontology)
    used = run.ontology_content.file if run.ontology_content else ""
    if os.path.isfile(used):
        return load_ontology(run.ontology if os.path.realpath(run.ontology) == used else used)
    if os.path.isfile(run.ontology) and (os.path.isabs(run.ontology) or _belongs_here(run)):
        return load_ontology(run.ontology)
    if run.ontology_content is None:
        raise InputError(
            f"{run.file}: its ontology, {run.ontology}, is not kept in it, and may not be in this folder; "
            "name it with -ontology"
        )
    return run.ontology_content


def _belongs_here(run: Run) -> bool:
    """Whether this folder holds the run, and its fixtures where it says: a project that was moved whole."""
    files = {run.file, *(split_place(outcome.path)[0] for outcome in run.fixtures)}
    return all(os.path.isfile(file) and Path(file).resolve().is_relative_to(Path.cwd()) for file in files)


def replaying(run: Run, fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading) -> Plan:
    """A plan that gives these fixtures the run's answers. One that the run lacks is left ungraded.

    An answer may use the handles of earlier conversations. So what shared a memory in the run does so again,
    in the same order, whatever the fixtures say of their households today.
    """
    held = [repeats[0] for repeats in by_conversation(run).values()]
    pairs = paired([outcome.fixture() for outcome in held], fixtures)
    if not pairs:
        raise InputError(f"{run.file}: none of its conversations has the turns of one of these fixtures")
    sharing = _sharing(run, held, pairs)
    parts = []
    for position in sharing:
        saved = held[position].fixture()
        today = fixtures[pairs[position]] if position in pairs else replace(saved, selected=False)
        played = replace(today, household=saved.household, earlier=saved.earlier)
        parts.append(_Part(today, played, held[position].today, position))
    in_run = {in_fixtures: position for position, in_fixtures in pairs.items()}
    for index, fixture in enumerate(fixtures):
        if index not in in_run:
            parts.append(_Part(fixture, fixture, fixture.today, None))
        elif in_run[index] not in sharing:
            played = replace(fixture, earlier=held[in_run[index]].earlier)
            parts.append(_Part(fixture, played, fixture.today, in_run[index]))
    order = running_order([replace(part.played, today=part.day) for part in parts], together=False)
    parts = [parts[position] for position in order]
    return Plan(
        [part.played for part in parts],
        ontology,
        _answerer(run, {id(part.played): part.answers for part in parts}),
        grading,
        # Of the repeats that Ctrl-C left unbegun, one is enough to show that answers are lacking.
        repeats=min(run.repeats, 1 + max(outcome.repeat for outcome in run.fixtures)),
        together=run.together,
        ids=fixture_ids([part.given if part.given.selected else part.given.ungraded() for part in parts]),
    )


class _Part(NamedTuple):
    """One conversation of a plan that is made from a saved run."""

    given: Fixture
    played: Fixture  # in the household in which it was answered
    day: date | None  # that gives it its place there
    answers: int | None  # the position of its conversation in the run


def _sharing(run: Run, held: Sequence[FixtureRun], wanted: Collection[int]) -> dict[int, None]:
    """The positions of the wanted conversations that shared a memory, and of those before them, in order."""
    last = {run.household_of(held[position]): position for position in sorted(wanted)}
    last.pop(None, None)
    return dict.fromkeys(
        at for at, outcome in enumerate(held) if at <= last.get(run.household_of(outcome), -1)
    )


def saw_earlier(run: Run, outcome: FixtureRun) -> bool:
    """Whether these answers were given with sight of earlier conversations, if there were any."""
    if outcome.household or outcome.earlier:
        return not outcome.answered_apart
    return run.together and run.source in ("live", "extractor")


def _answerer(run: Run, answers: Mapping[int, int | None]) -> Answerer:
    """`answers` maps the `id` of a fixture object to the position of its conversation in the run."""
    positions = {key: position for position, key in enumerate(by_conversation(run))}
    prompts = PromptReader()
    passes: dict[tuple[int | None, int], tuple[FixtureRun, list[str | PromptLines | None]]] = {}
    seeing = set()
    for outcome in run.fixtures:
        passes[positions[outcome.id], outcome.repeat] = (outcome, prompts.detached(outcome))
        if saw_earlier(run, outcome):
            seeing.add(positions[outcome.id])
    absent = Extraction(None, "absent", f"{run.file} has no answer for these turns")

    def extractor(fixture: Fixture, repeat: int) -> Extractor:
        saved = passes.get((answers[id(fixture)], repeat))
        if saved is None:
            return lambda _context: absent
        return saved_player(*saved)

    return Answerer(
        run.source,
        run.model,
        extractor,
        drift=lambda: run.drift,
        settings=run.settings,
        request=lambda _: run.request,
        instant=True,
        file=run.file,
        saw_earlier=lambda fixture: answers[id(fixture)] in seeing,
    )


def regraded(run: Run, fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading) -> Run:
    """The same answers, on other gold or by other rules. What describes the extraction is kept."""
    new = execute(replaying(run, fixtures, ontology, grading))
    if new.interrupted:
        raise KeyboardInterrupt
    kept = ("ontology", "ontology_content", "seconds", "interrupted", "version", "file", "answers_from")
    signature = replace(new.signature, ontology=run.signature.ontology)
    return replace(new, signature=signature, **{key: getattr(run, key) for key in kept})


def graded_alike(runs: Sequence[Run]) -> list[Run]:
    """The runs, with scores that mean the same.

    If their gold or scoring differs, all are graded again on the newest gold, by today's rules and with no
    model, and each carries a warning that says so.
    """
    reasons = []
    for first, second in combinations(runs, 2):
        reason = why_incomparable(first, second)
        if reason and reason not in reasons:
            reasons.append(reason)
    if not reasons:
        return list(runs)
    oldest_first = sorted(runs, key=lambda run: run.graded_at)
    newest = oldest_first[-1]
    ontology = newest.ontology_content
    if ontology is None or newest.ontology == BUILT_IN:
        ontology = ontology_of(newest)
    grading = Grading(newest.scoring, judge_kind="exact" if newest.judge_kind == "exact" else "table")
    note = f"graded again, since {' and '.join(reasons)}: on the newest gold, by today's rules"
    if any(run.judge_kind == "llm" for run in runs):
        note += ", without the model judge"
    alike = []
    for run in runs:
        again = regraded(run, with_gold_of(oldest_first, saved_fixtures(run)), ontology, grading)
        alike.append(replace(again, graded_at=run.graded_at))  # which is the newer must not change
    # All were just graded by the same rules, though a digest covers only the predicates in its run's gold.
    scoring = alike[0].signature.scoring
    return [
        replace(run, signature=replace(run.signature, scoring=scoring), warnings=(note,)) for run in alike
    ]


def with_gold_of(oldest_first: Sequence[Run], fixtures: Sequence[Fixture]) -> list[Fixture]:
    """Each fixture, with the gold, date and household of the newest run that holds its conversation."""
    found = list(fixtures)
    for run in oldest_first:
        held = saved_fixtures(run)
        for here, there in paired(fixtures, held).items():
            newer = held[there]
            found[here] = replace(
                found[here],
                gold=newer.gold,
                remembered=newer.remembered,
                today=newer.today,
                household=newer.household,
            )
    return found


def why_incomparable(a: Run, b: Run) -> str:
    """Why the scores of two runs do not mean the same; empty if they do."""
    if a.rules != b.rules:
        return "the scoring rules differ"
    ids_a, ids_b = list(by_conversation(a)), list(by_conversation(b))
    for in_a, in_b in paired(saved_fixtures(a), saved_fixtures(b)).items():
        if ids_a[in_a] != ids_b[in_b]:
            return "the gold differs"
    if a.signature.scoring != b.signature.scoring:
        return "-scoring, -judge or the predicates in gold differ"
    return ""

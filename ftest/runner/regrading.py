"""A saved run's answers graded again, with no model: for `-from`, and to set two runs on the same footing."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.errors import InputError
from ftest.core.records.extraction import Extraction
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import PromptReader, Run
from ftest.core.results.signature import paired
from ftest.core.results.totals import by_conversation
from ftest.runner.extractors import Extractor, saved_player
from ftest.runner.grading import Grading
from ftest.runner.runs import Plan, execute
from ftest.runner.sources import Answerer


def saved_fixtures(run: Run) -> list[Fixture]:
    """The run's conversations with their gold, as they were when it was graded."""
    return [repeats[0].fixture() for repeats in by_conversation(run).values()]


def ontology_of(run: Run) -> Ontology:
    """The ontology that a run names, as it is today; or as the run kept it, if its file is gone."""
    if run.ontology == "built-in" or os.path.isfile(run.ontology):
        return load_ontology(run.ontology)
    if run.ontology_content is None:
        raise InputError(
            f"{run.file}: its ontology, {run.ontology}, is neither kept in it nor found from this folder"
        )
    return run.ontology_content


def replaying(run: Run, fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading) -> Plan:
    """A plan that gives these fixtures the run's answers. One that the run lacks is left ungraded."""
    held = saved_fixtures(run)
    pairs = paired(held, fixtures)
    if not pairs:
        raise InputError(f"{run.file}: none of its conversations has the turns of one of these fixtures")
    answers: dict[int, int] = {}
    played = []
    if run.shares_memory:
        # A later answer uses the handles of earlier conversations, so all are gone through, in their order.
        for position, saved in enumerate(held):
            fixture = fixtures[pairs[position]] if position in pairs else replace(saved, gold=None)
            answers[id(fixture)] = position
            played.append(fixture)
        for position in sorted(set(range(len(fixtures))) - set(pairs.values())):
            played.append(fixtures[position])
    else:
        played = list(fixtures)
        for in_run, in_fixtures in pairs.items():
            answers[id(fixtures[in_fixtures])] = in_run
    answerer = _answerer(run, answers)
    return Plan(played, ontology, answerer, grading, repeats=run.repeats, together=run.shares_memory)


def _answerer(run: Run, answers: dict[int, int]) -> Answerer:
    """`answers` maps the `id` of a fixture object to the position of its conversation in the run."""
    positions = {key: position for position, key in enumerate(by_conversation(run))}
    prompts = PromptReader()
    passes = {}
    for outcome in run.fixtures:
        passes[positions[outcome.id], outcome.repeat] = (outcome, prompts.read(outcome))
    absent = Extraction(None, "absent", f"{run.file} has no answer for these turns")

    def extractor(fixture: Fixture, repeat: int) -> Extractor:
        saved = passes.get((answers.get(id(fixture), -1), repeat))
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
    if ontology is None or newest.ontology == "built-in":
        ontology = ontology_of(newest)
    grading = Grading(newest.scoring, judge_kind="exact" if newest.judge_kind == "exact" else "table")
    note = f"graded again, since {' and '.join(reasons)}: on the newest gold, by today's rules"
    if any(run.judge_kind == "llm" for run in runs):
        note += ", without the model judge"
    alike = []
    for run in runs:
        alike.append(regraded(run, with_gold_of(oldest_first, saved_fixtures(run)), ontology, grading))
    # All were just graded by the same rules, though a digest covers only the predicates in its run's gold.
    scoring = alike[0].signature.scoring
    return [
        replace(run, signature=replace(run.signature, scoring=scoring), warnings=(note,)) for run in alike
    ]


def with_gold_of(oldest_first: Sequence[Run], fixtures: Sequence[Fixture]) -> list[Fixture]:
    """Each fixture, with the gold and date of the newest run that holds its conversation."""
    found = list(fixtures)
    for run in oldest_first:
        held = saved_fixtures(run)
        for here, there in paired(fixtures, held).items():
            found[here] = replace(found[here], gold=held[there].gold, today=held[there].today)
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

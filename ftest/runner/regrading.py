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


def conversations(run: Run) -> list[Fixture]:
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
    held = conversations(run)
    pairs = paired(held, fixtures)
    if not pairs:
        raise InputError(f"{run.file}: none of its conversations has the turns of one of these fixtures")
    if run.shares_memory:
        # A later answer uses the handles of earlier conversations, so all are gone through, in their order.
        lacking = sorted(set(range(len(fixtures))) - set(pairs.values()))
        played = [
            fixtures[pairs[at]] if at in pairs else replace(one, gold=None) for at, one in enumerate(held)
        ]
        sources, fixtures = (
            dict(zip(map(id, played), range(len(held)), strict=True)),
            [*played, *(fixtures[at] for at in lacking)],
        )
    else:
        sources = {id(fixtures[there]): here for here, there in pairs.items()}
    return Plan(
        fixtures, ontology, _answerer(run, sources), grading, repeats=run.repeats, together=run.shares_memory
    )


def _answerer(run: Run, sources: dict[int, int]) -> Answerer:
    """`sources` gives each fixture, by its identity, the position of its conversation in the run."""
    reader, positions = PromptReader(), {key: at for at, key in enumerate(by_conversation(run))}
    passes = {(positions[one.id], one.repeat): (one, reader.read(one)) for one in run.fixtures}
    absent = Extraction(None, "absent", f"{run.file} has no answer for these turns")

    def extractor(fixture: Fixture, repeat: int) -> Extractor:
        saved = passes.get((sources.get(id(fixture), -1), repeat))
        return saved_player(*saved) if saved else lambda _context: absent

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
    """The same run on other gold or by other rules."""
    new = execute(replaying(run, fixtures, ontology, grading))
    if new.interrupted:
        raise KeyboardInterrupt
    kept = ("ontology", "ontology_content", "seconds", "interrupted", "version", "file", "answers_from")
    signature = replace(new.signature, ontology=run.signature.ontology)
    return replace(new, signature=signature, **{key: getattr(run, key) for key in kept})


def graded_alike(runs: Sequence[Run]) -> list[Run]:
    """If their gold or scoring differs, all are graded again on the newest gold, by today's rules."""
    newest_first = [run for _, run in sorted(enumerate(runs), key=lambda pair: (pair[1].graded_at, pair[0]))][
        ::-1
    ]
    newest = newest_first[0]
    reasons = dict.fromkeys(filter(None, (difference(a, b) for a, b in combinations(runs, 2))))
    if not reasons:
        return list(runs)
    unchanged = newest.ontology != "built-in" and newest.ontology_content
    ontology = unchanged or ontology_of(newest)
    grading = Grading(newest.scoring, judge_kind="exact" if newest.judge_kind == "exact" else "table")
    note = f"graded again, since {' and '.join(reasons)}: on the newest gold, by today's rules"
    if any(run.judge_kind == "llm" for run in runs):
        note += ", without the model judge"
    alike = [regraded(run, with_gold_of(newest_first, conversations(run)), ontology, grading) for run in runs]
    # All were just graded by the same rules, though a digest covers only the predicates in its run's gold.
    scoring = alike[0].signature.scoring
    return [
        replace(run, signature=replace(run.signature, scoring=scoring), warnings=(note,)) for run in alike
    ]


def with_gold_of(newest_first: Sequence[Run], fixtures: Sequence[Fixture]) -> list[Fixture]:
    """Each with the gold and date of the newest run that holds its conversation."""
    found = list(fixtures)
    for run in reversed(newest_first):
        held = conversations(run)
        for here, there in paired(fixtures, held).items():
            found[here] = replace(found[here], gold=held[there].gold, today=held[there].today)
    return found


def difference(a: Run, b: Run) -> str:
    """Why the scores of two runs do not mean the same; empty if they do."""
    if a.rules != b.rules:
        return "the scoring rules differ"
    ids_a, ids_b = list(by_conversation(a)), list(by_conversation(b))
    if any(ids_a[here] != ids_b[there] for here, there in paired(conversations(a), conversations(b)).items()):
        return "the gold differs"
    if a.signature.scoring != b.signature.scoring:
        return "-scoring, -judge or the predicates in gold differ"
    return ""

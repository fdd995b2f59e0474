"""From flags to Runs, for `run`, `cypher` and `load`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.saved_runs import is_saved_run, load_all
from ftest.cli.flags import ModelFlags, SourceFlags
from ftest.cli.output import warn
from ftest.cli.progress import watching
from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import Run
from ftest.report.summary import drift_warning
from ftest.runner.runs import Plan, execute
from ftest.runner.sources import Answerer, from_function, from_gold, from_model, from_recordings


def selected(paths: Sequence[str], ontology: Ontology, tags: Sequence[str] | None) -> list[Fixture]:
    fixtures = load_fixtures(paths, ontology)
    if not tags:
        return fixtures
    wanted = {tag.casefold() for tag in tags}
    present = sorted({tag.casefold() for fixture in fixtures for tag in fixture.tags})
    if absent := sorted(wanted.difference(present)):
        hint = nearest(absent[0], present) or ", ".join(present[:20]) or "none"
        raise InputError(f"-tag {absent[0]}: no fixture has it; there is {hint}")
    return [fixture for fixture in fixtures if wanted.intersection(map(str.casefold, fixture.tags))]


@contextmanager
def answerers(
    fixtures: Sequence[Fixture], model: ModelFlags, source: SourceFlags
) -> Iterator[list[tuple[Answerer, ExitStack]]]:
    """One for each -model, each with what frees it; or the one that stands in for a model."""
    settings = model.all_settings(1 if source.together else source.jobs)
    if source.replay and source.extractor:
        raise InputError("-replay and -extractor each stand in for the model: choose one")
    if (source.replay or source.extractor) and len(settings) > 1:
        raise InputError("several -model flags need a live run, without -replay or -extractor")
    if source.replay:
        yield [(from_recordings(fixtures), ExitStack())]
    elif source.extractor:
        from ftest.adapters.user_function import load_function

        yield [(from_function(load_function(source.extractor), source.extractor), ExitStack())]
    else:
        from ftest.adapters.model.client import ModelClient
        from ftest.runner.listing import require_listing

        with ExitStack() as everything:
            stacks = [everything.enter_context(ExitStack()) for _ in settings]
            clients = [
                stack.enter_context(closing(ModelClient(one, source.cache, warn)))
                for stack, one in zip(stacks, settings, strict=True)
            ]
            if len(clients) > 1:
                require_listing(clients)
            yield list(zip(map(from_model, clients), stacks, strict=True))


def carry_out(plan: Plan, *, quiet: bool) -> Run:
    with watching(plan, quiet=quiet) as watcher:
        run = execute(plan, watcher)
    if run.drift:
        warn(drift_warning(run.drift))
    return run


def make_runs(
    paths: Sequence[str], model: ModelFlags, source: SourceFlags, ontology: Ontology, gold: bool = False
) -> list[Run]:
    """Saved runs as they are; fixtures extracted, and not graded."""
    saved = [path for path in paths if is_saved_run(path)]
    if saved and (gold or source.replay or source.extractor or source.together or source.tags):
        raise InputError(
            f"{saved[0]} is a saved run: -gold, -replay, -extractor, -together and -tag need fixtures"
        )
    if gold and (source.replay or source.extractor):
        raise InputError("-gold, -replay and -extractor each stand in for the model: choose one")
    runs = load_all(saved)
    if others := [path for path in paths if path not in saved]:
        fixtures = selected(others, ontology, source.tags)
        with ExitStack() as stack:
            answerer = (
                from_gold(fixtures, ontology)
                if gold
                else stack.enter_context(answerers(fixtures, model, source))[0][0]
            )
            ungraded = [replace(fixture, gold=None) for fixture in fixtures] if not gold else fixtures
            plan = Plan(ungraded, ontology, answerer, jobs=source.jobs, together=source.together)
            runs.append(carry_out(plan, quiet=not answerer.sees_context))
    return runs

"""The commands that make a graph: `cypher` prints it, and `load` writes it to Apache AGE."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ftest.cli.flags import ModelFlags, OntologyFlag, PathsArgument, SourceFlags
from ftest.cli.output import to_stdout, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted, quoted

if TYPE_CHECKING:
    from ftest.core.records.memory import Memory
    from ftest.core.results.run import FixtureRun
    from ftest.runner.kept_memory import KeptMemory

_FORMATS = ("cypher", "sql", "graphml", "mermaid")


@dataclass(frozen=True)
class GraphFlags:
    ontology: OntologyFlag = None
    gold: Annotated[bool, Option("-gold", help="Use each fixture's gold in place of a model.")] = False
    name: Annotated[str, Option("-graph", metavar="NAME", help="The graph in AGE.")] = "facts"


def print_graph(
    paths: PathsArgument,
    model: ModelFlags,
    source: SourceFlags,
    graph: GraphFlags,
    sql: Annotated[bool, Option("-sql", help="A script that psql runs as it is: -format sql.")] = False,
    form: Annotated[
        str | None, Option("-format", metavar="FORMAT", help="cypher (default), sql, graphml or mermaid.")
    ] = None,
) -> None:
    """Print the facts of fixtures, saved runs or households as openCypher for Apache AGE."""
    from ftest.core.graph.names import checked_graph_name

    form = (form or ("sql" if sql else "cypher")).lower()
    if form not in _FORMATS:
        raise InputError(f"-format is one of {', '.join(_FORMATS)}, not {form!r}")
    if sql and form != "sql":
        raise InputError(f"give either -sql or -format {form}")
    checked_graph_name(graph.name)
    with _households(paths, graph) as (homes, others):
        kept = [home.memory() for home in homes]
    memories, failed = _memories(others, model, source, graph)
    to_stdout(_lines([*kept, *(memory for memory, _ in memories)], form, graph.name))
    if failed:
        raise Exit(1)


def load_graph(
    paths: PathsArgument,
    dsn: Annotated[
        str, Option("-dsn", metavar="DSN", help="postgresql://USER@HOST/DATABASE; $PGPASSWORD is read.")
    ],
    model: ModelFlags,
    source: SourceFlags,
    graph: GraphFlags,
) -> None:
    """Write the facts of fixtures, saved runs or households to Apache AGE, replacing those conversations."""
    from ftest.runner.household_tasks import needs_psycopg, sync

    try:
        from ftest.adapters.age.loader import check_database, load_memories, source_of
    except ImportError as error:
        raise needs_psycopg("load", error) from None

    check_database(dsn, graph.name)
    with _households(paths, graph) as (homes, other_paths):
        memories, failed = _memories(other_paths, model, source, graph)
        for home in homes:
            sent = sync(home, dsn, graph.name, whole=True)
            size = f"{counted(len(sent.nodes), 'node')} and {counted(len(sent.edges), 'edge')}"
            to_stdout(f"{sent.title}: {size} in graph {graph.name}")
    sourced = [(memory, list(map(source_of, fixtures))) for memory, fixtures in memories]
    for loaded, written in load_memories(dsn, graph.name, sourced):
        size = f"{counted(written.nodes, 'node')} and {counted(written.edges, 'edge')}"
        unchanged = "" if written.changed else ", unchanged"
        to_stdout(f"{loaded.title}: {size} in graph {graph.name}{unchanged}")
        if written.dropped:
            warn(f"no longer taken together with {loaded.shared}, and removed: {', '.join(written.dropped)}")
        if written.left:
            others = f"{counted(len(written.left), 'other conversation')}, first {quoted(written.left[0])}"
            warn(f"{loaded.title}: the graph also holds {others}; nothing of those was removed")
    if failed:
        raise Exit(1)


@contextmanager
def _households(paths: list[str], graph: GraphFlags) -> "Iterator[tuple[list[KeptMemory], list[str]]]":
    """The households' files among these paths, open; and the other paths."""
    from ftest.adapters.files.household_file import is_household_file
    from ftest.runner.kept_memory import KeptMemory

    files = list(dict.fromkeys(filter(is_household_file, paths)))
    if files and graph.gold:
        raise InputError(f"{files[0]} is a household, which has no gold")
    with ExitStack() as stack:
        homes = [stack.enter_context(closing(KeptMemory(path, None, None, create=False))) for path in files]
        if len({home.name for home in homes}) < len(homes):
            raise InputError(
                "two of these households have one name; give one another with Household(path, name=...)"
            )
        yield homes, [path for path in paths if path not in files]


def _memories(
    paths: list[str], model: ModelFlags, source: SourceFlags, graph: GraphFlags
) -> "tuple[list[tuple[Memory, list[FixtureRun]]], bool]":
    """The whole memories of these saved runs and fixtures, and whether anything failed to be extracted."""
    from ftest.adapters.files.own_ontology import ontology_for
    from ftest.adapters.files.saved_runs import is_saved_run, load_all
    from ftest.cli.progress import run_progress
    from ftest.runner.measure import Measurement, measure
    from ftest.runner.selection import select_fixtures, shortfalls, whole_memories

    model.settings()  # refuses several models: a graph holds one answer for a conversation
    sources, ontology = source.sources(model, gold=graph.gold), ontology_for(paths, graph.ontology)
    saved = list(filter(is_saved_run, paths))
    needs_fixtures = (graph.gold, source.replay, source.extractor, source.together, source.tags, source.names)
    if saved and any(needs_fixtures):
        raise InputError(
            f"{saved[0]} is a saved run: -gold, -replay, -extractor, -together, -tag and -name need fixtures"
        )
    runs = load_all(saved)
    for run in runs:
        for shortfall in shortfalls(run):
            warn(f"in the saved run, {shortfall}")
    if unsaved := [path for path in paths if path not in saved]:
        fixtures = select_fixtures(unsaved, ontology, source.tags, source.names, together=source.together)
        if not graph.gold:  # nothing is to be graded
            fixtures = [fixture.ungraded() for fixture in fixtures]
        measurement = Measurement([(ontology, fixtures)], sources, jobs=source.jobs, together=source.together)
        runs += measure(measurement, warn, lambda plan: run_progress(plan, quiet=plan.answerer.instant)).runs
        if runs[-1].interrupted:
            raise KeyboardInterrupt  # just now, so nothing is to be written
    memories = []
    for run in runs:
        memories += whole_memories(run, warn)
    return memories, any(map(shortfalls, runs))


def _lines(memories: "list[Memory]", form: str, graph_name: str) -> Iterable[str]:
    from ftest.adapters.bundled import bundled
    from ftest.core.graph.build import build_graphs
    from ftest.core.graph.cypher import compile_cypher
    from ftest.core.graph.script import sql_script
    from ftest.report.graph_export import graphml_lines, mermaid_lines, mermaid_warning

    if form == "cypher":
        return chain.from_iterable(compile_cypher(memories))
    if form == "sql":
        return sql_script(memories, graph_name, bundled("cypher/schema.sql").read_text("utf-8"))
    graphs = build_graphs(memories)
    if form == "graphml":
        return graphml_lines(graphs)
    if warning := mermaid_warning(graphs):
        warn(warning)
    return mermaid_lines(graphs)

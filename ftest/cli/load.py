"""`ftest load`: write the graph to Apache AGE."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ftest.cli.flags import ModelFlags, OntologyFlag, Paths, SourceFlags
from ftest.cli.graph_input import DEFAULT_GRAPH, GoldFlag, GraphFlag, remembered
from ftest.cli.output import to_stdout, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted

if TYPE_CHECKING:
    from ftest.adapters.age.tables import Written


def load(
    paths: Paths,
    dsn: Annotated[
        str, Option("-dsn", metavar="DSN", help="postgresql://USER@HOST/DATABASE; $PGPASSWORD is read.")
    ],
    model: ModelFlags,
    source: SourceFlags,
    ontology: OntologyFlag = None,
    gold: GoldFlag = False,
    graph: GraphFlag = DEFAULT_GRAPH,
) -> None:
    """Write the facts of fixtures or saved runs to Apache AGE, replacing those conversations."""
    try:
        from ftest.adapters.age.loader import check_database, load_memories, source_of
    except ImportError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f'load needs psycopg ({cause}): in a clone of ftest, pip install ".[age]"') from None

    check_database(dsn, graph)
    found = remembered(paths, model, source, ontology, gold)
    memories = [(memory, list(map(source_of, fixtures))) for memory, fixtures in found.memories]
    for loaded, written in load_memories(dsn, graph, memories) if memories else ():
        to_stdout(f"{' + '.join(loaded.conversations)}: {_outcome(written, graph)}")
        if written.dropped:
            warn(f"no longer taken together with {loaded.shared}, and removed: {', '.join(written.dropped)}")
    found.finish()


def _outcome(written: "Written", graph_name: str) -> str:
    size = f"{counted(written.nodes, 'node')} and {counted(written.edges, 'edge')}"
    return f"{size} in graph {graph_name}{'' if written.changed else ', unchanged'}"

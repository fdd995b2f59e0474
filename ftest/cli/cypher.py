"""`ftest cypher`: the graph as queries, as a script for psql, or for other tools."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ftest.cli.flags import ModelFlags, OntologyFlag, Paths, SourceFlags
from ftest.cli.graph_input import DEFAULT_GRAPH, GoldFlag, GraphFlag, remembered
from ftest.cli.output import to_stdout, warn
from ftest.core.errors import InputError

if TYPE_CHECKING:
    from ftest.core.records.memory import Memory

FORMATS = ("cypher", "sql", "graphml", "mermaid")


def cypher(
    paths: Paths,
    model: ModelFlags,
    source: SourceFlags,
    ontology: OntologyFlag = None,
    gold: GoldFlag = False,
    graph: GraphFlag = DEFAULT_GRAPH,
    sql: Annotated[bool, Option("-sql", help="A script that psql runs as it is: -format sql.")] = False,
    form: Annotated[
        str | None, Option("-format", metavar="FORMAT", help="cypher (default), sql, graphml or mermaid.")
    ] = None,
) -> None:
    """Print the facts of fixtures or saved runs as openCypher for Apache AGE."""
    from ftest.core.graph.names import checked_graph_name

    form = (form or ("sql" if sql else "cypher")).lower()
    if form not in FORMATS:
        raise InputError(f"-format is one of {', '.join(FORMATS)}, not {form!r}")
    if sql and form != "sql":
        raise InputError(f"give either -sql or -format {form}")
    checked_graph_name(graph)
    found = remembered(paths, model, source, ontology, gold)
    to_stdout(_lines([memory for memory, _ in found.memories], form, graph))
    found.finish()


def _lines(memories: "list[Memory]", form: str, graph_name: str) -> Iterable[str]:
    from ftest.adapters.bundled import bundled
    from ftest.core.graph.build import build_graphs
    from ftest.core.graph.cypher import compile_cypher
    from ftest.core.graph.script import sql_script
    from ftest.report.graph_export import graphml_lines, mermaid_lines, mermaid_warning

    if form == "cypher":
        return (line for lines in compile_cypher(memories) for line in lines)
    if form == "sql":
        return sql_script(memories, graph_name, bundled("cypher/schema.sql").read_text("utf-8"))
    graphs = build_graphs(memories)
    if form == "graphml":
        return graphml_lines(graphs)
    if warning := mermaid_warning(graphs):
        warn(warning)
    return mermaid_lines(graphs)

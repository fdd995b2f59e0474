"""Memories for other tools: GraphML for Gephi, yEd and networkx, and Mermaid for a picture."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ftest.core.graph.build import Graph
from ftest.core.graph.names import STATEMENT
from ftest.core.graph.nodes import Node
from ftest.core.printable import printable
from ftest.core.records.facts import QUALIFIERS, Statement, qualifier_phrases

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Even inside quotes, Mermaid reads `_this_` as emphasis and `direction LR` as a command.
_MERMAID_SYNTAX = re.compile(r"[^\w ,.'/()=\-\x80-\U0010ffff]|(?<![^\W_])_|_(?![^\W_])|(?<=direction)\s")
_CAPTION_LENGTH = 80
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000  # its default maxEdges and maxTextSize
_STYLES = {"placeholder": "stroke-dasharray: 5 4", "ended": "fill:#eee,stroke:#aaa,color:#666"}


def graphml_lines(graphs: Sequence[Graph]) -> list[str]:
    """All the graphs as one GraphML document."""
    import networkx

    whole: networkx.DiGraph[str] = networkx.DiGraph()
    for graph in graphs:
        for node in graph.nodes:
            values = {name: _xml_value(value) for name, value in node.properties.items()}
            whole.add_node(values["k"], label=node.label, **values)
        for edge in graph.edges:
            whole.add_edge(_xml_value(edge.start.key), _xml_value(edge.end.key), label=edge.type)
    document = io.BytesIO()
    networkx.write_graphml_xml(whole, document, named_key_ids=True)
    return [_with_references(line) for line in document.getvalue().decode().rstrip("\n").split("\n")]


def _xml_value(value: object) -> Any:
    """GraphML has no lists or maps, and XML cannot hold most control characters at all."""
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    return _NOT_XML.sub(lambda found: printable(found[0]), value) if isinstance(value, str) else value


def _with_references(line: str) -> str:
    """Tabs, returns and the like as references, which a terminal shows and a parser reads back."""
    if printable(line) == line:
        return line
    return "".join(letter if printable(letter) == letter else f"&#{ord(letter)};" for letter in line)


def mermaid_lines(graphs: Sequence[Graph]) -> Iterator[str]:
    """Placeholders are dashed, and facts that have ended are grey."""
    yield "flowchart LR"
    nodes = [node for graph in graphs for node in graph.nodes]
    ids = {node.key: f"n{number}" for number, node in enumerate(nodes)}
    for number, graph in enumerate(graphs):
        bearers = Counter(node.properties.get("name") for node in graph.nodes)
        lines = [f"{ids[node.key]}{_shape(node, bearers)}" for node in graph.nodes]
        lines += [f"{ids[edge.start.key]} -->|{edge.type}| {ids[edge.end.key]}" for edge in graph.edges]
        if len(graphs) > 1 and lines:
            name = graph.household or ", ".join(graph.conversations)
            title = f'subgraph c{number} ["{_caption(name)}"]'
            lines = [title, "  direction LR", *(f"  {line}" for line in lines), "end"]
        yield from (f"  {line}" for line in lines)
    yield from (f"  classDef {name} {style}" for name, style in _STYLES.items())


def mermaid_warning(graphs: Sequence[Graph]) -> str | None:
    """Why Mermaid would refuse to draw this picture."""
    edges = sum(len(graph.edges) for graph in graphs)
    characters = sum(len(line) + 1 for line in mermaid_lines(graphs))
    if edges > _MERMAID_EDGES:
        excess = f"{_MERMAID_EDGES} edges (maxEdges), and this picture has {edges:,}"
    elif characters > _MERMAID_CHARACTERS:
        excess = f"{_MERMAID_CHARACTERS:,} characters (maxTextSize), and this picture has {characters:,}"
    else:
        return None
    return f"Mermaid draws at most {excess}; give fewer fixtures, or use -format graphml"


def _shape(node: Node, bearers: Mapping[Any, int]) -> str:
    """A name that has several `bearers` comes with the mention."""
    known = node.properties
    if node.label == STATEMENT:
        box = f'["{_caption(*_statement_rows(known))}"]'
        return box if known["current"] else f"{box}:::ended"
    who = known.get("name") or known["mention"] or known["handle"]
    if "name" in known and bearers[who] > 1 and known["mention"] not in who:
        who += f" ({known['mention']})"
    oval = f'(["{_caption(who, known["type"])}"])'
    return oval if "name" in known or "speaker" in known else f"{oval}:::placeholder"


def _statement_rows(known: Mapping[str, Any]) -> Iterator[str]:
    yield f"{known['predicate']} = {known['value']}" if "value" in known else known["predicate"]
    qualifiers: dict[str, Any] = {qualifier.key: known.get(qualifier.key) for qualifier in QUALIFIERS}
    yield from qualifier_phrases(Statement("", known["predicate"], **qualifiers))
    if "ended_turn" in known:
        yield f"ended in turn {known['ended_turn']}"


def _caption(*rows: str) -> str:
    """The rows as the text of a node, in which nothing is Mermaid's syntax."""
    lines = []
    for row in rows:
        short = row if len(row) <= _CAPTION_LENGTH else f"{row[: _CAPTION_LENGTH - 1]}…"
        lines.append(_MERMAID_SYNTAX.sub(lambda sign: f"#{ord(sign[0])};", printable(short)))
    return "<br>".join(lines) or " "

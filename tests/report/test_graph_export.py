import json
import re
from dataclasses import replace

import networkx
import pytest

from ftest.core.graph.build import build_graphs
from ftest.core.printable import printable
from ftest.report.graph_export import graphml_lines, mermaid_lines
from tests.graph.memories import awkward_memory, fact, husband, person


def parsed(*memories):
    return networkx.parse_graphml("\n".join(map(printable, graphml_lines(build_graphs(memories)))))


def test_graphml_reads_back_with_its_types_and_its_text():
    text = 'a <b> & "c"\n\td\r\u2028]]> 🎂'
    memory = replace(
        husband("a"),
        entities=(person("e1", "my kid", age="9"),),
        facts=(fact("e1", "note", text, confidence=0.5),),
    )
    graph = parsed(memory)
    [(kid, note, label)] = graph.edges(data="label")
    assert (label, graph.nodes[kid]["label"], json.loads(graph.nodes[kid]["attrs"])) == (
        "SUBJECT_OF",
        "Person",
        {"age": "9"},
    )
    assert [graph.nodes[note][key] for key in ("value", "confidence", "turn", "current")] == [
        text,
        0.5,
        1,
        True,
    ]


def test_graphml_of_any_text_is_well_formed_and_whole():
    memories = [awkward_memory(seed) for seed in range(40)]
    graphs, read = build_graphs(memories), parsed(*memories)
    assert len(read.nodes) == sum(len(graph.nodes) for graph in graphs)
    assert len(read.edges) == sum(len(graph.edges) for graph in graphs)


def test_mermaid_shows_placeholders_and_history():
    assert list(mermaid_lines(build_graphs([husband("a", "08-08", "08-09")])))[:7] == [
        "flowchart LR",
        '  n0(["my husband<br>Person"]):::placeholder',
        '  n1["birthday = 08-08<br>ended in turn 2"]:::ended',
        '  n2["birthday = 08-09"]',
        "  n0 -->|SUBJECT_OF| n1",
        "  n2 -->|SUPERSEDES| n1",
        "  n0 -->|SUBJECT_OF| n2",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_no_text_becomes_mermaid_syntax(seed):
    for line in mermaid_lines(build_graphs([awkward_memory(seed), husband("other")])):
        assert line.count('"') in (0, 2)
        caption = "".join(line.split('"')[1:2])
        assert not re.search(r"[<>&`$%#;\\\[\]{}*\n]", re.sub(r"#\d+;|<br>", "", caption))


def test_mermaid_tells_namesakes_apart_and_says_a_qualifiers_word_once():
    people = person("e1", "my son", "Sam"), person("e2", "my boss", "Sam"), person("e3", "my aunt", "Ada")
    swims = fact("e1", "has_activity", "swimming", recurrence="on a wednesday")
    memory = replace(husband("a"), entities=people, facts=(swims,))
    captions = re.findall('"(.*)"', "\n".join(mermaid_lines(build_graphs([memory]))))
    assert captions == [
        "Sam (my son)<br>Person",
        "Sam (my boss)<br>Person",
        "Ada<br>Person",
        "has_activity = swimming<br>on a wednesday",
    ]

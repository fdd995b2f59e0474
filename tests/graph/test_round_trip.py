"""Whatever a memory holds reads back equal from a real AGE, by every way of writing it."""

import json
import re
from dataclasses import asdict, replace

import pytest

from ftest.adapters.bundled import bundled
from ftest.core.graph.script import sql_script
from ftest.core.records.memory import Memory
from tests.graph.memories import AWKWARD, WORDS, awkward_memory, fact, person

SEEDS = range(12)
ENTITY_KEYS = ("handle", "type", "mention", "resolution", "name", "attrs")
STATEMENT_KEYS = (
    "predicate",
    "value",
    "valid_from",
    "valid_until",
    "recurrence",
    "confidence",
    "source_span",
)
FACT_KEYS = ("turn", "conversation", "ended_turn", "ended_conversation")


def as_stored(rows):
    """In a fixed order, and with the two things that PostgreSQL cannot hold replaced."""

    def clean(value):
        if isinstance(value, dict):
            return {clean(key): clean(item) for key, item in value.items()}
        return re.sub("[\0\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value

    return sorted(json.dumps(clean(row), sort_keys=True) for row in rows)


def said(memories):
    """What the memories say, worked out without the compiler."""
    rows = [{key: getattr(entity, key) for key in ENTITY_KEYS} for m in memories for entity in m.entities]
    for memory in memories:
        for each in memory.facts:
            successor = None if each.superseded_by is None else memory.facts[each.superseded_by].turn
            row = {**asdict(each.canonical), **{key: getattr(each, key) for key in FACT_KEYS}}
            del row["retracted"], row["forget"]
            rows.append({**row, "successor": successor})
    return as_stored(rows)


def read_back(database):
    nodes, edges = database.contents()
    by_key = {known["k"]: known for _, known in nodes}
    assert len(by_key) == len(nodes)
    rows = {}
    for label, known in nodes:
        if label == "Statement":
            rows[known["k"]] = {key: known.get(key) for key in (*STATEMENT_KEYS, *FACT_KEYS)}
            rows[known["k"]] |= dict.fromkeys(("subject", "object", "successor"))
        elif not known.get("speaker"):
            rows[known["k"]] = {key: known.get(key) for key in ENTITY_KEYS}
    for start, kind, end in edges:
        statement, role, value = {
            "SUBJECT_OF": (end, "subject", by_key[start].get("handle")),
            "ABOUT": (start, "object", by_key[end].get("handle")),
            "SUPERSEDES": (end, "successor", by_key[start].get("turn")),
        }[kind]
        assert rows[statement][role] is None, f"two {kind} edges"
        rows[statement][role] = value
    return as_stored(rows.values())


@pytest.fixture(params=["printed", "script", "load"])
def write_any_way(request, database):
    def by_psql(*memories):
        schema = bundled("cypher/schema.sql").read_text("utf-8")
        database.psql("\n".join(sql_script(memories, database.name, schema)))

    return {"printed": database.run_printed, "script": by_psql, "load": database.load}[request.param]


def test_any_memory_reads_back_equal_after_one_load_and_after_two(database, write_any_way):
    memories = [awkward_memory(seed) for seed in SEEDS]
    write_any_way(*memories)
    assert read_back(database) == said(memories)
    ids = database.ids()
    write_any_way(*memories)
    assert read_back(database) == said(memories)
    assert database.ids() == ids


@pytest.mark.parametrize("household", [None, "h"])
def test_any_memory_replaces_any_other_of_its_name(database, write_graph, household):
    for seed in SEEDS[:6]:
        memory = awkward_memory(seed)
        facts = [replace(f, conversation="a", ended_conversation=f.ended_turn and "a") for f in memory.facts]
        memory = replace(
            memory, name="a", together=("a",) * (seed % 2), facts=tuple(facts), household=household
        )
        write_graph(memory)
        assert read_back(database) == said([memory])


def test_every_awkward_key_and_type_at_once(database, write_graph):
    attrs = {key: key for key in (*AWKWARD, *WORDS, *(f"key {n}" for n in range(120)))}
    del attrs["\ud83c"]  # stored, it is the same key as NUL
    entities = [
        replace(person("e0", "many"), attrs=attrs),
        *(person(f"t{n}", "it", type=word) for n, word in enumerate(WORDS)),
    ]
    memory = Memory(
        "a" * 9000,
        entities=tuple(entities),
        facts=(fact("t9", "note", "é" * 50_000, conversation="a" * 9000),),
    )
    write_graph(memory)
    assert read_back(database) == said([memory])


def test_the_loader_finds_nothing_to_change_after_the_printed_queries(database):
    memories = [awkward_memory(seed) for seed in SEEDS[:4]]
    database.run_printed(*memories)
    assert [written.changed for written in database.load(*memories)] == [False] * 4

"""How long `ftest load` takes to write facts, beside the printed queries sent one by one.

    python benchmarks/load.py             starts AGE 1.8.0 in WebAssembly; needs node
    FTEST_TEST_DSN=... python benchmarks/load.py    uses that server, and its graph `ftest_benchmark`

Each time is for a fresh graph with its indexes in place, and covers compiling and writing.
"""

import sys
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from ftest.adapters.age.connection import connect, run_schema, writing
from ftest.adapters.age.loader import load_memories
from ftest.core.graph.build import build_graphs
from ftest.core.graph.cypher import queries
from ftest.core.graph.script import as_sql
from ftest.core.graph.sources import Provenance
from ftest.core.records.facts import Entity, Statement
from ftest.core.records.memory import Fact, Memory
from tests.servers.age import age_server

GRAPH = "ftest_benchmark"
SMALL, LARGE = 1_000, 10_000
PRINTED_SECONDS = 40  # then the printed queries are stopped, and their time is a lower bound
ROUNDS = 3
VERSIONS = "SELECT extversion, current_setting('server_version') FROM pg_extension WHERE extname = 'age'"


def conversation(name, size):
    """Ten facts a person, every second one about another person."""
    people = [Entity(f"e{n}", "Person", f"neighbour {n}") for n in range(size // 10)]
    facts = []
    for n in range(size):
        said = {"object": f"e{n * 7 % len(people)}"} if n % 2 else {"value": f"something worth noting, {n}"}
        statement = Statement(f"e{n // 10}", "note", confidence=0.9, source_span=f"words {n}", **said)
        facts.append(Fact(statement, statement, n // 4 + 1, name))
    return Memory(name, entities=tuple(people), facts=tuple(facts))


def load(dsn, memories):
    sourced = [(memory, [Provenance(__file__, memory.name, "")]) for memory in memories]
    return len(list(load_memories(dsn, GRAPH, sourced))) == len(memories)


def printed(dsn, memories):
    """At their best, as in the -sql script: indexed, and in one transaction a conversation."""
    deadline = time.perf_counter() + PRINTED_SECONDS
    with connect(dsn, RuntimeError) as connection:
        run_schema(connection, GRAPH)
        for graph in build_graphs(memories):
            with writing(connection, GRAPH):
                for query in queries(graph):
                    connection.execute(as_sql(GRAPH, query))
                    if time.perf_counter() > deadline:
                        return False
    return True


def timed(dsn, write, memories):
    """The seconds taken, and whether all was written."""
    with connect(dsn, RuntimeError) as connection:
        run_schema(connection, GRAPH)
    try:
        start = time.perf_counter()
        finished = write(dsn, memories)
        return time.perf_counter() - start, finished
    finally:
        with connect(dsn, RuntimeError) as connection, writing(connection, GRAPH):
            connection.execute("SELECT drop_graph(%s, true)", [GRAPH])


def measure(dsn, shape, make):
    """Print a row, and say whether it meets the targets."""
    rounds = [[timed(dsn, load, make(size))[0] for size in (SMALL, LARGE)] for _ in range(ROUNDS)]
    small, large = map(median, zip(*rounds, strict=True))
    slow, finished = timed(dsn, printed, make(LARGE))
    over = "" if finished else "over "
    print(
        f"| {shape} | {small:.2f} s | {large:.2f} s | {large / small:.1f} | {over}{slow:.1f} s "
        f"| {over}{slow / large:.1f} |",
        flush=True,
    )
    return large <= 12 * small and slow >= 5 * large


def main():
    with age_server() as dsn:
        timed(dsn, load, [conversation("warm-up", SMALL)])
        with connect(dsn, RuntimeError) as connection:
            age, postgres = connection.execute(VERSIONS).fetchone()
        print(f"AGE {age} on PostgreSQL {postgres}; loads are the median of {ROUNDS}\n")
        print("| facts in | load 1,000 | load 10,000 | ratio (≤ 12) | printed 10,000 | speed-up (≥ 5) |")
        print("|---|---|---|---|---|---|")
        met = [
            measure(dsn, "one conversation", lambda size: [conversation("long", size)]),
            measure(
                dsn,
                "conversations of 100",
                lambda size: [conversation(f"c{n}", 100) for n in range(size // 100)],
            ),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

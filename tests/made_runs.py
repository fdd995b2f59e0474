"""Runs built by hand, for the code that only reads them."""

from dataclasses import replace

from ftest.core.records.extraction import Usage
from ftest.core.records.facts import Statement
from ftest.core.records.fixture import Gold, GoldStatement
from ftest.core.records.grade import Count, Grade, Mark
from ftest.core.records.memory import Fact, Memory
from ftest.core.results.run import Failure, FixtureRun, Run, Signature, TurnRun
from ftest.core.results.signature import RULES

SIGNATURE = Signature("0a", "1b", "identity")


def graded(name, hits, extras=(), **more):
    """`hits` has a 1 or a 0 for each gold statement: `likes=0`, `likes=1` and so on."""
    marks = [
        Mark("statements", "found" if hit == "1" else "missed", f"likes={index}", "user",
             why="" if hit == "1" else "absent", predicate="likes", gold_index=index)
        for index, hit in enumerate(hits)
    ]  # fmt: skip
    marks += [Mark("statements", "extra", f"note={value}", "user", predicate="note") for value in extras]
    count, none = Count(len(hits), hits.count("1"), len(extras)), Count()
    grade = Grade(count, none, none, none, none, perfect="0" not in hits and not extras, marks=tuple(marks))
    gold = Gold(statements=tuple(GoldStatement("user", "likes", str(index)) for index in range(len(hits))))
    return replace(without_gold(name, **more), gold=gold, grade=grade)


def without_gold(name, likes=(), **more):
    statements = [Statement("user", "likes", value) for value in likes]
    memory = Memory(name, facts=tuple(Fact(statement, statement, 1, name) for statement in statements))
    usage = Usage(calls=1, prompt_tokens=100, completion_tokens=20, seconds=1.5)
    return FixtureRun(name, f"{name}.json", name, (TurnRun("user", "Hello."),), memory, usage=usage, **more)


def cut_off(name, **more):
    return replace(graded(name, "1", **more), grade=None, failures=(Failure(1, "endpoint", "timed out"),))


def run_of(*fixtures, model="m", signature=SIGNATURE, **more):
    repeats = max((fixture.repeat for fixture in fixtures), default=1)
    return Run(
        model,
        "live",
        more.pop("ontology", "built-in"),
        signature,
        fixtures,
        repeats=repeats,
        rules=RULES,
        **more,
    )


def slipping(size, wrong, **more):
    """`size` conversations of one gold statement, of which the first `wrong` miss it."""
    return run_of(*(graded(f"talk-{n}", "0" if n < wrong else "1") for n in range(size)), **more)

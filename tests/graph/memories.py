"""Memories for the graph's tests: small ones by hand, and awkward ones from a seed."""

import random
from dataclasses import replace

from ftest.core.records.facts import Entity, Followup, Statement
from ftest.core.records.memory import Fact, FlaggedGap, Memory

AWKWARD = [
    "'", '"', "\\", "\\u0041", "$$", "$", "$c1$", ";", "`", "%s", "%", "{}", "//", "/*", "--", ":name",
    "\\q", "\n", "\r", "\t", "\x00", "\x1b[31m", "\x7f", "\x85", "\u2028", "\u202e", "\ud83c",
    "\uffff", "é", "e\u0301", "🎂", "家族", " ", "/", "#", ",", "<b>&amp;", "]]>", "::vertex", "x" * 70,
    "Sam", "sam", "1", "1.0", "NULL",
]  # fmt: skip
WORDS = [
    "", "k", "name", "end", "order", "unwind", "UNWIND", "null", "true", "MATCH", "Statement", "ABOUT",
    "Person", "Person_id_seq", "Person_pkey", "ABOUT_start_id_idx", "_ag_label_vertex", "3D model",
    "ftest sources", "Café", "家" * 30,
]  # fmt: skip


def person(handle, mention, name=None, type="Person", **attrs):
    return Entity(handle, type, mention, "resolved" if name else "nil_placeholder", name, attrs)


def fact(subject, predicate, value=None, *, turn=1, conversation="a", ended=None, by=None, **more):
    statement = Statement(subject, predicate, value, **more)
    return Fact(statement, statement, turn, conversation, ended, conversation if ended else None, by)


def question(gap, priority="immediate", text="Who?", turn=1, answered=False):
    return FlaggedGap(Followup(gap, priority, question=text), turn, "a", answered)


def husband(conversation, *days, name=None, path=""):
    """One birthday a turn, each correcting the one before."""
    last = len(days)
    facts = (
        fact(
            "e1",
            "birthday",
            day,
            turn=n,
            conversation=conversation,
            **({"ended": n + 1, "by": n} if n < last else {}),
        )
        for n, day in enumerate(days, 1)
    )
    return Memory(conversation, path, entities=(person("e1", "my husband", name),), facts=tuple(facts))


def awkward_memory(seed):
    rng = random.Random(seed)

    def text():
        return "".join(rng.choices(AWKWARD, k=rng.randint(1, 4)))

    def word():
        return rng.choice(WORDS) if rng.random() < 0.6 else text()

    def maybe(value):
        return value if rng.random() < 0.5 else None

    names = [f"{text()}{seed}.{n}" for n in range(rng.choice([1, 1, 3]))]
    entities = [
        Entity(
            f"{text()}{n}", word(), text(), name=maybe(text()), attrs={word(): text() for _ in range(n * 2)}
        )
        for n in range(rng.randint(1, 4))
    ]
    handles, size = [entity.handle for entity in entities] + ["user"], rng.randint(0, 6)
    facts = []
    for index in range(size):
        statement = Statement(
            rng.choice(handles), text(), maybe(text()), maybe(rng.choice(handles)),
            maybe(text()), maybe(text()), maybe(text()),
            rng.choice([None, 0.0, 1.0, 1e-7, rng.random()]), maybe(text()),
        )  # fmt: skip
        ended = maybe(index + 2)
        successor = maybe(rng.randrange(index + 1, size)) if ended and index + 1 < size else None
        facts.append(
            Fact(statement, statement, index + 1, rng.choice(names), ended, ended and names[-1], successor)
        )
    asked = [
        FlaggedGap(Followup(f"{h}.{text()}", "banked", text(), maybe(text())), 1, names[0]) for h in handles
    ]
    together = tuple(names) if len(names) > 1 else ()
    memory = Memory(names[0], "", together, tuple(entities), tuple(facts), tuple(asked))
    if seed % 3:
        return memory
    return replace(memory, household=text(), met_in={handle: rng.choice(names) for handle in handles})

"""Short ways to write a conversation's gold and answers, and seeded random ones."""

from dataclasses import replace
from datetime import date

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.consolidation.consolidator import remember
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.fixture import Fixture, Gold, GoldStatement, Turn
from ftest.core.scoring.score import score

ONTOLOGY = load_ontology(None)
TODAY = date(2026, 3, 2)


def who(handle, mention, name=None, type="Person", **attrs):
    return Entity(handle, type, mention, "resolved" if name else "nil_placeholder", name, attrs)


def says(subject, predicate, value=None, **more):
    """A value that looks like a handle is the object."""
    is_handle = value == "user" or (value and value[0] == "e" and value[1:].isdigit())
    kind = GoldStatement if {"also", "optional", "unlike"} & set(more) else Statement
    return kind(subject, predicate, **{"object" if is_handle else "value": value, **more})


def asks(gap, priority="immediate"):
    return Followup(gap, priority)


def result(*items):
    return Result(*(tuple(i for i in items if isinstance(i, kind)) for kind in (Entity, Statement, Followup)))


def as_gold(statement):
    if isinstance(statement, GoldStatement):
        return statement
    return GoldStatement(**{key: getattr(statement, key) for key in Statement.__slots__})


def gold(*items, forbidden=(), partial=False):
    whole = result(*items)
    statements, banned = (tuple(map(as_gold, each)) for each in (whole.statements, forbidden))
    return Gold(whole.entities, statements, whole.followups, banned, partial)


def graded(wanted, *turns, text="", ontology=ONTOLOGY, **options):
    fixture = Fixture("talk", tuple(Turn("user", text) for _ in turns), wanted, today=TODAY)
    return score(
        fixture, remember(turns, ontology, today=TODAY, texts=[text] * len(turns)), ontology, **options
    )


def counts(grade):
    return (
        grade.statements,
        grade.placeholders,
        grade.immediate,
        grade.banked,
        grade.tallies["invented_names"],
        grade.perfect,
    )


MENTIONS = (
    "my kid",
    "my kid",
    "my son",
    "my older kid",
    "my cousin",
    "my cousin",
    "my friend",
    "she",
    "my sister",
)


def random_world(chance, size):
    """People who are hard to tell apart, with few values and many ties between them."""
    handles = [f"e{number}" for number in range(1, size + 1)]
    people = [who(handle, chance.choice(MENTIONS)) for handle in handles]
    facts = {(chance.choice(handles), "likes", chance.choice(("tea", "chess", "kites"))) for _ in range(size)}
    for _ in range(size):
        pair = chance.sample([*handles, "user"], 2)
        predicate = chance.choice(("friend_of", "reports_to", "parent_of"))
        first, second = sorted(pair) if predicate == "friend_of" else pair
        facts.add((first, predicate, second))
    gaps = [
        asks(f"{handle}.{topic}", chance.choice(("immediate", "banked")))
        for handle in handles
        for topic in ("name", "phone")
        if chance.random() < 0.5
    ]
    return [*people, *(says(*fact) for fact in sorted(facts)), *gaps]


def renumbered(items, chance):
    handles = [item.handle for item in items if isinstance(item, Entity)]
    new = dict(
        zip(handles, chance.sample([f"e{number}" for number in range(1, 99)], len(handles)), strict=True)
    )

    def moved(item):
        if isinstance(item, Entity):
            return replace(item, handle=new[item.handle])
        if isinstance(item, Statement):
            subject, other = (new.get(end, end) for end in (item.subject, item.object))
            return replace(item, subject=subject, object=other)
        handle, _, topic = item.gap.partition(".")
        return replace(item, gap=f"{new[handle]}.{topic}")

    return chance.sample([moved(item) for item in items], len(items))

"""The JSON schema that a server holds the reply to.

It is the same for every turn, since mlx-serve adds it to the system message, where a change would empty the
prompt cache. It has no `$ref`, `anyOf` or `pattern`, which mlx-serve misreads or ignores.
Keys are in the order of the worked examples, because llama.cpp allows no other.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from ftest.core.phrasing import counted
from ftest.core.records.facts import QUALIFIERS, result_json
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology

_ENUM_LIMIT = 64  # mlx-serve cannot produce a later value, so a longer list is left to the prompt

_TEXT = {"type": "string"}
# In quotes or backticks, set to true, or no English word at all.
_NAMED_KEY = re.compile(r"""(?<=["'`])\w+(?=["'`:])|\w+(?=\s*[:=]\s*true\b)|\w+_\w+|\battrs\b""")
_BASIC = ("name", "value", "object")


@lru_cache(maxsize=16)
def reply_schema(ontology: Ontology) -> dict[str, Any]:
    """The schema of a Result under this ontology. It is shared, so it must not be changed."""
    entity = _record(
        {"handle": _TEXT, "type": _one_of(ontology.entity_types), "mention": _TEXT},
        resolution=_one_of(("resolved", "nil_placeholder")),
        name=_TEXT,
        attrs=_attrs(ontology),
    )
    statement = _record(
        {"subject": _TEXT, "predicate": _one_of([predicate.name for predicate in ontology.offered])},
        value=_TEXT,
        object=_TEXT,
        **{qualifier.key: _TEXT for qualifier in QUALIFIERS},
        confidence={"type": "number"},
        source_span=_TEXT,
        retracted={"type": "boolean"},
    )
    followup = _record(
        {"gap": _TEXT, "priority": _one_of(("immediate", "banked"))}, reason=_TEXT, question=_TEXT
    )
    followup["required"].append("question")
    if ontology.examples:
        # A small model that is allowed a key which it was never taught fills it with noise, and often loops.
        taught = _taught_keys(ontology)
        for record in (entity, statement, followup):
            for key in record["properties"].keys() - taught - set(record["required"]):
                del record["properties"][key]
    if "forget" in _taught_keys(ontology):  # it erases, so it is never offered untaught
        for record in (entity, statement):
            record["properties"]["forget"] = {"type": "boolean"}
    lists = {"entities": entity, "statements": statement, "followups": followup}
    return _record({name: {"type": "array", "items": item} for name, item in lists.items()})


def statement_keys(ontology: Ontology) -> Collection[str]:
    """The keys that a model can write in a statement."""
    keys: Collection[str] = reply_schema(ontology)["properties"]["statements"]["items"]["properties"]
    return keys


def unoffered_keys(fixtures: Sequence[Fixture], ontology: Ontology) -> Iterator[str]:
    """A warning for each key that gold needs, and that a model held to the schema cannot write."""
    for qualifier in QUALIFIERS:
        key = qualifier.key
        if key in statement_keys(ontology):
            continue
        needy = [fixture for fixture in fixtures if _gold_needs(fixture, key)]
        if needy:
            yield (
                f"the gold of {counted(len(needy), 'fixture')}, first {needy[0].place}, needs `{key}`, which "
                f"the reply's schema does not offer; name it in backticks in the prompt of "
                f"{ontology.source}, or show it in an example"
            )


def _gold_needs(fixture: Fixture, key: str) -> bool:
    statements = fixture.gold.statements if fixture.gold else ()
    return any(getattr(statement, key) and not statement.optional for statement in statements)


def _attrs(ontology: Ontology) -> dict[str, Any]:
    """Any keys, unless the examples show which."""
    shown: dict[str, Any] = {}
    for example in ontology.examples:
        for entity in example.result.entities:
            shown |= dict.fromkeys(entity.attrs, _TEXT)
    return _record({}, **shown) if shown else {"type": "object", "additionalProperties": _TEXT}


def _taught_keys(ontology: Ontology) -> set[str]:
    """The keys that an example shows, or that the prompt names as keys and not by chance."""
    taught: set[str] = set()
    for example in ontology.examples:
        for items in result_json(example.result).values():
            taught.update(*items)
    taught.discard("resolution")  # the prompt leaves it out of the examples
    return taught.union(_BASIC, _NAMED_KEY.findall(ontology.system_prompt))


def _record(required: dict[str, Any], /, **optional: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {**required, **optional},
        "required": list(required),
        "additionalProperties": False,
    }


def _one_of(names: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(names)} if len(names) <= _ENUM_LIMIT else _TEXT

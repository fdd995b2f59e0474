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

ENUM_LIMIT = 64  # mlx-serve cannot produce a later value, so a longer list is left to the prompt

_TEXT = {"type": "string"}
_BASIC = ("name", "value", "object")


@lru_cache(maxsize=16)
def reply_schema(ontology: Ontology) -> dict[str, Any]:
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
        **{one.key: _TEXT for one in QUALIFIERS},
        confidence={"type": "number"},
        source_span=_TEXT,
        retracted={"type": "boolean"},
    )
    followup = _record(
        {"gap": _TEXT, "priority": _one_of(("immediate", "banked"))}, reason=_TEXT, question=_TEXT
    )
    followup["required"].append("question")
    if ontology.examples:
        for record in (entity, statement, followup):
            _keep_taught(record, ontology)
    lists = {"entities": entity, "statements": statement, "followups": followup}
    return _record({name: {"type": "array", "items": item} for name, item in lists.items()})


def statement_keys(ontology: Ontology) -> Collection[str]:
    """The keys that a model can write in a statement."""
    keys: Collection[str] = reply_schema(ontology)["properties"]["statements"]["items"]["properties"]
    return keys


def unoffered_keys(fixtures: Sequence[Fixture], ontology: Ontology) -> Iterator[str]:
    """A warning for each key that gold needs, and that a model held to the schema cannot write."""
    for key in (one.key for one in QUALIFIERS if one.key not in statement_keys(ontology)):
        needy = [
            fixture
            for fixture in fixtures
            if fixture.gold and any(getattr(one, key) and not one.optional for one in fixture.gold.statements)
        ]
        if needy:
            yield (
                f"the gold of {counted(len(needy), 'fixture')}, first {needy[0].place}, needs `{key}`, which "
                f"the reply's schema does not offer; name it in the prompt of {ontology.source}, or show it "
                "in an example"
            )


def _attrs(ontology: Ontology) -> dict[str, Any]:
    """Any keys, unless the examples show which."""
    shown = {
        key: _TEXT for example in ontology.examples for one in example.result.entities for key in one.attrs
    }
    return _record({}, **shown) if shown else {"type": "object", "additionalProperties": _TEXT}


def _keep_taught(record: dict[str, Any], ontology: Ontology) -> None:
    """Drop the optional keys that neither the prompt nor an example shows: a small model that is allowed
    a key which it was never taught fills it with noise, and often loops there."""
    answers = (result_json(example.result).values() for example in ontology.examples)
    taught = {key for answer in answers for items in answer for item in items for key in item} - {
        "resolution"
    }
    taught.update(record["required"], _BASIC, re.findall(r"\w+", ontology.system_prompt))
    record["properties"] = {key: kind for key, kind in record["properties"].items() if key in taught}


def _record(required: dict[str, Any], /, **optional: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {**required, **optional},
        "required": list(required),
        "additionalProperties": False,
    }


def _one_of(names: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(names)} if len(names) <= ENUM_LIMIT else _TEXT

"""The JSON schema that a server holds the reply to.

It is the same for every turn, since mlx-serve adds it to the system message, where a change would empty the
prompt cache. It has no `$ref`, `anyOf` or `pattern`, which mlx-serve misreads or ignores.
Keys are in the order of the worked examples, because llama.cpp allows no other.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ftest.core.records.facts import QUALIFIERS, result_json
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

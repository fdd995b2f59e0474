"""A schema in the strict form that some hosted models want: every key required, and no free map."""

from collections.abc import Mapping
from typing import Any

# The reader of replies takes a map in this form too.
_MAP_AS_TEXT = {"type": "string", "description": "A JSON object of strings, written as one string."}


def strict_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """A key that was optional may be null, which the reader takes as left out."""
    if isinstance(schema.get("items"), Mapping):
        return {**schema, "items": strict_schema(schema["items"])}
    if schema.get("type") != "object":
        return dict(schema)
    if "properties" not in schema and schema.get("additionalProperties"):
        return dict(_MAP_AS_TEXT)
    properties = {
        key: strict_schema(kind) if key in schema.get("required", ()) else _nullable(strict_schema(kind))
        for key, kind in schema.get("properties", {}).items()
    }
    return {**schema, "properties": properties, "required": list(properties), "additionalProperties": False}


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}

"""The kinds of file: which one a parsed file is, and their JSON Schemas for editors."""

from typing import Any

from pydantic import (
    TypeAdapter,
)
from pydantic.json_schema import GenerateJsonSchema

from ftest.adapters.files.fixture_shape import FixtureFile, RowFile
from ftest.adapters.files.ontology_shape import ESSENTIAL_KEYS, OntologyFile

_Schema = dict[str, Any]


def kind_of_file(data: object) -> str:
    """What a parsed file is meant to be: `fixture`, `row`, `ontology`, `schema` or `saved run`."""
    if isinstance(data, list) and data:
        data = data[0]
    keys = {key.strip().lower() for key in data} if isinstance(data, dict) else set()
    if "turns" in keys:
        return "fixture"
    if keys & {"text", "state", "expect"}:
        return "row"
    if "$defs" in keys:
        return "schema"
    if "extends" in keys or len(keys & set(ESSENTIAL_KEYS)) > 1:
        return "ontology"
    if "format" in keys and keys & {"fixtures", "runs"}:
        return "saved run"
    return "fixture"


class _ForEditors(GenerateJsonSchema):
    """No titles or defaults, which say nothing; and null wherever a key may be left out."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> _Schema:
        inner = schema["schema"]
        return _or_null(self.generate_inner(inner["schema"] if inner["type"] == "nullable" else inner))

    def model_schema(self, schema: Any) -> _Schema:
        generated = super().model_schema(schema)
        generated.pop("title", None)
        return generated


def fixture_schema() -> _Schema:
    """Also that of each line of a .jsonl file."""
    schema = _generated(FixtureFile | RowFile, "ftest fixture")
    schema["$defs"]["RowFile"]["anyOf"] = [{"required": ["text"]}, {"required": ["state"]}]
    return schema


def ontology_schema() -> _Schema:
    schema = _generated(OntologyFile, "ftest ontology")
    predicates = schema["properties"]["predicates"]
    predicates["items"] = {"anyOf": [{"type": "string"}, predicates["items"]]}
    schema["anyOf"] = [{"required": list(ESSENTIAL_KEYS)}, {"required": ["extends"]}]
    return schema


def _generated(shape: Any, title: str) -> _Schema:
    schema = TypeAdapter(shape).json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, "title": title, **schema}


def _or_null(schema: _Schema) -> _Schema:
    if "type" not in schema:
        return schema and {"anyOf": [schema, {"type": "null"}]}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    choices = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return {**schema, **choices, "type": [*types, "null"]}


SCHEMAS = {"fixture": fixture_schema, "ontology": ontology_schema}

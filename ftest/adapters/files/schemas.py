"""JSON Schemas for editors, generated from the models that read the files."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from ftest.adapters.files.models import ESSENTIAL_KEYS, FixtureFile, OntologyFile, RowFile

Schema = dict[str, Any]


class _ForEditors(GenerateJsonSchema):
    """No titles or defaults, which say nothing; and null wherever a key may be left out."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        inner = schema["schema"]
        return _or_null(self.generate_inner(inner["schema"] if inner["type"] == "nullable" else inner))

    def model_schema(self, schema: Any) -> Schema:
        generated = super().model_schema(schema)
        generated.pop("title", None)
        return generated


def fixture_schema() -> Schema:
    """Also that of each line of a .jsonl file."""
    schema = _generated(FixtureFile | RowFile, "ftest fixture")
    schema["$defs"]["RowFile"]["anyOf"] = [{"required": ["text"]}, {"required": ["state"]}]
    return schema


def ontology_schema() -> Schema:
    schema = _generated(OntologyFile, "ftest ontology")
    predicates = schema["properties"]["predicates"]
    predicates["items"] = {"anyOf": [{"type": "string"}, predicates["items"]]}
    schema["anyOf"] = [{"required": list(ESSENTIAL_KEYS)}, {"required": ["extends"]}]
    return schema


def _generated(shape: Any, title: str) -> Schema:
    schema = TypeAdapter(shape).json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, "title": title, **schema}


def _or_null(schema: Schema) -> Schema:
    if "type" not in schema:
        return schema and {"anyOf": [schema, {"type": "null"}]}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    choices = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return {**schema, **choices, "type": [*types, "null"]}


SCHEMAS = {"fixture": fixture_schema, "ontology": ontology_schema}

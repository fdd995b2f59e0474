"""Hosted models, each with its own demands, as the model and as the judge."""

import json

import jsonschema
import pytest

from ftest.adapters.files.ontologies import load_ontology
from ftest.core.records.facts import Entity
from ftest.core.reply.read import read_reply
from ftest.core.reply.schema import reply_schema
from ftest.core.request.body import strict_schema
from tests.support import MockModel, completion, conversation, ftest, write

SWITCHES = {"reasoning_effort", "enable_thinking", "chat_template_kwargs"}


def likes(thing):
    statement = {"subject": "user", "predicate": "likes", "value": thing}
    return {"entities": [], "statements": [statement], "followups": []}


def error(message, **more):
    return {"error": {"message": message, **more}}


def held(request):
    return request.get("response_format", {}).get("json_schema", {})


def is_strict(schema):
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False or schema["required"] != list(schema["properties"])
    ):
        return False
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items")]
    return all(map(is_strict, filter(None, inner)))


def filled(value, schema):
    """As a model must write it: with null for each required key that it has nothing for."""
    if isinstance(value, list):
        return [filled(item, schema["items"]) for item in value]
    if isinstance(value, dict):
        kinds = schema["properties"]
        return dict.fromkeys(schema["required"]) | {
            key: filled(one, kinds[key]) for key, one in value.items()
        }
    return value


def mandatory_reasoning(request):
    if SWITCHES & set(request):
        return error("Reasoning is mandatory for this endpoint and cannot be disabled.")
    return None


def thinking_only(request):
    if request.get("reasoning_effort") == "none":
        return [error("Budget 0 is invalid. This model only works in thinking mode.")]
    return None


def behind_a_gateway(request):
    refusal = thinking_only(request)
    return refusal and error("Provider returned error", metadata={"raw": json.dumps(refusal)})


def strict_only(request):
    if held(request) and held(request).get("strict") is not True:
        return error("response_format.json_schema.strict: Field required")
    if not is_strict(held(request).get("schema", {})):
        return error("Invalid schema for response_format: 'additionalProperties' must be false")
    return None


def reasoning_model(request):
    if unknown := sorted({"enable_thinking", "chat_template_kwargs"} & set(request)):
        return error(f"Unrecognized request arguments supplied: {', '.join(unknown)}")
    if "max_tokens" in request:
        return error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if request.get("temperature", 1) != 1:
        return error("Temperature can only be 1 for this model.")
    if request.get("reasoning_effort") == "none":
        return error("Unsupported value: 'none'. Supported values are: 'low'", param="reasoning_effort")
    return None


def all_at_once(request):
    return strict_only(request) or reasoning_model(request)


def hosted(demand, counts_reasoning=True):
    """It reasons unseen for 200 tokens before it answers."""

    def reply(request):
        if refusal := demand(request):
            return 400, refusal
        schema = held(request).get("schema", {})
        answers = {"same": {"same": True}, "heron": {"heron": "k7"}, "statements": likes("fell walking")}
        answer = next(
            (filled(answers[key], schema) for key in schema.get("required", ()) if key in answers), "Hi"
        )
        jsonschema.validate(answer, schema)
        has_room = (request.get("max_tokens") or request["max_completion_tokens"]) > 200
        body = completion(answer) if has_room else completion("", finish_reason="length")
        body["usage"]["completion_tokens_details"] = {"reasoning_tokens": 200} if counts_reasoning else None
        return 200, body

    return MockModel(reply)


@pytest.mark.parametrize(
    "demand",
    [mandatory_reasoning, thinking_only, behind_a_gateway, strict_only, reasoning_model, all_at_once],
)
def test_it_works_as_model_and_as_judge_and_keeps_its_schema(tmp_path, demand):
    path = write(tmp_path / "a.json", conversation("a", ["I like fell walking."], likes("hiking up hills")))
    with hosted(demand) as model:
        done = ftest("run", "-judge", "llm", "-min", "statements=1", path, model=model)
    assert done.returncode == 0, done.stdout + done.stderr
    accepted = [held(one)["schema"]["required"] for one in model.requests if not demand(one)]
    assert accepted == [["entities", "statements", "followups"], ["same"]]


@pytest.mark.parametrize(("counts_reasoning", "noes"), [(True, ["turns thinking off"]), (False, [])])
def test_doctor_leaves_room_to_reason(counts_reasoning, noes):
    with hosted(all_at_once, counts_reasoning) as model:
        findings = json.loads(ftest("doctor", "-json", model=model).stdout)["findings"]
    assert [one["question"] for one in findings if one["verdict"] == "no"] == noes


@pytest.mark.parametrize(
    "own", [None, {"system_prompt": "Go.", "predicates": ["likes"], "entity_types": ["Person"]}]
)
def test_a_reply_with_a_strict_schemas_nulls_reads_as_one_without(own):
    ontology = load_ontology(own)
    schema = strict_schema(reply_schema(ontology))
    answer = {**likes("tea"), "entities": [{"handle": "e1", "type": "Person", "mention": "my aunt"}]}
    strict = filled(answer, schema)
    jsonschema.validate(strict, schema)
    assert is_strict(schema)
    assert read_reply(completion(strict), ontology) == read_reply(completion(answer), ontology)


def test_a_free_map_is_asked_for_as_text_and_read_as_a_map():
    ontology = load_ontology({"system_prompt": "Go.", "predicates": ["likes"], "entity_types": ["Person"]})
    schema = strict_schema(reply_schema(ontology))
    aunt = {"handle": "e1", "type": "Person", "mention": "my aunt", "attrs": '{"rel": "aunt"}'}
    strict = filled({**likes("tea"), "entities": [aunt]}, schema)
    jsonschema.validate(strict, schema)
    read = read_reply(completion(strict), ontology).result.entities
    assert read == (Entity("e1", "Person", "my aunt", attrs={"rel": "aunt"}),)

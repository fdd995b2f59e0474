import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftest.core.printable import printable
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.reply.read import MAX_REPLY_BYTES, answer_text, read_reply, read_result

ONTOLOGY = Ontology((Predicate("employer"), Predicate("bornOn")), ("Person",), "Extract.")
ENTITY = {"handle": "e1", "type": "Person", "mention": "my niece", "name": "Ife"}
STATEMENT = {"subject": "e1", "predicate": "employer", "value": "Tern & Co"}
FOLLOWUP = {"gap": "e1.bornOn", "priority": "banked", "question": "When?"}
ANSWER = {"entities": [ENTITY], "statements": [STATEMENT], "followups": [FOLLOWUP]}
RESULT = Result(
    (Entity("e1", "Person", "my niece", "resolved", "Ife"),),
    (Statement("e1", "employer", "Tern & Co"),),
    (Followup("e1.bornOn", "banked", question="When?"),),
)
GOOD = json.dumps(ANSWER)
DRAFT = GOOD.replace("Tern", "Gull")


def body(content, finish="stop", **message):
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}]}


def read(content, finish="stop", **message):
    return read_reply(body(content, finish, **message), ONTOLOGY)


def test_a_clean_reply_has_no_warnings():
    for text in (GOOD, f"\n {json.dumps(ANSWER, indent=2)}\n"):
        assert (read(text).result, read(text).warnings) == (RESULT, ())


def test_no_facts_is_an_answer():
    assert read('{"entities": [], "statements": [], "followups": []}').result == Result()


READABLE = {
    "fence": body(f"```json\n{GOOD}\n```"),
    "unclosed fence": body(f"```\n{GOOD}"),
    "draft in think": body(f"<think>{DRAFT} no</think>{GOOD}"),
    "think in capitals": body(f"[THINK]{DRAFT}[/THINK]{GOOD}"),
    "orphan close": body(f"Perhaps {DRAFT}.\n</think>\n{GOOD}"),
    "orphan close after a stray quote": body(f'{{"value": "Gu</think>\n{GOOD}'),
    "unclosed think": body(f"<think>One job.\n{GOOD}"),
    "only the answer in think": body(f"<think>{GOOD}</think>"),
    "think after": body(f"{GOOD}<think>{DRAFT}</think>"),
    "stray close after": body(f"{GOOD}</think>"),
    "harmony": body(
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|start|>assistant<|channel|>final<|message|>{GOOD}<|return|>"
    ),
    "harmony without tokens": body(f"analysis{DRAFT}assistantfinal{GOOD}"),
    "gemma": body(f"<|channel>thought\n{DRAFT}<channel|>{GOOD}<turn|>"),
    "end token": body(f"{GOOD}<|im_end|>"),
    "byte-order mark": body(f"\ufeff{GOOD}"),
    "braces around": body(f"As {{subject}} and {{}}: {GOOD} Anything else? :}}"),
    "open brace before": body(f"Oh :{{ here: {GOOD}"),
    "stray quote before": body(f'The {{"name key is set. {GOOD}'),
    "answer inside a false start": body(f"{{note: {GOOD} - done"),
    "sketch before": body(f'In the form {{"entities": [...], "statements": [...]}}: {GOOD}'),
    "sketch after": body(f'{GOOD} fits {{"entities": [...], "statements": [...]}}.'),
    "other object before": body(f'{{"plan": "list facts"}}\n{GOOD}'),
    "schema, then answer": body(f'{{"properties": {{"statements": {{"type": "array"}}}}}} {GOOD}'),
    "twice": body(f"{GOOD}\n{GOOD}"),
    "repeated until cut": body(GOOD * 2 + GOOD[:70], "length"),
    "blanks until cut": body(GOOD + "\n" * 500, "length"),
    "trailing commas": body(GOOD.replace("}]", ",},]")),
    "comments": body(GOOD.replace('"statements"', '// facts\n/* all */"statements"')),
    "python": body(repr({**ANSWER, "statements": [{**STATEMENT, "object": None, "retracted": False}]})),
    "bare keys": body(GOOD.replace('"entities"', "entities").replace('"value"', "value")),
    "key case": body(GOOD.replace("statements", "Statements").replace("followups", "follow_ups")),
    "value case": body(
        GOOD.replace("Person", "person").replace("employer", "EMPLOYER").replace("banked", "Banked")
    ),
    "wrapper": body({"result": ANSWER, "note": "done"}),
    "wrapper as text": body(json.dumps({"result": GOOD})),
    "data in the schema's shape": body(json.dumps({"type": "object", "properties": ANSWER})),
    "list of one": body(f"[{GOOD}]"),
    "encoded twice": body(json.dumps(GOOD)),
    "list as text": body(json.dumps({**ANSWER, "statements": json.dumps([STATEMENT])})),
    "item as text": body(json.dumps({**ANSWER, "statements": [json.dumps(STATEMENT)]})),
    "item for list": body(json.dumps({**ANSWER, "statements": STATEMENT})),
    "parts": body([{"type": "text", "text": GOOD[:9]}, {"type": "text", "text": GOOD[9:]}]),
    "thinking part": body([{"type": "thinking", "text": DRAFT}, {"type": "text", "text": GOOD}]),
    "reasoning field": body(None, reasoning=GOOD),
    "concluding the reasoning": body(" ", reasoning_content=f"One job.\n```json\n{GOOD}\n```"),
    "tool call": body(None, "tool_calls", tool_calls=[{"function": {"name": "f", "arguments": GOOD}}]),
}


@pytest.mark.parametrize("kind", READABLE)
def test_one_plain_answer_is_read_with_a_warning(kind):
    extraction = read_reply(READABLE[kind], ONTOLOGY)
    assert extraction.result == RESULT, extraction.message
    assert extraction.warnings


LOOP = '{"entities": [' + "".join(f'{{"handle": "e{n}", "type": "Person"}}, ' for n in range(40))
REFUSED = {
    "null": (body(None), "empty"),
    "no message": ({"choices": [{}]}, "empty"),
    "empty think": (body("<think>\n</think>"), "empty"),
    "refusal": (body(None, refusal="I would rather not"), "refused: I would rather not"),
    "filter": (body("", "content_filter"), "content filter"),
    "prose": (body("Ife works at Tern."), "not JSON"),
    "number": (body("42"), "not a JSON object"),
    "empty list": (body("[]"), "not a JSON object"),
    "misspelt list": (body(GOOD.replace("statements", "facts")), "no `statements` list"),
    "null list": (body(json.dumps({**ANSWER, "statements": None})), "`statements` is not a list"),
    "prose for list": (body(json.dumps({**ANSWER, "statements": "none"})), "`statements` is not a list"),
    "lists under an entity": (
        body(json.dumps({"entities": [{**ENTITY, "statements": []}]})),
        "no `statements`",
    ),
    "list twice": (body(GOOD[:-1] + ', "statements": []}'), "two different"),
    "two answers": (body(f"{DRAFT} or rather {GOOD}"), "different answers"),
    "two wrappers": (body(f'{{"a": {DRAFT}, "b": {GOOD}}}'), "different answers"),
    "second try cut": (body(f"{DRAFT} No: {GOOD[:-30]}", "length"), "token limit"),
    "second try broken": (body(f"{DRAFT} No: {GOOD.replace('],', ']')}"), "broken"),
    "closed too soon": (
        body(f'{{"statements": []}}, "statements": {json.dumps([STATEMENT])}}}'),
        "not valid JSON",
    ),
    "statements outside": (body(f'{{"statements": []}}\n{json.dumps(STATEMENT)}'), "outside"),
    "broken, then empty": (body(GOOD.replace("],", "]") + ' else {"statements": []}'), "outside"),
    "cut": (body(GOOD[:-1], "length"), "token limit"),
    "cut without saying": (body(GOOD[:-25]), "truncated"),
    "draft, then cut": (body("Let me think about it. " * 5 + DRAFT + " But wait", "length"), "token limit"),
    "cut while thinking": (body(f"<think>{DRAFT}", "length"), "only reasoning"),
    "cut in the field": (body("", "length", reasoning=DRAFT), "token limit"),
    "draft in the field": (body("", reasoning=f"{DRAFT} No, wrong."), "only reasoning"),
    "draft in think": (body(f"<think>Maybe {DRAFT}</think>"), "only reasoning"),
    "word loop": (body('{"entities": [{"name": "' + "la di " * 90, "length"), "repetition"),
    "counting loop": (body(LOOP, "length"), "repetition"),
    "blank loop": (body('{"entities":' + " \n" * 200, "length"), "repetition"),
    "loop that stopped": (body(LOOP), "repetition"),
    "missing comma": (body(GOOD.replace('",', '"', 1)), "not valid JSON"),
    "deep": (body('{"statements": ' + "[" * 100_000), "deep"),
    "huge": (body(GOOD + " " * MAX_REPLY_BYTES), "8 MB"),
    "endless list": (body(json.dumps({"statements": [0] * 10_001})), "more than 10,000"),
    "every item": (body('{"entities": [{}], "statements": [7]}'), "every item"),
    "every statement": (body(json.dumps({**ANSWER, "statements": ["a job", "a name"]})), "every statement"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_anything_else_is_a_failure_that_names_the_cause(kind):
    reply, cause = REFUSED[kind]
    extraction = read_reply(reply, ONTOLOGY)
    assert (extraction.result, extraction.failure) == (None, "reply")
    assert cause in extraction.message


def test_a_plain_cut_is_not_called_a_loop():
    assert "repetition" not in read(json.dumps(ANSWER, indent=8)[:-60], "length").message


@pytest.mark.parametrize(
    "text", ["</think>", "<think>", "```", '{"statements": []}', "a, ]", "// x", "<|end|>"]
)
@pytest.mark.parametrize("around", ["%s", "<think>hm</think>```json\n%s\n```", "Here: %s"])
def test_markers_inside_a_value_stay_text(text, around):
    answer = json.dumps({**ANSWER, "statements": [{**STATEMENT, "value": text}]})
    assert read(around % answer).result.statements[0].value == text


@pytest.mark.parametrize(
    ("written", "field", "expected"),
    [
        ('"value": 7.30', "value", "7.30"),
        ('"value": true', "value", "true"),
        ('"value": 0', "value", "0"),
        (f'"value": {"9" * 5000}', "value", "9" * 5000),
        ('"value": "a\nb"', "value", "a\nb"),
        ('"value": "it\\\'s"', "value", "it's"),
        ('"value": "\\ud83d"', "value", "\ufffd"),
        ('"value": "x", "confidence": "0.5"', "confidence", 0.5),
        ('"value": "x", "confidence": NaN', "confidence", None),
        ('"value": "x", "confidence": 95', "confidence", None),
        ('"value": "x", "confidence": "high"', "confidence", None),
        ('"value": "x", "sourceSpan": "at x"', "source_span", "at x"),
        ('"value": "x", "source_span": [0, 4]', "source_span", None),
        ('"value": "x", "retracted": "false"', "retracted", False),
        ('"value": "x", "mood": "glad"', "value", "x"),
        ('"retracted": "True"', "retracted", True),
    ],
    ids=lambda given: str(given)[:40],
)
def test_a_field_is_repaired_with_a_warning(written, field, expected):
    extraction = read(GOOD.replace('"value": "Tern & Co"', written))
    assert getattr(extraction.result.statements[0], field) == expected
    assert extraction.warnings


@pytest.mark.parametrize(
    "item",
    [
        "null",
        '{"predicate": "employer", "value": "x"}',
        '{"subject": "e1", "predicate": "employer", "value": " "}',
        '{"subject": "e1", "predicate": "employer", "value": NaN}',
        '{"subject": "e1", "predicate": "employer", "value": ["x", "y"]}',
        '{"subject": "e1", "predicate": "employer", "value": "x", "value": "y"}',
        '{"subject": "e1", "predicate": "employer", "value": "x", "Value": "y"}',
        '{"subject": "e1", "predicate": "employer", "value": "x", "retracted": "maybe"}',
        '{"subject": "e1", "predicate": "employer", "value": "x", "valid_until": {"month": 3}}',
    ],
)
def test_one_unusable_statement_is_dropped_with_a_warning(item):
    extraction = read(GOOD.replace('"statements": [', f'"statements": [{item}, '))
    assert extraction.result == RESULT
    assert [warning.partition(":")[0] for warning in extraction.warnings] == ["statement 1 was dropped"]


def test_a_priority_is_not_guessed():
    assert read(GOOD.replace("banked", "high")).result.followups == ()


def test_predicates_get_the_ontologys_spelling_and_unknown_ones_are_kept():
    statements = [{**STATEMENT, "predicate": name} for name in ("bornon", "Owns")]
    extraction = read(json.dumps({**ANSWER, "statements": statements}))
    assert [statement.predicate for statement in extraction.result.statements] == ["bornOn", "owns"]
    assert "not in the ontology" in extraction.warnings[1]


def test_resolution_follows_the_name():
    extraction = read(json.dumps({**ANSWER, "entities": [{**ENTITY, "name": ""}]}))
    assert (extraction.result.entities[0].resolution, extraction.warnings) == ("nil_placeholder", ())


def test_an_extractor_may_return_a_value_a_result_or_text():
    assert [read_result(data, ONTOLOGY).result for data in (ANSWER, RESULT, GOOD)] == [RESULT] * 3
    assert [read_result(data, ONTOLOGY).failure for data in (None, {}, object(), {1: 2})] == ["reply"] * 4


def test_answer_text_leaves_reasoning_out():
    assert answer_text(body("<think>no?</think> yes", reasoning="hm")) == "yes"
    assert answer_text(body("", reasoning="hm")) == ""
    assert answer_text(body("", reasoning='{"same": true}')) == '{"same": true}'


CASES = [json.loads(row) for row in Path(__file__).with_name("replies.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_replies_modelled_on_public_bug_reports(case):
    extraction, right = read_reply(case["body"], ONTOLOGY), case["right"]
    if "failure" in right:
        assert right["mentions"] in extraction.message
    else:
        assert [[found.predicate, found.value] for found in extraction.result.statements] == right[
            "statements"
        ]


def assert_read_or_refused(extraction):
    assert (extraction.result is None) == (extraction.failure == "reply") == bool(extraction.message)
    assert all(text == printable(text) for text in (extraction.message, *extraction.warnings))


def test_no_prefix_of_an_answer_passes_for_one():
    for text in (GOOD, f"<think>{DRAFT}</think>```json\n{GOOD}"):
        assert not [size for size in range(len(text)) if read(text[:size], "length").result]


def test_mutated_replies_are_read_or_refused():
    chance = random.Random(1)
    splinters = [
        *"{}[]\",:'\\\n\x1b",
        "<think>",
        "</think>",
        "null",
        "NaN",
        "//",
        "/*",
        "\\ud800",
        "1e999",
        GOOD,
    ]
    for _ in range(3000):
        text = GOOD
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(splinters) + text[at + chance.choice((0, 1, 12)) :]
        assert_read_or_refused(read(text, chance.choice(("stop", "length"))))


KEYS = st.sampled_from(
    [*ANSWER, *ENTITY, *STATEMENT, *FOLLOWUP, "attrs", "confidence", "text", "function", "\x1b"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(KEYS, VALUES)
def test_any_value_in_any_place_is_read_or_refused(key, value):
    everywhere = {name: [{**item, key: value} for item in items] for name, items in ANSWER.items()}
    for answer in (everywhere, {**ANSWER, key: value}):
        assert_read_or_refused(read(json.dumps(answer)))
        assert_read_or_refused(read_result(answer, ONTOLOGY))
    for reply in (body(value), body(None, tool_calls=value), {"choices": value}):
        assert_read_or_refused(read_reply(reply, ONTOLOGY))


@pytest.mark.parametrize(
    "unit", ["{", '{"', "{'", '{"a":', "[{", "{/*", "{a:1}", "<think>", '":"\\', "`", "<|", " ", "7"]
)
def test_long_runs_of_false_starts_end(unit):
    """A reader that went back over its text would need hours for these."""
    assert read("x" + unit * (300_000 // len(unit)), "length").failure == "reply"

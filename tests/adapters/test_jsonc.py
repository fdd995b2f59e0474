import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc_edit import Editor
from ftest.adapters.files.text import line_at

AWKWARD = st.lists(
    st.sampled_from(['"', "\\", "//", "/*", "*/", "#", ",]", ",}", "\n", "é", "\u2028", "a"])
).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | AWKWARD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
    max_leaves=8,
)
QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def typed(value, rng, comments):
    """The value as a person might type it. Each comment that is used is added to `comments`."""

    def gap():
        comment = rng.choice(['// "{},]', "/* {}\n ' */", "# {} /*", "", "", "", ""]).format(len(comments))
        comments.extend([comment] * bool(comment))
        return comment + ("\n  " if comment else rng.choice(["", " ", "\n", "\r\n\t"]))

    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    members = [
        gap()
        + ("" if key is None else f"{json.dumps(key)}{gap()}:{gap()}")
        + typed(item, rng, comments)
        + gap()
        for key, item in pairs
    ]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + ",".join(members) + (rng.choice(["", ","]) if members else "") + gap() + closing


@QUICK
@given(VALUES, st.integers())
def test_comments_and_trailing_commas_change_nothing(value, seed):
    text = typed(value, random.Random(seed), [])
    assert jsonc.loads(text) == (value, [])
    assert len(jsonc.blank(text)) == len(text)


@QUICK
@given(
    st.lists(VALUES, max_size=4),
    VALUES,
    st.sampled_from(["extend", "insert", "remove", "replace"]),
    st.integers(),
)
def test_an_edit_does_its_job_and_keeps_every_comment(items, new, action, seed):
    rng, comments = random.Random(seed), []
    editor = Editor(typed(items, rng, comments))
    index = rng.randrange(len(items)) if items else 0
    if action == "extend" or not items:
        editor.extend(editor.root, [new, *items])
        expected = [*items, new, *items]
    elif action == "insert":
        editor.insert(editor.root, index, new)
        expected = [*items[:index], new, *items[index:]]
    elif action == "remove":
        editor.remove(editor.root, index)
        expected = items[:index] + items[index + 1 :]
    else:
        editor.replace(editor.root.members[index], new)
        expected = [*items[:index], new, *items[index + 1 :]]
    assert jsonc.loads(editor.text())[0] == expected
    assert sorted(jsonc.comments_in(editor.text())) == sorted(comments)


def test_damaged_text_gives_a_value_or_an_error_within_it():
    rng = random.Random(1)
    sound = '{"a": [1.50, true, null, {"b": "x\\"y // z"}], /* c */ "d": "\\u00e9", // e\n "f": {},}'
    pieces = [*'{}[]",:\\/*#\n\r\t\x00\x0c\x85', "NaN", "-Infinity", "\\ud83d", "1e", "“", "\ufeff", ""]
    refused = 0
    for _ in range(4000):
        text = sound
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 3) :]
        try:
            jsonc.dumps(jsonc.loads(text)[0]).encode()
        except jsonc.JsonError as error:
            refused += 1
            assert 0 <= error.offset <= len(text)  # noqa: PT017
    assert 2000 < refused < 4000


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"a": 1\n"b": 2}', 2, "a comma is missing"),
        ('{\n"a": "x,\n"b": "y"}', 2, "not closed on its line"),
        ('{\n"a": 1,\n', 2, "ends too soon"),
        ("{\r\n'a': 1}", 2, "straight double quotes"),
        ('{\r"a": “x”}', 2, "straight double quotes"),
        ('{"a":\n"C:\\dir"}', 2, "backslash"),
        ('{"a": "NaN",\n"b": NaN}', 2, "NaN is not JSON"),
        ('{"a": True}', 1, "expected a value"),
        ('{"a": 08-08}', 1, "text needs quotes"),
        ("{a: 1}", 1, "key in double quotes"),
        ('{"a": 1}\n{"a": 2}', 2, ".jsonl"),
        ('{"a": 1,\n/* b }', 2, "never closed"),
        ("[1,,2]", 1, "expected a value"),
        ("// nothing", 1, "no JSON"),
        ("[" * 65 + "]" * 65, 1, "64 deep"),
        pytest.param("[" * 100_000, 1, "64 deep", id="endless"),
    ],
)
def test_a_fault_has_its_line_and_cause(text, line, cause):
    with pytest.raises(jsonc.JsonError, match=cause) as caught:
        jsonc.loads(text)
    assert line_at(text, caught.value.offset) == line


def test_the_depth_limit_ignores_brackets_in_strings():
    assert jsonc.loads("[" * 64 + '"[[[["' + "]" * 64)[1] == []


def test_numbers_stay_as_typed():
    text = '{"a": [12.50, 1e3, -0, ' + "9" * 5000 + "]}"
    assert jsonc.dumps(jsonc.loads(text)[0]) == text


def test_repeated_keys_are_found_at_any_depth():
    assert jsonc.loads('{"a": [0, {"b": 1, "b": 2}], "c": 1, "c": 1}')[1] == [("c",), ("a", 1, "b")]


def test_half_a_surrogate_pair_becomes_the_replacement_character():
    assert jsonc.loads(r'["\ud83d\ude00", "\ud83d!", "\\ud83d"]')[0] == ["😀", "\ufffd!", "\\ud83d"]

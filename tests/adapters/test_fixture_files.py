import json
from dataclasses import replace
from datetime import date

import pytest

from ftest.adapters.files.fixtures import load_fixtures, read_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.schemas import fixture_schema
from ftest.core.errors import InputError
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.fixture import ANYONE, Gold, GoldStatement
from ftest.core.records.ontology import Ontology, Predicate
from tests.support import birthday, conversation, write

WHICH_ONTOLOGY = " (the ontology is built-in; -ontology names another)"
BUILT_IN = load_ontology(None)
TOPIC = Predicate("topic", "choice", choices=("Billing", "Praise"), synonyms={"Billing": ("invoices",)})
INBOX = Ontology(
    (TOPIC, Predicate("urgent", "boolean"), Predicate("amount", "number")), ("Message",), "Sort."
)
FIXTURE = conversation("zoë // x", ["My aunt was born on May 6."], birthday("my aunt", "05-06"))
CLEAN = json.dumps(FIXTURE, indent=2, ensure_ascii=False)
ERIN = {"handle": "e1", "type": "Person", "mention": "Erin", "name": "Erin"}


def read(content, path="a.json", ontology=BUILT_IN):
    return read_fixtures(content if isinstance(content, str) else json.dumps(content), path, ontology)


def faults(content, path="a.json", ontology=BUILT_IN):
    with pytest.raises(InputError) as caught:
        read(content, path, ontology)
    return list(caught.value.faults)


def with_gold(**gold):
    return conversation("a", ["Hello."], gold)


def line_of(text, word):
    return text[: text.rindex(word)].count("\n") + 1


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-32"),
        f"```json\n{CLEAN}\n```".encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", " // note\r").encode(),
        CLEAN.replace("  ", "\xa0\xa0").encode(),
        ("/* a\nb */" + CLEAN.replace('"05-06"', '"05-06", # c')).encode(),
        CLEAN.replace('"gold"', '"GOLD"').replace('"user"', '"User"').replace("Person", "person").encode(),
        CLEAN.replace('"birthday"', '"BirthDay"').replace("nil_placeholder", "NIL_PLACEHOLDER").encode(),
        CLEAN.replace('"value"', '"object": "", "also": null, "value"').encode(),
        CLEAN.replace('"turns"', '"$schema": "fixture.schema.json", "turns"').encode(),
    ],
    ids=range(14),
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, data):
    (tmp_path / "a.json").write_bytes(data)
    assert [replace(each, path="a.json") for each in load_fixtures([tmp_path], BUILT_IN)] == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"statements"', '"statments"', 'unknown key "statments"; did you mean "statements"?'),
        ('"gold"', '"glod"', 'unknown key "glod"; did you mean "gold"?'),
        ('"turns"', '"turn"', 'unknown key "turn"; did you mean "turns"?'),
        ('"value"', '"vaule": null, "value"', 'unknown key "vaule"; did you mean "value"?'),
        ('"value"', '"value": "x", "value"', 'repeated key "value"'),
        ('"value"', '"Value": "x", "value"', 'repeated key "Value"'),
        ('"user"', '"usre"', 'unknown speaker "usre"; did you mean "user"?'),
        ('"birthday"', '"birtday"', 'unknown predicate "birtday"; did you mean "birthday"?' + WHICH_ONTOLOGY),
        ('"Person"', '"Persn"', 'unknown entity type "Persn"; did you mean "Person"?' + WHICH_ONTOLOGY),
        ('"immediate"', '"urgent"', 'unknown priority "urgent"; use immediate, banked'),
        ('"subject": "e1"', '"subject": "e7"', 'undeclared handle "e7"; use e1, user'),
        ('"e1.name"', '"e2.name"', 'undeclared handle "e2"; use e1, user'),
        ('"e1.name"', '"e1.nmae"', 'unknown gap topic "nmae"; did you mean "name"?'),
        ('"e1.name"', '"e1.birtday"', 'unknown gap topic "birtday"; did you mean "birthday"?'),
        ('"e1.name"', '"name "', 'the gap "name" must be HANDLE.TOPIC, such as e1.name'),
        ('"05-06"', '["05-06"]', '"value" must be text, not a list'),
        (
            '"turns"',
            '"today": "03/04/2025", "turns"',
            '"today" must be a date such as 2025-03-14, not "03/04/2025"',
        ),
        ('"gold"', '"\\u001b[2J": 1, "gold"', 'unknown key "\\u001b[2J"; use '),
    ],
)
def test_a_fault_has_its_line_cause_and_remedy(old, new, cause):
    text = CLEAN.replace(old, new)
    [fault] = faults(text)
    assert fault.startswith(f"a.json:{line_of(text, new)}: {cause}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"turns": [{"speaker": "assistant", "text": "Hi."}]}, "no user turn"),
        (conversation("a", [" "]), 'a user turn has no "text"'),
        ({"name": "a"}, 'has no "turns"'),
        ([FIXTURE], "put several in a .jsonl file"),
        (with_gold(entities=[ERIN, ERIN]), 'repeated handle "e1"'),
        (with_gold(statements=[{"subject": "user", "predicate": "likes"}]), 'neither "value" nor "object"'),
        (
            with_gold(
                entities=[ERIN], statements=[{"subject": "e1", "predicate": "likes", "object": "figs"}]
            ),
            'plain text goes under "value"',
        ),
        (conversation("a", ["Hi."], recorded=[{"statments": []}]), 'did you mean "statements"?'),
        (conversation("a", ["Hi."] * 5001), "limit of 5,000"),
        (conversation("a", ["é" * (2**19 + 1)]), "limit of 1 MB"),
        (with_gold(entities=[{**ERIN, "handle": f"e{n}"} for n in range(501)]), "limit of 500"),
        (with_gold(statements=[1] * 100_001), "limit of 100,000"),
    ],
    ids=range(12),
)
def test_what_cannot_be_graded_is_refused(content, cause):
    [fault] = faults(content)
    assert cause in fault


def test_all_faults_of_all_files_come_at_once(tmp_path):
    write(tmp_path / "a.json", CLEAN.replace('"user"', '"usre"').replace('"birthday"', '"birtday"'))
    write(tmp_path / "b.jsonl", '{"text": "a"}\n\n{"text": }\n{"txet": "a", "expect": {"lieks": 1}}\n')
    (tmp_path / "c.json").write_bytes(CLEAN.encode("cp1252"))
    with pytest.raises(InputError) as caught:
        load_fixtures([tmp_path, tmp_path / "absent.json"], BUILT_IN)
    places = [fault.removeprefix(f"{tmp_path}/").partition(": ")[0] for fault in caught.value.faults]
    assert places == [
        "a.json:5",
        "a.json:21",
        "b.jsonl:3",
        "b.jsonl:4",
        "b.jsonl:4",
        "c.json:2",
        "absent.json",
    ]


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "a.json", "wb") as sparse:
        sparse.truncate(256 * 2**20 + 1)
    with pytest.raises(InputError, match="limit of 256 MB"):
        load_fixtures([tmp_path], BUILT_IN)


def test_gold_says_what_its_writer_means():
    text = """{"today": "2025-3-4", "tags": "kids", "turns": [{"speaker": "user", "text": 42}], "gold": {
        "entities": [{"handle": "e1", "type": "person", "name": "Erin"}], "partial": "TRUE",
        "statements": [{"subject": "User", "predicate": "child_of", "object": "erin", "optional": true},
                       {"subject": "E1", "predicate": "note", "value": 12.50, "also": [false, 1e3]}],
        "followups": [{"gap": "Erin.School", "priority": "Banked"}],
        "forbidden": [{"subject": "e1", "predicate": "phone"}]}}"""
    [fixture] = read(text)
    assert (fixture.name, fixture.today, fixture.tags) == ("a", date(2025, 3, 4), ("kids",))
    assert fixture.gold == Gold(
        (Entity("e1", "Person", "Erin", "resolved", "Erin"),),
        (
            GoldStatement("user", "child_of", object="e1", optional=True),
            GoldStatement("e1", "note", "12.50", also=("false", "1e3")),
        ),
        (Followup("e1.School", "banked"),),
        (GoldStatement("e1", "phone"),),
        partial=True,
    )


@pytest.mark.parametrize(
    "topic", ["school", "age", "first_name", "relationship", "email_address", "location", "home"]
)
def test_a_gap_may_have_a_topic_of_its_own(topic):
    [fixture] = read(with_gold(followups=[{"gap": f"e4.{topic}", "priority": "immediate"}]))
    assert fixture.gold.followups[0].gap == f"e4.{topic}"


def test_a_recording_is_read_as_a_live_reply_is():
    recorded = {
        "entities": [{"handle": "e1", "type": "Pet", "name": "Rex", "attrs": {"age": 3, "x": None}}],
        "statements": [{"subject": "e9", "predicate": "barks", "value": True, "confidence": "high"}],
        "followups": [{"gap": "name", "priority": "soon"}],
    }
    [fixture] = read(conversation("a", ["Hi.", "Bye."], recorded=[recorded, {"statements": None}]))
    assert [turn.recorded for turn in fixture.turns] == [
        Result(
            (Entity("e1", "Pet", "Rex", "resolved", "Rex", {"age": "3"}),),
            (Statement("e9", "barks", "true"),),
        ),
        Result(),
    ]
    assert (
        "follow-up 1 was dropped: its priority `soon` is neither immediate nor banked"
        in fixture.turns[0].repairs
    )


def test_flat_rows_are_turns_with_partial_gold():
    text = (
        '// a set\r\n{"id": 7, "text": "a\u2028b", '
        '"expect": {"Topic": ["praise", "Invoices"], "urgent": false}},\r\n'
        '/*\r\n{"text": "left out"}\r\n*/\r\n'
        '{"state": {"Total": 12.50}, "expect": {"amount": 0, "topic": null, "urgent": ""}}\r\n'
        '\ufeff{"text": "unlabelled", "expect": {"topic": null}}'
    )
    first, second, third = read(text, "sets/a.jsonl", INBOX)
    assert [(each.name, each.line) for each in (first, second, third)] == [
        ("7", 2),
        ("a.jsonl:6", 6),
        ("a.jsonl:7", 7),
    ]
    assert [each.value for each in first.gold.statements] == ["Praise", "Billing", "false"]
    assert (first.turns[0].text, second.turns[0].text) == ("a\u2028b", '{"Total": 12.50}')
    assert second.gold == Gold(statements=(GoldStatement(ANYONE, "amount", "0"),), partial=True)
    assert third.gold is None


def test_a_choice_outside_the_ontology_is_refused():
    assert faults({"text": "a", "expect": {"topic": "biling"}}, "a.jsonl", INBOX) == [
        'a.jsonl:1: "biling" is not a choice of topic; did you mean "Billing"?'
    ]


def test_a_folder_is_read_in_order_without_what_is_no_fixture(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "up").symlink_to(tmp_path)
    for name in ("c.json", "a.JSON", "b/z.json", ".hidden.json", "notes.txt"):
        write(tmp_path / name, conversation(name, ["Hi."]))
    ontology = write(tmp_path / "o.json", {"predicates": ["a"], "entity_types": ["A"], "system_prompt": "a"})
    run = write(tmp_path / "run.json", {"format": 1, "model": "m", "fixtures": []})
    write(tmp_path / "fixture.schema.json", fixture_schema())
    loaded = load_fixtures([tmp_path / "c.json", tmp_path], BUILT_IN)
    assert [fixture.name for fixture in loaded] == ["c.json", "a.JSON", "b/z.json"]
    for path, cause in ((ontology, "an ontology"), (run, "a saved run")):
        with pytest.raises(InputError, match=cause):
            load_fixtures([tmp_path, path], BUILT_IN)


def test_an_empty_folder_or_set_is_refused(tmp_path):
    with pytest.raises(InputError, match="in this folder"):
        load_fixtures([tmp_path], BUILT_IN)
    assert faults("\n// later\n", "a.jsonl") == ["a.jsonl:1: there is no fixture in it"]


@pytest.mark.parametrize("turn", [0, 2])
def test_a_follow_ups_turn_must_be_one_of_the_users(turn):
    turns = [{"speaker": "assistant", "text": "Hello."}, {"speaker": "user", "text": "My aunt."}]
    gold = {"followups": [{"gap": "e1.name", "priority": "immediate", "turn": turn}]}
    with pytest.raises(InputError, match=f"there is no user turn {turn}: they are counted from 1 to 1"):
        read_fixtures(json.dumps({"turns": turns, "gold": gold}), "a.json", load_ontology(None))

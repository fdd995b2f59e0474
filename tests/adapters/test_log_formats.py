"""Logs in the shapes that programs write. In each, Turku is what must not become a turn."""

import json
import zipfile
from zoneinfo import ZoneInfo

import pytest

from ftest.adapters.logs import log_files
from ftest.adapters.logs.conversations import Remarks, conversations
from ftest.adapters.logs.messages import LogSettings
from ftest.core.errors import InputError

TEXTS = ["My aunt keeps bees.", "Where does she live?", "In Tartu.", "Got it."]
ROLES = ["user", "assistant"] * 2
# Id, parent, role and text. The third and fourth were edited away.
EDITED = [
    ("a", None, "user", TEXTS[0]),
    ("b", "a", "assistant", TEXTS[1]),
    ("x", "b", "user", "In Turku."),
    ("y", "x", "assistant", "Turku it is."),
    ("c", "b", "user", TEXTS[2]),
    ("d", "c", "assistant", TEXTS[3]),
]


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = tmp_path / "log"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return list(conversations(str(path), LogSettings(**settings), Remarks()))

    return read


def texts(talks):
    return [[turn.text for turn in talk.turns] for talk in talks]


def messages(*said):
    return [{"role": ROLES[number % 2], "content": text} for number, text in enumerate(said)]


def chatgpt():
    def node(parent, role, *parts, **more):
        content = {"content_type": "multimodal_text", "parts": parts}
        return {"parent": parent, "message": {"author": {"role": role}, "content": content, **more}}

    nodes = {name: node(parent, role, text) for name, parent, role, text in EDITED}
    nodes["a"] = node("hidden", "user", {"content_type": "audio_transcription", "text": TEXTS[0]})
    nodes["hidden"] = node(None, "user", "Turku", metadata={"is_visually_hidden_from_conversation": True})
    nodes["note"] = node("c", "assistant", "Turku", recipient="bio", create_time=1773136809)
    marked = 'Got \ue200entity\ue202["thing","it"]\ue201. \ue200cite\ue202turn0search1\ue201'
    nodes["d"] = node("note", "assistant", marked, create_time=1773136801)
    return [{"id": "g", "mapping": nodes, "current_node": "d"}]


def claude():
    def message(name, parent, role, text):
        parts = [{"type": "thinking", "thinking": "Turku"}, {"type": "text", "text": text}]
        parent = parent or "00000000-0000-4000-8000-000000000000"
        return {
            "uuid": name,
            "parent_message_uuid": parent,
            "sender": role,
            "text": "Turku",
            "content": parts,
        }

    return [{"uuid": "c", "chat_messages": [message(*row) for row in EDITED]}]


def open_webui():
    nodes = {name: {"parentId": parent, "role": role, "content": text} for name, parent, role, text in EDITED}
    nodes["b"]["content"] = f'<details type="reasoning" done="true">\n> Turku\n</details>\n{TEXTS[1]}'
    output = [{"type": kind, "content": [{"type": "output_text", "text": text}]}
              for kind, text in (("reasoning", "Turku"), ("message", TEXTS[3]))]  # fmt: skip
    nodes["d"] |= {"content": "", "output": output}
    return [{"id": "w", "chat": {"history": {"currentId": "d", "messages": nodes}}}]


def lm_studio():
    def version(role, text):
        content = [{"type": "text", "text": text}]
        if role == "user":
            return {"role": role, "content": content}
        thinking = {"type": "contentBlock", "style": {"type": "thinking"}, "content": ["Turku"]}
        return {"role": role, "steps": [thinking, {"type": "contentBlock", "content": content}]}

    rows = zip(ROLES, TEXTS, strict=True)
    every = [[version(role, text), version(role, "Turku")] for role, text in rows]
    return {"messages": [{"versions": versions, "currentlySelected": 0} for versions in every]}


def librechat(rows=EDITED, *, nested):
    nodes = {
        name: {"messageId": name, "parentMessageId": parent, "isCreatedByUser": role == "user", "text": text}
        for name, parent, role, text in rows
    }
    if not nested:
        return {"conversationId": "l", "messages": list(nodes.values())}
    for name, parent, _, _ in rows[1:]:
        nodes[parent].setdefault("children", []).append(nodes[name])
    return {"conversationId": "l", "messagesTree": [nodes[rows[0][0]]]}


def linked(rows):
    return [
        {"id": name, "parent": parent, "role": role, "content": text} for name, parent, role, text in rows
    ]


def langchain(shape):
    kinds = ["system", "human", "ai", "human", "ai"]
    return [shape(kind, text) for kind, text in zip(kinds, ["Turku", *TEXTS], strict=True)]


def call(*said, **more):
    """All but the last were sent, and the last is the reply."""
    reply = {"choices": [{"message": {"role": "assistant", "content": said[-1]}}]}
    return {"session_id": "s", "messages": messages(*said[:-1]), "response": reply, **more}


def span(*said):
    def written(some):
        parts = [
            {"role": one["role"], "parts": [{"type": "text", "content": one["content"]}]} for one in some
        ]
        return {"stringValue": json.dumps(parts)}

    *sent, reply = messages(*said)
    pairs = {"gen_ai.input.messages": written(sent), "gen_ai.output.messages": written([reply])}
    spans = [{"attributes": [{"key": key, "value": value} for key, value in pairs.items()]}]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


FIRST, SECOND = call(*TEXTS[:2]), call(*TEXTS)
LOGS = {
    "chatgpt": chatgpt(),
    "claude": claude(),
    "open webui": open_webui(),
    "open webui without chat": open_webui()[0]["chat"],
    "lm studio": lm_studio(),
    "librechat": librechat(nested=False),
    "librechat nested": librechat(nested=True),
    "langchain dicts": langchain(lambda kind, text: {"type": kind, "data": {"content": text}}),
    "langchain dump": langchain(lambda kind, text: {"type": kind, "content": text}),
    "langchain dumpd": langchain(
        lambda kind, text: {"lc": 1, "id": [f"{kind}Message"], "kwargs": {"content": text}}
    ),
    "gemini": {"contents": [{"role": role, "parts": [{"text": "Turku", "thought": True}, {"text": text}]}
                            for role, text in zip(ROLES, TEXTS, strict=True)]},
    "responses": {"input": [{"type": "reasoning"}, {"type": "web_search_call"}, *messages(*TEXTS)]},
    "pairs": {"conversation": [{"human": TEXTS[n], "assistant": TEXTS[n + 1]} for n in (0, 2)]},
    "a label beside it": {"messages": messages(*TEXTS), "output": {"city": "Turku"}},
    "calls": [FIRST, SECOND],
    "calls, newest first": [SECOND | {"startTime": 1773136809}, FIRST | {"startTime": 1773136801}],
    "calls with an edit": [FIRST, call(*TEXTS[:2], "In Turku.", "Turku it is."), SECOND],
    "calls with the opening edited": [call("Turku", "Turku it is."), FIRST, SECOND],
    "calls with a reply made again": [call(TEXTS[0], "Turku?"), FIRST, call(*TEXTS[:3], "Turku."), SECOND],
    "calls with a failure": [FIRST, SECOND | {"response": {"error": "busy"}}, SECOND],
    "calls with one for a title": [FIRST, call(f"A title for: {TEXTS[0]} {TEXTS[1]}", "Turku"), SECOND],
    "calls of the last turn only": [FIRST, call(*TEXTS[2:])],
    "calls with a window": [FIRST, SECOND | {"messages": SECOND["messages"][1:]}],
    "calls with no session": [FIRST | {"session_id": None}, SECOND | {"session_id": None}],
    "calls with made-up sessions": [one | {"call_type": "acompletion", "session_id": str(n)}
                                    for n, one in enumerate([FIRST, SECOND])],
    "calls as strings": [{"sessionId": "s", "input": json.dumps(one["messages"]), "output": reply}
                         for one, reply in ((FIRST, TEXTS[1]), (SECOND, TEXTS[3]))],
    "calls with no reply": [{"model": "m", "messages": messages(*TEXTS[:end])} for end in (1, 3, 4)],
    "a session, again as it grows": [{"session_id": "s", "messages": messages(*TEXTS[:n])} for n in (2, 4)],
    "calls with the application's own between": [FIRST, call("Turku?", "No"), SECOND | {"response": None},
                                                 call("Turku?", "Yes"), SECOND],
    "calls that do not all name the user": [FIRST | {"end_user": "ann"}, SECOND],
    "calls with no session and an edit": [one | {"session_id": None, "id": str(n)} for n, one in
                                          enumerate([FIRST, call(*TEXTS[:2], "In Turku.", "Ok."), SECOND])],
    "calls with no session and a tool": [one | {"session_id": None, "id": str(n)} for n, one in
                                         enumerate([FIRST, call(*TEXTS[:3], None), SECOND])],
    "calls with no session, newest first": [SECOND | {"session_id": None}, FIRST | {"session_id": None}],
    "claude with speech": [{"chat_messages": [
        {"uuid": text, "sender": role, "content": [{"type": "voice_note", "text": text}]}
        for role, text in zip(ROLES, TEXTS, strict=True)]}],
    "a spoken reply": [*messages(*TEXTS[:3]), {"role": "assistant", "audio": {"transcript": TEXTS[3]}}],
    "chatgpt's messages in a list": [*messages(*TEXTS),
                                     {"author": {"role": "assistant"}, "recipient": "bio", "text": "Turku"}],
    "linked messages with no edit": linked([row for row in EDITED if "Turku" not in row[3]]),
    "an empty list beside it": {"messages": [], "turns": messages(*TEXTS)},
    "newest first, with some times": [one | ({"ts": 1773136801 + n} if n % 2 else {})
                                      for n, one in enumerate(messages(*TEXTS))][::-1],
    "spans": [span(*TEXTS[:2]), span(*TEXTS)],
}  # fmt: skip


@pytest.mark.parametrize("name", LOGS)
def test_only_what_was_said_and_shown_is_read(read, name):
    (talk,) = read(LOGS[name])
    assert [(turn.speaker, turn.text) for turn in talk.turns] == list(zip(ROLES, TEXTS, strict=True))


@pytest.mark.parametrize(
    "unspoken",
    [
        "<think>Turku</think>\n",
        "<Thought>Turku</Thought>",
        "Turku\n</think>\n\n",
        "[THINK]Turku[/THINK]",
        "◁think▷Turku◁/think▷",
        "<|begin_of_thought|>Turku<|end_of_thought|><|begin_of_solution|>",
        "<|channel>thought\nTurku<channel|>",
        "<|channel|>analysis<|message|>Turku<|end|><|start|>assistant<|channel|>final<|message|>",
        ":::thinking\nTurku\n:::\n",
        '<tool_call>{"city": "Turku"}</tool_call>\n',
    ],
)
def test_reasoning_and_calls_within_a_reply_are_left_out(read, unspoken):
    assert texts(read(messages("a", f"{unspoken}Say </think> last."))) == [["a", "Say </think> last."]]


def test_lm_studio_s_days_are_told_by_its_replies(read):
    log = lm_studio() | {"createdAt": 1773136800000}
    for reply, time in zip(log["messages"][1::2], (1773136801000, 1773396001000), strict=True):
        reply["versions"][0]["steps"][0]["stepIdentifier"] = f"{time}-0.5"
    talks = read(log)
    assert texts(talks) == [TEXTS[:2], TEXTS[2:]]
    assert [talk.name for talk in talks] == ["1773136800000", "1773136800000 2026-03-13"]


def test_a_call_that_quotes_the_user_is_left_out_even_at_the_end(read):
    said = ["My aunt keeps bees on her roof.", *TEXTS[1:]]
    assert texts(read([call(*said[:2]), call(*said), call(f"Give a title: {said[0]}", "Bees")])) == [said]


def test_a_stranger_s_opening_gives_no_date(read):
    days = {1773136801: ["Hi", "Hello"], 1773396001: ["Hi", "Hey"], 1773396002: ["Hi", "Hey", "a", "b"]}
    (talk,) = read([call(*said, session_id=None, startTime=time) for time, said in days.items()])
    assert (talk.today.day, len(talk.turns)) == (13, 4)


def test_a_nested_export_may_be_long(read):
    rows = [(str(n), str(n - 1) if n else None, ROLES[n % 2], str(n)) for n in range(100)]
    assert texts(read(librechat(rows, nested=True))) == [[str(n) for n in range(100)]]


@pytest.mark.parametrize("parent", ["gone", "d"])
def test_a_broken_tree_is_not_read_in_part(read, parent):
    broken = chatgpt()
    broken[0]["mapping"]["c"]["parent"] = parent
    assert texts(read(broken + chatgpt())) == [TEXTS]


def test_a_zip_is_read_in_its_parts_and_limited_by_what_it_unpacks_to(tmp_path, monkeypatch):
    def read():
        return texts(conversations(str(tmp_path / "a.zip"), LogSettings(), Remarks()))

    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("shared_conversations.json", '[{"id": "g"}]')
        archive.writestr("export/conversations-000.json", json.dumps(chatgpt()) + " " * 2**20)
        archive.writestr("export/conversations-001.json", json.dumps(claude()))
    assert read() == [TEXTS, TEXTS]
    monkeypatch.setattr(log_files, "MAX_LOG_BYTES", 2**20)
    with pytest.raises(InputError, match="larger than the limit"):
        read()
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:200])
    with pytest.raises(InputError, match="the zip cannot be read"):
        read()


@pytest.mark.parametrize(
    "log",
    [
        "user_id,session,role,text\nann,1,user,a\n,1,bot,b\nbob,1,user,c\n,1,bot,d",
        "user_id,role,text\nann,user,a\nbob,user,c\nann,bot,b\nbob,bot,d",
        "Sid,From,To,Body,Direction\n1,ann,us,a,inbound\n2,bob,us,c,inbound\n"
        "3,us,ann,b,outbound-api\n4,us,bob,d,outbound-reply",
        [call("a", "b", end_user="ann"), call("c", "d", end_user="bob")],
    ],
)
def test_two_users_stay_two(read, log):
    talks = read(log)
    assert (texts(talks), [talk.household for talk in talks]) == ([["a", "b"], ["c", "d"]], ["ann", "bob"])


def test_strangers_who_open_alike_are_not_joined(read):
    calls = [call("Hi", "Hello", *more, session_id=None) for more in ([], [], ["Ann", "ok"], ["Bob", "ok"])]
    assert texts(read(calls)) == [["Hi", "Hello", "Ann", "ok"], ["Hi", "Hello", "Bob", "ok"]]


@pytest.mark.parametrize(
    ("log", "settings"),
    [
        (
            [one | {"name": name} for one, name in zip(messages(*"abc"), ["Ann", "Ada", "Bob"], strict=True)],
            {},
        ),
        ("chat,sender,role,text\n1,Ann,user,a\n1,Ada,bot,b\n1,Bob,user,c", {}),
        ("speaker,text\nAnn,a\nAda,b\nBob,c", {"roles": {"ada": "assistant", "*": "user"}}),
        ("user_id,role,text\nAnn,user,a\n,bot,b\nBob,user,c", {"columns": {"conversation": "none"}}),
    ],
)
def test_speakers_keep_their_names(read, log, settings):
    (talk,) = read(log, **settings)
    assert [turn.name for turn in talk.turns] == ["Ann", None, "Bob"]


def test_a_thread_is_cut_into_days_of_one_household(read):
    rows = ["user,a,02T23:59", "bot,b,03T00:01", "bot,c,03T08:00", "user,d,03T08:05"]
    log = "chat,role,text,date\n" + "".join(f"7,{row[:-8]}2026-03-{row[-8:]}\n" for row in rows)
    first, second = talks = read(log)
    assert (texts(talks), first.today.day, second.today.day) == ([["a", "b"], ["c", "d"]], 2, 3)
    assert first.household == second.household != read(log.replace(",a,", ",z,"))[0].household


@pytest.mark.parametrize(
    "rows",
    [
        ["1,bot,b,10", "1,user,a,10", "2,bot,y,09", "2,user,x,09"],
        ["1,user,a,10", "1,bot,b,10", "2,user,x,09", "2,bot,y,09"],
        ["1,user,b,10 10:00", "1,user,a,10 10:00", "2,bot,y,10 09:01", "2,user,x,10 09:00"],
        ["1,user,a,01 01:58 EDT", "1,user,b,01 01:01 EST", "2,user,x,09", "2,bot,y,09"],
    ],
)
def test_rows_are_put_in_order_by_what_the_whole_log_shows(read, rows):
    log = "".join("{},2026-11-{}\n".format(*row.rsplit(",", 1)) for row in rows)
    assert texts(read(f"chat,role,text,date\n{log}")) == [["a", "b"], ["x", "y"]]


@pytest.mark.parametrize("written", ["2026-03-10 03:00 GMT-0500", "Tue Mar 10 2026 03:00:00 GMT-0500 (CDT)"])
def test_an_offset_keeps_its_sign(read, written):
    (talk,) = read(f"role,text,date\nuser,a,{written}", zone=ZoneInfo("America/Chicago"))
    assert talk.today.day == 10


def test_between_tabs_a_quote_may_be_only_a_character(read):
    log = 'role\ttext\nuser\t"Rosa" is she\nuser\t"Tall\nuser\tat 6\'2"\nuser\t"Two\n""lines"""\n'
    assert texts(read(log)) == [['"Rosa" is she', '"Tall', "at 6'2\"", 'Two\n"lines"']]


@pytest.mark.parametrize(
    ("log", "cause", "settings", "then"),
    [
        ({"object": "list", "data": messages("b", "a")}, "-order", {"order": "newest-first"}, [["a", "b"]]),
        (
            "chat,role,text,date\n1,user,b,2026-03-10\n1,user,a,2026-03-10\n2,user,x,2026-03-09",
            "give -order",
            {"order": "newest-first"},
            [["a", "b"], ["x"]],
        ),
        (
            [one | {"ticket_id": ticket} for one, ticket in zip(messages(*"abc"), "112", strict=True)],
            "-conversation-column ticketid",
            {"columns": {"conversation": "ticketid"}},
            [["a", "b"], ["c"]],
        ),
        (
            "email,session,role,text\nann@a,1,user,a\nbob@a,1,user,b",
            "-household-column email",
            {"columns": {"household": "email"}},
            [["a"], ["b"]],
        ),
        ({"who": "me", "text": "a"}, "-role-column", {"columns": {"role": "who"}}, [["a"]]),
    ],
)
def test_a_refusal_names_a_flag_that_helps(read, log, cause, settings, then):
    with pytest.raises(InputError, match=cause):
        read(log)
    assert texts(read(log, **settings)) == then


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("chat,role,text\n1,user,two\nlines", ":3: the row has fewer cells"),
        ("chat,role,text,note\n1,user,a, b,\n1,bot,c,", ":2: the row has more cells"),
        ("chat,role,text,\n1,user,a, b", ":2: the row has more cells"),
        (linked(EDITED), "keeps edited branches"),
        (
            "chat,id,parent_id,role,text\n1,a,,user,a\n1,b,a,bot,b\n1,c,b,user,x\n1,d,b,user,c",
            ":5: .* edited",
        ),
        ("user_id,role,text\nann,user,a\nbob,user,c\n,bot,b\n,bot,d", ":4: two users are waiting"),
        (FIRST | {"response": {"answer": "b"}}, "the reply has no known shape"),
        (call("redacted-by-litellm", "b"), "without its messages"),
        ({"log": {"entries": []}}, r"\(its keys are log\)$"),
    ],
)
def test_what_no_flag_mends_is_refused_with_its_cause(read, log, cause):
    with pytest.raises(InputError, match=cause):
        read(log)

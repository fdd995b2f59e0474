import json
from datetime import date

import pytest

from ftest.adapters.logs.conversations import Remarks, conversations
from ftest.adapters.logs.messages import LogSettings
from ftest.adapters.logs.recognise import faults_of_file
from ftest.core.errors import InputError
from tests.support import conversation, write

SAID = [("user", 'Bees, "lots"; in Malmö'), ("assistant", "Lovely.")]
CELL = '"Bees, ""lots""; in Malmö"'
MESSAGES = [{"role": role, "content": text} for role, text in SAID]
TREE = {
    "0": {"message": None, "parent": None},
    "1": {
        "message": {"author": {"role": "user"}, "content": {"content_type": "text", "parts": [SAID[0][1]]}}
    },
    "2": {"message": {"author": {"role": "assistant"}, "content": {"parts": ["Edited away"]}}, "parent": "1"},
    "3": {"message": {"author": {"role": "assistant"}, "content": {"parts": ["Lovely."]}}, "parent": "1"},
}


@pytest.fixture
def read(tmp_path):
    def read(content, remarks=None, **settings):
        path = tmp_path / "log"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(conversations(str(path), LogSettings(**settings), remarks or Remarks()))

    return read


def said(talk):
    return [(turn.speaker, turn.text) for turn in talk.turns]


def dated(*dates):
    return "chat,role,text,date\n" + "".join(f'{n},user,Hi,"{day}"\n' for n, day in enumerate(dates))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"id": "a", "messages": MESSAGES}),
        json.dumps([{"ID": "a", "Messages": MESSAGES}], indent=2).encode("utf-16"),
        json.dumps({"data": [{"conversationId": "a", "messages": MESSAGES}]}),
        json.dumps({"custom_id": "a", "body": {"model": "m", "messages": MESSAGES}}),
        json.dumps({"id": "a", "mapping": TREE, "current_node": "3"}),
        json.dumps(
            [
                {
                    "id": "a",
                    "conversations": [
                        {"from": "Human", "value": SAID[0][1]},
                        {"from": "gpt", "value": "Lovely."},
                    ],
                }
            ]
        ),
        "\n\n".join(json.dumps({"id": n, "session_id": "a", **one}) for n, one in enumerate(MESSAGES)),
        f"conversation_id,role,text\na,user,{CELL}\na,assistant,Lovely.",
        f"\ufeffsep=;\r\nConversation ID;Speaker;Message\r\na;USER;{CELL}\r\n;;\r\na;Bot;Lovely.\r\n",
        f"Chats, March\n\n\tThread\tFrom\tBody\t\n\ta\tcustomer\t{CELL}\n\t\tagent\t Lovely. \t\n".encode(
            "utf-16"
        ),
        f"id, chat, sender, role, text\r1, a, Linda, user, {CELL}\r"
        "id,chat,sender,role,text\r2, a, Ada, assistant, Lovely.\r",
    ],
)
def test_every_way_of_exporting_gives_the_same_conversation(read, content):
    (talk,) = read(content)
    assert (talk.id, said(talk)) == ("a", SAID)


def test_lists_of_messages_are_a_conversation_each(read):
    assert list(map(said, read(f"{json.dumps(MESSAGES)}\n" * 2))) == [SAID, SAID]
    assert list(map(said, read(json.dumps([MESSAGES] * 2)))) == [SAID, SAID]


def test_a_file_of_many_pieces_is_read_whole_and_its_lines_are_counted(read):
    text = json.dumps([{"id": n, "messages": MESSAGES} for n in range(1500)], indent=1)
    assert [(talk.id, said(talk)) for talk in read(text)] == [(str(n), SAID) for n in range(1500)]
    line = text[: text.index('"id": 1400')].count("\n") + 1
    with pytest.raises(InputError, match=f"log:{line}: broken JSON"):
        read(text.replace('"id": 1400', "id: 1400"))


def test_only_what_was_said_is_kept_and_the_rest_is_counted(read):
    parts = [{"type": "input_text", "text": "One"}, {"type": "image_url", "image_url": {}}, "Two \ud83d"]
    messages = [
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": parts},
        {"role": "assistant", "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42"},
        {"role": "user", "content": " "},
    ]
    remarks = Remarks()
    logs = [
        {"messages": messages},
        {"messages": MESSAGES * 2501},
        {"messages": [{"role": "user", "content": "é" * 2**20}]},
    ]
    (talk,) = read(json.dumps(logs), remarks)
    assert said(talk) == [("user", "One\nTwo \ufffd")]
    assert {" ".join(key).strip(): number for key, number in remarks.left_out.items()} == {
        "system message": 1,
        "image_url part": 1,
        "tool message": 2,
        "message with no text": 1,
        "conversation with more than 5,000 messages": 1,
        "conversation with a message over 1 MB": 1,
    }


def test_interleaved_rows_with_the_newest_first_are_put_in_order(read):
    rows = ["a,bot,3,09:01", "b,user,x,09:01", "a,user,2,09:01", "a,user,1,09:00"]
    talks = read("chat,role,text,time,date\n" + "".join(f"{row},2026-03-10\n" for row in rows))
    assert [[text for _, text in said(talk)] for talk in talks] == [["1", "2", "3"], ["x"]]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14", "2026-03-14T23:30:00-08:00", "2026-03-14 09:00:00 UTC", "2026/3/14", "20260314",
        "14/03/2026", "3/14/2026 9:05 PM", "3/14/26", "14.03.2026, 09:00", "14-Mar-26", "March 14th, 2026",
        "Sat, 14 Mar 2026 09:00:00 EST", "1773478800", "1773478800123", "1773478800.5", "46095", "46095.375",
        "2026031409", "202603140900", "20260314090000.5", "20260314090000123",
        "20260314090000",
    ],
)  # fmt: skip
def test_a_date_in_any_spelling_is_today(read, written):
    assert read(dated(written))[0].today == date(2026, 3, 14)


def test_the_order_of_day_and_month_is_settled_by_any_date_of_the_log_or_by_the_user(read):
    assert [talk.today for talk in read(dated("03/04/2026", "NULL", "25/04/2026"))][:2] == [
        date(2026, 4, 3),
        None,
    ]
    assert read(dated("03/04/2026"), date_order="mdy")[0].today == date(2026, 3, 4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            dated("03/04/2026"),
            ':2: the date "03/04/2026" is ambiguous; give -dates dmy for 2026-04-03 or -dates mdy',
        ),
        (
            dated("13/04/2026", "04/13/2026"),
            ':3: "04/13/2026" has its day and month in another order than "13/04',
        ),
        (dated("March 14"), ':2: "March 14" is no date with a year'),
        (dated("7"), ':2: "7" is no date'),
        ("role,text,message\nuser,a,b", 'the text could be in "text" or "message"; choose with -text-column'),
        ("ticket,role,text\n1,user,a", "no conversation column is known; name it with -conversation-column"),
        ("chat,who,text\n1,user,a", "no role column is known"),
        ("id,role,text\n1,user,a\n2,assistant,b", "the ids may be those of messages"),
        ("role,text\nuser,a\nuser,b, c", ":3: the row has more cells than the header"),
        ('role,text\nuser,"a\nb"\nuser,"c\nuser,d', ":4: a quoted cell is not closed"),
        ("role,text\n,a", ":2: the message has no role"),
        ("role,text\nuser,Malmö är".encode("cp1252"), 'byte 0xf6, after "user,Malm", is not UTF-8'),
        ('{"messages": []}\n{"prompt": "a"}', ":2: this is neither a conversation"),
        (json.dumps([{"messages": MESSAGES}])[:-1], ":1: the JSON ends too soon"),
        (json.dumps(conversation("a", ["Hi"], {"statements": []})), "a fixture already"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError) as raised:
        read(content)
    assert cause in str(raised.value)


def test_a_broken_fixture_is_not_taken_for_a_log(tmp_path):
    path = write(tmp_path / "a.json", conversation("a", ["Hi"], tody="2026-03-14"))
    assert faults_of_file(str(path), InputError("its own fault")) == ("its own fault",)

"""`ftest.Conversation`: what was measured is what an application ships."""

import json
import threading
from datetime import date

import pytest

import ftest
from tests import support
from tests.support import EMPTY, MockModel, birthday, completion, conversation, write

AUNT, NAMED = birthday("my aunt", "05-09"), birthday("my aunt", "05-09", "Ida")
LIKES = {**EMPTY, "statements": [{"subject": "e1", "predicate": "likes", "value": "figs"}]}
SCRIPT = {"My aunt: May 9.": AUNT, "Ida.": NAMED, "She likes figs.": LIKES}
DAY = date(2026, 3, 10)


def scripted(context):
    return SCRIPT[context.text]


@pytest.fixture
def model():
    with MockModel.answering(
        lambda request: SCRIPT[request["messages"][-1]["content"].splitlines()[-1]]
    ) as model:
        yield model


def talking(name="kin", texts=(), **options):
    talk = ftest.Conversation(name, today=DAY, **options or {"extractor": scripted})
    for text in texts:
        talk.user(text)
    return talk


def test_it_sends_and_remembers_what_a_run_does(model, tmp_path):
    path, asking = tmp_path / "kin.json", {"url": model.url, "model": "mock", "temperature": 0.5, "seed": 3}
    with talking(**asking) as talk:
        assert talk.user("My aunt: May 9.") == AUNT
        assert [(one["gap"], one["question"]) for one in talk.questions] == [("e1.name", "Who is that?")]
        talk.assistant("Who is that?")
        talk.save(path)
    with ftest.Conversation.open(path, **asking) as talk:
        talk.user("Ida.")
        talk.save(path)
    run = json.loads(support.ftest("run", "-json", "-temperature", 0.5, "-seed", 3, path, model=model).stdout)
    assert model.requests[:2] == model.requests[2:]
    assert (talk.questions, talk.facts) == ([], run["fixtures"][0]["facts"])
    assert talk.cypher() == support.ftest("cypher", "-replay", path).stdout.splitlines()


def test_after_carries_people_forward_as_a_run_does_and_saves_a_file_that_stands_alone(model, tmp_path):
    asking = {"url": model.url, "model": "mock"}
    first = talking("monday", ["My aunt: May 9.", "Ida."], **asking)
    second = talking("tuesday", ["She likes figs."], after=first, **asking)
    paths = tmp_path / "1.json", tmp_path / "2.json"
    first.save(paths[0])
    second.save(paths[1])
    assert second.cypher() == support.ftest("cypher", *paths, model=model).stdout.splitlines()
    assert model.requests[:3] == model.requests[3:]
    alone = ftest.Conversation.open(paths[1], **asking).facts
    assert (alone["entities"][0]["name"], alone["statements"]) == ("Ida", LIKES["statements"])


@pytest.mark.parametrize(
    ("bad", "error"),
    [([(200, completion("No."))] * 2, ftest.ReplyError), ([(401, {"error": "no"})], ftest.EndpointError)],
)
@pytest.mark.parametrize("again", [lambda talk: talk.retry(), lambda talk: talk.user("My aunt: May 9.")])
def test_a_failed_turn_raises_is_kept_and_can_be_tried_again(tmp_path, bad, error, again):
    replies, path = iter([*bad, (200, completion(AUNT))]), tmp_path / "kin.json"
    with MockModel(lambda _: next(replies)) as model:
        talk = talking(url=model.url, model="mock")
        with pytest.raises(error):
            talk.user("My aunt: May 9.")
        talk.save(path)
        assert json.loads(path.read_text())["turns"] == [{"speaker": "user", "text": "My aunt: May 9."}]
        assert again(talk) == AUNT
    talk.save(path)
    assert [turn["recorded"] for turn in json.loads(path.read_text())["turns"]] == [AUNT]


def test_gold_and_comments_stay_even_if_they_came_meanwhile_or_the_file_gets_another_name(tmp_path):
    path, talk = tmp_path / "kin.json", talking(texts=["My aunt: May 9."])
    talk.save(path)
    write(path, "// mine\n" + json.dumps({**json.loads(path.read_text()), "gold": NAMED}))
    talk.user("Ida.")
    for target in (path, tmp_path / "copy.json"):
        saving = threading.Thread(target=talk.save, args=[target])
        saving.start()
        saving.join()
        assert target.read_text().startswith("// mine")
        assert ftest.run(ftest.load(target), replay=True).statements.found == 1


def test_another_conversation_is_replaced_only_by_force(tmp_path):
    path = write(tmp_path / "kin.json", conversation("kin", ["Something else."], AUNT))
    before, talk = path.read_text(), talking(texts=["Ida."])
    with pytest.raises(ftest.InputError, match="holds another conversation"):
        talk.save(path)
    assert path.read_text() == before
    talk.save(path, force=True)
    assert "Something else." not in path.read_text()


def test_conversations_share_a_set_a_line_each(tmp_path):
    path, talks = tmp_path / "set.jsonl", [talking(name, ["My aunt: May 9."]) for name in "ab"]
    for talk in talks:
        talk.save(path)
    talks[0].user("Ida.")
    talks[0].save(path)
    assert [len(json.loads(line)["turns"]) for line in path.read_text().splitlines()] == [2, 1]
    assert len(ftest.Conversation.open(f"{path}:2", extractor=scripted).questions) == 1


@pytest.mark.parametrize("text", [" ", "x" * 2**21], ids=["blank", "huge"])
def test_a_turn_that_no_fixture_could_hold_is_refused_at_once(text):
    with pytest.raises(ftest.InputError):
        talking().user(text)


def test_a_reopened_conversation_keeps_its_date(tmp_path):
    path = tmp_path / "kin.json"
    talking(texts=["Ida."]).save(path)
    assert ftest.Conversation.open(path, today=DAY, extractor=scripted).facts["entities"]
    with pytest.raises(ftest.InputError, match=r"is dated 2026-03-10.*after="):
        ftest.Conversation.open(path, today=date(2026, 3, 11), extractor=scripted)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: talking(after="mon.json", extractor=scripted), r"Conversation\.open"),
        (lambda: talking().user(None), "not NoneType"),
        (lambda: talking().assistant(b"Hi"), "not bytes"),
        (lambda: talking(7), "name is a str"),
        (lambda: ftest.Conversation(today="Monday", extractor=scripted), "today= takes a date"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, cause):
    with pytest.raises(ftest.InputError, match=cause):
        call()


def test_a_save_before_the_user_has_spoken_warns_as_record_does(tmp_path):
    path, talk = tmp_path / "kin.json", talking()
    with pytest.warns(UserWarning, match="nothing was saved"):
        talk.save(path)
    assert not path.exists()
    talk.assistant("Hi")
    with pytest.warns(UserWarning, match="no user turn yet"):
        talk.save(path)
    assert json.loads(path.read_text())["turns"] == [{"speaker": "assistant", "text": "Hi"}]

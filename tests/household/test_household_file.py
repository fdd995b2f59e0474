"""The file itself: what is refused, and what survives."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import ftest
from tests.core.worlds import says
from tests.household.scripted import Scripted, bytes_in
from tests.support import ROOT, MockModel, birthday, environment
from tests.support import ftest as command

SAMPLE = ROOT / "tests" / "samples" / "household-1.db"

TALKER = """
import itertools, resource, sys, ftest
path, device, room = sys.argv[1], sys.argv[2], int(sys.argv[3])

def answer(context):
    name = "Secret" + context.text
    pal = {"handle": name, "type": "Person", "mention": "my pal", "name": name}
    liking = {"subject": "user", "predicate": "likes", "value": context.text}
    return {"entities": [pal], "statements": [liking]}

home = ftest.Household(path, extractor=answer)
talk = home.conversation()
if room:
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
for number in itertools.count():
    thing = f"{device}x{number}"
    try:
        talk.user(thing)
    except ftest.InputError as error:
        assert "cannot be read or written" in str(error), error
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        talk.user(thing)
        sys.exit(print(thing))
    print(thing, flush=True)
    if not room and number % 3 == 2:
        home.forget("Secret" + thing)
"""


def talker(path, device, room=0):
    arguments = [sys.executable, "-c", TALKER, path, device, str(room)]
    return subprocess.Popen(arguments, env=environment(), stdout=subprocess.PIPE, text=True)


def test_every_turn_that_returned_survives_a_kill(tmp_path):
    chance, path, returned = random.Random(0), tmp_path / "home.db", []
    for round_number in range(4):
        processes = [talker(path, f"r{round_number}d{device}") for device in range(2)]
        for process in processes:
            returned += [process.stdout.readline().strip() for _ in range(chance.randrange(1, 5))]
            time.sleep(chance.random() / 20)
            process.kill()
            returned += process.communicate()[0].split()
            assert process.returncode == -9
        assert set(returned) <= set(Scripted(path).values(predicate="likes"))


@pytest.mark.parametrize("room", random.Random(0).sample(range(50_000, 90_000), 3))
def test_a_full_disk_is_an_error_and_the_conversation_goes_on_once_there_is_room(room, tmp_path):
    process = talker(tmp_path / "home.db", "d", room)
    said = process.communicate()[0].split()
    assert process.returncode == 0
    assert Scripted(tmp_path / "home.db").values(predicate="likes") == sorted(said)


def test_a_turn_whose_model_went_away_is_kept_and_tried_again(tmp_path):
    with MockModel(lambda _: (400, {"error": {"message": "gone"}})) as model:
        done = command("record", "-household", tmp_path / "home.db", model=model, typed="My aunt: May 9.\n")
    assert (done.returncode, b"my aunt: may 9." in bytes_in(tmp_path)) == (1, True)
    assert "not extracted yet" in command("memory", tmp_path / "home.db").stdout
    with MockModel.answering(birthday("my aunt", "05-09")) as model:
        command("record", "-household", tmp_path / "home.db", model=model)
    assert "birthday 9 May" in command("memory", tmp_path / "home.db").stdout


def test_threads_share_one_household(tmp_path):
    scripted = Scripted(tmp_path / "home.db")

    def talk(device):
        conversation = None
        for number in range(10):
            thing = f"{device}{number}"
            conversation = scripted.say(thing, says("user", "likes", thing), talk=conversation)

    with ThreadPoolExecutor() as pool:
        list(pool.map(talk, "abcd"))
    assert len(Scripted(tmp_path / "home.db").values()) == 40


def sql(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    return change


def cut(path):
    path.write_bytes(path.read_bytes()[:20_000])


def overwritten(path):
    content = path.read_bytes()
    path.write_bytes(content[:8192] + b"\xff" * 8192 + content[16384:])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_text("my notes"), "no SQLite database"),
        (lambda path: path.write_text("\n"), "no SQLite database"),
        (sql("PRAGMA application_id = 7"), "another program's database"),
        (sql("PRAGMA user_version = 2"), "newer release"),
        (cut, "damaged"),
        (overwritten, "damaged"),
        (sql("DROP TABLE records"), "damaged"),
        (sql("UPDATE records SET body = '{' WHERE kind = 'fact'"), "damaged"),
        (sql("UPDATE records SET body = '{}' WHERE kind = 'entity'"), "damaged"),
        (sql("DELETE FROM records WHERE kind = 'entity'"), "damaged"),
    ],
)
def test_a_file_that_is_no_whole_household_is_refused_and_left_alone(damage, cause, tmp_path):
    path = shutil.copy(SAMPLE, tmp_path / "home.db")
    damage(path)
    before = path.read_bytes()
    with pytest.raises(ftest.InputError, match=cause):
        Scripted(path, name="another")
    done = command("memory", path)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_only_its_owner_can_read_it_and_looking_makes_none(tmp_path):
    assert command("memory", tmp_path / "home.db").returncode == 2
    assert not list(tmp_path.iterdir())
    (tmp_path / "empty.db").touch(0o644)
    for name in ("home.db", "empty.db", "what?#%20.db"):
        Scripted(tmp_path / name).say("Hello.")
        assert (tmp_path / name).stat().st_mode & 0o077 == 0


def test_the_sample_of_format_1_opens_whole_and_goes_on(tmp_path):
    scripted = Scripted(shutil.copy(SAMPLE, tmp_path / "home.db"))
    assert (scripted.home.name, len(scripted.values())) == ("raghavan", 60)
    assert scripted.values("Karthik's sister", predicate="allergic_to") == ["crab"]
    assert scripted.values("Karthik", predicate="employer", on="2026-03-01") == ["Larsen & Toubro"]
    scripted.say("He likes jam.", says("karthik", "likes", "jam"), today="2027-06-01")
    assert scripted.values("my husband", predicate="likes") == ["jam"]
    with pytest.warns(UserWarning, match="2 turns erased"):
        scripted.home.export(tmp_path / "set.jsonl")
    assert len(ftest.load(tmp_path / "set.jsonl")) == 7


def test_record_and_memory(tmp_path):
    path, typed = tmp_path / "home.db", "My aunt: May 9.\n/undo\n/ask\n/facts\n"
    with MockModel.answering({**birthday("my aunt", "05-09"), "followups": []}) as model:
        done = command("record", "-household", path, "-speaker", "Ana", model=model, typed=typed)
        assert command("record", "-household", path, "-append", model=model).returncode == 2
    assert done.returncode == 0
    assert all(
        text in done.stderr for text in ("needs a fixture", "a: What is the name of your aunt?", "May 9")
    )
    assert command("memory", path).stdout.splitlines()[2:] == [
        "Ana (the user)", "Ana's aunt: birthday 9 May", "", "to ask:",
        "  What is the name of your aunt? (my aunt)"
    ]  # fmt: skip
    assert command("memory", path, "-about", "my aunt").stdout.startswith("my aunt: birthday 05-09 (said 2")
    assert command("memory", path, "-on", "2031-05-09").stdout.endswith("my aunt: birthday\n")
    assert command("memory", path, "-export", tmp_path / "set.jsonl").returncode == 0
    assert command("cypher", path).stdout.count("05-09") == 1
    assert command("check", tmp_path / "set.jsonl").returncode == 0

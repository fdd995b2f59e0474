"""A household's file, kept in step with a real AGE."""

import random
import shutil
import socket
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

import ftest
from ftest.runner.household_tasks import sync
from tests.core.test_forgetting import wild_answer
from tests.core.worlds import asks, says, who
from tests.graph.database import Database
from tests.household.scripted import Scripted, blind_households, live
from tests.support import ftest as command


def as_if_written_afresh(database, home):
    fresh = Database(database.dsn, f"{database.name}2")
    try:
        fresh.run_printed(home._home.memory())
        return fresh.contents()
    finally:
        fresh.drop()


def test_syncing_after_each_turn_leaves_what_one_load_would(database, tmp_path):
    path = tmp_path / "quintero.db"
    for row in blind_households()["quintero"]:
        live(path, row, lambda home: home.sync(database.dsn, graph=database.name))
    contents = database.contents()
    assert contents == as_if_written_afresh(database, Scripted(path).home)
    assert "wilson" not in repr(contents).lower()


@pytest.mark.parametrize("seed", range(3))
def test_so_does_whatever_a_model_answers(seed, database, tmp_path):
    chance, scripted, talk = random.Random(seed), Scripted(tmp_path / "home.db"), None
    for number in range(25):
        talk = scripted.say(f"Turn {number}.", *wild_answer(chance), talk=talk if number % 5 else None)
        scripted.home.sync(database.dsn, graph=database.name)
    assert database.contents() == as_if_written_afresh(database, scripted.home)


def test_a_plurals_question_goes_once_its_members_are_named(database, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    for items in (
        [who("kids", "my kids"), asks("kids.name")],
        [who("a", "my son", "Al"), who("b", "my son", "Bo")],
    ):
        scripted.say("Them.", *items)
        scripted.home.sync(database.dsn, graph=database.name)
    assert database.contents() == as_if_written_afresh(database, scripted.home)


def likes(database):
    return sorted(database.ask('MATCH (s {predicate: "likes"}) RETURN [s.household, s.value]'))


def test_only_what_changed_is_sent_unless_the_graph_is_not_as_it_was_left(database, tmp_path):
    scripted, path = Scripted(tmp_path / "home.db"), tmp_path / "home.db"

    def sent(home=scripted.home):
        return len(sync(home._home, database.dsn, database.name).nodes)

    scripted.say("Jam.", who("a", "my aunt"), says("a", "likes", "jam"))
    assert [sent(), sent()] == [2, 0]
    backup = shutil.copy(path, tmp_path / "backup.db")
    scripted.say("Tea.", says("user", "likes", "tea"))
    assert sent() == 2
    database.ask("MATCH (n) DETACH DELETE n")
    assert sent() == 4
    restored = Scripted(backup)
    restored.say("Figs.", says("user", "likes", "figs"), today="2026-02-01")
    sent(restored.home)
    assert likes(database) == [["home", "figs"], ["home", "jam"]]


def test_another_family_of_the_same_name_is_refused_until_it_has_its_own(database, tmp_path):
    (tmp_path / "other").mkdir()
    ours, theirs = Scripted(tmp_path / "home.db"), Scripted(tmp_path / "other" / "home.db")
    ours.say("Jam.", says("user", "likes", "jam"))
    theirs.say("Tea.", says("user", "likes", "tea"))
    ours.home.sync(database.dsn, graph=database.name)
    with pytest.raises(ftest.InputError, match="another household"):
        theirs.home.sync(database.dsn, graph=database.name)
    for name in ("b", "c"):
        Scripted(tmp_path / "other" / "home.db", name=name)
        done = command("load", "-dsn", database.dsn, "-graph", database.name, tmp_path / "other" / "home.db")
        assert done.stdout == f"household {name}: 2 nodes and 1 edge in graph {database.name}\n"
    assert likes(database) == [["c", "tea"], ["home", "jam"]]


@contextmanager
def cut_at(dsn, trigger):
    """An address of the same database, which goes away when the client sends these bytes."""
    address = urlsplit(dsn)

    def carry(source, target, stop):
        with suppress(OSError):
            while (data := source.recv(65536)) and stop not in data:
                target.sendall(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def serve():
        with (
            listener.accept()[0] as client,
            socket.create_connection((address.hostname, address.port)) as server,
        ):
            threading.Thread(target=carry, args=(server, client, b"\0never\0")).start()
            carry(client, server, trigger)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve)
        thread.start()
        yield dsn.replace(f"{address.hostname}:{address.port}", f"127.0.0.1:{listener.getsockname()[1]}")
        thread.join()


@pytest.mark.parametrize("trigger", [b"start_id, end_id) SELECT", b"WITH old AS"])
def test_a_database_that_goes_away_gets_all_of_a_sync_or_none(trigger, database, tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say("Jam.", says("user", "likes", "jam"))
    scripted.home.sync(database.dsn, graph=database.name)
    scripted.say("Tea.", says("user", "likes", "tea"))
    with cut_at(database.dsn, trigger) as dsn, pytest.raises(ftest.EndpointError):
        scripted.home.sync(dsn, graph=database.name)
    assert likes(database) == [["home", "jam"]]
    scripted.home.sync(database.dsn, graph=database.name)
    assert database.contents() == as_if_written_afresh(database, scripted.home)

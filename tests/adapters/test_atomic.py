import os
import threading

import pytest

from ftest.adapters.files.atomic import ensure_writable, write_atomically
from ftest.core.errors import InputError


def test_a_link_stays_a_link_and_the_mode_survives(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, "né")
    assert (link.is_symlink(), real.read_text("utf-8"), real.stat().st_mode & 0o777) == (True, "né", 0o640)


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(tmp_path / "a", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe, heard = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: heard.append(pipe.read_text()), daemon=True)
    reader.start()
    write_atomically(pipe, "hello")
    reader.join(10)
    assert (heard, pipe.is_fifo()) == (["hello"], True)


@pytest.mark.parametrize(
    ("name", "cause"), [("", "a folder"), ("no/a.json", "no folder"), ("x" * 300, "too long")]
)
def test_what_cannot_be_written_is_refused_early(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        ensure_writable(tmp_path / name)


def test_checking_creates_nothing(tmp_path):
    ensure_writable(tmp_path / "a.json")
    assert list(tmp_path.iterdir()) == []


def test_a_new_file_is_its_owners_alone(tmp_path):
    write_atomically(tmp_path / "a", "new")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
